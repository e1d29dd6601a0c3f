//! The order of `firstObj` and `nextObj`: the image's objects by id, then the rest, newest first.

use rustc_hash::FxHashMap;

use super::{FIRST_RUN_TIME_SERIAL, Heap};
use crate::object::{Role, State};
use crate::value::ObjectId;

type Listed = (u64, ObjectId);

/// The objects that have outlived a collection, by serial number. Some may since have gone.
#[derive(Default)]
pub struct Roster {
    image: Vec<Listed>,
    run_time: Vec<Listed>,
    unsorted: bool,
    members: FxHashMap<Selection, Members>,
    /// Objects that may have joined or left classes since `members` last covered them.
    doubtful: Vec<Listed>,
}

/// The objects of a class that has been asked about.
#[derive(Default)]
struct Members {
    listed: Vec<Listed>,
    /// How much of `Roster::run_time` has been looked at.
    covered: usize,
    /// The position of the one given last, from which the story will most likely go on.
    bookmark: usize,
    /// By lineage: whether its objects are of the class, once that is known.
    verdicts: Vec<Option<bool>>,
}

/// Past this, it is as quick to go through all objects again.
const MOST_DOUBTFUL: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Selection {
    pub class: Option<ObjectId>,
    pub instances: bool,
    pub classes: bool,
}

impl Selection {
    #[inline]
    pub fn takes(self, role: Role) -> bool {
        match role {
            Role::Instance => self.instances,
            Role::Class => self.classes,
            Role::Modifier => false,
        }
    }
}

impl Roster {
    #[inline]
    pub fn add(&mut self, serial: u64, id: ObjectId) {
        let list = if serial < FIRST_RUN_TIME_SERIAL {
            &mut self.image
        } else {
            &mut self.run_time
        };
        self.unsorted |= list.last().is_some_and(|&(last, _)| last > serial);
        list.push((serial, id));
    }

    #[inline]
    pub fn forget_classes(&mut self) {
        if !self.members.is_empty() {
            self.members.clear();
            self.doubtful.clear();
        }
    }

    /// For a change to `run_time` other than at its end.
    fn forget_run_time_members(&mut self) {
        for members in self.members.values_mut() {
            let in_image = members
                .listed
                .partition_point(|&(serial, _)| serial < FIRST_RUN_TIME_SERIAL);
            members.listed.truncate(in_image);
            members.covered = 0;
        }
    }

    fn give(&mut self, selection: Selection, position: usize) -> Option<ObjectId> {
        let members = self.members.get_mut(&selection)?;
        members.bookmark = position;
        Some(members.listed[position].1)
    }

    fn get(&self, index: usize) -> Option<Listed> {
        self.image
            .get(index)
            .or_else(|| self.run_time.get(index - self.image.len()))
            .copied()
    }

    /// For an object that has come back or changed class, and that nothing inherits from.
    #[inline]
    pub fn doubt(&mut self, serial: u64, id: ObjectId) {
        if self.doubtful.len() == MOST_DOUBTFUL {
            self.forget_classes();
        } else if !self.members.is_empty() {
            self.doubtful.push((serial, id));
        }
    }

    pub fn image_objects(&self) -> impl Iterator<Item = ObjectId> {
        self.image.iter().map(|&(_, id)| id)
    }

    pub fn run_time_objects(&self) -> impl Iterator<Item = ObjectId> {
        self.run_time.iter().map(|&(_, id)| id)
    }
}

impl Heap {
    /// The next selected object after `previous`, or the first.
    pub fn next_object(
        &mut self,
        previous: Option<ObjectId>,
        selection: Selection,
    ) -> Option<ObjectId> {
        let serial = previous.map_or(0, |id| self.serial(id));
        if let Some(id) = self.next_after_bookmark(serial, selection) {
            return Some(id);
        }
        self.update_members(selection);
        let members = &self.roster.members[&selection].listed;
        let in_image = members.partition_point(|&(other, _)| other < FIRST_RUN_TIME_SERIAL);
        let before = if serial < FIRST_RUN_TIME_SERIAL {
            let position = members.partition_point(|&(other, _)| other <= serial);
            if position < in_image {
                return self.roster.give(selection, position);
            }
            u64::MAX
        } else {
            serial
        };
        let older = (in_image..members.partition_point(|&(other, _)| other < before))
            .rfind(|&position| !self.state(members[position].1).is_absent());
        let wants_plain = selection
            .class
            .is_some_and(|class| self.plain(class).is_some());
        for index in (0..self.young.partition_point(|&id| self.serial(id) < before)).rev() {
            if (!wants_plain || self.plain(self.young[index]).is_some())
                && self.is_selected(self.young[index], selection)
            {
                return Some(self.young[index]);
            }
        }
        self.roster.give(selection, older?)
    }

