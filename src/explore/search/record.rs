//! What the search learns from a turn.

use std::ops::Range;
use std::sync::Arc;

use super::archive::Discovery;
use super::command::{Command, hash};
use super::compose::Motive;
use super::facts::{Effect, State};
use super::novelty::Circumstances;
use super::observe::Observation;
use super::position::{Deed, Position, Trail};
use super::reading::{UNTITLED_ENDING, ending_in, is_question};
use super::{COMMANDS_TO_CONVINCE, MOMENTOUS, Search, WEIGHTY};
use crate::explore::findings::Goal;
use crate::explore::guide::Guide;
use crate::explore::rig::{Outcome, Turn};

/// What a turn came to.
#[derive(Default)]
pub struct Verdict {
    /// `None` if play cannot go on from there.
    pub position: Option<Position>,
    pub is_archived: bool,
    pub is_discovery: bool,
    pub has_changed: bool,
    pub has_rare_code: bool,
    /// It may have got the credit for what would have happened anyway.
    pub is_new_lead: bool,
    /// The parser did not find something that the command names.
    pub is_missed: bool,
    pub is_ending: bool,
    /// What the story invites for the first time.
    pub new_answers: Vec<String>,
    pub progress: f32,
}

/// What was new in a turn.
struct News {
    story_code: Vec<u32>,
    rare_code: Vec<u32>,
    has_library_code: bool,
    passages: Vec<usize>,
}

