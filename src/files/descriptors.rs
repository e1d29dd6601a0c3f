//! A cache of open descriptors, so that a story's reads and writes need not reopen the file.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};

use clew_vm::host::Place;

/// Stories need not close their files, so only the latest few hold a descriptor.
const MAX_DESCRIPTORS: usize = 32;

#[derive(Default)]
pub struct DescriptorCache(VecDeque<Descriptor>);

/// Reads are buffered. Writes are not, so that what a story has written outlasts a crash.
struct Descriptor {
    file_spec: Place,
    is_writable: bool,
    file: BufReader<File>,
    /// The offset of the next byte that `file` would return, if its buffer is valid.
    offset: Option<u64>,
}

impl DescriptorCache {
    /// The index is valid until the next insertion or removal.
    pub fn find_index(&self, file_spec: &Place, needs_write: bool) -> Option<usize> {
        self.0.iter().position(|descriptor| {
            descriptor.file_spec == *file_spec && (descriptor.is_writable || !needs_write)
        })
    }

    /// Returns the index.
    pub fn insert_file(&mut self, file_spec: &Place, is_writable: bool, file: File) -> usize {
        self.close_file(file_spec);
        self.0.truncate(MAX_DESCRIPTORS - 1);
        self.0.push_front(Descriptor {
            file_spec: file_spec.clone(),
            is_writable,
            file: BufReader::new(file),
            offset: Some(0),
        });
        0
    }

    pub fn close_file(&mut self, file_spec: &Place) {
        self.0
            .retain(|descriptor| descriptor.file_spec != *file_spec);
    }

    pub fn close_all(&mut self) {
        self.0.clear();
    }

    /// Precedes any change to a file, which a story may have open under two names.
    pub fn invalidate_buffers(&mut self) {
        for descriptor in &mut self.0 {
            descriptor.offset = None;
        }
    }

    pub fn get_size(&self, index: usize) -> io::Result<u64> {
        Ok(self.0[index].file.get_ref().metadata()?.len())
    }

    pub fn read_at(&mut self, index: usize, offset: u64, size: usize) -> io::Result<Vec<u8>> {
        let descriptor = &mut self.0[index];
        let (file, known_offset) = (&mut descriptor.file, descriptor.offset.take());
        match known_offset.and_then(|known| offset.checked_signed_diff(known)) {
            Some(0) => {}
            // A buffer that has been used up may be out of date.
            Some(distance) if !file.buffer().is_empty() => file.seek_relative(distance)?,
            _ => drop(file.seek(SeekFrom::Start(offset))?),
        }
        let mut bytes = Vec::with_capacity(size.min(1 << 16));
        file.take(size as u64).read_to_end(&mut bytes)?;
        descriptor.offset = Some(offset + bytes.len() as u64);
        Ok(bytes)
    }

    /// Appends if `offset` is `None`. Returns the offset of the first byte written.
    pub fn write_at(&mut self, index: usize, offset: Option<u64>, bytes: &[u8]) -> io::Result<u64> {
        self.invalidate_buffers();
        let file = self.0[index].file.get_mut();
        let start = file.seek(offset.map_or(SeekFrom::End(0), SeekFrom::Start))?;
        file.write_all(bytes)?;
        Ok(start)
    }
}
