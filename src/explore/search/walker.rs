//! One thread of the search, with a machine of its own.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use clew_vm::Failure;
use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::archive::Discovery;
use super::command::Command;
use super::compose::{Composer, Motive};
use super::observe::Observer;
use super::position::{Place, Position};
use super::reading::is_question;
use super::record::Verdict;
use super::{Search, pick_weighted};
use crate::explore::findings::Goal;
use crate::explore::guide::Guide;
use crate::explore::rig::{Mark, Outcome, Patience, Rig, Turn};

/// A turn gets this long at first. One that needs more is run again with all the patience there is.
const FIRST_PATIENCE: Patience = Patience {
    steps: 2_000_000,
    time: Duration::from_secs(2),
};

/// A story can make up new menus without end.
const ANSWERS_BETWEEN_WALKS: usize = 30;
const MOST_UNANSWERED: usize = 1000;

const LONGEST_TRAIL: usize = 1500;
const COMMANDS_AFTER_ENDING: usize = 4;

/// Past this, a thread lets go of its marks and gets back to positions by replaying.
const MOST_HISTORY_BYTES: usize = 256 << 20;

pub struct Budget {
    pub commands: u64,
    pub patience: Patience,
    pub is_stopped: AtomicBool,
}

pub struct Walker<'a> {
    rig: Rig,
    guide: &'a Guide,
    search: &'a Mutex<Search<'a>>,
    budget: &'a Budget,
    pub patience: Patience,
    observer: Observer<'a>,
    random: Rng,
    start: Option<Footing>,
    /// Each new item of a menu is tried, wherever the walk that came upon it went.
    unanswered: Vec<(Footing, String)>,
    /// By the id of the trail that leads there.
    marks: FxHashMap<u64, Mark>,
    /// The transcript may have undone a turn, which a replay from a mark could not do again.
    given_marks: FxHashMap<u64, Mark>,
    /// The id of the trail that the rig has just followed.
    rig_is_at: Option<u64>,
    commands: u64,
}

/// Where a walk has got to.
#[derive(Clone)]
struct Footing {
    position: Position,
    mark: Mark,
}

impl<'a> Walker<'a> {
    /// The rig has just played `opening`, and is at a prompt.
    pub fn new(
        (mut rig, opening): (Rig, Turn),
        search: &'a Mutex<Search<'a>>,
        budget: &'a Budget,
        seed: u64,
        given: &[String],
    ) -> Self {
        let guide = lock(search).guide;
        let mut observer = Observer::new(guide);
        let (observation, mark) = observer.observe(&mut rig, opening, None);
        let position = lock(search).begin(observation);
        let mut walker = Self {
            rig,
            guide,
            search,
            budget,
            patience: budget.patience,
            observer,
            random: Rng::with_seed(seed),
            start: None,
            unanswered: Vec::new(),
            marks: FxHashMap::default(),
            given_marks: FxHashMap::default(),
            rig_is_at: Some(0),
            commands: 0,
        };
        if let Some(mark) = mark {
            walker.follow_given(Footing { position, mark }, given);
        }
        walker.patience.steps = walker.patience.steps.min(FIRST_PATIENCE.steps);
        walker.patience.time = FIRST_PATIENCE.time;
        walker.rig.set_patience(walker.patience);
        walker
    }

    /// Every thread plays the transcript, and gives its prompts the same ids.
    fn follow_given(&mut self, mut footing: Footing, given: &[String]) {
        self.given_marks.insert(0, footing.mark.clone());
        self.start = Some(footing.clone());
        for (number, line) in (1..).zip(given) {
            let command = Command::literal(&**line);
            let (verdict, mark) =
                self.play(&footing, (&command, line.clone(), Motive::Given(number)));
            let (Some(mut position), Some(mark)) = (verdict.position, mark) else {
                return;
            };
            let mut search = lock(self.search);
            // The transcript may go on after an ending, by undoing it.
            position.is_over &=
                !search.takes_commands(&position) && position.scene.prompt != search.first_prompt;
            if !position.is_over {
                let interest = if number as usize == given.len() {
                    10.0
                } else {
                    0.5
                };
                let merit = search.archive.merit(&position, &search.facts);
                (search.archive).add(Discovery::Given(number), interest, &position, merit);
            }
            self.given_marks.insert(position.trail.id, mark.clone());
            footing = Footing { position, mark };
        }
    }

