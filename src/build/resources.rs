//! Bundles pictures, sounds and other files into an image.

use std::path::{Path, PathBuf};

use clew_compiler::diagnostic::Diagnostic;
use clew_compiler::files::{Entry, Files, find, folder_of};
use clew_compiler::project::{Project, ResourceRequest};
use clew_image::{Image, Resource, ResourceLink};

use super::disk::Disk;

/// A debug build only links to the files, and does without those that are not there.
pub fn bundle(project: &Project, image: &mut Image) -> Result<(), Diagnostic> {
    for ResourceRequest { name, recurse } in &project.resources {
        let written = name.text.replace('\\', "/");
        let (file, alias) = match written.split_once('=') {
            Some(parts) if find(&Disk, &name.folder, &written).is_none() => parts,
            _ => (written.as_str(), written.as_str()),
        };
        // Preinit writes its files, such as `GameInfo.txt`, beside the image.
        let beside_image = || find(&Disk, folder_of(&project.output()), file);
        let Some(path) = find(&Disk, &name.folder, file).or_else(beside_image) else {
            if project.options.debug {
                continue;
            }
            return Err(
                Diagnostic::error(name.span, format!("cannot find the resource `{file}`"))
                    .with_help("check its name, or take it out of the project"),
            );
        };
        let mut found = Vec::new();
        collect(
            path,
            alias.trim_start_matches("./").trim_end_matches('/'),
            *recurse,
            &mut Vec::new(),
            &mut found,
        );
        for (resource, path) in found {
            if project.options.debug {
                let path = path.display().to_string();
                image.resource_links.push(ResourceLink {
                    name: resource,
                    path,
                });
            } else {
                let data = Disk.read(&path).map_err(|error| {
                    Diagnostic::error(
                        name.span,
                        format!("cannot read `{}`: {error}", path.display()),
                    )
                })?;
                image.resources.push(Resource {
                    name: resource,
                    data: data.into_owned(),
                });
            }
        }
    }
    Ok(())
}

/// `ancestors` keeps a link to an enclosing folder from being followed for ever.
fn collect(
    path: PathBuf,
    name: &str,
    recurse: bool,
    ancestors: &mut Vec<PathBuf>,
    found: &mut Vec<(String, PathBuf)>,
) {
    if Disk.entry(&path) == Some(Entry::File) {
        return found.push((name.to_owned(), path));
    }
    let identity = Disk.identity(&Path::new(".").join(&path));
    if !(recurse || ancestors.is_empty()) || ancestors.contains(&identity) {
        return;
    }
    ancestors.push(identity);
    // Hidden files belong to the author's tools, and are not for publishing.
    for child in Disk
        .list(&path)
        .into_iter()
        .filter(|child| !child.starts_with('.'))
    {
        let child_name = if matches!(name, "" | ".") {
            child.clone()
        } else {
            format!("{name}/{child}")
        };
        collect(path.join(child), &child_name, recurse, ancestors, found);
    }
    ancestors.pop();
}
