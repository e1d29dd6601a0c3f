//! Playing a whole log, and pairing each turn's result with the logged one.

use rustc_hash::FxHashMap;

use super::course::{Comparison, TurnResult, find_divergence, suggests_other_outcome};
use super::playback::PlaybackError;
use crate::console::{Answer, Recording, Request};
use crate::history::{Digest, Event, Log, LogHash, PromptId, Turn};
use crate::machine::Vm;
use crate::save::container::SaveError;
use crate::save::decode_turn;

const MAX_REMOVED_PAUSES: usize = 8;

#[derive(Default)]
pub struct SavedLog {
    /// The log up to each turn, oldest first.
    pub prefixes: Vec<Log>,
    /// The latest prompts of a format 1 file, whose log has no digests.
    pub format1_results: FxHashMap<LogHash, (Digest, Recording)>,
}

/// Where the new build was after a turn that has a `Comparison`.
pub struct ComparedTurn {
    /// The first and the last of the logged turns that were compared as one.
    pub log_indices: (usize, usize),
    pub turn: u32,
    pub prompt: Option<PromptId>,
    pub command: Option<String>,
    pub text: Recording,
}

#[derive(Default)]
pub struct ReplayReport {
    pub comparisons: Vec<Comparison>,
    pub turns: Vec<ComparedTurn>,
    /// By log index, the prompt that the turn led to, unless the new build went past it.
    pub prompts: Vec<Option<PromptId>>,
    /// The turn that the story did not get through, and why.
    pub failure: Option<(ComparedTurn, String)>,
}

impl ReplayReport {
    pub fn find_divergent_turn(&self) -> Option<&ComparedTurn> {
        let first_changed = find_divergence(&self.comparisons).map(|index| &self.turns[index]);
        first_changed.or(self.failure.as_ref().map(|(turn, _)| turn))
    }

    pub fn iter_differing_turns(&self) -> impl Iterator<Item = &ComparedTurn> {
        let results = self.comparisons.iter().zip(&self.turns);
        results.filter_map(|(comparison, turn)| comparison.has_different_text().then_some(turn))
    }
}

impl Vm {
    /// Starts at the prompt that made `request`, or at the start of a game if that is `None`.
    pub(super) fn play_log(
        &mut self,
        log: &SavedLog,
        mut request: Option<Request>,
    ) -> Result<ReplayReport, SaveError> {
        let (mut report, is_new_game) = (ReplayReport::default(), request.is_none());
        self.timeline.current.take_if(|_| is_new_game);
        // While the old build pauses or asks and the new one does not, its turns count as one.
        let mut pending: Option<(usize, Option<String>, Option<Digest>, Digest)> = None;
        let mut is_obsolete_reply = false;
        for (index, prefix) in log.prefixes.iter().enumerate() {
            self.host.replay_progress(index, log.prefixes.len());
            let turn = self.decode_with_continuation(&log.prefixes[index..])?;
            let format1_result = log.format1_results.get(&prefix.get_hash());
            let mut old_digest = turn.digest.or(format1_result.map(|result| result.0));
            let next_turn = log.prefixes.get(index + 1);
            let next_turn = next_turn.map(|next| decode_turn(next.get_last_turn(), None));
            let next_line_turn =
                (next_turn.transpose()?).filter(|next| get_command(next).is_some());
            let old_is_line =
                next_line_turn.is_some() || old_digest.is_some_and(|digest| digest.is_line);
            let old = turn.text.map(|text_hash| TurnResult {
                text_hash,
                digest: old_digest,
            });
            let turn_number = self.timeline.current_node().map_or(0, |node| node.turn + 1);
            let played = match is_obsolete_reply {
                true => Ok(None),
                false => self.play_adapted_turn(&turn, request.as_ref(), old, old_is_line),
            };
            let played = match played {
                Ok(played) => played,
                Err(PlaybackError::Fatal(error)) => return Err(error),
                // A saved game's log stops in the middle of the turn that saved, which may have quit.
                Err(_) if index + 1 == log.prefixes.len() && old.is_none() && self.recover() => {
                    report.prompts.push(self.timeline.current);
                    break;
                }
                Err(PlaybackError::Stopped(cause)) => {
                    let failed =
                        self.describe_turn((index, index), turn_number, get_command(&turn));
                    report.failure = Some((failed, cause));
                    break;
                }
            };
            let is_skipped = played.is_none() && get_command(&turn).is_some() && !is_obsolete_reply;
            let (mut first_index, mut command) = (index, get_command(&turn));
            let mut new_digest = played.as_ref().map(|played| played.digest);
            if let Some((earlier_index, earlier_command, earlier_old, earlier_new)) = pending.take()
            {
                (first_index, command) = (earlier_index, earlier_command.or(command));
                let new = new_digest.map_or(earlier_new, |digest| earlier_new.merge(digest));
                // One object may have gone with the removed prompt, such as its "only once" flag.
                let earlier_old = earlier_old.filter(|old| count_missing_objects(*old, new) > 1);
                old_digest = old_digest
                    .map(|digest| earlier_old.map_or(digest, |earlier| earlier.merge(digest)));
                new_digest = Some(new);
            }
            request = played.map(|played| played.request).or(request);
            let reply_digest = next_line_turn.and_then(|next| next.digest);
            is_obsolete_reply = !is_obsolete_reply
                && turn.text != Some(self.globals.console.turn().hash())
                && (old_digest.zip(reply_digest).zip(new_digest))
                    .is_some_and(|((old, reply), new)| is_question_removed(old, reply, new));
            let is_ahead = (!old_is_line || is_obsolete_reply)
                && request.as_ref().is_some_and(Request::is_line);
            report.prompts.push(
                self.timeline
                    .current
                    .filter(|_| !is_ahead || index + 1 == log.prefixes.len()),
            );
            if let Some(new_digest) =
                new_digest.filter(|_| is_ahead && index + 1 < log.prefixes.len())
            {
                pending = Some((first_index, command, old_digest, new_digest));
                continue;
            }
            // The log may end at a pause that the new build has gone past.
            let is_comparable =
                new_digest.is_some() && !(is_ahead && old_digest.is_some()) || is_skipped;
            let Some(old) = old.filter(|_| is_comparable) else {
                continue;
            };
            let comparison = Comparison {
                old: TurnResult {
                    digest: old_digest,
                    ..old
                },
                new: TurnResult {
                    text_hash: self.globals.console.turn().hash(),
                    digest: new_digest,
                },
                is_opening: is_new_game && first_index == 0,
                is_skipped,
                has_unrelated_text: format1_result.is_some_and(|(_, old_text)| {
                    let new_text = self.globals.console.turn();
                    suggests_other_outcome(&old_text.plain_text(), &new_text.plain_text())
                }),
            };
            let turn_number = if command.is_some() && first_index == index {
                turn_number
            } else {
                self.latest_prompt().map_or(0, |prompt| prompt.turn)
            };
            report
                .turns
                .push(self.describe_turn((first_index, index), turn_number, command));
            report.comparisons.push(comparison);
        }
        Ok(report)
    }

