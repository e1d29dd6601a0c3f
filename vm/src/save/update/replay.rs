//! Carrying a save to this build by playing its log again.

use rustc_hash::FxHashMap;

use super::Update;
use super::comparison::{ReplayReport, SavedLog};
use super::playback::PlaybackError;
use crate::console::Recording;
use crate::history::Log;
use crate::machine::Vm;
use crate::save::container::{File, FileKind, SaveError, damaged};
use crate::save::reader::contents_without_values;
use crate::save::schema::container::StoredGameLog;
use crate::save::slot::StoredHistory;

/// What a load does with a save whose course is different in this build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpdatePolicy {
    /// Fails with [`SaveError::Diverged`].
    Strict,
    StopBeforeDivergence,
    AcceptDivergence,
}

/// The turn at which a replay left the course of the saved game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Divergence {
    pub turn: u32,
    /// For [`Vm::replay_turn_text`].
    pub log_index: usize,
    pub command: Option<String>,
    pub new_text: String,
    /// Present if the file has it.
    pub old_text: Option<String>,
    /// Why the replay could not reach the end of the log, if it could not.
    pub failure: Option<String>,
}

impl Vm {
    /// Leaves the story waiting at the file's current prompt, or after the turn that saved its game.
    /// After an error the caller must restore the machine.
    pub(super) fn replay(
        &mut self,
        file: &File,
        policy: UpdatePolicy,
    ) -> Result<Update, SaveError> {
        let (mut log, history) = self.read_saved_log(file)?;
        let last_id = self.timeline.nodes.keys().next_back().copied();
        let mut report = self.run_replay(|vm| vm.play_log(&log, None))?;
        let divergence = report.find_divergence(&log, file);
        match (&divergence, policy) {
            (None, _) => {}
            (Some(divergence), UpdatePolicy::AcceptDivergence)
                if divergence.0.failure.is_none() => {}
            (Some((_, first_log_index @ 1..)), UpdatePolicy::StopBeforeDivergence) => {
                self.timeline.remove_prompts_after(last_id);
                log.prefixes.truncate(*first_log_index);
                report = self.run_replay(|vm| vm.play_log(&log, None))?;
            }
            (Some((divergence, _)), _) => return Err(SaveError::Diverged(divergence.clone())),
        }
        let hook_record = (history.rollback_hook.as_deref()).filter(|_| divergence.is_none());
        match self.run_replay(|vm| vm.replay_rollback_hook(hook_record)) {
            Ok(()) => {}
            Err(PlaybackError::Fatal(error)) => return Err(error),
            Err(PlaybackError::Stopped(cause)) => {
                return Err(SaveError::Refused(format!("in afterRollback {cause}")));
            }
        }
        self.timeline.in_rollback = false;
        self.restore_exempt_objects(history.exempt_objects.as_deref())?;
        self.has_started = true;
        if divergence.is_none() {
            let replayed = log
                .prefixes
                .iter()
                .map(Log::get_hash)
                .zip(report.prompts.iter().copied());
            self.import_other_branches(history, &FxHashMap::from_iter(replayed));
        }
        let differing = Vec::from_iter(report.iter_differing_turns());
        Ok(Update::Replayed {
            turns: self
                .latest_prompt()
                .ok_or_else(|| damaged("its log is empty"))?
                .turn,
            difference: differing
                .first()
                .and_then(|turn| Some((turn.turn, turn.prompt?))),
            differing_turn_count: differing.len() as u32,
            divergence: divergence.map(|(divergence, _)| divergence),
        })
    }

    /// The text that this build gives for the turn at `log_index` in the file's log. The machine
    /// must be one that is made for this, since it is left in the middle of that game.
    pub fn replay_turn_text(
        &mut self,
        file_bytes: &[u8],
        log_index: usize,
    ) -> Result<String, SaveError> {
        let (mut log, _) = self.read_saved_log(&File::salvage(file_bytes)?)?;
        log.prefixes.truncate(log_index.saturating_add(1));
        self.freeze(self.top_while_waiting());
        self.run_replay(|vm| vm.play_log(&log, None))?;
        Ok(format_text(self.globals.console.turn()))
    }

    fn read_saved_log(&mut self, file: &File) -> Result<(SavedLog, StoredHistory), SaveError> {
        let (log, mut history) = if file.kind == FileKind::Game {
            let stored: StoredGameLog = contents_without_values(&file.first_body()?)?;
            let turns = stored.into_turns(&mut self.history.attachments);
            (
                Log::default().build_sharing(turns),
                StoredHistory::default(),
            )
        } else {
            let history = StoredHistory::decode(self, file)?;
            (history.get_current_node().log.clone(), history)
        };
        let mut prefixes = Vec::from_iter(log.iter_prefixes().cloned());
        prefixes.reverse();
        let format1_results = std::mem::take(&mut history.format1_results);
        Ok((
            SavedLog {
                prefixes,
                format1_results,
            },
            history,
        ))
    }
}

impl ReplayReport {
    /// Also returns the number of logged turns before the divergence.
    fn find_divergence(&self, log: &SavedLog, file: &File) -> Option<(Box<Divergence>, usize)> {
        let turn = self.find_divergent_turn()?;
        let (first_index, log_index) = turn.log_indices;
        let format1_result = log.format1_results.get(&log.prefixes[log_index].get_hash());
        let is_last = file.kind != FileKind::Game && log_index + 1 == log.prefixes.len();
        let divergence = Divergence {
            turn: turn.turn,
            log_index,
            command: turn.command.clone(),
            new_text: format_text(&turn.text),
            old_text: (format1_result.map(|(_, text)| format_text(text)))
                .or_else(|| is_last.then(|| file.info.screen.clone())),
            failure: (self.failure.as_ref())
                .map(|(turn, cause)| format!("at turn {} {cause}", turn.turn)),
        };
        Some((Box::new(divergence), first_index))
    }
}

fn format_text(text: &Recording) -> String {
    text.plain_text().trim().to_owned()
}
