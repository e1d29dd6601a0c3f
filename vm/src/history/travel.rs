//! Taking checkpoints, and moving between them.

use std::fmt;

use rustc_hash::FxHashMap;

use super::kept::Keep;
use super::log::Event;
use super::timeline::{Checkpoint, Edge, MachineState, PromptId, TurnSoFar};
use super::{Digest, Savepoints, Version};
use crate::code::SELF;
use crate::console::{Answer, Recording, Request};
use crate::heap::{Pace, Scope};
use crate::inspect::EVAL_COMMAND;
use crate::machine::{Globals, Start, Vm};
use crate::object::State;
use crate::save::{SaveError, decode_turn, encode_turn};
use crate::value::Value;

/// Why the timeline will not do what was asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    NothingEarlier,
    NothingLater,
    NoSuchPrompt,
    SwitchedOff,
    /// The prompt can only be given this answer again.
    Fixed(Answer),
    /// The prompt's checkpoint can be neither loaded nor recomputed.
    Unavailable(SaveError),
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Refusal::NothingEarlier => formatter.write_str("There is nothing to undo."),
            Refusal::NothingLater => formatter.write_str("There is nothing to redo."),
            Refusal::NoSuchPrompt => formatter.write_str("The history has no such number."),
            Refusal::SwitchedOff => {
                formatter.write_str("The story does not allow going back here.")
            }
            Refusal::Fixed(Answer::Line(line) | Answer::Key(line)) => {
                write!(
                    formatter,
                    "That choice is fixed. Press Enter to go on with \"{line}\"."
                )
            }
            Refusal::Unavailable(cause) => {
                write!(formatter, "That turn cannot be loaded: {cause}.")
            }
            Refusal::Fixed(_) => formatter.write_str("That choice is fixed. Press Enter to go on."),
        }
    }
}

/// A prompt's position in the timeline.
pub struct PromptSummary<'a> {
    pub id: PromptId,
    pub parent: Option<PromptId>,
    /// The child that `/redo` would go to.
    pub next: Option<PromptId>,
    /// What was answered at the parent to get here; `None` at the start of a game.
    pub answer: Option<&'a Answer>,
    pub turn: u32,
}

/// A prompt whose checkpoint is in memory.
pub struct Prompt<'a> {
    summary: PromptSummary<'a>,
    pub request: &'a Request,
    /// What the main window showed since the last line of input.
    pub text: &'a Recording,
}

impl<'a> std::ops::Deref for Prompt<'a> {
    type Target = PromptSummary<'a>;

    fn deref(&self) -> &PromptSummary<'a> {
        &self.summary
    }
}

