//! Tab stops, and text that is aligned against one.

use std::collections::BTreeMap;

use super::line::Break;
use super::{Gap, Layout, Page, shift};
use crate::console::{Align, Tab};

const MOST_STOPS: usize = 256;

#[derive(Default)]
pub(super) struct Tabs {
    stops: BTreeMap<Box<str>, usize>,
    waiting: Option<WaitingTab>,
}

/// A tab whose size depends on the text after it.
struct WaitingTab {
    /// Its place in the line's text.
    offset: usize,
    column: usize,
    align: Align,
    /// The column to align at; without one, the text is aligned in the rest of the line.
    stop: Option<usize>,
}

impl Tabs {
    pub fn cancel(&mut self) {
        self.waiting = None;
    }
}

impl<P: Page> Layout<P> {
    pub(super) fn tab(&mut self, tab: &Tab) {
        // Within aligned text, a stop has no fixed column yet.
        if *tab == Tab::Next && self.tabs.waiting.is_some() && self.blocks.is_some() {
            return self.add_space(1);
        }
        self.settle_tab();
        let pending = match self.gap {
            Gap::None => 0,
            Gap::Ordinary(_) => 1,
            Gap::Fixed(columns) => columns,
        };
        let column = self.line.used + pending;
        let target = match tab {
            Tab::Next => (column + 2).next_multiple_of(4) - 1,
            Tab::Indent(columns) => column + usize::from(*columns),
            Tab::Multiple(columns) => (column + 1).next_multiple_of(usize::from(*columns).max(1)),
            Tab::Define(name) => {
                if self.tabs.stops.len() < MOST_STOPS || self.tabs.stops.contains_key(name) {
                    self.tabs.stops.insert(name.clone(), column);
                }
                return;
            }
            Tab::To(name, align) => match (self.tabs.stops.get(name), align) {
                (None, _) => return,
                (Some(&stop), Align::Left) => stop,
                (Some(&stop), _) => return self.wait_for_text(*align, Some(stop)),
            },
            Tab::Margin(align) => return self.wait_for_text(*align, None),
        };
        if target > column {
            self.gap = Gap::Fixed((target - self.line.used).min(self.width));
        }
    }

    fn wait_for_text(&mut self, align: Align, stop: Option<usize>) {
        if self.blocks.is_some() && self.line.used > 0 && matches!(self.gap, Gap::None) {
            self.gap = Gap::Fixed(1);
        }
        self.close_gap();
        self.fit();
        self.tabs.waiting = Some(WaitingTab {
            offset: self.line.text.len(),
            column: self.line.used,
            align,
            stop,
        });
    }

    /// Where a rich layout breaks a line whose aligned text is too long: before that text, which
    /// is then aligned on a row of its own.
    pub(super) fn break_before_tab(&mut self) -> Option<Break> {
        let tab = self
            .tabs
            .waiting
            .take()
            .filter(|tab| tab.offset > 0 && self.blocks.is_some())?;
        let end = self.line.text[..tab.offset].trim_end_matches(' ').len();
        self.tabs.waiting = Some(WaitingTab {
            offset: 0,
            column: 0,
            ..tab
        });
        Some(Break { end, hyphen: false })
    }

    /// Sizes the waiting tab, now that all the text after it is known.
    #[inline]
    pub(super) fn settle_tab(&mut self) {
        let Some(tab) = self.tabs.waiting.take() else {
            return;
        };
        let text = &self.line.text[tab.offset..];
        let spare = self.full_width().saturating_sub(self.line.used);
        let spaces = match tab.stop {
            _ if text.is_empty() => 0,
            None => shift(tab.align, spare),
            Some(stop) => {
                let before_stop = match tab.align {
                    Align::Center => self.measure.text(text) / 2,
                    Align::Decimal => self.measure.text(text.split('.').next().unwrap_or(text)),
                    Align::Left | Align::Right => self.measure.text(text),
                };
                stop.saturating_sub(tab.column + before_stop).min(spare)
            }
        };
        self.line.insert_spaces(tab.offset, spaces);
    }
}
