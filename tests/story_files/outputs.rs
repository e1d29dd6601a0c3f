//! No command overwrites a source file or an image by mistake.

use std::fs;

use crate::{Fixture, SHELL};

const EMPTY_STORY: &str = "#include <tads.h>\nmain(args) { }\n/*\n>look\n*/";

#[test]
fn commands_refuse_a_source_or_an_image_as_their_output() {
    let fixture = Fixture::new(SHELL);
    let names = ["one.t", "two.t", "one.h", "one.t3m", "notes.txt"];
    for name in names {
        fixture.write_file(name, EMPTY_STORY);
    }
    for _ in 0..2 {
        assert!(
            fixture
                .run_clew("build -o game.bin two.t", "")
                .status
                .success()
        );
    }
    let image = fs::read(fixture.get_path("game.bin")).unwrap();
    for arguments in [
        "build -o one.t two.t",
        "build -o one.h two.t",
        "build -o notes.txt two.t",
        "t3make -o one.t3m two.t",
        "t3make -Os one.t two.t",
        "t3make -Os game.bin two.t",
        "test --bless story one.t",
    ] {
        let output = fixture.run_clew(arguments, "");
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            !output.status.success() && text.contains(": it "),
            "{arguments}: {text}"
        );
    }
    fixture.check_results(
        "",
        "/transcript one.t;y;/transcript game.bin;y;script;../one.t;save;../game.bin;script;main.t",
        "cancelled;cancelled;cancelled",
    );
    for name in names {
        assert_eq!(fixture.read_file(name), EMPTY_STORY);
    }
    assert_eq!(fs::read(fixture.get_path("game.bin")).unwrap(), image);
}

#[cfg(unix)]
#[test]
fn an_output_that_links_to_a_source_is_refused() {
    let source = "#include <world.h>\nstory: Story 'Tale';\nRoom 'Hall';";
    let fixture = Fixture::new(source);
    for (command, link) in [("map", "link.svg"), ("build", "link.t3")] {
        std::os::unix::fs::symlink("story/main.t", fixture.get_path(link)).unwrap();
        let output = fixture.run_clew(&format!("{command} story -o {link}"), "");
        assert!(String::from_utf8_lossy(&output.stderr).contains("source file"));
        assert_eq!(fixture.read_file("story/main.t"), source);
    }
}
