//! Trying a save of any kind.

use crate::machine::Vm;
use crate::save::{FileKind, Loaded, RestoredGame, SaveError, SaveInfo};

impl Vm {
    /// Loads a slot, an autosave or a `saveGame` file into a waiting story, by replay if need be.
    /// The notices say how it was carried over. `None` if the story cannot be run on from there: a
    /// `saveGame` file that was not replayed has no stack of its own.
    pub fn try_save(&mut self, bytes: &[u8]) -> Result<Option<Loaded>, SaveError> {
        if SaveInfo::read(bytes)?.0 != FileKind::Game {
            return self.load_slot(bytes).map(Some);
        }
        let top = self.top_while_waiting();
        self.freeze(top);
        Ok(match self.restore_game(bytes, top)? {
            RestoredGame::Replayed(loaded) => Some(loaded),
            RestoredGame::Objects(..) => None,
        })
    }
}
