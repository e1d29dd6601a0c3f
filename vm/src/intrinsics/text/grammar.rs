//! `GrammarProd`: reading and changing its rules.

use clew_image::{GrammarAlternative, GrammarItem, GrammarMatcher, ObjectData};

use super::dictionary::{Edit, associate};
use super::match_tree::Assembly;
use crate::error::{Error, Result, Stop};
use crate::intrinsics::source_scope::SourceScope;
use crate::lexicon::{Alternative, Item, Matcher, Production};
use crate::list::List;
use crate::machine::Vm;
use crate::native::{Args, FromValue, Native, native};
use crate::object::Kind;
use crate::program::{Dumper, Loader};
use crate::text::Text;
use crate::value::{ObjectId, PropId, Unpacked, Value};

pub const METHODS: &[Native] = &[
    native("new", 0, 0, |vm, _, _| {
        Ok(vm.heap.add(Production::default()))
    }),
    native("getGrammarInfo", 0, 0, get_grammar_info),
    native("addAlt", 2, 4, add_alt),
    native("deleteAlt", 1, 2, delete_alt),
    native("clearAlts", 0, 1, |vm, this, args| {
        delete_where(vm, this, args.get(vm, 0), |_, _, _| true)
    }),
];

impl Kind for Production {
    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        for rule in self.alternatives() {
            rule.subproductions()
                .chain([rule.class])
                .for_each(|object| visit(object.into()));
        }
    }

    fn size(&self) -> usize {
        64 + size_of_val(self.alternatives())
    }

    fn from_record(record: &ObjectData, loader: &mut Loader) -> Option<Result<Production>> {
        let ObjectData::GrammarProduction(rules) = record else {
            return None;
        };
        let object = |id| loader.object(id).as_object();
        let alternatives = rules
            .iter()
            .map(|rule| load_rule(rule, object(rule.match_class)?, object));
        let damaged = || {
            Stop::fault(
                "the story file is damaged: a grammar rule refers to an object that it lacks",
            )
        };
        Some(
            alternatives
                .collect::<Option<_>>()
                .map(Production::new)
                .ok_or_else(damaged),
        )
    }

    fn to_record(&self, dumper: &mut Dumper) -> Result<Option<ObjectData>> {
        let dump_item = |item: &Item| GrammarItem {
            target: item.target.unwrap_or_default().0,
            matcher: match &item.matcher {
                Matcher::Production(id) => GrammarMatcher::Production(dumper.object((*id).into())),
                Matcher::PartOfSpeech(prop) => GrammarMatcher::PartOfSpeech(prop.0),
                Matcher::AnyPartOfSpeech(props) => {
                    GrammarMatcher::AnyPartOfSpeech(props.iter().map(|prop| prop.0).collect())
                }
                Matcher::Literal(word) => GrammarMatcher::Literal(word.to_string()),
                Matcher::TokenType(kind) => {
                    GrammarMatcher::TokenType(if let Unpacked::Enum(number) = kind.unpack() {
                        number
                    } else {
                        0
                    })
                }
                Matcher::Star => GrammarMatcher::Star,
            },
        };
        let rules = self.alternatives().iter().map(|rule| GrammarAlternative {
            score: rule.score,
            badness: rule.badness,
            match_class: dumper.object(rule.class.into()),
            items: rule.items.iter().map(dump_item).collect(),
        });
        Ok(Some(ObjectData::GrammarProduction(rules.collect())))
    }
}

/// `None` if `object` does not know a production's number.
fn load_rule(
    rule: &GrammarAlternative,
    class: ObjectId,
    object: impl Fn(u32) -> Option<ObjectId>,
) -> Option<Alternative> {
    let items = rule.items.iter().map(|item| {
        let matcher = match &item.matcher {
            GrammarMatcher::Production(id) => Matcher::Production(object(*id)?),
            GrammarMatcher::PartOfSpeech(prop) => Matcher::PartOfSpeech(PropId(*prop)),
            GrammarMatcher::AnyPartOfSpeech(props) => {
                Matcher::AnyPartOfSpeech(props.iter().copied().map(PropId).collect())
            }
            GrammarMatcher::Literal(word) => Matcher::Literal(word.as_str().into()),
            GrammarMatcher::TokenType(number) => Matcher::TokenType(Unpacked::Enum(*number).into()),
            GrammarMatcher::Star => Matcher::Star,
        };
        Some(Item {
            target: (item.target != 0).then_some(PropId(item.target)),
            matcher,
        })
    });
    Some(Alternative {
        score: rule.score,
        badness: rule.badness,
        class,
        items: items.collect::<Option<_>>()?,
    })
}

