//! Parses one window's stream of escapes, tags and entities into pieces.

mod tags;

use std::borrow::Cow;

use super::tag::{Tag, TagScanner};
use super::{Color, Piece, Sink, Style, Tab, entity};
use crate::unicode;

// What the compiler makes of `\b`, `\v`, `\^` and `\ `.
const BLANK_LINE: char = '\u{0B}';
const LOWER_NEXT: char = '\u{0E}';
const UPPER_NEXT: char = '\u{0F}';
const QUOTED_SPACE: char = '\u{15}';

/// How much is kept of an unfinished tag or of a link's text.
const LONGEST_KEPT: usize = 4096;

/// Whether a byte may start something other than ordinary text.
const SPECIAL: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < table.len() {
        // 0xC2 starts the upper control characters, and 0xE2 the typographic spaces.
        table[byte] = matches!(byte as u8, ..0x20 | b'<' | b'&' | 0x7F | 0xC2 | 0xE2);
        byte += 1;
    }
    table
};

/// Where a piece is to appear.
#[derive(Clone, Copy)]
pub(crate) struct Audience {
    pub screen: bool,
    pub log: bool,
}

pub(crate) trait Output: FnMut(&Piece<'_>, Audience) {}
impl<F: FnMut(&Piece<'_>, Audience)> Output for F {}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Formatter {
    pub(crate) next_letter: Option<Case>,
    pub(crate) unfinished_tag: Option<(String, TagScanner)>,
    pub(crate) style: Style,
    /// How many open tags ask for each bit of the style's effects.
    pub(crate) effect_depths: [u8; 8],
    /// The colours to return to at each `</font>`.
    pub(crate) outer_colors: Vec<(Color, Color)>,
    pub(crate) link: Option<Link>,
    /// Goes below zero after a stray `</q>`, as in other interpreters.
    pub(crate) quote_depth: i8,
    pub(crate) hidden_depth: u8,
    pub(crate) log_only_depth: u8,
    pub(crate) screen_only_depth: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Case {
    Upper,
    Lower,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Link {
    pub(crate) target: String,
    pub(crate) text: String,
}

impl Formatter {
    /// Formats for a window that has no log.
    pub fn write_to(&mut self, text: &str, sink: &mut impl Sink) {
        self.write(text, &mut |piece, audience| {
            if audience.screen {
                sink.put(piece);
            }
        });
    }

    pub fn write(&mut self, mut text: &str, output: &mut impl Output) {
        if self.unfinished_tag.is_some() {
            text = self.read_tag(text, output);
        }
        while !text.is_empty() {
            let (ordinary, rest) = text.split_at(ordinary_length(text));
            if !ordinary.is_empty() {
                self.text(ordinary, output);
            }
            let mut characters = rest.chars();
            let Some(special) = characters.next() else {
                return;
            };
            text = characters.as_str();
            match special {
                '<' => text = self.read_tag(text, output),
                '&' => {
                    let (character, length) = entity::decode(text).unwrap_or(('&', 0));
                    text = &text[length..];
                    self.character(character, output);
                }
                _ => self.character(special, output),
            }
        }
    }

    /// Consumes a tag, or as much of one as there is, and returns what follows it.
    fn read_tag<'a>(&mut self, text: &'a str, output: &mut impl Output) -> &'a str {
        let (mut source, mut scanner) = self.unfinished_tag.take().unwrap_or_default();
        let Some(end) = scanner.find_end(text) else {
            keep(&mut source, text);
            self.unfinished_tag = Some((source, scanner));
            return "";
        };
        if source.is_empty() {
            self.tag(&Tag::parse(&text[..end]), output);
        } else {
            keep(&mut source, &text[..end]);
            self.tag(&Tag::parse(&source), output);
        }
        &text[end + 1..]
    }

    fn character(&mut self, character: char, output: &mut impl Output) {
        let preformatted = self.style.has(Style::PREFORMATTED);
        let piece = match character {
            UPPER_NEXT => return self.next_letter = Some(Case::Upper),
            LOWER_NEXT => return self.next_letter = Some(Case::Lower),
            '\n' if preformatted => Piece::Newlines(1),
            '\n' => Piece::EndLine,
            BLANK_LINE => Piece::BlankLine,
            '\t' => Piece::Tab(Tab::Next),
            '\u{2003}' => Piece::Space(3),
            '\u{2002}' | '\u{2004}' => Piece::Space(2),
            QUOTED_SPACE | '\u{2005}'..='\u{2007}' | '\u{2009}' => Piece::Space(1),
            '\u{2008}' | '\u{200A}' => return,
            '\0' | '\r' | '\u{0C}' | '\u{85}' => return self.text(" ", output),
            _ if character.is_control() => return,
            _ => return self.text(character.encode_utf8(&mut [0; 4]), output),
        };
        self.emit(&piece, output);
    }

    fn text(&mut self, text: &str, output: &mut impl Output) {
        if self.hidden_depth > 0 {
            return;
        }
        if let Some(link) = &mut self.link {
            keep(&mut link.text, text);
        }
        if let Some(case) = self.next_letter
            && let Some((at, letter)) = text.char_indices().find(|(_, c)| c.is_alphabetic())
        {
            self.next_letter = None;
            let mut bytes = [0; 4];
            let changed = match case {
                Case::Upper if letter.is_ascii() => {
                    Cow::Borrowed(&*letter.to_ascii_uppercase().encode_utf8(&mut bytes))
                }
                Case::Upper => {
                    let mut title = String::new();
                    unicode::push_title(&mut title, letter);
                    Cow::Owned(title)
                }
                Case::Lower => Cow::Owned(letter.to_lowercase().collect()),
            };
            for part in [&text[..at], &changed, &text[at + letter.len_utf8()..]] {
                if !part.is_empty() {
                    self.emit(&Piece::Text(Cow::Borrowed(part), self.style), output);
                }
            }
        } else {
            self.emit(&Piece::Text(Cow::Borrowed(text), self.style), output);
        }
    }

    fn emit(&self, piece: &Piece<'_>, output: &mut impl Output) {
        if self.hidden_depth == 0 {
            let audience = Audience {
                screen: self.log_only_depth == 0,
                log: self.screen_only_depth == 0,
            };
            output(piece, audience);
        }
    }
}

/// The length of the stretch at the start of `text` that is displayed just as it is.
fn ordinary_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = 0;
    while let Some(skipped) = bytes[at..].iter().position(|&b| SPECIAL[usize::from(b)]) {
        at += skipped;
        match bytes[at..] {
            [0xC2, (0xA0..), ..] | [0xE2, (0x81..), ..] | [0xE2, 0x80, (0x8B..), ..] => at += 2,
            _ => return at,
        }
    }
    bytes.len()
}

fn keep(kept: &mut String, more: &str) {
    kept.push_str(&more[..more.floor_char_boundary(LONGEST_KEPT.saturating_sub(kept.len()))]);
}
