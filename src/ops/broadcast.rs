//! The trap in NumPy's rule for broadcasting: shapes line up at the last axis, so an image with an axis of channels
//! does not line up with one that has none.

use crate::array::Layout;
use crate::client::{Warning, Warnings};

type Named<'a> = (&'a str, &'a Layout);

/// If `image` ends with height x width x channels and `plane`, with fewer axes, with that height x width: the channels.
fn channels_beyond(image: &Layout, plane: &Layout) -> Option<usize> {
    let ([.., height, width, channels @ 1..=4], [.., rows, columns]) = (image.shape(), plane.shape()) else {
        return None;
    };
    (plane.rank() < image.rank() && (height, width) == (rows, columns)).then_some(*channels)
}

fn cure(plane: &str) -> String {
    format!("To pair their pixels, give {plane} a last axis of length 1 with keel_array_reshape, which copies nothing")
}

/// What to add to the error when two operands do not broadcast.
#[cold]
pub fn advice([first, second]: [Named; 2]) -> String {
    let mut orders = [(first, second), (second, first)].into_iter();
    let found = orders.find(|((_, image), (_, plane))| channels_beyond(image, plane).is_some());
    found.map_or_else(String::new, |(_, (plane, _))| format!(". {}", cure(plane)))
}

/// A square image of one channel does broadcast with a plane of its size, to a cube. `result` is a new array's layout:
/// a caller who gives a destination has said which shape is meant.
pub fn warn_of_cube<'a>(warnings: &Warnings, layouts: impl Iterator<Item = Named<'a>> + Clone, result: &Layout) {
    if result.rank() < 3 || layouts.clone().any(|(_, layout)| layout.count() == result.count()) {
        return;
    }
    let mut pairs = layouts.clone().flat_map(|image| layouts.clone().map(move |plane| (image, plane)));
    let crosses = |image: &Layout, plane: &Layout| {
        channels_beyond(image, plane) == Some(1) && plane.shape()[plane.rank() - 2..] != [1, 1]
    };
    if let Some(((image_name, image), (name, plane))) = pairs.find(|((_, image), (_, plane))| crosses(image, plane)) {
        warnings.raise_once(Warning::ChannelBroadcast, || {
            format!(
                "{image_name} is {image} and {name} is {plane}. Shapes line up at the last axis, so the result is \
                 {result}. {}. If that result is meant, pass a destination of its shape.",
                cure(name)
            )
        });
    }
}
