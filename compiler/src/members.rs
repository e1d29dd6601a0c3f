//! Turns an object's template values and property sets into one plain list of properties.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::ast::{
    Expression, Function, Identifier, Member, ObjectBody, Parameter, Parameters, Property,
    PropertySet, PropertyValue, Template,
};
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::symbols::{Arity, Symbols};
use crate::template;

pub struct Definition<'a> {
    pub name: Identifier,
    pub replace: bool,
    pub value: Value<'a>,
}

pub enum Value<'a> {
    Expression(&'a Expression),
    Static(&'a Expression),
    Words(&'a [Expression]),
    /// The parameters include those of any property sets around the method.
    Method(&'a Function, Cow<'a, Parameters>),
    Object(&'a ObjectBody),
}

/// The properties that `body` defines, each once. Its templates are those of `classes`.
pub fn flatten<'a>(
    body: &'a ObjectBody,
    classes: &[Identifier],
    templates: &[&Template],
    symbols: &Symbols,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Definition<'a>> {
    let mut definitions = Vec::with_capacity(body.template.len() + body.members.len());
    match template::properties_for(&body.template, classes, templates, symbols) {
        Ok(names) => {
            definitions.extend(names.into_iter().zip(&body.template).map(|(name, item)| {
                Definition {
                    name: Identifier {
                        name,
                        span: item.value.span,
                    },
                    replace: false,
                    value: Value::Expression(&item.value),
                }
            }));
        }
        Err(error) => diagnostics.push(error),
    }
    add_members(
        &body.members,
        &mut Vec::new(),
        &mut definitions,
        diagnostics,
    );

    let mut first_places = FxHashMap::with_capacity_and_hasher(definitions.len(), <_>::default());
    definitions.retain(|definition| {
        let Identifier { name, span } = definition.name;
        let Some(first) = first_places.insert(name, span) else {
            return true;
        };
        diagnostics.push(
            Diagnostic::error(span, format!("this object defines `{name}` twice"))
                .with_note(first, "it is first defined here")
                .with_help("remove one of the two"),
        );
        false
    });
    definitions
}

fn add_members<'a>(
    members: &'a [Member],
    sets: &mut Vec<&'a PropertySet>,
    definitions: &mut Vec<Definition<'a>>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    for member in members {
        match member {
            Member::Property(property) => {
                diagnostics.extend(check_operator(property));
                definitions.push(definition(property, sets));
            }
            Member::Set(set) if set.pattern.matches('*').count() == 1 => {
                sets.push(set);
                add_members(&set.members, sets, definitions, diagnostics);
                sets.pop();
            }
            Member::Set(set) => diagnostics.push(
                Diagnostic::error(set.span, "a `propertyset` pattern needs exactly one `*`")
                    .with_help("put `*` where each property's own name goes, as in 'on*'"),
            ),
        }
    }
}

fn check_operator(property: &Property) -> Option<Diagnostic> {
    let Identifier { name, span } = property.name;
    let (count, words) = match name.as_str().strip_prefix("operator ")? {
        "negate" | "~" => (0, "no parameters"),
        "[]=" => (2, "two parameters"),
        _ => (1, "one parameter"),
    };
    let PropertyValue::Method(method) = &property.value else {
        return None;
    };
    (!Arity::of(&method.parameters).accepts(count))
        .then(|| Diagnostic::error(span, format!("`{name}` must have {words}")))
}

fn definition<'a>(property: &'a Property, sets: &[&PropertySet]) -> Definition<'a> {
    let name = sets.iter().rev().fold(property.name.name, |name, set| {
        Name::new(&set.pattern.replacen('*', name.as_str(), 1))
    });
    let value = match &property.value {
        PropertyValue::Expression(value) => Value::Expression(value),
        PropertyValue::Static(value) => Value::Static(value),
        PropertyValue::Words(words) => Value::Words(words),
        PropertyValue::Object(body) => Value::Object(body),
        PropertyValue::Method(method) => {
            let mut parameters = Cow::Borrowed(&method.parameters);
            for set in sets.iter().rev() {
                if !set.before.is_empty() || !set.after.is_empty() {
                    let parts: [&[Parameter]; 3] = [&set.before, &parameters.list, &set.after];
                    parameters.to_mut().list = parts.concat();
                }
            }
            Value::Method(method, parameters)
        }
    };
    Definition {
        name: Identifier {
            name,
            ..property.name
        },
        replace: property.replace,
        value,
    }
}
