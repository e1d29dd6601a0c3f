//! Choosing between a load by name and a replay.

use super::{Update, UpdatePolicy};
use crate::machine::Vm;
use crate::save::container::{File, FileKind};
use crate::save::{Loaded, SaveError};

impl Vm {
    /// Sets how later loads treat a save that this build cannot carry over whole.
    pub fn set_update_policy(&mut self, policy: UpdatePolicy) {
        self.options.update_policy = policy;
    }

    /// Loads a slot or an autosave. The stack from `top` up is not in use.
    pub(in crate::save) fn load_from_other_build(
        &mut self,
        file: &File,
        top: u32,
    ) -> Result<Loaded, SaveError> {
        match self.replay_unless_migratable(file, top)? {
            Some(loaded) => Ok(loaded),
            None => (self.migrate_slot(file, top)).map(|update| self.finish_update(file, update)),
        }
    }

    /// Returns `None`, with nothing changed, if `file` is to be loaded by name instead.
    pub(in crate::save) fn replay_unless_migratable(
        &mut self,
        file: &File,
        top: u32,
    ) -> Result<Option<Loaded>, SaveError> {
        if self.updates.is_disabled {
            return Err(SaveError::OtherBuild);
        }
        let policy = self.options.update_policy;
        let mut exempt_objects = None;
        let dropped = match self.preview_migration(file, top, &mut exempt_objects) {
            Ok(Update::ByName { dropped })
                if !dropped.is_empty() && policy != UpdatePolicy::AcceptDivergence =>
            {
                Some(dropped)
            }
            Ok(_) => return Ok(None),
            Err(SaveError::OtherBuild) => None,
            Err(error) => return Err(error),
        };
        match (self.load_by_replay(file, top), dropped) {
            (Ok(loaded), _) => {
                let is_at_saved_prompt = policy == UpdatePolicy::Strict;
                self.restore_exempt_objects(
                    exempt_objects.as_deref().filter(|_| is_at_saved_prompt),
                )?;
                Ok(Some(loaded))
            }
            (Err(error), None) => Err(error),
            (Err(error), Some(dropped)) => Err(SaveError::Dropped {
                dropped,
                divergence: match error {
                    SaveError::Diverged(divergence) => Some(divergence),
                    _ => None,
                },
            }),
        }
    }

    pub(in crate::save) fn load_by_replay(
        &mut self,
        file: &File,
        top: u32,
    ) -> Result<Loaded, SaveError> {
        let policy = self.options.update_policy;
        let update = self.or_as_it_was(top, |vm| vm.replay(file, policy))?;
        Ok(self.finish_update(file, update))
    }

    /// Loads by name and takes it all back. What is dropped is known only after `afterUpdate`, so
    /// that runs too, but as in a replay: without output, files or persistent changes.
    /// A log of format 1 omits what undone turns did to `NoRollback` objects, so for such a file
    /// `exempt_objects` gets their saved states.
    fn preview_migration(
        &mut self,
        file: &File,
        top: u32,
        exempt_objects: &mut Option<Vec<u8>>,
    ) -> Result<Update, SaveError> {
        self.freeze(top);
        self.migrating_reader(self.program.last_prop)?;
        self.run_and_discard(top, |vm| {
            match file.kind {
                // Such a file has only objects. The rest, such as the display function, is the story's to set.
                FileKind::Game if vm.timeline.current.is_none() => {
                    vm.restart();
                    vm.run();
                    let top = vm.top_while_waiting();
                    vm.freeze(top);
                    vm.migrate_game(file, top).map(|(update, _)| update)
                }
                FileKind::Game => vm.migrate_game(file, top).map(|(update, _)| update),
                _ => vm.migrate_slot(file, top).inspect(|update| {
                    if let (Update::ByName { dropped }, 1) = (update, file.version) {
                        *exempt_objects = vm.encode_intact_exempt_objects(dropped);
                    }
                }),
            }
        })
    }

    fn finish_update(&mut self, file: &File, update: Update) -> Loaded {
        self.autosave_failed();
        if !file.info.story.is_same_build(&self.options.story) {
            self.notices.push(update.to_string());
        }
        Loaded {
            info: file.info.clone(),
            update: Some(update),
            is_damaged: file.damage_offset.is_some(),
        }
    }
}
