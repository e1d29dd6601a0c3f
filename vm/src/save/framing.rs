//! The records of a slot or an autosave, framed so that reading can resume after damaged bytes.

use std::collections::BTreeMap;

const MARKER: &[u8; 4] = b"CLWR";
const HEADER_LENGTH: usize = 21;

#[derive(Clone, Copy)]
pub enum RecordKind {
    Index = 1,
    /// Bodies of the inline segment.
    State = 2,
    /// Chunks of the log's attachments.
    Attachments = 3,
    /// Ends a slot, so that truncation at a record boundary is detected.
    End = 4,
}

/// `sequence` orders the records of one kind. A record may occur twice, for redundancy.
pub fn append_frame(file: &mut Vec<u8>, kind: RecordKind, sequence: u32, payload: &[u8]) {
    let start = file.len();
    file.extend(MARKER);
    file.push(kind as u8);
    for field in [sequence, payload.len() as u32, crc32fast::hash(payload)] {
        file.extend(field.to_le_bytes());
    }
    file.extend(crc32fast::hash(&file[start..]).to_le_bytes());
    file.extend(payload);
}

pub fn starts_with_frame(bytes: &[u8]) -> bool {
    bytes.starts_with(MARKER)
}

/// How the bytes after a file's last intact record look.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tail {
    #[default]
    Empty,
    Truncated,
    /// One record of the full length with a wrong checksum, which a power cut can leave.
    BadChecksum,
}

#[derive(Default)]
pub struct Frames<'a> {
    payloads: BTreeMap<(u8, u32), &'a [u8]>,
    /// The offset of the first bad record that has data after it.
    pub damage_offset: Option<usize>,
    pub tail: Tail,
}

impl<'a> Frames<'a> {
    /// Collects every intact record of `file` from `offset` on.
    pub fn scan(file: &'a [u8], mut offset: usize) -> Frames<'a> {
        let mut frames = Frames::default();
        while offset < file.len() {
            let Some((header, rest)) = file[offset..].split_first_chunk::<HEADER_LENGTH>() else {
                frames.tail = Tail::Truncated;
                break;
            };
            let [sequence, length, payload_checksum, header_checksum] =
                std::array::from_fn(|index| u32::from_le_bytes(header[5..].as_chunks().0[index]));
            if crc32fast::hash(&header[..HEADER_LENGTH - 4]) != header_checksum {
                frames.damage_offset.get_or_insert(offset);
                let distance = memchr::memmem::find(&file[offset + 1..], MARKER);
                offset = distance.map_or(file.len(), |distance| offset + 1 + distance);
                continue;
            }
            let Some(payload) = rest.get(..length as usize) else {
                frames.tail = Tail::Truncated;
                break;
            };
            if crc32fast::hash(payload) == payload_checksum {
                frames.payloads.insert((header[4], sequence), payload);
            } else if payload.len() == rest.len() {
                frames.tail = Tail::BadChecksum;
            } else {
                frames.damage_offset.get_or_insert(offset);
            }
            offset += HEADER_LENGTH + payload.len();
        }
        frames
    }

    /// Each payload with its sequence number, in that order.
    pub fn iter(&self, kind: RecordKind) -> impl DoubleEndedIterator<Item = (u32, &'a [u8])> {
        let records = self
            .payloads
            .range((kind as u8, 0)..=(kind as u8, u32::MAX));
        records.map(|(&(_, sequence), &payload)| (sequence, payload))
    }
}
