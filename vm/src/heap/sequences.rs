//! Strings and lists, which never change.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use clew_image::Image;

use super::pool::Pool;
use super::{Heap, collect};
use crate::list::List;
use crate::text::Text;
use crate::value::{ListId, TextId, Value};

/// A string of the image is read when it is first used, which most never are.
#[derive(Default)]
pub struct Unread {
    image: Rc<Image>,
    /// Constant pool offsets, by `TextId`.
    offsets: Vec<u32>,
}

const NO_OFFSET: u32 = u32::MAX;

/// Starts with each ASCII character, then `EMPTY_TEXT`.
pub fn text_pool() -> Pool<OnceCell<Text>> {
    let mut texts = Pool::default();
    for byte in 0..128 {
        texts.add_permanent(Text::from(&*char::from(byte).encode_utf8(&mut [0])).into());
    }
    texts.add_permanent(OnceCell::new());
    texts
}

const EMPTY_TEXT: TextId = TextId(128);
const EMPTY_LIST: ListId = ListId(0);

impl Heap {
    #[inline(always)]
    pub fn text(&self, id: TextId) -> &Text {
        let cell = self.texts.get(id.0);
        cell.get_or_init(|| Text::from(&*self.read_text(id)))
    }

    /// As `text`, but keeps nothing that it had to read.
    #[inline]
    pub fn peek_text(&self, id: TextId) -> Cow<'_, str> {
        match self.texts.get(id.0).get() {
            Some(text) => Cow::Borrowed(text),
            None => self.read_text(id),
        }
    }

    /// Empty if the image is damaged there.
    #[inline(never)]
    fn read_text(&self, id: TextId) -> Cow<'_, str> {
        let pool = &self.unread.image.constants;
        let text = self
            .offset_of_text(id)
            .and_then(|offset| pool.string(offset).ok());
        text.unwrap_or_default()
    }

    /// For a string that `image_text` made.
    pub fn offset_of_text(&self, id: TextId) -> Option<u32> {
        let offset = self.unread.offsets.get(id.0 as usize).copied();
        offset.filter(|&offset| offset != NO_OFFSET)
    }

    pub fn take_texts_from(&mut self, image: Rc<Image>) {
        self.unread.image = image;
    }

    /// The string at this offset of the constant pool.
    #[inline]
    pub fn image_text(&mut self, offset: u32) -> TextId {
        let id = self.texts.add_permanent(OnceCell::new());
        let offsets = &mut self.unread.offsets;
        offsets.resize(offsets.len().max(id as usize + 1), NO_OFFSET);
        offsets[id as usize] = offset;
        TextId(id)
    }

    #[inline(always)]
    pub fn list(&self, id: ListId) -> &List {
        self.lists.get(id.0)
    }

    #[inline]
    pub fn as_text(&self, value: Value) -> Option<&Text> {
        value.as_text().map(|id| self.text(id))
    }

    #[inline]
    pub fn as_list(&self, value: Value) -> Option<&List> {
        value.as_list().map(|id| self.list(id))
    }

    #[inline]
    pub fn new_text(&mut self, text: &str) -> Value {
        match *text.as_bytes() {
            [] => EMPTY_TEXT.into(),
            [byte] => TextId(byte.into()).into(),
            _ => self.add_text(text.into()),
        }
    }

    #[inline(always)]
    pub fn add_text(&mut self, text: Text) -> Value {
        self.charge(collect::text_size(&text));
        TextId(self.texts.add(text.into())).into()
    }

    #[inline]
    pub fn new_list(&mut self, values: impl Into<List>) -> Value {
        let list = values.into();
        if list.is_empty() {
            return EMPTY_LIST.into();
        }
        self.charge(collect::list_size(&list));
        ListId(self.lists.add(list)).into()
    }

    pub fn constant_text(&mut self, text: &str) -> TextId {
        TextId(self.texts.add_permanent(Text::from(text).into()))
    }

    /// The values must be constants or objects of the image.
    pub fn constant_list(&mut self, values: List) -> ListId {
        ListId(self.lists.add_permanent(values))
    }

    pub fn pinned_text(&mut self, text: &str) -> TextId {
        TextId(self.texts.add_pinned(Text::from(text).into(), self.cycle))
    }

    /// Reserves a list, to be filled with values that are pinned too.
    pub fn pinned_list(&mut self) -> ListId {
        ListId(self.lists.add_pinned(List::default(), self.cycle))
    }

    pub fn fill_list(&mut self, id: ListId, values: List) {
        self.lists.fill(id.0, values);
    }

    /// Whether the value keeps its meaning for as long as history keeps it.
    pub fn is_pinned(&self, value: Value) -> bool {
        match (value.as_object(), value.as_text(), value.as_list()) {
            (Some(object), ..) => self
                .objects
                .get(object.key())
                .is_some_and(|slot| slot.pinned),
            (_, Some(text), _) => self.texts.is_pinned(text.0),
            (.., Some(list)) => self.lists.is_pinned(list.0),
            _ => true,
        }
    }

    /// Whether a value from a dead stack slot still refers to something.
    pub fn exists(&self, value: Value) -> bool {
        let value = value.inert();
        match (value.as_object(), value.as_text(), value.as_list()) {
            (Some(object), ..) => self.objects.contains_key(object.key()),
            (_, Some(text), _) => !self.texts.is_free(text.0),
            (.., Some(list)) => !self.lists.is_free(list.0),
            _ => true,
        }
    }
}
