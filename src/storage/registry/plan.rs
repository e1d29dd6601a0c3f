//! Decides which directory is a story's, and which files elsewhere belong in it. Writes nothing.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use clew_vm::{Relation, Story};

use super::record::{Build, Record};
use super::{Decision, Query};
use crate::storage::is_device_name;

const MAX_DIRECTORY_NAME_LENGTH: usize = 60;

#[derive(Clone)]
pub struct Directory {
    pub path: PathBuf,
    pub record: Record,
}

pub struct Plan {
    /// The story's directory, with the record that it will have.
    pub target: Directory,
    pub is_record_changed: bool,
    pub sources: Vec<Source>,
    /// The build of the story that the player should be asked about.
    pub similar_build: Option<Build>,
    /// Directories whose saves had to be read, because they have no current record.
    pub scanned: Vec<Directory>,
}

/// Another directory that holds files of the story.
pub struct Source {
    pub directory: Directory,
    /// The builds whose files move.
    pub builds: Vec<Build>,
    /// Whether everything moves.
    pub is_whole: bool,
}

pub fn make_plan(root: &Path, query: &Query, decision: Option<Decision>) -> Plan {
    let preferred_paths = Vec::from_iter(list_names(query).map(|name| root.join(name)));
    if decision.is_none()
        && let Some(target) = find_registered(root, &preferred_paths, query)
    {
        return Plan {
            target,
            is_record_changed: false,
            sources: Vec::new(),
            similar_build: None,
            scanned: Vec::new(),
        };
    }
    let (mut directories, mut scanned) = (Vec::new(), Vec::new());
    for path in list_directories(root) {
        let record = Record::read_if_current(&path).unwrap_or_else(|| {
            let (path, record) = (path.clone(), Record::scan(&path));
            if record.list_builds().next().is_some() {
                let record = record.clone();
                scanned.push(Directory { path, record });
            }
            record
        });
        directories.push(Directory { path, record });
    }
    // The first source supplies the persistent data, so it is the one that format 1 used.
    directories.sort_by_cached_key(|Directory { path, record }| {
        let index = preferred_paths.iter().position(|it| it == path);
        let last_time = record.list_builds().map(|build| build.last_time).max();
        (
            index.unwrap_or(usize::MAX),
            Reverse(last_time),
            path.clone(),
        )
    });

    let mut target = find_best_match(&directories, query, Relation::is_same_story)
        .filter(|(directory, _)| directory.record.is_claimed())
        .map(|(directory, _)| directory.clone());
    let may_ask = target.as_ref().is_none_or(|it| it.record.is_undecided);
    let others = Vec::from_iter(
        (directories.iter())
            .filter(|directory| target.as_ref().is_none_or(|it| it.path != directory.path))
            .cloned(),
    );
    let similar = find_best_match(&others, query, Relation::is_undecided);
    let confirmed = similar.filter(|_| decision == Some(Decision::SameStory));
    let mut sources = Vec::from_iter(others.iter().filter_map(|directory| {
        let confirmed = confirmed.filter(|(other, _)| other.path == directory.path);
        find_own_files(directory, query, confirmed.map(|(_, build)| build))
    }));
    if let Some((directory, _)) = confirmed.filter(|(it, _)| it.record.is_claimed()) {
        sources.retain(|source| source.directory.path != directory.path);
        let former_target = target.replace(directory.clone());
        sources.extend(former_target.map(Source::from_whole));
    }
    let mut target = target.unwrap_or_else(|| {
        let is_empty = |directory: &&Directory| {
            preferred_paths.contains(&directory.path)
                && directory.record.list_builds().next().is_none()
        };
        match sources.iter().position(|source| source.is_whole) {
            Some(index) => sources.remove(index).directory,
            None => (directories.iter().find(is_empty).cloned()).unwrap_or_else(|| Directory {
                path: find_unused_path(root, query),
                record: Record::default(),
            }),
        }
    });

    let similar_build = similar.filter(|_| may_ask && decision.is_none());
    let record = &mut target.record;
    for build in sources.iter().flat_map(|source| &source.builds) {
        if !build.story.is_format_1() {
            record.add_version(build.clone());
        } else if !record.list_builds().any(|it| it.story == build.story) {
            record.format_1_builds.push(build.clone());
        }
    }
    if let Some((_, build)) = confirmed {
        record.add_version(build.clone());
    }
    record.add_version(query.build.clone());
    record.is_undecided = similar_build.is_some();
    Plan {
        target,
        is_record_changed: true,
        sources,
        similar_build: similar_build.map(|(_, build)| build.clone()),
        scanned,
    }
}

impl Source {
    fn from_whole(directory: Directory) -> Self {
        Self {
            builds: directory.record.list_builds().cloned().collect(),
            directory,
            is_whole: true,
        }
    }
}

/// The usual case, in which this build has been played from this path before. Reads no save.
fn find_registered(root: &Path, preferred_paths: &[PathBuf], query: &Query) -> Option<Directory> {
    let all_paths = std::iter::once(root).flat_map(list_directories);
    let mut paths = preferred_paths.iter().cloned().chain(all_paths);
    let directory = paths.find_map(|path| {
        let record = Record::read(&path).filter(|it| it.has_version(&query.build.story))?;
        Some(Directory { path, record })
    });
    directory.filter(|it| !(it.record.is_moving || it.record.is_undecided && query.can_ask))
}

