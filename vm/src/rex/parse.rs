//! Pattern text to syntax tree.
//!
//! TADS has no malformed patterns: a special character that is out of place stands for itself or
//! is dropped, and whatever is left open closes at the end.

use super::TooComplex;
use super::class::{self, Member, Members};
use crate::unicode;

pub(super) const UNLIMITED: u32 = u32::MAX;
const MAX_NESTING: usize = 100;

#[derive(Debug)]
pub(super) enum Node {
    Literal(String),
    Class(Members),
    Sequence(Vec<Node>),
    /// With no branches, this never matches.
    Choice(Vec<Node>),
    Repeat(Box<Node>, Count),
    Group(usize, Box<Node>),
    BackReference(usize),
    Anchor(Anchor),
    Look(Box<Node>, Look),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Count {
    pub least: u32,
    pub most: u32,
    pub lazy: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Anchor {
    TextStart,
    TextEnd,
    WordStart,
    WordEnd,
    WordBoundary,
    NotWordBoundary,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Look {
    pub behind: bool,
    pub negative: bool,
}

/// Settings that hold for the whole pattern, wherever in it they stand.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Modes {
    pub ignore_case: bool,
    pub shortest: bool,
    pub first_end: bool,
}

pub(super) struct Parsed {
    pub root: Node,
    pub modes: Modes,
    pub groups: usize,
}

pub(super) fn parse(pattern: &str, ignore_case: bool) -> Result<Parsed, TooComplex> {
    let mut parser = Parser {
        rest: pattern,
        modes: Modes {
            ignore_case,
            ..Modes::default()
        },
        groups: 0,
        depth: 0,
    };
    Ok(Parsed {
        root: parser.choice(true)?,
        modes: parser.modes,
        groups: parser.groups,
    })
}

struct Parser<'a> {
    rest: &'a str,
    modes: Modes,
    groups: usize,
    depth: usize,
}

impl Parser<'_> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    /// An empty alternative or group never matches in TADS, but an empty pattern or assertion does.
    fn choice(&mut self, may_be_empty: bool) -> Result<Node, TooComplex> {
        let mut branches = vec![self.sequence()?];
        while self.eat("|") {
            branches.push(self.sequence()?);
        }
        if branches.len() > 1 || !may_be_empty {
            branches.retain(|items| !items.is_empty());
        }
        let branches = branches
            .into_iter()
            .map(|items| only(items, Node::Sequence));
        Ok(only(branches.collect(), Node::Choice))
    }

    fn sequence(&mut self) -> Result<Vec<Node>, TooComplex> {
        let mut items = Vec::new();
        while !(self.rest.starts_with('|') || self.depth > 0 && self.rest.starts_with(')'))
            && let Some(c) = self.next()
        {
            let Some(mut node) = self.atom(c, items.is_empty())? else {
                continue;
            };
            if !matches!(node, Node::Anchor(_))
                && let Some(count) = self.count()
            {
                node = Node::Repeat(Box::new(node), count);
            }
            match (items.last_mut(), node) {
                (Some(Node::Literal(before)), Node::Literal(more)) => before.push_str(&more),
                (_, node) => items.push(node),
            }
        }
        Ok(items)
    }

    fn atom(&mut self, c: char, starts_branch: bool) -> Result<Option<Node>, TooComplex> {
        let ends_branch = self.rest.is_empty() || self.rest.starts_with([')', '|']);
        Ok(Some(match c {
            '^' if starts_branch => Node::Anchor(Anchor::TextStart),
            '$' if ends_branch => Node::Anchor(Anchor::TextEnd),
            '.' => Node::Class(Members {
                list: Vec::new(),
                negated: true,
            }),
            '(' => self.group()?,
            ')' => return Ok(None),
            '[' => Node::Class(self.square_class()),
            '%' => return Ok(self.next().map(escape)),
            '<' if self.mode() => return Ok(None),
            '<' => self.angle_class().unwrap_or_else(|| literal(c)),
            _ => literal(c),
        }))
    }

