//! The continuations of built-in functions that are suspended in a call to the story.

use crate::console::{self, Answer};
use crate::inspect::Evaluate;
use crate::intrinsics::Task;
use crate::intrinsics::clew::idle::Phase;
use crate::intrinsics::clew::{Choose, Idle, Notify, Sleep, Tentatively, Thread};
use crate::intrinsics::file::name::FileWalk;
use crate::intrinsics::scan::{Goal, Part, Scan};
use crate::intrinsics::sort::{Moving, Sort};
use crate::intrinsics::stack_frame::Trace;
use crate::intrinsics::tads_object::Construct;
use crate::intrinsics::text::dictionary::{EachWord, Refile};
use crate::intrinsics::text::find::FindAll;
use crate::intrinsics::text::match_tree::{Assembly, Job, Request, StoryParse};
use crate::intrinsics::text::replace::{Replace, Term};
use crate::lexicon::Word;
use crate::machine::{Finalize, Gather, Raise, Rerun, Start};
use crate::value::{NativeId, ObjectId, PropId, Value};

mirror! {
    enum Task {
        "Rerun" => Rerun(Rerun),
        "Start" => Start(Start),
        "Raise" => Raise(Raise),
        "Finalize" => Finalize(Finalize),
        "Gather" => Gather(Gather),
        "FileWalk" => FileWalk(FileWalk),
        "Replace" => Replace(Replace),
        "FindAll" => FindAll(FindAll),
        "Refile" => Refile(Refile),
        "EachWord" => EachWord(EachWord),
        "StoryParse" => StoryParse(StoryParse),
        "Assembly" => Assembly(Assembly),
        "Tentatively" => Tentatively(Tentatively),
        "Choose" => Choose(Choose),
        "Notify" => Notify(Notify),
        "Thread" => Thread(Thread),
        "Sleep" => Sleep(Sleep),
        "Idle" => Idle(Idle),
        "Evaluate" => Evaluate(Evaluate),
        "Scan" => Scan(Scan),
        "Sort" => Sort(Sort),
        "Construct" => Construct(Construct),
        "Trace" => Trace(Trace),
    }
}

mirror! {
    struct Evaluate {
        "call" => call: Option<(Value, Vec<Value>)>,
        "exception" => exception: Value,
    }
}

mirror! {
    struct Choose {
        "labels" => labels: Vec<String>,
    }
}

mirror! {
    struct Idle {
        "request" => request: console::Request,
        "phase" => phase: Phase,
    }
}

mirror! {
    enum Phase {
        "Starting" => Starting,
        "Running" => Running { "prompt" => prompt: String },
        "Waiting" => Waiting { "since" => since: u32, "delay" => delay: Option<u32> },
        "Answered" => Answered(Answer),
    }
}

mirror! {
    struct Notify {
        "hook" => hook: Option<Value>,
        "arguments" => arguments: Vec<Value>,
        "prompt" => prompt: Option<String>,
    }
}

mirror! {
    struct Thread {
        "object" => object: Value,
        "start" => start: Option<Value>,
    }
}

mirror! {
    struct Sleep;
}

mirror! {
    struct Tentatively {
        "function" => function: Value,
        "everything" => everything: bool,
        "exception" => exception: Value,
        @unstored before
    }
}

mirror! {
    struct FileWalk {
        "callback" => callback: Value,
        "recursive" => recursive: bool,
        "pending" => pending: Vec<String>,
        "visited" => visited: Option<String>,
    }
}

mirror! {
    enum Goal {
        "Visit" => Visit,
        "VisitPairs" => VisitPairs,
        "Subset" => Subset,
        "Map" => Map,
        "Apply" => Apply,
        "Count" => Count(i32),
        "First" => First(Part),
        "Last" => Last(Part),
        "Found" => Found(Value),
        "Least" => Least(Part),
        "Greatest" => Greatest(Part),
        "Generate" => Generate { "count" => count: usize, "pass_index" => pass_index: bool },
    }
}

mirror! {
    enum Part {
        "Index" => Index,
        "Value" => Value,
    }
}

mirror! {
    struct Scan {
        "goal" => goal: Goal,
        "collection" => collection: Value,
        "function" => function: Value,
        "position" => position: usize,
        "current" => current: Option<(Value, Value)>,
        "results" => results: Vec<Value>,
    }
}

mirror! {
    struct Sort {
        "sequence" => sequence: Value,
        "function" => function: Value,
        "descending" => descending: bool,
        "values" => values: Vec<Value>,
        "ranges" => ranges: Vec<(usize, usize)>,
        "rightward" => rightward: usize,
        "leftward" => leftward: usize,
        "moving" => moving: Option<Moving>,
    }
}

mirror! {
    enum Moving {
        "Rightward" => Rightward,
        "Leftward" => Leftward,
    }
}

mirror! {
    struct Trace {
        "class" => class: Value,
        "pending" => pending: Vec<Vec<Value>>,
        "made" => made: Vec<Value>,
        "single" => single: bool,
    }
}

mirror! {
    struct Construct {
        "object" => object: Value,
        "pending" => pending: Vec<(Value, Vec<Value>)>,
    }
}

mirror! {
    struct Refile {
        "dictionary" => dictionary: Value,
        "comparator" => comparator: Value,
        "words" => words: Vec<Word>,
        "hashes" => hashes: Option<Vec<u32>>,
        "interrupts" => interrupts: bool,
    }
}

mirror! {
    struct EachWord {
        "function" => function: Value,
        "entries" => entries: Vec<[Value; 3]>,
    }
}

mirror! {
    struct FindAll {
        "subject" => subject: Value,
        "target" => target: Value,
        "function" => function: Option<Value>,
        "at" => at: usize,
        "results" => results: Vec<Value>,
    }
}

mirror! {
    struct Request {
        "root" => root: ObjectId,
        "tokens" => tokens: Value,
        "dictionary" => dictionary: Value,
    }
}

mirror! {
    struct StoryParse {
        "request" => request: Request,
        "words" => words: Vec<Box<str>>,
        "literal_count" => literal_count: usize,
        "hashes" => hashes: Option<Vec<Option<i32>>>,
    }
}

mirror! {
    struct Assembly {
        "jobs" => jobs: Vec<Job>,
        "result" => result: Value,
    }
}

mirror! {
    enum Job {
        "Construct" => Construct(ObjectId, Vec<Value>),
        "Set" => Set(ObjectId, PropId, Value),
    }
}

mirror! {
    struct Replace {
        "subject" => subject: Value,
        "terms" => terms: Vec<Term>,
        "flags" => flags: i32,
        "strings_are_patterns" => strings_are_patterns: bool,
        "allowed" => allowed: u32,
        "start" => start: usize,
        "at" => at: usize,
        "out" => out: String,
        "copied" => copied: Option<usize>,
    }
}

mirror! {
    struct Term {
        "target" => target: Value,
        "replacement" => replacement: Value,
        @unstored resolved, upcoming
    }
}

mirror! {
    struct Gather {
        "object" => object: Value,
        "length" => length: Option<usize>,
        "elements" => elements: Option<Vec<Value>>,
    }
}

mirror! {
    struct Finalize;
}

mirror! {
    struct Start {
        "next" => next: usize,
        "restarting" => restarting: bool,
    }
}

mirror! {
    struct Rerun(NativeId);
}

mirror! {
    struct Raise {
        "exception" => exception: Value,
        "arguments" => arguments: Option<Vec<Value>>,
        "message" => message: Option<String>,
    }
}
