//! What is counted for each region of a label image. Only the tallies that the wanted measures need are kept, since an
//! image can have millions of regions.

use super::measure::RegionMeasure;
use super::plateaus::Plateaus;
use crate::ops::copy::Fill;
use crate::ops::image::picture::{OptionalImage, Picture, pixel_grid};
use crate::ops::lowering::{Arguments, Parameter};
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!(
    "../image.cuh",
    "../pixels.cuh",
    "../table.cuh",
    "../pose.cuh",
    "../../keys.cuh",
    "tallies.cuh",
    "tallies.cu"
);
/// As in tallies.cu.
const BAND: usize = 32;

/// Sets of `Tally` in tallies.cuh, a bit for each.
const AREA: u32 = 1;
const OUTLINE: u32 = 0b111 << 1;
const BOX: u32 = 0b1111 << 4;
const RANGE: u32 = 0b11 << 8;
const CENTROID: u32 = 0b11 << 10;
const MOMENTS: u32 = 0b111 << 12;
const LEVELS: u32 = 0b111 << 15;
const PARTS: u32 = 1 << 18;

#[derive(Clone, Copy)]
pub struct Regions {
    /// i32.
    pub labels: Picture,
    pub intensity: Option<Picture>,
    pub joins_corners: bool,
    /// Whether each region is known to be in one piece.
    pub are_connected: bool,
}

/// `Tallies` in tallies.cuh.
pub struct Tallies {
    of: Regions,
    words: View,
    regions: usize,
    kept: u32,
}

impl RegionMeasure {
    fn tallies(self) -> u32 {
        use RegionMeasure::*;
        match self {
            None | Area | Diameter => AREA,
            Left | Top | Width | Height | BorderDistance => BOX,
            CentroidX | CentroidY => BOX | CENTROID,
            MajorAxis | MinorAxis | Orientation | Eccentricity => BOX | CENTROID | MOMENTS,
            Perimeter | Circularity => OUTLINE,
            Holes => OUTLINE | PARTS,
            Minimum | Maximum => RANGE,
            Mean | Deviation => RANGE | LEVELS,
        }
    }

    pub(super) fn is_of_intensity(self) -> bool {
        self.tallies() & RANGE != 0
    }
}

impl Regions {
    /// Counts what these measures need, or else what all do, for the labels from 1 to `regions`.
    pub fn tally(self, steps: &mut Steps, regions: usize, measures: Option<&[RegionMeasure]>) -> Result<Tallies> {
        let wanted = measures.map_or(2 * PARTS - 1, |listed| listed.iter().fold(AREA, |all, one| all | one.tallies()));
        let needless =
            if self.intensity.is_none() { RANGE | LEVELS } else { 0 } | if self.are_connected { PARTS } else { 0 };
        let kept = wanted & !needless;
        let words = steps.temporary_vector(DType::U64, 1 + regions * kept.count_ones() as usize)?;
        Fill::with(Scalar::Integer(0)).lower(steps, words)?;

        let (tallies, labels) = (Tallies { of: self, words, regions, kept }, &self.labels);
        let [width, height] = labels.orient(labels.size);
        let (bands, element) =
            (pixel_grid([width, height.div_ceil(BAND)]), self.intensity.map_or("u8", |image| image.element()));
        let parameters: &[&dyn Parameter] = &[&tallies, labels, &OptionalImage(self.intensity)];
        // SAFETY: these are their parameters. They pass over labels beyond the regions, and read the intensity only if a
        // tally of it is kept.
        unsafe {
            steps.launch(SOURCE, &template!("tally_extents", element), bands, parameters)?;
            if kept & (CENTROID | LEVELS) != 0 {
                steps.launch(SOURCE, &template!("tally_moments", element), bands, parameters)?;
            }
            if kept & PARTS != 0 {
                let parents = Plateaus::find(steps, *labels, self.joins_corners)?.parents.pointer();
                steps.launch(SOURCE, "tally_parts", labels.pixel_grid(), &[&tallies, labels, &parents])?;
            }
        }
        Ok(tallies)
    }

    /// `Real` in tallies.cuh.
    pub fn float(&self) -> &'static str {
        type_name(self.intensity.map_or(DType::F32, |image| image.float()))
    }
}

impl Parameter for Tallies {
    fn write(&self, to: &mut Arguments) {
        let (kept, Regions { joins_corners, labels, .. }) = (self.kept, self.of);
        let place =
            |tally: usize| if kept >> tally & 1 == 1 { (kept & ((1 << tally) - 1)).count_ones() as i8 } else { -1 };
        let sizes = [self.regions as i32, kept.count_ones() as i32, joins_corners.into(), labels.is_transposed.into()];
        Struct(&[&self.words.pointer(), &sizes, &std::array::from_fn::<_, 24, _>(place)]).write(to);
    }
}
