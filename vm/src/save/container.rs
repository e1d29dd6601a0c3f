//! The outside of every stored file: a signature, then checksummed records.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::allowance::Allowance;
use super::framing::{Frames, RecordKind, Tail, starts_with_frame};
use super::schema::container::StoredInfo;
use super::schema::history::IndexHeader;
use super::{Divergence, Story, format_dropped_list};

const SIGNATURE: &[u8; 8] = b"CLEWSAVE";
const FORMAT_VERSION: u16 = 2;
/// Zstandard levels: for what the player waits on, and for what is written once and kept.
pub const FAST_COMPRESSION: i32 = 3;
pub const THOROUGH_COMPRESSION: i32 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// From the story's own `saveGame`.
    Game = 1,
    Slot = 2,
    /// A slot that records are appended to.
    Autosave = 3,
    Persistent = 4,
}

impl FileKind {
    pub const HEADER_LENGTH: usize = SIGNATURE.len() + 3;

    /// Whether a file that starts with these bytes is of this kind, in any version of the format.
    pub fn starts(self, header: &[u8]) -> bool {
        header.starts_with(SIGNATURE) && header.get(Self::HEADER_LENGTH - 1) == Some(&(self as u8))
    }
}

/// What a file says about itself without being decompressed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SaveInfo {
    pub story: Story,
    /// Milliseconds since 1970 began.
    pub time: i64,
    pub turns: u32,
    pub description: Option<String>,
    /// The last turn's text.
    pub screen: String,
    /// The left half of the status line.
    pub place: String,
    /// The story's `storyRevision`.
    pub revision: Option<Revision>,
    /// The table that was passed to `saveGame`.
    pub metadata: Vec<(String, String)>,
    /// In persistent data, the lowest key that no object has had.
    pub next_key: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Revision {
    Number(i32),
    Text(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SaveError {
    NotASave,
    NewerFormat(u16),
    CutOff,
    TooLarge,
    Damaged(String),
    /// It belongs to the story with this title.
    Foreign(String),
    OtherBuild,
    /// The file is from another build, and a replay on this one takes another course.
    Diverged(Box<Divergence>),
    /// The file is from another build. A load by name drops state, and a replay is no substitute.
    Dropped {
        dropped: Vec<String>,
        divergence: Option<Box<Divergence>>,
    },
    WrongKind(FileKind),
    /// There is nothing to save yet, or the story's own code failed.
    Refused(String),
}

impl fmt::Display for SaveError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            SaveError::NotASave => formatter.write_str("the file is not a Clew save"),
            SaveError::NewerFormat(version) => {
                write!(
                    formatter,
                    "the file was written by a newer Clew (format {version}; this one reads up to {FORMAT_VERSION})"
                )
            }
            SaveError::CutOff => formatter.write_str("the file is cut off"),
            SaveError::TooLarge => formatter.write_str("the file would take too much memory"),
            SaveError::Damaged(cause) => write!(formatter, "the file is damaged: {cause}"),
            SaveError::Foreign(title) => {
                write!(formatter, "the file belongs to another story, {title}")
            }
            SaveError::OtherBuild => {
                formatter.write_str("the file was saved by a different version of this story")
            }
            SaveError::Diverged(divergence) => {
                let Divergence { turn, failure, .. } = &**divergence;
                write!(
                    formatter,
                    "it is from another version of the story, and its commands take another \
                     course in this one at turn {turn}"
                )?;
                failure
                    .iter()
                    .try_for_each(|cause| write!(formatter, "; {cause}"))
            }
            SaveError::Dropped {
                dropped,
                divergence,
            } => {
                let dropped = format_dropped_list(dropped);
                write!(
                    formatter,
                    "it is from another version of the story, and updating it drops {dropped}"
                )?;
                divergence.iter().try_for_each(|divergence| {
                    let turn = divergence.turn;
                    write!(formatter, "; a replay takes another course at turn {turn}")
                })
            }
            SaveError::WrongKind(FileKind::Game) => {
                formatter.write_str("the file is from the story's own SAVE; use its RESTORE")
            }
            SaveError::WrongKind(FileKind::Persistent) => {
                formatter.write_str("the file holds persistent data, not a game")
            }
            SaveError::WrongKind(_) => formatter.write_str("the file is a slot; use /restore"),
            SaveError::Refused(cause) => formatter.write_str(cause),
        }
    }
}

