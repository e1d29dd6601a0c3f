//! Saving, restoring and managing slots, and the same list for the story's own SAVE and RESTORE.

use std::cmp::Reverse;
use std::io::ErrorKind;
use std::path::Path;

use clew_vm::console::{Answer, Block, FileRequest, Piece, Sink, Style};
use clew_vm::host::Storage;
use clew_vm::{FileKind, SaveInfo};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::commands::{Obeyed, Outcome};
use super::loading::{LoadOrigin, LoadRequest};
use super::notes::{counted, shortened};
use super::session::Session;
use crate::storage::{DiskStorage, TrashCause};

/// How much of a save's last turn the list shows, in characters.
const EXCERPT_LENGTH: usize = 110;

/// How many names in the trash a notice lists.
const MAX_LISTED_NAMES: usize = 20;

struct Save {
    name: String,
    /// Or why it cannot be read.
    details: Result<(FileKind, SaveInfo), String>,
}

impl Session {
    pub fn storage(&mut self) -> &mut DiskStorage {
        &mut self.player().storage
    }

    pub fn save(&mut self, argument: &str) -> Obeyed {
        let mut name = match argument {
            "" => self.name_for_turn(),
            _ => unquoted(argument).to_owned(),
        };
        let failed = format!("Could not save \"{name}\"");
        let bytes = self.vm.save_slot(None);
        let bytes = bytes.map_err(|error| format!("{failed}: {error}."))?;
        let mut has_replaced = false;
        let written = match argument {
            "" => (self.storage().write_unused_slot(&name, &bytes)).map(|unused| name = unused),
            _ => match self.storage().write_new_slot(&name, &bytes) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    self.allow_replacing(&name)?;
                    has_replaced = true;
                    (self.storage()).overwrite_slot(&name, &bytes, TrashCause::Player)
                }
                written => written,
            },
        };
        written.map_err(|error| format!("{failed}: {error}."))?;
        self.mark_prompt_saved();
        self.note(format!("Saved \"{name}\"."));
        self.mention_undelete(has_replaced);
        Ok(Outcome::Stayed)
    }

    pub fn restore(&mut self, argument: &str) -> Obeyed {
        let name = match argument {
            "" => {
                let saves = self.saves()?;
                let newest = saves.iter().position(|save| save.details.is_ok());
                self.choose_from(&saves, newest)?
            }
            _ if self.storage().has_slot(unquoted(argument)) => unquoted(argument).to_owned(),
            _ => named(&self.saves()?, argument),
        };
        // A script that the story started must not reach files outside the story's own.
        let is_path = !self.storage().has_slot(&name)
            && self.stage().speaks_for_player()
            && Path::new(&name).is_file();
        match is_path {
            true => self.load_file(Path::new(&name), name.clone()),
            false => self.load(name),
        }
    }

    pub fn list_saves(&mut self, _: &str) -> Obeyed {
        let saves = self.saves()?;
        if saves.is_empty() {
            return Err("There are no saves yet.".into());
        }
        self.show_saves(&saves);
        Ok(Outcome::Stayed)
    }

    /// Either name may hold spaces, since the old one is known to exist.
    pub fn rename(&mut self, argument: &str) -> Obeyed {
        let splits = argument
            .rmatch_indices(' ')
            .map(|(at, _)| argument.split_at(at));
        let (old, new) = splits
            .map(|(old, new)| (unquoted(old), unquoted(new)))
            .find(|(old, _)| self.storage().has_slot(old))
            .ok_or("Type it as /rename OLD NEW, where OLD is one of the /saves.")?;
        let mut has_replaced = false;
        if old != new {
            let moved = match self.storage().rename_slot(old, new) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    self.allow_replacing(new)?;
                    has_replaced = true;
                    self.storage().replace_slot(old, new)
                }
                moved => moved,
            };
            moved.map_err(|error| format!("Could not rename \"{old}\": {error}."))?;
        }
        self.note(format!("Renamed \"{old}\" to \"{new}\"."));
        self.mention_undelete(has_replaced);
        Ok(Outcome::Stayed)
    }

    pub fn delete(&mut self, argument: &str) -> Obeyed {
        let name = unquoted(argument);
        let deleted = self.storage().move_to_trash(name, TrashCause::Player);
        deleted.map_err(|error| complaint("delete", name, &error))?;
        self.note(format!("Deleted \"{name}\"."));
        self.note("/undelete takes it back.");
        Ok(Outcome::Stayed)
    }

    pub fn undelete_slot(&mut self, argument: &str) -> Obeyed {
        let name = (!argument.is_empty()).then(|| unquoted(argument));
        let failed = |error| format!("Could not undelete: {error}.");
        let names = self.storage().list_trashed_names().map_err(failed)?;
        if names.is_empty() {
            return Err("The trash is empty.".into());
        }
        if let Some(name) = name.filter(|&name| !names.iter().any(|other| other == name)) {
            let quote = |name: &String| format!("\"{}\"", shortened(name, 60));
            let mut listed: Vec<_> = names.iter().take(MAX_LISTED_NAMES).map(quote).collect();
            listed.extend((names.len() > MAX_LISTED_NAMES).then(|| "…".into()));
            let listed = listed.join(", ");
            return Err(format!("The trash has no slot \"{name}\". It has {listed}.").into());
        }
        let slot = self.storage().undelete_slot(name).map_err(failed)?;
        self.note(format!("Undeleted \"{}\".", slot.name));
        if let Some(new_name) = slot.displaced_to {
            self.note(format!("The slot that had its name is now \"{new_name}\"."));
        }
        Ok(Outcome::Stayed)
    }

    fn mention_undelete(&mut self, has_replaced: bool) {
        if has_replaced {
            self.note("/undelete takes back the replaced slot.");
        }
    }

    /// Answers the file prompt of the story's own SAVE or RESTORE.
    pub fn choose_save_for_story(&mut self, request: &FileRequest) -> Outcome {
        let chosen = match request.writing {
            true => self.choose_file_to_write(),
            false => self.choose_file_to_read(),
        };
        match self.settle(chosen) {
            Outcome::Stayed => Outcome::Answer(Answer::Cancelled),
            outcome => outcome,
        }
    }

    fn choose_file_to_write(&mut self) -> Obeyed {
        let (saves, wanted) = (self.saves()?, self.name_for_turn());
        let fresh = self.storage().unused_name(&wanted);
        self.show_saves(&saves);
        let name = match self.ask_player(&format!("Save as (Enter for \"{fresh}\") >")) {
            None => return Ok(Outcome::Stayed),
            Some(reply) if reply.is_empty() => fresh,
            Some(reply) => named(&saves, &reply),
        };
        self.allow_replacing(&name)?;
        let is_replacing = self.storage().has_slot(&name);
        self.mention_undelete(is_replacing);
        let path = self.storage().prepare_slot(&name);
        let path = path.map_err(|error| format!("Could not save \"{name}\": {error}."))?;
        let file = self.player().files.grant_chosen_file(path)?;
        Ok(Outcome::Answer(Answer::File(file)))
    }

    fn choose_file_to_read(&mut self) -> Obeyed {
        let saves = self.saves()?;
        let name = match saves.is_empty() {
            true => (self.ask_player("There are no saves yet. File to restore (Enter cancels) >"))
                .filter(|name| !name.is_empty())
                .ok_or("Nothing was restored.")?,
            false => self.choose_from(&saves, Some(0))?,
        };
        let file = match saves.iter().find(|save| save.name == name) {
            Some(save) if save.is_slot() => return self.load(name),
            Some(_) => self.storage().slot_path(&name)?.to_string_lossy().into(),
            // A save from elsewhere. If there is none, the story says so.
            None => name,
        };
        let path = self.player().files.get_real_path(&file).unwrap_or_default();
        if path.is_file()
            && let Ok(bytes) = std::fs::read(path)
        {
            let confirmed = self.confirm_foreign_save(&bytes);
            confirmed.map_err(|error| format!("Nothing was restored: {error}."))?;
        }
        let file = self.player().files.grant_chosen_file(file)?;
        Ok(Outcome::Answer(Answer::File(file)))
    }

    fn load(&mut self, name: String) -> Obeyed {
        let path = self.storage().slot_path(&name);
        self.load_file(
            &path.map_err(|error| complaint("restore", &name, &error))?,
            name,
        )
    }

    fn load_file(&mut self, path: &Path, name: String) -> Obeyed {
        let bytes = std::fs::read(path).map_err(|error| complaint("restore", &name, &error))?;
        let failed = |error| format!("Could not restore \"{name}\": {error}.");
        self.confirm_foreign_save(&bytes).map_err(failed)?;
        let file_name = (FileKind::Game.starts(&bytes))
            .then(|| super::admit_saved_game(path, &mut self.player().files));
        let outcome = self.load_save(&LoadRequest {
            bytes: &bytes,
            origin: LoadOrigin::Restore,
            file_name: file_name.transpose()?,
        });
        let outcome = outcome.map_err(|error| {
            match SaveInfo::read(&bytes).is_err() && SaveInfo::salvage(&bytes).is_ok() {
                true => format!(
                    "{} /recover {name} loads what is left of it.",
                    failed(error)
                ),
                false => failed(error),
            }
        })?;
        Ok(self.report_load(outcome, &name))
    }

    pub fn recover_slot(&mut self, argument: &str) -> Obeyed {
        let name = unquoted(argument);
        let bytes = self.storage().read_slot(name);
        let bytes = bytes.map_err(|error| complaint("recover", name, &error))?;
        let outcome = self.load_save(&LoadRequest {
            bytes: &bytes,
            origin: LoadOrigin::Recover,
            file_name: None,
        });
        let outcome = outcome.map_err(|error| format!("Could not recover \"{name}\": {error}."))?;
        Ok(self.report_load(outcome, name))
    }

    fn name_for_turn(&self) -> String {
        let turn = self.vm.latest_prompt().map_or(0, |prompt| prompt.turn);
        format!("turn-{turn}")
    }

    fn allow_replacing(&mut self, name: &str) -> Result<(), String> {
        let question = format!("\"{name}\" already exists. Replace it?");
        match !self.storage().has_slot(name) || self.confirm(&question) {
            true => Ok(()),
            false => Err(format!("\"{name}\" is as it was.")),
        }
    }

    /// Newest first.
    fn saves(&mut self) -> Result<Vec<Save>, String> {
        let storage = self.storage();
        let names = storage.save_names();
        let names = names.map_err(|error| format!("Could not list the saves: {error}."))?;
        let read = |name: String| Save {
            details: match storage.read_slot(&name) {
                Ok(bytes) => SaveInfo::read(&bytes).map_err(|error| error.to_string()),
                Err(error) => Err(error.to_string()),
            },
            name,
        };
        let mut saves: Vec<_> = names.into_iter().map(read).collect();
        saves.sort_by_key(|save| Reverse(save.details.as_ref().ok().map(|(_, info)| info.time)));
        Ok(saves)
    }

    fn choose_from(
        &mut self,
        saves: &[Save],
        preselected: Option<usize>,
    ) -> Result<String, String> {
        self.show_saves(saves);
        let preselected = preselected.ok_or("There is no save to restore.")?;
        let question = format!(
            "Restore which? (Enter for {}, 0 cancels) >",
            preselected + 1
        );
        match self.ask_player(&question).as_deref() {
            None | Some("0") => Err("Nothing was restored.".to_owned()),
            Some("") => Ok(saves[preselected].name.clone()),
            Some(reply) => Ok(named(saves, reply)),
        }
    }

    fn show_saves(&mut self, saves: &[Save]) {
        for (save, number) in saves.iter().zip(1..) {
            let title = format!("{number}. {}", shortened(&save.name, 200));
            match &save.details {
                Ok((_, info)) => self.show_save(&title, info),
                Err(cause) => self.paragraph(&format!("{title}: {cause}"), Style::default()),
            }
        }
        if !saves.is_empty() {
            self.stage().put(&Piece::BlankLine);
        }
    }

    /// Shows when and where a game was saved, and its last words.
    pub fn show_save(&mut self, title: &str, info: &SaveInfo) {
        let time = Timestamp::from_millisecond(info.time).unwrap_or_default();
        let time = TimeZone::system()
            .to_datetime(time)
            .strftime("%Y-%m-%d %H:%M");
        let mut facts = vec![time.to_string(), counted(info.turns as usize, "turn")];
        let labels = info.description.iter().chain([&info.place]);
        let mut labels = labels.map(|label| shortened(label, 60));
        facts.extend(labels.find(|label| !label.is_empty()));

        let screen = &mut self.stage().frontend;
        screen.put(&Piece::EndLine);
        screen.put_literal(title, Style::with(Style::BOLD));
        screen.put_literal(&format!(" — {}", facts.join(", ")), Style::default());
        screen.put(&Piece::EndLine);
        screen.put(&Piece::Open(Block::Definition));
        screen.put_literal(&excerpt(&info.screen), Style::with(Style::DIM));
        screen.put(&Piece::Close(Block::Definition));
        screen.put(&Piece::EndLine);
    }
}

