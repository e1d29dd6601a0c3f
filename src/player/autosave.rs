//! Keeping the journal up to date, and continuing from one at the start.

use std::error::Error;
use std::time::{Duration, Instant};

use clew_vm::console::Answer;
use clew_vm::{JournalEntry, Loaded, PromptId, SaveInfo};

use super::interrupt;
use super::loading::{LoadOrigin, LoadOutcome, LoadRequest};
use super::notes::counted;
use super::session::Session;
use crate::storage::Journal;

/// A timed prompt can come round many times a second. With no new text, it is stored this often.
const IDLE_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq)]
pub enum Opening {
    Ask,
    Continue,
    New,
}

#[derive(Default)]
pub struct Autosave {
    /// Made at the first prompt, unless an old one is continued.
    journal: Option<Journal>,
    /// The prompt and its text when the journal was last written, and when that was.
    written: Option<((PromptId, u32), Instant)>,
    /// Whether a write has been skipped since then, because of `IDLE_INTERVAL`.
    is_deferred: bool,
    failing: bool,
    /// The latest prompt that needs no journal to be reached: one that is stored, or the first.
    saved_prompt: Option<PromptId>,
    /// The error, if a write has failed at any other prompt and none has succeeded since.
    unsaved_cause: Option<String>,
}

impl Session {
    /// Switches autosave on, and deals with the journals of earlier games. False means that the
    /// player has left instead.
    pub fn begin_autosave(&mut self, opening: Opening) -> bool {
        let scan = Journal::scan_directory(self.storage()).unwrap_or_else(|error| {
            self.note(format!("Could not look for an autosave: {error}."));
            Default::default()
        });
        if scan.is_open_elsewhere {
            self.note(
                "This story is open in another window. That game cannot be continued here until it \
                 is closed, and this one is stored separately.",
            );
        }
        let mut old = scan.orphaned;
        // A format 1 directory may hold the journals of several stories.
        old.retain(|journal| {
            read_info(journal).is_none_or(|info| info.story.is_same_story(self.vm.story()))
        });
        let mut autosave = Autosave::default();
        let mut continued = None;
        match old.pop() {
            None if opening == Opening::Continue && !scan.is_open_elsewhere => {
                self.note("There is no game to continue.")
            }
            None => {}
            Some(newest) => {
                // Before the question, so that the player knows of a longer game when answering.
                for journal in old.drain(..) {
                    self.convert_to_slot(journal, read_turn_count(&newest));
                }
                match self.offer(&newest, opening) {
                    Ok(Choice::Continue(loaded)) => continued = Some(loaded),
                    Ok(Choice::New) => {}
                    Ok(Choice::Leave) => return false,
                    Err(cause) => self.note(format!("Could not continue the last game: {cause}.")),
                }
                // A journal that is damaged, or is from another build, stays as it was.
                match &continued {
                    Some(loaded) if loaded.update.is_none() && !loaded.is_damaged => {
                        autosave.journal = Some(newest)
                    }
                    _ => old.push(newest),
                }
            }
        }
        self.pass_on_notices();
        for journal in old {
            self.convert_to_slot(journal, continued.as_ref().map(|loaded| loaded.info.turns));
        }
        if continued.is_some() {
            self.recap_load("Continuing.");
        }
        self.autosave = Some(autosave);
        true
    }

    /// Keeps the game so far as a slot, for when the next one will not have it in its history.
    pub fn retire_autosave(&mut self) {
        let journal = self
            .autosave
            .as_mut()
            .and_then(|autosave| autosave.journal.take());
        if let Some(journal) = journal {
            self.convert_to_slot(journal, None);
        }
    }

    /// `next_turn_count` is that of the game that takes this one's place, unless it is a new one.
    fn convert_to_slot(&mut self, journal: Journal, next_turn_count: Option<u32>) {
        let turn_count = read_turn_count(&journal);
        let name = match journal.convert_to_slot(self.storage()) {
            Ok(name) => {
                self.note(format!("An earlier game is kept as the slot \"{name}\"."));
                Some(name)
            }
            Err(error) => {
                self.note(format!(
                    "An earlier game could not be made a slot: {error}."
                ));
                None
            }
        };
        if let Some(turn_count) = turn_count.filter(|&count| count > next_turn_count.unwrap_or(0)) {
            let turns = counted(turn_count as usize, "turn");
            let hint = name.map(|name| format!(" /restore {name} returns to it."));
            let hint = hint.unwrap_or_default();
            self.note(format!("That game is longer, at {turns}.{hint}"));
        }
    }

    fn offer(&mut self, journal: &Journal, opening: Opening) -> Result<Choice, Box<dyn Error>> {
        if opening == Opening::New || opening == Opening::Ask && !self.stage().is_live() {
            return Ok(Choice::New);
        }
        let bytes = journal.read()?;
        loop {
            if opening == Opening::Ask {
                self.show_save("Your last game", &SaveInfo::salvage(&bytes)?);
                if let Some(choice) = self.ask_to_continue() {
                    return Ok(choice);
                }
            }
            let outcome = self.load_save(&LoadRequest {
                bytes: &bytes,
                origin: LoadOrigin::Continue,
                file_name: None,
            })?;
            if let LoadOutcome::Loaded(loaded) = outcome {
                return Ok(Choice::Continue(loaded));
            }
            if opening == Opening::Continue {
                self.note("Nothing was loaded. That game is still the one to continue.");
                return Ok(Choice::Leave);
            }
        }
    }

    /// `None` means yes.
    fn ask_to_continue(&mut self) -> Option<Choice> {
        loop {
            let reply = self.ask_player("Continue it? (Y/n) >");
            match reply.map(|reply| reply.to_lowercase()).as_deref() {
                Some("" | "y" | "yes") => return None,
                Some("n" | "no") => return Some(Choice::New),
                None | Some("/quit") => return Some(Choice::Leave),
                _ => {}
            }
        }
    }

