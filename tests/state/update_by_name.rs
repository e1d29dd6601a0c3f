//! Saves that another build reads by name.

use clew_vm::{Options, SaveError, Update, UpdatePolicy};

use crate::game::{Disk, Game, build};

/// Each line of input is passed to `turn`.
const FRAME: &str = "
    #include <tads.h>
    #include <clew.h>
    #include <bignum.h>
    #include <dict.h>
    + property location;
    class Thing: object count = 0;
    Thing template 'name';
    main(args) {
        for (;;) {
            local line = inputLine();
            if (line == 'save') saveGame('game');
            else if (line == 'restore')
                try { restoreGame('game'); } catch (RuntimeError e) { \"error <<e.errno_>>\"; }
            else turn(line);
        }
    }";

pub const OPT_IN: &str = "updater: StateObserver afterUpdate(info) { };";

pub fn story(source: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("story.t");
    std::fs::write(&path, format!("{FRAME}\n{source}\n")).unwrap();
    build(&path)
}

pub fn start(image: &[u8], disk: Disk) -> Game {
    let mut game = Game::new(image, disk, &Options::default());
    game.run();
    game
}

/// Plays the lines, and leaves a slot named `slot`, a saved game and a journal on the disk.
pub fn play_and_save(image: &[u8], lines: &[&str]) -> Disk {
    let mut game = start(image, Disk::default());
    for line in lines.iter().chain(&["save"]) {
        game.enter(line);
        game.autosave();
    }
    let slot = game.vm.save_slot(None).unwrap();
    game.disk().storage.slots.insert("slot".into(), slot);
    game.disk().clone()
}

/// What `show` prints after each kind of save has been loaded, and what was dropped.
pub fn carry_over(image: &[u8], disk: &Disk) -> (String, Vec<String>) {
    let load = |file: &[u8]| {
        let mut game = start(image, disk.clone());
        game.vm.set_update_policy(UpdatePolicy::AcceptDivergence);
        let update = game.vm.load_slot(file).unwrap().update;
        let Some(Update::ByName { dropped }) = update else {
            panic!("not by name: {update:?}");
        };
        game.run();
        (game.enter("show"), dropped)
    };
    let from_slot = load(&disk.storage.slots["slot"]);
    assert_eq!(load(&disk.journal).0, from_slot.0, "the journal");
    let mut game = start(image, disk.clone());
    game.vm.set_update_policy(UpdatePolicy::AcceptDivergence);
    assert_eq!(game.enter("restore"), "");
    assert_eq!(game.enter("show"), from_slot.0, "the saved game");
    from_slot
}

/// The two sources define `play()` and `show()` respectively.
#[track_caller]
fn check(old: &str, new: &str, shown: &str, dropped: &[&str]) {
    let disk = play_and_save(
        &story(&format!("{old} turn(line) {{ play(); }}")),
        &["play"],
    );
    let new = story(&format!("{new} {OPT_IN} turn(line) {{ show(); }}"));
    let outcome = carry_over(&new, &disk);
    assert_eq!(outcome.0, shown);
    assert_eq!(outcome.1, dropped);
}

const SHOW_THINGS: &str = r#"show() { forEachInstance(Thing, {t: "<<t.name>>=<<t.count>> "}); }"#;

#[test]
fn what_play_left_alone_takes_the_new_value() {
    check(
        "enum red, green; lamp: object a = 1 b = 1 c = 1 old = 1;
         play() { lamp.a = [green, &b, 2.5]; lamp.old = 2; lamp.c = 2; savepoint(); lamp.c = 1; }",
        r#"enum blue, green; first: object z = 1; lamp: object c = 7 b = 5 a = 0;
           show() { "<<toString(lamp.a[1] == green)>> <<lamp.(lamp.a[2])>> <<lamp.a[3]>> <<lamp.c>>"; }"#,
        "true 5 2.5 7",
        &["lamp.old"],
    );
}

#[test]
fn a_string_that_play_put_back_takes_the_new_value() {
    check(
        "lamp: object a = 'off' b = 'off' v = static new Vector(['off']);
         play() { lamp.a = lamp.b = lamp.v[1] = 'on'; savepoint(); lamp.a = lamp.v[1] = 'off'; }",
        r#"lamp: object a = 'dark' b = 'dark' v = static new Vector(['dark']);
           show() { "<<lamp.a>> <<lamp.b>> <<lamp.v[1]>>"; }"#,
        "dark on dark",
        &[],
    );
}

#[test]
fn unnamed_objects_are_found_by_their_values() {
    check(
        r#"hall: Thing 'hall'; + Thing 'rug' desc = "Red."; ++ Thing 'key';
           + Thing 'cat' desc = "Asleep."; + Thing 'dog'; + Thing 'cup'; + Thing 'cup';
           play() { local n = 0; forEachInstance(Thing, {t: t.count = ++n}); }"#,
        &format!(
            r#"hall: Thing 'hall'; + Thing 'cup'; + Thing 'owl'; + Thing 'cat' desc = "Awake.";
               + Thing 'carpet' desc = "Red."; ++ Thing 'key'; + Thing 'cup'; {SHOW_THINGS}"#
        ),
        "hall=1 cup=6 owl=0 cat=4 carpet=2 key=3 cup=7",
        &["hall+Thing 'dog'"],
    );
}

#[test]
fn a_removed_object_is_not_mistaken_for_its_neighbour() {
    check(
        "Thing 'ball' colour = 'red'; Thing 'ball' colour = 'blue';
         play() { firstObj(Thing).count = 9; }",
        &format!("Thing 'ball' colour = 'blue'; {SHOW_THINGS}"),
        "ball=0",
        &["+Thing 'ball'"],
    );
}

#[test]
fn what_preinit_made_is_found_by_its_path() {
    check(
        "box: object items = static new Vector([1]) inner: Thing { } prop = static t3AllocProp()
             table = static ['a' -> 1, 'b' -> 2, 'c' -> new Thing(), 'd' -> 4, gone -> 0]
             pair = static [new Thing(), new Thing()];
         gone: object;
         play() {
             box.items.append(2); box.inner.count = 3; box.pair[2].count = 4; box.(box.prop) = 5;
             box.table['a'] = 6; box.table['c'].count = 7; box.table.removeElement('d');
             box.table[gone] = 1; box.alias = box.items;
         }",
        r#"property alias; box: object other = static [new Vector(), t3AllocProp()]
               table = static ['e' -> 9, 'd' -> 4, 'c' -> new Thing(), 'b' -> 8, 'a' -> 1]
               pair = static [new Thing(), new Thing()] prop = static t3AllocProp()
               inner: Thing { } items = static new Vector([1]);
           modify box extra = 1;
           show() {
               box.alias.append(0);
               "<<box.items.join()>> <<box.inner.count>> <<box.pair[2].count>> <<box.(box.prop)>>
               <<box.table['a']>> <<box.table['c'].count>> <<box.table['b']>>
               <<box.table.keysToList().join()>>";
           }"#,
        "120 3 4 5 6 7 8 ecba",
        &["gone"],
    );
}

#[test]
fn a_dictionary_keeps_both_its_new_words_and_those_from_play() {
    let head = "dictionary words; dictionary property noun;";
    check(
        &format!(
            "{head} lamp: object noun = 'lamp' 'light';
             play() {{ words.addWord(lamp, 'torch', &noun); words.removeWord(lamp, 'light', &noun); }}"
        ),
        &format!(
            r#"{head} lamp: object noun = 'lamp' 'light' 'lantern';
               show() {{
                   foreach (local word in ['lamp', 'light', 'lantern', 'torch'])
                       if (words.isWordDefined(word)) "<<word>> ";
               }}"#
        ),
        "lamp lantern torch",
        &[],
    );
}

#[test]
fn former_names_take_over_and_one_of_goes_on() {
    check(
        r#"old: Thing 'old' say = "<<one of>>a<<or>>b<<or>>c<<cycling>>";
           play() { old.count = 2; old.say; }"#,
        &format!(
            r#"old: Thing 'other'; young: Thing formerNames = ['old']
               say = "<<one of>>x<<or>>y<<or>>z<<cycling>><<one of>>a<<or>>b<<or>>c<<cycling>>"
               name() {{ say; return ''; }}; {SHOW_THINGS}"#
        ),
        "xb=2 other=0",
        &[],
    );
}

#[test]
fn closures_keep_their_code_and_pointers_get_the_new() {
    check(
        r#"keep: object; helper() { return 'old'; }
           play() {
               local n = 1;
               keep.closure = {: 'mine ' + helper() + ++n + new Vector([7])[1] + toString(1.5)};
               keep.pointer = helper;
           }"#,
        r#"property closure, pointer; helper() { return 'new'; } keep: object;
           show() { "<<(keep.closure)()>> <<(keep.pointer)()>>"; }"#,
        "mine new271.5 new",
        &[],
    );
}

#[test]
fn old_code_keeps_what_only_it_uses() {
    check(
        r#"keep: object secret = 1;
           class Failure: Exception;
           play() {
               keep.secret = 5;
               keep.closure = function() {
                   "<<one of>>a<<or>>b<<cycling>>";
                   local made = object: Thing { name() { return 'inline'; } };
                   try { throw new Failure(); } catch (Failure e) { " <<made.name>>"; }
                   switch (rexMatch(R'x+', 'xxy')) { case 2: " <<keep.secret>>"; }
               };
               (keep.closure)();
           }"#,
        "property closure; pad: object; class Failure: Exception; keep: object;
         show() { (keep.closure)(); }",
        "b inline 5",
        &["keep.secret"],
    );
}

#[test]
fn a_thread_asleep_three_calls_deep_finishes_in_its_old_code() {
    let source = r#"
        outer() { try { middle(); } finally { "AGE finally "; } }
        middle() { [1, 2, 3].forEach({n: inner(n)}); }
        inner(n) { sleepTurns(1); "AGE <<n>> <<label()>> "; }
        label() { return 'AGE-label'; }
        turn(line) { if (line == 'start') spawnThread(outer); advanceThreads(); }"#;
    let old = story(&source.replace("AGE", "old"));
    let disk = play_and_save(&old, &["start", "tick"]);
    let rest = |image: &[u8], file: &[u8]| {
        let mut game = start(image, Disk::default());
        game.load(file);
        let first = game.enter("tick");
        (game.vm.save_slot(None).unwrap(), first, game.enter("tick"))
    };
    let (_, first, second) = rest(&old, &disk.storage.slots["slot"]);
    assert_eq!(
        [first, second],
        ["old 2 old-label", "old 3 old-label old finally"]
    );

    let edited = |age| {
        story(&format!(
            "pad: object a = 1; {OPT_IN} {}",
            source.replace("AGE", age)
        ))
    };
    let (again, first, second) = rest(&edited("new"), &disk.journal);
    assert_eq!(
        [first, second],
        ["old 2 new-label", "new 3 new-label old finally"]
    );
    let (_, first, _) = rest(&edited("newer"), &again);
    assert_eq!(first, "new 3 newer-label old finally");
}

#[test]
fn after_update_runs_once_before_after_load_and_may_refuse() {
    let source = r#"
        state: Thing; turn(line) { if (line == 'load') try { loadSlot('slot'); }
            catch (SlotError e) { "no: <<e.displayException()>>"; } else "<<++state.count>>"; }"#;
    let disk = play_and_save(&story(source), &["one", "two"]);
    let observer = |body: &str| {
        story(&format!(
            r#"{source} o: StateObserver afterUpdate(info) {{ state.count *= 10; {body} }}
               afterLoad(info) {{ "loaded"; }};"#
        ))
    };
    let slot = &disk.storage.slots["slot"];

    let mut game = start(&observer(r#""updated";"#), disk.clone());
    assert_eq!(game.load(slot), "updated loaded");
    assert_eq!(game.enter("three"), "21");
    assert_eq!(game.vm.undo(1), Ok(1));
    game.run();
    assert_eq!(game.enter("three"), "21");
    // Earlier prompts are those of a game played on this build, which needs no repair.
    assert_eq!(game.vm.undo(3), Ok(3));
    game.run();
    assert_eq!(game.enter("two"), "2");

    let mut game = start(&observer("throw new Exception('Too old.');"), disk.clone());
    game.enter("one");
    let refusal = SaveError::Refused("this version of the story refuses it: Too old".into());
    assert_eq!(game.vm.load_slot(slot).unwrap_err(), refusal);
    assert_eq!(game.run(), "");
    assert!(game.enter("load").contains("Too old"));
    assert_eq!(game.enter("restore"), "error 1202");
    assert_eq!(game.enter("two"), "2");
    assert_eq!(game.vm.undo(9), Ok(4));
}

#[test]
fn persistent_objects_follow_their_names() {
    let old = "seen: Persistent endings = [] best = 0; turn(line) { seen.endings += 'a'; seen.best = 1.5; }";
    let disk = play_and_save(&story(old), &["play"]);
    let new = r#"record: Persistent formerNames = ['seen'] best = 0 endings = [];
        turn(line) { "<<record.endings[1]>> <<record.best>>"; }"#;
    assert_eq!(start(&story(new), disk).enter("show"), "a 1.5");
}