/// The player's controls. After any that moves, show `console().turn()` and call `run` again.
impl Vm {
    /// In order of creation.
    pub fn prompts(&self) -> impl Iterator<Item = PromptSummary<'_>> {
        self.timeline.nodes.keys().filter_map(|&id| self.prompt(id))
    }

    pub fn prompt(&self, id: PromptId) -> Option<PromptSummary<'_>> {
        let node = self.timeline.nodes.get(&id)?;
        Some(PromptSummary {
            id,
            parent: node.parent,
            next: node.next,
            answer: node.edge.answer.as_ref(),
            turn: node.turn,
        })
    }

    pub fn latest_prompt(&self) -> Option<Prompt<'_>> {
        let machine = &self.timeline.get_current_checkpoint()?.machine;
        Some(Prompt {
            summary: self.prompt(self.timeline.current?)?,
            request: &machine.request,
            text: machine.globals.console.turn(),
        })
    }

    /// What the main window showed at prompt `id` since the last line of input.
    pub fn load_prompt_text(&mut self, id: PromptId) -> Result<Recording, Refusal> {
        let checkpoint = self.load_checkpoint(id, self.top_while_waiting());
        let checkpoint = checkpoint.map_err(Refusal::Unavailable)?;
        Ok(checkpoint.machine.globals.console.turn().clone())
    }

    /// Every answer in the log of the latest prompt, even from before the first prompt of its tree.
    pub fn answers(&self) -> Vec<Answer> {
        let turns = self.timeline.so_far.log.list_turns().into_iter();
        let turns = turns.filter_map(|turn| decode_turn(turn, None).ok());
        let events = turns.flat_map(|turn| turn.events);
        events
            .filter_map(|event| match event {
                Event::Answer(answer) => Some(answer),
                Event::Evaluated(source) => Some(Answer::Line(format!("{EVAL_COMMAND}{source}"))),
                _ => None,
            })
            .collect()
    }

    /// Goes back `count` prompts or as far as it can, and says how many that was. Once the story has
    /// ended, or while it asks something that is no checkpoint, the first step is to its last prompt.
    pub fn undo(&mut self, count: usize) -> Result<usize, Refusal> {
        self.check_rollback_allowed()?;
        self.roll_back(count, self.timeline.standing, self.top_while_waiting())
    }

    pub fn redo(&mut self, count: usize) -> Result<usize, Refusal> {
        self.roll_forward(count, self.top_while_waiting())
    }

    pub fn go_to(&mut self, id: PromptId) -> Result<(), Refusal> {
        self.check_rollback_allowed()?;
        self.timeline.nodes.get(&id).ok_or(Refusal::NoSuchPrompt)?;
        self.roll_to(id, self.top_while_waiting())
    }

    /// Takes back a turn that failed. False if there has been no prompt to return to.
    pub fn recover(&mut self) -> bool {
        let (current, top) = (self.timeline.current, self.top_while_waiting());
        current.is_some_and(|id| self.jump(id, top).is_ok())
    }

    /// Goes to a prompt whether or not the story allows it, and without telling the story.
    pub fn return_unannounced(&mut self, id: PromptId) {
        let _ = self.jump(id, self.top_while_waiting());
    }

    /// Starts the story afresh. The game that is left stays in the history.
    pub fn restart(&mut self) {
        let origin = self.history.origin.clone();
        self.switch_version(&origin, Keep::Persistent);
        self.history.savepoints = Savepoints::default();
        self.globals = Globals::new(&self.program, self.globals.random.clone());
        self.heap.awaiting_finalizer.clear();
        self.heap.pace = Pace::default();
        self.begin_game();
        // An empty stack has room for one frame.
        let _ = self.interject(Start::default());
    }

    /// Answers the request that the story is waiting on.
    pub fn answer(&mut self, mut answer: Answer) -> Result<(), Refusal> {
        let timeline = &mut self.timeline;
        let is_pause = matches!(
            answer,
            Answer::Timeout(_) | Answer::NoTimeout | Answer::EndOfQuietScript
        );
        let fixed = timeline
            .fixed_edge()
            .filter(|_| timeline.standing && !is_pause && answer != Answer::EndOfInput);
        if let Some(only) = fixed.and_then(|edge| edge.answer.clone()) {
            match &answer {
                Answer::Line(text) | Answer::Key(text) if text.trim().is_empty() => {}
                Answer::Line(text) if matches!(&only, Answer::Line(other) if other.trim() == text.trim()) =>
                    {}
                _ if answer == only => {}
                _ => return Err(Refusal::Fixed(only)),
            }
            answer = only;
        }
        timeline.input_ended |= answer == Answer::EndOfInput;
        if std::mem::take(&mut timeline.standing) {
            timeline.so_far.resumes = is_pause;
            timeline.so_far.edge.answer = Some(answer.clone());
            self.recall_forward_data();
        }
        self.timeline
            .so_far
            .turn
            .events
            .push(Event::Answer(answer.clone()));
        self.answer = Some(answer);
        Ok(())
    }

    fn check_rollback_allowed(&self) -> Result<(), Refusal> {
        match &self.timeline {
            timeline if timeline.disabled => Err(Refusal::SwitchedOff),
            timeline if timeline.so_far.blocks => Err(Refusal::NothingEarlier),
            _ => Ok(()),
        }
    }
}

impl Vm {
    pub(crate) fn begin_game(&mut self) {
        let timeline = &mut self.timeline;
        (timeline.standing, timeline.disabled, timeline.in_rollback) = (false, false, false);
        timeline.so_far = TurnSoFar::default();
        timeline
            .so_far
            .turn
            .events
            .push(Event::Random(Box::new(self.globals.random.clone())));
        if !self.has_started {
            timeline.so_far.turn.events.push(Event::Splash);
        }
    }

