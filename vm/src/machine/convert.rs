//! The conversions that intrinsics make implicitly. Some of them ask the story.

use std::fmt::Write;

use super::{Call, Resume, Step, Vm};
use crate::code::Operator;
use crate::error::{Error, Result};
use crate::heap::{DEEPEST_LIST, MAX_ELEMENTS, MAX_TEXT_BYTES};
use crate::intrinsics::{ClassId, Internal};
use crate::list::List;
use crate::object::State;
use crate::text::Text;
use crate::value::{PropId, Unpacked, Value};

/// How `toString` writes integers.
#[derive(Clone, Copy)]
pub struct Radix {
    pub base: u32,
    pub signed: bool,
}

const DECIMAL: Radix = Radix {
    base: 10,
    signed: true,
};

impl Vm {
    /// A string's text, or a StringBuffer's.
    #[inline(always)]
    pub(crate) fn string_like(&self, value: Value) -> Option<Text> {
        match self.heap.as_text(value) {
            Some(text) => Some(text.clone()),
            None => self.buffer_text(value).map(|text| Text::clone(&text)),
        }
    }

    /// Boxed, so that the usual case above stays in the processor's registers.
    #[cold]
    fn buffer_text(&self, value: Value) -> Option<Box<Text>> {
        match self.heap.state_of(value) {
            State::Other(other) if other.class() == ClassId::StringBuffer => {
                Some(Box::new(other.kind().to_text(&self.heap)?.as_str().into()))
            }
            _ => None,
        }
    }

    /// As `toString(value)`.
    pub(crate) fn text_of(&mut self, value: Value) -> Result<Text> {
        if let Some(text) = self.heap.as_text(value) {
            return Ok(text.clone());
        }
        let mut text = String::new();
        self.write_text(value, &mut text)?;
        Ok(text.as_str().into())
    }

    /// Appends `toString(value)`, which for `nil` is `nil`.
    pub(crate) fn write_text(&mut self, value: Value, out: &mut String) -> Result<()> {
        self.write_in_radix(value, DECIMAL, DEEPEST_LIST, out)
    }

    pub(crate) fn write_in_radix(
        &mut self,
        value: Value,
        radix: Radix,
        depth: usize,
        out: &mut String,
    ) -> Result<()> {
        match value.unpack() {
            Unpacked::Text(text) => out.push_str(self.heap.text(text)),
            Unpacked::Int(number) => write_integer(number, radix, out),
            Unpacked::Nil => out.push_str("nil"),
            Unpacked::True => out.push_str("true"),
            _ => match (self.heap.items(value), self.heap.state_of(value)) {
                (Some(items), _) => {
                    let depth = depth.checked_sub(1).ok_or(Error::NestedTooDeep)?;
                    for (index, item) in items.iter().enumerate() {
                        out.push_str(if index > 0 { "," } else { "" });
                        self.write_in_radix(item, radix, depth, out)?;
                    }
                }
                (_, state) => match self.own_text(state, value, radix) {
                    Some(text) => out.push_str(&text),
                    None => match self.local_text(value)? {
                        Some(text) => out.push_str(&text),
                        None => self.write_by_story(value, out)?,
                    },
                },
            },
        }
        if out.len() > MAX_TEXT_BYTES {
            Err(Error::StringTooLong.into())
        } else {
            Ok(())
        }
    }

    fn own_text(&self, state: &State, value: Value, radix: Radix) -> Option<String> {
        let State::Other(other) = state else {
            return None;
        };
        match self.heap.try_get::<crate::decimal::Decimal>(value) {
            Some(number) if radix.base != 10 && number.is_whole() => {
                Some(number.to_text_in_radix(radix.base))
            }
            _ => other.kind().to_text(&self.heap),
        }
    }

