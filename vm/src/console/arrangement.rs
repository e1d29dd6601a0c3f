//! How the banners divide the screen.

use super::{Banner, BannerId, Banners, Contents, Edge, Size, display_width};

/// A rectangle of character cells, counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub left: usize,
    pub top: usize,
    pub width: usize,
    pub height: usize,
}

impl Area {
    pub fn new(width: usize, height: usize) -> Self {
        Self {
            width,
            height,
            ..Self::default()
        }
    }

    /// Cuts a strip off one edge and returns it.
    fn cut(&mut self, edge: Edge, size: Size) -> Self {
        let mut strip = *self;
        let (start, length, strip_start, strip_length) = if edge.is_horizontal() {
            (
                &mut self.top,
                &mut self.height,
                &mut strip.top,
                &mut strip.height,
            )
        } else {
            (
                &mut self.left,
                &mut self.width,
                &mut strip.left,
                &mut strip.width,
            )
        };
        *strip_length = match size {
            Size::Percent(percent) => *length * percent.min(100) / 100,
            Size::Cells(cells) => cells.min(*length),
        };
        *length -= *strip_length;
        match edge {
            Edge::Top | Edge::Left => *start += *strip_length,
            Edge::Bottom | Edge::Right => *strip_start += *length,
        }
        strip
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arrangement {
    /// What is left for the main window.
    pub main: Area,
    pub banners: Vec<(BannerId, Area)>,
}

impl Arrangement {
    /// Empty for a banner that is not on the screen.
    pub fn area(&self, id: BannerId) -> Area {
        let placed = self.banners.iter().find(|(other, _)| *other == id);
        placed.map(|(_, area)| *area).unwrap_or_default()
    }
}

impl Banners {
    pub fn arrange(&self, screen: Area) -> Arrangement {
        let mut banners = Vec::new();
        let main = self.divide(None, screen, &mut banners);
        Arrangement { main, banners }
    }

    /// Places the descendants of a window, and returns what is left of its area.
    fn divide(
        &self,
        window: Option<BannerId>,
        mut area: Area,
        placed: &mut Vec<(BannerId, Area)>,
    ) -> Area {
        for (id, child) in self.children(window) {
            let kept = self.divide(Some(id), area.cut(child.edge, child.size), placed);
            placed.push((id, kept));
        }
        area
    }

    pub fn size_to_contents(&mut self, id: BannerId, screen: Area) {
        let Some(banner) = self.get(id) else { return };
        let cells = self.extent(
            id,
            banner,
            banner.edge.is_horizontal(),
            &self.arrange(screen),
        );
        if let Some(banner) = self.get_mut(id) {
            banner.size = Size::Cells(cells);
        }
    }

    /// The rows or the columns that a banner's contents need, with those of its struts.
    fn extent(&self, id: BannerId, banner: &Banner, rows: bool, placed: &Arrangement) -> usize {
        let mut extent = match &banner.contents {
            _ if rows => banner.rows(placed.area(id).width).len(),
            Contents::Grid(grid) => grid.rows().iter().map(|row| row.width()).max().unwrap_or(0),
            Contents::Text(text) => text
                .plain_text()
                .split_whitespace()
                .map(display_width)
                .max()
                .unwrap_or(0),
        };
        let strut = if rows {
            Banner::HEIGHT_STRUT
        } else {
            Banner::WIDTH_STRUT
        };
        for (child_id, child) in self.children(Some(id)) {
            if child.flags & strut != 0 {
                let needed = self.extent(child_id, child, rows, placed);
                let stacked = child.edge.is_horizontal() == rows;
                extent = if stacked {
                    extent + needed
                } else {
                    extent.max(needed)
                };
            }
        }
        extent
    }
}
