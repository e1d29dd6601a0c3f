//! Defines grammar rules, and puts them in the order in which they are matched.

use super::define::Definer;
use super::program::{Program, Rule, Value};
use crate::ast::{GrammarDefinition, Identifier, Mode, RuleItemKind, Text};
use crate::codegen::Source;
use crate::constant::Constant;
use crate::name::Name;
use crate::rules::each_item;
use crate::symbols::{ObjectKey, Symbol};

/// The name of a tagged rule's class.
pub fn rule_name(rule: &GrammarDefinition) -> Option<Identifier> {
    let name = Name::new(&format!("{}({})", rule.production.name, rule.tag?));
    Some(Identifier {
        name,
        ..rule.production
    })
}

impl<'a> Definer<'_, 'a> {
    pub fn rule(&mut self, definition: &'a GrammarDefinition) {
        let production = self
            .program
            .symbols
            .get(definition.production.name)
            .and_then(Symbol::object);
        let name = rule_name(definition);
        let class = match name {
            Some(name) => self.named(name.name, definition.mode),
            None => self.unnamed(format!("{}()", definition.production.name)),
        };
        self.program.object_mut(class).is_class = true;
        let modified = name.filter(|_| definition.mode == Mode::Modify);
        self.describe_rule(
            class,
            definition,
            name.unwrap_or(definition.production).name,
            modified,
        );

        let alternatives = &definition.alternatives[..];
        if modified.is_some() && matches!(alternatives, [only] if only.items.is_empty()) {
            return;
        }
        let production = production.expect("the first pass declared it");
        let rule = Rule {
            production,
            class,
            alternatives,
            dictionary: self.dictionary,
        };
        let rules = &mut self.program.rules;
        let index = *self.tagged_rules.entry(class).or_insert(rules.len());
        match rules.get_mut(index) {
            Some(earlier) => *earlier = rule,
            None => rules.push(rule),
        }
    }

    fn describe_rule(
        &mut self,
        class: ObjectKey,
        definition: &'a GrammarDefinition,
        name: Name,
        modified: Option<Identifier>,
    ) {
        let mut targets = Vec::new();
        each_item(&definition.alternatives, &mut |item| {
            if let Some(target) = item.target
                && !targets.contains(&target.name)
            {
                self.program.declare_property(target);
                targets.push(target.name);
            }
        });
        self.fill(class, &definition.body, modified);
        let tag = definition.tag.map_or("", Name::as_str);
        self.supply(class, Name::new("grammarTag"), Constant::String(tag.into()));

        let name: Text = name.as_str().into();
        let info = if targets.is_empty() {
            Value::Constant(Constant::List([Constant::String(name)].into()))
        } else {
            Value::Job(self.job(
                Source::GrammarInfo(name, targets),
                definition.production.span,
            ))
        };
        self.program
            .object_mut(class)
            .supply(Name::new("grammarInfo"), info);
    }
}

impl<'a> Program<'a> {
    /// Untagged rules as they were written, then tagged ones by their place in the symbol table.
    pub fn ordered_rules(&self) -> Vec<&Rule<'a>> {
        let mut rules: Vec<&Rule> = self.rules.iter().collect();
        rules.sort_by_cached_key(|rule| self.table_order(rule.class));
        rules
    }
}

impl Rule<'_> {
    pub fn literals(&self) -> Vec<&Text> {
        let mut words = Vec::new();
        each_item(self.alternatives, &mut |item| {
            if let RuleItemKind::Literal(word) = &item.kind {
                words.push(word);
            }
        });
        words
    }
}
