//! The loop that runs a story and answers its requests, whatever the screen.

use std::sync::Arc;

use clew_compiler::source_map::SourceFile;
use clew_vm::console::{Answer, Console, FileKind, Request, Screen};
use clew_vm::{EVAL_COMMAND, Failure, Halt, PromptId, PromptSummary, Vm};

use super::autosave::Autosave;
use super::builds::Build;
use super::commands::Outcome;
use super::host::Player;
use super::interrupt;
use super::stage::Stage;
use super::watch::Watch;
use crate::storage::TurnLock;

/// A story that asks this often after the end of input is never going to stop.
const MOST_UNANSWERED: usize = 16;

/// With nobody at the keyboard, a story that fails this often between two lines is stuck.
const MOST_FAILURES: usize = 16;

/// What a shell reports for a process that Ctrl-C has ended.
pub const INTERRUPTED_STATUS: u8 = 130;

pub struct Session {
    pub vm: Vm,
    pub autosave: Option<Autosave>,
    pub watch: Option<Watch>,
    /// Present while an earlier build is running in its place.
    pub installed_build: Option<Build>,
    /// The author's own source files.
    pub sources: Vec<Arc<SourceFile>>,
    /// The line that the story was last given, and its prompt, unless the game has moved since.
    pub latest_line: Option<(PromptId, String)>,
    /// To be typed at the next line prompt.
    pub line_to_repeat: Option<String>,
    /// Whether a command was opened at a key prompt, where a menu may cover the main window.
    banners_hidden: bool,
    /// How many requests in a row have met the end of input.
    unanswered: usize,
    /// How many turns have failed since the last line of input.
    failures: usize,
    /// Whether the next prompt waits without a time limit, which might only fail again.
    patient: bool,
    /// Held while a story with `Persistent` objects runs, and never while it waits.
    turn_lock: TurnLock,
    ending: Ending,
}

#[derive(Default)]
pub struct Ending {
    pub status: u8,
    /// The failure that could not be taken back.
    pub failure: Option<Failure>,
}

impl Session {
    /// The machine's host must be a [`Player`].
    pub fn new(vm: Vm) -> Self {
        Self {
            vm,
            autosave: None,
            watch: None,
            installed_build: None,
            sources: Vec::new(),
            latest_line: None,
            line_to_repeat: None,
            banners_hidden: false,
            unanswered: 0,
            failures: 0,
            patient: false,
            turn_lock: TurnLock::default(),
            ending: Ending::default(),
        }
    }

    pub fn play(&mut self) -> Ending {
        self.acquire_turn_lock();
        self.vm.refresh_persistent();
        loop {
            let goes_on = match self.run_story() {
                Halt::Waiting(request) => self.attend(request),
                Halt::Moved(movement) => {
                    self.latest_line = None;
                    self.recap_move(&movement);
                    true
                }
                Halt::Finished => {
                    let goes_on = self.linger();
                    if !goes_on && self.unanswered == 0 {
                        self.autosave_before_quit();
                    }
                    self.latest_line = None;
                    goes_on
                }
                // The libraries leave by an exception when input ends before the first command.
                Halt::Failed(failure) if self.unanswered > 0 && failure.shown => false,
                Halt::Failed(failure) => self.recover(failure),
            };
            if !goes_on {
                return self.finish();
            }
        }
    }

    fn run_story(&mut self) -> Halt {
        self.acquire_turn_lock();
        let halt = self.vm.run();
        match &halt {
            Halt::Moved(_) => return halt,
            // At a line or a key, the machine has stored the changes already.
            Halt::Waiting(request) if !request.is_line() && !request.is_key() => {
                self.vm.flush_persistent()
            }
            _ => {}
        }
        self.turn_lock.release_lock();
        interrupt::set_exit_error(self.describe_unsaved_data());
        halt
    }

