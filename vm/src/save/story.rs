//! Which story, and which build of it, a file belongs to.

use std::path::Path;
use std::sync::Arc;

use clew_image::{Image, Metadata};
use xxhash_rust::xxh3::xxh3_64;

use crate::machine::Vm;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Story {
    /// The declared title, or else `name`.
    pub title: String,
    pub is_title_declared: bool,
    pub author: Option<String>,
    /// Valid IFIDs only.
    pub ifids: Vec<String>,
    /// The image's file name without its extension.
    pub name: String,
    /// The hash of the whole file, resources and wrapper included.
    pub build: u64,
    /// From [`clew_image::hash_program`]. Format 1 files have none, and no `author`.
    pub program_hash: Option<u64>,
    /// A hash, so that a save does not reveal the story's absolute path. Format 1 files have none.
    pub path_hash: Option<u64>,
    /// Never stored.
    pub known_builds: Arc<KnownBuilds>,
}

/// What the host or the player has determined about other builds. It overrides [`Story::compare`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KnownBuilds {
    /// Versions of this story.
    pub own: Vec<Story>,
    /// Builds of other stories.
    pub foreign: Vec<Story>,
}

/// The most decisive thing that two builds have in common or differ in. When a build is compared
/// with all the known versions of a story, the greatest result decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    Unrelated,
    /// No shared IFID, and one path, but the title differs and so does the author or the IFID.
    ReplacedFile,
    /// No shared IFID, and one build's path is unknown, as in format 1.
    SameFileName,
    SamePath,
    /// No shared IFID. The authors are equal, or one is unknown, as in format 1.
    SameTitleAndAuthor,
    DifferentIfid,
    /// One build declares no title, and nothing but the IFID is shared.
    SameIfid,
    SameIfidAndFileName,
    SameIfidAndPath,
    /// One IFID under two titles: probably a copied template.
    DifferentTitle,
    SameIfidAndTitle,
    SameProgram,
}

impl Relation {
    pub fn is_same_story(self) -> bool {
        !self.is_undecided() && !matches!(self, Self::Unrelated | Self::DifferentIfid)
    }

    /// Whether the builds are separate stories until the player says otherwise.
    pub fn is_undecided(self) -> bool {
        matches!(
            self,
            Self::ReplacedFile | Self::SameIfid | Self::DifferentTitle
        )
    }
}

impl Story {
    /// `file` is the image or Blorb archive, and `path` its absolute path.
    pub fn new(file: &[u8], metadata: &Metadata, name: &str, path: Option<&Path>) -> Story {
        Story {
            title: metadata.title.as_deref().unwrap_or(name).to_owned(),
            is_title_declared: metadata.title.is_some(),
            author: metadata.author.clone(),
            ifids: metadata.ifids.clone(),
            name: name.to_owned(),
            build: xxh3_64(file),
            program_hash: clew_image::hash_program(file).ok(),
            path_hash: path.map(|path| xxh3_64(path.as_os_str().as_encoded_bytes())),
            known_builds: Arc::default(),
        }
    }

    /// For a host with no file system. `image` was read from `file`.
    pub fn identify(file: &[u8], image: &Image, name: &str) -> Story {
        Story::new(file, &Metadata::read(file, image, |_| None), name, None)
    }

    /// Whether a state saved by `other` loads in `self` without an update.
    pub fn is_same_build(&self, other: &Story) -> bool {
        // A format 1 file has only the hash of one packaging of the program.
        let is_repackaged = |story: &Story, saved: &Story| {
            let mut versions = story.known_builds.own.iter();
            versions.any(|it| it.has_same_program(story) && it.has_same_program(saved))
        };
        self.has_same_program(other) || is_repackaged(self, other) || is_repackaged(other, self)
    }

    pub fn is_same_story(&self, other: &Story) -> bool {
        self.look_up(other)
            .or_else(|| other.look_up(self))
            .unwrap_or_else(|| self.compare(other).is_same_story())
    }

