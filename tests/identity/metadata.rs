//! Where an IFID is read from, and what counts as one.

use clew_image::{Image, Metadata, Resource, extract_program, hash_program};

use crate::*;

fn parse_game_info(bytes: &[u8]) -> Metadata {
    let mut image = Image::default();
    image.resources.push(Resource {
        name: "gameinfo.TXT".into(),
        data: bytes.into(),
    });
    Metadata::read(&[], &image, |_| None)
}

#[test]
fn game_info_reads_the_same_however_it_was_saved() {
    let text = format!(
        "IFID: {IFID},\n  {OTHER_IFID}\n# Name: No\nDesc: a\n Name: No\nname : High\n\tTidé\n"
    );
    let expected = parse_game_info(text.as_bytes());
    assert_eq!(expected.ifids, [IFID, OTHER_IFID]);
    assert_eq!(expected.title.as_deref(), Some("High Tidé"));
    for line_end in ["\n", "\r", "\r\n", "\n\r", "\u{2028}"] {
        let text = format!("\u{feff}{}", text.replace('\n', line_end));
        assert_eq!(parse_game_info(text.as_bytes()), expected);
        let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        assert_eq!(parse_game_info(&utf16), expected);
    }
}

#[test]
fn ifid_must_have_the_treaty_form() {
    let (longest, too_long) = ("A".repeat(63), "A".repeat(64));
    let text =
        format!("IFID: $IFID$, 1234567, abcd-123, {longest}, {too_long}, A B C D E, ÉÉÉÉÉÉÉÉ,");
    assert_eq!(
        parse_game_info(text.as_bytes()).ifids,
        ["ABCD-123", &longest]
    );
}

#[test]
fn blorb_metadata_supplies_ifids_and_a_title() {
    let workspace = Workspace::new();
    let ifiction = format!(
        "<?xml version='1.0' encoding='UTF-8'?>
        <ifindex version='1.0' xmlns='http://babel.ifarchive.org/protocol/iFiction/'><story>
        <identification><ifid>{OTHER_IFID}</ifid><ifid> {IFID} </ifid></identification>
        <bibliographic><title>Ebb &amp; Flood</title><author>Ann</author></bibliographic>
        </story></ifindex>"
    );
    for (image, expected) in [
        (
            "alpha/game",
            format!("Title: Ebb & Flood Author: Ann IFID: {OTHER_IFID}, {IFID}"),
        ),
        (
            "red",
            format!("Title: Red Author: by A. Writer IFID: {IFID}, {OTHER_IFID}"),
        ),
    ] {
        let image = workspace.read_file(&format!("format1/{image}.t3"));
        workspace.write_file("game.blorb", wrap_in_blorb(&image, &ifiction));
        assert_contains(&workspace.run_clew(&["info", "game.blorb"], ""), &expected);
    }
}

#[test]
fn debug_build_reads_its_linked_game_info() {
    let workspace = Workspace::new();
    workspace.write_file("tale/main.t", "main(args) {}");
    workspace.write_file("tale/GameInfo.txt", format_game_info(IFID, "Tide", "Ann"));
    workspace.write_file(
        "tale/tale.t3m",
        "-o tale.t3\n-source main\n-res\nGameInfo.txt\n",
    );
    workspace.run_clew(&["build", "--debug", "tale/tale.t3m"], "");
    let expected = format!("Title: Tide Author: by Ann IFID: {IFID}");
    assert_contains(
        &workspace.run_clew(&["info", "tale/tale.t3"], ""),
        &expected,
    );
}

#[test]
fn declaration_is_found_and_beats_another_storys_linked_file() {
    let library = "class Card: object keys = ['IFID', &IFID, 'Name', &name, 'Byline', &byline];
        class StoryCard: Card byline = 'by A.\\ Writer';";
    let declarations = [
        format!(
            "{library} about: StoryCard IFID = '{IFID}' name = 'Old'; modify about name = 'Tide';"
        ),
        format!("versionInfo: object IFID = '{IFID}' name = 'Tide' byline = 'by A. Writer';"),
    ];
    let workspace = Workspace::new();
    workspace.write_file("GameInfo.txt", format_game_info(OTHER_IFID, "Other", "Bo"));
    let expected = format!("Title: Tide Author: by A. Writer IFID: {IFID} Data");
    for declaration in declarations {
        workspace.write_file(
            "main.t",
            format!("#include <clew.h>\n{declaration}\nmain(args) {{}}"),
        );
        for options in ["main", "-d main -res GameInfo.txt"] {
            let command_line = format!("t3make -o main.t3 -lib system {options}");
            workspace.run_clew(&Vec::from_iter(command_line.split(' ')), "");
            assert_contains(&workspace.run_clew(&["info", "main.t3"], ""), &expected);
        }
    }
}

#[test]
fn extracted_program_has_no_resources_and_the_same_hash() {
    let workspace = Workspace::new();
    let file = wrap_in_blorb(&workspace.read_file("format1/red.t3"), "");
    let program = extract_program(&file).unwrap();
    let mut expected = Image::read(&file).unwrap();
    assert_eq!(expected.resources.drain(..).count(), 1);
    assert_eq!(Image::read(&program).unwrap(), expected);
    assert_eq!(hash_program(&program), hash_program(&file));
    // Saves store this value, so it must never change.
    assert_eq!(hash_program(&file), Ok(12026016335007623264));
    assert_ne!(
        hash_program(&workspace.read_file("format1/blue.t3")),
        hash_program(&file)
    );
}
