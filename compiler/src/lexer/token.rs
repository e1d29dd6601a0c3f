//! The tokens that pass from the lexer, through the preprocessor, to the grammar.

use std::borrow::Cow;
use std::sync::Arc;

use logos::Logos;

use crate::ast::{Identifier, Text};
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::span::Span;

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    /// White space or a comment comes before it.
    pub spaced: bool,
    /// It is part of a macro's definition, and its span is the macro's use.
    pub from_macro: bool,
    /// It names a macro that was being expanded when it appeared, so it never expands.
    pub frozen: bool,
    pub quote: Quote,
    pub span: Span,
    pub value: Value,
}

/// A tag of a whole word keeps copies aligned with the stores that came just before them.
#[derive(Clone, Debug)]
#[repr(u64)]
pub enum Value {
    None,
    /// Of an identifier or a keyword.
    Name(Name),
    /// The digits of a number, or what lies between the delimiters of a piece of string.
    Text(Text),
    /// What the adapter found an embedding to mean.
    Mark(&'static str),
    Number(i32),
    /// The kind that a token had before the adapter put it in a class.
    Sign(Kind),
    Fault(Arc<Diagnostic>),
    /// A character that means nothing in code, but that a macro may still put in a string.
    Stray(Arc<(Diagnostic, String)>),
}

/// How a string was written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quote {
    pub double: bool,
    pub triple: bool,
    pub line_breaks: LineBreaks,
}

/// What a line break within a string becomes: `#pragma newline_spacing`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LineBreaks {
    #[default]
    Collapse,
    Delete,
    Preserve,
}

impl Quote {
    pub fn byte(self) -> u8 {
        if self.double { b'"' } else { b'\'' }
    }

    pub fn delimiter(self) -> &'static str {
        match (self.double, self.triple) {
            (true, true) => "\"\"\"",
            (true, false) => "\"",
            (false, true) => "'''",
            (false, false) => "'",
        }
    }
}

