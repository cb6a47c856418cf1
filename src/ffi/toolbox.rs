use super::convert::{self, Output};
use super::guard::{find_array, guard, make, on_client};
use super::status::*;
use super::transfer::{host_array, keel_host_array};
use crate::array::{Layout, Order};
use crate::base::{DType, Result, ensure, error};
use crate::graph::Value;
use crate::ops::lowering::check_flags;
use crate::runtime::{self, Object, OpenToolbox, Owned};
use crate::toolbox::{self, Habits, Input, Toolbox};
use std::ffi::c_char;
use std::sync::Arc;

/// In the flags of keel_toolbox_open: the host is Octave, and not MATLAB.
pub const KEEL_TOOLBOX_OCTAVE: u32 = 1;
/// In the flags of keel_toolbox_open: single(0.1) == 0.1 is true on the host.
pub const KEEL_TOOLBOX_COMPARES_IN_SINGLE: u32 = 2;

/// What a keel_toolbox_value holds: a KEEL_TOOLBOX_* value.
pub type keel_toolbox_kind = i32;

/// In `handle`: the expression that a keel.Array holds, or an array.
pub const KEEL_TOOLBOX_HANDLE: keel_toolbox_kind = 1;
/// In `host`, which is dense and column-major.
pub const KEEL_TOOLBOX_HOST: keel_toolbox_kind = 2;
pub const KEEL_TOOLBOX_TEXT: keel_toolbox_kind = 3;
/// In `handle`: the number of an element that arrayfun is tracing.
pub const KEEL_TOOLBOX_TERM: keel_toolbox_kind = 4;
/// In `text`: the name of a class that Keel does not take.
pub const KEEL_TOOLBOX_OTHER: keel_toolbox_kind = 5;

/// An input or output of a MATLAB function.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct keel_toolbox_value {
    pub kind: keel_toolbox_kind,
    pub handle: keel_handle,
    pub text: *const c_char,
    pub host: keel_host_array,
}

impl keel_toolbox_value {
    /// # Safety
    /// What it points to must be valid for `'a`.
    unsafe fn input<'a>(&self) -> Result<Input<'a>> {
        // SAFETY: the caller's promise.
        unsafe {
            Ok(match self.kind {
                KEEL_TOOLBOX_HANDLE if runtime::is_of_kind::<Value>(self.handle) => {
                    let value = runtime::resolve(self.handle, "a keel.Array")?;
                    ensure!(
                        !crate::graph::expression::is_expression(&value),
                        InvalidHandle,
                        "an input is an expression that the toolbox did not make"
                    );
                    Input::Value(value)
                }
                KEEL_TOOLBOX_HANDLE => Input::Array(find_array(self.handle, "a keel.Array")?),
                KEEL_TOOLBOX_HOST => {
                    let host = host_array(&self.host)?;
                    let is_plain = host.column_major_bytes().is_some()
                        && host.layout.rank() >= 2
                        && host.layout.dtype != DType::F16;
                    ensure!(
                        is_plain,
                        InvalidArgument,
                        "an input is {}; it must be dense, column-major and of a MATLAB class",
                        host.layout
                    );
                    Input::Host(host)
                }
                KEEL_TOOLBOX_TEXT => Input::Text(convert::text(self.text, "an input")?),
                KEEL_TOOLBOX_TERM => Input::Term(self.handle),
                KEEL_TOOLBOX_OTHER => Input::Other(convert::text(self.text, "an input")?),
                kind => return Err(error!(InvalidArgument, "an input's kind is {kind}; use a KEEL_TOOLBOX_* value")),
            })
        }
    }
}

