//! A production's rules, merged where they begin alike.
//!
//! The compiler multiplies groups out, so a language with many endings has thousands of rules that
//! differ in one word. Merged, they are all ruled out by the first word that fails.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Alternative, Comparator, Matcher};
use crate::value::ObjectId;

pub(crate) struct Prefixes {
    /// The first stands for no items at all.
    pub(super) nodes: Vec<Prefix>,
    /// The positions of the rules that start with the production itself, which are kept apart.
    pub extenders: Vec<u32>,
    /// What `Prefix::filings` are for.
    pub comparator: Option<Rc<Comparator>>,
}

#[derive(Default)]
pub(super) struct Prefix {
    /// Those that have a filing come first, in its order.
    pub branches: Vec<Branch>,
    /// A verb's production has hundreds of literals, and this finds the few that a token may match.
    pub filings: Vec<u32>,
    /// The positions of the rules that end here.
    pub rules: Vec<u32>,
}

pub(super) struct Branch {
    pub matcher: Matcher,
    pub node: u32,
    pub least_badness: i16,
}

/// With fewer literals than this, trying each is as quick.
const WORTH_FILING: usize = 3;

impl Prefix {
    pub fn filed_under(&self, filing: u32) -> Range<usize> {
        let start = self.filings.partition_point(|&other| other < filing);
        start
            ..start
                + self.filings[start..]
                    .iter()
                    .take_while(|&&other| other == filing)
                    .count()
    }

    fn file(&mut self, comparator: &Comparator) {
        let is_literal = |branch: &&Branch| matches!(branch.matcher, Matcher::Literal(_));
        if self.branches.iter().filter(is_literal).count() < WORTH_FILING {
            return;
        }
        let mut filed: Vec<_> = self
            .branches
            .drain(..)
            .map(|branch| match &branch.matcher {
                Matcher::Literal(word) => (Some(comparator.filing(word).check), branch),
                _ => (None, branch),
            })
            .collect();
        filed.sort_by_key(|&(filing, _)| (filing.is_none(), filing));
        self.filings = filed.iter().map_while(|&(filing, _)| filing).collect();
        self.branches
            .extend(filed.into_iter().map(|(_, branch)| branch));
    }
}

impl Prefixes {
    pub fn new(id: ObjectId, rules: &[Alternative], comparator: Option<&Rc<Comparator>>) -> Self {
        let (mut nodes, mut extenders) = (vec![Prefix::default()], Vec::new());
        let mut known = FxHashMap::default();
        for (position, rule) in (0..).zip(rules) {
            if rule.starts_with(id) {
                extenders.push(position);
                continue;
            }
            let mut parent = 0;
            for item in rule.items.iter() {
                let index = *known.entry((parent, &item.matcher)).or_insert_with(|| {
                    let branch = Branch {
                        matcher: item.matcher.clone(),
                        node: nodes.len() as u32,
                        least_badness: rule.badness,
                    };
                    nodes.push(Prefix::default());
                    nodes[parent].branches.push(branch);
                    nodes[parent].branches.len() - 1
                });
                let branch = &mut nodes[parent].branches[index];
                branch.least_badness = branch.least_badness.min(rule.badness);
                parent = branch.node as usize;
            }
            nodes[parent].rules.push(position);
        }
        if let Some(comparator) = comparator {
            nodes.iter_mut().for_each(|node| node.file(comparator));
        }
        Self {
            nodes,
            extenders,
            comparator: comparator.cloned(),
        }
    }
}
