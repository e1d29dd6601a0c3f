//! Tests of everything from the syntax tree to the image, on modules held in memory.

use clew_compiler::driver::{self, Messages};
use clew_compiler::files::MemoryFiles;
use clew_compiler::project::{Installation, Options, Project};
use clew_compiler::source_map::SourceMap;
use clew_image::{Image, LineTable, Names, ObjectData};

/// Stands in for the system library.
const BASE: &str = "_main(args) { } enum red; + property location;
    class Thing: object isLocked = nil open() { return !isLocked; };
    class OneOfIndexGen: object getNextIndex = 1;";

struct Build {
    image: Option<Image>,
    /// Each as `line: message`, with any help after ` | `.
    said: Vec<String>,
}

fn build_modules(modules: &[&str]) -> Build {
    let (mut files, sources, mut messages) = (
        MemoryFiles::default(),
        SourceMap::default(),
        Messages::default(),
    );
    let mut words = vec!["-nodef".to_owned()];
    for (index, text) in std::iter::once(&BASE).chain(modules).enumerate() {
        let path = format!("private/m{index}.t");
        files.add(&path, *text);
        words.push(path);
    }
    let options = Options::parse(words, &files, &sources).unwrap();
    let project = Project::resolve(
        options,
        Installation::default(),
        &files,
        &sources,
        &mut messages.diagnostics,
    );
    let image = driver::compile(&project, &files, &sources, &mut messages).map(|(image, _)| image);
    let said = messages.diagnostics.iter().map(|diagnostic| {
        let line = sources
            .file_of(diagnostic.span)
            .map_or(0, |file| file.line_of(diagnostic.span.start));
        let help = diagnostic.help.as_ref().map(|help| format!(" | {help}"));
        format!("{line}: {}{}", diagnostic.message, help.unwrap_or_default())
    });
    Build {
        image,
        said: said.collect(),
    }
}

fn image(modules: &[&str]) -> Image {
    let build = build_modules(modules);
    assert_eq!(build.said, [""; 0]);
    Image::read(&build.image.unwrap().to_bytes().unwrap()).unwrap()
}

fn names(image: &Image) -> Names {
    Names::of(image).unwrap().unwrap()
}

#[test]
fn each_fault_gets_one_error_that_names_it() {
    let cases = [
        (
            "f(length) { return lenght + lenght; }",
            "nothing is named `lenght` | did you mean `length`?",
        ),
        (
            "a: Thign; b: Thign 'lamp';",
            "nothing is named `Thign` | did you mean `Thing`?",
        ),
        (
            "f() { isLocked = nil; }",
            "`isLocked` is a property, but a function has no object",
        ),
        (
            "f() { return self; }",
            "`self` can only be used in a method",
        ),
        ("f() { replaced(); }", "`replaced` can only be used"),
        ("f() { Thing = 1; }", "cannot be given a new value"),
        (
            "f() { f() = 1; }",
            "only a variable, a property or an element",
        ),
        ("f() { red(); }", "`red` is an enum, so it cannot be called"),
        (
            "f(a, b?) { f(); }",
            "`f` takes 1 to 2 arguments, but is given 0",
        ),
        ("f(a?, b) { }", "`b` must be optional"),
        ("f(a) { local a; }", "already a variable named `a`"),
        ("f() { continue; }", "not inside a loop"),
        (
            "f() { for (;;) { local g = function() { break; }; } }",
            "not inside a loop or a `switch`",
        ),
        (
            "f() { goto dnoe; done: ; }",
            "no label named `dnoe` | did you mean `done`?",
        ),
        (
            "f() { goto x; try { } finally { x: ; } }",
            "cannot jump into the `finally`",
        ),
        (
            "f(a) { switch (a) { case a: ; } }",
            "a `case` needs a constant",
        ),
        ("f() { return 1.5 / 0; }", "divides by zero"),
        ("f() { return 1.5 << 1; }", "need an integer on each side"),
        ("f() { return [1][2]; }", "this list has no element 2"),
        ("f() { return 1e99999; }", "too large or too small"),
        ("f() { return \"text\"; }", "text in double quotes"),
        ("Thing: object;", "`Thing` is defined twice"),
        ("isLocked: object;", "it already names a property"),
        (
            "modify Thign x = 1;",
            "no earlier `Thign` to modify | did you mean `Thing`?",
        ),
        ("class A: B; class B: A;", "is based on itself"),
        ("a: Thing x = 1 x = 2;", "defines `x` twice"),
        ("a: Thing x = 'it' 's';", "not a dictionary property"),
        (
            "a: Thing construct() { return 1; };",
            "`construct` cannot return a value",
        ),
        (
            "a: Thing operator +() { };",
            "`operator +` must have one parameter",
        ),
        (
            "Thing template 'x' @location?; a: Thing \"x\";",
            "the nearest template is `Thing template 'x' @location?`",
        ),
        (
            "+ property location; a: Thing; ++ b: Thing; +++ c: Thing;",
            "too many `+` signs",
        ),
        (
            "grammar g: look : object;",
            "no grammar rule defines `look`",
        ),
        (
            "f(Thing a) { }",
            "needs `_multiMethodCall` from the system library",
        ),
    ];
    for (source, wanted) in cases {
        let Build { image, said } = build_modules(&[&format!("\n{source}")]);
        let is_right =
            matches!(&said[..], [only] if only.starts_with("2: ") && only.contains(wanted));
        assert!(image.is_none() && is_right, "{source} gave {said:?}");
    }
}

