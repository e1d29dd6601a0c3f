//! Tells what was found, and writes a transcript for each finding.

use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::{fs, iter};

use clew_vm::{Location, Options};

use super::findings::{Finding, Goal};
use super::guide::Guide;
use super::passages::words;
use super::search::Search;
use crate::player::play_lines;
use crate::player::unattended::test_options;
use crate::story::Story;
use crate::test::Transcript;

const FRAMES_SHOWN: usize = 4;
const COMMANDS_SHOWN: usize = 24;
const PASSAGES_SHOWN: usize = 10;
const WORDS_IN_FILE_NAME: usize = 6;

pub struct Report<'a> {
    pub story: &'a Story,
    pub folder: &'a Path,
    pub max_steps: u64,
    pub text: String,
}

impl Report<'_> {
    pub fn add_findings(&mut self, findings: &[Finding], guide: &Guide) -> io::Result<()> {
        let mut heading = "Rooms reached:\n";
        for finding in findings {
            let name = self.write_transcript(finding)?;
            let (title, count) = (&finding.title, counted(finding.lines.len(), "command"));
            if finding.goal.is_room() {
                let heading = std::mem::take(&mut heading);
                self.line(format_args!("{heading}  {title} ({count}, {name})"));
            } else {
                self.line(finding.headline(guide));
                self.add_stack(finding, guide);
                let commands = abridged(&finding.lines);
                self.line(format_args!("  {count}, {name}\n  > {commands}\n"));
            }
        }
        Ok(())
    }

    /// The innermost frames, and the innermost one of the story's own if that is not among them.
    fn add_stack(&mut self, finding: &Finding, guide: &Guide) {
        let stack = finding.failure.iter().flat_map(|failure| &failure.stack);
        let is_own =
            |location: &Location| location.offset.is_some_and(|it| guide.plot.has_code(it));
        let own = stack.clone().position(is_own);
        for (depth, location) in stack.enumerate() {
            let function = location.function.as_ref().map(|name| format!(" in {name}"));
            let source = location
                .source
                .as_ref()
                .map(|(file, line)| format!(" at {file}({line})"));
            let place: String = function.into_iter().chain(source).collect();
            if !place.is_empty() && (depth < FRAMES_SHOWN || Some(depth) == own) {
                self.line(format_args!(" {place}"));
            }
        }
    }

    pub fn add_gaps(
        &mut self,
        guide: &Guide,
        search: &Search,
        findings: &[Finding],
    ) -> io::Result<()> {
        let is_reached = |room: u32| findings.iter().any(|it| it.goal == Goal::Room(room.into()));
        let missed = guide.rooms.iter().filter(|(room, _)| !is_reached(**room));
        let missed: Vec<_> = missed.map(|(_, name)| name.as_str()).collect();
        if !missed.is_empty() {
            self.line(format_args!("Rooms not reached: {}", missed.join(", ")));
        }
        let passages = guide.passages.all.iter().enumerate();
        let unseen = passages.filter(|(number, _)| !search.has_shown(*number));
        let unseen: Vec<_> = unseen.map(|(_, it)| it.describe(&guide.authored)).collect();
        if !unseen.is_empty() {
            let name = self.write("unseen", "log", &(unseen.join("\n") + "\n"))?;
            self.line(format_args!(
                "\nText that was never shown (all of it is in {name}):"
            ));
            unseen
                .iter()
                .take(PASSAGES_SHOWN)
                .for_each(|it| self.line(format_args!("  {it}")));
        }
        let count = |kind| counted(findings.iter().filter(|it| it.kind() == kind).count(), kind);
        let total = guide.passages.all.len();
        let mut summary = format!(
            "\n{}: {}, {}, {}, {} of {total} passages",
            counted(search.commands as usize, "command"),
            count("error"),
            count("ending"),
            count("room"),
            total - unseen.len(),
        );
        let lines = guide.authored.lines_run(|offset| search.has_run(offset));
        if !lines.is_empty() {
            let run = lines.values().filter(|&&has_run| has_run).count();
            let _ = write!(summary, ", {run} of {} lines of code", lines.len());
        }
        self.line(summary + ".");
        Ok(())
    }

    pub fn line(&mut self, text: impl std::fmt::Display) {
        let _ = writeln!(self.text, "{text}");
    }

    /// A command that fails has no reply: `clew test --bless` adds one when the fault is mended.
    fn write_transcript(&self, finding: &Finding) -> io::Result<String> {
        let commands: String = finding
            .lines
            .iter()
            .map(|line| format!(">{line}\n"))
            .collect();
        let (failing, sound) = match finding.lines.split_last() {
            Some((last, earlier)) if finding.goal.is_fault() => (format!(">{last}\n"), earlier),
            _ => (String::new(), &finding.lines[..]),
        };
        let mut text = String::new();
        if !(finding.goal.is_fault() && finding.lines.is_empty()) {
            let options = Options {
                step_limit: Some(self.max_steps),
                ..test_options(self.story)
            };
            let played = play_lines(self.story, sound.to_vec(), options)?;
            text = Transcript::of(&finding.lines).rewritten(&played.replies) + &failing;
            if played.replies.len() <= sound.len() {
                text = commands;
            }
        }
        let title = finding.title.to_lowercase();
        let name = iter::once(finding.kind()).chain(words(&title).take(WORDS_IN_FILE_NAME));
        let name: String = name
            .collect::<Vec<_>>()
            .join("-")
            .chars()
            .take(50)
            .collect();
        self.write(&name, "txt", &text)
    }

    /// Never replaces a file. Gives the name that it has used.
    fn write(&self, stem: &str, extension: &str, text: &str) -> io::Result<String> {
        let mut name = format!("{stem}.{extension}");
        for number in 2.. {
            match fs::File::create_new(self.folder.join(&name)) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    name = format!("{stem}-{number}.{extension}");
                }
                file => return file?.write_all(text.as_bytes()).map(|()| name),
            }
        }
        Ok(name)
    }
}

/// The folder that was named, or else a new one among the temporary files.
pub fn make_folder(named: Option<&Path>) -> io::Result<PathBuf> {
    match named {
        Some(folder) => fs::create_dir_all(folder).map(|()| folder.to_owned()),
        None => Ok(tempfile::TempDir::with_prefix("clew-explore-")?.keep()),
    }
}

/// The last few, with each run of the same command as one.
fn abridged(lines: &[String]) -> String {
    let runs = lines.chunk_by(|a, b| a == b).map(|run| match run.len() {
        1 => run[0].clone(),
        times => format!("{} ({times} times)", run[0]),
    });
    let mut runs: Vec<_> = runs.collect();
    if runs.len() > COMMANDS_SHOWN {
        runs.splice(..=runs.len() - COMMANDS_SHOWN, ["...".into()]);
    }
    runs.join(" > ")
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
