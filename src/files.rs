//! A story's files on disk. `sandbox` decides what it may do, and `paths` what its names mean.

mod descriptors;
mod grants;
mod paths;
mod records;
mod sandbox;
mod temporary;
#[cfg(test)]
mod tests;

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};
use std::time::SystemTime;

use clew_vm::SaveInfo;
use clew_vm::host::{Access, Appender, FileError, FileInfo, FileKind, FileResult, Files, Place};

use crate::build::is_source_or_image;
use crate::output::complain;
use crate::storage::{DiskStorage, Program};
use descriptors::DescriptorCache;
use grants::{Grants, Scope};
use paths::{VirtualPaths, resolve_directory, resolve_links};
use records::RecordStore;
use sandbox::{Change, Sandbox, has_entry, list_descendants};
pub use sandbox::{ConsentRequest, has_hidden_name};
use temporary::TemporaryFiles;

/// The entry of the data directory that holds grants and directory aliases.
const RECORD_DIRECTORY: &str = "file-access";

/// A story can make a file of any size in no time, by writing far beyond its end.
const MAX_WHOLE_FILE: u64 = 1 << 30;

pub struct DiskFiles {
    sandbox: Sandbox,
    paths: VirtualPaths,
    temporary_files: TemporaryFiles,
    descriptors: DescriptorCache,
    /// Files whose grant has `Scope::SameFile` until they close. The pointer is live while a log
    /// is open on the file.
    written_files: Vec<(PathBuf, Weak<File>)>,
    /// Whether a file that the player chooses outside the allowed directories is read-only.
    is_confined: bool,
    /// Of the running build. It is stored when a saved game is.
    pub program: Option<Program>,
}

impl DiskFiles {
    /// Relative names start from `story_directory`. `data_directory` is created on demand.
    pub fn new(story_directory: &Path, data_directory: Option<&Path>) -> io::Result<Self> {
        let story_directory = resolve_directory(story_directory)?;
        let data_directory = data_directory.map(resolve_directory).transpose()?;
        let open_records =
            || RecordStore::new(data_directory.as_ref().map(|it| it.join(RECORD_DIRECTORY)));
        let grants = Grants(open_records());
        Ok(Self {
            sandbox: Sandbox::new(story_directory.clone(), data_directory.clone(), grants),
            temporary_files: TemporaryFiles::new(data_directory.clone()),
            paths: VirtualPaths {
                aliases: open_records(),
                story_directory,
                data_directory,
            },
            descriptors: DescriptorCache::default(),
            written_files: Vec::new(),
            is_confined: false,
            program: None,
        })
    }

    /// For preinit, which has no data directory. It may also use `project_directory`, and
    /// overwrite `resource_files`. `record_directory` remembers the files that it creates.
    pub fn for_build(
        image_directory: &Path,
        project_directory: &Path,
        resource_files: impl Iterator<Item = PathBuf>,
        record_directory: Option<PathBuf>,
    ) -> io::Result<Self> {
        let mut files = Self::new(image_directory, None)?;
        let sandbox = &mut files.sandbox;
        sandbox.grants = Grants(RecordStore::new(record_directory));
        (sandbox.shared_directories).push(resolve_directory(project_directory)?);
        let resolved = resource_files.filter_map(|path| resolve_directory(&path).ok());
        sandbox.generated_files.extend(resolved);
        Ok(files)
    }

    /// Lets the story do anything inside `directory`, except change Clew's own files.
    pub fn allow_folder(&mut self, directory: &Path) -> io::Result<()> {
        let directory = resolve_directory(directory)?;
        self.sandbox.allowed_directories.push(directory);
        Ok(())
    }

    /// Lets the story change anything inside `directory`, and nothing elsewhere.
    pub fn confine_to(&mut self, directory: &Path) -> io::Result<()> {
        self.is_confined = true;
        self.allow_folder(directory)
    }

    /// The absolute path that `name` stands for at one of the story's file prompts.
    pub fn get_real_path(&self, name: &str) -> Option<PathBuf> {
        self.paths.to_real_path(name).ok()
    }

