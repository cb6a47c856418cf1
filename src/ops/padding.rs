//! Padding, and circular shifts.

use super::prelude::*;
use super::walk::Walk;
use crate::array::MAX_RANK;
use smallvec::SmallVec;

const SOURCE: &str = cuda_source!("complex.cuh", "walk.cuh", "padding.cuh", "padding.cu");

choice! {
    /// What lies beyond the ends of an array's axis.
    PadMode as keel_pad_mode {
        /// The operation's default.
        Default = 0 as KEEL_PAD_DEFAULT,
        /// vvv|abcd|vvv, where v is the padding's value.
        Constant = 1 as KEEL_PAD_CONSTANT,
        /// aaa|abcd|ddd
        Replicate = 2 as KEEL_PAD_REPLICATE,
        /// cba|abcd|dcb
        Reflect = 3 as KEEL_PAD_REFLECT,
        /// dcb|abcd|cba
        Reflect101 = 4 as KEEL_PAD_REFLECT_101,
        /// bcd|abcd|abc
        Wrap = 5 as KEEL_PAD_WRAP,
    }
}

options! {
    PadOptions as keel_pad_options {
        mode: PadMode,
        value: f64,
    }
    first_size 16;
}

operation! {
    /// Adds elements at the ends of each axis, by default zeros. `widths` has two numbers for each axis in turn: how many
    /// go before it, and how many after.
    Pad as keel_pad { source: View, widths: Vec<i64> [count <= 16], count: i32, options: PadOptions }
    dotnet Arithmetic -> T;
    example(gray, widths, 4, mode = KEEL_PAD_REFLECT);
}

operation! {
    /// Shifts an array circularly. `shifts` says for each axis how far its elements move towards its end, and may be
    /// negative.
    Roll as keel_roll { source: View, shifts: Vec<i64> [count <= 8], count: i32 }
    dotnet Arithmetic -> T;
    example(gray, widths, 2);
}

impl PadMode {
    pub(super) fn or(self, default: Self) -> Self {
        if self == Self::Default { default } else { self }
    }
}

impl Operation for Pad {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let Self { source, widths, count, options } = self;
        ensure!(
            widths.len() == 2 * source.rank(),
            InvalidArgument,
            "count is {count}, but source is {source}; widths needs two numbers for each axis"
        );
        let mut shape = SmallVec::<[usize; MAX_RANK]>::new();
        for (axis, (length, pair)) in source.shape().iter().zip(widths.chunks(2)).enumerate() {
            ensure!(pair.iter().all(|width| *width >= 0), InvalidArgument, "widths has {pair:?}; none can be negative");
            ensure!(
                *length > 0 || pair == [0, 0] || options.mode.or(PadMode::Constant) == PadMode::Constant,
                InvalidArgument,
                "source is {source}, so axis {axis} has no element to pad with; use KEEL_PAD_CONSTANT"
            );
            shape.push(pair.iter().fold(*length as i64, |sum, width| sum.saturating_add(*width)) as usize);
        }
        self.constant()?;
        Layout::ordered(source.dtype, &shape, source.fastest_first()).map_err(|error| error.about("the result"))
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let mode = self.options.mode.or(PadMode::Constant);
        shift(steps, &self.source, result, |axis| self.widths[2 * axis], mode, self.constant()?)
    }
}

impl Pad {
    fn constant(&self) -> Result<u128> {
        Scalar::Float(self.options.value).encode(self.source.dtype).map_err(|error| error.about("value"))
    }
}

impl Operation for Roll {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let Self { source, shifts, count } = self;
        ensure!(
            shifts.len() == source.rank(),
            InvalidArgument,
            "count is {count}, but source is {source}; shifts needs a number for each axis"
        );
        Layout::ordered(source.dtype, source.shape(), source.fastest_first())
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let before = |axis: usize| self.shifts[axis].checked_rem_euclid(result.shape()[axis] as i64).unwrap_or(0);
        shift(steps, &self.source, result, before, PadMode::Wrap, 0)
    }
}

fn shift(
    steps: &mut Steps,
    source: &View,
    result: View,
    before: impl Fn(usize) -> i64,
    mode: PadMode,
    constant: u128,
) -> Result {
    let strides = |axis: usize| [source.strides()[axis], source.shape()[axis] as isize, before(axis) as isize];
    let (walk, size) = (Walk::unjoined(result, strides), source.dtype.size());
    let (from, sizes) = (walk.axes.strided(source, 1), [2, 3].map(|which| walk.axes.strides(which)));
    let (name, constant) = (template!("pad", source.dtype.as_bits()), constant.to_le_bytes());
    let padded = Struct(&[&from, &sizes, &(mode as i64)]);
    // SAFETY: these are its parameters, and it brings each index within the source or takes the constant.
    unsafe { steps.launch(SOURCE, &name, walk.grid(), &[&walk, &padded, &Bytes(&constant[..size], size)]) }
}
