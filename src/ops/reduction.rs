//! What a reduction is, for all that reduce: its kinds and options, and its result's type and shape.

use super::prelude::*;
use crate::array::MAX_RANK;
use smallvec::SmallVec;

/// The most that a state of reducers.cuh takes.
pub(super) const STATE_BYTES: usize = 64;

choice! {
    /// How a reduction combines its elements.
    Reduction as keel_reduction {
        /// Their sum. Integers give i64 or u64, and floats their own type (f32 for f16). It is kept in 64 or 128 bits, or
        /// in f64.
        Sum = 1 as KEEL_REDUCE_SUM,
        /// Their mean. Integers give f64, here and in the next two.
        Mean = 2 as KEEL_REDUCE_MEAN,
        /// Their standard deviation.
        Deviation = 3 as KEEL_REDUCE_DEVIATION,
        /// Both in one pass. The result has a new first axis, of length 2.
        MeanAndDeviation = 4 as KEEL_REDUCE_MEAN_AND_DEVIATION,
        /// The least.
        Min = 5 as KEEL_REDUCE_MIN,
        /// The greatest.
        Max = 6 as KEEL_REDUCE_MAX,
        /// The first position of the least, as i64, counted from 0 through the reduced axes in row-major order.
        MinPosition = 7 as KEEL_REDUCE_MIN_POSITION,
        /// The first position of the greatest.
        MaxPosition = 8 as KEEL_REDUCE_MAX_POSITION,
        /// How many are not zero, as i64.
        Count = 9 as KEEL_REDUCE_COUNT,
        /// Whether any is not zero.
        Any = 10 as KEEL_REDUCE_ANY,
        /// Whether none is zero.
        All = 11 as KEEL_REDUCE_ALL,
        /// Their product, of the type of their sum. Only the result can overflow, and an integer one then saturates.
        Product = 12 as KEEL_REDUCE_PRODUCT,
        /// The sum of their absolute values. Integers give f64, here and in the next three.
        Norm1 = 13 as KEEL_REDUCE_NORM_1,
        /// The square root of the sum of their absolute values' squares. Only the result can overflow.
        Norm2 = 14 as KEEL_REDUCE_NORM_2,
        /// The greatest absolute value.
        NormMax = 15 as KEEL_REDUCE_NORM_MAX,
        /// The middle one in order of size, or the mean of the middle two.
        Median = 16 as KEEL_REDUCE_MEDIAN,
    }
}

/// In keel_reduce_options.flags: the reduced axes stay, with length 1.
pub const KEEL_KEEP_AXES: u32 = 1;
/// In keel_reduce_options.flags: NaN elements are left out. Otherwise one makes the result NaN, or is its position.
pub const KEEL_SKIP_NAN: u32 = 2;
/// In keel_reduce_options.flags: the deviation divides by n - 1, and not by n.
pub const KEEL_SAMPLE_DEVIATION: u32 = 4;

options! {
    ReduceOptions as keel_reduce_options {
        /// Bit i reduces axis i. 0 reduces them all.
        axes: u32,
        /// The result's type, to which it is rounded and saturated. With 0 it is the destination's type, or else the
        /// reduction's own.
        dtype: Option<DType>,
        flags: u32,
    }
    first_size 16;
    dotnet ReduceOptions options;
}

impl Reduction {
    pub(super) fn is_position(self) -> bool {
        matches!(self, Self::MinPosition | Self::MaxPosition)
    }

    pub(super) fn is_extreme(self) -> bool {
        self.is_position() || matches!(self, Self::Min | Self::Max)
    }

    /// The type that was `chosen`, if the result can have it, or else the reduction's own.
    pub(super) fn result_type(self, source: &Layout, chosen: Option<DType>) -> Result<DType> {
        ensure!(
            !(self.is_extreme() || self == Self::Median) || source.dtype.class() != Class::Complex,
            Unsupported,
            "source is {source}; min, max, their positions and quantiles take real types only, so map it through \
             abs() first"
        );
        let natural = self.natural_type(source.dtype);
        let dtype = chosen.unwrap_or(natural);
        ensure!(
            natural.class() != Class::Complex || dtype.class() == Class::Complex,
            InvalidArgument,
            "the result is complex, but its dtype is {dtype}; use {natural}"
        );
        Ok(dtype)
    }