/// For the MATLAB toolbox's gateway: starts one host's use of the toolbox. Release it with keel_release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_toolbox_open(client: keel_client, flags: u32, toolbox: *mut keel_toolbox) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        let output = unsafe { Output::new(toolbox, "toolbox") }?;
        check_flags(flags, KEEL_TOOLBOX_OCTAVE | KEEL_TOOLBOX_COMPARES_IN_SINGLE)?;
        let [is_octave, compares_in_single] =
            [KEEL_TOOLBOX_OCTAVE, KEEL_TOOLBOX_COMPARES_IN_SINGLE].map(|flag| flags & flag != 0);
        let open = OpenToolbox { toolbox: Toolbox::new(Habits { is_octave, compares_in_single }), lent: Vec::new() };
        output.set(make(client, |_| Ok(Object::Toolbox(Owned::new(client, open.into()))))?)
    })
}

/// For the MATLAB toolbox's gateway: calls the function of that name, such as "plus", "subsref" or "sum". `wanted` is
/// nargout, and `outputs` has room for that many, or for one if it is 0. An output that is not given has the kind 0. A
/// handle among them is new, and a host array lasts until the next call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_toolbox_call(
    toolbox: keel_toolbox,
    function: *const c_char,
    inputs: *const keel_toolbox_value,
    count: usize,
    outputs: *mut keel_toolbox_value,
    wanted: usize,
) -> keel_status {
    // SAFETY: the caller's pointers are valid.
    guard(|| unsafe {
        let (owned, function) =
            (runtime::resolve::<Arc<Owned<_>>>(toolbox, "toolbox")?, convert::text(function, "function")?);
        let open: &mut OpenToolbox = &mut parking_lot::Mutex::lock(&owned);
        convert::list(outputs, wanted.max(1), "outputs")?;
        let inputs =
            convert::list(inputs, count, "inputs")?.iter().map(|value| value.input()).collect::<Result<Vec<_>>>()?;
        let found = on_client(owned.client, |call| open.toolbox.call(call, function, &inputs, wanted))?;
        open.lent.clear();
        let mut given = Vec::new();
        for output in found.into_iter().take(wanted.max(1)) {
            // The caller never learns of the earlier handles, so cannot release them.
            let undo = |_: &_| {
                given
                    .iter()
                    .filter(|value: &&keel_toolbox_value| value.kind == KEEL_TOOLBOX_HANDLE)
                    .for_each(|value| _ = runtime::release(value.handle))
            };
            let value = to_c(output, owned.client, &mut open.lent).inspect_err(undo)?;
            given.push(value);
        }
        for at in 0..wanted.max(1) {
            outputs.add(at).write(given.get(at).copied().unwrap_or(of_kind(0, 0)));
        }
        Ok(())
    })
}

fn of_kind(kind: keel_toolbox_kind, handle: keel_handle) -> keel_toolbox_value {
    let host = keel_host_array::of(std::ptr::null_mut(), &Layout::scalar(DType::Bool));
    keel_toolbox_value { kind, handle, text: std::ptr::null(), host }
}

fn to_c(output: toolbox::Output, client: keel_client, lent: &mut Vec<Vec<f64>>) -> Result<keel_toolbox_value> {
    let (dtype, mut numbers) = match output {
        toolbox::Output::Value(value) => {
            return Ok(of_kind(KEEL_TOOLBOX_HANDLE, runtime::insert(client, Object::Expression(value))?));
        }
        toolbox::Output::Array(array) => {
            return Ok(of_kind(KEEL_TOOLBOX_HANDLE, runtime::insert(client, Object::Array(array))?));
        }
        toolbox::Output::Term(term) => return Ok(of_kind(KEEL_TOOLBOX_TERM, term)),
        toolbox::Output::Logical(holds) => (DType::Bool, vec![f64::from_ne_bytes([holds.into(); 8])]),
        toolbox::Output::Numbers(numbers) => (DType::F64, numbers),
    };
    let host = keel_host_array::of(
        numbers.as_mut_ptr().cast(),
        &Layout::dense(dtype, &[1, numbers.len() as i64], Order::ColumnMajor)?,
    );
    lent.push(numbers);
    Ok(keel_toolbox_value { host, ..of_kind(KEEL_TOOLBOX_HOST, 0) })
}
