//! The bytes of a source file, as text with `\n` line ends.

use encoding_rs::{Encoding, MACINTOSH, UTF_8, UTF_16BE, UTF_16LE, X_MAC_CYRILLIC};
use oem_cp::code_table::DECODING_TABLE_CP_MAP;

#[derive(Clone, Copy, Debug)]
pub enum CharacterSet {
    Standard(&'static Encoding),
    /// By the number of its code page.
    Dos(u16),
}

impl Default for CharacterSet {
    fn default() -> CharacterSet {
        CharacterSet::Standard(UTF_8)
    }
}

pub struct Decoded {
    pub text: String,
    /// Some bytes were invalid, and are now U+FFFD.
    pub damaged: bool,
}

/// Decodes by the byte order mark, else the `#charset` line, else `default`.
pub fn decode(bytes: &[u8], default: CharacterSet) -> Decoded {
    let declared = declared_character_set(bytes).and_then(character_set_named);
    let (text, _, damaged) = match declared.unwrap_or(default) {
        // A `#charset` line that could be read as ASCII is not in UTF-16.
        CharacterSet::Standard(encoding) if declared.is_some() => {
            encoding.output_encoding().decode(bytes)
        }
        CharacterSet::Standard(encoding) => encoding.decode(bytes),
        CharacterSet::Dos(_) if Encoding::for_bom(bytes).is_some() => UTF_8.decode(bytes),
        CharacterSet::Dos(page) => {
            let text = DECODING_TABLE_CP_MAP[&page].decode_string_lossy(bytes);
            let damaged = text.contains(char::REPLACEMENT_CHARACTER);
            (text.into(), UTF_8, damaged)
        }
    };
    let text = if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    };
    Decoded { text, damaged }
}

fn declared_character_set(bytes: &[u8]) -> Option<&str> {
    let rest = bytes.trim_ascii_start().strip_prefix(b"#charset")?;
    let rest = rest.trim_ascii_start().strip_prefix(b"\"")?;
    str::from_utf8(&rest[..memchr::memchr(b'"', rest)?]).ok()
}

/// Knows the names that TADS gives character sets, as well as the standard ones.
pub fn character_set_named(name: &str) -> Option<CharacterSet> {
    let plain = name.to_ascii_lowercase().replace(['-', '_', ' '], "");
    let number_after = |prefixes: &[&str]| {
        let rests = prefixes
            .iter()
            .filter_map(|prefix| plain.strip_prefix(prefix));
        rests.filter_map(|rest| rest.parse::<u16>().ok()).next()
    };
    let standard = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    let encoding = match plain.as_str() {
        "usascii" | "ascii" | "asc7dflt" | "iso646us" => Some(UTF_8),
        "unicodel" | "ucs2le" => Some(UTF_16LE),
        "unicodeb" | "ucs2be" => Some(UTF_16BE),
        "macroman" => Some(MACINTOSH),
        "maccyr" | "maccyrillic" => Some(X_MAC_CYRILLIC),
        _ => standard(name)
            .or_else(|| standard(&plain))
            .or_else(|| {
                standard(&format!(
                    "iso-8859-{}",
                    number_after(&["iso8859", "8859", "iso"])?
                ))
            })
            .or_else(|| {
                standard(&format!(
                    "windows-{}",
                    number_after(&["windows", "win", "cp", ""])?
                ))
            }),
    };
    let page = number_after(&["cp", "dos", "ibm", ""])
        .filter(|page| DECODING_TABLE_CP_MAP.contains_key(page));
    encoding
        .map(CharacterSet::Standard)
        .or(page.map(CharacterSet::Dos))
}
