//! `--coverage`: the author's code that no transcript runs, and the text that none shows.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::io;
use std::ops::Range;
use std::path::Path;

use crate::build::Job;
use crate::explore::guide::Guide;
use crate::explore::rig::{Patience, Rig};
use crate::player::unattended::Playthrough;
use crate::story::Story;

pub struct Coverage {
    guide: Guide,
    /// For each byte of the code pool.
    has_run: Vec<bool>,
    shown: BTreeSet<usize>,
}

impl Coverage {
    /// `story` was built from `path`.
    pub fn new(story: &Story, path: &Path, patience: Patience) -> io::Result<Self> {
        if story.sources.is_empty() {
            let cause = "--coverage needs the story's source, and this is a finished image";
            return Err(io::Error::other(cause));
        }
        let mut rig = Rig::new(story, patience)?;
        rig.run();
        let mut coverage = Self {
            guide: Guide::new(story, &rig.vm),
            has_run: vec![false; story.image.code.bytes.len()],
            shown: BTreeSet::new(),
        };
        // What the build runs counts as run. An image that skips preinit does that at its start.
        let mut job = Job {
            skips_preinit: true,
            ..Job::default()
        };
        if let Some(unprepared) = Story::load_quietly(path, &mut job) {
            let mut rig = Rig::new(&unprepared, patience)?;
            rig.run();
            coverage.add_code(&rig.vm.take_reached());
        }
        Ok(coverage)
    }

    pub fn add(&mut self, played: &Playthrough) {
        self.add_code(&played.reached);
        let passages = &self.guide.passages;
        let replies = played.replies.iter();
        self.shown
            .extend(replies.flat_map(|reply| passages.shown_in(reply)));
    }

    fn add_code(&mut self, reached: &[Range<u32>]) {
        for code in reached {
            let bytes = self.has_run.get_mut(code.start as usize..code.end as usize);
            bytes.into_iter().for_each(|bytes| bytes.fill(true));
        }
    }

    pub fn report(&self) -> String {
        let (authored, passages) = (&self.guide.authored, &self.guide.passages.all);
        let lines = authored.lines_run(|offset| self.has_run.get(offset as usize) == Some(&true));
        let missed: Vec<_> = lines.iter().filter(|&(_, &has_run)| !has_run).collect();
        let mut report = String::new();
        if !missed.is_empty() {
            report += "\nCode that was never run:\n";
        }
        for &(&(file, line), _) in &missed {
            let (name, text) = (authored.file_name(file), authored.line_text(file, line));
            let _ = writeln!(report, "{name}:{line}: {text}");
        }
        if self.shown.len() < passages.len() {
            report += "\nText that was never shown:\n";
        }
        for number in (0..passages.len()).filter(|number| !self.shown.contains(number)) {
            let _ = writeln!(report, "{}", passages[number].describe(authored));
        }
        let (run, shown) = (lines.len() - missed.len(), self.shown.len());
        let (lines, passages) = (lines.len(), passages.len());
        format!(
            "{report}\n{run} of {lines} lines of code run, {shown} of {passages} passages shown"
        )
    }
}
