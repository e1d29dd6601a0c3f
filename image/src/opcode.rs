//! The instruction set, declared once.

/// How an operand is stored, and what it refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    U8,
    I8,
    U16,
    I32,
    /// Two bytes.
    Property,
    /// Four bytes.
    Enum,
    /// Four bytes.
    Object,
    /// A constant pool offset in four bytes.
    Constant,
    /// A code pool offset in four bytes.
    Function,
    /// A signed distance in two bytes, from its own first byte.
    Branch,
    /// Like `Branch`, but unsigned.
    Forward,
    /// A two-byte length and that much UTF-8.
    Text,
    /// A two-byte count, a value and a `Branch` for each case, and a `Branch` for the default.
    SwitchTable,
    /// See `Instruction::name_table_to_bytes`.
    NameTable,
}

impl Operand {
    /// The size in bytes, unless it varies.
    pub const fn size(self) -> Option<usize> {
        match self {
            Self::U8 | Self::I8 => Some(1),
            Self::U16 | Self::Property | Self::Branch | Self::Forward => Some(2),
            Self::I32 | Self::Enum | Self::Object | Self::Constant | Self::Function => Some(4),
            Self::Text | Self::SwitchTable | Self::NameTable => None,
        }
    }
}

macro_rules! opcodes {
    ($($byte:literal $name:ident ($($role:ident: $kind:ident),*))*) => {
        /// The names are the T3 specification's.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Opcode {
            $(#[doc = concat!("`(", stringify!($($role: $kind),*), ")`")] $name = $byte,)*
        }

        impl Opcode {
            pub const fn from_byte(byte: u8) -> Option<Self> {
                match byte {
                    $($byte => Some(Self::$name),)*
                    _ => None,
                }
            }

            pub const fn operands(self) -> &'static [Operand] {
                match self {
                    $(Self::$name => &[$(Operand::$kind),*],)*
                }
            }
        }
    };
}