    fn acquire_turn_lock(&mut self) {
        if self.vm.has_persistent_objects() {
            let storage = self.storage().clone();
            self.turn_lock.acquire_lock(&storage);
        }
    }

    pub fn finish(&mut self) -> Ending {
        self.pass_on_notices();
        let console = self.console();
        self.flush_autosave();
        let exit_error = self.describe_unsaved_data();
        if exit_error.is_some() {
            self.ending.status = self.ending.status.max(1);
        }
        interrupt::set_exit_error(exit_error);
        self.stage().frontend.finish(&console);
        std::mem::take(&mut self.ending)
    }

    pub fn player(&mut self) -> &mut Player {
        let player = self.vm.host_mut();
        player.expect("a session's machine is made with a player")
    }

    pub fn stage(&mut self) -> &mut Stage {
        &mut self.player().stage
    }

    pub fn is_interactive(&mut self) -> bool {
        self.stage().frontend.is_interactive()
    }

    /// The prompts of this game that led here, latest first.
    pub fn path_back(&self) -> impl Iterator<Item = PromptSummary<'_>> {
        let earlier = |prompt: &PromptSummary| self.vm.prompt(prompt.answer.and(prompt.parent)?);
        let latest = self.vm.latest_prompt();
        std::iter::successors(latest.and_then(|latest| self.vm.prompt(latest.id)), earlier)
    }

    /// The lines of input that led here, latest first, each with the prompt at which it was typed.
    pub fn commands_so_far(&self) -> impl Iterator<Item = (PromptId, String)> {
        // A turn that failed, or that ended the story, has led to no prompt.
        let here = self.vm.latest_prompt().map(|prompt| prompt.id);
        let unfinished = self.latest_line.clone().filter(|&(id, _)| Some(id) == here);
        let finished = self.path_back().filter_map(|prompt| match prompt.answer? {
            Answer::Line(line) => Some((prompt.parent?, line.clone())),
            _ => None,
        });
        unfinished.into_iter().chain(finished)
    }

    /// What the banners are drawn from.
    pub fn console(&self) -> Console {
        match self.banners_hidden {
            true => Console::default(),
            false => self.vm.console().clone(),
        }
    }

    /// Takes commands until the story has an answer or has moved. False means that play is over.
    fn attend(&mut self, mut request: Request) -> bool {
        if std::mem::take(&mut self.patient)
            && let Request::TimedLine { timeout } | Request::Event { timeout } = &mut request
        {
            *timeout = None;
        }
        self.keep_autosave();
        if self.pass_on_notices() {
            self.prompt_again();
        }
        loop {
            let outcome = match &request {
                Request::Delay(_) if let Some(failed) = self.vm.take_failed_load() => {
                    self.resolve_failed_load(failed)
                }
                Request::Delay(_) if self.vm.is_restarting_old_build() => self.resolve_restart(),
                Request::File(file)
                    if file.kind == FileKind::SavedGame && self.stage().is_live() =>
                {
                    self.choose_save_for_story(file)
                }
                _ => self.listen(&request),
            };
            self.banners_hidden = false;
            match outcome {
                Outcome::Moved => {
                    self.latest_line = None;
                    return true;
                }
                Outcome::Stayed => {}
                Outcome::Quit => {
                    self.vm.flush_persistent();
                    self.catch_up_autosave();
                    return false;
                }
                Outcome::Answer(answer) => {
                    match answer {
                        Answer::EndOfInput if self.unanswered == MOST_UNANSWERED => return false,
                        Answer::EndOfInput => {
                            self.catch_up_autosave();
                            self.unanswered += 1;
                        }
                        Answer::Line(ref line) => {
                            (self.unanswered, self.failures) = (0, 0);
                            let prompt = self.vm.latest_prompt();
                            self.latest_line = prompt.map(|prompt| (prompt.id, line.clone()));
                        }
                        Answer::Key(_) => self.unanswered = 0,
                        _ => {}
                    }
                    self.acquire_turn_lock();
                    self.vm.refresh_persistent();
                    match self.vm.answer(answer) {
                        Ok(()) => return true,
                        Err(error) => {
                            self.turn_lock.release_lock();
                            self.note(error);
                        }
                    }
                }
            }
            if !matches!(request, Request::Dialog(_)) {
                self.prompt_again();
            }
        }
    }

    /// Reads one answer for the story, or obeys one command.
    fn listen(&mut self, request: &Request) -> Outcome {
        if let Some(line) = self.line_to_repeat.take_if(|_| request.is_line()) {
            self.stage().frontend.echo(&line);
            return match line.starts_with(EVAL_COMMAND) {
                true => self.obey(&line[1..]),
                false => Outcome::Answer(Answer::Line(line)),
            };
        }
        let console = self.console();
        let ask = |session: &mut Self| session.player().ask(request, &console);
        let is_prompt = request.is_line() || request.is_key();
        let line = match if is_prompt {
            self.watching(ask)
        } else {
            ask(self)
        } {
            Answer::Cancelled if is_prompt && let Some(outcome) = self.take_build() => {
                return outcome;
            }
            Answer::Key(key) if key == "/" && !self.stage().is_playing_events() => {
                return self.command_at_key_prompt();
            }
            Answer::Line(line) => line,
            answer => return Outcome::Answer(answer),
        };
        match line.trim_start().strip_prefix('/') {
            Some(text) if text.starts_with('/') => Outcome::Answer(Answer::Line(text.into())),
            Some(command) => {
                // A command such as /restart runs story code.
                self.vm.refresh_persistent();
                self.obey(command)
            }
            None => Outcome::Answer(Answer::Line(line)),
        }
    }

    fn command_at_key_prompt(&mut self) -> Outcome {
        self.banners_hidden = true;
        let console = self.console();
        let line = self.stage().frontend.read_command(&console);
        let outcome = match line.strip_prefix('/').unwrap_or(&line).trim() {
            "" => return Outcome::Stayed,
            "/" => Outcome::Answer(Answer::Key("/".into())),
            command => self.obey(command),
        };
        if matches!(outcome, Outcome::Stayed) && self.stage().features().banners {
            self.stage().frontend.pause(&console);
        }
        outcome
    }

    /// Takes back the turn that failed, if play can go on.
    fn recover(&mut self, failure: Failure) -> bool {
        let interactive = self.is_interactive();
        self.failures += 1;
        let stuck = self.unanswered > 0 || !interactive && self.failures > MOST_FAILURES;
        let recovered = !stuck && self.vm.recover();
        if !recovered || !interactive {
            self.ending.status = match failure.interrupted {
                true => INTERRUPTED_STATUS,
                false => 1,
            };
        }
        if !recovered {
            self.ending.failure = Some(failure);
            return false;
        }
        self.report_failure(&failure);
        self.patient = true;
        true
    }

    /// Once the story has ended, lets a player at a terminal go back. False means that they did not.
    fn linger(&mut self) -> bool {
        if self.unanswered > 0 || !self.is_interactive() || self.vm.latest_prompt().is_none() {
            return false;
        }
        self.pass_on_notices();
        loop {
            self.note(
                "The story has ended. Press Enter to leave, or type /undo, /restore or /restart.",
            );
            let Some(line) = self.watching(|session| session.ask_player(">")) else {
                match self.take_build() {
                    Some(Outcome::Moved) => return true,
                    Some(_) => continue,
                    None => return false,
                }
            };
            match line.strip_prefix('/').map(|command| self.obey(command)) {
                Some(Outcome::Moved) => return true,
                Some(Outcome::Quit) => return false,
                None if line.is_empty() => return false,
                _ => {}
            }
        }
    }

    /// Says whether there were any.
    pub fn pass_on_notices(&mut self) -> bool {
        let notices = self.vm.take_notices();
        notices.iter().for_each(|notice| self.note(notice));
        !notices.is_empty()
    }
}
