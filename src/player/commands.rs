//! The lines that start with a slash, which are for the player and not for the story.

use clew_vm::console::Answer;
use clew_vm::{Move, PromptId};

use super::session::Session;
use super::tree::{self, Step};

pub enum Outcome {
    /// The story still waits where it did.
    Stayed,
    /// The story is somewhere else, and must be run.
    Moved,
    Answer(Answer),
    Quit,
}

/// An error is what the player is told.
pub type Obeyed = Result<Outcome, Box<dyn std::error::Error>>;

pub struct Command {
    pub name: &'static str,
    pub arguments: &'static str,
    summary: &'static str,
    run: fn(&mut Session, &str) -> Obeyed,
}

const fn command(
    name: &'static str,
    arguments: &'static str,
    summary: &'static str,
    run: fn(&mut Session, &str) -> Obeyed,
) -> Command {
    Command {
        name,
        arguments,
        summary,
        run,
    }
}

pub const COMMANDS: &[Command] = &[
    command("undo", "[N]", "Go back N prompts", undo),
    command("redo", "[N]", "Go forward again", redo),
    command("history", "[N|all]", "Show the tree of commands", history),
    command("goto", "N", "Jump to a number in that tree", go_to),
    command("save", "[NAME]", "Save to a slot", Session::save),
    command(
        "restore",
        "[NAME]",
        "Load a slot, or choose one",
        Session::restore,
    ),
    command("saves", "", "List the slots", Session::list_saves),
    command("rename", "OLD NEW", "Rename a slot", Session::rename),
    command("delete", "NAME", "Delete a slot", Session::delete),
    command(
        "undelete",
        "[NAME]",
        "Take back a deleted or replaced slot",
        Session::undelete_slot,
    ),
    command(
        "recover",
        "NAME",
        "Load what is left of a damaged slot",
        Session::recover_slot,
    ),
    command(
        "update",
        "",
        "Carry a game in an old version over to the new one",
        Session::update_game,
    ),
    command("restart", "", "Start the story again", restart),
    command(
        "transcript",
        "FILE",
        "Write out the path to here",
        Session::write_transcript,
    ),
    command("help", "", "Show this list", help),
    command("quit", "", "Leave", |_, _| Ok(Outcome::Quit)),
];

/// For a story whose source is at hand.
pub const AUTHOR_COMMANDS: &[Command] = &[
    command("eval", "EXPR", "Evaluate an expression", Session::evaluate),
    command(
        "inspect",
        "OBJECT",
        "List an object's properties",
        Session::inspect,
    ),
    command(
        "changes",
        "[all]",
        "List what the last turn changed",
        Session::list_changes,
    ),
];

impl Session {
    fn commands(&mut self) -> Vec<&'static Command> {
        let has_source = self.player().symbols.is_some();
        let for_authors = AUTHOR_COMMANDS.iter().filter(|_| has_source);
        COMMANDS.iter().chain(for_authors).collect()
    }

    /// `line` is what followed the slash.
    pub fn obey(&mut self, line: &str) -> Outcome {
        let line = line.trim();
        let (word, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let word = word.to_lowercase();
        let commands = self.commands();
        let obeyed = match commands.iter().find(|command| command.name == word) {
            Some(command) => match (command.arguments, argument.trim()) {
                (wanted, given)
                    if wanted.is_empty() != given.is_empty() && !wanted.starts_with('[') =>
                {
                    let usage = format!("/{word} {wanted}");
                    Err(format!("Type it as {}.", usage.trim_end()).into())
                }
                (_, argument) => (command.run)(self, argument),
            },
            None if AUTHOR_COMMANDS.iter().any(|command| command.name == word) => {
                Err(format!("/{word} works only when a story is played from its source.").into())
            }
            None => Err(hint(&word, commands).into()),
        };
        self.settle(obeyed)
    }

    pub fn settle(&mut self, obeyed: Obeyed) -> Outcome {
        obeyed.unwrap_or_else(|complaint| {
            self.note(complaint);
            Outcome::Stayed
        })
    }
}

fn hint(word: &str, commands: Vec<&Command>) -> String {
    let likeness = |command: &&Command| strsim::jaro_winkler(command.name, word);
    let guess = (commands
        .into_iter()
        .filter(|command| likeness(command) > 0.8))
    .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
    .map(|command| format!(" Did you mean /{}?", command.name));
    format!(
        "There is no command /{word}.{} /help lists them, and // sends a slash to the story.",
        guess.unwrap_or_default()
    )
}

/// A count too large to hold means as far as possible.
fn count(argument: &str) -> Result<usize, String> {
    match argument.parse() {
        _ if argument.is_empty() => Ok(1),
        Ok(count @ 1..) => Ok(count),
        Err(_) if argument.bytes().all(|byte| byte.is_ascii_digit()) => Ok(usize::MAX),
        _ => Err(format!("\"{argument}\" is not a number from 1 up.")),
    }
}

fn prompt_id(argument: &str) -> Result<PromptId, String> {
    Ok(count(argument)?.try_into().unwrap_or(PromptId::MAX))
}

fn undo(session: &mut Session, argument: &str) -> Obeyed {
    let steps = session.vm.undo(count(argument)?);
    session.recap_move(&Move::Back(steps.map_err(|refusal| refusal.to_string())?));
    Ok(Outcome::Moved)
}

fn redo(session: &mut Session, argument: &str) -> Obeyed {
    let steps = session.vm.redo(count(argument)?);
    session.recap_move(&Move::Forward(
        steps.map_err(|refusal| refusal.to_string())?,
    ));
    Ok(Outcome::Moved)
}

fn go_to(session: &mut Session, argument: &str) -> Obeyed {
    let id = prompt_id(argument)?;
    session
        .vm
        .go_to(id)
        .map_err(|refusal| refusal.to_string())?;
    session.recap(&format!("Went to {id}."));
    Ok(Outcome::Moved)
}

fn restart(session: &mut Session, _: &str) -> Obeyed {
    if session.start_held_build()? {
        session.note("Restarted, in the new build.");
        return Ok(Outcome::Moved);
    }
    if session.installed_build.is_some() {
        return session.restart_in_installed_build();
    }
    session.vm.restart();
    session.note("Restarted. The game that you left is in /history.");
    Ok(Outcome::Moved)
}

fn history(session: &mut Session, argument: &str) -> Obeyed {
    let latest = session.vm.latest_prompt();
    let here = latest.ok_or("There is no history yet.")?.id;
    let focus = match argument {
        "" => Some(here),
        "all" => None,
        number => {
            let prompt = session.vm.prompt(prompt_id(number)?);
            Some(prompt.ok_or("The history has no such number.")?.id)
        }
    };
    let steps: Vec<_> = session.vm.prompts().map(Step::from).collect();
    let (rows, complete) = tree::draw(&steps, here, focus);
    session.show_rows(&rows);
    session.note(match complete {
        true => "/goto N goes to just after command N.",
        false => "/goto N goes to just after command N. /history N shows more around it.",
    });
    Ok(Outcome::Stayed)
}

fn help(session: &mut Session, _: &str) -> Obeyed {
    let row = |command: &Command| {
        let usage = format!("/{} {}", command.name, command.arguments);
        format!("{usage:18}{}", command.summary)
    };
    let rows: Vec<_> = session.commands().into_iter().map(row).collect();
    session.show_rows(&rows);
    session
        .note("//TEXT sends /TEXT to the story. Where it waits for a key, / opens these commands.");
    Ok(Outcome::Stayed)
}
