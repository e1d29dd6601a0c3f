//! A transcript: the story's text, with each typed line on a line of its own after a `>`.

use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

use unicode_normalization::UnicodeNormalization;

/// How many unchanged words a difference shows on each side.
const CONTEXT_WORDS: usize = 8;

const WIDTH: usize = 72;

pub struct Transcript {
    /// The first is the opening, which has no command.
    turns: Vec<Turn>,
}

#[derive(Default)]
struct Turn {
    line_number: usize,
    command: Option<String>,
    text: String,
}

impl Transcript {
    /// Refuses what it cannot decode, since blessing would write the damage back.
    pub fn read(path: &Path) -> io::Result<Self> {
        match encoding_rs::UTF_8.decode(&fs::read(path)?) {
            (text, _, false) => Ok(Self::parse(&text)),
            _ => Err(io::Error::other("it is not UTF-8; save it as that")),
        }
    }

    fn parse(file: &str) -> Self {
        let mut turns = vec![Turn {
            line_number: 1,
            ..Turn::default()
        }];
        // A bare `>` at the very end is the prompt at which play stopped.
        let file = file.trim_end();
        let lines = file
            .strip_suffix("\n>")
            .unwrap_or(file)
            .replace("\r\n", "\n");
        for (index, line) in lines.split(['\n', '\r']).enumerate() {
            if let Some(command) = line.strip_prefix('>') {
                turns.push(Turn {
                    line_number: index + 1,
                    command: Some(command.trim().to_owned()),
                    text: String::new(),
                });
            } else if let Some(turn) = turns.last_mut() {
                turn.text.extend([line, "\n"]);
            }
        }
        Self { turns }
    }

    /// With no text yet.
    pub fn of(commands: &[String]) -> Self {
        let commands = commands.iter().cloned().map(Some);
        let turns = [None].into_iter().chain(commands).map(|command| Turn {
            command,
            ..Turn::default()
        });
        Self {
            turns: turns.collect(),
        }
    }

    pub fn has_text(&self) -> bool {
        self.turns.iter().any(|turn| !turn.text.trim().is_empty())
    }

    pub fn commands(&self) -> Vec<String> {
        let turns = self.turns.iter();
        turns.filter_map(|turn| turn.command.clone()).collect()
    }

    /// The line number of the first command that the story ended without reading.
    pub fn first_unplayed(&self, replies: &[String]) -> Option<usize> {
        self.turns.get(replies.len()).map(|turn| turn.line_number)
    }

    /// A report on each turn whose words differ, starting with its line number.
    pub fn differences(&self, replies: &[String]) -> Vec<String> {
        let pairs = self.turns.iter().zip(replies);
        pairs
            .filter_map(|(turn, reply)| turn.difference(reply))
            .collect()
    }

    /// The file with these replies in place of its own.
    pub fn rewritten(&self, replies: &[String]) -> String {
        let mut file = String::new();
        for (turn, reply) in self.turns.iter().zip(replies) {
            file.extend(turn.command.iter().map(|command| format!(">{command}\n")));
            file += reply;
        }
        format!("{}\n", file.trim_end())
    }
}

impl Turn {
    fn difference(&self, reply: &str) -> Option<String> {
        // Some editors store an accent apart from its letter.
        let (text, reply): (String, String) = (self.text.nfc().collect(), reply.nfc().collect());
        let expected: Vec<_> = text.split_whitespace().collect();
        let actual: Vec<_> = reply.split_whitespace().collect();
        if expected == actual {
            return None;
        }
        let same_start = shared(expected.iter(), actual.iter());
        let same_end = shared(
            expected[same_start..].iter().rev(),
            actual[same_start..].iter().rev(),
        );
        let mut report = match &self.command {
            Some(command) => format!("{}: >{command}\n", self.line_number),
            None => format!("{}: the opening\n", self.line_number),
        };
        let after = &expected[expected.len() - same_end..];
        let parts = [
            (
                ' ',
                &expected[same_start.saturating_sub(CONTEXT_WORDS)..same_start],
            ),
            ('-', &expected[same_start..expected.len() - same_end]),
            ('+', &actual[same_start..actual.len() - same_end]),
            (' ', &after[..same_end.min(CONTEXT_WORDS)]),
        ];
        for (mark, words) in parts {
            for line in wrapped(words) {
                let _ = writeln!(report, "  {mark} {line}");
            }
        }
        Some(report)
    }
}

fn shared<T: PartialEq>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

fn wrapped(words: &[&str]) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => line.extend([" ", word]),
            _ => lines.push((*word).to_owned()),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn differences(file: &str, replies: &[&str]) -> Vec<String> {
        let replies: Vec<_> = replies.iter().map(|&reply| reply.to_owned()).collect();
        Transcript::parse(file).differences(&replies)
    }

    #[test]
    fn wrapping_line_ends_and_a_last_prompt_make_no_difference() {
        let file = "Hello\r\nthere.\r\n\r\n> look \r\nA  room.\r\n>";
        assert_eq!(Transcript::parse(file).commands(), ["look"]);
        assert!(differences(file, &["Hello there.", "A\nroom."]).is_empty());
    }

    #[test]
    fn an_accent_may_be_stored_apart_from_its_letter() {
        assert!(differences("cafe\u{301}", &["café"]).is_empty());
        assert_eq!(differences("cafe", &["café"]).len(), 1);
    }

    #[test]
    fn a_difference_shows_the_changed_words_in_their_context() {
        assert_eq!(
            differences("Hi.\n>look\nA big red room.", &["Hi.", "A big blue room."]),
            ["2: >look\n    A big\n  - red\n  + blue\n    room.\n"]
        );
    }
}
