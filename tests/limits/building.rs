use std::fs;
use std::path::Path;
use std::process::Command;

use crate::capped;

/// What the build of `story.t3m` says first. `prepare` writes its files.
fn first_message(prepare: impl FnOnce(&Path)) -> String {
    let scratch = tempfile::tempdir().unwrap();
    fs::write(scratch.path().join("main.t"), "main(args) {}").unwrap();
    fs::write(scratch.path().join("story.t3m"), "-o story.t3 main story").unwrap();
    prepare(scratch.path());
    let output = Command::new(env!("CARGO_BIN_EXE_clew"))
        .args(["build", "story.t3m"])
        .current_dir(&scratch)
        .output()
        .unwrap();
    assert!(
        matches!(output.status.code(), Some(0 | 1)),
        "{}",
        output.status
    );
    let said = String::from_utf8_lossy(&output.stderr);
    said.lines().next().unwrap().to_owned()
}

fn check_files(prepare: impl Fn(&Path, usize), within: usize, beyond: usize, refusal: &str) {
    assert_eq!(
        first_message(|folder| prepare(folder, within)),
        "Built story.t3"
    );
    let said = first_message(|folder| prepare(folder, beyond));
    assert!(
        said.starts_with("error") && said.contains(refusal),
        "{said}"
    );
}

fn check(source: impl Fn(usize) -> String, within: usize, beyond: usize, refusal: &str) {
    let prepare = |folder: &Path, size| fs::write(folder.join("story.t"), source(size)).unwrap();
    check_files(prepare, within, beyond, refusal);
}

fn nested(open: &str, middle: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + middle + &close.repeat(depth)
}

#[test]
fn nesting() {
    capped(|| {
        let brackets = |depth| format!("o: object p = {};", nested("(", "1", ")", depth));
        check(brackets, 1000, 1001, "nested too deeply");
        let operators = |depth| format!("o: object p = {};", nested("!", "1", "", depth));
        check(operators, 9_000, 1_000_000, "nested too deeply");
    });
}

#[test]
fn macro_nesting() {
    capped(|| {
        let arguments = |depth| {
            format!(
                "#define F(x) x\no: object p = {};",
                nested("F(", "1", ")", depth)
            )
        };
        check(arguments, 500, 501, "expands too far");
        let chain = |length: usize| {
            let links = (1..length).map(|link| format!("#define M{link} M{}\n", link + 1));
            format!(
                "{}#define M{length} 1\no: object p = M1;",
                String::from_iter(links)
            )
        };
        check(chain, 500, 501, "expands too far");
    });
}

#[test]
fn macro_expansion() {
    capped(|| {
        for doubler in ["x x", "JOIN(x)", "QUOTE(x x)"] {
            let source = |depth| {
                format!(
                    "#define JOIN(x) x##x\n#define QUOTE(x) #@x\n#define TEXT(x) QUOTE(x)\n\
                     #define D(x) {doubler}\no: object p = TEXT({});",
                    nested("D(", "a", ")", depth)
                )
            };
            check(source, 6, 100, "expands too far");
        }
    });
}

#[test]
fn grammar_rules() {
    let rule = |groups, words| {
        let items = "('a' | 'b') ".repeat(groups) + &"'c' ".repeat(words);
        format!("#include <gramprod.h>\ngrammar phrase: {items}: object;")
    };
    capped(|| {
        check(
            |groups| rule(groups, 0),
            10,
            60,
            "more than 65,535 wordings",
        );
        check(
            |words| rule(10, words),
            100,
            20_000,
            "more than 2,000,000 words",
        );
    });
}

/// Files `1` to `count`, each of which names the next so many times.
fn write_chain(folder: &Path, ending: &str, count: usize, times: usize, line: fn(usize) -> String) {
    for number in 1..=count {
        let text = line(number + 1).repeat(if number < count { times } else { 0 });
        fs::write(folder.join(format!("{number}.{ending}")), text).unwrap();
    }
}

#[test]
fn includes() {
    let chain = |times| {
        move |folder: &Path, count| {
            let line = |number| format!("#include \"{number}.h\"\n");
            fs::write(folder.join("story.t"), line(1)).unwrap();
            write_chain(folder, "h", count, times, line);
        }
    };
    capped(|| {
        check_files(chain(1), 100, 101, "nested more than 100 deep");
        check_files(chain(2), 15, 90, "includes too much");
    });
}

#[test]
fn libraries() {
    let chain = |folder: &Path, count| {
        fs::write(folder.join("story.t3m"), "-o story.t3 -lib 1 -source main").unwrap();
        write_chain(folder, "tl", count, 2, |number| {
            format!("library: {number}\n")
        });
    };
    capped(|| check_files(chain, 9, 90, "1000 times at most"));
}

#[test]
fn file_size() {
    let source = |folder: &Path, size| {
        fs::write(folder.join("story.t"), format!("//{}", "a".repeat(200))).unwrap();
        let file = fs::File::options().write(true).open(folder.join("story.t"));
        file.unwrap().set_len(size as u64).unwrap();
    };
    capped(|| check_files(source, 64 << 20, 8 << 30, "larger than 64 MiB"));
}
