//! Letting the host ask the player about a `restoreGame` or a `loadSlot` of another build's save,
//! before the story is told that it failed.

use crate::console::Request;
use crate::error::Stop;
use crate::machine::Vm;
use crate::save::{SaveError, SaveInfo};

pub struct FailedLoad {
    /// The story's name for the slot or the file.
    pub name: String,
    pub bytes: Vec<u8>,
    pub error: SaveError,
}

impl Vm {
    /// Call this when the story waits with `Request::Delay`. The host may then load the save in
    /// some other way. If it answers the request instead, the story gets the error.
    pub fn take_failed_load(&mut self) -> Option<FailedLoad> {
        self.updates.failed_load.take()
    }

    /// Suspends the intrinsic if the save is from another build, and otherwise returns the error.
    pub(crate) fn defer_load_error(&mut self, load: FailedLoad) -> Result<Stop, SaveError> {
        let story = &self.options.story;
        let is_update = SaveInfo::read(&load.bytes).is_ok_and(|(_, info)| {
            info.story.is_same_story(story) && !info.story.is_same_build(story)
        });
        let is_wrong_kind = matches!(load.error, SaveError::WrongKind(_));
        if !is_update || is_wrong_kind || self.updates.replies.is_some() {
            return Err(load.error);
        }
        self.updates.deferred_error = Some(load.error.clone());
        self.updates.failed_load = Some(load);
        Ok(Stop::wait(Request::Delay(0)))
    }

    /// The error to raise, in an intrinsic that is resumed after [`Vm::defer_load_error`].
    pub(crate) fn take_deferred_error(&mut self) -> Option<SaveError> {
        self.updates.failed_load = None;
        self.answer.take().and(self.updates.deferred_error.take())
    }
}