    /// The story has stopped to wait.
    pub(crate) fn reach_prompt(&mut self, request: &Request) {
        if !(request.is_line() || request.is_key())
            || self.timeline.input_ended
            || !self.options.checkpoints
        {
            return;
        }
        let top = self.top_while_waiting();
        self.freeze(top);
        self.heap.fuel = 0;
        self.pending_failure = None;
        self.timeline.live = Some((self.history.current.clone(), self.heap.next_serial()));
        if !self.timeline.standing {
            self.finish_draws();
            let so_far = &mut self.timeline.so_far;
            so_far.turn.text = (!so_far.spliced).then(|| self.globals.console.turn().hash());
            if let Some(random) = so_far.final_random.take() {
                (self.globals.random, so_far.spliced) = (*random, true);
            }
            if so_far.spliced {
                let random = Box::new(self.globals.random.clone());
                so_far.turn.events.push(Event::Random(random));
            }
            so_far.turn.digest = Some(Digest {
                has_banners: self.host.screen().features().banners,
                effects: Some(so_far.effects),
                ..Digest::describe_console(&self.globals.console, request.is_line())
            });
            let turn = std::mem::take(&mut so_far.turn);
            so_far
                .log
                .push(encode_turn(turn, &mut self.history.attachments));
            let checkpoint = self.checkpoint(top, request.clone());
            self.timeline.arrive(checkpoint);
        }
        self.store_persistent();
    }

    pub(crate) fn checkpoint(&self, top: u32, request: Request) -> Checkpoint {
        Checkpoint {
            version: self.history.current.clone(),
            savepoints: self.history.savepoints.clone(),
            log: self.timeline.so_far.log.clone(),
            machine: MachineState {
                globals: self.globals.clone(),
                stack: self.suspend(top),
                pace: self.heap.pace,
                awaiting_finalizer: self.heap.awaiting_finalizer.clone(),
                request,
            },
        }
    }

    /// Counts from the latest prompt, or else takes the return to it as the first step.
    /// The stack from `top` up is not in use.
    pub(crate) fn roll_back(
        &mut self,
        count: usize,
        from_prompt: bool,
        top: u32,
    ) -> Result<usize, Refusal> {
        if self.timeline.so_far.fixes {
            self.timeline.fix_path();
        }
        let path = self
            .timeline
            .path_from(self.timeline.current)
            .skip(from_prompt.into());
        let (id, steps) = self
            .timeline
            .step_along(path, count)
            .or(self.timeline.current.filter(|_| count == 0).zip(Some(0)))
            .ok_or(Refusal::NothingEarlier)?;
        self.roll_to(id, top).map(|()| steps)
    }

    pub(crate) fn roll_forward(&mut self, count: usize, top: u32) -> Result<usize, Refusal> {
        let (id, steps) = self
            .timeline
            .step_along(self.timeline.path_ahead(), count)
            .ok_or(Refusal::NothingLater)?;
        self.roll_to(id, top).map(|()| steps)
    }

    fn roll_to(&mut self, id: PromptId, top: u32) -> Result<(), Refusal> {
        self.jump(id, top).map_err(Refusal::Unavailable)?;
        self.start_rollback_hook();
        Ok(())
    }

    /// The call is logged, since what it changes carries over to the next turn.
    pub(crate) fn start_rollback_hook(&mut self) {
        const HOOK_EXPORT: &str = "Clew.afterRollback";
        self.timeline.in_rollback = true;
        if self.program.exports.value(HOOK_EXPORT).is_some() {
            let record = self.encode_changed_exempt_objects(false);
            self.log_rollback_hook(Some(record.unwrap_or_default()));
            self.notify(HOOK_EXPORT, Vec::new());
        }
    }

    pub(crate) fn log_rollback_hook(&mut self, record: Option<Vec<u8>>) {
        let events = &mut self.timeline.so_far.turn.events;
        events.extend(record.map(Event::RollbackHook));
    }

    /// Makes the machine wait at that prompt again.
    fn jump(&mut self, id: PromptId, top: u32) -> Result<(), SaveError> {
        let checkpoint = self.load_checkpoint(id, top)?;
        self.return_to(&checkpoint, Keep::Both);
        self.timeline.move_to(id);
        self.timeline.input_ended = false;
        Ok(())
    }

