//! Writing an array along one axis, at positions that are on the device.

use super::axes::{Axes, Axis};
use super::gather::line_up;
use super::lowering::Target;
use super::map::{Map, Value};
use super::prelude::*;
use super::reduction::Reduction;
use super::rows::lies_as;
use super::sort::{Sorting, check_ordered};
use super::walk::Walk;
use crate::memory::Access;
use smallvec::smallvec;

const SOURCE: &str = cuda_source!("complex.cuh", "reducers.cuh", "walk.cuh", "scatter.cu");
/// As in scatter.cu.
const THREADS: usize = 256;
const FAN: usize = 16;
/// The most that a sum's or an extreme's state takes.
const STATE_BYTES: usize = 32;

choice! {
    /// What an element of the target becomes when values go to it.
    PutMode as keel_put_mode {
        /// The last of the values.
        Replace = 0 as KEEL_PUT_REPLACE,
        /// The sum of itself and the values. Integers saturate.
        Add = 1 as KEEL_PUT_ADD,
        /// The least of itself and the values, or NaN if one is.
        Min = 2 as KEEL_PUT_MIN,
        /// The greatest.
        Max = 3 as KEEL_PUT_MAX,
    }
}

operation! {
    /// Scatters along one axis: for axis 1, values[i, j, k] goes to target[i, indices[i, j, k], k]. An index that is
    /// outside the axis is skipped. `indices` is as for keel_take_along, and `values`, of the target's type, broadcasts
    /// to the shape that it would give. The same arrays give the same bits every time.
    PutAlong as keel_put_along { values: View, indices: View, target: Target, axis: i32, mode: PutMode }
    dotnet Arithmetic by_hand;
    example(table, positions, rising, 0, KEEL_PUT_ADD);
}

impl Operation for PutAlong {
    const DESTINATION: &'static str = "target";
    const ACCESS: Access = Access::ReadWrite;

    fn describe(&self, target: Option<&Layout>) -> Result<Layout> {
        let (Self { values, indices, axis, mode, .. }, target) = (self, target.expect("it has a target"));
        let (_, shape) = line_up(("target", target), indices, *axis)?;
        ensure!(
            (0..shape.len()).all(|at| at == *axis as usize || shape[at] == target.shape()[at]),
            InvalidArgument,
            "indices is {indices}, which has more lines along axis {axis} than the target, {target}"
        );
        let entries = Layout::ordered(target.dtype, &shape, target.fastest_first())?;
        let mut lengths = values.shape().iter().rev().zip(shape.iter().rev());
        ensure!(
            values.dtype == target.dtype
                && values.rank() <= shape.len()
                && lengths.all(|(own, wanted)| own == wanted || *own == 1),
            InvalidArgument,
            "values is {values}; it must be {entries}, or of that type and broadcast to that shape"
        );
        if matches!(mode, PutMode::Min | PutMode::Max) {
            check_ordered("target", target)?;
        }
        Ok(*target)
    }

    fn lower(&self, steps: &mut Steps, target: View) -> Result {
        let (indices, shape) = line_up(("target", &target), &self.indices, self.axis)?;
        let spread = Layout::ordered(target.dtype, &shape, target.fastest_first())?;
        if spread.is_empty() || target.is_empty() {
            return Ok(());
        }
        let values = if lies_as(&self.values, &spread) {
            self.values
        } else {
            let (values, operands) = (steps.temporary(&spread), [("x", Value::Array(self.values))]);
            Map::new("x", &operands, target.dtype).lower(steps, values).map(|()| values)?
        };
        // A layout of bytes numbers the target's elements.
        let numbered = Layout::ordered(DType::U8, target.shape(), target.fastest_first())?;
        let places = self.find_places(steps, &indices, &spread, &numbered)?;
        let [places, origins] = Sorting::of_vector(steps, places)?;

        let (count, dtype) = (spread.count(), target.dtype);
        let reduction = match self.mode {
            PutMode::Replace => None,
            PutMode::Add => Some(Reduction::Sum),
            PutMode::Min => Some(Reduction::Min),
            PutMode::Max => Some(Reduction::Max),
        };
        let tree = reduction.map(|_| steps.temporary_vector(DType::U8, count / (FAN - 1) * STATE_BYTES)).transpose()?;
        let entries = Struct(&[&values.pointer(), &places.pointer(), &origins.pointer(), &OrNull(tree), &count]);
        let state = reduction.map_or("void".into(), |reduction| reduction.state(dtype, dtype, 0));
        let (element, blocks) = (type_name(dtype), |threads: usize| grid([threads.div_ceil(THREADS), 1, 1], THREADS));
        let (mut below, mut level, mut groups) = (-1, 0, count / FAN);
        while tree.is_some() && groups > 0 {
            let name = template!("total_groups", element, state);
            // SAFETY: these are its parameters, and the tree has room for every level.
            unsafe { steps.launch(SOURCE, &name, blocks(groups), &[&entries, &below, &level, &groups]) }?;
            (below, level, groups) = (level, level + groups as i64, groups / FAN);
        }
        let axes = (0..target.rank()).map(|axis| Axis {
            length: target.shape()[axis],
            strides: smallvec![numbered.strides()[axis], target.strides()[axis]],
        });
        let (axes, name) = (Axes::new(2, axes), template!("combine_runs", element, places.dtype, state));
        // SAFETY: these are its parameters, and each place that it writes is an element of the target.
        unsafe { steps.launch(SOURCE, &name, blocks(count), &[&entries, &axes.shape(&[]), &axes.strided(&target, 1)]) }
    }
}

impl PutAlong {
    /// Each entry's number among the target's elements, as a vector in the order of `spread`.
    fn find_places(&self, steps: &mut Steps, indices: &View, spread: &Layout, numbered: &Layout) -> Result<View> {
        // A narrower type takes fewer passes to sort.
        let holds_all = |dtype: &DType| numbered.count() < 1 << (8 * dtype.size());
        let dtype = [DType::U8, DType::U16, DType::U32].into_iter().find(holds_all).unwrap_or(DType::U64);
        let places = steps.temporary(&Layout::ordered(dtype, spread.shape(), spread.fastest_first())?);
        let along = self.axis as usize;
        let walk = Walk::new(places, |axis| {
            [indices.broadcast_stride(axis, spread.rank()), if axis == along { 0 } else { numbered.strides()[axis] }]
        });
        let line = [numbered.shape()[along] as isize, numbered.strides()[along]];
        let all = Struct(&[&walk.axes.strided(indices, 1), &walk.axes.strides(2), &line]);
        let name = template!("find_places", indices.dtype, dtype);
        // SAFETY: these are its parameters, and the indices broadcast to the walk's shape.
        unsafe { steps.launch(SOURCE, &name, walk.grid(), &[&walk, &all]) }?;
        Ok(places.with(Layout::vector(dtype, places.count())?))
    }
}
