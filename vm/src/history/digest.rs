//! A summary of a turn's result that can be compared between builds of a story.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

use crate::console::{Console, Contents, Edge, Piece, Recording, Sink};
use crate::heap::{Change, Heap};
use crate::machine::Vm;
use crate::object::{Plain, State};
use crate::value::{ObjectId, Unpacked, Value};

/// Every hash is zero if its input is empty.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Digest {
    /// Whether the turn ended at a line prompt.
    pub is_line: bool,
    /// Whether the turn's text ends in a question.
    pub is_question: bool,
    /// Whether the screen had banners, on which the libraries' output depends.
    pub has_banners: bool,
    /// A hash of the digits in the turn's text.
    pub text_numbers: u16,
    /// Hashes of the letters and of the digits in the status line.
    pub status_words: u16,
    pub status_numbers: u16,
    /// Format 1 has none.
    pub effects: Option<Effects>,
}

/// What a turn changed in the image's objects. It depends on no name, id or text, so that an edit
/// which leaves the turn's outcome alone can only add to it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Effects {
    /// By `EffectKind`.
    pub counts: [u8; EFFECT_KIND_COUNT],
    /// A Bloom filter of the changed objects, by name or else by their strings.
    pub objects: u128,
}

/// The numbers are stored.
#[derive(Clone, Copy)]
enum EffectKind {
    SetTrue = 0,
    Cleared = 1,
    SetObject = 2,
    SetEnum = 3,
    Increased = 4,
    Decreased = 5,
    Grew = 6,
    Shrank = 7,
}

pub const EFFECT_KIND_COUNT: usize = 8;

impl Effects {
    pub fn is_empty(&self) -> bool {
        self.counts == [0; EFFECT_KIND_COUNT]
    }

    /// Whether `self` has at least as many changes of each kind as `other`. A library's scratch
    /// properties depend on the last message, so two differences do not count: the direction in
    /// which a number moved, and one reference less if the same objects have changed.
    pub fn covers(&self, other: &Effects) -> bool {
        let get_deficit = |kind: EffectKind| {
            i32::from(other.counts[kind as usize]) - i32::from(self.counts[kind as usize])
        };
        let has_same_objects = other.objects & !self.objects == 0;
        use EffectKind::*;
        [SetTrue, Cleared, SetEnum, Grew, Shrank]
            .into_iter()
            .all(|kind| get_deficit(kind) <= 0)
            && get_deficit(SetObject) <= i32::from(has_same_objects)
            && get_deficit(Increased) + get_deficit(Decreased) <= 0
    }

    fn add_effect(&mut self, kind: EffectKind) {
        self.counts[kind as usize] = self.counts[kind as usize].saturating_add(1);
    }
}

impl Digest {
    pub fn describe_console(console: &Console, is_line: bool) -> Digest {
        let mut status = StatusHasher::default();
        let mut banners = console.banners().children(None);
        let top_banner = banners.find(|(_, banner)| banner.edge == Edge::Top);
        match top_banner.map(|(_, banner)| &banner.contents) {
            Some(Contents::Text(recording)) => status.add_first_line(recording),
            _ => {
                status.add_first_line(&console.status_line().left);
                status.add_first_line(&console.status_line().right);
            }
        }
        let digits = console.turn().text.bytes().filter(u8::is_ascii_digit);
        Digest {
            is_line,
            is_question: find_final_question(&console.turn().text).is_some(),
            has_banners: false,
            text_numbers: digits.fold(0, extend_hash),
            status_words: status.words,
            status_numbers: status.numbers,
            effects: None,
        }
    }

    /// The digest of two consecutive turns taken as one.
    pub fn merge(self, mut later: Digest) -> Digest {
        if let (Some(earlier), Some(effects)) = (self.effects, &mut later.effects) {
            for (count, earlier) in effects.counts.iter_mut().zip(earlier.counts) {
                *count = count.saturating_add(earlier);
            }
            effects.objects |= earlier.objects;
        }
        later
    }
}

/// The last line of `text` up to its question mark, if little but the prompt follows that.
pub fn find_final_question(text: &str) -> Option<&str> {
    const MAX_BYTES_AFTER_QUESTION: usize = 40;
    let (before, after) = text.trim_end().rsplit_once(['?', '？', ';'])?;
    (before.rsplit('\n').next()).filter(|_| after.len() <= MAX_BYTES_AFTER_QUESTION)
}

/// FNV-1a, cut to 16 bits. Its results are stored.
fn extend_hash(hash: u16, byte: u8) -> u16 {
    (hash ^ u16::from(byte)).wrapping_mul(0x0193).max(1)
}

#[derive(Default)]
struct StatusHasher {
    words: u16,
    numbers: u16,
    has_text: bool,
    is_line_complete: bool,
}

impl StatusHasher {
    fn add_first_line(&mut self, recording: &Recording) {
        (self.has_text, self.is_line_complete) = (false, false);
        recording.replay(self);
    }
}

