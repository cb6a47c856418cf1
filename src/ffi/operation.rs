//! What the exports of all operations share: their handles and results, their parameters' conversion, and their name in
//! an error. `operations.rs` is generated from the declarations in `ops`, and takes all that it needs from here.

pub(super) use super::arg::keel_arg;
pub(super) use super::array::{keel_dtype, keel_order};
pub(super) use super::convert::{Growing, list};
pub(super) use super::spelling::Spelling;
pub(super) use super::status::*;
pub(super) use crate::base::Result;
pub(super) use crate::ops::lowering::{Target, check_count};

use super::array::order_from;
use super::convert::{self, Output};
use super::guard::{find_array, guard, make, on_client};
use crate::array::{Array, ArrayRef, Order, Scalar};
use crate::base::{DType, Status, ensure, error};
use crate::client::Call;
use crate::ops::lowering::{self, Arrays, Operation, OperationWithResults, Reserved, View};
use crate::runtime::{self, Object};

/// The Rust value for a C constant, or an error that lists them.
macro_rules! choose {
    ($name:tt: $value:expr, $($constant:ident => $meaning:expr),+ $(,)?) => {
        match $value {
            $($constant => Ok($meaning),)+
            other => {
                let known = [$(stringify!($constant)),+].join(", ");
                Err($crate::base::error!(InvalidArgument, "{} is {other}; use one of {known}", $name))
            }
        }
    };
}
pub(super) use choose;

/// A parameter or an option, from its form in C.
pub trait FromC<C>: Sized {
    fn from_c(value: C, name: &str) -> Result<Self>;
}

/// 0 leaves the choice to Keel.
impl FromC<keel_dtype> for Option<DType> {
    fn from_c(code: keel_dtype, name: &str) -> Result<Self> {
        (code != 0).then(|| DType::from_code(code).map_err(|error| error.about(name))).transpose()
    }
}

impl FromC<keel_order> for Order {
    fn from_c(order: keel_order, _: &str) -> Result<Self> {
        order_from(order)
    }
}

impl FromC<u32> for Reserved {
    fn from_c(value: u32, name: &str) -> Result<Self> {
        ensure!(value == 0, InvalidArgument, "{name} is {value}; it must be 0");
        Ok(Self)
    }
}

impl FromC<keel_arg> for Scalar {
    fn from_c(value: keel_arg, name: &str) -> Result<Self> {
        value.scalar().ok_or_else(|| {
            error!(InvalidArgument, "{name} is not a number; make it with keel_arg_int, _float or _complex")
        })
    }
}

/// # Safety
/// The pointer must be NULL or valid.
pub unsafe fn options_from<C: Growing, T: FromC<C>>(options: *const C) -> Result<T> {
    // SAFETY: the caller's promise.
    T::from_c(unsafe { convert::options(options) }?, "options")
}

pub fn optional_array(array: keel_array, name: &str) -> Result<Option<ArrayRef>> {
    (array != 0).then(|| find_array(array, name)).transpose()
}

pub fn input<'a>(arrays: &mut Arrays<'a>, array: keel_array, name: &'a str) -> Result<View> {
    Ok(arrays.input(name, &*find_array(array, name)?))
}

pub fn optional_input<'a>(arrays: &mut Arrays<'a>, array: keel_array, name: &'a str) -> Result<Option<View>> {
    (array != 0).then(|| input(arrays, array, name)).transpose()
}

/// Guards an operation's export, and names it in an error about its arguments.
pub fn guard_operation(export: &str, body: impl FnOnce() -> Result) -> keel_status {
    guard(|| {
        body().map_err(|error| match error.status {
            Status::InvalidArgument | Status::InvalidHandle | Status::Unsupported => error.about(export),
            _ => error,
        })
    })
}

/// Runs an operation into `destination`, or with none into a new array.
///
/// # Safety
/// `result` must be NULL or valid.
pub unsafe fn run(
    client: keel_client,
    arrays: &mut Arrays,
    operation: &impl Operation,
    destination: keel_array,
    result: *mut keel_array,
) -> Result {
    // SAFETY: the caller's promise.
    let result =
        unsafe { if destination == 0 { Output::new(result, "result") } else { Output::optional(result, "result") } }?;
    result.set(match optional_array(destination, "destination")? {
        Some(array) => {
            on_client(client, |call| lowering::run(call, arrays, operation, Some(&array))).map(|_| destination)
        }
        None => {
            make(client, |call| Ok(Object::Array(lowering::run(call, arrays, operation, None)?.expect("it is new"))))
        }
    }?)
}

