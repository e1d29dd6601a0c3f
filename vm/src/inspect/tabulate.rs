//! Running a tool's own function over a story, for a table of facts about it.

use std::rc::Rc;

use clew_image::{DataHolder, Owner};

use super::describe::Describer;
use crate::code::mentions;
use crate::error::Result;
use crate::machine::{Failure, Vm};
use crate::value::Value;

impl Vm {
    /// Calls `source`, which is a whole `function(tentatively, mentions)`, and takes back all that it
    /// does. It returns a list of rows, each a list. A string in a row is given as it is, and any
    /// other value as the source would spell it.
    ///
    /// `tentatively(function, true)` gives `[value, exception, ...]` in any story. `mentions` is a
    /// table from each method, as `getMethod` gives it, to the objects that its code names.
    pub fn tabulate(&mut self, source: &str) -> Result<Vec<Vec<String>>, Failure> {
        let mut rows = Vec::new();
        self.experiment(|vm| {
            let tentatively = vm.catalog.named("clew", "tentatively");
            let mentions = vm
                .mention_table()
                .map_err(|stop| vm.failure(stop.describe()))?;
            let (table, _) = vm.run_source(source, vec![tentatively.into(), mentions])?;
            let describer = Describer::new(vm);
            let cell = |value| match vm.heap.as_text(value) {
                Some(text) => text.to_string(),
                None => describer.value(value),
            };
            let elements = |value| describer.sequence(value).into_iter().flatten();
            rows.extend(elements(table).map(|row| elements(row).map(cell).collect()));
            Ok(false)
        })?;
        Ok(rows)
    }

    fn mention_table(&mut self) -> Result<Value> {
        let functions = self.program.names().into_iter();
        let methods: Vec<u32> = functions
            .flat_map(|names| &names.functions)
            .filter(|(_, owner)| matches!(owner, Owner::Method { .. }))
            .map(|&(offset, _)| offset)
            .collect();
        let (image, mut pairs) = (Rc::clone(&self.program.image), Vec::new());
        for offset in methods {
            let objects: Vec<Value> = (mentions(&image, offset).into_iter())
                .filter_map(|operand| match operand {
                    DataHolder::Object(id) => Some(self.program.object(id)),
                    _ => None,
                })
                .collect();
            if !objects.is_empty() {
                let method = self.loader().value(DataHolder::Function(offset))?;
                pairs.push((method, self.heap.new_list(objects)));
            }
        }
        self.heap.new_table(pairs)
    }
}
