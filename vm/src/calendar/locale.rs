//! The names and formats that `Date.setLocaleInfo` changes.

use crate::unicode::fold_single;

/// Numbered as the `Date…` constants are.
#[derive(Clone, Copy)]
pub(super) enum Entry {
    Months,
    ShortMonths,
    Weekdays,
    ShortWeekdays,
    HalvesOfDay,
    Eras,
    ParseFilter,
    Ordinals,
    Timestamp,
    Time,
    Date,
    ShortDate,
    TwelveHour,
    TwentyFourHour,
    TwentyFourHourWithSeconds,
}

const ENGLISH: [&str; Locale::SIZE] = [
    "January,February,March,April,May,June,July,August,September,October,November,December",
    "Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep=Sept,Oct,Nov,Dec",
    "Sunday,Monday,Tuesday,Wednesday,Thursday,Friday,Saturday",
    "Sun,Mon,Tue,Wed,Thu,Fri,Sat",
    "AM=A.M.,PM=P.M.,am,pm",
    "AD=A.D.=CE=C.E.,BC=B.C.=BCE=B.C.E.",
    "us",
    "st,nd,rd,th,st,nd,rd",
    "%a %b %#d %T %Y",
    "%H:%M:%S",
    "%m/%d/%Y",
    "%m/%d/%y",
    "%#I:%M:%S %P",
    "%H:%M",
    "%H:%M:%S",
];

/// The entries that a story has set. The rest are English.
#[derive(Default)]
pub struct Locale(pub [Option<String>; Self::SIZE]);

impl Locale {
    pub const SIZE: usize = 15;

    pub(super) fn get(&self, entry: Entry) -> &str {
        self.0[entry as usize]
            .as_deref()
            .unwrap_or(ENGLISH[entry as usize])
    }

    /// The first spelling of one item in a list.
    pub(super) fn name(&self, entry: Entry, index: i64) -> &str {
        self.spellings(entry, index).next().unwrap_or("")
    }

    fn spellings(&self, entry: Entry, index: i64) -> impl Iterator<Item = &str> {
        let item = self.get(entry).split(',').nth(index as usize);
        item.unwrap_or("").split('=')
    }

    pub(super) fn ordinal_suffix(&self, day: i64) -> &str {
        self.name(Entry::Ordinals, self.ordinal_index(day))
    }

    /// How much of the start of `text` is the suffix that goes with `day`.
    pub(super) fn find_ordinal_suffix(&self, day: i64, text: &str) -> Option<usize> {
        let spellings = self.spellings(Entry::Ordinals, self.ordinal_index(day));
        spellings.filter_map(|name| spelt_at(text, name)).max()
    }

    fn ordinal_index(&self, day: i64) -> i64 {
        let index = match (day / 10, day % 10) {
            (0, last @ 1..=3) => last - 1,
            (2.., last @ 1..=3) => last + 3,
            _ => 3,
        };
        index.min(self.get(Entry::Ordinals).matches(',').count() as i64)
    }

    /// The length and index of the longest spelling that `text` starts with, in any letter case.
    pub(super) fn find(&self, entry: Entry, text: &str) -> Option<(usize, i64)> {
        let items = self.get(entry).split(',').zip(0..);
        let spellings =
            items.flat_map(|(item, index)| item.split('=').map(move |name| (name, index)));
        let found = spellings.filter_map(|(name, index)| Some((spelt_at(text, name)?, index)));
        found.min_by_key(|&(length, _)| std::cmp::Reverse(length))
    }
}

/// The length of `name` at the start of `text`, in any letter case.
fn spelt_at(text: &str, name: &str) -> Option<usize> {
    let mut rest = text.chars();
    let mut is_next = |wanted| rest.next().map(fold_single) == Some(fold_single(wanted));
    (!name.is_empty() && name.chars().all(&mut is_next)).then(|| text.len() - rest.as_str().len())
}
