//! Writes the map as SVG.

use svg::node::element::{Group, Path, Rectangle, Style, Text, Title};
use svg::{Document, Node};

use super::graph::{Link, Room};
use super::labels::{self, Label};
use super::point::{Point, bounds};
use super::route::{HALF_ROOM, PITCH};
use super::shapes::{Frame, LETTER, LINE, SMALL_FONT, Spot, along, distance, text_width, wrapped};

/// Pixels to a unit of the lattice.
const UNIT: f32 = 12.0;
const MARGIN: f32 = 48.0;
const CORNER_RADIUS: f32 = 12.0;

const STYLE: &str = "
text { font-family: sans-serif; fill: #1c2430; text-anchor: middle }
.heading { text-anchor: start; font-weight: bold }
.key text { text-anchor: start }
.room rect, .key .start { fill: #eef3f9; stroke: #33475f; stroke-width: 1.5 }
.room.start rect, .key .start { fill: #fff1c2; stroke-width: 3 }
.link, .gap { fill: none; stroke: #33475f; stroke-width: 1.6 }
.gap { stroke: white; stroke-width: 6 }
.off-compass { stroke: #1f6fb5; stroke-dasharray: 7 4 }
.conditional { stroke-dasharray: 0.1 5; stroke-linecap: round; stroke-width: 2.4 }
.arrow { fill: #33475f }
.door rect { fill: #b5651d; stroke: #5e3410 }
.door text { fill: #7a4313; font-style: italic; stroke: white; stroke-width: 3; paint-order: stroke }
.word rect { fill: white; stroke: #1f6fb5; stroke-width: 0.7 }
.word text { fill: #15548c }
";

fn spot(at: Point) -> Spot {
    [at.x as f32 * UNIT, at.y as f32 * UNIT]
}

pub fn picture(
    title: &str,
    rooms: &[Room],
    cells: &[Point],
    links: &[Link],
    paths: &[Vec<Point>],
) -> String {
    let centres = cells.iter().map(|cell| cell.scaled(PITCH));
    let corners = centres
        .clone()
        .flat_map(|centre| [centre - HALF_ROOM, centre + HALF_ROOM]);
    let (low, high) = bounds(corners.chain(paths.iter().flatten().copied()));
    let ([left, top], [right, bottom]) = (spot(low), spot(high));
    let (key, key_width) = key(rooms, links, [left, bottom + MARGIN + 10.0]);
    let width = (right - left).max(key_width).max(text_width(title, 22.0)) + 2.0 * MARGIN;
    let height = bottom - top + 4.0 * MARGIN;
    let (x, y) = (left - MARGIN, top - 2.0 * MARGIN);

    let page = Rectangle::new()
        .set("x", x)
        .set("y", y)
        .set("width", width)
        .set("height", height);
    let mut document = Document::new()
        .set("viewBox", (x, y, width, height))
        .set("width", width)
        .set("height", height)
        .add(Title::new(xml_text(title)))
        .add(Style::new(STYLE))
        .add(page.set("fill", "white"))
        .add(text(title, [left, y + 32.0], 20.0).set("class", "heading"));
    let paths: Vec<Vec<Spot>> = paths
        .iter()
        .map(|path| path.iter().map(|&at| spot(at)).collect())
        .collect();
    for (link, path) in std::iter::zip(links, &paths) {
        let [from, to] = link.rooms().map(|room| &rooms[room].title);
        let sign = if link.ends[1].is_exit { '↔' } else { '→' };
        let tip = Title::new(xml_text(&format!("{from} {sign} {to}")));
        document.append(line(path, is_off_compass(link), link.is_conditional).add(tip));
    }
    for (room, centre) in std::iter::zip(rooms, centres.clone()) {
        document.append(room_box(room, spot(centre)));
    }
    let words = labels::words(links, &paths);
    let boxes = centres.map(|centre| Frame {
        centre: spot(centre),
        size: spot(HALF_ROOM * 2),
    });
    let taken = boxes.chain(words.iter().map(|label| label.frame)).collect();
    for door in labels::doors(links, &paths, taken) {
        let group = bar((door.at, door.heading)).add(Title::new(xml_text(&door.name)));
        document.append(labelled(group, &door.label));
    }
    for label in &words {
        let Frame {
            centre,
            size: [width, height],
        } = label.frame;
        let pill = rectangle(centre, width, height).set("rx", 5);
        document.append(labelled(Group::new().set("class", "word").add(pill), label));
    }
    for (link, path) in std::iter::zip(links, &paths) {
        if !link.ends[1].is_exit {
            document.append(arrow(&[path[path.len() - 1], path[path.len() - 2]]));
        }
    }
    document.add(key).to_string() + "\n"
}

/// Whether this is one of these pictures, and not saved again by a drawing program.
pub fn is_own(picture: &str) -> bool {
    picture.starts_with("<svg height=") && picture.contains(".off-compass {")
}

fn is_off_compass(link: &Link) -> bool {
    link.ends.iter().all(|end| end.compass.is_none())
}

/// The font shrinks until the name fits.
fn room_box(room: &Room, centre: Spot) -> Group {
    let [width, height] = spot(HALF_ROOM * 2);
    let (mut size, mut lines) = (0.0, Vec::new());
    for (smaller, may_break_words) in [13, 12, 11, 10, 9, 8].map(|size| (size as f32, size < 10)) {
        size = smaller;
        let columns = ((width - 6.0) / (size * LETTER)) as usize;
        let most_lines = ((height - 4.0) / (size * LINE)) as usize;
        lines = wrapped(&room.title, columns, most_lines);
        let mut words = room.title.split([' ', '-']);
        let keeps_words = words.all(|word| textwrap::core::display_width(word) <= columns);
        if (keeps_words || may_break_words)
            && textwrap::wrap(&room.title, columns).len() <= most_lines
        {
            break;
        }
    }
    let group = Group::new()
        .set("class", if room.is_start { "room start" } else { "room" })
        .add(Title::new(xml_text(&format!(
            "{} ({})",
            room.title, room.id
        ))))
        .add(rectangle(centre, width, height).set("rx", 3));
    stacked(&lines, centre, size).fold(group, Group::add)
}

/// A white gap under the line shows which of two that cross goes on.
fn line(path: &[Spot], is_off_compass: bool, is_conditional: bool) -> Group {
    let mut data = format!("M{},{}", path[0][0], path[0][1]);
    for corner in path.windows(3) {
        let toward = |end| {
            along(
                &[corner[1], end],
                CORNER_RADIUS.min(distance(corner[1], end) / 2.0),
            )
            .0
        };
        let ([x1, y1], [x, y], [x2, y2]) = (toward(corner[0]), corner[1], toward(corner[2]));
        data += &format!(" L{x1:.1},{y1:.1} Q{x},{y} {x2:.1},{y2:.1}");
    }
    let [x, y] = path[path.len() - 1];
    let shape = Path::new().set("d", format!("{data} L{x},{y}"));
    let classes = [
        ("link", true),
        ("off-compass", is_off_compass),
        ("conditional", is_conditional),
    ];
    let classes: Vec<_> = classes
        .iter()
        .filter(|(_, applies)| *applies)
        .map(|(class, _)| *class)
        .collect();
    Group::new()
        .add(shape.clone().set("class", "gap"))
        .add(shape.set("class", classes.join(" ")))
}

/// Points at the start of the path.
fn arrow(path: &[Spot]) -> Path {
    let ([x, y], [dx, dy]) = along(path, 1.0);
    let barb = |side: f32| {
        format!(
            "{:.1},{:.1}",
            x + 12.0 * dx - side * dy,
            y + 12.0 * dy + side * dx
        )
    };
    Path::new().set("class", "arrow").set(
        "d",
        format!("M{x:.1},{y:.1} L{} L{} Z", barb(5.0), barb(-5.0)),
    )
}

/// A door is a bar across its link.
fn bar(([x, y], [dx, dy]): (Spot, Spot)) -> Group {
    let turn = format!("rotate({:.0} {x:.1} {y:.1})", dy.atan2(dx).to_degrees());
    Group::new()
        .set("class", "door")
        .add(rectangle([x, y], 6.0, 16.0).set("transform", turn))
}

fn labelled(group: Group, label: &Label) -> Group {
    stacked(&label.lines, label.frame.centre, SMALL_FONT).fold(group, Group::add)
}

/// Explains the signs that this map uses. Also gives its width.
fn key(rooms: &[Room], links: &[Link], [left, y]: Spot) -> (Group, f32) {
    let (mut group, mut x) = (Group::new().set("class", "key"), left);
    let mut explain = |is_used: bool, meaning: &str, sign: &dyn Fn(&[Spot]) -> Group| {
        if is_used {
            group.append(sign(&[[x + 36.0, y], [x, y]]));
            group.append(text(meaning, [x + 44.0, y], 11.0));
            x += 64.0 + text_width(meaning, 11.0);
        }
    };
    let any = |test: fn(&Link) -> bool| links.iter().any(test);
    let middle = |path: &[Spot]| along(path, 18.0);
    explain(rooms.iter().any(|room| room.is_start), "start", &|path| {
        Group::new().add(rectangle(middle(path).0, 30.0, 16.0).set("class", "start"))
    });
    explain(any(|link| link.door.is_some()), "door", &|path| {
        line(path, false, false).add(bar(middle(path)))
    });
    explain(any(|link| !link.ends[1].is_exit), "one way", &|path| {
        line(path, false, false).add(arrow(path))
    });
    explain(any(is_off_compass), "no compass direction", &|path| {
        line(path, true, false)
    });
    explain(
        any(|link| link.is_conditional),
        "not open at the start",
        &|path| line(path, false, true),
    );
    (group, x - left)
}

fn rectangle([x, y]: Spot, width: f32, height: f32) -> Rectangle {
    let corner = Rectangle::new()
        .set("x", x - width / 2.0)
        .set("y", y - height / 2.0);
    corner.set("width", width).set("height", height)
}

fn stacked(lines: &[String], [x, y]: Spot, size: f32) -> impl Iterator<Item = Text> {
    let top = y - (lines.len() as f32 - 1.0) * size * LINE / 2.0;
    let place = move |(index, line): (usize, &String)| {
        text(line, [x, top + index as f32 * size * LINE], size)
    };
    lines.iter().enumerate().map(place)
}

/// `y` is the middle of the line.
fn text(words: &str, [x, y]: Spot, size: f32) -> Text {
    let baseline = format!("{:.1}", y + 0.35 * size);
    Text::new(xml_text(words))
        .set("x", x)
        .set("y", baseline)
        .set("font-size", size)
}

/// Without the characters that XML cannot hold even as escapes.
fn xml_text(words: &str) -> String {
    words.replace(
        |c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}'),
        " ",
    )
}
