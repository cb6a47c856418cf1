//! Selecting and measuring the regions of a mask or a label image.

use super::tallies::Regions;
use crate::base::error;
use crate::ops::accumulate::Accumulate;
use crate::ops::image::components::{ComponentOptions, Components, KEEL_NO_BLOBS, table_rows};
use crate::ops::image::forest::check_connectivity;
use crate::ops::image::picture::{Picture, THREADS};
use crate::ops::image::table::{Pose, Table};
use crate::ops::lowering::OperationWithResults;
use crate::ops::prelude::*;
use crate::ops::reduction::Reduction;
use smallvec::SmallVec;

const SOURCE: &str = cuda_source!(
    "../image.cuh",
    "../pixels.cuh",
    "../table.cuh",
    "../pose.cuh",
    "../../keys.cuh",
    "tallies.cuh",
    "measure.cu"
);

/// The columns of a table of regions. The first has the region's label in the source, and the rest are numbered by
/// keel_region_measure.
pub const KEEL_REGION_COLUMNS: u32 = 21;

choice! {
    /// A measure of a region. Its value is its column in the table. Lengths are in pixels.
    RegionMeasure as keel_region_measure {
        /// Marks an unused entry in a list of limits.
        None = 0 as KEEL_REGION_NONE,
        /// How many pixels it has.
        Area = 1 as KEEL_REGION_AREA,
        /// Its first column.
        Left = 2 as KEEL_REGION_LEFT,
        /// Its first row.
        Top = 3 as KEEL_REGION_TOP,
        /// The width of its bounding box.
        Width = 4 as KEEL_REGION_WIDTH,
        /// The height of its bounding box.
        Height = 5 as KEEL_REGION_HEIGHT,
        /// The mean of its pixels' x.
        CentroidX = 6 as KEEL_REGION_CENTROID_X,
        /// The mean of their y.
        CentroidY = 7 as KEEL_REGION_CENTROID_Y,
        /// The length of the ellipse that has the second moments of its pixels' centres.
        MajorAxis = 8 as KEEL_REGION_MAJOR_AXIS,
        /// The width of that ellipse.
        MinorAxis = 9 as KEEL_REGION_MINOR_AXIS,
        /// The angle of the major axis, in radians from x towards y, above -pi / 2 and up to pi / 2.
        Orientation = 10 as KEEL_REGION_ORIENTATION,
        /// The eccentricity of that ellipse: 0 for a circle, and 1 for a line.
        Eccentricity = 11 as KEEL_REGION_ECCENTRICITY,
        /// The length of its outline and those of its holes, by Crofton's formula in four directions.
        Perimeter = 12 as KEEL_REGION_PERIMETER,
        /// 4 pi area / perimeter^2, which is about 1 for a disc.
        Circularity = 13 as KEEL_REGION_CIRCULARITY,
        /// How many holes it has. Another region inside it counts as one.
        Holes = 14 as KEEL_REGION_HOLES,
        /// Its mean intensity.
        Mean = 15 as KEEL_REGION_MEAN,
        /// The intensity's standard deviation, which divides by the area.
        Deviation = 16 as KEEL_REGION_DEVIATION,
        /// Its least intensity.
        Minimum = 17 as KEEL_REGION_MINIMUM,
        /// Its greatest intensity.
        Maximum = 18 as KEEL_REGION_MAXIMUM,
        /// The diameter of a disc that has its area.
        Diameter = 19 as KEEL_REGION_DIAMETER,
        /// The number of pixels between its bounding box and the nearest edge of the image. A lower limit of 1 leaves
        /// out the regions that touch the border.
        BorderDistance = 20 as KEEL_REGION_BORDER_DISTANCE,
    }
}

choice! {
    /// What an image of regions holds.
    RegionSource as keel_region_source {
        /// Labels if it is i32, and otherwise a mask.
        ByType = 0 as KEEL_REGIONS_BY_TYPE,
        /// A mask, whose regions are the connected parts of its nonzero pixels.
        Mask = 1 as KEEL_REGIONS_OF_MASK,
        /// Labels. A region is all the pixels that have one positive label, whatever they touch.
        Labels = 2 as KEEL_REGIONS_OF_LABELS,
    }
}

options! {
    RegionOptions as keel_region_options {
        kind: RegionSource,
        /// 4, or 8 to join pixels that touch at a corner. 0 means 8.
        connectivity: i32,
        /// A mask's regions are numbered in this scan order.
        order: Order,
        /// The number of rows in the table. With 0 it is the destination's number, or else 4096.
        max_regions: i32,
        /// The greatest label that the source may have. With 0 it is half of the number of pixels, and at least 65535.
        max_label: i32,
        /// A region is kept only if each of these keel_region_measure values lies from its `low` to its `high`.
        measures: [i32; 8],
        low: [f64; 8],
        high: [f64; 8],
    }
    first_size 184;
    dotnet RegionOptions? options;
}

