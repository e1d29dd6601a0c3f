//! Recomputing the checkpoints that are stored nowhere for this build, by replaying their log.

use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::{ReplayReport, SavedLog};
use crate::console::Request;
use crate::history::{Checkpoint, Edge, Keep, Location, Log, LogHash, PromptId, Timeline};
use crate::machine::Vm;
use crate::save::container::SaveError;

impl Vm {
    /// Leaves the machine as it was. Fails if the replay takes another course on the way to prompt
    /// `id`, unless `accepts_divergence`. The stack from `top` up is not in use.
    pub(in crate::save) fn recompute_checkpoint(
        &mut self,
        id: PromptId,
        top: u32,
        accepts_divergence: bool,
    ) -> Result<Checkpoint, SaveError> {
        if self.updates.replies.is_some() {
            return Err(SaveError::Refused("a replay is under way".into()));
        }
        self.freeze(top);
        let nodes = &self.timeline.nodes;
        let target_hash = nodes[&id].log.get_hash();
        let mut prompts_by_log =
            FxHashMap::from_iter(nodes.iter().map(|(&id, node)| (node.log.get_hash(), id)));
        prompts_by_log.insert(target_hash, id);
        let (start, prefixes) = self.find_missing_turns(id, &prompts_by_log);
        let log = SavedLog {
            prefixes,
            ..SavedLog::default()
        };
        let (replayed, report) = self.replay_in_new_timeline(start, &log, top)?;

        let target_index = log
            .prefixes
            .iter()
            .position(|prefix| prefix.get_hash() == target_hash);
        let divergence = report.find_divergent_turn();
        let end_index = divergence
            .filter(|_| !accepts_divergence)
            .map_or(usize::MAX, |turn| turn.log_indices.0);
        let mut blocked = FxHashSet::default();
        for (log, replayed_id) in log.prefixes.iter().zip(&report.prompts).take(end_index) {
            if let Some((&id, replayed_id)) = prompts_by_log.get(&log.get_hash()).zip(*replayed_id)
            {
                match replayed.nodes.get(&replayed_id) {
                    Some(node) => self.adopt_checkpoint(id, node.get_checkpoint(), &node.edge),
                    None => drop(blocked.insert(id)),
                }
            }
        }
        let current = self.timeline.current;
        if !blocked.is_empty() {
            self.timeline
                .retain(|id| !blocked.contains(&id) || Some(id) == current);
        }

        let checkpoint = self
            .timeline
            .nodes
            .get(&id)
            .and_then(|node| node.get_checkpoint());
        let checkpoint =
            checkpoint.ok_or_else(|| match divergence.filter(|_| !blocked.contains(&id)) {
                Some(turn) => SaveError::Refused(format!(
                    "its state is not stored for this version of the story, and a replay takes \
                 another course at turn {}",
                    turn.turn
                )),
                None => SaveError::Refused("the story does not allow going back there".into()),
            })?;
        let is_before_target = |last_index| Some(last_index) <= target_index;
        let differing_count = report
            .iter_differing_turns()
            .filter(|turn| is_before_target(turn.log_indices.1))
            .count();
        if differing_count > 0 {
            let subject = if differing_count == 1 {
                "turn reads"
            } else {
                "turns read"
            };
            self.notices.push(format!(
                "That part of the history was replayed. {differing_count} {subject} differently."
            ));
        }
        Ok(checkpoint.clone())
    }

    /// Returns the nearest prompt before `target` that has a checkpoint, and the logs after it.
    fn find_missing_turns(
        &mut self,
        target: PromptId,
        prompts_by_log: &FxHashMap<LogHash, PromptId>,
    ) -> (Option<PromptId>, Vec<Log>) {
        // The later prompts that are stored nowhere are replayed too. They show whether the course
        // holds, and those known only from a format 1 log may include a `blockRollback`.
        let nodes = &self.timeline.nodes;
        let is_missing =
            |id: &PromptId| nodes[id].location == Location::Nowhere && nodes[id].resident.is_none();
        let later_prompts =
            std::iter::successors(Some(target), |id| nodes[id].next.filter(is_missing));
        let target_log = nodes[&target].log.clone();
        let is_target_log = |prefix: &Log| prefix.get_hash() == target_log.get_hash();
        let last_log = later_prompts.last().map(|id| &nodes[&id].log);
        let last_log = last_log.filter(|log| log.iter_prefixes().any(is_target_log));
        let later_logs = last_log.iter().flat_map(|log| log.iter_prefixes());
        let mut logs = Vec::from_iter(
            later_logs
                .take_while(|prefix| !is_target_log(prefix))
                .cloned(),
        );

        let start = target_log.iter_prefixes().find_map(|prefix| {
            let prompt = prompts_by_log.get(&prefix.get_hash()).copied();
            let start = prompt.filter(|&id| self.load_archived_checkpoint(id).is_some());
            logs.extend(start.is_none().then(|| prefix.clone()));
            start
        });
        logs.reverse();
        (start, logs)
    }

    /// Plays `log` from prompt `start`, or from the start of a game, and restores the machine.
    fn replay_in_new_timeline(
        &mut self,
        start: Option<PromptId>,
        log: &SavedLog,
        top: u32,
    ) -> Result<(Timeline, ReplayReport), SaveError> {
        let before = self.checkpoint(top, Request::Line);
        let timeline = std::mem::take(&mut self.timeline);
        self.history.is_budget_suspended = true;
        let report = self.run_replay(|vm| {
            let start = start.map(|id| &timeline.nodes[&id]);
            let start = start.and_then(|node| Some((node.turn, node.get_checkpoint()?)));
            if let Some((turn, checkpoint)) = start {
                vm.return_to(checkpoint, Keep::Nothing);
                let id = vm
                    .timeline
                    .add(None, turn, Edge::default(), checkpoint.clone());
                vm.timeline.move_to(id);
            }
            vm.play_log(
                log,
                start.map(|(_, checkpoint)| checkpoint.machine.request.clone()),
            )
        });
        self.return_to(&before, Keep::Persistent);
        self.history.is_budget_suspended = false;
        let replayed = std::mem::replace(&mut self.timeline, timeline);
        Ok((replayed, report?))
    }

    fn adopt_checkpoint(&mut self, id: PromptId, checkpoint: Option<&Checkpoint>, edge: &Edge) {
        let node = self
            .timeline
            .nodes
            .get_mut(&id)
            .filter(|node| node.resident.is_none());
        if let Some((node, checkpoint)) = node.zip(checkpoint) {
            node.edge.data = edge.data;
            let log = node.log.clone();
            self.timeline.replace_checkpoint(
                id,
                Checkpoint {
                    log,
                    ..checkpoint.clone()
                },
            );
        }
    }
}
