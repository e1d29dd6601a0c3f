//! The `clew` command.

mod authored;
mod build;
mod environment;
mod explore;
mod files;
mod info;
mod manual;
mod map;
mod memory;
mod new;
mod output;
mod player;
mod storage;
mod story;
mod t3make;
mod test;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

#[derive(Parser)]
#[command(version, about)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Start a project
    New(new::Arguments),
    /// Play a story
    Play(player::Arguments),
    /// Show a story's title, author and IFID, and what its image needs
    Info {
        /// An image, a source file, a project file or a project folder
        #[arg(default_value = ".")]
        story: PathBuf,
        /// Look for the story's data directory under this one, as `clew play` does
        #[arg(long, value_name = "DIR")]
        data_dir: Option<PathBuf>,
    },
    /// Build a story image (.t3)
    Build(build::Arguments),
    /// Play a story's transcripts and compare the text
    Test(test::Arguments),
    /// Draw a story's rooms and their connections
    Map(map::Arguments),
    /// Play a story unaided, looking for errors, rooms, endings and unseen text
    Explore(explore::Arguments),
    /// Build with the command line and message format of t3make
    #[command(disable_help_flag = true)]
    T3make {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Write the manual pages into a folder
    Man { folder: PathBuf },
}

fn main() -> ExitCode {
    memory::allow_huge_pages(false);
    if let Some(arguments) = t3make::arguments_if_so_named() {
        return t3make::run(arguments);
    }
    match CommandLine::parse().command {
        Command::New(arguments) => new::run(&arguments),
        Command::Play(arguments) => player::run(&arguments),
        Command::Info { story, data_dir } => info::run(&story, data_dir.as_deref()),
        Command::Build(arguments) => build::run(&arguments),
        Command::Test(arguments) => test::run(&arguments),
        Command::Map(arguments) => map::run(&arguments),
        Command::Explore(arguments) => explore::run(&arguments),
        Command::T3make { arguments } => t3make::run(arguments),
        Command::Completions { shell } => manual::completions(CommandLine::command(), shell),
        Command::Man { folder } => manual::pages(CommandLine::command(), &folder),
    }
}
