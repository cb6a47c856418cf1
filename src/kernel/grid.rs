//! From the launch that the user asks for to one that the device can run.

use crate::base::{Result, ensure, text::Bytes};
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
    /// `None` when there is nothing to run.
    #[inline(always)]
    pub fn resolve(&self, loaded: &Loaded, device: &Properties) -> Result<Option<LaunchShape>> {
        ensure!(
            self.size.iter().all(|length| *length >= 0),
            InvalidArgument,
            "the grid is {:?}; it cannot be negative",
            self.size
        );
        let room = device.max_shared_bytes.saturating_sub(loaded.limits.static_shared_bytes);
        ensure!(
            (0..=room.into()).contains(&self.shared_bytes),
            InvalidArgument,
            "{} bytes of dynamic shared memory were asked for; the limit is {room} ({} a block on {}, less {} static)",
            self.shared_bytes,
            Bytes(device.max_shared_bytes.into()),
            device.id,
            Bytes(loaded.limits.static_shared_bytes.into())
        );
        let (size, shared_bytes) = (self.size.map(|length| length as u64), self.shared_bytes as u32);
        let block = match self.block {
            Some(block) => check_block(block, loaded, device)?,
            None => choose_block(size, loaded.best_block_threads(shared_bytes)?, device),
        };
        let blocks = if self.is_exact { size } else { cover(size, block) };
        if let [0, _, _] | [_, 0, _] | [_, _, 0] = blocks {
            return Ok(None);
        }
        for (axis, name) in AXES.iter().enumerate() {
            let (count, limit) = (blocks[axis], device.max_grid[axis]);
            ensure!(
                count <= limit.into(),
                InvalidArgument,
                "the grid needs {count} blocks in {name}; the limit on {} is {limit}",
                device.id
            );
        }
        Ok(Some(LaunchShape { blocks: blocks.map(|count| count as u32), block, shared_bytes }))
    }
}

fn cover(threads: [u64; 3], block: [u32; 3]) -> [u64; 3] {
    std::array::from_fn(|axis| threads[axis].div_ceil(block[axis].into()))
}

#[inline(always)]
fn check_block(block: [i64; 3], loaded: &Loaded, device: &Properties) -> Result<[u32; 3]> {
    for (axis, name) in AXES.iter().enumerate() {
        let (length, limit) = (block[axis], device.max_block[axis]);
        ensure!(
            (1..=limit.into()).contains(&length),
            InvalidArgument,
            "the block has {length} threads in {name}; it must have 1 to {limit}"
        );
    }
    let (threads, limit) = (block.iter().product::<i64>(), loaded.limits.max_threads);
    let cause = if limit < device.max_threads_per_block { ", set by its registers or __launch_bounds__" } else { "" };
    ensure!(
        threads <= limit.into(),
        InvalidArgument,
        "the block {block:?} has {threads} threads; this kernel's limit is {limit}{cause}"
    );
    Ok(block.map(|length| length as u32))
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
