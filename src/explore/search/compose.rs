//! Chooses the next command.

use fastrand::Rng;

use super::atlas::Site;
use super::command::{Command, Filler, hash};
use super::facts::holds;
use super::playbook::Lead;
use super::position::{Place, Position};
use super::reading::{invited_replies, is_question};
use super::{MOMENTOUS, Search, pick, pick_weighted};
use crate::explore::guide::{FormId, Part, ThingId, is_about_the_game};
use crate::explore::passages::words;

/// How many commands are made up, to take the least tried of them.
const DRAFTS: usize = 6;

/// The most weight that each source of commands can have. One with little left to try has less.
const HOOK_SHARE: f32 = 4.0;
const LEAD_SHARE: f32 = 1.5;
const BLIND_SHARE: f32 = 1.0;

/// Why a command was chosen.
#[derive(Clone, Copy, PartialEq)]
pub enum Motive {
    /// The text asked for it.
    Reply,
    /// It has achieved something that this game lacks.
    Gain,
    /// It has run code that might go another way now.
    Curiosity,
    /// Something here seems to respond to it. This key tells it from other such guesses.
    Hook(u64),
    Blind,
    /// It is a step of a plan.
    Plan,
    /// To learn what the parser says of this thing, which is not here.
    Probe(ThingId),
    /// To see what happens by itself.
    Wait,
    /// It is this line of the transcript that the search starts from.
    Given(u64),
}

pub struct Composer<'a> {
    pub search: &'a Search<'a>,
    pub position: &'a Position,
    pub random: &'a mut Rng,
}

/// A reason to expect a response.
#[derive(Clone, Copy, Hash)]
enum Opening {
    Direction(usize),
    /// A verb of the story's own that takes no thing.
    Bare(FormId),
    /// With the thing that has the hook, and whether the story has named that yet.
    Verb(FormId, ThingId, bool),
}

impl Opening {
    fn key(self, position: &Position) -> u64 {
        let is_local = matches!(self, Self::Direction(_) | Self::Bare(_));
        hash((self, is_local.then_some(position.scene.place)))
    }
}

impl<'a> Composer<'a> {
    /// `greed` is the chance of repeating something that is known to make progress.
    pub fn compose(&mut self, greed: f32) -> (Command, Motive) {
        let takes_commands = self.search.takes_commands(self.position);
        let is_cornered = self.position.is_over || !self.position.scene.buttons.is_empty();
        let reply_chance = match () {
            () if is_cornered || self.search.guide.verbs.forms.is_empty() => 1.0,
            () if is_question(&self.position.text) => 0.85,
            () if takes_commands => 0.05,
            () => 0.5,
        };
        if self.random.f32() < reply_chance
            && let Some(command) = self.reply(takes_commands)
        {
            return (command, Motive::Reply);
        }
        if takes_commands && let Some(probe) = self.probe() {
            return probe;
        }
        if self.random.f32() < greed
            && let Some(command) = self.gain()
        {
            return (command, Motive::Gain);
        }
        let (openings, leads) = (self.openings(), self.leads());
        let shares = [
            total(&openings).min(HOOK_SHARE),
            total(&leads).min(LEAD_SHARE),
            BLIND_SHARE,
        ];
        let chosen = match pick_weighted(shares.into_iter(), self.random) {
            Some(0) => self.take_opening(&openings),
            Some(1) => self.follow_lead(&leads).map(|it| (it, Motive::Curiosity)),
            _ => None,
        };
        let chosen = chosen.or_else(|| Some((self.blind()?, Motive::Blind)));
        chosen.unwrap_or_else(|| (self.guess_reply(), Motive::Reply))
    }

    fn probe(&mut self) -> Option<(Command, Motive)> {
        let search = self.search;
        if self.random.f32() > 0.005 + 5.0 / search.commands as f32 {
            return None;
        }
        let &(form, _) = search.staples.first()?;
        let &thing = pick(&search.reading.things, self.random)?;
        let command = Command {
            addressee: None,
            form: Some(form),
            fillers: vec![Filler::Words(search.guide.things.all[thing].phrase.clone())],
        };
        (!self.position.scene.at_hand.contains(&thing)).then_some((command, Motive::Probe(thing)))
    }

