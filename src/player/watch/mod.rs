//! `--watch`: carrying the game over to each new build, and giving it the last command again.

mod builder;

use std::path::Path;
use std::rc::Rc;
use std::sync::mpsc::Receiver;

use clew_vm::console::{Answer, Style};
use clew_vm::{Loaded, SaveError, Update, Vm};

use super::commands::Outcome;
use super::frontend::Alarm;
use super::session::Session;
use crate::output::remark;
use crate::storage::DataDirectory;
use crate::story::Story;
use builder::Build;

pub struct Watch {
    builds: Receiver<Build>,
    alarm: Alarm,
    /// A build that the game could not be carried over to, for `/restart`.
    held: Option<Story>,
    pub data_directory: Option<Rc<DataDirectory>>,
}

impl Watch {
    /// Waits for the first build that succeeds. Messages go to standard error until then.
    pub fn start(path: &Path) -> Result<(Story, Self), String> {
        let refusal =
            |cause: &dyn std::fmt::Display| format!("cannot watch {}: {cause}", path.display());
        path.metadata().map_err(|error| refusal(&error))?;
        if !crate::build::is_source(path) {
            return Err(refusal(
                &"it is not a source file, a project file or a folder",
            ));
        }
        let alarm = Alarm::default();
        let builds = builder::start(path, alarm.clone()).map_err(|error| refusal(&error))?;
        loop {
            let build = builds.recv().map_err(|error| refusal(&error))?;
            build.report.lines().for_each(remark);
            if let Some(story) = build.story {
                let held = None;
                return Ok((
                    story,
                    Self {
                        builds,
                        alarm,
                        held,
                        data_directory: None,
                    },
                ));
            }
            remark("Waiting for a source file to be saved. Ctrl-C leaves.");
        }
    }
}

impl Session {
    /// Runs `wait`, in which the frontend gives up a read if a build arrives.
    pub fn watching<T>(&mut self, wait: impl FnOnce(&mut Self) -> T) -> T {
        let alarm = self.watch.as_ref().map(|watch| watch.alarm.clone());
        self.stage().frontend.set_alarm(alarm);
        let result = wait(self);
        self.stage().frontend.set_alarm(None);
        result
    }

    /// `None` if no build has arrived.
    pub fn take_build(&mut self) -> Option<Outcome> {
        let watch = self.watch.as_mut().filter(|watch| watch.alarm.silence())?;
        let Some(Build { story, report }) = watch.builds.try_iter().last() else {
            return Some(Outcome::Stayed);
        };
        if !report.is_empty() {
            self.paragraph(report.trim_end(), Style::with(Style::PREFORMATTED));
        }
        Some(match story {
            Some(story) => self.carry_over(story),
            None => {
                self.note("The build failed, so play goes on in the old one.");
                Outcome::Stayed
            }
        })
    }

    /// Says whether a build was waiting for a new game, which has now begun.
    pub fn start_held_build(&mut self) -> Result<bool, SaveError> {
        let Some(story) = self.watch.as_mut().and_then(|watch| watch.held.take()) else {
            return Ok(false);
        };
        self.adopt(&story, |vm| {
            vm.start_build(story.image.clone(), story.identity.clone())
        })?;
        self.retire_autosave();
        Ok(true)
    }

    fn carry_over(&mut self, mut story: Story) -> Outcome {
        // An edit to the title or the IFID does not make the watched sources another story.
        story.identity.add_version(self.vm.story());
        let (here, last) = (
            self.vm.latest_prompt().map(|prompt| prompt.id),
            self.commands_so_far().next(),
        );
        let is_input = |answer: &Answer| matches!(answer, Answer::Line(_) | Answer::Key(_));
        let (image, identity) = (story.image.clone(), story.identity.clone());
        let switched = if last.is_none() && !self.vm.answers().iter().any(is_input) {
            self.adopt(&story, |vm| vm.start_build(image, identity).map(|()| None))
        } else {
            let start = last.as_ref().map(|&(prompt, _)| prompt).or(here);
            start.inspect(|&prompt| self.vm.return_unannounced(prompt));
            self.adopt(&story, |vm| vm.switch_build(image, identity).map(Some))
        };
        let held = match switched {
            Ok(None) => {
                self.note("Rebuilt.");
                None
            }
            Ok(Some(loaded)) => {
                self.announce(&loaded, last.map(|(_, command)| command));
                None
            }
            Err(error) => {
                here.inspect(|&prompt| self.vm.return_unannounced(prompt));
                self.note(format!(
                    "Rebuilt, but the game cannot be carried over: {error}. \
                     Play goes on in the old build, and /restart starts the new one."
                ));
                self.prompt_again();
                Some(story)
            }
        };
        if let Some(watch) = &mut self.watch {
            watch.held = held;
        }
        Outcome::Moved
    }

    /// A replay needs the new build's names while the switch is under way.
    fn adopt<T>(
        &mut self,
        story: &Story,
        switch: impl FnOnce(&mut Vm) -> Result<T, SaveError>,
    ) -> Result<T, SaveError> {
        let old = std::mem::replace(&mut self.player().symbols, story.symbols.clone());
        let switched = switch(&mut self.vm);
        match switched {
            Ok(_) => {
                self.sources = story.own_sources();
                self.player().set_program(story.program.clone());
                if let Some(directory) = self
                    .watch
                    .as_ref()
                    .and_then(|it| it.data_directory.as_ref())
                {
                    // Without the record, the next start compares the builds as for any update.
                    let _ = directory.add_version(story);
                }
            }
            Err(_) => self.player().symbols = old,
        }
        switched
    }

    fn announce(&mut self, loaded: &Loaded, command: Option<String>) {
        let remark = match &loaded.update {
            Some(Update::ByName { dropped }) if !dropped.is_empty() => {
                format!(" Dropped: {}.", dropped.join(", "))
            }
            Some(Update::Replayed {
                difference: Some((turn, prompt)),
                ..
            }) => format!(" The text first differs at turn {turn}; /goto {prompt} goes there."),
            _ => String::new(),
        };
        let for_players = loaded.update.as_ref().map(Update::to_string);
        for notice in self.vm.take_notices() {
            if Some(&notice) != for_players.as_ref() {
                self.note(notice);
            }
        }
        match command {
            Some(_) => {
                self.note(format!("Rebuilt.{remark}"));
                self.prompt_again();
            }
            None => self.recap(&format!("Rebuilt.{remark}")),
        }
        self.line_to_repeat = command;
    }
}
