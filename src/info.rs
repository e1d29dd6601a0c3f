//! `clew info`: what a story says of itself, and what its image needs.

use std::path::Path;
use std::process::ExitCode;

use crate::output::{harmless, print_whole};
use crate::storage::DataDirectory;
use crate::story::Story;

pub fn run(path: &Path, data_root: Option<&Path>) -> ExitCode {
    let Some(story) = Story::load(path) else {
        return ExitCode::FAILURE;
    };
    let classes = story
        .image
        .metaclasses
        .iter()
        .map(|class| class.name.as_str());
    let facts = [
        ("Title", Some(story.identity.title.clone())),
        ("Author", story.metadata.author.clone()),
        ("Version", story.metadata.version.clone()),
        (
            "IFID",
            Some(story.identity.ifids.join(", ")).filter(|list| !list.is_empty()),
        ),
        (
            "Data folder",
            DataDirectory::find_root(data_root).map(|root| {
                DataDirectory::find_path(&root, &story)
                    .display()
                    .to_string()
            }),
        ),
        ("Function sets", Some(story.image.function_sets.join(", "))),
        (
            "Intrinsic classes",
            Some(classes.collect::<Vec<_>>().join(", ")),
        ),
    ];
    let line =
        |(label, fact): (_, Option<String>)| Some(format!("{label}: {}\n", harmless(&fact?)));
    print_whole(
        facts
            .into_iter()
            .filter_map(line)
            .collect::<String>()
            .as_bytes(),
    )
}
