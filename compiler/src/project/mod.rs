//! From options to the list of files that make up a story.

mod library;
mod options;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use options::{Action, Argument, ModuleRequest, Options, ResourceRequest};

use crate::decode::{CharacterSet, decode};
use crate::diagnostic::Diagnostic;
use crate::files::{Files, folder_of, is_same_path, read_text_file, search};
use crate::source_map::{SourceFile, SourceMap};
use crate::span::Span;

/// What the host adds to a build.
#[derive(Clone, Debug, Default)]
pub struct Installation {
    /// Holds `tads.h`, `_main.t` and the rest of the system library.
    pub system_folder: PathBuf,
    /// Searched last, in order, for libraries, sources and headers.
    pub library_folders: Vec<PathBuf>,
    /// The values of `__DATE__` and `__TIME__`.
    pub date: String,
    pub time: String,
}

#[derive(Clone, Debug)]
pub struct Project {
    pub options: Options,
    pub installation: Installation,
    /// In link order.
    pub modules: Vec<ModuleFile>,
    /// Those of the options, after those of the libraries.
    pub resources: Vec<ResourceRequest>,
    pub include_folders: Vec<PathBuf>,
    pub source_folders: Vec<PathBuf>,
    /// For files that do not name their own.
    pub character_set: CharacterSet,
}

#[derive(Clone, Debug)]
pub struct ModuleFile {
    /// As the project or its library gives it.
    pub name: String,
    pub path: PathBuf,
    /// As [`Files::identity`] gives it.
    pub identity: PathBuf,
}

const START_UP_MODULE: &str = "_main.t";
/// How advice names the option that adds a source folder.
pub(crate) const SOURCE_OPTION: &str = "`-Fs` (`-L` for `clew build`)";

struct Resolver<'a> {
    project: Project,
    files: &'a dyn Files,
    sources: &'a SourceMap,
    diagnostics: &'a mut Vec<Diagnostic>,
    /// The libraries being read, outermost first.
    open_libraries: Vec<PathBuf>,
    library_count: usize,
}

impl Project {
    /// A project without modules, whose folders are those of the options.
    pub fn empty(options: Options, installation: Installation) -> Project {
        let source_folders = search_order(
            &options.source_folders,
            &options.system_library,
            &installation,
        );
        let include_folders = search_order(
            &options.include_folders,
            &options.system_includes,
            &installation,
        );
        Project {
            modules: Vec::new(),
            resources: Vec::new(),
            character_set: options.character_set.unwrap_or_default(),
            include_folders,
            source_folders,
            options,
            installation,
        }
    }

    /// Finds every module and library that the options name.
    pub fn resolve(
        options: Options,
        installation: Installation,
        files: &dyn Files,
        sources: &SourceMap,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Project {
        let requests = options.modules.clone();
        let mut resolver = Resolver {
            project: Project::empty(options, installation),
            files,
            sources,
            diagnostics,
            open_libraries: Vec::new(),
            library_count: 0,
        };
        for request in &requests {
            resolver.add(request);
        }
        resolver.finish()
    }

    /// Where the story goes: by default, beside the first source file that the options name.
    pub fn output(&self) -> PathBuf {
        let Options {
            output, modules, ..
        } = &self.options;
        output.clone().unwrap_or_else(|| {
            let own = modules
                .iter()
                .find(|module| !module.is_library)
                .or(modules.last());
            let name = own.map(|module| module.name.clone()).unwrap_or_default();
            let path = |text: &str| name.folder.join(with_extension(text, "t"));
            let literal = path(&name.text);
            let is_literal = self
                .modules
                .iter()
                .any(|module| is_same_path(&module.path, &literal));
            let source = if is_literal {
                literal
            } else {
                path(&name.text.replace('\\', "/"))
            };
            source.with_extension("t3")
        })
    }

    pub(crate) fn help_for_missing_header(&self) -> String {
        match &self.options.system_includes {
            Some(folder) => format!(
                "name its folder with `-I`; system headers were looked for in `{}`, which `-FI` overrides",
                folder.display()
            ),
            None => "name its folder with `-I`, or add its library to the project with `-lib`"
                .to_owned(),
        }
    }
}

/// The built-in system library comes before installed libraries, because those are often kept
/// beside another system library, whose modules would not go with the built-in headers.
fn search_order(
    own: &[PathBuf],
    system: &Option<PathBuf>,
    installation: &Installation,
) -> Vec<PathBuf> {
    let installed =
        std::iter::once(&installation.system_folder).chain(&installation.library_folders);
    own.iter().chain(system).chain(installed).cloned().collect()
}

impl Resolver<'_> {
    fn add(&mut self, request: &ModuleRequest) {
        let Some(path) = self.locate(&request.name, request.is_library) else {
            return;
        };
        if request.is_library {
            self.add_library(
                &path,
                request.name.span,
                &[String::new()],
                &request.excluded,
            );
        } else {
            self.add_module(&request.name, path);
        }
    }

