//! Loading a save of any kind and any build, however the player or the story asked for it.

use clew_vm::console::Answer;
use clew_vm::{FailedLoad, FileKind, Loaded, SaveError, SaveInfo, Update, UpdatePolicy, Vm};

use super::builds::Build;
use super::commands::{Obeyed, Outcome};
use super::session::Session;
use super::update_question::{UpdateChoice, UpdateQuestion};

pub struct LoadRequest<'a> {
    pub bytes: &'a [u8],
    pub origin: LoadOrigin,
    /// The name by which the story can open the file, if it is from `saveGame`.
    pub file_name: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LoadOrigin {
    Restore,
    /// Damage is accepted.
    Recover,
    /// Damage is accepted, and a game that was kept in its old build stays there.
    Continue,
    /// The bytes are those of the game in progress.
    Update,
    /// The story waits in `restoreGame` or `loadSlot`.
    Story,
}

pub enum LoadOutcome {
    Loaded(Box<Loaded>),
    /// The story starts again, and is asked to restore the file.
    Restarted,
    /// The story's waiting `restoreGame` will succeed.
    Accepted,
    Cancelled,
}

impl Session {
    /// Asks the player what to do with a save that the installed build cannot carry over whole.
    pub fn load_save(&mut self, request: &LoadRequest) -> Result<LoadOutcome, SaveError> {
        if let Some(build) = self.find_declined_build(request)
            && let Ok(outcome) = self.load_in_old_build(request, &build)
        {
            return Ok(outcome);
        }
        self.load_with_policy(request, UpdatePolicy::Strict)
            .or_else(|error| self.resolve_failed_update(request, error))
    }

    /// Takes over from a `restoreGame` or a `loadSlot` that could not carry a save over.
    pub fn resolve_failed_load(&mut self, failed: FailedLoad) -> Outcome {
        let request = LoadRequest {
            bytes: &failed.bytes,
            origin: LoadOrigin::Story,
            file_name: Some(failed.name.clone()),
        };
        let outcome = match self.installed_build {
            Some(_) => self.load_save(&request),
            None => self.resolve_failed_update(&request, failed.error),
        };
        match outcome {
            Ok(outcome) => match self.report_load(outcome, &failed.name) {
                Outcome::Moved => return Outcome::Moved,
                _ => self.stage().frontend.flush(),
            },
            Err(error) => self.note(format!("That game cannot be restored: {error}.")),
        }
        Outcome::Answer(Answer::Done)
    }

    pub fn report_load(&mut self, outcome: LoadOutcome, name: &str) -> Outcome {
        match outcome {
            LoadOutcome::Loaded(_) => self.recap_restore(name),
            LoadOutcome::Restarted => self.note(format!("Starting the story from \"{name}\".")),
            LoadOutcome::Accepted => return Outcome::Stayed,
            LoadOutcome::Cancelled => {
                self.note("Nothing was restored.");
                return Outcome::Stayed;
            }
        }
        Outcome::Moved
    }

    /// `/update`.
    pub fn update_game(&mut self, _: &str) -> Obeyed {
        if self.installed_build.is_none() {
            return Err("This game is already in the installed version of the story.".into());
        }
        let format_error = |error| format!("Could not update: {error}.");
        let request = LoadRequest {
            bytes: &self.vm.save_slot(None).map_err(format_error)?,
            origin: LoadOrigin::Update,
            file_name: None,
        };
        if let LoadOutcome::Cancelled = self.load_save(&request).map_err(format_error)? {
            return Err("Play goes on in the old version.".into());
        }
        self.recap_load("Updated.");
        Ok(Outcome::Moved)
    }

