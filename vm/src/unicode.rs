//! Character classes and letter case, as stories see them.
//!
//! Every mapping here works on one character at a time, so a final sigma is not special.

use std::iter;
use std::sync::OnceLock;

use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

/// Turkish dotless i, which capitalises to `I` but does not fold to `i`.
const DOTLESS_I: char = 'ı';

/// Searches the tables once for each block of characters that a story uses.
#[inline]
fn category_of(c: char) -> GeneralCategory {
    const BLOCK: usize = 64;
    static BLOCKS: [OnceLock<Box<[GeneralCategory; BLOCK]>>; 0x3000 / BLOCK] =
        [const { OnceLock::new() }; _];
    let (number, within) = (c as usize / BLOCK, c as usize % BLOCK);
    let look_up = |index| {
        char::from_u32((number * BLOCK + index) as u32)
            .unwrap_or(c)
            .general_category()
    };
    match BLOCKS.get(number) {
        Some(block) => block.get_or_init(|| Box::new(std::array::from_fn(look_up)))[within],
        None => c.general_category(),
    }
}

pub fn is_letter(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphabetic();
    }
    matches!(
        category_of(c),
        GeneralCategory::UppercaseLetter
            | GeneralCategory::LowercaseLetter
            | GeneralCategory::TitlecaseLetter
            | GeneralCategory::OtherLetter
    )
}

pub fn is_upper(c: char) -> bool {
    c.is_ascii_uppercase() || has_category(c, GeneralCategory::UppercaseLetter)
}

pub fn is_lower(c: char) -> bool {
    c.is_ascii_lowercase() || has_category(c, GeneralCategory::LowercaseLetter)
}

pub fn is_digit(c: char) -> bool {
    c.is_ascii_digit() || has_category(c, GeneralCategory::DecimalNumber)
}

fn has_category(c: char, category: GeneralCategory) -> bool {
    !c.is_ascii() && category_of(c) == category
}

pub fn is_word(c: char) -> bool {
    is_letter(c) || is_digit(c)
}

pub fn is_punctuation(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_punctuation() && !"$+<=>^`|~".contains(c);
    }
    c.general_category_group() == GeneralCategoryGroup::Punctuation
}

/// Horizontal white space only.
pub fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\x0C' | '\x1F' | '\u{180E}')
        || has_category(c, GeneralCategory::SpaceSeparator)
}

pub fn is_newline(c: char) -> bool {
    matches!(c, '\n' | '\x0B' | '\r' | '\u{2028}' | '\u{2029}')
}

pub fn is_vertical_space(c: char) -> bool {
    is_newline(c) || matches!(c, '\x1C'..='\x1E' | '\u{85}')
}

/// The characters that stand for `c` when case is ignored: `ß` gives `ss`.
pub fn fold(c: char) -> impl Iterator<Item = char> {
    let simple = fold_common(c);
    let full = simple.is_none().then(|| {
        c.to_lowercase()
            .flat_map(char::to_uppercase)
            .flat_map(char::to_lowercase)
    });
    simple.into_iter().chain(full.into_iter().flatten())
}

/// Latin and Cyrillic letters that fold to one character, without a search of the tables.
#[inline]
pub fn fold_common(c: char) -> Option<char> {
    let code = u32::from(c);
    char::from_u32(match c {
        'A'..='Z' | 'À'..='Ö' | 'Ø'..='Þ' | 'А'..='Я' => code + 0x20,
        '\0'..='\x7F' | 'à'..='ÿ' | 'а'..='џ' | DOTLESS_I => code,
        'Ā'..='į' | 'Ĳ'..='ķ' | 'Ŋ'..='ŷ' => code | 1,
        'Ĺ'..='ň' | 'Ź'..='ž' => code + (code & 1),
        _ => return None,
    })
}

/// Folds `c`, unless that would take more than one character.
pub fn fold_single(c: char) -> char {
    if let Some(folded) = fold_common(c) {
        return folded;
    }
    let mut folded = fold(c);
    match (folded.next(), folded.next()) {
        (Some(only), None) => only,
        _ => c,
    }
}

