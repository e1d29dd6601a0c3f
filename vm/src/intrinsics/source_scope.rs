//! Answers a compiler's questions from the tables and stack frames that a story has passed.

use std::rc::Rc;

use clew_image::{Global, Handle, Macro, RunTimeCompiler, RunTimeScope};

use super::ClassId;
use super::stack_frame::FrameDescription;
use crate::error::{Error, Result, Stop};
use crate::machine::Vm;
use crate::object::State;
use crate::table::Table;
use crate::value::{Unpacked, Value};

pub struct SourceScope<'a> {
    vm: &'a mut Vm,
    symbols: Option<Rc<Table>>,
    macros: Option<Rc<Table>>,
    frames: Vec<(Value, Rc<FrameDescription>)>,
    has_self: bool,
    /// By handle.
    values: Vec<Value>,
}

impl<'a> SourceScope<'a> {
    /// Any of the three may be `nil`, and `frames` may be one frame or a list.
    pub fn new(vm: &'a mut Vm, symbols: Value, frames: Value, macros: Value) -> Result<Self> {
        let frames = match vm.list_like(frames)? {
            Some(list) => list.to_vec(),
            None => Vec::from_iter((!frames.is_nil()).then_some(frames)),
        };
        let heap = &vm.heap;
        let table = |value: Value| {
            (!value.is_nil())
                .then(|| heap.get::<Table>(value).cloned())
                .transpose()
        };
        let frames = frames
            .into_iter()
            .map(|frame| Ok((frame, heap.get::<FrameDescription>(frame)?.clone())));
        Ok(Self {
            symbols: table(symbols)?,
            macros: table(macros)?,
            frames: frames.collect::<Result<_>>()?,
            has_self: true,
            values: Vec::new(),
            vm,
        })
    }

    pub fn without_self(self) -> Self {
        Self {
            has_self: false,
            ..self
        }
    }

    /// Errors in the source become a `CompilerException`.
    pub fn compile<T>(
        &mut self,
        run: impl FnOnce(&dyn RunTimeCompiler, &mut Self) -> Result<T, String>,
    ) -> Result<T> {
        let compiler = self.vm.host.compiler();
        let compiler = compiler.ok_or_else(|| {
            Error::Intrinsic.saying("this player cannot compile code while a story runs")
        })?;
        run(compiler, self).map_err(|message| {
            let arguments = vec![self.vm.heap.new_text(&message)];
            Stop::raise("DynamicFunc.CompilerException", arguments, message)
        })
    }

    /// Gives the machine back, with the value of each handle.
    pub fn finish(self) -> (&'a mut Vm, Vec<Value>) {
        (self.vm, self.values)
    }

    /// Equal values get equal handles, so that the compiler can compare them.
    fn handle(&mut self, value: Value) -> Handle {
        let known = self.values.iter().position(|&other| other == value);
        known.unwrap_or_else(|| {
            self.values.push(value);
            self.values.len() - 1
        }) as Handle
    }

    fn look_up(&mut self, table: Option<Rc<Table>>, name: &str) -> Option<Value> {
        let (table, key) = (table?, self.vm.heap.new_text(name));
        Some(table.value_at(self.vm.heap.find_key(&table, key).ok()??))
    }

    fn text(&self, value: Value) -> Option<String> {
        self.vm.heap.as_text(value).map(|text| text.to_string())
    }
}

impl RunTimeScope for SourceScope<'_> {
    fn global(&mut self, name: &str) -> Option<Global> {
        let Some(value) = self.look_up(self.symbols.clone(), name) else {
            // Loops have to work without a symbol table.
            let first_method = self.vm.heap.classes[ClassId::Collection as usize]
                .methods
                .first();
            return first_method
                .filter(|_| name == "createIterator")
                .map(|(prop, _)| Global::Property(prop.0));
        };
        Some(match (value.unpack(), self.vm.heap.state_of(value)) {
            (Unpacked::Prop(prop), _) => Global::Property(prop.0),
            (Unpacked::Enum(number), _) => Global::Enum(number),
            (Unpacked::Function(_), _) => Global::Function(self.handle(value)),
            (Unpacked::Builtin(native), _) => {
                let (set, index) = self.vm.program.builtin_position(native)?;
                Global::Builtin { set, index }
            }
            (_, &State::Class(class, _)) => Global::IntrinsicClass {
                metaclass: self.metaclass(class.name())?,
                object: self.handle(value),
            },
            (_, state) if state.class() == ClassId::GrammarProd => {
                Global::Production(self.handle(value))
            }
            (Unpacked::Object(_), _) => Global::Object(self.handle(value)),
            _ => return None,
        })
    }

    fn macro_named(&mut self, name: &str) -> Option<Macro> {
        let definition = self.look_up(self.macros.clone(), name)?;
        let &[expansion, parameters, flags] = &self.vm.heap.as_list(definition)?[..] else {
            return None;
        };
        let parameters = self
            .vm
            .heap
            .as_list(parameters)?
            .iter()
            .map(|&parameter| self.text(parameter));
        Some(Macro {
            name: name.to_owned(),
            function_like: flags.as_int()? & 1 != 0,
            varargs: flags.as_int()? & 2 != 0,
            parameters: parameters.collect::<Option<_>>()?,
            expansion: self.text(expansion)?,
        })
    }

    fn frame_with(&mut self, name: &str) -> Option<Handle> {
        let &(frame, _) = self
            .frames
            .iter()
            .find(|(_, frame)| frame.variables.iter().any(|variable| variable.name == name))?;
        Some(self.handle(frame))
    }

    fn has_self(&self) -> bool {
        self.has_self
    }

    fn method_context(&mut self) -> Option<Handle> {
        let (_, frame) = self
            .frames
            .first()
            .filter(|(_, frame)| !frame.this.is_nil())?;
        let context = self
            .vm
            .heap
            .new_list([frame.this, frame.prop, frame.target, frame.definer]);
        Some(self.handle(context))
    }

    fn metaclass(&self, name: &str) -> Option<u16> {
        self.vm.program.image.metaclass_index(name)?.try_into().ok()
    }
}
