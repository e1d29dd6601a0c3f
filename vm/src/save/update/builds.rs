//! Running another build of the story on the same host.

use clew_image::Image;

use super::UpdatePolicy;
use super::quiet::Nobody;
use crate::console::Request;
use crate::error::Stop;
use crate::machine::{Options, Vm};
use crate::save::{Loaded, SaveError, Story};

impl Vm {
    /// Puts a new build in place of the story, and carries the game over whatever course it takes.
    /// Then show `console().turn()` and call `run`. After an error the old build goes on as it was.
    pub fn switch_build(&mut self, image: Image, story: Story) -> Result<Loaded, SaveError> {
        let (slot, policy) = (self.save_slot(None)?, self.options.update_policy);
        self.replace_build(image, story, |next| {
            // Only a strict load tries a replay in place of a load by name that drops state.
            let is_by_name = next.migrating_reader(next.program.last_prop).is_ok();
            let loaded = match is_by_name.then(|| next.load_slot(&slot)) {
                None | Some(Err(SaveError::Dropped { .. } | SaveError::Diverged(_))) => {
                    next.set_update_policy(UpdatePolicy::AcceptDivergence);
                    next.load_slot(&slot)
                }
                Some(loaded) => loaded,
            };
            next.set_update_policy(policy);
            loaded
        })
    }

    /// Puts a new build in place of the story, with a new game and a new history. Then call `run`.
    pub fn start_build(&mut self, image: Image, story: Story) -> Result<(), SaveError> {
        *self = self.create_successor(image, story)?;
        Ok(())
    }

    /// Puts another build in place of the story, if `load` succeeds in giving it a game.
    pub fn replace_build<T>(
        &mut self,
        image: Image,
        story: Story,
        load: impl FnOnce(&mut Vm) -> Result<T, SaveError>,
    ) -> Result<T, SaveError> {
        let mut next = self.create_successor(image, story)?;
        next.has_started = self.has_started;
        let loaded = load(&mut next);
        match loaded {
            Ok(_) => *self = next,
            Err(_) => std::mem::swap(&mut self.host, &mut next.host),
        }
        loaded
    }

    /// Calls `work` with a machine of another build, which is then discarded.
    pub fn run_in_build<T>(
        &mut self,
        image: Image,
        story: Story,
        work: impl FnOnce(&mut Vm) -> Result<T, SaveError>,
    ) -> Result<T, SaveError> {
        let mut other = self.create_successor(image, story)?;
        let result = work(&mut other);
        std::mem::swap(&mut self.host, &mut other.host);
        result
    }

    /// Makes every load of another build's save fail with `OtherBuild`. For a build that is not the
    /// newest, since such a save is to be carried to the newest instead.
    pub fn disable_updates(&mut self) {
        self.updates.is_disabled = true;
    }

    /// Whether the `Request::Delay` that the story waits with is from `restartGame` in such a build.
    /// The host may then start the newest build, or else answer the request.
    pub fn is_restarting_old_build(&self) -> bool {
        self.updates.is_restarting
    }

    /// Suspends `restartGame` once, for [`Vm::is_restarting_old_build`].
    pub(crate) fn announce_restart(&mut self) -> Result<(), Stop> {
        let updates = &mut self.updates;
        updates.is_restarting =
            updates.is_disabled && updates.replies.is_none() && self.answer.take().is_none();
        match updates.is_restarting {
            true => Err(Stop::wait(Request::Delay(0))),
            false => Ok(()),
        }
    }

    /// The new machine takes this one's host.
    fn create_successor(&mut self, image: Image, story: Story) -> Result<Vm, SaveError> {
        let options = Options {
            story,
            ..self.options.clone()
        };
        let mut next = Vm::new(image, Box::new(Nobody(())), options)
            .map_err(|error| SaveError::Refused(error.to_string()))?;
        next.interrupt = self.interrupt.clone();
        std::mem::swap(&mut self.host, &mut next.host);
        next.load_persistent();
        Ok(next)
    }
}
