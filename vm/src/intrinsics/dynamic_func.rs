//! `DynamicFunc`: code that the host's compiler makes while the story runs.

use clew_image::{DataHolder, DynamicFunction, Fragment, Gap, Literal, ObjectData};

use super::source_scope::SourceScope;
use super::text::pattern::Pattern;
use crate::code::{OwnCode, Source};
use crate::decimal::Decimal;
use crate::error::{Error, Result};
use crate::machine::Vm;
use crate::native::{Args, FromValue, Native, native};
use crate::object::Kind;
use crate::program::{Dumper, Loader};
use crate::text::Text;
use crate::value::{FunctionId, ObjectId, PropId, Unpacked, Value};

/// The compiler keeps each name that it has seen, even in a text that it refuses.
const KEPT_PER_SOURCE_BYTE: usize = 8;

pub const METHODS: &[Native] = &[
    native("new", 1, 4, new),
    native("getSource", 0, 0, |vm, this, _| {
        Ok(vm.heap.get::<DynamicFunc>(this)?.source)
    }),
];

#[derive(Clone, PartialEq)]
pub struct DynamicFunc {
    pub(crate) source: Value,
    pub(crate) function: FunctionId,
    /// Each operand's offset, whether it has a type, and its value. Preinit needs them to give the
    /// code the numbers of the new image.
    pub(crate) operands: Vec<(u32, bool, Value)>,
}

impl Kind for DynamicFunc {
    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.source);
        self.operands.iter().for_each(|&(_, _, value)| visit(value));
    }

    fn entry(&self) -> Option<FunctionId> {
        Some(self.function)
    }

    fn from_record(record: &ObjectData, loader: &mut Loader) -> Option<Result<Self>> {
        let ObjectData::DynamicFunction(record) = record else {
            return None;
        };
        let function = loader.program.code.add_own(OwnCode {
            bytes: record.code.clone(),
            links: Vec::new(),
        });
        Some(loader.data(record.source).map(|source| Self {
            source,
            function,
            operands: Vec::new(),
        }))
    }

    fn to_record(&self, dumper: &mut Dumper) -> Result<Option<ObjectData>> {
        let Source::Own(own) = &dumper.program.code.function(self.function).source else {
            return Ok(None);
        };
        let mut record = DynamicFunction {
            source: dumper.value(self.source)?,
            code: own.bytes.clone(),
            ..DynamicFunction::default()
        };
        for &(offset, has_type, value) in &self.operands {
            let holder = dumper.value(value)?;
            Gap { offset, has_type }.fill(&mut record.code, holder);
            if let DataHolder::Object(_) = holder {
                record
                    .object_offsets
                    .push(offset as u16 + u16::from(has_type));
            }
        }
        Ok(Some(ObjectData::DynamicFunction(record)))
    }
}

fn new(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let text: Text = args.first(vm)?;
    let code = &mut vm.program.code;
    if code.own_size > vm.options.memory_limit {
        return Err(Error::Intrinsic.saying("the story has compiled too much code"));
    }
    code.own_size += text.len() * KEPT_PER_SOURCE_BYTE;
    let [symbols, frames, macros] = [1, 2, 3].map(|index| args.get(vm, index));
    compile(SourceScope::new(vm, symbols, frames, macros)?, &text)
}

/// For the author's tools, which know names that the image has left out.
pub fn compile_with_symbols(vm: &mut Vm, text: &str, names: &crate::Symbols) -> Result<Value> {
    let symbols = super::t3vm::symbols(vm, &names.globals)?;
    let macros = super::t3vm::macros(vm, &names.macros);
    let (symbols, macros) = (vm.heap.new_table(symbols)?, vm.heap.new_table(macros)?);
    let scope = SourceScope::new(vm, symbols, Value::NIL, macros)?;
    compile(scope.without_self(), text)
}

fn compile(mut scope: SourceScope, text: &str) -> Result<Value> {
    let fragments = scope.compile(|compiler, scope| compiler.function(text, scope))?;
    let (vm, handles) = scope.finish();
    let source = vm.heap.new_text(text);
    let mut builder = Builder {
        vm,
        handles,
        functions: vec![Value::NIL; fragments.len()],
    };
    // A function refers only to those after it.
    for (index, fragment) in fragments.into_iter().enumerate().rev() {
        builder.functions[index] = builder.function(fragment, source)?;
    }
    Ok(builder.functions.first().copied().into())
}

struct Builder<'a> {
    vm: &'a mut Vm,
    handles: Vec<Value>,
    functions: Vec<Value>,
}

impl Builder<'_> {
    fn function(&mut self, fragment: Fragment, source: Value) -> Result<Value> {
        let mut own = OwnCode {
            bytes: fragment.code,
            links: Vec::new(),
        };
        let mut operands = Vec::new();
        for ((gap, literal), number) in fragment.operands.into_iter().zip(1..) {
            let value = self.value(&literal)?;
            let holder = match (literal, value.unpack()) {
                (Literal::Simple(holder), _) => holder,
                (_, Unpacked::Text(_)) => DataHolder::String(number),
                (_, Unpacked::List(_)) => DataHolder::List(number),
                (_, Unpacked::Function(_)) => DataHolder::Function(number),
                _ => DataHolder::Object(number),
            };
            gap.fill(&mut own.bytes, holder);
            own.links.push((holder, value));
            operands.push((gap.offset, gap.has_type, value));
        }
        let function = self.vm.program.code.add_own(own);
        Ok(self.vm.heap.add(DynamicFunc {
            source,
            function,
            operands,
        }))
    }

    fn value(&mut self, literal: &Literal) -> Result<Value> {
        Ok(match literal {
            Literal::Simple(holder) => self.vm.loader().data(*holder)?,
            Literal::Existing(handle) => self.handles[*handle as usize],
            Literal::Fragment(index) => self.functions[*index],
            Literal::String(text) => self.vm.heap.new_text(text),
            Literal::Regex(pattern) => {
                let pattern = self.vm.heap.new_text(pattern);
                self.vm.heap.add(Pattern::new(pattern))
            }
            Literal::BigNumber(record) => self
                .vm
                .heap
                .new_decimal(Decimal::from_record(record).ok_or(Error::OutOfRange)?)?,
            Literal::List(items) => {
                let items = items
                    .iter()
                    .map(|item| self.value(item))
                    .collect::<Result<Vec<_>>>()?;
                self.vm.heap.new_list(items)
            }
            Literal::Instance { class, properties } => {
                let instance = self
                    .vm
                    .bare_instance(self.handles[*class as usize], false)?;
                for (property, value) in properties {
                    let (object, value) =
                        (ObjectId::from_value(self.vm, instance)?, self.value(value)?);
                    self.vm.heap.set_prop(object, PropId(*property), value)?;
                }
                instance
            }
        })
    }
}