#[test]
fn likely_misspellings_of_properties_are_warnings() {
    let Build { image, said } =
        build_modules(&["a: Thing isLocekd = true\n m() { return opne(); };"]);
    assert!(image.is_some());
    assert_eq!(
        said,
        [
            "2: nothing defines `opne`, so it is taken to be a property | did you mean `open`?",
            "1: nothing reads `isLocekd`, so setting it has no effect | did you mean `isLocked`?",
        ]
    );
    let meant = "a: Thing isLocked2 = 1 isLocked_ = 1 weight = 1 m() { return &later, later; };
        b: Thing isLocker = true m() { return isLocker; };";
    assert_eq!(build_modules(&[meant]).said, [""; 0]);
}

#[test]
fn a_name_is_numbered_in_the_first_module_that_mentions_it() {
    let image = image(&[
        "zz: Thing friend = c; Thing; a: Thing;",
        "b: Thing; c: Thing; modify a x = 1;",
    ]);
    let order: Vec<String> = names(&image)
        .objects
        .into_iter()
        .skip(2)
        .map(|(_, name)| name)
        .collect();
    assert_eq!(order, ["a", "c", "zz", "+Thing", "a~1", "b"]);
}

#[test]
fn unnamed_objects_and_code_get_names_from_their_owners() {
    let image = image(&["+ property location; Thing template 'name';
        hall: Thing north: Thing { } desc = \"<<one of>>a<<or>>b<<cycling>>\" m() { return [{: 1}, {: 2}]; };
        + Thing 'rug'; + Thing 'rug';
        f() { } modify f() { replaced(); }"]);
    let names = names(&image);
    let objects: Vec<&str> = names
        .objects
        .iter()
        .skip(3)
        .map(|(_, name)| name.as_str())
        .collect();
    assert_eq!(
        objects,
        [
            "hall.north",
            "hall+Thing 'rug'",
            "hall+Thing 'rug'#2",
            "hall.desc<1>"
        ]
    );
    let code: Vec<String> = names
        .functions
        .iter()
        .skip(2)
        .filter_map(|(offset, _)| names.function(*offset))
        .collect();
    assert_eq!(
        code,
        ["hall.desc", "hall.m", "hall.m{1}", "hall.m{2}", "f~1", "f"]
    );
    assert_eq!(names.enumerator(1), Some("red"));
}

#[test]
fn a_release_build_has_lines_but_no_folder_names() {
    let image = image(&["\n\nf(a)\n{\n    a.open();\n\n    a.open();\n}"]);
    let lines = LineTable::of(&image).unwrap().unwrap();
    let (start, _) = *names(&image).functions.last().unwrap();
    let mut places: Vec<_> = (start + 10..start + 18)
        .filter_map(|offset| lines.locate(offset))
        .collect();
    places.dedup();
    assert_eq!(places, [("m1.t", 5), ("m1.t", 7)]);
    assert!(image.source_files.is_empty());
}

#[test]
fn a_dictionary_has_the_words_of_instances_and_of_rules() {
    let image = image(&["dictionary words; dictionary property noun;
        class Book: Thing noun = 'book'; atlas: Book noun = 'atlas' 'map';
        grammar verb(read): 'read' : object; replace grammar verb(read): 'scan' : object;"]);
    let names = names(&image);
    let mut entries = Vec::new();
    for object in &image.objects {
        if let ObjectData::Dictionary { words, .. } = &object.data {
            for entry in words {
                let owners = entry
                    .associations
                    .iter()
                    .filter_map(|&(owner, _)| names.object(owner));
                entries.extend(owners.map(|owner| format!("{} {owner}", entry.word)));
            }
        }
    }
    entries.sort();
    assert_eq!(
        entries,
        ["atlas atlas", "book atlas", "map atlas", "scan verb"]
    );
}

#[test]
fn the_limits_of_the_format_are_errors_on_one_side_only() {
    let check = |source: &dyn Fn(usize) -> String, fits: usize, too_much: usize, wanted: &str| {
        assert_eq!(build_modules(&[&source(fits)]).said, [""; 0]);
        let said = build_modules(&[&source(too_much)]).said;
        assert!(
            matches!(&said[..], [only] if only.contains(wanted)),
            "{said:?}"
        );
    };
    check(
        &|count| format!("f(a) {{ while (a) {{ {} }} }}", "a.open();".repeat(count)),
        8_000,
        9_000,
        "too long",
    );
    check(
        &|count| format!("a: Thing x = '{}';", "x".repeat(count)),
        65_535,
        65_536,
        "length of a string",
    );
    check(
        &|count| format!("f(...) {{ f({}); }}", "1,".repeat(count)),
        127,
        128,
        "127 arguments",
    );
    check(
        &|count| format!("f(a) {{ return {}a; }}", "a + ".repeat(count)),
        9_000,
        11_000,
        "nested too deeply",
    );
    check(
        &|count| format!("grammar g: {} : object;", "('a' | )".repeat(count)),
        15,
        16,
        "65,535 wordings",
    );
}
