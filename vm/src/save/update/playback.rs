//! Giving the story the inputs of one logged turn.

use std::collections::VecDeque;
use std::convert::Infallible;

use crate::console::{Answer, Request};
use crate::history::{Event, LoggedDraws, Turn};
use crate::host::Replies;
use crate::machine::{Halt, Vm};
use crate::random::Random;
use crate::save::container::{SaveError, damaged};

/// How many requests in a row the story may make that the log has no answer to.
pub const MAX_UNANSWERED_REQUESTS: usize = 100;

/// Why a replay cannot go on.
pub enum PlaybackError {
    /// The story ended, failed or would not take the answer. The text completes "at turn 3, …".
    Stopped(String),
    Fatal(SaveError),
}

impl From<SaveError> for PlaybackError {
    fn from(error: SaveError) -> PlaybackError {
        PlaybackError::Fatal(error)
    }
}

impl Vm {
    /// Runs `replay` without output, and without effect on files or persistent objects.
    pub(super) fn run_replay<T>(&mut self, replay: impl FnOnce(&mut Vm) -> T) -> T {
        let (persistent, has_started) = (self.set_persistent_aside(), self.has_started);
        let result = self.quietly(replay);
        self.host.replay_progress(1, 1);
        (self.updates.replies, self.updates.draws) = (None, None);
        self.updates.logged_banner_support.set(None);
        self.has_started = has_started;
        self.put_persistent_back(persistent);
        result
    }

    /// As `run_replay`, with no logged input, and then restores the machine.
    pub(super) fn run_and_discard<T>(&mut self, top: u32, run: impl FnOnce(&mut Vm) -> T) -> T {
        let Err(result) = self.or_as_it_was::<Infallible, _>(top, |vm| {
            Err(vm.run_replay(|vm| {
                vm.updates.replies = Some(Replies::default());
                run(vm)
            }))
        });
        result
    }

    /// Plays `turn` from the prompt that made `request`, or from the start of a game if that is
    /// `None`. Returns the next request, or `None` if the turn's answer does not fit `request`.
    pub(super) fn play_turn(
        &mut self,
        turn: &Turn,
        request: Option<&Request>,
    ) -> Result<Option<Request>, PlaybackError> {
        let mut answers = VecDeque::from_iter(turn.iter_answers().cloned());
        let source = turn.events.iter().find_map(|event| match event {
            Event::Evaluated(source) => Some(source),
            _ => None,
        });
        match request {
            None => self.restart_for_replay(turn)?,
            Some(request)
                if source.is_some()
                    || answers.front().is_some_and(|answer| fits(request, answer)) => {}
            Some(_) => return Ok(None),
        }
        self.queue_logged_inputs(turn);
        self.replay_rollback_hook(turn.get_rollback_hook_record())?;
        for event in &turn.events {
            if let Event::ExemptObjects(record) = event {
                self.apply_exempt_objects(record, request.is_none())?;
            }
        }
        if let Some(source) = source {
            let has_changed = self
                .evaluate_source(source)
                .is_ok_and(|result| result.changed);
            return Ok(request.filter(|_| has_changed).cloned());
        }
        if let Some(answer) = request.and_then(|_| answers.pop_front()) {
            self.give_answer(answer)?;
        }
        self.run_to_prompt(&mut answers).map(Some)
    }

    /// Answers a prompt that the log has no turn for, with what is left of the turn's inputs.
    pub(super) fn play_extra_turn(&mut self, answer: Answer) -> Result<Request, PlaybackError> {
        self.give_answer(answer)?;
        self.run_to_prompt(&mut VecDeque::new())
    }

    fn restart_for_replay(&mut self, first_turn: &Turn) -> Result<(), SaveError> {
        let Some(Event::Random(random)) = first_turn.events.first() else {
            return Err(damaged("the start of its log is missing"));
        };
        self.globals.random = Random::clone(random);
        self.has_started = !first_turn
            .events
            .iter()
            .any(|event| matches!(event, Event::Splash));
        self.restart();
        Ok(())
    }

