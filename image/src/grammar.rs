//! The rules of a grammar production.

use crate::bytes::{Reader, Writer};
use crate::error::Result;
use crate::{ImageError, ObjectId, PropertyId};

/// One way to match a production, with groups and `|` already multiplied out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GrammarAlternative {
    pub score: i16,
    pub badness: i16,
    pub match_class: ObjectId,
    pub items: Vec<GrammarItem>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GrammarItem {
    /// The property after `->`, or zero.
    pub target: PropertyId,
    pub matcher: GrammarMatcher,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GrammarMatcher {
    Production(ObjectId),
    PartOfSpeech(PropertyId),
    Literal(String),
    /// An `enum token` value.
    TokenType(u32),
    Star,
    /// `<noun adjective>`
    AnyPartOfSpeech(Vec<PropertyId>),
}

pub(crate) fn read_alternative(reader: &mut Reader) -> Result<GrammarAlternative> {
    Ok(GrammarAlternative {
        score: reader.i16()?,
        badness: reader.i16()?,
        match_class: reader.u32()?,
        items: reader.list16(read_item)?,
    })
}

fn read_item(reader: &mut Reader) -> Result<GrammarItem> {
    let target = reader.u16()?;
    let matcher = match reader.u8()? {
        1 => GrammarMatcher::Production(reader.u32()?),
        2 => GrammarMatcher::PartOfSpeech(reader.u16()?),
        3 => GrammarMatcher::Literal(reader.text16()?),
        4 => GrammarMatcher::TokenType(reader.u32()?),
        5 => GrammarMatcher::Star,
        6 => GrammarMatcher::AnyPartOfSpeech(reader.list16(Reader::u16)?),
        kind => {
            return Err(ImageError::damaged(format!(
                "a grammar item has the unknown kind {kind}"
            )));
        }
    };
    Ok(GrammarItem { target, matcher })
}

pub(crate) fn write_alternative<'w>(
    out: &'w mut Writer,
    rule: &GrammarAlternative,
) -> &'w mut Writer {
    out.i16(rule.score).i16(rule.badness).u32(rule.match_class);
    out.list(2, &rule.items, "the length of a grammar rule", write_item)
}

fn write_item<'w>(out: &'w mut Writer, item: &GrammarItem) -> &'w mut Writer {
    out.u16(item.target);
    match &item.matcher {
        GrammarMatcher::Production(id) => out.u8(1).u32(*id),
        GrammarMatcher::PartOfSpeech(id) => out.u8(2).u16(*id),
        GrammarMatcher::Literal(word) => {
            out.u8(3)
                .counted(2, word, "the length of a word in a grammar rule")
        }
        GrammarMatcher::TokenType(id) => out.u8(4).u32(*id),
        GrammarMatcher::Star => out.u8(5),
        GrammarMatcher::AnyPartOfSpeech(ids) => {
            out.u8(6)
                .list(2, ids, "the number of parts of speech", |out, id| {
                    out.u16(*id)
                })
        }
    }
}
