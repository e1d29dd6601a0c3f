//! Opening and closing logs, and keeping the host's writers in step with the story's state.

use std::rc::Rc;

use super::files::permitted;
use super::with_displayed_text;
use crate::charset::Charset;
use crate::console::{LogFile, LogFormat, LogTarget, Logs};
use crate::error::{Error, Result};
use crate::host::{Appender, Place};
use crate::intrinsics::character_set::CharacterSet;
use crate::intrinsics::file::FileException;
use crate::machine::Vm;
use crate::native::Args;
use crate::value::Value;

const TRANSCRIPT_FORMAT: LogFormat = LogFormat::Text { width: 80 };

pub fn set_log_file(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    vm.forbid_in_trial("writing a file")?;
    let (file, log_type): (Option<Place>, Option<i32>) = args.parse(vm)?;
    let (handle, format) = match log_type {
        None | Some(1) => (Logs::TRANSCRIPT, TRANSCRIPT_FORMAT),
        Some(2) => (Logs::INPUT, LogFormat::Commands),
        Some(3) => (Logs::INPUT, LogFormat::Events),
        Some(_) => return Err(Error::BadArgumentValue.into()),
    };
    // The old log is finished first, in case it is the same file.
    vm.close_log(handle);
    let Some(file) = file else {
        return Ok(Value::TRUE);
    };
    let target = LogTarget {
        file,
        format,
        charset: None,
    };
    Ok(vm.create_log(handle, target)?.into())
}

pub fn create_log_console(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    vm.forbid_in_trial("writing a file")?;
    let (file, charset, width): (Place, Option<CharacterSet>, i32) = args.parse(vm)?;
    charset.as_ref().map(CharacterSet::mapping).transpose()?;
    let target = LogTarget {
        file,
        format: LogFormat::Text {
            width: width as u32,
        },
        charset: charset.map(|charset| charset.name.to_string()),
    };
    let handle = vm.globals.logs.last_handle.max(0).saturating_add(1);
    if !vm.create_log(handle, target)? {
        return Err(FileException::Creation.into());
    }
    Rc::make_mut(&mut vm.globals.logs).last_handle = handle;
    Ok(handle.into())
}

pub fn close_log_console(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let handle: i32 = args.first(vm)?;
    if handle > 0 {
        vm.close_log(handle);
    }
    Ok(Value::NIL)
}

pub fn write_to_log_console(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let handle = args.first(vm)?;
    with_displayed_text(vm, args.skip(1), |vm, text| {
        if let Some(logs) = vm.host.screen().logs() {
            logs.say(handle, text);
        }
    })
}

impl Vm {
    /// Call this before the story runs. It opens and closes the host's writers to match the
    /// story's state, and marks any jump since `suspend_logs` in the transcript.
    pub(crate) fn resume_logs(&mut self) {
        let (settings, prompt_id) = (self.globals.logs.clone(), self.timeline.current);
        let Some(logs) = self.host.screen().logs() else {
            return;
        };
        let previous_id = std::mem::replace(&mut logs.last_prompt, prompt_id);
        if logs.targets == settings.targets && (previous_id == prompt_id || !logs.has_transcript())
        {
            return;
        }
        let turn = self.latest_prompt().map_or(0, |prompt| prompt.turn);
        let prompt = self.globals.console.prompt();
        let Some(logs) = self.host.screen().logs() else {
            return;
        };
        let open_targets = logs.targets.clone();
        for (&handle, target) in &open_targets {
            match (handle, settings.targets.get(&handle) == Some(target)) {
                (Logs::TRANSCRIPT, true) if previous_id != prompt_id => {
                    logs.annotate_transcript(&format!("The game jumps to turn {turn}."), &prompt);
                }
                (_, true) => {}
                (Logs::TRANSCRIPT, false) => {
                    let note = "The game jumps to a point where this transcript is not recorded.";
                    logs.annotate_transcript(note, "");
                    logs.close_writer(handle);
                }
                (_, false) => logs.close_writer(handle),
            }
        }
        for (&handle, target) in &settings.targets {
            if open_targets.get(&handle) != Some(target) {
                self.reopen_log(handle, target);
                if let (Logs::TRANSCRIPT, Some(logs)) = (handle, self.host.screen().logs()) {
                    logs.annotate_transcript(&format!("The game resumes at turn {turn}."), &prompt);
                }
            }
        }
    }

    /// Call this when the story has reached a prompt.
    pub(crate) fn suspend_logs(&mut self) {
        if let Some(logs) = self.host.screen().logs() {
            logs.last_prompt = self.timeline.current;
        }
    }

    /// Truncates the file. Returns whether it could be opened, and throws if that is forbidden.
    fn create_log(&mut self, handle: i32, target: LogTarget) -> Result<bool> {
        let opened = self
            .files()
            .and_then(|files| files.open_log(&target.file, true));
        let Some(appender) = permitted(opened)? else {
            return Ok(false);
        };
        self.attach_writer(handle, &target, Some(appender), true);
        let settings = Rc::make_mut(&mut self.globals.logs);
        settings.targets.insert(handle, target);
        Ok(true)
    }

    /// The story cannot observe this, so it bypasses the replay log.
    fn reopen_log(&mut self, handle: i32, target: &LogTarget) {
        let opened = self.change_with_consent(|files| {
            let appender = files.open_log(&target.file, false)?;
            Ok((appender, files.get_size(&target.file)? == 0))
        });
        let (appender, is_empty) = opened.ok().unzip();
        if appender.is_none() {
            let name = match &target.file {
                Place::Path(path) => path.rsplit('/').next().unwrap_or_default(),
                Place::Special(file) => file.name(),
                Place::Temporary(_) => "a temporary file",
            };
            self.notices.push(format!(
                "Recording to {name:?} cannot continue, because the story cannot write that file."
            ));
        }
        self.attach_writer(handle, target, appender, is_empty == Some(true));
    }

    fn attach_writer(
        &mut self,
        handle: i32,
        target: &LogTarget,
        appender: Option<Appender>,
        is_empty: bool,
    ) {
        let Some(logs) = self.host.screen().logs() else {
            return;
        };
        logs.targets.insert(handle, target.clone());
        if let Some(mut append) = appender {
            let file: LogFile = match target.charset.as_deref().and_then(Charset::named) {
                Some(charset) => Box::new(move |text| append(&charset.encode(text))),
                None => Box::new(move |text| append(text.as_bytes())),
            };
            logs.open_writer(handle, target.format, file, is_empty);
        }
    }

    fn close_log(&mut self, handle: i32) {
        Rc::make_mut(&mut self.globals.logs).targets.remove(&handle);
        if let Some(logs) = self.host.screen().logs() {
            logs.close_writer(handle);
        }
    }
}