fn get_grammar_info(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let production = vm.heap.get::<Production>(this)?.clone();
    let exported = |name| {
        let missing = || {
            Error::Intrinsic
                .saying("getGrammarInfo() needs the system library's gramprod.t in the project")
        };
        vm.program.exports.value(name).ok_or_else(missing)
    };
    let (rule_class, item_class) = (
        exported("GrammarProd.GrammarAltInfo")?,
        exported("GrammarProd.GrammarAltTokInfo")?,
    );
    let (mut assembly, mut rules) = (Assembly::default(), Vec::new());
    for rule in production.alternatives() {
        let mut items = Vec::new();
        for item in rule.items.iter() {
            let (kind, detail) = match &item.matcher {
                Matcher::Production(id) => (1, (*id).into()),
                Matcher::PartOfSpeech(prop) => (2, (*prop).into()),
                Matcher::Literal(word) => (3, vm.heap.new_text(word)),
                Matcher::TokenType(kind) => (4, *kind),
                Matcher::Star => (5, Value::NIL),
                Matcher::AnyPartOfSpeech(props) => (
                    6,
                    vm.heap
                        .new_list(props.iter().map(|&prop| prop.into()).collect::<List>()),
                ),
            };
            items.push(Value::from(assembly.create(
                vm,
                item_class,
                &[item.target.into(), kind.into(), detail],
            )?));
        }
        let arguments = [
            Value::int(rule.score.into()),
            Value::int(rule.badness.into()),
            rule.class.into(),
            vm.heap.new_list(items),
        ];
        rules.push(Value::from(assembly.create(vm, rule_class, &arguments)?));
    }
    assembly.finish(vm.heap.new_list(rules))
}

fn add_alt(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (source, class): (Text, ObjectId) = args.parse(vm)?;
    let mut scope = SourceScope::new(vm, args.get(vm, 3), Value::NIL, Value::NIL)?;
    let rules = scope.compile(|compiler, scope| compiler.rule(&source, scope))?;
    let (_, handles) = scope.finish();
    let rules = rules
        .iter()
        .map(|rule| load_rule(rule, class, |handle| handles[handle as usize].as_object()));
    let rules = rules
        .collect::<Option<Vec<_>>>()
        .ok_or(Error::BadArgumentValue)?;

    update_dictionary(
        vm,
        this,
        args.get(vm, 2),
        rules.iter().flat_map(Alternative::literals),
        Edit::Add,
    )?;
    if let Some(prop) = vm.program.exports.prop("GrammarProd.altProps") {
        let earlier = vm
            .heap
            .own_value(class, prop)
            .and_then(|list| vm.heap.as_list(list));
        let mut targets = earlier.map_or_else(Vec::new, |list| list.to_vec());
        for target in rules
            .iter()
            .flat_map(|rule| rule.items.iter())
            .filter_map(|item| item.target)
        {
            if !targets.contains(&target.into()) {
                targets.push(target.into());
            }
        }
        let targets = vm.heap.new_list(targets);
        vm.heap.set_prop(class, prop, targets)?;
    }
    vm.heap
        .get_mut::<Production>(this)?
        .alternatives_mut()
        .extend(rules);
    Ok(this)
}

fn delete_alt(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (which, dictionary) = (args.get(vm, 0), args.get(vm, 1));
    match which.unpack() {
        Unpacked::Int(index) => {
            let count = vm.heap.get::<Production>(this)?.alternatives().len();
            let index = usize::try_from(index)
                .ok()
                .filter(|index| (1..=count).contains(index))
                .ok_or(Error::IndexOutOfRange)?;
            delete_where(vm, this, dictionary, |_, position, _| position + 1 == index)
        }
        Unpacked::Object(class) => delete_where(vm, this, dictionary, |vm, _, rule| {
            vm.heap.is_kind_of(rule.class.into(), class)
        }),
        Unpacked::Text(_) => {
            let tag_prop = vm.program.exports.prop("GrammarProd.grammarTag");
            delete_where(vm, this, dictionary, |vm, _, rule| {
                let tag = tag_prop.and_then(|prop| vm.heap.data(rule.class.into(), prop));
                tag.is_some_and(|tag| matches!(vm.heap.equal(tag, which), Ok(true)))
            })
        }
        _ => Err(Error::BadArgumentValue.into()),
    }
}

fn delete_where(
    vm: &mut Vm,
    this: Value,
    dictionary: Value,
    is_doomed: impl Fn(&mut Vm, usize, &Alternative) -> bool,
) -> Result<Value> {
    let rules = vm.heap.get::<Production>(this)?.alternatives().to_vec();
    let (mut kept, mut doomed) = (Vec::new(), Vec::new());
    for (position, rule) in rules.into_iter().enumerate() {
        if is_doomed(vm, position, &rule) {
            &mut doomed
        } else {
            &mut kept
        }
        .push(rule);
    }
    let is_unused = |word: &&str| {
        !kept
            .iter()
            .flat_map(Alternative::literals)
            .any(|other| other == *word)
    };
    update_dictionary(
        vm,
        this,
        dictionary,
        doomed
            .iter()
            .flat_map(Alternative::literals)
            .filter(is_unused),
        Edit::Remove,
    )?;
    *vm.heap.get_mut::<Production>(this)?.alternatives_mut() = kept;
    Ok(this)
}

/// A dictionary lists a production's literals under the production and `miscVocab`.
fn update_dictionary<'a>(
    vm: &mut Vm,
    production: Value,
    dictionary: Value,
    words: impl Iterator<Item = &'a str>,
    edit: Edit,
) -> Result<()> {
    let Some(prop) = vm
        .program
        .exports
        .prop("GrammarProd.miscVocab")
        .filter(|_| !dictionary.is_nil())
    else {
        return Ok(());
    };
    let association = (ObjectId::from_value(vm, production)?, prop);
    associate(
        vm,
        dictionary,
        &words.map(Text::from).collect::<Vec<_>>(),
        association,
        edit,
    )
}
