//! Parses a format string into items.

use std::cell::RefCell;
use std::rc::Rc;

use super::PackError;
use crate::charset::Charset;

const MAX_NESTING: usize = 64;

pub struct Item {
    pub code: Code,
    /// Where the item starts in the format, from 1.
    pub position: usize,
    /// The item before a `/`, which holds this one's count.
    pub prefix: Option<Box<Item>>,
    pub count: Option<u32>,
    /// `*`: as many as there are, up to any count.
    pub open_ended: bool,
    /// `0`: a null character follows the string.
    pub terminated: bool,
    /// `!`, whose meaning depends on the code.
    pub marked: bool,
    /// `?`: report the position.
    pub query: bool,
    pub style: Style,
}

/// The qualifiers that a group hands down.
#[derive(Clone, Copy, Default)]
pub struct Style {
    byte_order: Option<char>,
    pub prefer_integers: bool,
    pub truncate: bool,
}

pub enum Code {
    Number(Number),
    String { encoding: Encoding, padding: u8 },
    Literal(Vec<u8>),
    Skip,
    Back,
    Seek,
    Group { items: Vec<Item>, as_list: bool },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Integer { size: usize, signed: bool },
    Compressed,
    Float,
    Double,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Latin1,
    Bytes,
    Utf8,
    Wide,
    Hex { high_first: bool },
}

impl Style {
    pub fn within(self, group: Self) -> Self {
        Self {
            byte_order: self.byte_order.or(group.byte_order),
            prefer_integers: self.prefer_integers || group.prefer_integers,
            truncate: self.truncate || group.truncate,
        }
    }

    pub fn big_endian(self) -> bool {
        self.byte_order == Some('>')
    }
}

impl Item {
    /// How often to repeat, or how long a string is; `None` if only the data can tell.
    pub fn limit(&self) -> Option<u64> {
        let default = (!self.open_ended && !self.terminated).then_some(1);
        self.count.or(default).map(u64::from)
    }
}

impl Encoding {
    pub fn charset(self, style: Style) -> Charset {
        match self {
            Self::Utf8 => Charset::Utf8,
            Self::Wide => Charset::Utf16 {
                big_endian: style.big_endian(),
            },
            _ => Charset::LATIN_1,
        }
    }

    pub fn character_size(self) -> usize {
        if self == Self::Wide { 2 } else { 1 }
    }

    /// The bytes that a string of `length` takes up.
    pub fn size(self, length: u64, length_in_bytes: bool) -> u64 {
        match self {
            Self::Wide if !length_in_bytes => length * 2,
            Self::Hex { .. } if !length_in_bytes => length.div_ceil(2),
            _ => length,
        }
    }
}

impl Code {
    fn from_letter(letter: char) -> Option<Self> {
        let signed = letter.is_ascii_lowercase();
        let integer = |size| Self::Number(Number::Integer { size, signed });
        let string = |encoding, padding| Self::String { encoding, padding };
        let padding = if signed { 0 } else { b' ' };
        Some(match letter {
            'c' | 'C' => integer(1),
            's' | 'S' => integer(2),
            'l' | 'L' => integer(4),
            'q' | 'Q' => integer(8),
            'k' => Self::Number(Number::Compressed),
            'f' => Self::Number(Number::Float),
            'd' => Self::Number(Number::Double),
            'a' | 'A' => string(Encoding::Latin1, padding),
            'u' | 'U' => string(Encoding::Utf8, padding),
            'w' | 'W' => string(Encoding::Wide, padding),
            'b' => string(Encoding::Bytes, 0),
            'h' | 'H' => string(
                Encoding::Hex {
                    high_first: !signed,
                },
                0,
            ),
            'x' => Self::Skip,
            'X' => Self::Back,
            '@' => Self::Seek,
            _ => return None,
        })
    }

    fn size(&self) -> usize {
        match self {
            Self::Number(Number::Integer { size, .. }) => *size,
            Self::Number(Number::Float) => 4,
            Self::Number(Number::Double) => 8,
            Self::String { encoding, .. } => encoding.character_size(),
            _ => 1,
        }
    }
}

/// Remembers the last format, since a story reads or writes many records with one.
pub fn parse(format: &str) -> Result<Rc<[Item]>, PackError> {
    thread_local! {
        static LAST: RefCell<(String, Rc<[Item]>)> = RefCell::default();
    }
    LAST.with_borrow_mut(|last| {
        if last.0 != format {
            *last = (format.into(), parse_afresh(format)?.into());
        }
        Ok(last.1.clone())
    })
}

