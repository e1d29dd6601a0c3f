//! A host with no terminal and no disk, which checks what it is given to show.

use std::collections::BTreeMap;

use clew_compiler::run_time::DynamicCompiler;
use clew_vm::Host;
use clew_vm::console::{Features, Layout, Logs, Page, Piece, Screen, Sink, Style};
use clew_vm::host::{
    Access, Appender, FileError, FileInfo, FileResult, Files, MemoryStorage, Place,
    RunTimeCompiler, Storage,
};

const LARGEST_FILE: u64 = 1 << 20;

pub struct World {
    plain: Layout<Inspector>,
    rich: Layout<Inspector>,
    logs: Logs,
    pub storage: MemoryStorage,
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Default for World {
    fn default() -> World {
        World {
            plain: Layout::plain(Inspector, 79),
            rich: Layout::rich(Inspector, 30),
            logs: Logs::default(),
            storage: MemoryStorage::default(),
            files: BTreeMap::new(),
        }
    }
}

/// A page that fails on anything that could steer a terminal.
struct Inspector;

impl Page for Inspector {
    fn write(&mut self, text: &str, _: Style) {
        assert!(!text.contains(char::is_control), "{text:?}");
    }

    fn end_row(&mut self) {}
}

impl Sink for World {
    fn put(&mut self, piece: &Piece<'_>) {
        self.plain.put(piece);
        self.rich.put(piece);
    }
}

impl Screen for World {
    fn features(&self) -> Features {
        Features {
            banners: true,
            ..Features::default()
        }
    }

    fn flush(&mut self) {
        self.plain.flush_for_input();
        self.rich.flush_for_input();
    }

    fn logs(&mut self) -> Option<&mut Logs> {
        Some(&mut self.logs)
    }
}

impl Host for World {
    fn screen(&mut self) -> &mut dyn Screen {
        self
    }

    fn files(&mut self) -> Option<&mut dyn Files> {
        Some(self)
    }

    fn storage(&mut self) -> Option<&mut dyn Storage> {
        Some(&mut self.storage)
    }

    fn compiler(&self) -> Option<&'static dyn RunTimeCompiler> {
        Some(&DynamicCompiler)
    }
}

fn name_of(place: &Place) -> String {
    match place {
        Place::Path(path) => path.clone(),
        other => format!("{other:?}"),
    }
}

macro_rules! refused {
    ($($name:ident($($parameter:ty),*) -> $result:ty;)*) => {$(
        fn $name(&mut self, $(_: $parameter),*) -> FileResult<$result> {
            Err(FileError::Forbidden)
        }
    )*};
}

impl Files for World {
    fn open(&mut self, place: &Place, _: Access) -> FileResult<()> {
        self.files.entry(name_of(place)).or_default();
        Ok(())
    }

    fn read(&mut self, place: &Place, offset: u64, size: usize) -> FileResult<Vec<u8>> {
        let contents = self.files.get(&name_of(place)).ok_or(FileError::NotFound)?;
        let rest = contents.get(offset as usize..).unwrap_or_default();
        Ok(rest[..size.min(rest.len())].to_vec())
    }

    fn write(&mut self, place: &Place, offset: Option<u64>, bytes: &[u8]) -> FileResult<u64> {
        let contents = self.files.entry(name_of(place)).or_default();
        let start = offset.unwrap_or(contents.len() as u64);
        if start > LARGEST_FILE {
            return Err(FileError::Failed);
        }
        let range = start as usize..start as usize + bytes.len();
        contents.resize(contents.len().max(range.end), 0);
        contents[range].copy_from_slice(bytes);
        Ok(start)
    }

    fn get_size(&mut self, place: &Place) -> FileResult<u64> {
        let contents = self.files.get(&name_of(place)).ok_or(FileError::NotFound)?;
        Ok(contents.len() as u64)
    }

    fn close(&mut self, _: &Place) {}

    fn read_whole(&mut self, place: &Place) -> FileResult<Vec<u8>> {
        self.files
            .get(&name_of(place))
            .cloned()
            .ok_or(FileError::NotFound)
    }

    fn replace(&mut self, place: &Place, contents: &[u8]) -> FileResult<()> {
        self.files.insert(name_of(place), contents.into());
        Ok(())
    }

    fn open_log(&mut self, _: &Place, _: bool) -> FileResult<Appender> {
        Ok(Box::new(|_| {}))
    }

    fn new_temporary(&mut self) -> FileResult<u32> {
        Ok(0)
    }

    refused! {
        delete(&Place) -> ();
        rename(&Place, &Place) -> ();
        create_folder(&Place, bool) -> ();
        remove_folder(&Place, bool) -> ();
        list(&Place) -> Vec<String>;
        info(&Place, bool) -> FileInfo;
        absolute_path(&Place) -> String;
    }
}
