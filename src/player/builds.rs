//! Playing a game in the earlier build that saved it, and returning to the installed build.

use std::sync::Arc;

use clew_image::Image;
use clew_vm::console::Answer;
use clew_vm::{SaveError, Story, Symbols, Vm};

use super::commands::{Obeyed, Outcome};
use super::session::Session;
use crate::storage::Program;

#[derive(Clone)]
pub struct Build {
    pub program: Program,
    identity: Story,
    symbols: Option<Arc<Symbols>>,
}

impl Session {
    /// The build `saved_by`, if its program is stored.
    pub fn find_old_build(&mut self, saved_by: &Story) -> Option<Build> {
        let program = self.storage().read_program(saved_by)?;
        let mut identity = Story {
            program_hash: Some(program.hash),
            ..saved_by.clone()
        };
        identity.add_version(self.vm.story());
        Some(Build {
            program,
            identity,
            symbols: None,
        })
    }

    /// The build that the player started, whichever is running.
    pub fn get_installed_story(&self) -> &Story {
        (self.installed_build.as_ref()).map_or(self.vm.story(), |build| &build.identity)
    }

    /// Goes on in `build`, if `load` succeeds on a machine of that build.
    pub fn switch_to_old_build<T>(
        &mut self,
        build: &Build,
        load: impl FnOnce(&mut Vm) -> Result<T, SaveError>,
    ) -> Result<T, SaveError> {
        let (identity, player) = (self.vm.story().clone(), self.player());
        let running = player.storage.program.clone().map(|program| Build {
            program,
            identity,
            symbols: player.symbols.clone(),
        });
        let loaded = self.switch_to_build(build, |vm, image, story| {
            vm.replace_build(image, story, load)
        })?;
        self.vm.disable_updates();
        self.installed_build = self.installed_build.take().or(running);
        Ok(loaded)
    }

    /// Calls `load` on a machine of the installed build, and goes on in that one if it succeeds.
    pub fn load_in_installed_build<T>(
        &mut self,
        load: impl FnOnce(&mut Vm) -> Result<T, SaveError>,
    ) -> Result<T, SaveError> {
        let Some(build) = self.installed_build.clone() else {
            return load(&mut self.vm);
        };
        let loaded = self.switch_to_build(&build, |vm, image, story| {
            vm.replace_build(image, story, load)
        })?;
        self.installed_build = None;
        Ok(loaded)
    }

    pub fn restart_in_installed_build(&mut self) -> Obeyed {
        self.load_in_installed_build(|vm| {
            vm.restart();
            Ok(())
        })?;
        self.note("Restarted, in the new version. Undo does not reach the old version's game.");
        Ok(Outcome::Moved)
    }

    /// Answers `restartGame` in an old build. A story may also call it as part of one game, so only
    /// the player's RESTART, with at most a confirmation after it, starts the installed build.
    pub fn resolve_restart(&mut self) -> Outcome {
        let is_restart = |(_, line): (_, String)| {
            matches!(&*line.trim().to_lowercase(), "restart" | "restart game")
        };
        let is_requested = self.commands_so_far().take(2).any(is_restart);
        let restarted = is_requested.then(|| self.restart_in_installed_build());
        match restarted.map(|restarted| self.settle(restarted)) {
            Some(Outcome::Moved) => Outcome::Moved,
            _ => Outcome::Answer(Answer::Done),
        }
    }

    /// Lets the next start continue in the running build without asking, if it is an old one.
    pub fn record_declined_update(&mut self) {
        if let Some((installed, hash)) = self
            .installed_build
            .as_ref()
            .zip(self.vm.story().program_hash)
        {
            let installed_hash = installed.program.hash;
            // Without the record, the next start asks again.
            let _ = self.storage().record_declined_update(hash, installed_hash);
        }
    }

    /// The text that `build` gives for one turn of the log in `bytes`.
    pub fn replay_old_turn(&mut self, build: &Build, bytes: &[u8], index: usize) -> Option<String> {
        let image = self.create_image(&build.program).ok()?;
        let symbols = std::mem::replace(&mut self.player().symbols, build.symbols.clone());
        let replay = |vm: &mut Vm| vm.replay_turn_text(bytes, index);
        let text = self.vm.run_in_build(image, build.identity.clone(), replay);
        self.player().symbols = symbols;
        text.ok()
    }

    fn switch_to_build<T>(
        &mut self,
        build: &Build,
        switch: impl FnOnce(&mut Vm, Image, Story) -> Result<T, SaveError>,
    ) -> Result<T, SaveError> {
        let image = self.create_image(&build.program)?;
        let has_progress = self.vm.prompts().nth(1).is_some();
        self.vm.flush_persistent();
        let symbols = std::mem::replace(&mut self.player().symbols, build.symbols.clone());
        let switched = switch(&mut self.vm, image, build.identity.clone());
        let switched = switched.inspect_err(|_| self.player().symbols = symbols)?;
        self.player().set_program(Some(build.program.clone()));
        // The history of one build cannot hold the prompts of another.
        if has_progress {
            self.retire_autosave();
        }
        Ok(switched)
    }

    /// Every build plays with the resources of the installed one.
    fn create_image(&self, program: &Program) -> Result<Image, SaveError> {
        let image = Image::read(&program.file);
        Ok(Image {
            resources: self.vm.image().resources.clone(),
            resource_links: self.vm.image().resource_links.clone(),
            ..image.map_err(|error| SaveError::Refused(error.to_string()))?
        })
    }
}
