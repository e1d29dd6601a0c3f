use tempfile::TempDir;

use super::*;

/// A story's folder, with its data folder and a private file beside it.
fn setting() -> (TempDir, DiskFiles) {
    let root = TempDir::new().unwrap();
    fs::create_dir(root.path().join("story")).unwrap();
    fs::write(root.path().join("private"), "secret").unwrap();
    let files =
        DiskFiles::new(&root.path().join("story"), Some(&root.path().join("data"))).unwrap();
    (root, files)
}

fn path(name: &str) -> Place {
    Place::Path(name.into())
}

#[test]
fn a_story_stays_in_its_two_folders() {
    let (root, mut files) = setting();
    let absolute = root.path().join("private").to_string_lossy().into_owned();
    for name in [
        "../private",
        "missing/../../private",
        "../story2/x",
        &absolute,
    ] {
        assert_eq!(
            files.open(&path(name), Access::Write),
            Err(FileError::Forbidden)
        );
        assert_eq!(files.info(&path(name), true), Err(FileError::Forbidden));
    }
    assert_eq!(files.list(&path("..")), Err(FileError::Forbidden));
    assert_eq!(
        files.remove_folder(&path("."), true),
        Err(FileError::Forbidden)
    );
    files.replace(&path("../data/notes"), b"kept").unwrap();
    files
        .rename(&path("../data/notes"), &path("notes"))
        .unwrap();
    assert_eq!(files.list(&path(".")).unwrap(), ["notes"]);
}

#[test]
fn a_picked_file_is_admitted_alone() {
    let (_root, mut files) = setting();
    files.grant_chosen_file("../private").unwrap();
    assert_eq!(files.read_whole(&path("../private")).unwrap(), b"secret");
    assert_eq!(
        files.read_whole(&path("../other")),
        Err(FileError::Forbidden)
    );
}

#[cfg(unix)]
#[test]
fn links_do_not_lead_out() {
    let (root, mut files) = setting();
    for (name, target) in [("up", ".."), ("dangling", "../new"), ("loop", "loop")] {
        std::os::unix::fs::symlink(target, root.path().join("story").join(name)).unwrap();
    }
    for name in ["up/private", "dangling", "missing/../up/private"] {
        assert_eq!(
            files.open(&path(name), Access::Write),
            Err(FileError::Forbidden)
        );
    }
    assert_eq!(files.read_whole(&path("loop")), Err(FileError::Failed));
    files.allow_folder(&root.path().join("story")).unwrap();
    files.remove_folder(&path("up"), true).unwrap();
    assert_eq!(fs::read(root.path().join("private")).unwrap(), b"secret");
}

#[cfg(unix)]
#[test]
fn a_link_cannot_be_moved_to_where_links_are_trusted() {
    let (root, mut files) = setting();
    let link = root.path().join("story/link");
    std::os::unix::fs::symlink(root.path().join("private"), link).unwrap();
    files.allow_folder(&root.path().join("story")).unwrap();
    files.replace(&path("../data/notes"), b"").unwrap();
    let temporary = Place::Temporary(files.new_temporary().unwrap());
    for target in [&temporary, &path("../data/settings.txt")] {
        assert_eq!(
            files.rename(&path("link"), target),
            Err(FileError::Forbidden)
        );
    }
    files.rename(&path("link"), &path("renamed")).unwrap();
    files.rename(&path("../data/notes"), &temporary).unwrap();
}

#[test]
fn writes_continue_after_the_descriptor_is_evicted() {
    let (_root, mut files) = setting();
    files.open(&path("log"), Access::Write).unwrap();
    files.write(&path("log"), None, b"one ").unwrap();
    files.close(&path("log"));
    files.write(&path("log"), None, b"two ").unwrap();
    for index in 0..40 {
        files
            .open(&path(&index.to_string()), Access::Write)
            .unwrap();
    }
    assert_eq!(files.write(&path("log"), None, b"three"), Ok(8));
    assert_eq!(files.read_whole(&path("log")).unwrap(), b"one two three");
}

#[test]
fn a_vast_file_has_a_size_but_is_not_read_whole() {
    let (_root, mut files) = setting();
    let sparse = path("sparse");
    files.write(&sparse, Some(MAX_WHOLE_FILE), b"x").unwrap();
    assert_eq!(files.get_size(&sparse), Ok(MAX_WHOLE_FILE + 1));
    assert_eq!(files.read_whole(&sparse), Err(FileError::Failed));
}