impl std::error::Error for SaveError {}

impl SaveError {
    pub fn get_divergence(&self) -> Option<&Divergence> {
        match self {
            SaveError::Diverged(divergence) => Some(divergence),
            SaveError::Dropped { divergence, .. } => divergence.as_deref(),
            _ => None,
        }
    }
}

pub fn damaged(cause: impl fmt::Display) -> SaveError {
    SaveError::Damaged(cause.to_string())
}

pub fn encode<T: Serialize + ?Sized>(value: &T, out: &mut Vec<u8>) -> Result<(), SaveError> {
    ciborium::into_writer(value, out).map_err(|error| SaveError::Refused(error.to_string()))
}

/// For a `value` without story values, whose encoding cannot fail.
pub fn encode_to_vec(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(64);
    let _ = encode(value, &mut bytes);
    bytes
}

/// Takes one item off the front of `bytes`.
pub fn decode<T: for<'a> Deserialize<'a>>(bytes: &mut &[u8]) -> Result<T, SaveError> {
    ciborium::from_reader(bytes).map_err(|error| match error {
        ciborium::de::Error::Semantic(_, cause) => damaged(cause),
        _ => damaged("its contents are not well formed"),
    })
}

pub fn file_header(kind: FileKind) -> Vec<u8> {
    [&SIGNATURE[..], &FORMAT_VERSION.to_le_bytes(), &[kind as u8]].concat()
}

/// Appends `body` to `payload` as one Zstandard frame, unless a reader would refuse its size.
pub fn append_compressed(payload: &mut Vec<u8>, body: &[u8]) -> Result<(), SaveError> {
    append_compressed_at_level(payload, body, FAST_COMPRESSION)
}

pub fn append_compressed_at_level(
    payload: &mut Vec<u8>,
    body: &[u8],
    level: i32,
) -> Result<(), SaveError> {
    let too_large = || SaveError::Refused("the game is too large to save".into());
    let allowance = Allowance::for_contents(body.len());
    allowance
        .and_then(|mut allowance| allowance.take(body))
        .ok_or_else(too_large)?;
    payload.extend(zstd::bulk::compress(body, level).map_err(|_| too_large())?);
    Ok(())
}

/// Decompresses the frames of one file, which share one limit on their size.
pub fn decompress_frames(frames: &[&[u8]]) -> Result<Vec<Vec<u8>>, SaveError> {
    let get_size = |frame: &&[u8]| match zstd::zstd_safe::get_frame_content_size(frame) {
        Ok(Some(size)) => Ok(size.try_into().unwrap_or(usize::MAX)),
        _ => Err(damaged("a record has no size")),
    };
    let sizes: Vec<usize> = frames.iter().map(get_size).collect::<Result<_, _>>()?;
    let total_size = sizes.iter().copied().fold(0, usize::saturating_add);
    let mut allowance = Allowance::for_contents(total_size).ok_or(SaveError::TooLarge)?;
    let mut decompressor = zstd::bulk::Decompressor::new().map_err(damaged)?;
    let bodies = frames.iter().zip(sizes).map(|(frame, size)| {
        let body = decompressor.decompress(frame, size).map_err(damaged)?;
        allowance.take(&body).ok_or(SaveError::TooLarge)?;
        Ok(body)
    });
    bodies.collect()
}

