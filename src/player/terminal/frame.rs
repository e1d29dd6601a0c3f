//! One screenful: the status line, the banners and the main window, put together.

use clew_vm::console::{Area, BannerId, Color, Console, Row, Style, display_width};

pub struct Frame {
    /// For each screen row, the windows that cross it, each with its first column.
    strips: Vec<Vec<(usize, Row)>>,
    main: Area,
    /// The row and the column of the cursor.
    pub cursor: (usize, usize),
}

impl Frame {
    /// The room that the banners share with the main window.
    ///
    /// The screen's last row stays empty, so that Enter never scrolls a banner into the scrollback.
    pub fn banner_area(screen: Area, console: &Console) -> Area {
        let top = usize::from(status_row(console, screen.width).is_some());
        Area {
            top,
            height: screen.height - 1 - top,
            ..screen
        }
    }

    /// `page` is shown in place of one banner's latest rows.
    pub fn new(screen: Area, console: &Console, page: Option<&(BannerId, Vec<Row>)>) -> Self {
        let arrangement = console
            .banners()
            .arrange(Self::banner_area(screen, console));
        let mut frame = Self {
            strips: vec![Vec::new(); screen.height],
            main: arrangement.main,
            // The editor erases the rest of the cursor's row, so a banner keeps most this way.
            cursor: (screen.height - 2, screen.width - 1),
        };
        if let Some(row) = status_row(console, screen.width) {
            let colors = (Color::StatusText, Color::StatusBackground);
            frame.fill(Area::new(screen.width, 1), &[row], colors);
        }
        for (id, banner) in console.banners().iter() {
            let area = arrangement.area(id);
            let rows = match page {
                Some((paged, rows)) if *paged == id => rows.clone(),
                _ => banner.visible_rows(area.width, area.height),
            };
            frame.fill(area, &rows, (banner.foreground, banner.background));
        }
        frame
    }

    pub fn main_area(&self) -> Area {
        self.main
    }

    /// Puts the cursor at the end of the last of `rows`.
    pub fn fill_main(&mut self, rows: &[Row]) {
        self.fill(self.main, rows, Default::default());
        if let Some(last) = rows.last().filter(|_| self.main.width > 0) {
            let column = self.main.left + last.width().min(self.main.width - 1);
            self.cursor = (self.main.top + rows.len() - 1, column);
        }
    }

    fn fill(&mut self, area: Area, rows: &[Row], (foreground, background): (Color, Color)) {
        let strips = self.strips.iter_mut().skip(area.top).take(area.height);
        for (index, strip) in strips.enumerate() {
            let mut row = rows
                .get(index)
                .unwrap_or(&Row::default())
                .fitted(area.width);
            for run in &mut row.0 {
                run.style.foreground = run.style.foreground.or(foreground);
                run.style.background = run.style.background.or(background);
            }
            strip.push((area.left, row));
        }
    }

    pub fn into_rows(self) -> Vec<Row> {
        let join = |mut strip: Vec<(usize, Row)>| {
            strip.sort_by_key(|(left, _)| *left);
            let mut row = Row::default();
            strip.iter().for_each(|(_, part)| row.append(part));
            row
        };
        self.strips.into_iter().map(join).collect()
    }
}

fn status_row(console: &Console, width: usize) -> Option<Row> {
    let (left, right) = console.status_line().halves();
    if left.is_empty() && right.is_empty() {
        return None;
    }
    let mut row = Row::default();
    row.push(&format!(" {left}"), Style::default());
    row = row.fitted(width.saturating_sub(display_width(&right) + 2));
    row.push(&format!(" {right}"), Style::default());
    Some(row)
}