    /// Grants a file that the player has named, and returns the name that the story is to use.
    /// A source file or an image is granted for reading only.
    pub fn grant_chosen_file(&mut self, name: impl AsRef<Path>) -> io::Result<String> {
        let name = name.as_ref().to_string_lossy();
        let path = self.get_real_path(&name).ok_or(io::ErrorKind::NotFound)?;
        let target = resolve_links(&path, true)?;
        let is_read_only = is_source_or_image(&target)
            || self.is_confined && !self.sandbox.is_unrestricted(&target) && {
                let data_directory = self.paths.data_directory.as_ref();
                !data_directory.is_some_and(|directory| target.starts_with(directory))
            };
        if !target.is_dir() {
            let grants = &mut self.sandbox.grants;
            let scope = grants.get_current_scope(&target);
            let scope = scope.unwrap_or(match is_read_only {
                true => Scope::ReadOnly,
                false => Scope::Unmodified,
            });
            grants.write_grant(&target, scope, true);
        }
        match Path::new(&*name).has_root() {
            true => self.paths.make_virtual_path(&path),
            false => Ok(name.into_owned()),
        }
    }

    /// The question that the latest `FileError::Forbidden` raises, if any.
    pub fn take_consent_request(&mut self) -> Option<ConsentRequest> {
        self.sandbox.take_consent_request()
    }

    /// Consent is stored. A denial lasts until the process exits.
    pub fn record_consent(&mut self, request: ConsentRequest, is_given: bool) {
        self.sandbox.record_consent(request, is_given);
    }

    /// Call this before the story waits. A file that changes while it waits is no longer its own.
    pub fn release_files(&mut self) {
        self.descriptors.close_all();
        let is_closed = |(_, log): &mut (PathBuf, Weak<File>)| log.strong_count() == 0;
        let closed = Vec::from_iter(self.written_files.extract_if(.., is_closed));
        for (path, _) in closed {
            let grants = &mut self.sandbox.grants;
            if !self.written_files.iter().any(|(open, _)| *open == path)
                && grants.get_current_scope(&path) == Some(Scope::SameFile)
            {
                grants.set_scope(&path, Scope::Unmodified);
            }
        }
    }

    fn locate_file(&mut self, file_spec: &Place, follow_link: bool) -> FileResult<Location> {
        let path = match file_spec {
            Place::Path(name) => match paths::parse_temporary_path(name) {
                Some(number) => self.temporary_files.get_path(number)?,
                None => {
                    let path = resolve_links(&self.paths.to_real_path(name)?, follow_link)?;
                    return Ok(Location::Sandboxed(path));
                }
            },
            Place::Special(file) => {
                let directory = self.paths.data_directory.as_ref();
                directory.ok_or(FileError::NotFound)?.join(file.name())
            }
            Place::Temporary(number) => self.temporary_files.get_path(*number)?,
        };
        Ok(Location::Private(path))
    }

    fn authorize_read(&mut self, file_spec: &Place) -> FileResult<PathBuf> {
        match self.locate_file(file_spec, true)? {
            Location::Sandboxed(path) => self.sandbox.check_read(&path).map(|()| path),
            Location::Private(path) => Ok(path),
        }
    }

    /// Also returns the scope that the file's grant is to have after the change, if any.
    /// `is_replaceable` permits overwriting a file that has no grant.
    fn authorize_change(
        &mut self,
        location: Location,
        change: Change,
        is_replaceable: impl FnOnce(&Path) -> bool,
    ) -> FileResult<(PathBuf, Option<Scope>)> {
        let (path, scope) = match location {
            Location::Sandboxed(path) => {
                let scope = (self.sandbox).check_change(&path, change, || is_replaceable(&path))?;
                (path, scope)
            }
            Location::Private(path) => (path, None),
        };
        if let Some(directory) = &self.paths.data_directory
            && change == Change::Write
            && path.starts_with(directory)
        {
            fs::create_dir_all(directory)?;
        }
        Ok((path, scope))
    }

