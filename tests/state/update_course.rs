//! How a replay on another build tells wording from course, and adapts to new calls and prompts.

use std::fs;

use clew_vm::console::Answer;
use clew_vm::{Divergence, SaveError, Update};

use crate::game::{Disk, Game, build, repository};
use crate::update_by_name::{OPT_IN, play_and_save, start, story};

/// `OLD` and `NEW` stand for `true` and `nil` in one build, and the other way round in the other.
fn build_versions(source: &str) -> [Vec<u8>; 2] {
    [("true", "nil"), ("nil", "true")]
        .map(|(old, new)| story(&source.replace("OLD", old).replace("NEW", new)))
}

/// Returns the updated game, and the number of turns that read differently.
#[track_caller]
fn load_update(image: &[u8], disk: &Disk) -> (Game, u32) {
    let mut game = start(image, disk.clone());
    let update = game
        .vm
        .load_slot(&disk.storage.slots["slot"])
        .unwrap()
        .update;
    let Some(Update::Replayed {
        differing_turn_count,
        divergence: None,
        ..
    }) = update
    else {
        panic!("{update:?}");
    };
    game.run();
    (game, differing_turn_count)
}

/// Checks that `show` prints the same in both builds. Returns the number of differing turns.
#[track_caller]
fn check_course_holds(source: &str, lines: &[&str]) -> u32 {
    let [old, new] = build_versions(source);
    let disk = play_and_save(&old, lines);
    let mut original = start(&old, disk.clone());
    original.load(&disk.storage.slots["slot"]);
    let (mut updated, differing_turn_count) = load_update(&new, &disk);
    let expected = original.enter("show");
    assert!(!expected.is_empty());
    assert_eq!(updated.enter("show"), expected);
    differing_turn_count
}

#[track_caller]
fn get_divergence(source: &str, lines: &[&str]) -> Box<Divergence> {
    let [old, new] = build_versions(source);
    let disk = play_and_save(&old, lines);
    match start(&new, disk.clone())
        .vm
        .load_slot(&disk.storage.slots["slot"])
    {
        Err(SaveError::Diverged(divergence)) => divergence,
        loaded => panic!("{loaded:?}"),
    }
}

#[test]
fn changed_wording_keeps_the_course() {
    let source = r#"
        state: Thing;
        turn(line) {
            if (line == 'show') "<<state.count>>";
            else if (line == 'look') "<<OLD ? 'A hall' : 'A wide hall'>>.";
            else { ++state.count; "<<OLD ? 'Done' : 'Okay'>>."; }
        }"#;
    assert_eq!(
        check_course_holds(source, &["look", "push", "push", "look"]),
        4
    );
}

#[test]
fn a_lost_effect_is_a_divergence_even_if_later_turns_agree() {
    let source = r#"
        state: Thing isOiled = nil isPulled = nil;
        turn(line) {
            if (line != 'pull') "Time passes.";
            else if (NEW && !state.isOiled) "It is stuck.";
            else { state.isPulled = true; "Clunk."; }
        }"#;
    let divergence = get_divergence(source, &["wait", "pull", "wait", "wait"]);
    assert_eq!(
        (divergence.turn, divergence.command.as_deref()),
        (2, Some("pull"))
    );
    assert_eq!(divergence.new_text, "It is stuck.");
}

#[test]
fn a_score_or_a_room_in_the_status_line_shows_a_divergence() {
    let source = r#"
        main2: object room = 'Hall' score = 0;
        turn(line) {
            if (line == 'win') main2.score += OLD ? 10 : 2;
            if (line == 'north') { main2.room = OLD ? 'Attic' : 'Hall'; "<<main2.room>>"; }
            statusMode(StatModeStatus); "<<main2.room>>"; statusMode(StatModeNormal);
            statusRight(toString(main2.score));
        }"#;
    assert_eq!(get_divergence(source, &["wait", "win", "wait"]).turn, 2);
    assert_eq!(
        get_divergence(source, &["wait", "wait", "north", "wait"]).turn,
        3
    );
}

