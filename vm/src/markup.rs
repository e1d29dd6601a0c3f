//! Converts text to and from the escapes of HTML and URLs.

use std::fmt::Write;

const KEEP_SPACES: i32 = 1;
const KEEP_NEWLINES: i32 = 2;
const KEEP_TABS: i32 = 4;

pub fn htmlify(text: &str, flags: i32) -> String {
    let mut out = String::with_capacity(text.len() + 16);
    let mut after_space = false;
    for c in text.chars() {
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            ' ' if after_space && flags & KEEP_SPACES != 0 => out.push_str("&nbsp;"),
            '\n' if flags & KEEP_NEWLINES != 0 => out.push_str("<br>"),
            '\t' if flags & KEEP_TABS != 0 => out.push_str("<tab>"),
            _ => out.push(c),
        }
        after_space = matches!(c, ' ' | '\t' | '\n');
    }
    out
}

pub fn url_encode(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for byte in text.bytes() {
        match byte {
            b' ' => out.push('+'),
            b'-' | b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => out.push(char::from(byte)),
            _ => _ = write!(out, "%{byte:02X}"),
        }
    }
    out
}

/// Each byte that is not part of a UTF-8 character becomes `?`.
pub fn url_decode(text: &str) -> String {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while let [first, after @ ..] = rest {
        rest = after;
        if let (b'%', [high, low, after @ ..]) = (first, after)
            && let (Some(high), Some(low)) = (digit(high), digit(low))
        {
            bytes.push((high << 4 | low) as u8);
            rest = after;
        } else {
            bytes.push(if *first == b'+' { b' ' } else { *first });
        }
    }
    let mut out = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        out.push_str(chunk.valid());
        out.extend(chunk.invalid().iter().map(|_| '?'));
    }
    out
}
