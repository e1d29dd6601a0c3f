//! Which stretches of the image's code have run. History does not take this back.

use std::ops::Range;

/// A stretch ends at each branch and each call, so all of it runs once it is entered.
#[derive(Default)]
pub struct Coverage {
    /// Code pool offsets.
    stretches: Vec<Range<u32>>,
    has_run: Vec<bool>,
    fresh: Vec<Range<u32>>,
}

impl Coverage {
    /// Starts a stretch, and gives its number.
    pub fn begin(&mut self, offset: u32) -> u32 {
        self.stretches.push(offset..offset);
        self.has_run.push(false);
        self.stretches.len() as u32 - 1
    }

    pub fn extend_to(&mut self, offset: u32) {
        if let Some(stretch) = self.stretches.last_mut() {
            stretch.end = offset;
        }
    }

    #[inline]
    pub fn reach(&mut self, number: u32) {
        if !std::mem::replace(&mut self.has_run[number as usize], true) {
            self.fresh.push(self.stretches[number as usize].clone());
        }
    }

    pub fn forget(&mut self) {
        self.has_run.fill(false);
        self.fresh.clear();
    }

    pub fn take_fresh(&mut self) -> Vec<Range<u32>> {
        std::mem::take(&mut self.fresh)
    }
}
