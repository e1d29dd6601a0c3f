use clew_compiler::render::{Style, render};

use crate::parse;

#[test]
fn depth_and_length_have_limits() {
    let count = 100_000;
    for (open, close) in [
        ("(", ")"),
        ("[", "]"),
        ("-", ""),
        ("1+", ""),
        ("'<<", ">>'"),
        ("{:", "}"),
        ("a?", ":1"),
    ] {
        let (_, workspace) = parse(format!(
            "o: object p = {} 1 {};",
            open.repeat(count),
            close.repeat(count)
        ));
        assert_eq!(
            workspace.said(),
            ["story.t(1): this is nested too deeply, or runs on too long"],
            "{open}"
        );
    }
    let (_, workspace) = parse(format!("o: object p = [{} 1];", "-1,".repeat(count)));
    assert_eq!(workspace.said(), [""; 0]);
}

#[test]
fn macros_cannot_nest_without_end() {
    let (_, workspace) = parse(format!(
        "#define F(x) x\n{}1{}",
        "F(".repeat(600),
        ")".repeat(600)
    ));
    assert_eq!(
        workspace.said(),
        ["story.t(2): the macro `F` expands too far"]
    );
}

#[test]
fn a_message_cannot_steer_the_terminal() {
    let (_, workspace) = parse("#line 1 'a\x1b[2J'\n#error '\x1b[2J\u{9b}2J'\n");
    let style = Style::Readable { colour: false };
    let shown = render(
        &workspace.messages.diagnostics[0],
        &workspace.sources,
        style,
    );
    assert!(
        shown.contains("2J") && !shown.contains(['\x1b', '\u{9b}']),
        "{shown:?}"
    );
}

/// Whatever is cut from a source file or put into it, every error has a place and can be shown.
#[test]
fn damaged_source_gets_a_message() {
    let macros = "#define M(a, b...) a ## b#foreach:#@b:,: \"<<if a>>é<<one of>>\"\n#if defined(M)\nf() { M(x, y); }\n#endif\n";
    let original: Vec<char> = [macros, include_str!("everything.t")]
        .concat()
        .chars()
        .collect();
    let pieces = [
        "\"",
        "'",
        "<<",
        ">>",
        "{",
        "}",
        "(",
        ")",
        "#",
        "\\",
        "\n",
        ";",
        "/*",
        "é",
        "M(",
        "'''",
        "%",
        "\n#line 1 'a'\n",
    ];
    let mut seed = 1_u64;
    let mut random = |limit: usize| {
        seed = seed
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (seed >> 33) as usize % limit
    };
    for _ in 0..1000 {
        let mut text = original.clone();
        for _ in 0..=random(3) {
            let start = random(text.len());
            let end = text.len().min(start + random(3) * random(20));
            text.splice(start..end, pieces[random(pieces.len())].chars());
        }
        let text = String::from_iter(text);
        let (_, workspace) = parse(&text);
        for diagnostic in &workspace.messages.diagnostics {
            let shown = render(
                diagnostic,
                &workspace.sources,
                Style::T3make {
                    quote_file_names: false,
                },
            );
            assert!(
                shown.contains("): error: ") || shown.contains("): warning: "),
                "{shown}\n{text}"
            );
        }
    }
}
