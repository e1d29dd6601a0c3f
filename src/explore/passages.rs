//! The story's texts, and knowing one again in what the story has shown.
//!
//! Libraries filter and reword text on its way out, so a passage is known by a few words in a row
//! that no markup or parameter touches: those that the fewest other passages have too.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::authored::Authored;

const SHORTEST_ANCHOR: usize = 2;
const LONGEST_ANCHOR: usize = 5;

/// How many words of a passage must match to find it in the source.
const SOURCE_MATCH: usize = 10;

const CHARACTERS_QUOTED: usize = 70;

#[derive(Default)]
pub struct Passages {
    /// In the order of the source, if there is one.
    pub all: Vec<Passage>,
    by_anchor: FxHashMap<u64, Vec<usize>>,
}

pub struct Passage {
    pub text: String,
    /// An index into the author's files, and a line.
    pub source: Option<(usize, u32)>,
    anchor: u64,
}

impl Passage {
    /// Where it is, and how it starts.
    pub fn describe(&self, authored: &Authored) -> String {
        let text = self.text.replace(char::is_control, " ");
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut start: String = text.chars().take(CHARACTERS_QUOTED).collect();
        start += if start.len() < text.len() { "..." } else { "" };
        match self.source {
            Some((file, line)) => format!("{}:{line}: {start}", authored.file_name(file)),
            None => start,
        }
    }
}

impl Passages {
    /// `texts` has every text of the image, and says of each whether it seems to be the story's.
    /// The source knows better, if there is one.
    pub fn new(texts: BTreeSet<(String, bool)>, authored: &Authored) -> Self {
        let texts: Vec<_> = (texts.into_iter())
            .map(|(text, is_own)| (plain_runs(&text), text, is_own))
            .collect();
        let mut uses = FxHashMap::<u64, usize>::default();
        for anchor in texts.iter().flat_map(|(runs, ..)| anchors(runs)) {
            *uses.entry(anchor).or_default() += 1;
        }
        let index = SourceIndex::new(authored);
        let passage = |(runs, text, is_own): (Vec<Vec<u64>>, String, bool)| {
            let anchor = anchors(&runs).min_by_key(|anchor| uses[anchor])?;
            let longest = runs.iter().max_by_key(|run| run.len())?;
            // A few words of a library's may well be in the story's source too.
            let source = index
                .find(longest)
                .filter(|_| is_own || longest.len() > LONGEST_ANCHOR);
            (source.is_some() || is_own && authored.files.is_empty()).then_some(Passage {
                text,
                source,
                anchor,
            })
        };
        let mut all: Vec<_> = texts.into_iter().filter_map(passage).collect();
        all.sort_by_key(|passage| passage.source);
        all.dedup_by(|a, b| a.text == b.text);
        let mut by_anchor = FxHashMap::<_, Vec<_>>::default();
        for (number, passage) in all.iter().enumerate() {
            by_anchor.entry(passage.anchor).or_default().push(number);
        }
        Self { all, by_anchor }
    }

    /// The passages that appear in some output.
    pub fn shown_in(&self, output: &str) -> Vec<usize> {
        let words: Vec<_> = words(output).map(word_hash).collect();
        let runs = (SHORTEST_ANCHOR..=LONGEST_ANCHOR).flat_map(|length| words.windows(length));
        let found = runs.filter_map(|run| self.by_anchor.get(&FxBuildHasher.hash_one(run)));
        found.flatten().copied().collect()
    }
}

pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

fn word_hash(word: &str) -> u64 {
    FxBuildHasher.hash_one(word.to_lowercase())
}

/// The longest that the text allows.
fn anchors(runs: &[Vec<u64>]) -> impl Iterator<Item = u64> {
    let longest = runs.iter().map(Vec::len).max().unwrap_or(0);
    let length = longest.clamp(SHORTEST_ANCHOR, LONGEST_ANCHOR);
    let windows = runs.iter().flat_map(move |run| run.windows(length));
    windows.map(|window| FxBuildHasher.hash_one(window))
}

/// The words between tags, parameters and entities, without those that may be only part of a word.
fn plain_runs(text: &str) -> Vec<Vec<u64>> {
    let mut runs = Vec::new();
    let (mut rest, mut may_be_joined) = (text, text.starts_with(char::is_lowercase));
    while !rest.is_empty() {
        let (plain, marked) = rest.split_at(rest.find(['<', '{', '&', '[']).unwrap_or(rest.len()));
        let mut run: Vec<_> = words(plain).map(word_hash).collect();
        if plain.ends_with(char::is_alphanumeric) && !marked.starts_with('<') {
            run.pop();
        }
        if plain.starts_with(char::is_alphanumeric) && may_be_joined && !run.is_empty() {
            run.remove(0);
        }
        runs.push(run);
        let closers: &[char] = match marked.chars().next() {
            Some('<') => &['>'],
            Some('{') => &['}'],
            Some('[') => &[']'],
            _ => &[';', ' '],
        };
        may_be_joined = !marked.starts_with('<');
        rest = marked.split_once(closers).map_or("", |(_, after)| after);
    }
    runs
}

/// The words of the author's files.
#[derive(Default)]
struct SourceIndex {
    words: Vec<u64>,
    /// The file and line of each.
    places: Vec<(usize, u32)>,
    by_pair: FxHashMap<[u64; 2], Vec<usize>>,
}

impl SourceIndex {
    fn new(authored: &Authored) -> Self {
        let mut index = Self::default();
        for (file, source) in authored.files.iter().enumerate() {
            for (line, text) in (source.line_of(source.base)..).zip(source.text.lines()) {
                if ["//", "/*", "* "]
                    .iter()
                    .any(|mark| text.trim_start().starts_with(mark))
                {
                    continue;
                }
                let escapes = ["\\n", "\\b", "\\t", "\\v"].iter();
                let text = escapes.fold(text.to_owned(), |text, escape| text.replace(escape, " "));
                index.words.extend(words(&text).map(word_hash));
                index.places.resize(index.words.len(), (file, line));
            }
        }
        for (start, &pair) in index.words.array_windows().enumerate() {
            index.by_pair.entry(pair).or_default().push(start);
        }
        index
    }

    fn find(&self, run: &[u64]) -> Option<(usize, u32)> {
        let run = &run[..run.len().min(SOURCE_MATCH)];
        let mut starts = self.by_pair.get(run.first_chunk()?)?.iter();
        let &start = starts.find(|&&start| self.words[start..].starts_with(run))?;
        Some(self.places[start])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_passage_is_known_through_its_markup_and_parameters() {
        let texts = [
            "{The subj dobj} creak{s/ed} and <i>then</i> falls quite apart. ",
            "It is a plain old wooden box, and it is open.",
            "It is a plain old wooden box, and it is shut.",
        ];
        let nothing = Authored::default();
        let passages = Passages::new(texts.map(|text| (text.into(), true)).into(), &nothing);
        let shown = |output| -> Vec<_> {
            let numbers = passages.shown_in(output).into_iter();
            numbers.map(|number| &passages.all[number].text).collect()
        };
        assert_eq!(
            shown("The hut creaks and then falls\nquite apart."),
            [texts[0]]
        );
        assert_eq!(shown(texts[2]), [texts[2]]);
    }
}
