//! Prepares preprocessed tokens for the grammar. It fuses words that only mean something together,
//! tells the `{` of a short function from that of a block, and translates strings.

use super::embedding::StringTemplate;
use super::extent::statement_length;
use crate::diagnostic::Diagnostic;
use crate::lexer::{Kind, Token, Value, string_value};
use crate::name::Name;

/// Later phases recurse over the tree, and these limits keep it within their stack.
const DEEPEST_BRACKETS: usize = 1000;
const LONGEST_CHAIN: usize = 40_000;

#[derive(Default)]
pub struct Adapter {
    pub(super) output: Vec<Token>,
    pub(super) templates: Vec<StringTemplate>,
    /// The brackets around the current one.
    outer: Vec<Level>,
    level: Level,
    /// The latest `:` was part of an expression, and not of a label or a definition.
    colon_in_expression: bool,
    /// The operators that the open expressions and statements have had so far.
    chain: usize,
}

#[derive(Clone, Copy, Default)]
struct Level {
    /// It holds expressions, and not statements or members.
    in_expression: bool,
    in_list: bool,
    /// `?` signs that await their `:`.
    open_conditionals: usize,
    outer_chain: usize,
}

impl Adapter {
    /// `templates` are the string templates that are already defined.
    pub fn run(first: Token, tokens: &[Token], templates: Vec<StringTemplate>) -> Adapter {
        let mut adapter = Adapter {
            templates,
            ..Adapter::default()
        };
        adapter.output.reserve(tokens.len() + tokens.len() / 8);
        adapter.output.push(first);
        adapter.adapt(tokens);
        adapter
    }

    pub(super) fn adapt(&mut self, mut rest: &[Token]) {
        while let Some(first) = rest.first() {
            if self.outer.len() > DEEPEST_BRACKETS || self.chain > LONGEST_CHAIN {
                let error =
                    Diagnostic::error(first.span, "this is nested too deeply, or runs on too long");
                self.output
                    .push(Token::fault(error.with_help("split it into smaller parts")));
                return;
            }
            rest = &rest[self.next(rest)..];
        }
    }

    /// Adapts what starts at the first token, and returns how many tokens that took.
    fn next(&mut self, tokens: &[Token]) -> usize {
        let token = &tokens[0];
        let kind_at = |index: usize| tokens.get(index).map(|token| token.kind);
        let word_at =
            |index: usize, word: &str| tokens.get(index).is_some_and(|token| token.is_word(word));
        let (kind, length) = match token.kind {
            Kind::Name => match token.text() {
                "is" | "not" if word_at(1, "in") && kind_at(2) == Some(Kind::OpenParenthesis) => (
                    if token.text() == "is" {
                        Kind::IsIn
                    } else {
                        Kind::NotIn
                    },
                    2,
                ),
                "string"
                    if kind_at(1) == Some(Kind::Template)
                        && kind_at(2) == Some(Kind::ShiftLeft) =>
                {
                    return self.define_template(tokens);
                }
                _ => (Kind::Name, 1),
            },
            Kind::String | Kind::Regex => {
                let kind = match token.kind {
                    Kind::String if token.quote.double => Kind::DoubleQuoted,
                    Kind::String => Kind::SingleQuoted,
                    regex => regex,
                };
                self.output.push(Token {
                    kind,
                    value: Value::Text(string_value(token)),
                    ..*token
                });
                return 1;
            }
            Kind::StringStart => return self.string_with_embeddings(tokens),
            Kind::If | Kind::For | Kind::Foreach | Kind::While | Kind::Try
                if self.awaits_guarded_body() =>
            {
                return self.braced_statement(tokens);
            }
            Kind::OpenParenthesis
                if self.awaits_class()
                    && kind_at(1) == Some(Kind::Name)
                    && kind_at(2) == Some(Kind::CloseParenthesis) =>
            {
                self.output.push(tokens[1].clone());
                return 3;
            }
            Kind::Operator => return self.operator_name(tokens),
            Kind::Grammar if is_tagged_rule(tokens) => {
                self.output.extend_from_slice(&tokens[..4]);
                let tag = self.output.len() - 1;
                self.output[tag].kind = Kind::Name;
                self.output.push(tokens[4].clone());
                return 5;
            }
            // `name = inherited` may be followed by the next property.
            Kind::Inherited
                if kind_at(1) == Some(Kind::Name) && kind_at(2) != Some(Kind::Assign) =>
            {
                (Kind::InheritedClass, 1)
            }
            Kind::Inherited if lists_types(&tokens[1..]) => (Kind::InheritedTypes, 2),
            Kind::OpenBrace if self.awaits_operand() => (Kind::OpenShortFunction, 1),
            kind => (class_of(kind), 1),
        };
        self.track(kind, kind_at(1));
        let value = match kind {
            Kind::InfixSign | Kind::AssignSign => Value::Sign(token.kind),
            _ => token.value.clone(),
        };
        self.output.push(Token {
            kind,
            value,
            ..*token
        });
        length
    }

    fn track(&mut self, kind: Kind, next: Option<Kind>) {
        match kind {
            Kind::Name | Kind::Integer | Kind::ValueWord => {}
            Kind::Semicolon if next != Some(Kind::Else) => {
                self.level.open_conditionals = 0;
                self.chain = self.level.outer_chain;
            }
            Kind::Colon => {
                self.colon_in_expression =
                    self.level.in_expression || self.level.open_conditionals > 0;
                self.level.open_conditionals = self.level.open_conditionals.saturating_sub(1);
                self.chain += 1;
            }
            Kind::Question => self.level.open_conditionals += 1,
            // The elements of a list stand side by side in the tree.
            Kind::Comma if self.level.in_list => self.chain = self.level.outer_chain,
            _ if kind.opens() => self.open(kind),
            _ if kind.closes() => self.close(),
            _ => self.chain += 1,
        }
    }

