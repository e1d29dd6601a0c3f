//! Turns text into tokens. Logos reads code, and the scanner reads comments and strings, keeping a
//! stack of the strings whose `<<` embeddings it is inside.

mod escapes;
mod token;

use std::sync::Arc;

use logos::{Lexer, Logos};

pub use escapes::{join_lines, string_value};
pub use token::{Kind, LineBreaks, Quote, Token, Value, spell, spell_with};

use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::span::Span;

pub struct Scanner<'text> {
    lexer: Lexer<'text, Kind>,
    /// The span offset of the text's first byte.
    base: u32,
    /// The file had bytes that its character set does not allow, and they are now U+FFFD.
    damaged: bool,
    /// Within a directive, where a string cannot outlast its line.
    pub in_directive: bool,
    embeddings: Vec<Embedding>,
    previous_end: usize,
    /// The previous token ended with the `<<` of an embedding.
    embedding_is_new: bool,
}

struct Embedding {
    quote: Quote,
    /// Of the `<<`.
    span: Span,
    /// `>>` within brackets is a shift.
    open_brackets: u32,
}

/// Every token of a text that has no directives, all placed at `span`.
pub fn scan_fragment(text: &str, span: Span) -> Vec<Token> {
    Scanner::new(text, 0, false)
        .filter(|token| token.kind != Kind::LineEnd)
        .map(|token| match token.diagnostic() {
            Some(fault) => Token::fault(Diagnostic::error(span, &fault.message)),
            _ => Token { span, ..token },
        })
        .collect()
}

impl<'text> Scanner<'text> {
    pub fn new(text: &'text str, base: u32, damaged: bool) -> Scanner<'text> {
        Scanner {
            lexer: Kind::lexer(text),
            base,
            damaged,
            in_directive: false,
            embeddings: Vec::new(),
            previous_end: 0,
            embedding_is_new: false,
        }
    }

    /// The text that is still to be read.
    pub fn rest(&self) -> &'text str {
        self.lexer.remainder()
    }

    pub fn in_embedding(&self) -> bool {
        !self.embeddings.is_empty()
    }

