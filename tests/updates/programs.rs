//! Which programs the data directory keeps.

use std::fs;
use std::path::PathBuf;

use crate::{QUESTION, SOLUTION, Workspace, check_text};

fn list_programs(workspace: &Workspace) -> Vec<PathBuf> {
    let entries = fs::read_dir(workspace.get_data_path("programs"));
    let paths = entries.into_iter().flatten().map(|it| it.unwrap().path());
    Vec::from_iter(paths.filter(|path| path.extension().unwrap() == "t3z"))
}

#[test]
fn program_is_written_once_and_without_resources() {
    let workspace = Workspace::new("door.t", &[]);
    workspace.play_story("", "totals");
    assert_eq!(list_programs(&workspace).len(), 0);

    workspace.play_story("", "/save a");
    let [path] = &list_programs(&workspace)[..] else {
        panic!("expected one program");
    };
    let get_time = || path.metadata().unwrap().modified().unwrap();
    let time = get_time();
    let image = zstd::decode_all(&fs::read(path).unwrap()[..]).unwrap();
    assert!(
        clew_image::Image::read(&image)
            .unwrap()
            .resources
            .is_empty()
    );

    fs::write(workspace.get_path("note.txt"), "Second note.").unwrap();
    workspace.build_story(&[]);
    workspace.play_story("--autosave", "/save b;save");
    assert_eq!((list_programs(&workspace).len(), get_time()), (1, time));
}

#[test]
fn program_stays_while_any_kind_of_save_refers_to_it() {
    for (options, commands, directory) in [
        ("", "/save a", Some("saves")),
        ("", "/save a;/delete a", Some("trash")),
        ("--autosave", "look", Some("autosave")),
        ("", "save", None),
    ] {
        let workspace = Workspace::new("door.t", &[]);
        workspace.play_story(options, commands);
        workspace.build_story(&["REWORDED"]);
        workspace.play_story("", "/save b");
        workspace.play_story("", "");
        assert_eq!(list_programs(&workspace).len(), 2, "{commands}");
        match directory {
            Some("saves") => fs::remove_file(workspace.get_data_path("saves/a.t3v")),
            Some(name) => fs::remove_dir_all(workspace.get_data_path(name)),
            None => fs::remove_file(workspace.get_path("game.t3v")),
        }
        .unwrap();
        workspace.play_story("", "");
        assert_eq!(list_programs(&workspace).len(), 1, "{commands}");
    }
}

#[test]
fn replacing_the_last_save_of_a_build_removes_its_program() {
    let workspace = Workspace::new("door.t", &[]);
    for name in ["REWORDED", "BROKEN", "ENDING"] {
        workspace.build_story(&[name]);
        workspace.play_story("", "save");
        assert_eq!(list_programs(&workspace).len(), 1);
    }
}

#[test]
fn damaged_program_is_not_offered() {
    let workspace = Workspace::new("door.t", &[]);
    workspace.play_story("", &format!("{SOLUTION};/save s"));
    let path = &list_programs(&workspace)[0];
    fs::write(path, &fs::read(path).unwrap()[..100]).unwrap();
    workspace.build_story(&["BROKEN"]);
    check_text(
        &workspace.play_story("", "/restore s"),
        &[QUESTION],
        &["Stay"],
    );
}
