//! Products, solves and factorisations. Matrices lie along an array's last two axes, and the axes before those make a
//! *batch* of them.

mod batch;
pub mod factors;
pub mod product;
pub mod solve;
pub mod spectrum;
