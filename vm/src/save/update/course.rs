//! Deciding whether a replay on another build kept the game's course, or only its wording changed.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::history::Digest;

/// With no digests in the log, more differing turns than one in this many mean another course.
const MAX_DIFFERING_TURN_RATIO: usize = 4;
const MIN_DISTINCT_DIFFERENCES: usize = 3;
const MIN_TURNS_WITH_FEWER_EFFECTS: usize = 3;

/// The result of a turn in one build.
#[derive(Clone, Copy)]
pub struct TurnResult {
    pub text_hash: u32,
    pub digest: Option<Digest>,
}

/// One turn's results in both builds.
pub struct Comparison {
    pub old: TurnResult,
    pub new: TurnResult,
    /// The turn is the opening of the game, whose text nearly every update changes.
    pub is_opening: bool,
    /// The new build had no prompt for the turn's line.
    pub is_skipped: bool,
    /// For a log of format 1, what `suggests_other_outcome` says of the two texts.
    pub has_unrelated_text: bool,
}

impl Comparison {
    pub fn has_different_text(&self) -> bool {
        self.old.text_hash != self.new.text_hash
    }

    /// Whether the new build reads differently, and also omits changes that the old one made.
    pub fn loses_effects(&self) -> bool {
        self.has_different_text() && self.has_fewer_effects()
    }

    fn has_fewer_effects(&self) -> bool {
        let effects = self
            .get_digests()
            .and_then(|(old, new)| old.effects.zip(new.effects));
        effects.is_some_and(|(old, new)| !new.covers(&old))
    }

    fn get_digests(&self) -> Option<(Digest, Digest)> {
        self.old.digest.zip(self.new.digest)
    }

    fn get_text_hashes(&self) -> (u32, u32) {
        (self.old.text_hash, self.new.text_hash)
    }

    fn has_different_numbers(&self) -> bool {
        (self.get_digests()).is_some_and(|(old, new)| old.text_numbers != new.text_numbers)
    }

    fn has_different_status_numbers(&self) -> bool {
        (self.get_digests()).is_some_and(|(old, new)| old.status_numbers != new.status_numbers)
    }

    /// Whether the turn is evidence that the two games are in step.
    fn agrees(&self) -> bool {
        let has_evidence = self.old.digest.is_some_and(|old| {
            old.text_numbers != 0 || old.effects.is_some_and(|effects| !effects.is_empty())
        });
        self.is_opening
            || !self.has_different_text()
            || has_evidence && !self.has_different_numbers()
    }
}

/// The index of the turn at which the new build left the old one's course.
pub fn find_divergence(turns: &[Comparison]) -> Option<usize> {
    let candidates = [
        (turns.iter()).position(|turn| turn.is_skipped || !turn.is_opening && turn.loses_effects()),
        find_status_words_conflict(turns),
        find_status_numbers_divergence(turns),
        find_final_disagreement(turns),
        find_stopped_activity(turns),
        find_frequent_differences(turns),
        find_unrelated_text(turns),
    ];
    candidates.into_iter().flatten().min()
}

/// A reworded room name maps one to one to the old name. Being in another room does not.
fn find_status_words_conflict(turns: &[Comparison]) -> Option<usize> {
    let (mut new_by_old, mut old_by_new) = (FxHashMap::default(), FxHashMap::default());
    turns.iter().position(|turn| {
        turn.get_digests().is_some_and(|(old, new)| {
            let (old, new) = (old.status_words, new.status_words);
            let conflicts = *new_by_old.entry(old).or_insert(new) != new
                || *old_by_new.entry(new).or_insert(old) != old;
            conflicts && turn.has_different_text()
        })
    })
}

/// A score or a turn count that once agreed, and differs from some turn to the end.
fn find_status_numbers_divergence(turns: &[Comparison]) -> Option<usize> {
    turns
        .last()
        .filter(|turn| turn.has_different_status_numbers())?;
    let last_equal = turns
        .iter()
        .rposition(|turn| !turn.has_different_status_numbers())?;
    let turn = &turns[last_equal];
    match turn.old.digest {
        Some(digest) => (digest.status_numbers != 0 || !turn.is_opening).then_some(last_equal + 1),
        // The numbers are known for the latest turns only.
        None => turns
            .iter()
            .position(|turn| !turn.is_opening && turn.has_different_text()),
    }
}

