//! `clew new`: a project that builds, plays and passes its own transcript.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clew_compiler::files::Files;

use crate::build::Disk;
use crate::output::{complain, harmless, print_whole};
use crate::player::play_lines;
use crate::player::unattended::test_options;
use crate::story::Story;
use crate::test::Transcript;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to make, which also names the story
    name: PathBuf,
    /// Use the copy of adv3Lite or adv3 in this folder, and not Clew's world library
    #[arg(long, value_name = "FOLDER")]
    library: Option<PathBuf>,
}

struct Template {
    source: &'static str,
    /// The project file's lines before the library's, and after the story's.
    settings: &'static str,
    resources: &'static str,
}

const WORLD: Template = Template {
    source: include_str!("world.t"),
    settings: "",
    resources: "",
};

/// Each with the name of its library file.
const LIBRARIES: [(&str, Template); 2] = [
    (
        "adv3Lite.tl",
        Template {
            source: include_str!("adv3lite.t"),
            settings: "-D LANGUAGE=english\n",
            resources: "-res GameInfo.txt\n",
        },
    ),
    (
        "adv3.tl",
        Template {
            source: include_str!("adv3.t"),
            settings: "-D LANGUAGE=en_us\n-D MESSAGESTYLE=neu\n",
            resources: "-res GameInfo.txt\n",
        },
    ),
];

const TRANSCRIPT: &str = "transcripts/first-steps.txt";
const COMMANDS: [&str; 3] = ["take lamp", "north", "inventory"];

pub fn run(arguments: &Arguments) -> ExitCode {
    let folder = harmless(&arguments.name.display().to_string());
    match create(arguments) {
        Ok(source) => {
            let advice = format!("Edit {source} there while `clew play --watch` plays it.");
            print_whole(format!("Made {folder}. {advice}\n").as_bytes())
        }
        Err(error) => {
            complain(&format!("cannot make {folder}: {error}"));
            ExitCode::FAILURE
        }
    }
}

/// Gives the name of the source file. A failure leaves nothing behind.
fn create(arguments: &Arguments) -> io::Result<String> {
    let (template, library) = match &arguments.library {
        Some(folder) => find_library(folder)?,
        None => (&WORLD, String::new()),
    };
    let folder = &arguments.name;
    let existed = folder.exists();
    let absolute = folder.canonicalize().or(std::path::absolute(folder))?;
    let name = absolute.file_name().unwrap_or_default().to_string_lossy();
    let words: Vec<_> = (name.split(|c: char| !c.is_alphanumeric()))
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() {
        return Err(io::Error::other("a story's name needs a letter or a digit"));
    }
    // A folder that only has hidden files, such as a new repository, will do. It is made first,
    // since a path such as `missing/../tale` leads nowhere until then.
    let is_taken = existed && !folder.is_dir() || {
        fs::create_dir_all(folder)?;
        !visible_entries(folder)?.is_empty()
    };
    if is_taken {
        return Err(io::Error::other(
            "it already exists, and is not an empty folder",
        ));
    }

    let stem = words.join("-").to_lowercase();
    let Template {
        source,
        settings,
        resources,
    } = template;
    let source = source
        .replace("$IFID", &fresh_ifid()?)
        .replace("$TITLE", &title(&name));
    let files = [
        (format!("{stem}.t"), source),
        (
            "Makefile.t3m".to_owned(),
            format!("-o {stem}.t3\n{settings}-lib system\n{library}-source {stem}.t\n{resources}"),
        ),
    ];
    let written = fill(folder, &files);
    if written.is_err() {
        // All that is visible in the folder is ours. The cause is what matters, if this fails too.
        for path in visible_entries(folder).unwrap_or_default() {
            let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
        if !existed {
            let _ = fs::remove_dir(folder);
        }
    }
    written.map(|()| format!("{stem}.t"))
}

fn visible_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    Ok(entries.iter().map(fs::DirEntry::path).collect())
}

fn fill(folder: &Path, files: &[(String, String)]) -> io::Result<()> {
    fs::create_dir_all(folder.join("transcripts"))?;
    for (name, text) in files {
        fs::write(folder.join(name), text)?;
    }
    // The text is the library's, so only playing can tell it.
    let story = Story::load(folder).ok_or(io::Error::other("the story does not build"))?;
    let transcript = Transcript::of(&COMMANDS.map(String::from));
    let played = play_lines(&story, transcript.commands(), test_options(&story))?;
    if played.failed || transcript.first_unplayed(&played.replies).is_some() {
        return Err(io::Error::other("the story does not play"));
    }
    fs::write(
        folder.join(TRANSCRIPT),
        transcript.rewritten(&played.replies),
    )
}

/// Gives the project file's line for the library. It may be one folder further down.
fn find_library(folder: &Path) -> io::Result<(&'static Template, String)> {
    let missing = |cause: &str| {
        let message = format!("the library folder {} {cause}", folder.display());
        io::Error::new(ErrorKind::NotFound, message)
    };
    let mut root = dunce::canonicalize(folder).map_err(|_| missing("does not exist"))?;
    if root.is_file() {
        root.pop();
    }
    let inner = Disk.list(&root).into_iter().map(|name| root.join(name));
    let mut found = Vec::new();
    for folder in [root.clone()].into_iter().chain(inner) {
        for name in Disk.list(&folder) {
            let known = LIBRARIES
                .iter()
                .find(|(file, _)| file.eq_ignore_ascii_case(&name));
            found.extend(known.map(|(_, template)| (template, folder.join(name))));
        }
        if folder == root && !found.is_empty() {
            break;
        }
    }
    match &found[..] {
        [] => Err(missing("has neither adv3Lite.tl nor adv3.tl")),
        [(template, file)] => {
            let quoted = file.display().to_string().replace('"', "\"\"");
            Ok((template, format!("-lib \"{quoted}\"\n")))
        }
        _ => Err(missing("holds several libraries; name the folder of one")),
    }
}

fn fresh_ifid() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    let uuid = uuid::Builder::from_random_bytes(bytes).into_uuid();
    Ok(format!("{uuid:X}"))
}

/// Spelled for a single-quoted string. Characters that would be markup are left out.
fn title(name: &str) -> String {
    let is_kept = |c: char| c.is_alphanumeric() || "'.,:!?()".contains(c);
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        let first = letters.next()?.to_uppercase();
        Some(first.chain(letters).collect::<String>())
    };
    let words: Vec<_> = name
        .split(|c| !is_kept(c))
        .filter_map(capitalised)
        .collect();
    words.join(" ").replace('\'', "\\'")
}
