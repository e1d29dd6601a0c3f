//! Output once its markup has been parsed: styled runs and structure.

use std::borrow::Cow;

/// Receives parsed output.
pub trait Sink {
    fn put(&mut self, piece: &Piece<'_>);

    /// Puts text that holds no markup, such as a player's own. Only its newlines have an effect.
    fn put_literal(&mut self, text: &str, style: Style) {
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.put(&Piece::Newlines(1));
            }
            self.put(&Piece::Text(
                line.replace(char::is_control, " ").into(),
                style,
            ));
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece<'a> {
    /// Text without control characters. Its spaces combine, unless the style is preformatted.
    Text(Cow<'a, str>, Style),
    /// So many columns of space, which replace the ordinary spaces beside them.
    Space(u16),
    /// Ends the line unless it is empty.
    EndLine,
    /// Ends the line unless it is empty, and adds a blank one.
    BlankLine,
    /// Ends so many lines, empty or not.
    Newlines(u16),
    Tab(Tab),
    /// A horizontal line.
    Rule,
    Open(Block),
    Close(Block),
    /// The command or address of the link that has just ended, where its text differs.
    LinkTarget(Box<str>),
    /// Whether lines may break between any two characters.
    WrapAnywhere(bool),
    /// The window's own text and background colours.
    WindowColors(Color, Color),
    Clear,
}

impl Piece<'_> {
    /// A copy that borrows nothing.
    pub fn kept(&self) -> Piece<'static> {
        match self {
            Self::Text(text, style) => Piece::Text(Cow::Owned(text.to_string()), *style),
            Self::Space(columns) => Piece::Space(*columns),
            Self::EndLine => Piece::EndLine,
            Self::BlankLine => Piece::BlankLine,
            Self::Newlines(count) => Piece::Newlines(*count),
            Self::Tab(tab) => Piece::Tab(tab.clone()),
            Self::Rule => Piece::Rule,
            Self::Open(block) => Piece::Open(*block),
            Self::Close(block) => Piece::Close(*block),
            Self::LinkTarget(target) => Piece::LinkTarget(target.clone()),
            Self::WrapAnywhere(anywhere) => Piece::WrapAnywhere(*anywhere),
            Self::WindowColors(text, background) => Piece::WindowColors(*text, *background),
            Self::Clear => Piece::Clear,
        }
    }
}

/// Structure that only a rich layout shows. Plain text runs straight through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    Heading(Align),
    Division(Align),
    /// The alignment of a paragraph, whose spacing comes as blank lines.
    Paragraph(Align),
    Quote,
    BulletList,
    NumberedList,
    Item,
    Definition,
    Table,
    TableRow,
    Cell,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Tab {
    /// To the next of the stops that are four columns apart.
    Next,
    Indent(u16),
    Multiple(u16),
    /// Names the current column.
    Define(Box<str>),
    /// Aligns what follows at a named column.
    To(Box<str>, Align),
    /// Aligns what follows in the rest of the line.
    Margin(Align),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Align {
    #[default]
    Left,
    Center,
    Right,
    /// On the decimal point.
    Decimal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    /// A combination of this type's constants.
    pub effects: u8,
    pub foreground: Color,
    pub background: Color,
}

impl Style {
    pub const BOLD: u8 = 1;
    pub const ITALIC: u8 = 1 << 1;
    pub const UNDERLINE: u8 = 1 << 2;
    pub const STRIKE: u8 = 1 << 3;
    pub const LINK: u8 = 1 << 4;
    pub const PREFORMATTED: u8 = 1 << 5;
    pub const DIM: u8 = 1 << 6;

    pub fn with(effects: u8) -> Self {
        Self {
            effects,
            ..Self::default()
        }
    }

    pub fn has(self, effect: u8) -> bool {
        self.effects & effect != 0
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Color {
    /// Whatever the window has.
    #[default]
    Inherited,
    Text,
    Background,
    StatusText,
    StatusBackground,
    Rgb(u8, u8, u8),
}

impl Color {
    /// The colour that a `ColorXxx` constant or a `ColorRGB` value stands for.
    pub fn from_code(code: u32) -> Self {
        match code.to_be_bytes() {
            [0, red, green, blue] => Self::Rgb(red, green, blue),
            [2 | 6, ..] => Self::Text,
            [3, ..] => Self::Background,
            [4, ..] => Self::StatusText,
            [5, ..] => Self::StatusBackground,
            _ => Self::Inherited,
        }
    }

    /// The colour that the value of an HTML attribute stands for.
    pub(super) fn from_name(name: &str) -> Option<Self> {
        Some(Self::from_code(match name.to_ascii_lowercase().as_str() {
            "text" | "input" => return Some(Self::Text),
            "bgcolor" => return Some(Self::Background),
            "statustext" => return Some(Self::StatusText),
            "statusbg" => return Some(Self::StatusBackground),
            "black" => 0x000000,
            "silver" => 0xC0C0C0,
            "gray" | "grey" => 0x808080,
            "white" => 0xFFFFFF,
            "maroon" => 0x800000,
            "red" => 0xFF0000,
            "purple" => 0x800080,
            "fuchsia" | "magenta" => 0xFF00FF,
            "green" => 0x008000,
            "lime" => 0x00FF00,
            "olive" => 0x808000,
            "yellow" => 0xFFFF00,
            "navy" => 0x000080,
            "blue" => 0x0000FF,
            "teal" => 0x008080,
            "aqua" | "cyan" => 0x00FFFF,
            "orange" => 0xFFA500,
            digits => u32::from_str_radix(digits.trim_start_matches('#'), 16).ok()? & 0xFF_FFFF,
        }))
    }

    /// This colour, or `fallback` if it is inherited.
    pub fn or(self, fallback: Self) -> Self {
        if self == Self::Inherited {
            fallback
        } else {
            self
        }
    }
}
