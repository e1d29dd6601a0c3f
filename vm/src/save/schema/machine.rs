//! The state of the machine at a prompt, apart from the objects.

use std::rc::Rc;

use crate::console::{Console, Request};
use crate::heap::Pace;
use crate::history::MachineState;
use crate::intrinsics::{LastMatch, Task};
use crate::machine::{Globals, Running, Suspended};
use crate::random::{Algorithm, Random, Seed, Stream};
use crate::rex::{Captures, UNSET};
use crate::value::{ObjectId, PropId, Value};

// The bounds of a group that did not match.
const _: () = assert!(UNSET == u32::MAX);

// Byte counts that only schedule the next collection, so another collector may ignore them.
mirror! {
    struct Pace {
        "allocated" => allocated: usize,
        "nursery" => nursery: usize,
        "promoted" => promoted: usize,
        "live" => live: usize,
    }
}

mirror! {
    struct MachineState {
        "globals" => globals: Globals,
        "stack" => stack: Suspended,
        "pace" => pace: Pace,
        "awaiting_finalizer" => awaiting_finalizer: Vec<ObjectId>,
        "request" => request: Request,
    }
}

mirror! {
    struct LastMatch {
        "subject" => subject: Value,
        "captures" => captures: Captures,
    }
}

mirror! {
    struct Globals {
        "console" => console: Console,
        #[serde(default, skip_serializing_if = "super::files::is_default")]
        "logs" => logs: std::rc::Rc<crate::console::LogSettings>,
        "random" => random: Random,
        "ticks" => ticks: u32,
        "display_function" => display_function: Value,
        "display_method" => display_method: Option<PropId>,
        "last_prop" => last_prop: u16,
        "watchers" => watchers: Vec<(usize, Value)>,
        "symbol_tables" => symbol_tables: [Value; 2],
        "last_match" => last_match: Option<LastMatch>,
    }
}

mirror! {
    struct Running {
        "task" => task: Task,
        "asked" => asked: Vec<Value>,
        "retry" => retry: Option<Value>,
    }
}

mirror! {
    struct Random {
        "algorithm" => algorithm: Algorithm,
        "isaac" => isaac: Stream,
        "congruential" => congruential: u32,
        "twister" => twister: Stream,
    }
}

mirror! {
    enum Algorithm {
        "Isaac" => Isaac,
        "Congruential" => Congruential,
        "Twister" => Twister,
    }
}

mirror! {
    enum Seed {
        "None" => None,
        "Integer" => Integer(i32),
        "Bytes" => Bytes(Rc<[u8]>),
    }
}

mirror! {
    struct Stream {
        "seed" => seed: Seed,
        "draws" => draws: u32,
        @unstored block
    }
}

mirror! {
    struct Captures {
        "bounds" => bounds: [[u32; 2]; 11],
    }
}
