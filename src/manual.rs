//! Shell completions and manual pages, made from the command line's definition.

use std::path::Path;
use std::process::ExitCode;

use clap::Command;
use clap_complete::Shell;

use crate::output::{complain, print_whole};

pub fn completions(mut command: Command, shell: Shell) -> ExitCode {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "clew", &mut script);
    print_whole(&script)
}

pub fn pages(command: Command, folder: &Path) -> ExitCode {
    let written =
        std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(command, folder));
    match written {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            complain(&format!("cannot write to {}: {error}", folder.display()));
            ExitCode::FAILURE
        }
    }
}
