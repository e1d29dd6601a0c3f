//! Object states, and the patches between them.

use std::cell::OnceCell;
use std::rc::Rc;

use clew_image::BigNumber;
use serde::{Deserialize, Deserializer, Serialize};

use crate::calendar::Date;
use crate::decimal::Decimal;
use crate::host::{Access, SpecialFile};
use crate::intrinsics::Intrinsic;
use crate::intrinsics::byte_array::ByteArray;
use crate::intrinsics::character_set::CharacterSet;
use crate::intrinsics::clew::ThreadStack;
use crate::intrinsics::dynamic_func::DynamicFunc;
use crate::intrinsics::file::name::FileName;
use crate::intrinsics::file::temporary::TemporaryFile;
use crate::intrinsics::file::{File, Mode, Position, Source};
use crate::intrinsics::stack_frame::{FrameDescription, Variable};
use crate::intrinsics::text::buffer::Buffer;
use crate::intrinsics::text::dictionary::{Dictionary, Rules};
use crate::intrinsics::text::pattern::Pattern;
use crate::intrinsics::time_zone::TimeZone;
use crate::items::Items;
use crate::lexicon::{
    Alternative, CHAINS, Comparator, Equivalence, Item, Matcher, Production, Word, Words,
};
use crate::machine::Suspended;
use crate::object::{Cursor, Role};
use crate::save::numbering::Key;
use crate::save::patch::{Layer, Patch};
use crate::table::Parts;
use crate::value::{FunctionId, ObjectId, PropId, Value};

mirror! {
    enum Intrinsic {
        "BigNumber" => BigNumber(Rc<Decimal>),
        "ByteArray" => ByteArray(Rc<ByteArray>),
        "CharacterSet" => CharacterSet(Rc<CharacterSet>),
        "Date" => Date(Rc<Date>),
        "TimeZone" => TimeZone(Rc<TimeZone>),
        "File" => File(Rc<File>),
        "FileName" => FileName(Rc<FileName>),
        "TemporaryFile" => TemporaryFile(Rc<TemporaryFile>),
        "StringBuffer" => StringBuffer(Rc<Buffer>),
        "RexPattern" => RexPattern(Rc<Pattern>),
        "StringComparator" => StringComparator(Rc<Comparator>),
        "Dictionary" => Dictionary(Rc<Dictionary>),
        "GrammarProd" => GrammarProd(Rc<Production>),
        "StackFrameDesc" => StackFrameDesc(Rc<FrameDescription>),
        "DynamicFunc" => DynamicFunc(Rc<DynamicFunc>),
        "ThreadStack" => ThreadStack(Rc<ThreadStack>),
    }
}

mirror! {
    struct Date {
        "day" => day: i32,
        "millisecond" => millisecond: u32,
    }
}

mirror! {
    struct ByteArray(Items<u8>);
}

mirror! {
    struct CharacterSet {
        "name" => name: String,
    }
}

mirror! {
    struct ThreadStack(Suspended);
}

mirror! {
    struct DynamicFunc {
        "source" => source: Value,
        "function" => function: FunctionId,
        "operands" => operands: Vec<(u32, bool, Value)>,
    }
}

mirror! {
    struct File {
        "mode" => mode: Mode,
        "access" => access: Access,
        "charset" => charset: Value,
        "name" => name: Value,
        #[serde(default, skip_serializing_if = "super::files::is_default")]
        "source" => source: Source,
        #[serde(default, skip_serializing_if = "super::files::is_default")]
        "position" => position: Position,
    }
}

mirror! {
    enum Mode {
        "Text" => Text,
        "Data" => Data,
        "Raw" => Raw,
    }
}

mirror! {
    enum FileName {
        "Path" => Path(String),
        "Special" => Special(SpecialFile),
    }
}

mirror! {
    struct TemporaryFile(u32);
}

mirror! {
    struct FrameDescription {
        "this" => this: Value,
        "target" => target: Value,
        "definer" => definer: Value,
        "prop" => prop: Value,
        "invokee" => invokee: Value,
        "variables" => variables: Vec<Variable>,
        "registers" => registers: Value,
        "argument_count" => argument_count: u16,
    }
}

mirror! {
    struct Variable {
        "name" => name: String,
        "register" => register: u16,
        "element" => element: Option<u16>,
    }
}

mirror! {
    enum Rules {
        "Exact" => Exact,
        "Native" => Native(Rc<Comparator>),
        "Story" => Story { "filed" => filed: bool },
    }
}

mirror! {
    struct Pattern {
        "source" => source: Value,
        @unstored compiled
    }
}

mirror! {
    struct TimeZone {
        "name" => name: String,
    }
}

