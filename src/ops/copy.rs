//! Copy and fill, for any view. Gapless ones need no kernel, and so no compiler.

use super::built_in::{BuiltIn, cuda_source};
use crate::array::{Array, Layout, MAX_RANK, Scalar};
use crate::base::Result;
use crate::client::Call;
use crate::device::{Address, Command};
use crate::kernel::Grid;
use crate::memory::Access;
use smallvec::SmallVec;

const SOURCE: &str = cuda_source!("copy.cu");
/// By the logarithm of their size.
const WORDS: [&str; 5] = ["unsigned char", "unsigned short", "unsigned", "uint2", "uint4"];

/// Views that overlap are copied as if through a temporary, because they are.
pub fn copy(call: &Call, source: &Array, destination: &Array) -> Result {
    source.layout.check_matches("source", &destination.layout, "destination")?;
    if source.may_overlap(destination) {
        let temporary = call.allocate(source.layout.packed())?;
        copy(call, source, &temporary)?;
        return copy(call, &temporary, destination);
    }
    let lease =
        call.lease([source.operand(Access::Read), destination.operand(Access::Write)], ["source", "destination"])?;
    // SAFETY: the lease holds both.
    unsafe { run(call, (&source.layout, source.address(&lease)), &destination.layout, destination.address(&lease)) }
}

/// # Safety
/// `layout` must have the source's type and shape, and its memory at `to` stay valid until the copy has run.
pub unsafe fn copy_to_address(call: &Call, source: &Array, layout: &Layout, to: Address) -> Result {
    let lease = call.lease([source.operand(Access::Read)], ["array"])?;
    // SAFETY: the lease holds the source; the rest is the caller's promise.
    unsafe { run(call, (&source.layout, source.address(&lease)), layout, to) }
}

/// # Safety
/// Both sides must stay valid until the copy has run.
unsafe fn run(call: &Call, source: (&Layout, Address), layout: &Layout, to: Address) -> Result {
    let Some(plan) = Plan::new(layout, to, Some(source)) else { return Ok(()) };
    // SAFETY: the plan stays within the two views.
    unsafe {
        match plan.axes[..] {
            [] => call.queue().submit(&Command::Copy { from: plan.from, to: plan.to, bytes: plan.run }),
            _ => plan.launch(call, None),
        }
    }
}

pub fn fill(call: &Call, array: &Array, value: Scalar) -> Result {
    let bytes = value.encode(array.layout.dtype).map_err(|error| error.about("value"))?.to_le_bytes();
    let element = &bytes[..array.layout.dtype.size()];
    let lease = call.lease([array.operand(Access::Write)], ["array"])?;
    let Some(plan) = Plan::new(&array.layout, array.address(&lease), None) else { return Ok(()) };
    let repeats_every =
        |size: &usize| element.len() >= *size && element.chunks(*size).all(|part| part == &element[..*size]);
    // SAFETY: the plan stays within the view, and the lease holds it.
    unsafe {
        match [1, 2, 4].into_iter().find(repeats_every) {
            Some(size) if plan.axes.is_empty() => {
                call.queue().submit(&Command::Fill { to: plan.to, pattern: &element[..size], count: plan.run / size })
            }
            _ => plan.launch(call, Some(element)),
        }
    }
}

/// `Walk` in copy.cu.
#[derive(Clone, Copy, Default, bytemuck::NoUninit)]
#[repr(C)]
struct Walk {
    value: [u8; 16],
    to: u64,
    from: u64,
    count: i64,
    unused: i64,
    shape: [i64; MAX_RANK],
    to_strides: [i64; MAX_RANK],
    from_strides: [i64; MAX_RANK],
}

#[derive(Clone, Copy)]
struct Axis {
    count: usize,
    to: isize,
    from: isize,
}

/// A walk over the destination from its lowest address up, with as few axes as can describe it.
struct Plan {
    to: Address,
    from: Address,
    /// The bytes that lie together on both sides.
    run: usize,
    axes: SmallVec<[Axis; MAX_RANK]>,
}

impl Plan {
    /// `None` when there are no elements. With no source, the destination stands in for it.
    fn new(layout: &Layout, to: Address, source: Option<(&Layout, Address)>) -> Option<Self> {
        let (source, from) = source.unwrap_or((layout, to));
        let mut plan =
            (!layout.is_empty()).then(|| Self { to, from, run: layout.dtype.size(), axes: SmallVec::new() })?;
        for index in layout.axes_by_stride() {
            let mut axis =
                Axis { count: layout.shape()[index], to: layout.strides()[index], from: source.strides()[index] };
            if axis.to < 0 {
                let last = axis.count as i64 - 1;
                plan.to = plan.to.wrapping_add_signed(last * axis.to as i64);
                plan.from = plan.from.wrapping_add_signed(last * axis.from as i64);
                (axis.to, axis.from) = (-axis.to, -axis.from);
            }
            match plan.axes.last_mut() {
                None if [axis.to, axis.from] == [plan.run as isize; 2] => plan.run *= axis.count,
                Some(inner)
                    if [axis.to, axis.from] == [inner.to, inner.from].map(|step| step * inner.count as isize) =>
                {
                    inner.count *= axis.count
                }
                _ => plan.axes.push(axis),
            }
        }
        Some(plan)
    }

    /// # Safety
    /// A lease must hold both sides.
    unsafe fn launch(mut self, call: &Call, fill_element: Option<&[u8]>) -> Result {
        let steps = self.axes.iter().fold(0, |bits, axis| bits | axis.to | axis.from);
        let word = 1usize << (self.to | self.from | self.run as u64 | steps as u64 | 16).trailing_zeros();
        if self.run > word {
            self.axes.insert(0, Axis { count: self.run / word, to: word as isize, from: word as isize });
        }
        let mut walk = Walk { to: self.to, from: self.from, count: 1, ..Walk::default() };
        for (at, axis) in self.axes.iter().enumerate() {
            (walk.shape[at], walk.to_strides[at], walk.from_strides[at]) =
                (axis.count as i64, axis.to as i64, axis.from as i64);
            walk.count *= axis.count as i64;
        }
        if let Some(element) = fill_element {
            walk.value = std::array::from_fn(|at| element[at % element.len()]);
        }

        let index = if walk.count <= u32::MAX.into() { "unsigned" } else { "unsigned long long" };
        let name =
            format!("walk<{}, {index}, {}, {}>", WORDS[word.ilog2() as usize], self.axes.len(), fill_element.is_some());
        // The host's cores run a block at a time, so striding over the array would only cost them their caches.
        let most_threads = if call.device().target == crate::compile::Target::Host {
            1 << 36
        } else {
            i64::from(call.device().multiprocessors) * 16384
        };
        let grid = Grid { size: [walk.count.min(most_threads), 1, 1], is_exact: false, block: None, shared_bytes: 0 };
        // SAFETY: `Walk` is the kernel's parameter; the rest is the caller's promise.
        unsafe { BuiltIn::named(call, SOURCE, &name)?.launch(call, &grid, &[bytemuck::bytes_of(&walk)]) }
    }
}
