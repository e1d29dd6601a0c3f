//! Output kept so that it can be shown again, at any width.

use std::borrow::Cow;

use super::{Layout, Piece, Sink, Style};

// Past either limit, the older half is forgotten.
const MOST_BYTES: usize = 64 * 1024;
const MOST_ENTRIES: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    /// All the runs, end to end, so that recording one allocates nothing.
    pub(crate) text: String,
    pub(crate) entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Entry {
    /// The next so many bytes of the text.
    Run(usize, Style),
    Mark(Piece<'static>),
}

impl Recording {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Tells whether two turns printed the same words.
    pub fn hash(&self) -> u32 {
        crc32fast::hash(self.text.as_bytes())
    }

    pub fn bytes(&self) -> usize {
        self.text.capacity() + self.entries.capacity() * size_of::<Entry>()
    }

    pub fn replay(&self, sink: &mut (impl Sink + ?Sized)) {
        let mut rest = self.text.as_str();
        for entry in &self.entries {
            match entry {
                Entry::Run(length, style) => {
                    // A recording may come from a file.
                    let (run, after) = rest.split_at_checked(*length).unwrap_or_default();
                    sink.put(&Piece::Text(Cow::Borrowed(run), *style));
                    rest = after;
                }
                Entry::Mark(piece) => sink.put(piece),
            }
        }
    }

    /// The text without styles or wrapping.
    pub fn plain_text(&self) -> String {
        let mut layout = Layout::unwrapped(String::new());
        self.replay(&mut layout);
        layout.finish()
    }

    fn forget_older_half(&mut self) {
        let mut surplus = self.text.len().saturating_sub(MOST_BYTES / 2);
        let surplus_entries = self.entries.len().saturating_sub(MOST_ENTRIES / 2);
        let (mut bytes, mut count) = (0_usize, 0);
        for entry in &mut self.entries {
            if let Entry::Run(length, _) = entry {
                if count >= surplus_entries && *length > surplus {
                    let end = self.text.ceil_char_boundary(bytes.saturating_add(surplus));
                    *length = length.saturating_sub(end.saturating_sub(bytes));
                    bytes = end;
                    break;
                }
                bytes = bytes.saturating_add(*length);
                surplus = surplus.saturating_sub(*length);
            } else if count >= surplus_entries && surplus == 0 {
                break;
            }
            count += 1;
        }
        self.text.drain(..self.text.ceil_char_boundary(bytes));
        self.entries.drain(..count);
    }
}

impl Sink for Recording {
    fn put(&mut self, piece: &Piece<'_>) {
        match piece {
            Piece::Text(text, style) => {
                self.text.push_str(text);
                match self.entries.last_mut() {
                    Some(Entry::Run(length, last)) if last == style => {
                        *length = length.saturating_add(text.len())
                    }
                    _ => self.entries.push(Entry::Run(text.len(), *style)),
                }
            }
            _ => self.entries.push(Entry::Mark(piece.kept())),
        }
        if self.text.len() > MOST_BYTES || self.entries.len() > MOST_ENTRIES {
            self.forget_older_half();
        }
    }
}