mirror! {
    struct Comparator {
        "truncation" => truncation: usize,
        "case_sensitive" => case_sensitive: bool,
        "equivalences" => equivalences: Vec<Equivalence>,
    }
}

mirror! {
    struct Equivalence {
        "character" => character: char,
        "input" => input: String,
        "upper_case_flags" => upper_case_flags: u32,
        "lower_case_flags" => lower_case_flags: u32,
    }
}

mirror! {
    struct Production {
        "alternatives" => alternatives: Vec<Alternative>,
        @unstored prefixes
    }
}

mirror! {
    struct Alternative {
        "score" => score: i16,
        "badness" => badness: i16,
        "class" => class: ObjectId,
        "items" => items: Rc<[Item]>,
    }
}

mirror! {
    struct Item {
        "target" => target: Option<PropId>,
        "matcher" => matcher: Matcher,
    }
}

mirror! {
    enum Matcher {
        "Production" => Production(ObjectId),
        "PartOfSpeech" => PartOfSpeech(PropId),
        "AnyPartOfSpeech" => AnyPartOfSpeech(Box<[PropId]>),
        "Literal" => Literal(Box<str>),
        "TokenType" => TokenType(Value),
        "Star" => Star,
    }
}

mirror! {
    struct Word {
        "text" => text: Rc<str>,
        "associations" => associations: Rc<Vec<(ObjectId, PropId)>>,
        @unstored check
    }
}

mirror! {
    enum Role {
        "Instance" => Instance,
        "Class" => Class,
        "Modifier" => Modifier,
    }
}

mirror! {
    struct Cursor {
        "source" => source: Value,
        "position" => position: u32,
        "over_table" => over_table: bool,
        "limit" => limit: u32,
    }
}

mirror! {
    enum Patch {
        "x" => Gone,
        "p" => Props(Vec<(PropId, Value)>),
        "n" => Instance(Vec<ObjectId>, Vec<(PropId, Value)>),
        "o" => Plain(usize, Vec<Layer>),
        "v" => Vector(usize, usize, Vec<Value>),
        "c" => Closure(Items<Value>),
        "t" => Table(Parts),
        "s" => Slots(usize, Vec<(usize, Key, Value)>, Vec<u32>, Value),
        "i" => Cursor(Cursor),
        "k" => ClassData(Value),
        "z" => Other(Intrinsic),
    }
}

mirror! {
    struct Layer {
        "parents" => parents: Option<Vec<ObjectId>>,
        "removed" => removed: Vec<PropId>,
        "set" => set: Vec<(PropId, Value)>,
        "role" => role: Role,
        "finalized" => finalized: bool,
    }
}

mirror! {
    struct Parts {
        #[serde(deserialize_with = "deserialize_table_slots")]
        "slots" => slots: Vec<(Value, Value)>,
        "free" => free: Vec<u32>,
        "default" => default: Value,
        "declared_buckets" => declared_buckets: u32,
        "weak" => weak: bool,
    }
}

fn deserialize_table_slots<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<(Value, Value)>, D::Error> {
    let slots = Vec::<(Key, Value)>::deserialize(deserializer)?.into_iter();
    Ok(slots.map(|(Key(key), value)| (key, value)).collect())
}

convert!(Buffer as String, Buffer::text, |text| Ok(text.into()));

// The digits, exponent and flags of a BigNumber record in a T3 image.
convert!(
    Decimal as (Vec<u8>, i16, u8),
    |number| {
        let BigNumber {
            digits,
            exponent,
            flags,
        } = number.to_record();
        (digits, exponent, flags)
    },
    |(digits, exponent, flags)| {
        let record = BigNumber {
            digits,
            exponent,
            flags,
        };
        Decimal::from_record(&record).ok_or("malformed BigNumber")
    }
);

#[derive(Serialize, Deserialize)]
struct StoredDictionary {
    #[serde(rename = "comparator")]
    comparator: Value,
    #[serde(rename = "rules")]
    rules: Rules,
    /// Hash buckets. A word's hash is not stored, so its bucket index must stay valid.
    #[serde(rename = "chains")]
    buckets: Vec<Rc<Vec<Word>>>,
}

const _: () = assert!(CHAINS == 256);

convert!(
    Dictionary as StoredDictionary,
    |Dictionary {
         comparator,
         rules,
         words,
         spellings: _,
     }| StoredDictionary {
        comparator: *comparator,
        rules: rules.clone(),
        buckets: words.chains().to_vec(),
    },
    |StoredDictionary {
         comparator,
         rules,
         buckets,
     }| {
        let compute_check = |word: &str| rules.filing(word).unwrap_or_default().check;
        let words = Words::from_chains(&buckets, compute_check);
        Ok(Dictionary {
            comparator,
            rules,
            words,
            spellings: OnceCell::new(),
        })
    }
);