opcodes! {
    0x01 Push0()
    0x02 Push1()
    0x03 PushInt8(value: I8)
    0x04 PushInt(value: I32)
    0x05 PushStr(string: Constant)
    0x06 PushLst(list: Constant)
    0x07 PushObj(object: Object)
    0x08 PushNil()
    0x09 PushTrue()
    0x0A PushPropId(property: Property)
    0x0B PushFnPtr(function: Function)
    0x0C PushStrI(string: Text)
    0x0D PushParLst(fixed_arguments: U8)
    0x0E MakeLstPar()
    0x0F PushEnum(value: Enum)
    0x10 PushBifPtr(index: U16, set: U16)

    0x20 Neg()
    0x21 BNot()
    0x22 Add()
    0x23 Sub()
    0x24 Mul()
    0x25 BAnd()
    0x26 BOr()
    0x27 Shl()
    0x28 AShr()
    0x29 Xor()
    0x2A Div()
    0x2B Mod()
    0x2C Not()
    0x2D Boolize()
    0x2E Inc()
    0x2F Dec()
    0x30 LShr()

    0x40 Eq()
    0x41 Ne()
    0x42 Lt()
    0x43 Le()
    0x44 Gt()
    0x45 Ge()

    0x50 RetVal()
    0x51 RetNil()
    0x52 RetTrue()
    0x54 Ret()
    0x56 NamedArgPtr(count: U8, table: Forward)
    0x57 NamedArgTab(names: NameTable)
    0x58 Call(arguments: U8, function: Function)
    0x59 PtrCall(arguments: U8)

    0x60 GetProp(property: Property)
    0x61 CallProp(arguments: U8, property: Property)
    0x62 PtrCallProp(arguments: U8)
    0x63 GetPropSelf(property: Property)
    0x64 CallPropSelf(arguments: U8, property: Property)
    0x65 PtrCallPropSelf(arguments: U8)
    0x66 ObjGetProp(object: Object, property: Property)
    0x67 ObjCallProp(arguments: U8, object: Object, property: Property)
    0x68 GetPropData(property: Property)
    0x69 PtrGetPropData()
    0x6A GetPropLcl1(local: U8, property: Property)
    0x6B CallPropLcl1(arguments: U8, local: U8, property: Property)
    0x6C GetPropR0(property: Property)
    0x6D CallPropR0(arguments: U8, property: Property)
    0x72 Inherit(arguments: U8, property: Property)
    0x73 PtrInherit(arguments: U8)
    0x74 ExpInherit(arguments: U8, property: Property, class: Object)
    0x75 PtrExpInherit(arguments: U8, class: Object)
    0x76 VarArgc()
    0x77 Delegate(arguments: U8, property: Property)
    0x78 PtrDelegate(arguments: U8)

    0x7A Swap2()
    0x7B SwapN(first: U8, second: U8)
    0x7C GetArgN0()
    0x7D GetArgN1()
    0x7E GetArgN2()
    0x7F GetArgN3()
    0x80 GetLcl1(local: U8)
    0x81 GetLcl2(local: U16)
    0x82 GetArg1(argument: U8)
    0x83 GetArg2(argument: U16)
    0x84 PushSelf()
    0x85 GetDbLcl(local: U16, level: U16)
    0x86 GetDbArg(argument: U16, level: U16)
    0x87 GetArgc()
    0x88 Dup()
    0x89 Disc()
    0x8A Disc1(count: U8)
    0x8B GetR0()
    0x8C GetDbArgc(level: U16)
    0x8D Swap()
    0x8E PushCtxEle(element: U8)
    0x8F Dup2()

    0x90 Switch(cases: SwitchTable)
    0x91 Jmp(target: Branch)
    0x92 Jt(target: Branch)
    0x93 Jf(target: Branch)
    0x94 Je(target: Branch)
    0x95 Jne(target: Branch)
    0x96 Jgt(target: Branch)
    0x97 Jge(target: Branch)
    0x98 Jlt(target: Branch)
    0x99 Jle(target: Branch)
    0x9A Jst(target: Branch)
    0x9B Jsf(target: Branch)
    0x9C LJsr(target: Branch)
    0x9D LRet(local: U16)
    0x9E JNil(target: Branch)
    0x9F JNotNil(target: Branch)
    0xA0 JR0T(target: Branch)
    0xA1 JR0F(target: Branch)
    0xA2 IterNext(local: U16, exhausted: Branch)

    0xA3 GetSetLcl1R0(local: U8)
    0xA4 GetSetLcl1(local: U8)
    0xA5 DupR0()
    0xA6 GetSpN(depth: U8)
    0xAA GetLclN0()
    0xAB GetLclN1()
    0xAC GetLclN2()
    0xAD GetLclN3()
    0xAE GetLclN4()
    0xAF GetLclN5()

    0xB0 Say(string: Constant)
    0xB1 BuiltinA(arguments: U8, index: U8)
    0xB2 BuiltinB(arguments: U8, index: U8)
    0xB3 BuiltinC(arguments: U8, index: U8)
    0xB4 BuiltinD(arguments: U8, index: U8)
    0xB5 Builtin1(arguments: U8, index: U8, set: U8)
    0xB6 Builtin2(arguments: U8, index: U16, set: U8)
    0xB8 Throw()
    0xB9 SayVal()
    0xBA Index()
    0xBB IdxLcl1Int8(local: U8, index: U8)
    0xBC IdxInt8(index: U8)

    0xC0 New1(arguments: U8, metaclass: U8)
    0xC1 New2(arguments: U16, metaclass: U16)
    0xC2 TrNew1(arguments: U8, metaclass: U8)
    0xC3 TrNew2(arguments: U16, metaclass: U16)

    0xD0 IncLcl(local: U16)
    0xD1 DecLcl(local: U16)
    0xD2 AddILcl1(local: U8, value: I8)
    0xD3 AddILcl4(local: U16, value: I32)
    0xD4 AddToLcl(local: U16)
    0xD5 SubFromLcl(local: U16)
    0xD6 ZeroLcl1(local: U8)
    0xD7 ZeroLcl2(local: U16)
    0xD8 NilLcl1(local: U8)
    0xD9 NilLcl2(local: U16)
    0xDA OneLcl1(local: U8)
    0xDB OneLcl2(local: U16)

    0xE0 SetLcl1(local: U8)
    0xE1 SetLcl2(local: U16)
    0xE2 SetArg1(argument: U8)
    0xE3 SetArg2(argument: U16)
    0xE4 SetInd()
    0xE5 SetProp(property: Property)
    0xE6 PtrSetProp()
    0xE7 SetPropSelf(property: Property)
    0xE8 ObjSetProp(object: Object, property: Property)
    0xE9 SetDbLcl(local: U16, level: U16)
    0xEA SetDbArg(argument: U16, level: U16)
    0xEB SetSelf()
    0xEC LoadCtx()
    0xED StoreCtx()
    0xEE SetLcl1R0(local: U8)
    0xEF SetIndLcl1I8(local: U8, index: U8)

    0xF1 Bp()
    0xF2 Nop()
}
