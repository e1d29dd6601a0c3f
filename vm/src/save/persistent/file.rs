//! The file of persistent data, which every build of a story reads by name.

use rustc_hash::{FxHashMap, FxHashSet};

use super::reinsert::reinsert_unknown;
use super::{Placeholders, States};
use crate::heap::Heap;
use crate::history::Keep;
use crate::machine::Vm;
use crate::object::State;
use crate::save::container::{
    File, FileKind, SaveError, SaveInfo, append_record, damaged, file_header,
};
use crate::save::patch::Patch;
use crate::save::reader::{Patches, Reader, apply_patches};
use crate::save::update::Matcher;
use crate::save::writer::{Mention, Writer};
use crate::value::{ObjectId, PropId, Value};

/// A key in a file's `metadata`. The file has names that its build lacks, so that build too must
/// read it by name.
const READ_BY_NAME: &str = "read_by_name";

/// A file's contents, with placeholders for what this build lacks.
#[derive(Default)]
struct CompleteContents {
    states: States,
    placeholders: Placeholders,
    /// Of the objects that this build lacks, or in which it is not `Persistent`.
    opaque_patches: Patches,
    /// Properties that the file sets to their values in this image, which other builds may not have.
    default_valued_props: Vec<(ObjectId, PropId)>,
}

/// Each object that the file copies has a key, which is never used again. By that, a game knows an
/// object of its own in a file that another has written.
#[derive(Default)]
pub struct Keys {
    objects: FxHashMap<i64, ObjectId>,
    next: i64,
    /// Those of a file that has been encoded. They count only once it has been written.
    drafted: (FxHashMap<i64, ObjectId>, i64),
}

impl Keys {
    /// The object with this key, which is reserved if the game has none.
    pub fn object(&mut self, key: i64, heap: &mut Heap) -> ObjectId {
        self.next = self.next.max(key.saturating_add(1));
        let known = self.objects.get(&key).copied();
        let id = known.filter(|&id| heap.exists(id.into()));
        let id = id.unwrap_or_else(|| heap.reserve_pinned());
        self.objects.insert(key, id);
        id
    }

    pub(super) fn commit(&mut self) {
        (self.objects, self.next) = std::mem::take(&mut self.drafted);
    }
}

impl Vm {
    /// Games that start without a file all give the same keys to what the image holds.
    pub(super) fn key_image_objects(&mut self) {
        let (copies, _) = self.copies_and_others(&self.persistent.stored);
        let keys = &mut self.persistent.keys;
        keys.next = copies.len() as i64;
        keys.objects = (0..).zip(copies).collect();
    }

    /// Returns the file, and the new value for `PersistentData::padded`.
    pub(super) fn encode_persistent(
        &mut self,
        live: &States,
    ) -> Result<(Vec<u8>, FxHashSet<ObjectId>), SaveError> {
        let mut old = self.decode_completely()?;
        old.placeholders.add_props(&self.persistent.unknown_props);
        let (states, padded) = reinsert_unknown(
            &mut self.heap,
            &old.placeholders,
            (&old.states, live),
            &self.persistent.padded,
        )
        .map_err(|stop| damaged(stop.describe()))?;

        let (copies, mut patched) = self.copies_and_others(live);
        self.retain_persistent(&mut patched, |&id| id);
        let create_patch = |&id: &ObjectId| {
            let holds_copy = |value| self.holds_copy(value);
            let (before, after) = (self.image_state(id), &states[&id]);
            let mut patch = Patch::between(&self.heap, &before, after, &holds_copy);
            if let (Patch::Props(set), State::Plain(after)) = (&mut patch, after) {
                for (prop, value) in self.heap.props_in(after) {
                    if old.default_valued_props.contains(&(id, prop))
                        && set.iter().all(|entry| entry.0 != prop)
                    {
                        set.push((prop, value));
                    }
                }
            }
            (id, patch)
        };
        let mut patches: Patches = patched.iter().map(create_patch).collect();
        // Last, so that a renamed object's values override those stored under its former name.
        let has_opaque_patches = !old.opaque_patches.is_empty();
        patches.append(&mut old.opaque_patches);

        let (known, mut next) = (&self.persistent.keys.objects, self.persistent.keys.next);
        let mut keys: FxHashMap<_, _> = known.iter().map(|(&key, &id)| (id, key)).collect();
        let mut key_of = |id| {
            *keys.entry(id).or_insert_with(|| {
                next = next.wrapping_add(1);
                next.wrapping_sub(1)
            })
        };
        // New keys go by age, since objects are made in the order of their keys.
        let mut objects: FxHashMap<_, _> = copies.iter().map(|&id| (key_of(id), id)).collect();
        let mut writer = Writer::new(self);
        let placeholder_count = old.placeholders.count_values();
        writer.placeholders = old.placeholders;
        let body = writer.record(self, &patches, |vm, id| {
            match states.get(&id).unwrap_or(vm.heap.state(id)) {
                _ if !vm.is_copied(id) => Mention::Reference,
                State::Absent => Mention::LeftOut,
                state => {
                    objects.insert(key_of(id), id);
                    Mention::Keyed(state.clone(), key_of(id))
                }
            }
        })?;
        self.persistent.keys.drafted = (objects, next);

        let must_read_by_name = has_opaque_patches
            || !old.default_valued_props.is_empty()
            || writer.placeholders.count_values() < placeholder_count;
        let info = SaveInfo {
            metadata: Vec::from_iter(
                must_read_by_name.then(|| (READ_BY_NAME.into(), String::new())),
            ),
            story: self.options.story.clone(),
            next_key: next,
            ..SaveInfo::default()
        };
        let mut file = file_header(FileKind::Persistent);
        append_record(&mut file, &info, &body)?;
        Ok((file, padded))
    }

