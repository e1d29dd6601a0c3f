//! Multiplies out the groups and alternatives of a grammar rule.

use clew_image::{GrammarAlternative, GrammarItem, GrammarMatcher, ObjectId, PropertyId};

use crate::ast::{Alternative, Identifier, RuleItem, RuleItemKind};
use crate::codegen::Folder;
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::symbols::{ObjectKey, Symbol, Symbols};

/// The most items in all the wordings of one rule.
const MOST_ITEMS: usize = 2_000_000;
const SPLIT_IT: &str = "move some of its groups into productions of their own";

/// Calls `visit` on every item, those inside groups too.
pub fn each_item<'a>(alternatives: &'a [Alternative], visit: &mut impl FnMut(&'a RuleItem)) {
    for item in alternatives
        .iter()
        .flat_map(|alternative| &alternative.items)
    {
        visit(item);
        if let RuleItemKind::Group(inner) = &item.kind {
            each_item(inner, visit);
        }
    }
}

fn item_count(wordings: &[GrammarAlternative]) -> usize {
    wordings.iter().map(|wording| wording.items.len()).sum()
}

fn check_size(item_count: usize, last: &RuleItem) -> Result<(), Diagnostic> {
    if item_count <= MOST_ITEMS {
        return Ok(());
    }
    let message = "the wordings of this rule come to more than 2,000,000 words";
    Err(Diagnostic::error(last.span, message).with_help(SPLIT_IT))
}

pub struct Expander<'a> {
    pub symbols: &'a Symbols,
    pub object_id: &'a dyn Fn(ObjectKey) -> ObjectId,
    pub property_id: &'a dyn Fn(Name) -> PropertyId,
    pub match_class: ObjectId,
}

impl Expander<'_> {
    /// In the result, earlier groups vary fastest.
    pub fn expand(
        &self,
        alternatives: &[Alternative],
    ) -> Result<Vec<GrammarAlternative>, Diagnostic> {
        let (mut all, mut earlier_items) = (Vec::new(), 0);
        for alternative in alternatives {
            let mut heads = vec![GrammarAlternative {
                badness: self.badness(alternative)?,
                match_class: self.match_class,
                ..GrammarAlternative::default()
            }];
            let mut inner = alternative.items.iter().rev().skip(1);
            if let Some(star) = inner.find(|item| matches!(item.kind, RuleItemKind::Star)) {
                return Err(Diagnostic::error(
                    star.span,
                    "`*` stands for the rest of the input, so nothing can follow it",
                ));
            }
            for item in &alternative.items {
                self.append(item, &mut heads)?;
                check_size(earlier_items + item_count(&heads), item)?;
            }
            earlier_items += item_count(&heads);
            all.append(&mut heads);
        }
        Ok(all)
    }

    fn badness(&self, alternative: &Alternative) -> Result<i16, Diagnostic> {
        let Some(badness) = &alternative.badness else {
            return Ok(0);
        };
        match Folder::global(self.symbols).constant(badness) {
            Some(Constant::Integer(number)) => i16::try_from(number).ok(),
            _ => None,
        }
        .ok_or_else(|| {
            Diagnostic::error(badness.span, "badness must be a whole number up to 32767")
        })
    }

    fn append(
        &self,
        item: &RuleItem,
        heads: &mut Vec<GrammarAlternative>,
    ) -> Result<(), Diagnostic> {
        let matcher = match &item.kind {
            RuleItemKind::Group(inner) => return self.append_group(item, inner, heads),
            RuleItemKind::Literal(word) => GrammarMatcher::Literal(word.to_string()),
            RuleItemKind::Star => GrammarMatcher::Star,
            RuleItemKind::PartsOfSpeech(parts) => {
                let ids = parts.iter().map(|&part| self.property(part));
                GrammarMatcher::AnyPartOfSpeech(ids.collect::<Result<_, _>>()?)
            }
            &RuleItemKind::Symbol(name)
                if self.symbols.get(name).is_some_and(Symbol::is_property) =>
            {
                GrammarMatcher::PartOfSpeech((self.property_id)(name))
            }
            &RuleItemKind::Symbol(name) => self.symbols.expect(
                Identifier {
                    name,
                    span: item.span,
                },
                "a grammar production, a dictionary property or a token type",
                |symbol| match symbol {
                    Symbol::Production(key) => {
                        Some(GrammarMatcher::Production((self.object_id)(key)))
                    }
                    Symbol::Enum { id, is_token: true } => Some(GrammarMatcher::TokenType(id)),
                    _ => None,
                },
            )?,
        };
        let target = item.target.map_or(Ok(0), |target| self.property(target))?;
        for head in heads {
            head.items.push(GrammarItem {
                target,
                matcher: matcher.clone(),
            });
        }
        Ok(())
    }

    fn append_group(
        &self,
        group: &RuleItem,
        alternatives: &[Alternative],
        heads: &mut Vec<GrammarAlternative>,
    ) -> Result<(), Diagnostic> {
        if let Some(target) = group.target {
            return Err(Diagnostic::error(
                target.span,
                "`->` cannot follow a group in parentheses",
            )
            .with_help("put it after each item inside the group"));
        }
        let tails = self.expand(alternatives)?;
        if heads.len() * tails.len() > u16::MAX.into() {
            return Err(Diagnostic::error(
                group.span,
                "this rule allows more than 65,535 wordings",
            )
            .with_help(SPLIT_IT));
        }
        check_size(
            item_count(heads) * tails.len() + item_count(&tails) * heads.len(),
            group,
        )?;
        let joined = tails.iter().flat_map(|tail| {
            heads.iter().map(move |head| GrammarAlternative {
                badness: if tail.badness == 0 {
                    head.badness
                } else {
                    tail.badness
                },
                items: [&head.items[..], &tail.items].concat(),
                ..*head
            })
        });
        *heads = joined.collect();
        Ok(())
    }

    fn property(&self, name: Identifier) -> Result<PropertyId, Diagnostic> {
        let accept = |symbol: Symbol| symbol.is_property().then_some(());
        self.symbols.expect(name, "a property", accept)?;
        Ok((self.property_id)(name.name))
    }
}
