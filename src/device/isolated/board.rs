//! A lane's shared memory: a ring for requests, one for answers, and the worker's progress.
//!
//! Neither side makes a system call while both are busy. The worker takes all that has gathered as one batch, and
//! sleeps only after a pause.

use crate::base::{Pages, Result, ensure};
use rustix::thread::futex;
use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::Duration;

/// Above the largest kernel binary.
const MAX_MESSAGE_BYTES: u64 = 2 << 30;

/// Zeros are its first state.
#[repr(C)]
pub struct Board {
    pub requests: Ring<{ 128 << 10 }>,
    pub answers: Ring<{ 4 << 10 }>,
    /// The numbers of the last request that the worker has begun, has given to the device, and has seen finish.
    pub started: Count,
    pub handled: Count,
    pub completed: Count,
    is_asleep: AtomicU32,
}

/// On a cache line of its own, since one side writes it and the other polls it.
#[repr(C, align(128))]
pub struct Count(AtomicU64);

impl Count {
    pub fn get(&self) -> u64 {
        self.0.load(Acquire)
    }

    pub fn set(&self, value: u64) {
        self.0.store(value, Release);
    }
}

pub struct SharedBoard(pub Pages);

impl SharedBoard {
    pub fn new() -> Result<Self> {
        Pages::shared(size_of::<Board>()).map(Self)
    }

    pub fn over(pages: Pages) -> Result<Self> {
        ensure!(pages.bytes() == size_of::<Board>(), Internal, "the host and the worker differ on a lane's size");
        Ok(Self(pages))
    }
}

impl std::ops::Deref for SharedBoard {
    type Target = Board;

    fn deref(&self) -> &Board {
        // SAFETY: the pages have its size and more than its alignment, and any bytes are a valid board.
        unsafe { &*self.0.start().cast() }
    }
}

impl Board {
    /// For the host, after it has written.
    pub fn wake_worker(&self) {
        std::sync::atomic::fence(SeqCst);
        if self.is_asleep.load(Relaxed) != 0 && self.is_asleep.swap(0, Relaxed) != 0 {
            let _ = futex::wake(&self.is_asleep, futex::Flags::empty(), 1);
        }
    }

    /// For the worker: until there is a request, or for at most `limit`.
    pub fn sleep(&self, limit: Option<Duration>) {
        self.is_asleep.store(1, Relaxed);
        // With the fence in `wake_worker`, either this sees the request or the host sees the flag.
        std::sync::atomic::fence(SeqCst);
        if self.requests.is_empty() {
            let limit = limit.and_then(|limit| limit.try_into().ok());
            let _ = futex::wait(&self.is_asleep, futex::Flags::empty(), 1, limit.as_ref());
        }
        self.is_asleep.store(0, Relaxed);
    }
}

/// Messages of any length, each after its length, from one writer to one reader.
#[repr(C)]
pub struct Ring<const BYTES: usize> {
    written: Count,
    read: Count,
    bytes: UnsafeCell<[u8; BYTES]>,
}

// SAFETY: the counts keep the writer and the reader to different bytes.
unsafe impl<const BYTES: usize> Sync for Ring<BYTES> {}

impl<const BYTES: usize> Ring<BYTES> {
    pub fn is_empty(&self) -> bool {
        self.written.get() == self.read.get()
    }

    /// Only one thread may write at a time. `wait` is called while the ring is full.
    pub fn write(&self, message: &[u8], mut wait: impl FnMut() -> Result) -> Result {
        let mut written = self.written.get();
        for mut rest in [&(message.len() as u64).to_ne_bytes(), message] {
            while !rest.is_empty() {
                let room = (BYTES as u64).saturating_sub(written.wrapping_sub(self.read.get()));
                let (start, count) = self.span(written, room, rest.len());
                // SAFETY: the span is in the ring, and the reader has finished with it.
                unsafe { start.copy_from_nonoverlapping(rest.as_ptr(), count) };
                (written, rest) = (written.wrapping_add(count as u64), &rest[count..]);
                if count == 0 {
                    self.written.set(written);
                    wait()?;
                }
            }
        }
        self.written.set(written);
        Ok(())
    }

