//! Turns TADS's formatting characters into standard HTML or plain text, one string at a time.

const CAPITALISE: char = '\x0F';
const UNCAPITALISE: char = '\x0E';
const BLANK_LINE: char = '\x0B';
const QUOTED_SPACE: char = '\x15';

// The manual documents these bits of a state object's `flags_`.
const IN_LINE: i32 = 0x1;
const UPPER_NEXT: i32 = 0x2;
const LOWER_NEXT: i32 = 0x4;
const IN_TAG: i32 = 0x8;
const IN_DOUBLE_QUOTES: i32 = 0x10;
const IN_SINGLE_QUOTES: i32 = 0x20;
const SPACE_HELD: i32 = 0x40;
const QUOTED_SPACE_HELD: i32 = 0x80;
const ODD_QUOTE_LEVEL: i32 = 0x100;
const IN_ENTITY: i32 = 0x200;
const COLUMN: i32 = 0x3000;
const ONE_COLUMN: i32 = 0x1000;

const BLOCK_TAGS: [&str; 7] = ["p", "div", "center", "table", "td", "th", "caption"];

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Html,
    Text,
}

/// What one string leaves unfinished for the next.
#[derive(Default)]
pub struct Carry {
    pub flags: i32,
    /// The part of a tag or entity read so far.
    pub partial: String,
}

pub fn translate(text: &str, target: Target, carry: &mut Carry) -> String {
    let mut translator = Translator {
        html: target == Target::Html,
        carry,
        out: String::with_capacity(text.len() + 16),
    };
    text.chars().for_each(|c| translator.feed(c));
    translator.out
}

struct Translator<'a> {
    html: bool,
    carry: &'a mut Carry,
    out: String,
}

