//! Telling the members of a group apart by their source values.

use std::rc::Rc;

use clew_image::DataHolder;
use rustc_hash::FxHashMap;

use super::census::{Census, Home, is_choice, within_lists, without_layer};
use crate::code::operands;
use crate::machine::Vm;
use crate::object::State;
use crate::value::{ObjectId, Unpacked, Value};

/// A hash of one property with its value. Its two lowest bits are the logarithm of its weight.
type Trait = u32;

const COMMON: Trait = 0;
const PARTICULAR: Trait = 1;
const TEXT: Trait = 2;

/// These only tell where in the source an object stands.
const POSITIONS: [&str; 2] = ["sourceTextOrder", "sourceTextGroup"];

/// What a file says about an unnamed object. Without its old neighbours' likeness to it, one of
/// them could be taken for it once it has been removed.
pub struct Likeness {
    pub class: String,
    /// Sorted.
    pub(crate) traits: Vec<Trait>,
    /// The most weight that a non-identical sibling of its class shares with it, if it has one.
    pub(crate) rival: Option<u32>,
    /// Its place among those that are exactly like it, and how many those are.
    pub(crate) twins: (usize, usize),
}

struct Member {
    value: Value,
    class: String,
    traits: Vec<Trait>,
}

/// The groups that have been looked at so far.
#[derive(Default)]
pub struct Portraits(FxHashMap<Home, Rc<[Member]>>);

impl Portraits {
    fn group(&mut self, vm: &Vm, census: &Census, home: &Home) -> Rc<[Member]> {
        let portray = || {
            let mut values = census.groups.get(home).cloned().unwrap_or_default();
            let mut seen = rustc_hash::FxHashSet::default();
            values.retain(|&value| seen.insert(value));
            let members = values.into_iter().map(|value| Member {
                value,
                class: class_of(vm, census, value),
                traits: value
                    .as_object()
                    .filter(|_| !is_direct(home))
                    .map_or_else(Vec::new, |id| traits_of(vm, census, id, home.0)),
            });
            members.collect()
        };
        self.0.entry(home.clone()).or_insert_with(portray).clone()
    }

    pub fn describe(&mut self, vm: &Vm, census: &Census, value: Value) -> Option<Likeness> {
        let group = self.group(vm, census, census.homes.get(&value)?);
        let own = group.iter().find(|member| member.value == value)?;
        let peers = || group.iter().filter(|member| member.class == own.class);
        let twins = || peers().filter(|member| member.traits == own.traits);
        let others = peers().filter(|member| member.traits != own.traits);
        Some(Likeness {
            class: own.class.clone(),
            traits: own.traits.clone(),
            rival: others
                .map(|other| weight(shared(&own.traits, &other.traits)))
                .max(),
            twins: (
                twins().position(|twin| twin.value == value)?,
                twins().count(),
            ),
        })
    }

    /// The one member of this build's group that is the described object, if there is no doubt.
    pub fn find(
        &mut self,
        vm: &Vm,
        census: &Census,
        home: &Home,
        wanted: &Likeness,
    ) -> Option<Value> {
        let group = self.group(vm, census, home);
        let heir = census.heirs.get(&wanted.class).copied().flatten();
        let is_peer = |member: &&Member| {
            member.class == wanted.class
                || heir.is_some_and(|heir| vm.label(heir) == Some(&member.class))
                || is_direct(home) && is_plain(&member.class) && is_plain(&wanted.class)
        };
        let peers: Vec<&Member> = group.iter().filter(is_peer).collect();
        let exact = peers.iter().filter(|member| member.traits == wanted.traits);
        let exact: Vec<Value> = exact.map(|member| member.value).collect();
        // An element inserted in a list shifts the indices of those after it, and an index can have
        // a meaning. Identical siblings in the source are interchangeable.
        let is_ordered = !home.1.starts_with('+');
        let (index, count) = wanted.twins;
        if !exact.is_empty() {
            let is_certain = exact.len() == count || !is_ordered;
            return exact.get(index).copied().filter(|_| is_certain);
        }
        if let ([only], None, 1, true) = (&peers[..], wanted.rival, count, is_ordered) {
            return Some(only.value);
        }
        let score = |member: &Member| weight(shared(&wanted.traits, &member.traits));
        let best = peers.iter().copied().max_by_key(|member| score(member))?;
        let (common, all) = (score(best), weight(wanted.traits.iter().copied()));
        let tied: Vec<_> = peers.iter().filter(|peer| score(peer) == common).collect();
        let is_unique = tied.len() == count && tied.iter().all(|peer| peer.traits == best.traits);
        let shares_text = shared(&wanted.traits, &best.traits).any(|each| each & 3 == TEXT);
        let shares_most = common * 2 > all || all == 0;
        let is_close = shares_most || shares_text && common * 5 >= all;
        let is_match = match wanted.rival {
            // Format 1 counts identical siblings in `rival`, which hides the score of the others.
            Some(rival) if count > 1 && rival == all => shares_most,
            rival => is_close && rival.is_none_or(|rival| common > rival),
        };
        let member = tied.get(index).filter(|_| is_unique && is_match)?;
        Some(member.value)
    }
}

