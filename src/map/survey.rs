//! Starts a story unseen, and asks it for its rooms and exits.

use std::collections::HashMap;
use std::sync::Arc;

use clew_compiler::run_time::DynamicCompiler;
use clew_vm::console::{Answer, Request, Screen};
use clew_vm::host::{Environment, Files, MemoryStorage, RunTimeCompiler, Storage};
use clew_vm::{Halt, Host, Options, Symbols, Vm};

use super::graph::{Certainty, Exit, Room};
use crate::environment::SystemEnvironment;
use crate::files::DiskFiles;
use crate::output::without_markup;
use crate::story::Story;

/// Each library's part of the survey, with a name that only that library defines.
const LIBRARIES: [(&str, &str); 3] = [
    ("drawMap", include_str!("world.t")),
    ("RoomAutoConnector", include_str!("adv3.t")),
    ("nonTravel", include_str!("adv3lite.t")),
];

/// adv3Lite's stand-ins for a destination that is not known.
const PLACEHOLDERS: [&str; 2] = ["unknownDest_", "varDest_"];

const MOST_STEPS: u64 = 1 << 30;
const MOST_QUESTIONS: usize = 1000;

pub fn take(story: Story) -> Result<(Vec<Room>, Vec<Exit>), String> {
    let symbols = story.symbols.clone();
    let symbols = symbols.ok_or("a release image has no names; give the story's source")?;
    let defines = |name| symbols.globals.iter().any(|symbol| symbol.name == name);
    let library = LIBRARIES
        .into_iter()
        .find(|&(name, _)| defines(name) && defines("Room"));
    let (_, library) = library.ok_or("it uses neither world.h, adv3Lite nor adv3")?;

    let scratch =
        crate::storage::TemporaryDirectory::create().map_err(|error| error.to_string())?;
    let host = Surveyor {
        screen: (),
        files: DiskFiles::new(scratch.path(), Some(scratch.path())).ok(),
        storage: MemoryStorage::default(),
        environment: SystemEnvironment::repeatable(),
        symbols,
    };
    let options = Options {
        story: story.identity,
        step_limit: Some(MOST_STEPS),
        ..Options::default()
    };
    let mut vm =
        Vm::new(story.image, Box::new(host), options).map_err(|error| error.to_string())?;
    run_to_prompt(&mut vm)?;
    let rows = vm.tabulate(&include_str!("survey.t").replace("$LIBRARY", library));
    read(&rows.map_err(|failure| failure.to_string())?)
}

fn run_to_prompt(vm: &mut Vm) -> Result<(), String> {
    let mut keys = 0;
    for _ in 0..MOST_QUESTIONS {
        let answer = match vm.run() {
            Halt::Waiting(request) if request.is_line() => return Ok(()),
            // A menu that spaces do not leave is as far as the story will go.
            Halt::Waiting(request) if request.is_key() && keys == MOST_QUESTIONS / 10 => {
                return Ok(());
            }
            Halt::Waiting(request) if request.is_key() => {
                keys += 1;
                Answer::Key(" ".into())
            }
            Halt::Waiting(Request::Dialog(dialog)) => Answer::Button(dialog.default.max(1)),
            Halt::Waiting(Request::File(_)) => Answer::Cancelled,
            Halt::Waiting(_) => Answer::Done,
            Halt::Moved(_) => continue,
            Halt::Finished => break,
            Halt::Failed(failure) => return Err(format!("it fails as it starts: {failure}")),
        };
        vm.answer(answer).map_err(|refusal| refusal.to_string())?;
    }
    Err("it never asks for a command".into())
}

fn read(rows: &[Vec<String>]) -> Result<(Vec<Room>, Vec<Exit>), String> {
    let (mut rooms, mut numbers) = (Vec::new(), HashMap::new());
    for row in rows {
        if let [kind, id, title, is_start] = &row[..]
            && kind == "room"
            && !PLACEHOLDERS.contains(&id.as_str())
        {
            numbers.insert(id, rooms.len());
            let title = Some(without_markup(title)).filter(|title| !title.is_empty());
            rooms.push(Room {
                title: title.unwrap_or_else(|| id.clone()),
                id: id.clone(),
                is_start: is_start == "true",
            });
        }
    }
    let exit = |row: &Vec<String>| {
        let [_, from, to, property, word, door, certainty] = &row[..] else {
            return None;
        };
        Some(Exit {
            from: *numbers.get(from)?,
            to: *numbers.get(to)?,
            property: property.trim_start_matches('&').to_owned(),
            word: without_markup(word),
            door: Some(without_markup(door)).filter(|door| !door.is_empty()),
            certainty: match certainty.as_str() {
                "found" => Certainty::Found,
                "named" => Certainty::Named,
                _ => Certainty::Spare,
            },
        })
    };
    let exits = rows.iter().filter_map(exit).collect();
    match rooms.is_empty() {
        true => Err("it has no rooms".into()),
        false => Ok((rooms, exits)),
    }
}

struct Surveyor {
    screen: (),
    files: Option<DiskFiles>,
    storage: MemoryStorage,
    environment: SystemEnvironment,
    symbols: Arc<Symbols>,
}

impl Host for Surveyor {
    fn screen(&mut self) -> &mut dyn Screen {
        &mut self.screen
    }

    fn files(&mut self) -> Option<&mut dyn Files> {
        Some(self.files.as_mut()?)
    }

    fn storage(&mut self) -> Option<&mut dyn Storage> {
        Some(&mut self.storage)
    }

    fn environment(&mut self) -> Option<&mut dyn Environment> {
        Some(&mut self.environment)
    }

    fn compiler(&self) -> Option<&'static dyn RunTimeCompiler> {
        Some(&DynamicCompiler)
    }

    fn symbols(&self) -> Option<Arc<Symbols>> {
        Some(self.symbols.clone())
    }
}