    fn open_for_reading(&mut self, file_spec: &Place) -> FileResult<File> {
        let path = self.authorize_read(file_spec)?;
        check_regular_file(&path)?;
        Ok(File::open(path)?)
    }

    /// Creates the file if it is missing. Also returns its entry in `written_files`, if it has one.
    fn open_for_writing(
        &mut self,
        file_spec: &Place,
        options: &mut OpenOptions,
    ) -> FileResult<(File, Option<&mut Weak<File>>)> {
        let location = self.locate_file(file_spec, true)?;
        let is_regular = check_regular_file(location.get_path());
        let (path, scope) =
            self.authorize_change(location, Change::Write, |_| is_regular.is_err())?;
        is_regular?;
        self.descriptors.invalidate_buffers();
        let is_new = !has_entry(&path);
        // The grant changes before the contents do, in case the process is killed in between.
        if scope.is_some_and(|scope| scope != Scope::Consented) && !is_new {
            self.sandbox.grants.set_scope(&path, Scope::SameFile);
        }
        let file = options.read(true).write(true).create(true).open(&path)?;
        if scope.is_some() && is_new {
            self.sandbox.grants.set_scope(&path, Scope::SameFile);
        }
        let entry = scope.map(|_| &mut self.written_files.push_mut((path, Weak::new())).1);
        Ok((file, entry))
    }

    /// Opens the file through the sandbox if no descriptor is cached.
    fn get_descriptor_index(&mut self, file_spec: &Place, needs_write: bool) -> FileResult<usize> {
        if let Some(index) = self.descriptors.find_index(file_spec, needs_write) {
            return Ok(index);
        }
        let file = match needs_write {
            true => self.open_for_writing(file_spec, &mut File::options())?.0,
            false => self.open_for_reading(file_spec)?,
        };
        Ok(self.descriptors.insert_file(file_spec, needs_write, file))
    }

    fn remove_entry(
        &mut self,
        file_spec: &Place,
        expects_directory: bool,
        remove: fn(&Path) -> io::Result<()>,
    ) -> FileResult<()> {
        let location = self.locate_file(file_spec, false)?;
        let path = location.get_path();
        // The player is not asked about an operation that cannot succeed.
        if path.is_dir() != expects_directory && has_entry(path) && !path.is_symlink() {
            self.sandbox.check_read(path)?;
            return Err(FileError::Failed);
        }
        let (path, _) = self.authorize_change(location, Change::Delete, |_| false)?;
        self.release_files();
        let descendants = list_descendants(&path)?;
        remove(&path)?;
        for removed in descendants.iter().chain([&path]) {
            self.sandbox.record_removal(removed);
        }
        Ok(())
    }
}

enum Location {
    /// An absolute path without links, which the sandbox must check.
    Sandboxed(PathBuf),
    /// A special or temporary file, which is always the story's.
    Private(PathBuf),
}

impl Location {
    fn get_path(&self) -> &Path {
        let (Self::Sandboxed(path) | Self::Private(path)) = self;
        path
    }
}

/// A directory cannot be read as a file, and a pipe or a device could stall the story.
fn check_regular_file(path: &Path) -> FileResult<()> {
    match path.metadata() {
        Ok(metadata) if !metadata.is_file() => Err(FileError::Failed),
        _ => Ok(()),
    }
}

/// Whether the file at `path` is a saved game of the story that saved `contents`.
fn is_earlier_save(path: &Path, contents: &[u8]) -> bool {
    let read_story = |bytes: &[u8]| match SaveInfo::read(bytes) {
        Ok((clew_vm::FileKind::Game, info)) => Some(info.story),
        _ => None,
    };
    let earlier = fs::read(path).ok().and_then(|bytes| read_story(&bytes));
    (read_story(contents).zip(earlier))
        .is_some_and(|(story, earlier)| story.is_same_story(&earlier))
}

