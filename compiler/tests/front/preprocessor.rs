use clew_compiler::ast::Item;
use clew_compiler::driver;
use clew_compiler::preprocessor::source_listing;

use crate::{Workspace, parse};

/// Compares without spaces, other than those in strings.
#[track_caller]
fn check(source: &str, expected: &str) {
    let mut workspace = Workspace::with(&[("story.t", source)]);
    let found = workspace.preprocess("-nodef story.t").concat();
    let squeeze = |text: &str| -> String {
        let mut in_string = false;
        let keep = |&character: &char| {
            in_string ^= character == '"' || character == '\'';
            in_string || character != ' '
        };
        text.chars().filter(keep).collect()
    };
    assert_eq!(workspace.said(), [""; 0]);
    assert_eq!(squeeze(&found), squeeze(expected));
}

#[test]
fn macros_are_rescanned_but_never_recursive() {
    check("#define A B\n#define B 1\nA", "1");
    check("#define f(x) f((x)+1)\nf(f(2))", "f((f((2)+1))+1)");
    check(
        "#define x (4 + y)\n#define y (2 * x)\nx y",
        "(4+(2*x)) (2*(4+y))",
    );
    check(
        "#define F(a) <a>\n#define G F\nG(1) F\n(2) F;",
        "<1> <2> F;",
    );
}

#[test]
fn arguments_keep_their_brackets_whole() {
    check(
        "#define F(a, b) b a\nF([1, 2], {x, y: (x, y)})",
        "{x, y: (x, y)} [1, 2]",
    );
    check("#define F(a) a\nF(\"<<1, 2>>\")", "\"<<1, 2>>\"");
}

#[test]
fn macros_expand_in_embeddings_but_not_in_text() {
    check(
        "#define N 3\n\"N <<N>> <<f('N <<N>>')>>\"",
        "\"N <<3>> <<f('N <<3>>')>>\"",
    );
}

