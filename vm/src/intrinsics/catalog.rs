//! Which built-in function or method each position in an image stands for.
//!
//! An image selects a method by its position in the class's declaration, so the order of the names
//! here is fixed. The implementations are found by name in the listed tables.

use std::sync::LazyLock;

use clew_image::split_version;

use super::*;
use crate::code::Operator;
use crate::error::{Error, Stop};
use crate::native::Native;
use crate::value::NativeId;

struct Declaration {
    /// With the newest version that is supported.
    name: &'static str,
    order: &'static str,
    tables: &'static [&'static [Native]],
}

macro_rules! classes {
    ($($class:ident: $parent:ident $name:literal $order:literal [$($table:path),*],)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum ClassId {
            $($class,)*
        }

        const CLASSES: &[Declaration] = &[$(Declaration { name: $name, order: $order, tables: &[$($table),*] }),*];

        impl ClassId {
            pub const COUNT: usize = CLASSES.len();
            pub const ALL: [ClassId; ClassId::COUNT] = [$(ClassId::$class),*];

            pub fn parent(self) -> Option<ClassId> {
                const PARENTS: &[ClassId] = &[$(ClassId::$parent),*];
                Some(PARENTS[self as usize]).filter(|&parent| parent != self)
            }
        }
    };
}

classes! {
    Object: Object "root-object/030004"
        "ofKind getSuperclassList propDefined propType getPropList getPropParams isClass propInherited isTransient"
        [object::METHODS],
    TadsObject: Object "tads-object/030005"
        "createInstance createClone createTransientInstance createInstanceOf createTransientInstanceOf
        setSuperclassList getMethod setMethod"
        [tads_object::METHODS],
    IntrinsicClass: Object "intrinsic-class/030001" "isIntrinsicClass" [object::CLASS_METHODS],
    IntrinsicClassModifier: Object "int-class-mod/030000" "" [],
    Collection: Object "collection/030000" "createIterator createLiveIterator" [iterator::COLLECTION_METHODS],
    List: Collection "list/030008"
        "subset mapAll length sublist intersect indexOf car cdr indexWhich forEach valWhich lastIndexOf
        lastIndexWhich lastValWhich countOf countWhich getUnique appendUnique append sort prepend insertAt
        removeElementAt removeRange forEachAssoc generate splice join indexOfMin minVal indexOfMax maxVal"
        [list::METHODS, list::SHARED_METHODS, scan::METHODS, sort::METHODS],
    Vector: Collection "vector/030005"
        "toList length copyFrom fillValue subset applyAll indexWhich forEach forEachAssoc mapAll indexOf
        valWhich lastIndexOf lastIndexWhich lastValWhich countOf countWhich getUnique appendUnique sort
        setLength insertAt removeElementAt removeRange append prepend appendAll removeElement splice join
        generate indexOfMin minVal indexOfMax maxVal"
        [vector::METHODS, list::SHARED_METHODS, scan::METHODS, sort::METHODS],
    AnonFuncPtr: Vector "anon-func-ptr/000000" "" [vector::CLOSURE_METHODS],
    LookupTable: Collection "lookuptable/030003"
        "isKeyPresent removeElement applyAll forEach getBucketCount getEntryCount forEachAssoc keysToList
        valsToList getDefaultValue setDefaultValue nthKey nthVal"
        [lookup_table::METHODS, scan::METHODS],
    WeakRefLookupTable: LookupTable "weakreflookuptable/030001" "" [lookup_table::WEAK_METHODS],
    Iterator: Object "iterator/030001" "getNext isNextAvailable resetIterator getCurKey getCurVal" [iterator::METHODS],
    IndexedIterator: Iterator "indexed-iterator/030000" "" [],
    LookupTableIterator: Iterator "lookuptable-iterator/030000" "" [],
    StackFrameDesc: Object "stack-frame-desc/030000"
        "isActive getVars getSelf getDefiningObj getTargetObj getTargetProp getInvokee"
        [stack_frame::METHODS],
    StackFrameRef: Object "stack-frame-ref/030000" "" [],
    String: Object "string/030008"
        "length substr toUpper toLower find toUnicode htmlify startsWith endsWith mapToByteArray findReplace
        splice split specialsToHtml specialsToText urlEncode urlDecode sha256 digestMD5 packBytes unpackBytes
        toTitleCase toFoldedCase compareTo compareIgnoreCase findLast findAll match"
        [text::string::METHODS, text::find::METHODS, text::replace::METHODS, packing::STRING_METHODS],
    StringBuffer: Object "stringbuffer/030000"
        "length charAt append insert copyChars deleteChars splice substr"
        [text::buffer::METHODS],
    RexPattern: Object "regex-pattern/030000"
        "getPatternString"
        [text::pattern::METHODS],
    StringComparator: Object "string-comparator/030000"
        "calcHash matchValues"
        [text::comparator::METHODS],
    Dictionary: Object "dictionary2/030001"
        "setComparator findWord addWord removeWord isWordDefined forEachWord correctSpelling"
        [text::dictionary::METHODS],
    GrammarProd: Object "grammar-production/030002"
        "parseTokens getGrammarInfo addAlt deleteAlt clearAlts"
        [text::grammar::METHODS, text::match_tree::METHODS],
    DynamicFunc: Object "dynamic-func/030000"
        "getSource"
        [dynamic_func::METHODS],
    BigNumber: Object "bignumber/030001"
        "formatString equalRound getPrecision setPrecision getFraction getWhole roundToDecimal getAbs getCeil
        getFloor getScale scaleTen negate copySignFrom isNegative divideBy sine cosine tangent degreesToRadians
        radiansToDegrees arcsine arccosine arctangent sqrt logE expE log10 raiseToPower sinh cosh tanh getPi
        getE numType"
        [big_number::METHODS],
    ByteArray: Object "bytearray/030002"
        "length subarray copyFrom fillValue mapToString readInt writeInt packBytes unpackBytes sha256 digestMD5"
        [byte_array::METHODS],
    CharacterSet: Object "character-set/030001"
        "getName isMappingKnown isMappable isRoundTripMappable"
        [character_set::METHODS],
    Date: Object "date/030000"
        "parseDate parseJulianDate formatDate formatJulianDate compareTo getDate getJulianDay getJulianDate
        getISOWeekDate getClockTime addInterval findWeekday setLocaleInfo"
        [date::METHODS],
    TimeZone: Object "timezone/030000"
        "getNames getHistory getRules getLocation"
        [time_zone::METHODS],
    FileName: Object "filename/030000"
        "getName getBaseName getPath fromUniversal toUniversal addToPath isAbsolute getAbsolutePath getRootDirs
        getFileType getFileInfo deleteFile renameFile listDir forEachFile createDirectory removeDirectory"
        [file::name::METHODS],
    File: Object "file/030003"
        "openTextFile openDataFile openRawFile getCharacterSet setCharacterSet closeFile readFile writeFile
        readBytes writeBytes getPos setPos setPosEnd openTextResource openRawResource getFileSize getFileMode
        getRootName deleteFile setFileMode packBytes unpackBytes sha256 digestMD5"
        [file::METHODS],
    TemporaryFile: Object "tempfile/030000"
        "getFilename deleteFile"
        [file::temporary::METHODS],
    ThreadStack: Object "clew-thread-stack/010000" "" [],
}