    /// The states that the file gives. No object has them yet.
    pub(super) fn decode_persistent(&mut self, bytes: &[u8]) -> Result<States, SaveError> {
        let file = File::read(bytes)?.expect(&[FileKind::Persistent], &self.options.story)?;
        let (reader, mut patches, mut patched) = self.read_patches(&file, None)?;
        self.retain_persistent(&mut patched, |&(id, _)| id);
        if let Some(matched) = reader.finish() {
            patches.append(&mut patched);
            return self.migrate_persistent(matched, patches);
        }
        let copies = apply_patches(self, patches, |_, _| State::Absent)?;
        let others = apply_patches(self, patched, Vm::image_state)?;
        let changes = copies.into_iter().chain(others);
        Ok(changes.map(|change| (change.id, change.after)).collect())
    }

    /// Decodes the last known file, if it can have anything that this build lacks.
    fn decode_completely(&mut self) -> Result<CompleteContents, SaveError> {
        let mut contents = CompleteContents::default();
        let bytes = self.persistent.file.clone();
        let file = bytes.as_deref().map(File::read).transpose()?;
        let Some(file) = file.filter(|file| self.needs_matching(&file.info)) else {
            return Ok(contents);
        };
        let (mut reader, mut patches, patched) =
            self.read_patches(&file, Some(Placeholders::default()))?;
        contents.placeholders = reader.placeholders.take().unwrap_or_default();
        let kept = self.kept_among(patched.iter().map(|&(id, _)| id), Keep::Persistent);
        for (id, patch) in patched {
            if !kept.contains(&id) {
                (contents.opaque_patches).extend((id != ObjectId::none()).then_some((id, patch)));
                continue;
            }
            if let (Patch::Props(set), State::Plain(source)) = (&patch, &self.image_state(id)) {
                let defaults = set.iter().filter(|&&(prop, value)| {
                    let default = self.heap.value_in(source, prop);
                    default.is_some_and(|default| !self.heap.differs(default, value))
                });
                (contents.default_valued_props).extend(defaults.map(|&(prop, _)| (id, prop)));
            }
            patches.push((id, patch));
        }
        let (mut matcher, bases) = reader.finish().ok_or(SaveError::OtherBuild)?;
        for prop in self.persistent.unknown_props.iter_ids() {
            matcher.keep_prop(prop);
        }
        contents.states = self.migrate_persistent((matcher, bases), patches)?;
        Ok(contents)
    }

    /// Returns the reader, the patches of the copied objects, and those of the others.
    fn read_patches(
        &mut self,
        file: &File,
        placeholders: Option<Placeholders>,
    ) -> Result<(Reader, Patches, Patches), SaveError> {
        let body = file.first_body()?;
        let mut keys = std::mem::take(&mut self.persistent.keys);
        keys.next = keys.next.max(file.info.next_key);
        let mut reader = Reader::default();
        if self.needs_matching(&file.info) {
            if self.persistent.file.is_none() {
                // The other build gave its first keys to the objects of its own image.
                keys.objects.clear();
            }
            let mut matcher = Matcher::new(self, self.globals.last_prop);
            matcher.is_for_persistent_data = true;
            reader = Reader::by_name(matcher);
        }
        (reader.keys, reader.placeholders) = (Some(keys), placeholders);
        let patches = reader.record(self, &body);
        self.persistent.keys = reader.keys.take().unwrap_or_default();
        patches.map(|(copies, others)| (reader, copies, others))
    }

    fn needs_matching(&self, info: &SaveInfo) -> bool {
        !info.story.is_same_build(&self.options.story)
            || info.metadata.iter().any(|(key, _)| key == READ_BY_NAME)
    }

    /// Each in order of creation.
    fn copies_and_others(&self, states: &States) -> (Vec<ObjectId>, Vec<ObjectId>) {
        let mut all: Vec<_> = states.keys().copied().collect();
        all.sort_unstable_by_key(|&id| self.heap.serial(id));
        all.into_iter().partition(|&id| self.is_copied(id))
    }

    /// Leaves out the objects that belong to the game, though a `Persistent` one refers to them.
    fn retain_persistent<T>(&mut self, entries: &mut Vec<T>, id: impl Fn(&T) -> ObjectId) {
        let kept = self.kept_among(entries.iter().map(&id), Keep::Persistent);
        entries.retain(|entry| kept.contains(&id(entry)));
    }

    /// Whether the object has nothing that another build could find it by.
    fn is_copied(&self, id: ObjectId) -> bool {
        let name = self
            .heap
            .image_id(id)
            .and_then(|image_id| self.program.names()?.object(image_id));
        name.is_none() && !self.is_named(id)
    }

    fn holds_copy(&self, value: Value) -> bool {
        let mut found = false;
        self.heap.walk([], [value], |id| {
            found |= self.is_copied(id);
            None
        });
        found
    }
}
