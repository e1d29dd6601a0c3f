//! Noting what the host tells the story, and telling it the same again in a replay.

use std::collections::VecDeque;

use bytemuck::TransparentWrapper;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64;

use super::{Access, Appender, Environment, FileError, FileInfo, FileResult, Files, Place};
use crate::history::Event;
use crate::machine::Vm;
use crate::save::HostCall;

/// How far back a reply is looked for that a new one can be merged with.
const MERGE_REACH: usize = 8;
/// The question that `Files::read` asks, whose answers are the bytes themselves.
const READ: u32 = 0;

/// A hash of the question, the answer as CBOR, and how many times in a row it was given.
#[derive(Clone)]
pub struct Reply(pub u32, pub ByteBuf, pub u32);

/// The replies that the turn being replayed has not used yet. Each question has its own queue, so
/// that a build that asks something more or less still gets the right answers to the rest.
#[derive(Clone, Default)]
pub struct Replies(
    FxHashMap<u32, VecDeque<Reply>>,
    /// The files that this turn has opened and the logged one did not, which the host must read.
    Vec<Place>,
    /// The saved games that this turn has written, which a replay keeps in memory.
    Vec<(Place, Vec<u8>)>,
);

impl Replies {
    pub fn add(&mut self, reply: Reply) {
        self.0.entry(reply.0).or_default().push_back(reply);
    }

    fn take<T: DeserializeOwned>(&mut self, question: u32) -> Option<T> {
        let queue = self.0.get_mut(&question)?;
        let Reply(_, answer, times) = queue.front_mut()?;
        let answer = ciborium::from_reader(&answer[..]).ok();
        *times = times.saturating_sub(1);
        if *times == 0 {
            queue.pop_front();
        }
        answer
    }

    /// Here the count is of the bytes that have been taken.
    fn take_bytes(&mut self, size: usize) -> Option<Vec<u8>> {
        let queue = self.0.get_mut(&READ)?;
        let Reply(_, bytes, taken) = queue.front_mut()?;
        let rest = bytes.get(*taken as usize..).unwrap_or_default();
        let part = rest[..size.min(rest.len())].to_vec();
        *taken += part.len() as u32;
        if part.len() == rest.len() {
            queue.pop_front();
        }
        Some(part)
    }
}

/// The machine, as the go-between of a story and its host.
#[derive(TransparentWrapper)]
#[repr(transparent)]
struct Witness(Vm);

impl Vm {
    pub(crate) fn files(&mut self) -> FileResult<&mut dyn Files> {
        self.host.files().ok_or(FileError::Forbidden)?;
        Ok(Witness::wrap_mut(self))
    }

    /// For saved games, which bring their own log. A replay finds only those of the same turn: after
    /// any other restore that worked, the log goes on from the save.
    pub(crate) fn read_saved_game(&mut self, place: &Place) -> FileResult<Vec<u8>> {
        if let Some(Replies(_, _, saved_games)) = &self.updates.replies {
            let saved_game = saved_games.iter().rfind(|(other, _)| other == place);
            return Ok(saved_game.ok_or(FileError::NotFound)?.1.clone());
        }
        Witness::wrap_mut(self).real()?.read_whole(place)
    }

    pub(crate) fn write_saved_game(&mut self, place: &Place, bytes: Vec<u8>) -> FileResult<()> {
        self.files()?.replace(place, &bytes)?;
        self.timeline.so_far.saved_game_hashes.push(xxh3_64(&bytes));
        if let Some(Replies(_, _, saved_games)) = &mut self.updates.replies {
            saved_games.retain(|(other, _)| other != place);
            saved_games.push((place.clone(), bytes));
        }
        Ok(())
    }

    /// The type of the answer tells the questions apart.
    pub(crate) fn ask_environment<T: EnvironmentAnswer>(
        &mut self,
        question: fn(&mut dyn Environment) -> T,
    ) -> T {
        Witness::wrap_mut(self).ask(hash(T::QUESTION), |witness| {
            let environment = witness.0.host.environment();
            environment.map(question).unwrap_or_default()
        })
    }
}

pub trait EnvironmentAnswer: Default + Serialize + DeserializeOwned {
    const QUESTION: HostCall<'static>;
}

impl EnvironmentAnswer for i64 {
    const QUESTION: HostCall<'static> = HostCall::Now;
}

impl EnvironmentAnswer for u32 {
    const QUESTION: HostCall<'static> = HostCall::ElapsedTime;
}

impl EnvironmentAnswer for String {
    const QUESTION: HostCall<'static> = HostCall::TimeZone;
}

