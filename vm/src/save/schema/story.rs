//! The identity of the build that wrote a file.

use clew_image::{is_placeholder, parse_ifid};
use serde::{Deserialize, Serialize};

use crate::save::Story;

#[derive(Serialize, Deserialize)]
struct StoredStory {
    #[serde(rename = "title")]
    title: String,
    #[serde(rename = "name")]
    name: String,
    #[serde(rename = "build")]
    build: u64,
    /// Format 1 only: the first entry of the IFID list, which was not validated.
    #[serde(rename = "ifid", default, skip_serializing)]
    first_ifid: Option<String>,
    #[serde(rename = "ifids", default, skip_serializing_if = "Vec::is_empty")]
    ifids: Vec<String>,
    /// Absent in format 1.
    #[serde(rename = "titled", default)]
    is_title_declared: Option<bool>,
    #[serde(rename = "author", default, skip_serializing_if = "Option::is_none")]
    author: Option<String>,
    #[serde(rename = "program", default, skip_serializing_if = "Option::is_none")]
    program_hash: Option<u64>,
    #[serde(rename = "path", default, skip_serializing_if = "Option::is_none")]
    path_hash: Option<u64>,
}

fn encode_story(story: &Story) -> StoredStory {
    StoredStory {
        title: story.title.clone(),
        name: story.name.clone(),
        build: story.build,
        first_ifid: None,
        ifids: story.ifids.clone(),
        is_title_declared: Some(story.is_title_declared),
        author: story.author.clone(),
        program_hash: story.program_hash,
        path_hash: story.path_hash,
    }
}

fn decode_story(stored: StoredStory) -> Story {
    // Format 1 did not end a GameInfo value at a carriage return.
    let get_first_line = |text: &str| text.split(['\r', '\u{2028}']).take(1).collect::<String>();
    let mut ifids = stored.ifids;
    ifids.extend((stored.first_ifid).and_then(|ifid| parse_ifid(&get_first_line(&ifid))));
    let (title, is_title_declared) = match stored.is_title_declared {
        Some(is_declared) => (stored.title, is_declared),
        None => {
            let title = get_first_line(&stored.title);
            let is_declared = title != stored.name && !is_placeholder(&title);
            (title, is_declared)
        }
    };
    Story {
        title,
        is_title_declared,
        author: stored.author,
        ifids,
        name: stored.name,
        build: stored.build,
        program_hash: stored.program_hash,
        path_hash: stored.path_hash,
        known_builds: Default::default(),
    }
}

convert!(Story as StoredStory, encode_story, |stored| Ok(
    decode_story(stored)
));
