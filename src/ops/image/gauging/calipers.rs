//! Calipers, which find edges to a fraction of a pixel along or across a line or an arc; and the projection onto a line.

use crate::ops::image::picture::Picture;
use crate::ops::image::table::{Pose, Table, check_finite};
use crate::ops::lowering::{Arguments, Parameter};
use crate::ops::prelude::*;

const SOURCE: &str =
    cuda_source!("../image.cuh", "../table.cuh", "../pose.cuh", "../subpixel.cuh", "../../scan.cuh", "calipers.cu");
/// As in calipers.cu.
const THREADS: usize = 128;
const SAMPLES_IN_A_PIXEL: f64 = 2.0;
const ALL_EDGES: i32 = 3;

const MAX_LENGTH: f64 = 1e6;
const MAX_WIDTH: usize = 4096;
const MAX_COUNT: usize = 1 << 16;
const MAX_SAMPLES: f64 = (1u64 << 30) as f64;
const DEFAULT_WIDTH: i32 = 5;

choice! {
    /// Which edges a caliper takes, by how the image changes in the direction that it scans.
    Polarity as keel_polarity {
        /// Both kinds.
        Any = 0 as KEEL_POLARITY_ANY,
        /// From dark to light.
        Rising = 1 as KEEL_POLARITY_RISING,
        /// From light to dark.
        Falling = 2 as KEEL_POLARITY_FALLING,
    }
}

choice! {
    /// Which of its edges a caliper across a line or an arc gives.
    EdgeChoice as keel_edge_choice {
        /// The one with the most contrast.
        Strongest = 0 as KEEL_EDGE_STRONGEST,
        /// The first that it meets.
        First = 1 as KEEL_EDGE_FIRST,
        /// The last that it meets.
        Last = 2 as KEEL_EDGE_LAST,
    }
}

options! {
    CaliperOptions as keel_caliper_options {
        polarity: Polarity,
        /// The calipers that run along a path ignore it.
        choice: EdgeChoice,
        /// The number of pixels that are averaged across the scan. 0 means 5.
        width: i32,
        /// The standard deviation of the Gaussian that smooths along the scan, from 0.5 to 64 pixels. 0 means 1.
        sigma: f64,
    }
    first_size 24;
}

operation! {
    /// Finds the first `count` edges that the line from (x0, y0) to (x1, y1) crosses, in order. The result is an f64
    /// table of x, y, the contrast, which is negative for a falling edge, and the distance along the line. Rows beyond
    /// the last edge are NaN. With a `pose` the line is in the part's coordinates. The results are always in the
    /// frame's.
    EdgesAlongLine as keel_image_edges_along_line {
        source: View, x0: f64, y0: f64, x1: f64, y1: f64, count: i32, min_contrast: f64, pose: Option<View> = 0, options: CaliperOptions
    }
    dotnet Gauging -> double;
    matlab keel.image.edgesAlong;
    example(gray, 8, 10, 40, 20, 6, 0.01, pose);
}

operation! {
    /// Like keel_image_edges_along_line, but along an arc round (x, y). It begins at the angle `start` and turns
    /// through `sweep`, in radians from x towards y.
    EdgesAlongArc as keel_image_edges_along_arc {
        source: View, x: f64, y: f64, radius: f64, start: f64, sweep: f64, count: i32, min_contrast: f64, pose: Option<View> = 0, options: CaliperOptions
    }
    dotnet Gauging -> double;
    matlab keel.image.edgesAlong;
    example(gray, 30, 20, 12, 0, 3, 6, 0.01, 0, polarity = KEEL_POLARITY_RISING);
}

operation! {
    /// Looks for an edge that runs near the line from (x0, y0) to (x1, y1), with `count` calipers spaced evenly along it.
    /// Each scans from `reach` pixels on the line's left to as far on its right, as the screen shows it. The result has a
    /// row for each, which is NaN if it finds nothing: x, y, the contrast, and the distance to the right of the line.
    EdgesAcrossLine as keel_image_edges_across_line {
        source: View, x0: f64, y0: f64, x1: f64, y1: f64, count: i32, reach: f64, min_contrast: f64, pose: Option<View> = 0, options: CaliperOptions
    }
    dotnet Gauging -> double;
    matlab keel.image.edgesAcross;
    example(gray, 8, 20, 50, 20, 6, 8, 0.01, pose);
}

