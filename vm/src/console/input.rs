//! What a waiting story asks of the player, and what it can be told.

/// Times are in milliseconds. [`Answer::EndOfInput`] answers any request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    /// `inputLine`, which takes [`Answer::Line`].
    Line,
    /// `inputLineTimeout`, which takes a line, either kind of timeout or the end of a quiet script.
    TimedLine { timeout: Option<u32> },
    /// `inputKey`, which takes [`Answer::Key`].
    Key,
    /// `inputEvent`, which takes a key, a link or either kind of timeout.
    Event { timeout: Option<u32> },
    /// `inputDialog`, which takes [`Answer::Button`].
    Dialog(Dialog),
    /// `inputFile`, which takes [`Answer::File`] or [`Answer::Cancelled`].
    File(FileRequest),
    /// `morePrompt`, which takes [`Answer::Done`].
    More,
    /// `timeDelay`, which takes [`Answer::Done`].
    Delay(u32),
}

impl Request {
    pub fn is_line(&self) -> bool {
        matches!(self, Self::Line | Self::TimedLine { .. })
    }

    pub fn is_key(&self) -> bool {
        matches!(self, Self::Key | Self::Event { .. })
    }

    pub fn timeout(&self) -> Option<u32> {
        match *self {
            Self::TimedLine { timeout } | Self::Event { timeout } => timeout,
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Line(String),
    /// A character, or a name such as `[up]`.
    Key(String),
    /// The target of a link that was followed.
    Link(String),
    /// Time ran out, with this much of a line typed.
    Timeout(String),
    /// This player cannot wait for a limited time.
    NoTimeout,
    EndOfQuietScript,
    /// A dialog's button, counted from 1.
    Button(u32),
    /// The path of the file that the player chose.
    File(String),
    Cancelled,
    Done,
    EndOfInput,
}

/// The keys that event scripts spell by name, each with that name.
const SCRIPT_KEYS: [(&str, &str); 3] = [("\n", "[enter]"), ("\t", "[tab]"), (" ", "[space]")];

impl Answer {
    /// The tag and the text of this answer's line in an event script.
    pub fn to_event(&self) -> Option<(&'static str, String)> {
        Some(match self {
            Self::Line(text) => ("line", text.clone()),
            Self::Key(key) => {
                let named = SCRIPT_KEYS.iter().find(|(typed, _)| typed == key);
                ("key", named.map_or(&**key, |(_, name)| name).to_owned())
            }
            Self::Link(target) => ("href", target.clone()),
            Self::Timeout(text) => ("timeout", text.clone()),
            Self::NoTimeout => ("notimeout", String::new()),
            Self::EndOfQuietScript => ("endqs", String::new()),
            Self::Button(number) => ("dialog", number.to_string()),
            Self::File(path) => ("file", path.clone()),
            Self::Cancelled => ("file", String::new()),
            Self::EndOfInput => ("eof", String::new()),
            Self::Done => return None,
        })
    }

    /// The answer that a line of an event script stands for.
    pub fn from_event(tag: &str, text: &str) -> Option<Self> {
        Some(match tag.to_ascii_lowercase().as_str() {
            "line" => Self::Line(text.to_owned()),
            "key" => {
                let named = SCRIPT_KEYS.iter().find(|(_, name)| *name == text);
                Self::Key(named.map_or(text, |(typed, _)| typed).to_owned())
            }
            "href" => Self::Link(text.to_owned()),
            "timeout" => Self::Timeout(text.to_owned()),
            "notimeout" => Self::NoTimeout,
            "endqs" => Self::EndOfQuietScript,
            "dialog" => Self::Button(text.trim().parse().ok()?),
            "file" if text.is_empty() => Self::Cancelled,
            "file" => Self::File(text.to_owned()),
            "eof" => Self::EndOfInput,
            _ => return None,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dialog {
    /// Plain text, which may hold newlines.
    pub prompt: String,
    pub buttons: Vec<Button>,
    /// Counted from 1; 0 for none.
    pub default: u32,
    pub cancel: u32,
}

/// A label, in which `&` marks the letter that chooses it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Button(pub String);

impl Button {
    pub fn shortcut(&self) -> Option<char> {
        self.0.split_once('&')?.1.chars().next()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileRequest {
    /// Plain text.
    pub prompt: String,
    /// Whether the file is to be written, and not read.
    pub writing: bool,
    pub kind: FileKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    SavedGame,
    Transcript,
    Script,
    Other,
}
