use crate::grammar::value_in;
use crate::parse;

const SOURCE: &str = "#define TEXT \\\n  'é'\no: object // Déjà vu\n  p = 'a\n   <<TEXT>>';";
const VALUE: &str = "a <é>";

#[test]
fn any_line_end_will_do() {
    for line_end in ["\n", "\r\n", "\r"] {
        assert_eq!(value_in(SOURCE.replace('\n', line_end)), VALUE);
    }
    assert_eq!(
        parse("\r\n\r\n\r\r}").1.said(),
        ["story.t(5): this `}` has nothing to close"]
    );
}

#[test]
fn a_byte_order_mark_decides() {
    let marked = format!("\u{FEFF}#charset \"latin1\"\n{SOURCE}");
    assert_eq!(value_in(&marked), VALUE);
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(
            value_in(Vec::from_iter(marked.encode_utf16().flat_map(bytes))),
            VALUE
        );
    }
}

#[test]
fn a_binary_file_gets_one_message() {
    let said = parse(b"T3-image\r\n\x1A\x01\0\n#\0#").1.said();
    assert_eq!(
        said,
        ["`story.t` is not source text, or is UTF-16 without a byte order mark"]
    );
}

fn in_character_set(name: &str, byte: u8) -> String {
    value_in(
        [
            format!("#charset \"{name}\"\no: object p = '").as_bytes(),
            &[byte],
            b"';",
        ]
        .concat(),
    )
}

#[test]
fn character_sets_in_their_usual_spellings() {
    for name in [
        "latin1",
        "Latin-1",
        "iso-8859-1",
        "ISO8859-1",
        "iso1",
        "cp1252",
        "win1252",
        "windows-1252",
        "1252",
    ] {
        assert_eq!(in_character_set(name, 0xE9), "é", "{name}");
    }
    for (name, byte, expected) in [
        ("cp1250", 0xE8, "č"),
        ("latin2", 0xE8, "č"),
        ("koi8-r", 0xC1, "а"),
        ("mac", 0x8E, "é"),
        ("cp437", 0x82, "é"),
        ("cp852", 0x9F, "č"),
    ] {
        assert_eq!(in_character_set(name, byte), expected, "{name}");
    }
    for name in ["utf-8", "UTF8", "us-ascii"] {
        assert_eq!(value_in(format!("#charset \"{name}\"\n{SOURCE}")), VALUE);
    }
}

#[test]
fn an_invalid_byte_is_harmless_only_in_a_comment() {
    assert_eq!(value_in(b"/* \xA9 */ o: object p = 1; // \xE9"), "1");
    let sources: [&[u8]; 2] = [
        b"\no: object p = 'caf\xE9';",
        b"#define Q(x) #@x\no: object p = Q(caf\xE9);",
    ];
    for source in sources {
        let (_, workspace) = parse(source);
        assert_eq!(
            workspace.said(),
            ["story.t(2): this character is not valid in the file's character set"]
        );
        assert!(workspace.help().contains("#charset"));
    }
}
