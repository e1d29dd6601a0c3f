//! The screen as a story sees it: a frontend, with the scripts and logs in front of it.

use std::time::Duration;

use clew_vm::console::{
    Answer, Button, Console, Dialog, Features, FileRequest, Logs, Piece, Request, Screen,
    ScriptMode, Sink, Style,
};

use super::frontend::Frontend;
use super::script::{Event, Script};

/// Stops a script that replays itself.
const DEEPEST_SCRIPT: usize = 64;

pub struct Stage {
    pub frontend: Box<dyn Frontend>,
    /// The innermost is last.
    scripts: Vec<Script>,
    logs: Logs,
    /// Whether the latest answer came from a script event that is marked `overwrite`.
    pub is_overwrite_approved: bool,
}

impl Stage {
    pub fn new(frontend: Box<dyn Frontend>) -> Self {
        Self {
            frontend,
            scripts: Vec::new(),
            logs: Logs::default(),
            is_overwrite_approved: false,
        }
    }

    /// Starts a script that the player has named, and says whether there is any input in it.
    pub fn replay(&mut self, file: &[u8]) -> bool {
        let mode = ScriptMode {
            nonstop: true,
            ..ScriptMode::default()
        };
        let mut script = Script::parse(file, mode);
        script.trusted = true;
        let has_input = !script.is_finished();
        self.scripts.push(script);
        has_input
    }

    /// Whether the latest answer was the player's, and not from a script that the story started.
    pub fn speaks_for_player(&self) -> bool {
        self.scripts.last().is_none_or(|script| script.trusted)
    }

    /// Whether a person is answering, and no script.
    pub fn is_live(&self) -> bool {
        self.frontend.is_interactive() && self.scripts.iter().all(Script::is_finished)
    }

    pub fn is_playing_events(&self) -> bool {
        self.script_mode().is_some_and(|mode| mode.events)
    }

    /// Gets the reply to one of the player's own questions.
    pub fn read_reply(&mut self, console: &Console) -> Option<String> {
        match self.ask_script(&Request::Line, console) {
            Some(Answer::Line(line)) => Some(line),
            Some(_) => None,
            None => self.frontend.read_reply(console),
        }
    }

    /// Gets an answer from the script, or else from the player.
    pub fn ask(&mut self, request: &Request, console: &Console) -> Answer {
        self.is_overwrite_approved = false;
        let scripted = !self.scripts.is_empty();
        match *request {
            Request::More | Request::Delay(_) if scripted => return Answer::Done,
            Request::More | Request::Delay(_) => {}
            _ => {
                if let Some(answer) = self.ask_script(request, console) {
                    return answer;
                }
            }
        }
        let timeout = request.timeout().map(milliseconds);
        match request {
            Request::Line | Request::TimedLine { .. } => self.frontend.read_line(console, timeout),
            Request::Key | Request::Event { .. } => self.read_key(console, timeout),
            Request::Dialog(dialog) => {
                choose(dialog, self, |stage| stage.ask(&Request::Line, console))
            }
            Request::File(file) => self.ask_for_file(file, console),
            Request::More => {
                self.frontend.pause(console);
                Answer::Done
            }
            Request::Delay(time) => {
                self.frontend.delay(console, milliseconds(*time));
                Answer::Done
            }
        }
    }

    fn ask_script(&mut self, request: &Request, console: &Console) -> Option<Answer> {
        while let Some(script) = self
            .scripts
            .last_mut()
            .filter(|script| script.covers(request))
        {
            let mode = script.mode;
            let Some(Event { answer, overwrite }) = script.next_for(request) else {
                self.scripts.pop();
                if mode.quiet && matches!(request, Request::TimedLine { .. }) {
                    return Some(Answer::EndOfQuietScript);
                }
                continue;
            };
            self.frontend.catch_up(console, !mode.nonstop);
            if let Answer::Line(text) | Answer::Timeout(text) = &answer
                && request.is_line()
                && !mode.quiet
            {
                self.frontend.echo(text);
            }
            self.is_overwrite_approved = overwrite && matches!(answer, Answer::File(_));
            return Some(answer);
        }
        None
    }