#[test]
fn new_removed_and_reordered_random_calls_change_no_other_result() {
    let source = r#"
        state: Thing first = nil second = nil word = nil extra = nil;
        turn(line) {
            if (line == 'show') {
                "<<state.count>> <<state.first>> <<state.second>> <<state.word>> <<rand(1000000)>>";
                return;
            }
            if (NEW) { "<<one of>>Hm<<or>>Ah<<at random>>. "; state.extra = rand(9000); rand('dd'); }
            if (OLD) rand(77);
            state.first = rand(9000);
            if (NEW) state.extra = rand(9000);
            state.second = rand(9000);
            state.word = rand('a{12}');
            state.count += rand([1, 20, 300]);
            "<<one of>>Yes<<or>>No<<purely at random>>.";
        }"#;
    assert_eq!(check_course_holds(source, &["a", "b", "c"]), 3);
}

#[test]
fn a_replay_sees_exempt_objects_as_each_turn_did() {
    let source = r#"
        state: Thing; records: Persistent runs = static new Vector(); hints: NoRollback used = 0;
        turn(line) {
            if (line == 'run') records.runs.append(1);
            if (line == 'hint') ++hints.used;
            if (line == 'earn') state.count = state.count * 100 + records.runs.length() * 10 + hints.used;
            if (line == 'show') "<<state.count>> <<records.runs.length()>> <<hints.used>>";
            if (line == 'version') "<<OLD ? 'One' : 'Two'>>";
        }"#;
    let [old, new] = build_versions(source);
    let mut game = start(&old, play_and_save(&old, &["run"]));
    for line in [
        "earn", "run", "hint", "/undo", "/undo", "earn", "hint", "/undo",
    ] {
        match line {
            "/undo" => drop((game.vm.undo(1), game.run())),
            _ => drop(game.enter(line)),
        }
    }
    let slot = game.vm.save_slot(None).unwrap();
    game.disk().storage.slots.insert("slot".into(), slot);
    game.enter("run");
    let (mut updated, _) = load_update(&new, game.disk());
    assert_eq!(updated.enter("show"), "1021 3 2");
}

#[test]
fn a_save_and_a_restore_within_one_turn_are_replayed() {
    let source = r#"
        state: Thing;
        turn(line) {
            if (line == 'peek') { saveGame('scratch'); state.count = 99; restoreGame('scratch'); }
            else if (line == 'version') "<<OLD ? 'One' : 'Two'>>";
            else "<<++state.count>>";
        }"#;
    assert_eq!(check_course_holds(source, &["a", "peek", "b"]), 0);
}

const TWO_KEYS: &str = r#"
    ironKey: Thing isHeld = nil; brassKey: Thing isHeld = nil;
    turn(line) {
        if (line == 'show') { "<<ironKey.isHeld ? 'iron' : ''>> <<brassKey.isHeld ? 'brass' : ''>>"; return; }
        if (line != 'take key') return;
        local key = brassKey;
        if (NEW) {
            "Which do you mean, the iron key or the brass key?\n>";
            local reply = inputLine();
            key = reply.find('iron') ? ironKey : reply.find('brass') ? brassKey : nil;
        }
        if (key == nil) "Never mind.";
        else { key.isHeld = true; "Taken."; }
    }"#;

#[test]
fn a_new_question_gets_the_answer_that_leads_to_the_recorded_result() {
    assert_eq!(
        check_course_holds(TWO_KEYS, &["wait", "take key", "wait"]),
        0
    );
    let reworded = TWO_KEYS.replace("Taken.", "<<OLD ? 'Taken' : 'Got it'>>.");
    assert_eq!(
        get_divergence(&reworded, &["wait", "take key", "wait"]).turn,
        2
    );
}

