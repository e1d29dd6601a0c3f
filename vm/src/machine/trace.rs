//! Telling the player where a story failed.

use std::fmt;

use super::Vm;
use crate::code::TASK;
use crate::value::FunctionId;

/// An error that ended the turn or the story.
#[derive(Clone, Debug, Default)]
pub struct Failure {
    pub message: String,
    /// Innermost first, and cut short if it is very deep.
    pub stack: Vec<Location>,
    pub interrupted: bool,
    /// The story's last handler has printed its own account of it.
    pub shown: bool,
}

/// As much as the image tells about a place in the code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub function: Option<String>,
    pub source: Option<(String, u32)>,
    /// In the code pool.
    pub offset: Option<u32>,
}

const LONGEST_TRACE: usize = 40;

impl Vm {
    pub(crate) fn failure(&self, message: String) -> Failure {
        self.failure_at(message, &self.call_chain())
    }

    /// The story's innermost functions, each with its next instruction.
    pub(crate) fn call_chain(&self) -> Vec<(FunctionId, u32)> {
        let story = self
            .activations()
            .filter(|activation| activation.frame.function != TASK);
        story
            .take(LONGEST_TRACE)
            .map(|activation| (activation.frame.function, activation.pc))
            .collect()
    }

    pub(super) fn failure_at(&self, message: String, chain: &[(FunctionId, u32)]) -> Failure {
        let locate = |&(function, pc)| {
            self.program
                .locate(function, self.program.code.offset_before(function, pc))
        };
        Failure {
            message,
            stack: chain.iter().map(locate).collect(),
            ..Failure::default()
        }
    }

    pub(super) fn interruption(&self) -> Failure {
        // A built-in that stops for the flag leaves it set.
        self.interrupt
            .store(false, std::sync::atomic::Ordering::Relaxed);
        Failure {
            interrupted: true,
            ..self.failure("interrupted".into())
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)?;
        for location in &self.stack {
            match (&location.function, &location.source) {
                (Some(function), Some((file, line))) => {
                    write!(formatter, "\n  in {function} at {file}({line})")?
                }
                (Some(function), None) => write!(formatter, "\n  in {function}")?,
                (None, Some((file, line))) => write!(formatter, "\n  at {file}({line})")?,
                (None, None) => {}
            }
        }
        Ok(())
    }
}
