//! What a workspace is asked to be.

use crate::base::{Result, ensure, text::Bytes};

const MAX_SIZE: u64 = 1 << 48;
const MAX_SLOTS: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Config {
    /// These three are one cycle's bytes; 0 is none.
    pub initial: u64,
    pub minimum: u64,
    pub maximum: u64,
    pub overallocation: f64,
    pub learning: Learning,
    pub spill: Spill,
    /// `None` rewinds on close.
    pub ring_slots: Option<u32>,
    pub placement: Placement,
    pub alignment: u64,
    pub debug: Debug,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Learning {
    /// Over this many cycles; with 0, only when told to.
    Cycles(u32),
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spill {
    External,
    Reallocate,
    Fail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Device,
    Mirrored,
    Host,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Debug {
    Off,
    Log,
    SpillEverything,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            initial: 0,
            minimum: 0,
            maximum: 0,
            overallocation: 0.3,
            learning: Learning::Cycles(1),
            spill: Spill::External,
            ring_slots: None,
            placement: Placement::Device,
            alignment: 256,
            debug: Debug::Off,
        }
    }
}

impl Config {
    pub fn check(&self) -> Result {
        let Self { initial, minimum, maximum, overallocation, alignment, .. } = *self;
        ensure!(
            alignment.is_power_of_two() && alignment >= 8,
            InvalidArgument,
            "alignment is {alignment}; use a power of two from 8"
        );
        ensure!(
            (0.0..=100.0).contains(&overallocation),
            InvalidArgument,
            "overallocation is {overallocation}; use 0 to 100"
        );
        ensure!(
            self.ring_slots.is_none_or(|slots| slots <= MAX_SLOTS),
            InvalidArgument,
            "a ring has at most {MAX_SLOTS} slots"
        );
        ensure!(
            initial.max(minimum).max(maximum) <= MAX_SIZE,
            InvalidArgument,
            "a size is over {}; is it initialised?",
            Bytes(MAX_SIZE)
        );
        for (name, size) in [("initial size", initial), ("minimum size", minimum), ("alignment", alignment)] {
            ensure!(
                maximum == 0 || size <= maximum,
                InvalidArgument,
                "the {name}, {size}, is over the maximum size, {maximum}; lower it or raise that"
            );
        }
        ensure!(
            self.first_size() > 0 || self.learning != Learning::None || self.spill == Spill::Reallocate,
            InvalidArgument,
            "it has no size and may neither learn nor reallocate, so it could never hold anything; give it an initial size"
        );
        ensure!(
            !(self.debug == Debug::SpillEverything && self.spill == Spill::Fail),
            InvalidArgument,
            "it is to spill everything and to fail on a spill; choose one"
        );
        Ok(())
    }

    /// The peak, plus overallocation, raised to the minimum and cut to the maximum.
    pub fn size_for(&self, peak: u64) -> u64 {
        let wanted =
            peak.saturating_add((peak as f64 * self.overallocation).round() as u64).clamp(self.minimum, MAX_SIZE);
        let limit = if self.maximum == 0 { MAX_SIZE } else { self.maximum - self.maximum % self.alignment };
        wanted.next_multiple_of(self.alignment).min(limit)
    }

    /// A minimum alone waits for learning, if there is to be any.
    pub fn first_size(&self) -> u64 {
        if self.initial > 0 || self.learning == Learning::None { self.size_for(self.initial) } else { 0 }
    }

    pub fn slots(&self) -> u64 {
        self.ring_slots.unwrap_or(1).into()
    }
}
