//! `clew play`: joins a machine to a screen, a keyboard and the disk.

mod autosave;
mod builds;
mod commands;
mod expression;
mod frontend;
mod host;
mod identity;
mod inspection;
pub mod interrupt;
mod loading;
mod notes;
mod plain;
mod progress;
mod script;
mod session;
mod slots;
mod stage;
mod terminal;
mod transcript;
mod tree;
pub mod unattended;
mod update_question;
mod watch;

use std::error::Error;
use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use clew_vm::host::Environment;
use clew_vm::random::Random;
use clew_vm::{FileKind, Options, SaveError, SaveInfo, Vm};

use crate::environment::SystemEnvironment;
use crate::files::DiskFiles;
use crate::output::{complain, remark};
use crate::storage::{DataDirectory, Decision, DiskStorage};
use crate::story::Story;
use autosave::Opening;
use frontend::Frontend;
use host::Player;
use loading::{LoadOrigin, LoadOutcome, LoadRequest};
use plain::Plain;
use session::{Ending, Session};
use stage::Stage;
pub use unattended::play_lines;
use watch::Watch;

#[derive(clap::Args)]
pub struct Arguments {
    /// An image (.t3 or Blorb), or a source file, project file or project folder to build first
    #[arg(default_value = ".")]
    story: PathBuf,
    /// Build again whenever a source file is saved, and repeat the last command in the new build
    #[arg(long)]
    watch: bool,
    /// Write linear text without styles or paging, as when input or output is not a terminal
    #[arg(long)]
    plain: bool,
    /// In plain text, repeat each line of input
    #[arg(long)]
    echo: bool,
    /// Take input from a command script or an event script until it ends
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Store each prompt as it is reached, which is the default on a terminal
    #[arg(long)]
    autosave: bool,
    /// Continue the last game without asking; implies --autosave
    #[arg(long = "continue", conflicts_with = "new")]
    resume: bool,
    /// Start a new game without asking; the last one is kept as a slot
    #[arg(long)]
    new: bool,
    /// Start from the file of a slot or a saved game; implies --new
    #[arg(long, value_name = "FILE", conflicts_with = "resume")]
    restore: Option<PathBuf>,
    /// Fix the random generator, so that the same input gives the same game
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Keep each story's data under this folder, and not in the user's data folder
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Share the data of the story that has this one's IFID under another title, from now on
    #[arg(long)]
    same_story: bool,
    /// Let the story read, change and delete any file in this directory
    #[arg(long, value_name = "DIR")]
    allow: Vec<PathBuf>,
    /// Passed to the story; put `--` first if one starts with a hyphen
    arguments: Vec<String>,
}

pub fn run(arguments: &Arguments) -> ExitCode {
    interrupt::ignore_file_size_signal();
    let played = if arguments.watch {
        Watch::start(&arguments.story)
            .and_then(|(story, watch)| play(story, Some(watch), arguments))
    } else {
        let Some(story) = Story::load(&arguments.story) else {
            return ExitCode::FAILURE;
        };
        play(story, None, arguments)
    };
    interrupt::report_exit_error();
    match played {
        Ok(ending) => {
            ending.failure.iter().for_each(|failure| complain(failure));
            ExitCode::from(ending.status)
        }
        Err(message) => {
            complain(&message);
            ExitCode::FAILURE
        }
    }
}

