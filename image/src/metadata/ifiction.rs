//! The Treaty of Babel's iFiction record, which a Blorb archive may hold.

use roxmltree::Document;

use super::Metadata;

/// Each with its parent element and the equivalent GameInfo key.
const ELEMENTS: [(&str, &str, &str); 3] = [
    ("ifid", "identification", "IFID"),
    ("title", "bibliographic", "Name"),
    ("author", "bibliographic", "Byline"),
];

pub(super) fn parse(bytes: &[u8]) -> Option<Metadata> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let document = Document::parse(text.trim_end_matches('\0')).ok()?;
    let story = (document.descendants()).find(|node| node.has_tag_name("story"))?;
    let mut metadata = Metadata::default();
    for (name, parent_name, key) in ELEMENTS {
        let parents = story.children().filter(|it| it.has_tag_name(parent_name));
        let children = parents.flat_map(|parent| parent.children());
        for element in children.filter(|child| child.has_tag_name(name)) {
            metadata.add_field(key, element.text().unwrap_or_default());
        }
    }
    Some(metadata)
}
