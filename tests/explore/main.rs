//! `clew explore`, and what `clew test` adds to its transcripts. Each search is bounded by commands
//! and has one thread, so it always goes the same way.

mod checks;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clew_image::Image;
use tempfile::TempDir;

const STORIES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/stories");

struct Project(TempDir);

impl Project {
    fn with(source: &str) -> Self {
        let project = Self(TempDir::new().unwrap());
        project.write("tale/tale.t", source);
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Whether it succeeded, its output, and its messages.
    fn clew(&self, words: &str, story: impl AsRef<Path>, more: &str) -> (bool, String, String) {
        let output = Command::new(env!("CARGO_BIN_EXE_clew"))
            .current_dir(self.0.path())
            .env("XDG_DATA_HOME", self.path("user-data"))
            .args(words.split_whitespace())
            .arg(story.as_ref())
            .args(more.split_whitespace())
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (
            output.status.success(),
            text(output.stdout),
            text(output.stderr),
        )
    }

    fn explore(&self, story: impl AsRef<Path>, more: &str) -> (bool, String) {
        let (passed, report, messages) = self.clew("explore -j1 -o found", story, more);
        assert!(!report.is_empty(), "{messages}");
        (passed, report)
    }

    fn commands_in(&self, finding: &str) -> Vec<String> {
        let text = fs::read_to_string(self.path("found").join(finding)).unwrap();
        let commands = text.lines().filter_map(|line| line.strip_prefix('>'));
        commands.map(String::from).collect()
    }
}

#[test]
fn the_tutorial_story_is_won() {
    let (project, story) = (Project::with(""), Path::new(STORIES).join("teatime"));
    let (passed, report) = project.explore(&story, "--commands 1200");
    assert!(passed && report.contains("2 endings, 3 rooms"), "{report}");
    assert!(project.commands_in("ending-tea-is-served.txt").len() <= 10);
    let transcripts = "found/ending-tea-is-served.txt found/room-cellar.txt";
    let (passed, report, _) = project.clew("test", &story, transcripts);
    assert!(passed, "{report}");
}

#[test]
fn each_fault_gets_a_short_transcript_that_fails_in_the_same_way() {
    let project = Project::with(include_str!("house.t"));
    let (passed, report) = project.explore("tale", "--commands 1200 --max-steps 100000");
    assert!(!passed && report.contains("3 errors"), "{report}");
    for (finding, most_commands, cause) in [
        ("error-index-out-of-range.txt", 3, "tale.t(22)"),
        ("error-a-command-never-returns.txt", 5, "100000 steps"),
        ("error-nil-object-reference.txt", 5, "tale.t(37)"),
    ] {
        assert!(
            project.commands_in(finding).len() <= most_commands,
            "{report}"
        );
        let options = format!("found/{finding} --max-steps 100000");
        let (passed, output, messages) = project.clew("test", "tale", &options);
        assert!(!passed && (output + &messages).contains(cause), "{finding}");
    }
    assert!(report.contains("Rooms not reached: Attic"), "{report}");
    assert!(report.contains("tale.t:39: Nobody ever comes"), "{report}");
    assert!(!report.contains("well oiled"), "{report}");
    assert_eq!(fs::read_dir(project.path("tale")).unwrap().count(), 1);
    assert!(!project.path("user-data").exists());
}

#[test]
fn an_image_without_names_is_played_by_its_grammar_and_dictionary() {
    let project = Project::with(include_str!("vault.t"));
    assert!(project.clew("build -o named.t3", "tale", "").0);
    let mut image = Image::read(&fs::read(project.path("named.t3")).unwrap()).unwrap();
    image.extra_blocks.clear();
    project.write("bare.t3", image.to_bytes().unwrap());
    let (passed, report) = project.explore("bare.t3", "--commands 600");
    assert!(!passed && report.contains(": 1 error,"), "{report}");
    let finding = "error-division-by-zero.txt";
    assert_eq!(project.commands_in(finding), ["pull lever", "polish gem"]);
    let (passed, _, messages) =
        project.clew("test --bless", "bare.t3", &format!("found/{finding}"));
    assert!(
        !passed && messages.contains("division by zero"),
        "{messages}"
    );
}

#[test]
fn a_story_that_forbids_going_back_gives_up_every_ending_and_the_same_report_twice() {
    let story = Path::new(STORIES).join("night-ferry");
    let explore = || Project::with("").explore(&story, "--commands 400 --seed 7");
    let (passed, report) = explore();
    for ending in ["The far bank", "The near bank", "The oar"] {
        assert!(
            passed && report.contains(&format!("ending: {ending}")),
            "{report}"
        );
    }
    assert_eq!(explore().1, report);
}

const PASSWORD: &str = r#"
    #include <tads.h>
    main(args)
    {
        do "Password?\n>"; while (inputLine() not in ('sword' + 'fish', nil));
        do "Jump?\n>"; while (inputLine() not in ('yes', nil));
        "<<args[2]>>";
    }
"#;

#[test]
fn a_transcript_gets_the_search_past_what_it_cannot_guess() {
    let project = Project::with(PASSWORD);
    assert!(project.explore("tale", "--commands 200").0);
    project.write("start.txt", "\u{FEFF}>hello\r\n>swordfish\r\n");
    project.write("found/error-index-out-of-range.txt", "mine");
    assert!(!project.explore("tale", "start.txt --commands 200").0);
    let commands = project.commands_in("error-index-out-of-range-2.txt");
    assert_eq!(commands, ["swordfish", "yes"]);
    let kept = fs::read_to_string(project.path("found/error-index-out-of-range.txt"));
    assert_eq!(kept.unwrap(), "mine");
}

#[test]
fn a_story_can_write_a_log_as_it_can_in_play_but_not_among_the_users_files() {
    let project = Project::with(
        r#"
        #include <tads.h>
        main(args)
        {
            while (inputLine() != nil)
                logConsoleSay(logConsoleCreate('log.txt', 'utf-8', 80), 'Logged.');
        }
        "#,
    );
    let (passed, report) = project.explore("tale", "--commands 20");
    assert!(passed, "{report}");
    assert!(!project.path("tale/log.txt").exists());
}

#[test]
fn a_story_that_never_reaches_a_prompt_is_reported() {
    let project = Project::with("#include <tads.h>\nmain(args) { for (;;) { } }");
    let (passed, report) = project.explore("tale", "--max-steps 10000");
    assert!(!passed && report.contains("never returns"), "{report}");
    project.write("tale/tale.t", "#include <tads.h>\nmain(args) { }");
    let (passed, _, messages) = project.clew("explore", "tale", "-o found");
    assert!(!passed && messages.contains("ends before"), "{messages}");
}

#[test]
fn a_room_or_thing_without_a_name_is_no_error() {
    let project = Project::with("#include <world.h>\nstory: Story 'Tale';\nRoom '';\n+ Thing '';");
    let (passed, report) = project.explore("tale", "--commands 150");
    assert!(passed, "{report}");
}

#[test]
fn a_loop_that_two_commands_lead_to_is_reported_once() {
    let project = Project::with(
        "#include <world.h>
        story: Story 'Tale';
        Room 'Hall';
        + Thing 'bell' instead(Take) { ring(); } instead(Push) { ring(); };
        ring() { for (;;) { } }",
    );
    let (passed, report) = project.explore("tale", "--commands 200 --max-steps 200000");
    assert!(!passed);
    assert_eq!(
        report.matches("a command never returns").count(),
        1,
        "{report}"
    );
}
