//! The display, input requests and their answers.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::rc::Rc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::console::banner::MOST_BANNERS;
use crate::console::formatter::{Case, Formatter, Link};
use crate::console::recording::Entry;
use crate::console::tag::TagScanner;
use crate::console::{
    Align, Answer, Banner, Banners, Block, Button, Color, Console, Contents, Dialog, Edge,
    FileKind, FileRequest, Grid, Piece, Recording, Request, Size, StatusLine, Style, Tab,
};

// The bits of `Style::effects`. Their positions also index `Formatter::effect_depths`.
const _: () = {
    assert!(Style::BOLD == 1);
    assert!(Style::ITALIC == 2);
    assert!(Style::UNDERLINE == 4);
    assert!(Style::STRIKE == 8);
    assert!(Style::LINK == 16);
    assert!(Style::PREFORMATTED == 32);
    assert!(Style::DIM == 64);
};

mirror! {
    struct Banners {
        #[serde(deserialize_with = "deserialize_banner_list")]
        "list" => list: BannerList,
        "last_id" => last_id: i32,
    }
}

mirror! {
    struct Banner {
        "parent" => parent: Option<i32>,
        "edge" => edge: Edge,
        "size" => size: Size,
        "flags" => flags: u32,
        "foreground" => foreground: Color,
        "background" => background: Color,
        "contents" => contents: Contents,
        "formatter" => formatter: Formatter,
    }
}

mirror! {
    enum Contents {
        "Text" => Text(Recording),
        "Grid" => Grid(Grid),
    }
}

mirror! {
    enum Edge {
        "Top" => Top,
        "Bottom" => Bottom,
        "Left" => Left,
        "Right" => Right,
    }
}

mirror! {
    enum Size {
        "Percent" => Percent(usize),
        "Cells" => Cells(usize),
    }
}

mirror! {
    #[serde(default)]
    struct Formatter {
        "next_letter" => next_letter: Option<Case>,
        "unfinished_tag" => unfinished_tag: Option<(String, TagScanner)>,
        "style" => style: Style,
        "effect_depths" => effect_depths: [u8; 8],
        "outer_colors" => outer_colors: Vec<(Color, Color)>,
        "link" => link: Option<Link>,
        "quote_depth" => quote_depth: i8,
        "hidden_depth" => hidden_depth: u8,
        "log_only_depth" => log_only_depth: u8,
        "screen_only_depth" => screen_only_depth: u8,
    }
}

mirror! {
    enum Case {
        "Upper" => Upper,
        "Lower" => Lower,
    }
}

mirror! {
    struct Link {
        #[serde(deserialize_with = "deserialize_display_text")]
        "target" => target: String,
        "text" => text: String,
    }
}

mirror! {
    struct Grid {
        "cells" => cells: Vec<Vec<(char, Style)>>,
        "row" => row: usize,
        "column" => column: usize,
        "style" => style: Style,
    }
}

mirror! {
    enum Request {
        "Line" => Line,
        "TimedLine" => TimedLine { "timeout" => timeout: Option<u32> },
        "Key" => Key,
        "Event" => Event { "timeout" => timeout: Option<u32> },
        "Dialog" => Dialog(Dialog),
        "File" => File(FileRequest),
        "More" => More,
        "Delay" => Delay(u32),
    }
}

mirror! {
    enum Answer {
        "Line" => Line(String),
        "Key" => Key(String),
        "Link" => Link(String),
        "Timeout" => Timeout(String),
        "NoTimeout" => NoTimeout,
        "EndOfQuietScript" => EndOfQuietScript,
        "Button" => Button(u32),
        "File" => File(String),
        "Cancelled" => Cancelled,
        "Done" => Done,
        "EndOfInput" => EndOfInput,
    }
}

mirror! {
    struct Dialog {
        "prompt" => prompt: String,
        "buttons" => buttons: Vec<Button>,
        "default" => default: u32,
        "cancel" => cancel: u32,
    }
}

mirror! {
    struct Button(String);
}

mirror! {
    struct FileRequest {
        "prompt" => prompt: String,
        "writing" => writing: bool,
        "kind" => kind: FileKind,
    }
}

mirror! {
    enum FileKind {
        "SavedGame" => SavedGame,
        "Transcript" => Transcript,
        "Script" => Script,
        "Other" => Other,
    }
}

