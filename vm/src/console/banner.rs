//! Banner windows, kept as contents that can be drawn at any size and at any time.

use std::rc::Rc;

use super::formatter::Formatter;
use super::{Color, Grid, Layout, Piece, Recording, Row, Rows, Sink, if_unshared};

/// More than a screen has rows for; it also bounds the depth of the tree.
pub(crate) const MOST_BANNERS: usize = 128;

/// The handle that a story holds.
pub type BannerId = i32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Banners {
    /// Siblings stand in the order in which they take space from their parent.
    pub(crate) list: List,
    pub(crate) last_id: BannerId,
}

type List = Rc<Vec<(BannerId, Rc<Banner>)>>;

#[derive(Clone, Debug, PartialEq)]
pub struct Banner {
    /// `None` is the main window.
    pub parent: Option<BannerId>,
    pub edge: Edge,
    pub size: Size,
    /// A combination of the `BannerStyleXxx` flags.
    pub flags: u32,
    pub foreground: Color,
    pub background: Color,
    pub contents: Contents,
    pub(crate) formatter: Formatter,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Contents {
    Text(Recording),
    Grid(Grid),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Top,
    Bottom,
    Left,
    Right,
}

impl Edge {
    /// Whether a banner here has its size in rows, and not in columns.
    pub fn is_horizontal(self) -> bool {
        matches!(self, Self::Top | Self::Bottom)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Percent(usize),
    Cells(usize),
}

/// Where a new banner goes among its siblings.
#[derive(Clone, Copy, Debug)]
pub enum Position {
    First,
    Last,
    Before(BannerId),
    After(BannerId),
}

impl Banners {
    /// Returns `None` if there are too many.
    pub fn create(&mut self, banner: Banner, position: Position) -> Option<BannerId> {
        if self.list.len() >= MOST_BANNERS {
            return None;
        }
        let sibling = |wanted| {
            self.iter()
                .position(|(id, other)| id == wanted && other.parent == banner.parent)
        };
        let index = match position {
            Position::First => Some(0),
            Position::Last => None,
            Position::Before(other) => sibling(other),
            Position::After(other) => sibling(other).map(|index| index + 1),
        };
        self.last_id = self.last_id.checked_add(1)?;
        let list = Rc::make_mut(&mut self.list);
        list.insert(index.unwrap_or(list.len()), (self.last_id, Rc::new(banner)));
        Some(self.last_id)
    }

    /// Its children stay usable, but are never shown again.
    pub fn delete(&mut self, id: BannerId) {
        Rc::make_mut(&mut self.list).retain(|(other, _)| *other != id);
    }

    pub fn get(&self, id: BannerId) -> Option<&Banner> {
        self.iter()
            .find(|(other, _)| *other == id)
            .map(|(_, banner)| banner)
    }

    pub fn get_mut(&mut self, id: BannerId) -> Option<&mut Banner> {
        let index = self.iter().position(|(other, _)| other == id)?;
        Some(Rc::make_mut(&mut Rc::make_mut(&mut self.list)[index].1))
    }

    pub fn iter(&self) -> impl Iterator<Item = (BannerId, &Banner)> {
        self.list.iter().map(|(id, banner)| (*id, &**banner))
    }

    pub(super) fn unshared_bytes(&self) -> usize {
        let contents = |banner: &Banner| match &banner.contents {
            Contents::Text(recording) => recording.bytes(),
            Contents::Grid(grid) => grid.bytes(),
        };
        if_unshared(&self.list, |list| {
            let own = list
                .iter()
                .filter(|(_, banner)| Rc::strong_count(banner) == 1);
            own.map(|(_, banner)| size_of::<Banner>() + contents(banner))
                .sum()
        })
    }

    pub(crate) fn children(
        &self,
        parent: Option<BannerId>,
    ) -> impl Iterator<Item = (BannerId, &Banner)> {
        // A parent is older than its children, which keeps even a damaged list free of cycles.
        self.iter()
            .filter(move |(id, banner)| banner.parent == parent && Some(*id) > parent)
    }
}

impl Banner {
    pub const FOLLOWS_OUTPUT: u32 = 0x08;
    pub const TAB_ALIGN: u32 = 0x20;
    pub const MORE_MODE: u32 = 0x40;
    pub const WIDTH_STRUT: u32 = 0x80;
    pub const HEIGHT_STRUT: u32 = 0x100;

    pub fn new(
        parent: Option<BannerId>,
        contents: Contents,
        edge: Edge,
        size: Size,
        flags: u32,
    ) -> Self {
        Self {
            parent,
            edge,
            size,
            flags,
            foreground: Color::Inherited,
            background: Color::Inherited,
            contents,
            formatter: Formatter::default(),
        }
    }

    pub fn say(&mut self, text: &str) {
        let recording = match &mut self.contents {
            Contents::Grid(grid) => return grid.write(text),
            Contents::Text(recording) => recording,
        };
        self.formatter
            .write(text, &mut |piece, audience| match piece {
                Piece::WindowColors(foreground, background) => {
                    self.foreground = foreground.or(self.foreground);
                    self.background = background.or(self.background);
                }
                // A banner is laid out to fit, so it has no room for these.
                Piece::LinkTarget(_) => {}
                _ if audience.screen => recording.put(piece),
                _ => {}
            });
    }

    pub fn clear(&mut self) {
        self.formatter = Formatter::default();
        match &mut self.contents {
            Contents::Text(recording) => *recording = Recording::default(),
            Contents::Grid(grid) => grid.clear(),
        }
    }

    /// All the contents, with text wrapped to `width`. A grid's rows may be wider.
    pub fn rows(&self, width: usize) -> Vec<Row> {
        match &self.contents {
            Contents::Grid(grid) => grid.rows(),
            Contents::Text(recording) => {
                let mut layout = Layout::rich(Rows::default(), width);
                recording.replay(&mut layout);
                layout.finish().into_vec()
            }
        }
    }

    /// The rows that a window of this size shows.
    pub fn visible_rows(&self, width: usize, height: usize) -> Vec<Row> {
        let mut rows = self.rows(width);
        if self.flags & (Self::FOLLOWS_OUTPUT | Self::MORE_MODE) != 0 {
            rows.drain(..rows.len().saturating_sub(height));
        }
        rows.truncate(height);
        rows
    }
}
