use std::cell::RefCell;
use std::rc::Rc;

use super::*;

/// Spells the escapes as a story's source does.
fn unescape(source: &str) -> String {
    let escapes = [
        ("\\b", "\u{0B}"),
        ("\\v", "\u{0E}"),
        ("\\^", "\u{0F}"),
        ("\\ ", "\u{15}"),
    ];
    (escapes.iter()).fold(source.to_owned(), |text, (from, to)| text.replace(from, to))
}

fn plain(width: usize, strings: &[&str]) -> String {
    let mut screen = Layout::plain(String::new(), width);
    let mut console = Console::default();
    for text in strings {
        console.say(&unescape(text), &mut screen);
    }
    screen.finish()
}

fn rich_rows(width: usize, source: &str) -> Vec<Row> {
    let mut layout = Layout::rich(Rows::default(), width);
    Formatter::default().write_to(&unescape(source), &mut layout);
    layout.finish().into_vec()
}

fn texts(rows: &[Row]) -> Vec<String> {
    rows.iter().map(Row::text).collect()
}

#[track_caller]
fn check(source: &str, expected: &str) {
    assert_eq!(plain(79, &[source]), expected);
}

#[track_caller]
fn check_rich(width: usize, source: &str, expected: &[&str]) {
    assert_eq!(texts(&rich_rows(width, source)), expected);
}

#[test]
fn spaces_and_newlines_combine() {
    check("  a   b \n\n c\\b\\bd ", "a b\nc\n\n\nd");
    check("a \\ b\\ \\ c\\  d \\  \\ e", "a b  c d  e");
    check("a &nbsp; b &emsp; c &ensp;d&hairsp;e", "a   b   c  de");
    check("a\n\\ \nb\n\t\nc\n&nbsp;\nd", "a\nb\nc\n \nd");
    check(
        "a<br>b<br><br>c<br height=2>d<br height=0>\ne",
        "a\nb\n\nc\n\n\nd\ne",
    );
}

#[test]
fn tabs_reach_their_stops() {
    check("\ta\tbc\tdef\tg \th\t i", "   a   bc  def g   h   i");
    check("a<tab indent=3>b<tab multiple=10>c", "a   b     c");
    check("abcde<tab id=x>f\n<tab to=x>g", "abcdef\n     g");
    check(
        "abcde<tab id=x>\n<tab to=x align=decimal>10.5",
        "abcde\n   10.5",
    );
    assert_eq!(plain(10, &["a<tab align=right>bc\n"]), "a       bc\n");
}

#[test]
fn case_flags_wait_for_a_letter() {
    check(
        "\\^1a \\^&eacute; \\^<b>\"b \\vÀ \\^ßa \\^\\vX",
        "1A É \"B à Ssa x",
    );
}

#[test]
fn entities_decode_or_stay() {
    check("&amp &lt;b&gt; &#65 &#x41; &ldq;&Zdot;", "& <b> A A “Ż");
    check(
        "&ampx &foo; &#; & R&D &#1114112;",
        "&ampx &foo; &#; & R&D &#1114112;",
    );
}

#[test]
fn tags_quote_hide_and_span_strings() {
    check("<q>a <q>b</q></q>", "“a ‘b’”");
    check("a<title>t<p></title>b<log>c</log><nolog>d</nolog>", "abd");
    check("<a href=\"x>y\">a</a><img alt='b c'><x y=it's>d", "ab cd");
    check("<h1>a</h1><li>b<td>c", "abc");
    assert_eq!(plain(79, &["a<tab ind", "ent=", "2>b"]), "a  b");
}

#[test]
fn control_characters_are_dropped() {
    check(
        "a\u{1B}[2Jb\u{9B}c&#27;\u{7}\u{7F}<img alt='\u{1B}'>",
        "a[2Jbc",
    );
}