#[test]
fn two_names_of_one_file_see_each_others_writes() {
    let (_root, mut files) = setting();
    let (names, mut offsets) = (["shared", "./shared"].map(path), [0, 0]);
    files.open(&names[0], Access::ReadWriteKeep).unwrap();
    let (mut random, mut model) = (fastrand::Rng::with_seed(1), Vec::new());
    for step in 0..4000 {
        let (index, size) = (random.usize(..2), random.usize(..1 << (step % 15)));
        let (name, offset) = (&names[index], &mut offsets[index]);
        let end = model.len().min(*offset + size);
        match random.u8(..8) {
            0 if *offset < 30_000 => {
                let bytes = vec![step as u8; size];
                files.write(name, Some(*offset as u64), &bytes).unwrap();
                model.splice(*offset..end, bytes);
                *offset += size;
            }
            0..4 => *offset = random.usize(offset.saturating_sub(size)..=end),
            _ => {
                let bytes = files.read(name, *offset as u64, size).unwrap();
                assert_eq!(bytes, model[*offset..end]);
                *offset = end;
            }
        }
    }
}

#[test]
fn clews_own_files_are_reserved_even_in_an_allowed_directory() {
    let (root, mut files) = setting();
    files.allow_folder(root.path()).unwrap();
    let names = [
        "saves/a.t3v",
        "Autosave/1.t3v",
        "persistent.t3v",
        "persistent-backup.t3v",
        "trash",
        "history/x",
        "programs/x",
        "lock",
        "turn.lock",
        "command-history.txt",
        "file-access/x",
        "temporary/1",
    ];
    for name in names {
        let file = path(&format!("/clew/data/{name}"));
        assert_eq!(files.open(&file, Access::Write), Err(FileError::Forbidden));
        assert_eq!(files.create_folder(&file, true), Err(FileError::Forbidden));
        assert!(files.take_consent_request().is_none(), "{name}");
    }
    let settings = path("/clew/data/settings.txt");
    assert_eq!(files.open(&settings, Access::Write), Ok(()));
}

#[test]
fn the_data_of_other_stories_is_unreachable() {
    let root = TempDir::new().unwrap();
    fs::create_dir_all(root.path().join("data/other/saves")).unwrap();
    let mut files = DiskFiles::new(root.path(), Some(&root.path().join("data/own"))).unwrap();
    let result = files.open(&path("data/other/saves/a.t3v"), Access::Write);
    assert_eq!(result, Err(FileError::Forbidden));
}

#[test]
fn a_directory_is_the_storys_only_while_all_its_contents_are() {
    let (root, mut files) = setting();
    files.create_folder(&path("a/b"), true).unwrap();
    files.write(&path("a/b/own"), None, b"1").unwrap();
    files.rename(&path("a"), &path("c")).unwrap();
    files.write(&path("c/b/own"), None, b"2").unwrap();
    assert_eq!(
        files.rename(&path("c"), &path(".git")),
        Err(FileError::Forbidden)
    );
    let photo = root.path().join("story/c/b/photo");
    fs::write(&photo, "mine").unwrap();
    assert_eq!(
        files.rename(&path("c"), &path("d")),
        Err(FileError::Forbidden)
    );
    assert_eq!(
        files.remove_folder(&path("c"), true),
        Err(FileError::Forbidden)
    );
    fs::remove_file(photo).unwrap();
    assert_eq!(files.remove_folder(&path("c"), true), Ok(()));
}

#[test]
fn consent_is_requested_once_for_each_file() {
    let (root, mut files) = setting();
    for (name, is_given) in [("yes", true), ("no", false), (".hidden", true)] {
        if name != ".hidden" {
            fs::write(root.path().join("story").join(name), "mine").unwrap();
        }
        assert_eq!(
            files.open(&path(name), Access::Write),
            Err(FileError::Forbidden)
        );
        let request = files.take_consent_request().unwrap();
        files.record_consent(request, is_given);
        assert_eq!(files.open(&path(name), Access::Write).is_ok(), is_given);
        assert_eq!(files.read_whole(&path(name)).unwrap().is_empty(), is_given);
        assert_eq!(files.delete(&path(name)).is_ok(), is_given);
        assert!(files.take_consent_request().is_none());
    }
}