impl Drop for DiskFiles {
    fn drop(&mut self) {
        self.release_files();
    }
}

impl Files for DiskFiles {
    fn open(&mut self, file_spec: &Place, access: Access) -> FileResult<()> {
        let truncates = access != Access::ReadWriteKeep;
        let file = match access {
            Access::Read => self.open_for_reading(file_spec)?,
            _ => (self.open_for_writing(file_spec, File::options().truncate(truncates))?).0,
        };
        self.descriptors
            .insert_file(file_spec, access != Access::Read, file);
        Ok(())
    }

    fn read(&mut self, file_spec: &Place, offset: u64, size: usize) -> FileResult<Vec<u8>> {
        let index = self.get_descriptor_index(file_spec, false)?;
        Ok(self.descriptors.read_at(index, offset, size)?)
    }

    fn write(&mut self, file_spec: &Place, offset: Option<u64>, bytes: &[u8]) -> FileResult<u64> {
        let index = self.get_descriptor_index(file_spec, true)?;
        Ok(self.descriptors.write_at(index, offset, bytes)?)
    }

    fn get_size(&mut self, file_spec: &Place) -> FileResult<u64> {
        let index = self.get_descriptor_index(file_spec, false)?;
        Ok(self.descriptors.get_size(index)?)
    }

    fn close(&mut self, file_spec: &Place) {
        self.descriptors.close_file(file_spec);
    }

