//! The functions that move an array along a dimension: circular shifts, and differences.

use super::shapes::default_dimension;
use super::{Context, Input, Size, unsupported};
use crate::array::MAX_RANK;
use crate::base::{DType, Result, ensure};
use crate::graph::{self, Operand, Value};
use crate::ops::padding::Roll;
use smallvec::smallvec;

impl Context<'_> {
    pub(super) fn shifted(&mut self, name: &str, array: &Input, given: &[Input]) -> Result<Value> {
        let source = self.value(array)?;
        let size = source.form.shape();
        let mut shifts = match (name, given) {
            ("circshift", [shifts] | [shifts, _]) => self.numbers("The shift", shifts)?,
            ("fftshift", [] | [_]) => size.iter().map(|length| (length / 2) as f64).collect(),
            ("ifftshift", [] | [_]) => size.iter().map(|length| length.div_ceil(2) as f64).collect(),
            _ => return Err(unsupported(format_args!("{name} with {} inputs", given.len() + 1))),
        };
        ensure!(shifts.iter().all(|shift| shift.fract() == 0.0), InvalidArgument, "The shift must be whole numbers.");
        let dimension = given.get(usize::from(name == "circshift"));
        let mut only = dimension.map(|dimension| self.dimension("The dimension", dimension)).transpose()?;
        if name == "circshift" && (only.is_some() || shifts.len() == 1) {
            ensure!(shifts.len() == 1, InvalidArgument, "The shift along one dimension must be one number.");
            (shifts, only) = (vec![shifts[0]; size.len()], only.or(Some(default_dimension(size))));
        }
        let along = |axis: usize| match shifts.get(axis) {
            Some(shift) if only.is_none_or(|only| only == axis) => shift.rem_euclid(size[axis].max(1) as f64) as usize,
            _ => 0,
        };
        self.rolled(&source, &(0..size.len()).map(along).collect::<Size>())
    }

    /// Each shift is less than its axis's length.
    fn rolled(&mut self, source: &Value, shifts: &[usize]) -> Result<Value> {
        let size = source.form.shape();
        if source.form.is_empty() || shifts.iter().all(|shift| *shift == 0) {
            return Ok(source.clone());
        }
        if self.must_pick()? {
            return self.picked(source, size, size, |axis, at| (at + size[axis] - shifts[axis]) % size[axis]);
        }
        let result = self.empty(source.form.dtype, size)?;
        let (source, shifts) = (self.deferral.strided(self.call, source)?, shifts.iter().map(|shift| *shift as i64));
        graph::run(self.call, Some(&result), |arrays| {
            Ok(Roll { source: arrays.input("A", &source), count: size.len() as i32, shifts: shifts.collect() })
        })?;
        Ok(self.deferral.hold(result))
    }

    pub(super) fn differenced(&mut self, array: &Input, given: &[Input]) -> Result<Value> {
        ensure!(given.len() <= 2, InvalidArgument, "diff has too many inputs.");
        let order = given.first().filter(|order| !order.is_empty());
        let order = order.map_or(Ok(1), |order| self.count("The order", order, 0))?;
        let chosen = given.get(1).map(|dimension| self.dimension("The dimension", dimension)).transpose()?;
        let mut value = self.value(array)?;
        if order == 0 && value.form.dtype == DType::Bool {
            return self.converted(&Operand::Array(value), DType::F64);
        }
        for _ in 0..order {
            let mut size = Size::from(value.form.shape());
            let axis = chosen.unwrap_or_else(|| default_dimension(&size));
            let before = size.clone();
            if chosen.is_none() && matches!(size[..], [1, 1] | [0, 0]) {
                size = smallvec![0, 0];
            } else {
                ensure!(axis < MAX_RANK, Unsupported, "a keel.Array has at most {MAX_RANK} dimensions");
                size.resize(size.len().max(axis + 1), 1);
                size[axis] = size[axis].saturating_sub(1);
            }
            if size.contains(&0) {
                let dtype = if value.form.dtype == DType::Bool { DType::F64 } else { value.form.dtype };
                value = self.deferral.hold(self.empty(dtype, &size)?);
                if size == before {
                    break;
                }
                continue;
            }
            let axes = || size.iter().copied().zip(value.form.strides().iter().copied());
            let later = self.viewed(&value, axes(), value.form.strides()[axis], &size)?;
            let earlier = self.viewed(&value, axes(), 0, &size)?;
            value = self.apply("minus", &[Operand::Array(later), Operand::Array(earlier)])?;
        }
        Ok(value)
    }
}