/// The whole of an export that has a result.
///
/// # Safety
/// `result` must be NULL or valid.
pub unsafe fn produce<O: Operation>(
    export: &str,
    client: keel_client,
    destination: keel_array,
    result: *mut keel_array,
    operation: impl FnOnce(&mut Arrays<'static>) -> Result<O>,
) -> keel_status {
    guard_operation(export, || {
        let arrays = &mut Arrays::default();
        let operation = operation(arrays)?;
        // SAFETY: the caller's promise.
        unsafe { run(client, arrays, &operation, destination, result) }
    })
}

/// Where an export with several results puts them. It may be NULL if each that is wanted has a destination.
///
/// # Safety
/// `results` must be NULL or valid.
unsafe fn output_for<T, const N: usize>(
    results: *mut T,
    wanted: [bool; N],
    destinations: [keel_array; N],
) -> Result<Output<T>> {
    let makes_any = wanted.into_iter().zip(destinations).any(|(is_wanted, handle)| is_wanted && handle == 0);
    // SAFETY: the caller's promise.
    unsafe { if makes_any { Output::new(results, "results") } else { Output::optional(results, "results") } }
}

/// Gives the destinations, with a handle in place of each 0 for which `run` makes an array.
fn produce_several<const N: usize>(
    client: keel_client,
    names: [&str; N],
    destinations: [keel_array; N],
    run: impl FnOnce(&Call, [Option<&Array>; N]) -> Result<[Option<ArrayRef>; N]>,
) -> Result<[keel_array; N]> {
    let (mut given, mut handles) = ([const { None }; N], destinations);
    for at in 0..N {
        given[at] = optional_array(destinations[at], names[at])?;
    }
    on_client(client, |call| {
        let new = run(call, given.each_ref().map(Option::as_deref))?;
        for (at, array) in new.into_iter().enumerate().filter_map(|(at, array)| Some((at, array?))) {
            // The caller never learns of the earlier handles, so cannot release them.
            let undo =
                |_: &_| (0..at).filter(|at| given[*at].is_none()).for_each(|at| _ = runtime::release(handles[at]));
            handles[at] = runtime::insert(client, Object::Array(array)).inspect_err(undo)?;
        }
        Ok(())
    })?;
    Ok(handles)
}

/// The whole of an export that has several results.
///
/// # Safety
/// `destinations` and `results` must each be NULL or valid.
pub unsafe fn produce_all<const N: usize, O: OperationWithResults<N>>(
    export: &str,
    client: keel_client,
    destinations: *const [keel_array; N],
    results: *mut [keel_array; N],
    operation: impl FnOnce(&mut Arrays<'static>) -> Result<O>,
) -> keel_status {
    guard_operation(export, || {
        let arrays = &mut Arrays::default();
        let operation = operation(arrays)?;
        // SAFETY: the caller's promise.
        let (given, results) = unsafe {
            let given = if destinations.is_null() { [0; N] } else { *convert::input(destinations, "destinations")? };
            (given, output_for(results, operation.wanted(), given)?)
        };
        let run = |call: &Call, given: [Option<&Array>; N]| lowering::run_with_results(call, arrays, &operation, given);
        results.set(produce_several(client, O::RESULTS, given, run)?)
    })
}

/// The whole of an export that changes its target.
///
/// # Safety
/// As for what `operation` does with the caller's pointers.
pub unsafe fn update<O: Operation>(
    export: &str,
    client: keel_client,
    target: keel_array,
    operation: impl FnOnce(&mut Arrays<'static>) -> Result<O>,
) -> keel_status {
    guard_operation(export, || {
        let arrays = &mut Arrays::default();
        let (operation, target) = (operation(arrays)?, find_array(target, O::DESTINATION)?);
        on_client(client, |call| lowering::run(call, arrays, &operation, Some(&target)).map(drop))
    })
}
