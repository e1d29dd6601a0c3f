//! The real clock, time zone and source of chance.

use std::time::Instant;

use clew_vm::host::Environment;
use jiff::Timestamp;
use jiff::tz::TimeZone;

#[derive(Clone, Default)]
pub struct SystemEnvironment {
    /// When laps began, and the milliseconds reported so far.
    laps: Option<(Instant, u128)>,
    /// A seed that stands in for chance, and how often it has been drawn on.
    fixed: Option<(u64, u64)>,
    /// The time on a clock that moves only when it is read.
    pretended_time: Option<i64>,
}

impl SystemEnvironment {
    /// With a seed, even a story that asks for fresh randomness plays the same each time.
    pub fn new(seed: Option<u64>) -> Self {
        Self {
            laps: None,
            fixed: seed.map(|seed| (seed, 0)),
            pretended_time: None,
        }
    }

    /// Seed 0, and a clock in UTC that starts with the year 2000.
    pub fn repeatable() -> Self {
        Self {
            pretended_time: Some(946_684_800_000),
            ..Self::new(Some(0))
        }
    }
}

impl Environment for SystemEnvironment {
    fn now(&mut self) -> i64 {
        if let Some(time) = &mut self.pretended_time {
            *time += 1000;
            return *time;
        }
        Timestamp::now().as_millisecond()
    }

    fn lap(&mut self) -> u32 {
        if self.pretended_time.is_some() {
            return 1;
        }
        let (start, reported) = self.laps.get_or_insert_with(|| (Instant::now(), 0));
        let elapsed = start.elapsed().as_millis();
        (elapsed - std::mem::replace(reported, elapsed)) as u32
    }

    fn time_zone(&mut self) -> String {
        if self.pretended_time.is_some() {
            return "UTC".into();
        }
        let zone = TimeZone::system();
        zone.iana_name().map_or_else(
            || zone.to_offset(Timestamp::now()).to_string(),
            String::from,
        )
    }

    fn entropy(&mut self) -> [u8; 32] {
        let mut bytes = [0; 32];
        if let Some((seed, draws)) = &mut self.fixed {
            *draws += 1;
            bytes[..16].copy_from_slice([seed.to_le_bytes(), draws.to_le_bytes()].as_flattened());
        } else {
            getrandom::fill(&mut bytes).expect("the system has no source of random numbers");
        }
        bytes
    }
}
