//! Questions about whether two builds are the same story.

use std::io::{self, Write};
use std::path::Path;

use clew_vm::{FileKind, Relation, SaveError, SaveInfo};

use super::notes::shortened;
use super::session::Session;
use crate::output::{harmless, remark};
use crate::storage::{DataDirectory, Decision, SimilarStory};
use crate::story::Story;

const MAX_TITLE_LENGTH: usize = 80;

/// Opens the story's directory under `root`, and tells `story.identity` of its other versions.
/// Standard input is read only if `can_ask`.
pub fn open_data_directory(
    story: &mut Story,
    root: &Path,
    decision: Option<Decision>,
    can_ask: bool,
) -> Result<DataDirectory, String> {
    let open = |decision| {
        DataDirectory::open(root, story, decision, can_ask)
            .map_err(|error| format!("cannot merge the data of the two versions: {error}"))
    };
    let mut directory = open(decision)?;
    if let Some(similar) = &directory.similar_story {
        let description = describe_similarity(story, similar);
        if !can_ask {
            remark(&format!(
                "note: {description} Their saves are kept apart. If they are versions of one \
                 story, play once with --same-story."
            ));
        } else if let Some(decision) = ask_decision(&description) {
            drop(directory);
            directory = open(Some(decision))?;
        }
    }
    story.identity.known_builds = directory.known_builds.clone();
    Ok(directory)
}

fn describe_similarity(story: &Story, similar: &SimilarStory) -> String {
    let title = shortened(&similar.story.title, MAX_TITLE_LENGTH);
    let location = (similar.path.as_ref()).map_or_default(|path| format!(" ({path})"));
    let shared_property = match story.identity.compare(&similar.story) {
        Relation::ReplacedFile => "path",
        Relation::SameFileName | Relation::Unrelated => "file name",
        _ => "IFID",
    };
    format!("This story has the same {shared_property} as \"{title}\"{location}.")
}

/// `None` at the end of input, or for an unknown reply. The next start then asks again.
fn ask_decision(description: &str) -> Option<Decision> {
    let mut output = io::stdout();
    writeln!(output, "{}", harmless(description)).ok()?;
    write!(
        output,
        "Is it a version of that story, with the same saves? (y/N) >"
    )
    .ok()?;
    output.flush().ok()?;
    match &*io::stdin().lines().next()?.ok()?.trim().to_lowercase() {
        "y" | "yes" => Some(Decision::SameStory),
        "" | "n" | "no" => Some(Decision::DifferentStory),
        _ => None,
    }
}

impl Session {
    /// Asks before a save of another story is loaded. A file that is no saved game passes, since
    /// loading it reports that.
    pub fn confirm_foreign_save(&mut self, bytes: &[u8]) -> Result<(), SaveError> {
        let Ok((kind, SaveInfo { story, .. })) = SaveInfo::read(bytes) else {
            return Ok(());
        };
        if kind == FileKind::Persistent || self.vm.story().is_same_story(&story) {
            return Ok(());
        }
        let title = shortened(&story.title, MAX_TITLE_LENGTH);
        let question = format!("The file was saved by another story, \"{title}\". Load it anyway?");
        // A script that the story started cannot answer for the player.
        if !self.stage().speaks_for_player() || !self.confirm(&question) {
            return Err(SaveError::Foreign(story.title));
        }
        self.vm.accept_story(&story);
        Ok(())
    }
}