fn parse_afresh(format: &str) -> Result<Vec<Item>, PackError> {
    let mut parser = Parser {
        characters: format.chars().collect(),
        index: 0,
    };
    parser.items(None, 0)
}

struct Parser {
    characters: Vec<char>,
    index: usize,
}

impl Parser {
    fn error(&self) -> PackError {
        PackError::Syntax(self.index + 1)
    }

    /// The next character that is not a space.
    fn peek(&mut self) -> Option<char> {
        self.index += self.characters[self.index..]
            .iter()
            .take_while(|c| c.is_whitespace())
            .count();
        self.characters.get(self.index).copied()
    }

    fn take(&mut self, wanted: char) -> bool {
        let found = self.peek() == Some(wanted);
        self.index += usize::from(found);
        found
    }

    fn items(&mut self, closer: Option<char>, depth: usize) -> Result<Vec<Item>, PackError> {
        let mut items = Vec::new();
        while self.peek() != closer {
            let mut item = self.item(depth)?;
            if matches!(item.code, Code::Number(_) | Code::String { .. }) && self.take('/') {
                item = Item {
                    prefix: Some(item.into()),
                    ..self.item(depth)?
                };
            }
            items.push(item);
        }
        self.index += 1;
        Ok(items)
    }

    fn item(&mut self, depth: usize) -> Result<Item, PackError> {
        let first = self.peek().ok_or(self.error())?;
        self.index += 1;
        let position = self.index;
        let code = match first {
            '(' | '[' if depth < MAX_NESTING => {
                let as_list = first == '[';
                let items = self.items(Some(if as_list { ']' } else { ')' }), depth + 1)?;
                Code::Group { items, as_list }
            }
            '"' => Code::Literal(self.quoted()?),
            '{' => Code::Literal(self.hexadecimal()?),
            _ => Code::from_letter(first).ok_or(PackError::Syntax(position))?,
        };
        let mut item = Item {
            code,
            position,
            prefix: None,
            count: None,
            open_ended: false,
            terminated: false,
            marked: false,
            query: false,
            style: Style::default(),
        };
        self.qualify(&mut item)?;
        Ok(item)
    }

    fn qualify(&mut self, item: &mut Item) -> Result<(), PackError> {
        while let Some(qualifier) = self.peek() {
            match qualifier {
                '0' => match item.code {
                    Code::String { padding: 0, .. } => item.terminated = true,
                    Code::Seek => item.count = Some(0),
                    _ => return Err(self.error()),
                },
                '1'..='9' => {
                    let rest = self.characters[self.index..].iter();
                    let digits: String = rest.take_while(|c| c.is_ascii_digit()).collect();
                    let count: i32 = digits.parse().map_err(|_| self.error())?;
                    item.count = Some(count as u32);
                    self.index += digits.len() - 1;
                }
                ':' => {
                    self.index += 1;
                    let code = self
                        .peek()
                        .and_then(Code::from_letter)
                        .ok_or(self.error())?;
                    item.count = Some(code.size() as u32);
                }
                '*' => item.open_ended = true,
                '!' => item.marked = true,
                '?' => item.query = true,
                '<' | '>' => item.style.byte_order = Some(qualifier),
                '~' => item.style.prefer_integers = true,
                '%' => item.style.truncate = true,
                _ => break,
            }
            self.index += 1;
        }
        Ok(())
    }

    fn quoted(&mut self) -> Result<Vec<u8>, PackError> {
        let mut bytes = Vec::new();
        loop {
            let character = *self.characters.get(self.index).ok_or(self.error())?;
            self.index += 1;
            if character == '"' {
                if self.characters.get(self.index) != Some(&'"') {
                    return Ok(bytes);
                }
                self.index += 1;
            }
            bytes.push(character.try_into().map_err(|_| PackError::Overflow)?);
        }
    }

    fn hexadecimal(&mut self) -> Result<Vec<u8>, PackError> {
        let mut bytes = Vec::new();
        while !self.take('}') {
            bytes.push(self.hex_digit()? << 4 | self.hex_digit()?);
        }
        Ok(bytes)
    }

    fn hex_digit(&mut self) -> Result<u8, PackError> {
        let digit = self
            .peek()
            .and_then(|digit| digit.to_digit(16))
            .ok_or(self.error())?;
        self.index += 1;
        Ok(digit as u8)
    }
}
