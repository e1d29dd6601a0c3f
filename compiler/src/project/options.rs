//! The options of `t3make`, from a command line or a project file.

use std::path::{Path, PathBuf};

use crate::decode::{CharacterSet, character_set_named};
use crate::diagnostic::Diagnostic;
use crate::files::{Files, find, folder_of, search};
use crate::source_map::SourceMap;
use crate::span::Span;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub action: Action,
    pub modules: Vec<ModuleRequest>,
    pub resources: Vec<ResourceRequest>,
    /// `-D` and `-U` in order. `None` undefines.
    pub macros: Vec<(String, Option<String>)>,
    pub include_folders: Vec<PathBuf>,
    pub source_folders: Vec<PathBuf>,
    /// `-FI`
    pub system_includes: Option<PathBuf>,
    /// `-FL`
    pub system_library: Option<PathBuf>,
    pub output: Option<PathBuf>,
    /// `-Os`
    pub strings_file: Option<PathBuf>,
    pub character_set: Option<CharacterSet>,
    pub debug: bool,
    /// By default, preinit runs in every build but a debug build.
    pub preinit: Option<bool>,
    pub no_default_modules: bool,
    pub source_text_group: bool,
    pub quiet: bool,
    pub no_banner: bool,
    pub quote_file_names: bool,
    pub no_warnings: bool,
    pub warnings_are_errors: bool,
    pub status_prefix: Option<String>,
    /// The folder of the project file, or else the current one.
    pub folder: PathBuf,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Action {
    #[default]
    Build,
    /// `-c`
    Check,
    Clean,
    /// `-P`
    Preprocess,
    /// `-Pi`
    ListIncludes,
    Help,
}

/// A word of a command line or a project file.
#[derive(Clone, Debug, Default)]
pub struct Argument {
    pub text: String,
    pub span: Span,
    /// Where a relative path starts from.
    pub folder: PathBuf,
}

#[derive(Clone, Debug)]
pub struct ModuleRequest {
    pub name: Argument,
    pub is_library: bool,
    /// `-x`
    pub excluded: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct ResourceRequest {
    /// A file, `file=alias`, or a folder.
    pub name: Argument,
    pub recurse: bool,
}

const DEFAULT_PROJECT: &str = "Makefile.t3m";
const MOST_PROJECT_FILES: usize = 100;
/// Options whose value may follow with or without a space.
const PREFIXES: [&str; 10] = [
    "-Fs", "-Fy", "-Fo", "-Fa", "-FI", "-FL", "-Os", "-D", "-U", "-I",
];
const OTHERS_WITH_VALUES: [&str; 8] = [
    "-cs",
    "-f",
    "-o",
    "-statprefix",
    "-source",
    "-file",
    "-lib",
    "-x",
];
const FLAGS: &str = "-a -al -c -clean -d -errnum -FC -Gstg -help -nobanner -nodef -nopre -norecurse \
                     -P -Pi -pre -q -quotefname -recurse -res -statpct -v -w0 -w1 -w2 -we";

impl Argument {
    pub fn new(text: impl Into<String>) -> Argument {
        Argument {
            text: text.into(),
            ..Argument::default()
        }
    }

    /// The path that it names, which need not exist.
    fn path(&self, files: &dyn Files) -> PathBuf {
        let literal = || self.folder.join(self.text.replace('\\', "/"));
        find(files, &self.folder, &self.text).unwrap_or_else(literal)
    }