const STATIC_METHODS: &str = "createInstance createTransientInstance createInstanceOf
    createTransientInstanceOf generate packBytes getPi getE parseDate parseJulianDate setLocaleInfo
    fromUniversal getRootDirs openTextFile openDataFile openRawFile openTextResource openRawResource
    getRootName deleteFile";

const FUNCTION_SETS: &[Declaration] = &[
    // First, so that `Internal` knows its numbers.
    Declaration { name: "internal", order: "", tables: &[internal::FUNCTIONS] },
    Declaration {
        name: "t3vm/010006",
        order: "t3RunGC t3SetSay t3GetVMVsn t3GetVMID t3GetVMBanner t3GetVMPreinitMode t3DebugTrace
            t3GetGlobalSymbols t3AllocProp t3GetStackTrace t3GetNamedArg t3GetNamedArgList",
        tables: &[t3vm::FUNCTIONS, stack_frame::FUNCTIONS],
    },
    Declaration {
        name: "tads-gen/030008",
        order: "dataType getArg firstObj nextObj randomize rand toString toInteger getTime rexMatch rexSearch
            rexGroup rexReplace savepoint undo saveGame restoreGame restartGame max min makeString
            getFuncParams toNumber sprintf makeList abs sgn concat rexSearchLast",
        tables: &[
            general::FUNCTIONS,
            text::pattern::FUNCTIONS,
            text::replace::FUNCTIONS,
            text::format::FUNCTIONS,
            chance::FUNCTIONS,
            date::FUNCTIONS,
            numbers::FUNCTIONS,
            undo::FUNCTIONS,
        ],
    },
    Declaration {
        name: "clew/010000",
        order: "saveState restoreState discardState saveStateAll restoreStateAll snapshotCount changedProps
            savedValue tentatively rollBack rollForward canRollback setRollbackEnabled blockRollback
            fixRollback inRollback inFixedRollback checkpoint rollForwardInfo chooseFrom saveSlot
            retainAfterLoad loadSlot canLoad listSlots slotInfo renameSlot deleteSlot isFirstStart
            runThread suspendThread runningThreads getCodeSignature resetObjects listImageChanges",
        tables: clew::TABLES,
    },
    Declaration {
        name: "tads-io/030007",
        order: "tadsSay setLogFile clearScreen morePrompt inputLine inputKey inputEvent inputDialog inputFile
            timeDelay systemInfo statusMode statusRight resExists setScriptFile getLocalCharSet flushOutput
            inputLineTimeout inputLineCancel bannerCreate bannerDelete bannerClear bannerSay bannerFlush
            bannerSizeToContents bannerGoTo bannerSetTextColor bannerSetScreenColor bannerGetInfo bannerSetSize
            logConsoleCreate logConsoleClose logConsoleSay logInputEvent",
        tables: &[io::FUNCTIONS, io::banner::FUNCTIONS, io::files::FUNCTIONS, io::input::FUNCTIONS],
    },
    Declaration {
        name: "tads-net/030001",
        order: "connectWebUI getNetEvent getHostName getLocalIP getNetStorageURL getLaunchHostAddr sendNetRequest",
        tables: &[network::FUNCTIONS],
    },
];

