//! Fourier transforms over any axes, made from the library's transforms of up to three neighbouring ones.

use super::working_type;
use crate::array::MAX_RANK;
use crate::device::routine::{self, FftKind, MAX_FFT_RANK, Routine};
use crate::ops::copy::{Copying, Fill};
use crate::ops::lowering::{Reserved, RoutineViews};
use crate::ops::map::{Map, Value};
use crate::ops::prelude::*;
use crate::ops::rows::lies_as;
use smallvec::SmallVec;

const SOURCE: &str = cuda_source!("../complex.cuh", "fft.cu");
/// As in fft.cu.
const THREADS: usize = 256;

type PerAxis = SmallVec<[usize; MAX_RANK]>;

choice! {
    /// Which of a transform and its inverse divides by n, the number of elements in a signal.
    FftScaling as keel_fft_scaling {
        /// The inverse does.
        Backward = 0 as KEEL_FFT_BACKWARD,
        /// Both divide by its square root.
        Orthonormal = 1 as KEEL_FFT_ORTHONORMAL,
        /// The forward transform does.
        Forward = 2 as KEEL_FFT_FORWARD,
    }
}

options! {
    FftOptions as keel_fft_options {
        /// Bit i transforms axis i. 0 transforms them all.
        axes: u32,
        scaling: FftScaling,
        /// The result's type, which sets the precision. With 0 it is the destination's type, or else as precise as the
        /// source needs.
        dtype: Option<DType>,
        /// A real signal's spectrum is halved along the last of the axes for KEEL_ROW_MAJOR, and otherwise the first.
        order: Order,
        reserved: Reserved,
        /// The signal's length along each transformed axis, by the axis's number. The source is cut, or padded with
        /// zeros, to suit. 0 leaves it as it is.
        lengths: [i64; 8],
    }
    first_size 88;
    dotnet FftOptions options;
}

operation! {
    /// Computes the discrete Fourier transform of an array of any type. The result is complex. It may work in place.
    Fft as keel_fft { source: View, options: FftOptions }
    dotnet Signals -> Complex, TResult;
    example(gray);
}

operation! {
    /// The inverse of keel_fft.
    InverseFft as keel_inverse_fft { source: View, options: FftOptions }
    dotnet Signals -> Complex, TResult;
    example(colour, axes = 2);
}

operation! {
    /// Computes the discrete Fourier transform of a real array. Along one of its axes, only the first n / 2 + 1 of the
    /// n results are given, since the rest are their conjugates.
    RealFft as keel_real_fft { source: View, options: FftOptions }
    dotnet Signals -> Complex, TResult;
    example(coordinates);
}

operation! {
    /// The inverse of keel_real_fft, which is real. Unless its length is given, the halved axis of m elements becomes
    /// 2 * (m - 1) long.
    InverseRealFft as keel_inverse_real_fft { source: View, options: FftOptions }
    dotnet Signals -> Real, TResult;
    example(coordinates);
}

macro_rules! transforms {
    ($($operation:ident => $kind:ident),*) => {$(
        impl Operation for $operation {
            const OVERLAP: Overlap = Overlap::InPlace;

            fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
                Transform { source: self.source, options: self.options, kind: FftKind::$kind }.describe(destination)
            }

            fn lower(&self, steps: &mut Steps, result: View) -> Result {
                Transform { source: self.source, options: self.options, kind: FftKind::$kind }.lower(steps, result)
            }
        }
    )*};
}
transforms!(Fft => Forward, InverseFft => Inverse, RealFft => FromReal, InverseRealFft => ToReal);

pub struct Transform {
    pub source: View,
    pub options: FftOptions,
    pub kind: FftKind,
}

/// One call of the library.
struct Pass {
    fft: routine::Fft,
    from: Layout,
    to: Layout,
}

impl FftOptions {
    pub fn along(axes: u32, order: Order) -> Self {
        Self { axes, scaling: FftScaling::Backward, dtype: None, order, reserved: Reserved, lengths: [0; MAX_RANK] }
    }
}