    fn group(&mut self) -> Result<Node, TooComplex> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(TooComplex);
        }
        let look = ["?=", "?!", "?<=", "?<!"]
            .into_iter()
            .find(|mark| self.eat(mark));
        let node = if let Some(mark) = look {
            let (behind, negative) = (mark.contains('<'), mark.contains('!'));
            Node::Look(Box::new(self.choice(true)?), Look { behind, negative })
        } else if self.eat("?:") {
            self.choice(false)?
        } else {
            self.groups += 1;
            Node::Group(self.groups, Box::new(self.choice(false)?))
        };
        self.eat(")");
        self.depth -= 1;
        Ok(node)
    }

    fn count(&mut self) -> Option<Count> {
        let (least, most) = self.bounds()?;
        let lazy = self.eat("?");
        // Only the first of several closures in a row counts.
        while self.bounds().is_some() {}
        Some(Count { least, most, lazy })
    }

    fn bounds(&mut self) -> Option<(u32, u32)> {
        let mark = ["*", "+", "?", "{"]
            .into_iter()
            .find(|mark| self.eat(mark))?;
        Some(match mark {
            "*" => (0, UNLIMITED),
            "+" => (1, UNLIMITED),
            "?" => (0, 1),
            _ => {
                let (inside, rest) = self.rest.split_once('}').unwrap_or((self.rest, ""));
                self.rest = rest;
                let (least, most) = inside.split_once(',').unwrap_or((inside, inside));
                let least = leading_number(least).unwrap_or(0);
                (least, leading_number(most).unwrap_or(UNLIMITED).max(least))
            }
        })
    }

    fn square_class(&mut self) -> Members {
        let negated = self.eat("^");
        let mut list = Vec::new();
        for (mark, c) in [("]", ']'), ("-", '-')] {
            if self.eat(mark) {
                list.push(Member::Range(c, c));
            }
        }
        while let Some(first) = self.next().filter(|&c| c != ']') {
            let last = match self.eat("-") {
                true => self.next().unwrap_or(first),
                false => first,
            };
            list.push(Member::Range(first.min(last), first.max(last)));
        }
        Members { list, negated }
    }

    fn mode(&mut self) -> bool {
        let Some((name, rest)) = self.rest.split_once('>') else {
            return false;
        };
        match name.to_ascii_lowercase().as_str() {
            "case" => self.modes.ignore_case = false,
            "nocase" => self.modes.ignore_case = true,
            "max" => self.modes.shortest = false,
            "min" => self.modes.shortest = true,
            "firstbegin" | "fb" => self.modes.first_end = false,
            "firstend" | "fe" => self.modes.first_end = true,
            _ => return false,
        }
        self.rest = rest;
        true
    }

    fn angle_class(&mut self) -> Option<Node> {
        let (inside, rest) = self.rest.split_once('>')?;
        let negated = inside.starts_with('^');
        let items = inside[usize::from(negated)..].split('|');
        let list = items.map(angle_member).collect::<Option<Vec<_>>>()?;
        self.rest = rest;
        Some(match list[..] {
            [Member::Range(low, high)] if low == high && !negated => literal(low),
            _ => Node::Class(Members { list, negated }),
        })
    }
}

fn angle_member(item: &str) -> Option<Member> {
    let mut chars = item.chars();
    match (chars.next()?, chars.next(), chars.next(), chars.next()) {
        (c, None, ..) => Some(Member::Range(c, c)),
        (low, Some('-'), Some(high), None) => Some(Member::Range(low, high)),
        _ => class::named(item),
    }
}

fn escape(c: char) -> Node {
    let class = |test| Node::Class(Members::one(Member::Named(test), c.is_ascii_uppercase()));
    match c {
        '1'..='9' => Node::BackReference(c as usize - '0' as usize),
        '<' => Node::Anchor(Anchor::WordStart),
        '>' => Node::Anchor(Anchor::WordEnd),
        'b' => Node::Anchor(Anchor::WordBoundary),
        'B' => Node::Anchor(Anchor::NotWordBoundary),
        'd' | 'D' => class(unicode::is_digit),
        's' | 'S' => class(unicode::is_space),
        'v' | 'V' => class(unicode::is_vertical_space),
        'w' | 'W' => class(unicode::is_word),
        _ => literal(c),
    }
}

fn literal(c: char) -> Node {
    Node::Literal(c.to_string())
}

fn only(nodes: Vec<Node>, several: fn(Vec<Node>) -> Node) -> Node {
    <[Node; 1]>::try_from(nodes).map_or_else(several, |[node]| node)
}

fn leading_number(text: &str) -> Option<u32> {
    let digits = text.chars().map_while(|c| c.to_digit(10));
    digits.reduce(|number, digit| number.saturating_mul(10).saturating_add(digit))
}