impl Sink for StatusHasher {
    fn put(&mut self, piece: &Piece<'_>) {
        match piece {
            Piece::Text(text, _) if !self.is_line_complete => {
                for byte in text
                    .bytes()
                    .filter(|byte| !byte.is_ascii() || byte.is_ascii_alphanumeric())
                {
                    let hash = if byte.is_ascii_digit() {
                        &mut self.numbers
                    } else {
                        &mut self.words
                    };
                    (*hash, self.has_text) = (extend_hash(*hash, byte), true);
                }
            }
            Piece::EndLine | Piece::BlankLine | Piece::Newlines(_) => {
                self.is_line_complete = self.has_text;
            }
            _ => {}
        }
    }
}

impl Vm {
    /// Adds the changes of one freeze to those of the turn.
    pub(super) fn count_effects(&mut self, changes: &[Change]) {
        let mut effects = self.timeline.so_far.effects;
        for Change { id, before, after } in changes {
            if self.heap.image_id(*id).is_none() || self.heap.is_transient(*id) {
                continue;
            }
            let mut has_effect = false;
            let mut add_effect = |kind: Option<EffectKind>| {
                kind.into_iter().for_each(|kind| effects.add_effect(kind));
                has_effect |= kind.is_some();
            };
            match (before, after) {
                (State::Plain(before), State::Plain(after)) => {
                    visit_changed_values(&self.heap, before, after, |old, new| {
                        add_effect(classify_change(&self.heap, old, new));
                    });
                }
                (State::Vector(before), State::Vector(after)) => {
                    add_effect(classify_length(before.len(), after.len()));
                }
                (State::Table(before), State::Table(after)) => {
                    add_effect(classify_length(before.len(), after.len()));
                }
                _ => {}
            }
            if has_effect {
                effects.objects |= 1 << (self.fingerprint_object(*id) % u128::BITS);
            }
        }
        self.timeline.so_far.effects = effects;
    }

    /// For an object of the image: a hash of its name, or if the image has none, of its strings.
    pub(crate) fn fingerprint_object(&mut self, id: ObjectId) -> u32 {
        if let Some(&fingerprint) = self.history.fingerprints.get(&id) {
            return fingerprint;
        }
        let mut hasher = Xxh3Default::new();
        match (self.label(id), self.history.initial.get(&id)) {
            (Some(label), _) => hasher.update(label.as_bytes()),
            (None, initial) => {
                let plain = initial.unwrap_or(self.heap.state(id)).as_plain();
                let values = plain.iter().flat_map(|plain| plain.values.iter());
                let texts = values.filter_map(|&value| self.heap.as_text(value));
                // A sum, since the order of properties depends on their ids.
                let hashes = texts.map(|text| crc32fast::hash(text.as_bytes()));
                hashes
                    .fold(0, u32::wrapping_add)
                    .to_le_bytes()
                    .hash(&mut hasher);
            }
        }
        let fingerprint = hasher.finish() as u32;
        self.history.fingerprints.insert(id, fingerprint);
        fingerprint
    }
}

/// A property that is new in `after` has the old value `nil`.
fn visit_changed_values(
    heap: &Heap,
    before: &Plain,
    after: &Plain,
    mut visit: impl FnMut(Value, Value),
) {
    if !after.edits_since(before, |slot, new| visit(before.values[slot], new)) {
        let old_props = heap.shapes.props(before.shape);
        for (slot, (prop, new)) in heap.props_in(after).enumerate() {
            let old = match old_props.get(slot) == Some(&prop) {
                true => before.values[slot],
                false => heap.value_in(before, prop).unwrap_or(Value::NIL),
            };
            if old != new {
                visit(old, new);
            }
        }
    }
}

/// Strings and run-time objects do not count, since wording decides when they change.
fn classify_change(heap: &Heap, old: Value, new: Value) -> Option<EffectKind> {
    let is_image_object = |id| heap.image_id(id).is_some();
    let get_length = |value| heap.as_list(value).map_or(0, |list| list.len());
    match (old.unpack(), new.unpack()) {
        (_, Unpacked::True) => Some(EffectKind::SetTrue),
        (_, Unpacked::Object(id)) => is_image_object(id).then_some(EffectKind::SetObject),
        (_, Unpacked::Enum(_)) => Some(EffectKind::SetEnum),
        (Unpacked::True, Unpacked::Nil) => Some(EffectKind::Cleared),
        (Unpacked::Object(id), Unpacked::Nil) => is_image_object(id).then_some(EffectKind::Cleared),
        (Unpacked::Int(old), Unpacked::Int(new)) if new < old => Some(EffectKind::Decreased),
        (_, Unpacked::Int(_)) => Some(EffectKind::Increased),
        _ => classify_length(get_length(old), get_length(new)),
    }
}

fn classify_length(old: usize, new: usize) -> Option<EffectKind> {
    (old != new).then_some(if new > old {
        EffectKind::Grew
    } else {
        EffectKind::Shrank
    })
}
