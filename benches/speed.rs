//! Times whole runs of `clew`, and with `--compare` those of `frob` and `t3make` in turn.
//!
//! `cargo bench --bench speed -- [--compare] [FOLDER...]`; see `docs/performance.md`.

mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use support::{CLEW, arguments, median, run};

const ROUNDS: usize = 5;
/// Short jobs are the noisiest, and are repeated until the two sides have taken this long in all.
const ENOUGH: Duration = Duration::from_secs(3);
/// A job that takes longer than this is not repeated.
const LONG: Duration = Duration::from_secs(5);

const OUR_PLAYER: &[&str] = &[CLEW, "play", "--plain", "--seed", "0", "--data-dir", "data"];
const THEIR_PLAYER: &[&str] = &["frob", "-i", "plain", "-p", "-S", "-k", "utf-8"];

/// One group of results.
struct Table {
    compare: bool,
    ratios: Vec<f64>,
}

impl Table {
    /// Times the two sides in turn. Each gives its time and its output.
    fn race(
        &mut self,
        name: &str,
        ours: impl Fn() -> (Duration, String),
        theirs: impl Fn() -> (Duration, String),
    ) {
        let (mut our_times, mut their_times, mut same) = (Vec::new(), Vec::new(), true);
        let started = Instant::now();
        while (our_times.len() < ROUNDS || started.elapsed() < ENOUGH)
            && our_times
                .iter()
                .chain(&their_times)
                .all(|&time| time < LONG)
        {
            let (time, text) = ours();
            our_times.push(time);
            if self.compare {
                let (time, their_text) = theirs();
                their_times.push(time);
                same &= text
                    .split_whitespace()
                    .eq(their_text.replace("[More]", "").split_whitespace());
            }
        }
        let ours = median(our_times).as_secs_f64();
        if !self.compare {
            return println!("{name:32} {ours:7.3} s");
        }
        let theirs = median(their_times).as_secs_f64();
        self.ratios.push(theirs / ours);
        let note = if same { "" } else { "  (the words differ)" };
        println!(
            "{name:32} {ours:7.3} s  against {theirs:7.3} s  {:6.2}x{note}",
            theirs / ours
        );
    }

    fn finish(&mut self) {
        if self.ratios.len() > 1 {
            let mean =
                self.ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / self.ratios.len() as f64;
            println!("{:32} {:.1}x\n", "geometric mean", mean.exp());
        }
        self.ratios.clear();
    }
}

fn main() {
    let (flags, folders): (Vec<_>, Vec<_>) = arguments()
        .into_iter()
        .partition(|argument| argument == "--compare");
    let mut table = Table {
        compare: !flags.is_empty(),
        ratios: Vec::new(),
    };
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let workloads = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/workloads");
    for source in files(&workloads, "t") {
        workload(&mut table, &source, scratch.path());
    }
    table.finish();

    let folders: Vec<_> = folders
        .iter()
        .map(|folder| fs::canonicalize(folder).expect("a story's folder"))
        .collect();
    for image in folders.iter().flat_map(|folder| files(folder, "t3")) {
        replay(&mut table, &image, &image.with_extension("txt"));
    }
    table.finish();
    let no_commands = scratch.path().join("empty.txt");
    fs::write(&no_commands, "").expect("an empty script");
    for image in folders.iter().flat_map(|folder| files(folder, "t3")) {
        replay(&mut table, &image, &no_commands);
    }
    table.finish();
    for project in folders.iter().flat_map(|folder| files(folder, "t3m")) {
        build(&mut table, &project, scratch.path());
    }
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .expect("a readable folder")
        .flatten()
        .map(|entry| entry.path());
    let mut paths: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|other| other == extension))
        .collect();
    paths.sort();
    paths
}

fn text(path: &Path) -> &str {
    path.to_str().expect("a path in UTF-8")
}

fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// Each side plays the image from its own compiler.
fn workload(table: &mut Table, source: &Path, scratch: &Path) {
    let code = fs::read_to_string(source).expect("a readable workload");
    let modules = code
        .lines()
        .filter_map(|line| line.strip_prefix("// modules:"))
        .flat_map(str::split_whitespace);
    let modules: Vec<_> = modules.map(|name| format!("{name}.t")).collect();
    let modules: Vec<_> = modules.iter().map(String::as_str).collect();
    for (compiler, image) in [
        (&[CLEW, "t3make"][..], "ours.t3"),
        (&["t3make"], "theirs.t3"),
    ]
    .into_iter()
    .take(1 + usize::from(table.compare))
    {
        run(
            scratch,
            &[
                compiler,
                &[
                    "-q",
                    "-a",
                    "-Fy",
                    ".",
                    "-Fo",
                    ".",
                    "-o",
                    image,
                    text(source),
                ],
                &modules,
            ]
            .concat(),
        );
    }
    let play = |player: &[&str], image| run(scratch, &[player, &[image]].concat());
    table.race(
        &stem(source),
        || play(OUR_PLAYER, "ours.t3"),
        || play(THEIR_PLAYER, "theirs.t3"),
    );
}

/// Each run has a folder of its own, since scripts save games.
fn replay(table: &mut Table, image: &Path, script: &Path) {
    let play = |player: &[&str], flag| {
        let folder = tempfile::tempdir().expect("a scratch folder");
        fs::copy(image, folder.path().join("story.t3")).expect("a readable image");
        run(
            folder.path(),
            &[player, &[flag, text(script), "story.t3"]].concat(),
        )
    };
    let what = if stem(script) == stem(image) {
        "replay"
    } else {
        "start"
    };
    table.race(
        &format!("{what} {}", stem(image)),
        || play(OUR_PLAYER, "--replay"),
        || play(THEIR_PLAYER, "-R"),
    );
}

/// The rebuild follows a change to the source file that has the project's name.
fn build(table: &mut Table, project: &Path, scratch: &Path) {
    let output = scratch.join("built.t3");
    let make = |compiler: &[&str], flags: &[&str]| {
        let source = fs::File::options()
            .append(true)
            .open(project.with_extension("t"));
        source
            .and_then(|file| {
                file.set_modified(std::time::SystemTime::now() + Duration::from_secs(2))
            })
            .expect("the story's source");
        let places = [
            "-q",
            "-Fy",
            text(scratch),
            "-Fo",
            text(scratch),
            "-o",
            text(&output),
            "-f",
            text(project),
        ];
        (
            run(
                project.parent().unwrap_or(project),
                &[compiler, flags, &places].concat(),
            )
            .0,
            String::new(),
        )
    };
    for (what, flags) in [("build", &["-a"][..]), ("rebuild", &[])] {
        table.race(
            &format!("{what} {}", stem(project)),
            || make(&[CLEW, "t3make"], flags),
            || make(&["t3make"], flags),
        );
    }
}
