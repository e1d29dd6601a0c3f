//! A story cannot harm the player's files.

use std::fs;

use crate::{Fixture, SHELL};

#[test]
fn the_players_files_cannot_be_changed_off_a_terminal() {
    let fixture = Fixture::new(include_str!("delete_siblings.t"));
    let names = [
        "notes/private.txt",
        "story-source.t",
        ".profile",
        "report.pdf",
        "photos/a.jpg",
    ];
    let names = names.map(|name| format!("story/{name}"));
    for name in &names {
        fixture.write_file(name, "mine");
    }
    assert_eq!(
        fixture.play_story("", ""),
        "read: allowed\noverwrite: refused\noverwrite hidden: refused\ndelete: refused\n\
         remove subdirectory: refused\n"
    );
    for name in &names {
        assert_eq!(fixture.read_file(name), "mine");
    }
    assert!(!fixture.play_story("--allow story", "").contains("refused"));
    assert!(!fixture.get_path("story/photos").exists());
}

#[test]
fn a_story_changes_its_own_files_until_the_player_replaces_them() {
    let fixture = Fixture::new(SHELL);
    fixture.check_results("", "create a;create b;create c", "ok;ok;ok");
    fixture.check_results("", "create a again;rename b d;delete c", "ok;ok;ok");
    fixture.write_file("story/a", "the player's");
    fixture.check_results(
        "",
        "create a;rename a e;delete a;delete d",
        "refused;refused;refused;ok",
    );
    assert_eq!(fixture.read_file("story/a"), "the player's");
}

#[test]
fn hidden_files_are_not_read_listed_or_created() {
    let fixture = Fixture::new(SHELL);
    fixture.write_file("story/.env", "secret");
    fixture.write_file("story/.ssh/key", "secret");
    fixture.check_results(
        "",
        "show .env;show .ssh/key;create .profile;create .ssh/config;create a;rename a .a;list",
        "refused;refused;refused;refused;ok;refused;.,..,a,main.t",
    );
}

#[cfg(unix)]
#[test]
fn consent_on_a_terminal_is_asked_once_and_remembered() {
    let fixture = Fixture::new(SHELL);
    fixture.write_file("story/a", "mine");
    fixture.write_file("story/b", "mine");
    let text = fixture.play_on_terminal("create a;y;create a;delete b;n;create b;create .c;y");
    assert_eq!(text.matches("The story wants to").count(), 3, "{text}");
    assert!(text.contains("delete the file \"b\""), "{text}");
    fixture.check_results(
        "",
        "create a 2;create b;create .c 3;show .c",
        "ok;refused;ok;3",
    );
    assert_eq!(fixture.read_file("story/b"), "mine");
}

#[test]
fn naming_a_file_at_a_prompt_is_consent() {
    let fixture = Fixture::new(SHELL);
    fixture.write_file("story/log.txt", "old");
    fixture.check_results("", "script;log.txt;hello", "ok;hello");
    assert!(fixture.read_file("story/log.txt").contains("=hello"));
}

#[test]
fn a_story_replaces_its_own_saves_and_no_others() {
    let (fixture, other) = (Fixture::new(SHELL), Fixture::new(""));
    fixture.check_results("", "save first.t3v", "ok");
    other.write_file("story/other.t", &format!("{SHELL}another: object;"));
    other.run_clew("play story/other.t --data-dir data", "save other.t3v");
    let copy_save = |from, to| fs::copy(from, fixture.get_path(to)).unwrap();
    copy_save(fixture.get_path("story/first.t3v"), "story/own.t3v");
    copy_save(other.get_path("story/other.t3v"), "story/other.t3v");
    fixture.check_results("", "save own.t3v;save other.t3v", "ok;refused");
}

#[test]
fn preinit_rewrites_its_own_files_and_no_others() {
    let fixture = Fixture::new(
        "#include <tads.h>\n#include <file.h>\nmain(args) { }
        PreinitObject execute() {
            for (local name in ['GameInfo.txt', 'made.txt', 'listed.txt', TARGET])
                File.openTextFile(name, FileAccessWrite).writeFile('new');
        };",
    );
    fixture.write_file(
        "story/Makefile.t3m",
        "-lib system\n-source main\n-res listed.txt\n",
    );
    for name in ["GameInfo.txt", "listed.txt", "notes.txt"] {
        fixture.write_file(&format!("story/{name}"), "old");
    }
    for _ in 0..2 {
        let output = fixture.run_clew("build story -D TARGET='made.txt'", "");
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(fixture.read_file("story/GameInfo.txt"), "new");
    let output = fixture.run_clew("build story -D TARGET='notes.txt'", "");
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        message.contains("may not overwrite the file \"notes.txt\""),
        "{message}"
    );
    assert_eq!(fixture.read_file("story/notes.txt"), "old");
    fixture.run_clew("build story -D TARGET='notes.txt' --allow story", "");
    assert_eq!(fixture.read_file("story/notes.txt"), "new");
}

#[test]
fn a_test_changes_only_copies() {
    let fixture = Fixture::new(SHELL);
    fixture.write_file("story/scores", "mine");
    fixture.write_file("outside", "mine");
    let commands = fixture.expand_root(">create scores\n>script\n>$ROOT/outside\n");
    fixture.write_file("story/transcripts/a.txt", &commands);
    assert!(fixture.run_clew("test story --bless", "").status.success());
    let transcript = fixture.read_file("story/transcripts/a.txt");
    assert!(
        transcript.contains("=ok") && transcript.contains("=refused"),
        "{transcript}"
    );
    assert_eq!(
        ["story/scores", "outside"].map(|name| fixture.read_file(name)),
        ["mine"; 2]
    );
}