impl EnvironmentAnswer for [u8; 32] {
    const QUESTION: HostCall<'static> = HostCall::Entropy;
}

fn hash(question: HostCall) -> u32 {
    crc32fast::hash(&to_cbor(&question)).max(READ + 1)
}

fn to_cbor(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Writing plain data to memory cannot fail.
    let _ = ciborium::into_writer(value, &mut bytes);
    bytes
}

impl Witness {
    fn real(&mut self) -> FileResult<&mut dyn Files> {
        self.0.host.files().ok_or(FileError::Forbidden)
    }

    fn is_replaying(&self) -> bool {
        self.0.updates.replies.is_some()
    }

    fn ask<T: Serialize + DeserializeOwned>(
        &mut self,
        question: u32,
        ask_host: impl FnOnce(&mut Witness) -> T,
    ) -> T {
        let recalled = self.recall(question);
        let answer = recalled.unwrap_or_else(|| ask_host(self));
        self.note(question, to_cbor(&answer));
        answer
    }

    fn recall<T: DeserializeOwned>(&mut self, question: u32) -> Option<T> {
        self.0.updates.replies.as_mut()?.take(question)
    }

    /// Only failures are noted, and a replay changes nothing.
    fn change(
        &mut self,
        question: HostCall,
        act: impl FnMut(&mut dyn Files) -> FileResult<()>,
    ) -> FileResult<()> {
        let outcome = if self.is_replaying() {
            self.recall(hash(question)).map_or(Ok(()), Err)
        } else {
            self.0.change_with_consent(act)
        };
        outcome.inspect_err(|error| self.note(hash(question), to_cbor(error)))
    }

    fn note(&mut self, question: u32, answer: Vec<u8>) {
        // What runs at a prompt, such as an observer, is no part of any turn.
        if self.0.timeline.standing {
            return;
        }
        let events = &mut self.0.timeline.so_far.turn.events;
        let mut recent = events.iter_mut().rev().take(MERGE_REACH);
        let last = recent.find_map(|event| match event {
            Event::Reply(reply) if reply.0 == question => Some(reply),
            _ => None,
        });
        match last {
            Some(Reply(READ, bytes, _)) if !bytes.is_empty() && !answer.is_empty() => {
                bytes.extend(answer)
            }
            Some(Reply(_, same, times)) if question != READ && **same == answer => *times += 1,
            _ => events.push(Event::Reply(Reply(
                question,
                answer.into(),
                (question != READ).into(),
            ))),
        }
    }
}

impl Vm {
    /// The offset that a seek leads to. `target` is `None` for the end of the file.
    pub(crate) fn resolve_seek(&mut self, place: &Place, target: Option<u64>) -> FileResult<u64> {
        let host = Witness::wrap_mut(self);
        // A format 1 log has the result of every seek, in one queue, and no sizes.
        if host.is_replaying()
            && let Some(logged) = host.recall::<FileResult<u64>>(hash(HostCall::Seek))
        {
            host.note(hash(HostCall::Seek), to_cbor(&logged));
            return logged;
        }
        target.map_or_else(|| host.get_size(place), Ok)
    }

    /// Writes at the end of the file, which is not `expected_offset` if the story has gone back
    /// since a later write. Returns the offset of the first byte written.
    pub(crate) fn append_to_file(
        &mut self,
        place: &Place,
        expected_offset: u64,
        bytes: &[u8],
    ) -> FileResult<u64> {
        let host = Witness::wrap_mut(self);
        let question = || hash(HostCall::Append(place, expected_offset));
        let mut offset = host.write(place, None, bytes)?;
        if host.is_replaying() {
            offset = host.recall(question()).unwrap_or(expected_offset);
        }
        if offset != expected_offset {
            host.note(question(), to_cbor(&offset));
        }
        Ok(offset)
    }

    /// Tries a change to a file again for as long as the player consents to what forbade it.
    pub(crate) fn change_with_consent<T>(
        &mut self,
        mut change: impl FnMut(&mut dyn Files) -> FileResult<T>,
    ) -> FileResult<T> {
        loop {
            match change(self.host.files().ok_or(FileError::Forbidden)?) {
                Err(FileError::Forbidden)
                    if self.host.request_file_consent(&self.globals.console) => {}
                result => return result,
            }
        }
    }
}

