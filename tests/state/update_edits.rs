//! Random edits to a generated story never give an object another's state, nor lose its own.

use std::collections::BTreeMap;
use std::fmt::Write;

use fastrand::Rng;

use crate::update_by_name::{OPT_IN, carry_over, play_and_save, story};

/// The story can see `id` only through a method, so that it is no source value to match by.
#[derive(Clone)]
struct Item {
    id: usize,
    /// `None` for an unnamed object.
    symbol: Option<String>,
    former: Option<String>,
    class: usize,
    texts: [String; 2],
    modified: bool,
    contents: Vec<Item>,
}

struct Author {
    random: Rng,
    last_id: usize,
}

impl Author {
    fn text(&mut self) -> String {
        std::iter::repeat_with(|| self.random.lowercase())
            .take(8)
            .collect()
    }

    fn items(&mut self, depth: usize) -> Vec<Item> {
        let count = self.random.usize(depth..=2 * depth);
        (0..count).map(|_| self.item(depth)).collect()
    }

    fn item(&mut self, depth: usize) -> Item {
        self.last_id += 1;
        Item {
            id: self.last_id,
            symbol: self.random.bool().then(|| format!("item{}", self.last_id)),
            former: None,
            class: self.random.usize(..2),
            texts: [self.text(), self.text()],
            modified: self.random.u8(..5) == 0,
            contents: self.items(depth - 1),
        }
    }

    fn edit(&mut self, items: &mut Vec<Item>) {
        items.retain(|_| self.random.u8(..8) > 0);
        for item in items.iter_mut() {
            match self.random.u8(..6) {
                0 | 1 => item.texts[self.random.usize(..2)] = self.text(),
                2 if item.symbol.is_some() => item.former = item.symbol.replace(self.text() + "_"),
                3 => item.modified = !item.modified,
                _ => {}
            }
            self.edit(&mut item.contents);
        }
        for _ in 0..self.random.usize(..2) {
            items.push(self.item(1));
        }
        self.random.shuffle(items);
    }
}

fn each<'a>(items: &'a [Item], depth: usize, visit: &mut impl FnMut(&'a Item, usize)) {
    for item in items {
        visit(item, depth);
        each(&item.contents, depth + 1, visit);
    }
}

fn source(items: &[Item]) -> String {
    let (mut text, mut changes) = (String::new(), String::new());
    each(items, 0, &mut |item, depth| {
        let Item {
            id,
            class,
            texts: [name, note],
            ..
        } = item;
        let symbol = item
            .symbol
            .as_ref()
            .map_or_else(String::new, |name| format!("{name}:"));
        let former = item
            .former
            .as_ref()
            .map_or_else(String::new, |name| format!("formerNames = ['{name}']"));
        let pluses = "+".repeat(depth);
        writeln!(
            text,
            "{pluses} {symbol} Kind{class} '{name}' note = \"{note}\" {former} part: Part {{ }}
                 log = static new Vector() id() {{ return count * 0 + {id}; }};"
        )
        .unwrap();
        if let (Some(symbol), true) = (&item.symbol, item.modified) {
            writeln!(changes, "modify {symbol} polished = true;").unwrap();
        }
    });
    format!(
        r#"class Kind0: Thing; class Kind1: Thing; class Part: object count = 0;
        {text} {changes} {OPT_IN}
        turn(line) {{
            local all = new LookupTable();
            forEachInstance(Thing, {{thing: all[thing.id] = thing}});
            forEachInstance(Thing, function(thing) {{
                if (line == 'show') {{
                    "<<thing.id>>:<<thing.count>>,<<thing.part.count>>,<<thing.log.join('+')>>,";
                    "<<thing.friend ? thing.friend.id : 0>> ";
                    return;
                }}
                thing.count += thing.id;
                thing.part.count = thing.id;
                thing.log.append(thing.id);
                thing.friend = all[thing.id - 1];
            }});
        }}"#
    )
}

fn ids(items: &[Item]) -> Vec<usize> {
    let mut ids = Vec::new();
    each(items, 0, &mut |item, _| ids.push(item.id));
    ids
}

#[test]
fn every_surviving_object_keeps_its_state() {
    for seed in 0..10 {
        let mut author = Author {
            random: Rng::with_seed(seed),
            last_id: 0,
        };
        let mut items = author.items(3);
        let old = ids(&items);
        let disk = play_and_save(&story(&source(&items)), &["play", "play"]);
        author.edit(&mut items);
        let new = ids(&items);

        let state = |id: &usize| match old.contains(id) {
            true => {
                let friend = Some(id - 1).filter(|friend| new.contains(friend));
                format!("{},{id},{id}+{id},{}", 2 * id, friend.unwrap_or(0))
            }
            false => "0,0,,0".into(),
        };
        let expected: BTreeMap<_, _> = new.iter().map(|id| (id.to_string(), state(id))).collect();
        let (shown, dropped) = carry_over(&story(&source(&items)), &disk);
        let entries = shown.split(' ').filter_map(|entry| entry.split_once(':'));
        let found = entries
            .map(|(id, state)| (id.into(), state.into()))
            .collect();
        assert_eq!(expected, found, "seed {seed}");
        let any_removed = old.iter().any(|id| !new.contains(id));
        assert_eq!(!dropped.is_empty(), any_removed, "seed {seed}: {dropped:?}");
    }
}
