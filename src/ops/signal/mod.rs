//! Transforms, filters and interpolation for arrays of any shape: signals, volumes and stacks of them.

pub mod convolve;
pub mod fft;
pub mod interpolate;
pub mod recursive;
pub mod separable;

use crate::ops::prelude::*;

/// The type that sums of an array's elements are kept in.
fn working_type(dtype: DType) -> DType {
    match dtype {
        DType::F32 | DType::ComplexF32 | DType::ComplexF64 => dtype,
        _ if dtype.size() < 4 => DType::F32,
        _ => DType::F64,
    }
}

/// As precise as the source and the result need, and complex if the source is.
fn sum_type(source: &Layout, result: &Layout) -> DType {
    match (working_type(source.dtype), working_type(result.dtype).real()) {
        (DType::F32, DType::F64) => DType::F64,
        (DType::ComplexF32, DType::F64) => DType::ComplexF64,
        (own, _) => own,
    }
}

/// The type that was chosen for a result, if it can hold it, or else `default`.
fn result_type(source: &Layout, chosen: Option<DType>, default: DType) -> Result<DType> {
    let dtype = chosen.unwrap_or(default);
    ensure!(
        source.dtype.class() != Class::Complex || dtype.class() == Class::Complex,
        InvalidArgument,
        "the result is complex, but its dtype is {dtype}; use {}",
        source.dtype
    );
    Ok(dtype)
}

fn check_finite(name: &str, values: &[f64]) -> Result {
    for (at, value) in values.iter().enumerate() {
        ensure!(value.is_finite(), InvalidArgument, "{name}[{at}] is {value}; it must be finite");
    }
    Ok(())
}