impl Translator<'_> {
    fn has(&self, flags: i32) -> bool {
        self.carry.flags & flags != 0
    }

    fn take(&mut self, flags: i32) -> bool {
        let had = self.has(flags);
        self.carry.flags &= !flags;
        had
    }

    fn put(&mut self, html: &str, text: &str) {
        self.out.push_str(if self.html { html } else { text });
    }

    fn advance(&mut self) {
        let column = ((self.carry.flags & COLUMN) + ONE_COLUMN) & COLUMN;
        self.carry.flags = self.carry.flags & !COLUMN | column;
    }

    fn put_column(&mut self, html: &str, text: &str) {
        self.put(html, text);
        self.advance();
    }

    fn end_line(&mut self, breaks: usize) {
        (0..breaks).for_each(|_| self.put("<br>", "\n"));
        self.take(IN_LINE | COLUMN);
    }

    fn feed(&mut self, c: char) {
        if self.has(IN_TAG) {
            return self.feed_tag(c);
        }
        if self.has(IN_ENTITY) && self.feed_entity(c) {
            return;
        }
        // A space is held back, because a quoted space next to it swallows it.
        if c == QUOTED_SPACE {
            self.take(SPACE_HELD);
            if self.has(QUOTED_SPACE_HELD) {
                self.put_column("&nbsp;", " ");
            }
            self.carry.flags |= QUOTED_SPACE_HELD;
            return;
        }
        if c == ' ' && self.has(QUOTED_SPACE_HELD) {
            return;
        }
        if self.take(SPACE_HELD | QUOTED_SPACE_HELD) {
            self.put_column(" ", " ");
        }
        match c {
            ' ' => self.carry.flags |= SPACE_HELD,
            '\n' | BLANK_LINE => {
                self.end_line(usize::from(self.has(IN_LINE)) + usize::from(c == BLANK_LINE));
                self.take(UPPER_NEXT | LOWER_NEXT);
            }
            CAPITALISE => self.carry.flags = self.carry.flags & !LOWER_NEXT | UPPER_NEXT,
            UNCAPITALISE => self.carry.flags = self.carry.flags & !UPPER_NEXT | LOWER_NEXT,
            '\t' if self.html => {
                self.advance();
                while self.carry.flags & COLUMN != COLUMN {
                    self.put_column("&nbsp;", "");
                }
                self.out.push(' ');
            }
            '<' => self.carry.flags |= IN_TAG,
            '&' if !self.html => self.carry.flags |= IN_ENTITY,
            '&' | '\t' => self.out.push(c),
            _ => {
                if self.take(UPPER_NEXT) {
                    self.out.extend(c.to_uppercase());
                } else if self.take(LOWER_NEXT) {
                    self.out.extend(c.to_lowercase());
                } else {
                    self.out.push(c);
                }
                self.advance();
                self.carry.flags |= IN_LINE;
            }
        }
    }

    fn feed_tag(&mut self, mut c: char) {
        match c {
            '>' if !self.has(IN_DOUBLE_QUOTES | IN_SINGLE_QUOTES) => {
                self.take(IN_TAG);
                let tag = std::mem::take(&mut self.carry.partial);
                return self.finish_tag(&tag);
            }
            '"' if !self.has(IN_SINGLE_QUOTES) => self.carry.flags ^= IN_DOUBLE_QUOTES,
            '\'' if !self.has(IN_DOUBLE_QUOTES) => self.carry.flags ^= IN_SINGLE_QUOTES,
            '\n' | '\t' | BLANK_LINE | QUOTED_SPACE => c = ' ',
            CAPITALISE | UNCAPITALISE => return,
            _ => {}
        }
        self.carry.partial.push(c);
    }

    fn finish_tag(&mut self, tag: &str) {
        let lower = tag.trim_start().to_ascii_lowercase();
        let closing = lower.starts_with('/');
        let mut words = lower[usize::from(closing)..].split_whitespace();
        let name = words.next().unwrap_or_default();
        let in_line = usize::from(self.has(IN_LINE));
        if name == "q" {
            match (closing, self.has(ODD_QUOTE_LEVEL)) {
                (false, false) => self.put_column("&ldquo;", "\""),
                (false, true) => self.put_column("&lsquo;", "'"),
                (true, false) => self.put_column("&rsquo;", "'"),
                (true, true) => self.put_column("&rdquo;", "\""),
            }
            self.carry.flags ^= ODD_QUOTE_LEVEL;
            return;
        }
        if name == "br"
            && let Some(value) = words.find_map(|word| word.strip_prefix("height"))
        {
            let height: u16 = value.trim_matches(['=', '"', '\'']).parse().unwrap_or(0);
            return self.end_line(in_line + usize::from(height));
        }
        if self.html {
            self.out.extend(["<", tag, ">"]);
        }
        if name == "br" || BLOCK_TAGS.contains(&name) {
            let text_breaks = if name == "p" { in_line + 1 } else { 1 };
            self.end_line(if self.html { 0 } else { text_breaks });
        }
    }

    /// Tells whether `c` was part of the entity.
    fn feed_entity(&mut self, c: char) -> bool {
        let name = &mut self.carry.partial;
        let continues = match name.starts_with('#') {
            true => c.is_ascii_digit(),
            false => c.is_ascii_alphanumeric() || c == '#' && name.is_empty(),
        };
        if continues {
            name.push(c);
            return true;
        }
        let name = std::mem::take(name);
        self.take(IN_ENTITY);
        let Some(meaning) = entity(&name) else {
            self.out.extend(["&", &name]);
            return false;
        };
        self.out.push(meaning);
        c == ';'
    }
}

fn entity(name: &str) -> Option<char> {
    Some(match name.to_ascii_lowercase().as_str() {
        "nbsp" => ' ',
        "gt" => '>',
        "lt" => '<',
        "amp" => '&',
        "quot" | "ldquo" | "rdquo" => '"',
        "lsquo" | "rsquo" => '\'',
        _ => char::from_u32(name.strip_prefix('#')?.parse().ok()?)?,
    })
}
