//! The text of every file in a build, and the way from a span back to a file and a line.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use crate::span::Span;

/// One decoded file, whose lines all end in `\n`.
#[derive(Debug)]
pub struct SourceFile {
    /// The path as messages show it.
    pub path: String,
    pub text: String,
    /// The offset that the first byte has in spans.
    pub base: u32,
    /// The number of the first line: 1, unless this is what follows a `#line` directive.
    first_line: u32,
    /// How many lines end before each block of the text.
    lines_before_block: Vec<u32>,
}

const BLOCK_SIZE: usize = 256;

fn count_line_ends(text: &[u8]) -> u32 {
    memchr::memchr_iter(b'\n', text).count() as u32
}

impl SourceFile {
    fn new(path: String, text: String, first_line: u32) -> SourceFile {
        let totals = text.as_bytes().chunks(BLOCK_SIZE).scan(0, |total, block| {
            *total += count_line_ends(block);
            Some(*total)
        });
        let lines_before_block = std::iter::once(0).chain(totals).collect();
        SourceFile {
            path,
            text,
            base: 0,
            first_line,
            lines_before_block,
        }
    }

    pub fn contains(&self, offset: u32) -> bool {
        offset >= self.base && (offset - self.base) as usize <= self.text.len()
    }

    /// The line, counted from 1, of a span offset that this file contains.
    pub fn line_of(&self, offset: u32) -> u32 {
        let position = self.text.len().min((offset - self.base) as usize);
        let block = position / BLOCK_SIZE;
        let in_block = &self.text.as_bytes()[block * BLOCK_SIZE..position];
        self.first_line + self.lines_before_block[block] + count_line_ends(in_block)
    }

    /// The line around a span offset that this file contains, and the offset's place in that line.
    pub fn line_around(&self, offset: u32) -> (&str, usize) {
        let position = (offset - self.base) as usize;
        let before = &self.text.as_bytes()[..position.min(self.text.len())];
        let start = memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
        let line = self.text[start..].lines().next().unwrap_or_default();
        (line, position - start)
    }

    /// The span offset at which a line starts.
    fn start_of_line(&self, line: u32) -> Option<u32> {
        let ends = memchr::memchr_iter(b'\n', self.text.as_bytes());
        let mut starts = std::iter::once(0).chain(ends.map(|end| end as u32 + 1));
        Some(self.base + starts.nth(line.checked_sub(self.first_line)? as usize)?)
    }
}

/// All files of a build. Threads add to it as they meet includes.
#[derive(Debug, Default)]
pub struct SourceMap {
    files: RwLock<Vec<Arc<SourceFile>>>,
    offsets_used: AtomicU32,
}

impl SourceMap {
    pub fn add(&self, path: String, text: String) -> Arc<SourceFile> {
        let mut file = SourceFile::new(path, text, 1);
        let mut files = self.files.write().unwrap_or_else(PoisonError::into_inner);
        let length = file.text.len() as u32 + 1;
        file.base = 1 + self.offsets_used.fetch_add(length, Ordering::Relaxed);
        let file = Arc::new(file);
        files.push(Arc::clone(&file));
        file
    }

    /// Makes a stretch of `file` appear under another name and line number, as `#line` asks.
    pub fn rename(&self, file: &SourceFile, stretch: Span, path: String, first_line: u32) {
        let text =
            &file.text[(stretch.start - file.base) as usize..(stretch.end - file.base) as usize];
        let mut renamed = SourceFile::new(path, text.to_owned(), first_line);
        renamed.base = stretch.start;
        let mut files = self.files.write().unwrap_or_else(PoisonError::into_inner);
        let place = files.partition_point(|file| file.base <= stretch.start);
        files.insert(place, Arc::new(renamed));
    }

    /// In the order of their spans.
    pub fn files(&self) -> Vec<Arc<SourceFile>> {
        self.files
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    /// The text of a line, given as a message would give it.
    pub fn span_of_line(&self, path: &str, line: u32) -> Option<Span> {
        self.files()
            .iter()
            .filter(|file| file.path == path)
            .find_map(|file| {
                let start = file.start_of_line(line)?;
                let (text, _) = file.line_around(start);
                let end = start + text.len() as u32;
                Some(Span::new(end - text.trim_start().len() as u32, end))
            })
    }

    /// The file in which a span starts. This takes a lock, so a loop over many spans should keep
    /// the last file and ask [`SourceFile::contains`] first.
    pub fn file_of(&self, span: Span) -> Option<Arc<SourceFile>> {
        let files = self.files.read().unwrap_or_else(PoisonError::into_inner);
        let after = files.partition_point(|file| file.base <= span.start);
        let file = files.get(after.checked_sub(1)?)?;
        file.contains(span.start).then(|| Arc::clone(file))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_offset_has_its_line() {
        let lines = [0, 0, 253, 1, 600, 0, 162].map(|length| "x".repeat(length) + "\n");
        let file = SourceMap::default().add(String::new(), lines.concat());
        assert_eq!(file.text.len(), 4 * BLOCK_SIZE - 1);
        let mut offset = file.base;
        for (number, line) in (1..).zip(&lines) {
            assert_eq!(file.start_of_line(number), Some(offset));
            for column in 0..line.len() {
                assert_eq!(file.line_of(offset), number);
                assert_eq!(file.line_around(offset), (line.trim_end(), column));
                offset += 1;
            }
        }
        assert_eq!(file.line_of(offset), 8);
    }
}
