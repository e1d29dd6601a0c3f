//! Time and peak memory as each kind of job grows tenfold. See `docs/performance.md`.

#[path = "support/rooms.rs"]
mod rooms;
mod support;

use std::fmt::Write;
use std::fs;
use std::path::Path;

use support::{BUILD, PLAY, arguments, median, run};

const RUNS: usize = 3;

/// A name, the smaller size, the command, and the source and script for a size.
type Job = (
    &'static str,
    usize,
    &'static [&'static str],
    fn(usize) -> (String, String),
);

const JOBS: &[Job] = &[
    ("build: classes", 500, BUILD, |count| {
        (classes(count), String::new())
    }),
    ("build: rooms of ten things", 300, BUILD, |count| {
        (rooms::source(count), String::new())
    }),
    ("1,000 turns: rooms", 300, PLAY, |count| {
        (rooms::source(count), rooms::ROUND.repeat(100))
    }),
    ("play: turns", 3000, PLAY, |count| {
        (rooms::source(10), rooms::ROUND.repeat(count / 10))
    }),
    ("strings: characters", 200_000, PLAY, |count| {
        (sized(STRINGS, count), String::new())
    }),
    ("collections: elements", 50_000, PLAY, |count| {
        (sized(COLLECTIONS, count), String::new())
    }),
];

const STRINGS: &str = "
    local buffer = new StringBuffer(), sum = 0;
    for (local i in 1..SIZE / 10) buffer.append('žlutý kůň' + i % 10);
    local text = toString(buffer);
    for (local i in 1..text.length()) sum += text.toUnicode(i) % 3;
    for (local at = text.find('7'); at != nil; at = text.find('7', at + 1)) ++sum;
    for (local hit = rexSearch('<digit>', text); hit != nil; hit = rexSearch('<digit>', text, hit[1] + 1)) ++sum;
    sum += text.toUpper().split(' ').join('_').findReplace(R'<digit>', '[%*]').length();
    \"<<text>> <<sum>>\";";

const COLLECTIONS: &str = "
    local things = Vector.generate({i: object { size = i * 997 % 100003 }}, SIZE), table = new LookupTable();
    foreach (local thing in things) table['key' + thing.size] = thing;
    savepoint();
    foreach (local thing in things) ++thing.size;
    undo();
    local sizes = things.mapAll({thing: thing.size}).toList();
    \"<<(sizes.sort().getUnique() - sizes.subset({size: size % 2})).length()>>\";";

fn main() {
    if let [flag, command @ ..] = &arguments()[..]
        && flag == "--measure"
    {
        return measure(command);
    }
    let this = std::env::current_exe().expect("this program's path");
    let this = this.to_str().expect("a path in UTF-8");
    for &(name, size, command, make) in JOBS {
        let [small, large] = [size, size * 10].map(|size| {
            let (scratch, (source, script)) = (tempfile::tempdir().unwrap(), make(size));
            fs::write(scratch.path().join("story.t"), source).unwrap();
            fs::write(scratch.path().join("script.txt"), script).unwrap();
            run(scratch.path(), BUILD);
            let time = median((0..RUNS).map(|_| run(scratch.path(), command).0).collect());
            let (_, peak) = run(scratch.path(), &[&[this, "--measure"], command].concat());
            (time, peak.trim().parse::<f64>().unwrap_or(f64::NAN))
        });
        println!(
            "{name:28} {size:7}: {:6.0?} {:4.0} MB   ten times: {:6.0?} {:4.0} MB   {:4.1}x {:4.1}x",
            small.0,
            small.1,
            large.0,
            large.1,
            large.0.div_duration_f64(small.0),
            large.1 / small.1
        );
    }
}

/// Prints a command's peak memory. The system tells only the most that any child has taken, so each
/// needs a parent of its own.
fn measure(command: &[String]) {
    run(
        Path::new("."),
        &Vec::from_iter(command.iter().map(String::as_str)),
    );
    #[cfg(target_os = "linux")]
    if let Ok(usage) = nix::sys::resource::getrusage(nix::sys::resource::UsageWho::RUSAGE_CHILDREN)
    {
        println!("{}", usage.max_rss() >> 10);
    }
}

fn sized(body: &str, size: usize) -> String {
    format!(
        "#charset \"utf-8\"\n#include <tads.h>\n#include <strbuf.h>\n#define SIZE {size}\nmain(args) {{ {body} }}\n"
    )
}

/// Each class has its own properties, methods and strings, and inherits from an earlier one.
fn classes(count: usize) -> String {
    let mut source = String::from("#include <tads.h>\nmain(args) { }\nclass C0: object;\n");
    for n in 1..=count {
        writeln!(
            source,
            "class C{n}: C{} size{n} = {n} name = 'class {n}'",
            n / 3
        )
        .unwrap();
        for method in 0..8 {
            writeln!(
                source,
                "    act{method}(list) {{ foreach (local x in list) if (x.size{n} > {method}) \"<<name>> {n}.{method}\";\n        return list.subset({{x: x != self}}) + inherited(list); }}"
            )
            .unwrap();
        }
        source.push_str(";\n");
    }
    source
}
