//! The recent text of the main window, and how much of it has been read and scrolled away.

use clew_vm::console::{Layout, Piece, Row, Rows, Sink, Style};

/// Longer lines are hard to read.
const WIDEST_MEASURE: usize = 88;

/// Enough to fill any screen again after a resize.
const PIECES_KEPT: usize = 2000;

pub struct MainWindow {
    measure: usize,
    layout: Layout<Rows>,
    /// What the rows were made from, to wrap again at another width.
    pieces: Vec<Piece<'static>>,
    read_pieces: usize,
    // The rest count rows.
    /// Those above this were cleared away.
    cleared: usize,
    /// Those above this are in the terminal's scrollback.
    scrolled: usize,
    /// Those above this have been read.
    read: usize,
    /// The end of the latest view that was cut short.
    page_end: usize,
    /// Whether the story has asked for a pause after the last row.
    held: bool,
}

pub struct View {
    pub top: usize,
    /// The cursor belongs at the end of the last.
    pub rows: Vec<Row>,
    /// Whether it reaches the end of the text.
    pub complete: bool,
}

pub fn more_row() -> Row {
    let mut row = Row::default();
    row.push("[More]", Style::with(Style::DIM));
    row
}

fn measure(width: usize) -> usize {
    // The last column stays free, since terminals differ in how they wrap there.
    width.saturating_sub(1).clamp(10, WIDEST_MEASURE)
}

impl MainWindow {
    pub fn new(width: usize) -> Self {
        Self::with_measure(measure(width))
    }

    fn with_measure(measure: usize) -> Self {
        Self {
            measure,
            layout: Layout::rich(Rows::default(), measure),
            pieces: Vec::new(),
            read_pieces: 0,
            cleared: 0,
            scrolled: 0,
            read: 0,
            page_end: 0,
            held: false,
        }
    }

    pub fn set_width(&mut self, width: usize) {
        if measure(width) != self.measure && width > 0 {
            self.wrap_again(measure(width), 0);
        }
    }

    /// Lays the text out anew from piece number `first`.
    fn wrap_again(&mut self, measure: usize, first: usize) {
        let old = std::mem::replace(self, Self::with_measure(measure));
        let (read, unread) = old.pieces.split_at(old.read_pieces);
        read[first..].iter().for_each(|piece| self.put(piece));
        self.read_pieces = self.pieces.len();
        let anchor = self.finished();
        unread.iter().for_each(|piece| self.put(piece));
        self.layout.flush_for_input();
        // Positions keep their distance from the end, which is as near as a new width allows.
        let moved = |row: usize| self.finished().saturating_sub(old.finished() - row);
        (self.scrolled, self.read) = (moved(old.scrolled), anchor.max(self.read));
        self.held = old.held;
    }

    fn finished(&self) -> usize {
        self.layout.page.finished.len()
    }

    pub fn open_row(&self) -> &Row {
        &self.layout.page.open
    }

    pub fn backlog(&self) -> usize {
        self.finished() - self.scrolled
    }

    pub fn flush(&mut self) {
        self.layout.flush();
    }

    pub fn flush_for_input(&mut self) {
        self.layout.flush_for_input();
    }

    /// Makes the next view stop as if there were more to come.
    pub fn hold(&mut self) {
        self.held = true;
    }

    pub fn turn_page(&mut self) {
        if self.page_end > self.finished() {
            self.mark_read();
        } else {
            self.read = self.page_end;
        }
    }

    pub fn mark_read(&mut self) {
        self.held = false;
        self.read = self.finished();
        self.read_pieces = self.pieces.len();
    }

    /// The rows for a window of this height. With `paging`, no unread row is passed over.
    pub fn view(&mut self, height: usize, paging: bool) -> View {
        let Rows { finished, open } = &self.layout.page;
        let total = finished.len() + 1;
        let complete = !paging || !self.held && total - self.read <= height;
        let mut end = total;
        if !complete {
            self.page_end = total.min(self.read + height - 1);
            end = self.page_end - usize::from(self.page_end == total && open.0.is_empty());
        }
        let top = (end + usize::from(!complete))
            .saturating_sub(height)
            .max(self.cleared)
            .min(end);
        let shown = finished.iter().chain([open]).take(end).skip(top);
        let mut rows: Vec<_> = shown.cloned().collect();
        if !complete {
            rows.push(more_row());
        }
        View {
            top,
            rows,
            complete,
        }
    }

    /// Returns the rows above `top` that are not in the scrollback yet.
    pub fn scroll_to(&mut self, top: usize) -> Vec<Row> {
        let top = top.clamp(self.scrolled, self.finished());
        let leaving = self.layout.page.finished[self.scrolled..top].to_vec();
        self.scrolled = top;
        leaving
    }

    /// Keeps a window that grows from showing again what the scrollback already has.
    pub fn hide_scrolled(&mut self) {
        self.cleared = self.cleared.max(self.scrolled);
    }

    /// Lets go of text that is far behind.
    pub fn forget_old_text(&mut self) {
        if self.read_pieces > 2 * PIECES_KEPT {
            let first = self.read_pieces - PIECES_KEPT;
            self.wrap_again(self.measure, first);
        }
    }
}

impl Sink for MainWindow {
    fn put(&mut self, piece: &Piece<'_>) {
        self.layout.put(piece);
        self.pieces.push(piece.kept());
        if *piece == Piece::Clear {
            self.cleared = self.finished();
            self.read = self.cleared;
        }
    }
}
