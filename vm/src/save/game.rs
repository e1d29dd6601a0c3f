//! The story's own `saveGame` and `restoreGame`, which store objects and never the stack.

use rustc_hash::FxHashSet;
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64;

use super::Loaded;
use super::container::{File, FileKind, SaveError, SaveInfo, append_record, file_header};
use super::reader::{Reader, apply_patches};
use super::schema::container::{StoredGame, StoredGameLog, StoredReplayLog};
use super::schema::log::{decode_turn, encode_turn};
use super::writer::{Mention, Writer};
use crate::history::{Keep, Savepoints};
use crate::machine::Vm;
use crate::object::State;
use crate::value::{ObjectId, Value};

pub enum RestoredGame {
    /// With the file's details and its `persistSave` table. The stack is as it was.
    Objects(SaveInfo, Value),
    /// The whole machine has been replaced, as by a slot.
    Replayed(Loaded),
}

impl Vm {
    /// Call this right after a freeze.
    pub(crate) fn encode_game(
        &mut self,
        info: &SaveInfo,
        extra: Value,
    ) -> Result<Vec<u8>, SaveError> {
        let changed = self.changed_image_objects();
        let mut writer = Writer::new(self);
        let changes = changed
            .into_iter()
            .map(|(id, initial)| (id, writer.patch(self, id, &initial, self.heap.state(id))));
        let changes = changes.collect();
        let (so_far, attachments) = (&self.timeline.so_far, &mut self.history.attachments);
        let unfinished_turn = encode_turn(so_far.turn.clone(), attachments);
        let turns = so_far
            .log
            .list_turns()
            .into_iter()
            .chain([&*unfinished_turn]);
        let chunks = attachments.get_chunks().iter();
        let game = StoredGame {
            changes,
            last_prop: self.globals.last_prop,
            extra,
            replay_log: StoredReplayLog {
                turns: turns.map(ByteBuf::from).collect(),
                attachments: chunks.map(|chunk| ByteBuf::from(&**chunk)).collect(),
            },
            format1_turns: Vec::new(),
        };
        let body = writer.record(self, &game, |vm, id| match vm.heap.state(id) {
            _ if vm.heap.image_id(id).is_some() => Mention::Reference,
            state if state.is_absent() || vm.heap.is_transient(id) => Mention::LeftOut,
            state => Mention::Copy(state.clone()),
        })?;
        let mut file = file_header(FileKind::Game);
        append_record(&mut file, info, &body)?;
        Ok(file)
    }

    /// Loads a `saveGame` file for the player, if that takes a replay. Otherwise returns `None`:
    /// only the story can restore it, and its next `restoreGame` of the file will succeed.
    pub fn load_saved_game(&mut self, bytes: &[u8]) -> Result<Option<Loaded>, SaveError> {
        let file = File::read(bytes)?.expect(&[FileKind::Game], &self.options.story)?;
        if !file.info.story.is_same_build(&self.options.story)
            && let Some(loaded) = self.replay_unless_migratable(&file, self.top_while_waiting())?
        {
            return Ok(Some(loaded));
        }
        self.updates.accepted_game_hash = Some(xxh3_64(bytes));
        self.updates.deferred_error = None;
        Ok(None)
    }

    /// Replays a `saveGame` file, even one of this build.
    pub fn replay_saved_game(&mut self, bytes: &[u8]) -> Result<Loaded, SaveError> {
        let file = File::read(bytes)?.expect(&[FileKind::Game], &self.options.story)?;
        self.load_by_replay(&file, self.top_while_waiting())
    }

    /// Starts the story again, and has it restore the file `name`.
    pub fn start_from_saved_game(&mut self, name: &str) {
        self.options.saved_game = Some(name.to_owned());
        self.restart();
    }