impl ClassId {
    /// This class, then the ones that it derives from.
    pub fn ancestry(self) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(self), |class| class.parent())
    }

    /// Takes an image's name for the class, with its version.
    pub fn named(name: &str) -> Result<ClassId> {
        Ok(ClassId::ALL[find(CLASSES, name, "intrinsic class")?])
    }

    pub fn name(self) -> &'static str {
        split_version(CLASSES[self as usize].name).0
    }

    /// Whether a method of this class can be called on the class itself.
    pub fn object_answers(self, method: NativeId) -> bool {
        let name = catalog().native(method).name;
        matches!(self, ClassId::Object | ClassId::IntrinsicClass)
            || STATIC_METHODS
                .split_ascii_whitespace()
                .any(|other| other == name)
    }

    /// Whether instances belong to one process, and so are left out of an image.
    pub fn is_temporary(self) -> bool {
        matches!(
            self,
            ClassId::TemporaryFile | ClassId::StackFrameDesc | ClassId::ThreadStack
        )
    }
}

fn find(declarations: &[Declaration], wanted: &str, what: &str) -> Result<usize> {
    let (name, version) = split_version(wanted);
    let index = declarations
        .iter()
        .position(|declaration| split_version(declaration.name).0 == name);
    let problem = match index {
        Some(index) if version <= split_version(declarations[index].name).1 => return Ok(index),
        Some(_) => format!(
            "this story needs a newer version of the {what} {name} than Clew has ({wanted})"
        ),
        None if name.starts_with("http-") => network::refusal(name),
        None => format!("this story needs the {what} {wanted}, which Clew does not have"),
    };
    Err(Stop::fault(problem))
}

