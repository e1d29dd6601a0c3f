//! What the story's text tells a player: its words, its questions and its endings.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::atlas::Site;
use super::command::hash;
use crate::explore::guide::{Guide, ThingId, is_about_the_game};
use crate::explore::passages::words;

/// Questions and menus come at the end of a turn's text.
const TAIL_LINES: usize = 16;

const MOST_WORDS_IN_REPLY: usize = 10;
const MOST_NUMBERS: usize = 64;

#[derive(Default)]
pub struct Reading {
    texts: FxHashSet<u64>,
    answers: FxHashSet<u64>,
    shown: FxHashSet<String>,
    /// Those that the dictionary knows.
    pub words: Vec<Arc<str>>,
    pub numbers: Vec<Arc<str>>,
    pub things: Vec<ThingId>,
    is_thing_shown: FxHashSet<ThingId>,
    /// One text has had every word of its name.
    is_thing_named: FxHashSet<ThingId>,
    pub passages: FxHashSet<usize>,
}

impl Reading {
    /// Gives the passages that have not been shown before, and the things that a new text names.
    /// `key` tells this text in this place from others. A parser repeats what it was given, so the
    /// words of `line` count for nothing.
    pub fn read(
        &mut self,
        guide: &Guide,
        (key, text): (u64, &str),
        line: &str,
        site: &mut Site,
    ) -> (Vec<usize>, Vec<ThingId>) {
        if !self.texts.insert(key) {
            return Default::default();
        }
        let lower = text.to_lowercase();
        for word in words(&lower).filter(|&word| !line.contains(word)) {
            let is_known = guide.things.vocabulary.contains(word);
            if is_known && !site.words.iter().any(|known| **known == *word) {
                site.words.push(word.into());
            }
            if self.shown.contains(word) {
                continue;
            }
            self.shown.insert(word.into());
            self.words.extend(is_known.then(|| word.into()));
            // Scores and turn counts would crowd out the rest, so each length has its own room.
            let alike = self.numbers.iter().filter(|it| it.len() == word.len());
            if word.bytes().all(|byte| byte.is_ascii_digit()) && alike.count() < MOST_NUMBERS / 4 {
                self.numbers.push(word.into());
            }
            for &thing in guide.things.by_word.get(word).into_iter().flatten() {
                self.things
                    .extend(self.is_thing_shown.insert(thing).then_some(thing));
            }
        }
        let all: FxHashSet<_> = words(&lower).filter(|&word| !line.contains(word)).collect();
        let mentioned = all
            .iter()
            .filter_map(|&word| guide.things.by_word.get(word));
        let is_named =
            |thing: &&ThingId| words(&guide.things.all[**thing].phrase).all(|it| all.contains(it));
        let named: Vec<_> = mentioned.flatten().filter(is_named).copied().collect();
        self.is_thing_named.extend(&named);
        let mut passages = guide.passages.shown_in(text);
        passages.retain(|&passage| self.passages.insert(passage));
        (passages, named)
    }

    /// The answers that the story has not invited before. An item of a menu may change its number.
    pub fn new_answers(&mut self, text: &str) -> Vec<String> {
        let mut answers = answers(text);
        answers.retain(|(answer, meaning)| {
            self.answers.insert(hash((
                (answer.len() > 1 || meaning.is_empty()).then_some(answer),
                meaning,
            )))
        });
        answers.into_iter().map(|(answer, _)| answer).collect()
    }

    pub fn has_shown(&self, phrase: &str) -> bool {
        phrase.split(' ').all(|word| self.shown.contains(word))
    }

    pub fn has_named_thing(&self, thing: ThingId) -> bool {
        self.is_thing_named.contains(&thing)
    }

    pub fn has_shown_thing(&self, thing: ThingId) -> bool {
        self.is_thing_shown.contains(&thing)
    }
}

fn tail(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().rev().map(|line| line.trim_matches([' ', '>']));
    lines.filter(|line| !line.is_empty()).take(TAIL_LINES)
}

pub fn is_question(text: &str) -> bool {
    let last = tail(text).next().unwrap_or_default();
    menu_item(last).is_some() || asks_yes_or_no(last) || offers_alternatives(last)
}

/// A parser that asks "What do you want to open?" has been given half a command, and no more.
fn asks_yes_or_no(line: &str) -> bool {
    let is_open = ["What ", "Which ", "Who", "Where ", "How "]
        .iter()
        .any(|it| line.starts_with(it));
    let end = line.trim_end_matches(['"', '”', '\'', '’', ')', ']']);
    !is_open && (end.ends_with('?') || line.contains("? ("))
}

