//! Locating a pattern at any rotation. A coarse search of a pyramid's top gives candidates, which each level then refines.

use super::peaks::FindPeaks;
use crate::ops::copy::Fill;
use crate::ops::image::picture::{Form, OptionalImage, Pair, Picture, THREADS, pixel_grid};
use crate::ops::image::table::{Table, check_finite};
use crate::ops::prelude::*;
use smallvec::{SmallVec, smallvec};
use std::f64::consts::{PI, TAU};

const PYRAMID: &str = cuda_source!("../image.cuh", "../pixels.cuh", "../table.cuh", "pyramid.cu");
const SEARCH: &str =
    cuda_source!("../image.cuh", "../pixels.cuh", "../table.cuh", "../../scan.cuh", "sobel.cuh", "search.cu");
const REFINE: &str =
    cuda_source!("../image.cuh", "../table.cuh", "../pose.cuh", "../solve3.cuh", "../subpixel.cuh", "refine.cu");
/// As in search.cu and refine.cu.
const POINTS: usize = 128;
const MAX_CELLS: usize = 512;
const MAX_ANGLES: usize = 720;
const ROWS_EACH: usize = 4;
const REFINING_THREADS: usize = 512;

const MAX_COUNT: usize = 1024;
const SIDES: std::ops::RangeInclusive<usize> = 12..=8192;
const MAX_ASPECT: usize = 16;
/// The top of the pyramid keeps this much of the pattern: its mean side, and its shorter one.
const MIN_TOP: Pair = [18, 6];
/// How far, in the top's pixels, the pattern's corners move from one angle to the next.
const ANGLE_SPACING: f64 = 1.75;
const ANGLES_FOR_A_THREAD: usize = 8;
const ANGLES_FOR_A_PLACE: usize = 24;
const MAX_PATCHES: usize = 1024;
const DEFAULT_MIN_SCORE: f64 = 0.5;
/// The share of `min_score` that a candidate needs before the last level.
const LENIENCE: f64 = 0.6;

options! {
    LocateOptions as keel_locate_options {
        /// The number of levels in the pyramid, counting the image itself. With 0, Keel chooses it from the pattern's
        /// size. Use fewer for a pattern whose detail is all fine. Each one fewer takes about eight times as long to
        /// search.
        levels: i32,
        /// The least score that counts as found, up to 1. 0 means 0.5.
        min_score: f64,
        /// The least distance between two results. 0 means half of the pattern's shorter side.
        min_distance: f64,
        /// The range of angles to try, in radians. If both ends are 0, every angle is tried.
        min_angle: f64,
        max_angle: f64,
    }
    first_size 40;
}

operation! {
    /// Finds up to `count` copies of `pattern`, at any rotation, whatever the light. Only the nonzero pixels of `mask`,
    /// which has the pattern's size, count. The result is an f64 table of poses, from the best: x and y of the pattern's
    /// centre, the angle in radians from x towards y, and a score up to 1. Rows for which nothing is found are NaN.
    Locate as keel_image_locate { source: View, pattern: View, count: i32 = 1, mask: Option<View> = 0, options: LocateOptions }
    dotnet Matching -> double;
    matlab keel.image.locate;
    example(scene, part, 1, 0);
}

impl Operation for Locate {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let LocateOptions { levels, min_score, min_distance, min_angle, max_angle } = self.options;
        let frame = Picture::for_arithmetic(self.source, "source")?.with_one_channel("source")?;
        let pattern = Picture::for_arithmetic(self.pattern, "pattern")?.with_one_channel("pattern")?;
        self.mask.map(|mask| pattern.companion(mask, "mask")).transpose()?;
        let ([short, long], [least, most]) = (sorted(pattern.size), [SIDES.start(), SIDES.end()]);
        ensure!(
            SIDES.contains(&short) && SIDES.contains(&long) && long <= MAX_ASPECT * short,
            InvalidArgument,
            "pattern is {}; its sides must be {least} to {most} pixels, and one at most {MAX_ASPECT} times the other",
            self.pattern
        );
        let fits = sorted(frame.size)[0] >= short && sorted(frame.size)[1] >= long;
        ensure!(fits, InvalidArgument, "pattern is {}, which does not fit in source, {}", self.pattern, self.source);
        let deepest = (short / MIN_TOP[1]).ilog2() as i32 + 1;
        ensure!(
            (0..=deepest).contains(&levels),
            InvalidArgument,
            "levels is {levels}; this pattern allows up to {deepest}"
        );
        ensure!((0.0..=1.0).contains(&min_score), InvalidArgument, "min_score is {min_score}; it must be 0 to 1");
        ensure!(min_distance >= 0.0, InvalidArgument, "min_distance is {min_distance}; it cannot be negative");
        check_finite(&[("min_angle", min_angle), ("max_angle", max_angle)])?;
        ensure!(
            min_angle <= max_angle && min_angle.abs().max(max_angle.abs()) <= TAU,
            InvalidArgument,
            "min_angle is {min_angle} and max_angle is {max_angle}; they are radians, and must rise, within 2 pi of 0"
        );
        Table::layout("count", self.count, MAX_COUNT, 4)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (frame, given) = (Picture::gray(self.source, "source")?, Picture::gray(self.pattern, "pattern")?.upright());
        let mask = OptionalImage(self.mask.map(|mask| given.companion(mask, "mask")?.as_bytes(steps)).transpose()?);
        let (pattern, name) = (given.temporary(steps, DType::F32)?, template!("mask_pattern", given.element()));
        // SAFETY: these are its parameters, and the three images have one size.
        unsafe { steps.launch(PYRAMID, &name, given.pixel_grid(), &[&given, &mask, &pattern]) }?;

