//! Checks that no class is its own ancestor, and hands vocabulary down from classes.

use super::program::{Program, Value};
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::symbols::ObjectKey;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    Waiting,
    Open,
    Done,
}

impl Program<'_> {
    pub fn complete_hierarchy(&mut self) {
        let mut visits = vec![Visit::Waiting; self.objects.len()];
        // A class gathers its ancestors' words only on behalf of an instance.
        for instances in [true, false] {
            for index in 0..self.objects.len() {
                if self.objects[index].is_class != instances {
                    self.complete(ObjectKey(index as u32), instances, &mut visits);
                }
            }
        }
    }

    fn complete(&mut self, key: ObjectKey, inherits_words: bool, visits: &mut [Visit]) {
        match visits[key.0 as usize] {
            Visit::Waiting => visits[key.0 as usize] = Visit::Open,
            Visit::Open => {
                let object = self.object(key);
                let message = format!(
                    "`{}` is based on itself, directly or through other classes",
                    object.label
                );
                return self
                    .diagnostics
                    .push(Diagnostic::error(object.span, message));
            }
            Visit::Done => return,
        }
        for index in 0..self.object(key).superclasses.len() {
            let superclass = self.object(key).superclasses[index];
            self.complete(superclass, inherits_words, visits);
            if inherits_words {
                self.inherit_vocabulary(key, superclass);
            }
        }
        let object = self.object_mut(key);
        for (property, words) in object.vocabulary.clone() {
            let list = words.into_iter().map(Constant::String).collect();
            object.supply(property, Value::Constant(Constant::List(list)));
        }
        visits[key.0 as usize] = Visit::Done;
    }

    fn inherit_vocabulary(&mut self, key: ObjectKey, superclass: ObjectKey) {
        for (property, inherited) in self.object(superclass).vocabulary.clone() {
            let vocabulary = &mut self.object_mut(key).vocabulary;
            let index = vocabulary
                .iter()
                .position(|own| own.0 == property)
                .unwrap_or_else(|| {
                    vocabulary.push((property, Vec::new()));
                    vocabulary.len() - 1
                });
            let words = &mut vocabulary[index].1;
            for word in inherited {
                if !words.contains(&word) {
                    words.insert(0, word);
                }
            }
        }
    }
}
