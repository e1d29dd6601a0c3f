//! The character sets that stories can name, and conversion between their bytes and text.

mod macintosh;

use std::char::REPLACEMENT_CHARACTER;

use encoding_rs::Encoding;
use oem_cp::code_table::DECODING_TABLE_CP_MAP;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Charset {
    Utf8,
    Utf16 { big_endian: bool },
    SingleByte(UpperHalf),
}

/// Where the meanings of bytes 128 to 255 come from. The lower half is always ASCII.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UpperHalf {
    Unused,
    Latin1,
    Standard(&'static Encoding),
    /// A part of ISO 8859. For some, `encoding_rs` has a Windows set with more in bytes 128 to 159.
    Iso(&'static Encoding),
    Dos(u16),
    Listed(&'static str),
}

impl Charset {
    pub const LATIN_1: Self = Self::SingleByte(UpperHalf::Latin1);

    /// Letter case, hyphens and underscores make no difference to a name.
    pub fn named(name: &str) -> Option<Self> {
        let mut name = name.to_ascii_lowercase();
        name.retain(|character| !matches!(character, '-' | '_'));
        Some(match name.as_str() {
            "utf8" => Self::Utf8,
            "ucs2le" | "utf16le" | "unicodel" | "unicodele" => Self::Utf16 { big_endian: false },
            "ucs2be" | "utf16be" | "unicodeb" | "unicodebe" => Self::Utf16 { big_endian: true },
            _ => Self::SingleByte(UpperHalf::named(&name)?),
        })
    }

    /// A byte with no meaning in this set becomes a placeholder.
    pub fn decode(self, bytes: &[u8]) -> String {
        match self {
            Self::Utf8 => {
                let mut text = String::with_capacity(bytes.len() + 1);
                for chunk in bytes.utf8_chunks() {
                    text.push_str(chunk.valid());
                    text.extend((!chunk.invalid().is_empty()).then_some('?'));
                }
                text
            }
            Self::Utf16 { big_endian } => {
                let read = if big_endian {
                    u16::from_be_bytes
                } else {
                    u16::from_le_bytes
                };
                let units: Vec<_> = bytes.as_chunks().0.iter().map(|&pair| read(pair)).collect();
                String::from_utf16_lossy(&units)
            }
            Self::SingleByte(upper) => bytes.iter().map(|&byte| upper.character(byte)).collect(),
        }
    }

    /// A character that the set lacks becomes a likeness in ASCII, or else `?`.
    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16 { big_endian } => {
                let write = if big_endian {
                    u16::to_be_bytes
                } else {
                    u16::to_le_bytes
                };
                text.encode_utf16().flat_map(write).collect()
            }
            Self::SingleByte(upper) => {
                let mut bytes = Vec::with_capacity(text.len());
                for character in text.chars() {
                    match upper.byte(character) {
                        Some(byte) => bytes.push(byte),
                        None => bytes.extend(likeness(character).unwrap_or("?").bytes()),
                    }
                }
                bytes
            }
        }
    }

    /// LF, CR, both in either order, and U+2028, with the longer of two that start alike first.
    pub fn line_endings(self) -> &'static [&'static [u8]] {
        match self {
            Self::SingleByte(_) => &[b"\r\n", b"\n\r", b"\r", b"\n"],
            Self::Utf8 => &[b"\r\n", b"\n\r", b"\r", b"\n", b"\xE2\x80\xA8"],
            Self::Utf16 { big_endian: true } => {
                &[b"\0\r\0\n", b"\0\n\0\r", b"\0\r", b"\0\n", b"\x20\x28"]
            }
            Self::Utf16 { big_endian: false } => {
                &[b"\r\0\n\0", b"\n\0\r\0", b"\r\0", b"\n\0", b"\x28\x20"]
            }
        }
    }

    /// Every character takes a multiple of this many bytes.
    pub fn unit_size(self) -> usize {
        if let Self::Utf16 { .. } = self { 2 } else { 1 }
    }

    pub fn holds(self, character: char) -> bool {
        match self {
            Self::SingleByte(upper) => upper.byte(character).is_some(),
            _ => true,
        }
    }

    pub fn can_approximate(self, character: char) -> bool {
        self.holds(character) || likeness(character).is_some()
    }
}

