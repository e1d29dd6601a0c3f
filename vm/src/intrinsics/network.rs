//! `tads-net`. A story that only includes its header plays; one that calls it is stopped.

use crate::error::Stop;
use crate::native::{ANY, Native, native};

macro_rules! refused {
    ($($name:literal),*) => {
        &[$(native($name, 0, ANY, |_, _, _| Err(Stop::fault(refusal($name))))),*]
    };
}

pub const FUNCTIONS: &[Native] = refused![
    "connectWebUI",
    "getNetEvent",
    "getHostName",
    "getLocalIP",
    "getNetStorageURL",
    "getLaunchHostAddr",
    "sendNetRequest"
];

pub fn refusal(feature: &str) -> String {
    format!("this story needs networking or the Web UI ({feature}), which Clew does not have")
}