/// "Which key, the brass key or the iron key?", and "(You could apologise, or ask why.)"
fn offers_alternatives(line: &str) -> bool {
    let is_aside =
        line.starts_with(['(', '[']) && line.matches(' ').count() > 2 && !line.contains(". ");
    is_aside || line.starts_with("You could ") || line.ends_with('?') && line.contains(',')
}

/// The lines that a menu or a question at the end of the text invites, each with what it stands for.
pub fn answers(text: &str) -> Vec<(String, &str)> {
    let menu = tail(text).filter_map(menu_item);
    let mut answers: Vec<_> = menu.map(|(label, item)| (label.into(), item)).collect();
    for line in tail(text).take(2) {
        if asks_yes_or_no(line) {
            answers.extend(["yes", "no"].map(|answer| (answer.into(), line)));
        }
        if offers_alternatives(line) {
            answers.extend(alternatives(line).into_iter().map(|answer| (answer, "")));
        }
    }
    answers.retain(|(answer, _)| !is_about_the_game(answer));
    answers
}

/// The answers, and the commands that the text hints at.
pub fn invited_replies(text: &str) -> Vec<String> {
    let hints = capitalised_phrases(text).into_iter();
    let answers = answers(text).into_iter().map(|(answer, _)| answer);
    answers
        .chain(hints.filter(|it| !is_about_the_game(it)))
        .collect()
}

/// The label and the rest of "2. Ask why", or of "(b) Leave".
fn menu_item(line: &str) -> Option<(&str, &str)> {
    let (label, item) = line
        .trim_start_matches(['(', '['])
        .split_once(['.', ')', ']', ':'])?;
    let is_number = label.len() <= 2 && label.parse::<u8>().is_ok();
    let is_letter = label.len() == 1 && label.starts_with(char::is_alphabetic);
    (is_number || is_letter).then_some((label, item))
}

/// Each clause, also without its first one or two words, which may only lead up to it.
fn alternatives(line: &str) -> Vec<String> {
    let line = line.to_lowercase().replace(" or ", ",");
    let mut found = Vec::new();
    for clause in line.split([',', ';', ':', '.', '?', '(', ')', '[', ']']) {
        let words: Vec<_> = clause.split_whitespace().collect();
        let starts = (0..words.len().min(3)).filter(|_| words.len() <= MOST_WORDS_IN_REPLY);
        found.extend(starts.map(|start| words[start..].join(" ")));
    }
    found
}

/// Stories print commands in capitals.
fn capitalised_phrases(text: &str) -> Vec<String> {
    let is_capitals = |word: &&str| word.len() > 1 && word.chars().all(char::is_uppercase);
    let mut found = Vec::new();
    for clause in text.split(|c: char| !c.is_alphanumeric() && c != ' ') {
        let words: Vec<_> = clause.split_whitespace().collect();
        let runs = words.split(|word| !is_capitals(word));
        let runs = runs.filter(|run| (1..=MOST_WORDS_IN_REPLY).contains(&run.len()));
        found.extend(runs.map(|run| run.join(" ").to_lowercase()));
    }
    found
}

/// The title of the ending that a text announces: the libraries put one between asterisks, if there
/// is one, and then offer to restart or quit.
pub fn ending_in(text: &str) -> Option<String> {
    let banner = text
        .rsplit("***")
        .nth(1)
        .filter(|_| text.matches("***").count() > 1);
    let title = banner.map(|title| title.split_whitespace().collect::<Vec<_>>().join(" "));
    let offers = |word| tail(text).take(2).any(|line| line.contains(word));
    title
        .filter(|title| words(title).next().is_some())
        .or_else(|| (offers("RESTART") && offers("QUIT")).then(|| UNTITLED_ENDING.into()))
}

pub const UNTITLED_ENDING: &str = "An ending without a title";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn menus_questions_and_hints_invite_replies() {
        let invites = |text, reply: &str| invited_replies(text).contains(&reply.into());
        assert!(invites("She waits.\n1. Ask why\n2. Leave\n>", "2"));
        assert!(invites("Do you dare? (Y is affirmative) >", "yes"));
        assert!(invites(
            "Which key, the brass key or the iron key?\n>",
            "the iron key"
        ));
        assert!(invites(
            "Hm.\n(You could apologise, or ask why.)\n>",
            "apologise"
        ));
        assert!(invites(
            "You can see your FULL SCORE, or QUIT.",
            "full score"
        ));
        assert!(!invites("You can see your FULL SCORE, or QUIT.", "quit"));
    }
}
