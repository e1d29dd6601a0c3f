//! The global names of a program, and what each stands for.

use rustc_hash::FxHashMap;

use crate::ast::{Identifier, Parameters, Rest};
use crate::diagnostic::Diagnostic;
use crate::name::Name;

/// Comes just before the name in each message about one that is not defined.
pub const UNKNOWN: &str = "nothing is named";

/// Stands for an object until the linker has numbered them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectKey(pub u32);

/// Stands for a function until the linker has placed them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionKey(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    Object(ObjectKey),
    Dictionary(ObjectKey),
    Production(ObjectKey),
    IntrinsicClass { object: ObjectKey, metaclass: u16 },
    Function(FunctionKey, Arity),
    Builtin { set: u16, index: u16, arity: Arity },
    Property { is_vocabulary: bool },
    Enum { id: u32, is_token: bool },
}

impl Symbol {
    pub const PROPERTY: Symbol = Symbol::Property {
        is_vocabulary: false,
    };
    pub const VOCABULARY: Symbol = Symbol::Property {
        is_vocabulary: true,
    };

    pub fn object(self) -> Option<ObjectKey> {
        match self {
            Self::Object(key) | Self::Dictionary(key) | Self::Production(key) => Some(key),
            Self::IntrinsicClass { object, .. } => Some(object),
            _ => None,
        }
    }

    pub fn is_property(self) -> bool {
        matches!(self, Self::Property { .. })
    }

    /// The kind of thing, as messages name it.
    pub fn description(self) -> &'static str {
        match self {
            Self::Object(_) => "an object or class",
            Self::Dictionary(_) => "a dictionary",
            Self::Production(_) => "a grammar production",
            Self::IntrinsicClass { .. } => "a built-in class",
            Self::Function(..) => "a function",
            Self::Builtin { .. } => "a built-in function",
            Self::Property { .. } => "a property",
            Self::Enum { .. } => "an enum",
        }
    }
}

/// How many positional arguments a function takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arity {
    pub required: u16,
    pub optional: u16,
    pub unlimited: bool,
}

impl Arity {
    pub const ANY: Arity = Arity {
        required: 0,
        optional: 0,
        unlimited: true,
    };

    pub fn of(parameters: &Parameters) -> Self {
        let count = |optional: bool| {
            let list = parameters.list.iter();
            let matching = list.filter(|each| !each.named && each.optional == optional);
            u16::try_from(matching.count()).unwrap_or(u16::MAX)
        };
        Self {
            required: count(false),
            optional: count(true),
            unlimited: !matches!(parameters.rest, Rest::None),
        }
    }

    pub fn most(self) -> u16 {
        self.required.saturating_add(self.optional)
    }

    pub fn accepts(self, count: usize) -> bool {
        count >= self.required.into() && (self.unlimited || count <= self.most().into())
    }
}

#[derive(Debug, Default)]
pub struct Symbols {
    meanings: FxHashMap<Name, Symbol>,
    superclasses: FxHashMap<Name, Vec<Name>>,
}

impl Symbols {
    pub fn get(&self, name: Name) -> Option<Symbol> {
        self.meanings.get(&name).copied()
    }

    pub fn set(&mut self, name: Name, symbol: Symbol) {
        self.meanings.insert(name, symbol);
    }

    pub fn superclasses(&self, class: Name) -> &[Name] {
        self.superclasses.get(&class).map_or(&[], Vec::as_slice)
    }

    pub fn set_superclasses(&mut self, class: Name, superclasses: &[Identifier]) {
        let names = superclasses.iter().map(|superclass| superclass.name);
        self.superclasses.insert(class, names.collect());
    }

    /// The names of one kind of symbol, in no particular order.
    pub fn names(&self, wanted: impl Fn(Symbol) -> bool) -> impl Iterator<Item = &'static str> {
        let matching = self
            .meanings
            .iter()
            .filter(move |(_, symbol)| wanted(**symbol));
        matching.map(|(name, _)| name.as_str())
    }

    /// Looks up a name that has to be of one kind, which `expected` describes.
    pub fn expect<T>(
        &self,
        identifier: Identifier,
        expected: &str,
        accept: impl Fn(Symbol) -> Option<T>,
    ) -> Result<T, Diagnostic> {
        let Identifier { name, span } = identifier;
        let Some(symbol) = self.get(name) else {
            let message = format!("{expected} is needed here, but {UNKNOWN} `{name}`");
            let candidates = self.names(|symbol| accept(symbol).is_some());
            return Err(Diagnostic::error(span, message).with_suggestion(name.as_str(), candidates));
        };
        accept(symbol).ok_or_else(|| {
            let actual = symbol.description();
            Diagnostic::error(
                span,
                format!("{expected} is needed here, but `{name}` is {actual}"),
            )
        })
    }

    /// Looks up a class or object that others can be based on.
    pub fn class(&self, identifier: Identifier) -> Result<ObjectKey, Diagnostic> {
        self.expect(identifier, "a class", |symbol| match symbol {
            Symbol::Object(key) => Some(key),
            _ => None,
        })
    }
}

/// The symbol for one definition of a multi-method, such as `putIn*Thing;;...`.
pub fn multimethod_symbol(
    name: Name,
    types: impl IntoIterator<Item = Option<Identifier>>,
    unlimited: bool,
) -> Name {
    let mut text = format!("{name}*");
    for class in types {
        text.push_str(class.map_or("", |class| class.name.as_str()));
        text.push(';');
    }
    if unlimited {
        text.push_str("...");
    }
    Name::new(&text)
}
