//! Plays given lines and captures the text, leaving no trace on the disk.

use std::cell::RefCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;
use std::{fs, io, vec};

use clew_vm::console::{Answer, Console, Layout, Piece, Sink, Style};
use clew_vm::random::Random;
use clew_vm::{Failure, Options, Vm};

use super::frontend::Frontend;
use super::host::Player;
use super::plain::WIDTH;
use super::session::{INTERRUPTED_STATUS, Session};
use super::stage::Stage;
use super::transcript::without_prompt;
use crate::environment::SystemEnvironment;
use crate::files::{DiskFiles, has_hidden_name};
use crate::storage::{DiskStorage, TemporaryDirectory};
use crate::story::Story;

/// A story that wants this many keys in a row is in a menu, and spaces will not get it out.
pub const MOST_KEYS: usize = 200;

/// A turn that takes more calls and loop turns than this is taken to be endless.
pub const MOST_STEPS: u64 = 200_000_000;

/// The bytes of the files beside a story that it gets copies of.
const MOST_COPIED: u64 = 64 << 20;

/// What adv3 prints before an exception that is no `RuntimeError`.
const UNHANDLED: &str = "[Unhandled exception:";

pub struct Playthrough {
    /// The opening text, then the reply to each line that the story asked for.
    pub replies: Vec<String>,
    /// Whether a turn failed. The cause has gone to standard error.
    pub failed: bool,
    /// Whether that was for taking too many steps.
    pub is_endless: bool,
    /// The code that ran, if the options asked for coverage.
    pub reached: Vec<Range<u32>>,
}

/// Chance is that of `--seed 0`.
pub fn test_options(story: &Story) -> Options {
    Options {
        arguments: vec![story.identity.title.clone()],
        story: story.identity.clone(),
        random: Random::unseeded(),
        step_limit: Some(MOST_STEPS),
        note_errors: true,
        ..Options::default()
    }
}

/// The same story and lines always give the same text: the clock is fixed, and the story starts
/// with no saves, among copies of the files beside it.
pub fn play_lines(story: &Story, lines: Vec<String>, options: Options) -> io::Result<Playthrough> {
    let scratch = Scratch::beside(story)?;
    let replies = Rc::<RefCell<Vec<String>>>::default();
    let typist = Typist {
        layout: Layout::plain(String::new(), WIDTH),
        lines: lines.into_iter(),
        replies: Rc::clone(&replies),
        keys_in_a_row: 0,
        has_ended: false,
    };
    let player = Player {
        files: scratch.files()?,
        storage: DiskStorage::new(Some(&scratch.data_folder())),
        stage: Stage::new(Box::new(typist)),
        environment: SystemEnvironment::repeatable(),
        progress: Default::default(),
        symbols: story.symbols.clone(),
    };
    let vm = Vm::new(story.image.clone(), Box::new(player), options)
        .map_err(|error| io::Error::other(error.to_string()))?;
    let mut session = Session::new(vm);
    session.sources = story.own_sources();
    let ending = session.play();
    let replies = replies.take();
    let printed = printed_error(session.vm.take_errors(), &replies.concat());
    let failure = ending.failure.or(printed.filter(|_| ending.status == 0));
    if let Some(failure) = &failure {
        crate::output::complain(failure);
    }
    Ok(Playthrough {
        replies,
        failed: ending.status != 0 || failure.is_some(),
        is_endless: ending.status == INTERRUPTED_STATUS,
        reached: session.vm.take_reached(),
    })
}

/// An error that the story caught only to print it. One that it caught in silence is its own affair.
pub fn printed_error(thrown: Vec<Failure>, text: &str) -> Option<Failure> {
    let spaced = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_printed = |error: &Failure| {
        !error.message.is_empty() && spaced(text).contains(&spaced(&error.message))
    };
    thrown.into_iter().find(is_printed).or_else(|| {
        let (cause, _) = text.split_once(UNHANDLED)?.1.split_once(']')?;
        Some(Failure {
            message: format!("unhandled exception: {}", spaced(cause)),
            ..Failure::default()
        })
    })
}

/// A temporary home for a story, with copies of the files beside it.
pub struct Scratch(TemporaryDirectory);

