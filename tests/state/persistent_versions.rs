//! Persistent data that a newer build has written and an older one rewrites.

use clew_vm::Options;

use crate::game::{Disk, Game};
use crate::update_by_name::{start, story};

const SOURCE: &str = r#"
    #include <lookup.h>
    enum red;
    lamp: Thing 'lamp';
    data: Persistent
        runs = 0
        list = []
        vector = static new Vector()
        table = static new LookupTable()
        favourite = nil
        pair = [nil, 0]
        made = nil
        inner: Thing { getLabel() { return 'label <<count>>'; } }
    #ifdef V2
        level = 1
        best = 0
        records = nil
    #else
        level = 5
    #endif
    ;
    #ifdef V2
    enum blue;
    property extra;
    sword: Thing 'sword' getDamage() { return 4; };
    class Medal: object rank = 'gold';
    gallery: Persistent seen = static new Vector();
    notes: Persistent text = nil;
    triple(x) { return x * 3; }
    describe(x)
    {
        if (x == nil) return 'nil';
        if (dataType(x) == TypeList) return '[' + x.mapAll({e: describe(e)}).join(' ') + ']';
        if (dataType(x) == TypeObject) return x.name;
        return x == blue ? 'blue' : x == red ? 'red' : x == &extra ? 'extra' : toString(x);
    }
    #else
    notes: object text = nil;
    #endif
    turn(line)
    {
        switch (line)
        {
    #ifdef V2
        case 'set':
            data.best = 90;
            data.level = 5;
            data.list = [lamp, sword, blue, &extra, [sword, 2], red];
            data.vector.appendAll([sword, nil, lamp, blue]);
            for (local key in [sword, blue, &extra, [sword, 1], [blue, 1]])
                data.table[key] = data.table.getEntryCount() + 1;
            data.table[lamp] = sword;
            data.favourite = sword;
            data.pair = [blue, 1];
            data.inner.extra = new Vector([sword, 8]);
            data.made = new Medal();
            data.records = ['shared' -> data.vector, 'function' -> triple, 'closure' -> {: sword.getDamage()}];
            gallery.seen.append(data.made);
            notes.text = 'note';
            break;
        case 'values':
            "<<data.runs>> <<data.best>> <<data.level>> <<describe(data.favourite)>> <<describe(data.pair)>>
            <<describe(data.inner.extra.toList())>> <<data.made.rank>> <<toString(gallery.seen[1] == data.made)>>
            <<notes.text>> <<data.records['function'](2)>> <<data.records['closure']()>>";
            break;
        case 'sequences': "<<describe(data.list)>> <<describe(data.vector.toList())>>"; break;
        case 'table':
            for (local key in [sword, blue, &extra, [sword, 1], [blue, 1], lamp, 'run'])
                "<<describe(data.table[key])>> ";
            "<<data.table.getEntryCount()>> <<toString(data.records['shared'] == data.vector)>>";
            break;
    #endif
        case 'label': "<<data.inner.getLabel()>>"; break;
        case 'run':
            data.table['run'] = ++data.runs;
            data.inner.count++;
            data.pair[2]++;
            break;
        case 'prepend': data.list = data.list.prepend(0); data.vector.prepend(0); break;
        case 'copy': data.vector += 9; break;
        case 'filter': data.list = data.list.subset({x: x != nil}); break;
        case 'append': data.list += 7; break;
        case 'assign': data.favourite = lamp; data.pair[1] = red; break;
        case 'view': "<<[data.list[2], data.favourite, data.table[lamp]].countOf(nil)>> hidden"; break;
        }
    }"#;

struct Builds {
    old: Vec<u8>,
    new: Vec<u8>,
}

impl Builds {
    fn compile() -> Self {
        Self {
            old: story(SOURCE),
            new: story(&format!("#define V2\n{SOURCE}")),
        }
    }

