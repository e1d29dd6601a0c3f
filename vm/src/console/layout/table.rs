//! Tables, as columns of wrapped text. An inner table runs on as the text of its cell.

use super::{Layout, Page, Row, Rows};
use crate::console::{Block, Piece, Recording, Sink, Style};

const GUTTER: usize = 2;

/// A longer table is shown in parts.
const MOST_ROWS: usize = 500;

#[derive(Default)]
pub(super) struct Table {
    rows: Vec<Vec<Recording>>,
    inner_depth: usize,
}

impl Table {
    fn row(&mut self) -> &mut Vec<Recording> {
        if self.rows.is_empty() {
            self.rows.push(Vec::new());
        }
        let last = self.rows.len() - 1;
        &mut self.rows[last]
    }

    fn add(&mut self, piece: &Piece<'_>) {
        let row = self.row();
        let spacing = match piece {
            Piece::Text(text, _) => text.trim().is_empty(),
            _ => true,
        };
        if row.is_empty() && !spacing {
            row.push(Recording::default());
        }
        if let Some(cell) = row.last_mut() {
            cell.put(piece);
        }
    }

    /// Gives each column what it needs, and takes any excess from the widest.
    fn column_widths(&self, width: usize) -> Vec<usize> {
        let mut widths = vec![1; self.rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &self.rows {
            for (cell, widest) in row.iter().zip(&mut widths) {
                let rows = cell_rows(cell, width);
                let needed = rows.iter().map(|row| row.width()).max().unwrap_or(0);
                *widest = needed.max(*widest);
            }
        }
        let room = (width + GUTTER).saturating_sub(GUTTER * widths.len());
        let fits = |cap: &usize| widths.iter().map(|w| w.min(cap)).sum::<usize>() <= room;
        let cap = (1..=width).rev().find(fits).unwrap_or(1);
        widths.iter().map(|&needed| needed.min(cap)).collect()
    }
}

fn cell_rows(cell: &Recording, width: usize) -> Vec<Row> {
    let mut layout = Layout::rich(Rows::default(), width);
    cell.replay(&mut layout);
    layout.finish().into_vec()
}

impl<P: Page> Layout<P> {
    /// Takes a piece that starts or belongs to a table, or returns false.
    pub(super) fn put_in_table(&mut self, piece: &Piece<'_>) -> bool {
        let Some(blocks) = &mut self.blocks else {
            return false;
        };
        let Some(table) = &mut blocks.table else {
            blocks.table = (*piece == Piece::Open(Block::Table)).then(Table::default);
            return blocks.table.is_some();
        };
        match piece {
            Piece::Open(Block::Table) => table.inner_depth += 1,
            Piece::Close(Block::Table) if table.inner_depth > 0 => table.inner_depth -= 1,
            Piece::Close(Block::Table) => self.finish_table(),
            Piece::Open(Block::TableRow) if table.inner_depth > 0 => table.add(&Piece::EndLine),
            Piece::Open(Block::TableRow) if table.rows.len() >= MOST_ROWS => {
                self.finish_table();
                self.put_in_table(&Piece::Open(Block::Table));
            }
            Piece::Open(Block::TableRow) => table.rows.push(Vec::new()),
            Piece::Open(Block::Cell) if table.inner_depth == 0 => {
                table.row().push(Recording::default());
            }
            _ => table.add(piece),
        }
        true
    }

    pub(super) fn finish_table(&mut self) {
        let Some(table) = self.blocks.as_mut().and_then(|blocks| blocks.table.take()) else {
            return;
        };
        self.end_line();
        let widths = table.column_widths(self.full_width());
        for row in &table.rows {
            let cells = row.iter().zip(&widths);
            let cells: Vec<_> = cells.map(|(cell, &width)| cell_rows(cell, width)).collect();
            for index in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
                for (cell, width) in cells.iter().zip(&widths) {
                    let part = cell.get(index);
                    for run in part.iter().flat_map(|part| &part.0) {
                        let effects = run.style.effects | Style::PREFORMATTED;
                        self.text(
                            &run.text,
                            Style {
                                effects,
                                ..run.style
                            },
                        );
                    }
                    self.add_space((width + GUTTER).saturating_sub(part.map_or(0, Row::width)));
                }
                self.newline();
            }
        }
    }
}
