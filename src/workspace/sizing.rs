//! A workspace's arithmetic: where each request goes, and how the size is learned. It touches no device.

use super::config::{Config, Debug, Learning, Spill};

/// The widest element. Slots start at multiples of it, so that padding within one is the same in all.
const WIDEST_ELEMENT: u64 = 16;
/// A workspace that is left off for this many allocations warns.
pub const PATIENCE_WHILE_OFF: u64 = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Of one slot.
    pub size: u64,
    pub offset: u64,
    /// The most that one cycle has asked for.
    pub peak: u64,
    /// Those that have finished.
    pub cycles: u64,
    pub spilled_count: u64,
    pub spilled_bytes: u64,
    pub held_count: u64,
    pub held_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provision {
    /// This far into the arena.
    Arena(u64),
    /// In an allocation of its own, freed when its cycle expires.
    Apart,
}

/// What a request would do. Nothing changes until it is committed, so that a failure leaves no trace.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub place: Provision,
    bytes: u64,
    offset: u64,
    demand: u64,
}

pub struct Sizing {
    pub config: Config,
    pub statistics: Statistics,
    /// What this cycle's offset would be, had everything fitted.
    demand: u64,
    slot_start: u64,
    /// Cycles that asked for something since learning began.
    lessons: u64,
    is_learned: bool,
    /// While a ring is being trimmed: its next size, and the cycle in which its last old slot comes round.
    trimming: Option<(u64, u64)>,
    /// While it is switched off: the allocations since.
    pub off_count: Option<u64>,
}

impl Sizing {
    pub fn new(config: Config) -> Self {
        let size = if config.debug == Debug::SpillEverything { 0 } else { config.first_size() };
        let (statistics, is_learned) = (Statistics { size, ..Default::default() }, config.learning == Learning::None);
        Self { config, statistics, demand: 0, slot_start: 0, lessons: 0, is_learned, trimming: None, off_count: None }
    }

    /// The open cycle's number, or the next one's. The first is 1.
    #[inline]
    pub fn cycle(&self) -> u64 {
        self.statistics.cycles + 1
    }

    fn slot_stride(&self) -> u64 {
        self.statistics.size.next_multiple_of(WIDEST_ELEMENT)
    }

    pub fn arena_bytes(&self) -> u64 {
        self.slot_stride() * self.config.slots()
    }

    /// In a ring, the cycle whose slot the next one takes.
    pub fn cycle_coming_round(&self) -> Option<u64> {
        self.config.ring_slots.map(|slots| self.cycle().saturating_sub(slots.into()))
    }

    /// The cycle coming round must have expired.
    pub fn open(&mut self) {
        if let Some((size, _)) = self.trimming.filter(|(_, ends_at)| self.cycle() >= *ends_at) {
            (self.statistics.size, self.trimming) = (size, None);
        }
        self.slot_start =
            self.config.ring_slots.map_or(0, |slots| self.statistics.cycles % u64::from(slots) * self.slot_stride());
    }

    /// `None` if it does not fit and may not spill. No sum overflows: `bytes` fits 63 bits, and all that was
    /// committed has been allocated.
    #[inline]
    pub fn request(&self, bytes: u64, element_size: u64) -> Option<Request> {
        let round_up = |value: u64, to: u64| (value + (to - 1)) & !(to - 1);
        let bytes = round_up(bytes, self.config.alignment);
        let Statistics { size, offset, .. } = self.statistics;
        if self.off_count.is_some() {
            return Some(Request { place: Provision::Apart, bytes, offset, demand: self.demand });
        }
        let demand = round_up(self.demand, element_size) + bytes;
        let start = round_up(offset, element_size);
        if size > 0 && self.trimming.is_none() && start + bytes <= size {
            return Some(Request {
                place: Provision::Arena(self.slot_start + start),
                bytes,
                offset: start + bytes,
                demand,
            });
        }
        // With no size yet, spilling is the only way to learn one.
        let may_spill = self.config.spill != Spill::Fail
            || bytes == 0
            || (size == 0 && !self.is_learned)
            || self.trimming.is_some();
        may_spill.then_some(Request { place: Provision::Apart, bytes, offset, demand })
    }

    #[inline]
    pub fn commit(&mut self, request: Request) {
        let statistics = &mut self.statistics;
        (statistics.offset, self.demand) = (request.offset, request.demand);
        statistics.peak = statistics.peak.max(request.demand);
        if request.place == Provision::Apart && request.bytes > 0 {
            let (count, bytes) = match (self.config.ring_slots, self.off_count) {
                (Some(_), None) => (&mut statistics.held_count, &mut statistics.held_bytes),
                _ => (&mut statistics.spilled_count, &mut statistics.spilled_bytes),
            };
            (*count, *bytes) = (*count + 1, *bytes + request.bytes);
            self.off_count = self.off_count.map(|count| count + 1);
        }
    }

