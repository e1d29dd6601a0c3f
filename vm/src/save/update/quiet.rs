//! Running a story unseen.

use std::any::Any;
use std::cell::Cell;
use std::io;
use std::rc::Rc;

use crate::console::{Features, Piece, Screen, Sink};
use crate::history::SegmentId;
use crate::host::{Environment, Files, Host, RunTimeCompiler, Storage};
use crate::machine::Vm;

/// Holds the place of a host that is elsewhere.
pub struct Nobody(pub ());

impl Host for Nobody {
    fn screen(&mut self) -> &mut dyn Screen {
        &mut self.0
    }
}

/// The host, without its screen and logs, and with storage that forgets what it is given.
struct Quiet {
    real: Box<dyn Host>,
    features: Features,
    logged_banner_support: Rc<Cell<Option<bool>>>,
}

impl Vm {
    pub(super) fn quietly<T>(&mut self, work: impl FnOnce(&mut Vm) -> T) -> T {
        let features = self.host.screen().features();
        let real = std::mem::replace(&mut self.host, Box::new(Nobody(())));
        self.host = Box::new(Quiet {
            real,
            features,
            logged_banner_support: self.updates.logged_banner_support.clone(),
        });
        let result = work(self);
        self.abandon_trials();
        let quiet = std::mem::replace(&mut self.host, Box::new(Nobody(()))) as Box<dyn Any>;
        if let Ok(quiet) = quiet.downcast::<Quiet>() {
            self.host = quiet.real;
        }
        result
    }
}

impl Sink for Quiet {
    fn put(&mut self, _: &Piece<'_>) {}
}

impl Screen for Quiet {
    fn features(&self) -> Features {
        let banners = self.logged_banner_support.get();
        Features {
            banners: banners.unwrap_or(self.features.banners),
            ..self.features
        }
    }

    /// The lines that the script gave are in the log.
    fn start_script(&mut self, _: &[u8], _: crate::console::ScriptMode) -> bool {
        true
    }
}

impl Host for Quiet {
    fn screen(&mut self) -> &mut dyn Screen {
        self
    }

    fn storage(&mut self) -> Option<&mut dyn Storage> {
        self.real.storage()?;
        Some(self)
    }

    fn compiler(&self) -> Option<&'static dyn RunTimeCompiler> {
        self.real.compiler()
    }

    fn symbols(&self) -> Option<std::sync::Arc<crate::Symbols>> {
        self.real.symbols()
    }

    fn environment(&mut self) -> Option<&mut dyn Environment> {
        self.real.environment()
    }

    fn files(&mut self) -> Option<&mut dyn Files> {
        self.real.files()
    }

    fn replay_progress(&mut self, done: usize, total: usize) {
        self.real.replay_progress(done, total);
    }
}

impl Quiet {
    fn stored(&mut self) -> io::Result<&mut dyn Storage> {
        Ok(self.real.storage().ok_or(io::ErrorKind::NotFound)?)
    }
}

impl Storage for Quiet {
    fn slot_names(&mut self) -> io::Result<Vec<String>> {
        self.stored()?.slot_names()
    }

    fn read_slot(&mut self, name: &str) -> io::Result<Vec<u8>> {
        self.stored()?.read_slot(name)
    }

    fn write_slot(&mut self, _: &str, _: &[u8]) -> io::Result<()> {
        Ok(())
    }

    fn rename_slot(&mut self, _: &str, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn delete_slot(&mut self, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn read_persistent(&mut self) -> io::Result<Option<Vec<u8>>> {
        self.stored()?.read_persistent()
    }

    fn replace_persistent(&mut self, _: Option<&[u8]>, _: &[u8]) -> io::Result<bool> {
        Ok(true)
    }

    fn read_segment(&mut self, id: &SegmentId) -> io::Result<Vec<u8>> {
        self.stored()?.read_segment(id)
    }

    fn write_segment(&mut self, id: &SegmentId, bytes: &[u8]) -> io::Result<()> {
        self.stored()?.write_segment(id, bytes)
    }
}
