//! When a typed word counts as a word of the dictionary.

use crate::unicode;

const MATCHED: u32 = 1;
const CASE_FOLDED: u32 = 2;
const TRUNCATED: u32 = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comparator {
    /// How many characters must be typed of a longer word; zero if all.
    pub truncation: usize,
    pub case_sensitive: bool,
    /// Sorted by character, one for each.
    pub(crate) equivalences: Vec<Equivalence>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Equivalence {
    pub character: char,
    /// What may be typed in its place.
    pub input: String,
    pub upper_case_flags: u32,
    pub lower_case_flags: u32,
}

/// Where a word is filed. Words that can match have the same filing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Filing {
    /// The hash that stories see, which decides the order of a dictionary.
    pub hash: u32,
    /// A far better hash, to pass over the other words of a chain quickly.
    pub check: u32,
}

impl Filing {
    /// For a dictionary with no comparator.
    pub fn exact(word: &str) -> Self {
        Self::of(word.bytes().map(u32::from))
    }

    fn of(units: impl Iterator<Item = u32>) -> Self {
        units.fold(Self::default(), Self::and)
    }

    fn and(self, unit: u32) -> Self {
        Self {
            hash: (self.hash + unit) & 0xFFFF,
            check: (self.check ^ unit).wrapping_mul(0x0100_0193),
        }
    }
}

impl Comparator {
    /// Of two equivalences for one character, the later holds.
    pub fn new(
        truncation: usize,
        case_sensitive: bool,
        mut equivalences: Vec<Equivalence>,
    ) -> Self {
        equivalences.reverse();
        equivalences.sort_by_key(|equivalence| equivalence.character);
        equivalences.dedup_by_key(|equivalence| equivalence.character);
        Self {
            truncation,
            case_sensitive,
            equivalences,
        }
    }

    pub fn equivalences(&self) -> &[Equivalence] {
        &self.equivalences
    }

    #[inline]
    fn equivalence(&self, c: char) -> Option<&Equivalence> {
        if c < self.equivalences.first()?.character {
            return None;
        }
        let found = self
            .equivalences
            .binary_search_by_key(&c, |known| known.character);
        found.ok().map(|index| &self.equivalences[index])
    }

    pub fn filing(&self, word: &str) -> Filing {
        let mut filing = Filing::default();
        let mut room = if self.truncation == 0 {
            usize::MAX
        } else {
            self.truncation
        };
        let mut add = |c: char| {
            if room > 0 {
                room -= 1;
                filing = filing.and(c.into());
            }
        };
        let mut add_folded = |c: char| match c {
            _ if self.case_sensitive => add(c),
            _ if c.is_ascii() => add(c.to_ascii_lowercase()),
            _ => unicode::fold(c).for_each(&mut add),
        };
        for c in word.chars() {
            let may_fold = !self.case_sensitive && !c.is_ascii_lowercase();
            let other_case = || self.equivalence(may_fold.then(|| unicode::fold_single(c))?);
            match self.equivalence(c).or_else(other_case) {
                Some(equivalence) => equivalence.input.chars().for_each(&mut add_folded),
                None => add_folded(c),
            }
        }
        filing
    }

    /// The result flags, which are zero if `input` does not match `word`.
    #[inline]
    pub fn match_flags(&self, input: &str, word: &str) -> u32 {
        // Nearly every comparison in a grammar ends at the first letter.
        if let (Some(typed), Some(&known)) = (input.as_bytes().first(), word.as_bytes().first())
            && (typed | known).is_ascii()
            && !typed.eq_ignore_ascii_case(&known)
            && self.equivalence(known.into()).is_none()
        {
            return 0;
        }
        self.compare(input, word).unwrap_or(0)
    }

    fn compare(&self, input: &str, mut word: &str) -> Option<u32> {
        let mut flags = MATCHED;
        let mut rest = input;
        while let Some(typed) = rest.chars().next() {
            let known = word.chars().next()?;
            let (typed_length, known_length, more_flags) = match self.match_character(rest, known) {
                Some((length, flags)) => (length, known.len_utf8(), flags),
                // One typed character can stand for several, as ß does for ss.
                None if !self.case_sensitive && unicode::fold_common(typed).is_none() => {
                    let folded: String = unicode::fold(typed).collect();
                    (
                        typed.len_utf8(),
                        unicode::folded_prefix(word, &folded)?,
                        CASE_FOLDED,
                    )
                }
                None => return None,
            };
            (rest, word) = (&rest[typed_length..], &word[known_length..]);
            flags |= more_flags;
        }
        match word.is_empty() {
            true => Some(flags),
            false => self
                .may_shorten_to(input.chars().count())
                .then_some(flags | TRUNCATED),
        }
    }

    pub fn may_shorten_to(&self, characters: usize) -> bool {
        self.truncation != 0 && characters >= self.truncation
    }

    /// How many bytes at the start of `input` stand for `known`, and with what flags.
    #[inline]
    pub fn match_character(&self, input: &str, known: char) -> Option<(usize, u32)> {
        let typed = input.chars().next()?;
        if typed == known {
            return Some((known.len_utf8(), 0));
        }
        if let (Some(typed), Some(folded)) =
            (unicode::fold_common(typed), unicode::fold_common(known))
        {
            if !self.case_sensitive && typed == folded {
                return Some((known.len_utf8(), CASE_FOLDED));
            }
        } else if let Some(length) = self.match_other_case(input, known.encode_utf8(&mut [0; 4])) {
            return Some((length, CASE_FOLDED));
        }
        self.match_equivalent(input, self.equivalence(known)?)
    }

    fn match_equivalent(&self, input: &str, equivalence: &Equivalence) -> Option<(usize, u32)> {
        let flags = match input.starts_with(unicode::is_upper) {
            true => equivalence.upper_case_flags,
            false => equivalence.lower_case_flags,
        };
        // Where it may, the reference reports a fold for any mapping to unlike letters, such as `ae`.
        let is_uniform = || equivalence.input.chars().all(|c| input.starts_with(c));
        match input.starts_with(&equivalence.input) && (self.case_sensitive || is_uniform()) {
            true => Some((equivalence.input.len(), flags)),
            false => Some((
                self.match_other_case(input, &equivalence.input)?,
                flags | CASE_FOLDED,
            )),
        }
    }

    fn match_other_case(&self, input: &str, known: &str) -> Option<usize> {
        match (input.as_bytes(), known.as_bytes()) {
            _ if self.case_sensitive => None,
            ([typed, ..], [only]) if typed.is_ascii() => {
                typed.eq_ignore_ascii_case(only).then_some(1)
            }
            _ => unicode::folded_prefix(input, &unicode::to_folded(known)),
        }
    }
}
