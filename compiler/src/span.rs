//! Positions in source text.

/// A stretch of source text.
///
/// Every file of a build has its own range of one shared offset space, which
/// [`SourceMap`](crate::source_map::SourceMap) turns back into a file and a line. Files load in
/// parallel, so the order of spans from different files must never reach the output.
/// Tokens that a macro produced carry the span of the macro's use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Belongs to no file.
    pub const NOWHERE: Span = Span { start: 0, end: 0 };

    pub fn new(start: u32, end: u32) -> Span {
        Span { start, end }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span::new(self.start, last.end)
    }
}