impl UpperHalf {
    fn named(name: &str) -> Option<Self> {
        let numbered = |prefixes: &[&str]| {
            let mut numbers = prefixes
                .iter()
                .filter_map(|prefix| name.strip_prefix(prefix));
            numbers.find_map(|number| number.parse::<u16>().ok())
        };
        let standard = |label: &str| Encoding::for_label(label.as_bytes()).map(Self::Standard);
        match name {
            "usascii" | "ascii" | "asc7dflt" | "iso646us" | "isoir6" | "cp367" | "us" => {
                return Some(Self::Unused);
            }
            "isoir100" | "cp819" => return Some(Self::Latin1),
            "koi8r" => return standard("koi8-r"),
            "mac" => return standard("macintosh"),
            "maccyr" => return standard("x-mac-cyrillic"),
            "macce" => return Some(Self::Listed(macintosh::CENTRAL_EUROPEAN)),
            "macgreek" => return Some(Self::Listed(macintosh::GREEK)),
            "maciceland" => return Some(Self::Listed(macintosh::ICELANDIC)),
            "mactur" => return Some(Self::Listed(macintosh::TURKISH)),
            _ => {}
        }
        // TADS takes "Latin-n" to mean part n of ISO 8859, which is so only up to Latin-4.
        match numbered(&["iso8859", "8859", "latin", "iso", "l"]) {
            Some(1) => Some(Self::Latin1),
            Some(part) => Encoding::for_label(format!("iso-8859-{part}").as_bytes()).map(Self::Iso),
            None => match numbered(&["cp", "dos", "windows", "win", ""])? {
                page if DECODING_TABLE_CP_MAP.contains_key(&page) => Some(Self::Dos(page)),
                page @ 1250..=1258 => standard(&format!("windows-{page}")),
                _ => None,
            },
        }
    }

    fn character(self, byte: u8) -> char {
        let character = match self {
            _ if byte.is_ascii() => Some(byte.into()),
            Self::Unused => None,
            Self::Latin1 => Some(byte.into()),
            Self::Iso(_) if byte < 0xA0 => Some(byte.into()),
            Self::Standard(encoding) | Self::Iso(encoding) => encoding
                .decode_without_bom_handling(&[byte])
                .0
                .chars()
                .next(),
            Self::Dos(page) => DECODING_TABLE_CP_MAP[&page].decode_char_checked(byte),
            Self::Listed(characters) => characters.chars().nth(usize::from(byte - 128)),
        };
        character.unwrap_or(REPLACEMENT_CHARACTER)
    }

    fn byte(self, character: char) -> Option<u8> {
        match self {
            _ if character.is_ascii() => Some(character as u8),
            _ if character == REPLACEMENT_CHARACTER => None,
            Self::Unused => None,
            Self::Latin1 => character.try_into().ok(),
            Self::Standard(encoding) => match encoding.encode(character.encode_utf8(&mut [0; 4])) {
                (bytes, _, false) => bytes.first().copied(),
                _ => None,
            },
            Self::Iso(_) if character < '\u{a0}' => Some(character as u8),
            Self::Iso(encoding) => Self::Standard(encoding)
                .byte(character)
                .filter(|&byte| byte >= 0xA0),
            _ => (128..=255).find(|&byte| self.character(byte) == character),
        }
    }
}

/// Covers European letters and common punctuation, much as the reference's tables do.
fn likeness(character: char) -> Option<&'static str> {
    match character {
        '©' => Some("(c)"),
        '®' => Some("(R)"),
        '™' => Some("(tm)"),
        '£' => Some("L"),
        '←' => Some("<-"),
        '→' => Some("->"),
        '\u{a0}'..='\u{17f}' | '\u{400}'..='\u{45f}' | '\u{2000}'..='\u{203a}' => {
            deunicode::deunicode_char(character)
                .map(|text| if text == " " { text } else { text.trim() })
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_family_of_names_maps_both_ways() {
        for (name, text, bytes) in [
            ("UTF8", "é", b"\xC3\xA9".as_slice()),
            ("Unicode-BE", "é€", b"\0\xE9\x20\xAC"),
            ("ISO_8859-1", "é\u{80}", b"\xE9\x80"),
            ("latin-5", "Ж", b"\xB6"),
            ("iso-8859-9", "ğ\u{80}", b"\xF0\x80"),
            ("Win-1252", "€", b"\x80"),
            ("437", "é", b"\x82"),
            ("koi8-r", "Ж", b"\xF6"),
            ("MacCE", "ť", b"\xE9"),
        ] {
            let charset = Charset::named(name).unwrap();
            assert_eq!(charset.encode(text), bytes, "{name}");
            assert_eq!(charset.decode(bytes), text, "{name}");
        }
        assert_eq!(Charset::named("cp1"), None);
    }

    #[test]
    fn line_endings_are_as_each_set_encodes_them() {
        for name in ["utf-8", "utf-16le", "utf-16be", "cp437"] {
            let charset = Charset::named(name).unwrap();
            let endings = ["\r\n", "\n\r", "\r", "\n", "\u{2028}"].into_iter();
            let held = endings.filter(|ending| ending.chars().all(|each| charset.holds(each)));
            let encoded: Vec<_> = held.map(|ending| charset.encode(ending)).collect();
            assert_eq!(charset.line_endings(), encoded, "{name}");
        }
    }

    #[test]
    fn missing_characters_are_approximated() {
        let ascii = Charset::named("us-ascii").unwrap();
        assert_eq!(ascii.encode("“é—½©…”€"), b"\"e--1/2(c)...\"?");
    }
}
