//! The exports for images whose form is their own. The others are in `operations.rs`.

use super::convert::Output;
use super::guard::guard;
use super::operation::{FromC, input, options_from, produce_all};
use super::operations::{keel_components_options, keel_fit};
use super::status::*;
use crate::ops::image::components::Components;
use crate::ops::image::letterbox::Fit;

/// The arrays of keel_image_components.
#[repr(C)]
pub struct keel_components {
    /// i32, with no axes: how many components there are, which may be more than the table has rows.
    pub count: keel_array,
    /// i32, with the mask's shape: 0 for the background, and 1 to count.
    pub labels: keel_array,
    /// f64, max_blobs x 7: row i is the keel_blob of label i + 1, and rows beyond the count are zeros.
    pub blobs: keel_array,
}

/// A row of the table of blobs, in pixels.
#[repr(C)]
pub struct keel_blob {
    pub area: f64,
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
    pub centroid_x: f64,
    pub centroid_y: f64,
}

#[repr(C)]
pub struct keel_rectangle {
    pub left: i32,
    pub top: i32,
    pub width: i32,
    pub height: i32,
}

/// Finds the connected regions of a mask's nonzero pixels, and measures them. The mask has one channel, and any real
/// type. `destinations` may be NULL, and Keel makes a new array for each member that is 0. `*results` gets all three
/// handles, with 0 for an array that the flags leave out. It may be NULL if no array is new.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_image_components(
    client: keel_client,
    mask: keel_array,
    options: *const keel_components_options,
    destinations: *const keel_components,
    results: *mut keel_components,
) -> keel_status {
    // SAFETY: the caller's pointers are valid.
    unsafe {
        produce_all::<3, _>("keel_image_components", client, destinations.cast(), results.cast(), |arrays| {
            Ok(Components { options: options_from(options)?, mask: input(arrays, mask, "mask")? })
        })
    }
}

/// Says where keel_image_letterbox puts the image, so that a network's boxes can be mapped back to the source.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_letterbox_placement(
    source_width: i32,
    source_height: i32,
    width: i32,
    height: i32,
    fit: keel_fit,
    placement: *mut keel_rectangle,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        let placement = unsafe { Output::new(placement, "placement") }?;
        let [source, result] =
            [[source_width, source_height], [width, height]].map(|size| size.map(|side| side as usize));
        let [[left, top], [width, height]] =
            Fit::from_c(fit, "fit")?.place(source, result)?.map(|pair| pair.map(|side| side as i32));
        placement.set(keel_rectangle { left, top, width, height })
    })
}