    /// Makes the prompt that is about to be shown durable.
    pub fn keep_autosave(&mut self) {
        let (Some(autosave), Some(prompt)) = (&mut self.autosave, self.vm.latest_prompt()) else {
            return;
        };
        let position = (prompt.id, prompt.text.hash());
        autosave.is_deferred = match (autosave.written, prompt.request.timeout()) {
            (Some((written, time)), Some(timeout)) if written == position => {
                time.elapsed() + Duration::from_millis(timeout.into()) < IDLE_INTERVAL
            }
            _ => false,
        };
        if autosave.is_deferred {
            return;
        }
        autosave.written = Some((position, Instant::now()));
        if self.catch_up_autosave() {
            self.prompt_again();
        }
    }

    /// A story that has just ended may have asked whether the player meant to quit. That question is
    /// no place to continue.
    pub fn autosave_before_quit(&mut self) {
        if let Some(prompt) = self
            .prompt_before_quit()
            .filter(|_| self.autosave.is_some())
        {
            self.vm.return_unannounced(prompt);
            self.catch_up_autosave();
        }
    }

    /// A command of several words may have done more than quit, so it is never taken back.
    fn prompt_before_quit(&self) -> Option<PromptId> {
        let question = self.vm.latest_prompt()?;
        let Some(Answer::Line(command)) = question.answer else {
            return None;
        };
        let word = |text: &str| text.trim().to_lowercase();
        let reply = self.latest_line.as_ref().map(|(_, line)| word(line));
        let agreed = matches!(reply.as_deref(), Some("y" | "yes"));
        let is_quit = matches!(&*word(command), "q" | "quit")
            || agreed
                && word(command).chars().all(char::is_alphabetic)
                && word(&question.text.plain_text()).contains("quit");
        question.parent.filter(|_| is_quit)
    }

    /// Writes whatever the journal lacks. Says whether that led to a note.
    pub fn catch_up_autosave(&mut self) -> bool {
        let Some(mut autosave) = self.autosave.take() else {
            return false;
        };
        let written = self.write_journal(&mut autosave.journal);
        let prompt_id = self.vm.latest_prompt().map(|prompt| prompt.id);
        let was_failing = autosave.failing;
        match written {
            Ok(false) => {}
            Ok(true) => {
                (autosave.failing, autosave.is_deferred) = (false, false);
                (autosave.saved_prompt, autosave.unsaved_cause) = (prompt_id, None);
                if was_failing {
                    self.note("Autosave has caught up.");
                }
            }
            Err(cause) => {
                self.vm.autosave_failed();
                autosave.failing = true;
                autosave.saved_prompt = autosave.saved_prompt.or(prompt_id);
                if autosave.saved_prompt != prompt_id {
                    autosave.unsaved_cause = Some(cause.to_string());
                }
                if !was_failing {
                    self.note(format!(
                        "Autosave failed: {cause}. It is tried again at each prompt."
                    ));
                }
            }
        }
        let has_changed = self.autosave.insert(autosave).failing != was_failing;
        interrupt::set_exit_error(self.describe_unsaved_data());
        has_changed
    }

    /// Records that a slot holds the game up to the latest prompt.
    pub fn mark_prompt_saved(&mut self) {
        if let Some(autosave) = &mut self.autosave {
            autosave.saved_prompt = self.vm.latest_prompt().map(|prompt| prompt.id);
            autosave.unsaved_cause = None;
        }
        interrupt::set_exit_error(self.describe_unsaved_data());
    }

    /// Makes a last attempt at a write that has failed or was deferred.
    pub fn flush_autosave(&mut self) {
        let is_behind =
            |autosave: &Autosave| autosave.is_deferred || autosave.unsaved_cause.is_some();
        if self.autosave.as_ref().is_some_and(is_behind)
            && let Some(prompt_id) = self.vm.latest_prompt().map(|prompt| prompt.id)
        {
            // A story that has ended is no longer at a prompt.
            self.vm.return_unannounced(prompt_id);
            self.catch_up_autosave();
        }
    }

    /// The error to report if the process ends now.
    pub fn describe_unsaved_data(&self) -> Option<String> {
        let autosave = self.autosave.as_ref();
        match autosave.and_then(|autosave| autosave.unsaved_cause.as_ref()) {
            Some(cause) => Some(format!(
                "the latest turns are not saved, because autosave failed: {cause}"
            )),
            None => (self.vm.get_persistent_error())
                .map(|cause| format!("the story's persistent data is not saved: {cause}")),
        }
    }

    /// Says whether there was anything to write.
    fn write_journal(&mut self, journal: &mut Option<Journal>) -> Result<bool, Box<dyn Error>> {
        if (journal.take_if(|journal| journal.is_modified_externally())).is_some() {
            self.vm.autosave_failed();
            self.note("This story is open in another window. This game is stored separately.");
        }
        let Some(entry) = self.vm.autosave()? else {
            return Ok(false);
        };
        let journal = match journal {
            Some(journal) => journal,
            None => journal.insert(Journal::create(self.storage())?),
        };
        journal.write(&entry, self.storage())?;
        if let JournalEntry::Replace(_) = entry {
            self.record_declined_update();
        }
        Ok(true)
    }
}

fn read_turn_count(journal: &Journal) -> Option<u32> {
    Some(read_info(journal)?.turns)
}

fn read_info(journal: &Journal) -> Option<SaveInfo> {
    Some(SaveInfo::read(&journal.read().ok()?).ok()?.1)
}

/// What the player makes of the offer to continue.
enum Choice {
    Continue(Box<Loaded>),
    New,
    Leave,
}