    pub(super) fn deepen(&mut self) {
        self.chain += 1;
    }

    pub(super) fn open(&mut self, bracket: Kind) {
        self.deepen();
        self.outer.push(self.level);
        self.level = Level {
            in_expression: bracket != Kind::OpenBrace,
            in_list: bracket == Kind::OpenBracket,
            open_conditionals: 0,
            outer_chain: self.chain,
        };
    }

    pub(super) fn close(&mut self) {
        self.chain = self.level.outer_chain;
        self.level = self.outer.pop().unwrap_or_default();
    }

    /// Whether only a value can come next.
    fn awaits_operand(&self) -> bool {
        use Kind::*;
        match self.output.last().map_or(Semicolon, |token| token.kind) {
            Colon => self.colon_in_expression,
            Semicolon => self.level.in_expression,
            Return | Throw | Static | Case | ExpressionOnly | OpenEmbedding | EmbeddedIf
            | EmbeddedElseIf | InfixSign | AssignSign => true,
            CloseParenthesis | CloseBracket | CloseBrace | OpenBrace | Increment | Decrement => {
                false
            }
            kind => kind.mark().is_some(),
        }
    }

    /// After `new`, the name of the class may be in parentheses.
    fn awaits_class(&self) -> bool {
        let mut earlier = self.output.iter().rev().map(|token| token.kind);
        earlier.find(|&kind| kind != Kind::Transient) == Some(Kind::New)
    }

    /// Whether the body of a `try`, `catch` or `finally` comes next.
    fn awaits_guarded_body(&self) -> bool {
        let kind_back = |count| self.output.iter().nth_back(count).map(|token| token.kind);
        match kind_back(0) {
            Some(Kind::Try | Kind::Finally) => true,
            Some(Kind::CloseParenthesis) => kind_back(4) == Some(Kind::Catch),
            _ => false,
        }
    }

    /// Puts braces around a statement, so that the grammar has no dangling `catch` to resolve.
    fn braced_statement(&mut self, tokens: &[Token]) -> usize {
        let length = statement_length(tokens);
        let brace = |kind, beside: &Token| Token {
            kind,
            ..beside.clone()
        };
        self.output.push(brace(Kind::OpenBrace, &tokens[0]));
        self.open(Kind::OpenBrace);
        self.adapt(&tokens[..length]);
        self.close();
        self.output
            .push(brace(Kind::CloseBrace, &tokens[length - 1]));
        length
    }

    /// Makes one name of `operator +`, `operator []=` and the like.
    fn operator_name(&mut self, tokens: &[Token]) -> usize {
        let kinds: Vec<Kind> = tokens[1..].iter().take(3).map(|token| token.kind).collect();
        let length = match kinds[..] {
            [Kind::OpenBracket, Kind::CloseBracket, Kind::Assign] => 4,
            [Kind::OpenBracket, Kind::CloseBracket, ..] => 3,
            _ => tokens.len().min(2),
        };
        let sign: String = tokens[1..length].iter().map(Token::text).collect();
        let span = tokens[0].span.to(tokens[length - 1].span);
        let known = "+ - * / % ^ << >> >>> ~ | & negate [] []=";
        self.output
            .push(if known.split(' ').any(|known| known == sign) {
                let value = Value::Name(Name::new(&format!("operator {sign}")));
                Token {
                    kind: Kind::Name,
                    value,
                    span,
                    ..tokens[0]
                }
            } else {
                let error = Diagnostic::error(
                    span,
                    "`operator` must be followed by an operator that objects can define",
                );
                Token::fault(error.with_help(format!("these are: {known}")))
            });
        length
    }
}

/// Puts together the tokens that the grammar has no need to tell apart.
fn class_of(kind: Kind) -> Kind {
    use Kind::*;
    match kind {
        Decimal => Integer,
        Nil | True | SelfObject | Targetobj | Definingobj | Argcount | Invokee | Replaced => {
            ValueWord
        }
        Caret | And | ShiftLeft | ShiftRight | ShiftRightLogical | LessOrEqual | GreaterOrEqual
        | Equal | NotEqual => InfixSign,
        PlusAssign
        | MinusAssign
        | StarAssign
        | SlashAssign
        | PercentAssign
        | AmpersandAssign
        | BarAssign
        | CaretAssign
        | ShiftLeftAssign
        | ShiftRightAssign
        | ShiftRightLogicalAssign => AssignSign,
        _ => kind,
    }
}

/// `grammar name(tag)`, where any word or number may be the tag.
fn is_tagged_rule(tokens: &[Token]) -> bool {
    matches!(tokens, [_, _, open, tag, close, ..]
        if open.kind == Kind::OpenParenthesis
            && close.kind == Kind::CloseParenthesis
            && (tag.name().is_some() || tag.kind == Kind::Integer))
}

/// `<Thing, *, ...>(`
fn lists_types(tokens: &[Token]) -> bool {
    let mut kinds = tokens.iter().map(|token| token.kind);
    let in_list =
        |kind: &Kind| matches!(kind, Kind::Name | Kind::Star | Kind::Ellipsis | Kind::Comma);
    kinds.next() == Some(Kind::Less)
        && kinds.find(|kind| !in_list(kind)) == Some(Kind::Greater)
        && kinds.next() == Some(Kind::OpenParenthesis)
}
