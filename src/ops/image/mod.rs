//! Operations on images: height x width, or height x width x channels, with any strides.

pub mod border;
pub mod color;
pub mod components;
pub mod demosaic;
pub mod flat_field;
pub mod geometry;
pub mod histogram;
pub mod letterbox;
pub mod linear;
mod lines;
mod masks;
pub mod median;
pub mod morphology;
pub mod otsu;
mod picture;
mod pixel;
pub mod resample;
mod stencil;
pub mod threshold;
pub mod unpack;
mod untiled;
mod weighing;
mod weights;
