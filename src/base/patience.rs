//! Waiting for the device by asking it, which is the only way that has a timeout.

use std::time::{Duration, Instant};

/// Most frames are over within this, and a sleep would add more than the spin costs.
const SPIN: Duration = Duration::from_micros(500);
const NAPS: std::ops::RangeInclusive<Duration> = Duration::from_micros(20)..=Duration::from_millis(1);

pub struct Patience {
    start: Instant,
    limit: Option<Duration>,
}

impl Patience {
    /// `None` is endless.
    pub fn new(limit: Option<Duration>) -> Self {
        Self { start: Instant::now(), limit }
    }

    /// `None` is endless.
    pub fn left(&self) -> Option<Duration> {
        self.limit.map(|limit| limit.saturating_sub(self.start.elapsed()))
    }

    pub fn has_run_out(&self) -> bool {
        self.left() == Some(Duration::ZERO)
    }

    pub fn pause(&self) {
        self.pause_with(std::thread::sleep);
    }

    /// Naps grow with the wait, so that they never add much to it.
    pub fn pause_with(&self, nap: impl FnOnce(Duration)) {
        match self.start.elapsed() {
            waited if waited < SPIN / 8 => std::hint::spin_loop(),
            waited if waited < SPIN => std::thread::yield_now(),
            waited => nap((waited / 16).clamp(*NAPS.start(), *NAPS.end()).min(self.left().unwrap_or(Duration::MAX))),
        }
    }
}
