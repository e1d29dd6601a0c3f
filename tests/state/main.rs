//! History and saves, tested through the machine's own interface.

mod clock;
mod files;
mod format1;
mod format2;
mod game;
mod model;
mod persistent;
mod persistent_versions;
mod stress;
mod update_by_name;
mod update_by_replay;
mod update_course;
mod update_edits;
mod update_lost_state;
mod update_world;