/// The most closely related build whose relation to the story satisfies `predicate`. Claimed
/// directories come first, and each is judged by its most decisive version alone.
fn find_best_match<'a>(
    directories: &'a [Directory],
    query: &Query,
    predicate: fn(Relation) -> bool,
) -> Option<(&'a Directory, &'a Build)> {
    let mut matches = Vec::new();
    for directory in directories {
        let record = &directory.record;
        let builds = match record.is_claimed() {
            true => Vec::from_iter(
                (record.versions.iter())
                    .map(|version| (compare_version(version, query), version))
                    .max_by_key(|&(relation, version)| (relation, version.last_time)),
            ),
            false => (record.format_1_builds.iter())
                .map(|build| (compare_format_1_build(build, record, query), build))
                .collect(),
        };
        matches.extend(builds.into_iter().map(|(it, build)| (it, directory, build)));
    }
    matches.retain(|&(relation, ..)| predicate(relation));
    let best = matches
        .into_iter()
        .max_by_key(|(relation, directory, build)| {
            (directory.record.is_claimed(), *relation, build.last_time)
        });
    best.map(|(_, directory, build)| (directory, build))
}

fn compare_version(version: &Build, query: &Query) -> Relation {
    let is_installed = || {
        version
            .path
            .as_ref()
            .is_some_and(|it| Path::new(it).exists())
    };
    match query.build.story.compare(&version.story) {
        // An update normally replaces the old image. Two images side by side may be two stories.
        Relation::SameIfidAndFileName if is_installed() => Relation::SameIfid,
        // Format 1's weaker evidence can claim files, but never another story's directory.
        Relation::SameFileName => Relation::Unrelated,
        Relation::SameTitleAndAuthor if version.story.is_format_1() => Relation::Unrelated,
        relation => relation,
    }
}

/// `build` is one of those in `record`.
fn compare_format_1_build(build: &Build, record: &Record, query: &Query) -> Relation {
    let story = &query.build.story;
    let own_builds = (record.format_1_builds.iter()).filter(|it| story.is_same_build(&it.story));
    let mut relation = story.compare(&build.story);
    if relation == Relation::Unrelated {
        // The image may have been renamed since it wrote its own files.
        let relations = own_builds.clone().map(|it| it.story.compare(&build.story));
        relation = relations.max().unwrap_or(relation);
    }
    // Format 1 has no paths, but a build that ran after this one existed was not replaced by it.
    let first_run_time = own_builds.map(|it| it.first_time).min();
    let existence_times = [first_run_time, query.install_time];
    let has_coexisted = (existence_times.iter().flatten()).any(|&time| time < build.last_time);
    match relation {
        Relation::SameFileName if has_coexisted => Relation::ReplacedFile,
        Relation::SameIfidAndFileName if has_coexisted && first_run_time.is_some() => {
            Relation::SameIfid
        }
        relation => relation,
    }
}

/// `confirmed` is a build in `directory` that the player has said is a version of the story.
fn find_own_files(
    directory: &Directory,
    query: &Query,
    confirmed: Option<&Build>,
) -> Option<Source> {
    let (record, story) = (&directory.record, &query.build.story);
    if record.is_moving && record.has_version(story) {
        return Some(Source::from_whole(directory.clone()));
    }
    let is_own = |build: &&Build| match record.is_claimed() {
        // The owner may have claimed these files by their file name or title alone.
        true => story.is_same_build(&build.story),
        false => {
            compare_format_1_build(build, record, query).is_same_story()
                || confirmed.is_some_and(|it| it.story.is_same_story(&build.story))
        }
    };
    let builds = Vec::from_iter(record.format_1_builds.iter().filter(is_own).cloned());
    (!builds.is_empty()).then(|| Source {
        directory: directory.clone(),
        is_whole: !record.is_claimed() && builds.len() == record.format_1_builds.len(),
        builds,
    })
}

fn list_directories(root: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(root).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|it| it.is_dir())
}

/// The names that the story's directory probably has, including the one that format 1 gave it.
fn list_names(query: &Query) -> impl Iterator<Item = String> {
    let story = &query.build.story;
    let identifiers = query.first_ifid_entry.iter().chain(&story.ifids);
    (identifiers.chain([&story.name])).map(|identifier| to_directory_name(identifier))
}

fn find_unused_path(root: &Path, query: &Query) -> PathBuf {
    let Story { ifids, name, .. } = &query.build.story;
    let name = to_directory_name(ifids.first().unwrap_or(name));
    let (mut path, mut number) = (root.join(&name), 1);
    while path.is_dir() {
        number += 1;
        path = root.join(format!("{name}-{number}"));
    }
    path
}

/// A story chooses its own `identifier`, so that must not be able to act as a path.
fn to_directory_name(identifier: &str) -> String {
    let characters = identifier.trim().chars().take(MAX_DIRECTORY_NAME_LENGTH);
    let name: String = characters
        .map(|c| {
            if c.is_alphanumeric() || c == '-' {
                c
            } else {
                '_'
            }
        })
        .collect();
    if name.is_empty() || is_device_name(&name) {
        name + "_"
    } else {
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directory_name_is_never_a_path() {
        assert_eq!(to_directory_name("../a/b"), "___a_b");
        assert_eq!(to_directory_name(" "), "_");
    }
}
