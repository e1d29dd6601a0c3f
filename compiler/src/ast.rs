//! The syntax tree. It records what was written, and needs no symbol table to build.
//!
//! String templates are matched on tokens, so they are gone by now: `<<x in words>>` arrives as a
//! call to the template's function, and `<<%d x>>` as a call to `sprintf`.

use std::sync::Arc;

use crate::name::Name;
use crate::span::Span;

/// The contents of a string, with escapes and line breaks already translated.
pub type Text = Arc<str>;

/// A name and the place where it was written.
#[derive(Clone, Copy, Debug)]
pub struct Identifier {
    pub name: Name,
    pub span: Span,
}

/// One source file with everything that it includes.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// As the project names it; the value of `sourceTextGroupName`.
    pub name: String,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug)]
pub enum Item {
    Function(Box<FunctionDefinition>),
    Object(Box<ObjectDefinition>),
    Grammar(Box<GrammarDefinition>),
    /// `grammar name;`
    Production(Identifier),
    /// `extern function name(...);`, `extern object name;` or `extern class name;`
    Extern(Identifier),
    /// `property a, b;`
    Properties(Vec<Identifier>),
    /// `+ property location;`
    PlusProperty(Identifier),
    /// `dictionary name;`
    Dictionary(Identifier),
    /// `dictionary property noun, adjective;`
    DictionaryProperties(Vec<Identifier>),
    /// `enum a, b;` or `enum token a, b;`
    Enum {
        token: bool,
        names: Vec<Identifier>,
    },
    /// `export symbol 'external name';`
    Export {
        symbol: Identifier,
        external: Option<Text>,
    },
    /// Shared, because every module has those of its headers.
    Template(Arc<Template>),
    FunctionSet(FunctionSet),
    IntrinsicClass(IntrinsicClass),
    /// `#pragma sourceTextGroup(on)` or `(off)`.
    SourceTextGroup(bool),
    /// `#pragma init_offset(N)`: what to add to the `initPriority` of the objects that follow.
    InitOffset(i32),
}

/// How a definition relates to an earlier one of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Define,
    Modify,
    Replace,
}

#[derive(Clone, Debug)]
pub struct FunctionDefinition {
    pub mode: Mode,
    pub name: Identifier,
    /// Written with `method`, so it may use `self`.
    pub is_method: bool,
    /// Written with `multimethod`. A typed parameter has the same effect.
    pub is_multimethod: bool,
    pub function: Function,
}

/// The parameters and body of any function or method.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub parameters: Parameters,
    pub body: Vec<Statement>,
    /// Ends with the closing brace.
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Parameters {
    pub list: Vec<Parameter>,
    pub rest: Rest,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Identifier,
    /// The `Thing` of a multi-method's `Thing obj`.
    pub class: Option<Identifier>,
    /// `name:`
    pub named: bool,
    /// `name?`, or any parameter with a default.
    pub optional: bool,
    /// `name = value`
    pub default: Option<Expression>,
}

/// What becomes of arguments beyond the listed parameters.
#[derive(Clone, Copy, Debug, Default)]
pub enum Rest {
    #[default]
    None,
    /// `...`
    Ellipsis,
    /// `[name]`
    List(Identifier),
}

#[derive(Clone, Debug)]
pub struct ObjectDefinition {
    pub mode: Mode,
    /// The number of `+` signs in front.
    pub depth: u32,
    pub is_class: bool,
    pub is_transient: bool,
    pub name: Option<Identifier>,
    pub body: ObjectBody,
}

/// What top-level, nested and inline objects and grammar rules have in common.
#[derive(Clone, Debug, Default)]
pub struct ObjectBody {
    /// Empty for plain `object`, and for `modify`.
    pub superclasses: Vec<Identifier>,
    pub template: Vec<TemplateValue>,
    pub members: Vec<Member>,
    /// Starts where the definition does.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Member {
    Property(Property),
    Set(PropertySet),
}

#[derive(Clone, Debug)]
pub struct Property {
    /// An overloaded operator is named `operator +`, `operator []=`, `operator negate` and so on.
    pub name: Identifier,
    pub replace: bool,
    pub value: PropertyValue,
}

#[derive(Clone, Debug)]
pub enum PropertyValue {
    /// `name = value`
    Expression(Expression),
    /// `name = static value`
    Static(Expression),
    /// `noun = 'book' 'tome'`: two or more strings in a row.
    Words(Vec<Expression>),
    /// `name(a, b) { ... }` or `name { ... }`
    Method(Function),
    /// `name: Class { ... }`
    Object(Box<ObjectBody>),
}