operation! {
    /// Measures those regions of a mask or a label image that are within the options' limits. The limits apply before the
    /// table fills. `intensity` is an image of the same size, without which its four measures are NaN. With a `pose`, the
    /// centroids and orientations are in the part's coordinates.
    MeasureRegions as keel_image_measure_regions {
        source: View, intensity: Option<View> = 0, pose: Option<View> = 0, options: RegionOptions
    }
    results keel_regions {
        /// i32, with no axes: how many are kept, which may be more than the table has rows. It is -1, and none is kept,
        /// if a label is over max_label.
        count,
        /// i32, with the source's shape: the regions that are kept, numbered from 1 in their old order.
        labels,
        /// f64, max_regions x KEEL_REGION_COLUMNS. Row i is that of the new label i + 1, and rows beyond the count are NaN.
        table,
    };
    dotnet Regions -> (int, int, double);
    matlab keel.image.measureRegions;
    example(labels, gray, pose, max_regions = 16);
}

operation! {
    /// Paints as a mask those regions that keel_image_measure_regions would keep.
    SelectRegions as keel_image_select_regions {
        source: View, intensity: Option<View> = 0, pose: Option<View> = 0, options: RegionOptions
    }
    results keel_selection {
        /// i32, with no axes: how many are kept, or -1 if a label is over max_label.
        count,
        /// bool, with the source's shape.
        mask,
    };
    dotnet Regions -> (int, bool);
    matlab keel.image.selectRegions;
    example(mask, 0, 0, measures = by_area, high = area_limit);
}

struct Selection {
    source: Picture,
    intensity: Option<Picture>,
    pose: Option<View>,
    options: RegionOptions,
    /// Those that have limits.
    measures: SmallVec<[RegionMeasure; 8]>,
}

impl Selection {
    fn new(source: View, intensity: Option<View>, pose: Option<View>, options: RegionOptions) -> Result<Self> {
        let source = Picture::new(source, "source")?.with_one_channel("source")?;
        let intensity = intensity.map(|view| source.companion(view, "intensity")).transpose()?;
        let RegionOptions { connectivity, max_label, low, high, .. } = options;
        check_connectivity(connectivity).and(Pose::check(pose))?;
        ensure!((0..=1 << 30).contains(&max_label), InvalidArgument, "max_label is {max_label}; it must be 0 to 2^30");
        let mut measures = SmallVec::new();
        for (at, number) in options.measures.into_iter().enumerate().filter(|(_, number)| *number != 0) {
            let unknown = || error!(InvalidArgument, "measures[{at}] is {number}; use a keel_region_measure");
            let (measure, low, high) = (RegionMeasure::from_code(number).ok_or_else(unknown)?, low[at], high[at]);
            ensure!(
                low <= high,
                InvalidArgument,
                "the limits of {measure:?} are {low} to {high}; high must not be below low"
            );
            let can_be_had = intensity.is_some() || !measure.is_of_intensity();
            ensure!(can_be_had, InvalidArgument, "there are limits on {measure:?}, but intensity is not given");
            measures.push(measure);
        }
        Ok(Self { source, intensity, pose, options, measures })
    }

    fn is_of_labels(&self) -> bool {
        let kind = self.options.kind;
        kind == RegionSource::Labels || (kind == RegionSource::ByType && self.source.dtype() == DType::I32)
    }

    /// The greatest label that there can be.
    fn candidates(&self) -> usize {
        let ([width, height], RegionOptions { max_label, connectivity, .. }) = (self.source.size, self.options);
        match self.is_of_labels() {
            true if max_label > 0 => max_label as usize,
            true => (width * height).div_ceil(2).max(u16::MAX.into()),
            false if connectivity == 4 => (width * height).div_ceil(2),
            false => width.div_ceil(2) * height.div_ceil(2),
        }
    }

    /// All of the regions. A mask's labels go to `room` if there is that, and their number to `count`.
    fn regions(&self, steps: &mut Steps, count: View, room: Option<View>) -> Result<Regions> {
        let (RegionOptions { connectivity, order, .. }, source) = (self.options, self.source);
        let labels = if self.is_of_labels() {
            source.as_labels(steps)?
        } else {
            let labels = room.map_or_else(|| source.temporary(steps, DType::I32), |room| Ok(source.with(room)))?;
            let options = ComponentOptions { connectivity, order, max_blobs: 0, flags: KEEL_NO_BLOBS };
            Components { mask: source.view, options }.lower(steps, [Some(count), Some(labels.view), None])?;
            labels
        };
        let (intensity, are_connected) = (self.intensity, !self.is_of_labels());
        Ok(Regions { labels, intensity, joins_corners: connectivity != 4, are_connected })
    }

