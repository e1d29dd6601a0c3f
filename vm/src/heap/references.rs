//! What a state refers to.

use rustc_hash::FxHashSet;

use super::Heap;
use crate::object::State;
use crate::value::{ObjectId, Value};

impl Heap {
    /// Visits what `state` keeps alive, except perhaps what `earlier` does too.
    #[inline]
    pub fn references(&self, state: &State, earlier: &State, visit: &mut impl FnMut(&[Value])) {
        match state {
            State::Absent => {}
            State::Plain(plain) => {
                if earlier
                    .as_plain()
                    .is_some_and(|earlier| plain.edits_since(earlier, |_, value| visit(&[value])))
                {
                    return;
                }
                let known = earlier.as_plain().and_then(|plain| plain.snapshot.as_ref());
                for plain in plain
                    .with_snapshots()
                    .take_while(|&plain| known.is_none_or(|known| !std::ptr::eq(&*known.0, plain)))
                {
                    visit(&plain.values);
                    self.shapes
                        .parents(plain.shape)
                        .iter()
                        .for_each(|&parent| visit(&[parent.into()]));
                }
            }
            State::Vector(items) | State::Closure(items) => {
                items
                    .slices_since(if let State::Vector(earlier) = earlier {
                        Some(earlier)
                    } else {
                        None
                    })
                    .for_each(visit);
            }
            State::Table(table) => table.trace(
                if let State::Table(earlier) = earlier {
                    Some(earlier)
                } else {
                    None
                },
                |value| visit(&[value]),
            ),
            State::Cursor(cursor) => visit(&[cursor.source]),
            State::Class(_, data) => visit(&[*data]),
            State::Other(other) => other.kind().trace(&mut |value| visit(&[value])),
        }
    }

    /// Offers `follow` each object that the states and values lead to, through lists and through
    /// the states that it gives back. It must give each at most once.
    pub fn walk<'a>(
        &self,
        states: impl IntoIterator<Item = &'a State>,
        values: impl IntoIterator<Item = Value>,
        mut follow: impl FnMut(ObjectId) -> Option<State>,
    ) {
        let mut pending: Vec<Value> = values.into_iter().collect();
        let expand = |state: &State, pending: &mut Vec<Value>| {
            self.references(state, &State::Absent, &mut |values| {
                pending.extend(values.iter().filter(|value| !value.is_immediate()))
            });
        };
        states
            .into_iter()
            .for_each(|state| expand(state, &mut pending));
        let mut lists = FxHashSet::default();
        while let Some(value) = pending.pop().map(Value::inert) {
            if let Some(list) = value.as_list().filter(|&list| lists.insert(list)) {
                pending.extend_from_slice(self.list(list));
            } else if let Some(state) = value.as_object().and_then(&mut follow) {
                expand(&state, &mut pending);
            }
        }
    }
}
