//! The story's own undo stack.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use super::{SegmentId, Version};

/// A segment, and a savepoint's number in it.
pub type SavepointLocation = (SegmentId, usize);

/// Newest first. Checkpoints share its older part.
#[derive(Clone, Default)]
pub struct Savepoints(Option<Rc<Savepoint>>);

struct Savepoint {
    /// Dangling once the history budget has evicted the version.
    version: Weak<Version>,
    /// Where the stack from this savepoint down can be loaded from.
    location: Cell<Option<SavepointLocation>>,
    older: RefCell<Savepoints>,
}

impl Savepoints {
    /// A stack that is not in memory.
    pub fn from_location(location: SavepointLocation) -> Savepoints {
        Savepoints(Some(Rc::new(Savepoint {
            version: Weak::new(),
            location: Some(location).into(),
            older: RefCell::default(),
        })))
    }

    pub fn push(&mut self, version: &Rc<Version>) {
        self.0 = Some(Rc::new(Savepoint {
            version: Rc::downgrade(version),
            location: None.into(),
            older: std::mem::take(self).into(),
        }));
    }

    /// `None` if the stack is empty or its newest version is not in memory.
    pub fn pop(&mut self) -> Option<Rc<Version>> {
        let newest = self.0.take()?;
        let version = newest.version.upgrade()?;
        *self = newest.older.borrow().clone();
        Some(version)
    }

    pub fn get_location(&self) -> Option<SavepointLocation> {
        self.0.as_ref()?.location.get()
    }

    pub fn set_location(&self, location: SavepointLocation) {
        if let Some(newest) = &self.0 {
            newest.location.set(Some(location));
        }
    }

    /// Identifies the stack for as long as a clone of it exists.
    pub fn get_address(&self) -> *const () {
        let newest = self.0.as_ref();
        newest.map_or(std::ptr::null(), |newest| Rc::as_ptr(newest).cast())
    }

    /// Frees the savepoints below the newest one whose version has been evicted.
    pub(super) fn unlink_evicted(&self) {
        let get_older = |savepoint: &Rc<Savepoint>| savepoint.older.borrow().0.clone();
        let first_evicted = std::iter::successors(self.0.clone(), get_older)
            .find(|savepoint| savepoint.version.strong_count() == 0);
        if let Some(savepoint) = first_evicted {
            savepoint.older.take();
        }
    }

    /// The versions that are in memory, each with the stack that has it on top.
    pub fn iter(&self) -> impl Iterator<Item = (Savepoints, Rc<Version>)> + use<> {
        let mut rest = self.clone();
        std::iter::from_fn(move || Some((rest.clone(), rest.pop()?)))
    }
}

impl Drop for Savepoint {
    /// Unlinks a long chain in a loop, where the derived drop would recurse.
    fn drop(&mut self) {
        let mut older = self.older.take();
        while let Some(savepoint) = older.0.and_then(Rc::into_inner) {
            older = savepoint.older.take();
        }
    }
}
