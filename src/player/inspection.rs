//! The author's commands: `/eval`, `/inspect` and `/changes`.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use clew_compiler::source_map::SourceFile;
use clew_vm::console::{Piece, Style};
use clew_vm::{Change, Failure, Vm};

use super::commands::{Obeyed, Outcome};
use super::expression::{name_meant, with_world_names};
use super::notes::{counted, shortened};
use super::plain::WIDTH;
use super::session::Session;

/// In characters. `/eval` shows a value whole.
const LONGEST_VALUE: usize = 200;

const MOST_OWNERS_NAMED: usize = 8;

impl Session {
    pub fn evaluate(&mut self, argument: &str) -> Obeyed {
        let evaluation = self.run_expression(argument, Vm::evaluate_source)?;
        self.paragraph(&evaluation.text, Style::default());
        if !evaluation.changed {
            return Ok(Outcome::Stayed);
        }
        if self.is_interactive() {
            self.note("That changed the game. /changes says how, and /undo takes it back.");
        }
        self.prompt_again();
        Ok(Outcome::Moved)
    }

    pub fn inspect(&mut self, argument: &str) -> Obeyed {
        let description = self.run_expression(argument, Vm::inspect)?;
        let entries = description.entries.iter();
        let mut rows: Vec<_> = entries
            .map(|(name, value)| format!("{name} = {}", shortened(value, LONGEST_VALUE)))
            .collect();
        if !description.methods.is_empty() {
            rows.push(format!("Methods: {}", description.methods.join(", ")));
        }
        self.show_list(&description.heading, &rows);
        Ok(Outcome::Stayed)
    }

    fn run_expression<T>(
        &mut self,
        typed: &str,
        run: fn(&mut Vm, &str) -> Result<T, Failure>,
    ) -> Result<T, String> {
        let symbols = self.player().symbols.clone().unwrap_or_default();
        let typed = typed.trim_end_matches(';');
        let defines = |name| symbols.globals.iter().any(|symbol| symbol.name == name);
        let source = match defines("world") && defines("Entity") {
            true => with_world_names(typed),
            false => typed.to_owned(),
        };
        run(&mut self.vm, &source).map_err(|failure| match name_meant(&failure.message, &symbols) {
            Some(name) => format!("Failed: {failure}. Did you mean `{name}`?"),
            None => format!("Failed: {failure}"),
        })
    }

    pub fn list_changes(&mut self, argument: &str) -> Obeyed {
        if !matches!(argument, "" | "all") {
            return Err("Type it as /changes or /changes all.".into());
        }
        let to = self.vm.latest_prompt().map_or(0, |prompt| prompt.id);
        let turn = self.commands_so_far().find(|&(from, _)| from != to);
        let (from, command) = turn.ok_or("There is no earlier turn to compare with.")?;
        let command = shortened(&command, 40);

        let authored = authored_names(&self.sources);
        let changes = self.vm.changes(from, to).into_iter();
        let (shown, hidden): (Vec<_>, Vec<_>) =
            changes.partition(|change| argument == "all" || is_of_the_story(change, &authored));
        let row = |change: &Change| {
            let account = shortened(&change.account, LONGEST_VALUE);
            format!("{}{}: {account}", change.owner, change.path)
        };
        let heading = match shown.is_empty() {
            true => format!("\"{command}\" changed none of the story's objects."),
            false => format!("\"{command}\" changed:"),
        };
        self.show_list(&heading, &shown.iter().map(row).collect::<Vec<_>>());
        if !hidden.is_empty() {
            self.note(summary(&hidden));
        }
        Ok(Outcome::Stayed)
    }

    fn show_list(&mut self, heading: &str, rows: &[String]) {
        let screen = &mut self.stage().frontend;
        let width = screen.features().columns.saturating_sub(1).min(WIDTH);
        let indented = textwrap::Options::new(width)
            .initial_indent("  ")
            .subsequent_indent("      ");
        screen.put(&Piece::EndLine);
        screen.put_literal(heading, Style::with(Style::BOLD));
        for line in rows.iter().flat_map(|row| textwrap::wrap(row, &indented)) {
            screen.put(&Piece::EndLine);
            screen.put_literal(&line, Style::with(Style::PREFORMATTED));
        }
        screen.put(&Piece::BlankLine);
    }
}

/// Every library calls the objects of the world `Thing`s, whoever defines them.
fn is_of_the_story(change: &Change, authored: &HashSet<&str>) -> bool {
    let outermost = change.owner.split(['.', '+', '<', '@', '#']).next();
    let is_scratch = change.path.starts_with(".tmp");
    !is_scratch
        && (outermost.is_some_and(|name| authored.contains(name))
            || change.classes.iter().any(|class| class == "Thing"))
}

fn summary(hidden: &[Change]) -> String {
    let owners: BTreeSet<_> = hidden.iter().map(|change| &*change.owner).collect();
    let is_named = |owner: &&str| owner.chars().all(|c| c.is_alphanumeric() || c == '_');
    let named = owners.iter().copied().filter(is_named);
    let mut named: Vec<_> = named.take(MOST_OWNERS_NAMED).collect();
    if named.len() < owners.len() {
        named.push("…");
    }
    format!(
        "/changes all adds {} in the library: {}",
        counted(hidden.len(), "change"),
        named.join(", ")
    )
}

/// The names that start a definition, as in `+ lamp: Thing`.
fn authored_names(sources: &[Arc<SourceFile>]) -> HashSet<&str> {
    let lines = sources.iter().flat_map(|file| file.text.lines());
    lines
        .filter_map(|line| {
            let mut words = line.split_once(':')?.0.split([' ', '\t', '+']);
            words.find(|word| !matches!(*word, "" | "class" | "transient" | "replace"))
        })
        .collect()
}