pub struct Catalog {
    natives: Vec<Native>,
    /// For each native, the name of its class or function set.
    owners: Vec<&'static str>,
    function_sets: Vec<Vec<NativeId>>,
    methods: Vec<Vec<NativeId>>,
    constructors: Vec<Option<NativeId>>,
    operators: Vec<[Option<NativeId>; Operator::ALL.len()]>,
}

pub fn catalog() -> &'static Catalog {
    static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
        let mut catalog = Catalog {
            natives: Vec::new(),
            owners: Vec::new(),
            function_sets: Vec::new(),
            methods: Vec::new(),
            constructors: Vec::new(),
            operators: Vec::new(),
        };
        for set in FUNCTION_SETS {
            let functions = catalog.declare(set);
            catalog.function_sets.push(functions);
        }
        for (class, declaration) in std::iter::zip(ClassId::ALL, CLASSES) {
            let first = catalog.natives.len();
            let methods = catalog.declare(declaration);
            catalog.methods.push(methods);
            debug_assert_eq!(catalog.constructors.len(), class as usize);
            catalog.constructors.push(catalog.find_from(first, "new"));
            catalog
                .operators
                .push(Operator::ALL.map(|operator| catalog.find_from(first, operator.name())));
        }
        catalog
    });
    &CATALOG
}

impl Catalog {
    #[inline(always)]
    pub fn native(&self, id: NativeId) -> &Native {
        &self.natives[usize::from(id.0)]
    }

    /// The class or function set, and the name within it.
    pub fn name(&self, id: NativeId) -> (&'static str, &'static str) {
        (self.owners[usize::from(id.0)], self.native(id).name)
    }

    pub fn named(&self, owner: &str, name: &str) -> Option<NativeId> {
        (0..self.natives.len() as u16)
            .map(NativeId)
            .find(|&id| self.name(id) == (owner, name))
    }

    pub fn function_set(&self, name: &str) -> Result<Vec<NativeId>> {
        Ok(self.function_sets[find(FUNCTION_SETS, name, "function set")?].clone())
    }

    pub fn methods(&self, class: ClassId) -> &[NativeId] {
        &self.methods[class as usize]
    }

    #[inline]
    pub fn constructor(&self, class: ClassId) -> Result<NativeId> {
        Ok(self.constructors[class as usize].ok_or(Error::CannotCreate)?)
    }

    #[inline]
    pub fn operator(&self, class: ClassId, operator: Operator) -> Option<NativeId> {
        self.operators[class as usize][operator as usize]
    }

    fn declare(&mut self, declaration: &Declaration) -> Vec<NativeId> {
        let first = self.natives.len();
        self.natives
            .extend(declaration.tables.iter().copied().flatten());
        let names = declaration.order.split_ascii_whitespace();
        let ids = names.map(|name| {
            self.find_from(first, name)
                .unwrap_or_else(|| panic!("{name} of {} has no implementation", declaration.name))
        });
        let ids = ids.collect();
        self.owners
            .resize(self.natives.len(), split_version(declaration.name).0);
        ids
    }

    fn find_from(&self, first: usize, name: &str) -> Option<NativeId> {
        let index = self.natives[first..]
            .iter()
            .position(|native| native.name == name)?;
        Some(NativeId((first + index) as u16))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_declared_intrinsic_is_implemented() {
        let catalog = catalog();
        for declaration in CLASSES.iter().chain(FUNCTION_SETS) {
            let owner = split_version(declaration.name).0;
            for name in declaration.order.split_ascii_whitespace() {
                assert!(catalog.named(owner, name).is_some(), "{name} of {owner}");
            }
        }
        for name in STATIC_METHODS.split_ascii_whitespace() {
            assert!(
                catalog.natives.iter().any(|native| native.name == name),
                "{name}"
            );
        }
    }
}
