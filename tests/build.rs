//! `clew build` and `clew t3make`, run as an author would run them.

use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use clew_image::Image;
use tempfile::TempDir;

const CLEW: &str = env!("CARGO_BIN_EXE_clew");
const HELLO: &str = "#include <tads.h>\nmain(args) { \"Hello.\"; }\n";
const BROKEN: &str = "#include <tads.h>\nmain(args)\n{\n    \"Hello.\"\n}\n";

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.0.path().join(name)).ok()
    }

    fn image(&self, name: &str) -> Image {
        Image::read(&self.read(name).unwrap()).unwrap()
    }

    fn run(&self, program: impl AsRef<Path>, arguments: &str) -> Output {
        Command::new(program.as_ref())
            .args(arguments.split_whitespace())
            .current_dir(&self.0)
            .env("T3_LIBDIR", "libraries")
            .env_remove("TADSLIB")
            .stdin(Stdio::null())
            .output()
            .unwrap()
    }

    /// What a command that should succeed prints on standard output.
    #[track_caller]
    fn succeed(&self, arguments: &str) -> String {
        let output = self.run(CLEW, arguments);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// All that a command that should fail prints.
    #[track_caller]
    fn fail(&self, arguments: &str) -> String {
        let output = self.run(CLEW, arguments);
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    fn play(&self, story: &str) -> String {
        self.succeed(&format!("play --data-dir data {story}"))
            .trim()
            .to_owned()
    }
}

#[test]
fn a_source_file_builds_the_same_every_time() {
    let folder = Folder::with(&[("hello.t", HELLO)]);
    folder.succeed("build hello.t");
    folder.succeed("build hello.t -o out/again.t3");
    assert_eq!(folder.play("hello.t3"), "Hello.");
    assert_eq!(folder.read("hello.t3"), folder.read("out/again.t3"));
}

#[test]
fn a_project_folder_with_an_installed_library() {
    let folder = Folder::with(&[
        (
            "game/Tale.t3m",
            "-D WORD='Hi' -Fo obj -Fy obj\r\n-lib system\r\n-lib Kit\\kit\r\n-source TALE\r\n",
        ),
        (
            "game/tale.t",
            "#include <tads.h>\r\n#include <kit.h>\r\nmain(args) { GREET; }",
        ),
        ("libraries/kit/kit.tl", "source: greet"),
        ("libraries/kit/kit.h", "#define GREET greet(WORD)"),
        ("libraries/kit/greet.t", "greet(word) { \"<<word>>!\"; }"),
        // The built-in system library goes with the built-in headers, so this one is passed over.
        ("libraries/system.tl", "source: elsewhere"),
    ]);
    folder.succeed("build game -D WORD='Ho'");
    assert_eq!(folder.play("game/TALE.t3"), "Ho!");
    assert_eq!(folder.play("game"), "Hi!");
}

#[cfg(unix)]
#[test]
fn a_backslash_is_part_of_a_name_where_a_file_has_that_name() {
    let folder = Folder::with(&[
        ("a\\b/story.t", "#include \"inner\\hello.h\"\n"),
        ("a\\b/inner/hello.h", HELLO),
    ]);
    for input in ["a\\b/story.t", "a\\b"] {
        folder.succeed(&format!("build {input}"));
        assert!(fs::remove_file(folder.0.path().join("a\\b/story.t3")).is_ok());
    }
}

#[test]
fn a_folder_with_several_projects_asks_which() {
    let said = Folder::with(&[("a.t3m", ""), ("b.t3m", "")]).fail("build");
    assert!(said.contains("`a.t3m`, `b.t3m`"), "{said}");
}

#[test]
fn a_failed_build_keeps_the_last_image() {
    let folder = Folder::with(&[("hello.t", HELLO)]);
    folder.succeed("build");
    folder.write("hello.t", BROKEN);
    assert!(
        folder
            .fail("build")
            .starts_with("error: a `;` is missing after this\n --> hello.t:4:12\n")
    );
    assert_eq!(folder.play("hello.t3"), "Hello.");
}

#[test]
fn the_image_never_replaces_a_source() {
    let folder = Folder::with(&[("hello.t", HELLO)]);
    assert!(
        folder
            .fail("build hello.t -o ./hello.t")
            .contains("own source files")
    );
    folder.succeed("t3make -clean -o hello.t hello.t");
    assert_eq!(folder.read("hello.t").unwrap(), HELLO.as_bytes());
}

#[test]
fn t3make_reports_as_editors_expect() {
    let folder = Folder::with(&[("Makefile.t3m", "broken"), ("broken.t", BROKEN)]);
    let said = folder.fail("t3make -nobanner -q -a -v -errnum -w-11");
    assert!(
        said.starts_with("broken.t(4): error: a `;` is missing after this\n"),
        "{said}"
    );
    assert!(said.ends_with("Errors:   1\nWarnings: 0\n"), "{said}");
    assert!(
        folder
            .fail("t3make -q -quotefname")
            .starts_with("\"broken.t\"(4): error: ")
    );
}

#[cfg(unix)]
#[test]
fn the_binary_answers_to_the_name_t3make() {
    let folder = Folder::with(&[("hello.t", HELLO)]);
    let link = folder.0.path().join("t3make");
    std::os::unix::fs::symlink(CLEW, &link).unwrap();
    assert!(folder.run(link, "-q hello").status.success());
    assert_eq!(folder.play("hello.t3"), "Hello.");
}

#[test]
fn warnings_can_be_hidden_or_fatal() {
    let folder = Folder::with(&[("hello.t", &format!("#pragma odd\n{HELLO}"))]);
    assert!(
        folder
            .succeed("t3make -q hello")
            .starts_with("hello.t(1): warning: ")
    );
    assert_eq!(folder.succeed("t3make -q -w0 hello"), "");
    assert!(folder.fail("t3make -q -we hello").contains("`-we`"));
}

#[test]
fn t3make_lists_and_cleans() {
    let folder = Folder::with(&[
        ("a.t", "#include \"a.h\"\nmain(args) { TEXT; }"),
        ("a.h", "#define TEXT \"Hi\\n\""),
    ]);
    assert_eq!(
        folder.succeed("t3make -q -P a"),
        "#charset \"utf8\"\n#line 2 \"a.t\"\nmain(args) { \"Hi\\n\"; }\n"
    );
    assert_eq!(folder.succeed("t3make -q -Pi a"), "#include a.h\n");
    folder.succeed("t3make -q -c a");
    assert_eq!(folder.read("a.t3"), None);
    folder.succeed("t3make -q -Os words.txt a");
    assert!(folder.read("words.txt").unwrap().ends_with(b"Hi \n"));
    folder.succeed("t3make -q -clean a");
    assert_eq!(folder.read("a.t3"), None);
}

#[test]
fn preinit_runs_at_build_time_unless_debugging() {
    let story =
        "#include <tads.h>\nPreinitObject execute() { \"Ready. \"; };\nmain(args) { \"Go.\"; }";
    let folder = Folder::with(&[("a.t", story)]);
    assert_eq!(folder.succeed("t3make -q a"), "Ready.\n");
    assert_eq!(folder.play("a.t3"), "Go.");
    assert!(folder.image("a.t3").symbols.is_empty());
    assert_eq!(folder.succeed("t3make -q -d a"), "");
    assert_eq!(folder.play("a.t3"), "Ready. Go.");
    assert!(!folder.image("a.t3").symbols.is_empty());
}

#[test]
fn a_failing_initialiser_is_an_error_on_its_line() {
    for failing in ["ratio = static 1 / none", "execute() { none = 1 / none; }"] {
        let story = format!("{HELLO}o: PreinitObject\n    none = 0\n    {failing}\n;");
        let folder = Folder::with(&[("a.t", &story)]);
        let said = folder.fail("t3make -q a");
        assert!(
            said.starts_with("a.t(5): error: the story failed during preinit"),
            "{said}"
        );
        assert_eq!(folder.read("a.t3"), None);
    }
}

#[test]
fn resources_are_bundled_after_preinit() {
    let story = format!(
        "{HELLO}#include <file.h>\nPreinitObject execute() {{
            local file = File.openTextFile('made.txt', FileAccessWrite);
            file.writeFile('new'); file.closeFile();
        }};"
    );
    let folder = Folder::with(&[
        ("a.t", &story),
        ("art/x.png", "x"),
        ("art/.hidden", ""),
        ("art/deep/y.png", "y"),
    ]);
    let bundled = |resources: &str| {
        folder.succeed(&format!("t3make -q -lib system a -res {resources}"));
        let resources = folder.image("a.t3").resources.into_iter();
        Vec::from_iter(
            resources
                .map(|file| format!("{}={}", file.name, String::from_utf8(file.data).unwrap())),
        )
    };
    assert_eq!(
        bundled("made.txt art"),
        ["made.txt=new", "art/deep/y.png=y", "art/x.png=x"]
    );
    assert_eq!(
        bundled("art/deep/Y.PNG=cover.png -norecurse art"),
        ["cover.png=y", "art/x.png=x"]
    );
    assert!(
        folder
            .fail("t3make -q -lib system a -res gone.png")
            .contains("cannot find the resource `gone.png`")
    );
}

#[test]
fn the_deepest_source_that_parses_also_compiles() {
    let sum = "n + ".repeat(39_000);
    let nest = format!("{}n{}", "(1 + ".repeat(990), ")".repeat(990));
    let folder = Folder::with(&[(
        "a.t",
        &format!("main(args) {{ local n = 1; return {nest}; }}\nf(n) {{ return {sum} n; }}"),
    )]);
    let output = folder.run(CLEW, "t3make -q a");
    assert!(
        output.status.code().is_some_and(|code| code <= 1),
        "{output:?}"
    );
}

/// Each case marks the line of its first error, and may have at most one more.
#[test]
fn errors_point_at_the_marked_line() {
    let cases = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/errors")).unwrap();
    for case in cases {
        let source = fs::read_to_string(case.unwrap().path()).unwrap();
        let line = source
            .lines()
            .position(|line| line.contains("// error here"))
            .unwrap()
            + 1;
        let said = Folder::with(&[("case.t", &source)]).fail("t3make -q case.t");
        assert!(
            said.starts_with(&format!("case.t({line}): error: ")),
            "{source}\n{said}"
        );
        assert!(said.matches("): error: ").count() <= 2, "{said}");
    }
}
