//! Playing a logged turn on a build that asks for more than the old one did: a key, a random
//! number or a choice between objects.

use std::rc::Rc;

use super::course::TurnResult;
use super::playback::{MAX_UNANSWERED_REQUESTS, PlaybackError};
use crate::console::{Answer, Request};
use crate::history::{Checkpoint, Digest, Keep, PromptId, Turn, find_final_question};
use crate::machine::Vm;
use crate::save::decode_turn;

/// Each attempt learns at least one more call of `rand` that this build has.
const MAX_ATTEMPTS: usize = 4;
const MAX_QUESTION_WORDS: usize = 40;
const MAX_REPLY_WORDS: usize = 3;
/// For a choice between objects whose names the question does not tell apart.
const ORDINAL_REPLIES: [&str; 6] = ["first", "second", "third", "1", "2", "3"];

/// A turn that the new build has played.
#[derive(Clone)]
pub struct PlayedTurn {
    pub request: Request,
    pub digest: Digest,
}

/// A prompt of the replay to try again from.
struct RetryPoint {
    /// `None` before the first prompt.
    prompt: Option<(PromptId, Rc<Checkpoint>)>,
    last_id: Option<PromptId>,
}

impl Vm {
    /// As `play_turn`. `old` is the turn's result in the old build, and `expects_line` says whether
    /// the log goes on with a line.
    pub(super) fn play_adapted_turn(
        &mut self,
        turn: &Turn,
        request: Option<&Request>,
        old: Option<TurnResult>,
        expects_line: bool,
    ) -> Result<Option<PlayedTurn>, PlaybackError> {
        let (start, mut attempt_count) = (self.create_retry_point(), 1);
        loop {
            let Some(request) = self.play_turn(turn, request)? else {
                return Ok(None);
            };
            let mut played = self.pass_new_pauses(None, request, expects_line)?;
            if let Some(old) = old.filter(|old| old.text_hash != self.globals.console.turn().hash())
            {
                played = self.answer_new_question(played, old, expects_line)?;
            }
            let has_conflict = self
                .updates
                .draws
                .as_ref()
                .is_some_and(|draws| draws.has_conflict);
            if !has_conflict || attempt_count == MAX_ATTEMPTS || !self.return_to_retry_point(&start)
            {
                return Ok(Some(played));
            }
            attempt_count += 1;
        }
    }

    /// `earlier` is the digest of the part of the logged turn before the prompt answered last.
    fn pass_new_pauses(
        &mut self,
        earlier: Option<Digest>,
        mut request: Request,
        expects_line: bool,
    ) -> Result<PlayedTurn, PlaybackError> {
        let latest = self.get_latest_digest();
        let mut digest = earlier.map_or(latest, |earlier| earlier.merge(latest));
        for _ in 0..MAX_UNANSWERED_REQUESTS {
            if !(expects_line && request.is_key()) {
                break;
            }
            request = self.play_extra_turn(Answer::Key(" ".into()))?;
            digest = digest.merge(self.get_latest_digest());
        }
        Ok(PlayedTurn { request, digest })
    }

    /// If the turn ends in a question, tries phrases from that as the reply. It takes one that leads
    /// to the old text and effects, unless another does so just as well with other objects.
    fn answer_new_question(
        &mut self,
        asked: PlayedTurn,
        old: TurnResult,
        expects_line: bool,
    ) -> Result<PlayedTurn, PlaybackError> {
        let replies = list_replies(&self.globals.console.turn().plain_text());
        if replies.is_empty() || !asked.request.is_line() {
            return Ok(asked);
        }
        let question = self.create_retry_point();
        let inputs = (self.updates.replies.clone(), self.updates.draws.clone());
        let try_reply = |vm: &mut Vm, reply: &String| {
            let request = vm.play_extra_turn(Answer::Line(reply.clone()))?;
            vm.pass_new_pauses(Some(asked.digest), request, expects_line)
        };
        let old_effects = old
            .digest
            .and_then(|digest| digest.effects)
            .unwrap_or_default();
        let mut matches = Vec::new();
        for reply in &replies {
            match try_reply(self, reply) {
                Ok(played) if self.globals.console.turn().hash() == old.text_hash => {
                    let effects = played.digest.effects.unwrap_or_default();
                    let missing_count = (old_effects.objects & !effects.objects).count_ones();
                    matches.extend(effects.covers(&old_effects).then_some((
                        missing_count,
                        effects.objects,
                        reply,
                    )));
                }
                Err(PlaybackError::Fatal(error)) => return Err(error.into()),
                _ => {}
            }
            if !self.return_to_retry_point(&question) {
                return Err(PlaybackError::Stopped(
                    "the story asked a new question".into(),
                ));
            }
            (self.updates.replies, self.updates.draws) = inputs.clone();
        }
        let Some(&(missing_count, objects, reply)) = matches.iter().min_by_key(|found| found.0)
        else {
            return Ok(asked);
        };
        let is_rival = |other: &(u32, u128, _)| other.0 == missing_count && other.1 != objects;
        let is_confirmed = missing_count == 0 && old_effects.objects != 0;
        match !is_confirmed && matches.iter().any(is_rival) {
            true => Ok(asked),
            false => try_reply(self, reply),
        }
    }

    fn get_latest_digest(&self) -> Digest {
        let turn = decode_turn(self.timeline.so_far.log.get_last_turn(), None);
        turn.ok().and_then(|turn| turn.digest).unwrap_or_default()
    }

    fn create_retry_point(&mut self) -> RetryPoint {
        let prompt = self
            .timeline
            .current
            .zip(self.timeline.get_current_checkpoint().cloned());
        RetryPoint {
            prompt: prompt.map(|(id, checkpoint)| (id, self.protect_checkpoint(checkpoint))),
            last_id: self.timeline.nodes.keys().next_back().copied(),
        }
    }

    /// False if the story has blocked or fixed the way back.
    fn return_to_retry_point(&mut self, point: &RetryPoint) -> bool {
        let timeline = &mut self.timeline;
        if (point.prompt.as_ref())
            .is_some_and(|(id, _)| timeline.nodes.get(id).is_none_or(|node| node.fixed))
        {
            return false;
        }
        timeline.remove_prompts_after(point.last_id);
        if let Some((id, checkpoint)) = &point.prompt {
            self.return_to(checkpoint, Keep::Nothing);
            self.timeline
                .replace_checkpoint(*id, Checkpoint::clone(checkpoint));
            self.timeline.current = Some(*id);
            self.timeline.move_to(*id);
        }
        true
    }
}

/// The runs of up to `MAX_REPLY_WORDS` words in the question that `text` ends with, shortest first.
fn list_replies(text: &str) -> Vec<String> {
    let Some(question) = find_final_question(text) else {
        return Vec::new();
    };
    let words = question
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    let words = &words[words.len().saturating_sub(MAX_QUESTION_WORDS)..];
    let mut replies = Vec::new();
    for reply in (1..=MAX_REPLY_WORDS)
        .flat_map(|count| words.windows(count))
        .map(|run| run.join(" "))
    {
        replies.extend((!replies.contains(&reply)).then_some(reply));
    }
    replies.extend(ORDINAL_REPLIES.map(String::from));
    replies
}
