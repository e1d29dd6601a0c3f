//! The spelling of paths. Nothing here looks at a disk.

use std::path::{Path, is_separator};

pub fn is_absolute(path: &str) -> bool {
    Path::new(path).has_root()
}

/// The folder and the last name, either of which may be empty.
pub fn split(path: &str) -> (&str, &str) {
    match path.rsplit_once(is_separator) {
        Some(("", name)) => (&path[..1], name),
        Some(parts) => parts,
        None => ("", path),
    }
}

/// Adds a name exactly as it is.
pub fn append(folder: &str, name: &str) -> String {
    let separator = if folder.is_empty() || folder.ends_with(is_separator) {
        ""
    } else {
        "/"
    };
    [folder, separator, name].concat()
}

pub fn join(folder: &str, path: &str) -> String {
    if is_absolute(path) {
        path.into()
    } else {
        simplify(&append(folder, path))
    }
}

/// Removes repeated separators, `.`, and each `..` that follows a name.
pub fn simplify(path: &str) -> String {
    let root = if path.starts_with(is_separator) {
        "/"
    } else {
        ""
    };
    let mut names = Vec::new();
    for name in path.split(is_separator) {
        match (name, names.last()) {
            ("" | ".", _) => {}
            ("..", None) if !root.is_empty() => {}
            ("..", Some(&last)) if last != ".." => names.truncate(names.len() - 1),
            _ => names.push(name),
        }
    }
    if names.is_empty() && root.is_empty() {
        ".".into()
    } else {
        root.to_owned() + &names.join("/")
    }
}

pub fn to_universal(path: &str) -> String {
    let path = path.replace(is_separator, "/");
    path.strip_suffix('/')
        .filter(|rest| !rest.is_empty())
        .unwrap_or(&path)
        .into()
}
