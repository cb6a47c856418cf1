//! Whether two views of one storage share a byte. Side-by-side regions of an image, or two of its channels, lie
//! within each other's extent and still share none.

use super::Layout;
use smallvec::SmallVec;

/// The search is exponential at worst. Views that outlast it are taken to overlap.
const MAX_TRIES: u32 = 10_000;

/// Any multiple of `step`, up to `most` times.
#[derive(Clone, Copy)]
struct Term {
    step: usize,
    most: usize,
}

impl Layout {
    /// Whether each element of one lies exactly where the same element of the other does, axes of length 1 aside.
    pub fn coincides_with(&self, other: &Self) -> bool {
        let long_axes = |layout: &Self| {
            let Self { shape, strides, .. } = *layout;
            shape.into_iter().zip(strides).take(layout.rank()).filter(|(length, _)| *length != 1)
        };
        (self.offset, self.dtype.size()) == (other.offset, other.dtype.size()) && long_axes(self).eq(long_axes(other))
    }

    /// A byte is shared if steps up from the start of one view and down from the end of the other can meet.
    pub fn may_overlap(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.extent(), other.extent());
        if ours.is_empty() || theirs.is_empty() || ours.start >= theirs.end || theirs.start >= ours.end {
            return false;
        }
        let mut terms: SmallVec<[Term; 18]> = self.terms().chain(other.terms()).collect();
        terms.sort_by_key(|term| std::cmp::Reverse(term.step));
        terms.dedup_by(|later, earlier| {
            earlier.most += if later.step == earlier.step { later.most } else { 0 };
            later.step == earlier.step
        });
        can_reach((theirs.end - 1 - ours.start) as usize, &terms, &mut 0)
    }

    fn terms(&self) -> impl Iterator<Item = Term> {
        let axes = self.shape().iter().zip(self.strides());
        let axes = axes.map(|(length, stride)| Term { step: stride.unsigned_abs(), most: length - 1 });
        axes.chain([Term { step: 1, most: self.dtype.size() - 1 }]).filter(|term| term.step > 0 && term.most > 0)
    }
}

fn can_reach(distance: usize, terms: &[Term], tries: &mut u32) -> bool {
    let Some((Term { step, most }, rest)) = terms.split_first() else { return distance == 0 };
    let beyond: usize = rest.iter().map(|term| term.step * term.most).sum();
    (distance.saturating_sub(beyond).div_ceil(*step)..=(distance / step).min(*most)).any(|times| {
        *tries += 1;
        *tries > MAX_TRIES || can_reach(distance - times * step, rest, tries)
    })
}

#[cfg(test)]
mod tests {
    use crate::array::{Layout, Order};
    use crate::base::DType;
    use proptest::prelude::*;
    use std::collections::HashSet;

    fn view() -> impl Strategy<Value = Layout> {
        let slices = [6i64, 7, 3].map(|length| (0..length, 0..length, 1..4i64));
        slices.prop_map(|slices| {
            let whole = Layout::dense(DType::U16, &[6, 7, 3], Order::RowMajor).unwrap();
            slices.into_iter().zip(0..).fold(whole, |view, ((first, last, step), axis)| {
                let step = if last < first { -step } else { step };
                view.slice(axis, first, (last - first) / step + 1, step).unwrap()
            })
        })
    }

    fn offsets(view: &Layout) -> HashSet<isize> {
        view.shape().iter().zip(view.strides()).fold([view.offset].into(), |offsets, (length, stride)| {
            offsets.iter().flat_map(|offset| (0..*length as isize).map(move |index| offset + index * stride)).collect()
        })
    }

    proptest! {
        #[test]
        fn small_views_overlap_exactly_when_they_share_an_element(a in view(), b in view()) {
            prop_assert_eq!(a.may_overlap(&b), !offsets(&a).is_disjoint(&offsets(&b)));
        }
    }
}