#[test]
fn pauses_for_a_key_may_be_added_and_removed() {
    let source = r#"
        state: Thing;
        turn(line) {
            "<<state.count>> ";
            if (line == 'scene' && OLD) inputKey();
            "<<++state.count>>";
        }"#;
    let [paused, unpaused] = build_versions(source);
    for (old, new) in [(&paused, &unpaused), (&unpaused, &paused)] {
        let mut game = start(old, Disk::default());
        for line in ["scene", "wait", "scene"] {
            game.enter(line);
            if game.request.as_ref().unwrap().is_key() {
                game.answer(Answer::Key("x".into()));
            }
        }
        let slot = game.vm.save_slot(None).unwrap();
        game.disk().storage.slots.insert("slot".into(), slot);
        let (mut updated, differing_turn_count) = load_update(new, game.disk());
        assert_eq!(
            (updated.enter("wait").as_str(), differing_turn_count),
            ("3 4", 0)
        );
    }
}

#[test]
fn every_branch_stays_reachable_after_an_update() {
    for opt_in in ["", OPT_IN] {
        let source = r#"
            state: Thing;
            turn(line) {
                state.count = state.count * 10 + toInteger(line);
                "<<OLD ? 'Old' : 'New'>> <<state.count>>";
            }"#;
        let [old, new] = build_versions(&(source.to_owned() + opt_in));
        let mut game = start(&old, Disk::default());
        game.enter("1");
        game.enter("2");
        game.vm.undo(1).unwrap();
        game.run();
        game.enter("3");
        let slot = game.vm.save_slot(None).unwrap();

        let mut game = Game::new(&new, game.disk().clone(), &Default::default());
        game.load(&slot);
        assert_eq!(game.vm.prompts().count(), 4);
        assert_eq!(game.vm.undo(9), Ok(2));
        game.run();
        assert_eq!(game.enter("4"), "New 4");
        let is_left_branch = |answer: Option<&Answer>| answer == Some(&Answer::Line("2".into()));
        let prompt = game
            .vm
            .prompts()
            .find(|prompt| is_left_branch(prompt.answer));
        game.vm.go_to(prompt.unwrap().id).unwrap();
        game.run();
        assert_eq!(game.enter("5"), "New 125");
    }
}

#[test]
fn a_prompt_that_a_replay_cannot_reach_after_a_load_by_name_is_refused() {
    let source = r#"
        state: Thing isPulled = nil;
        turn(line) {
            if (line != 'pull') "<<state.isPulled ? 'Down' : 'Up'>>";
            else if (NEW) "It is stuck.";
            else { state.isPulled = true; "Clunk."; }
        }"#;
    let [old, new] = build_versions(&(source.to_owned() + OPT_IN));
    let disk = play_and_save(&old, &["wait", "pull", "wait"]);
    let mut game = start(&new, disk.clone());
    game.load(&disk.storage.slots["slot"]);
    let error = game.vm.undo(2).unwrap_err().to_string();
    assert!(error.contains("another course at turn 2"), "{error}");
    // One step back needs no replay.
    assert_eq!(game.vm.undo(1), Ok(1));
    game.run();
    assert_eq!(game.enter("look"), "Down");
    assert_eq!(game.vm.undo(3), Ok(3));
    game.run();
    assert_eq!(game.enter("look"), "Up");
}

#[test]
fn a_failed_roll_back_leaves_the_story_running() {
    // The replay that `rollBack` starts is the first to call `pull`, which the story then calls.
    let source = r#"
        state: Thing isPulled = nil;
        pull() { if (NEW) "It is stuck."; else { state.isPulled = true; "Clunk."; } }
        turn(line) {
            if (line == 'undo') rollBack(2);
            if (line != 'wait') pull();
        }"#;
    let [old, new] = build_versions(&(source.to_owned() + OPT_IN));
    let disk = play_and_save(&old, &["pull", "wait", "wait"]);
    let mut game = start(&new, disk.clone());
    game.load(&disk.storage.slots["slot"]);
    assert_eq!(game.enter("undo"), "It is stuck.");
}

