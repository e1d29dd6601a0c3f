//! The start and end of a function, and the functions that the compiler writes itself.

use clew_image::{DebugFrame, DebugTable, LineRecord, MethodHeader, Opcode};

use super::assembler::{Assembler, Label};
use super::expression::Outcome;
use super::invoke::Target;
use super::scope::{BORROWED_FRAME, Scope, Storage, Variable};
use super::transfer::Control;
use super::{Code, Generator, Product, Source, Task};
use crate::ast::{Expression, Function, Identifier, Parameter, Parameters, Rest};
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::span::Span;
use crate::symbols::Arity;

const MOST_PARAMETERS: u16 = 127;
/// Room for the few values that an instruction or a handler pushes for a moment.
const STACK_MARGIN: u32 = 2;

#[derive(Default)]
pub struct FunctionState {
    pub code: Assembler,
    /// Its place in `Generator::captures`.
    pub number: usize,
    /// Whether it gets `self` from its caller rather than from a function around it.
    pub is_method: bool,
    pub header: MethodHeader,
    pub local_count: u32,
    /// Those in scope, innermost last.
    pub variables: Vec<Variable>,
    pub declared_count: u32,
    pub scopes: Vec<Scope>,
    pub frames: Vec<DebugFrame>,
    /// The local that holds each context, by the nesting depth of the function that made it.
    pub contexts: Vec<(usize, u16)>,
    pub controls: Vec<Control>,
    /// With the place of the first `goto`, until the label turns up.
    pub labels: Vec<(Name, Label, Option<Span>)>,
    pub lines: Vec<LineRecord>,
    /// Each `goto` so far, and the labels in each `finally` block with the gotos that it contains.
    pub gotos: Vec<Identifier>,
    pub finally_blocks: Vec<(Vec<Name>, std::ops::Range<usize>)>,
}

