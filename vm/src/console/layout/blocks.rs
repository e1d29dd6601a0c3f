//! Headings, lists, quotations and alignment, which only a rich layout shows.

use std::mem::discriminant;

use super::table::Table;
use super::{Layout, Page, display_width, shift};
use crate::console::{Align, Block, Piece, Style};

const DEEPEST_BLOCK: usize = 16;
const INDENT: usize = 4;

#[derive(Default)]
pub(super) struct Blocks {
    open: Vec<OpenBlock>,
    /// The bullet or number that belongs in the margin of the next row.
    marker: Option<String>,
    /// Whether the last blank row is a block's spacing, which stands in for one of the story's.
    spaced: bool,
    pub table: Option<Table>,
}

struct OpenBlock {
    block: Block,
    items: usize,
}

impl Blocks {
    /// The left and right margins together. They leave at least half the width for text.
    pub fn margins(&self, width: usize) -> usize {
        let quotes = self.open.iter().filter(|open| open.block == Block::Quote);
        (self.indent() + INDENT * quotes.count()).min(width / 2)
    }

    fn indent(&self) -> usize {
        let indented = |open: &&OpenBlock| {
            matches!(open.block, Block::Quote | Block::Definition) || is_list(open.block)
        };
        INDENT * self.open.iter().filter(indented).count()
    }

    fn alignment(&self) -> Align {
        let chosen = self.open.iter().rev().find_map(|open| match open.block {
            Block::Heading(align) | Block::Division(align) | Block::Paragraph(align) => {
                (align != Align::Left).then_some(align)
            }
            _ => None,
        });
        chosen.unwrap_or_default()
    }

    fn in_list(&self) -> bool {
        self.open.iter().any(|open| is_list(open.block))
    }

    fn close(&mut self, block: Block) {
        let same = |open: &OpenBlock| discriminant(&open.block) == discriminant(&block);
        if let Some(at) = self.open.iter().rposition(same) {
            self.open.truncate(at);
        }
    }

    fn open(&mut self, block: Block) {
        // These two need no closing tag: the next of their kind, or a term, ends them.
        let ends_last = |last: &mut OpenBlock| match last.block {
            Block::Paragraph(_) => true,
            Block::Definition => matches!(block, Block::Definition | Block::Division(_)),
            _ => false,
        };
        self.open.pop_if(ends_last);
        if block == Block::Item {
            let list = self.open.iter_mut().rev().find(|open| is_list(open.block));
            self.marker = Some(match list {
                Some(list) if list.block == Block::NumberedList => {
                    list.items += 1;
                    format!("{}. ", list.items)
                }
                _ => "• ".to_owned(),
            });
        } else if self.open.len() < DEEPEST_BLOCK {
            self.open.push(OpenBlock { block, items: 0 });
        }
    }
}

fn is_list(block: Block) -> bool {
    matches!(block, Block::BulletList | Block::NumberedList)
}

impl<P: Page> Layout<P> {
    /// Handles a piece that a rich layout treats in its own way, or returns false.
    pub(super) fn put_structure(&mut self, piece: &Piece<'_>) -> bool {
        if self.put_in_table(piece) {
            return true;
        }
        let Some(blocks) = &mut self.blocks else {
            return false;
        };
        match piece {
            Piece::Open(block) | Piece::Close(block) => {
                self.block_edge(*block, matches!(piece, Piece::Open(_)));
            }
            Piece::LinkTarget(target) => {
                self.text(&format!(" [{target}]"), Style::with(Style::DIM))
            }
            Piece::BlankLine => {
                return std::mem::take(&mut blocks.spaced)
                    && self.blank_rows > 0
                    && self.line.used == 0;
            }
            Piece::Clear => {
                *blocks = Blocks::default();
                self.end_line();
                self.blank_rows = 1;
            }
            _ => return false,
        }
        true
    }

    fn block_edge(&mut self, block: Block, opening: bool) {
        if matches!(block, Block::Cell | Block::TableRow) {
            return self.text(" ", Style::default());
        }
        self.end_line();
        let Some(blocks) = &mut self.blocks else {
            return;
        };
        if !opening {
            blocks.close(block);
        }
        let set_apart = matches!(block, Block::Heading(_) | Block::Quote)
            || is_list(block) && !blocks.in_list();
        if opening {
            blocks.open(block);
        }
        if set_apart && self.blank_rows == 0 {
            blocks.spaced = true;
            self.newline();
        }
    }

    /// Writes what goes left of the first `end` bytes of the line.
    #[inline]
    pub(super) fn write_margin(&mut self, end: usize) {
        let room = self.room();
        let Some(blocks) = self.blocks.as_mut().filter(|_| self.line.shown == 0) else {
            return;
        };
        blocks.spaced = false;
        let spare = room.saturating_sub(self.measure.text(&self.line.text[..end]));
        let margin = blocks.indent().min(self.width - room) + shift(blocks.alignment(), spare);
        let marker = blocks.marker.take().unwrap_or_default();
        let spaces = " ".repeat(margin.saturating_sub(display_width(&marker)));
        self.page.write(&(spaces + &marker), Style::default());
    }
}