    /// Only one thread may read at a time. `wait` is called while the ring is empty.
    pub fn read(&self, mut wait: impl FnMut() -> Result) -> Result<Vec<u8>> {
        let mut length = [0; 8];
        self.fill(&mut length, &mut wait)?;
        let length = u64::from_ne_bytes(length);
        ensure!(length <= MAX_MESSAGE_BYTES, KernelFault, "a message between host and worker has a garbled length");
        // It grows as the bytes come, so a length that is a lie costs no memory.
        let mut message = Vec::new();
        while message.len() < length as usize {
            let (start, more) = (message.len(), BYTES.min(length as usize - message.len()));
            ensure!(message.try_reserve(more).is_ok(), OutOfMemory, "no memory for a message between host and worker");
            message.resize(start + more, 0);
            self.fill(&mut message[start..], &mut wait)?;
        }
        Ok(message)
    }

    fn fill(&self, mut rest: &mut [u8], wait: &mut impl FnMut() -> Result) -> Result {
        while !rest.is_empty() {
            let read = self.read.get();
            let waiting = self.written.get().wrapping_sub(read);
            ensure!(waiting <= BYTES as u64, KernelFault, "the counts of a ring between host and worker are garbled");
            let (start, count) = self.span(read, waiting, rest.len());
            if count == 0 {
                wait()?;
                continue;
            }
            // SAFETY: the span is in the ring, and the writer has finished with it.
            unsafe { start.copy_to_nonoverlapping(rest.as_mut_ptr(), count) };
            self.read.set(read.wrapping_add(count as u64));
            rest = &mut rest[count..];
        }
        Ok(())
    }

    /// Lies within the ring, whatever the counts have become.
    fn span(&self, position: u64, available: u64, wanted: usize) -> (*mut u8, usize) {
        let offset = (position % BYTES as u64) as usize;
        (self.bytes.get().cast::<u8>().wrapping_add(offset), available.min(wanted.min(BYTES - offset) as u64) as usize)
    }
}

/// Reads a ring whose counts and contents a kernel has overwritten with these bytes.
#[cfg(any(test, fuzzing))]
pub fn read_garbled(bytes: &[u8]) {
    let Some(([written, read], contents)) = bytes.as_chunks::<8>().0.split_first_chunk() else { return };
    let count = |bytes: &[u8; 8]| Count(u64::from_ne_bytes(*bytes).into());
    let contents = std::array::from_fn(|at| contents.as_flattened().get(at).copied().unwrap_or(0));
    let ring = Ring::<64> { written: count(written), read: count(read), bytes: UnsafeCell::new(contents) };
    let give_up = || Err(crate::base::error!(Timeout, "the other side has gone"));
    let _ = (ring.read(give_up).map(|message| super::protocol::parse_any(&message)), ring.write(bytes, give_up));
}

#[test]
fn messages_longer_than_the_ring_arrive_whole_and_in_order() {
    let board = SharedBoard::new().unwrap();
    let message = |number: usize| (0..number * number % 20_011).map(|at| (at * 7 + number) as u8).collect::<Vec<_>>();
    let wait = || {
        std::thread::yield_now();
        Ok(())
    };
    std::thread::scope(|scope| {
        scope.spawn(|| (0..300).for_each(|number| board.answers.write(&message(number), wait).unwrap()));
        (0..300).for_each(|number| assert_eq!(board.answers.read(wait).unwrap(), message(number)));
    });
    assert!(board.answers.is_empty());
}

#[test]
fn a_length_or_count_that_is_a_lie_is_refused_or_waited_out() {
    for (length, written, expected) in
        [(MAX_MESSAGE_BYTES, 8, "gone"), (MAX_MESSAGE_BYTES + 1, 8, "garbled length"), (100, 1000, "counts")]
    {
        let mut bytes = [0; 64];
        bytes[..8].copy_from_slice(&length.to_ne_bytes());
        let ring = Ring { written: Count(written.into()), read: Count(0.into()), bytes: UnsafeCell::new(bytes) };
        let failure = ring.read(|| Err(crate::base::error!(Timeout, "the other side has gone"))).unwrap_err();
        assert!(failure.message.contains(expected), "{failure}");
    }
}
