//! Looks at a rig after a turn. This is each thread's own work, so it needs no lock.

use std::ops::Range;
use std::sync::Arc;

use clew_vm::survey::Change;
use rustc_hash::FxHashSet;

use super::command::hash;
use super::facts::{CARRIED, Family, family};
use super::position::{Place, Scene};
use crate::explore::guide::Guide;
use crate::explore::rig::{Mark, Outcome, Rig, Turn};

pub struct Observation {
    pub turn: Turn,
    pub story_code: Vec<Range<u32>>,
    /// Only what this thread has not seen run before.
    pub library_code: Vec<Range<u32>>,
    /// The rest is empty unless the story is at a prompt.
    pub scene: Scene,
    pub status_line: String,
    pub changes: Vec<Change>,
}

pub struct Observer<'a> {
    guide: &'a Guide,
    has_seen_run: FxHashSet<u32>,
    pub noisy: Arc<FxHashSet<Family>>,
}

impl<'a> Observer<'a> {
    pub fn new(guide: &'a Guide) -> Self {
        Self {
            guide,
            has_seen_run: FxHashSet::default(),
            noisy: Arc::default(),
        }
    }

    /// Also gives a mark for the new prompt, if there is one.
    pub fn observe(
        &mut self,
        rig: &mut Rig,
        turn: Turn,
        before: Option<(&Mark, &Scene)>,
    ) -> (Observation, Option<Mark>) {
        let mut story_code = Vec::new();
        let mut library_code = rig.vm.take_reached();
        library_code.retain(|code| {
            let is_own = self.guide.plot.has_code(code.start);
            story_code.extend(is_own.then(|| code.clone()));
            !is_own && self.has_seen_run.insert(code.start)
        });
        let mark = matches!(turn.outcome, Outcome::Prompt).then(|| rig.mark());
        let mut observation = Observation {
            turn,
            story_code,
            library_code,
            scene: Scene::default(),
            status_line: String::new(),
            changes: Vec::new(),
        };
        if mark.is_some() {
            observation.scene = scene(self.guide, rig);
            observation.status_line = rig.vm.console().place();
            if let Some(before) = before {
                observation.changes = self.changes(rig, before, &observation.scene);
            }
        }
        (observation, mark)
    }

    fn changes(
        &self,
        rig: &mut Rig,
        (mark, before): (&Mark, &Scene),
        after: &Scene,
    ) -> Vec<Change> {
        let guide = self.guide;
        let contents = guide.world.as_ref().map_or(&[][..], |it| &it.contents);
        let mut changes = rig.vm.changes_since(&mark.machine, |object, property| {
            (property == 0 || guide.plot.objects.contains(&object))
                && !contents.contains(&property)
                && !self.noisy.contains(&family(object, property))
        });
        for (is_carried, [side, other]) in [(1, [after, before]), (0, [before, after])] {
            let moved = side.carried.iter().filter(|it| !other.carried.contains(it));
            changes.extend(moved.map(|&thing| Change {
                object: guide.things.all[thing].object,
                property: CARRIED,
                element: None,
                before: 1 - is_carried,
                after: is_carried,
            }));
        }
        changes
    }
}

pub fn scene(guide: &Guide, rig: &mut Rig) -> Scene {
    let mut scene = Scene {
        prompt: hash(rig.vm.functions_under_way()),
        buttons: rig.buttons(),
        ..Scene::default()
    };
    let Some(view) = guide.world.as_ref().and_then(|it| it.view(&mut rig.vm)) else {
        let status_line = rig.vm.console().place();
        scene.place = if status_line.is_empty() {
            scene.prompt
        } else {
            hash(status_line)
        };
        return scene;
    };
    let things = |objects: &[u32]| {
        let known = objects
            .iter()
            .filter_map(|it| guide.things.by_object.get(it));
        known.copied().collect()
    };
    scene.place = Place::from(view.room);
    scene.at_hand = things(&view.present);
    scene.carried = things(&view.carried);
    scene
}
