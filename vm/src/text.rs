//! The contents of a string value.

use std::ops::Deref;
use std::rc::Rc;

/// Immutable UTF-8 that is cheap to clone and knows its length in characters.
#[derive(Clone, Debug, Default)]
pub struct Text {
    bytes: Rc<str>,
    characters: u32,
}

impl Text {
    /// For a caller that already knows how many characters `text` has.
    #[inline]
    pub fn with_count(text: &str, characters: usize) -> Text {
        debug_assert_eq!(text.chars().count(), characters);
        Text {
            bytes: text.into(),
            characters: characters as u32,
        }
    }

    #[inline]
    pub fn char_count(&self) -> usize {
        self.characters as usize
    }

    /// When this holds, character positions are byte positions.
    #[inline]
    pub fn is_ascii(&self) -> bool {
        self.char_count() == self.len()
    }
}

impl From<&str> for Text {
    #[inline]
    fn from(text: &str) -> Text {
        let characters = if text.is_ascii() {
            text.len()
        } else {
            text.chars().count()
        };
        Text::with_count(text, characters)
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.bytes
    }
}
