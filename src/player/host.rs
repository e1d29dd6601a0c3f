//! What the player lends a machine.

use std::sync::Arc;

use clew_compiler::run_time::DynamicCompiler;
use clew_vm::console::{Answer, Console, Piece, Request, Screen, Style};
use clew_vm::host::{Environment, Files, RunTimeCompiler, Storage};
use clew_vm::{Host, Symbols};

use super::progress::Progress;
use super::stage::Stage;
use crate::build::is_source_or_image;
use crate::environment::SystemEnvironment;
use crate::files::DiskFiles;
use crate::output::remark;
use crate::storage::{DiskStorage, Program};

/// The world outside the machine.
pub struct Player {
    pub stage: Stage,
    pub files: DiskFiles,
    pub storage: DiskStorage,
    pub environment: SystemEnvironment,
    pub progress: Progress,
    pub symbols: Option<Arc<Symbols>>,
}

impl Player {
    /// Sets the program that is stored along with each save.
    pub fn set_program(&mut self, program: Option<Program>) {
        self.files.program = program.clone();
        self.storage.program = program;
    }

    pub fn ask(&mut self, request: &Request, console: &Console) -> Answer {
        self.files.release_files();
        match (self.stage.ask(request, console), request) {
            (Answer::File(name), Request::File(file)) if self.stage.speaks_for_player() => self
                .accept_file_name(name, file.writing, console)
                .map_or(Answer::Cancelled, Answer::File),
            (answer, _) => answer,
        }
    }

    /// Returns the story's name for a file that the player has named at its prompt.
    fn accept_file_name(
        &mut self,
        name: String,
        is_output: bool,
        console: &Console,
    ) -> Option<String> {
        let path = self.files.get_real_path(&name);
        if let Some(path) = path.filter(|path| is_output && path.exists()) {
            if is_source_or_image(&path) {
                let note = format!("[{name} is a source file or a story, so it is not replaced.]");
                let screen = &mut self.stage.frontend;
                screen.put(&Piece::EndLine);
                screen.put_literal(&note, Style::with(Style::ITALIC));
                screen.put(&Piece::BlankLine);
                return None;
            }
            let question = format!("{name} already exists. Replace it?");
            if self.stage.frontend.is_interactive()
                && !self.stage.is_overwrite_approved
                && !self.stage.confirm_in_person(question, console)
            {
                return None;
            }
        }
        self.files.grant_chosen_file(&name).ok()
    }
}

impl Host for Player {
    fn compiler(&self) -> Option<&'static dyn RunTimeCompiler> {
        Some(&DynamicCompiler)
    }

    fn symbols(&self) -> Option<Arc<Symbols>> {
        self.symbols.clone()
    }

    fn screen(&mut self) -> &mut dyn Screen {
        &mut self.stage
    }

    fn files(&mut self) -> Option<&mut dyn Files> {
        Some(&mut self.files)
    }

    fn request_file_consent(&mut self, console: &Console) -> bool {
        let Some(request) = self.files.take_consent_request() else {
            return false;
        };
        let is_given = if self.stage.frontend.is_interactive() {
            let question =
                format!("The story wants to {request}. Allow this, and later changes to it?");
            self.stage.confirm_in_person(question, console)
        } else {
            remark(&format!(
                "warning: the story may not {request} without consent; \
                 play it on a terminal, or grant the directory with --allow"
            ));
            false
        };
        self.files.record_consent(request, is_given);
        is_given
    }

    fn storage(&mut self) -> Option<&mut dyn Storage> {
        Some(&mut self.storage)
    }

    fn environment(&mut self) -> Option<&mut dyn Environment> {
        Some(&mut self.environment)
    }

    fn replay_progress(&mut self, done: usize, total: usize) {
        self.progress.show(&mut *self.stage.frontend, done, total);
    }
}