    /// The path of a file to write, which keeps the letter case of its own name.
    fn output_path(&self, files: &dyn Files) -> PathBuf {
        let text = self.text.replace('\\', "/");
        let (folder, name) = text.split_at(text.rfind('/').map_or(0, |slash| slash + 1));
        Argument {
            text: folder.to_owned(),
            ..self.clone()
        }
        .path(files)
        .join(name)
    }
}

impl Options {
    /// Reads a command line, and then the project files that it names. Without any modules or
    /// project file, it reads `Makefile.t3m`.
    pub fn parse(
        command_line: impl IntoIterator<Item = String>,
        files: &dyn Files,
        sources: &SourceMap,
    ) -> Result<Options, Diagnostic> {
        let mut options = Options::default();
        let mut projects = Vec::new();
        options.read(
            command_line.into_iter().map(Argument::new),
            &mut projects,
            files,
        )?;
        if projects.is_empty() && options.modules.is_empty() && options.action != Action::Help {
            find(files, Path::new(""), DEFAULT_PROJECT).ok_or_else(|| {
                Diagnostic::error(
                    Span::NOWHERE,
                    format!("there is nothing to build, and no `{DEFAULT_PROJECT}` here"),
                )
                .with_help("name source files, or a project file with `-f`")
            })?;
            projects.push(Argument::new(DEFAULT_PROJECT));
        }
        let typed = options.clone();
        let mut read_count = 0;
        while let Some(project) = projects.get(read_count).cloned() {
            if read_count == MOST_PROJECT_FILES {
                return Err(Diagnostic::error(
                    project.span,
                    "these project files name each other without end",
                ));
            }
            let (folder, arguments) = read_project_file(&project, files, sources)?;
            if read_count == 0 {
                options.folder = folder;
            }
            options.read(arguments.into_iter(), &mut projects, files)?;
            read_count += 1;
        }
        // What was typed overrides a project file, which may come from another machine.
        options.output = typed.output.or(options.output);
        options.system_includes = typed.system_includes.or(options.system_includes);
        options.system_library = typed.system_library.or(options.system_library);
        options.preinit = typed.preinit.or(options.preinit);
        options.no_warnings |= typed.no_warnings;
        options.macros.extend(typed.macros);
        Ok(options)
    }

    pub fn runs_preinit(&self) -> bool {
        self.preinit.unwrap_or(!self.debug)
    }

    fn read(
        &mut self,
        mut arguments: impl Iterator<Item = Argument>,
        projects: &mut Vec<Argument>,
        files: &dyn Files,
    ) -> Result<(), Diagnostic> {
        // After `-res`: whether folders are searched in depth.
        let mut recurse = None;
        while let Some(argument) = arguments.next() {
            let text = argument.text.as_str();
            let prefix = PREFIXES.into_iter().find(|prefix| text.starts_with(prefix));
            if let Some(option) = prefix.or(OTHERS_WITH_VALUES
                .into_iter()
                .find(|&option| option == text))
            {
                let value = match &text[option.len()..] {
                    "" => arguments.next().ok_or_else(|| {
                        Diagnostic::error(
                            argument.span,
                            format!("`{option}` needs a value after it"),
                        )
                    })?,
                    attached => Argument {
                        text: attached.to_owned(),
                        ..argument.clone()
                    },
                };
                if option == "-f" {
                    projects.push(value);
                } else {
                    self.set(option, value, files)?;
                }
                continue;
            }
            match (text, recurse) {
                ("-res", _) | ("-recurse", Some(_)) => recurse = Some(true),
                ("-norecurse", Some(_)) => recurse = Some(false),
                _ if text.starts_with('-') => self.raise(&argument)?,
                (_, Some(recurse)) => self.resources.push(ResourceRequest {
                    name: argument,
                    recurse,
                }),
                (_, None) => {
                    let is_library = text.to_ascii_lowercase().ends_with(".tl");
                    self.request(argument, is_library);
                }
            }
        }
        Ok(())
    }

    fn request(&mut self, name: Argument, is_library: bool) {
        self.modules.push(ModuleRequest {
            name,
            is_library,
            excluded: Vec::new(),
        });
    }

    fn set(&mut self, option: &str, value: Argument, files: &dyn Files) -> Result<(), Diagnostic> {
        match option {
            "-D" => {
                let (name, body) = value.text.split_once('=').unwrap_or((&value.text, "1"));
                self.macros.push((name.to_owned(), Some(body.to_owned())));
            }
            "-U" => self.macros.push((value.text, None)),
            "-I" => self.include_folders.push(value.path(files)),
            "-Fs" => self.source_folders.push(value.path(files)),
            "-FI" => self.system_includes = Some(value.path(files)),
            "-FL" => self.system_library = Some(value.path(files)),
            "-o" => self.output = Some(value.output_path(files)),
            "-Os" => self.strings_file = Some(value.output_path(files)),
            "-statprefix" => self.status_prefix = Some(value.text),
            "-source" | "-file" => self.request(value, false),
            "-lib" => self.request(value, true),
            "-cs" => {
                let unknown = format!("the character set `{}` is not known", value.text);
                self.character_set = Some(
                    character_set_named(&value.text)
                        .ok_or(Diagnostic::error(value.span, unknown))?,
                );
            }
            "-x" => match self.modules.last_mut() {
                Some(module) if module.is_library => module.excluded.push(value.text),
                _ => {
                    return Err(Diagnostic::error(
                        value.span,
                        "`-x` must come straight after a library",
                    ));
                }
            },
            // There are no symbol, object or assembly files to put anywhere.
            _ => {}
        }
        Ok(())
    }

