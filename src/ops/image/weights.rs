//! The weights of the named filters, and the checks on a user's.

use crate::base::{Result, ensure};

/// For the side of a separable window or a rectangle.
pub const MAX_LINE: usize = 511;

pub fn check_odd(name: impl std::fmt::Display, side: i32) -> Result<usize> {
    let is_good = (1..=MAX_LINE as i32).contains(&side) && side % 2 == 1;
    ensure!(is_good, InvalidArgument, "{name} is {side}; it must be odd, from 1 to {MAX_LINE}");
    Ok(side as usize)
}

pub fn check_finite(name: &str, values: &[f64]) -> Result {
    for (at, value) in values.iter().enumerate() {
        ensure!((*value as f32).is_finite(), InvalidArgument, "{name}[{at}] is {value:e}; it must be a finite f32");
    }
    Ok(())
}

/// A Gaussian along one axis.
pub struct Bell {
    side: usize,
    /// 0 if it follows from the side.
    sigma: f64,
}

impl Bell {
    /// One of `side` and `sigma` may be 0, and then follows from the other as it does in OpenCV.
    pub fn new((side_name, side): (&str, i32), (sigma_name, sigma): (&str, f64), sigmas_in_reach: f64) -> Result<Self> {
        ensure!(
            sigma >= 0.0 && sigma.is_finite(),
            InvalidArgument,
            "{sigma_name} is {sigma}; it must be positive, or 0"
        );
        ensure!(
            side != 0 || sigma > 0.0,
            InvalidArgument,
            "{side_name} and {sigma_name} are both 0; give at least one"
        );
        let side = match side {
            0 => check_odd(
                format_args!("the {side_name} for {sigma_name} {sigma}"),
                (2.0 * sigmas_in_reach * sigma + 1.0).round() as i32 | 1,
            ),
            side => check_odd(side_name, side),
        }?;
        Ok(Self { side, sigma })
    }

    pub fn weights(self) -> Vec<f32> {
        let Self { side, sigma } = self;
        let shape: Vec<f64> = match (side, sigma == 0.0) {
            (3, true) => vec![1.0, 2.0, 1.0],
            (5, true) => vec![1.0, 4.0, 6.0, 4.0, 1.0],
            (7, true) => vec![2.0, 7.0, 14.0, 18.0, 14.0, 7.0, 2.0],
            (9, true) => vec![4.0, 13.0, 30.0, 51.0, 60.0, 51.0, 30.0, 13.0, 4.0],
            (_, is_derived) => {
                let sigma = if is_derived { 0.15 * side as f64 + 0.35 } else { sigma };
                (0..side).map(|at| (-0.5 * ((at as f64 - (side / 2) as f64) / sigma).powi(2)).exp()).collect()
            }
        };
        let total: f64 = shape.iter().sum();
        shape.iter().map(|weight| (weight / total) as f32).collect()
    }
}

/// Binomial smoothing with `order` differences.
pub fn sobel(side: usize, order: usize) -> Vec<f32> {
    (1..side).fold(vec![1.0], |weights, round| {
        let sign = if round <= order { -1.0 } else { 1.0 };
        let at = |index: usize| weights.get(index).copied().unwrap_or(0.0);
        (0..=round).map(|index| at(index.wrapping_sub(1)) + sign * at(index)).collect()
    })
}