#[test]
fn replay_repeats_what_after_rollback_changed() {
    let source = r#"
        state: Thing count = 0;
        memory: NoRollback lastLine = 0;
        StateObserver afterRollback() { state.count += memory.lastLine * 100; };
        turn(line) {
            if (line != 'show') state.count += memory.lastLine = toInteger(line);
            "<<OLD ? 'Old' : 'New'>> <<state.count>>";
        }"#;
    let [old, new] = build_versions(source);
    // The save is made at the prompt of the hook, after it, or after a load at that prompt.
    for (is_reloaded, later_line, expected) in [
        (false, None, "New 201"),
        (false, Some("3"), "New 204"),
        (true, Some("3"), "New 204"),
    ] {
        let mut game = start(&old, Disk::default());
        game.enter("1");
        game.enter("2");
        game.vm.undo(1).unwrap();
        game.run();
        if is_reloaded {
            let slot = game.vm.save_slot(None).unwrap();
            game = start(&old, game.disk().clone());
            game.load(&slot);
        }
        later_line.map(|line| game.enter(line));
        let slot = game.vm.save_slot(None).unwrap();

        let mut game = start(&new, game.disk().clone());
        game.load(&slot);
        assert_eq!(game.enter("show"), expected);
    }
}

#[test]
fn the_reply_to_a_removed_question_is_skipped() {
    let source = r#"
        warning: Thing isShown = nil;
        state: Thing jumpCount = 0 mistakeCount = 0;
        turn(line) {
            if (line == 'show') "<<state.jumpCount>> <<state.mistakeCount>>";
            else if (line == 'jump' && OLD) { warning.isShown = true; "Are you sure?"; inputLine(); ++state.jumpCount; "Whee."; }
            else if (line == 'jump') { ++state.jumpCount; "Whee."; }
            else if (line != 'wait') { ++state.mistakeCount; "Pardon."; }
        }"#;
    assert_eq!(check_course_holds(source, &["jump", "yes", "wait"]), 0);
}

#[test]
fn an_activity_that_stops_out_of_sight_changes_the_course() {
    let source = r#"
        candle: Thing fuel = static (OLD ? 20 : 3);
        turn(line) { if (candle.fuel > 0) --candle.fuel; "Time passes."; }"#;
    assert_eq!(get_divergence(source, &["wait"; 6]).turn, 4);
}

/// Loads the format 1 slot of `peek`, `/undo`, `take`, `list`, `look` and 12 × `wait`.
fn load_format1_slot(edits: &[(&str, &str)]) -> Result<Game, SaveError> {
    let fixtures = repository("tests/state/fixtures/1/replay");
    let source = fs::read_to_string(fixtures.join("story.t")).unwrap();
    let source = (edits.iter()).fold(source, |source, (old, new)| source.replace(old, new));
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("story.t");
    fs::write(&path, source).unwrap();
    let mut game = start(&build(&path), Disk::default());
    let slot = fs::read(fixtures.join("turn15.t3v")).unwrap();
    game.vm.load_slot(&slot)?;
    game.run();
    Ok(game)
}

#[test]
fn a_replayed_format_1_slot_keeps_what_an_undone_turn_remembered() {
    let mut game = load_format1_slot(&[("shelf:", "ledge:"), ("shelf.", "ledge.")]).unwrap();
    assert_eq!(game.enter("list"), "You have a trophy. >");
    assert_eq!(game.enter("show"), "Peeked. >");
}

#[test]
fn an_unrelated_result_in_a_format_1_slot_is_another_course_if_later_turns_differ() {
    let no_opt_in = ("afterUpdate(info)", "afterLoad(info)");
    assert!(load_format1_slot(&[no_opt_in, ("Taken.", "Got it.")]).is_ok());
    let error = load_format1_slot(&[no_opt_in, ("return true", "return nil")]).err();
    assert_eq!(error.unwrap().get_divergence().unwrap().turn, 1);
}