/// For a saved game or persistent data.
pub fn append_record(file: &mut Vec<u8>, info: &SaveInfo, body: &[u8]) -> Result<(), SaveError> {
    let mut payload = encode_to_vec(&StoredInfo::from(info.clone()));
    append_compressed(&mut payload, body)?;
    file.extend((payload.len() as u32).to_le_bytes());
    file.extend(crc32fast::hash(&payload).to_le_bytes());
    file.extend(payload);
    Ok(())
}

pub struct File<'a> {
    pub kind: FileKind,
    pub version: u16,
    /// From the last record.
    pub info: SaveInfo,
    /// The offset of the first damaged record. A torn write at the end of an autosave is not damage.
    pub damage_offset: Option<usize>,
    /// The records of a slot or an autosave from format 2 on.
    pub frames: Frames<'a>,
    /// The records of any other file, each with a summary and a body.
    payloads: Vec<&'a [u8]>,
}

impl<'a> File<'a> {
    /// Refuses a damaged file, unless it is an autosave with a position to resume at.
    pub fn read(bytes: &'a [u8]) -> Result<File<'a>, SaveError> {
        File::read_records(bytes, false)
    }

    /// Also accepts a damaged or truncated slot that has a position to resume at.
    pub fn salvage(bytes: &'a [u8]) -> Result<File<'a>, SaveError> {
        File::read_records(bytes, true)
    }

    fn read_records(bytes: &'a [u8], accepts_damage: bool) -> Result<File<'a>, SaveError> {
        let has_frames = bytes
            .get(FileKind::HEADER_LENGTH..)
            .is_some_and(starts_with_frame);
        let (version, kind, is_header_damaged) = match parse_header(bytes) {
            Ok((version @ 2.., kind @ (FileKind::Slot | FileKind::Autosave))) => {
                (version, kind, false)
            }
            Err(error @ SaveError::NewerFormat(_)) => return Err(error),
            _ if has_frames && accepts_damage => (FORMAT_VERSION, FileKind::Autosave, true),
            header => header.map(|(version, kind)| (version, kind, false))?,
        };
        let mut file = File {
            kind,
            version,
            info: SaveInfo::default(),
            damage_offset: is_header_damaged.then_some(0),
            frames: Frames::default(),
            payloads: Vec::new(),
        };
        let info = match kind {
            FileKind::Slot | FileKind::Autosave if version > 1 => {
                file.scan_frames(bytes, accepts_damage)?
            }
            _ => file.split_payloads(bytes)?,
        };
        file.info = info.into();
        Ok(file)
    }

    fn scan_frames(
        &mut self,
        bytes: &'a [u8],
        accepts_damage: bool,
    ) -> Result<StoredInfo, SaveError> {
        self.frames = Frames::scan(bytes, FileKind::HEADER_LENGTH);
        let frames = &self.frames;
        self.damage_offset = self.damage_offset.or(frames.damage_offset);
        let error = match frames.damage_offset.is_some() || frames.tail == Tail::BadChecksum {
            true => damaged("its checksum is wrong"),
            false => SaveError::CutOff,
        };
        let is_intact = frames.damage_offset.is_none() && frames.iter(RecordKind::End).count() > 0;
        if self.kind == FileKind::Slot && !is_intact {
            if !accepts_damage {
                return Err(error);
            }
            self.damage_offset.get_or_insert(bytes.len());
        }
        for (_, mut payload) in frames.iter(RecordKind::Index).rev() {
            if let Some(position) = decode::<IndexHeader>(&mut payload)?.position {
                return Ok(position.info);
            }
        }
        Err(error)
    }

    /// An autosave ends before its first bad record, on whose numbering the later ones depend.
    fn split_payloads(&mut self, bytes: &'a [u8]) -> Result<StoredInfo, SaveError> {
        let mut rest = &bytes[FileKind::HEADER_LENGTH..];
        while !rest.is_empty() || self.payloads.is_empty() {
            match split_record(&mut rest) {
                Ok(payload) => self.payloads.push(payload),
                Err(_) if self.kind == FileKind::Autosave && !self.payloads.is_empty() => {
                    self.damage_offset = has_later_record(rest).then_some(bytes.len() - rest.len());
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        decode(&mut { self.payloads[self.payloads.len() - 1] })
    }

    pub fn decompress_bodies(&self) -> Result<Vec<Vec<u8>>, SaveError> {
        let mut frames = self.payloads.clone();
        for frame in &mut frames {
            decode::<serde::de::IgnoredAny>(frame)?;
        }
        decompress_frames(&frames)
    }

    /// For the kinds that have one record.
    pub fn first_body(&self) -> Result<Vec<u8>, SaveError> {
        let bodies = self.decompress_bodies()?;
        bodies.into_iter().next().ok_or(SaveError::CutOff)
    }

    /// Checks that the file is one of these kinds, and from this story.
    pub fn expect(self, kinds: &[FileKind], story: &Story) -> Result<File<'a>, SaveError> {
        if !self.info.story.is_same_story(story) {
            return Err(SaveError::Foreign(self.info.story.title));
        }
        if kinds.contains(&self.kind) {
            Ok(self)
        } else {
            Err(SaveError::WrongKind(self.kind))
        }
    }
}

/// Returns the format version and the kind.
fn parse_header(bytes: &[u8]) -> Result<(u16, FileKind), SaveError> {
    let Some(rest) = bytes.strip_prefix(SIGNATURE) else {
        return Err(if !bytes.is_empty() && SIGNATURE.starts_with(bytes) {
            SaveError::CutOff
        } else {
            SaveError::NotASave
        });
    };
    let &[low, high, kind] = rest.first_chunk().ok_or(SaveError::CutOff)?;
    let version = match u16::from_le_bytes([low, high]) {
        0 => return Err(damaged("its format version is zero")),
        version @ ..=FORMAT_VERSION => version,
        version => return Err(SaveError::NewerFormat(version)),
    };
    let kinds = [
        FileKind::Game,
        FileKind::Slot,
        FileKind::Autosave,
        FileKind::Persistent,
    ];
    let kind = kinds.into_iter().find(|&known| known as u8 == kind);
    Ok((version, kind.ok_or_else(|| damaged("its kind is unknown"))?))
}

/// Whether another format 1 record follows the bad one that `bytes` starts with. The length of that
/// one may be what is damaged, so this searches for the first field of a summary.
fn has_later_record(bytes: &[u8]) -> bool {
    const SUMMARY_START: &[u8] = b"\xa9\x65story";
    let later_bytes = bytes.get(9..).unwrap_or_default();
    memchr::memmem::find(later_bytes, SUMMARY_START).is_some()
}

fn split_record<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], SaveError> {
    let (length, rest) = bytes.split_first_chunk().ok_or(SaveError::CutOff)?;
    let (checksum, rest) = rest.split_first_chunk().ok_or(SaveError::CutOff)?;
    let (payload, rest) = rest
        .split_at_checked(u32::from_le_bytes(*length) as usize)
        .ok_or(SaveError::CutOff)?;
    if payload.is_empty() || crc32fast::hash(payload) != u32::from_le_bytes(*checksum) {
        return Err(damaged("its checksum is wrong"));
    }
    *bytes = rest;
    Ok(payload)
}

impl SaveInfo {
    pub fn read(bytes: &[u8]) -> Result<(FileKind, SaveInfo), SaveError> {
        File::read(bytes).map(|file| (file.kind, file.info))
    }

    /// Reads the summary of the position that `Vm::salvage_slot` would resume at.
    pub fn salvage(bytes: &[u8]) -> Result<SaveInfo, SaveError> {
        File::salvage(bytes).map(|file| file.info)
    }

    /// Whether the bytes start as a saved game does, from Clew or from another interpreter.
    pub fn looks_like_a_save(bytes: &[u8]) -> bool {
        bytes.starts_with(SIGNATURE) || bytes.starts_with(b"T3-state")
    }
}