#[test]
fn lines_break_where_they_may() {
    let wrap = |source| plain(10, &[source]);
    assert_eq!(wrap("aaaaaaaa b c"), "aaaaaaaa b\nc");
    assert_eq!(wrap("aaaa bb--cccc"), "aaaa bb--\ncccc");
    assert_eq!(wrap("aaaaaa bb--c"), "aaaaaa\nbb--c");
    assert_eq!(wrap("aaaa bb&shy;cccc d&shy;e"), "aaaa bb-\ncccc de");
    assert_eq!(wrap("aaaa bb&nbsp;cccc"), "aaaa\nbb cccc");
    assert_eq!(wrap("aaaaaaaaaaaa b"), "aaaaaaaaaa\naa b");
    assert_eq!(wrap("<wrap char>aaaaaaaa bbb"), "aaaaaaaa b\nbb");
    check_rich(6, "中文中文中", &["中文中", "文中"]);
}

#[test]
fn rich_text_shows_structure() {
    check_rich(
        12,
        "a<h1 align=center>Head</h1>\\bb",
        &["a", "", "    Head", "", "b"],
    );
    let list = "<ol><li>one two three<li>b<ul><li>c</ul></ol>d";
    check_rich(
        16,
        list,
        &[" 1. one two", "    three", " 2. b", "      • c", "", "d"],
    );
    check_rich(
        16,
        "<blockquote>one two three</blockquote>",
        &["    one two", "    three", ""],
    );
    let table = "<table><tr><td>a<td>one two three<tr><td>bbb<td>c</table>";
    check_rich(13, table, &["a    one two", "     three", "bbb  c"]);
    check_rich(
        40,
        "<a href='x rock'>it</a>, <a href=up>Up</a>",
        &["it [x rock], Up"],
    );
    check_rich(8, "abcde<tab align=right>f\tg", &["abcde", "     f g"]);
    check_rich(40, "<pre>a  b\n\n c</pre>", &["", "a  b", "", " c", ""]);
}

#[test]
fn styles_survive_wrapping() {
    let rows = rich_rows(5, "a <b>bb <font color=red>cc</font></b> d");
    let red = Style {
        foreground: Color::Rgb(255, 0, 0),
        ..Style::with(Style::BOLD)
    };
    let runs = rows.iter().flat_map(|row| &row.0);
    let runs: Vec<_> = runs.map(|run| (run.text.as_str(), run.style)).collect();
    let (normal, bold) = (Style::default(), Style::with(Style::BOLD));
    assert_eq!(
        runs,
        [("a ", normal), ("bb", bold), ("cc", red), (" d", normal)]
    );
}

#[test]
fn any_markup_fits_any_width() {
    let parts = "word |a-b|中|é|\n|\t|\\b|\\ |\\^|&shy;|&zwnbsp;|&emsp;|<|>|'|<b>|</b>|<pre>|</pre>|\
        <ul>|<li>|</ul>|<bq>|<center>|<table>|<tr>|<td>|</table>|<hr>|<tab id=a>|\
        <tab to=a align=right>|<tab align=center>|<tab indent=99>|<a href=z>|</a>";
    let parts: Vec<_> = parts.split('|').collect();
    let mut seed = 1_usize;
    let mut next = |limit: usize| {
        seed = (seed * 48_271) % 0x7FFF_FFFF;
        seed % limit
    };
    for _ in 0..2000 {
        let source: String = (0..30).map(|_| parts[next(parts.len())]).collect();
        let width = 2 + next(30);
        let fits = |line: &str| line.chars().count() <= width;
        assert!(
            plain(width, &[&source]).lines().all(fits),
            "{width} {source:?}"
        );
        // A bullet with no list around it has no margin to stand in.
        let rows = rich_rows(width, &source);
        assert!(
            rows.iter().all(|row| row.width() <= width + 2),
            "{width} {source:?}"
        );
    }
}

