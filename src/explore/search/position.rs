//! A prompt that play has reached, in terms that any thread can use.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use super::command::Command;
use super::facts::State;
use super::novelty::Circumstances;
use crate::explore::guide::ThingId;

/// A room's object, or a hash of whatever stands for a place in a story without rooms.
pub type Place = u64;

#[derive(Clone)]
pub struct Position {
    pub trail: Arc<Trail>,
    pub scene: Arc<Scene>,
    pub state: State,
    pub circumstances: Arc<Circumstances>,
    /// Of the circumstances, and of the question if one has been asked.
    pub signature: u64,
    /// What the story said last.
    pub text: Arc<str>,
    /// Whether the story has ended and offers only to start again.
    pub is_over: bool,
}

#[derive(Default, PartialEq)]
pub struct Scene {
    pub place: Place,
    pub at_hand: Vec<ThingId>,
    pub carried: Vec<ThingId>,
    /// Tells the prompt for commands from those that ask something else.
    pub prompt: u64,
    pub buttons: Vec<String>,
}

/// The lines that lead to a position, last first.
pub struct Trail {
    pub id: u64,
    pub earlier: Option<Arc<Trail>>,
    pub line: String,
    pub length: usize,
    /// Set if the line did more than move the player or pass the time.
    pub deed: OnceLock<Deed>,
    /// Whatever is typed here ends the story.
    pub is_doomed: AtomicBool,
}

#[derive(Clone)]
pub struct Deed {
    pub command: Command,
    pub place: Place,
    pub progress: f32,
}

impl Trail {
    pub fn start() -> Arc<Self> {
        Arc::new(Self {
            id: 0,
            earlier: None,
            line: String::new(),
            length: 0,
            deed: OnceLock::new(),
            is_doomed: AtomicBool::new(false),
        })
    }

    pub fn then(self: &Arc<Self>, id: u64, line: String) -> Arc<Self> {
        Arc::new(Self {
            id,
            earlier: Some(self.clone()),
            line,
            length: self.length + 1,
            deed: OnceLock::new(),
            is_doomed: AtomicBool::new(false),
        })
    }

    /// This and each shorter trail, down to the start.
    pub fn back(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |trail| trail.earlier.as_deref())
    }

    pub fn lines(&self) -> Vec<String> {
        let steps = self.back().take(self.length);
        let mut lines: Vec<_> = steps.map(|trail| trail.line.clone()).collect();
        lines.reverse();
        lines
    }
}

impl Drop for Trail {
    /// Unlinks a long chain in a loop, where the derived drop would recurse.
    fn drop(&mut self) {
        let mut earlier = self.earlier.take();
        while let Some(mut trail) = earlier.and_then(Arc::into_inner) {
            earlier = trail.earlier.take();
        }
    }
}
