//! Every object and function of the image, as they are at the first prompt.

use std::collections::BTreeMap;

use clew_image::{DataHolder, Image, Names};
use clew_vm::Vm;
use clew_vm::survey::{Datum, Object, mentions};
use rustc_hash::FxHashMap;

/// Constant lists nest, and those of a damaged image can hold themselves.
const DEEPEST_LIST: usize = 2;

pub struct Census {
    pub objects: BTreeMap<u32, Object>,
    /// What each function that can be reached refers to, in order.
    pub functions: BTreeMap<u32, Vec<Datum>>,
    /// Only an image that Clew built has any.
    object_names: FxHashMap<String, u32>,
    property_names: FxHashMap<String, u16>,
}

impl Census {
    pub fn take(vm: &Vm) -> Self {
        let (objects, image) = (vm.plain_objects(), vm.image());
        let mut pending = vec![image.entry_point];
        for (_, datum) in objects.iter().flat_map(|object| &object.properties) {
            pending.extend(leaves(datum).filter_map(as_code));
        }
        let mut functions = BTreeMap::new();
        while let Some(offset) = pending.pop() {
            functions.entry(offset).or_insert_with(|| {
                let holders = mentions(image, offset).into_iter();
                let data: Vec<_> = holders
                    .map(|held| datum(image, held, DEEPEST_LIST))
                    .collect();
                pending.extend(data.iter().flat_map(leaves).filter_map(as_code));
                data
            });
        }
        let names = Names::of(image).ok().flatten().unwrap_or_default();
        Self {
            objects: objects
                .into_iter()
                .map(|object| (object.id, object))
                .collect(),
            functions,
            object_names: (names.objects.into_iter())
                .map(|(id, name)| (name, id))
                .collect(),
            property_names: (names.properties.into_iter())
                .map(|(id, name)| (name, id))
                .collect(),
        }
    }

    pub fn object_named(&self, name: &str) -> Option<u32> {
        self.object_names.get(name).copied()
    }

    pub fn property_named(&self, name: &str) -> Option<u16> {
        self.property_names.get(name).copied()
    }

    pub fn instances(&self) -> impl Iterator<Item = &Object> {
        self.objects.values().filter(|object| !object.is_class)
    }

    pub fn instances_of(&self, class_name: &str) -> impl Iterator<Item = &Object> {
        let class = self.object_named(class_name);
        self.instances().filter(move |object| {
            class.is_some_and(|class| self.lineage(object.id).iter().any(|it| it.id == class))
        })
    }

    /// The object, then its ancestors, nearest first.
    pub fn lineage(&self, id: u32) -> Vec<&Object> {
        let mut lineage: Vec<_> = self.objects.get(&id).into_iter().collect();
        let mut next = 0;
        while let Some(&object) = lineage.get(next) {
            for id in &object.superclasses {
                if lineage.iter().all(|known| known.id != *id) {
                    lineage.extend(self.objects.get(id));
                }
            }
            next += 1;
        }
        lineage
    }

    /// Own or inherited.
    pub fn value(&self, id: u32, property: u16) -> Option<&Datum> {
        let mut lineage = self.lineage(id).into_iter();
        lineage.find_map(|object| own(object, property))
    }

    pub fn text(&self, id: u32, property: Option<u16>) -> Option<&str> {
        self.value(id, property?).and_then(as_text)
    }

    /// What an object's own properties hold, and what its methods refer to.
    pub fn references<'a>(&'a self, object: &'a Object) -> impl Iterator<Item = &'a Datum> {
        let held = object
            .properties
            .iter()
            .flat_map(|(_, datum)| leaves(datum));
        held.flat_map(|datum| {
            let code = as_code(datum).and_then(|offset| self.functions.get(&offset));
            code.into_iter().flatten().flat_map(leaves).chain([datum])
        })
    }
}

pub fn own(object: &Object, property: u16) -> Option<&Datum> {
    let found = object.properties.iter().find(|(id, _)| *id == property);
    found.map(|(_, datum)| datum)
}

/// The datum itself, or what a list holds at any depth.
pub fn leaves(datum: &Datum) -> impl Iterator<Item = &Datum> {
    let mut pending = vec![datum];
    std::iter::from_fn(move || {
        loop {
            match pending.pop()? {
                Datum::List(items) => pending.extend(items.iter().rev()),
                leaf => return Some(leaf),
            }
        }
    })
}

pub fn as_object(datum: &Datum) -> Option<u32> {
    if let Datum::Object(id) = datum {
        Some(*id)
    } else {
        None
    }
}

pub fn as_code(datum: &Datum) -> Option<u32> {
    if let Datum::Code(offset) = datum {
        Some(*offset)
    } else {
        None
    }
}

pub fn as_property(datum: &Datum) -> Option<u16> {
    if let Datum::Property(id) = datum {
        Some(*id)
    } else {
        None
    }
}

pub fn as_text(datum: &Datum) -> Option<&str> {
    if let Datum::Text(text) = datum {
        Some(text)
    } else {
        None
    }
}

/// The one that comes most often, and the lowest of those.
pub fn commonest<T: Ord>(items: impl IntoIterator<Item = T>) -> Option<T> {
    by_frequency(items).into_iter().next()
}

pub fn by_frequency<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut counts: Vec<_> = tally(items).into_iter().collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts.into_iter().map(|(item, _)| item).collect()
}

pub fn tally<T: Ord>(items: impl IntoIterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    items
        .into_iter()
        .for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

fn datum(image: &Image, holder: DataHolder, depth: usize) -> Datum {
    match holder {
        DataHolder::Object(id) => Datum::Object(id),
        DataHolder::Property(id) => Datum::Property(id),
        DataHolder::Function(offset) => Datum::Code(offset),
        DataHolder::String(offset) => {
            Datum::Text(image.constants.string(offset).unwrap_or_default().into())
        }
        DataHolder::List(offset) if depth > 0 => {
            let items = image.constants.list(offset).unwrap_or_default().into_iter();
            Datum::List(items.map(|item| datum(image, item, depth - 1)).collect())
        }
        _ => Datum::Other,
    }
}
