//! `clew map`.

use std::collections::{BTreeMap, BTreeSet};

use svg::node::element::tag::Type;
use svg::parser::Event;

use crate::Desk;

const HEAD: &str = "#include <world.h>\nstory: Story 'Tale' startsIn = a;\n";

#[derive(Default)]
struct Map {
    /// The centre of each, by its tooltip.
    rooms: BTreeMap<String, (i32, i32)>,
    /// The tooltip and the classes of each.
    links: BTreeSet<String>,
    /// Each link's corners.
    paths: Vec<Vec<(f32, f32)>>,
    texts: Vec<String>,
}

fn draw(rooms: &str) -> Map {
    let desk = Desk::with(&format!("{HEAD}{rooms}"));
    desk.clew(&["map", "-o", "out/map.svg"], "");
    let picture = desk.read("out/map.svg");
    let (mut map, mut open, mut title, mut link) = (Map::default(), "", "", None);
    for event in svg::read(&picture).unwrap() {
        match event {
            Event::Error(error) => panic!("{error}"),
            Event::Tag(name, Type::Start, _) => open = name,
            Event::Text(text) if open == "text" => map.texts.push(text.into()),
            Event::Text(text) if open == "title" => {
                title = text;
                map.links.extend(
                    link.take()
                        .filter(|_| text.contains(['↔', '→']))
                        .map(|class| format!("{text}: {class}")),
                );
            }
            Event::Tag("rect", _, values)
                if values.get("width").is_some_and(|width| &**width == "120") =>
            {
                let number = |name: &str| values[name].parse::<i32>().unwrap();
                map.rooms
                    .insert(title.into(), (number("x") + 60, number("y") + 36));
            }
            Event::Tag("path", _, values) if values["class"].starts_with("link") => {
                link = Some(values["class"].to_string());
                let pairs = values["d"]
                    .split(' ')
                    .filter_map(|pair| pair.trim_matches(['M', 'L', 'Q']).split_once(','));
                map.paths.push(
                    pairs
                        .map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap()))
                        .collect(),
                );
            }
            _ => {}
        }
    }
    map
}

#[test]
fn rooms_lie_in_their_directions_and_links_show_their_kind() {
    let map = draw(
        r#"a: Room 'A' north = b east = gate up = d west() { if (!gate.isOpen) return 'No.'; return e; };
        b: Room 'B' southeast = c;
        c: Room 'C' northwest = "Too steep.";
        d: Room 'D';
        e: Room 'E';
        gate: Door 'iron gate' [a, c];
        f: Room '<b>F</b> &lt;/svg> &amp;';"#,
    );
    let bearing = |room: &str| {
        let (from, to) = (map.rooms["A (a)"], map.rooms[room]);
        ((to.0 - from.0).signum(), (to.1 - from.1).signum())
    };
    assert_eq!(
        ["B (b)", "C (c)", "E (e)"].map(bearing),
        [(0, -1), (1, 0), (-1, 0)]
    );
    assert_eq!(bearing("D (d)").1, -1);
    let links = [
        "A → E: link conditional",
        "A ↔ B: link",
        "A ↔ C: link",
        "A ↔ D: link off-compass",
        "B → C: link",
    ];
    assert_eq!(Vec::from_iter(&map.links), links);
    for text in ["iron gate", "up", "down", "F &lt;/svg&gt; &amp;"] {
        assert!(map.texts.contains(&text.to_owned()), "{:?}", map.texts);
    }
}

#[test]
fn even_in_a_maze_no_room_is_covered() {
    let directions = [
        "north",
        "east",
        "south",
        "west",
        "northeast",
        "southwest",
        "up",
        "in",
    ];
    for seed in 0..4 {
        let (mut random, mut source) = (fastrand::Rng::with_seed(seed), String::new());
        for room in 'a'..='l' {
            source += &format!("{room}: Room 'Maze'");
            for direction in random.choose_multiple(directions, 1 + seed as usize) {
                source += &format!(" {direction} = {}", random.char('a'..='l'));
            }
            source += ";\n";
        }
        let map = draw(&source);
        assert_eq!(BTreeSet::from_iter(map.rooms.values()).len(), 12);
        for leg in map.paths.iter().flat_map(|path| path.windows(2)) {
            for part in (0..=50).map(|step| step as f32 / 50.0) {
                let (x, y) = (
                    leg[0].0 + (leg[1].0 - leg[0].0) * part,
                    leg[0].1 + (leg[1].1 - leg[0].1) * part,
                );
                let covers = |room: &(i32, i32)| {
                    (x - room.0 as f32).abs() < 59.0 && (y - room.1 as f32).abs() < 35.0
                };
                assert!(!map.rooms.values().any(covers), "{source}");
            }
        }
    }
}

#[test]
fn the_same_story_gives_the_same_picture() {
    let desk = Desk::with(crate::TALE);
    desk.clew(&["map"], "");
    assert_eq!(desk.clew(&["map", "-o", "-"], ""), desk.read("map.svg"));
}

#[test]
fn what_cannot_be_mapped_is_refused_with_the_reason() {
    let desk = Desk::with(crate::COUNTER);
    assert!(desk.refusal(&["map"]).contains("uses neither"));
    assert!(desk.refusal(&["map", "-o", "tale.t"]).contains(".svg"));
    desk.clew(&["build"], "");
    assert!(desk.refusal(&["map", "tale.t3"]).contains("source"));
    assert!(!desk.path("map.svg").exists());
}

#[test]
fn the_authors_own_picture_is_replaced_only_if_it_is_named() {
    let desk = Desk::with(crate::TALE);
    desk.write("map.svg", "<svg>mine</svg>");
    assert!(desk.refusal(&["map"]).contains("with -o"));
    assert_eq!(desk.read("map.svg"), "<svg>mine</svg>");
    desk.clew(&["map", "-o", "map.svg"], "");
    desk.clew(&["map"], "");
}