    fn natural_type(self, source: DType) -> DType {
        let fractional = match source {
            DType::F16 => DType::F32,
            _ if source.is_fractional() => source,
            _ => DType::F64,
        };
        match (self, source.class()) {
            (Self::Sum | Self::Product, Class::Unsigned) => DType::U64,
            (Self::Sum | Self::Product, Class::Bool | Class::Signed) => DType::I64,
            (Self::Sum | Self::Product | Self::Mean | Self::MeanAndDeviation | Self::Median, _) => fractional,
            (Self::Deviation | Self::Norm1 | Self::Norm2 | Self::NormMax, _) => fractional.real(),
            (Self::Min | Self::Max, _) => source,
            (Self::MinPosition | Self::MaxPosition | Self::Count, _) => DType::I64,
            (Self::Any | Self::All, _) => DType::Bool,
        }
    }

    /// Its type in reducers.cuh.
    pub(super) fn state(self, source: DType, result: DType, flags: u32) -> String {
        let skips_nan = flags & KEEL_SKIP_NAN != 0 && source.is_fractional();
        let lost = u8::from(flags & KEEL_SAMPLE_DEVIATION != 0);
        match self {
            Self::Sum | Self::Mean => template!("Total", source, skips_nan, self == Self::Mean),
            Self::Deviation => template!("Deviation", source, skips_nan, lost, false),
            Self::MeanAndDeviation => template!("Deviation", source, skips_nan, lost, true),
            Self::Min | Self::MinPosition => template!("Extreme", source, skips_nan, false, self.is_position()),
            Self::Max | Self::MaxPosition => template!("Extreme", source, skips_nan, true, self.is_position()),
            Self::Count => template!("Nonzeros", source, skips_nan, "HOW_MANY"),
            Self::Any => template!("Nonzeros", source, skips_nan, "ANY"),
            Self::All => template!("Nonzeros", source, skips_nan, "ALL"),
            Self::Product if source.is_fractional() || result.is_fractional() => {
                template!("Product", source, skips_nan)
            }
            Self::Product => template!("WholeProduct", source),
            Self::Norm1 => template!("Magnitudes", source, skips_nan, false),
            Self::NormMax => template!("Magnitudes", source, skips_nan, true),
            Self::Norm2 => template!("Length", source, skips_nan),
            Self::Median => unreachable!("a median is selected, and keeps no state"),
        }
    }
}

impl ReduceOptions {
    pub(super) fn check(&self, source: &Layout) -> Result {
        check_flags(self.flags, KEEL_KEEP_AXES | KEEL_SKIP_NAN | KEEL_SAMPLE_DEVIATION)?;
        ensure!(
            self.axes >> source.rank() == 0,
            InvalidArgument,
            "axes is {:#b}, but source is {source}, which has {} axes; set bit i to reduce axis i",
            self.axes,
            source.rank()
        );
        Ok(())
    }

    pub(super) fn reduces(&self, axis: usize) -> bool {
        self.axes == 0 || self.axes >> axis & 1 == 1
    }

    pub(super) fn keeps(&self, axis: usize) -> bool {
        self.flags & KEEL_KEEP_AXES != 0 || !self.reduces(axis)
    }

    /// The result's shape. If there are `several` values for each place, they lie along a new first axis.
    pub(super) fn shape(&self, source: &Layout, several: Option<usize>) -> SmallVec<[i64; MAX_RANK]> {
        let kept = (0..source.rank()).filter(|axis| self.keeps(*axis));
        let lengths = kept.map(|axis| if self.reduces(axis) { 1 } else { source.shape()[axis] });
        several.into_iter().chain(lengths).map(|length| length as i64).collect()
    }
}