/// The terminal is as it was found by the time this returns.
fn play(
    mut story: Story,
    mut watch: Option<Watch>,
    arguments: &Arguments,
) -> Result<Ending, String> {
    interrupt::catch_file_size_signal();
    let decision = arguments.same_story.then_some(Decision::SameStory);
    let can_ask = is_on_terminal() && arguments.replay.is_none();
    let data_directory = DataDirectory::find_root(arguments.data_dir.as_deref())
        .map(|root| identity::open_data_directory(&mut story, &root, decision, can_ask))
        .transpose()?
        .map(Rc::new);
    if let Some(watch) = &mut watch {
        watch.data_directory = data_directory.clone();
    }
    let data_folder = data_directory.as_ref().map(|it| it.path.clone());
    let sources = story.own_sources();
    // Without its directory, which saves would disclose.
    let name = arguments.story.file_name().unwrap_or(".".as_ref());
    let name = name.to_string_lossy().into_owned();
    let mut environment = SystemEnvironment::new(arguments.seed);
    let options = Options {
        arguments: [name]
            .into_iter()
            .chain(arguments.arguments.clone())
            .collect(),
        story: story.identity.clone(),
        random: match arguments.seed {
            Some(0) => Random::unseeded(),
            _ => Random::seeded(&environment.entropy()),
        },
        ..Options::default()
    };
    let mut files = DiskFiles::new(&story.folder, data_folder.as_deref())
        .map_err(|error| format!("cannot use the story's folder or its data folder: {error}"))?;
    for folder in &arguments.allow {
        files
            .allow_folder(folder)
            .map_err(|error| format!("{}: {error}", folder.display()))?;
    }
    let cannot_restore = |cause: &dyn Display| {
        let path = arguments.restore.clone().unwrap_or_default();
        format!("cannot read the saved game {}: {cause}", path.display())
    };
    let start = (arguments.restore.as_ref()).map(|path| Start::read(path, &mut files));
    let start = start.transpose().map_err(|error| cannot_restore(&error))?;
    let cleanup = DiskStorage::new(data_folder.as_deref()).spawn_cleanup(&story.folder);
    // Plain until the story has loaded, so that a refusal leaves the screen alone.
    let mut stage = Stage::new(Box::new(Plain::new(arguments.echo)));
    if let Some(path) = &arguments.replay {
        let script = std::fs::read(path)
            .map_err(|error| format!("cannot read the script {}: {error}", path.display()))?;
        if !stage.replay(&script) {
            let name = path.display();
            remark(&format!(
                "warning: {name} has no commands; each is a line that starts with `>`"
            ));
        }
    }
    let mut player = Player {
        progress: Default::default(),
        symbols: story.symbols,
        stage,
        files,
        storage: DiskStorage::new(data_folder.as_deref()),
        environment,
    };
    player.set_program(story.program);
    let vm = Vm::new(story.image, Box::new(player), options)
        .map_err(|error| format!("{}: {error}", arguments.story.display()))?;
    interrupt::watch(vm.interrupt_flag());
    let mut session = Session::new(vm);
    (session.sources, session.watch) = (sources, watch);
    if !arguments.plain
        && let Some(terminal) = open_terminal(data_folder.as_deref())
    {
        session.stage().frontend = terminal;
    }
    let is_loaded = match start.map(|start| start.load(&mut session)).transpose() {
        Ok(Some(LoadOutcome::Cancelled)) => {
            session.finish();
            return Err("nothing was restored".into());
        }
        Ok(outcome) => matches!(outcome, Some(LoadOutcome::Loaded(_))),
        Err(error) => {
            session.finish();
            return Err(cannot_restore(&error));
        }
    };
    let opening = match (
        arguments.resume,
        arguments.new || arguments.restore.is_some(),
    ) {
        (true, _) => Opening::Continue,
        (_, true) => Opening::New,
        _ => Opening::Ask,
    };
    let autosaves = arguments.autosave || arguments.resume || session.is_interactive();
    if autosaves && !session.begin_autosave(opening) {
        return Ok(session.finish());
    }
    if is_loaded {
        session.recap_load("Restored.");
    }
    let ending = session.play();
    session.vm.leak();
    let _ = cleanup.map(|thread| thread.join());
    Ok(ending)
}

/// What `--restore` names.
struct Start {
    bytes: Vec<u8>,
    /// Set for a `saveGame` file, which only the story can restore. `None` for a slot.
    saved_game_name: Option<String>,
}

impl Start {
    fn read(path: &Path, files: &mut DiskFiles) -> Result<Self, Box<dyn Error>> {
        let bytes = std::fs::read(path)?;
        let saved_game_name = match SaveInfo::read(&bytes)?.0 {
            FileKind::Game => Some(admit_saved_game(path, files)?),
            _ => None,
        };
        Ok(Self {
            bytes,
            saved_game_name,
        })
    }

    fn load(self, session: &mut Session) -> Result<LoadOutcome, SaveError> {
        session.confirm_foreign_save(&self.bytes)?;
        session.load_save(&LoadRequest {
            bytes: &self.bytes,
            origin: LoadOrigin::Restore,
            file_name: self.saved_game_name,
        })
    }
}

/// Lets the story read the file at `path`, and returns the name that it must use.
fn admit_saved_game(path: &Path, files: &mut DiskFiles) -> io::Result<String> {
    files.grant_chosen_file(dunce::canonicalize(path)?)
}

fn is_on_terminal() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

fn open_terminal(data_folder: Option<&Path>) -> Option<Box<dyn Frontend>> {
    // Windows consoles have no such variable.
    let capable = std::env::var("TERM").map_or(cfg!(windows), |name| {
        !matches!(&*name, "" | "dumb" | "emacs")
    });
    if !capable || !is_on_terminal() {
        return None;
    }
    Some(Box::new(terminal::Terminal::open(data_folder).ok()?))
}