    /// Moves past the next `length` bytes, and returns a scanner for them alone.
    pub fn split_off(&mut self, length: usize) -> Scanner<'text> {
        let base = self.base + self.offset() as u32;
        let part = Scanner::new(&self.rest()[..length], base, self.damaged);
        self.lexer.bump(length);
        self.previous_end = self.offset();
        part
    }

    /// Reads the `<name>` or `"name"` of an `#include`, in which no character is special.
    pub fn file_name(&mut self) -> Option<Token> {
        let written = self.rest().trim_start_matches([' ', '\t']);
        let closing = match written.bytes().next()? {
            b'<' => '>',
            b'"' => '"',
            _ => return None,
        };
        let length = written.lines().next()?[1..].find(closing)? + 2;
        self.lexer.bump(self.rest().len() - written.len() + length);
        let span = self.span(self.offset() - length, self.offset());
        Some(Token::new(
            Kind::FileName,
            span,
            Value::Text(written[..length].into()),
        ))
    }

    fn offset(&self) -> usize {
        self.lexer.span().end
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.base + start as u32, self.base + end as u32)
    }

    /// From the start of the latest token to the end of what has been read.
    fn current_span(&self) -> Span {
        self.span(self.lexer.span().start, self.offset())
    }

    #[inline(always)]
    fn scan(&mut self) -> Option<Token> {
        if std::mem::take(&mut self.embedding_is_new) && self.rest().starts_with('%') {
            return Some(self.format_code());
        }
        loop {
            let Some(found) = self.lexer.next() else {
                return self.abandon_embedding();
            };
            let Ok(kind) = found else {
                return Some(self.stray_character());
            };
            let value = match kind {
                Kind::LineComment => {
                    self.skip_line_comment();
                    continue;
                }
                Kind::BlockComment => match self.skip_block_comment() {
                    Some(fault) => return Some(fault),
                    None => continue,
                },
                Kind::LineEnd if self.in_embedding() && self.in_directive => {
                    self.embeddings.clear();
                    Value::None
                }
                Kind::LineEnd if self.in_embedding() => continue,
                Kind::Name => {
                    let word = self.lexer.slice();
                    let name = Value::Name(Name::new(word));
                    return Some(Token::new(Kind::of_word(word), self.current_span(), name));
                }
                Kind::Integer | Kind::Decimal => return Some(self.number(kind)),
                Kind::String | Kind::Regex => return Some(self.open_string(kind)),
                _ if self.in_embedding() => return Some(self.embedded_mark(kind)),
                _ => Value::None,
            };
            return Some(Token::new(kind, self.current_span(), value));
        }
    }

    /// Takes back the end of the latest token, leaving its first `length` bytes.
    fn shorten(&mut self, length: usize) -> Span {
        let start = self.lexer.span().start;
        self.lexer = Kind::lexer(self.lexer.source());
        self.lexer.bump(start + length);
        self.span(start, start + length)
    }

    fn number(&mut self, kind: Kind) -> Token {
        let digits = self.lexer.slice();
        match digits.strip_suffix('.') {
            // The point belongs to the `..` of a range.
            Some(whole) if self.rest().starts_with('.') => Token::new(
                Kind::Integer,
                self.shorten(whole.len()),
                Value::Text(whole.into()),
            ),
            _ => Token::new(kind, self.current_span(), Value::Text(digits.into())),
        }
    }

    fn skip_line_comment(&mut self) {
        let rest = self.rest().as_bytes();
        let end = memchr::memchr_iter(b'\n', rest).find(|&end| !rest[..end].ends_with(b"\\"));
        self.lexer.bump(end.unwrap_or(rest.len()));
    }

    fn skip_block_comment(&mut self) -> Option<Token> {
        let opening = self.current_span();
        let rest = self.rest().as_bytes();
        let slash = memchr::memchr_iter(b'/', rest).find(|&slash| rest[..slash].ends_with(b"*"));
        self.lexer.bump(slash.map_or(rest.len(), |slash| slash + 1));
        slash.is_none().then(|| {
            let error = Diagnostic::error(opening, "this comment is never closed");
            Token::fault(error.with_help("end it with `*/`"))
        })
    }

    fn stray_character(&mut self) -> Token {
        let start = self.lexer.span().start;
        let character = self.lexer.source()[start..]
            .chars()
            .next()
            .unwrap_or_default();
        let span = self.shorten(character.len_utf8());
        if character == '\\'
            && let Some(fault) = self.abandon_embedding()
        {
            return fault;
        }
        if character == char::REPLACEMENT_CHARACTER && self.damaged {
            return Token::fault(invalid_byte(span));
        }
        let shown = character.escape_debug();
        let error = match character {
            '‘' | '’' | '“' | '”' | '„' => Diagnostic::error(
                span,
                format!("the curly quote {character} cannot start a string"),
            )
            .with_help("use a straight quote, and turn off smart quotes in your editor"),
            '\\' => Diagnostic::error(span, "a backslash has no meaning outside a string")
                .with_help("if it continues a line, remove the spaces after it"),

            _ => Diagnostic::error(span, format!("`{shown}` has no meaning outside a string")),
        };
        Token::new(
            Kind::Fault,
            span,
            Value::Stray(Arc::new((error, character.into()))),
        )
    }

    fn embedded_mark(&mut self, kind: Kind) -> Token {
        let token = Token::plain(kind, self.current_span());
        let Some(embedding) = self.embeddings.last_mut() else {
            return token;
        };
        if kind.opens() {
            embedding.open_brackets += 1;
        } else if embedding.open_brackets > 0 {
            embedding.open_brackets -= u32::from(kind.closes());
        } else if self.lexer.slice().starts_with(">>") {
            let quote = embedding.quote;
            self.embeddings.pop();
            let opening = self.shorten(2);
            return self.string_piece(quote, opening, Kind::StringMiddle, Kind::StringEnd);
        } else if kind == Kind::Semicolon {
            return self.abandon_embedding().unwrap_or(token);
        }
        token
    }

    /// Gives up on an embedding that has run into something that it cannot contain.
    fn abandon_embedding(&mut self) -> Option<Token> {
        let embedding = self.embeddings.pop()?;
        self.embeddings.clear();
        Some(Token::fault(unclosed_embedding(embedding.span)))
    }

    /// Reads a `sprintf` code: flags, width and precision, up to the letter that ends it.
    fn format_code(&mut self) -> Token {
        let (start, rest) = (self.offset(), self.rest());
        let mut characters = rest.char_indices().skip(1);
        let mut length = 1;
        while let Some((offset, character)) = characters.next() {
            if !(character.is_ascii_alphanumeric() || "-+ #,._[]%".contains(character)) {
                break;
            }
            length = offset + 1;
            if character == '_' {
                // The padding character, which may be a backslash code such as `\ `.
                if characters
                    .next()
                    .is_some_and(|(_, padding)| padding == '\\')
                {
                    characters.next();
                }
            } else if character.is_ascii_alphabetic() || character == '%' {
                break;
            }
        }
        self.lexer.bump(length);
        let span = self.span(start, start + length);
        Token::new(Kind::Format, span, Value::Text(rest[..length].into()))
    }

    fn open_string(&mut self, kind: Kind) -> Token {
        let mut quote = Quote {
            double: self.lexer.slice().ends_with('"'),
            ..Quote::default()
        };
        if self.rest().as_bytes().starts_with(&[quote.byte(); 2]) {
            quote.triple = true;
            self.lexer.bump(2);
        }
        self.string_piece(quote, self.current_span(), Kind::StringStart, kind)
    }

    /// Reads up to a `<<`, giving the kind `unfinished`, or to the closing quote, giving `finished`.
    fn string_piece(
        &mut self,
        quote: Quote,
        opening: Span,
        unfinished: Kind,
        finished: Kind,
    ) -> Token {
        let (start, rest) = (self.offset(), self.rest());
        let Some((length, stop)) = self.end_of_piece(quote, finished != Kind::Regex) else {
            let line_end = rest.find('\n').filter(|_| self.in_directive);
            self.lexer.bump(line_end.unwrap_or(rest.len()));
            return self
                .abandon_embedding()
                .unwrap_or_else(|| Token::fault(unclosed_string(opening, quote)));
        };
        self.lexer.bump(length + stop.len());
        let text = &rest[..length];
        let mut kind = finished;
        if stop == "<<" {
            kind = unfinished;
            self.embedding_is_new = true;
            self.embeddings.push(Embedding {
                quote,
                span: self.span(start + length, self.offset()),
                open_brackets: 0,
            });
        }
        if self.damaged
            && let Some(offset) = text.find(char::REPLACEMENT_CHARACTER)
        {
            return Token::fault(invalid_byte(self.span(start + offset, start + offset + 3)));
        }
        let span = opening.to(self.span(start, self.offset()));
        Token {
            quote,
            ..Token::new(kind, span, Value::Text(text.into()))
        }
    }

    /// The length of the text ahead, and the delimiter that ends it.
    fn end_of_piece(&self, quote: Quote, may_embed: bool) -> Option<(usize, &'static str)> {
        let bytes = self.rest().as_bytes();
        let quotes_at = |at: usize| {
            bytes[at..]
                .iter()
                .take_while(|&&byte| byte == quote.byte())
                .count()
        };
        let mut at = 0;
        loop {
            let ahead = bytes.get(at..)?;
            let skipped = memchr::memchr3(quote.byte(), b'\\', b'<', ahead)?;
            if self.in_directive && ahead[..skipped].contains(&b'\n') {
                return None;
            }
            at += skipped;
            at += match bytes[at] {
                b'\\' if quote.triple => 1 + quotes_at(at + 1).max(1),
                b'\\' => 2,
                b'<' if may_embed && bytes.get(at + 1) == Some(&b'<') => return Some((at, "<<")),
                b'<' => 1,
                _ if !quote.triple => return Some((at, quote.delimiter())),
                _ => match quotes_at(at) {
                    run @ 3.. => return Some((at + run - 3, quote.delimiter())),
                    run => run,
                },
            };
        }
    }
}

impl Iterator for Scanner<'_> {
    type Item = Token;

    #[inline(always)]
    fn next(&mut self) -> Option<Token> {
        let mut token = self.scan()?;
        token.spaced = token.span.start > self.base + self.previous_end as u32;
        if token.kind != Kind::LineEnd {
            self.previous_end = self.offset();
        }
        Some(token)
    }
}

pub fn unclosed_embedding(opening: Span) -> Diagnostic {
    Diagnostic::error(opening, "this `<<` is never closed")
        .with_help("add `>>` after the expression, or write `<\\<` to show two angle brackets")
}

pub fn unclosed_string(opening: Span, quote: Quote) -> Diagnostic {
    Diagnostic::error(opening, "this string is never closed")
        .with_help(format!("end it with `{}`", quote.delimiter()))
}

fn invalid_byte(span: Span) -> Diagnostic {
    Diagnostic::error(
        span,
        "this character is not valid in the file's character set",
    )
    .with_help(
        "save the file as UTF-8, or name its character set on the first line, \
         such as `#charset \"cp1252\"` for Western European Windows text",
    )
}
