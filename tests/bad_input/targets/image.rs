//! Images: reading, loading, translating and running whatever code they hold.

use super::host::World;
use super::sources::{Seeds, files_in, story};
use super::stage::Stage;

pub fn run(input: &[u8]) {
    let _ = clew_image::read_resources(input);
    let Some(mut stage) = Stage::new(input, World::default()) else {
        return;
    };
    stage.run();
    stage.enter("one");
    stage.enter("two");
    stage.wander();
}

pub fn seeds(seeds: Seeds) -> Vec<Vec<u8>> {
    let cases = files_in("tests/cases", ".t").into_iter().enumerate();
    let step = if seeds == Seeds::Few { 37 } else { 1 };
    let options = |number| if number % 8 == 0 { "-d -pre" } else { "" };
    cases
        .step_by(step)
        .map(|(number, (_, source))| story(&source, options(number)))
        .chain([story(include_bytes!("save.t"), "-D IN_IMAGE")])
        .collect()
}
