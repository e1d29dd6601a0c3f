//! A story's access to its slots, and what its observers add to a save.

use std::io;

use crate::error::{Error, Reason, Result, Stop};
use crate::host::Storage;
use crate::list::List;
use crate::machine::{Move, Vm};
use crate::native::{Args, Native, native};
use crate::save::{FailedLoad, Revision, SaveError, SaveInfo};
use crate::text::Text;
use crate::value::Value;

pub const FUNCTIONS: &[Native] = &[
    native("saveSlot", 3, 3, save_slot),
    native("retainAfterLoad", 0, 0, |vm, _, _| {
        vm.forbid_in_trial("retainAfterLoad")?;
        vm.timeline.so_far.retains = true;
        Ok(Value::NIL)
    }),
    native("loadSlot", 1, 1, load_slot),
    native("canLoad", 1, 1, |vm, _, args| {
        Ok(read_info(vm, args)?
            .is_some_and(|info| vm.could_load(&info))
            .into())
    }),
    native("listSlots", 0, 0, list_slots),
    native("slotInfo", 1, 1, |vm, _, args| {
        read_info(vm, args)?.map_or(Ok(Value::NIL), |info| vm.info_table(&info))
    }),
    native("renameSlot", 2, 2, rename_slot),
    native("deleteSlot", 1, 1, delete_slot),
];

/// Becomes a `SlotError`.
fn failure(vm: &mut Vm, verb: &str, name: &str, cause: impl std::fmt::Display) -> Stop {
    let message = format!("The slot \"{name}\" cannot be {verb}: {cause}.");
    Stop::raise("Clew.SlotError", vec![vm.heap.new_text(&message)], message)
}

fn stored<T>(vm: &mut Vm, act: impl FnOnce(&mut dyn Storage) -> io::Result<T>) -> io::Result<T> {
    vm.host.storage().map_or_else(
        || Err(io::Error::other("there is nowhere to keep slots")),
        act,
    )
}

fn save_slot(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    vm.forbid_in_trial("saving")?;
    let (name, description, observed): (Text, Option<Text>, List) = args.parse(vm)?;
    if vm.updates.replies.is_some() {
        return Ok(Value::TRUE);
    }
    let retained = vm.timeline.so_far.retains.then(|| {
        vm.freeze_for_latest_prompt(vm.top_during(args));
        vm.timeline
            .live
            .replace((vm.history.current.clone(), vm.heap.next_serial()))
    });
    let (info, extra) = vm.describe_save(description.map(|text| text.to_string()), &observed);
    let encoded = vm.encode_slot(&info, extra);
    if let Some(live) = retained {
        vm.timeline.live = live;
    }
    let written = encoded
        .map_err(io::Error::other)
        .and_then(|bytes| stored(vm, |storage| storage.write_slot(&name, &bytes)));
    written
        .map(|()| Value::TRUE)
        .map_err(|cause| failure(vm, "saved", &name, cause))
}

fn load_slot(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    vm.forbid_in_trial("loading")?;
    let name: Text = args.first(vm)?;
    if let Some(error) = vm.take_deferred_error() {
        return Err(failure(vm, "loaded", &name, error));
    }
    let bytes = stored(vm, |storage| storage.read_slot(&name));
    let bytes = bytes.map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound => failure(vm, "loaded", &name, "there is no such slot"),
        _ => failure(vm, "loaded", &name, cause),
    })?;
    Err(match vm.load_slot_during(&bytes, vm.top_during(args)) {
        Ok(loaded) => Reason::Moved(Move::Loaded(name.to_string(), Box::new(loaded))).into(),
        Err(error) => {
            let deferred = vm.defer_load_error(FailedLoad {
                name: name.to_string(),
                bytes,
                error,
            });
            deferred.unwrap_or_else(|error| failure(vm, "loaded", &name, error))
        }
    })
}

fn read_info(vm: &mut Vm, args: Args) -> Result<Option<SaveInfo>> {
    let name: Text = args.first(vm)?;
    let bytes = stored(vm, |storage| storage.read_slot(&name)).ok();
    Ok(bytes
        .and_then(|bytes| SaveInfo::read(&bytes).ok())
        .map(|(_, info)| info))
}

