//! A story that is played in memory.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use clew_compiler::run_time::DynamicCompiler;
use clew_image::Image;
use clew_vm::console::{Answer, Layout, Request, Screen};
use clew_vm::host::{
    Access, Appender, FileError, FileInfo, FileResult, Files, MemoryStorage, Place,
    RunTimeCompiler, Storage,
};
use clew_vm::{Halt, Host, JournalEntry, Options, Story, Vm};

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The image of a source file or a project. A `// modules:` line names system modules to link.
pub fn build(source: &Path) -> Vec<u8> {
    let scratch = tempfile::tempdir().unwrap();
    let text = std::fs::read_to_string(source).unwrap_or_default();
    let modules = text
        .lines()
        .find_map(|line| line.strip_prefix("// modules:"));
    let built = Command::new(env!("CARGO_BIN_EXE_clew"))
        .args(["build", "-o", "story.t3"])
        .arg(source)
        .args(modules.unwrap_or_default().split_whitespace())
        .current_dir(&scratch)
        .output()
        .unwrap();
    assert!(
        built.status.success(),
        "{}",
        String::from_utf8_lossy(&built.stderr)
    );
    std::fs::read(scratch.path().join("story.t3")).unwrap()
}

/// What outlasts a process.
#[derive(Clone, Default)]
pub struct Disk {
    pub storage: MemoryStorage,
    pub files: HashMap<String, Vec<u8>>,
    pub journal: Vec<u8>,
}

struct World {
    page: Layout<String>,
    disk: Disk,
}

pub struct Game {
    pub vm: Vm,
    /// `None` once the story has ended or failed.
    pub request: Option<Request>,
}

impl Game {
    /// Nothing runs until `run` is called.
    pub fn new(image: &[u8], disk: Disk, options: &Options) -> Game {
        Game::named("story", image, disk, options)
    }

    pub fn named(name: &str, bytes: &[u8], disk: Disk, options: &Options) -> Game {
        let image = Image::read(bytes).unwrap();
        let options = Options {
            story: Story::identify(bytes, &image, name),
            ..options.clone()
        };
        let page = Layout::unwrapped(String::new());
        let vm = Vm::new(image, Box::new(World { page, disk }), options).unwrap();
        Game { vm, request: None }
    }

    fn world(&mut self) -> &mut World {
        self.vm.host_mut().unwrap()
    }

    pub fn disk(&mut self) -> &mut Disk {
        &mut self.world().disk
    }

    /// The words that the story prints before it next waits, then any failure.
    pub fn run(&mut self) -> String {
        let (request, failure) = loop {
            match self.vm.run() {
                Halt::Waiting(Request::More | Request::Delay(_)) => {
                    self.vm.answer(Answer::Done).unwrap()
                }
                Halt::Waiting(request) => break (Some(request), String::new()),
                Halt::Moved(_) => {}
                Halt::Finished => break (None, String::new()),
                Halt::Failed(failure) => break (None, format!(" failed: {failure}")),
            }
        };
        self.request = request;
        let page = std::mem::replace(&mut self.world().page, Layout::unwrapped(String::new()));
        let text = page.finish() + &failure;
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn answer(&mut self, answer: Answer) -> String {
        match self.vm.answer(answer) {
            Ok(()) => self.run(),
            Err(refusal) => refusal.to_string(),
        }
    }

    pub fn enter(&mut self, line: &str) -> String {
        self.answer(Answer::Line(line.into()))
    }

    pub fn autosave(&mut self) {
        match self.vm.autosave().unwrap() {
            Some(JournalEntry::Append(bytes)) => self.disk().journal.extend(bytes),
            Some(JournalEntry::Replace(bytes)) => self.disk().journal = bytes,
            None => {}
        }
    }

    /// Loads a slot or an autosave, and gives what the story says to that.
    pub fn load(&mut self, file: &[u8]) -> String {
        self.vm.load_slot(file).unwrap();
        self.run()
    }
}

impl Host for World {
    fn screen(&mut self) -> &mut dyn Screen {
        &mut self.page
    }

    fn files(&mut self) -> Option<&mut dyn Files> {
        Some(&mut self.disk)
    }

    fn storage(&mut self) -> Option<&mut dyn Storage> {
        Some(&mut self.disk.storage)
    }

    fn compiler(&self) -> Option<&'static dyn RunTimeCompiler> {
        Some(&DynamicCompiler)
    }
}

macro_rules! refused {
    ($($name:ident($($parameter:ty),*) -> $result:ty;)*) => {$(
        fn $name(&mut self, $(_: $parameter),*) -> FileResult<$result> {
            Err(FileError::NotFound)
        }
    )*};
}

/// Only whole files, which is what saved games are.
impl Files for Disk {
    fn read_whole(&mut self, place: &Place) -> FileResult<Vec<u8>> {
        let Place::Path(name) = place else {
            return Err(FileError::NotFound);
        };
        self.files.get(name).cloned().ok_or(FileError::NotFound)
    }

    fn replace(&mut self, place: &Place, contents: &[u8]) -> FileResult<()> {
        let Place::Path(name) = place else {
            return Err(FileError::Failed);
        };
        self.files.insert(name.clone(), contents.into());
        Ok(())
    }

    fn close(&mut self, _: &Place) {}

    refused! {
        open(&Place, Access) -> ();
        read(&Place, u64, usize) -> Vec<u8>;
        write(&Place, Option<u64>, &[u8]) -> u64;
        get_size(&Place) -> u64;
        open_log(&Place, bool) -> Appender;
        delete(&Place) -> ();
        rename(&Place, &Place) -> ();
        create_folder(&Place, bool) -> ();
        remove_folder(&Place, bool) -> ();
        list(&Place) -> Vec<String>;
        info(&Place, bool) -> FileInfo;
        absolute_path(&Place) -> String;
        new_temporary() -> u32;
    }
}