    fn read_whole(&mut self, file_spec: &Place) -> FileResult<Vec<u8>> {
        let mut file = self.open_for_reading(file_spec)?;
        if file.metadata()?.len() > MAX_WHOLE_FILE {
            return Err(FileError::Failed);
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn replace(&mut self, file_spec: &Place, contents: &[u8]) -> FileResult<()> {
        let location = self.locate_file(file_spec, true)?;
        let is_replaceable = |path: &Path| path.is_file() && is_earlier_save(path, contents);
        let (path, scope) = self.authorize_change(location, Change::Write, is_replaceable)?;
        self.descriptors.close_all();
        let mut storage = DiskStorage::new(self.paths.data_directory.as_deref());
        storage.program = self.program.clone();
        storage.write_saved_game(&path, contents)?;
        if scope.is_some() {
            self.sandbox.grants.set_scope(&path, Scope::Unmodified);
        }
        Ok(())
    }

    fn open_log(&mut self, file_spec: &Place, truncates: bool) -> FileResult<Appender> {
        if truncates {
            self.open_for_writing(file_spec, File::options().truncate(true))?;
        }
        let (file, entry) = self.open_for_writing(file_spec, File::options().append(true))?;
        let file = Rc::new(file);
        if let Some(entry) = entry {
            *entry = Rc::downgrade(&file);
        }
        let mut file = Some(file);
        Ok(Box::new(move |bytes| {
            if let Some(Err(error)) = file.as_deref().map(|mut file| file.write_all(bytes)) {
                complain(&format!(
                    "a log file cannot be written any further: {error}"
                ));
                file = None;
            }
        }))
    }

    fn delete(&mut self, file_spec: &Place) -> FileResult<()> {
        self.remove_entry(file_spec, false, |path| fs::remove_file(path))
    }

    fn rename(&mut self, from: &Place, to: &Place) -> FileResult<()> {
        let (source, target) = (self.locate_file(from, false)?, self.locate_file(to, false)?);
        // Temporary files, special files and slots are opened without asking where links lead.
        let follows_links = match &target {
            Location::Sandboxed(path) => {
                let data_directory = self.paths.data_directory.as_ref();
                data_directory.is_some_and(|directory| path.starts_with(directory))
            }
            Location::Private(_) => true,
        };
        if follows_links && (source.get_path().is_symlink() || source.get_path().is_dir()) {
            return Err(FileError::Forbidden);
        }
        let (target, _) = self.authorize_change(target, Change::Write, |_| true)?;
        if has_entry(&target) {
            return Err(FileError::Failed);
        }
        self.release_files();
        let is_private = matches!(source, Location::Private(_));
        let (source, scope) = self.authorize_change(source, Change::Rename, |_| false)?;
        let mut scopes = vec![(source.clone(), scope)];
        if is_private {
            scopes[0].1 = Some(Scope::Unmodified);
        }
        for path in list_descendants(&source)? {
            let scope = self.sandbox.grants.get_current_scope(&path);
            scopes.push((path, scope));
        }
        fs::rename(&source, &target)?;
        for (old_path, scope) in scopes {
            self.sandbox.record_removal(&old_path);
            if let (Some(scope), Ok(relative)) = (scope, old_path.strip_prefix(&source)) {
                let new_path = PathBuf::from_iter(target.iter().chain(relative));
                self.sandbox.grants.set_scope(&new_path, scope);
            }
        }
        Ok(())
    }

    fn create_folder(&mut self, file_spec: &Place, with_parents: bool) -> FileResult<()> {
        let location = self.locate_file(file_spec, true)?;
        if matches!(location, Location::Private(_)) {
            return Err(FileError::Failed);
        }
        let (path, _) = self.authorize_change(location, Change::Write, |_| true)?;
        let missing = Vec::from_iter(path.ancestors().take_while(|path| !has_entry(path)));
        fs::DirBuilder::new()
            .recursive(with_parents && !missing.is_empty())
            .create(&path)?;
        for directory in missing {
            self.sandbox.grants.set_scope(directory, Scope::SameFile);
        }
        Ok(())
    }

    fn remove_folder(&mut self, file_spec: &Place, with_contents: bool) -> FileResult<()> {
        self.remove_entry(
            file_spec,
            true,
            match with_contents {
                true => |path| fs::remove_dir_all(path),
                false => |path| fs::remove_dir(path),
            },
        )
    }

    fn list(&mut self, file_spec: &Place) -> FileResult<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(self.authorize_read(file_spec)?)? {
            let entry = entry?;
            if self.sandbox.check_read(&entry.path()).is_ok() {
                names.push(entry.file_name().to_string_lossy().into_owned());
            }
        }
        names.sort();
        Ok(names)
    }

    fn info(&mut self, file_spec: &Place, follow_link: bool) -> FileResult<FileInfo> {
        let location = self.locate_file(file_spec, follow_link)?;
        if let Location::Sandboxed(path) = &location {
            self.sandbox.check_inspect(path)?;
        }
        let path = location.get_path();
        let metadata = path.symlink_metadata()?;
        let to_milliseconds = |time: io::Result<SystemTime>| {
            Some(jiff::Timestamp::try_from(time.ok()?).ok()?.as_millisecond())
        };
        let link_target = path.read_link().ok();
        Ok(FileInfo {
            kind: match metadata.file_type() {
                kind if kind.is_file() => FileKind::File,
                kind if kind.is_dir() => FileKind::Folder,
                kind if kind.is_symlink() => FileKind::Link,
                _ => FileKind::Other,
            },
            size: metadata.len(),
            created: to_milliseconds(metadata.created()),
            modified: to_milliseconds(metadata.modified()),
            accessed: to_milliseconds(metadata.accessed()),
            link_target: link_target.and_then(|target| match target.has_root() {
                true => self.paths.make_virtual_path(&target).ok(),
                false => Some(target.to_string_lossy().into_owned()),
            }),
            writable: !metadata.permissions().readonly(),
        })
    }

    fn absolute_path(&mut self, file_spec: &Place) -> FileResult<String> {
        let path = match file_spec {
            Place::Temporary(number) => return Ok(paths::format_temporary_path(*number)),
            Place::Path(name) if Path::new(name).has_root() => return Ok(name.clone()),
            _ => self.locate_file(file_spec, false)?,
        };
        Ok(self.paths.make_virtual_path(path.get_path())?)
    }

    fn new_temporary(&mut self) -> FileResult<u32> {
        Ok(self.temporary_files.allocate_number()?)
    }
}