fn list_slots(vm: &mut Vm, _: Value, _: Args) -> Result<Value> {
    let mut names = stored(vm, |storage| storage.slot_names()).unwrap_or_default();
    names.sort();
    let names: Vec<Value> = names.iter().map(|name| vm.heap.new_text(name)).collect();
    Ok(vm.heap.new_list(names))
}

fn rename_slot(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    vm.forbid_in_trial("renaming a slot")?;
    let (old, new): (Text, Text) = args.parse(vm)?;
    match stored(vm, |storage| storage.rename_slot(&old, &new)) {
        Err(cause)
            if !matches!(
                cause.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::AlreadyExists
            ) =>
        {
            Err(failure(vm, "renamed", &old, cause))
        }
        renamed => Ok(renamed.is_ok().into()),
    }
}

fn delete_slot(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    vm.forbid_in_trial("deleting a slot")?;
    let name: Text = args.first(vm)?;
    match stored(vm, |storage| storage.delete_slot(&name)) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            Err(failure(vm, "deleted", &name, cause))
        }
        deleted => Ok(deleted.is_ok().into()),
    }
}

impl Vm {
    /// `observed` is what the library's `beforeSave` hook gave: a table, a description and a
    /// revision. Gives the details of the latest prompt, and the table.
    pub(crate) fn describe_save(
        &mut self,
        description: Option<String>,
        observed: &[Value],
    ) -> (SaveInfo, Value) {
        let [extra, label, revision] =
            [0, 1, 2].map(|index| observed.get(index).copied().unwrap_or_default());
        let text = |value| self.heap.as_text(value).map(|text| text.to_string());
        let (description, revision) = (
            description.or(text(label)),
            revision
                .as_int()
                .map(Revision::Number)
                .or(text(revision).map(Revision::Text)),
        );
        let time = self
            .host
            .environment()
            .map_or(0, |environment| environment.now());
        let time = time.max(self.timeline.saved_at + 1);
        self.timeline.saved_at = time;
        let node = self.timeline.current_node();
        let checkpoint = self.timeline.get_current_checkpoint();
        let globals = checkpoint.map_or(&self.globals, |checkpoint| &checkpoint.machine.globals);
        let console = &globals.console;
        let info = SaveInfo {
            story: self.options.story.clone(),
            time,
            turns: node.map_or(0, |node| node.turn),
            description,
            screen: console.turn().plain_text().trim().into(),
            place: console.place(),
            revision,
            ..SaveInfo::default()
        };
        (info, extra)
    }

    /// The same, for a save that the story has not asked for and must not notice.
    pub(crate) fn describe_for_player(
        &mut self,
        description: Option<String>,
    ) -> Result<(SaveInfo, Value), SaveError> {
        let observed = match self
            .program
            .exports
            .value("Clew.beforeSave")
            .filter(|_| !self.frames.is_empty())
        {
            Some(hook) => self.call_aside(hook).map_err(|failure| {
                SaveError::Refused(format!("the story failed while saving: {failure}"))
            })?,
            None => Value::NIL,
        };
        let observed = self.heap.as_list(observed).cloned().unwrap_or_default();
        Ok(self.describe_save(description, &observed))
    }

    /// What `slotInfo` gives, except that the library makes a Date of the time in seconds.
    pub(crate) fn info_table(&mut self, info: &SaveInfo) -> Result<Value> {
        let heap = &mut self.heap;
        let revision = match &info.revision {
            Some(Revision::Number(number)) => Value::int(*number),
            Some(Revision::Text(text)) => heap.new_text(text),
            None => Value::NIL,
        };
        let entries = [
            (
                "description",
                info.description
                    .as_ref()
                    .map(|text| heap.new_text(text))
                    .into(),
            ),
            (
                "time",
                heap.add(crate::decimal::Decimal::from_i64(info.time).scale_ten(-3)),
            ),
            (
                "turns",
                Value::int(info.turns.try_into().map_err(|_| Error::Overflow)?),
            ),
            ("screen", heap.new_text(&info.screen)),
            ("revision", revision),
        ];
        let pairs = entries.map(|(key, value)| (heap.new_text(key), value));
        heap.new_table(pairs)
    }

    fn could_load(&self, info: &SaveInfo) -> bool {
        info.story.is_same_story(&self.options.story)
    }
}
