//! From the launch that the user asks for to one that the device can run.

use crate::base::{Error, Result, ensure, error, text::Bytes};
use crate::device::{LaunchShape, Loaded, Properties};

const AXES: [char; 3] = ['x', 'y', 'z'];
const WARP: u32 = 32;

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// Threads to cover or, if exact, blocks.
    pub size: [i64; 3],
    pub is_exact: bool,
    /// `None` leaves the choice to Keel.
    pub block: Option<[i64; 3]>,
    pub shared_bytes: i64,
}

impl Grid {
    /// `None` when there is nothing to run. The messages are made apart, to keep a launch's code short.
    #[inline(always)]
    pub fn resolve(&self, loaded: &Loaded, device: &Properties) -> Result<Option<LaunchShape>> {
        let ([x, y, z], shared_bytes) = (self.size, self.shared_bytes as u32);
        if x | y | z < 0 {
            return Err(self.negative_size());
        }
        if self.shared_bytes as u64 > shared_room(loaded, device).into() {
            return Err(self.too_much_shared_memory(loaded, device));
        }
        let size = self.size.map(|length| length as u64);
        let block = match &self.block {
            Some(block) => check_block(block, loaded, device)?,
            None => choose_block(size, loaded.best_block_threads(shared_bytes)?, device),
        };
        let blocks = if self.is_exact { size } else { cover(size, block) };
        match first_outside(blocks, device.max_grid) {
            None => Ok(Some(LaunchShape { blocks: blocks.map(|count| count as u32), block, shared_bytes })),
            Some(axis) => check_is_empty(blocks, axis, device).map(|()| None),
        }
    }

    /// For a grid that states its block and is known to suit its kernel. `None` when there is nothing to run.
    pub fn unchecked_shape(&self) -> Option<LaunchShape> {
        let (size, block) = (self.size.map(|length| length as u64), self.block?.map(|length| length as u32));
        let blocks = if self.is_exact { size } else { cover(size, block) }.map(|count| count as u32);
        (!blocks.contains(&0)).then_some(LaunchShape { blocks, block, shared_bytes: self.shared_bytes as u32 })
    }

    #[cold]
    fn negative_size(&self) -> Error {
        error!(InvalidArgument, "the grid is {:?}; it cannot be negative", self.size)
    }

    #[cold]
    fn too_much_shared_memory(&self, loaded: &Loaded, device: &Properties) -> Error {
        error!(
            InvalidArgument,
            "{} bytes of dynamic shared memory were asked for; the limit is {} ({} a block on {}, less {} static)",
            self.shared_bytes,
            shared_room(loaded, device),
            Bytes(device.max_shared_bytes.into()),
            device.id,
            Bytes(loaded.limits.static_shared_bytes.into())
        )
    }
}

fn shared_room(loaded: &Loaded, device: &Properties) -> u32 {
    device.max_shared_bytes.saturating_sub(loaded.limits.static_shared_bytes)
}

/// The first axis whose length is not from 1 to its limit.
#[inline(always)]
fn first_outside(lengths: [u64; 3], limits: [u32; 3]) -> Option<usize> {
    (0..3).find(|axis| lengths[*axis].wrapping_sub(1) >= limits[*axis].into())
}

/// An empty grid may have any length along its other axes.
#[cold]
fn check_is_empty(blocks: [u64; 3], axis: usize, device: &Properties) -> Result {
    let (name, count, limit) = (AXES[axis], blocks[axis], device.max_grid[axis]);
    ensure!(
        blocks.contains(&0),
        InvalidArgument,
        "the grid needs {count} blocks in {name}; the limit on {} is {limit}",
        device.id
    );
    Ok(())
}

fn cover(threads: [u64; 3], block: [u32; 3]) -> [u64; 3] {
    std::array::from_fn(|axis| threads[axis].div_ceil(block[axis].into()))
}

#[inline(always)]
fn check_block(block: &[i64; 3], loaded: &Loaded, device: &Properties) -> Result<[u32; 3]> {
    if let Some(axis) = first_outside(block.map(|length| length as u64), device.max_block) {
        return Err(bad_block_length(block, axis, device));
    }
    if block.iter().product::<i64>() > loaded.limits.max_threads.into() {
        return Err(too_many_threads(block, loaded, device));
    }
    Ok(block.map(|length| length as u32))
}

#[cold]
fn bad_block_length(block: &[i64; 3], axis: usize, device: &Properties) -> Error {
    let (name, length, limit) = (AXES[axis], block[axis], device.max_block[axis]);
    error!(InvalidArgument, "the block has {length} threads in {name}; it must have 1 to {limit}")
}

#[cold]
fn too_many_threads(block: &[i64; 3], loaded: &Loaded, device: &Properties) -> Error {
    let (threads, limit) = (block.iter().product::<i64>(), loaded.limits.max_threads);
    let cause = if limit < device.max_threads_per_block { ", set by its registers or __launch_bounds__" } else { "" };
    error!(InvalidArgument, "the block {block:?} has {threads} threads; this kernel's limit is {limit}{cause}")
}

/// Shrinks the best block, down to a warp, while that leaves multiprocessors with nothing to do.
fn choose_block(size: [u64; 3], best_threads: u32, device: &Properties) -> [u32; 3] {
    let mut threads = best_threads;
    loop {
        let block = shape_block(size, threads, device);
        let blocks = cover(size, block).into_iter().fold(1, u64::saturating_mul);
        if threads <= WARP || blocks >= device.multiprocessors.into() {
            return block;
        }
        threads /= 2;
    }
}

/// A warp's width in x keeps accesses coalesced. The other threads go to y and z, then back to x.
fn shape_block(size: [u64; 3], threads: u32, device: &Properties) -> [u32; 3] {
    let useful = |axis: usize, limit: u32| {
        size[axis].min(limit.min(device.max_block[axis]).into()).next_power_of_two().min(limit.into()) as u32
    };
    let x = useful(0, threads.min(WARP));
    let y = useful(1, threads / x);
    let z = useful(2, threads / (x * y));
    // Whole warps even for a few elements, since kernels shuffle with a full mask.
    let rest = threads / (y * z);
    [useful(0, rest).max((WARP / (y * z)).min(rest)), y, z]
}