    fn raise(&mut self, flag: &Argument) -> Result<(), Diagnostic> {
        let is_warning_number = |text: &str| {
            let number = text.strip_prefix("-w-").or(text.strip_prefix("-w+"));
            number.is_some_and(|number| number.parse::<u32>().is_ok())
        };
        match flag.text.as_str() {
            "-c" => self.action = Action::Check,
            "-clean" => self.action = Action::Clean,
            "-P" => self.action = Action::Preprocess,
            "-Pi" => self.action = Action::ListIncludes,
            "-help" | "--help" | "-h" | "-?" => self.action = Action::Help,
            "-d" => self.debug = true,
            "-Gstg" => self.source_text_group = true,
            "-nobanner" => self.no_banner = true,
            "-nodef" => self.no_default_modules = true,
            "-q" => self.quiet = true,
            "-quotefname" => self.quote_file_names = true,
            text @ ("-pre" | "-nopre") => self.preinit = Some(text == "-pre"),
            text @ ("-w0" | "-w1" | "-w2") => self.no_warnings = text == "-w0",
            text @ ("-we" | "-we-") => self.warnings_are_errors = text == "-we",
            // Every build is a full one, and every message is given in full, without a number.
            "-a" | "-al" | "-errnum" | "-FC" | "-statpct" | "-v" => {}
            text if is_warning_number(text) => {}
            text => {
                let known = FLAGS.split(' ').chain(PREFIXES).chain(OTHERS_WITH_VALUES);
                return Err(
                    Diagnostic::error(flag.span, format!("there is no option `{text}`"))
                        .with_help("`clew t3make -help` lists them")
                        .with_suggestion(text, known),
                );
            }
        }
        Ok(())
    }
}

/// The folder of a project file, and its words.
fn read_project_file(
    name: &Argument,
    files: &dyn Files,
    sources: &SourceMap,
) -> Result<(PathBuf, Vec<Argument>), Diagnostic> {
    let look_for = |text: &str| search(files, [name.folder.as_path()], text);
    let path = look_for(&name.text).or_else(|| look_for(&format!("{}.t3m", name.text)));
    let path = path.ok_or_else(|| {
        Diagnostic::error(
            name.span,
            format!("cannot find the project file `{}`", name.text),
        )
    })?;
    let file = super::read_list_file(&path, name.span, files, sources)?;
    let folder = folder_of(&path).to_owned();
    let mut arguments = Vec::new();
    let mut rest = file.text.trim_start();
    // What follows `[Config]` is the editor's own settings.
    while !rest.is_empty() && !rest.starts_with("[Config") {
        let offset = |rest: &str| file.base + (file.text.len() - rest.len()) as u32;
        let start = offset(rest);
        if rest.starts_with('#') {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        } else {
            let text = take_word(&mut rest);
            arguments.push(Argument {
                text,
                span: Span::new(start, offset(rest)),
                folder: folder.clone(),
            });
        }
        rest = rest.trim_start();
    }
    Ok((folder, arguments))
}

/// Reads up to white space outside double quotes. Within them, `""` is one quote.
fn take_word(rest: &mut &str) -> String {
    let mut word = String::new();
    let mut quoted = false;
    while let Some(character) = rest.chars().next() {
        if character == '\n' || (character.is_whitespace() && !quoted) {
            break;
        }
        *rest = &rest[character.len_utf8()..];
        match rest.strip_prefix('"') {
            Some(after) if character == '"' && quoted => {
                word.push('"');
                *rest = after;
            }
            _ if character == '"' => quoted = !quoted,
            _ => word.push(character),
        }
    }
    word
}