/// `propertyset 'on*' (before, *, after) { ... }`
#[derive(Clone, Debug)]
pub struct PropertySet {
    pub pattern: Text,
    pub span: Span,
    pub before: Vec<Parameter>,
    pub after: Vec<Parameter>,
    pub members: Vec<Member>,
}

/// `Thing template 'name' @location? "desc" | [list] inherited;`
#[derive(Clone, Debug)]
pub struct Template {
    /// `None` for `object template`.
    pub class: Option<Identifier>,
    pub items: Vec<TemplateItem>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TemplateItem {
    Inherited,
    /// One position, with its `|` alternatives. It is optional if any of them has a `?`.
    Slot {
        choices: Vec<(Marker, Identifier)>,
        optional: bool,
    },
}

/// The punctuation that tells template values apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    SingleQuoted,
    DoubleQuoted,
    List,
    /// One of `@ + - * / % -> & ! ~ ,`.
    Operator(&'static str),
}

#[derive(Clone, Debug)]
pub struct TemplateValue {
    pub marker: Marker,
    pub value: Expression,
}

/// `grammar production(tag): rules : Class ... ;`
#[derive(Clone, Debug)]
pub struct GrammarDefinition {
    pub mode: Mode,
    pub production: Identifier,
    /// A name, or a number as it was written.
    pub tag: Option<Name>,
    /// Nothing between the colons is one alternative without items.
    pub alternatives: Vec<Alternative>,
    pub body: ObjectBody,
}

#[derive(Clone, Debug, Default)]
pub struct Alternative {
    /// `[badness 500]`
    pub badness: Option<Expression>,
    pub items: Vec<RuleItem>,
}

#[derive(Clone, Debug)]
pub struct RuleItem {
    pub kind: RuleItemKind,
    /// `->property`
    pub target: Option<Identifier>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum RuleItemKind {
    /// A production, a dictionary property or a token type.
    Symbol(Name),
    Literal(Text),
    /// `<noun adjective>`
    PartsOfSpeech(Vec<Identifier>),
    Star,
    Group(Vec<Alternative>),
}

/// `intrinsic 'tads-gen/030008' { ... }`
#[derive(Clone, Debug)]
pub struct FunctionSet {
    pub identifier: Text,
    pub functions: Vec<Prototype>,
    pub span: Span,
}

/// `intrinsic class Vector 'vector/030005': Collection { ... }`
#[derive(Clone, Debug)]
pub struct IntrinsicClass {
    pub name: Identifier,
    pub identifier: Text,
    pub superclass: Option<Identifier>,
    pub methods: Vec<Prototype>,
}

/// A built-in function or method. `static` makes no difference to the compiler.
#[derive(Clone, Debug)]
pub struct Prototype {
    pub name: Identifier,
    pub parameters: Parameters,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Empty,
    Expression(Expression),
    Local(Vec<Local>),
    Block(Vec<Statement>),
    If {
        condition: Expression,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    While {
        condition: Expression,
        body: Box<Statement>,
    },
    DoWhile {
        body: Box<Statement>,
        condition: Expression,
    },
    /// Every form of `for`, and `foreach`.
    For(Box<For>),
    /// The body holds `Case` and `Default` as statements of their own.
    Switch {
        subject: Expression,
        body: Vec<Statement>,
    },
    /// `case value:`
    Case(Expression),
    /// `default:`
    Default,
    Labeled {
        label: Identifier,
        body: Box<Statement>,
    },
    Goto(Identifier),
    Break(Option<Identifier>),
    Continue(Option<Identifier>),
    Return(Option<Expression>),
    /// The expression that ends a short function, `{x: expression}`. Unlike the operand of
    /// `return`, it may be a double-quoted string.
    Result(Expression),
    Throw(Expression),
    Try(Box<Try>),
}

#[derive(Clone, Debug)]
pub struct Try {
    pub body: Vec<Statement>,
    pub catches: Vec<Catch>,
    pub finally: Option<Vec<Statement>>,
}

#[derive(Clone, Debug)]
pub struct Local {
    pub name: Identifier,
    pub value: Option<Expression>,
}

#[derive(Clone, Debug)]
pub struct Catch {
    pub class: Identifier,
    pub variable: Identifier,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct For {
    pub clauses: Vec<ForClause>,
    pub condition: Option<Expression>,
    pub update: Option<Expression>,
    pub body: Statement,
}

#[derive(Clone, Debug)]
pub enum ForClause {
    Expression(Expression),
    Local(Local),
    /// `x in collection`
    Each {
        variable: LoopVariable,
        collection: Expression,
    },
    /// `i in from .. to step n`
    Range {
        variable: LoopVariable,
        from: Expression,
        to: Expression,
        step: Option<Expression>,
    },
}

#[derive(Clone, Debug)]
pub enum LoopVariable {
    Local(Identifier),
    Existing(Expression),
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExpressionKind {
    Nil,
    True,
    Integer(i32),
    /// A number with a point or an exponent, or a whole one too big for 32 bits, in decimal.
    BigNumber(Text),
    /// `'text'`
    String(Text),
    /// `'text <<embedding>>'`
    Interpolation(Vec<StringPart>),
    /// `"text"`, with or without embeddings.
    Say(Vec<StringPart>),
    /// `R'pattern'`
    Regex(Text),
    List(Vec<Expression>),
    /// `[key -> value, * -> default]`
    Table {
        entries: Vec<(Expression, Expression)>,
        default: Option<Box<Expression>>,
    },
    Name(Name),
    /// `&name`, or `&operator +` under the name that `Property` describes.
    Address(Name),
    Context(ContextValue),
    /// `defined(name)`.
    Defined(Name),
    /// `__objref(name)`, with `warn` or `error` as its mode.
    ObjectReference {
        name: Name,
        mode: Option<Name>,
    },
    /// Kept because `(a.b)(c)` calls the value of `a.b`, and `a.b(c)` does not.
    Parenthesized(Box<Expression>),
    Unary(UnaryOperator, Box<Expression>),
    Binary(BinaryOperator, Box<Expression>, Box<Expression>),
    And(Box<Expression>, Box<Expression>),
    Or(Box<Expression>, Box<Expression>),
    /// `a ?? b`
    IfNil(Box<Expression>, Box<Expression>),
    /// `a, b`
    Comma(Box<Expression>, Box<Expression>),
    /// `condition ? then : otherwise`
    Conditional(Box<[Expression; 3]>),
    /// `is in` or `not in`.
    In {
        negated: bool,
        subject: Box<Expression>,
        set: Vec<Expression>,
    },
    /// `=`, or with an operator `+=` and its kin.
    Assign {
        operator: Option<BinaryOperator>,
        target: Box<Expression>,
        value: Box<Expression>,
    },
    /// `++` or `--`.
    Step {
        increase: bool,
        postfix: bool,
        target: Box<Expression>,
    },
    Index(Box<Expression>, Box<Expression>),
    /// `object.property`. The property is a `Name`, a `Parenthesized` expression or `targetprop`.
    /// The object may be `Inherited` or `Delegated`.
    Member(Box<Expression>, Box<Expression>),
    /// Any argument list. What it means depends on the callee: a `Member`, `New`, `Inherited`,
    /// `InheritedMultimethod` or `Delegated` takes the arguments as its own.
    Call(Box<Expression>, Vec<Argument>),
    New {
        class: Identifier,
        transient: bool,
    },
    /// `inherited` or `inherited Class`.
    Inherited(Option<Identifier>),
    /// `inherited<Thing, *, ...>`, where `*` is `None`.
    InheritedMultimethod {
        types: Vec<Option<Identifier>>,
        ellipsis: bool,
    },
    /// `delegated target`
    Delegated(Box<Expression>),
    /// `function(x) { ... }`, `new function`, `{x: ...}` or `method(x) { ... }`.
    Function {
        is_method: bool,
        function: Box<Function>,
    },
    /// `object: Class { ... }`
    Object(Box<ObjectBody>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContextValue {
    SelfObject,
    TargetProperty,
    TargetObject,
    DefiningObject,
    ArgumentCount,
    Invokee,
    Replaced,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Not,
    Complement,
    Plus,
    Negate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    /// `>>`
    ShiftRight,
    /// `>>>`
    ShiftRightLogical,
    BitAnd,
    BitOr,
    BitXor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Debug)]
pub struct Argument {
    /// `name: value`
    pub name: Option<Identifier>,
    pub value: Expression,
    /// `list...`
    pub spread: bool,
}

#[derive(Clone, Debug)]
pub enum StringPart {
    Text(Text),
    Expression(Expression),
    /// `<<if>>`, then each `<<else if>>`. `<<unless x>>` has the condition `!x`.
    If {
        branches: Vec<(Expression, Vec<StringPart>)>,
        otherwise: Vec<StringPart>,
    },
    /// `<<one of>>`. `<<first time>>` is two choices, the second empty, in the order `seq,stop`.
    OneOf {
        choices: Vec<Vec<StringPart>>,
        /// The `listAttrs` of the library's `OneOfIndexGen`, such as `seq,stop`.
        order: &'static str,
        span: Span,
    },
}
