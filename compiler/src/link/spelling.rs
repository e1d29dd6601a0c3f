//! Warnings about property names that are probably misspelt.

use rustc_hash::FxHashSet;

use super::program::{Object, Program};
use crate::ast::Identifier;
use crate::codegen::Remarks;
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::span::Span;
use crate::symbols::Symbol;

/// Shorter names are too often one letter apart on purpose.
const SHORTEST_NAME: usize = 4;

impl Program<'_> {
    /// Takes code generation's messages, and adds the properties that only code names, with a
    /// warning for those that it merely uses.
    pub fn heed_remarks(&mut self, mut remarks: Vec<Remarks>) {
        for unit in &mut remarks {
            self.diagnostics.append(&mut unit.diagnostics);
        }
        for &name in remarks.iter().flat_map(|unit| &unit.introduced) {
            self.symbols.set(name, Symbol::PROPERTY);
        }
        let mut reported = FxHashSet::default();
        for &Identifier { name, span } in remarks.iter().flat_map(|unit| &unit.assumed) {
            if self.symbols.get(name).is_none() && reported.insert(name) {
                let warning = Diagnostic::warning(
                    span,
                    format!("nothing defines `{name}`, so it is taken to be a property"),
                )
                .with_help(format!(
                    "if that is what you mean, declare it with `property {name};`"
                ))
                .with_suggestion(name.as_str(), self.symbols.names(|_| true));
                self.diagnostics.push(warning);
            }
        }
    }

    /// Warns of a property that nothing reads, if it is one slip from an inherited one that is read.
    pub fn warn_of_unread_properties(&mut self, read: &FxHashSet<Name>) {
        let mut warnings = Vec::new();
        let mut reported = FxHashSet::default();
        // Grammar rules are left out: adv3Lite has such a slip in one, which its users cannot mend.
        let rules: FxHashSet<_> = self.rules.iter().map(|rule| rule.class).collect();
        for (_, object) in self.keyed_objects().filter(|(key, _)| !rules.contains(key)) {
            let names = object.properties.iter().map(|property| property.name);
            let is_suspect = |name: &Identifier| {
                name.span != Span::NOWHERE
                    && name.name.as_str().len() >= SHORTEST_NAME
                    && !read.contains(&name.name)
            };
            let suspects: Vec<Identifier> = names.filter(is_suspect).collect();
            if suspects.is_empty() {
                continue;
            }
            let ancestors = self.ancestors(object);
            for Identifier { name, span } in suspects {
                let inherited = ancestors
                    .iter()
                    .flat_map(|class| &class.properties)
                    .map(|property| property.name.name);
                let mut near = inherited.filter(|other| {
                    is_one_slip(name.as_str().as_bytes(), other.as_str().as_bytes())
                });
                if let Some(meant) =
                    near.find(|other| read.contains(other) && !object.defines(*other))
                    && !ancestors.iter().any(|class| class.defines(name))
                    && reported.insert(name)
                {
                    let warning = Diagnostic::warning(
                        span,
                        format!("nothing reads `{name}`, so setting it has no effect"),
                    );
                    warnings.push(warning.with_help(format!("did you mean `{meant}`?")));
                }
            }
        }
        self.diagnostics.append(&mut warnings);
    }

    fn ancestors(&self, object: &Object) -> Vec<&Object> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = object.superclasses.clone();
        while let Some(key) = pending.pop() {
            if seen.insert(key) {
                found.push(self.object(key));
                pending.extend(&self.object(key).superclasses);
            }
        }
        found
    }
}

/// Whether two names differ only in case, or by one letter added, lost, changed or swapped with the
/// next. Digits and underscores do not count: `desc2` and `name_` are meant.
fn is_one_slip(first: &[u8], second: &[u8]) -> bool {
    if first.len().abs_diff(second.len()) > 1 {
        return false;
    }
    let same = |(a, b): &(&u8, &u8)| a == b;
    let start = first.iter().zip(second).take_while(same).count();
    let (first, second) = (&first[start..], &second[start..]);
    let end = first
        .iter()
        .rev()
        .zip(second.iter().rev())
        .take_while(same)
        .count();
    match (&first[..first.len() - end], &second[..second.len() - end]) {
        ([], []) => false,
        ([letter], []) | ([], [letter]) => letter.is_ascii_alphabetic(),
        // A different initial makes a different word, as in `height` and `weight`, or `askIobj`.
        ([a], [b]) => {
            a.eq_ignore_ascii_case(b)
                || start > 0 && a.is_ascii_lowercase() && b.is_ascii_lowercase()
        }
        ([a, b], [c, d]) if a == d && b == c => true,
        (first, second) => first.eq_ignore_ascii_case(second),
    }
}
