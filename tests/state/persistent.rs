//! Persistent data that several games share.

use clew_vm::Options;

use crate::game::{Disk, Game};
use crate::update_by_name::{start, story};

const LEDGER: &str = r#"
    #include <lookup.h>
    ledger: Persistent
        list = ['old']
        vector = static new Vector(['old'])
        table = static ['old' -> 0]
        flags = [nil, nil]
        late = nil
        left = nil
        right = nil
        best = 0
        inner: Thing { }
    ;
    turn(line)
    {
        local words = line.split(' '), word = words.length() > 1 ? words[2] : nil;
        switch (words[1])
        {
        case 'add':
            ledger.list = ledger.list.appendUnique([word]);
            ledger.vector.append(word);
            ledger.table[word] = 1;
            ledger.late = ledger.late ?? new LookupTable();
            ledger.late[word] = 1;
            break;
        case 'drop':
            ledger.list -= word;
            ledger.vector.removeElement(word);
            ledger.table.removeElement(word);
            break;
        case 'replace': ledger.vector += word; break;
        case 'left': ledger.left = word; ledger.flags[1] = word; break;
        case 'right': ledger.right = word; ledger.flags[2] = word; break;
        case 'score': ledger.best = max(ledger.best, toInteger(word)); ledger.inner.count++; break;
        case 'hold':
            local held = ledger.vector;
            held.append(inputLine());
            break;
        case 'sets':
            for (local each in [ledger.list, ledger.vector.toList(), ledger.table.keysToList(),
                                ledger.late ? ledger.late.keysToList() : []])
                "[<<each.sort().join(' ')>>]";
            break;
        case 'values':
            "<<ledger.left>>/<<ledger.right>>/<<ledger.flags.join('+')>>/<<ledger.best>>/<<ledger.inner.count>>";
        }
    }"#;

/// Two games, and the file that they share.
struct Pair {
    image: Vec<u8>,
    games: [Game; 2],
    disk: Disk,
}

impl Pair {
    /// `earlier` is played by a game that has ended.
    fn new(images: [&[u8]; 2], earlier: &[&str]) -> Pair {
        let mut game = start(images[0], Disk::default());
        earlier.iter().for_each(|line| drop(game.enter(line)));
        let disk = game.disk().clone();
        Pair {
            image: images[1].to_vec(),
            games: images.map(|image| start(image, disk.clone())),
            disk,
        }
    }

    /// A turn that began before the other game's latest write.
    fn race(&mut self, player: usize, line: &str) -> String {
        let game = &mut self.games[player];
        game.disk().storage = self.disk.storage.clone();
        let text = game.enter(line);
        self.disk.storage = game.disk().storage.clone();
        assert_eq!(game.vm.take_notices(), [""; 0]);
        text
    }

    fn enter(&mut self, player: usize, line: &str) -> String {
        self.games[player].disk().storage = self.disk.storage.clone();
        self.games[player].vm.refresh_persistent();
        self.race(player, line)
    }

    /// What both games show, and a new one too.
    #[track_caller]
    fn shown(&mut self, line: &str) -> String {
        let text = start(&self.image, self.disk.clone()).enter(line);
        assert_eq!([self.enter(0, line), self.enter(1, line)], [&*text; 2]);
        text
    }
}

#[test]
fn turns_that_overlap_lose_no_entry() {
    let image = story(LEDGER);
    let other_build = story(&format!("first: Thing held = static new Vector();{LEDGER}"));
    for (second, earlier) in [
        (&image, &[][..]),
        (&image, &["left 0"]),
        (&other_build, &["left 0"]),
    ] {
        let mut pair = Pair::new([&image, second], earlier);
        pair.race(0, "add a");
        pair.race(1, "add b");
        assert_eq!(pair.shown("sets"), "[a b old][a b old][a b old][a b]");
        pair.race(0, "drop old");
        pair.race(1, "add c");
        pair.race(0, "left l");
        pair.race(1, "right r");
        assert_eq!(pair.shown("values"), "l/r/l+r/0/0");
        pair.race(0, "add d");
        pair.race(1, "add d");
        assert_eq!(
            pair.shown("sets"),
            "[a b c d d]".repeat(2) + &"[a b c d]".repeat(2)
        );
        pair.enter(0, "drop d");
        pair.enter(0, "add d");
        pair.race(0, "replace e");
        pair.race(1, "drop a");
        pair.race(0, "replace f");
        assert_eq!(pair.shown("sets"), "[b c d][b c d e f][b c d][a b c d]");
    }
}

#[test]
fn a_turn_starts_from_what_the_other_game_has_stored() {
    let image = story(LEDGER);
    let mut pair = Pair::new([&image; 2], &[]);
    pair.enter(1, "hold");
    pair.enter(0, "score 100");
    pair.enter(0, "add a");
    pair.enter(1, "held");
    pair.enter(1, "score 50");
    assert_eq!(pair.shown("values"), "//+/100/2");
    assert_eq!(pair.shown("sets"), "[a old][a held old][a old][a]");
}

#[test]
fn going_back_keeps_what_the_other_game_has_stored() {
    let image = story(LEDGER);
    let mut pair = Pair::new([&image; 2], &["add a"]);
    pair.enter(0, "save");
    let slot = pair.games[0].vm.save_slot(None).unwrap();
    for (word, way_back) in ["b", "c", "d", "e"].into_iter().zip(0..) {
        pair.enter(1, &format!("add {word}"));
        pair.enter(0, "left l");
        let game = &mut pair.games[0];
        game.autosave();
        let journal = game.disk().journal.clone();
        match way_back {
            0 => drop(game.vm.undo(9).map(|_| game.run())),
            1 => drop(game.enter("restore")),
            2 => drop(game.load(&slot)),
            _ => drop(game.load(&journal)),
        }
        pair.disk.storage = game.disk().storage.clone();
    }
    let expected = "[a b c d e old]".repeat(3) + "[a b c d e]";
    assert_eq!(pair.shown("sets"), expected);
}

#[test]
fn random_overlaps_lose_nothing_with_a_collection_at_every_chance() {
    let image = story(LEDGER);
    let options = Options {
        collect_always: true,
        history_budget: 0,
        ..Options::default()
    };
    let mut pair = Pair::new([&image; 2], &[]);
    for game in &mut pair.games {
        *game = Game::new(&image, Disk::default(), &options);
        game.run();
    }
    let mut random = fastrand::Rng::with_seed(1);
    let mut words = vec!["old".to_owned()];
    // A game can drop only a word that it knows of.
    let mut added = [Vec::new(), Vec::new()];
    for turn in 100..250 {
        let player = random.usize(..2);
        let line = match added[player].pop_if(|_| random.u8(..3) == 0) {
            Some(word) => {
                words.retain(|other| *other != word);
                format!("drop {word}")
            }
            None => {
                words.push(format!("w{turn}"));
                added[player].push(format!("w{turn}"));
                format!("add w{turn}")
            }
        };
        match random.bool() {
            true => pair.race(player, &line),
            false => pair.enter(player, &line),
        };
    }
    let expected = format!("[{}]", words.join(" ")).repeat(3);
    assert_eq!(pair.shown("sets")[..expected.len()], expected);
}