macro_rules! kinds {
    (
        marks { $($mark:ident $mark_text:literal)* }
        keywords { $($keyword:ident $keyword_text:literal)* }
        others { $($(#[$attribute:meta])* $other:ident,)* }
    ) => {
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
        #[logos(skip r"([ \t\x00\x0B\x0C\x1A\u{A0}\u{2000}-\u{200B}\u{3000}\u{FEFF}]|\\\n)+")]
        #[logos(subpattern letter = r"[A-Za-z_\u{AA}\u{B5}\u{BA}\u{C0}-\u{D6}\u{D8}-\u{F6}\u{F8}-\u{1FFF}\u{3040}-\u{D7FF}]")]
        pub enum Kind {
            $(#[token($mark_text)] $mark,)*
            $($keyword,)*
            $($(#[$attribute])* $other,)*
        }

        impl Kind {
            /// The spelling of punctuation.
            pub fn mark(self) -> Option<&'static str> {
                match self {
                    $(Kind::$mark => Some($mark_text),)*
                    _ => None,
                }
            }

            /// The keyword that `word` is, or else `Name`.
            pub fn of_word(word: &str) -> Kind {
                match word {
                    $($keyword_text => Kind::$keyword,)*
                    _ => Kind::Name,
                }
            }
        }
    };
}

kinds! {
    marks {
        OpenParenthesis "(" CloseParenthesis ")" OpenBracket "[" CloseBracket "]"
        OpenBrace "{" CloseBrace "}" Comma "," Semicolon ";" Colon ":" Dot "." Range ".."
        Ellipsis "..." Question "?" IfNil "??" Arrow "->" At "@" Hash "#" Paste "##"
        Plus "+" Minus "-" Star "*" Slash "/" Percent "%" Ampersand "&" Bar "|" Caret "^"
        Tilde "~" Bang "!" Increment "++" Decrement "--" And "&&" Or "||"
        ShiftLeft "<<" ShiftRight ">>" ShiftRightLogical ">>>"
        Less "<" LessOrEqual "<=" Greater ">" GreaterOrEqual ">=" Equal "==" NotEqual "!="
        Assign "=" PlusAssign "+=" MinusAssign "-=" StarAssign "*=" SlashAssign "/="
        PercentAssign "%=" AmpersandAssign "&=" BarAssign "|=" CaretAssign "^="
        ShiftLeftAssign "<<=" ShiftRightAssign ">>=" ShiftRightLogicalAssign ">>>="
    }
    keywords {
        Argcount "argcount" Break "break" Case "case" Catch "catch" Class "class"
        Continue "continue" Default "default" Definingobj "definingobj" Delegated "delegated"
        Dictionary "dictionary" Do "do" Else "else" Enum "enum" Export "export" Extern "extern"
        Finally "finally" For "for" Foreach "foreach" Function "function" Goto "goto"
        Grammar "grammar" If "if" Inherited "inherited" Intrinsic "intrinsic" Invokee "invokee"
        Local "local" Method "method" Modify "modify" New "new" Nil "nil" Object "object"
        Operator "operator" Property "property" Propertyset "propertyset" Replace "replace"
        Replaced "replaced" Return "return" SelfObject "self" Static "static" Switch "switch"
        Targetobj "targetobj" Targetprop "targetprop" Template "template" Throw "throw"
        Transient "transient" True "true" Try "try" While "while"
    }
    others {
        #[regex("(?&letter)((?&letter)|[0-9])*")]
        Name,
        #[regex("0[xX][0-9a-fA-F]+|[0-9]+")]
        Integer,
        #[regex(r"([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+")]
        Decimal,
        /// A string without embeddings. Logos finds the quote, and the scanner reads on.
        #[regex("['\"]")]
        String,
        #[regex("R['\"]")]
        Regex,
        #[token("\n")]
        LineEnd,
        #[token("//")]
        LineComment,
        #[token("/*")]
        BlockComment,
        /// From the opening quote to the first `<<`.
        StringStart,
        /// From `>>` to `<<`.
        StringMiddle,
        /// From `>>` to the closing quote.
        StringEnd,
        /// The `%d` of `<<%d x>>`.
        Format,
        /// The operand of `#include`, with its delimiters.
        FileName,
        /// Text that is no token. It is reported only if it reaches the grammar.
        Fault,

        // The preprocessor adds these.
        /// Ends a macro's expansion, which may then expand again.
        EndOfMacro,
        /// Ends tokens that are being expanded on their own.
        EndOfArgument,
        SourceTextGroup,
        InitOffset,

        // The adapter adds these, so that one token of lookahead decides every rule.
        ExpressionOnly,
        /// `nil`, `self` and the like.
        ValueWord,
        /// An infix operator that has no other use. Its value keeps the lexer's kind.
        InfixSign,
        /// `+=` and its kin, likewise.
        AssignSign,
        IsIn,
        NotIn,
        InheritedClass,
        InheritedTypes,
        OpenShortFunction,
        SingleQuoted,
        DoubleQuoted,
        OpenSingleQuoted,
        OpenDoubleQuoted,
        CloseString,
        StringText,
        OpenEmbedding,
        CloseEmbedding,
        EmbeddedIf,
        EmbeddedElse,
        EmbeddedElseIf,
        EmbeddedEnd,
        EmbeddedOneOf,
        EmbeddedOr,
        EmbeddedOrder,
    }
}

impl Kind {
    pub fn opens(self) -> bool {
        use Kind::*;
        matches!(
            self,
            OpenParenthesis
                | OpenBracket
                | OpenBrace
                | OpenShortFunction
                | StringStart
                | OpenSingleQuoted
                | OpenDoubleQuoted
        )
    }

    pub fn closes(self) -> bool {
        use Kind::*;
        matches!(
            self,
            CloseParenthesis | CloseBracket | CloseBrace | StringEnd | CloseString
        )
    }

    pub fn is_string_piece(self) -> bool {
        use Kind::*;
        matches!(
            self,
            String | Regex | StringStart | StringMiddle | StringEnd
        )
    }
}

impl Token {
    pub fn new(kind: Kind, span: Span, value: Value) -> Token {
        Token {
            kind,
            spaced: false,
            from_macro: false,
            frozen: false,
            quote: Quote::default(),
            span,
            value,
        }
    }

    pub fn plain(kind: Kind, span: Span) -> Token {
        Token::new(kind, span, Value::None)
    }

    pub fn fault(diagnostic: Diagnostic) -> Token {
        Token::new(
            Kind::Fault,
            diagnostic.span,
            Value::Fault(Arc::new(diagnostic)),
        )
    }

    /// Why a `Fault` is one.
    pub fn diagnostic(&self) -> Option<&Diagnostic> {
        match &self.value {
            Value::Fault(diagnostic) => Some(diagnostic),
            Value::Stray(stray) => Some(&stray.0),
            _ => None,
        }
    }

    /// The name of an identifier or a keyword.
    pub fn name(&self) -> Option<Name> {
        match self.value {
            Value::Name(name) => Some(name),
            _ => None,
        }
    }

    /// The kind that the lexer gave to an operator.
    pub fn sign(&self) -> Kind {
        match self.value {
            Value::Sign(kind) => kind,
            _ => self.kind,
        }
    }

    pub fn is_word(&self, word: &str) -> bool {
        self.name().is_some_and(|name| name.as_str() == word)
    }

    /// The token's name, or else its text as a name.
    pub fn identifier(&self) -> Identifier {
        let name = self.name().unwrap_or_else(|| Name::new(self.text()));
        Identifier {
            name,
            span: self.span,
        }
    }

    pub fn text(&self) -> &str {
        match &self.value {
            Value::Name(name) => name.as_str(),
            Value::Text(text) => text,
            Value::Mark(mark) => mark,
            Value::Stray(stray) => &stray.1,
            _ => self.sign().mark().unwrap_or_default(),
        }
    }

    pub fn shared_text(&self) -> Text {
        match &self.value {
            Value::Text(text) => Arc::clone(text),
            _ => self.text().into(),
        }
    }

    /// Source text that would give this token.
    pub fn spelling(&self) -> Cow<'_, str> {
        let (quote, text) = (self.quote.delimiter(), self.text());
        match self.kind {
            Kind::String => format!("{quote}{text}{quote}").into(),
            Kind::Regex => format!("R{quote}{text}{quote}").into(),
            Kind::StringStart => format!("{quote}{text}<<").into(),
            Kind::StringMiddle => format!(">>{text}<<").into(),
            Kind::StringEnd => format!(">>{text}{quote}").into(),
            _ => text.into(),
        }
    }
}

/// The source text of a run of tokens, with one space wherever there was any.
pub fn spell(tokens: &[Token]) -> String {
    spell_with(tokens, Token::spelling)
}

pub fn spell_with(tokens: &[Token], spelling: impl Fn(&Token) -> Cow<str>) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.spaced && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&spelling(token));
    }
    text
}
