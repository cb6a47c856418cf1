//! The warps of an inspection: by a pose, round a centre, and through a lens.

use super::calipers::check_arc;
use crate::ops::image::geometry::{WarpOptions, invert, sized};
use crate::ops::image::picture::Picture;
use crate::ops::image::resample::{Mapping, Matrix};
use crate::ops::image::table::{Pose, check_finite};
use crate::ops::image::weights;
use crate::ops::prelude::*;
use std::f64::consts::PI;

const SOURCE: &str =
    cuda_source!("../image.cuh", "../tile.cuh", "../sampling.cuh", "../resample.cu", "../pose.cuh", "warps.cuh");

operation! {
    /// Cuts an upright view of a part out of the frame. The result's first pixel is at (left, top) of the part's
    /// coordinates. If the pose is NaN, all of the result is the border's value. A size of 0 x 0 takes the
    /// destination's size, or else the source's.
    Align as keel_image_align {
        source: View, pose: View, left: f64 = 0, top: f64 = 0, width: i32 = 0, height: i32 = 0, options: WarpOptions
    }
    dotnet Gauging -> T;
    matlab keel.image.align;
    example(gray, pose, 1, 2, 0, 0);
}

operation! {
    /// The inverse of keel_image_align: it puts a view of a part, such as a mask of where to look, into a frame of
    /// `width` x `height`.
    Place as keel_image_place {
        source: View, pose: View, left: f64 = 0, top: f64 = 0, width: i32 = 0, height: i32 = 0, options: WarpOptions
    }
    dotnet Gauging -> T;
    matlab keel.image.place;
    example(gray, pose, 1, 2, 0, 0);
}

operation! {
    /// Unwraps a ring round (x, y). Column i of the result is at the angle start + sweep * i / width, in radians from x
    /// towards y. Its rows go from `first_radius` to `last_radius`, both included. With a `pose`, the centre and the
    /// angles are the part's. A size of 0 x 0 takes the destination's size, or else gives about one sample for each
    /// pixel.
    UnwrapPolar as keel_image_unwrap_polar {
        source: View, x: f64, y: f64, first_radius: f64, last_radius: f64, start: f64, sweep: f64, width: i32 = 0, height: i32 = 0,
        pose: Option<View> = 0, options: WarpOptions
    }
    dotnet Gauging -> T;
    matlab keel.image.unwrapPolar;
    example(gray, 30, 20, 18, 5, 0, 6, 0, 0, pose);
}

operation! {
    /// Removes a lens's distortion. `camera` and the 4, 5, 8, 12 or 14 `coefficients` are those of OpenCV's
    /// calibration. `new_camera` is the result's matrix, which is often the same. A size of 0 x 0 takes the
    /// destination's size, or else the source's.
    Undistort as keel_image_undistort {
        source: View, camera: Vec<f64> [3, 3], coefficients: Vec<f64> [count <= 14], count: i32, new_camera: Vec<f64> [3, 3],
        width: i32 = 0, height: i32 = 0, options: WarpOptions
    }
    dotnet Gauging by_hand;
    matlab keel.image.undistort;
    example(gray, camera, line, 5, camera, 0, 0);
}

macro_rules! posed {
    ($($operation:ident => $makes_frame:literal),+) => {$(
        impl Operation for $operation {
            fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
                let source = self.options.check(self.source, 0)?;
                Pose::check(Some(self.pose)).and(check_finite(&[("left", self.left), ("top", self.top)]))?;
                sized(&source, [self.width, self.height], destination, source.size)
            }

            fn lower(&self, steps: &mut Steps, result: View) -> Result {
                let (pose, corner) = (Pose::read(steps, Some(self.pose))?, [self.left, self.top]);
                let flags = [i32::from($makes_frame), Picture::new(self.source, "source")?.is_transposed.into()];
                let fields = &Struct(&[&pose, &corner, &flags]);
                self.options.lower(steps, self.source, Mapping::Other { text: SOURCE, kind: "Posed", fields, is_rigid: true }, result)
            }
        }
    )+};
}

posed!(Align => false, Place => true);

/// `curve` has the fields of that `Curve` in warps.cuh.
fn warp_by_curve(
    steps: &mut Steps,
    source: View,
    options: &WarpOptions,
    kind: &str,
    curve: &Struct,
    result: View,
) -> Result {
    let flags = [i32::from(Picture::new(source, "source")?.is_transposed), 0];
    options.lower(
        steps,
        source,
        Mapping::Other { text: SOURCE, kind, fields: &Struct(&[curve, &flags]), is_rigid: false },
        result,
    )
}

