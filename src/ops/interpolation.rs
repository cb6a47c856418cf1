//! The ways of reading between elements, which images and other arrays share.

use super::prelude::*;

choice! {
    /// How an image is read between its pixels, or an array between its elements.
    Interpolation as keel_interpolation {
        /// From the two neighbours along each axis.
        Linear = 0 as KEEL_INTERPOLATE_LINEAR,
        /// The pixel whose centre is nearest; a tie goes to the later one. It is exact, and takes any real type.
        Nearest = 1 as KEEL_INTERPOLATE_NEAREST,
        /// The mean of the area that a pixel covers, which is best for shrinking. Warps do not take it.
        Area = 2 as KEEL_INTERPOLATE_AREA,
        /// Cubic convolution. Images take OpenCV's a = -0.75, and keel_interpolate takes MATLAB's a = -0.5.
        Cubic = 3 as KEEL_INTERPOLATE_CUBIC,
    }
}