    pub fn close(&mut self) {
        let overflowed = self.demand > self.trimming.map_or(self.statistics.size, |(size, _)| size);
        self.lessons += u64::from(self.demand > 0);
        (self.statistics.offset, self.demand) = (0, 0);
        self.statistics.cycles += 1;
        let has_learned =
            matches!(self.config.learning, Learning::Cycles(cycles @ 1..) if self.lessons >= cycles.into());
        if if self.is_learned { overflowed && self.config.spill == Spill::Reallocate } else { has_learned } {
            self.learn();
        }
    }

    /// Grows to fit the peak so far. It must not be open.
    pub fn learn(&mut self) {
        let (size, wanted) = (self.statistics.size, self.config.size_for(self.statistics.peak));
        self.is_learned |= wanted > 0;
        if wanted <= size || self.config.debug == Debug::SpillEverything {
            return;
        }
        if self.config.ring_slots.is_some() && size > 0 && self.statistics.cycles > 0 {
            let ends_at = self.trimming.map_or(self.statistics.cycles + self.config.slots(), |(_, ends_at)| ends_at);
            self.trimming = Some((wanted, ends_at));
        } else {
            self.statistics.size = wanted;
        }
    }

    /// Falls back to a size that there was memory for. The next overflow tries again, if the policy allows.
    pub fn settle_for(&mut self, size: u64) {
        self.statistics.size = size;
        self.is_learned &= size > 0 || self.config.learning == Learning::None;
        self.open();
    }

    /// Forgets what it has learned. All cycles must have expired.
    pub fn forget(&mut self) {
        let fresh = Self::new(self.config);
        let statistics = Statistics { size: fresh.statistics.size, peak: 0, ..self.statistics };
        *self = Self { statistics, off_count: self.off_count, ..fresh };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    prop_compose! {
        fn configs()(
            initial in prop_oneof![Just(0u64), 1..3000u64],
            maximum in prop_oneof![Just(0u64), 3000..6000u64],
            overallocation in prop::sample::select(vec![0.0, 0.3, 1.0]),
            learning in prop_oneof![Just(Learning::None), (0..4u32).prop_map(Learning::Cycles)],
            spill in prop::sample::select(vec![Spill::External, Spill::Reallocate, Spill::Fail]),
            ring_slots in prop::option::of(1..5u32),
            alignment in prop::sample::select(vec![8u64, 64, 256]),
        ) -> Config {
            Config { initial, maximum, overallocation, learning, spill, ring_slots, alignment, ..Config::default() }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn live_arrays_are_apart_and_aligned_and_the_counters_add_up(
            config in configs().prop_filter("valid", |config| config.check().is_ok()),
            cycles in prop::collection::vec((prop::collection::vec((0..120u64, 0..5u32, 0..12), 0..8), 0..8), 1..25),
        ) {
            let mut sizing = Sizing::new(config);
            // Each array's cycle and range, in an arena that is replaced whenever the size changes.
            let (mut live, mut arena_size) = (Vec::<(u64, std::ops::Range<u64>)>::new(), sizing.statistics.size);
            let (mut apart_count, mut apart_bytes, mut peak) = (0, 0, 0);
            for (requests, learns_after) in cycles {
                let expired_through = sizing.cycle_coming_round().unwrap_or(sizing.cycle() - 1);
                live.retain(|(cycle, _)| *cycle > expired_through);
                sizing.open();
                prop_assert!(sizing.statistics.size == arena_size || live.is_empty(), "rebuilt under live arrays");
                arena_size = sizing.statistics.size;
                prop_assert!(config.maximum == 0 || arena_size <= config.maximum);

                let mut taught = 0;
                for (count, element_log, switch) in requests {
                    let (element, before) = (1u64 << element_log, sizing.statistics);
                    let bytes = (count * element).next_multiple_of(config.alignment);
                    sizing.off_count = (switch == 0).then_some(0);
                    let Some(request) = sizing.request(count * element, element) else {
                        prop_assert!(config.spill == Spill::Fail && before.offset.next_multiple_of(element) + bytes > before.size);
                        continue;
                    };
                    sizing.commit(request);
                    taught = if switch == 0 { taught } else { u64::next_multiple_of(taught, element) + bytes };
                    peak = peak.max(taught);
                    match request.place {
                        Provision::Apart => (apart_count, apart_bytes) = (apart_count + u64::from(bytes > 0), apart_bytes + bytes),
                        Provision::Arena(start) => {
                            prop_assert!(start % config.alignment == 0 && start % element == 0 && start + bytes <= sizing.arena_bytes());
                            prop_assert!(live.iter().all(|(_, other)| other.end <= start || start + bytes <= other.start));
                            live.extend((bytes > 0).then(|| (sizing.cycle(), start..start + bytes)));
                        }
                    }
                }
                sizing.close();
                if learns_after == 0 {
                    sizing.learn();
                }
                let counted = sizing.statistics;
                prop_assert_eq!(
                    (counted.offset, counted.peak, counted.spilled_count + counted.held_count, counted.spilled_bytes + counted.held_bytes),
                    (0, peak, apart_count, apart_bytes)
                );
            }
        }
    }
}