    pub fn run(&mut self) {
        let mut walks = 0_u32;
        while !self.is_done() {
            for _ in 0..ANSWERS_BETWEEN_WALKS {
                let Some((footing, answer)) = self.unanswered.pop().filter(|_| !self.is_done())
                else {
                    break;
                };
                self.attempt(&footing, &Command::literal(answer), Motive::Reply);
            }
            self.unanswered.truncate(MOST_UNANSWERED);
            walks += 1;
            if walks.is_multiple_of(32) {
                self.let_go_of_marks();
            }
            let position = lock(self.search).archive.pick(&mut self.random);
            let footing = position.and_then(|position| match self.random.f32() < 0.1 {
                true => self.retrace(&position),
                false => self.reach(position),
            });
            match footing {
                Some(footing) if self.random.f32() < 0.02 => self.idle(footing),
                Some(footing) => self.walk(footing),
                // A failed replay counts, so that a search for so many commands ends.
                None => self.commands = lock(self.search).count_command(),
            }
        }
    }

    fn is_done(&self) -> bool {
        self.commands >= self.budget.commands || self.budget.is_stopped.load(Ordering::Relaxed)
    }

    fn let_go_of_marks(&mut self) {
        let kept: FxHashSet<_> = lock(self.search).archive.trails().collect();
        self.marks.retain(|trail, _| kept.contains(trail));
        if self.rig.vm.history_bytes() > MOST_HISTORY_BYTES {
            self.marks.clear();
        }
    }

    /// Replays what lies between the position and the nearest mark before it.
    fn reach(&mut self, position: Position) -> Option<Footing> {
        let mut lines = Vec::new();
        let mut mark = position.trail.back().find_map(|trail| {
            let mark = self
                .marks
                .get(&trail.id)
                .or(self.given_marks.get(&trail.id));
            lines.extend(mark.is_none().then_some(&trail.line));
            mark.cloned()
        })?;
        if !lines.is_empty() {
            self.rig.return_to(&mark);
            self.rig_is_at = None;
            for line in lines.into_iter().rev() {
                if !matches!(self.rig.enter(line).outcome, Outcome::Prompt) || self.is_done() {
                    return None;
                }
            }
            mark = self.rig.mark();
            self.marks.insert(position.trail.id, mark.clone());
            self.rig_is_at = Some(position.trail.id);
        }
        Some(Footing { position, mark })
    }

    /// Plays from the start what mattered on the way to a position, without the wandering.
    fn retrace(&mut self, position: &Position) -> Option<Footing> {
        let least = [0.1, 0.25, 0.45][self.random.usize(..3)];
        let deeds = position.trail.back().filter_map(|trail| trail.deed.get());
        let deeds: Vec<_> = deeds.filter(|deed| deed.progress >= least).collect();
        let mut footing = self.start.clone()?;
        for deed in deeds.into_iter().rev() {
            footing = self.go_to(footing, deed.place);
            if let (verdict, Some(next)) = self.attempt(&footing, &deed.command, Motive::Plan)
                && !next.position.is_over
                && !verdict.is_missed
            {
                footing = next;
            }
            if self.is_done() {
                return None;
            }
        }
        Some(self.go_to(footing, position.scene.place))
    }

