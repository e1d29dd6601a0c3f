//! The compact form in which a version keeps an object's state.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::heap::Interner;
use crate::object::{Plain, State};
use crate::value::{ObjectId, Value};

const MOST_REMEMBERED: usize = 1 << 13;
const ALLOCATION: usize = 16;

/// `None` is `State::Absent`.
#[derive(Clone, Default)]
pub struct Frozen(Option<Rc<Form>>);

struct Form {
    /// The state itself if there are no edits, and otherwise an earlier one of the same shape.
    base: State,
    edits: Option<Box<[Edit]>>,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(C, packed(2))]
struct Edit {
    slot: u16,
    value: Value,
}

impl Frozen {
    pub fn thaw(&self) -> Cow<'_, State> {
        match self.0.as_deref() {
            None => Cow::Owned(State::Absent),
            Some(Form {
                base: State::Plain(base),
                edits: Some(edits),
            }) => {
                let mut plain = base.clone();
                let values = Rc::make_mut(&mut plain.values);
                edits
                    .iter()
                    .for_each(|edit| values[usize::from(edit.slot)] = edit.value);
                Cow::Owned(State::Plain(plain))
            }
            Some(form) => Cow::Borrowed(&form.base),
        }
    }
}

/// Remembers recent forms, to share them and to edit them.
#[derive(Default)]
pub struct Freezer {
    small: Interner<Rc<Form>>,
    large: FxHashMap<ObjectId, Recent>,
}

struct Recent {
    /// The object's two latest forms, newest first.
    forms: [Rc<Form>; 2],
    /// What the newest stands for. These come back as the state before the next change.
    values: Rc<[Value]>,
}

impl Freezer {
    /// Adds the memory that this takes to `bytes`, apart from what `Change::bytes` counts.
    pub fn freeze(&mut self, id: ObjectId, state: State, bytes: &mut usize) -> Frozen {
        let (form, is_new) = match &state {
            State::Absent => return Frozen(None),
            State::Plain(plain) if plain.is_large() => self.freeze_large(id, plain, bytes),
            State::Plain(plain) => {
                let key = (plain.shape, plain.values.as_ptr());
                let is_same = |form: &Rc<Form>| {
                    form.base
                        .as_plain()
                        .is_some_and(|other| other.values.as_ptr() == key.1 && other == plain)
                };
                let (form, was_kept) = self.small.intern(key, is_same, || whole(state.clone()));
                (form, !was_kept)
            }
            _ => (whole(state), true),
        };
        *bytes += if is_new {
            ALLOCATION + size_of::<Form>()
        } else {
            0
        };
        Frozen(Some(form))
    }

    fn freeze_large(&mut self, id: ObjectId, plain: &Plain, bytes: &mut usize) -> (Rc<Form>, bool) {
        if self.large.len() == MOST_REMEMBERED {
            self.large.clear();
        }
        let as_whole = |bytes: &mut usize| {
            *bytes += ALLOCATION + size_of_val(&*plain.values);
            whole(State::Plain(plain.clone()))
        };
        let recent = match self.large.entry(id) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let form = as_whole(bytes);
                entry.insert(Recent {
                    forms: [form.clone(), form.clone()],
                    values: plain.values.clone(),
                });
                return (form, true);
            }
        };
        let [newest, older] = &recent.forms;
        if Rc::ptr_eq(&recent.values, &plain.values)
            && newest
                .base
                .as_plain()
                .is_some_and(|base| base.differs_only_in_values(plain))
        {
            return (newest.clone(), false);
        }
        recent.values = plain.values.clone();
        let from_newest = newest.edits_to(plain);
        if newest.has(&from_newest) {
            return (newest.clone(), false);
        }
        let is_older = match older.shares_base_with(newest) {
            true => older.has(&from_newest),
            false => older.has(&older.edits_to(plain)),
        };
        if !is_older {
            recent.forms[1] = match from_newest {
                Some(edits) => {
                    *bytes += size_of_val(&*edits);
                    Rc::new(Form {
                        base: newest.base.clone(),
                        edits: Some(edits.as_slice().into()),
                    })
                }
                None => as_whole(bytes),
            };
        }
        recent.forms.swap(0, 1);
        (recent.forms[0].clone(), !is_older)
    }
}

fn whole(state: State) -> Rc<Form> {
    Rc::new(Form {
        base: state,
        edits: None,
    })
}

type Edits = smallvec::SmallVec<Edit, 16>;

impl Form {
    /// `None` if `plain` differs from the base in more than a few values.
    fn edits_to(&self, plain: &Plain) -> Option<Edits> {
        let mut edits = Edits::new();
        let is_alike = plain.edits_since(self.base.as_plain()?, |slot, value| {
            edits.push(Edit {
                slot: slot as u16,
                value,
            })
        });
        (is_alike && edits.len() * 3 <= plain.values.len()).then_some(edits)
    }

    fn has(&self, edits: &Option<Edits>) -> bool {
        edits.as_deref() == Some(self.edits.as_deref().unwrap_or_default())
    }

    fn shares_base_with(&self, other: &Form) -> bool {
        let bases = self.base.as_plain().zip(other.base.as_plain());
        bases.is_some_and(|(own, other)| {
            Rc::ptr_eq(&own.values, &other.values) && own.differs_only_in_values(other)
        })
    }
}