operation! {
    /// Like keel_image_edges_across_line, for an edge that runs near an arc. Each caliper scans outwards.
    EdgesAcrossArc as keel_image_edges_across_arc {
        source: View, x: f64, y: f64, radius: f64, start: f64, sweep: f64, count: i32, reach: f64, min_contrast: f64, pose: Option<View> = 0,
        options: CaliperOptions
    }
    dotnet Gauging -> double;
    matlab keel.image.edgesAcross;
    example(gray, 30, 20, 10, 0, 6, 8, 4, 0.01, 0, choice = KEEL_EDGE_LAST);
}

operation! {
    /// Gives the profile along the line from (x0, y0) to (x1, y1), as f32: a sample for each pixel of its length, from
    /// its start. Each is the mean of `width` pixels across the line, or NaN if one of those is outside the image.
    Project as keel_image_project { source: View, x0: f64, y0: f64, x1: f64, y1: f64, width: i32 = 1, pose: Option<View> = 0 }
    dotnet Gauging -> float;
    matlab keel.image.project;
    example(gray, 8, 10, 40, 20, 3, pose);
}

/// `Path` in calipers.cu, but for its pose.
#[derive(Clone, Copy, bytemuck::NoUninit)]
#[repr(C)]
struct Path {
    origin: [f64; 2],
    angle: f64,
    radius: f64,
    sense: f64,
    length: f64,
}

impl Path {
    fn line(x0: f64, y0: f64, x1: f64, y1: f64) -> Result<Self> {
        check_finite(&[("x0", x0), ("y0", y0), ("x1", x1), ("y1", y1)])?;
        Self {
            origin: [x0, y0],
            angle: (y1 - y0).atan2(x1 - x0),
            radius: 0.0,
            sense: 0.0,
            length: (x1 - x0).hypot(y1 - y0),
        }
        .checked("line")
    }

    fn arc(x: f64, y: f64, radius: f64, start: f64, sweep: f64) -> Result<Self> {
        check_arc(x, y, start, sweep)?;
        ensure!(radius > 0.0, InvalidArgument, "radius is {radius}; it must be positive");
        Self { origin: [x, y], angle: start, radius, sense: sweep.signum(), length: radius * sweep.abs() }
            .checked("arc")
    }

    fn checked(self, kind: &str) -> Result<Self> {
        let is_fit = self.length > 0.0 && self.length <= MAX_LENGTH;
        ensure!(
            is_fit,
            InvalidArgument,
            "the {kind} is {} pixels long; it must be over 0, and at most {MAX_LENGTH}",
            self.length
        );
        Ok(self)
    }
}

pub(super) fn check_arc(x: f64, y: f64, start: f64, sweep: f64) -> Result {
    check_finite(&[("x", x), ("y", y), ("start", start)])?;
    // A little more than a turn gives the ends of a ring some overlap. Degrees would mostly be more than this.
    let is_fit = sweep != 0.0 && sweep.abs() <= 2.0 * std::f64::consts::TAU;
    ensure!(is_fit, InvalidArgument, "sweep is {sweep}; it is in radians, so it must be within 4 pi of 0, and not 0");
    Ok(())
}

struct PlacedPath(Pose, Path);

impl Parameter for PlacedPath {
    fn write(&self, to: &mut Arguments) {
        Struct(&[&self.0, &self.1]).write(to);
    }
}

fn check_image(source: View, pose: Option<View>, width: i32) -> Result<Picture> {
    let source = Picture::for_arithmetic(source, "source")?.with_one_channel("source")?;
    check_count("width", width, MAX_WIDTH)?;
    Pose::check(pose).map(|()| source.upright())
}

struct Calipers {
    source: View,
    pose: Option<View>,
    path: Path,
    count: i32,
    /// `None` for one caliper along the path.
    reach: Option<f64>,
    min_contrast: f64,
    options: CaliperOptions,
}

impl Calipers {
    fn width(&self) -> i32 {
        if self.options.width == 0 { DEFAULT_WIDTH } else { self.options.width }
    }

    fn sigma(&self) -> f64 {
        if self.options.sigma == 0.0 { 1.0 } else { self.options.sigma }
    }

    /// How many there are, and the range of positions that each scans.
    fn scans(&self) -> (usize, [f64; 2]) {
        self.reach.map_or((1, [0.0, self.path.length]), |reach| (self.count as usize, [-reach, reach]))
    }

