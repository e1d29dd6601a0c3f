//! The bibliographic record of a story that uses the world library.
//!
//! adv3 and adv3Lite write `GameInfo.txt` at preinit, for the project file to bundle. A world story
//! needs no project file, so the build reads the same facts from its `story` object.

use clew_image::{DataHolder, GAME_INFO_NAME, Image, Resource};

use crate::output::without_markup;

/// Each with the export that names its property, and the words that go before its value.
const FIELDS: [(&str, &str, &str); 3] = [
    ("IFID", "World.ifid", ""),
    ("Name", "World.title", ""),
    ("Byline", "World.byline", "by "),
];

/// Does nothing if the project bundles a record of its own.
pub fn add(image: &mut Image) {
    let Some(DataHolder::Object(story)) = image.export("World.story") else {
        return;
    };
    let is_card = |resource: &Resource| resource.name.eq_ignore_ascii_case(GAME_INFO_NAME);
    if image.resources.iter().any(is_card) {
        return;
    }
    let line = |(field, export, lead)| {
        let DataHolder::Property(property) = image.export(export)? else {
            return None;
        };
        let text = without_markup(&image.get_string_property(story, property)?);
        Some(format!("{field}: {lead}{text}\n"))
    };
    let card: String = FIELDS.into_iter().filter_map(line).collect();
    image.resources.push(Resource {
        name: GAME_INFO_NAME.to_owned(),
        data: card.into_bytes(),
    });
}
