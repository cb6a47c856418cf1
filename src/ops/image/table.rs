//! Tables and poses: the small arrays of f64 that pass from one step of an inspection to the next.

use super::picture::Image;
use crate::ops::lowering::{Arguments, Parameter};
use crate::ops::map::{Map, Value};
use crate::ops::prelude::*;

/// It keeps a row's number, and a block for each row, well within 32 bits.
pub const MAX_ROWS: usize = 1 << 24;

pub const BOX_COLUMNS: [&str; 4] = ["left", "top", "width", "height"];

/// `Table` in table.cuh. The view is f64, with two axes.
#[derive(Clone, Copy)]
pub struct Table(pub View);

/// `PoseArray` in pose.cuh.
#[derive(Clone, Copy)]
pub struct Pose(Option<Table>);

impl Table {
    /// Gives its rows. `columns` names those that it must begin with. A vector is one row.
    pub fn check(name: &str, view: &View, columns: &[&str]) -> Result<usize> {
        let (rows, width) = match *view.shape() {
            [width] => (1, width),
            [rows, width] => (rows, width),
            _ => (0, 0),
        };
        ensure!(
            width >= columns.len() && view.dtype.class() != Class::Complex,
            InvalidArgument,
            "{name} is {view}; it must be a real table, or one row of one, that begins with these columns: {}",
            columns.join(", ")
        );
        ensure!(rows.max(width) <= MAX_ROWS, InvalidArgument, "{name} is {view}; the limit is {MAX_ROWS} rows");
        Ok(rows)
    }

    /// From a view that has passed `check`. One of another type is converted.
    pub fn read(steps: &mut Steps, view: View) -> Result<Self> {
        let is_f64 = view.dtype == DType::F64;
        Self::of(if is_f64 { view } else { steps.run(&Map::new("x", &[("x", Value::Array(view))], DType::F64))? })
    }

    /// From a table of f64, or one row of one.
    pub fn of(view: View) -> Result<Self> {
        Ok(Self(if view.rank() == 1 {
            view.with(view.reshape(&[1, view.count() as i64], Order::RowMajor)?)
        } else {
            view
        }))
    }

    /// Of a result that has as many rows as the parameter `name` asks for.
    pub fn layout(name: &str, rows: i32, limit: usize, columns: usize) -> Result<Layout> {
        check_count(name, rows, limit)?;
        Layout::dense(DType::F64, &[rows.into(), columns as i64], Order::RowMajor)
    }

    pub fn rows(&self) -> usize {
        self.0.shape()[0]
    }
}

impl Parameter for Table {
    fn write(&self, to: &mut Arguments) {
        Image { view: &self.0, is_transposed: false }.write(to);
    }
}

impl Pose {
    pub fn check(pose: Option<View>) -> Result {
        let Some(view) = pose else { return Ok(()) };
        let rows = Table::check("pose", &view, &["x", "y", "angle"])?;
        ensure!(rows == 1, InvalidArgument, "pose is {view}, which has {rows} poses; pick one with keel_array_slice");
        Ok(())
    }

    pub fn read(steps: &mut Steps, pose: Option<View>) -> Result<Self> {
        pose.map(|view| Table::read(steps, view)).transpose().map(Self)
    }
}

impl Parameter for Pose {
    fn write(&self, to: &mut Arguments) {
        let view = self.0.map(|table| table.0);
        Struct(&[&OrNull(view), &view.map_or(0, |view| view.strides()[1])]).write(to);
    }
}

/// Each number comes with its parameter's name.
pub fn check_finite(numbers: &[(&str, f64)]) -> Result {
    for (name, number) in numbers {
        ensure!(number.is_finite(), InvalidArgument, "{name} is {number}; it must be finite");
    }
    Ok(())
}