    fn describe(&self) -> Result<Layout> {
        let (sigma, min_contrast, (calipers, [start, end])) = (self.sigma(), self.min_contrast, self.scans());
        check_image(self.source, self.pose, self.width())?;
        let layout = Table::layout("count", self.count, MAX_COUNT, 4)?;
        ensure!((0.5..=64.0).contains(&sigma), InvalidArgument, "sigma is {sigma}; it must be 0.5 to 64");
        ensure!(
            min_contrast > 0.0,
            InvalidArgument,
            "min_contrast is {min_contrast}; it must be positive, and above the noise"
        );
        ensure!(
            end > 0.0 && end <= MAX_LENGTH,
            InvalidArgument,
            "reach is {end}; it must be over 0, and at most {MAX_LENGTH}"
        );
        let is_outside_centre = self.path.sense == 0.0 || -start <= self.path.radius;
        ensure!(
            is_outside_centre,
            InvalidArgument,
            "reach is {end}, which is more than the radius, {}",
            self.path.radius
        );
        let samples = calipers as f64 * f64::from(self.width()) * (end - start + 8.0 * sigma) * SAMPLES_IN_A_PIXEL;
        ensure!(
            samples <= MAX_SAMPLES,
            InvalidArgument,
            "these calipers would take {samples:.0} samples; the limit is {MAX_SAMPLES}"
        );
        Ok(layout)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (source, (calipers, range)) = (check_image(self.source, self.pose, self.width())?, self.scans());
        let path = PlacedPath(Pose::read(steps, self.pose)?, self.path);
        // The Gaussian's reach, and a sample more for each of a peak's neighbour and its rounding.
        let margin = (3.5 * self.sigma() * SAMPLES_IN_A_PIXEL).ceil() as i32 + 2;
        let samples = ((range[1] - range[0]) * SAMPLES_IN_A_PIXEL).ceil() as i32 + 1 + 2 * margin;
        let profiles = steps.temporary_vector(DType::F32, 2 * calipers * samples as usize)?.pointer();
        let choice = if self.reach.is_some() { self.options.choice as i32 } else { ALL_EDGES };
        let levels = [self.sigma() as f32, self.min_contrast as f32];
        let sizes = [samples, margin, self.width(), [0, 1, -1][self.options.polarity as usize], choice, 0];
        let (scan, name) = (Struct(&[&profiles, &range, &levels, &sizes]), template!("find_edges", source.element()));
        // SAFETY: these are its parameters. It reads only inside the image, and each caliper has its two profiles.
        unsafe {
            steps.launch(SOURCE, &name, grid([calipers, 1, 1], THREADS), &[&source, &path, &scan, &Table(result)])
        }
    }
}

macro_rules! calipers {
    ($($operation:ident: $shape:ident($($number:ident),+) $($reach:ident)?;)+) => {$(
        impl $operation {
            fn calipers(&self) -> Result<Calipers> {
                let Self { source, pose, count, min_contrast, options, .. } = *self;
                let (path, reach) = (Path::$shape($(self.$number),+)?, None $(.or(Some(self.$reach)))?);
                Ok(Calipers { source, pose, path, count, reach, min_contrast, options })
            }
        }

        impl Operation for $operation {
            fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
                self.calipers()?.describe()
            }

            fn lower(&self, steps: &mut Steps, result: View) -> Result {
                self.calipers()?.lower(steps, result)
            }
        }
    )+};
}

calipers! {
    EdgesAlongLine: line(x0, y0, x1, y1);
    EdgesAlongArc: arc(x, y, radius, start, sweep);
    EdgesAcrossLine: line(x0, y0, x1, y1) reach;
    EdgesAcrossArc: arc(x, y, radius, start, sweep) reach;
}

impl Operation for Project {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        check_image(self.source, self.pose, self.width)?;
        Layout::vector(DType::F32, (Path::line(self.x0, self.y0, self.x1, self.y1)?.length + 1e-9) as usize + 1)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let source = check_image(self.source, self.pose, self.width)?;
        let path = PlacedPath(Pose::read(steps, self.pose)?, Path::line(self.x0, self.y0, self.x1, self.y1)?);
        let (name, blocks) =
            (template!("project_line", source.element()), grid([result.count().div_ceil(THREADS), 1, 1], THREADS));
        let sizes = [result.count() as i32, self.width];
        // SAFETY: these are its parameters, and it reads only inside the image.
        unsafe {
            steps.launch(SOURCE, &name, blocks, &[&source, &path, &result.pointer(), &result.strides()[0], &sizes])
        }
    }
}
