//! Local variables, and how closures reach them.
//!
//! A function whose variables or `self` are captured keeps them in a context vector: `self` or the
//! whole method context at index 1, and variables from index 2. A closure holds its function and
//! then the contexts that it needs, outermost first.

use clew_image::{DebugFrame, LocalName, LocalStorage, LocalSymbol, Opcode};

use super::Generator;
use super::expression::Outcome;
use super::function::FunctionState;
use crate::ast::Identifier;
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::span::Span;
use crate::symbols::ObjectKey;

const SELF_INDEX: u16 = 1;
const FIRST_CAPTURE_INDEX: u16 = 2;
pub const INVOKEE: u8 = 4;
/// The debug frame in which a closure lists the outer variables that it uses.
pub const BORROWED_FRAME: u16 = 1;

#[derive(Debug, Default)]
pub struct Captures {
    /// The variables that inner functions use, by the order of their declarations.
    variables: Vec<u32>,
    /// What inner functions need of this method's context.
    shared: Option<Need>,
    /// The nesting depths of the outer functions whose contexts this one needs, ascending.
    outer: Vec<usize>,
    /// The depth of the method whose `self` this function uses.
    borrows_from: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    SelfObject,
    MethodContext,
}

#[derive(Clone, Copy, Debug)]
pub enum Storage {
    Local(u16),
    Parameter(u16),
    Captured {
        context: u16,
        index: u16,
    },
    /// A variable of a caller, for code compiled at run time.
    Frame(ObjectKey, Name),
}

#[derive(Clone, Copy)]
pub struct Variable {
    identifier: Identifier,
    ordinal: u32,
    storage: Storage,
}

pub struct Scope {
    first_variable: usize,
    start: u16,
    /// The innermost debug frame. A scope gets its own with its first variable.
    pub frame: u16,
}

impl Captures {
    pub fn is_closure(&self) -> bool {
        !self.outer.is_empty()
    }

    pub fn shares_self(&self) -> bool {
        self.shared.is_some()
    }
}

impl FunctionState {
    fn find(&self, name: Name) -> Option<Variable> {
        self.variables
            .iter()
            .rfind(|variable| variable.identifier.name == name)
            .copied()
    }

    fn frame(&mut self, number: u16) -> Option<&mut DebugFrame> {
        self.frames.get_mut(usize::from(number).checked_sub(1)?)
    }

    /// Lists a variable in a debug frame, for stack traces.
    fn record(&mut self, frame: u16, name: Name, storage: Storage, is_parameter: bool) {
        let storage = match storage {
            Storage::Local(number) => LocalStorage::Local(number),
            Storage::Parameter(number) => LocalStorage::Parameter(number),
            Storage::Captured { context, index } => LocalStorage::Context {
                local: context,
                index,
                is_parameter,
            },
            Storage::Frame(..) => return,
        };
        let symbol = LocalSymbol {
            name: LocalName::Inline(name.to_string()),
            storage,
        };
        if let Some(frame) = self
            .frame(frame)
            .filter(|frame| !frame.symbols.contains(&symbol))
        {
            frame.symbols.push(symbol);
        }
    }

    pub fn close_frame(&mut self, number: u16) {
        let end = self.code.offset();
        if let Some(frame) = self.frame(number) {
            frame.end = end;
            // Stack traces list variables in this order, which is the reference's.
            frame.symbols.reverse();
            frame.symbols.sort_by_key(|symbol| match &symbol.name {
                LocalName::Inline(name) => name.bytes().fold(0, u8::wrapping_add) % 32,
                LocalName::Pooled(_) => 0,
            });
        }
    }

    /// Before the captures are known there may be none, but then the code is thrown away.
    fn context(&self, depth: usize) -> u16 {
        self.contexts
            .iter()
            .find(|context| context.0 == depth)
            .map_or(0, |context| context.1)
    }
}

