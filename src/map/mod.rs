//! `clew map`: draws a story's rooms and their connections.
//!
//! `survey` asks the story for its exits, `graph` pairs them into links, `cluster` and `place` give
//! each room a cell of a grid, `route` finds each link's path, `labels` finds room for the
//! small print, and `draw` writes the picture.

mod cluster;
mod draw;
mod graph;
mod labels;
mod place;
mod point;
mod route;
mod shapes;
mod survey;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::build::replace_file;
use crate::output::{complain, print_whole, remark};
use crate::story::Story;

#[derive(clap::Args)]
pub struct Arguments {
    /// A project folder, project file or source file, or a debug build's image
    #[arg(default_value = ".")]
    story: PathBuf,
    /// Where to write the picture, which is SVG; `-` is standard output [default: map.svg]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

const USUAL_OUTPUT: &str = "map.svg";

pub fn run(arguments: &Arguments) -> ExitCode {
    let Some(story) = Story::load(&arguments.story) else {
        return ExitCode::FAILURE;
    };
    map(story, arguments).unwrap_or_else(|cause| {
        complain(&format!(
            "cannot map {}: {cause}",
            arguments.story.display()
        ));
        ExitCode::FAILURE
    })
}

fn map(story: Story, Arguments { output, .. }: &Arguments) -> Result<ExitCode, String> {
    let is_anothers = |picture: Vec<u8>| !draw::is_own(&String::from_utf8_lossy(&picture));
    if output.is_none() && std::fs::read(USUAL_OUTPUT).is_ok_and(is_anothers) {
        return Err(format!(
            "{USUAL_OUTPUT} is not as Clew drew it; name a file to write with -o"
        ));
    }
    let output = output.as_deref().unwrap_or(Path::new(USUAL_OUTPUT));
    let is_piped = output.as_os_str() == "-";
    let extension = output.extension().unwrap_or_default();
    if !is_piped && !extension.eq_ignore_ascii_case("svg") {
        return Err(format!("{} does not end in .svg", output.display()));
    }
    let title = story.identity.title.clone();
    let (rooms, exits) = survey::take(story)?;
    let links = graph::links(exits);
    let cells = place::rooms(&rooms, &links);
    let paths = route::links(&cells, &links);
    let picture = draw::picture(&title, &rooms, &cells, &links, &paths);
    if is_piped {
        return Ok(print_whole(picture.as_bytes()));
    }
    let written = replace_file(output, picture.as_bytes());
    written.map_err(|error| format!("cannot write {}: {error}", output.display()))?;
    remark(&format!("Drew {}", output.display()));
    Ok(ExitCode::SUCCESS)
}