    fn add_module(&mut self, name: &Argument, path: PathBuf) {
        let identity = self.files.identity(&path);
        let is_listed = |module: &ModuleFile| module.identity.as_os_str() == identity;
        if self.project.modules.iter().any(is_listed) {
            let message = format!("`{}` is in the project twice, and is built once", name.text);
            if !path.starts_with(&self.project.installation.system_folder) {
                self.diagnostics
                    .push(Diagnostic::warning(name.span, message));
            }
            return;
        }

        self.project.modules.push(ModuleFile {
            name: name.text.clone(),
            path,
            identity,
        });
    }

    fn finish(mut self) -> Project {
        let is_start_up = |module: &ModuleFile| module.path.ends_with(START_UP_MODULE);
        let Options {
            action,
            no_default_modules,
            ..
        } = self.project.options;
        if action == Action::Build
            && !no_default_modules
            && !self.project.modules.iter().any(is_start_up)
        {
            let name = Argument {
                folder: self.project.options.folder.clone(),
                ..Argument::new(START_UP_MODULE)
            };
            if let Some(path) = self.locate(&name, false) {
                self.project.modules.insert(
                    0,
                    ModuleFile {
                        name: name.text,
                        identity: self.files.identity(&path),
                        path,
                    },
                );
            }
        }
        let mut project = self.project;
        project.include_folders.push(project.options.folder.clone());
        project
            .resources
            .extend(project.options.resources.iter().cloned());
        project
    }

    fn locate(&mut self, name: &Argument, is_library: bool) -> Option<PathBuf> {
        let extension = if is_library { "tl" } else { "t" };
        let written = name.text.replace('\\', "/");
        let folders = || {
            std::iter::once(&name.folder)
                .chain(&self.project.source_folders)
                .map(AsRef::as_ref)
        };
        let look_for = |written: &str| {
            search(self.files, folders(), &with_extension(written, extension))
                .or_else(|| search(self.files, folders(), &format!("{written}.{extension}")))
        };
        if let Some(path) = look_for(&name.text) {
            return Some(path);
        }
        let elsewhere = is_from_another_machine(&written);
        let mut endings = written
            .match_indices('/')
            .map(|(slash, _)| &written[slash + 1..]);
        if elsewhere && let Some(path) = endings.find_map(look_for) {
            let message = format!(
                "`{}` is not on this machine, so `{}` is used",
                name.text,
                path.display()
            );
            self.diagnostics
                .push(Diagnostic::warning(name.span, message));
            return Some(path);
        }
        let kind = if is_library { "library" } else { "source file" };
        let mut error =
            Diagnostic::error(name.span, format!("cannot find the {kind} `{}`", name.text));
        let absent = (self.project.options.system_library.as_ref())
            .filter(|folder| self.files.entry(folder).is_none());
        error.help = Some(match absent {
            _ if elsewhere => format!(
                "this path is from another machine: name the folder that holds the file here with {SOURCE_OPTION}"
            ),
            Some(folder) => format!(
                "the project expects libraries in `{}`, which is not on this machine: override that with `-FL`, or set T3_LIBDIR",
                folder.display()
            ),
            None if is_library => format!(
                "name the folder that holds your libraries with {SOURCE_OPTION}, or set T3_LIBDIR"
            ),
            None => format!("check the name, or add its folder with {SOURCE_OPTION}"),
        });
        let wanted = PathBuf::from(with_extension(&written, extension));
        let neighbours = self.files.list(&name.folder.join(folder_of(&wanted)));
        let file_name = wanted.file_name().unwrap_or_default().to_string_lossy();
        let same_kind = neighbours
            .iter()
            .filter(|other| Path::new(other).extension() == wanted.extension());
        self.diagnostics
            .push(error.with_suggestion(&file_name, same_kind.map(String::as_str)));
        None
    }
}

/// Adds the usual extension to a name that has none.
fn with_extension(name: &str, extension: &str) -> String {
    match Path::new(name).extension() {
        Some(_) => name.to_owned(),
        None => format!("{name}.{extension}"),
    }
}

/// `/home/...`, `C:/...`, or `C%3A/...` as Workbench writes it.
fn is_from_another_machine(path: &str) -> bool {
    let after_drive = path.get(1..).unwrap_or_default().to_ascii_uppercase();
    path.starts_with('/') || after_drive.starts_with(':') || after_drive.starts_with("%3A")
}

/// Reads a project or library file, so that messages can point into it.
fn read_list_file(
    path: &Path,
    span: Span,
    files: &dyn Files,
    sources: &SourceMap,
) -> Result<Arc<SourceFile>, Diagnostic> {
    let shown = path.display().to_string();
    let bytes = read_text_file(files, path).map_err(|cause| Diagnostic::error(span, cause))?;
    Ok(sources.add(shown, decode(&bytes, CharacterSet::default()).text))
}