    fn walk(&mut self, mut footing: Footing) {
        let greed = [0.0, 0.15, 0.5, 0.8][self.random.usize(..4)];
        // Taking nothing back finds what depends on pronouns, timers and other bookkeeping.
        let is_heedless = self.random.f32() < 0.05;
        // Keeping only progress leaves time for more.
        let is_thrifty = self.random.f32() < 0.3;
        let wanderlust = [0.02, 0.05, 0.12][self.random.usize(..3)];
        let mut commands_left = self.random.usize(20..120);
        let mut encore = None;
        while commands_left > 0 && !self.is_done() && footing.position.trail.length < LONGEST_TRAIL
        {
            commands_left -= 1;
            if self.random.f32() < wanderlust && !is_question(&footing.position.text) {
                footing = self.travel(footing, greed);
            }
            let (command, motive) = match encore.take() {
                Some(command) => (command, Motive::Plan),
                None => self.compose(&footing.position, greed),
            };
            let (verdict, next) = self.attempt(&footing, &command, motive);
            if (verdict.is_new_lead || verdict.is_ending)
                && let Some(wait) = self.waiting()
                && self.attempt(&footing, &wait, Motive::Wait).0.is_ending
            {
                return lock(self.search).archive.note_doom(&footing.position);
            }
            // There is little to be done in the dark.
            commands_left = commands_left.saturating_sub(if verdict.is_missed { 5 } else { 0 });
            let Some(next) = next else { continue };
            if next.position.is_over {
                self.linger(next, &verdict);
                continue;
            }
            if verdict.is_discovery {
                commands_left = commands_left.max(30);
            }
            // Stories often answer differently the second or third time.
            let repeats =
                (verdict.is_discovery || verdict.has_rare_code) && self.random.f32() < 0.4;
            let has_moved = next.position.scene.place != footing.position.scene.place;
            if is_thrifty
                && verdict.progress < 0.25
                && !has_moved
                && !is_question(&next.position.text)
            {
                continue;
            }
            if repeats
                || is_heedless
                || self.goes_on(&footing.position, &next.position, &verdict, motive)
            {
                encore = repeats.then_some(command);
                footing = next;
            }
        }
    }

    fn compose(&mut self, position: &Position, greed: f32) -> (Command, Motive) {
        let mut composer = Composer {
            search: &lock(self.search),
            position,
            random: &mut self.random,
        };
        composer.compose(greed)
    }

    /// Whether to keep a turn, and not take it back.
    fn goes_on(
        &mut self,
        from: &Position,
        to: &Position,
        verdict: &Verdict,
        motive: Motive,
    ) -> bool {
        let is_asked = |position: &Position| is_question(&position.text);
        let chance = match () {
            () if verdict.progress > 0.14 || verdict.is_discovery && verdict.has_changed => 1.0,
            () if self.guide.verbs.forms.is_empty() => 1.0,
            () if to.scene.place != from.scene.place => 0.4,
            () if motive == Motive::Reply && is_asked(from) => 0.7,
            () if is_asked(to) && motive != Motive::Blind => 0.5,
            () if verdict.progress < -0.5 => 0.05,
            () if verdict.has_changed && verdict.has_rare_code => 0.6,
            () if verdict.has_changed && motive == Motive::Curiosity => 0.4,
            () if verdict.has_changed => 0.15,
            () => 0.0,
        };
        self.random.f32() < chance
    }

    /// Goes where there is progress to be made, or where little has been tried.
    fn travel(&mut self, footing: Footing, greed: f32) -> Footing {
        let goal = {
            let (search, random) = (lock(self.search), &mut self.random);
            let leads = &search.playbook.leads;
            let promises = leads
                .iter()
                .map(|lead| search.promise(lead, &footing.position).powi(2));
            match random.f32() < greed * 0.7 {
                true => pick_weighted(promises, random).map(|index| leads[index].place),
                false => search.pick_destination(&footing.position, random),
            }
        };
        let here = footing.position.scene.place;
        self.go_to(footing, goal.unwrap_or(here))
    }

    /// Stops where the way is barred.
    fn go_to(&mut self, mut footing: Footing, goal: Place) -> Footing {
        let here = footing.position.scene.place;
        let mut route = lock(self.search).atlas.route(here, goal, &mut self.random);
        while let Some((command, place)) = route.pop().filter(|_| !self.is_done()) {
            match self.attempt(&footing, &command, Motive::Plan).1 {
                Some(next) if next.position.scene.place == place && !next.position.is_over => {
                    footing = next;
                }
                _ => break,
            }
        }
        footing
    }

