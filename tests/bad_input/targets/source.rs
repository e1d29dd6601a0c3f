//! Source text, through the preprocessor, the parser, the linker and the code generator.

use clew_image::Image;

use super::sources::{Build, Seeds, files_in, workspace};

/// In place of the start-up module, which would take most of the time.
const START: &[u8] = b"_main(args) { main(args); }
class Exception: object; class RuntimeError: Exception; class OneOfIndexGen: object;
class __ObjectInstantiator: object;";

pub fn run(input: &[u8]) {
    let files = workspace(&[("story.t", input), ("start.t", START)]);
    let debug = if input.len().is_multiple_of(2) {
        "-d"
    } else {
        ""
    };
    let mut build = Build::default();
    let image = build.image(&files, &format!("{debug} -nodef story.t start.t"));
    let report = build.report();
    assert!(image.is_some() || !report.is_empty());
    if let Some(bytes) = image.and_then(|image| image.to_bytes().ok()) {
        Image::read(&bytes).unwrap();
    }
}

pub fn seeds(_: Seeds) -> Vec<Vec<u8>> {
    let folders = ["tests/cases/language", "tests/errors", "compiler/tests"];
    let files = folders.iter().flat_map(|folder| files_in(folder, ".t"));
    files.map(|(_, source)| source).collect()
}
