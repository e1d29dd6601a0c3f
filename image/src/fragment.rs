//! What a running story and a compiler exchange, for `DynamicFunc` and `GrammarProd.addAlt`.

use crate::{BigNumber, DataHolder, GrammarAlternative, Macro, PropertyId};

/// A value of the running story, by a number that the VM has made up for one compilation.
pub type Handle = u32;

/// Compiles source text while a story runs. An error is a message for the story to show.
pub trait RunTimeCompiler {
    /// Takes an expression, or `function(...) { ... }`, or the same with `method`. Gives that
    /// function, and then the anonymous functions in it.
    fn function(&self, source: &str, scope: &mut dyn RunTimeScope)
    -> Result<Vec<Fragment>, String>;

    /// Takes what a `grammar` statement has between its colons. Productions in the result are
    /// handles, and it has no match class.
    fn rule(
        &self,
        source: &str,
        scope: &mut dyn RunTimeScope,
    ) -> Result<Vec<GrammarAlternative>, String>;
}

/// What the source text can refer to.
pub trait RunTimeScope {
    fn global(&mut self, name: &str) -> Option<Global>;

    fn macro_named(&mut self, name: &str) -> Option<Macro>;

    /// An object that holds a caller's variable of this name, and is indexed by the name.
    fn frame_with(&mut self, variable: &str) -> Option<Handle>;

    /// False if the text is to be compiled as a function, where a bare property is an error.
    fn has_self(&self) -> bool;

    /// A caller's `self` and the rest, as `StoreCtx` makes them.
    fn method_context(&mut self) -> Option<Handle>;

    /// An intrinsic class's index in the image, by its name without a version.
    fn metaclass(&self, name: &str) -> Option<u16>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Global {
    Object(Handle),
    Production(Handle),
    IntrinsicClass { object: Handle, metaclass: u16 },
    Function(Handle),
    Builtin { set: u16, index: u16 },
    Property(PropertyId),
    Enum(u32),
}

/// A function whose operands are still to be filled in.
#[derive(Clone, Debug)]
pub struct Fragment {
    /// Starts with a method header.
    pub code: Vec<u8>,
    pub operands: Vec<(Gap, Literal)>,
}

/// A place in a function for a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gap {
    /// From the method header.
    pub offset: u32,
    /// Whether it takes a whole data holder, or only the number in one.
    pub has_type: bool,
}

impl Gap {
    pub fn fill(self, function: &mut [u8], value: DataHolder) {
        let bytes = value.to_bytes();
        let bytes = match value {
            _ if self.has_type => &bytes[..],
            DataHolder::Property(_) => &bytes[1..3],
            _ => &bytes[1..],
        };
        function[self.offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }
}

#[derive(Clone, Debug)]
pub enum Literal {
    /// Nil, true, an integer, an enum or a property.
    Simple(DataHolder),
    Existing(Handle),
    String(String),
    List(Vec<Literal>),
    BigNumber(BigNumber),
    Regex(String),
    /// The object for a later fragment of the same compilation, by its index.
    Fragment(usize),
    /// A new object, made without its constructor.
    Instance {
        class: Handle,
        properties: Vec<(PropertyId, Literal)>,
    },
}