    pub(crate) fn return_to(&mut self, checkpoint: &Checkpoint, keep: Keep) {
        self.switch_version(&checkpoint.version, keep);
        self.history.savepoints = checkpoint.savepoints.clone();
        self.timeline.so_far = TurnSoFar {
            log: checkpoint.log.clone(),
            ..TurnSoFar::default()
        };
        self.timeline.live = Some((checkpoint.version.clone(), self.heap.next_serial()));
        self.globals = checkpoint.machine.globals.clone();
        self.heap
            .awaiting_finalizer
            .clone_from(&checkpoint.machine.awaiting_finalizer);
        (self.heap.pace, self.heap.fuel) = (checkpoint.machine.pace, 0);
        self.resume(&checkpoint.machine.stack);
    }

    /// Puts the whole machine back if `attempt` fails.
    pub(crate) fn or_as_it_was<T, E>(
        &mut self,
        top: u32,
        attempt: impl FnOnce(&mut Vm) -> Result<T, E>,
    ) -> Result<T, E> {
        self.freeze(top);
        let before = self.checkpoint(top, Request::Line);
        let (timeline, notices) = (self.timeline.clone(), self.notices.len());
        let archive_revision = self.archive.get_revision();
        // History must not let go of anything that the way back needs.
        let budget = std::mem::replace(&mut self.options.history_budget, usize::MAX);
        let outcome = attempt(self);
        self.options.history_budget = budget;
        if outcome.is_err() {
            self.return_to(&before, Keep::Persistent);
            let attempted_timeline = std::mem::replace(&mut self.timeline, timeline);
            self.reconcile_archive(attempted_timeline, archive_revision);
            self.notices.truncate(notices);
        }
        outcome
    }

    /// Throws the stack away, and gives the objects their states in `version`.
    fn switch_version(&mut self, version: &std::rc::Rc<Version>, keep: Keep) {
        self.abandon_trials();
        self.clear_stack();
        self.timeline.forward = Value::NIL;
        let choice = self.timeline.so_far.edge.choice.take();
        self.timeline.dead_ends.extend(choice);
        self.freeze_after(Scope::Young, SELF.into());
        let states = self.history.difference_to(version);
        let mut kept = self.kept_among(states.iter().map(|&(id, _)| id), keep);
        kept.retain(|&id| !self.heap.state(id).is_absent());
        let mut left = FxHashMap::default();
        for (id, state) in states {
            if !kept.is_empty() {
                left.insert(id, self.heap.state(id).clone());
            }
            self.heap.install(id, state);
        }
        self.history.current = version.clone();

        let mut references = Vec::new();
        for &id in &kept {
            self.heap
                .references(&left[&id], &State::Absent, &mut |values| {
                    references.extend_from_slice(values)
                });
            self.heap.replace(id, left[&id].clone());
        }
        self.revive(references, |id| left.get(&id).cloned());
    }

    /// Freezes the objects as they are now, in a version that the latest prompt can resume with.
    pub(crate) fn freeze_for_latest_prompt(&mut self, top: u32) {
        self.freeze(top);
        let Some(checkpoint) = self.timeline.get_current_checkpoint().cloned() else {
            return;
        };
        // What only its stack held may have been collected since.
        let mut held = Vec::new();
        checkpoint.machine.trace(&mut |value| held.push(value));
        self.revive(held, |id| checkpoint.version.map().get(&id).cloned());
        self.freeze_after(Scope::Young, top);
    }

    fn recall_forward_data(&mut self) {
        let node = self.timeline.current_node();
        let next = node.and_then(|node| node.next.filter(|_| self.timeline.in_rollback));
        let checkpoint = next.and_then(|id| self.load_archived_checkpoint(id));
        let edge = next.map(|id| self.timeline.nodes[&id].edge.clone());
        let Edge { answer, data, .. } = edge.unwrap_or_default();
        self.timeline.forward = match (data.zip(checkpoint), answer) {
            (Some((data, checkpoint)), _) => {
                self.revive(vec![data], |id| checkpoint.version.map().get(&id).cloned());
                data
            }
            (_, Some(Answer::Line(text) | Answer::Key(text))) => self.heap.new_text(&text),
            _ => Value::NIL,
        };
    }
}
