use std::fmt;

pub(crate) type Result<T> = std::result::Result<T, ImageError>;

/// Why an image could not be read or written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ImageError {
    NotAnImage,
    Tads2Game,
    SavedGame,
    /// A Blorb archive that holds no TADS 3 story.
    ForeignBlorb,
    /// A resource file, such as `story.3r0`, which holds no program.
    ResourcesOnly,
    UnsupportedVersion(u16),
    /// The file ends before its end marker.
    Truncated,
    UnknownMandatoryBlock(String),
    /// Something in the file contradicts the format; the text says what.
    Damaged(String),
    /// A count or length does not fit the field that the format gives it.
    TooLarge {
        what: &'static str,
        size: usize,
        limit: usize,
    },
}

impl ImageError {
    pub(crate) fn damaged(cause: impl Into<String>) -> Self {
        Self::Damaged(cause.into())
    }

    /// Says where damage was found.
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        match self {
            Self::Damaged(cause) => Self::Damaged(format!("{cause}, in {place}")),
            other => other,
        }
    }
}

impl fmt::Display for ImageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAnImage => write!(f, "this is not a TADS 3 story file (a .t3 image)"),
            Self::Tads2Game => write!(
                f,
                "this is a TADS 2 game, which needs a TADS 2 interpreter; Clew plays TADS 3"
            ),
            Self::SavedGame => write!(f, "this is a saved game, not a story file"),
            Self::ForeignBlorb => write!(f, "this Blorb archive holds no TADS 3 story"),
            Self::ResourcesOnly => write!(
                f,
                "this file holds only a story's resources, not the story itself"
            ),
            Self::UnsupportedVersion(version) => write!(
                f,
                "the story file has format version {version}, and Clew reads versions 1 and 2"
            ),
            Self::Truncated => write!(f, "the story file is cut short; copy or download it again"),
            Self::UnknownMandatoryBlock(id) => write!(
                f,
                "the story file needs a block of type {id:?}, which Clew does not know"
            ),
            Self::Damaged(cause) => write!(f, "the story file is damaged: {cause}"),
            Self::TooLarge { what, size, limit } => write!(
                f,
                "too large for a story file: {what} is {size}, and the limit is {limit}"
            ),
        }
    }
}

impl std::error::Error for ImageError {}
