//! Drawing what an inspection found on a frame, for the operator's screen.

use super::picture::{Picture, THREADS};
use super::pixel::{as_pixel, full_scale};
use super::table::{BOX_COLUMNS, Pose, Table};
use crate::memory::Access;
use crate::ops::lowering::{Parameter, Target};
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("image.cuh", "pixels.cuh", "table.cuh", "pose.cuh", "draw.cu");
const MAX_THICKNESS: usize = 255;

options! {
    Pen as keel_pen_options {
        /// The pen's thickness in pixels. 0 means 1.
        thickness: i32,
        /// The level of each of the image's channels.
        color: [f64; 4],
    }
    first_size 40;
    dotnet DrawingStyle style;
}

operation! {
    /// Draws the outermost pixels of each box of a table, whose rows begin with left, top, width and height.
    ///
    /// Every keel_draw_* function changes `image` in place, and skips rows of NaN and anything outside the image. With
    /// a `pose`, a table is in the part's coordinates.
    DrawBoxes as keel_draw_boxes { image: Target, boxes: View, pose: Option<View> = 0, options: Pen }
    dotnet Overlays -> void;
    matlab keel.image.draw;
    example(colour, boxes, pose, thickness = 2);
}

operation! {
    /// Draws a cross of `size` pixels at each point of a table, whose rows begin with x and y.
    DrawCrosses as keel_draw_crosses { image: Target, points: View, size: f64 = 9, pose: Option<View> = 0, options: Pen }
    dotnet Overlays -> void;
    matlab keel.image.draw;
    example(colour, boxes, 5, 0);
}

operation! {
    /// Draws a line of `length` pixels for each row of a table, which begins with the x and y of its middle, and its angle.
    DrawLines as keel_draw_lines { image: Target, lines: View, length: f64, pose: Option<View> = 0, options: Pen }
    dotnet Overlays -> void;
    matlab keel.image.draw;
    example(colour, boxes, 9, 0);
}

operation! {
    /// Draws a circle for each row of a table, which begins with the x and y of its centre, and its radius.
    DrawCircles as keel_draw_circles { image: Target, circles: View, pose: Option<View> = 0, options: Pen }
    dotnet Overlays -> void;
    matlab keel.image.draw;
    example(colour, boxes, 0);
}

operation! {
    /// Draws the outermost pixels of each region of a mask or a label image, which has the image's size.
    DrawOutlines as keel_draw_outlines { image: Target, labels: View, options: Pen }
    dotnet Overlays -> void;
    matlab keel.image.draw;
    example(colour, labels);
}

operation! {
    /// Tints each region of a label image with a colour of its own. The image has 3 or 4 channels, and `opacity` is 0 to 1.
    DrawLabels as keel_draw_labels { image: Target, labels: View, opacity: f64 = 0.5 }
    dotnet Overlays -> void;
    matlab keel.image.draw;
    example(colour, labels, 0.5);
}

impl Pen {
    /// `Pen` in draw.cu.
    fn on(&self, image: &Picture) -> Result<([u64; 4], [i32; 2])> {
        let thickness = check_count("thickness", if self.thickness == 0 { 1 } else { self.thickness }, MAX_THICKNESS)?;
        ensure!(
            !self.color.iter().any(|level| level.is_nan()),
            InvalidArgument,
            "color is {:?}; each level must be a number",
            self.color
        );
        let bits = |level: f64| as_pixel(level, image.dtype()).encode(image.dtype()).expect("the type holds it") as u64;
        Ok((self.color.map(bits), [image.channels as i32, thickness as i32]))
    }
}

/// The unsigned type with the size of a channel.
fn bits_of(image: &Picture) -> &'static str {
    type_name(image.view.as_bits().dtype)
}

fn target(image: Option<&Layout>) -> View {
    View::unplaced(*image.expect("it has a target"))
}

struct Figures {
    /// Its `Figure` in draw.cu.
    kind: i32,
    table: (&'static str, View),
    columns: &'static [&'static str],
    size: (&'static str, f64),
    pose: Option<View>,
    pen: Pen,
}

impl Figures {
    fn describe(&self, image: View) -> Result<Layout> {
        let ((name, table), (size_name, size)) = (self.table, self.size);
        self.pen.on(&Picture::new(image, "image")?)?;
        Table::check(name, &table, self.columns).and(Pose::check(self.pose))?;
        ensure!(
            size > 0.0 && size.is_finite(),
            InvalidArgument,
            "{size_name} is {size}; it must be positive and finite"
        );
        Ok(*image)
    }

