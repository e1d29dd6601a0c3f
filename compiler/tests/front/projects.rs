use std::path::Path;

use clew_compiler::project::Project;

use crate::Workspace;

fn paths(project: &Project) -> Vec<String> {
    project
        .modules
        .iter()
        .map(|module| module.path.to_str().unwrap().replace('\\', "/"))
        .collect()
}

#[test]
fn a_project_file_from_windows() {
    let project_file = "# A comment\r\n-o \"out\\My Game.t3\" -Fy obj -Fo obj -DLANGUAGE=en\r\n##sources\r\n\
                        -lib KIT\\Kit -x en/extra\r\n-source \"It's Mine\"\r\n-res\r\ncover.jpg\r\n\r\n\
                        [Config:devsys]\r\n-not an option\r\n";
    let mut workspace = Workspace::with(&[
        ("game/makefile.t3m", project_file),
        ("game/it's mine.T", ""),
        ("system/_main.t", ""),
        (
            "installed/kit/kit.tl",
            "name: Kit\nneedmacro: LANGUAGE\nsource: core\nlibrary: $(LANGUAGE)/$(LANGUAGE)",
        ),
        ("installed/kit/core.t", ""),
        ("installed/kit/en/en.tl", "source: words\rsource: extra"),
        ("installed/kit/en/words.t", ""),
    ]);
    let project = workspace.project("-f game/Makefile").unwrap();
    assert_eq!(workspace.said(), [""; 0]);
    assert_eq!(
        paths(&project),
        [
            "system/_main.t",
            "installed/kit/core.t",
            "installed/kit/en/words.t",
            "game/it's mine.T"
        ]
    );
    assert_eq!(project.output(), Path::new("game/out/My Game.t3"));
    assert_eq!(project.resources[0].name.text, "cover.jpg");
    assert!(
        project
            .include_folders
            .starts_with(&["installed/kit".into(), "installed/kit/en".into()])
    );
}

#[test]
fn the_command_line_overrides_the_project_file() {
    let mut workspace =
        Workspace::with(&[("Makefile.t3m", "-nodef -o a.t3 -D N=1 a"), ("a.t", "N")]);
    assert_eq!(
        workspace.project("-o b.t3").unwrap().output(),
        Path::new("b.t3")
    );
    assert_eq!(workspace.preprocess("-D N=2"), ["2"]);
}

#[test]
fn the_image_is_named_after_the_first_source() {
    let mut workspace =
        Workspace::with(&[("system/system.tl", "nodef"), ("src/a.t", ""), ("b.t", "")]);
    assert_eq!(
        workspace.project("-lib system src/a b.t").unwrap().output(),
        Path::new("src/a.t3")
    );
}

#[test]
fn a_path_from_another_machine_is_named_and_can_be_overridden() {
    let project_file = "-nodef -lib C%3A/TADS/lib/kit/kit";
    let files = [
        ("Makefile.t3m", project_file),
        ("here/kit/kit.tl", "source: a"),
        ("here/kit/a.t", ""),
    ];
    let mut workspace = Workspace::with(&files);
    workspace.project("");
    assert_eq!(
        workspace.said(),
        ["Makefile.t3m(1): cannot find the library `C%3A/TADS/lib/kit/kit`"]
    );
    assert!(workspace.help().contains("`-Fs`"));
    assert_eq!(
        paths(&workspace.project("-Fs here").unwrap()),
        ["here/kit/a.t"]
    );
}

#[test]
fn a_missing_system_install_is_named() {
    let mut workspace = Workspace::with(&[("Makefile.t3m", "-nodef -FL /opt/tads/lib -lib kit")]);
    workspace.project("");
    assert!(workspace.help().contains("`/opt/tads/lib`") && workspace.help().contains("`-FL`"));
}

#[test]
fn faulty_projects() {
    let files = [
        ("loop.tl", "library: loop"),
        ("needy.tl", "source: $(LANGUAGE)"),
        ("again.t3m", "-f again.t3m"),
    ];
    for (command_line, expected) in [
        ("", "there is nothing to build, and no `Makefile.t3m` here"),
        ("-nodeff a", "there is no option `-nodeff`"),
        ("-o", "`-o` needs a value after it"),
        ("-cs klingon a", "the character set `klingon` is not known"),
        ("-nodef gone", "cannot find the source file `gone`"),
        (
            "-nodef loop.tl",
            "loop.tl(1): the library `loop.tl` includes itself",
        ),
        (
            "-nodef needy.tl",
            "needy.tl(1): this library needs the macro `LANGUAGE`",
        ),
        (
            "-f again.t3m",
            "again.t3m(1): these project files name each other without end",
        ),
    ] {
        let mut workspace = Workspace::with(&files);
        workspace.project(command_line);
        assert_eq!(workspace.said(), [expected]);
    }
}
