//! Checks that the saves kept in a project load in its present build, whole and on their course.

use std::fs;
use std::path::Path;

use clew_vm::{Failure, SaveError, SaveInfo, Update, Vm};

use super::Verdict;
use crate::explore::rig::{Outcome, Patience, Rig};
use crate::player::unattended::printed_error;
use crate::story::Story;

/// How the saves of other interpreters begin.
const FOREIGN_SIGNATURE: &[u8] = b"T3-state";

pub const SKIPPED: &str = "skipped";

/// A damaged save may be known only by its name, and an autosave only by its contents.
pub fn is_save(path: &Path) -> bool {
    path.extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("t3v"))
        || path.is_file() && fs::read(path).is_ok_and(|it| SaveInfo::looks_like_a_save(&it))
}

pub fn check(story: &Story, path: &Path, patience: Patience) -> Result<Verdict, String> {
    let bytes = fs::read(path).map_err(|error| error.to_string())?;
    if bytes.starts_with(FOREIGN_SIGNATURE) {
        return Ok((SKIPPED, vec!["Another interpreter wrote this save.".into()]));
    }
    let mut rig = Rig::new(story, patience).map_err(|error| error.to_string())?;
    run(&mut rig)?;
    if let Some(loaded) = rig.vm.try_save(&bytes).map_err(describe_error)? {
        if let Some(Update::Replayed { .. }) = loaded.update
            && let Some(failure) = error_in_replay(&mut rig.vm)
        {
            return Err(format!("when its commands were replayed: {failure}"));
        }
        run(&mut rig)?;
    }
    Ok(("ok", rig.vm.take_notices()))
}

fn describe_error(error: SaveError) -> String {
    let Some(divergence) = error.get_divergence() else {
        return error.to_string();
    };
    let command = (divergence.command.as_ref()).map_or_default(|command| format!("\n >{command}"));
    let format_lines = |sign: char, text: &str| {
        let lines = text
            .trim_end_matches('>')
            .lines()
            .filter(|it| !it.is_empty());
        String::from_iter(lines.map(|line| format!("\n{sign}{line}")))
    };
    let old_lines = format_lines('-', divergence.old_text.as_deref().unwrap_or_default());
    let new_lines = format_lines('+', &divergence.new_text);
    format!("{error}{command}{old_lines}{new_lines}")
}

/// A replay goes on past an error that the library catches and prints, as adv3 does.
fn error_in_replay(vm: &mut Vm) -> Option<Failure> {
    let latest = vm.latest_prompt().map(|prompt| prompt.id);
    let path = Vec::from_iter(std::iter::successors(latest, |&id| vm.prompt(id)?.parent));
    let texts = path
        .into_iter()
        .map_while(|id| vm.load_prompt_text(id).ok());
    let text: String = texts.map(|text| text.plain_text()).collect();
    printed_error(vm.take_errors(), &text)
}

fn run(rig: &mut Rig) -> Result<(), String> {
    match rig.run().outcome {
        Outcome::Failed(failure) | Outcome::Endless(failure) => Err(failure.to_string()),
        _ => Ok(()),
    }
}