        let top = self.top_level(pattern.size);
        let (frames, patterns) = (pyramid(steps, frame, top)?, pyramid(steps, pattern, top)?);
        let level = |at: usize| Level {
            frame: frames[at].upright(),
            pattern: patterns[at],
            whole: pattern.size,
            scale: 1 << at,
        };
        let (angles, min_score) = (self.angles(level(top).radius()), self.options.min_score);
        let min_score = if min_score == 0.0 { DEFAULT_MIN_SCORE } else { min_score };
        let candidates = level(top).search(steps, &angles, 4 * self.count + 28)?;
        for at in (0..=top).rev() {
            level(at).refine(steps, candidates, if at == 0 { min_score } else { LENIENCE * min_score })?;
        }

        let (half_side, min_distance) = (sorted(pattern.size)[0] as f64 / 2.0, self.options.min_distance);
        let span = angles.step * (angles.count - 1) as f64;
        // A result may stray from the range by as much as a pixel at the pattern's corners.
        let reach = if angles.is_whole_turn { TAU } else { span / 2.0 + level(0).radius().recip() };
        let limits = [if min_distance == 0.0 { half_side } else { min_distance }, angles.first + span / 2.0, reach];
        // SAFETY: these are its parameters, and both tables have four columns.
        unsafe {
            steps.launch(
                REFINE,
                "pick_poses",
                grid([1, 1, 1], REFINING_THREADS),
                &[&candidates, &Table(result), &limits],
            )
        }
    }
}

fn sorted([width, height]: Pair) -> Pair {
    [width.min(height), width.max(height)]
}

struct Angles {
    first: f64,
    step: f64,
    count: usize,
    is_whole_turn: bool,
}

impl Locate {
    fn top_level(&self, size: Pair) -> usize {
        let suits = |level: &usize| {
            (size[0] >> level) * (size[1] >> level) >= MIN_TOP[0].pow(2) && sorted(size)[0] >> level >= MIN_TOP[1]
        };
        if self.options.levels > 0 { self.options.levels as usize - 1 } else { (1..).take_while(suits).count() }
    }

    fn angles(&self, radius: f64) -> Angles {
        let LocateOptions { min_angle, max_angle, .. } = self.options;
        let is_whole_turn = [min_angle, max_angle] == [0.0; 2] || max_angle - min_angle >= TAU;
        let (first, span) = if is_whole_turn { (-PI, TAU) } else { (min_angle, max_angle - min_angle) };
        let gaps = ((span * radius / ANGLE_SPACING).ceil() as usize).min(MAX_ANGLES - 1);
        Angles { first, step: span / gaps.max(1) as f64, count: gaps + usize::from(!is_whole_turn), is_whole_turn }
    }
}

/// From the image itself up to level `top`.
fn pyramid(steps: &mut Steps, image: Picture, top: usize) -> Result<SmallVec<[Picture; 8]>> {
    let mut levels: SmallVec<[_; 8]> = smallvec![image];
    for at in 0..top {
        let (below, size) = (levels[at], levels[at].size.map(|side| side / 2));
        let view = steps.temporary(&below.layout_for(Form { dtype: DType::F32, size, channels: 1 })?);
        let (half, name) = (Picture { view, size, ..below }, template!("halve_image", below.element()));
        // SAFETY: these are its parameters, and it keeps to the two images.
        unsafe { steps.launch(PYRAMID, &name, half.pixel_grid(), &[&below, &half]) }?;
        levels.push(half);
    }
    Ok(levels)
}