    /// Call this right after a freeze.
    pub(crate) fn restore_game(
        &mut self,
        bytes: &[u8],
        top: u32,
    ) -> Result<RestoredGame, SaveError> {
        let file = File::read(bytes)?.expect(&[FileKind::Game], &self.options.story)?;
        let is_accepted = self.updates.accepted_game_hash.take() == Some(xxh3_64(bytes));
        let game = if file.info.story.is_same_build(&self.options.story) {
            self.read_game(&file)?
        } else {
            if !is_accepted && let Some(loaded) = self.replay_unless_migratable(&file, top)? {
                return Ok(RestoredGame::Replayed(loaded));
            }
            let (update, game) = self.migrate_game(&file, top)?;
            self.notices.push(update.to_string());
            game
        };
        // A replay repeats a save and a restore within one turn, so the log goes on as it is.
        if self
            .timeline
            .so_far
            .saved_game_hashes
            .contains(&xxh3_64(bytes))
        {
            return Ok(RestoredGame::Objects(file.info, game.extra));
        }
        let stored_log = StoredGameLog {
            replay_log: game.replay_log,
            format1_turns: game.format1_turns,
        };
        let (so_far, attachments) = (&mut self.timeline.so_far, &mut self.history.attachments);
        let mut turns = stored_log.into_turns(attachments);
        // The objects are restored by now. A replay reports a log that lacks this turn.
        let unfinished_turn = turns
            .pop()
            .and_then(|turn| decode_turn(&turn, Some(attachments)).ok());
        so_far.turn = unfinished_turn.unwrap_or_default();
        (so_far.log, so_far.spliced) = (so_far.log.build_sharing(turns), true);
        Ok(RestoredGame::Objects(file.info, game.extra))
    }

    fn read_game(&mut self, file: &File) -> Result<StoredGame, SaveError> {
        let body = file.first_body()?;
        let (mut patches, mut game): (_, StoredGame) = Reader::default().record(self, &body)?;
        patches.append(&mut game.changes);
        let changes = apply_patches(self, patches, Vm::image_state)?;

        let kept = self.kept_among(changes.iter().map(|change| change.id), Keep::Persistent);
        self.reset_to_image();
        self.adopt(
            changes.into_iter().map(|change| (change.id, change.after)),
            &kept,
        );
        self.globals.last_prop = self.globals.last_prop.max(game.last_prop);
        Ok(game)
    }

    /// What `restartGame` does. Call this right after a freeze.
    pub(crate) fn reset_to_image(&mut self) {
        self.history.savepoints = Savepoints::default();
        self.changed_image_objects()
            .into_iter()
            .for_each(|(id, initial)| self.heap.replace(id, initial));
    }

    /// Gives objects states from a file, as changes that history records.
    pub(super) fn adopt(
        &mut self,
        states: impl Iterator<Item = (ObjectId, State)>,
        except: &FxHashSet<ObjectId>,
    ) {
        let (tables, others): (Vec<_>, Vec<_>) = states
            .filter(|(id, _)| !except.contains(id))
            .partition(|(_, state)| matches!(state, State::Table(_)));
        // Tables come last, because their keys are hashed by content.
        for (id, mut state) in others.into_iter().chain(tables) {
            self.heap.rehash(&mut state);
            self.heap.replace(id, state);
        }
    }

    /// With their states in the image. Transient and persistent objects do not count.
    fn changed_image_objects(&mut self) -> Vec<(ObjectId, State)> {
        let changed = self.history.initial.iter().filter(|&(&id, initial)| {
            !self.heap.is_transient(id) && self.heap.state(id) != initial
        });
        let mut changed: Vec<_> = changed
            .map(|(&id, initial)| (id, initial.clone()))
            .collect();
        let kept = self.kept_among(changed.iter().map(|&(id, _)| id), Keep::Persistent);
        changed.retain(|(id, _)| !kept.contains(id));
        changed.sort_unstable_by_key(|&(id, _)| id);
        changed
    }

    /// `State::Absent` for an object made at run time. Nothing may have been written since a freeze.
    pub(super) fn image_state(&self, id: ObjectId) -> State {
        match self.heap.image_id(id) {
            Some(_) => self
                .history
                .initial
                .get(&id)
                .unwrap_or(self.heap.state(id))
                .clone(),
            None => State::Absent,
        }
    }
}