    /// `None` if it takes a search to tell.
    #[inline]
    fn next_after_bookmark(&mut self, serial: u64, selection: Selection) -> Option<ObjectId> {
        let in_image = serial < FIRST_RUN_TIME_SERIAL;
        let passes_young = in_image
            || self
                .young
                .first()
                .is_none_or(|&id| self.serial(id) > serial);
        let roster = &mut self.roster;
        let members = roster.members.get_mut(&selection)?;
        let position = members
            .bookmark
            .wrapping_add_signed(if in_image { 1 } else { -1 });
        let &(next_serial, id) = members.listed.get(position)?;
        let is_next = passes_young
            && !roster.unsorted
            && roster.doubtful.is_empty()
            && members.listed.get(members.bookmark)?.0 == serial
            && (next_serial < FIRST_RUN_TIME_SERIAL) == in_image;
        members.bookmark = position;
        (is_next && (in_image || !self.state(id).is_absent())).then_some(id)
    }

    /// Every object that exists, in no particular order.
    pub fn all_objects(&self) -> impl Iterator<Item = ObjectId> {
        let listed = self
            .roster
            .image_objects()
            .chain(self.roster.run_time_objects());
        listed
            .chain(self.young.iter().copied())
            .filter(|&id| !self.state(id).is_absent())
    }

    fn update_members(&mut self, selection: Selection) {
        let roster = &mut self.roster;
        if std::mem::take(&mut roster.unsorted) {
            if !roster.image.is_sorted() {
                roster.image.sort_unstable();
                roster.forget_classes();
            }
            roster.run_time.sort();
            roster.forget_run_time_members();
        }
        if !roster.doubtful.is_empty() {
            self.settle_doubts();
        }
        let roster = &self.roster;
        let start = match roster.members.get(&selection) {
            Some(members) if members.covered == roster.run_time.len() => return,
            Some(members) => roster.image.len() + members.covered,
            None => 0,
        };
        let mut members = self.roster.members.remove(&selection).unwrap_or_default();
        members.verdicts.resize(self.shapes.lineage_count(), None);
        let mut next = start;
        while let Some((serial, id)) = self.roster.get(next) {
            let verdict = self
                .plain(id)
                .filter(|_| Some(id) != selection.class)
                .map(|plain| {
                    (
                        selection.takes(plain.role),
                        self.shapes.lineage(plain.shape).0 as usize,
                    )
                });
            let is_member = match verdict {
                Some((false, _)) => false,
                Some((true, lineage)) => *members.verdicts[lineage]
                    .get_or_insert_with(|| self.is_selected(id, selection)),
                None => self.is_selected(id, selection),
            };
            members.listed.extend(is_member.then_some((serial, id)));
            next += 1;
        }
        members.covered = self.roster.run_time.len();
        self.roster.members.insert(selection, members);
    }

    fn settle_doubts(&mut self) {
        let doubtful = std::mem::take(&mut self.roster.doubtful);
        let mut all = std::mem::take(&mut self.roster.members);
        for (
            &selection,
            Members {
                listed: members,
                covered,
                ..
            },
        ) in &mut all
        {
            let newest = self.roster.run_time[..*covered].last();
            let newest = newest.map_or(FIRST_RUN_TIME_SERIAL - 1, |&(serial, _)| serial);
            for &listed in doubtful.iter().filter(|&&(serial, _)| serial <= newest) {
                match (
                    members.binary_search(&listed),
                    self.is_selected(listed.1, selection),
                ) {
                    (Ok(index), false) => drop(members.remove(index)),
                    (Err(index), true) => members.insert(index, listed),
                    _ => {}
                }
            }
        }
        self.roster.members = all;
    }

    fn is_selected(&mut self, id: ObjectId, selection: Selection) -> bool {
        let wanted = match self.state(id) {
            State::Absent => false,
            State::Plain(plain) => selection.takes(plain.role),
            State::Class(..) => selection.classes,
            _ => selection.instances,
        };
        wanted
            && selection
                .class
                .is_none_or(|class| class != id && self.is_kind_of(id.into(), class))
    }

    pub(super) fn prune_roster(&mut self) {
        self.roster.run_time.retain(|&(_, id)| {
            let Some(slot) = self.objects.get_mut(id.key()) else {
                return false;
            };
            slot.on_roster = !slot.state.is_absent();
            slot.on_roster
        });
        self.roster.forget_run_time_members();
    }
}