    fn waiting(&self) -> Option<Command> {
        Some(Command {
            addressee: None,
            form: Some(self.guide.verbs.waiting()?),
            fillers: Vec::new(),
        })
    }

    /// Lets time pass, for whatever is waiting on it.
    fn idle(&mut self, mut footing: Footing) {
        let (command, motive) = match self.waiting() {
            Some(wait) => (wait, Motive::Wait),
            None => (self.compose(&footing.position, 0.0).0, Motive::Plan),
        };
        for _ in 0..1 << self.random.u32(4..10) {
            match self.attempt(&footing, &command, motive) {
                (verdict, _) if verdict.is_ending && motive == Motive::Wait => {
                    return lock(self.search).archive.note_doom(&footing.position);
                }
                (_, Some(next)) if !next.position.is_over && !self.is_done() => footing = next,
                _ => break,
            }
        }
    }

    /// Tries what a story offers after its end.
    fn linger(&mut self, footing: Footing, verdict: &Verdict) {
        if verdict.is_discovery || self.random.f32() < 0.02 {
            for _ in 0..COMMANDS_AFTER_ENDING {
                let (command, motive) = self.compose(&footing.position, 0.0);
                self.attempt(&footing, &command, motive);
            }
        }
    }

    fn attempt(
        &mut self,
        from: &Footing,
        command: &Command,
        motive: Motive,
    ) -> (Verdict, Option<Footing>) {
        let (mut verdict, mark) = self.play(from, (command, command.line(self.guide), motive));
        let next = verdict.position.take().zip(mark);
        let next = next.map(|(position, mark)| Footing { position, mark });
        if let Some(next) = next.as_ref().filter(|_| verdict.is_archived) {
            self.marks.insert(next.position.trail.id, next.mark.clone());
        }
        if let Some(next) = &next {
            let answers = verdict.new_answers.drain(..);
            self.unanswered
                .extend(answers.map(|answer| (next.clone(), answer)));
        }
        (verdict, next)
    }

    fn play(
        &mut self,
        from: &Footing,
        entry: (&Command, String, Motive),
    ) -> (Verdict, Option<Mark>) {
        if self.rig_is_at.take() != Some(from.position.trail.id) {
            self.rig.return_to(&from.mark);
        }
        let mut turn = self.rig.enter(&entry.1);
        if let Outcome::Endless(failure) = &turn.outcome
            && self.patience != self.budget.patience
            && !self.is_known_loop(failure)
        {
            turn = self.with_all_patience(&from.mark, &entry.1);
        }
        if turn.has_travelled && !matches!(entry.2, Motive::Given(_)) {
            turn.outcome = Outcome::Stuck;
        }
        let before = (&from.mark, &*from.position.scene);
        let (observation, mark) = self.observer.observe(&mut self.rig, turn, Some(before));
        let mut search = lock(self.search);
        let verdict = search.record(&from.position, entry, observation);
        self.observer.noisy.clone_from(&search.facts.noisy);
        self.commands = search.commands;
        self.rig_is_at = verdict.position.as_ref().map(|position| position.trail.id);
        (verdict, mark)
    }

    fn is_known_loop(&self, failure: &Failure) -> bool {
        let findings = &lock(self.search).findings;
        findings.has(&Goal::endless(self.guide, failure))
            || findings.has_loop_by_another_way(self.guide, failure)
    }

    /// If the turn does end, this is a slow story, and every turn gets longer from now on.
    fn with_all_patience(&mut self, from: &Mark, line: &str) -> Turn {
        let most = self.budget.patience;
        self.rig.return_to(from);
        self.rig.set_patience(most);
        let turn = self.rig.enter(line);
        if !matches!(turn.outcome, Outcome::Endless(_)) {
            self.patience.steps = most.steps.min(self.patience.steps.saturating_mul(4));
            self.patience.time = most.time.min(self.patience.time * 2);
        }
        self.rig.set_patience(self.patience);
        turn
    }
}

pub fn lock<'a, T>(mutex: &'a Mutex<T>) -> MutexGuard<'a, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
