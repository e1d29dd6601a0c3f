//! How built-in functions and methods are declared and take their arguments.
//!
//! An intrinsic never runs story code on the Rust stack, and no collection happens while it runs.
//! To get something that is not at hand it returns a [`Stop`](crate::error::Stop):
//!
//! - `Stop::begin(task)` goes on as a state machine that may call the story any number of times.
//! - `vm.ask_story(call)?` gives a call's result. The first time, it stops the intrinsic, which is
//!   run again from its start once the result is known. So an intrinsic must change nothing before
//!   it uses this, or `vm.write_text` or `vm.list_like`, which may. Nor may it swallow their errors.
//! - `Stop::wait(request)` returns to the player. The intrinsic is run again from its start, and
//!   then finds the answer in `vm.answer.take()`.

use std::rc::Rc;

use crate::error::{Error, Result};
use crate::list::List;
use crate::machine::Vm;
use crate::object::Stored;
use crate::text::Text;
use crate::value::{ObjectId, PropId, Value};

/// The second parameter is the receiver, or `nil` for a function.
pub type NativeFn = fn(&mut Vm, Value, Args) -> Result<Value>;

#[derive(Clone, Copy)]
pub struct Native {
    /// As stories spell it; or `new`, or an operator's name such as `operator []`.
    pub name: &'static str,
    pub least: u16,
    pub most: u16,
    pub run: NativeFn,
}

/// The `most` of an intrinsic that takes any number of arguments.
pub const ANY: u16 = u16::MAX;

pub const fn native(name: &'static str, least: u16, most: u16, run: NativeFn) -> Native {
    Native {
        name,
        least,
        most,
        run,
    }
}

impl Native {
    #[inline(always)]
    pub fn for_count(&self, count: u16) -> Result<NativeFn> {
        let takes_it = (self.least..=self.most).contains(&count);
        takes_it
            .then_some(self.run)
            .ok_or_else(|| Error::ArgumentCount.into())
    }
}

/// A call's arguments, which stay on the machine's stack. Their number has been checked.
#[derive(Clone, Copy)]
pub struct Args {
    /// The stack position just above the first argument.
    pub top: u32,
    pub count: u32,
}

impl Args {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.count as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.count == 0
    }

    /// `None` if the argument was not passed.
    #[inline(always)]
    pub fn optional(self, vm: &Vm, index: usize) -> Option<Value> {
        (index < self.len()).then(|| vm.stack[self.top as usize - 1 - index].get())
    }

    /// `nil` if the argument was not passed.
    #[inline(always)]
    pub fn get(self, vm: &Vm, index: usize) -> Value {
        self.optional(vm, index).unwrap_or_default()
    }

    #[inline]
    pub fn skip(self, count: usize) -> Args {
        let count = self.count.min(count as u32);
        Args {
            top: self.top - count,
            count: self.count - count,
        }
    }

    #[inline]
    pub fn iter(self, vm: &Vm) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        vm.stack[(self.top - self.count) as usize..self.top as usize]
            .iter()
            .rev()
            .map(|cell| cell.get())
    }

    pub fn to_vec(self, vm: &Vm) -> Vec<Value> {
        self.iter(vm).collect()
    }

    /// The leading arguments as a tuple, such as `(Text, Option<i32>)`.
    #[inline(always)]
    pub fn parse<T: FromArgs>(self, vm: &mut Vm) -> Result<T> {
        T::from_args(vm, self)
    }

    #[inline(always)]
    pub fn first<T: FromValue>(self, vm: &mut Vm) -> Result<T> {
        T::from_value(vm, self.get(vm, 0))
    }
}

pub trait FromValue: Sized {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self>;
}

macro_rules! conversions {
    ($($target:ty: |$vm:pat_param, $value:ident| $body:expr;)*) => {$(
        impl FromValue for $target {
            #[inline(always)]
            fn from_value($vm: &mut Vm, $value: Value) -> Result<Self> {
                $body
            }
        }
    )*};
}

conversions! {
    Value: |_, value| Ok(value);
    bool: |_, value| Ok(value.is_true());
    i32: |vm, value| match value.as_int() {
        Some(number) => Ok(number),
        None if vm.heap.try_get::<crate::decimal::Decimal>(value).is_some() => vm.heap.to_int(value),
        None => Err(Error::IntegerRequired.into()),
    };
    PropId: |_, value| Ok(value.as_prop().ok_or(Error::PropertyRequired)?);
    ObjectId: |_, value| Ok(value.as_object().ok_or(Error::ObjectRequired)?);
    Text: |vm, value| vm.string_like(value).ok_or_else(|| Error::StringRequired.into());
    List: |vm, value| Ok(vm.list_like(value)?.ok_or(Error::ListRequired)?);
}

/// `None` for `nil` too.
impl<T: FromValue> FromValue for Option<T> {
    #[inline(always)]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        if value.is_nil() {
            Ok(None)
        } else {
            T::from_value(vm, value).map(Some)
        }
    }
}

impl<T: Stored> FromValue for Rc<T> {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        vm.heap.get(value).cloned()
    }
}

pub trait FromArgs: Sized {
    fn from_args(vm: &mut Vm, args: Args) -> Result<Self>;
}

macro_rules! tuples {
    ($(($($name:ident $index:literal),*))*) => {$(
        impl<$($name: FromValue),*> FromArgs for ($($name,)*) {
            #[inline(always)]
            fn from_args(vm: &mut Vm, args: Args) -> Result<Self> {
                Ok(($($name::from_value(vm, args.get(vm, $index))?,)*))
            }
        }
    )*};
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
