//! The thread that builds a story again whenever one of its source files is saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant, SystemTime};

use clew_compiler::render::Style;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::build::{Job, is_built_in};
use crate::player::frontend::Alarm;
use crate::story::Story;

/// One save is several events. The build starts once there has been none for this long.
const QUIET: Duration = Duration::from_millis(10);

/// A source file that is missing or empty may be halfway through a save, for up to this long.
/// A build without its objects would drop their state from the game.
const LONGEST_SAVE: Duration = Duration::from_millis(500);

/// Many seconds' worth. An endless preinit would otherwise stop all later builds.
const PREINIT_STEPS: u64 = 1 << 30;

const EXTENSIONS: [&str; 4] = ["t", "h", "tl", "t3m"];

pub struct Build {
    pub story: Option<Story>,
    /// The compiler's messages, unless they are the same warnings as the last time.
    pub report: String,
}

/// The first build is made at once. `alarm` rings for each after the first that succeeds.
pub fn start(story: &Path, alarm: Alarm) -> notify::Result<Receiver<Build>> {
    let (event_sender, events) = mpsc::channel();
    let mut builder = Builder {
        story: story.to_owned(),
        watcher: notify::recommended_watcher(event_sender)?,
        events,
        folders: BTreeSet::new(),
        files: BTreeSet::new(),
    };
    let absolute = story.canonicalize()?;
    let folder = absolute.parent().filter(|_| !story.is_dir());
    builder.watch_folder(folder.unwrap_or(&absolute))?;
    let (sender, builds) = mpsc::channel();
    std::thread::Builder::new()
        .stack_size(8 << 20)
        .spawn(move || builder.run(&sender, &alarm))?;
    Ok(builds)
}

struct Builder {
    story: PathBuf,
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    /// Folders are watched, and not files, since many editors save by renaming a new file.
    folders: BTreeSet<PathBuf>,
    /// Those that the latest build read.
    files: BTreeSet<PathBuf>,
}

impl Builder {
    fn run(&mut self, builds: &Sender<Build>, alarm: &Alarm) -> Option<()> {
        let (mut last_build, mut last_report) = (None, String::new());
        let mut is_playing = false;
        loop {
            let (story, mut report) = self.build();
            let build = story.as_ref().map(|story| story.identity.build);
            let is_known = std::mem::replace(&mut last_report, report.clone()) == report;
            if std::mem::replace(&mut last_build, build) != build || !is_known {
                if is_known && build.is_some() {
                    report.clear();
                }
                let plays = story.is_some();
                builds.send(Build { story, report }).ok()?;
                if is_playing {
                    alarm.ring();
                }
                is_playing |= plays;
            }
            while !self.matters(self.events.recv().ok()?) {}
            self.await_end_of_save();
        }
    }

    /// Starts again if a file changes meanwhile.
    fn build(&mut self) -> (Option<Story>, String) {
        loop {
            let (mut job, started) = (Job::default(), SystemTime::now());
            job.step_limit = Some(PREINIT_STEPS);
            let story = Story::load_quietly(&self.story, &mut job);
            let mut report = job.report(Style::Readable { colour: false });
            let mut is_stale = false;
            self.files = files_of(&job);
            for file in self.files.clone() {
                let Some(folder) = file.parent() else {
                    continue;
                };
                let was_saved = |time| (started..SystemTime::now()).contains(&time);
                match self.watch_folder(folder) {
                    Ok(false) => {}
                    Ok(true) => is_stale |= modified(&file).is_some_and(was_saved),
                    Err(error) => {
                        report += &format!("warning: cannot watch {}: {error}\n", folder.display())
                    }
                }
            }
            is_stale |= self.events.try_iter().any(|event| self.matters(event));
            if !is_stale {
                return (story, report);
            }
            self.await_end_of_save();
        }
    }

    /// Says whether the folder is new.
    fn watch_folder(&mut self, folder: &Path) -> notify::Result<bool> {
        // Asking again finds a folder that has been replaced, as by a change of branch.
        self.watcher.watch(folder, RecursiveMode::NonRecursive)?;
        Ok(self.folders.insert(folder.to_owned()))
    }

    fn matters(&self, event: notify::Result<Event>) -> bool {
        let Ok(event) = event else { return false };
        let is_source = |path: &PathBuf| {
            let extension = path.extension().unwrap_or_default();
            let name = path.file_name().unwrap_or_default();
            self.files.contains(path)
                || EXTENSIONS
                    .iter()
                    .any(|known| extension.eq_ignore_ascii_case(known))
                    && !name.as_encoded_bytes().starts_with(b".")
        };
        event.need_rescan() || !event.kind.is_access() && event.paths.iter().any(is_source)
    }

    fn await_end_of_save(&self) {
        let start = Instant::now();
        let is_whole = |file: &PathBuf| file.metadata().is_ok_and(|found| found.len() > 0);
        loop {
            std::thread::sleep(QUIET);
            let saves = self.events.try_iter().map(|event| self.matters(event));
            let is_quiet = saves.filter(|&matters| matters).count() == 0;
            if is_quiet && self.files.iter().all(is_whole) || start.elapsed() > LONGEST_SAVE {
                return;
            }
        }
    }
}

/// As the watcher will name them. A link counts both as itself and as what it leads to.
fn files_of(job: &Job) -> BTreeSet<PathBuf> {
    let mut files = BTreeSet::new();
    for source in job.sources.files() {
        let path = Path::new(&source.path);
        if !is_built_in(path) && !source.text.trim().is_empty() && path.is_file() {
            let folder = Path::new(".").join(path).parent().map(Path::canonicalize);
            let folder = folder.and_then(Result::ok).zip(path.file_name());
            files.extend(folder.map(|(folder, name)| folder.join(name)));
            files.extend(path.canonicalize());
        }
    }
    files
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}