/// How many bytes at the start of `text` fold to exactly `folded`.
pub fn folded_prefix(text: &str, folded: &str) -> Option<usize> {
    let mut same = 0;
    for (&have, &want) in iter::zip(text.as_bytes(), folded.as_bytes()) {
        if !have.is_ascii() {
            break;
        }
        if have.to_ascii_lowercase() != want {
            return None;
        }
        same += 1;
    }
    let (mut rest, mut wanted) = (text[same..].chars(), &folded[same..]);
    while !wanted.is_empty() {
        for c in fold(rest.next()?) {
            wanted = wanted.strip_prefix(c)?;
        }
    }
    Some(text.len() - rest.as_str().len())
}

pub fn push_title(out: &mut String, c: char) {
    // Digraphs and Greek letters with a subscript iota have title forms of their own.
    let own_form = match c {
        'Ǆ'..='ǆ' => Some('ǅ'),
        'Ǉ'..='ǉ' => Some('ǈ'),
        'Ǌ'..='ǌ' => Some('ǋ'),
        'Ǳ'..='ǳ' => Some('ǲ'),
        '\u{1F80}'..='\u{1FAF}' => char::from_u32(u32::from(c) | 8),
        '\u{1FB3}' | '\u{1FC3}' | '\u{1FF3}' => char::from_u32(u32::from(c) + 9),
        '\u{1FBC}' | '\u{1FCC}' | '\u{1FFC}' => Some(c),
        _ => None,
    };
    if let Some(title) = own_form {
        return out.push(title);
    }
    let mut after_capital = false;
    for capital in c.to_uppercase() {
        if after_capital {
            out.extend(capital.to_lowercase());
        } else {
            out.push(capital);
        }
        after_capital |= is_upper(capital);
    }
}

pub fn to_upper(text: &str) -> String {
    text.to_uppercase()
}

pub fn to_lower(text: &str) -> String {
    map_case(text, u8::to_ascii_lowercase, |out, c| {
        match fold_common(c) {
            Some(lower) => out.push(lower),
            None => out.extend(c.to_lowercase()),
        }
    })
}

pub fn to_title(text: &str) -> String {
    map_case(text, u8::to_ascii_uppercase, push_title)
}

pub fn to_folded(text: &str) -> String {
    map_case(text, u8::to_ascii_lowercase, |out, c| out.extend(fold(c)))
}

fn map_case(text: &str, ascii: impl Fn(&u8) -> u8, other: impl Fn(&mut String, char)) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_ascii() {
            out.push(char::from(ascii(&(c as u8)) & 0x7F));
        } else {
            other(&mut out, c);
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_mappings_expand_and_ignore_context() {
        assert_eq!(to_upper("aßǅﬃ"), "ASSǄFFI");
        assert_eq!(to_lower("ΑΣ É"), "ασ é");
        assert_eq!(to_title("aßǆﬃŉᾳ"), "ASsǅFfiʼNᾼ");
        assert_eq!(to_folded("Aßςıẞµ"), "assσıssμ");
    }

    #[test]
    fn the_short_cuts_agree_with_the_tables() {
        for c in ('\0'..'\u{600}').filter(|&c| c != DOTLESS_I) {
            assert_eq!(to_lower(&c.to_string()), c.to_lowercase().to_string());
            let round_trip = c.to_lowercase().to_string().to_uppercase().to_lowercase();
            assert_eq!(fold(c).collect::<String>(), round_trip);
            let group = c.general_category_group();
            let is_modifier = category_of(c) == GeneralCategory::ModifierLetter;
            assert_eq!(
                is_letter(c),
                group == GeneralCategoryGroup::Letter && !is_modifier
            );
            assert_eq!(
                is_punctuation(c),
                group == GeneralCategoryGroup::Punctuation
            );
        }
    }

    #[test]
    fn a_folded_prefix_never_ends_inside_a_character() {
        assert_eq!(folded_prefix("WEIßE", "weiss"), Some(5));
        assert_eq!(folded_prefix("weiß", "weis"), None);
        assert_eq!(folded_prefix("we", "wei"), None);
    }
}
