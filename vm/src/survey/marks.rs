//! Places to come back to, exactly. The timeline will not do for that: a story can forbid moves
//! along it, and it takes neither `NoRollback` nor `Persistent` objects back.

use std::rc::Rc;

use crate::console::Request;
use crate::history::{Checkpoint, Edge, Keep};
use crate::machine::Vm;

/// Good only for the machine that made it, whose history budget must be unlimited.
#[derive(Clone)]
pub struct Mark {
    pub(super) checkpoint: Rc<Checkpoint>,
    rollback_disabled: bool,
}

impl Vm {
    /// The story must be waiting on `request`.
    pub fn mark(&mut self, request: &Request) -> Mark {
        let top = self.top_while_waiting();
        if !self.timeline.standing {
            self.freeze(top);
        }
        let checkpoint = self.protect_checkpoint(self.checkpoint(top, request.clone()));
        Mark {
            checkpoint,
            rollback_disabled: self.timeline.disabled,
        }
    }

    /// The story waits as it did then, ready for an answer, with no other prompt in its timeline.
    pub fn return_to_mark(&mut self, mark: &Mark) {
        self.return_to(&mark.checkpoint, Keep::Nothing);
        let timeline = &mut self.timeline;
        timeline.clear();
        timeline.dead_ends.clear();
        let only = timeline.add(None, 0, Edge::default(), (*mark.checkpoint).clone());
        timeline.move_to(only);
        timeline.disabled = mark.rollback_disabled;
        (timeline.in_rollback, timeline.input_ended) = (false, false);
    }
}
