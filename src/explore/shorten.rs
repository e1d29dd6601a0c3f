//! Takes out of a finding's commands all that it does not need.

use std::ops::Range;
use std::sync::Mutex;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::findings::Goal;
use super::guide::{Guide, spelled};
use super::rig::{Mark, Outcome, Rig};
use super::search::{Place, goal_of, lock, scene};

/// Runs of up to so many commands are tried at every offset.
const SLIDING: usize = 4;

pub struct Shortener<'a> {
    pub rig: &'a mut Rig,
    pub guide: &'a Guide,
    pub goal: &'a Goal,
    pub shortcuts: &'a Shortcuts,
    pub deadline: Option<Instant>,
    pub commands_left: usize,
}

/// A prompt on the way to the goal.
struct Stop {
    mark: Mark,
    place: Place,
    prompt: u64,
}

/// The shortest way to each room that has been found so far.
pub type Shortcuts = Mutex<FxHashMap<Place, Vec<String>>>;

/// Lines that reach the goal, with the prompt before each.
struct Route {
    lines: Vec<String>,
    stops: Vec<Stop>,
}

impl Shortener<'_> {
    /// `None` if the lines do not reach the goal in the first place.
    pub fn shorten(&mut self, start: &Mark, lines: &[String]) -> Option<Vec<String>> {
        self.rig.return_to(start);
        let mut route = Route {
            lines: Vec::new(),
            stops: vec![self.stop_here()],
        };
        if *self.goal == Goal::Room(route.stops[0].place) {
            return Some(Vec::new());
        }
        self.replace(&mut route, 0..0, lines).then_some(())?;
        self.take_shortcut(&mut route);
        let wait = self
            .guide
            .verbs
            .waiting()
            .map(|form| spelled(&self.guide.verbs.forms[form].parts));
        loop {
            let before = route.lines.clone();
            // A route that mostly lets time pass is quickest shortened once it says so.
            for size in [before.len() / 2, before.len() / 4]
                .into_iter()
                .filter(|&size| size > SLIDING)
            {
                wait.iter()
                    .for_each(|wait| self.blank_each(&mut route, size, wait));
            }
            self.cut_greedily(&mut route);
            for size in 2..=SLIDING {
                for start in (0..route.lines.len()).rev() {
                    self.cut(&mut route, start..start + size);
                }
            }
            for size in [2 * SLIDING, 1] {
                wait.iter()
                    .for_each(|wait| self.blank_each(&mut route, size, wait));
            }
            if route.lines == before || self.is_spent() {
                // A line such as UNDO does not do after a mark what it does in unbroken play.
                if self.play(&route.stops[0], &route.lines).is_none() {
                    return Some(lines.to_vec());
                }
                self.note_shortcuts(&route);
                return Some(route.lines);
            }
        }
    }

    fn take_shortcut(&mut self, route: &mut Route) {
        let mut tried = Vec::new();
        for index in (0..route.stops.len()).rev() {
            let place = route.stops[index].place;
            let way = lock(self.shortcuts).get(&place).cloned();
            if let Some(way) = way.filter(|way| way.len() < index && !tried.contains(&place)) {
                tried.push(place);
                if self.is_spent() || self.replace(route, 0..index, &way) {
                    return;
                }
            }
        }
    }

    fn note_shortcuts(&self, route: &Route) {
        let end = if let Goal::Room(place) = self.goal {
            Some(*place)
        } else {
            None
        };
        let places = route.stops.iter().map(|stop| stop.place).chain(end);
        let mut shortcuts = lock(self.shortcuts);
        for (index, place) in places.enumerate() {
            if shortcuts.get(&place).is_none_or(|way| index < way.len()) {
                shortcuts.insert(place, route.lines[..index].to_vec());
            }
        }
    }

    /// Works from the end, so that what has to be replayed is already short. Each cut that works is
    /// followed by one twice as long.
    fn cut_greedily(&mut self, route: &mut Route) {
        let (mut end, mut size) = (route.lines.len() - 1, 1);
        while end > 0 {
            let start = end.saturating_sub(size);
            if self.cut(route, start..end) {
                (end, size) = (start, size * 2);
            } else if size > 1 {
                size = 1;
            } else {
                if let Some(length) = round_trip(&route.stops, start) {
                    self.cut(route, start..start + length);
                }
                end = start;
            }
            end = end.min(route.lines.len() - 1);
        }
    }

    fn cut(&mut self, route: &mut Route, old: Range<usize>) -> bool {
        let lines = &route.lines;
        if old.end >= lines.len() || self.is_spent() {
            return false;
        }
        // In a run of the same command, one cut is as good as another.
        let is_repeat = old.end + 1 < lines.len() && lines[old.start] == lines[old.end];
        !is_repeat && self.replace(route, old, &[])
    }

    fn blank_each(&mut self, route: &mut Route, size: usize, wait: &str) {
        let waits = vec![wait.to_owned(); size];
        for start in (0..route.lines.len()).step_by(size).rev() {
            if route
                .lines
                .get(start..start + size)
                .is_some_and(|it| *it != waits)
                && !self.is_spent()
            {
                self.replace(route, start..start + size, &waits);
            }
        }
    }

    /// Does nothing, and says so, if the route would no longer reach the goal.
    fn replace(&mut self, route: &mut Route, old: Range<usize>, new: &[String]) -> bool {
        let rest = [new, &route.lines[old.end..]].concat();
        let Some(mut later) = self.play(&route.stops[old.start], &rest) else {
            return false;
        };
        route.stops.truncate(old.start + 1);
        route.stops.append(&mut later);
        route.lines.splice(old.start.., rest);
        route.lines.truncate(route.stops.len());
        true
    }

    fn is_spent(&self) -> bool {
        self.commands_left == 0 || self.deadline.is_some_and(|it| Instant::now() > it)
    }

    /// The prompts that come between `from` and the goal, if the lines reach it.
    fn play(&mut self, from: &Stop, lines: &[String]) -> Option<Vec<Stop>> {
        self.rig.return_to(&from.mark);
        let (mut stops, mut prompt) = (Vec::new(), from.prompt);
        for line in lines {
            self.commands_left = self.commands_left.saturating_sub(1);
            let turn = self.rig.enter(line);
            let stop = matches!(turn.outcome, Outcome::Prompt).then(|| self.stop_here());
            let is_new_prompt = stop.as_ref().is_some_and(|stop| stop.prompt != prompt);
            let room = stop.as_ref().map(|stop| Goal::Room(stop.place));
            let reached = [goal_of(self.guide, &turn, is_new_prompt), room];
            if reached.iter().flatten().any(|goal| goal == self.goal) {
                return Some(stops);
            }
            prompt = stops.push_mut(stop?).prompt;
        }
        None
    }

    fn stop_here(&mut self) -> Stop {
        let scene = scene(self.guide, self.rig);
        Stop {
            mark: self.rig.mark(),
            place: scene.place,
            prompt: scene.prompt,
        }
    }
}

/// The number of commands after which play, having just left a place, is back there.
fn round_trip(stops: &[Stop], start: usize) -> Option<usize> {
    let (first, later) = stops.get(start..)?.split_first()?;
    let away = later.iter().position(|stop| stop.place == first.place)?;
    (away > 0).then_some(away + 1)
}
