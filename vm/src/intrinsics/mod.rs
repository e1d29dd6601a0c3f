//! The built-in classes and function sets.
//!
//! Each module has a table of [`Native`](crate::native::Native)s, which `catalog` binds by name.

mod big_number;
pub(crate) mod byte_array;
mod catalog;
mod chance;
pub(crate) mod character_set;
pub(crate) mod clew;
mod date;
pub(crate) mod dynamic_func;
pub(crate) mod file;
mod general;
mod internal;
mod io;
mod iterator;
mod list;
mod lookup_table;
mod network;
mod numbers;
mod object;
mod packing;
pub(crate) mod scan;
pub(crate) mod sort;
mod source_scope;
pub(crate) mod stack_frame;
mod t3vm;
pub(crate) mod tads_object;
pub(crate) mod text;
pub(crate) mod time_zone;
mod undo;
mod vector;

use std::rc::Rc;

use clew_image::ObjectData;

pub use catalog::{Catalog, ClassId, catalog};
pub use clew::{Idle, Tentatively};
pub use dynamic_func::compile_with_symbols;
pub use internal::Internal;
pub use iterator::advance_cursor;
pub use list::{sequence_operator, vector_mut};
pub use text::{TextCaches, dictionary::Dictionary, pattern::LastMatch};

use crate::error::Result;
use crate::machine::{self, Resume};
use crate::object::{Kind, State, Stored};
use crate::program::Loader;

macro_rules! kinds {
    ($($class:ident($kind:ty),)*) => {
        /// The state of an object whose class implements [`Kind`]. Variants are named as in `ClassId`.
        #[derive(Clone)]
        pub enum Intrinsic {
            $($class(Rc<$kind>),)*
        }

        impl Intrinsic {
            #[inline]
            pub fn class(&self) -> ClassId {
                match self {
                    $(Intrinsic::$class(_) => ClassId::$class,)*
                }
            }

            #[inline]
            pub fn kind(&self) -> &dyn Kind {
                match self {
                    $(Intrinsic::$class(contents) => &**contents,)*
                }
            }

            pub fn kind_mut(&mut self) -> &mut dyn Kind {
                match self {
                    $(Intrinsic::$class(contents) => Rc::<$kind>::make_mut(contents),)*
                }
            }

            pub fn from_record(record: &ObjectData, loader: &mut Loader) -> Option<Result<Intrinsic>> {
                None$(.or_else(|| Some(<$kind as Kind>::from_record(record, loader)?.map(|contents| Intrinsic::$class(Rc::new(contents))))))*
            }
        }

        impl PartialEq for Intrinsic {
            fn eq(&self, other: &Intrinsic) -> bool {
                match (self, other) {
                    $((Intrinsic::$class(left), Intrinsic::$class(right)) => Rc::ptr_eq(left, right) || left == right,)*
                    _ => false,
                }
            }
        }

        $(impl Stored for $kind {
            #[inline]
            fn within(state: &State) -> Option<&Rc<Self>> {
                if let State::Other(Intrinsic::$class(contents)) = state { Some(contents) } else { None }
            }

            #[inline]
            fn within_mut(state: &mut State) -> Option<&mut Rc<Self>> {
                if let State::Other(Intrinsic::$class(contents)) = state { Some(contents) } else { None }
            }

            fn into_state(self) -> State {
                State::Other(Intrinsic::$class(Rc::new(self)))
            }
        })*
    };
}

kinds! {
    BigNumber(crate::decimal::Decimal),
    ByteArray(byte_array::ByteArray),
    CharacterSet(character_set::CharacterSet),
    Date(crate::calendar::Date),
    TimeZone(time_zone::TimeZone),
    File(file::File),
    FileName(file::name::FileName),
    TemporaryFile(file::temporary::TemporaryFile),

    StringBuffer(text::buffer::Buffer),
    RexPattern(text::pattern::Pattern),
    StringComparator(crate::lexicon::Comparator),
    Dictionary(text::dictionary::Dictionary),
    GrammarProd(crate::lexicon::Production),

    StackFrameDesc(stack_frame::FrameDescription),
    DynamicFunc(dynamic_func::DynamicFunc),
    ThreadStack(clew::ThreadStack),
}

macro_rules! tasks {
    ($($name:ident($task:ty),)*) => {
        /// Every [`Resume`].
        #[derive(Clone)]
        pub enum Task {
            $($name($task),)*
        }

        impl Task {
            #[inline]
            pub fn resume(&mut self, vm: &mut machine::Vm, answer: crate::value::Value) -> Result<machine::Step> {
                match self {
                    $(Task::$name(task) => task.resume(vm, answer),)*
                }
            }

            pub fn as_resume(&self) -> &dyn Resume {
                match self {
                    $(Task::$name(task) => task,)*
                }
            }

            pub fn as_resume_mut(&mut self) -> &mut dyn Resume {
                match self {
                    $(Task::$name(task) => task,)*
                }
            }
        }

        $(impl From<$task> for Task {
            #[inline]
            fn from(task: $task) -> Task {
                Task::$name(task)
            }
        })*
    };
}

tasks! {
    Rerun(machine::Rerun),
    Start(machine::Start),
    Raise(machine::Raise),
    Finalize(machine::Finalize),
    Gather(machine::Gather),
    FileWalk(file::name::FileWalk),

    Replace(text::replace::Replace),
    FindAll(text::find::FindAll),
    Refile(text::dictionary::Refile),
    EachWord(text::dictionary::EachWord),
    StoryParse(text::match_tree::StoryParse),
    Assembly(text::match_tree::Assembly),

    Tentatively(clew::Tentatively),
    Choose(clew::Choose),
    Notify(clew::Notify),
    Thread(clew::Thread),
    Sleep(clew::Sleep),
    Idle(clew::Idle),
    Evaluate(crate::inspect::Evaluate),

    Scan(scan::Scan),
    Sort(sort::Sort),
    Construct(tads_object::Construct),
    Trace(stack_frame::Trace),
}
