//! A story's bibliographic metadata, from every location where images keep it.

mod declaration;
mod game_info;
mod ifiction;

use crate::Image;

pub const GAME_INFO_NAME: &str = "GameInfo.txt";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Metadata {
    /// The valid IFIDs, in upper case and in declaration order.
    pub ifids: Vec<String>,
    /// The first entry of the IFID list in upper case, whether or not it is valid.
    pub first_ifid_entry: Option<String>,
    pub title: Option<String>,
    pub author: Option<String>,
    pub version: Option<String>,
}

impl Metadata {
    /// `image` was read from `file`. `read_link` reads the path that a debug build has in place of
    /// its GameInfo resource.
    pub fn read(
        file: &[u8],
        image: &Image,
        read_link: impl FnOnce(&str) -> Option<Vec<u8>>,
    ) -> Self {
        let is_game_info = |name: &str| name.eq_ignore_ascii_case(GAME_INFO_NAME);
        let bundled = image.resources.iter().rfind(|it| is_game_info(&it.name));
        let mut metadata = bundled.map_or_default(|resource| game_info::parse(&resource.data));
        if metadata.ifids.is_empty() || metadata.title.is_none() {
            metadata.fill_from(declaration::find(image));
        }
        let link = (image.resource_links.iter()).find(|link| is_game_info(&link.name));
        if let Some(linked) = link.and_then(|link| read_link(&link.path)) {
            // Any story in the same directory may have written the file last.
            let linked = game_info::parse(&linked);
            if metadata.title.is_none() || metadata.title == linked.title {
                metadata.fill_from(linked);
            }
        }
        if metadata.ifids.is_empty() {
            metadata.ifids.extend(declaration::find_marked_ifid(image));
        }
        if let Some(wrapper) = crate::blorb::find_ifiction(file).and_then(ifiction::parse) {
            metadata.add_ifids(wrapper.ifids.iter().cloned());
            metadata.fill_from(wrapper);
        }
        metadata
    }

    /// Takes a value by its GameInfo `key`. The first value wins, except that IFIDs accumulate.
    fn add_field(&mut self, key: &str, value: &str) {
        let field = match &*key.to_ascii_lowercase() {
            "ifid" => {
                if self.first_ifid_entry.is_none() && !value.trim().is_empty() {
                    self.first_ifid_entry =
                        value.split(',').next().map(|it| it.trim().to_uppercase());
                }
                return self.add_ifids(value.split(',').filter_map(parse_ifid));
            }
            "name" => &mut self.title,
            "byline" => &mut self.author,
            "version" => &mut self.version,
            _ => return,
        };
        // A quoted space, `\ `, is a control character.
        let words = value.split(|c: char| c.is_whitespace() || c.is_control());
        let text = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
        if field.is_none() && !is_placeholder(&text) {
            *field = Some(text);
        }
    }

    fn add_ifids(&mut self, ifids: impl Iterator<Item = String>) {
        for ifid in ifids {
            if self.ifids.len() < MAX_IFID_COUNT && !self.ifids.contains(&ifid) {
                self.ifids.push(ifid);
            }
        }
    }

    fn fill_from(&mut self, other: Self) {
        if self.ifids.is_empty() {
            self.ifids = other.ifids;
        }
        self.title = self.title.take().or(other.title);
        self.author = self.author.take().or(other.author);
        self.version = self.version.take().or(other.version);
    }
}

/// Every save repeats the list. A real one has an IFID for each release that predates IFIDs.
const MAX_IFID_COUNT: usize = 256;

/// The Treaty of Babel's form: 8 to 63 digits, capital letters and hyphens. Lower case is
/// converted, since TADS tools generate it.
pub fn parse_ifid(text: &str) -> Option<String> {
    let text = text.trim();
    let is_valid = (8..=63).contains(&text.len()) && text.bytes().all(is_ifid_byte);
    is_valid.then(|| text.to_ascii_uppercase())
}

fn is_ifid_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-'
}

/// Whether `text` is empty, a template variable such as `$TITLE$`, or the world library's default
/// title. Unrelated stories have those in common.
pub fn is_placeholder(text: &str) -> bool {
    let variable = text
        .strip_prefix('$')
        .and_then(|rest| rest.strip_suffix('$'));
    matches!(text, "" | "Untitled")
        || variable.is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_uppercase()))
}