    fn read_key(&mut self, console: &Console, timeout: Option<Duration>) -> Answer {
        let answer = self.frontend.read_key(console, timeout);
        // A command script has no keys, and must get past "press any key" with nobody there.
        let commands_remain = self.scripts.iter().any(|script| !script.is_finished());
        match answer {
            Answer::EndOfInput if commands_remain && !self.frontend.is_interactive() => {
                match timeout {
                    Some(_) => Answer::Timeout(String::new()),
                    None => Answer::Key(" ".to_owned()),
                }
            }
            _ => answer,
        }
    }

    fn ask_for_file(&mut self, file: &FileRequest, console: &Console) -> Answer {
        self.put_literal(&format!("{} >", file.prompt), Style::default());
        match self.ask(&Request::Line, console) {
            Answer::Line(name) if !name.trim().is_empty() => Answer::File(name.trim().to_owned()),
            _ => Answer::Cancelled,
        }
    }

    /// Asks the person at the keyboard, and never a script. The default is no.
    pub fn confirm_in_person(&mut self, question: String, console: &Console) -> bool {
        let dialog = Dialog {
            prompt: question,
            buttons: ["&Yes", "&No"].map(|label| Button(label.to_owned())).into(),
            default: 2,
            cancel: 2,
        };
        choose(&dialog, &mut *self.frontend, |frontend| {
            frontend.read_line(console, None)
        }) == Answer::Button(1)
    }
}

/// Puts a dialog as a line of text, until the reply names a button or is a player command.
fn choose<S: Sink + ?Sized>(
    dialog: &Dialog,
    sink: &mut S,
    mut read_line: impl FnMut(&mut S) -> Answer,
) -> Answer {
    let shown = |button: &Button| match (button.0.split_once('&'), button.shortcut()) {
        (Some((before, after)), Some(letter)) => {
            format!("{before}({letter}){}", &after[letter.len_utf8()..])
        }
        _ => button.0.clone(),
    };
    let labels: Vec<_> = dialog.buttons.iter().map(shown).collect();
    loop {
        sink.put(&Piece::EndLine);
        sink.put_literal(
            &format!("{} {} >", dialog.prompt, labels.join("/")),
            Style::default(),
        );
        let Answer::Line(reply) = read_line(sink) else {
            return Answer::EndOfInput;
        };
        if reply.starts_with('/') && !reply.starts_with("//") {
            return Answer::Line(reply);
        }
        let reply = reply.trim().to_lowercase();
        let is_shortcut = |button: &Button| {
            button
                .shortcut()
                .is_some_and(|letter| letter.to_lowercase().eq(reply.chars()))
        };
        let starts_label = |button: &Button| {
            !reply.is_empty() && button.0.replace('&', "").to_lowercase().starts_with(&reply)
        };
        let buttons = || dialog.buttons.iter();
        if let Some(index) = buttons()
            .position(is_shortcut)
            .or(buttons().position(starts_label))
        {
            return Answer::Button(index as u32 + 1);
        }
    }
}

fn milliseconds(count: u32) -> Duration {
    Duration::from_millis(count.into())
}

impl Sink for Stage {
    fn put(&mut self, piece: &Piece<'_>) {
        if !self.script_mode().is_some_and(|mode| mode.quiet) {
            self.frontend.put(piece);
        }
    }
}

impl Screen for Stage {
    fn features(&self) -> Features {
        self.frontend.features()
    }

    fn flush(&mut self) {
        self.frontend.flush();
    }

    fn cancel_line(&mut self, forget: bool) {
        self.frontend.cancel_line(forget);
    }

    fn logs(&mut self) -> Option<&mut Logs> {
        Some(&mut self.logs)
    }

    fn start_script(&mut self, file: &[u8], mode: ScriptMode) -> bool {
        let outer = self.script_mode().unwrap_or_default();
        let mode = ScriptMode {
            quiet: mode.quiet || outer.quiet,
            nonstop: mode.nonstop || outer.nonstop,
            ..mode
        };
        let allowed = self.scripts.len() < DEEPEST_SCRIPT;
        if allowed {
            self.scripts.push(Script::parse(file, mode));
        }
        allowed
    }

    fn stop_script(&mut self) {
        self.scripts.pop();
    }

    fn script_mode(&self) -> Option<ScriptMode> {
        self.scripts.last().map(|script| script.mode)
    }
}
