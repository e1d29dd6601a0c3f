//! Converts between the character positions that stories use and byte offsets.

use crate::intrinsics::list::from_either_end;
use crate::machine::Vm;
use crate::text::Text;

/// In a text this short, counting from the start is as quick as finding a bookmark.
const SHORT: usize = 48;

/// The last place looked up in each of two long texts, so that a walk along one takes linear time.
#[derive(Default)]
pub struct Bookmarks([Bookmark; 2]);

#[derive(Default)]
struct Bookmark {
    text: Text,
    position: usize,
    offset: usize,
}

impl Bookmarks {
    fn of(&mut self, text: &Text) -> &mut Bookmark {
        let marks = |bookmark: &Bookmark| std::ptr::eq::<str>(&*bookmark.text, &**text);
        if !marks(&self.0[0]) {
            self.0.swap(0, 1);
        }
        if !marks(&self.0[0]) {
            self.0[0] = Bookmark {
                text: text.clone(),
                position: 0,
                offset: 0,
            };
        }
        &mut self.0[0]
    }
}

impl Vm {
    /// The offset of the character at `position`, counted from zero, or else the text's length.
    #[inline]
    pub(super) fn byte_offset(&mut self, text: &Text, position: usize) -> usize {
        match position {
            _ if position >= text.char_count() => text.len(),
            _ if position == 0 || text.is_ascii() => position,
            _ if text.len() <= SHORT => skip_characters(text, position),
            _ => self
                .text_caches
                .bookmarks
                .of(text)
                .move_to_position(position),
        }
    }

    #[inline]
    pub(super) fn char_position(&mut self, text: &Text, offset: usize) -> usize {
        match offset {
            _ if text.is_ascii() => offset,
            ..=SHORT => text[..offset].chars().count(),
            _ => self.text_caches.bookmarks.of(text).move_to_offset(offset),
        }
    }
}

impl Bookmark {
    fn move_to_position(&mut self, position: usize) -> usize {
        if position < self.position / 2 {
            (self.position, self.offset) = (0, 0);
        } else if position > self.position.midpoint(self.text.char_count()) {
            (self.position, self.offset) = (self.text.char_count(), self.text.len());
        }
        self.offset = match self.position.checked_sub(position + 1) {
            Some(back) => self.text[..self.offset]
                .char_indices()
                .nth_back(back)
                .map_or(0, |(offset, _)| offset),
            None => {
                self.offset + skip_characters(&self.text[self.offset..], position - self.position)
            }
        };
        self.position = position;
        self.offset
    }

    fn move_to_offset(&mut self, offset: usize) -> usize {
        if offset >= self.offset {
            self.position += self.text[self.offset..offset].chars().count();
        } else {
            self.position -= self.text[offset..self.offset].chars().count();
        }
        self.offset = offset;
        self.position
    }
}

/// The bytes that the first `count` characters take.
#[inline]
pub fn skip_characters(text: &str, count: usize) -> usize {
    let mut rest = text.chars();
    if let Some(last) = count.checked_sub(1) {
        rest.nth(last);
    }
    text.len() - rest.as_str().len()
}

#[inline]
pub fn clamped_position(index: i32, length: usize) -> usize {
    from_either_end(index, length).clamp(0, length as i64) as usize
}

#[inline]
pub fn checked_position(index: i32, length: usize) -> Option<usize> {
    usize::try_from(from_either_end(index, length))
        .ok()
        .filter(|&position| position < length)
}

/// The positions of at most `count` characters from `index`. A negative count means none.
pub fn clamped_range(index: i32, count: Option<i32>, length: usize) -> std::ops::Range<usize> {
    let start = clamped_position(index, length);
    start..count.map_or(length, |count| length.min(start + count.max(0) as usize))
}
