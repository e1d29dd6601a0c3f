//! The data and algorithms behind `StringComparator`, `Dictionary` and `GrammarProd`.

mod comparator;
mod grammar;
mod parse;
mod prefixes;
mod reach;
mod spelling;
#[cfg(test)]
mod tests;
mod words;

pub use comparator::{Comparator, Equivalence, Filing};
pub use grammar::{Alternative, Item, Matcher, Production};
pub use parse::{Parse, Part, parse_tokens};
pub use reach::Token;
pub use spelling::Trie;
pub use words::{Association, CHAINS, Word, Words};
