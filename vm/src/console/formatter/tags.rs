//! What each HTML TADS tag does. Unknown tags do nothing.

use super::{Formatter, Link, Output};
use crate::console::tag::Tag;
use crate::console::{Align, Block, Color, Piece, Style, Tab};

/// Stories often leave `<font>` open, so only so many are remembered.
const DEEPEST_FONT: usize = 32;

impl Formatter {
    pub(super) fn tag(&mut self, tag: &Tag<'_>, output: &mut impl Output) {
        if matches!(tag.name(), b"title" | b"aboutbox" | b"banner") {
            return nest(&mut self.hidden_depth, tag);
        }
        if self.hidden_depth > 0 {
            return;
        }
        match tag.name() {
            b"b" | b"strong" => self.effect(Style::BOLD, tag),
            b"i" | b"em" | b"cite" | b"dfn" | b"var" => self.effect(Style::ITALIC, tag),
            b"u" => self.effect(Style::UNDERLINE, tag),
            b"s" | b"strike" => self.effect(Style::STRIKE, tag),
            b"font" => self.font(tag),
            b"a" => self.link(tag, output),
            b"q" => self.quotation_mark(tag, output),
            b"log" => nest(&mut self.log_only_depth, tag),
            b"nolog" => nest(&mut self.screen_only_depth, tag),
            b"br" => {
                let piece = match tag.count("height") {
                    Some(0) => Piece::EndLine,
                    None | Some(1) => Piece::Newlines(1),
                    Some(height) => Piece::Newlines(height + 1),
                };
                self.emit(&piece, output);
            }
            b"p" => {
                self.emit(&Piece::BlankLine, output);
                self.block(Block::Paragraph(alignment(tag)), tag, output);
            }
            b"pre" => {
                self.effect(Style::PREFORMATTED, tag);
                self.emit(&Piece::BlankLine, output);
            }
            b"hr" => self.emit(&Piece::Rule, output),
            b"tab" => self.emit(&Piece::Tab(tab(tag)), output),
            b"wrap" => {
                let anywhere = tag.attribute("char").is_some();
                self.emit(&Piece::WrapAnywhere(anywhere), output);
            }
            b"img" | b"sound" => {
                let description = tag.attribute("alt").unwrap_or_default();
                description.chars().for_each(|c| self.character(c, output));
            }
            b"body" if !tag.closing => {
                let [text, background] =
                    ["text", "bgcolor"].map(|name| color(tag, name).unwrap_or_default());
                self.emit(&Piece::WindowColors(text, background), output);
            }
            [b'h', b'1'..=b'6'] => {
                self.effect(Style::BOLD, tag);
                self.block(Block::Heading(alignment(tag)), tag, output);
            }
            b"th" => {
                self.effect(Style::BOLD, tag);
                self.block(Block::Cell, tag, output);
            }
            // Text-only interpreters know neither of these as a break, so plain text has none.
            b"br/" | b"p/" => self.emit(&Piece::Open(Block::Division(Align::Left)), output),
            b"center" => self.block(Block::Division(Align::Center), tag, output),
            b"div" | b"dl" | b"dt" | b"address" | b"caption" | b"credit" | b"lh" => {
                self.block(Block::Division(alignment(tag)), tag, output);
            }
            b"blockquote" | b"bq" => self.block(Block::Quote, tag, output),
            b"ul" | b"menu" | b"dir" => self.block(Block::BulletList, tag, output),
            b"ol" => self.block(Block::NumberedList, tag, output),
            b"li" => self.block(Block::Item, tag, output),
            b"dd" => self.block(Block::Definition, tag, output),
            b"table" => self.block(Block::Table, tag, output),
            b"tr" => self.block(Block::TableRow, tag, output),
            b"td" => self.block(Block::Cell, tag, output),
            _ => {}
        }
    }

    fn block(&self, block: Block, tag: &Tag<'_>, output: &mut impl Output) {
        let piece = if tag.closing {
            Piece::Close
        } else {
            Piece::Open
        };
        self.emit(&piece(block), output);
    }

    fn effect(&mut self, effect: u8, tag: &Tag<'_>) {
        let depth = &mut self.effect_depths[effect.trailing_zeros() as usize];
        nest(depth, tag);
        if *depth > 0 {
            self.style.effects |= effect;
        } else {
            self.style.effects &= !effect;
        }
    }

    fn font(&mut self, tag: &Tag<'_>) {
        let Style {
            foreground,
            background,
            ..
        } = &mut self.style;
        if tag.closing {
            (*foreground, *background) = self.outer_colors.pop().unwrap_or_default();
            return;
        }
        if self.outer_colors.len() < DEEPEST_FONT {
            self.outer_colors.push((*foreground, *background));
        }
        *foreground = color(tag, "color").unwrap_or(*foreground);
        *background = color(tag, "bgcolor").unwrap_or(*background);
    }

    fn link(&mut self, tag: &Tag<'_>, output: &mut impl Output) {
        self.style.effects &= !Style::LINK;
        if let Some(Link { target, text }) = self.link.take()
            && !text.to_lowercase().contains(&target.to_lowercase())
        {
            self.emit(&Piece::LinkTarget(target.into()), output);
        }
        if let Some(target) = tag.attribute("href")
            && tag.attribute("plain").is_none()
            && !tag.closing
        {
            self.style.effects |= Style::LINK;
            self.link = Some(Link {
                target: target.trim().replace(char::is_control, ""),
                text: String::new(),
            });
        }
    }

    fn quotation_mark(&mut self, tag: &Tag<'_>, output: &mut impl Output) {
        let mark = if tag.closing {
            self.quote_depth = self.quote_depth.wrapping_sub(1);
            ["”", "’"][(self.quote_depth & 1) as usize]
        } else {
            self.quote_depth = self.quote_depth.wrapping_add(1);
            ["‘", "“"][(self.quote_depth & 1) as usize]
        };
        self.text(mark, output);
    }
}

fn nest(depth: &mut u8, tag: &Tag<'_>) {
    *depth = depth.saturating_add_signed(if tag.closing { -1 } else { 1 });
}

fn color(tag: &Tag<'_>, attribute: &str) -> Option<Color> {
    Color::from_name(tag.attribute(attribute)?)
}

fn alignment(tag: &Tag<'_>) -> Align {
    match tag.attribute("align").map(str::to_lowercase).as_deref() {
        Some("center") => Align::Center,
        Some("right") => Align::Right,
        Some("decimal") => Align::Decimal,
        _ => Align::Left,
    }
}

fn tab(tag: &Tag<'_>) -> Tab {
    if let Some(name) = tag.attribute("id") {
        Tab::Define(name.to_lowercase().into())
    } else if let Some(name) = tag.attribute("to") {
        Tab::To(name.to_lowercase().into(), alignment(tag))
    } else if let Some(columns) = tag.count("indent") {
        Tab::Indent(columns)
    } else if let Some(columns) = tag.count("multiple") {
        Tab::Multiple(columns)
    } else if alignment(tag) == Align::Left {
        Tab::Next
    } else {
        Tab::Margin(alignment(tag))
    }
}
