//! What the player says in its own voice: notes, questions and recaps.

use std::fmt::Display;

use clew_vm::console::{Answer, Layout, Piece, Recording, Sink, Style};
use clew_vm::{Failure, Move};

use super::session::Session;

/// A recap stops at the first line break that has this much text after it.
const RECAP_BYTES: usize = 600;

/// A failure on a terminal shows no more of the stack than this.
const FRAMES_SHOWN: usize = 6;

impl Session {
    pub fn note(&mut self, text: impl Display) {
        self.paragraph(&format!("[{text}]"), Style::with(Style::ITALIC));
    }

    pub fn paragraph(&mut self, text: &str, style: Style) {
        let screen = &mut self.stage().frontend;
        screen.put(&Piece::EndLine);
        screen.put_literal(text, style);
        screen.put(&Piece::BlankLine);
    }

    /// Shows lines whose spaces matter.
    pub fn show_rows(&mut self, rows: &[String]) {
        self.paragraph(&rows.join("\n"), Style::with(Style::PREFORMATTED));
    }

    /// Gives a trimmed line, unless the question was cancelled or input has ended.
    pub fn ask_player(&mut self, question: &str) -> Option<String> {
        let console = self.console();
        let stage = self.stage();
        stage.put(&Piece::EndLine);
        stage.put_literal(question, Style::default());
        let reply = stage.read_reply(&console);
        stage.put(&Piece::EndLine);
        reply.map(|line| line.trim().to_owned())
    }

    /// Anything but yes is no.
    pub fn confirm(&mut self, question: &str) -> bool {
        let reply = self.ask_player(&format!("{question} (y/N) >"));
        reply.is_some_and(|reply| matches!(&*reply.to_lowercase(), "y" | "yes"))
    }

    /// Shows the line that the story's text had reached, which is its prompt.
    pub fn prompt_again(&mut self) {
        let mut layout = Layout::unwrapped(String::new());
        self.vm.console().turn().replay(&mut layout);
        layout.flush_for_input();
        let prompt = layout.page.rsplit('\n').next().unwrap_or_default();
        self.stage().put_literal(prompt, Style::default());
    }

    pub fn recap_move(&mut self, movement: &Move) {
        match movement {
            Move::Back(steps) => self.recap(&format!("Back {}.", counted(*steps, "turn"))),
            Move::Forward(steps) => self.recap(&format!("Forward {}.", counted(*steps, "turn"))),
            Move::Loaded(name, _) => self.recap_restore(name),
        }
    }

    pub fn recap_restore(&mut self, name: &str) {
        // The story's own path for a file means nothing to the player.
        match name.is_empty() || name.starts_with("/clew/") {
            true => self.recap_load("Restored."),
            false => self.recap_load(&format!("Restored \"{name}\".")),
        }
    }

    pub fn recap_load(&mut self, headline: &str) {
        // They say how a save from another build was carried over.
        self.pass_on_notices();
        self.recap(headline);
    }

    /// Says where the story now is, and shows the end of the turn that led there.
    pub fn recap(&mut self, headline: &str) {
        let Some(prompt) = self.vm.latest_prompt() else {
            return;
        };
        let position = match prompt.answer {
            Some(Answer::Line(line)) => {
                format!("turn {}, after \"{}\"", prompt.turn, shortened(line, 40))
            }
            Some(_) => format!("turn {}", prompt.turn),
            None => "the start".to_owned(),
        };
        let pieces = last_lines(self.vm.console().turn());
        self.note(format!("{headline} This is {position}."));
        pieces.iter().for_each(|piece| self.stage().put(piece));
    }

    /// For a failure whose turn has been taken back.
    pub fn report_failure(&mut self, failure: &Failure) {
        if self.is_interactive() {
            let mut brief = failure.clone();
            brief.stack.truncate(FRAMES_SHOWN);
            if failure.shown {
                brief.message.clear();
            } else if failure.interrupted {
                brief.message = "Interrupted.".to_owned();
            }
            self.paragraph(brief.to_string().trim(), Style::default());
        } else {
            self.stage().put(&Piece::EndLine);
            self.stage().frontend.flush();
            crate::output::complain(failure);
        }
        self.note("That turn was taken back.");
        self.prompt_again();
    }
}

#[derive(Default)]
struct Pieces(Vec<Piece<'static>>);

impl Sink for Pieces {
    fn put(&mut self, piece: &Piece<'_>) {
        self.0.push(piece.kept());
    }
}

fn last_lines(turn: &Recording) -> Vec<Piece<'static>> {
    let mut pieces = Pieces::default();
    turn.replay(&mut pieces);
    let is_break = |piece: &Piece| {
        matches!(
            piece,
            Piece::EndLine | Piece::BlankLine | Piece::Newlines(_)
        )
    };
    let mut bytes = 0;
    let cut = pieces.0.iter().rposition(|piece| {
        if let Piece::Text(text, _) = piece {
            bytes += text.len();
        }
        bytes > RECAP_BYTES && is_break(piece)
    });
    let kept = pieces.0.into_iter().skip(cut.unwrap_or(0));
    kept.skip_while(is_break).collect()
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// One line of at most `length` characters.
pub fn shortened(text: &str, length: usize) -> String {
    let line = text.trim().replace(char::is_control, " ");
    match line.chars().nth(length) {
        Some(_) => line.chars().take(length - 1).chain(['…']).collect(),
        None => line,
    }
}
