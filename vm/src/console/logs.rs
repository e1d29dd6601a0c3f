//! The story's log files: its transcript, its record of input and its log consoles.

use std::collections::BTreeMap;

use super::formatter::Formatter;
use super::{Answer, Layout, Piece, Sink, Style};
use crate::history::PromptId;
use crate::host::Place;

/// Appends text to a file, which closes when this is dropped.
pub type LogFile = Box<dyn FnMut(&str)>;

/// The logs that the story has open. Part of every checkpoint.
#[derive(Clone, Default, PartialEq)]
pub struct LogSettings {
    /// By handle.
    pub targets: BTreeMap<i32, LogTarget>,
    /// The handle of the latest log console.
    pub last_handle: i32,
}

#[derive(Clone, PartialEq)]
pub struct LogTarget {
    pub file: Place,
    pub format: LogFormat,
    /// The name of a character set. The default is UTF-8.
    pub charset: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LogFormat {
    /// `width` counts the line's end, as a screen's does.
    Text {
        width: u32,
    },
    Commands,
    Events,
}

/// The writers of the open logs. The host keeps them, and the machine makes them match its
/// [`LogSettings`].
#[derive(Default)]
pub struct Logs {
    input: Option<InputLog>,
    /// The transcript and the log consoles, by handle.
    texts: BTreeMap<i32, TextLog>,
    /// What the writers were opened for. A target that failed to open has no writer.
    pub(crate) targets: BTreeMap<i32, LogTarget>,
    /// The latest prompt when the story last waited.
    pub(crate) last_prompt: Option<PromptId>,
}

struct TextLog {
    formatter: Formatter,
    layout: Layout<String>,
    file: LogFile,
}

struct InputLog {
    /// Whether it is an event script, and not a command script.
    events: bool,
    file: LogFile,
}

impl Logs {
    /// The handle that stands for the transcript.
    pub const TRANSCRIPT: i32 = -1;

    /// The handle that stands for the record of input. The story cannot use it.
    pub const INPUT: i32 = -2;

    pub fn has_transcript(&self) -> bool {
        self.texts.contains_key(&Self::TRANSCRIPT)
    }

    /// `is_empty` says that the file still needs its header.
    pub fn open_writer(
        &mut self,
        handle: i32,
        format: LogFormat,
        mut file: LogFile,
        is_empty: bool,
    ) {
        if let LogFormat::Text { width } = format {
            let log = TextLog::new(file, (width as usize).saturating_sub(1));
            self.texts.insert(handle, log);
            return;
        }
        let events = format == LogFormat::Events;
        if events && is_empty {
            file("<eventscript>\n");
        }
        self.input = Some(InputLog { events, file });
    }

    pub(crate) fn close_writer(&mut self, handle: i32) {
        self.targets.remove(&handle);
        self.texts.remove(&handle);
        self.input.take_if(|_| handle == Self::INPUT);
    }

    /// Adds `note` to the transcript as a paragraph, followed by the story's `prompt`.
    pub(crate) fn annotate_transcript(&mut self, note: &str, prompt: &str) {
        if let Some(log) = self.texts.get_mut(&Self::TRANSCRIPT) {
            // An earlier process may have left the last line of the file unfinished.
            log.layout.flush_for_input();
            log.layout.page.extend(["\n[", note, "]\n\n"]);
            log.layout.restart_line();
            log.layout.put_literal(prompt, Style::default());
            log.write_out();
        }
    }

    /// Does nothing if the handle is stale.
    pub fn say(&mut self, handle: i32, text: &str) {
        if let Some(log) = self.texts.get_mut(&handle) {
            log.formatter.write(text, &mut |piece, audience| {
                if audience.log {
                    log.layout.put(piece);
                }
            });
            log.write_out();
        }
    }

    pub(super) fn transcribe(&mut self, piece: &Piece<'_>) {
        if let Some(log) = self.texts.get_mut(&Self::TRANSCRIPT) {
            log.layout.put(piece);
            log.write_out();
        }
    }

    pub(super) fn record(&mut self, answer: &Answer) {
        if let (Answer::Line(line), Some(log)) = (answer, self.texts.get_mut(&Self::TRANSCRIPT)) {
            log.layout.flush_for_input();
            log.layout.page.extend([line, "\n"]);
            log.layout.restart_line();
            log.write_out();
        }
        if let Some((tag, text)) = answer.to_event() {
            self.record_event(tag, &text);
        }
    }

    /// Adds a line to the record of input, if that kind of record holds such events.
    pub fn record_event(&mut self, tag: &str, text: &str) {
        match &mut self.input {
            Some(log) if log.events => (log.file)(&format!("<{tag}>{text}\n")),
            Some(log) if tag == "line" => (log.file)(&format!(">{text}\n")),
            _ => {}
        }
    }
}

impl TextLog {
    fn new(file: LogFile, width: usize) -> Self {
        Self {
            formatter: Formatter::default(),
            layout: Layout::plain(String::new(), width),
            file,
        }
    }

    fn write_out(&mut self) {
        if !self.layout.page.is_empty() {
            (self.file)(&self.layout.page);
            self.layout.page.clear();
        }
    }
}

impl Drop for TextLog {
    fn drop(&mut self) {
        self.layout.flush();
        self.write_out();
    }
}
