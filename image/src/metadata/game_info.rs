//! `GameInfo.txt`: lines of `Key: value`, where an indented line continues the previous value.

use super::Metadata;

pub(super) fn parse(bytes: &[u8]) -> Metadata {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut entries: Vec<String> = Vec::new();
    for line in text.split(['\r', '\n', '\u{2028}']) {
        match entries.last_mut() {
            _ if line.trim().is_empty() || line.starts_with('#') => {}
            Some(entry) if line.starts_with(char::is_whitespace) => entry.push_str(line),
            _ => entries.push(line.to_owned()),
        }
    }
    let mut metadata = Metadata::default();
    for (key, value) in entries.iter().filter_map(|entry| entry.split_once(':')) {
        metadata.add_field(key.trim(), value);
    }
    metadata
}