/// One level of both pyramids.
struct Level {
    frame: Picture,
    pattern: Picture,
    /// The pattern's size at the bottom.
    whole: Pair,
    /// The bottom's pixels to one of this level's.
    scale: usize,
}

impl Level {
    fn centre(&self) -> Pair<f32> {
        self.whole.map(|side| side as f32 / (2 * self.scale) as f32 - 0.5)
    }

    fn radius(&self) -> f64 {
        (self.whole[0] as f64).hypot(self.whole[1] as f64) / (2 * self.scale) as f64
    }

    /// Gives a table of candidate poses, from the best `places`.
    fn search(&self, steps: &mut Steps, angles: &Angles, places: i32) -> Result<Table> {
        let (Self { frame, pattern, .. }, [width, height]) = (self, self.frame.size);
        // Beyond the pattern, it has room for a thread's rows, and for the shifts round a place that was rounded outwards.
        let margin = self.radius().ceil() as usize + ROWS_EACH;
        let padded @ [pitch, rows] = frame.size.map(|side| side + 2 * margin);
        let directions = steps.temporary_vector(DType::U32, pitch * rows)?.pointer();
        // The type is only for the size and alignment of an `EdgePoint`.
        let points = steps.temporary_vector(DType::ComplexF64, angles.count * POINTS)?.pointer();
        let (range, sizes) = (
            [angles.first as f32, angles.step as f32],
            [angles.count, angles.is_whole_turn.into(), pitch, margin].map(|size| size as i32),
        );
        let search = Struct(&[&directions, &points, &range, &sizes]);
        let cell_side = (1..)
            .find(|side| pattern.size[0].div_ceil(*side) * pattern.size[1].div_ceil(*side) <= MAX_CELLS)
            .expect("one cell would do");
        let scores = frame.temporary(steps, DType::F32)?;
        Fill::with(Scalar::Integer(0)).lower(steps, scores.view)?;
        let mut scoring = pixel_grid([width, height.div_ceil(ROWS_EACH)]);
        scoring.size[2] = angles.count.div_ceil(ANGLES_FOR_A_THREAD) as i64;
        let candidates =
            Table(steps.temporary(&Layout::ordered(DType::F64, &[places as usize * ANGLES_FOR_A_PLACE, 4], [1, 0])?));
        let radius = (sorted(pattern.size)[0] as i32 / 8).max(1);

        // SAFETY: these are their parameters. No point lies further from a place than the margin.
        unsafe {
            steps.launch(
                SEARCH,
                &template!("find_directions", frame.element()),
                pixel_grid(padded),
                &[&search, frame, &(rows as i32)],
            )?;
            let by_angle = grid([angles.count, 1, 1], THREADS);
            steps.launch(
                SEARCH,
                "choose_edge_points",
                by_angle,
                &[&search, pattern, &self.centre(), &(cell_side as i32)],
            )?;
            steps.launch(SEARCH, "score_places", scoring, &[&search, &scores])?;
            let best = Table(steps.run(&FindPeaks { source: scores.view, count: places, radius, min_score: 0.1 })?);
            steps.launch(
                SEARCH,
                "list_candidates",
                grid([best.rows(), 1, 1], THREADS),
                &[&search, &best, &candidates, &(self.scale as i32)],
            )?;
        }
        Ok(candidates)
    }

    /// Moves each candidate to where it fits best, and drops it if its score is then under `min_score`.
    fn refine(&self, steps: &mut Steps, candidates: Table, min_score: f64) -> Result {
        // The outermost pixels have no gradient.
        let inner = self.pattern.size.map(|side| side - 2);
        let side = if inner[0] * inner[1] < 100 * 100 { 8 } else { 16 };
        let patches = |step: usize| inner.map(|length| length.div_ceil(step));
        let step =
            (side..).find(|step| patches(*step).iter().product::<usize>() <= MAX_PATCHES).expect("one patch would do");
        let sizes = [self.scale, side, step, patches(step)[0], patches(step)[1], 0].map(|size| size as i32);
        let (centre, limits) = (self.centre(), [self.radius() as f32, min_score as f32]);
        let (name, blocks) =
            (template!("refine_candidates", self.frame.element()), grid([candidates.rows(), 1, 1], REFINING_THREADS));
        // SAFETY: these are its parameters. It clamps its reads of the frame, and each patch begins inside the pattern.
        unsafe {
            steps.launch(
                REFINE,
                &name,
                blocks,
                &[&self.frame, &self.pattern, &candidates, &Struct(&[&centre, &limits, &sizes])],
            )
        }
    }
}