impl Operation for UnwrapPolar {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let (source, &Self { first_radius, last_radius, .. }) = (self.options.check(self.source, 0)?, self);
        check_arc(self.x, self.y, self.start, self.sweep).and(Pose::check(self.pose))?;
        let are_fit = [first_radius, last_radius].iter().all(|radius| (0.0..=1e6).contains(radius));
        ensure!(
            are_fit,
            InvalidArgument,
            "first_radius is {first_radius} and last_radius is {last_radius}; each must be 0 to 1000000"
        );
        let natural = [self.sweep.abs() * first_radius.max(last_radius), (last_radius - first_radius).abs() + 1.0];
        sized(&source, [self.width, self.height], destination, natural.map(|side| (side.round() as usize).max(1)))
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (pose, [height, width]) = (Pose::read(steps, self.pose)?, [0, 1].map(|axis| result.shape()[axis] as f64));
        let (origin, radius_step) =
            ([self.x, self.y, self.start / PI], (self.last_radius - self.first_radius) / (height - 1.0).max(1.0));
        let spacing = [self.sweep / PI / width, self.first_radius, radius_step, 0.0].map(|number| number as f32);
        warp_by_curve(steps, self.source, &self.options, "Curved<Polar>", &Struct(&[&pose, &origin, &spacing]), result)
    }
}

/// Gives its inverse.
fn check_camera(name: &str, numbers: &[f64]) -> Result<Matrix> {
    weights::check_finite(name, numbers)?;
    let rows: &[[f64; 3]] = numbers.as_chunks().0;
    let inverse = invert(&[rows[0], rows[1], rows[2]]).filter(|_| rows[2] == [0.0, 0.0, 1.0]);
    ensure!(
        inverse.is_some(),
        InvalidArgument,
        "{name} is {rows:?}; it must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], with focal lengths that are not 0"
    );
    Ok(inverse.unwrap_or_default())
}

fn product(a: Matrix, b: Matrix) -> Matrix {
    a.map(|row| [0, 1, 2].map(|column| (0..3).map(|at| row[at] * b[at][column]).sum()))
}

/// The projection onto a sensor that is tilted about x, and then about y.
fn tilt([about_x, about_y]: [f64; 2]) -> Matrix {
    let ((sin_x, cos_x), (sin_y, cos_y)) = (about_x.sin_cos(), about_y.sin_cos());
    let turn = product(
        [[cos_y, 0.0, -sin_y], [0.0, 1.0, 0.0], [sin_y, 0.0, cos_y]],
        [[1.0, 0.0, 0.0], [0.0, cos_x, sin_x], [0.0, -sin_x, cos_x]],
    );
    product([[turn[2][2], 0.0, -turn[0][2]], [0.0, turn[2][2], -turn[1][2]], [0.0, 0.0, 1.0]], turn)
}

impl Operation for Undistort {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let (source, count) = (self.options.check(self.source, 0)?, self.count);
        check_camera("camera", &self.camera).and(check_camera("new_camera", &self.new_camera))?;
        ensure!(
            matches!(count, 4 | 5 | 8 | 12 | 14),
            InvalidArgument,
            "count is {count}; there are 4, 5, 8, 12 or 14 coefficients"
        );
        weights::check_finite("coefficients", &self.coefficients)?;
        sized(&source, [self.width, self.height], destination, source.size)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (camera, coefficient) = (&self.camera, |at: usize| self.coefficients.get(at).copied().unwrap_or(0.0));
        let focal = [[camera[0], camera[1], 0.0], [0.0, camera[4], 0.0], [0.0, 0.0, 1.0]];
        let matrices = [check_camera("new_camera", &self.new_camera)?, product(focal, tilt([12, 13].map(coefficient)))];
        let matrices = matrices.map(|matrix| matrix.map(|row| row.map(|number| number as f32)));
        let centre = [camera[2], camera[5]].map(|place| (place.clamp(-1e8, 1e8) * 2f64.powi(32)).round() as i64);
        let coefficients: [f32; 12] = std::array::from_fn(|at| coefficient(at) as f32);
        warp_by_curve(
            steps,
            self.source,
            &self.options,
            "Curved<Lens>",
            &Struct(&[&centre, &matrices, &coefficients]),
            result,
        )
    }
}