#[test]
fn a_checkpoint_keeps_its_status_line_and_turn() {
    let mut console = Console::default();
    console.set_status_mode(true);
    console.say("<b>Hall</b>\nhidden", &mut ());
    console.set_status_mode(false);
    console.set_status_right("0/1");
    console.say("A hall.\n>", &mut ());
    let checkpoint = console.clone();
    console.answered(&Answer::Line("n".into()), &mut ());
    console.set_status_right("0/2");
    console.say("A yard.", &mut ());
    assert_eq!(
        checkpoint.status_line().halves(),
        ("Hall".into(), "0/1".into())
    );
    assert_eq!(checkpoint.turn().plain_text(), "A hall.\n>");
    assert_eq!(console.turn().plain_text(), "A yard.");
}

#[test]
fn a_long_turn_keeps_only_its_end() {
    for chunk in ["é".repeat(90_000), "<b>a</b>é\n".repeat(9_000)] {
        let mut console = Console::default();
        console.say(&(chunk + "end"), &mut ());
        let kept = console.turn().plain_text();
        assert!(kept.ends_with("end") && (500..70_000).contains(&kept.len()));
    }
}

#[test]
fn banners_divide_the_screen() {
    let text = || Contents::Text(Recording::default());
    let mut banners = Banners::default();
    let mut add = |parent, contents, edge, size, position| {
        banners
            .create(Banner::new(parent, contents, edge, size, 0), position)
            .unwrap()
    };
    let map = add(
        None,
        text(),
        Edge::Bottom,
        Size::Percent(50),
        Position::Last,
    );
    let status = add(
        None,
        text(),
        Edge::Top,
        Size::Cells(1),
        Position::Before(map),
    );
    let grid = Contents::Grid(Grid::default());
    let compass = add(
        Some(map),
        grid,
        Edge::Right,
        Size::Cells(3),
        Position::First,
    );
    let screen = Area::new(10, 12);
    banners
        .get_mut(status)
        .unwrap()
        .say("Hall<tab align=right>1\nExits");
    banners.get_mut(compass).unwrap().say("<n>\n s");
    banners.size_to_contents(status, screen);

    let area = |left, top, width, height| Area {
        left,
        top,
        width,
        height,
    };
    let placed = banners.arrange(screen);
    assert_eq!(placed.main, area(0, 2, 10, 5));
    assert_eq!(placed.area(map), area(0, 7, 7, 5));
    assert_eq!(placed.area(compass), area(7, 7, 3, 5));
    assert_eq!(
        texts(&banners.get(status).unwrap().rows(10)),
        ["Hall     1", "Exits"]
    );
    assert_eq!(texts(&banners.get(compass).unwrap().rows(3)), ["<n>", " s"]);
    banners.delete(map);
    assert_eq!(banners.arrange(screen).area(compass), Area::default());
}

#[test]
fn logs_get_their_own_text_and_the_input() {
    struct Logged(Logs);
    impl Sink for Logged {
        fn put(&mut self, _piece: &Piece<'_>) {}
    }
    impl Screen for Logged {
        fn logs(&mut self) -> Option<&mut Logs> {
            Some(&mut self.0)
        }
    }
    let [transcript, events] = [(); 2].map(|()| Rc::new(RefCell::new(String::new())));
    let file = |text: &Rc<RefCell<String>>| -> LogFile {
        let text = text.clone();
        Box::new(move |more| text.borrow_mut().push_str(more))
    };
    let mut screen = Logged(Logs::default());
    let (logs, format) = (&mut screen.0, LogFormat::Text { width: 80 });
    logs.open_writer(Logs::TRANSCRIPT, format, file(&transcript), true);
    logs.open_writer(Logs::INPUT, LogFormat::Events, file(&events), true);
    let mut console = Console::default();
    console.say("a <log>b</log><nolog>c</nolog>\n> ", &mut screen);
    console.answered(&Answer::Line("x <y>".into()), &mut screen);
    console.answered(&Answer::Key(" ".into()), &mut screen);
    console.say("\nd", &mut screen);
    drop(screen);
    assert_eq!(*transcript.borrow(), "a b\n> x <y>\nd");
    assert_eq!(
        *events.borrow(),
        "<eventscript>\n<line>x <y>\n<key>[space]\n"
    );
}