/// Whether the step can lead to only one thing.
fn is_direct((_, step): &Home) -> bool {
    !(step.starts_with('+') || step.ends_with("[]") || is_choice(step))
}

fn is_plain(class: &str) -> bool {
    !class.starts_with('/')
}

fn class_of(vm: &Vm, census: &Census, value: Value) -> String {
    let Some((id, state)) = value
        .as_object()
        .and_then(|id| census.states.get_key_value(&id))
    else {
        return "/property".into();
    };
    let Some(plain) = state.as_plain() else {
        return format!("/{}", state.class().name());
    };
    let parent = vm.heap.shapes.parents(plain.shape).first();
    let class = parent.and_then(|&parent| census.name(vm, parent));
    let mut class = without_layer(class.unwrap_or("object")).to_owned();
    // The state of a `<<one of>>` makes no sense for another length or order.
    if census
        .homes
        .get(&value)
        .is_some_and(|home| is_choice(&home.1))
    {
        let mut settings: Vec<_> = census.props(vm, *id).collect();
        settings.sort_unstable_by_key(|&(name, _)| name);
        let settings = settings
            .iter()
            .filter_map(|&(_, value)| census.spell(vm, value));
        settings.for_each(|setting| class += &format!(" {setting}"));
    }
    class
}

fn traits_of(vm: &Vm, census: &Census, id: ObjectId, holder: Value) -> Vec<Trait> {
    let mut traits = Vec::new();
    let mut add = |name: &str, (text, weight): (String, Trait)| {
        traits.push(crc32fast::hash(format!("{name}={text}").as_bytes()) & !3 | weight);
    };
    match &census.states[&id] {
        State::Plain(_) => census
            .props(vm, id)
            .filter(|&(name, value)| {
                !POSITIONS.contains(&name) && (value != holder || holder.is_nil())
            })
            .for_each(|(name, value)| add(name, sketch(vm, census, value))),
        state => vm.heap.references(state, &State::Absent, &mut |values| {
            values
                .iter()
                .for_each(|&value| add("", sketch(vm, census, value)))
        }),
    }
    for text in census.choices.get(&id).into_iter().flatten() {
        add("", (text.clone(), TEXT));
    }
    traits.sort_unstable();
    traits.dedup();
    traits
}

/// What every build would say of the value, and how much that tells.
fn sketch(vm: &Vm, census: &Census, value: Value) -> (String, Trait) {
    let (mut sketch, mut weight) = (String::new(), COMMON);
    for element in within_lists(vm, value) {
        let (text, tells) = match element.inert().unpack() {
            Unpacked::Function(function) => {
                let (image, texts) = (&vm.program.image, &vm.program.image.constants);
                let code = vm
                    .program
                    .code
                    .function(function)
                    .source
                    .bytes(&image.code.bytes);
                let said = operands(code, &image.sizes).into_iter();
                let said: String = said
                    .filter_map(|operand| match operand {
                        DataHolder::String(offset) => texts.string(offset).ok(),
                        _ => None,
                    })
                    .collect();
                let tells = if said.is_empty() { COMMON } else { TEXT };
                (Some(said), tells)
            }
            Unpacked::Text(text) if !vm.heap.text(text).is_empty() => {
                (census.spell(vm, element), TEXT)
            }
            Unpacked::Nil | Unpacked::True | Unpacked::Int(0 | 1) | Unpacked::Text(_) => {
                (census.spell(vm, element), COMMON)
            }
            _ => (census.spell(vm, element), PARTICULAR),
        };
        if let Some(text) = text {
            sketch += &text;
            sketch.push(',');
            weight = weight.max(tells);
        }
    }
    (sketch, weight)
}

fn shared<'a>(left: &'a [Trait], right: &'a [Trait]) -> impl Iterator<Item = Trait> + 'a {
    let in_both = |each: &Trait| right.binary_search(each).is_ok();
    left.iter().copied().filter(in_both)
}

fn weight(traits: impl Iterator<Item = Trait>) -> u32 {
    traits.map(|each| 1 << (each & 3)).sum()
}