/// The last turns differ, and nothing shows that the games are still in step.
fn find_final_disagreement(turns: &[Comparison]) -> Option<usize> {
    let start = turns
        .iter()
        .rposition(Comparison::agrees)
        .map_or(0, |index| index + 1);
    let (earlier, latest) = turns.split_at(start);
    // A difference after which the turns agreed again is one of wording wherever it recurs.
    let harmless = FxHashSet::from_iter(earlier.iter().map(Comparison::get_text_hashes));
    let is_new = |turn: &&Comparison| !harmless.contains(&turn.get_text_hashes());
    let distinct = FxHashSet::from_iter(
        latest
            .iter()
            .filter(is_new)
            .map(Comparison::get_text_hashes),
    );
    let is_suspect = |turn: &Comparison| turn.has_different_numbers() || turn.old.digest.is_none();
    (distinct.len() >= MIN_DISTINCT_DIFFERENCES || latest.iter().filter(is_new).any(is_suspect))
        .then_some(start)
}

/// Something that changed in every turn, such as a burning candle, has stopped out of sight.
fn find_stopped_activity(turns: &[Comparison]) -> Option<usize> {
    // The last turn may be one in which no time passes, such as SAVE.
    let (last, earlier) = turns.split_last()?;
    let turns = if last.has_fewer_effects() {
        turns
    } else {
        earlier
    };
    let last_complete = turns.iter().rposition(|turn| !turn.has_fewer_effects())?;
    let is_lasting = turns.len() - last_complete > MIN_TURNS_WITH_FEWER_EFFECTS;
    // An activity that the new build never had is one that the update has removed.
    let has_effects = |digest: Digest| digest.effects.is_some_and(|effects| !effects.is_empty());
    let was_active = turns[last_complete].old.digest.is_some_and(has_effects);
    (is_lasting && was_active && !turns[last_complete].is_opening).then_some(last_complete + 1)
}

/// For a log of format 1, in which a turn's text is the only evidence.
fn find_frequent_differences(turns: &[Comparison]) -> Option<usize> {
    let lacks_effects =
        |turn: &&Comparison| turn.old.digest.is_none_or(|old| old.effects.is_none());
    let is_unexplained = |turn: &Comparison| lacks_effects(&turn) && !turn.agrees();
    let first = turns.iter().position(is_unexplained)?;
    let differences = turns[first..].iter().filter(|turn| is_unexplained(turn));
    let distinct = FxHashSet::from_iter(differences.map(Comparison::get_text_hashes));
    let turn_count = turns[first..].iter().filter(lacks_effects).count();
    (distinct.len() >= MIN_DISTINCT_DIFFERENCES
        && distinct.len() * MAX_DIFFERING_TURN_RATIO > turn_count)
        .then_some(first)
}

/// For a log of format 1: a turn has another result, and later turns show its consequences.
fn find_unrelated_text(turns: &[Comparison]) -> Option<usize> {
    let first = (turns.iter()).position(|turn| turn.has_unrelated_text && !turn.agrees())?;
    let differences = turns[first..].iter().filter(|turn| !turn.agrees());
    let distinct = FxHashSet::from_iter(differences.map(Comparison::get_text_hashes));
    (distinct.len() >= MIN_DISTINCT_DIFFERENCES).then_some(first)
}

/// Whether the lines that differ share no word, or the parser announces a new choice, such as
/// "(the red key)", with another result.
pub fn suggests_other_outcome(old_text: &str, new_text: &str) -> bool {
    let [(old_notes, old_lines), (new_notes, new_lines)] = [old_text, new_text].map(|text| {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        lines.partition::<Vec<_>, _>(|line| line.starts_with('('))
    });
    let pairs = [(&old_lines, &new_lines), (&new_lines, &old_lines)];
    let [old_words, new_words] = pairs.map(|(own_lines, other_lines)| {
        let other_lines = FxHashSet::from_iter(other_lines);
        let lines = own_lines.iter().filter(|line| !other_lines.contains(line));
        let words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric()));
        FxHashSet::from_iter(words.filter(|word| !word.is_empty()))
    });
    let is_replaced = !old_words.is_empty() && !new_words.is_empty();
    new_notes.len() > old_notes.len() && old_lines != new_lines
        || is_replaced && old_words.is_disjoint(&new_words)
}
