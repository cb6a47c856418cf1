use super::arg::keel_arg;
use super::convert::{input, list};
use super::guard::guard;
use super::status::*;
use crate::base::{Likely, Result, ensure};
use crate::client::Client;
use crate::kernel::{Grid, Kernel, Launch};
use crate::runtime::Resolver;
use std::sync::Arc;

/// For keel_grid.unit: the size counts threads, and Keel works out the blocks.
pub const KEEL_GRID_THREADS: i32 = 0;
/// For keel_grid.unit: the size counts blocks.
pub const KEEL_GRID_BLOCKS: i32 = 1;

/// The shape of a launch, x first. Make one with keel_grid_cover or keel_grid_exact.
#[repr(C)]
pub struct keel_grid {
    pub size: [i64; 3],
    /// The number of threads in a block. In a covering grid, all zeros lets Keel choose by occupancy.
    pub block: [i64; 3],
    /// The bytes of each block's `extern __shared__` array.
    pub shared_bytes: i64,
    pub unit: i32,
    /// Must be 0.
    pub reserved: i32,
}

impl keel_grid {
    #[inline]
    fn check(&self) -> Result {
        let is_known = matches!(self.unit, KEEL_GRID_THREADS | KEEL_GRID_BLOCKS) && self.reserved == 0;
        ensure!(is_known, InvalidArgument, "grid is not initialised; make it with keel_grid_cover or keel_grid_exact");
        Ok(())
    }

    #[inline]
    fn as_grid(&self) -> Grid {
        let is_exact = self.unit == KEEL_GRID_BLOCKS;
        let block = (is_exact || self.block != [0; 3]).then_some(self.block);
        Grid { size: self.size, is_exact, block, shared_bytes: self.shared_bytes }
    }
}

/// A grid of at least x by y by z threads. It is rounded up to whole blocks, so the kernel must check its bounds.
#[unsafe(no_mangle)]
pub extern "C" fn keel_grid_cover(x: i64, y: i64, z: i64) -> keel_grid {
    keel_grid { size: [x, y, z], block: [0; 3], shared_bytes: 0, unit: KEEL_GRID_THREADS, reserved: 0 }
}

/// A grid of exactly these blocks, each of these threads, as in `<<<blocks, threads>>>`.
#[unsafe(no_mangle)]
pub extern "C" fn keel_grid_exact(
    blocks_x: i64,
    blocks_y: i64,
    blocks_z: i64,
    threads_x: i64,
    threads_y: i64,
    threads_z: i64,
) -> keel_grid {
    keel_grid {
        block: [threads_x, threads_y, threads_z],
        unit: KEEL_GRID_BLOCKS,
        ..keel_grid_cover(blocks_x, blocks_y, blocks_z)
    }
}

/// Checks the arguments against the kernel's signature, and queues it. With a host array among them it also waits
/// for the result. An empty grid runs nothing. Messages count arguments from 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_launch(
    client: keel_client,
    kernel: keel_kernel,
    grid: *const keel_grid,
    args: *const keel_arg,
    count: usize,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (grid, args) = unsafe { (input(grid, "grid")?, list(args, count, "args")?) };
        grid.check()?;
        let handles = Resolver::lock();
        let (client, kernel): (Arc<Client>, Arc<Kernel>) =
            (handles.resolve(client, "client")?, handles.resolve(kernel, "kernel")?);
        let mut launch = Launch::new(&kernel);
        launch.expect(args.len())?;
        for (index, arg) in args.iter().enumerate() {
            // SAFETY: the caller's pointers are valid.
            unsafe { arg.give_to(&mut launch, index, &handles) }
                .likely()
                .map_err(|error| launch.blame(index, error))?;
        }
        drop(handles);
        launch.run(&client.enter().likely()?, &grid.as_grid())
    })
}