impl Scratch {
    pub fn beside(story: &Story) -> io::Result<Self> {
        let scratch = Self(TemporaryDirectory::create()?);
        copy_files(&story.folder, &scratch.story_folder())?;
        Ok(scratch)
    }

    pub fn files(&self) -> io::Result<DiskFiles> {
        let mut files = DiskFiles::new(&self.story_folder(), Some(&self.data_folder()))?;
        files.confine_to(self.0.path())?;
        Ok(files)
    }

    fn story_folder(&self) -> PathBuf {
        self.0.path().join("story")
    }

    fn data_folder(&self) -> PathBuf {
        self.0.path().join("data")
    }
}

/// A story may lie among a user's downloads. So the smallest files come first, up to a limit, and
/// one that is hidden or cannot be read is left out.
fn copy_files(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir(to)?;
    let sized = |entry: fs::DirEntry| {
        let file = fs::metadata(entry.path())
            .ok()
            .filter(|file| file.is_file() && !has_hidden_name(&entry.path()))?;
        Some((file.len(), entry.file_name()))
    };
    let mut files: Vec<_> = fs::read_dir(from)?.flatten().filter_map(sized).collect();
    files.sort();
    let mut room = MOST_COPIED;
    for (size, name) in files {
        let Some(left) = room.checked_sub(size) else {
            break;
        };
        room = left;
        if let Ok(mut original) = fs::File::open(from.join(&name)) {
            io::copy(&mut original, &mut fs::File::create(to.join(&name))?)?;
        }
    }
    Ok(())
}

struct Typist {
    layout: Layout<String>,
    lines: vec::IntoIter<String>,
    replies: Rc<RefCell<Vec<String>>>,
    keys_in_a_row: usize,
    /// What a story says about the end of its input is no part of a transcript.
    has_ended: bool,
}

impl Typist {
    fn keep_reply(&mut self) {
        self.layout.flush_for_input();
        let page = std::mem::take(&mut self.layout.page);
        self.layout.restart_line();
        if !self.has_ended {
            self.replies.borrow_mut().push(without_prompt(&page));
        }
    }
}

impl Sink for Typist {
    fn put(&mut self, piece: &Piece<'_>) {
        self.layout.put(piece);
    }
}

impl Frontend for Typist {
    fn is_interactive(&self) -> bool {
        false
    }

    fn flush(&mut self) {}

    fn read_line(&mut self, _console: &Console, timeout: Option<Duration>) -> Answer {
        if timeout.is_some() {
            return Answer::NoTimeout;
        }
        self.keep_reply();
        self.keys_in_a_row = 0;
        let line = self.lines.next();
        self.has_ended = line.is_none();
        line.map_or(Answer::EndOfInput, Answer::Line)
    }

    fn read_command(&mut self, console: &Console) -> String {
        self.read_reply(console).unwrap_or_default()
    }

    fn read_key(&mut self, _console: &Console, _timeout: Option<Duration>) -> Answer {
        self.keys_in_a_row += 1;
        match self.has_ended || self.keys_in_a_row > MOST_KEYS {
            true => Answer::EndOfInput,
            false => Answer::Key(" ".into()),
        }
    }

    fn pause(&mut self, _console: &Console) {
        self.put(&Piece::EndLine);
    }

    fn delay(&mut self, _console: &Console, _time: Duration) {}

    fn echo(&mut self, line: &str) {
        self.put_literal(line, Style::default());
        self.put(&Piece::Newlines(1));
    }

    fn finish(&mut self, _console: &Console) {
        self.keep_reply();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_files_are_copied_and_a_huge_one_is_not() {
        let root = tempfile::TempDir::new().unwrap();
        let (from, to) = (root.path(), root.path().join("copies"));
        let huge = fs::File::create(from.join("film")).unwrap();
        huge.set_len(MOST_COPIED).unwrap();
        fs::write(from.join("words"), "plugh").unwrap();
        copy_files(from, &to).unwrap();
        assert_eq!(fs::read(to.join("words")).unwrap(), b"plugh");
        assert_eq!(fs::read_dir(to).unwrap().count(), 1);
    }
}