impl Generator<'_> {
    pub(super) fn open_scope(&mut self) {
        let function = &mut self.function;
        function.scopes.push(Scope {
            first_variable: function.variables.len(),
            start: function.code.offset(),
            frame: function
                .scopes
                .last()
                .map_or(function.frames.len() as u16, |outer| outer.frame),
        });
    }

    pub(super) fn close_scope(&mut self) {
        let function = &mut self.function;
        if let Some(scope) = function.scopes.pop()
            && function.variables.len() > scope.first_variable
        {
            function.variables.truncate(scope.first_variable);
            function.close_frame(scope.frame);
        }
    }

    /// Slots are never reused, because a variable without an initial value must start as nil.
    pub(super) fn new_local(&mut self) -> u16 {
        self.function.local_count += 1;
        (self.function.local_count - 1) as u16
    }

    pub(super) fn declare(&mut self, name: Identifier) -> Storage {
        let storage = self
            .captured_storage()
            .unwrap_or_else(|| Storage::Local(self.new_local()));
        self.add_variable(name, storage, false);
        storage
    }

    pub(super) fn declare_parameter(&mut self, name: Identifier, position: u16) {
        let captured = self.captured_storage();
        if let Some(storage) = captured {
            self.load_variable(Storage::Parameter(position));
            self.store_variable(storage);
        }
        self.add_variable(name, captured.unwrap_or(Storage::Parameter(position)), true);
    }

    /// Where the next variable to be declared lives, if it is captured.
    fn captured_storage(&self) -> Option<Storage> {
        let captured = &self.captures[self.function.number].variables;
        let position = captured
            .iter()
            .position(|&ordinal| ordinal == self.function.declared_count)?;
        Some(Storage::Captured {
            context: self.function.context(self.enclosing.len()),
            index: FIRST_CAPTURE_INDEX.wrapping_add(position as u16),
        })
    }

    fn add_variable(&mut self, identifier: Identifier, storage: Storage, is_parameter: bool) {
        let Identifier { name, span } = identifier;
        let function = &mut self.function;
        let scope = function
            .scopes
            .last_mut()
            .expect("every function opens a scope");
        let neighbours = &function.variables[scope.first_variable..];
        let earlier = neighbours
            .iter()
            .find(|other| other.identifier.name == name)
            .copied();
        if neighbours.is_empty() {
            function.frames.push(DebugFrame {
                parent: scope.frame,
                start: scope.start,
                ..<_>::default()
            });
            scope.frame = function.frames.len() as u16;
        }
        let frame = scope.frame;
        function.record(frame, name, storage, is_parameter);
        function.variables.push(Variable {
            identifier,
            ordinal: function.declared_count,
            storage,
        });
        function.declared_count += 1;
        if let Some(earlier) = earlier {
            self.report(
                Diagnostic::error(
                    span,
                    format!("there is already a variable named `{name}` here"),
                )
                .with_note(earlier.identifier.span, "it is declared here")
                .with_help("choose another name, or leave out `local` to reuse that variable"),
            );
        }
    }

    pub(super) fn variable_names(&self) -> impl Iterator<Item = Name> {
        let functions = self.enclosing.iter().chain([&self.function]);
        let declared = functions.flat_map(|function| &function.variables);
        let callers = self
            .environment
            .run_time
            .iter()
            .flat_map(|scope| &scope.variables);
        declared
            .map(|variable| variable.identifier.name)
            .chain(callers.map(|variable| variable.0))
    }

    /// Finds a variable, and captures it if it belongs to an outer function.
    pub(super) fn variable(&mut self, name: Name) -> Option<Storage> {
        if let Some(variable) = self.function.find(name) {
            return Some(variable.storage);
        }
        let mut outer = self.enclosing.iter().enumerate().rev();
        let Some((depth, variable)) =
            outer.find_map(|(depth, outer)| Some((depth, outer.find(name)?)))
        else {
            let mut callers = self.environment.run_time?.variables.iter();
            return callers
                .find(|variable| variable.0 == name)
                .map(|&(name, frame)| Storage::Frame(frame, name));
        };
        let captured = &mut self.captures[self.enclosing[depth].number].variables;
        if !captured.contains(&variable.ordinal) {
            captured.push(variable.ordinal);
            self.found_captures = true;
        }
        self.reach(depth);
        let mut storage = variable.storage;
        if let Storage::Captured { index, .. } = variable.storage {
            for function in self.enclosing[depth + 1..]
                .iter_mut()
                .chain([&mut self.function])
            {
                storage = Storage::Captured {
                    context: function.context(depth),
                    index,
                };
                function.record(BORROWED_FRAME, name, storage, false);
            }
        }
        Some(storage)
    }

    /// Has the context of the function at `depth` handed down to the current one.
    fn reach(&mut self, depth: usize) {
        for function in self.enclosing[depth + 1..].iter().chain([&self.function]) {
            let outer = &mut self.captures[function.number].outer;
            if let Err(position) = outer.binary_search(&depth) {
                outer.insert(position, depth);
                self.found_captures = true;
            }
        }
    }

    pub(super) fn has_self(&self) -> bool {
        self.function.is_method || self.enclosing.iter().any(|outer| outer.is_method)
    }

    /// Makes sure that the current function runs with its method's `self`, if there is one.
    pub(super) fn borrow_self(&mut self, need: Need) {
        if !self.function.is_method
            && let Some(depth) = self.enclosing.iter().rposition(|outer| outer.is_method)
        {
            let shared = &mut self.captures[self.enclosing[depth].number].shared;
            self.found_captures |= *shared < Some(need);
            *shared = Some(need).max(*shared);
            let own = &mut self.captures[self.function.number];
            self.found_captures |= own.borrows_from.replace(depth).is_none();
            self.reach(depth);
        }
    }

    /// The reference takes any global name for a possible property of `self`. Stories can tell,
    /// because that makes an anonymous function an object, and a `static` property lazy.
    pub(super) fn note_global(&mut self) {
        self.borrow_self(Need::SelfObject);
    }

    pub(super) fn require_self(&mut self, need: Need, word: &str, span: Span) {
        if self.has_self() {
            self.borrow_self(need);
        } else {
            self.error(
                span,
                format!("`{word}` can only be used in a method, and this is a function"),
            );
        }
    }

    /// Fetches the contexts that this function needs, and makes its own.
    pub(super) fn set_up_contexts(&mut self) {
        if self.enclosing.is_empty()
            && let Some(context) = self
                .environment
                .run_time
                .and_then(|scope| scope.method_context)
        {
            self.function
                .code
                .op_on(Opcode::PushLst, Constant::Object(context));
            self.op(Opcode::LoadCtx);
        }
        let captures = &self.captures[self.function.number];
        let (count, shared, borrows_from) = (
            captures.variables.len(),
            captures.shared,
            captures.borrows_from,
        );
        for (depth, index) in captures.outer.clone().into_iter().zip(2..) {
            self.function.code.op_with(Opcode::PushCtxEle, INVOKEE);
            self.index_by(index);
            self.keep_context(depth, Outcome::OnStack);
        }
        if let Some(depth) = borrows_from {
            self.load_variable(Storage::Captured {
                context: self.function.context(depth),
                index: SELF_INDEX,
            });
            let whole =
                self.captures[self.enclosing[depth].number].shared == Some(Need::MethodContext);
            self.op(if whole {
                Opcode::LoadCtx
            } else {
                Opcode::SetSelf
            });
        }
        if count > 0 || shared.is_some() {
            self.push_integer(count as i32 + 1);
            self.op(Opcode::Dup);
            self.create(self.environment.metaclasses.vector, 2);
            let context = self.keep_context(self.enclosing.len(), Outcome::InRegister);
            if let Some(need) = shared {
                self.op(if need == Need::MethodContext {
                    Opcode::StoreCtx
                } else {
                    Opcode::PushSelf
                });
                self.store_variable(Storage::Captured {
                    context,
                    index: SELF_INDEX,
                });
            }
        }
        self.function.code.set_height(0);
    }

    fn keep_context(&mut self, depth: usize, outcome: Outcome) -> u16 {
        let local = self.new_local();
        self.function.contexts.push((depth, local));
        self.store_outcome(Storage::Local(local), outcome);
        local
    }

    /// The value of an anonymous function: a plain pointer if it captures nothing.
    pub(super) fn closure(&mut self, number: usize) -> Outcome {
        let outer = self.captures[number].outer.clone();
        for &depth in outer.iter().rev() {
            self.load_variable(Storage::Local(self.function.context(depth)));
        }
        self.push_constant(Constant::Anonymous(number));
        if outer.is_empty() {
            return Outcome::OnStack;
        }
        self.create(self.environment.metaclasses.closure, outer.len() + 1)
    }

    pub(super) fn load_variable(&mut self, storage: Storage) {
        use Opcode::*;
        const LOCALS: [Opcode; 6] = [GetLclN0, GetLclN1, GetLclN2, GetLclN3, GetLclN4, GetLclN5];
        const PARAMETERS: [Opcode; 4] = [GetArgN0, GetArgN1, GetArgN2, GetArgN3];
        match storage {
            Storage::Local(number @ 0..6) => self.op(LOCALS[usize::from(number)]),
            Storage::Local(number) => self.op_by_size(GetLcl1, GetLcl2, number),
            Storage::Parameter(number @ 0..4) => self.op(PARAMETERS[usize::from(number)]),
            Storage::Parameter(number) => self.op_by_size(GetArg1, GetArg2, number),
            Storage::Captured {
                context: context @ 0..256,
                index: index @ 0..256,
            } => {
                self.function
                    .code
                    .emit(IdxLcl1Int8, &[context.into(), index.into()], []);
            }
            Storage::Captured { context, index } => {
                self.load_variable(Storage::Local(context));
                self.index_by(index.into());
            }
            Storage::Frame(frame, name) => {
                self.push_constant(Constant::Object(frame));
                self.push_constant(Constant::String(name.as_str().into()));
                self.op(Index);
            }
        }
    }

    /// Pops a value into a variable.
    pub(super) fn store_variable(&mut self, storage: Storage) {
        use Opcode::*;
        match storage {
            Storage::Local(number) => return self.op_by_size(SetLcl1, SetLcl2, number),
            Storage::Parameter(number) => return self.op_by_size(SetArg1, SetArg2, number),
            Storage::Captured {
                context: context @ 0..256,
                index: index @ 0..256,
            } => {
                return self
                    .function
                    .code
                    .emit(SetIndLcl1I8, &[context.into(), index.into()], []);
            }
            Storage::Captured { context, index } => {
                self.load_variable(Storage::Local(context));
                self.push_integer(index.into());
            }
            Storage::Frame(frame, name) => {
                self.push_constant(Constant::Object(frame));
                self.push_constant(Constant::String(name.as_str().into()));
            }
        }
        self.op(SetInd);
        self.op(Disc);
    }

    pub(super) fn store_outcome(&mut self, storage: Storage, outcome: Outcome) {
        if let (Storage::Local(number @ 0..256), Outcome::InRegister) = (storage, outcome) {
            return self.function.code.op_with(Opcode::SetLcl1R0, number);
        }
        self.push_outcome(outcome);
        self.store_variable(storage);
    }

    pub(super) fn op_by_size(&mut self, narrow: Opcode, wide: Opcode, number: u16) {
        self.function
            .code
            .op_with(if number < 256 { narrow } else { wide }, number);
    }
}