mirror! {
    #[serde(default)]
    struct Console {
        "formatter" => formatter: Formatter,
        "status_formatter" => status_formatter: Option<Formatter>,
        "status" => status: Rc<StatusLine>,
        "banners" => banners: Banners,
        "turn" => turn: Rc<Recording>,
        "at_prompt" => at_prompt: bool,
    }
}

mirror! {
    struct StatusLine {
        "left" => left: Recording,
        "right" => right: Recording,
    }
}

mirror! {
    enum Block {
        "Heading" => Heading(Align),
        "Division" => Division(Align),
        "Paragraph" => Paragraph(Align),
        "Quote" => Quote,
        "BulletList" => BulletList,
        "NumberedList" => NumberedList,
        "Item" => Item,
        "Definition" => Definition,
        "Table" => Table,
        "TableRow" => TableRow,
        "Cell" => Cell,
    }
}

mirror! {
    enum Tab {
        "Next" => Next,
        "Indent" => Indent(u16),
        "Multiple" => Multiple(u16),
        "Define" => Define(Box<str>),
        "To" => To(Box<str>, Align),
        "Margin" => Margin(Align),
    }
}

mirror! {
    enum Align {
        "Left" => Left,
        "Center" => Center,
        "Right" => Right,
        "Decimal" => Decimal,
    }
}

mirror! {
    struct Style {
        "effects" => effects: u8,
        "foreground" => foreground: Color,
        "background" => background: Color,
    }
}

mirror! {
    enum Color {
        "Inherited" => Inherited,
        "Text" => Text,
        "Background" => Background,
        "StatusText" => StatusText,
        "StatusBackground" => StatusBackground,
        "Rgb" => Rgb(u8, u8, u8),
    }
}

mirror! {
    struct Recording {
        #[serde(deserialize_with = "deserialize_display_text")]
        "text" => text: String,
        "entries" => entries: Vec<Entry>,
    }
}

mirror! {
    enum Entry {
        "Run" => Run(usize, Style),
        "Mark" => Mark(Piece<'static>),
    }
}

mirror! {
    struct TagScanner {
        "quote" => quote: Option<u8>,
        "at_value" => at_value: bool,
    }
}

/// Written without `mirror!`, which takes no lifetime parameter.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Piece")]
enum StoredPiece<'a> {
    #[serde(rename = "Text")]
    Text(
        #[serde(deserialize_with = "deserialize_display_text")] Cow<'a, str>,
        Style,
    ),
    #[serde(rename = "Space")]
    Space(u16),
    #[serde(rename = "EndLine")]
    EndLine,
    #[serde(rename = "BlankLine")]
    BlankLine,
    #[serde(rename = "Newlines")]
    Newlines(u16),
    #[serde(rename = "Tab")]
    Tab(Tab),
    #[serde(rename = "Rule")]
    Rule,
    #[serde(rename = "Open")]
    Open(Block),
    #[serde(rename = "Close")]
    Close(Block),
    #[serde(rename = "LinkTarget")]
    LinkTarget(#[serde(deserialize_with = "deserialize_display_text")] Box<str>),
    #[serde(rename = "WrapAnywhere")]
    WrapAnywhere(bool),
    #[serde(rename = "WindowColors")]
    WindowColors(Color, Color),
    #[serde(rename = "Clear")]
    Clear,
}

impl Serialize for Piece<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredPiece::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Piece<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StoredPiece::deserialize(deserializer)
    }
}

/// Reads text that is written to the terminal unescaped. The formatter emits no control character,
/// so one can only come from an edited file. It becomes a space of the same byte length.
fn deserialize_display_text<'de, D: Deserializer<'de>, T: From<String>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let text = String::deserialize(deserializer)?;
    let sanitize = |character: char| match character {
        _ if !character.is_control() => character,
        _ if character.is_ascii() => ' ',
        _ => '\u{A0}',
    };
    Ok(String::from_iter(text.chars().map(sanitize)).into())
}

type BannerList = Rc<Vec<(i32, Rc<Banner>)>>;

/// Banners that shared a handle would each be laid out with the children of all.
fn deserialize_banner_list<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BannerList, D::Error> {
    let list = BannerList::deserialize(deserializer)?;
    let handles: BTreeSet<_> = list.iter().map(|(id, _)| id).collect();
    match handles.len() == list.len() && list.len() <= MOST_BANNERS {
        true => Ok(list),
        false => Err(D::Error::custom("its banners are inconsistent")),
    }
}
