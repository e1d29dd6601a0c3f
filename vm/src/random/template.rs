//! The templates from which `rand` makes random strings.
//!
//! Like the reference, this spends a draw on every choice of branch and of repeat count, even
//! where there is only one to choose from.

use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::str::Chars;

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use super::Random;

const MAX_NESTING: usize = 64;

/// Bounds both the work and the length of the result.
const MAX_STEPS: usize = 1 << 24;

type Branches = Vec<Vec<Repeat>>;

struct Repeat {
    item: Item,
    least: u32,
    most: Option<u32>,
}

enum Item {
    Text(String),
    OneOf(Vec<RangeInclusive<char>>),
    Printable,
    Group(Branches),
}

impl Random {
    /// `None` if the template is nested too deeply or makes too long a string.
    pub fn fill_template(&mut self, template: &str) -> Option<String> {
        let mut writer = Writer {
            random: self,
            text: String::new(),
            steps: 0,
        };
        if !template.is_empty() {
            writer.branches(&parse_branches(&mut template.chars().peekable(), 0)?)?;
        }
        Some(writer.text)
    }
}

fn parse_branches(source: &mut Peekable<Chars>, depth: usize) -> Option<Branches> {
    let mut branches = vec![Vec::new()];
    while let Some(character) = source.next() {
        let item = match character {
            ')' if depth > 0 => break,
            '(' if depth == MAX_NESTING => return None,
            '|' => {
                branches.push(Vec::new());
                continue;
            }
            '(' => Item::Group(parse_branches(source, depth + 1)?),
            '"' => Item::Text(parse_quoted(source)),
            '[' => Item::OneOf(parse_set(source)),
            '%' => Item::Text(source.next().into_iter().collect()),
            'u' => Item::Printable,
            code => Item::OneOf(class(code)),
        };
        let (least, most) = parse_count(source);
        branches.last_mut()?.push(Repeat { item, least, most });
    }
    // The reference takes no notice of a `|` with nothing after it.
    if branches.len() > 1 {
        branches.pop_if(|last| last.is_empty());
    }
    Some(branches)
}

fn class(code: char) -> Vec<RangeInclusive<char>> {
    let ends: &[(char, char)] = match code {
        'a' => &[('a', 'z')],
        'A' => &[('A', 'Z')],
        'c' => &[('a', 'z'), ('A', 'Z')],
        'z' => &[('0', '9'), ('a', 'z'), ('A', 'Z')],
        'd' => &[('0', '9')],
        'x' => &[('0', '9'), ('a', 'f')],
        'X' => &[('0', '9'), ('A', 'F')],
        'i' => &[(' ', '~')],
        'l' => &[(' ', '~'), ('\u{a0}', '\u{ff}')],
        'b' => &[('\0', '\u{ff}')],
        _ => &[],
    };
    ends.iter().map(|&(first, last)| first..=last).collect()
}

fn parse_quoted(source: &mut Peekable<Chars>) -> String {
    let next = || {
        source
            .next()
            .filter(|&character| character != '"' || source.next_if_eq(&'"').is_some())
    };
    std::iter::from_fn(next).collect()
}

fn parse_set(source: &mut Peekable<Chars>) -> Vec<RangeInclusive<char>> {
    let member =
        |source: &mut Peekable<Chars>| match source.next_if(|&character| character != ']')? {
            '%' => source.next(),
            character => Some(character),
        };
    let mut ranges = Vec::new();
    while let Some(first) = member(source) {
        let last = source
            .next_if_eq(&'-')
            .and_then(|_| member(source))
            .unwrap_or(first);
        ranges.push(first.min(last)..=first.max(last));
    }
    source.next();
    ranges
}

fn parse_count(source: &mut Peekable<Chars>) -> (u32, Option<u32>) {
    match source.next_if(|&character| "?*+{".contains(character)) {
        None => (1, Some(1)),
        Some('?') => (0, Some(1)),
        Some('*') => (0, None),
        Some('+') => (1, None),
        Some(_) => {
            let inside: String = source.take_while(|&character| character != '}').collect();
            let (least, most) = inside.split_once(',').unwrap_or((&inside, &inside));
            let least = least.trim().parse().unwrap_or(0);
            match most.trim().parse::<u32>() {
                Ok(most) => (most.min(least), Some(most.max(least))),
                Err(_) => (least, None),
            }
        }
    }
}

struct Writer<'a> {
    random: &'a mut Random,
    text: String,
    steps: usize,
}

impl Writer<'_> {
    fn branches(&mut self, branches: &Branches) -> Option<()> {
        for Repeat { item, least, most } in
            &branches[self.random.below(branches.len() as u32) as usize]
        {
            let extra = most.map_or(0, |most| {
                self.random.below((most - least).saturating_add(1))
            });
            (0..least + extra).try_for_each(|_| self.item(item))?;
            while most.is_none() && self.random.below(3) < 2 {
                self.item(item)?;
            }
        }
        Some(())
    }

    fn item(&mut self, item: &Item) -> Option<()> {
        self.steps += 1;
        (self.steps.max(self.text.len()) < MAX_STEPS).then_some(())?;
        match item {
            Item::Text(text) => self.text.push_str(text),
            Item::OneOf(ranges) => {
                let mut members = ranges.iter().cloned().flatten();
                let index = self.random.below(members.clone().count() as u32);
                self.text.extend(members.nth(index as usize));
            }
            Item::Printable => {
                let candidates =
                    std::iter::repeat_with(|| char::from_u32(self.random.below(0x10000)));
                let printable = |character: &char| {
                    character.general_category_group() != GeneralCategoryGroup::Other
                };
                self.text.extend(candidates.flatten().find(printable));
            }
            Item::Group(branches) => self.branches(branches)?,
        }
        Some(())
    }
}
