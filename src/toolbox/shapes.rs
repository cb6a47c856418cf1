//! The functions that give an array's elements in another shape or order.

use super::classes::{concatenation, is_complex};
use super::{Context, Input, Size, folded, form, size_text, unsupported};
use crate::array::{Layout, MAX_RANK};
use crate::base::{Result, ensure};
use crate::graph::{Deferral, Operand, Place, Value};
use smallvec::{SmallVec, smallvec};

/// The first whose length is not 1, counted from 0.
pub(super) fn default_dimension(size: &[usize]) -> usize {
    size.iter().position(|length| *length != 1).unwrap_or(0)
}

impl Context<'_> {
    pub(super) fn rearranged(&mut self, name: &str, array: &Input, given: &[Input]) -> Result<Value> {
        let source = self.value(array)?;
        let size = source.form.shape();
        match (name, given) {
            ("reshape", _) => self.new_size(size, given).and_then(|size| self.reshaped(&source, &size)),
            ("squeeze", []) => self.reshaped(
                &source,
                &size.iter().copied().filter(|length| size.len() == 2 || *length != 1).collect::<Size>(),
            ),
            ("permute" | "ipermute", [order]) => {
                let mut order: Size =
                    self.counts("The order", order, Some(1))?.iter().map(|number| number - 1).collect();
                let inverse: Option<Size> =
                    (0..order.len().max(size.len())).map(|axis| order.iter().position(|own| *own == axis)).collect();
                ensure!(
                    inverse.is_some(),
                    InvalidArgument,
                    "The order must name each of the {} dimensions once.",
                    size.len()
                );
                order = inverse.filter(|_| name == "ipermute").unwrap_or(order);
                self.permuted(&source, &order)
            }
            ("transpose" | "ctranspose", []) => {
                ensure!(size.len() == 2, InvalidArgument, "A {} array has no transpose; use permute.", size_text(size));
                let turned = self.permuted(&source, &[1, 0])?;
                if name == "ctranspose" && is_complex(source.form.dtype) {
                    self.apply("conj", &[Operand::Array(turned)])
                } else {
                    Ok(turned)
                }
            }
            ("flip", []) => self.flipped(&source, &[default_dimension(size) + 1]),
            ("flip", [dimension]) => {
                self.dimension("The dimension", dimension).and_then(|axis| self.flipped(&source, &[axis + 1]))
            }
            ("flip_each", [dimensions]) => {
                self.counts("The dimensions", dimensions, Some(1)).and_then(|all| self.flipped(&source, &all))
            }
            ("repmat", [_, ..]) => self.sizes("A count", given).and_then(|times| self.repeated(&source, &times)),
            _ => Err(unsupported(format_args!("{name} with {} inputs", given.len() + 1))),
        }
    }

    /// As zeros takes them.
    pub(super) fn sizes(&mut self, what: &str, given: &[Input]) -> Result<Size> {
        let mut size = Size::new();
        for part in given {
            size.extend(self.counts(what, part, None)?);
        }
        Ok(match size[..] {
            [] => smallvec![usize::from(given.is_empty()); 2],
            [side] => smallvec![side; 2],
            _ => size,
        })
    }

    fn new_size(&mut self, old: &[usize], given: &[Input]) -> Result<Size> {
        let (mut size, count): (Size, usize) = (Size::new(), old.iter().product());
        for part in given {
            size.extend(if part.is_empty() { smallvec![1] } else { self.counts("A size", part, Some(0))? });
        }
        let product = |size: &Size| size.iter().fold(1, |all: usize, length| all.saturating_mul(*length));
        let open: Size = (0..given.len()).filter(|at| given[*at].is_empty()).collect();
        if let ([at], true) = (&open[..], size.len() == given.len()) {
            size[*at] = count / product(&size).max(1);
        }
        ensure!(
            size.len() >= 2 && open.len() <= 1 && product(&size) == count,
            InvalidArgument,
            "A {} array cannot be reshaped to that size, which must have as many elements.",
            size_text(old)
        );
        Ok(size)
    }

    /// With these lengths and strides, which are within what the source has stored.
    pub(super) fn viewed(
        &mut self,
        source: &Value,
        axes: impl Iterator<Item = (usize, isize)>,
        start: isize,
        size: &[usize],
    ) -> Result<Value> {
        let long = axes.filter(|(length, _)| *length != 1).map(|(length, stride)| (length as i64, stride as i64));
        let ((shape, strides), dtype) = (long.unzip::<_, _, SmallVec<[_; 8]>, SmallVec<[_; 8]>>(), source.form.dtype);
        let (form, offset) = (form(dtype, size)?, self.stored(source)?.layout.offset);
        self.deferral.view(self.call, source, Layout::strided(dtype, &shape, &strides)?.moved_by(offset + start), form)
    }

    fn permuted(&mut self, source: &Value, order: &[usize]) -> Result<Value> {
        let axis =
            |own: &usize| source.form.shape().get(*own).map_or((1, 0), |length| (*length, source.form.strides()[*own]));
        let size: Size = order.iter().map(|own| axis(own).0).collect();
        if source.form.is_empty() || order.iter().filter(|own| axis(own).0 != 1).is_sorted() {
            return self.reshaped(source, &size);
        }
        self.viewed(source, order.iter().map(axis), 0, &size)
    }

    /// The dimensions are counted from 1.
    fn flipped(&mut self, source: &Value, dimensions: &[usize]) -> Result<Value> {
        let (size, strides) = (source.form.shape(), source.form.strides());
        let is_flipped = |axis: &usize| dimensions.contains(&(axis + 1)) && !source.form.is_empty();
        let start = (0..size.len()).filter(is_flipped).map(|axis| (size[axis] as isize - 1) * strides[axis]).sum();
        let axes =
            (0..size.len()).map(|axis| (size[axis], if is_flipped(&axis) { -strides[axis] } else { strides[axis] }));
        self.viewed(source, axes, start, size)
    }

    fn repeated(&mut self, source: &Value, times: &[usize]) -> Result<Value> {
        let count = times.len().max(source.form.rank());
        let (lengths, times) = (folded(source.form.shape(), count), folded(times, count));
        let size: Size = lengths.iter().zip(&times).map(|(length, times)| length.saturating_mul(*times)).collect();
        if form(source.form.dtype, &size)?.is_empty() {
            return Ok(self.deferral.hold(self.empty(source.form.dtype, &size)?));
        }
        let stride = |axis: usize| source.form.strides().get(axis).copied().unwrap_or(0);
        let axes = (0..count).flat_map(|axis| [(lengths[axis], stride(axis)), (times[axis], 0)]);
        if !self.must_pick()? && axes.clone().filter(|(length, _)| *length != 1).count() <= MAX_RANK {
            return self.viewed(source, axes, 0, &size);
        }
        self.picked(source, &lengths, &size, |axis, at| at % lengths[axis])
    }

    /// Every bundle has the kernels of subscripts. A recording cannot upload their indices, so no bundle counts on that.
    pub(super) fn must_pick(&self) -> Result<bool> {
        Ok(!Deferral::may_use_new_kernels()? && !self.is_recording())
    }

    /// By subscripts. `index` gives the source's index for the result's along an axis.
    pub(super) fn picked(
        &mut self,
        source: &Value,
        lengths: &[usize],
        size: &[usize],
        index: impl Fn(usize, usize) -> usize,
    ) -> Result<Value> {
        let along = |axis: usize| {
            let indices: Vec<_> = (0..size[axis]).map(|at| index(axis, at)).collect();
            self.of_indices(&indices, smallvec![1, size[axis]])
        };
        let subscripts = (0..size.len()).map(along).collect::<Result<Vec<_>>>()?;
        self.chosen(source, &subscripts, lengths)
    }

    pub(super) fn concatenated(&mut self, dimension: &Input, parts: &[Input]) -> Result<Value> {
        let along = self.dimension("The dimension", dimension)?;
        let layouts = parts.iter().map(Input::layout).collect::<Result<Vec<_>>>()?;
        let first = layouts.first().map_or(crate::base::DType::F64, |layout| layout.dtype);
        let dtype = layouts.iter().try_fold(first, |dtype, layout| concatenation(dtype, layout.dtype))?;
        ensure!(
            along < 4 * MAX_RANK,
            Unsupported,
            "a keel.Array has at most {MAX_RANK} dimensions; reshape it, or use gather"
        );
        let rank = layouts.iter().fold(along + 1, |rank, layout| rank.max(layout.rank())).max(2);

        // [] is always left out, and so is an empty row or column that does not fit.
        let sizes = layouts.iter().map(|layout| folded(layout.shape(), rank));
        let mut kept: Vec<_> =
            parts.iter().zip(sizes).filter(|(part, _)| !part.size().is_ok_and(|size| size[..] == [0, 0])).collect();
        let model = kept.iter().find(|(part, _)| !part.is_empty()).or(kept.first());
        let mut size = model.map_or_else(|| folded(&[0, 0], rank), |(_, size)| size.clone());
        let fits = |own: &Size| (0..rank).all(|axis| axis == along || own[axis] == size[axis]);
        kept.retain(|(_, own)| fits(own) || rank > 2 || own.iter().sum::<usize>() != 1);
        if let Some((_, own)) = kept.iter().find(|(_, own)| !fits(own)) {
            let (first, second, along) = (size_text(&size), size_text(own), along + 1);
            return Err(crate::base::error!(
                InvalidArgument,
                "Arrays of {first} and {second} cannot be joined along dimension {along}."
            ));
        }
        size[along] = kept.iter().map(|(_, own)| own[along]).sum();

        let (target, mut start) = (self.empty(dtype, &size)?, 0);
        for (part, own) in kept.into_iter().filter(|(part, _)| !part.is_empty()) {
            let whole = target.layout.moved_by(-target.layout.offset);
            let region =
                if along < whole.rank() { whole.slice(along as i32, start, own[along] as i64, 1)? } else { whole };
            let values = self.input_as(part, dtype)?;
            self.deferral.write_into(self.call, &target, &Place::Region(region), &values)?;
            start += own[along] as i64;
        }
        Ok(self.deferral.hold(target))
    }
}