impl Generator<'_> {
    pub(super) fn task(&mut self, task: &Task) -> Product {
        let span = task.span;
        match &task.source {
            Source::Function {
                function,
                parameters,
                role,
            } => {
                self.role = *role;
                self.written_function(function, parameters, role.is_method);
            }
            Source::Property(value) => match self.fixed_value(value) {
                Some(product) => return product,
                None => _ = self.expression_method(value),
            },
            &Source::Evaluation { value, is_method } => {
                _ = self.define(is_method, value.span, |this| this.return_value(value))
            }
            Source::Static(name, value) => match self.fixed_value(value) {
                Some(product) => return product,
                None => {
                    _ = self.define(true, span, |this| {
                        this.push_any(value);
                        this.op(Opcode::Dup);
                        this.function
                            .code
                            .op_on(Opcode::SetPropSelf, Constant::Property(*name));
                        this.op(Opcode::RetVal);
                    })
                }
            },
            Source::Constructor(superclasses) => {
                _ = self.define(true, span, |this| {
                    this.function.header.varargs = true;
                    for &class in superclasses {
                        this.op(Opcode::Push0);
                        this.function.code.op_with(Opcode::PushParLst, 0u8);
                        this.op(Opcode::MakeLstPar);
                        this.op(Opcode::VarArgc);
                        let operands = [
                            Constant::Property(Name::new("construct")),
                            Constant::Object(class),
                        ];
                        this.function.code.emit(Opcode::ExpInherit, &[0], operands);
                        this.function.code.set_height(0);
                    }
                    this.op(Opcode::PushSelf);
                    this.op(Opcode::RetVal);
                })
            }
            Source::GrammarInfo(rule, properties) => {
                _ = self.define(true, span, |this| {
                    for &property in properties.iter().rev() {
                        this.function
                            .code
                            .op_on(Opcode::GetPropSelf, Constant::Property(property));
                        this.op(Opcode::GetR0);
                    }
                    this.push_constant(Constant::String(rule.clone()));
                    this.create(this.environment.metaclasses.list, properties.len() + 1);
                    this.op(Opcode::Ret);
                })
            }
            Source::Dispatcher { own, dispatch } => {
                _ = self.define(false, span, |this| {
                    this.function.header.varargs = true;
                    this.function.code.op_with(Opcode::PushParLst, 0u8);
                    this.push_constant(Constant::Function(*own));
                    this.invoke(Target::Function(*dispatch), 2);
                    this.op(Opcode::Ret);
                })
            }
            Source::Calls(calls) => {
                _ = self.define(false, span, |this| {
                    for (function, arguments) in calls {
                        arguments
                            .iter()
                            .rev()
                            .for_each(|value| this.push_constant(value.clone()));
                        this.invoke(Target::Function(*function), arguments.len());
                        this.function.code.set_height(0);
                    }
                })
            }
        }
        Product::Code(std::mem::take(&mut self.finished))
    }

    /// The value of a property that needs no code.
    pub(super) fn fixed_value(&mut self, value: &Expression) -> Option<Product> {
        match value.plain_display() {
            Some(text) => Some(Product::Display(text)),
            None => self.constant(value).map(Product::Constant),
        }
    }

    pub(super) fn expression_method(&mut self, value: &Expression) -> usize {
        self.define(true, value.span, |this| this.return_value(value))
    }

    pub(super) fn written_function(
        &mut self,
        function: &Function,
        parameters: &Parameters,
        is_method: bool,
    ) -> usize {
        self.define(is_method, function.span, |this| {
            this.parameters(parameters, function);
            this.statements(&function.body);
            if this.environment.debug && this.function.code.is_reachable() {
                this.mark_line(Span::new(
                    function.span.end.saturating_sub(1),
                    function.span.end,
                ));
            }
            this.return_nothing();
        })
    }

    /// Generates a function inside the current one, if any, and returns its number.
    fn define(&mut self, is_method: bool, span: Span, body: impl FnOnce(&mut Self)) -> usize {
        let number = self.finished.len();
        if number == 0 {
            // Most have no others inside, and all are kept until the image is laid out.
            self.finished.reserve_exact(1);
        }
        self.finished.push(Code::default());
        if number == self.captures.len() {
            self.captures.push(<_>::default());
        }
        if number > 0 {
            self.enclosing.push(std::mem::take(&mut self.function));
        }
        (self.function.number, self.function.is_method) = (number, is_method);
        let is_closure = self.captures[number].is_closure();
        if is_closure {
            self.function.frames.push(DebugFrame {
                start: self.function.code.offset(),
                ..DebugFrame::default()
            });
        }
        self.open_scope();
        self.mark_line(span);
        self.set_up_contexts();
        body(self);
        self.op(Opcode::RetNil);
        self.close_scope();
        if is_closure {
            self.function.close_frame(BORROWED_FRAME);
        }
        self.finished[number] = self.finish(span);
        if let Some(outer) = self.enclosing.pop() {
            self.function = outer;
        }
        number
    }

    fn finish(&mut self, span: Span) -> Code {
        self.check_gotos();
        let function = &mut self.function;
        let table = DebugTable {
            lines: if self.environment.debug {
                function.lines.clone()
            } else {
                Vec::new()
            },
            frames: std::mem::take(&mut function.frames),
        };
        let stack = function.local_count + function.code.greatest_height + STACK_MARGIN;
        let finished = u16::try_from(stack).ok().and_then(|max_stack| {
            let header = MethodHeader {
                locals: function.local_count as u16,
                max_stack,
                ..function.header
            };
            let is_empty = table.lines.is_empty() && table.frames.is_empty();
            let table = if is_empty {
                None
            } else {
                Some(table.to_bytes().ok()?)
            };
            function.code.finish(header, table.as_deref())
        });
        let code = Code {
            bytes: std::mem::take(&mut function.code.bytes),
            fixups: std::mem::take(&mut function.code.fixups),
            lines: std::mem::take(&mut function.lines),
        };
        if finished.is_none() {
            self.report(
                Diagnostic::error(
                    span,
                    "this is too long to fit in one function of a story file",
                )
                .with_help("move part of it into another function or method"),
            );
        }
        code
    }

    /// Says that the next instructions come from this place in the source.
    pub(super) fn mark_line(&mut self, span: Span) {
        let Some((file, line)) = self.environment.files.locate(span) else {
            return;
        };
        let function = &mut self.function;
        let offset = function.code.offset();
        function.lines.pop_if(|last| last.offset == offset);
        let frame = function.scopes.last().map_or(0, |scope| scope.frame);
        if function
            .lines
            .last()
            .is_none_or(|last| (last.file, last.line, last.frame) != (file, line, frame))
        {
            function.lines.push(LineRecord {
                offset,
                file,
                line,
                frame,
            });
        }
    }

    fn parameters(&mut self, parameters: &Parameters, function: &Function) {
        let arity = Arity::of(parameters);
        if arity.most() > MOST_PARAMETERS {
            return self.error(
                function.span,
                "a function cannot have more than 127 parameters",
            );
        }
        let header = &mut self.function.header;
        header.parameters = arity.required as u8;
        header.optional_parameters = arity.optional as u8;
        header.varargs = arity.unlimited;

        let mut computed = Vec::new();
        let mut position = 0;
        for parameter in &parameters.list {
            if let Some(class) = parameter
                .class
                .filter(|_| self.role.multimethod.is_none() || !self.enclosing.is_empty())
            {
                self.report(
                    Diagnostic::error(
                        class.span,
                        "only the parameters of a top-level function can have types",
                    )
                    .with_help("put a comma between two parameters"),
                );
            }
            if parameter.named || parameter.optional {
                computed.push((parameter, position, self.declare(parameter.name)));
            } else if position < arity.required && computed.iter().all(|earlier| earlier.0.named) {
                self.declare_parameter(parameter.name, position);
            } else {
                let name = parameter.name.name;
                let message =
                    format!("`{name}` must be optional, because a parameter before it is");
                self.error(parameter.name.span, message);
                self.declare(parameter.name);
            }
            position += u16::from(!parameter.named);
        }
        if let Rest::List(name) = parameters.rest {
            let storage = self.declare(name);
            self.function
                .code
                .op_with(Opcode::PushParLst, arity.required);
            self.store_variable(storage);
        }
        // A default may refer to any parameter without one, so those are filled first.
        computed.sort_by_key(|(parameter, ..)| parameter.default.is_some());
        for (parameter, position, storage) in computed {
            if parameter.named {
                self.named_parameter(parameter, storage);
            } else {
                self.optional_parameter(parameter, position, storage);
            }
        }
    }

    fn named_parameter(&mut self, parameter: &Parameter, storage: Storage) {
        let Identifier { name, span } = parameter.name;
        match &parameter.default {
            Some(default) => self.push(default),
            None if parameter.optional => self.op(Opcode::PushNil),
            None => {}
        }
        self.push_constant(Constant::String(name.as_str().into()));
        self.call_builtin("t3GetNamedArg", 1 + usize::from(parameter.optional), span);
        self.store_outcome(storage, Outcome::InRegister);
    }

    fn optional_parameter(&mut self, parameter: &Parameter, position: u16, storage: Storage) {
        let (missing, done) = (self.label(), self.label());
        self.op(Opcode::GetArgc);
        self.push_integer(position.into());
        self.jump(Opcode::Jle, missing);
        self.load_variable(Storage::Parameter(position));
        self.store_variable(storage);
        if let Some(default) = &parameter.default {
            self.jump(Opcode::Jmp, done);
            self.place(missing);
            self.push(default);
            self.store_variable(storage);
            self.place(done);
        } else {
            self.place(missing);
        }
    }
}