    fn openings(&self) -> Vec<(Opening, f32)> {
        let (search, position) = (self.search, self.position);
        let (guide, room) = (search.guide, u32::try_from(position.scene.place).ok());
        let mut openings = Vec::new();
        // `again` is its weight once it has had its tries, in circumstances that are new to it.
        let mut add = |opening: Opening, weight: f32, breadth, again: f32| {
            let tries = search.playbook.hook_tries.get(&opening.key(position));
            let spent = tries.filter(|tries| tries.count >= breadth);
            let left = spent.map_or(1.0, |tries| again * tries.novelty(&position.circumstances));
            openings.push((opening, weight * left));
        };
        let exits = room.and_then(|room| guide.hooks.exits.get(&room));
        for direction in 0..guide.verbs.directions.len() {
            match exits.map(|exits| exits.contains(&direction)) {
                Some(true) => add(Opening::Direction(direction), 3.0, 1, 0.25),
                Some(false) => add(Opening::Direction(direction), 0.05, 1, 0.005),
                None => add(Opening::Direction(direction), 0.5, 1, 0.02),
            }
        }
        for (id, form) in guide.verbs.forms.iter().enumerate() {
            if form.is_own && form.thing_count() == 0 {
                let breadth = 1 + 3 * form.slots().count() as u32;
                add(Opening::Bare(id), 0.3, breadth, 0.1);
            }
        }
        for &thing in &position.scene.at_hand {
            let is_named = search.reading.has_named_thing(thing);
            let notice = search.absence.chance_of_finding(thing) * if is_named { 1.0 } else { 0.3 };
            for hook in &guide.hooks.of_things[thing] {
                let opening = Opening::Verb(hook.form, thing, is_named);
                let form = &guide.verbs.forms[hook.form];
                let takes_it = form.thing_count() > 0 || form.is_spelled_out;
                add(
                    opening,
                    f32::from(takes_it) * notice * hook.weight,
                    hook.breadth,
                    0.1,
                );
            }
            for &(form, weight) in &search.staples {
                add(
                    Opening::Verb(form, thing, is_named),
                    notice * weight,
                    1,
                    0.02,
                );
            }
        }
        if let Some(&room) = room.and_then(|room| guide.things.by_object.get(&room)) {
            let hooks = guide.hooks.of_things[room].iter();
            for hook in hooks.filter(|hook| guide.verbs.forms[hook.form].thing_count() == 0) {
                add(Opening::Verb(hook.form, room, true), hook.weight, 1, 0.1);
            }
        }
        openings
    }

    fn take_opening(&mut self, openings: &[(Opening, f32)]) -> Option<(Command, Motive)> {
        let (opening, _) = openings[pick_weighted(openings.iter().map(|it| it.1), self.random)?];
        let verbs = &self.search.guide.verbs;
        let draft = |this: &mut Self| match opening {
            Opening::Direction(index) => Command::literal(verbs.directions[index].word.clone()),
            Opening::Bare(form) => {
                this.command(form, verbs.forms[form].slots().map(|_| None).collect())
            }
            Opening::Verb(form, thing, _) => this.command_with(form, thing),
        };
        // One that is sure to fail is tried all the same, or else it would be chosen for ever.
        let command = self.least_tried(|this| Some(draft(this)));
        let command = command.unwrap_or_else(|| draft(self));
        let is_banned = self.search.playbook.is_banned(&command, self.position);
        (!is_banned).then(|| (command, Motive::Hook(opening.key(self.position))))
    }

    /// A character is most often the last thing named, and otherwise either will do.
    fn command_with(&mut self, form: FormId, thing: ThingId) -> Command {
        let guide = self.search.guide;
        let slots: Vec<_> = guide.verbs.forms[form].slots().collect();
        let open: Vec<_> = (0..slots.len())
            .filter(|&at| *slots[at] == Part::Thing)
            .collect();
        let is_last = guide.things.all[thing].may_talk && self.random.f32() < 0.8;
        let mut kept = vec![None; slots.len()];
        if let Some(&slot) = open.last().filter(|_| is_last).or(pick(&open, self.random))
            && !guide.verbs.forms[form].is_spelled_out
        {
            kept[slot] = Some(Filler::Thing(thing));
        }
        self.command(form, kept)
    }

    fn leads(&mut self) -> Vec<(&'a Lead, f32)> {
        let (playbook, position) = (&self.search.playbook, self.position);
        // What worked in one place may work differently in another.
        let foreign = pick(&playbook.leads, self.random);
        let foreign = foreign.filter(|lead| lead.command.things().next().is_none());
        let leads = playbook.leads_at(position).chain(foreign);
        leads
            .map(|lead| (lead, playbook.curiosity(lead, position)))
            .collect()
    }

    fn least_tried(
        &mut self,
        mut make: impl FnMut(&mut Self) -> Option<Command>,
    ) -> Option<Command> {
        let mut best: Option<(u32, Command)> = None;
        for _ in 0..DRAFTS {
            let Some(command) = make(self) else { continue };
            match self.search.playbook.tries(&command, self.position) {
                Some(0) => return Some(command),
                Some(tries) if best.as_ref().is_none_or(|best| tries < best.0) => {
                    best = Some((tries, command));
                }
                _ => {}
            }
        }
        best.map(|(_, command)| command)
    }

    fn reply(&mut self, takes_commands: bool) -> Option<Command> {
        if let Some(button) = pick(&self.position.scene.buttons, self.random) {
            return Some(Command::literal(&**button));
        }
        let invited = invited_replies(&self.position.text);
        let invited = invited.into_iter().map(Command::literal);
        let playbook = &self.search.playbook;
        let invited: Vec<_> = invited
            .filter(|reply| playbook.tries(reply, self.position).is_some())
            .collect();
        let guess_chance = match () {
            () if takes_commands => 0.1 * f32::from(invited.is_empty()),
            () if invited.is_empty() => 1.0,
            () => 0.2,
        };
        match self.random.f32() < guess_chance {
            true => Some(self.guess_reply()),
            false => pick(&invited, self.random).cloned(),
        }
    }

