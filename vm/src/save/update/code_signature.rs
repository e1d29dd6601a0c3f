//! Hashes of a function that do not depend on the ids and offsets of one build.

use clew_image::{DataHolder, Owner};
use crc32fast::Hasher;
use rustc_hash::FxHashSet;

use super::identity::owner_of;
use crate::code::{Source, list_integer_literals, operands};
use crate::machine::Vm;
use crate::object::State;
use crate::value::{FunctionId, Unpacked, Value};

/// Covers the function, and the anonymous functions that it contains or has captured.
#[derive(Default)]
pub struct CodeSignature {
    /// Of the names and integer literals.
    pub logic: Hasher,
    /// Of the string literals.
    pub text: Hasher,
    /// The integers among the outermost function's captured variables.
    pub captured_integers: Vec<Value>,
}

impl Vm {
    pub(crate) fn compute_code_signature(&mut self, function: Value) -> CodeSignature {
        let mut signature = CodeSignature {
            captured_integers: self.list_captured_values(function),
            ..CodeSignature::default()
        };
        (signature.captured_integers).retain(|value| value.as_int().is_some());
        let (mut pending, mut visited) = (vec![function], FxHashSet::default());
        while let Some(value) = pending.pop() {
            if !visited.insert(value) {
                continue;
            }
            if let State::Closure(items) = self.heap.state_of(value) {
                pending.extend(self.list_captured_values(value));
                pending.extend(items.iter().next());
            } else if let Unpacked::Function(id) = value.unpack() {
                match owner_of(self, id) {
                    Some(Owner::Function(name)) if value != function => {
                        signature.logic.update(name.as_bytes())
                    }
                    _ => pending.extend(self.hash_function(id, &mut signature)),
                }
            }
        }
        signature
    }

    /// Returns the values of the operands that are not hashed by name.
    fn hash_function(&mut self, function: FunctionId, signature: &mut CodeSignature) -> Vec<Value> {
        let image = self.program.image.clone();
        let source = self.program.code.function(function).source.clone();
        let code = source.bytes(&image.code.bytes);
        for literal in list_integer_literals(code, &image.sizes) {
            signature.logic.update(&literal.to_le_bytes());
        }
        let mut unnamed = Vec::new();
        for holder in operands(code, &image.sizes) {
            let link = match &source {
                Source::Own(own) => own.links.iter().find(|link| link.0 == holder),
                Source::Image(_) => None,
            };
            let value = link.map(|link| link.1);
            let Some(value) = value.or_else(|| self.loader().value(holder).ok()) else {
                continue;
            };
            let name = match (holder, value.unpack()) {
                (DataHolder::String(_), _) => {
                    let text = self.heap.as_text(value.inert());
                    text.inspect(|text| signature.text.update(text.as_bytes()));
                    continue;
                }
                (_, Unpacked::Prop(prop)) => self.prop_name(prop),
                (_, Unpacked::Enum(number)) => {
                    (self.program.names()).and_then(|names| names.enumerator(number))
                }
                // The label of a `<<one of>>` contains its position.
                (_, Unpacked::Object(id)) => self.label(id).filter(|label| !label.contains('<')),
                _ => None,
            };
            match name {
                Some(name) => signature.logic.update(name.as_bytes()),
                None => unnamed.push(value),
            }
        }
        unnamed
    }

    /// Empty unless `closure` is an anonymous function object.
    fn list_captured_values(&self, closure: Value) -> Vec<Value> {
        let State::Closure(items) = self.heap.state_of(closure) else {
            return Vec::new();
        };
        let mut values = Vec::new();
        for context in items.iter().skip(1) {
            if let State::Vector(variables) = self.heap.state_of(context) {
                values.extend(variables.iter());
            }
        }
        values
    }
}