impl Search<'_> {
    pub(super) fn begin(&mut self, mut observation: Observation) -> Position {
        self.first_prompt = observation.scene.prompt;
        self.note_news(&observation, "", Motive::Plan);
        self.name_place(&mut observation);
        let position = Position {
            trail: Trail::start(),
            circumstances: Arc::new(self.circumstances(&Arc::default(), &observation)),
            signature: observation.scene.place,
            scene: Arc::new(observation.scene),
            state: Arc::default(),
            text: observation.turn.text.into(),
            is_over: false,
        };
        let place = Discovery::Place(position.scene.place);
        self.archive.add(place, 1.0, &position, 0.0);
        position
    }

    pub(super) fn record(
        &mut self,
        from: &Position,
        (command, line, motive): (&Command, String, Motive),
        mut observation: Observation,
    ) -> Verdict {
        let id = match motive {
            Motive::Given(number) => u64::MAX - number,
            _ => self.count_command(),
        };
        if !matches!(observation.turn.outcome, Outcome::Prompt) {
            observation.scene.place = from.scene.place;
        }
        let is_missed = self.note_attempt(from, command, motive, &line, &observation.turn.text);
        let news = self.note_news(&observation, &line, motive);
        let trail = from.trail.then(id, line);
        let is_ending = self.note_outcome(from, &trail, &observation);
        if !matches!(observation.turn.outcome, Outcome::Prompt) {
            if matches!(
                observation.turn.outcome,
                Outcome::Stuck | Outcome::Endless(_)
            ) {
                self.playbook.ban(command, from);
            }
            self.playbook.note_try(command, from, true, false);
            return Verdict {
                is_ending,
                ..Verdict::default()
            };
        }

        let mut state = from.state.clone();
        let has_moved = observation.scene.place != from.scene.place;
        let is_plot = !news.story_code.is_empty() && !has_moved;
        let effect = (self.facts).apply(&mut state, &observation.changes, motive, is_plot);
        self.name_place(&mut observation);
        let is_asking = observation.scene.prompt != from.scene.prompt;
        let has_verbs = !self.guide.verbs.forms.is_empty();
        let circumstances = self.circumstances(&state, &observation);
        let position = Position {
            trail,
            signature: hash((circumstances.signature(), self.question(&observation))),
            circumstances: Arc::new(circumstances),
            is_over: from.is_over || is_ending && has_verbs,
            scene: Arc::new(observation.scene),
            state,
            text: observation.turn.text.into(),
        };
        let mut verdict = Verdict {
            has_changed: has_moved || is_asking || !effect.set.is_empty(),
            has_rare_code: !news.rare_code.is_empty(),
            is_discovery: news
                .story_code
                .iter()
                .any(|code| news.rare_code.contains(code))
                || !news.passages.is_empty()
                || effect
                    .new
                    .iter()
                    .any(|it| effect.set.contains(it) && self.facts.worth(*it) >= WEIGHTY),
            progress: self.facts.gain(&from.state, &effect),
            is_missed,
            is_ending,
            ..Verdict::default()
        };
        if !position.is_over && is_question(&position.text) {
            verdict.new_answers = self.reading.new_answers(&position.text);
        }
        if !position.is_over {
            self.file(
                &position,
                &observation.story_code,
                &news,
                &effect,
                &mut verdict,
            );
        }
        if !from.is_over && motive != Motive::Wait {
            verdict.is_new_lead =
                self.learn(from, (command, motive), &position, news, effect, &verdict);
        }
        let is_talk = is_asking
            || motive == Motive::Reply && is_question(&from.text)
            || is_question(&position.text);
        if !has_moved && (verdict.has_changed || is_talk) {
            let progress = if is_talk { 0.5 } else { verdict.progress };
            position.trail.deed.get_or_init(|| Deed {
                command: command.clone(),
                place: from.scene.place,
                progress,
            });
        }
        verdict.position = Some(position);
        verdict
    }

    /// Says whether the parser missed a thing, in which case the command has not had its try.
    fn note_attempt(
        &mut self,
        from: &Position,
        command: &Command,
        motive: Motive,
        line: &str,
        reply: &str,
    ) -> bool {
        if let Motive::Probe(thing) = motive {
            self.absence.note_refusal(thing, line, reply);
        }
        let things: Vec<_> = command.things().collect();
        let is_missed = self.absence.note_reply(self.guide, &things, line, reply);
        if let Motive::Hook(key) = motive
            && !is_missed
        {
            let tries = self.playbook.hook_tries.entry(key).or_default();
            tries.note(&from.circumstances);
        }
        is_missed
    }

    fn circumstances(&self, state: &State, observation: &Observation) -> Circumstances {
        let mut circumstances = self.facts.circumstances(state, WEIGHTY);
        observation
            .scene
            .at_hand
            .iter()
            .for_each(|thing| circumstances.add((thing, "at hand")));
        circumstances.add(observation.scene.place);
        circumstances
    }

    /// A reply does different things after different questions.
    fn question<'b>(&self, observation: &'b Observation) -> Option<&'b str> {
        let text = observation.turn.text.as_str();
        let is_usual =
            self.understood.get(&observation.scene.prompt) >= Some(&COMMANDS_TO_CONVINCE);
        (!is_usual || is_question(text)).then_some(text)
    }

    fn note_news(&mut self, observation: &Observation, line: &str, motive: Motive) -> News {
        let (playbook, text) = (&mut self.playbook, &observation.turn.text);
        let (mut story_code, mut rare_code) = (Vec::new(), Vec::new());
        for code in &observation.story_code {
            story_code.extend(playbook.reach(code).then_some(code.start));
            rare_code.extend(
                playbook
                    .count_run(self.image, code, motive == Motive::Wait)
                    .then_some(code.start),
            );
        }
        let library_code = observation.library_code.iter();
        let place = observation.scene.place;
        let site = self.atlas.site(place);
        let (passages, named) =
            self.reading
                .read(self.guide, (hash((place, text)), text), line, site);
        named
            .into_iter()
            .for_each(|thing| self.absence.forget(thing));
        News {
            story_code,
            rare_code,
            has_library_code: library_code.filter(|code| playbook.reach(code)).count() > 0,
            passages,
        }
    }

    /// Says whether the story has reached an ending.
    fn note_outcome(&mut self, from: &Position, trail: &Trail, observation: &Observation) -> bool {
        let prompt = observation.scene.prompt;
        // HELP, typed at a question, also mentions RESTART and leads to another prompt.
        let is_for_commands = self.understood.get(&prompt) >= Some(&COMMANDS_TO_CONVINCE)
            || prompt == self.first_prompt && !self.guide.verbs.forms.is_empty();
        let is_new_prompt = prompt != from.scene.prompt && !is_for_commands;
        // That is QUIT, in a language other than English.
        let has_quit = matches!(observation.turn.outcome, Outcome::Finished)
            && observation.story_code.is_empty()
            && !observation.turn.text.contains("***");
        let goal = goal_of(self.guide, &observation.turn, is_new_prompt).filter(|_| !has_quit);
        let is_ending = matches!(goal, Some(Goal::Ending(_)));
        let outcome = &observation.turn.outcome;
        let is_repeat = match outcome {
            Outcome::Endless(failure) => self.findings.has_loop_by_another_way(self.guide, failure),
            _ => is_ending && from.is_over,
        };
        if let Some(goal) = goal.filter(|_| !is_repeat) {
            self.findings
                .note(goal, outcome, trail.length, || trail.lines());
        }
        is_ending
    }

    fn name_place(&mut self, observation: &mut Observation) {
        let place = observation.scene.place;
        let object = u32::try_from(place).ok();
        let thing = object.and_then(|object| self.guide.things.by_object.get(&object));
        let phrase = thing.map(|&thing| &*self.guide.things.all[thing].phrase);
        let site = self.atlas.site(place);
        if site.name.is_none() || site.name.as_deref() == phrase {
            let status_line = Some(std::mem::take(&mut observation.status_line));
            site.name = (object.and_then(|object| self.guide.rooms.get(&object).cloned()))
                .or(status_line.filter(|line| !line.is_empty()))
                .or(phrase.map(Into::into));
        }
    }

    /// Puts the position in the archive, for what it has found or has found a better way to.
    fn file(
        &mut self,
        position: &Position,
        story_code: &[Range<u32>],
        news: &News,
        effect: &Effect,
        verdict: &mut Verdict,
    ) {
        let merit = self.archive.merit(position, &self.facts);
        let archive = &mut self.archive;
        let place = Discovery::Place(position.scene.place);
        let code = news
            .story_code
            .last()
            .map(|&offset| Discovery::Code(offset));
        let passage = news.passages.first().map(|&it| Discovery::Passage(it));
        let facts = effect.new.iter().map(|&it| (it, self.facts.interest(it)));
        let fact = facts.max_by(|a, b| a.1.total_cmp(&b.1));
        let interest = if verdict.has_changed { 1.0 } else { 0.1 };
        let discoveries = [
            (!archive.has(place)).then_some((place, 3.0)),
            code.map(|code| (code, interest)),
            passage
                .filter(|_| code.is_none())
                .map(|it| (it, interest / 3.0)),
            fact.map(|(finding, interest)| (Discovery::Fact(finding), interest)),
        ];
        for (discovery, interest) in discoveries.into_iter().flatten() {
            archive.add(discovery, interest, position, merit);
            verdict.is_archived = true;
        }
        let code = story_code.iter().map(|code| Discovery::Code(code.start));
        let facts = effect.set.iter().map(|&finding| Discovery::Fact(finding));
        for discovery in code.chain(facts).chain([place]) {
            verdict.is_archived |= archive.improve(discovery, position, merit);
        }
    }

    /// Notes what the command is good for, and says whether that makes a new lead.
    fn learn(
        &mut self,
        from: &Position,
        (command, motive): (&Command, Motive),
        to: &Position,
        news: News,
        effect: Effect,
        verdict: &Verdict,
    ) -> bool {
        let place = from.scene.place;
        let has_moved = to.scene.place != place;
        self.atlas.note(place, command, to.scene.place);
        if has_moved {
            let site = self.atlas.site(to.scene.place);
            site.arrivals
                .note(&self.facts.circumstances(&to.state, MOMENTOUS));
            site.things.clone_from(&to.scene.at_hand);
            site.things
                .retain(|thing| !to.scene.carried.contains(thing));
        }
        let is_futile = !verdict.has_changed && !verdict.has_rare_code || to.is_over;
        self.playbook
            .note_try(command, from, is_futile, verdict.is_missed);
        if motive == Motive::Gain {
            self.playbook
                .note_errand(command, from, verdict.progress >= WEIGHTY);
        }
        if verdict.is_missed {
            return false;
        }
        let mut gains = effect.set;
        gains.retain(|&gain| {
            !to.is_over
                && verdict.progress >= WEIGHTY
                && self.facts.worth(gain) >= if has_moved { 0.5 } else { WEIGHTY }
        });
        if let Some(form) = command.form {
            let is_understood = news.has_library_code || !news.story_code.is_empty();
            *self.understood.entry(from.scene.prompt).or_default() += u32::from(is_understood);
            if matches!(motive, Motive::Blind | Motive::Hook(_)) {
                let reward = f32::from(verdict.is_discovery) + verdict.progress.clamp(0.0, 0.5);
                self.playbook.note_yield(form, reward);
            }
        }
        (self.playbook).note_lead(
            command,
            from,
            news.rare_code,
            gains,
            !news.passages.is_empty(),
        )
    }
}

/// What a turn has reached that is worth reporting. A banner alone may only open a chapter, but
/// after an ending the story asks something else than before.
pub fn goal_of(guide: &Guide, turn: &Turn, is_new_prompt: bool) -> Option<Goal> {
    match &turn.outcome {
        Outcome::Failed(failure) => Some(Goal::error(guide, failure)),
        Outcome::Endless(failure) => Some(Goal::endless(guide, failure)),
        Outcome::Finished => {
            let title = ending_in(&turn.text).unwrap_or_else(|| UNTITLED_ENDING.into());
            Some(Goal::Ending(title))
        }
        Outcome::Prompt if is_new_prompt => ending_in(&turn.text).map(Goal::Ending),
        Outcome::Prompt | Outcome::Stuck => None,
    }
}