    /// Decodes the last turn of `prefixes[0]`. If it ends at a pause, which this build may not have,
    /// the results that the story was given after that are available to it too.
    fn decode_with_continuation(&self, prefixes: &[Log]) -> Result<Turn, SaveError> {
        let attachments = Some(&self.history.attachments);
        let mut turn = decode_turn(prefixes[0].get_last_turn(), attachments)?;
        let is_key = |turn: &Turn| matches!(turn.iter_answers().next(), Some(Answer::Key(_)));
        if !is_key(&turn) && turn.digest.is_some_and(|digest| !digest.is_line) {
            for prefix in prefixes[1..].iter().take(MAX_REMOVED_PAUSES) {
                let later = decode_turn(prefix.get_last_turn(), attachments)?;
                if !is_key(&later) {
                    break;
                }
                turn.draws.extend(later.draws);
                turn.events.extend(
                    later
                        .events
                        .into_iter()
                        .filter(|event| matches!(event, Event::Reply(_))),
                );
            }
        }
        Ok(turn)
    }

    fn describe_turn(
        &self,
        log_indices: (usize, usize),
        turn: u32,
        command: Option<String>,
    ) -> ComparedTurn {
        ComparedTurn {
            log_indices,
            turn,
            prompt: self.timeline.current,
            command,
            text: self.globals.console.turn().clone(),
        }
    }
}

/// Whether the new build has done, without asking, what the old one did after the reply.
fn is_question_removed(old: Digest, old_reply: Digest, new: Digest) -> bool {
    let get_status = |digest: Digest| (digest.status_words, digest.status_numbers);
    old.is_question
        && !new.is_question
        && new.is_line
        && get_status(new) == get_status(old_reply)
        && count_missing_objects(old_reply, new) == 0
}

/// A lower bound on the number of objects that only the old build changed.
fn count_missing_objects(old: Digest, new: Digest) -> u32 {
    let get_objects = |digest: Digest| digest.effects.unwrap_or_default().objects;
    (get_objects(old) & !get_objects(new)).count_ones()
}

fn get_command(turn: &Turn) -> Option<String> {
    match turn.iter_answers().next()? {
        Answer::Line(line) => Some(line.clone()),
        _ => None,
    }
}