impl Operation for Transform {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        self.check()?;
        let natural = working_type(self.source.dtype);
        let (natural, allowed) = match self.kind {
            FftKind::ToReal => (natural.real(), [DType::F32, DType::F64]),
            _ => (natural.complex(), [DType::ComplexF32, DType::ComplexF64]),
        };
        let dtype = chosen_type(self.options.dtype, destination).unwrap_or(natural);
        let [single, double] = allowed;
        ensure!(allowed.contains(&dtype), InvalidArgument, "the result's dtype is {dtype}; use {single} or {double}");
        let shape = if self.kind == FftKind::FromReal { self.spectrum_shape() } else { self.signal_shape() };
        Layout::ordered(dtype, &shape, self.source.fastest_first()).map_err(|error| error.about("the result"))
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        if self.source.is_empty() || result.is_empty() {
            return Fill::with(Scalar::Integer(0)).lower(steps, result);
        }
        let (passes, mut scale) = (self.passes(result.dtype.complex())?, self.scale());
        // Padding in place would wipe out the source.
        let may_use_result = !steps.may_overlap(&self.source, &result) || self.source.shape() == result.shape();
        let mut current = self.source;
        for (at, Pass { fft, from, to }) in passes.iter().enumerate() {
            let is_direct = at + 1 == passes.len() && may_use_result && suits(steps, &result, to)?;
            let output = if is_direct { result } else { temporary(steps, to)? };
            let is_overwritten = fft.kind == FftKind::ToReal && at == 0;
            if scale != 1.0 || is_overwritten || !suits(steps, &current, from)? {
                let input = if from == to { output } else { temporary(steps, from)? };
                load(steps, current, std::mem::replace(&mut scale, 1.0), input)?;
                current = input;
            }
            if fft.kind == FftKind::ToReal {
                make_hermitian(steps, fft, current)?;
            }
            let views = RoutineViews { a: Some(current), b: Some(output), ..Default::default() };
            // SAFETY: both lie as the pass says, and the input is a temporary if it is overwritten.
            unsafe { steps.call_library(Routine::Fft(*fft), views) }?;
            if is_direct {
                return Ok(());
            }
            current = output;
        }
        load(steps, current, scale, result)
    }
}

impl Transform {
    fn check(&self) -> Result {
        let Self { source, options: FftOptions { axes, lengths, .. }, kind } = self;
        ensure!(
            axes >> source.rank() == 0,
            InvalidArgument,
            "axes is {axes:#b}, but source is {source}, which has {} axes; set bit i to transform axis i",
            source.rank()
        );
        for (axis, length) in lengths.iter().enumerate() {
            ensure!(*length >= 0, InvalidArgument, "lengths[{axis}] is {length}; a length cannot be negative");
            let is_used = *length == 0 || self.axes().any(|chosen| chosen == axis);
            ensure!(is_used, InvalidArgument, "lengths[{axis}] is {length}, but that axis is not transformed");
        }
        if matches!(kind, FftKind::FromReal | FftKind::ToReal) {
            ensure!(source.rank() > 0, InvalidArgument, "source is {source}, but a real transform needs an axis");
        }
        ensure!(
            *kind != FftKind::FromReal || source.dtype.class() != Class::Complex,
            InvalidArgument,
            "source is {source}, but must be real; use keel_fft"
        );
        if let Some(axis) = self.halved_axis().filter(|axis| *kind == FftKind::ToReal && lengths[*axis] == 0) {
            let is_clear = source.shape()[axis] != 1;
            ensure!(
                is_clear,
                InvalidArgument,
                "source is {source}, which gives no length for axis {axis}; set lengths"
            );
        }
        Ok(())
    }

