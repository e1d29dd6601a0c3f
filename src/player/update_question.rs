//! The question about a save that the installed build cannot carry over whole.

use clew_vm::console::{Block, Piece, Style};
use clew_vm::{SaveError, format_dropped_list};

use super::notes::shortened;
use super::session::Session;

/// In characters. The middle of a longer result is omitted.
const MAX_RESULT_LENGTH: usize = 1200;

/// A choice keeps its number when another is not offered, so that a script's reply stays valid.
#[derive(Clone, Copy, PartialEq)]
pub enum UpdateChoice {
    Before = 1,
    Anyway = 2,
    Old = 3,
}

impl UpdateChoice {
    /// The first word is the one that is shown.
    fn list_words(self) -> &'static [&'static str] {
        match self {
            Self::Before => &["before", "b", "continue"],
            Self::Anyway => &["anyway", "a", "accept", "take"],
            Self::Old => &["old", "o", "stay"],
        }
    }

    fn matches_reply(self, reply: &str) -> bool {
        let reply = reply.trim_end_matches('.').to_lowercase();
        reply == (self as u8).to_string() || self.list_words().contains(&&*reply)
    }
}

pub struct UpdateQuestion {
    pub choices: Vec<UpdateChoice>,
    divergence_turn: u32,
    drops_state: bool,
}

impl UpdateQuestion {
    pub fn new(error: &SaveError, has_old_build: bool) -> Self {
        let divergence = error.get_divergence();
        let drops_state = matches!(error, SaveError::Dropped { .. });
        let has_result = drops_state || divergence.is_some_and(|it| it.failure.is_none());
        let has_earlier_turn = divergence.is_some_and(|it| it.turn > 0 && it.log_index > 0);
        let choices = [
            has_earlier_turn.then_some(UpdateChoice::Before),
            has_result.then_some(UpdateChoice::Anyway),
            has_old_build.then_some(UpdateChoice::Old),
        ];
        Self {
            choices: choices.into_iter().flatten().collect(),
            divergence_turn: divergence.map_or(0, |it| it.turn),
            drops_state,
        }
    }

    fn format_choice(&self, choice: UpdateChoice) -> String {
        let turn = self.divergence_turn;
        let action = match choice {
            UpdateChoice::Before => &format!("Continue from just before turn {turn}"),
            UpdateChoice::Anyway if self.drops_state => "Load it anyway, without what is dropped",
            UpdateChoice::Anyway => "Take the result anyway",
            UpdateChoice::Old => "Stay in the old version",
        };
        format!("{}. {action} ({})", choice as u8, choice.list_words()[0])
    }
}

impl Session {
    pub fn show_update_failure(&mut self, error: &SaveError, old_text: Option<&str>) {
        const OPENING: &str = "This game was saved by another version of the story";
        if let SaveError::Dropped { dropped, .. } = error {
            let dropped = format_dropped_list(dropped);
            self.note(format!("{OPENING}. Updating it would drop: {dropped}."));
        }
        let subject = match error {
            SaveError::Diverged(_) => &format!("{OPENING}. It"),
            SaveError::Dropped { .. } => "Replayed instead, it",
            _ => return self.note(format!("{OPENING}, and cannot be updated: {error}.")),
        };
        let Some(divergence) = error.get_divergence() else {
            return;
        };
        let command = (divergence.command.as_ref())
            .map_or_default(|command| format!(", \"{}\"", shortened(command, 60)));
        let turn = divergence.turn;
        self.note(format!(
            "{subject} takes another course in this version at turn {turn}{command}."
        ));
        if let Some(old_text) = old_text {
            self.show_result("Old result:", old_text);
        }
        self.show_result("New result:", &divergence.new_text);
        self.stage().frontend.put(&Piece::BlankLine);
        if let Some(failure) = &divergence.failure {
            self.note(format!("The replay could not finish: {failure}."));
        }
    }

    /// `None` if it is cancelled. With nobody to ask again, an unknown reply cancels too.
    pub fn ask_update_question(&mut self, question: &UpdateQuestion) -> Option<UpdateChoice> {
        let rows = question
            .choices
            .iter()
            .map(|&it| question.format_choice(it));
        self.show_rows(&Vec::from_iter(rows.chain(["0. Cancel (cancel)".into()])));
        loop {
            let reply = self.ask_player("Which? Type the number or the word. >")?;
            let mut choices = question.choices.iter().copied();
            let choice = choices.find(|choice| choice.matches_reply(&reply));
            let is_cancelled = matches!(
                &*reply.to_lowercase(),
                "0" | "cancel" | "c" | "no" | "n" | "/quit"
            );
            if choice.is_some() || is_cancelled || !self.stage().is_live() {
                return choice;
            }
        }
    }

    fn show_result(&mut self, label: &str, text: &str) {
        let screen = &mut self.stage().frontend;
        screen.put(&Piece::EndLine);
        screen.put_literal(label, Style::with(Style::BOLD));
        screen.put(&Piece::EndLine);
        screen.put(&Piece::Open(Block::Definition));
        screen.put_literal(&abridge_result(text), Style::default());
        screen.put(&Piece::Close(Block::Definition));
        screen.put(&Piece::EndLine);
    }
}

/// Also removes the prompt.
fn abridge_result(text: &str) -> String {
    let characters = Vec::from_iter(text.trim_end().trim_end_matches('>').trim().chars());
    match characters.len() {
        0 => "(no text)".to_owned(),
        1..=MAX_RESULT_LENGTH => String::from_iter(characters),
        length => {
            let start = String::from_iter(&characters[..MAX_RESULT_LENGTH / 2]);
            let end = String::from_iter(&characters[length - MAX_RESULT_LENGTH / 2..]);
            format!("{start} … {end}")
        }
    }
}
