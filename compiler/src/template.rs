//! Matches the values at the head of an object definition to a template.

use rustc_hash::FxHashSet;

use crate::ast::{Identifier, Marker, Template, TemplateItem, TemplateValue};
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::symbols::Symbols;

/// The property that each value sets. The nearest class with a template that fits decides, and
/// among its templates the earliest.
pub fn properties_for(
    values: &[TemplateValue],
    classes: &[Identifier],
    templates: &[&Template],
    symbols: &Symbols,
) -> Result<Vec<Name>, Diagnostic> {
    let (Some(first), Some(last)) = (values.first(), values.last()) else {
        return Ok(Vec::new());
    };
    let matcher = Matcher {
        values,
        templates,
        symbols,
    };
    let classes: Vec<Name> = classes.iter().map(|class| class.name).collect();
    let mut candidates = matcher.templates_of(&classes);
    candidates.extend(templates.iter().filter(|template| template.class.is_none()));

    let mut properties = Vec::with_capacity(values.len());
    let mut forms = candidates
        .iter()
        .flat_map(|template| matcher.forms(template, &mut Vec::new()));
    if forms.any(|form| matcher.fits(&form, &mut properties, &mut Failures::default())) {
        return Ok(properties);
    }
    let help = match candidates.first() {
        Some(template) => format!("the nearest template is {}", describe(template)),
        None => "this class has none, so name each property, as in `name = 'lamp'`".to_owned(),
    };
    let message = "these values do not fit any template for this kind of object";
    Err(Diagnostic::error(first.value.span.to(last.value.span), message).with_help(help))
}

struct Matcher<'a> {
    values: &'a [TemplateValue],
    templates: &'a [&'a Template],
    symbols: &'a Symbols,
}

/// A position in a template: what may stand there, and whether it may be left out.
type Slot<'a> = (&'a [(Marker, Identifier)], bool);

/// Pairs of a count of slots left and of values matched from which no match goes on. Without them,
/// a run of optional slots would take exponential time.
type Failures = FxHashSet<(usize, usize)>;

/// Each `inherited` in a chain of classes doubles a template's forms, so there has to be an end.
const MOST_FORMS: usize = 1000;

impl<'a> Matcher<'a> {
    /// The templates of the classes and all their ancestors, in inheritance order.
    fn templates_of(&self, classes: &[Name]) -> Vec<&'a Template> {
        let mut farthest_first = Vec::new();
        self.add_ancestors(classes, &mut FxHashSet::default(), &mut farthest_first);
        let own = |&class: &Name| {
            let all = self.templates.iter().copied();
            all.filter(move |template| template.class.is_some_and(|own| own.name == class))
        };
        farthest_first.iter().rev().flat_map(own).collect()
    }

    fn add_ancestors(&self, classes: &[Name], seen: &mut FxHashSet<Name>, order: &mut Vec<Name>) {
        for &class in classes.iter().rev() {
            if seen.insert(class) {
                self.add_ancestors(self.symbols.superclasses(class), seen, order);
                order.push(class);
            }
        }
    }

    /// The template with each inherited one in the place of `inherited`, and last with none.
    /// `open` holds those that are being expanded, which classes that form a circle would repeat.
    fn forms(&self, template: &'a Template, open: &mut Vec<&'a Template>) -> Vec<Vec<Slot<'a>>> {
        if open.iter().any(|&other| std::ptr::eq(other, template)) {
            return Vec::new();
        }
        open.push(template);
        let mut forms = vec![Vec::new()];
        for item in &template.items {
            if let TemplateItem::Slot { choices, optional } = item {
                forms
                    .iter_mut()
                    .for_each(|form| form.push((&choices[..], *optional)));
                continue;
            }
            let parents = template
                .class
                .map(|class| self.symbols.superclasses(class.name));
            let mut inherited = self.templates_of(parents.unwrap_or_default());
            if template.class.is_some() {
                inherited.extend(self.templates.iter().filter(|other| other.class.is_none()));
            }
            let tails = inherited
                .into_iter()
                .flat_map(|other| self.forms(other, open));
            let tails: Vec<_> = tails.take(MOST_FORMS - 1).chain([Vec::new()]).collect();
            let joined = forms
                .iter()
                .flat_map(|head| tails.iter().map(move |tail| [&head[..], tail].concat()));
            forms = joined.take(MOST_FORMS).collect();
        }
        open.pop();
        forms
    }

    /// Whether the values after those in `properties` fit. If so, it has gained their names.
    fn fits(&self, slots: &[Slot], properties: &mut Vec<Name>, failures: &mut Failures) -> bool {
        let [(choices, optional), rest @ ..] = slots else {
            return properties.len() == self.values.len();
        };
        let state = (slots.len(), properties.len());
        if failures.contains(&state) {
            return false;
        }
        let marker = self.values.get(properties.len()).map(|value| value.marker);
        if let Some((_, property)) = choices.iter().rfind(|choice| Some(choice.0) == marker) {
            properties.push(property.name);
            if self.fits(rest, properties, failures) {
                return true;
            }
            properties.pop();
        }
        let fits = *optional && self.fits(rest, properties, failures);
        if !fits {
            failures.insert(state);
        }
        fits
    }
}

fn describe(template: &Template) -> String {
    let choice = |(marker, Identifier { name, .. }): &(Marker, Identifier)| match marker {
        Marker::SingleQuoted => format!("'{name}'"),
        Marker::DoubleQuoted => format!("\"{name}\""),
        Marker::List => format!("[{name}]"),
        Marker::Operator(operator) => format!("{operator}{name}"),
    };
    let item = |item: &TemplateItem| match item {
        TemplateItem::Inherited => "inherited".to_owned(),
        TemplateItem::Slot { choices, optional } => {
            let choices: Vec<String> = choices.iter().map(choice).collect();
            choices.join(" | ") + if *optional { "?" } else { "" }
        }
    };
    let items: Vec<String> = template.items.iter().map(item).collect();
    let class = template.class.map_or("object", |class| class.name.as_str());
    format!("`{class} template {}`", items.join(" "))
}
