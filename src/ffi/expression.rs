use super::arg::{KEEL_ARG_ARRAY, keel_arg};
use super::array::keel_dtype;
use super::convert::{self, Output};
use super::guard::{find_array, make};
use super::operation::{FromC, guard_operation, options_from, produce};
use super::operations::{keel_reduce_options, keel_reduction};
use super::status::*;
use crate::base::{Result, ensure, error};
use crate::graph::Value;
use crate::graph::expression::{self, Given};
use crate::runtime::{self, Object};
use std::ffi::c_char;

fn find_expression(handle: keel_expression, name: &str) -> Result<Value> {
    let value = runtime::resolve(handle, name)?;
    ensure!(
        expression::is_expression(&value),
        InvalidHandle,
        "{name}: it is a keel.Array from the toolbox, not an expression"
    );
    Ok(value)
}

fn given(operand: &keel_arg) -> Result<Given> {
    if operand.kind != KEEL_ARG_ARRAY {
        let wrong_kind =
            || error!(InvalidArgument, "an operand must be an array on the device, an expression or a number");
        return operand.scalar().map(Given::Number).ok_or_else(wrong_kind);
    }
    // SAFETY: the kind says that this member is set.
    let handle = unsafe { operand.value.array };
    Ok(Given::Expression(match runtime::is_of_kind::<Value>(handle) {
        true => find_expression(handle, "an operand")?,
        false => expression::of_array(&*find_array(handle, "an operand")?),
    }))
}

/// Makes an expression: a function, such as "subtract" or "abs", of `count` operands. An operand is a number, or
/// keel_arg_array of an array or of another expression. Their shapes broadcast as keel_map's do. Nothing runs until the
/// expression is evaluated, and each evaluation reads the arrays as they are then. docs/operations.md lists the
/// functions. Release it with keel_release; its operands may be released at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_expression_apply(
    client: keel_client,
    function: *const c_char,
    operands: *const keel_arg,
    count: usize,
    result: *mut keel_expression,
) -> keel_status {
    // SAFETY: the caller's pointers are valid.
    guard_operation("keel_expression_apply", || unsafe {
        let (result, function) = (Output::new(result, "result")?, convert::text(function, "function")?);
        ensure!(count <= 3, InvalidArgument, "count is {count}; no function has more than 3 operands");
        let operands = convert::list(operands, count, "operands")?.iter().map(given).collect::<Result<Vec<_>>>()?;
        result.set(make(client, |_| expression::apply(function, &operands).map(Object::Expression))?)
    })
}

/// Evaluates an expression in one kernel. The result is rounded and saturated to `dtype`. With 0, that is the
/// destination's type, or else the expression's own. The destination may overlap the expression's arrays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_expression_evaluate(
    client: keel_client,
    expression: keel_expression,
    dtype: keel_dtype,
    destination: keel_array,
    result: *mut keel_array,
) -> keel_status {
    // SAFETY: the caller's pointers are valid.
    unsafe {
        produce("keel_expression_evaluate", client, destination, result, |arrays| {
            expression::evaluation(arrays, &find_expression(expression, "expression")?, FromC::from_c(dtype, "dtype")?)
        })
    }
}

/// Reduces an expression. The result has the same bits as keel_reduce would give after keel_expression_evaluate. If its
/// arrays are dense and have one layout, those elements are never stored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_expression_reduce(
    client: keel_client,
    expression: keel_expression,
    reduction: keel_reduction,
    options: *const keel_reduce_options,
    destination: keel_array,
    result: *mut keel_array,
) -> keel_status {
    // SAFETY: the caller's pointers are valid.
    unsafe {
        produce("keel_expression_reduce", client, destination, result, |arrays| {
            let (reduction, options) = (FromC::from_c(reduction, "reduction")?, options_from(options)?);
            expression::reduction(arrays, &find_expression(expression, "expression")?, reduction, options)
        })
    }
}
