//! What line breaks and backslash codes in a string stand for.

use std::borrow::Cow;
use std::iter::Peekable;
use std::str::Chars;

use super::{LineBreaks, Token};
use crate::ast::Text;

/// The characters that a piece of string stands for.
pub fn string_value(token: &Token) -> Text {
    let written = token.text();
    if memchr::memchr2(b'\\', b'\n', written.as_bytes()).is_none() {
        return token.shared_text();
    }
    unescape(&join_lines(written, token.quote.line_breaks)).into()
}

/// Puts the written text of a string on one line, leaving its backslash codes as they are.
pub fn join_lines(written: &str, line_breaks: LineBreaks) -> Cow<'_, str> {
    if !written.contains('\n') {
        return written.into();
    }
    let mut joined = String::with_capacity(written.len());
    let mut rest = written;
    while let Some((line, next)) = rest.split_once('\n') {
        rest = next;
        if let Some(continued) = line.strip_suffix('\\') {
            joined.push_str(continued);
            continue;
        }
        joined.push_str(line);
        match line_breaks {
            LineBreaks::Preserve => joined.push_str("\\n"),
            _ if line.ends_with("\\n") => {}
            LineBreaks::Collapse | LineBreaks::Delete => {
                rest = next.trim_start_matches([' ', '\t', '\x0B', '\x0C']);
                if line_breaks == LineBreaks::Collapse {
                    joined.push(' ');
                }
            }
        }
    }
    joined.push_str(rest);
    joined.into()
}

fn unescape(written: &str) -> String {
    let mut value = String::with_capacity(written.len());
    let mut characters = written.chars().peekable();
    while let Some(character) = characters.next() {
        let meant = (character == '\\').then(|| code(&mut characters)).flatten();
        value.push(meant.unwrap_or(character));
    }
    value
}

/// Reads what follows a backslash. An unknown code is left, and keeps its backslash.
fn code(characters: &mut Peekable<Chars>) -> Option<char> {
    let meant = match *characters.peek()? {
        '0'..='7' => return char::from_u32(digits(characters, 8, 3, 0xFF)),
        letter @ ('x' | 'u') => {
            characters.next();
            let count = if letter == 'x' { 2 } else { 4 };
            return Some(code_point(
                digits(characters, 16, count, 0xFFFF),
                characters,
            ));
        }
        same @ ('\\' | '\'' | '"' | '<' | '>') => same,
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'b' => '\x0B',
        'v' => '\x0E',
        '^' => '\x0F',
        ' ' => '\x15',
        _ => return None,
    };
    characters.next();
    Some(meant)
}

/// The character for a UTF-16 unit. The first half of a pair takes its second half from the text.
fn code_point(unit: u32, characters: &mut Peekable<Chars>) -> char {
    if let Some(character) = char::from_u32(unit) {
        return character;
    }
    let mut ahead = characters.clone();
    if ahead.next() == Some('\\') && ahead.next() == Some('u') {
        let pair = [unit as u16, digits(&mut ahead, 16, 4, 0xFFFF) as u16];
        if let Some(Ok(character)) = char::decode_utf16(pair).next() {
            *characters = ahead;
            return character;
        }
    }
    char::REPLACEMENT_CHARACTER
}

fn digits(characters: &mut Peekable<Chars>, radix: u32, most_digits: usize, largest: u32) -> u32 {
    let mut number = 0;
    for _ in 0..most_digits {
        match characters.peek().and_then(|digit| digit.to_digit(radix)) {
            Some(digit) if number * radix + digit <= largest => number = number * radix + digit,
            _ => break,
        }
        characters.next();
    }
    number
}