#[test]
fn stringizing_takes_the_argument_as_written() {
    check(
        "#define N 3\n#define Q(x) #@x\n#define V(x) Q(x)\nQ(N) V(N)",
        "'N' '3'",
    );
    check(
        "#define S(x) #x\nS(a   +\n b) S(5 € första)",
        "\"a + b\" \"5 € första\"",
    );
    check("#define S(x) #x\nS(\"a\\n\")", r#""\"a\\n\"""#);
}

#[test]
fn pasting_makes_names_and_joins_strings() {
    check(
        "#define P(a, b) a ## b\n#define AB 7\nP(A, B) P(, x) P(-, >)",
        "7 x ->",
    );
    check(
        "#define SHOW(a) \"value of \" ## #a ## \" = <<a>>\"\nSHOW(x.y)",
        "\"value of x.y = <<x.y>>\"",
    );
}

#[test]
fn varying_arguments() {
    check(
        "#define F(a, rest...) f(a, ## rest)\nF(1) F(1, 2, 3)",
        "f(1) f(1, 2, 3)",
    );
    check(
        "#define SUM(n...) n#foreach:(n):+:\nSUM() SUM(1) SUM(1, 2)",
        "(1) (1)+(2)",
    );
    check(
        "#define L(n...) [n#argcount n#foreach#,n##]\nL() L(a, b)",
        "[0] [2,a,b]",
    );
    check(
        "#define E(n...) n#ifempty/none/ n#ifnempty/some/\nE() E(1)",
        "none some",
    );
    check("#define UNUSED(n...) n#foreach: n:,\nfine", "fine");
}

#[test]
fn conditions() {
    check(
        "#if 0\na\n#if 1\nb\n#else\nc\n#endif\n#elif 2 * 3 == 6\nd\n#else\ne\n#endif",
        "d",
    );
    check(
        "#define HAS defined(A)\n#define A 0\n#if HAS && !defined B && 'a' < 'b'\nyes\n#endif",
        "yes",
    );
    check("#ifdef __CLEW__\n__LINE__ __FILE__\n#endif", "2 'story.t'");
    check("#if 0\n$ \\ #bad\n#bad\n#define\n#endif\nfine", "fine");
}

#[test]
fn directives_hide_in_strings_and_comments() {
    check(
        "'a\n#error\nb' /*\n#error\n*/ // \\\n#error\nc",
        "'a\n#error\nb' c",
    );
    check("#define A 1 /*\n*/ + \\\n 2\nA", "1 + 2");
}

#[test]
fn macros_from_the_command_line() {
    let mut workspace = Workspace::with(&[("a.t", "A B C __DEBUG")]);
    assert_eq!(
        workspace.preprocess("-nodef -d -D A -DB=x -D C=2 -U C a.t"),
        ["1 x C 1"]
    );
}

#[test]
fn includes_are_sought_nearby_and_then_on_the_path() {
    let mut workspace = Workspace::with(&[
        (
            "src/a.t",
            "#include \"x.h\"\n#include <x.h>\n#include \"Sub\\It's Here.H\"\n#include <x.h>",
        ),
        ("src/x.h", "near"),
        ("src/sub/it's here.h", "#include \"x.h\""),
        ("inc/x.h", "#pragma once\nfar"),
    ]);
    assert_eq!(
        workspace.preprocess("-nodef -I inc src/a.t"),
        ["near far near"]
    );
}

#[test]
fn a_header_means_what_each_module_makes_of_it() {
    let mut workspace = Workspace::with(&[
        ("a.t", "#include \"x.h\"\nN"),
        ("b.t", "#define BIG\n#include \"x.h\"\nN"),
        ("c.t", "#include \"x.h\"\n#undef N\nN"),
        ("d.t", "#include \"x.h\"\nN"),
        (
            "x.h",
            "#ifdef BIG\n#define N 100\n#else\n#define N 1\n#endif",
        ),
    ]);
    assert_eq!(
        workspace.preprocess("-nodef a.t b.t c.t d.t"),
        ["1", "100", "N", "1"]
    );
}

#[test]
fn modules_that_share_only_their_first_header_stay_apart() {
    let mut workspace = Workspace::with(&[
        (
            "first.h",
            "#define N 1\nstring template <<loud *>> shout;\n",
        ),
        ("two.h", "#undef N\n#define N 2\nf() { \"<<loud N>>\"; }\n"),
        ("open.h", "g() {\n"),
        (
            "a.t",
            "#include \"first.h\"\n#include \"two.h\"\na() { N; }",
        ),
        ("b.t", "#include \"first.h\"\nb() { N; }"),
        (
            "c.t",
            "#include \"first.h\"\n#include \"open.h\"\n\"<<loud N>>\"; }",
        ),
    ]);
    let modules = workspace.parse("-nodef a.t b.t c.t");
    assert_eq!(workspace.said(), [""; 0]);
    let facts = modules.iter().map(|module| {
        let tree = format!("{module:?}");
        ["Function(", "Integer(1)", "Integer(2)", "shout"].map(|part| tree.matches(part).count())
    });
    assert_eq!(
        Vec::from_iter(facts),
        [[2, 0, 2, 1], [1, 1, 0, 0], [1, 1, 0, 1]]
    );
}

#[test]
fn opening_lines_count_towards_what_a_module_may_include() {
    // Each `#include` counts as 1 KiB, so this is a little over a third of the limit.
    let third = "#include \"empty.h\"\n".repeat(22_000);
    let line = "#include \"third.h\"\n";
    for (source, said) in [
        (format!("{line}{line}"), 0),
        (format!("{line}{line};\n{line}"), 1),
    ] {
        let mut workspace =
            Workspace::with(&[("a.t", &source), ("third.h", &third), ("empty.h", "")]);
        workspace.preprocess("-nodef a.t");
        let refusals = workspace
            .said()
            .into_iter()
            .filter(|message| message.contains("includes too much"));
        assert_eq!(refusals.count(), said);
    }
}

#[test]
fn a_header_links_its_module_once_before_the_first_user() {
    let mut workspace = Workspace::with(&[
        ("system/_main.t", ""),
        ("a.t", ""),
        ("b.t", "#include <kit.h>"),
        ("c.t", "#include <kit.h>"),
        (
            "installed/kit.h",
            "#pragma link_module(\"kit.t\")\n#pragma link_module(\"more.t\")",
        ),
        (
            "installed/kit.t",
            "#include <kit.h>\n#pragma link_module(\"base.t\")",
        ),
        ("installed/more.t", ""),
        ("installed/base.t", ""),
    ]);
    let names: Vec<String> = workspace
        .parse("a.t b.t c.t")
        .into_iter()
        .map(|module| module.name)
        .collect();
    assert_eq!(
        names,
        ["_main.t", "a.t", "base.t", "kit.t", "more.t", "b.t", "c.t"]
    );
}

#[test]
fn pragmas_take_their_place_among_the_definitions() {
    let (module, _) =
        parse("#pragma init_offset(-5)\na: object;\n#pragma sourceTextGroup(on)\nb: object;");
    assert!(matches!(
        module.items[..],
        [
            Item::InitOffset(-5),
            Item::Object(_),
            Item::SourceTextGroup(true),
            Item::Object(_),
            ..
        ]
    ));
}

#[test]
fn line_directives_rename_what_follows() {
    let (_, workspace) = parse("a: object;\n#line 40 'plan.txt'\n\n}");
    assert_eq!(
        workspace.said(),
        ["plan.txt(41): this `}` has nothing to close"]
    );
}

#[test]
fn the_listing_keeps_tokens_on_their_lines() {
    let mut workspace = Workspace::with(&[
        ("a.t", "#include \"x.h\"\n\n  N 'b\n  c'\nd"),
        ("x.h", "#define N 1\nx"),
    ]);
    let project = workspace.project("-P a.t").unwrap();
    let Workspace {
        files,
        sources,
        messages,
    } = &mut workspace;
    let listing = driver::each_module(&project, files, sources, messages, |_, module| {
        source_listing(module, sources)
    });
    assert_eq!(
        listing,
        ["#charset \"utf8\"\n#line 2 \"x.h\"\nx\n#line 3 \"a.t\"\n  1 'b c'\n\nd\n"]
    );
}
