//! Character references, such as `&mdash;` and `&#233;`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// Decodes the reference that `text`, which follows an ampersand, starts with. Returns its
/// character and its length.
pub(super) fn decode(text: &str) -> Option<(char, usize)> {
    let (digits, radix) = match text.as_bytes() {
        [b'#', b'x' | b'X', ..] => (2, 16),
        [b'#', ..] => (1, 10),
        _ => (0, 36),
    };
    let rest = &text[digits..];
    let length = rest.find(|c: char| !c.is_digit(radix));
    let (name, after) = rest.split_at(length.unwrap_or(rest.len()));
    let closed = after.starts_with(';');
    let character = if digits == 0 {
        named(name, closed)?
    } else {
        char::from_u32(u32::from_str_radix(name, radix).ok()?)?
    };
    Some((character, digits + name.len() + usize::from(closed)))
}

fn named(name: &str, closed: bool) -> Option<char> {
    static STANDARD: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
        let names = entities::ENTITIES.iter();
        let mut table = FxHashMap::with_capacity_and_hasher(names.len(), Default::default());
        table
            .extend(names.filter_map(|known| {
                Some((known.entity[1..].strip_suffix(';')?, known.characters))
            }));
        table
    });
    // The usual names are here too, so that most stories never build the table.
    Some(match name {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "nbsp" => '\u{A0}',
        "lsq" | "lsquo" => '‘',
        "rsq" | "rsquo" => '’',
        "ldq" | "ldquo" => '“',
        "rdq" | "rdquo" => '”',
        "endash" | "ndash" => '–',
        "emdash" | "mdash" => '—',
        "ensp" => '\u{2002}',
        "emsp" => '\u{2003}',
        "tpmsp" => '\u{2004}',
        "fpmsp" => '\u{2005}',
        "spmsp" => '\u{2006}',
        "figsp" => '\u{2007}',
        "zwsp" => '\u{200B}',
        "zwnbsp" => '\u{FEFF}',
        // Short unclosed names are more likely prose, as in "B&it".
        _ if !closed && name.len() < 3 => return None,
        _ => STANDARD.get(name)?.chars().next()?,
    })
}