impl Files for Witness {
    fn open(&mut self, place: &Place, access: Access) -> FileResult<()> {
        self.ask(hash(HostCall::Open(place, access)), |witness| {
            match (&mut witness.0.updates.replies, access) {
                (Some(replies), Access::Read) => {
                    replies.1.push(place.clone());
                    witness.real()?.open(place, access)
                }
                (Some(_), _) => Ok(()),
                (None, Access::Read) => witness.real()?.open(place, access),
                (None, _) => (witness.0).change_with_consent(|files| files.open(place, access)),
            }
        })
    }

    fn read(&mut self, place: &Place, offset: u64, size: usize) -> FileResult<Vec<u8>> {
        let replies = self.0.updates.replies.as_mut();
        let replies = replies.filter(|replies| size > 0 && !replies.1.contains(place));
        let logged = replies.and_then(|replies| {
            let bytes = replies.take_bytes(size)?;
            if !bytes.is_empty() && bytes.len() < size {
                replies.take_bytes(0);
            }
            Some(bytes)
        });
        let bytes = match logged {
            Some(bytes) => bytes,
            None => match self.real()?.read(place, offset, size) {
                // A replay creates no files.
                Err(_) if self.is_replaying() => Vec::new(),
                result => result?,
            },
        };
        if !bytes.is_empty() {
            self.note(READ, bytes.clone());
        }
        // An empty entry marks the end of the file, so that no later read is merged with this one.
        if bytes.len() < size {
            self.note(READ, Vec::new());
        }
        Ok(bytes)
    }

    fn write(&mut self, place: &Place, offset: Option<u64>, bytes: &[u8]) -> FileResult<u64> {
        let mut start = offset.unwrap_or(0);
        self.change(HostCall::Write, |files| {
            files.write(place, offset, bytes).map(|real| start = real)
        })?;
        Ok(start)
    }

    fn get_size(&mut self, place: &Place) -> FileResult<u64> {
        self.ask(hash(HostCall::Size(place)), |witness| {
            match witness.real()?.get_size(place) {
                // The next write creates the file again.
                Err(FileError::NotFound) => Ok(0),
                result => result,
            }
        })
    }

    fn close(&mut self, place: &Place) {
        if let Ok(files) = self.real() {
            files.close(place);
        }
    }

    fn read_whole(&mut self, place: &Place) -> FileResult<Vec<u8>> {
        let read = |witness: &mut Witness| witness.real()?.read_whole(place).map(ByteBuf::from);
        self.ask(hash(HostCall::ReadWhole(place)), read)
            .map(ByteBuf::into_vec)
    }

    fn replace(&mut self, place: &Place, contents: &[u8]) -> FileResult<()> {
        self.change(HostCall::Replace(place), |files| {
            files.replace(place, contents)
        })
    }

    fn open_log(&mut self, place: &Place, truncates: bool) -> FileResult<Appender> {
        let mut append: Appender = Box::new(|_| {});
        self.change(HostCall::CreateLog(place), |files| {
            files.open_log(place, truncates).map(|real| append = real)
        })?;
        Ok(append)
    }

    fn delete(&mut self, place: &Place) -> FileResult<()> {
        self.change(HostCall::Delete(place), |files| files.delete(place))
    }

    fn rename(&mut self, from: &Place, to: &Place) -> FileResult<()> {
        self.change(HostCall::Rename(from, to), |files| files.rename(from, to))
    }

    fn create_folder(&mut self, place: &Place, with_parents: bool) -> FileResult<()> {
        self.change(HostCall::CreateDirectory(place), |files| {
            files.create_folder(place, with_parents)
        })
    }

    fn remove_folder(&mut self, place: &Place, with_contents: bool) -> FileResult<()> {
        self.change(HostCall::RemoveDirectory(place), |files| {
            files.remove_folder(place, with_contents)
        })
    }

    fn list(&mut self, place: &Place) -> FileResult<Vec<String>> {
        self.ask(hash(HostCall::List(place)), |witness| {
            witness.real()?.list(place)
        })
    }

    fn info(&mut self, place: &Place, follow_link: bool) -> FileResult<FileInfo> {
        self.ask(hash(HostCall::Info(place)), |witness| {
            witness.real()?.info(place, follow_link)
        })
    }

    fn absolute_path(&mut self, place: &Place) -> FileResult<String> {
        self.ask(hash(HostCall::AbsolutePath(place)), |witness| {
            witness.real()?.absolute_path(place)
        })
    }

    /// A replay writes nothing, so it takes the number of the file that has the contents.
    fn new_temporary(&mut self) -> FileResult<u32> {
        self.ask(hash(HostCall::NewTemporary), |witness| {
            witness.real()?.new_temporary()
        })
    }
}
