//! Erosion, dilation, and what is made of them.

use super::border::{BorderMode, BorderOptions};
use super::lines;
use super::masks::{RowShapes, Runs};
use super::picture::{Pair, Picture};
use super::stencil::{NO_FIELDS, Stencil, Window};
use super::untiled::{self, Fold};
use super::weights::MAX_LINE;
use crate::ops::map::{Map, Value};
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("image.cuh", "tile.cuh", "stencil.cuh", "lanes.cuh", "morphology.cu");
/// Beyond these a window no longer fits a thread's registers.
const MAX_TILED_RECTANGLE: usize = 63;
const MAX_TILED_MASK: usize = 21;
/// A kernel made for a mask compiles for too long if its shapes' cells times its rows are more. A disc of 19 has 361.
const MAX_SPECIALISED_WORK: usize = 400;
/// Over elements wider than a byte, a rectangle with longer rows is quicker by lines.
const MAX_TILED_ROW_BYTES: usize = 192;
/// Up to this width plus height, a rectangle is quicker as a mask, in one pass.
const MAX_ONE_PASS_SIDES: usize = 6;

operation! {
    /// Erodes, which takes the minimum under a mask of `height` rows of `width` bytes, up to 127 a side, whose cell
    /// (width / 2, height / 2) lies on the pixel. With no mask (NULL) it is a rectangle, up to 511 a side. By default,
    /// pixels outside the image are ignored.
    Erode as keel_image_erode {
        source: View, mask: Option<Vec<u8>> [height <= 127, width <= 127], width: i32, height: i32, options: BorderOptions
    }
    dotnet Morphology -> T;
    matlab keel.image.erode;
    example(gray, NULL, 3, 3);
    example(gray, NULL, 70, 70);
}

operation! {
    /// Dilates, which takes the maximum under a mask or a rectangle, which are as for keel_image_erode. As in OpenCV,
    /// the mask is not flipped.
    Dilate as keel_image_dilate {
        source: View, mask: Option<Vec<u8>> [height <= 127, width <= 127], width: i32, height: i32, options: BorderOptions
    }
    dotnet Morphology -> T;
    matlab keel.image.dilate;
    example(colour, NULL, 15, 15);
    example(gray, large_disc, 31, 31);
}

operation! {
    /// Erodes and then dilates, which removes small bright features.
    Open as keel_image_open {
        source: View, mask: Option<Vec<u8>> [height <= 127, width <= 127], width: i32, height: i32, options: BorderOptions
    }
    dotnet Morphology -> T;
    matlab keel.image.open;
    example(gray, disc, 15, 15);
}

operation! {
    /// Dilates and then erodes, which fills small dark features.
    Close as keel_image_close {
        source: View, mask: Option<Vec<u8>> [height <= 127, width <= 127], width: i32, height: i32, options: BorderOptions
    }
    dotnet Morphology -> T;
    matlab keel.image.close;
    example(gray, cross, 3, 3);
}

operation! {
    /// Subtracts the image's opening from it, which leaves the small bright features on a flat background.
    TopHat as keel_image_top_hat {
        source: View, mask: Option<Vec<u8>> [height <= 127, width <= 127], width: i32, height: i32, options: BorderOptions
    }
    dotnet Morphology -> T;
    example(gray, NULL, 3, 3);
}

operation! {
    /// Subtracts the image from its closing, which shows the small dark features as bright ones on a flat background.
    BlackHat as keel_image_black_hat {
        source: View, mask: Option<Vec<u8>> [height <= 127, width <= 127], width: i32, height: i32, options: BorderOptions
    }
    dotnet Morphology -> T;
    example(gray, cross, 3, 3);
}

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Erode,
    Dilate,
}

macro_rules! passes {
    ($($operation:ident: $($pass:ident),+ $(=> $from:ident - $less:ident)?;)+) => {$(
        impl Operation for $operation {
            fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
                let source = Picture::new(self.source, "source")?;
                Element::new([self.width, self.height], self.mask.as_deref())?;
                source.layout_for(source.form())
            }

            fn lower(&self, steps: &mut Steps, result: View) -> Result {
                let element = Element::new([self.width, self.height], self.mask.as_deref())?;
                element.apply(steps, Picture::new(self.source, "source")?, &[$(Pass::$pass),+], self.options, result)
                $(.and_then(|()| subtract(steps, self.source, [stringify!($from), stringify!($less)], result)))?
            }
        }
    )+};
}

passes! {
    Erode: Erode;
    Dilate: Dilate;
    Open: Erode, Dilate;
    Close: Dilate, Erode;
    TopHat: Erode, Dilate => source - filtered;
    BlackHat: Dilate, Erode => filtered - source;
}

/// `result` holds the filtered image, and gets the difference, which saturates.
fn subtract(steps: &mut Steps, source: View, [a, b]: [&str; 2], result: View) -> Result {
    // An unsigned difference holds that of any two integers, if it is not negative.
    let expression = match source.dtype.class() {
        Class::Float => format!("{a} - {b}"),
        _ => format!("{a} > {b} ? (u64){a} - (u64){b} : 0"),
    };
    Map::new(&expression, &[("source", Value::Array(source)), ("filtered", Value::Array(result))], result.dtype)
        .lower(steps, result)
}

/// A structuring element.
struct Element<'a> {
    size: Pair,
    /// Row by row. `None` when all are set.
    cells: Option<&'a [u8]>,
}

