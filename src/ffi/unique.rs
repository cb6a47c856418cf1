//! The export for distinct values, which has several results.

use super::convert;
use super::operation::{guard_operation, input, options_from, output_for, produce_several};
use super::operations::keel_unique_options;
use super::status::*;
use crate::ops::lowering::{self, Arrays, OperationWithResults};
use crate::ops::sets::{Unique, UniqueOptions};

/// The arrays of keel_unique. All but the count are as long as the source.
#[repr(C)]
#[derive(Default)]
pub struct keel_unique_arrays {
    /// i64, with no axes: how many distinct values there are.
    pub count: keel_array,
    /// Those values, rising, and then zeros.
    pub values: keel_array,
    /// i64: each value's first position in the source, and then -1.
    pub positions: keel_array,
    /// i64: each element's place among the values.
    pub inverse: keel_array,
}

/// Finds the distinct values of a real array with one axis. `destinations` may be NULL, and each array that it leaves 0
/// is made anew. `*results` gets all four, with 0 for one that was not asked for; it may be NULL if none is new.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_unique(
    client: keel_client,
    source: keel_array,
    options: *const keel_unique_options,
    destinations: *const keel_unique_arrays,
    results: *mut keel_unique_arrays,
) -> keel_status {
    guard_operation("keel_unique", || {
        // SAFETY: the caller's pointers are valid.
        let (options, given): (UniqueOptions, _) = unsafe {
            (
                options_from(options)?,
                (!destinations.is_null()).then(|| convert::input(destinations, "destinations")).transpose()?,
            )
        };
        let given = given.map_or([0; 4], |given| [given.count, given.values, given.positions, given.inverse]);
        // SAFETY: the caller's pointer is valid.
        let results = unsafe { output_for(results, options.wanted(), given) }?;
        let arrays = &mut Arrays::default();
        let unique = Unique { source: input(arrays, source, "source")?, options };
        let [count, values, positions, inverse] =
            produce_several(client, Unique::RESULTS, given, |call, destinations| {
                lowering::run_with_results(call, arrays, &unique, destinations)
            })?;
        results.set(keel_unique_arrays { count, values, positions, inverse })
    })
}
