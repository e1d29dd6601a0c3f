//! Project files and libraries: a project, a line of `----`, and the library that it may name.

use super::sources::{Build, Seeds, files_in, workspace};

const DIVIDER: &[u8] = b"\n----\n";

pub fn run(input: &[u8]) {
    let divider = input
        .windows(DIVIDER.len())
        .position(|part| part == DIVIDER);
    let (project, library) = match divider {
        Some(position) => (&input[..position], &input[position + DIVIDER.len()..]),
        None => (input, input),
    };
    let files = workspace(&[
        ("story.t3m", project),
        ("own.tl", library),
        ("parts/inner.tl", b"name: Inner\nsource: room"),
        ("parts/room.t", b""),
        ("story.t", b""),
    ]);
    let mut build = Build::default();
    if let Some(project) = build.project(&files, "-f story.t3m") {
        project.output();
    }
    build.report();
}

pub fn seeds(_: Seeds) -> Vec<Vec<u8>> {
    let everything = "# A comment\n-o \"the story.t3\" -d -pre -cs utf-8 -D PART=parts -U OTHER -I parts\n\
        -Fs parts -Fy obj -Fo obj -FL system -FI system -w1 -we -w-11 -v -a -Os strings.txt\n\
        -lib system -x tok -lib own -x inner/room -source story parts\\room.t\n\
        -res -recurse parts story.t=other.t -norecurse parts\n----\n\
        name: Own\nneedmacro: PART the folder\nlibrary: $(PART)/inner\nsource: story\n\
        resource: story.t\n# $$\nnodef\n";
    let files = [files_in("stories", ".t3m"), files_in("stdlib", ".tl")].concat();
    let own = files
        .into_iter()
        .flat_map(|(_, text)| [[b"-lib own", DIVIDER, &text].concat(), text]);
    own.chain([everything.into()]).collect()
}
