//! `clew explore`: plays a story unaided, and reports what it finds.
//!
//! `guide` studies the image, `search` plays it on a `rig` for each thread, `shorten` cuts down the
//! way to each finding, and `report` writes them out.

mod findings;
pub mod guide;
pub mod passages;
mod progress;
mod report;
pub mod rig;
mod search;
mod shorten;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{io, thread};

use self::findings::{Finding, Goal};
use self::guide::Guide;
use self::progress::Progress;
use self::report::Report;
use self::rig::{Outcome, Patience, Rig};
use self::search::{Budget, Search, Walker, goal_of, lock};
use self::shorten::{Shortcuts, Shortener};
use crate::output::{complain, harmless, print_whole};
use crate::player::interrupt::catch_control_c;
use crate::player::unattended::MOST_STEPS;
use crate::story::Story;
use crate::test::Transcript;

const DEFAULT_SECONDS: u64 = 30;
const TICK: Duration = Duration::from_millis(100);

/// The most commands that go into shortening the way to a room, and to anything else.
const ROOM_EFFORT: usize = 2_000;
const EFFORT: usize = 60_000;

/// A timed search spends up to a quarter as long again on shortening, or else this long.
const LEAST_SHORTENING: Duration = Duration::from_secs(3);

/// However little time is left, a fault of the story's gets this much if it needs it.
const LEAST_FOR_FAULT: Duration = Duration::from_secs(5);

/// How many rooms are worth as much time as one other finding.
const ROOMS_PER_SHARE: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    /// A project folder, project file, source file or image
    #[arg(default_value = ".")]
    story: PathBuf,
    /// A transcript to play first; the search branches from each of its prompts
    transcript: Option<PathBuf>,
    /// Search for this long [default: 30, or no limit with --commands]
    #[arg(long, value_name = "N")]
    seconds: Option<u64>,
    /// Search until this many commands have been tried
    #[arg(long, value_name = "N")]
    commands: Option<u64>,
    /// Make other choices; the story's own chance stays that of `clew test`
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Use this many threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Write the transcripts into this folder [default: a new temporary one]
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Take a turn to be endless after this many calls and loop turns
    #[arg(long, value_name = "N", default_value_t = MOST_STEPS)]
    max_steps: u64,
}

pub fn run(arguments: &Arguments) -> ExitCode {
    let Some(story) = Story::load(&arguments.story) else {
        return ExitCode::FAILURE;
    };
    explore(&story, arguments).unwrap_or_else(|error| {
        complain(&error);
        ExitCode::FAILURE
    })
}

fn explore(story: &Story, arguments: &Arguments) -> io::Result<ExitCode> {
    let started = Instant::now();
    let given = arguments.transcript.as_deref().map(read_commands);
    let given = given.transpose()?.unwrap_or_default();
    let named = arguments.output.as_deref();
    let blame = |error| at(named.unwrap_or(&std::env::temp_dir()), error);
    let folder = report::make_folder(named).map_err(blame)?;
    let mut report = Report {
        story,
        folder: &folder,
        max_steps: arguments.max_steps,
        text: String::new(),
    };
    let budget = Budget {
        commands: arguments.commands.unwrap_or(u64::MAX),
        patience: Patience::of(arguments.max_steps),
        is_stopped: AtomicBool::new(false),
    };
    let mut rig = Rig::new(story, budget.patience)?;
    let opening = rig.run();
    let guide = Guide::new(story, &rig.vm);
    let search = Mutex::new(Search::new(&guide, &story.image));
    let findings = match (&opening.outcome, goal_of(&guide, &opening, false)) {
        (Outcome::Prompt, _) => {
            let expedition = Expedition {
                story,
                arguments,
                guide: &guide,
                search: &search,
                budget: &budget,
                given: &given,
                shortcuts: Shortcuts::default(),
            };
            expedition.lead(started)?
        }
        (outcome, Some(goal)) if goal.is_fault() => vec![Finding::new(goal, outcome, Vec::new())],
        (Outcome::Finished, _) => {
            return Err(io::Error::other("the story ends before it asks for a line"));
        }
        _ => {
            let cause = "the story asks for keys or a file before its first line, and a transcript has only lines";
            return Err(io::Error::other(cause));
        }
    };
    report.add_findings(&findings, &guide).map_err(blame)?;
    report
        .add_gaps(&guide, &lock(&search), &findings)
        .map_err(blame)?;
    report.line(format_args!("The transcripts are in {}", folder.display()));
    let printed = print_whole(harmless(&report.text).as_bytes());
    let has_fault = findings.iter().any(|finding| finding.goal.is_fault());
    Ok(if has_fault {
        ExitCode::FAILURE
    } else {
        printed
    })
}

fn read_commands(path: &Path) -> io::Result<Vec<String>> {
    let transcript = Transcript::read(path).map_err(|error| at(path, error))?;
    let commands = transcript.commands();
    let cause = match commands
        .iter()
        .find(|it| it.starts_with('/') && !it.starts_with("//"))
    {
        Some(command) => {
            format!("the search cannot start from a player's command such as {command}")
        }
        None if commands.is_empty() => {
            "it has no commands, which are lines that start with `>`".into()
        }
        None => return Ok(commands),
    };
    Err(at(path, io::Error::other(cause)))
}

fn at(path: &Path, error: io::Error) -> io::Error {
    io::Error::other(format!("{}: {error}", path.display()))
}

