//! Shapes: an object's superclasses and the order of its own properties, shared between objects.

use std::hash::BuildHasher;
use std::rc::Rc;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::intrinsics::ClassId;
use crate::value::{ObjectId, PropId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeId(pub u32);

/// An interned superclass list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LineageId(pub u32);

#[derive(Clone, Copy)]
struct Shape {
    lineage: LineageId,
    /// The shape with these superclasses and no properties.
    bare: ShapeId,
    layout: u32,
    len: u32,
    /// Has the `bit` of each property, and so rules out most others.
    filter: u64,
}

#[inline(always)]
fn bit(prop: PropId) -> u64 {
    1 << (prop.0 % 64)
}

/// A list of properties. Each shape uses a prefix of one, so a chain of additions shares it.
#[derive(Default)]
struct Layout {
    props: Vec<PropId>,
    /// How many are in ascending order, as all of an image's are.
    sorted: usize,
    /// For those that lie too far beyond the sorted ones to scan.
    slots: FxHashMap<PropId, u32>,
}

const LONGEST_SCAN: usize = 64;

struct Lineage {
    parents: Rc<[ObjectId]>,
    empty_shape: ShapeId,
}

pub struct Shapes {
    shapes: Vec<Shape>,
    layouts: Vec<Layout>,
    lineages: Vec<Lineage>,
    lineage_ids: FxHashMap<Rc<[ObjectId]>, LineageId>,
    additions: FxHashMap<(ShapeId, PropId), ShapeId>,
    /// Those that `intern` made, each with its hash.
    whole: HashTable<(u64, ShapeId)>,
}

impl ShapeId {
    /// The first shapes stand for intrinsic classes, so that one cache serves every receiver.
    #[inline(always)]
    pub fn of_instance(class: ClassId) -> ShapeId {
        ShapeId(class as u32)
    }

    #[inline(always)]
    pub fn of_class_object(class: ClassId) -> ShapeId {
        ShapeId(ClassId::COUNT as u32 + class as u32)
    }

    /// The class whose methods apply, and whether the receiver is that class itself.
    pub fn intrinsic_class(self) -> (ClassId, bool) {
        match self.0 as usize / ClassId::COUNT {
            half @ 0..2 => (ClassId::ALL[self.0 as usize % ClassId::COUNT], half == 1),
            _ => (ClassId::TadsObject, false),
        }
    }
}

impl Default for Shapes {
    fn default() -> Shapes {
        let reserved = |id| Shape {
            lineage: LineageId(0),
            bare: ShapeId(id),
            layout: 0,
            len: 0,
            filter: 0,
        };
        let mut shapes = Shapes {
            shapes: (0..2 * ClassId::COUNT as u32).map(reserved).collect(),
            layouts: vec![Layout::default()],
            lineages: Vec::new(),
            lineage_ids: FxHashMap::default(),
            additions: FxHashMap::default(),
            whole: HashTable::new(),
        };
        shapes.intern_lineage(&[]);
        shapes
    }
}

impl Shapes {
    #[inline]
    pub fn find_lineage(&self, parents: &[ObjectId]) -> Option<LineageId> {
        self.lineage_ids.get(parents).copied()
    }

    pub fn intern_lineage(&mut self, parents: &[ObjectId]) -> LineageId {
        if let Some(lineage) = self.find_lineage(parents) {
            return lineage;
        }
        let lineage = LineageId(self.lineages.len() as u32);
        let empty_shape = self.add(Shape {
            lineage,
            bare: ShapeId(self.shapes.len() as u32),
            layout: 0,
            len: 0,
            filter: 0,
        });
        let parents: Rc<[ObjectId]> = parents.into();
        self.lineages.push(Lineage {
            parents: parents.clone(),
            empty_shape,
        });
        self.lineage_ids.insert(parents, lineage);
        lineage
    }

    pub fn lineage_count(&self) -> usize {
        self.lineages.len()
    }

    #[inline]
    pub fn empty_shape(&self, lineage: LineageId) -> ShapeId {
        self.lineages[lineage.0 as usize].empty_shape
    }

    #[inline(always)]
    pub fn without_props(&self, shape: ShapeId) -> ShapeId {
        self.shapes[shape.0 as usize].bare
    }

    /// The shape with exactly these properties, without making the shapes on the way to it.
    pub fn intern(&mut self, lineage: LineageId, props: &[PropId]) -> ShapeId {
        if props.is_empty() {
            return self.empty_shape(lineage);
        }
        let hash = FxBuildHasher.hash_one((lineage, props));
        let is_same = |&(other, shape): &(u64, ShapeId)| {
            other == hash && self.lineage(shape) == lineage && self.props(shape) == props
        };
        if let Some(&(_, shape)) = self.whole.find(hash, is_same) {
            return shape;
        }
        let layout = self.add_layout(props.to_vec());
        let shape = self.add(Shape {
            lineage,
            bare: self.empty_shape(lineage),
            layout,
            len: props.len() as u32,
            filter: props.iter().fold(0, |filter, &prop| filter | bit(prop)),
        });
        self.whole
            .insert_unique(hash, (hash, shape), |&(hash, _)| hash);
        shape
    }

    pub fn with_added(&mut self, from: ShapeId, prop: PropId) -> ShapeId {
        if let Some(&shape) = self.additions.get(&(from, prop)) {
            return shape;
        }
        let Shape {
            lineage,
            bare,
            mut layout,
            len,
            filter,
        } = self.shapes[from.0 as usize];
        if layout == 0 || self.layouts[layout as usize].props.len() > len as usize {
            layout = self.add_layout(self.props(from).to_vec());
        }
        let extended = &mut self.layouts[layout as usize];
        extended.props.push(prop);
        extended.index();
        let shape = self.add(Shape {
            lineage,
            bare,
            layout,
            len: len + 1,
            filter: filter | bit(prop),
        });
        self.additions.insert((from, prop), shape);
        shape
    }

    #[inline]
    pub fn lineage(&self, shape: ShapeId) -> LineageId {
        self.shapes[shape.0 as usize].lineage
    }

    #[inline]
    pub fn parents_of(&self, lineage: LineageId) -> &Rc<[ObjectId]> {
        &self.lineages[lineage.0 as usize].parents
    }

    #[inline]
    pub fn parents(&self, shape: ShapeId) -> &Rc<[ObjectId]> {
        self.parents_of(self.lineage(shape))
    }

    #[inline]
    pub fn props(&self, shape: ShapeId) -> &[PropId] {
        let shape = self.shapes[shape.0 as usize];
        &self.layouts[shape.layout as usize].props[..shape.len as usize]
    }

    #[inline]
    pub fn slot(&self, shape: ShapeId, prop: PropId) -> Option<usize> {
        let shape = &self.shapes[shape.0 as usize];
        if shape.filter & bit(prop) == 0 {
            return None;
        }
        let slot = self.layouts[shape.layout as usize].slot(prop);
        slot.filter(|&slot| slot < shape.len as usize)
    }

    fn add(&mut self, shape: Shape) -> ShapeId {
        self.shapes.push(shape);
        ShapeId(self.shapes.len() as u32 - 1)
    }

    fn add_layout(&mut self, props: Vec<PropId>) -> u32 {
        let mut layout = Layout {
            sorted: props
                .windows(2)
                .take_while(|pair| pair[0] < pair[1])
                .count()
                + props.len().min(1),
            props,
            slots: FxHashMap::default(),
        };
        layout.index();
        self.layouts.push(layout);
        self.layouts.len() as u32 - 1
    }
}

impl Layout {
    fn index(&mut self) {
        for slot in self.sorted + LONGEST_SCAN + self.slots.len()..self.props.len() {
            self.slots.insert(self.props[slot], slot as u32);
        }
    }

    fn slot(&self, prop: PropId) -> Option<usize> {
        let (sorted, added) = self.props.split_at(self.sorted);
        let scanned = || {
            added
                .iter()
                .take(LONGEST_SCAN)
                .position(|&other| other == prop)
        };
        (sorted.binary_search(&prop).ok())
            .or_else(|| Some(self.sorted + scanned()?))
            .or_else(|| self.slots.get(&prop).map(|&slot| slot as usize))
    }
}
