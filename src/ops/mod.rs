//! Operations on arrays. Each kernel is CUDA C, written once, and runs on every device.

pub mod accumulate;
mod axes;
mod broadcast;
pub mod copy;
mod files;
pub mod gather;
pub mod image;
pub mod indexing;
pub mod interpolation;
mod lines;
pub mod lowering;
pub mod map;
pub mod matrices;
mod npy;
pub mod padding;
pub mod pairwise;
mod placement;
pub mod random;
pub mod reduce;
pub mod reduction;
mod rows;
pub mod scatter;
pub mod search;
pub mod selection;
pub mod sets;
pub mod signal;
pub mod sort;
mod texture;
mod transfer;
mod transposing;
pub mod triangles;
mod walk;

pub use copy::{copy, copy_to_address, fill};
pub use files::{load, save};
pub use npy::{npy_size, read_npy, write_npy};
pub use placement::{copy_to, relocate, resized};
pub use texture::texture;
pub use transfer::{download, upload, upload_into};

/// What nearly every operation uses.
mod prelude {
    pub use super::lowering::{
        Bytes, Operation, OrNull, Overlap, Steps, Struct, View, check_count, check_flags, chosen_type, grid, type_name,
    };
    pub(super) use super::lowering::{choice, cuda_source, operation, options, template};
    pub use crate::array::{Layout, Order, Scalar};
    pub use crate::base::dtype::Class;
    pub(super) use crate::base::ensure;
    pub use crate::base::{DType, Result};
}
