//! Which code and which objects are the story's own, and not its library's.
//!
//! The source settles that for code. A ready-made image has only this to go by: a story is mostly
//! things, the objects inside those, and what only they refer to.

use std::collections::BTreeSet;

use clew_image::Image;
use rustc_hash::FxHashSet;

use super::census::{Census, as_code, as_object, as_property, leaves, own, tally};
use super::things::Things;
use super::world::World;
use crate::authored::Authored;

/// An object that this many of a library's functions mention is the library's.
const LIBRARY_MENTIONS: usize = 3;

pub struct Plot {
    /// For each byte of the code pool.
    is_own_code: Vec<bool>,
    header_size: u32,
    pub objects: FxHashSet<u32>,
    /// Those that its code uses.
    pub properties: FxHashSet<u16>,
}

impl Plot {
    pub fn find(
        census: &Census,
        image: &Image,
        authored: &Authored,
        things: &Things,
        world: Option<&World>,
    ) -> Self {
        let mut plot = Self {
            is_own_code: vec![false; image.code.bytes.len()],
            header_size: image.sizes.method_header.into(),
            properties: FxHashSet::default(),
            objects: things.by_object.keys().copied().collect(),
        };
        for object in census.instances() {
            let place = world.and_then(|world| as_object(own(object, world.location)?));
            plot.objects
                .extend(place.into_iter().flat_map(|place| [place, object.id]));
        }
        if !authored.files.is_empty() {
            for statement in &authored.statements {
                plot.claim(statement.code.start, statement.code.end);
            }
        } else if plot.objects.is_empty() {
            plot.is_own_code.fill(true);
        } else {
            plot.add_related_objects(census);
            plot.guess_code(census);
        }
        plot.add_related_objects(census);
        let own = census
            .functions
            .iter()
            .filter(|it| plot.has_function(*it.0));
        plot.properties = own
            .flat_map(|(_, data)| data)
            .filter_map(as_property)
            .collect();
        plot
    }

    pub fn has_code(&self, offset: u32) -> bool {
        self.is_own_code.get(offset as usize) == Some(&true)
    }

    pub fn has_function(&self, offset: u32) -> bool {
        self.has_code(offset.saturating_add(self.header_size))
    }

    fn claim(&mut self, start: u32, end: u32) {
        let end = self.is_own_code.len().min(end as usize);
        self.is_own_code[end.min(start as usize)..end].fill(true);
    }

    fn guess_code(&mut self, census: &Census) {
        let mentioned = census.functions.values().flatten().flat_map(leaves);
        let mentions = tally(mentioned.filter_map(as_code));
        let objects = self.objects.iter().filter_map(|id| census.objects.get(id));
        let references = objects.flat_map(|object| census.references(object));
        let functions: BTreeSet<_> = references.filter_map(as_code).collect();
        for function in functions {
            if mentions.get(&function).is_none_or(|&count| count == 1) {
                let mut later = census.functions.range(function..).skip(1);
                self.claim(function, later.next().map_or(u32::MAX, |(&next, _)| next));
            }
        }
    }

    /// Those that have the story's code, and those that its code and objects refer to.
    fn add_related_objects(&mut self, census: &Census) {
        let functions = census.functions.iter();
        let (own, library): (Vec<_>, Vec<_>) = functions.partition(|it| self.has_function(*it.0));
        let objects_in = |(_, data): (_, &Vec<_>)| -> BTreeSet<_> {
            data.iter().flat_map(leaves).filter_map(as_object).collect()
        };
        let library_mentions = tally(library.into_iter().flat_map(objects_in));
        let mut related: Vec<_> = own.into_iter().flat_map(objects_in).collect();
        for object in census.instances() {
            let held = || {
                object
                    .properties
                    .iter()
                    .flat_map(|(_, datum)| leaves(datum))
            };
            if self.objects.contains(&object.id) {
                related.extend(held().filter_map(as_object));
            } else if held().filter_map(as_code).any(|it| self.has_function(it)) {
                related.push(object.id);
            }
        }
        related.retain(|id| {
            library_mentions
                .get(id)
                .is_none_or(|&count| count < LIBRARY_MENTIONS)
                && census
                    .objects
                    .get(id)
                    .is_some_and(|object| !object.is_class)
        });
        self.objects.extend(related);
    }
}