    /// Writes the regions that are kept, as labels or as a mask. It also gives the running count of the labels that are kept.
    fn apply(&self, steps: &mut Steps, pose: Pose, count: View, result: View) -> Result<(Regions, View)> {
        let (regions, candidates) = (self.regions(steps, count, None)?, self.candidates());
        let tallies = regions.tally(steps, candidates, Some(&self.measures))?;
        let (verdicts, ranks) =
            (steps.temporary_vector(DType::U8, candidates)?, steps.temporary_vector(DType::I32, candidates)?);
        let (RegionOptions { measures, low, high, .. }, labels) = (self.options, self.source.with(result));
        let (limits, size) = (Struct(&[&low, &high, &measures]), labels.orient(labels.size).map(|side| side as i32));
        let [to_verdicts, to_ranks, to_count] = [verdicts, ranks, count].map(|view| view.pointer());
        // SAFETY: these are their parameters, and there is a verdict and a rank for each region of the tallies.
        unsafe {
            let (name, blocks) = (template!("judge_regions", regions.float()), candidates.div_ceil(THREADS));
            steps.launch(
                SOURCE,
                &name,
                grid([blocks, 1, 1], THREADS),
                &[&tallies, &limits, &pose, &to_verdicts, &size],
            )?;
            Accumulate::of(verdicts, Reduction::Sum, 0).lower(steps, ranks)?;
            let name = template!("renumber_regions", result.dtype);
            steps.launch(
                SOURCE,
                &name,
                labels.pixel_grid(),
                &[&tallies, &regions.labels, &labels, &to_verdicts, &to_ranks, &to_count],
            )?;
        }
        Ok((Regions { labels, ..regions }, ranks))
    }
}

impl OperationWithResults<3> for MeasureRegions {
    const RESULTS: [&'static str; 3] = ["count", "labels", "table"];
    const COUNTED_TABLE: Option<[usize; 2]> = Some([0, 2]);

    fn describe(&self, [_, _, table]: [Option<&Layout>; 3]) -> Result<[Option<Layout>; 3]> {
        let Selection { source, .. } = Selection::new(self.source, self.intensity, self.pose, self.options)?;
        let shape = [table_rows("max_regions", self.options.max_regions, table)?, KEEL_REGION_COLUMNS.into()];
        Ok([
            Layout::scalar(DType::I32),
            source.layout_of(DType::I32)?,
            Layout::dense(DType::F64, &shape, Order::RowMajor)?,
        ]
        .map(Some))
    }

    fn lower(&self, steps: &mut Steps, results: [Option<View>; 3]) -> Result {
        let [count, labels, table] = results.map(|result| result.expect("it gives all three"));
        let selection = Selection::new(self.source, self.intensity, self.pose, self.options)?;
        let (pose, table) = (Pose::read(steps, selection.pose)?, Table(table));
        let (regions, ranks) = match selection.is_of_labels() || !selection.measures.is_empty() {
            true => selection.apply(steps, pose, count, labels).map(|(regions, ranks)| (regions, Some(ranks)))?,
            false => (selection.regions(steps, count, Some(labels))?, None),
        };
        let tallies = regions.tally(steps, table.rows(), None)?;
        let [width, height] = regions.labels.orient(regions.labels.size);
        let (name, sizes) = (
            template!("tabulate_regions", regions.float()),
            [selection.candidates(), width, height].map(|size| size as i32),
        );
        // SAFETY: these are its parameters. The table has a row for each region of the tallies, and each candidate has a rank.
        unsafe {
            steps.launch(
                SOURCE,
                &name,
                grid([table.rows().div_ceil(THREADS), 1, 1], THREADS),
                &[&tallies, &table, &pose, &OrNull(ranks), &sizes],
            )
        }
    }
}

impl OperationWithResults<2> for SelectRegions {
    const RESULTS: [&'static str; 2] = ["count", "mask"];

    fn describe(&self, _: [Option<&Layout>; 2]) -> Result<[Option<Layout>; 2]> {
        let Selection { source, .. } = Selection::new(self.source, self.intensity, self.pose, self.options)?;
        Ok([Layout::scalar(DType::I32), source.layout_of(DType::Bool)?].map(Some))
    }

    fn lower(&self, steps: &mut Steps, results: [Option<View>; 2]) -> Result {
        let [count, mask] = results.map(|result| result.expect("it gives both"));
        let pose = Pose::read(steps, self.pose)?;
        Selection::new(self.source, self.intensity, self.pose, self.options)?.apply(steps, pose, count, mask).map(drop)
    }
}
