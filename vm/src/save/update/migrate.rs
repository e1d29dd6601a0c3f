//! Loading another build's save by name.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::lost_state::Roots;
use super::migration::{Migration, SavedObjects};
use super::{Matcher, Update};
use crate::history::{Checkpoint, Keep, Node, Savepoints};
use crate::machine::Vm;
use crate::object::State;
use crate::save::container::{File, SaveError, SaveInfo, damaged};
use crate::save::reader::{Patches, Reader};
use crate::save::schema::container::StoredGame;
use crate::save::slot::{StoredHistory, parse_bodies};
use crate::value::{ObjectId, Value};

impl Vm {
    /// Fails with `OtherBuild` unless both the file and the story are fit for it. Only the current
    /// prompt and its parent are migrated. The others are replayed if the player goes to them.
    pub(super) fn migrate_slot(&mut self, file: &File, top: u32) -> Result<Update, SaveError> {
        self.freeze(top);
        // A story that does not opt in is replayed, so its history need not be decoded here.
        self.migrating_reader(self.program.last_prop)?;
        let history = StoredHistory::decode(self, file)?;
        if !history.has_current_state {
            return Err(SaveError::OtherBuild);
        }
        let parent_checkpoint = self.migrate_parent_prompt(file, &history, top);
        let (update, details, checkpoint) = self.or_as_it_was(top, |vm| {
            vm.migrate_prompt(file, &history, history.get_current_node(), true)
        })?;
        let rollback_disabled = history.rollback_disabled;
        self.log_rollback_hook(history.rollback_hook.clone());
        let id = self.import_prompts(history);
        let timeline = &mut self.timeline;
        if let Some((parent, checkpoint)) = timeline.nodes[&id].parent.zip(parent_checkpoint) {
            timeline.replace_checkpoint(parent, Checkpoint::clone(&checkpoint));
        }
        timeline.live = Some((checkpoint.version.clone(), self.heap.next_serial()));
        timeline.replace_checkpoint(id, checkpoint);
        timeline.move_to(id);
        timeline.disabled = rollback_disabled;
        (timeline.in_rollback, timeline.input_ended) = (false, false);
        self.notify_after_load(&file.info, details);
        Ok(update)
    }

    /// A game saved at its ending needs one UNDO, even if no replay on this build can reach it.
    /// Leaves the machine as it was, and does nothing in a dry run.
    fn migrate_parent_prompt(
        &mut self,
        file: &File,
        history: &StoredHistory,
        top: u32,
    ) -> Option<Rc<Checkpoint>> {
        let parent = (history.get_current_node().parent).filter(|_| self.updates.replies.is_none());
        let parent = history.prompts.get(&parent?)?;
        self.run_and_discard(top, |vm| {
            let (update, _, checkpoint) = vm.migrate_prompt(file, history, parent, false).ok()?;
            matches!(update, Update::ByName { dropped } if dropped.is_empty())
                .then(|| vm.protect_checkpoint(checkpoint))
        })
    }

    /// Leaves the story at `node`. Also returns what stands for the `persistSave` table.
    fn migrate_prompt(
        &mut self,
        file: &File,
        history: &StoredHistory,
        node: &Node,
        is_current: bool,
    ) -> Result<(Update, Value, Checkpoint), SaveError> {
        let key = history.get_checkpoint_key(node);
        let parse = |vm: &mut Vm, reader: &mut Reader| {
            let last = parse_bodies(vm, reader, &history.bodies, file.version == 1)?;
            let mut versions = last.versions;
            let prompt = last
                .checkpoints
                .into_iter()
                .rfind(|stored| Some(stored.prompt) == key);
            let prompt = prompt.ok_or_else(|| damaged("it has no current prompt"))?;
            let mut steps = vec![last.extra.1];
            let mut number = if is_current {
                last.live
            } else {
                prompt.version
            };
            while number > 0 {
                versions.truncate(number);
                let (parent, patches) =
                    versions.pop().ok_or_else(|| damaged("it has no objects"))?;
                steps.push(patches);
                number = parent.min(versions.len());
            }
            let roots = Roots {
                values: vec![last.extra.0],
                stack: Some(prompt.machine.stack.clone()),
            };
            let patches = steps.into_iter().rev().flatten().collect();
            Ok((patches, roots, (prompt.machine, last.extra.0)))
        };
        let (migration, (machine, extra)) = Migration::read(self, self.program.last_prop, parse)?;

        let mut checkpoint = Checkpoint {
            version: self.history.origin.clone(),
            savepoints: Savepoints::default(),
            log: node.log.clone(),
            machine,
        };
        let globals = &mut checkpoint.machine.globals;
        globals.last_prop = migration.last_prop;
        globals.symbol_tables = [Value::NIL; 2];
        self.return_to(&checkpoint, Keep::Persistent);
        let top = self.top_while_waiting();
        let (update, details) = migration.complete(self, &file.info, extra, top)?;
        self.freeze(top);
        let checkpoint = self.checkpoint(self.top_while_waiting(), checkpoint.machine.request);
        Ok((update, details, checkpoint))
    }

    /// What `restoreGame` does with another build's file.
    pub(in crate::save) fn migrate_game(
        &mut self,
        file: &File,
        top: u32,
    ) -> Result<(Update, StoredGame), SaveError> {
        let (migration, mut game) = Migration::read(self, self.globals.last_prop, |vm, reader| {
            let (mut patches, mut game): (_, StoredGame) =
                reader.record(vm, &file.first_body()?)?;
            patches.append(&mut game.changes);
            let roots = Roots {
                values: vec![game.extra],
                stack: None,
            };
            Ok((patches, roots, game))
        })?;
        let (update, extra) = self.or_as_it_was(top, |vm| {
            vm.reset_to_image();
            vm.globals.last_prop = migration.last_prop;
            migration.complete(vm, &file.info, game.extra, top)
        })?;
        game.extra = extra;
        Ok((update, game))
    }

    pub(in crate::save) fn migrate_persistent(
        &mut self,
        (mut matcher, bases): (Matcher, Patches),
        patches: Patches,
    ) -> Result<FxHashMap<ObjectId, State>, SaveError> {
        Ok(SavedObjects::build(self, &mut matcher, bases, patches)?.states)
    }

    pub(super) fn migrating_reader(&mut self, last_prop: u16) -> Result<Reader, SaveError> {
        let exports = &self.program.exports;
        let hook = exports.prop("Clew.afterUpdate");
        let observer = exports
            .value("Clew.StateObserver")
            .and_then(Value::as_object);
        let (hook, observer) = hook.zip(observer).ok_or(SaveError::OtherBuild)?;
        let census = self.census();
        let opts_in = census.states.iter().any(|(&id, state)| {
            state
                .as_plain()
                .is_some_and(|plain| plain.role == crate::object::Role::Instance)
                && self.heap.is_kind_of(id.into(), observer)
                && self.heap.defines(id.into(), hook)
        });
        if !opts_in {
            return Err(SaveError::OtherBuild);
        }
        Ok(Reader::by_name(Matcher::new(self, last_prop)))
    }

    pub(in crate::save) fn notify_after_load(&mut self, info: &SaveInfo, extra: Value) {
        let details = self.info_table(info).unwrap_or(Value::NIL);
        self.notify("Clew.afterLoad", vec![details, extra]);
    }
}
