//! The watershed from markers.

use super::propagation::Propagation;
use crate::ops::image::forest::check_connectivity;
use crate::ops::image::picture::{OptionalImage, Picture};
use crate::ops::lowering::Parameter;
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("../image.cuh", "../pixels.cuh", "../../keys.cuh", "watershed.cu");
/// Each launch shortens every path at least this many times.
const HOPS: i32 = 32;
const ROUNDS_FOR_LINES: usize = 4;

choice! {
    /// What lies between two basins of a watershed.
    Boundaries as keel_boundaries {
        /// Nothing: they touch.
        Touching = 0 as KEEL_BASINS_TOUCH,
        /// A line of zeros.
        Lines = 1 as KEEL_BASINS_HAVE_LINES,
    }
}

operation! {
    /// Floods `source`, as a relief, from the positive labels of `markers`. Each pixel gets the label whose flood reaches it
    /// first, as i32. The flood keeps to the nonzero pixels of `mask`, if there is one, and what it does not reach is 0.
    /// `connectivity` is 4 or 8, and 0 means 8.
    Watershed as keel_image_watershed {
        source: View, markers: View, mask: Option<View> = 0, connectivity: i32 = 8, boundaries: Boundaries = 0
    }
    dotnet Regions -> int;
    example(gray, labels, mask, 8, KEEL_BASINS_HAVE_LINES);
}

impl Operation for Watershed {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let relief = Picture::new(self.source, "source")?.with_one_channel("source")?;
        relief.companion(self.markers, "markers")?;
        ensure!(
            self.markers.dtype != DType::Bool,
            InvalidArgument,
            "markers is {}, so all of its markers would form one basin; label it with keel_image_components",
            self.markers
        );
        self.mask.map(|mask| relief.companion(mask, "mask")).transpose()?;
        check_connectivity(self.connectivity).and(relief.layout_of(DType::I32))
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let relief = Picture::new(self.source, "source")?;
        let markers = relief.companion(self.markers, "markers")?.as_labels(steps)?;
        let mask = OptionalImage(self.mask.map(|mask| relief.companion(mask, "mask")?.as_bytes(steps)).transpose()?);
        let spread = Propagation::over(&relief, self.connectivity != 4);
        let [heights, levels, counts] =
            [spread.key, spread.key, DType::U32].map(|dtype| spread.new_array(steps, dtype));
        let (heights, levels, counts) = (heights?, levels?, counts?);
        // The parents take the place of the heights, which only the first propagation reads.
        let [to_levels, to_counts, to_heights] = [levels, counts, heights].map(|view| view.pointer());
        let flags = [i32::from(self.connectivity != 4), relief.is_transposed.into()];
        let flood = Struct(&[&markers, &to_levels, &to_counts, &to_heights, &flags]);
        let (key, grid, none) = (type_name(spread.key), relief.pixel_grid(), OptionalImage::<Picture>(None));
        // SAFETY: each call passes its kernel's parameters, and every array has the relief's size.
        let launch = |steps: &mut Steps, kernel: &str, its_type: &str, parameters: &[&dyn Parameter]| unsafe {
            steps.launch(SOURCE, &template!(kernel, its_type), grid, parameters)
        };

        launch(steps, "start_flood", relief.element(), &[&flood, &relief, &mask, &to_heights])?;
        spread.flood(steps, levels, heights)?;
        launch(steps, "start_steps", key, &[&flood])?;
        spread.count_steps(steps, counts, levels)?;
        launch(steps, "point_upstream", key, &[&flood])?;
        let has_lines = self.boundaries == Boundaries::Lines;
        let labels = if has_lines { relief.temporary(steps, DType::I32)? } else { relief.with(result) };
        (0..2).try_for_each(|_| launch(steps, "follow_upstream", key, &[&flood, &none, &HOPS]))?;
        launch(steps, "follow_upstream", key, &[&flood, &labels, &i32::MAX])?;
        if has_lines {
            let fates = [spread.new_array(steps, DType::U8)?, spread.new_array(steps, DType::U8)?];
            let after = |round: usize| OrNull((1..=ROUNDS_FOR_LINES).contains(&round).then_some(fates[round % 2]));
            for round in 0..=ROUNDS_FOR_LINES {
                launch(
                    steps,
                    "settle_lines",
                    key,
                    &[&flood, &labels, &after(round), &after(round + 1), &relief.with(result)],
                )?;
            }
        }
        Ok(())
    }
}