    pub(super) fn replay_rollback_hook(
        &mut self,
        record: Option<&[u8]>,
    ) -> Result<(), PlaybackError> {
        if let Some(record) = record {
            self.apply_exempt_objects(record, false)?;
            self.start_rollback_hook();
            self.run_to_prompt(&mut VecDeque::new())?;
        }
        Ok(())
    }

    fn queue_logged_inputs(&mut self, turn: &Turn) {
        let mut replies = Replies::default();
        for (index, event) in turn.events.iter().enumerate() {
            match event {
                Event::Reply(reply) => replies.add(reply.clone()),
                Event::Random(random) if index > 0 => {
                    self.timeline.so_far.final_random = Some(random.clone())
                }
                _ => {}
            }
        }
        self.updates.replies = Some(replies);
        let known_calls = self.updates.draws.take().map(|draws| draws.known_calls);
        let seed = self.timeline.so_far.log.get_hash().to_le_bytes();
        // A log of format 1 has no draws, so its turns depend on the generator alone.
        let has_draws = turn.digest.is_some() || !turn.draws.is_empty();
        self.updates.draws =
            has_draws.then(|| LoggedDraws::new(turn, &seed, known_calls.unwrap_or_default()));
        if let Some(digest) = turn.digest {
            self.updates
                .logged_banner_support
                .set(Some(digest.has_banners));
        }
    }

    fn give_answer(&mut self, answer: Answer) -> Result<(), PlaybackError> {
        let answered = self.answer(answer);
        answered.map_err(|_| PlaybackError::Stopped("the story refused the answer".into()))
    }

    /// Answers dialogs and file prompts from `answers`, or else cancels them.
    fn run_to_prompt(&mut self, answers: &mut VecDeque<Answer>) -> Result<Request, PlaybackError> {
        let mut unanswered_count = 0;
        while unanswered_count < MAX_UNANSWERED_REQUESTS {
            let request = match self.run() {
                Halt::Waiting(request) if request.is_line() || request.is_key() => {
                    return Ok(request);
                }
                Halt::Waiting(request) => request,
                Halt::Moved(_) => {
                    unanswered_count += 1;
                    continue;
                }
                Halt::Finished => return Err(PlaybackError::Stopped("the story ended".into())),
                Halt::Failed(failure) if failure.interrupted => {
                    return Err(SaveError::Refused("its replay was interrupted".into()).into());
                }
                Halt::Failed(failure) => {
                    return Err(PlaybackError::Stopped(format!(
                        "the story failed: {}",
                        failure.message
                    )));
                }
            };
            let logged = answers.iter().position(|answer| fits(&request, answer));
            let answer = match (logged.and_then(|index| answers.remove(index)), request) {
                (Some(answer), _) => answer,
                (None, Request::More | Request::Delay(_)) => Answer::Done,
                (None, request) => {
                    unanswered_count += 1;
                    match request {
                        Request::Dialog(dialog) => Answer::Button(dialog.cancel.max(1)),
                        _ => Answer::Cancelled,
                    }
                }
            };
            self.give_answer(answer)?;
        }
        Err(PlaybackError::Stopped(
            "the story kept asking new questions".into(),
        ))
    }
}

fn fits(request: &Request, answer: &Answer) -> bool {
    let is_timed = matches!(request, Request::TimedLine { .. } | Request::Event { .. });
    match answer {
        Answer::Line(_) => request.is_line(),
        Answer::Key(_) => request.is_key(),
        Answer::Link(_) => matches!(request, Request::Event { .. }),
        Answer::Timeout(_) | Answer::NoTimeout | Answer::EndOfQuietScript => is_timed,
        Answer::Button(_) => matches!(request, Request::Dialog(_)),
        Answer::File(_) | Answer::Cancelled => matches!(request, Request::File(_)),
        Answer::Done => matches!(request, Request::More | Request::Delay(_)),
        Answer::EndOfInput => false,
    }
}
