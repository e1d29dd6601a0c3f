//! The banner functions.

use super::with_displayed_text;
use crate::console::{
    Area, Banner, BannerId, Color, Contents, Edge, Grid, Position, Recording, Size,
};
use crate::error::{Error, Result};
use crate::machine::Vm;
use crate::native::{ANY, Args, Native, native};
use crate::value::Value;

pub const FUNCTIONS: &[Native] = &[
    native("bannerCreate", 8, 8, create),
    native("bannerDelete", 1, 1, delete),
    native("bannerClear", 1, 1, clear),
    native("bannerSay", 1, ANY, say),
    native("bannerFlush", 1, 1, flush),
    native("bannerSizeToContents", 1, 1, size_to_contents),
    native("bannerGoTo", 3, 3, go_to),
    native("bannerSetTextColor", 3, 3, set_text_color),
    native("bannerSetScreenColor", 2, 2, set_screen_color),
    native("bannerGetInfo", 1, 1, get_info),
    native("bannerSetSize", 4, 4, set_size),
];

/// In the order of the `BannerAlignXxx` constants.
const EDGES: [Edge; 4] = [Edge::Top, Edge::Bottom, Edge::Left, Edge::Right];

/// The styles that a terminal honours. It has no room for borders or scroll bars.
const HONOURED: u32 = Banner::FOLLOWS_OUTPUT
    | Banner::TAB_ALIGN
    | Banner::MORE_MODE
    | Banner::WIDTH_STRUT
    | Banner::HEIGHT_STRUT;

fn create(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (parent, place, other): (Option<BannerId>, i32, Option<BannerId>) = args.parse(vm)?;
    let (kind, edge, amount, unit, flags): (i32, i32, Option<i32>, Option<i32>, i32) =
        args.skip(3).parse(vm)?;
    let position = match (place, other) {
        (1, _) => Position::First,
        (3, Some(other)) => Position::Before(other),
        (4, Some(other)) => Position::After(other),
        _ => Position::Last,
    };
    let contents = match kind {
        1 => Contents::Text(Recording::default()),
        2 => Contents::Grid(Grid::default()),
        _ => return Ok(Value::NIL),
    };
    if !vm.host.screen().features().banners {
        return Ok(Value::NIL);
    }
    let edge = EDGES.get(edge as usize).copied().unwrap_or(Edge::Top);
    let banner = Banner::new(
        parent,
        contents,
        edge,
        size(amount, unit),
        flags as u32 & HONOURED,
    );
    Ok(vm
        .globals
        .console
        .banners_mut()
        .create(banner, position)
        .into())
}

fn size(amount: Option<i32>, unit: Option<i32>) -> Size {
    const PERCENT: i32 = 1;
    let amount = amount.unwrap_or(0).max(0) as usize;
    if unit == Some(PERCENT) {
        Size::Percent(amount)
    } else {
        Size::Cells(amount)
    }
}

/// The banner that the first argument is the handle of.
fn banner(vm: &mut Vm, args: Args) -> Result<&mut Banner> {
    let id = args.first(vm)?;
    Ok(vm
        .globals
        .console
        .banners_mut()
        .get_mut(id)
        .ok_or(Error::BadArgumentValue)?)
}

fn screen_area(vm: &mut Vm) -> Area {
    let features = vm.host.screen().features();
    Area::new(features.columns, features.rows)
}

fn delete(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let id = args.first(vm)?;
    vm.globals.console.banners_mut().delete(id);
    Ok(Value::NIL)
}

fn clear(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    banner(vm, args)?.clear();
    Ok(Value::NIL)
}

fn say(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let mut found = Ok(Value::NIL);
    with_displayed_text(vm, args.skip(1), |vm, text| match banner(vm, args) {
        Ok(banner) => banner.say(text),
        Err(error) => found = Err(error),
    })?;
    found
}

/// Banners are drawn whenever the story waits, a delay included, which is soon enough.
fn flush(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    args.first::<BannerId>(vm).map(|_| Value::NIL)
}

fn size_to_contents(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (id, screen) = (args.first(vm)?, screen_area(vm));
    vm.globals
        .console
        .banners_mut()
        .size_to_contents(id, screen);
    Ok(Value::NIL)
}

fn set_size(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (amount, unit, advisory): (_, _, bool) = args.skip(1).parse(vm)?;
    let banner = banner(vm, args)?;
    if !advisory {
        banner.size = size(amount, unit);
    }
    Ok(Value::NIL)
}

fn go_to(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (row, column): (i32, i32) = args.skip(1).parse(vm)?;
    if row < 1 || column < 1 {
        return Err(Error::BadArgumentValue.into());
    }
    if let Contents::Grid(grid) = &mut banner(vm, args)?.contents {
        grid.go_to(row as usize - 1, column as usize - 1);
    }
    Ok(Value::NIL)
}

fn set_text_color(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (foreground, background): (i32, i32) = args.skip(1).parse(vm)?;
    if let Contents::Grid(grid) = &mut banner(vm, args)?.contents {
        grid.set_colors(
            Color::from_code(foreground as u32),
            Color::from_code(background as u32),
        );
    }
    Ok(Value::NIL)
}

fn set_screen_color(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let color: i32 = args.skip(1).first(vm)?;
    banner(vm, args)?.background = Color::from_code(color as u32);
    Ok(Value::NIL)
}

fn get_info(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (id, screen) = (args.first(vm)?, screen_area(vm));
    let banners = vm.globals.console.banners();
    let banner = banners.get(id).ok_or(Error::BadArgumentValue)?;
    let area = banners.arrange(screen).area(id);
    let edge = EDGES
        .iter()
        .position(|&edge| edge == banner.edge)
        .unwrap_or(0);
    let facts = [edge, banner.flags as usize, area.height, area.width, 0, 0];
    Ok(vm.heap.new_list(facts.map(Value::count)))
}