impl<'a> Element<'a> {
    fn new([width, height]: Pair<i32>, mask: Option<&'a [u8]>) -> Result<Self> {
        let size = [check_count("width", width, MAX_LINE)?, check_count("height", height, MAX_LINE)?];
        let has_any = mask.is_none_or(|mask| mask.iter().any(|cell| *cell != 0));
        ensure!(has_any, InvalidArgument, "mask is all zeros; set at least one cell, or give no mask for a rectangle");
        Ok(Self { size, cells: mask.filter(|mask| mask.contains(&0)) })
    }

    fn holds_anchor(&self) -> bool {
        let [width, height] = self.size;
        self.cells.is_none_or(|cells| cells[height / 2 * width + width / 2] != 0)
    }

    fn apply(
        &self,
        steps: &mut Steps,
        mut source: Picture,
        passes: &[Pass],
        options: BorderOptions,
        result: View,
    ) -> Result {
        for (at, pass) in passes.iter().enumerate() {
            let to = if at + 1 == passes.len() { result } else { source.temporary(steps, source.dtype())?.view };
            self.run(steps, &source, *pass == Pass::Dilate, options, &to)?;
            source.view = to;
        }
        Ok(())
    }

    fn run(&self, steps: &mut Steps, source: &Picture, is_most: bool, options: BorderOptions, result: &View) -> Result {
        let (dtype, window) = (source.dtype(), Window::centred(source.orient(self.size)));
        // By default the outside counts for nothing. An infinity would win over a window of NaN, so floats get NaN, unless
        // the window can lie wholly outside.
        let beyond_all = if is_most { f64::NEG_INFINITY } else { f64::INFINITY };
        let neutral = if dtype.class() == Class::Float && self.holds_anchor() { f64::NAN } else { beyond_all };
        let border = match options.border {
            BorderMode::Default => BorderMode::Constant.with(neutral, dtype),
            mode => mode.with(options.border_value, dtype),
        };
        let ([columns, rows], longest) = (window.size, window.size[0].max(window.size[1]));
        let (element, step) = (source.element(), source.step());
        // SAFETY: neither filter has fields, and the result has the source's type and shape.
        let tiled = |steps: &mut Steps, stencil: Stencil, filter: String| unsafe {
            stencil.launch(steps, SOURCE, &filter, NO_FIELDS, border, result)
        };

        if self.cells.is_none() && columns + rows > MAX_ONE_PASS_SIDES {
            let stencil = Stencil::separable(source, window, dtype, dtype).filter(|_| longest <= MAX_TILED_RECTANGLE);
            let in_lines = |steps: &mut Steps| lines::extreme(steps, source, &window, is_most, border, result);
            // Two rectangles, one after the other, make one whose sides are their sums less one. The first has odd sides,
            // so that its result is the same on both sides of a mirrored border.
            let in_two = |steps: &mut Steps| {
                let first = self.size.map(|side| (side - 1 + side % 2).min(MAX_TILED_RECTANGLE));
                let (middle, rest) =
                    (source.temporary(steps, dtype)?, [0, 1].map(|axis| self.size[axis] - first[axis] + 1));
                Self { size: first, cells: None }.run(steps, source, is_most, options, &middle.view)?;
                Self { size: rest, cells: None }.run(steps, &middle, is_most, options, result)
            };
            let pixel_bytes = step * dtype.size();
            let suits_two = pixel_bytes == 1 && (MAX_TILED_RECTANGLE + 1..2 * MAX_TILED_RECTANGLE).contains(&longest);
            let suits_lines = stencil.is_none() || (dtype.size() > 1 && columns * pixel_bytes > MAX_TILED_ROW_BYTES);
            return steps.ways().tuned(suits_two, in_two).tuned(suits_lines, in_lines).baseline(
                |steps| match stencil {
                    Some(stencil) => {
                        tiled(steps, stencil, template!("Rectangle", element, step, columns, rows, is_most))
                    }
                    None => {
                        let (pick, middle) =
                            (Fold::Pick { cells: &[true; MAX_LINE], is_most }, source.temporary(steps, dtype)?);
                        untiled::fold(steps, source, window.line(1), pick, border, &middle.view)?;
                        untiled::fold(steps, &middle, window.line(0), pick, border, result)
                    }
                },
            );
        }
        let cells = source.orient_cells(self.size, |at| self.cells.is_none_or(|cells| cells[at] != 0));
        let patch_rows = if rows <= 5 {
            16
        } else if rows <= 15 {
            8
        } else {
            4
        };
        let stencil = Stencil::windowed(source, window, dtype, [source.per_word(), patch_rows])
            .filter(|_| longest <= MAX_TILED_MASK);
        let shapes = stencil.map(|stencil| (stencil, RowShapes::of(&cells, columns)));
        let is_simple = shapes.as_ref().is_some_and(|(_, shapes)| shapes.cells * rows <= MAX_SPECIALISED_WORK);
        let runs = (!is_simple).then(|| Runs::of(source, &window, &cells, steps.device().max_shared_bytes as usize));
        let in_runs = |steps: &mut Steps, runs: Runs| runs.launch(steps, source, is_most, border, result);
        steps.ways().tuned_with(runs.flatten(), in_runs).baseline(|steps| match shapes {
            Some((stencil, shapes)) => tiled(steps, stencil, template!("Masked", element, step, is_most, shapes.lists)),
            None => untiled::fold(steps, source, window, Fold::Pick { cells: &cells, is_most }, border, result),
        })
    }
}