    fn resolve_failed_update(
        &mut self,
        request: &LoadRequest,
        mut error: SaveError,
    ) -> Result<LoadOutcome, SaveError> {
        let target = match request.origin {
            LoadOrigin::Update => self.get_installed_story(),
            _ => self.vm.story(),
        };
        let saved_by = request.read_info().map(|info| info.story);
        let saved_by = saved_by.filter(|it| it.is_same_story(target) && !it.is_same_build(target));
        let Some(saved_by) = saved_by.filter(|_| !matches!(error, SaveError::WrongKind(_))) else {
            return Err(error);
        };
        if self.watch.is_some() {
            return self.load_with_policy(request, UpdatePolicy::AcceptDivergence);
        }
        let old_build = self.find_old_build(&saved_by);
        let is_running = request.origin == LoadOrigin::Update;
        let mut question = UpdateQuestion::new(&error, old_build.is_some() || is_running);
        if question.choices.is_empty() {
            return Err(error);
        }
        let old_text = error.get_divergence().and_then(|divergence| {
            let index = divergence.log_index;
            (divergence.old_text.clone())
                .or_else(|| self.replay_old_turn(old_build.as_ref()?, request.bytes, index))
        });
        self.show_update_failure(&error, old_text.as_deref());
        loop {
            let Some(choice) = self.ask_update_question(&question) else {
                return Ok(LoadOutcome::Cancelled);
            };
            let outcome = match (choice, &old_build) {
                (UpdateChoice::Before, _) => {
                    self.load_with_policy(request, UpdatePolicy::StopBeforeDivergence)
                }
                (UpdateChoice::Anyway, _) => {
                    self.load_with_policy(request, UpdatePolicy::AcceptDivergence)
                }
                (UpdateChoice::Old, Some(build)) if !is_running => {
                    self.load_in_old_build(request, build)
                }
                (UpdateChoice::Old, _) => Ok(LoadOutcome::Cancelled),
            };
            error = match outcome {
                Ok(outcome) => return Ok(outcome),
                Err(error) => error,
            };
            question.choices.retain(|&other| other != choice);
            if question.choices.is_empty() {
                return Err(error);
            }
            self.note(format!("That did not work: {error}."));
        }
    }

    fn load_with_policy(
        &mut self,
        request: &LoadRequest,
        policy: UpdatePolicy,
    ) -> Result<LoadOutcome, SaveError> {
        let is_running = |info: SaveInfo| info.story.is_same_build(self.vm.story());
        let needs_installed_build = self.installed_build.is_some()
            && (request.origin == LoadOrigin::Update
                || !request.read_info().is_none_or(is_running));
        let is_story_waiting = request.origin == LoadOrigin::Story && !needs_installed_build;
        let load = |vm: &mut Vm| {
            vm.set_update_policy(policy);
            let outcome = request.load_into(vm, is_story_waiting);
            vm.set_update_policy(UpdatePolicy::Strict);
            outcome
        };
        match needs_installed_build {
            true => self.load_in_installed_build(load),
            false => load(&mut self.vm),
        }
    }

    fn load_in_old_build(
        &mut self,
        request: &LoadRequest,
        build: &Build,
    ) -> Result<LoadOutcome, SaveError> {
        // Not every story can start from a `saveGame` file, and only a replay gives it a history.
        let replay = |vm: &mut Vm| {
            let loaded = vm.replay_saved_game(request.bytes)?;
            match loaded.update {
                Some(Update::Replayed {
                    difference: None, ..
                }) => Ok(LoadOutcome::Loaded(Box::new(loaded))),
                _ => Err(SaveError::OtherBuild),
            }
        };
        let is_saved_game = FileKind::Game.starts(request.bytes);
        let outcome = match is_saved_game.then(|| self.switch_to_old_build(build, replay)) {
            Some(Ok(outcome)) => outcome,
            _ => self.switch_to_old_build(build, |vm| request.load_into(vm, false))?,
        };
        self.note("This game is in the old version of the story. /update tries the new one again.");
        Ok(outcome)
    }

    fn find_declined_build(&mut self, request: &LoadRequest) -> Option<Build> {
        let is_resuming = request.origin == LoadOrigin::Continue && self.watch.is_none();
        let installed_hash = self.vm.story().program_hash.filter(|_| is_resuming)?;
        let saved_by = request.read_info()?.story;
        let is_declined =
            (self.storage()).is_update_declined(saved_by.program_hash?, installed_hash);
        is_declined.then(|| self.find_old_build(&saved_by))?
    }
}

impl LoadRequest<'_> {
    fn accepts_damage(&self) -> bool {
        matches!(self.origin, LoadOrigin::Recover | LoadOrigin::Continue)
    }

    fn read_info(&self) -> Option<SaveInfo> {
        match self.accepts_damage() {
            true => SaveInfo::salvage(self.bytes).ok(),
            false => SaveInfo::read(self.bytes).ok().map(|(_, info)| info),
        }
    }

    fn load_into(&self, vm: &mut Vm, is_story_waiting: bool) -> Result<LoadOutcome, SaveError> {
        let is_saved_game = FileKind::Game.starts(self.bytes);
        let loaded = match self.file_name.as_ref().filter(|_| is_saved_game) {
            Some(name) => match vm.load_saved_game(self.bytes)? {
                Some(loaded) => loaded,
                None if is_story_waiting => return Ok(LoadOutcome::Accepted),
                None => {
                    vm.start_from_saved_game(name);
                    return Ok(LoadOutcome::Restarted);
                }
            },
            None if self.accepts_damage() => vm.salvage_slot(self.bytes)?,
            None => vm.load_slot(self.bytes)?,
        };
        Ok(LoadOutcome::Loaded(Box::new(loaded)))
    }
}
