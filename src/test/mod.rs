//! `clew test`: plays a project's transcripts and compares the text, and loads its saves.

mod coverage;
mod saves;
mod transcript;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clew_vm::Options;

use self::coverage::Coverage;
pub use self::transcript::Transcript;
use crate::explore::rig::Patience;
use crate::output::{complain, harmless, print_whole};
use crate::player::play_lines;
use crate::player::unattended::{MOST_STEPS, test_options};
use crate::storage::write_durably;
use crate::story::Story;

/// One change often alters every later turn, so a transcript shows only this many.
const DIFFERENCES_SHOWN: usize = 5;

#[derive(Clone, clap::Args)]
pub struct Arguments {
    /// A project folder, project file, source file or image
    #[arg(default_value = ".")]
    story: PathBuf,
    /// The transcripts and saves to check, if not all in the `transcripts` and `saves` folders
    files: Vec<PathBuf>,
    /// Rewrite each transcript that differs with what the story says now
    #[arg(long)]
    bless: bool,
    /// List the story's code that no transcript runs, and its text that none shows
    #[arg(long)]
    coverage: bool,
    /// Take a turn to be endless after this many calls and loop turns
    #[arg(long, value_name = "N", default_value_t = MOST_STEPS)]
    max_steps: u64,
}

/// A word for a check that passed, and notes on it.
type Verdict = (&'static str, Vec<String>);

impl Arguments {
    /// A transcript or a save in place of the story means the project that keeps it.
    fn with_story_implied(&self) -> Self {
        let mut arguments = self.clone();
        if is_transcript(&self.story) || saves::is_save(&self.story) {
            let is_kept =
                |folder: &Path| folder.ends_with("transcripts") || folder.ends_with("saves");
            let folder = self.story.parent().unwrap_or(Path::new(""));
            let project = match folder.parent().filter(|_| is_kept(folder)) {
                Some(project) => project.to_owned(),
                None if std::path::absolute(Path::new(".").join(folder))
                    .is_ok_and(|folder| is_kept(&folder)) =>
                {
                    folder.join("..")
                }
                None => PathBuf::new(),
            };
            arguments.story = Path::new(".").join(project);
            arguments.files.insert(0, self.story.clone());
        }
        arguments
    }
}

fn is_transcript(path: &Path) -> bool {
    path.extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("txt"))
}

pub fn run(arguments: &Arguments) -> ExitCode {
    let arguments = &arguments.with_story_implied();
    let Some(story) = Story::load(&arguments.story) else {
        return ExitCode::FAILURE;
    };
    let folder = story.folder.join("transcripts");
    let paths = match &arguments.files[..] {
        [] => [
            files_in(&folder, is_transcript),
            files_in(&story.folder.join("saves"), saves::is_save),
        ]
        .concat(),
        named => named.to_vec(),
    };
    if paths.is_empty() {
        complain(&format!(
            "there are no transcripts in {}; write commands there in a .txt file, each after a `>`, \
             and run `clew test --bless`",
            folder.display()
        ));
        return ExitCode::FAILURE;
    }
    let patience = Patience::of(arguments.max_steps);
    let coverage = arguments
        .coverage
        .then(|| Coverage::new(&story, &arguments.story, patience));
    let Ok(mut coverage) = coverage.transpose().inspect_err(|error| complain(error)) else {
        return ExitCode::FAILURE;
    };
    let here = std::env::current_dir().unwrap_or_default();
    let (mut failures, mut skips) = (0, 0);
    for path in &paths {
        let name = path.strip_prefix(&here).unwrap_or(path).display();
        let outcome = match saves::is_save(path) {
            true => {
                saves::check(&story, path, patience).map_err(|cause| format!("{name}: {cause}\n"))
            }
            false => check(
                &story,
                path,
                &name.to_string(),
                arguments,
                coverage.as_mut(),
            )
            .map(|word| (word, Vec::new())),
        };
        let report = match outcome {
            Ok((word, notes)) => {
                skips += usize::from(word == saves::SKIPPED);
                let notes: String = notes
                    .iter()
                    .map(|note| format!("\n        {note}"))
                    .collect();
                format!("{word:<8}{name}{notes}")
            }
            Err(problem) => {
                failures += 1;
                format!("FAILED  {name}\n{problem}")
            }
        };
        print_line(&report);
    }
    if let Some(coverage) = coverage {
        print_line(&coverage.report());
    }
    let passes = paths.len() - failures - skips;
    print_line(&format!("{passes} passed, {failures} failed"));
    ExitCode::from(u8::from(failures > 0))
}

/// The checks go on when nobody is reading, so that the exit status is still right.
fn print_line(line: &str) {
    let _ = print_whole(format!("{}\n", harmless(line)).as_bytes());
}

fn files_in(folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(|entry| entry.path())
        .filter(|path| is_wanted(path))
        .collect();
    paths.sort();
    paths
}

/// Gives a word for the outcome, or else a report of what is wrong.
fn check(
    story: &Story,
    path: &Path,
    name: &str,
    arguments: &Arguments,
    coverage: Option<&mut Coverage>,
) -> Result<&'static str, String> {
    let failed = |error| format!("{name}: {error}\n");
    let transcript = Transcript::read(path).map_err(failed)?;
    let options = Options {
        coverage: coverage.is_some(),
        step_limit: Some(arguments.max_steps),
        ..test_options(story)
    };
    let played = play_lines(story, transcript.commands(), options).map_err(failed)?;
    if let Some(coverage) = coverage {
        coverage.add(&played);
    }
    let differences = transcript.differences(&played.replies);
    // Blessing would hide an error, or drop commands that were never read or lack their `>`.
    let fault = match transcript.first_unplayed(&played.replies) {
        _ if played.is_endless => Some(format!(
            "{name}: a turn took more than {} steps, and may never end\n",
            arguments.max_steps
        )),
        _ if played.failed => Some(format!("{name}: the story failed\n")),
        Some(line) => Some(format!(
            "{name}:{line}: the story ended before this command\n"
        )),
        None if transcript.commands().is_empty()
            && transcript.has_text()
            && !differences.is_empty() =>
        {
            Some(format!(
                "{name}: it has no commands; start each with `>`, or empty the file to bless the opening alone\n"
            ))
        }
        None => None,
    };
    if fault.is_none() && differences.is_empty() {
        return Ok("ok");
    }
    if fault.is_none() && arguments.bless {
        let text = transcript.rewritten(&played.replies);
        let written = crate::build::check_not_source_or_image(path)
            .and_then(|()| path.canonicalize())
            .and_then(|path| write_durably(&path, text.as_bytes()));
        return written.map(|()| "blessed").map_err(failed);
    }
    let mut report = String::new();
    for difference in differences.iter().take(DIFFERENCES_SHOWN) {
        report += &format!("{name}:{difference}");
    }
    if differences.len() > DIFFERENCES_SHOWN {
        report += &format!("{} turns differ in all\n", differences.len());
    }
    report.extend(fault);
    Err(report)
}