    fn axes(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.source.rank()).filter(|axis| self.options.axes == 0 || self.options.axes >> axis & 1 == 1)
    }

    fn halved_axis(&self) -> Option<usize> {
        match (self.kind, self.options.order) {
            (FftKind::Forward | FftKind::Inverse, _) => None,
            (_, Order::RowMajor) => self.axes().next_back(),
            (_, Order::ColumnMajor) => self.axes().next(),
        }
    }

    fn signal_shape(&self) -> PerAxis {
        let length_of = |(axis, own): (usize, &usize)| match self.options.lengths[axis] {
            0 if self.kind == FftKind::ToReal && self.halved_axis() == Some(axis) => 2 * own.saturating_sub(1),
            0 => *own,
            given => given as usize,
        };
        self.source.shape().iter().enumerate().map(length_of).collect()
    }

    fn spectrum_shape(&self) -> PerAxis {
        let mut shape = self.signal_shape();
        if let Some(axis) = self.halved_axis().filter(|axis| shape[*axis] > 0) {
            shape[axis] = shape[axis] / 2 + 1;
        }
        shape
    }

    fn scale(&self) -> f64 {
        let shape = self.signal_shape();
        let count: f64 = self.axes().map(|axis| shape[axis] as f64).product();
        match (self.options.scaling, self.kind) {
            (FftScaling::Orthonormal, _) => count.sqrt().recip(),
            (FftScaling::Backward, FftKind::Inverse | FftKind::ToReal)
            | (FftScaling::Forward, FftKind::Forward | FftKind::FromReal) => count.recip(),
            _ => 1.0,
        }
    }

    /// An axis of one element needs none. The halved axis is in the first pass of a transform and the last of an inverse.
    fn passes(&self, dtype: DType) -> Result<SmallVec<[Pass; 1]>> {
        let (signal, spectrum) = (self.signal_shape(), self.spectrum_shape());
        let halved = self.halved_axis().filter(|axis| signal[*axis] > 1);
        let (memory_order, is_chosen) =
            (self.source.fastest_first(), |axis: &usize| self.axes().any(|chosen| chosen == *axis));
        let mut axes: PerAxis =
            memory_order.iter().copied().filter(|axis| is_chosen(axis) && signal[*axis] > 1).collect();
        axes.sort_by_key(|axis| Some(*axis) != halved);
        let pass_over = |group: &[usize]| {
            let kind = match self.kind {
                kind if Some(group[0]) == halved => kind,
                FftKind::Forward | FftKind::FromReal => FftKind::Forward,
                FftKind::Inverse | FftKind::ToReal => FftKind::Inverse,
            };
            let others: PerAxis = memory_order.iter().copied().filter(|axis| !group.contains(axis)).collect();
            let count = others.iter().map(|axis| spectrum[*axis]).product();
            let long_axes: PerAxis = memory_order.iter().copied().filter(|axis| spectrum[*axis] > 1).collect();
            let is_interleaved = Some(group[0]) != halved && count > 1 && long_axes.ends_with(group);
            let order: PerAxis =
                if is_interleaved { memory_order.clone() } else { group.iter().copied().chain(others).collect() };
            let side = |is_real: bool| match is_real {
                true => Layout::ordered(dtype.real(), &signal, order.iter().copied()),
                false => Layout::ordered(dtype, &spectrum, order.iter().copied()),
            };
            let lengths = std::array::from_fn(|at| group.get(at).map_or(1, |axis| signal[*axis]));
            let fft = routine::Fft { dtype, kind, lengths, count, is_interleaved };
            Ok(Pass { fft, from: side(kind == FftKind::FromReal)?, to: side(kind == FftKind::ToReal)? })
        };
        let mut passes = axes.chunks(MAX_FFT_RANK).map(pass_over).collect::<Result<SmallVec<_>>>()?;
        if self.kind == FftKind::ToReal {
            passes.reverse();
        }
        Ok(passes)
    }
}

/// Whether the library can take the view as it is. It wants even a real array aligned as a complex one.
fn suits(steps: &mut Steps, view: &View, wanted: &Layout) -> Result<bool> {
    let has_the_form = (view.dtype, view.shape()) == (wanted.dtype, wanted.shape()) && lies_as(view, wanted);
    let alignment = view.dtype.complex().size();
    Ok(has_the_form && steps.misalignment(view.pointer())?.is_multiple_of(alignment))
}

/// One that is aligned so.
fn temporary(steps: &mut Steps, layout: &Layout) -> Result<View> {
    let pair = layout.dtype.complex();
    Ok(steps.temporary_vector(pair, layout.bytes().div_ceil(pair.size()))?.with(*layout))
}

/// Converts, scales, and cuts or pads with zeros. A real array takes the real parts.
fn load(steps: &mut Steps, from: View, scale: f64, to: View) -> Result {
    let (mut source, mut common) = (*from, *to);
    for axis in 0..from.rank() {
        let length = from.shape()[axis].min(to.shape()[axis]) as i64;
        let beyond = common.slice(axis as i32, length, to.shape()[axis] as i64 - length, 1)?;
        Fill::with(Scalar::Integer(0)).lower(steps, to.with(beyond))?;
        (source, common) = (source.slice(axis as i32, 0, length, 1)?, common.slice(axis as i32, 0, length, 1)?);
    }
    let (source, common) = (from.with(source), to.with(common));
    if scale == 1.0 && from.dtype == to.dtype {
        return Copying { source }.lower(steps, common);
    }
    let operands = [("x", Value::Array(source)), ("s", Value::Number(Scalar::Float(scale), Some(to.dtype.real())))];
    Map::new(if to.dtype.class() == Class::Complex { "x * s" } else { "real(x) * s" }, &operands, to.dtype)
        .lower(steps, common)
}

fn make_hermitian(steps: &mut Steps, fft: &routine::Fft, spectra: View) -> Result {
    let (name, [length, middle, last]) = (template!("make_hermitian", fft.dtype), fft.lengths);
    let rows = middle * last * fft.count;
    let blocks = grid([rows.div_ceil(THREADS), 1, 1], THREADS);
    // SAFETY: these are its parameters, and the spectra have that many gapless rows.
    unsafe { steps.launch(SOURCE, &name, blocks, &[&spectra.pointer(), &[length, middle, last, rows]]) }
}
