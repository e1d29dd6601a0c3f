//! Open files and logs. Format 1 has neither: its files are read as closed.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::console::{LogFormat, LogSettings, LogTarget};
use crate::host::Place;
use crate::intrinsics::file::{Position, Resource, Source};

mirror! {
    enum Source {
        "Closed" => Closed,
        "LeftByPreinit" => LeftByPreinit,
        "Host" => Host(Rc<Place>),
        "Resource" => Resource(Rc<Resource>),
    }
}

mirror! {
    struct Resource {
        "name" => name: String,
        @unstored contents
    }
}

mirror! {
    struct Position {
        "offset" => offset: u64,
        "end" => end: Option<u64>,
    }
}

mirror! {
    struct LogSettings {
        "targets" => targets: BTreeMap<i32, LogTarget>,
        "last_handle" => last_handle: i32,
    }
}

mirror! {
    struct LogTarget {
        "file" => file: Place,
        "format" => format: LogFormat,
        "charset" => charset: Option<String>,
    }
}

mirror! {
    enum LogFormat {
        "Text" => Text {"width" => width: u32},
        "Commands" => Commands,
        "Events" => Events,
    }
}

/// Fields that have their default value are left out, as they are in format 1.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
