//! The syntax of tags.

/// Finds the `>` that ends a tag, which may arrive in several strings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct TagScanner {
    pub(crate) quote: Option<u8>,
    /// A quotation mark opens a string only at the start of a word or a value.
    pub(crate) at_value: bool,
}

impl TagScanner {
    pub fn find_end(&mut self, text: &str) -> Option<usize> {
        text.bytes().position(|byte| {
            match (self.quote, byte) {
                (Some(quote), _) if byte == quote => self.quote = None,
                (Some(_), _) => {}
                (None, b'>') => return true,
                (None, b'"' | b'\'') if self.at_value => self.quote = Some(byte),
                (None, _) => self.at_value = byte == b'=' || byte.is_ascii_whitespace(),
            }
            false
        })
    }
}

/// What stands between `<` and `>`.
pub(super) struct Tag<'a> {
    name: [u8; 12],
    name_length: usize,
    pub closing: bool,
    attributes: &'a str,
}

impl<'a> Tag<'a> {
    pub fn parse(source: &'a str) -> Self {
        let opening = source.strip_prefix('/');
        let body = opening.unwrap_or(source);
        let end = body.bytes().position(|byte| byte.is_ascii_whitespace());
        let (written, attributes) = body.split_at(end.unwrap_or(body.len()));
        let mut name = [0; 12];
        for (kept, byte) in name.iter_mut().zip(written.bytes()) {
            *kept = byte.to_ascii_lowercase();
        }
        Self {
            name,
            name_length: written.len().min(name.len()),
            closing: opening.is_some(),
            attributes,
        }
    }

    /// In lower case, and cut short if it is longer than any known name.
    pub fn name(&self) -> &[u8] {
        &self.name[..self.name_length]
    }

    /// The value of an attribute, which is empty if it stands alone.
    pub fn attribute(&self, wanted: &str) -> Option<&'a str> {
        let mut rest = self.attributes.trim_start();
        while !rest.is_empty() {
            let (name, after) = split_before(rest, |c| c == '=' || c.is_whitespace());
            let (value, after) = match after.trim_start().strip_prefix('=') {
                Some(assigned) => split_value(assigned.trim_start()),
                None => ("", after),
            };
            if name.eq_ignore_ascii_case(wanted) {
                return Some(value);
            }
            rest = after.trim_start();
        }
        None
    }

    /// An attribute that counts lines or columns, within what a screen could use.
    pub fn count(&self, name: &str) -> Option<u16> {
        let (digits, _) = split_before(self.attribute(name)?, |c| !c.is_ascii_digit());
        Some(digits.parse::<u64>().ok()?.min(1000) as u16)
    }
}

fn split_value(text: &str) -> (&str, &str) {
    match text.chars().next() {
        Some(quote @ ('"' | '\'')) => text[1..].split_once(quote).unwrap_or((&text[1..], "")),
        _ => split_before(text, char::is_whitespace),
    }
}

fn split_before(text: &str, stop: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(stop).unwrap_or(text.len()))
}