    /// Sets the data in the new build, and plays each of `runs` in a new game of the old one.
    fn rewrite_in_old_build(&self, runs: &[&[&str]]) -> Game {
        let options = Options {
            collect_always: true,
            history_budget: 0,
            ..Options::default()
        };
        let mut game = start(&self.new, Disk::default());
        game.enter("set");
        for lines in runs {
            game = Game::new(&self.old, game.disk().clone(), &options);
            game.run();
            assert_eq!(game.enter("view"), "3 hidden");
            for line in *lines {
                assert_eq!(game.enter(line), "");
            }
            assert_eq!(game.vm.take_notices(), [""; 0]);
        }
        start(&self.new, game.disk().clone())
    }
}

#[test]
fn old_build_preserves_unknown_names_at_any_depth() {
    let mut game = Builds::compile().rewrite_in_old_build(&[&["run", "run"], &[], &["run"]]);
    assert_eq!(
        game.enter("values"),
        "3 90 5 sword [blue 4] [sword 8] gold true note 6 4"
    );
    assert_eq!(
        game.enter("sequences"),
        "[lamp sword blue extra [sword 2] red] [sword nil lamp blue]"
    );
    assert_eq!(game.enter("table"), "1 2 3 4 5 sword 3 7 true");
    assert_eq!(game.enter("label"), "label 3");
}

#[test]
fn unknown_elements_follow_edits_of_the_old_build() {
    let builds = Builds::compile();
    let mut game = builds.rewrite_in_old_build(&[&["prepend", "copy", "append"]]);
    assert_eq!(
        game.enter("sequences"),
        "[0 lamp sword blue extra [sword 2] red 7] [0 sword nil lamp blue 9]"
    );
    let mut game = builds.rewrite_in_old_build(&[&["filter", "append", "append", "run"]]);
    let text = game.enter("sequences");
    let expected = "[lamp extra [sword 2] red 7 7 sword blue]";
    assert!(text.starts_with(expected), "{text}");

    let text = builds.rewrite_in_old_build(&[&["assign"]]).enter("values");
    assert!(text.starts_with("0 90 5 lamp [red 1]"), "{text}");
}

#[test]
fn old_build_preserves_unknown_nested_and_renamed_objects() {
    let old = story(
        "data: Persistent runs = 0 inner: Thing { }; tally: Persistent best = 0;
        turn(line) { data.runs++; data.inner.count++; tally.best++; }",
    );
    let new = story(
        r#"data: Persistent runs = 0 made = nil
            inner: Thing { bonus = 0 deep: Thing { } } added: Thing { deep: Thing { } };
        gallery: Persistent frame: Thing { getSize() { return count * 2; } };
        score: Persistent formerNames = ['tally'] best = 0;
        turn(line)
        {
            if (line == 'set')
            {
                data.inner.bonus = 1;
                data.inner.deep.count = 2;
                data.added.deep.count = 3;
                gallery.frame.count = 2;
                score.best = 50;
                data.made = object { getSize() { return 6; } };
            }
            "<<data.runs>> <<data.inner.count>> <<data.inner.bonus>> <<data.inner.deep.count>>
            <<data.added.deep.count>> <<gallery.frame.getSize()>> <<score.best>> <<data.made.getSize()>>";
        }"#,
    );
    let mut game = start(&new, Disk::default());
    game.enter("set");
    for _ in 0..2 {
        game = start(&old, game.disk().clone());
        game.enter("run");
        game.enter("run");
    }
    let text = start(&new, game.disk().clone()).enter("show");
    assert_eq!(text, "4 4 1 2 3 4 50 6");
}

#[test]
fn overlapping_turns_of_two_builds_preserve_unknown_names() {
    let builds = Builds::compile();
    let [mut old_game, mut new_game] =
        [&builds.old, &builds.new].map(|image| start(image, Disk::default()));
    new_game.enter("set");
    *old_game.disk() = new_game.disk().clone();
    old_game.enter("append");
    let mut game = start(&builds.new, old_game.disk().clone());
    assert_eq!(
        game.enter("sequences"),
        "[lamp sword blue extra [sword 2] red 7] [sword nil lamp blue]"
    );
    assert_eq!(
        game.enter("values"),
        "0 90 5 sword [blue 1] [sword 8] gold true note 6 4"
    );
}
