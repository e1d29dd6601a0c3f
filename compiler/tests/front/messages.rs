use clew_compiler::render::{Style, render};

use crate::{Workspace, parse};

/// Each expectation is `line: message`, and there may be no other message.
#[track_caller]
fn check(source: &str, expected: &[&str]) {
    let said = parse(source).1.said();
    let said = said
        .iter()
        .map(|line| line.replacen("story.t(", "", 1).replacen(')', "", 1));
    assert_eq!(Vec::from_iter(said), expected);
}

#[test]
fn strings_that_end_in_the_wrong_place() {
    check(
        "a: object\n  name = 'it's a box'\n;\nb: object name = 'b';",
        &["2: this ' ends the string too early"],
    );
    check(
        "a: object\n  desc = \"Oh.\n;\n\nb: object\n  desc = \"Ah. \"\n;",
        &["2: this string is never closed"],
    );
    check(
        "f()\n{\n  \"Hello;\n  local x;\n  \"Bye\";\n}",
        &["3: this string is never closed"],
    );
    check(
        "f()\n{\n  \"<<score points. \";\n  \"In <<n>> turns. \";\n}",
        &["3: this `<<` is never closed"],
    );
    check(
        "a: object name = ‘box’;",
        &["1: the curly quote ‘ cannot start a string"],
    );
}

#[test]
fn missing_punctuation() {
    check(
        "a: object n = 1\nf()\n{\n}\n",
        &["1: this definition lacks the `;` that ends it"],
    );
    check("f()\n  local x;\n}", &["1: a `{` is missing after this"]);
    check(
        "f()\n{\n  x = 1\n\n  y = 2;\n}",
        &["3: a `;` is missing after this"],
    );
    check(
        "a: object\n  n = 1\n\n+ b: object\n  n = 2\n;",
        &["2: this definition lacks the `;` that ends it"],
    );
    check(
        "f()\n{\n  if ((a) && (b)\n  {\n  }\n}",
        &["3: a `)` is missing after this"],
    );
    check(
        "a: object\n  l = [1\n    2]\n;",
        &["2: a comma or an operator is missing after this"],
    );
    check(
        "f()\n{\n  if (x) {\n    g();\n}\n\ng()\n{\n}",
        &["3: this `{` is never closed"],
    );
}

#[test]
fn surplus_punctuation() {
    check(
        "f()\n{\n  if (a)\n    b;\n  }\n  c = 1;\n}",
        &["5: going by the indentation, this `}` closes too much"],
    );
    check(
        "f()\n{\n}\n}\ng() { }",
        &["4: this `}` has nothing to close"],
    );
    check(
        "a: object\n  n = 1;\n  m = 2\n;",
        &["3: the property `m` is outside any object"],
    );
    check(
        "a: object\n  f() { }\n    \"b\";\n  }\n;",
        &["3: this code is outside any method"],
    );
    check(
        "a: object l = [1,];",
        &["1: a list cannot end with a comma"],
    );
}

#[test]
fn each_faulty_definition_gets_one_message() {
    check(
        "f()\n{\n  x = ;\n  y = ;\n}\ng() { }\nh()\n{\n  local class = 1;\n}",
        &[
            "3: expected a value, but found `;`",
            "9: `class` is a reserved word, and cannot be a name",
        ],
    );
}

#[test]
fn an_error_in_a_macro_points_at_its_use() {
    check(
        "#define BAD(x) x + *\nf()\n{\n  BAD(3);\n}",
        &["4: expected a value, but found `*`, in what the macro `BAD` stands for"],
    );
    check(
        "#define F(a) a\nf() { F(1, 2); }",
        &["2: the macro `F` takes 1 argument, but has 2 here"],
    );
}

#[test]
fn faulty_directives() {
    check("#ifdef A\n", &["1: this condition has no `#endif`"]);
    check(
        "#ifndef A\n/* oh\n#endif",
        &["2: this comment is never closed"],
    );
    check("#endif", &["1: this `#endif` has no `#if` before it"]);
    check("#if A\n#endif", &["1: `A` is not a macro"]);
    check(
        "#if 1 / 0\n#endif",
        &["1: the preprocessor cannot work this out"],
    );
    check("#error \"Too old.\"", &["1: Too old."]);
    check(
        "#include \"story.t\"",
        &["1: `story.t` includes itself, or is nested more than 100 deep"],
    );
}

#[test]
fn a_fault_in_a_header_is_reported_once() {
    let include = "#include <vectors.h>";
    let files = [
        ("a.t", "#include \"x.h\""),
        ("b.t", "#include \"x.h\""),
        ("x.h", include),
        ("system/vector.h", ""),
    ];
    let mut workspace = Workspace::with(&files);
    workspace.parse("-nodef a.t b.t");
    assert_eq!(
        workspace.said(),
        ["x.h(1): cannot find the file `vectors.h` to include"]
    );
    assert_eq!(workspace.help(), "did you mean `vector.h`?");
}

fn rendered(source: &str, style: Style) -> String {
    let (_, workspace) = parse(source);
    render(
        &workspace.messages.diagnostics[0],
        &workspace.sources,
        style,
    )
}

#[test]
fn both_styles_mark_the_source() {
    let source = "f() { é = 1 }";
    let body = "  |\n1 | f() { é = 1 }\n  |           ^\n  |\n  = help: every statement ends with a semicolon\n";
    assert_eq!(
        rendered(source, Style::Readable { colour: false }),
        format!("error: a `;` is missing after this\n --> story.t:1:11\n{body}")
    );
    assert_eq!(
        rendered(
            source,
            Style::T3make {
                quote_file_names: false
            }
        ),
        format!("story.t(1): error: a `;` is missing after this\n{body}")
    );
}

#[test]
fn control_characters_never_reach_the_terminal() {
    for style in [
        Style::Readable { colour: false },
        Style::T3make {
            quote_file_names: true,
        },
    ] {
        assert!(!rendered("#error \"\x1B[2J\"", style).contains('\x1B'));
    }
}