    fn lower(&self, steps: &mut Steps, image: View) -> Result {
        let (image, table, pose) =
            (Picture::new(image, "image")?.upright(), Table::read(steps, self.table.1)?, Pose::read(steps, self.pose)?);
        let ((color, sizes), name) = (self.pen.on(&image)?, template!("draw_figures", bits_of(&image)));
        let parameters: &[&dyn Parameter] =
            &[&image, &table, &pose, &Struct(&[&color, &sizes]), &self.size.1, &self.kind];
        // SAFETY: these are its parameters. The table has the figure's columns, and every span is cut to the image.
        unsafe { steps.launch(SOURCE, &name, grid([table.rows(), 1, 1], THREADS), parameters) }
    }
}

macro_rules! figures {
    ($($operation:ident = $kind:literal: $table:ident $columns:expr $(, $size:ident)?;)+) => {$(
        impl $operation {
            fn figures(&self) -> Figures {
                let size = [$((stringify!($size), self.$size),)? ("", 1.0)][0];
                Figures { kind: $kind, table: (stringify!($table), self.$table), columns: &$columns, size, pose: self.pose, pen: self.options }
            }
        }

        impl Operation for $operation {
            const DESTINATION: &'static str = "image";
            const ACCESS: Access = Access::ReadWrite;

            fn describe(&self, image: Option<&Layout>) -> Result<Layout> {
                self.figures().describe(target(image))
            }

            fn lower(&self, steps: &mut Steps, image: View) -> Result {
                self.figures().lower(steps, image)
            }
        }
    )+};
}

figures! {
    DrawBoxes = 0: boxes BOX_COLUMNS;
    DrawCrosses = 1: points ["x", "y"], size;
    DrawLines = 2: lines ["x", "y", "angle"], length;
    DrawCircles = 3: circles ["x", "y", "radius"];
}

impl Operation for DrawOutlines {
    const DESTINATION: &'static str = "image";
    const ACCESS: Access = Access::ReadWrite;

    fn describe(&self, image: Option<&Layout>) -> Result<Layout> {
        let image = Picture::new(target(image), "image")?;
        self.options.on(&image).and(image.companion(self.labels, "labels")).map(|_| *image.view)
    }

    fn lower(&self, steps: &mut Steps, image: View) -> Result {
        let image = Picture::new(image, "image")?;
        let (labels, (color, sizes)) = (image.companion(self.labels, "labels")?, self.options.on(&image)?);
        let name = template!("draw_outlines", bits_of(&image), labels.element());
        // SAFETY: these are its parameters, and it keeps to the two images, which have one size.
        unsafe { steps.launch(SOURCE, &name, image.pixel_grid(), &[&image, &labels, &Struct(&[&color, &sizes])]) }
    }
}

impl Operation for DrawLabels {
    const DESTINATION: &'static str = "image";
    const ACCESS: Access = Access::ReadWrite;

    fn describe(&self, image: Option<&Layout>) -> Result<Layout> {
        let (image, opacity) = (Picture::for_arithmetic(target(image), "image")?, self.opacity);
        let has_colour = image.channels >= 3 && image.dtype() != DType::Bool;
        ensure!(
            has_colour,
            Unsupported,
            "image is {}; colours need 3 or 4 channels of numbers, so convert it with keel_image_convert_color",
            image.view
        );
        ensure!((0.0..=1.0).contains(&opacity), InvalidArgument, "opacity is {opacity}; it must be 0 to 1");
        image.companion(self.labels, "labels").map(|_| *image.view)
    }

    fn lower(&self, steps: &mut Steps, image: View) -> Result {
        let image = Picture::new(image, "image")?;
        let (labels, levels) =
            (image.companion(self.labels, "labels")?, [self.opacity as f32, full_scale(image.dtype()) as f32]);
        let name = template!("draw_labels", image.element(), labels.element());
        // SAFETY: these are its parameters, and it keeps to the two images, which have one size.
        unsafe { steps.launch(SOURCE, &name, image.pixel_grid(), &[&image, &labels, &levels]) }
    }
}