    /// For a prompt that does not say what it wants.
    fn guess_reply(&mut self) -> Command {
        let text = self.position.text.to_lowercase();
        let shown: Vec<_> = words(&text).filter(|it| !is_about_the_game(it)).collect();
        Command::literal(match self.random.u32(..8) {
            0 | 1 => pick(&["yes", "no", "y", "n", ""], self.random)
                .map_or("", |it| *it)
                .into(),
            2 | 3 => self.number(),
            4 => self.topic(None, &[]),
            _ => pick(&shown, self.random).map_or("", |it| *it).into(),
        })
    }

    fn gain(&mut self) -> Option<Command> {
        let (search, position) = (self.search, self.position);
        let leads = search.playbook.leads_at(position);
        let leads: Vec<_> = leads.filter(|lead| !lead.gains.is_empty()).collect();
        let weights = leads.iter().map(|lead| {
            let promise = search.promise(lead, position);
            let is_worthwhile =
                promise > 0.0 && search.playbook.tries(&lead.command, position).is_some();
            f32::from(is_worthwhile) * promise
        });
        let weights: Vec<_> = weights.collect();
        let index = pick_weighted(weights.iter().copied(), self.random)?;
        (self.random.f32() < 3.0 * weights[index]).then(|| leads[index].command.clone())
    }

    fn follow_lead(&mut self, leads: &[(&Lead, f32)]) -> Option<Command> {
        for _ in 0..DRAFTS {
            let (lead, _) = leads[pick_weighted(leads.iter().map(|it| it.1), self.random)?];
            let mut command = lead.command.clone();
            if self.random.f32() < 0.25 {
                self.vary(&mut command);
            }
            if self
                .search
                .playbook
                .tries(&command, self.position)
                .is_some()
            {
                return Some(command);
            }
        }
        None
    }

    /// Fills one slot afresh.
    fn vary(&mut self, command: &mut Command) {
        if let Some(form) = command.form.filter(|_| !command.fillers.is_empty()) {
            let mut kept: Vec<_> = command.fillers.drain(..).map(Some).collect();
            let slot = self.random.usize(..kept.len());
            kept[slot] = None;
            command.fillers = self.fill(form, kept);
        }
    }

    fn blind(&mut self) -> Option<Command> {
        let (search, at_hand) = (self.search, &self.position.scene.at_hand);
        let talkers = at_hand.iter().copied();
        let talkers: Vec<_> = talkers
            .filter(|&it| search.guide.things.all[it].may_talk)
            .collect();
        let talks = !talkers.is_empty() && self.random.f32() < 0.2;
        let forms = match talks {
            true => &search.talking_forms,
            false => &search.weighted_forms,
        };
        self.least_tried(|this| {
            let &form = pick(forms, this.random)?;
            let slots = search.guide.verbs.forms[form].slots();
            let mut kept: Vec<_> = slots.clone().map(|_| None).collect();
            let talker = pick(&talkers, this.random).copied();
            let things = slots.enumerate().filter(|(_, slot)| **slot == Part::Thing);
            if talks && let Some((slot, _)) = things.last() {
                kept[slot] = talker.map(Filler::Thing);
            }
            let mut command = this.command(form, kept);
            command.addressee = talker.filter(|_| !talks && this.random.f32() < 0.02);
            Some(command)
        })
    }
}

impl Search<'_> {
    /// A place appeals if something has become true since the last visit, and has code to try.
    pub fn pick_destination(&self, position: &Position, random: &mut Rng) -> Option<Place> {
        let now = self.facts.circumstances(&position.state, MOMENTOUS);
        let untried = |&thing: &ThingId| {
            let is_tried = |form, is_named| {
                self.playbook
                    .hook_tries
                    .contains_key(&Opening::Verb(form, thing, is_named).key(position))
            };
            let hooks = self.guide.hooks.of_things[thing].iter();
            let hooks = hooks.filter(|hook| {
                hook.weight > 0.5 && self.guide.verbs.forms[hook.form].thing_count() > 0
            });
            hooks
                .filter(|hook| !is_tried(hook.form, true) && !is_tried(hook.form, false))
                .count()
        };
        let appeal = |site: &Site| {
            let untried = site.things.iter().map(untried).sum::<usize>().min(10) as f32;
            let news = site.arrivals.news(&now).min(3) as f32;
            (1.0 + untried) * (0.3 + news) / (20.0 + site.commands as f32).sqrt()
        };
        self.atlas.pick(appeal, random)
    }

    /// The progress that a lead is likely to make.
    pub fn promise(&self, lead: &Lead, position: &Position) -> f32 {
        let lacking = lead
            .gains
            .iter()
            .filter(|&&gain| !holds(&position.state, gain));
        let worth = lacking
            .map(|&gain| self.facts.credit(gain))
            .fold(0.0, f32::max);
        worth * lead.successes as f32 / lead.uses as f32
    }
}

fn total<T>(weighted: &[(T, f32)]) -> f32 {
    weighted.iter().map(|(_, weight)| weight).sum()
}
