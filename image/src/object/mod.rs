//! The objects that a story starts with.

mod read;
mod write;

use crate::{DataHolder, GrammarAlternative, ObjectId, PropertyId};

const DICTIONARY_MASK: u8 = 0xBD;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    pub id: ObjectId,
    pub transient: bool,
    pub data: ObjectData,
}

/// An object's contents, which also tell its intrinsic class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ObjectData {
    TadsObject(TadsObject),
    /// One layer of `modify` on an intrinsic class.
    IntrinsicClassModifier(TadsObject),
    IntrinsicClass {
        /// Index into `Image::metaclasses`.
        metaclass: u16,
        /// The newest modifier, or zero.
        modifier: ObjectId,
        /// Class-level state, which only preinit writes.
        state: Option<DataHolder>,
    },
    String(String),
    List(Vec<DataHolder>),
    Vector(Vector),
    /// The function pointer, then its contexts.
    AnonymousFunction(Vector),
    LookupTable(LookupTable),
    WeakRefLookupTable(LookupTable),
    Dictionary {
        comparator: ObjectId,
        words: Vec<DictionaryWord>,
    },
    GrammarProduction(Vec<GrammarAlternative>),
    BigNumber(BigNumber),
    ByteArray(Vec<u8>),
    CharacterSet(String),
    /// The pattern's source string.
    RegexPattern(DataHolder),
    StringComparator(StringComparator),
    StringBuffer {
        capacity: u32,
        growth: u32,
        characters: Vec<u16>,
    },
    /// `current` is the index last returned, and starts one before `first`.
    IndexedIterator {
        collection: DataHolder,
        current: u32,
        first: u32,
        last: u32,
    },
    /// `slot` is the slot last returned, and starts at zero.
    LookupTableIterator {
        table: DataHolder,
        slot: u16,
    },
    /// Days since 1 March of year 0, and the time of day, both in UTC.
    Date {
        days: i32,
        milliseconds: u32,
    },
    /// Offsets are in milliseconds east of UTC. The name `:local` means the player's zone.
    TimeZone {
        standard_offset: i32,
        daylight_addition: i32,
        name: String,
        abbreviation: String,
    },
    /// The path, with `/` separators, counts only if `special_id` is zero.
    FileName {
        special_id: i32,
        path: String,
    },
    File {
        character_set: ObjectId,
        mode: u8,
        access: u8,
        flags: u32,
    },
    DynamicFunction(DynamicFunction),
    StackFrameDescriptor {
        frame: ObjectId,
        debug_frame: u16,
        return_offset: u16,
    },
    StackFrame(Box<StackFrame>),
    /// An object of a class whose record this crate does not know, by its name without a version.
    Other {
        metaclass: String,
        bytes: Vec<u8>,
    },
}

impl ObjectData {
    /// The name of the object's intrinsic class, without a version.
    pub fn metaclass_name(&self) -> &str {
        match self {
            Self::TadsObject(_) => "tads-object",
            Self::IntrinsicClassModifier(_) => "int-class-mod",
            Self::IntrinsicClass { .. } => "intrinsic-class",
            Self::String(_) => "string",
            Self::List(_) => "list",
            Self::Vector(_) => "vector",
            Self::AnonymousFunction(_) => "anon-func-ptr",
            Self::LookupTable(_) => "lookuptable",
            Self::WeakRefLookupTable(_) => "weakreflookuptable",
            Self::Dictionary { .. } => "dictionary2",
            Self::GrammarProduction(_) => "grammar-production",
            Self::BigNumber(_) => "bignumber",
            Self::ByteArray(_) => "bytearray",
            Self::CharacterSet(_) => "character-set",
            Self::RegexPattern(_) => "regex-pattern",
            Self::StringComparator(_) => "string-comparator",
            Self::StringBuffer { .. } => "stringbuffer",
            Self::IndexedIterator { .. } => "indexed-iterator",
            Self::LookupTableIterator { .. } => "lookuptable-iterator",
            Self::Date { .. } => "date",
            Self::TimeZone { .. } => "timezone",
            Self::FileName { .. } => "filename",
            Self::File { .. } => "file",
            Self::DynamicFunction(_) => "dynamic-func",
            Self::StackFrameDescriptor { .. } => "stack-frame-desc",
            Self::StackFrame(_) => "stack-frame-ref",
            Self::Other { metaclass, .. } => metaclass,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TadsObject {
    pub is_class: bool,
    pub superclasses: Vec<ObjectId>,
    /// Written in ascending order of id, whatever their order here.
    pub properties: Vec<(PropertyId, DataHolder)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vector {
    pub capacity: u16,
    pub elements: Vec<DataHolder>,
}

/// A hash table with its chains. Slots are numbered from 1, and 0 ends a chain.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LookupTable {
    /// The first slot of each bucket.
    pub buckets: Vec<u16>,
    pub slots: Vec<LookupSlot>,
    pub first_free: u16,
    pub default: DataHolder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LookupSlot {
    /// `Empty` in a free slot, whose `next` continues the free list.
    pub key: DataHolder,
    pub value: DataHolder,
    pub next: u16,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DictionaryWord {
    pub word: String,
    pub associations: Vec<(ObjectId, PropertyId)>,
}

/// The number 0.d₁d₂… × 10^`exponent`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BigNumber {
    /// One decimal digit each. Their count is the precision.
    pub digits: Vec<u8>,
    pub exponent: i16,
    pub flags: u8,
}

impl BigNumber {
    pub const NEGATIVE: u8 = 1;
    pub const NOT_A_NUMBER: u8 = 2;
    pub const INFINITE: u8 = 4;
    pub const ZERO: u8 = 8;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StringComparator {
    /// Zero if words may not be shortened.
    pub truncation_length: u16,
    pub case_sensitive: bool,
    pub equivalences: Vec<Equivalence>,
}

/// Input characters that match one character of a dictionary word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Equivalence {
    pub dictionary_character: u16,
    pub input_characters: Vec<u16>,
    pub upper_case_flags: u32,
    pub lower_case_flags: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DynamicFunction {
    pub method_context: DataHolder,
    pub source: DataHolder,
    /// Starts with a method header.
    pub code: Vec<u8>,
    /// Where `code` holds object ids.
    pub object_offsets: Vec<u16>,
}

/// The variables of a call that has returned.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StackFrame {
    pub function: DataHolder,
    pub self_value: DataHolder,
    pub defining_object: ObjectId,
    pub target_object: ObjectId,
    pub target_property: PropertyId,
    pub invokee: DataHolder,
    pub locals: Vec<DataHolder>,
    pub parameters: Vec<DataHolder>,
}
