//! Command scripts and event scripts, which answer in the player's place.

use std::collections::VecDeque;

use clew_vm::console::{Answer, Request, ScriptMode};

pub struct Script {
    pub mode: ScriptMode,
    /// Whether the player named it. A story can write scripts of its own.
    pub trusted: bool,
    events: VecDeque<Event>,
}

#[derive(Debug, PartialEq)]
pub struct Event {
    pub answer: Answer,
    /// Whether a file that it names may be replaced without asking.
    pub overwrite: bool,
}

impl Script {
    pub fn parse(file: &[u8], mode: ScriptMode) -> Self {
        let (text, ..) = encoding_rs::UTF_8.decode(file);
        let mut lines = text.split(['\r', '\n']).peekable();
        let events = lines
            .next_if(|first| first.trim_end() == "<eventscript>")
            .is_some();
        let parse_line = if events { parse_event } else { parse_command };
        Self {
            mode: ScriptMode { events, ..mode },
            trusted: false,
            events: lines.filter_map(parse_line).collect(),
        }
    }

    /// Whether this kind of script has a say in such a request.
    pub fn covers(&self, request: &Request) -> bool {
        self.mode.events || request.is_line()
    }

    pub fn is_finished(&self) -> bool {
        self.events.is_empty()
    }

    /// The next event that answers `request`, skipping those that do not.
    pub fn next_for(&mut self, request: &Request) -> Option<Event> {
        std::iter::from_fn(|| self.events.pop_front()).find(|event| suits(&event.answer, request))
    }
}

fn parse_command(line: &str) -> Option<Event> {
    Some(Event {
        answer: Answer::Line(line.strip_prefix('>')?.to_owned()),
        overwrite: false,
    })
}

fn parse_event(line: &str) -> Option<Event> {
    let (tag, text) = line.strip_prefix('<')?.split_once('>')?;
    let mut words = tag.split_whitespace();
    Some(Event {
        answer: Answer::from_event(words.next()?, text)?,
        overwrite: words.any(|word| word.eq_ignore_ascii_case("overwrite")),
    })
}

fn suits(answer: &Answer, request: &Request) -> bool {
    match answer {
        Answer::Line(_) => request.is_line(),
        Answer::Key(_) => request.is_key(),
        Answer::Link(_) => matches!(request, Request::Event { .. }),
        Answer::Timeout(_) | Answer::NoTimeout => {
            matches!(request, Request::Event { .. } | Request::TimedLine { .. })
        }
        Answer::EndOfQuietScript => matches!(request, Request::TimedLine { .. }),
        Answer::Button(_) => matches!(request, Request::Dialog(_)),
        Answer::File(_) | Answer::Cancelled => matches!(request, Request::File(_)),
        Answer::EndOfInput => true,
        Answer::Done => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answers(text: &str, requests: &[Request]) -> Vec<Answer> {
        let mut script = Script::parse(text.as_bytes(), ScriptMode::default());
        let events = requests
            .iter()
            .filter_map(|request| script.next_for(request));
        events.map(|event| event.answer).collect()
    }

    #[test]
    fn commands_are_the_lines_that_start_with_a_prompt() {
        let lines = answers("note\r\n>look\r>\n >no\n>go east", &vec![Request::Line; 4]);
        assert_eq!(
            lines,
            ["look", "", "go east"].map(|line| Answer::Line(line.into()))
        );
    }

    #[test]
    fn events_of_other_kinds_are_skipped() {
        let script = "<eventscript>\r\n<key>a\n<line>x <y>\n>note\n<timeout>\n<key>[enter]\n<eof>";
        let expected = [
            Answer::Line("x <y>".into()),
            Answer::Key("\n".into()),
            Answer::EndOfInput,
        ];
        assert_eq!(
            answers(script, &[Request::Line, Request::Key, Request::Line]),
            expected
        );
    }
}