/// What the threads share.
struct Expedition<'a> {
    story: &'a Story,
    arguments: &'a Arguments,
    guide: &'a Guide,
    search: &'a Mutex<Search<'a>>,
    budget: &'a Budget,
    given: &'a [String],
    shortcuts: Shortcuts,
}

impl Expedition<'_> {
    fn lead(&self, started: Instant) -> io::Result<Vec<Finding>> {
        let seconds = self.arguments.seconds;
        let seconds = seconds.or(self.arguments.commands.is_none().then_some(DEFAULT_SECONDS));
        // The first Ctrl-C ends the search, and the second the process.
        let is_interrupted = Arc::new(AtomicBool::new(false));
        catch_control_c(is_interrupted.clone(), is_interrupted.clone())?;
        let mut progress = Progress::new(started);
        let search = |job| self.search_on(job);
        let patiences = self.on_each_thread(search, || {
            progress.show(&mut lock(self.search), self.guide);
            if seconds.is_some_and(|seconds| started.elapsed().as_secs() >= seconds)
                || is_interrupted.load(Ordering::Relaxed)
            {
                self.budget.is_stopped.store(true, Ordering::Relaxed);
            }
        })?;
        progress.clear();

        let pending = Mutex::new(self.all_findings());
        let time = seconds.map(|_| LEAST_SHORTENING.max(started.elapsed() / 4));
        let deadline = time.map(|time| Instant::now() + time);
        let shorten = |job: usize| self.shorten_some(&pending, patiences[job], deadline);
        let mut findings = self.on_each_thread(shorten, || {})?.concat();
        for finding in &mut findings {
            if let Goal::Room(place) = finding.goal
                && let Some(way) = lock(&self.shortcuts).remove(&place)
            {
                finding.lines = way;
            }
        }
        findings.sort_by_key(|it| {
            (
                it.goal.rank(),
                it.is_librarys(self.guide),
                it.lines.len(),
                it.goal.clone(),
            )
        });
        Ok(findings)
    }

    fn jobs(&self) -> usize {
        let jobs = self.arguments.jobs.or(thread::available_parallelism().ok());
        jobs.map_or(1, NonZero::get)
    }

    /// Calls `meanwhile` now and then, and once at the end.
    fn on_each_thread<T: Send>(
        &self,
        work: impl Fn(usize) -> io::Result<T> + Sync,
        mut meanwhile: impl FnMut(),
    ) -> io::Result<Vec<T>> {
        thread::scope(|scope| {
            let (work, jobs) = (&work, 0..self.jobs());
            let threads: Vec<_> = jobs.map(|job| scope.spawn(move || work(job))).collect();
            while !threads.iter().all(|thread| thread.is_finished()) {
                meanwhile();
                thread::sleep(TICK);
            }
            meanwhile();
            let results = threads.into_iter().map(|thread| thread.join());
            results
                .map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        })
    }

    /// Gives the patience that the story's turns have proved to need.
    fn search_on(&self, job: usize) -> io::Result<Patience> {
        let mut rig = Rig::new(self.story, self.budget.patience)?;
        let opening = rig.run();
        if !matches!(opening.outcome, Outcome::Prompt) {
            return Ok(self.budget.patience);
        }
        let seed = self.arguments.seed ^ (job as u64) << 48;
        let mut walker = Walker::new((rig, opening), self.search, self.budget, seed, self.given);
        walker.run();
        Ok(walker.patience)
    }

    /// The last is taken first. Near rooms go before far ones and the rest, to give them shortcuts.
    fn all_findings(&self) -> Vec<Finding> {
        let search = lock(self.search);
        let rooms = search.rooms().map(|(place, name, lines)| Finding {
            goal: Goal::Room(place),
            title: name.into(),
            failure: None,
            lines,
        });
        let mut all: Vec<_> = rooms.chain(search.findings.all.values().cloned()).collect();
        all.sort_by_key(|it| (it.goal.rank(), std::cmp::Reverse(it.lines.len())));
        all
    }

    fn shorten_some(
        &self,
        pending: &Mutex<Vec<Finding>>,
        patience: Patience,
        deadline: Option<Instant>,
    ) -> io::Result<Vec<Finding>> {
        let mut rig = Rig::new(self.story, self.budget.patience)?;
        let mut shortened = Vec::new();
        if !matches!(rig.run().outcome, Outcome::Prompt) {
            return Ok(shortened);
        }
        let start = rig.mark();
        rig.set_patience(patience);
        for mut finding in std::iter::from_fn(|| lock(pending).pop()) {
            let shares = |it: &Finding| {
                if it.goal.is_room() {
                    1
                } else {
                    ROOMS_PER_SHARE
                }
            };
            let others: usize = lock(pending).iter().map(shares).sum();
            let part = shares(&finding) as f32 / (shares(&finding) + others / self.jobs()) as f32;
            let commands_left = if finding.goal.is_room() {
                ROOM_EFFORT
            } else {
                EFFORT
            };
            let is_authors = finding.goal.is_fault() && !finding.is_librarys(self.guide);
            let (now, least) = (Instant::now(), LEAST_FOR_FAULT * u32::from(is_authors));
            let mut shortener = Shortener {
                rig: &mut rig,
                guide: self.guide,
                goal: &finding.goal,
                shortcuts: &self.shortcuts,
                deadline: deadline.map(|end| now + (end - now).mul_f32(part).max(least)),
                commands_left,
            };
            match shortener.shorten(&start, &finding.lines) {
                Some(lines) => finding.lines = lines,
                None => finding.title += " (this did not happen again in a replay)",
            }
            shortened.push(finding);
        }
        Ok(shortened)
    }
}
