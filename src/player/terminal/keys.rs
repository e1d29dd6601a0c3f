//! The names that stories know keys by.

use rustyline::{KeyCode, KeyEvent, Modifiers};

pub fn name(KeyEvent(code, modifiers): KeyEvent) -> String {
    let control = modifiers.contains(Modifiers::CTRL);
    let name = match code {
        KeyCode::Enter => "\n",
        KeyCode::Char('J' | 'M') if control => "\n",
        KeyCode::Tab => "\t",
        KeyCode::Char(key) if control => return format!("[ctrl-{}]", key.to_lowercase()),
        KeyCode::Char(key) if modifiers.contains(Modifiers::ALT) => {
            return format!("[alt-{}]", key.to_lowercase());
        }
        KeyCode::Char(key) => return key.to_string(),
        KeyCode::F(number) => return format!("[f{number}]"),
        KeyCode::Left if control => "[word-left]",
        KeyCode::Right if control => "[word-right]",
        KeyCode::Home if control => "[top]",
        KeyCode::End if control => "[bottom]",
        KeyCode::Left => "[left]",
        KeyCode::Right => "[right]",
        KeyCode::Up => "[up]",
        KeyCode::Down => "[down]",
        KeyCode::Home => "[home]",
        KeyCode::End => "[end]",
        KeyCode::PageUp => "[page up]",
        KeyCode::PageDown => "[page down]",
        KeyCode::Insert => "[insert]",
        KeyCode::Delete => "[del]",
        KeyCode::Backspace => "[bksp]",
        KeyCode::Esc => "[esc]",
        _ => "[?]",
    };
    name.to_owned()
}