    fn write_by_story(&mut self, value: Value, out: &mut String) -> Result<()> {
        let exports = &self.program.exports;
        let own = exports
            .prop("objToString")
            .map(|prop| (value, prop, &[][..]));
        let services = exports
            .value("reflection.reflectionServices")
            .zip(exports.prop("reflection.valToSymbol"));
        let reflected =
            services.map(|(services, prop)| (services, prop, std::slice::from_ref(&value)));
        for (receiver, prop, arguments) in own.into_iter().chain(reflected) {
            if self.heap.defines(receiver, prop) {
                let answer = self.ask_story(Call::method(receiver, prop, arguments))?;
                if let Some(text) = self.heap.as_text(answer) {
                    out.push_str(text);
                    return Ok(());
                }
            }
        }
        let _ = match value.unpack() {
            Unpacked::Object(id) => write!(
                out,
                "object#{}",
                self.heap.image_id(id).unwrap_or(id.index() + (1 << 24))
            ),
            Unpacked::Prop(prop) => write!(out, "property#{}", prop.0),
            Unpacked::Enum(number) => write!(out, "enum#{number}"),
            Unpacked::Function(function) => write!(
                out,
                "function#{:x}",
                self.program.offset_of(function).unwrap_or(0)
            ),
            Unpacked::Builtin(native) => {
                let (set, index) = self.program.builtin_position(native).unwrap_or_default();
                write!(out, "builtin#{set}.{index}")
            }
            _ => return Err(Error::NoStringConversion.into()),
        };
        Ok(())
    }

    /// The elements of a list, a Vector, or an object with `length` and `operator []`.
    #[inline(always)]
    pub(crate) fn list_like(&mut self, value: Value) -> Result<Option<List>> {
        let list = match self.heap.state_of(value) {
            State::Vector(items) => return Ok(Some(items.to_shared().into())),
            State::Plain(_) => self.story_list(value)?,
            _ => value,
        };
        Ok(self.heap.as_list(list).cloned())
    }

    /// `nil` if the object is not like a list.
    #[inline(never)]
    fn story_list(&mut self, object: Value) -> Result<Value> {
        let Some((length, _)) = self
            .list_protocol()
            .filter(|&(_, index)| self.heap.defines(object, index))
        else {
            return Ok(Value::NIL);
        };
        let found = self.heap.find_on(object, length);
        let Some((_, length)) = self.heap.contents(object, found) else {
            return Ok(Value::NIL);
        };
        if self
            .arity(length.inert())
            .is_some_and(|(least, _)| least > 0)
        {
            return Ok(Value::NIL);
        }
        self.ask_story(Call::function(Internal::Gather.id().into(), &[object]))
    }

    fn list_protocol(&self) -> Option<(PropId, PropId)> {
        self.program
            .exports
            .length
            .zip(self.program.exports.operators[Operator::Index as usize])
    }
}

fn write_integer(number: i32, radix: Radix, out: &mut String) {
    let mut rest = if radix.signed {
        number.unsigned_abs()
    } else {
        number as u32
    };
    let mut digits = [0; 32];
    let mut start = digits.len();
    while rest > 0 || start == digits.len() {
        let digit;
        (rest, digit) = if radix.base == 10 {
            (rest / 10, rest % 10)
        } else {
            (rest / radix.base, rest % radix.base)
        };
        start -= 1;
        digits[start] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[digit as usize];
    }
    if radix.signed && number < 0 {
        out.push('-');
    }
    out.extend(digits[start..].iter().map(|&digit| char::from(digit)));
}

/// Reads a list-like object into a list; gives `nil` if its length is negative.
#[derive(Clone)]
pub struct Gather {
    pub(crate) object: Value,
    pub(crate) length: Option<usize>,
    pub(crate) elements: Option<Vec<Value>>,
}

impl Gather {
    pub fn new(object: Value) -> Gather {
        Gather {
            object,
            length: None,
            elements: None,
        }
    }
}

impl Resume for Gather {
    fn resume(&mut self, vm: &mut Vm, answer: Value) -> Result<Step> {
        let (length_prop, index_prop) = vm.list_protocol().ok_or(Error::ListRequired)?;
        let Some(elements) = &mut self.elements else {
            self.elements = Some(Vec::new());
            return Ok(Step::Call(Call::method(self.object, length_prop, &[])));
        };
        if self.length.is_some() {
            elements.push(answer);
        } else {
            self.length = usize::try_from(answer.as_int().ok_or(Error::IntegerRequired)?).ok();
        }
        Ok(match self.length {
            None => Step::Done(Value::NIL),
            Some(length) if length > MAX_ELEMENTS => return Err(Error::ListTooLong.into()),
            Some(length) if elements.len() >= length => {
                Step::Done(vm.heap.new_list(elements.as_slice()))
            }
            Some(_) => Step::Call(Call::method(
                self.object,
                index_prop,
                &[Value::count(elements.len() + 1)],
            )),
        })
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        self.elements
            .iter()
            .flatten()
            .chain([&self.object])
            .for_each(|&value| visit(value));
    }
}
