//! `/transcript`: the path to the latest prompt, as `clew test` reads it.

use clew_vm::console::{Answer, Layout, Recording};

use super::commands::{Obeyed, Outcome};
use super::notes::counted;
use super::plain::WIDTH;
use super::session::Session;
use super::slots::unquoted;
use crate::build::{check_not_source_or_image, replace_file};

impl Session {
    pub fn write_transcript(&mut self, argument: &str) -> Obeyed {
        if !self.stage().speaks_for_player() {
            return Err("A script that the story started cannot use /transcript.".into());
        }
        let failed = |error| format!("Could not write {argument}: {error}.");
        let path = std::path::absolute(unquoted(argument)).map_err(failed)?;
        let name = path.display();
        if path.exists() && !path.is_file() {
            return Err(format!("{name} is not a file.").into());
        }
        check_not_source_or_image(&path).map_err(failed)?;
        if path.exists() && !self.confirm(&format!("{name} already exists. Replace it?")) {
            return Err(format!("{name} is as it was.").into());
        }
        let (text, bare) = build_transcript(self);
        replace_file(&path, text.as_bytes()).map_err(failed)?;
        self.note(match bare {
            0 => format!("Wrote {name}."),
            _ => format!(
                "Wrote {name}. The history does not have the story's text for the first {}.",
                counted(bare, "command")
            ),
        });
        Ok(Outcome::Stayed)
    }
}

/// Also returns the number of commands at its start whose text the history does not have.
fn build_transcript(session: &mut Session) -> (String, usize) {
    let path = session
        .path_back()
        .map(|prompt| (prompt.id, prompt.answer.cloned()));
    let mut path = Vec::from_iter(path);
    path.reverse();
    let vm = &mut session.vm;

    // Newest first, since after an update the prompts up to some turn may be out of reach.
    let (mut turns, mut is_complete) = (Vec::new(), matches!(path.first(), Some((_, None))));
    for [(previous_id, _), (_, answer)] in path.array_windows().rev() {
        // A prompt's text goes back to the last line of input, so keys add nothing.
        if let Some(Answer::Line(line)) = answer {
            let Ok(prompt_text) = vm.load_prompt_text(*previous_id) else {
                is_complete = false;
                break;
            };
            turns.push(story_text(&prompt_text) + &command(line));
        }
    }
    let command_count = turns.len();
    let mut text = String::from_iter(turns.into_iter().rev());
    text.extend(vm.latest_prompt().map(|latest| story_text(latest.text)));

    let mut earlier_commands = Vec::new();
    if !is_complete {
        earlier_commands.extend(vm.answers().iter().filter_map(|answer| match answer {
            Answer::Line(line) => Some(command(line)),
            _ => None,
        }));
        earlier_commands.truncate(earlier_commands.len().saturating_sub(command_count));
    }
    (earlier_commands.concat() + &text, earlier_commands.len())
}

fn command(line: &str) -> String {
    format!(">{line}\n")
}

fn story_text(turn: &Recording) -> String {
    let mut layout = Layout::plain(String::new(), WIDTH);
    turn.replay(&mut layout);
    without_prompt(&layout.finish())
}

/// Whole lines, without the `>` that they end in. None starts with one, as a command's line does.
pub fn without_prompt(page: &str) -> String {
    let page = page.trim_end_matches(' ');
    let mut text = page
        .strip_suffix('>')
        .unwrap_or(page)
        .replace("\n>", "\n >");
    if text.starts_with('>') {
        text.insert(0, ' ');
    }
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text
}
