//! Snapshots that preinit took.
//!
//! Each clone is stored as one more object. An extra block lists its owner's id and its own, with
//! each owner's oldest clone first.

use std::rc::Rc;

use clew_image::{ExtraBlock, Image, Object, ObjectData, TadsObject};
use rustc_hash::FxHashMap;

use super::{Dumper, Loader};
use crate::error::Result;
use crate::object::{Plain, Snapshot, State};

const BLOCK_ID: [u8; 4] = *b"SNP1";

impl Dumper<'_> {
    pub(super) fn add_snapshots(&mut self, image: &mut Image) -> Result<()> {
        let (heap, mut data) = (self.heap, Vec::new());
        let owners = self
            .ids
            .iter()
            .filter_map(|(&object, &id)| Some((id, heap.plain(object)?)));
        let mut owners: Vec<_> = owners
            .filter(|(_, plain)| plain.snapshot.is_some())
            .collect();
        owners.sort_unstable_by_key(|&(id, _)| id);
        let mut id = self
            .ids
            .values()
            .chain(self.program.objects.keys())
            .copied()
            .max()
            .unwrap_or(0);
        for (owner, plain) in owners {
            for clone in plain
                .with_snapshots()
                .skip(1)
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
            {
                id += 1;
                image.objects.push(Object {
                    id,
                    transient: false,
                    data: ObjectData::TadsObject(self.plain(clone)?),
                });
                data.extend([owner, id].into_iter().flat_map(u32::to_le_bytes));
            }
        }
        if !data.is_empty() {
            image.extra_blocks.push(ExtraBlock { id: BLOCK_ID, data });
        }
        Ok(())
    }
}

/// Takes the clones out of `records`, and gives each with its owner's id.
pub fn extract(image: &mut Image, records: &mut Vec<Object>) -> Vec<(u32, TadsObject)> {
    let Some(block) = image
        .extra_blocks
        .extract_if(.., |block| block.id == BLOCK_ID)
        .next()
    else {
        return Vec::new();
    };
    let ids: Vec<u32> = block
        .data
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(u32::from_le_bytes)
        .collect();
    let owners: FxHashMap<u32, u32> = ids
        .as_chunks()
        .0
        .iter()
        .map(|&[owner, clone]| (clone, owner))
        .collect();
    let clones = records.extract_if(.., |record| owners.contains_key(&record.id));
    clones
        .filter_map(|record| {
            if let ObjectData::TadsObject(clone) = record.data {
                Some((owners[&record.id], clone))
            } else {
                None
            }
        })
        .collect()
}

impl Loader<'_> {
    pub(super) fn attach_snapshots(&mut self, clones: Vec<(u32, TadsObject)>) -> Result<()> {
        for (owner, clone) in clones {
            if let Some((id, plain)) = self
                .object(owner)
                .as_object()
                .and_then(|id| Some((id, self.heap.plain(id)?.clone())))
            {
                let clone = Plain {
                    snapshot: plain.snapshot.clone(),
                    ..self.plain(&clone, plain.role)?
                };
                self.heap.install(
                    id,
                    State::Plain(Plain {
                        snapshot: Some(Snapshot(Rc::new(clone))),
                        ..plain
                    }),
                );
            }
        }
        Ok(())
    }
}
