//! Host arrays as kernel arguments: each gets a device array for the length of the launch.

use super::Hint;
use super::advice::Advice;
use super::arguments::blame;
use crate::array::{ArrayRef, HostArray};
use crate::base::{Result, ensure};
use crate::client::Call;
use crate::compile::signature::Parameter;
use crate::device::Command;
use crate::memory::{Access, Direction};
use std::time::{Duration, Instant};

pub struct HostArgument<'a> {
    pub index: usize,
    pub host: HostArray<'a>,
    pub hint: Hint,
}

pub struct HostCopies<'a>(Vec<HostCopy<'a>>);

pub struct HostCopy<'a> {
    /// The arguments that are this same host array. They share the copy, as they would share memory.
    pub indices: Vec<usize>,
    pub host: HostArray<'a>,
    pub goes_in: bool,
    pub comes_back: bool,
    array: ArrayRef,
}

impl<'a> HostCopies<'a> {
    pub fn new(call: &Call, parameters: &[Parameter], arguments: &[HostArgument<'a>]) -> Result<Self> {
        let mut copies: Vec<HostCopy> = Vec::new();
        for &HostArgument { index, host, hint } in arguments {
            let parameter = &parameters[index];
            let (goes_in, comes_back) = (hint.copies_in(), hint.copies_back(parameter));
            if let Some(same) = copies.iter_mut().find(|copy| copy.host == host) {
                same.indices.push(index);
                same.goes_in |= goes_in;
                same.comes_back |= comes_back;
                continue;
            }
            let array = call.allocate(host.layout.packed()).map_err(blame(index, parameter))?;
            copies.push(HostCopy { indices: vec![index], host, goes_in, comes_back, array });
        }
        let copies = Self(copies);
        copies.check_results_are_apart().map(|()| copies)
    }

    /// Of two results that overlap, the one copied back second would undo the first.
    fn check_results_are_apart(&self) -> Result {
        let results = || self.0.iter().filter(|copy| copy.comes_back);
        for (first, second) in
            results().enumerate().flat_map(|(at, first)| results().skip(at + 1).map(move |second| (first, second)))
        {
            ensure!(
                !first.host.shares_memory_with(&second.host),
                InvalidArgument,
                "arguments {} and {} overlap in host memory and would both be copied back; make one const or hint KEEL_IN",
                first.indices[0] + 1,
                second.indices[0] + 1
            );
        }
        Ok(())
    }

    /// Each host argument's index, with its device array.
    pub fn arrays(&self) -> impl Iterator<Item = (usize, ArrayRef)> {
        self.0.iter().flat_map(|copy| copy.indices.iter().map(|index| (*index, copy.array.clone())))
    }

    /// Copies in, runs `launch`, copies back, and is finished with the host's memory whatever happens.
    pub fn around(&self, call: &Call, advice: &Advice, launch: impl FnOnce() -> Result) -> Result {
        // Timing needs waits, so it is done only for the launch that warns.
        let is_timed = self.0.iter().any(|copy| advice.warns_of_copy(call, copy));
        let mut spent = vec![Duration::ZERO; self.0.len()];
        let mut each = |step: fn(&HostCopy<'a>, &Call) -> Result| {
            self.0.iter().zip(&mut spent).try_for_each(|(copy, spent)| {
                if !is_timed {
                    return step(copy, call);
                }
                call.queue().synchronize()?;
                let start = Instant::now();
                step(copy, call).and(call.queue().synchronize()).map(|()| *spent += start.elapsed())
            })
        };
        let outcome = each(HostCopy::send).and_then(|()| launch()).and_then(|()| each(HostCopy::fetch));
        outcome.and(call.queue().synchronize())?;
        if is_timed {
            self.0.iter().zip(spent).for_each(|(copy, spent)| advice.note_copy(call, copy, spent));
        }
        Ok(())
    }
}

impl HostCopy<'_> {
    fn send(&self, call: &Call) -> Result {
        if self.goes_in {
            return self.begin(call, Direction::Up);
        }
        // What the kernel leaves unwritten must not come back as another array's leftovers.
        let lease = call.lease([self.array.operand(Access::Write)], ["host array"])?;
        let (to, count) = (self.array.address(&lease), self.array.layout.bytes());
        // SAFETY: the array is dense, and the lease holds it.
        if count > 0 { unsafe { call.queue().submit(&Command::Fill { to, pattern: &[0], count }) } } else { Ok(()) }
    }

    fn fetch(&self, call: &Call) -> Result {
        if self.comes_back { self.begin(call, Direction::Down) } else { Ok(()) }
    }

    fn begin(&self, call: &Call, direction: Direction) -> Result {
        // SAFETY: `around` synchronises the queue before it returns.
        unsafe { self.array.begin_transfer(call.memory(), call.queue(), direction, &self.host) }.map(drop)
    }
}