    /// Records that `other` is a version of this story.
    pub fn add_version(&mut self, other: &Story) {
        let known_builds = Arc::make_mut(&mut self.known_builds);
        known_builds.own.extend_from_slice(&other.known_builds.own);
        known_builds.own.push(Story {
            known_builds: Arc::default(),
            ..other.clone()
        });
    }

    /// Compares what the two builds say of themselves. The result is symmetric.
    pub fn compare(&self, other: &Story) -> Relation {
        if self.has_same_program(other) {
            return Relation::SameProgram;
        }
        let same_title = self.compare_titles(other);
        let same_path = self.path_hash.zip(other.path_hash).map(|(a, b)| a == b);
        let same_name = self.name == other.name;
        if self.ifids.iter().any(|ifid| other.ifids.contains(ifid)) {
            return match same_title {
                Some(true) => Relation::SameIfidAndTitle,
                Some(false) => Relation::DifferentTitle,
                None if same_path == Some(true) => Relation::SameIfidAndPath,
                None if same_name => Relation::SameIfidAndFileName,
                None => Relation::SameIfid,
            };
        }
        if !self.ifids.is_empty() && !other.ifids.is_empty() {
            return Relation::DifferentIfid;
        }
        let same_author = self.is_format_1()
            || other.is_format_1()
            || self.get_author_key() == other.get_author_key();
        let has_ifid = !self.ifids.is_empty() || !other.ifids.is_empty();
        match (same_title, same_path) {
            (Some(true), _) if same_author => Relation::SameTitleAndAuthor,
            (Some(false), Some(true)) if has_ifid || !same_author => Relation::ReplacedFile,
            (_, Some(true)) => Relation::SamePath,
            (None, None) if same_name => Relation::SameFileName,
            _ => Relation::Unrelated,
        }
    }

    pub fn is_format_1(&self) -> bool {
        self.program_hash.is_none()
    }

    fn has_same_program(&self, other: &Story) -> bool {
        self.build == other.build || !self.is_format_1() && self.program_hash == other.program_hash
    }

    /// Whether `other` is a version of this story, if `known_builds` tells.
    fn look_up(&self, other: &Story) -> Option<bool> {
        let KnownBuilds { own, foreign } = &*self.known_builds;
        let is_other = |build: &Story| build.has_same_program(other);
        if is_other(self) || own.iter().any(is_other) {
            return Some(true);
        }
        if foreign.iter().any(is_other) {
            return Some(false);
        }
        // A format 1 version would match every build with its file name.
        let versions = own.iter().filter(|version| !version.is_format_1());
        let relation = versions.map(|version| version.compare(other)).max();
        relation?.is_same_story().then_some(true)
    }

    /// Whether the titles are equal. `None` if that cannot be told.
    fn compare_titles(&self, other: &Story) -> Option<bool> {
        let (own_key, other_key) = (normalize(&self.title), normalize(&other.title));
        // Format 1 cannot tell a declared title that equals the file name from no title, and has
        // only the first line of one that is continued.
        let may_be_declared = |story: &Story| story.is_title_declared || story.is_format_1();
        match (self.is_title_declared, other.is_title_declared) {
            (false, false) => None,
            _ if own_key == other_key && may_be_declared(self) && may_be_declared(other) => {
                Some(true)
            }
            _ if self.is_format_1() && other_key.starts_with(&own_key) => None,
            _ if other.is_format_1() && own_key.starts_with(&other_key) => None,
            (true, true) => Some(false),
            _ => None,
        }
    }

    /// A GameInfo byline starts with "by", and an iFiction author does not.
    fn get_author_key(&self) -> Option<String> {
        let author = self.author.as_ref()?.to_lowercase();
        Some(normalize(author.strip_prefix("by ").unwrap_or(&author)))
    }
}

/// Case and spacing do not distinguish titles or authors.
fn normalize(text: &str) -> String {
    text.split_whitespace().collect::<String>().to_lowercase()
}

impl Vm {
    /// Lets files saved by `other` load until the process ends, as those of another version do.
    pub fn accept_story(&mut self, other: &Story) {
        self.options.story.add_version(other);
    }
}
