//! Sets of characters, and of the bytes that can begin them.

use crate::unicode;

/// Stands for the end of the text in a [`ByteSet`]. UTF-8 never uses this byte.
pub(super) const END: u8 = 0xFF;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct ByteSet([u64; 4]);

impl ByteSet {
    /// The first byte of every character beyond ASCII.
    pub const NON_ASCII: Self = Self([0, 0, 0, u64::MAX >> 1]);
    /// Whatever can follow a character boundary.
    pub const ANY: Self = Self([u64::MAX, u64::MAX, 0, u64::MAX]);

    pub fn of(byte: u8) -> Self {
        let mut set = Self::default();
        set.insert(byte);
        set
    }

    pub fn insert(&mut self, byte: u8) {
        self.0[usize::from(byte >> 6)] |= 1 << (byte & 63);
    }

    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte >> 6)] >> (byte & 63) & 1 != 0
    }

    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] | other.0[i]))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        (0..4).any(|i| self.0[i] & other.0[i] != 0)
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Member {
    Range(char, char),
    Named(fn(char) -> bool),
}

/// A class as the pattern spells it.
#[derive(Clone, Debug, Default)]
pub(super) struct Members {
    pub list: Vec<Member>,
    pub negated: bool,
}

impl Members {
    pub fn one(member: Member, negated: bool) -> Self {
        let list = vec![member];
        Self { list, negated }
    }
}

#[derive(Debug)]
pub(super) struct Class {
    /// The members within ASCII, worked out in advance.
    ascii: ByteSet,
    members: Members,
    ignore_case: bool,
}

impl Class {
    pub fn new(mut members: Members, ignore_case: bool) -> Self {
        if ignore_case {
            for member in &mut members.list {
                if let Member::Range(low, high) = member {
                    (*low, *high) = (unicode::fold_single(*low), unicode::fold_single(*high));
                }
            }
        }
        let mut class = Self {
            ascii: ByteSet::default(),
            members,
            ignore_case,
        };
        for byte in 0..128 {
            if class.contains(char::from(byte)) {
                class.ascii.insert(byte);
            }
        }
        class
    }

    fn contains(&self, c: char) -> bool {
        let compared = match self.ignore_case {
            true => unicode::fold_single(c),
            false => c,
        };
        let listed = self.members.list.iter().any(|member| match *member {
            Member::Range(low, high) => (low..=high).contains(&compared),
            Member::Named(test) => test(c),
        });
        listed != self.members.negated
    }

    pub fn first_bytes(&self) -> ByteSet {
        let is_ascii =
            |member: &Member| matches!(member, Member::Range(_, high) if high.is_ascii());
        if !self.members.negated && !self.ignore_case && self.members.list.iter().all(is_ascii) {
            self.ascii
        } else {
            self.ascii.union(ByteSet::NON_ASCII)
        }
    }

    /// The offset after the character at `at`, if that is a member.
    #[inline]
    pub fn step(&self, text: &str, at: usize) -> Option<usize> {
        let byte = *text.as_bytes().get(at)?;
        if self.ascii.contains(byte) {
            Some(at + 1)
        } else if byte.is_ascii() {
            None
        } else {
            self.step_beyond_ascii(text, at)
        }
    }

    #[inline(never)]
    fn step_beyond_ascii(&self, text: &str, at: usize) -> Option<usize> {
        let c = text[at..].chars().next()?;
        self.contains(c).then(|| at + c.len_utf8())
    }

    /// Passes over at most `most` members, and gives the offset reached and the number passed.
    #[inline]
    pub fn skip(&self, text: &str, mut at: usize, most: u32) -> (usize, u32) {
        let mut count = 0;
        while count < most
            && let Some(next) = self.step(text, at)
        {
            at = next;
            count += 1;
        }
        (at, count)
    }
}

/// What `<name>` stands for.
pub(super) fn named(name: &str) -> Option<Member> {
    const CLASSES: [(&str, Member); 9] = [
        ("alpha", Member::Named(unicode::is_letter)),
        ("upper", Member::Named(unicode::is_upper)),
        ("lower", Member::Named(unicode::is_lower)),
        ("digit", Member::Named(unicode::is_digit)),
        ("alphanum", Member::Named(unicode::is_word)),
        ("space", Member::Named(unicode::is_space)),
        ("vspace", Member::Named(unicode::is_vertical_space)),
        ("punct", Member::Named(unicode::is_punctuation)),
        ("newline", Member::Named(unicode::is_newline)),
    ];
    const CHARACTERS: [(&str, char); 25] = [
        ("lparen", '('),
        ("rparen", ')'),
        ("lsquare", '['),
        ("rsquare", ']'),
        ("lbrace", '{'),
        ("rbrace", '}'),
        ("langle", '<'),
        ("rangle", '>'),
        ("vbar", '|'),
        ("caret", '^'),
        ("period", '.'),
        ("dot", '.'),
        ("squote", '\''),
        ("dquote", '"'),
        ("star", '*'),
        ("plus", '+'),
        ("percent", '%'),
        ("question", '?'),
        ("dollar", '$'),
        ("backslash", '\\'),
        ("return", '\r'),
        ("linefeed", '\n'),
        ("tab", '\t'),
        ("nul", '\0'),
        ("null", '\0'),
    ];
    let characters = CHARACTERS.map(|(known, c)| (known, Member::Range(c, c)));
    let mut all = CLASSES.into_iter().chain(characters);
    all.find_map(|(known, member)| known.eq_ignore_ascii_case(name).then_some(member))
}
