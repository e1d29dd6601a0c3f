//! The macros that a story can see as it runs.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Macro, Macros};
use crate::name::Name;

/// The macros that mean the same in every module that has them, for `t3GetGlobalSymbols`.
pub fn macro_table(modules: &[Arc<Macros>]) -> Vec<clew_image::Macro> {
    let mut agreed: FxHashMap<Name, Option<&Macro>> = FxHashMap::default();
    let mut seen = FxHashSet::default();
    let distinct = modules
        .iter()
        .filter(|macros| seen.insert(Arc::as_ptr(macros)));
    for (&name, definition) in distinct.flat_map(|macros| macros.iter()) {
        let definition: &Macro = definition;
        let known = agreed.entry(name).or_insert(Some(definition));
        *known = known.filter(|known| {
            std::ptr::eq(*known, definition) || known.means_the_same_as(definition)
        });
    }
    // The clock would make each build differ from the last.
    let is_stable =
        |definition: &&Macro| !matches!(definition.name.as_str(), "__DATE__" | "__TIME__");
    let mut table: Vec<_> = agreed
        .into_values()
        .flatten()
        .filter(is_stable)
        .map(|definition| clew_image::Macro {
            name: definition.name.to_string(),
            function_like: definition.parameters.is_some(),
            varargs: definition.variadic,
            parameters: definition
                .parameters
                .iter()
                .flatten()
                .map(Name::to_string)
                .collect(),
            expansion: definition.text.to_string(),
        })
        .collect();
    table.sort_unstable_by(|first, second| first.name.cmp(&second.name));
    table
}