impl Save {
    fn is_slot(&self) -> bool {
        matches!(self.details, Ok((FileKind::Slot | FileKind::Autosave, _)))
    }
}

/// The name that a reply to the list stands for.
fn named(saves: &[Save], reply: &str) -> String {
    let numbered =
        (reply.parse::<usize>().ok()).and_then(|number| saves.get(number.checked_sub(1)?));
    numbered
        .map_or(unquoted(reply), |save| &save.name)
        .to_owned()
}

pub fn unquoted(text: &str) -> &str {
    let text = text.trim();
    let inside = text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inside
        .filter(|inside| !inside.contains('"'))
        .unwrap_or(text)
}

fn complaint(verb: &str, name: &str, error: &std::io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => format!("There is no slot \"{name}\". /saves lists them."),
        _ => format!("Could not {verb} \"{name}\": {error}."),
    }
}

/// The last words before the prompt.
fn excerpt(screen: &str) -> String {
    let mut length = 0;
    let words = screen
        .trim_end()
        .trim_end_matches('>')
        .split_whitespace()
        .rev();
    let mut kept = Vec::new();
    for word in words {
        length += word.chars().count() + 1;
        if length > EXCERPT_LENGTH {
            kept.push("…");
            break;
        }
        kept.push(word);
    }
    kept.reverse();
    kept.join(" ")
}
