//! MATLAB's rules for arrays, over the graph: classes, implicit expansion, subscripts, reductions and `arrayfun`.
//!
//! The toolbox's methods pass their arguments here as they got them, so that an operator costs the interpreter one call.
//! Every array is dense and column-major, with two axes or more. Messages speak of dimensions, and count from 1.

mod arrayfun;
mod assignment;
mod classes;
mod elementwise;
mod indexing;
mod input;
mod products;
mod random;
mod reductions;
mod shapes;
mod shifts;
mod subscripts;
mod transforms;

#[cfg(any(test, fuzzing))]
pub use arrayfun::parse_any;
pub use classes::Habits;
pub use input::Input;

use crate::array::{Array, ArrayRef, HostArray, Layout, MAX_RANK, Order, Scalar};
use crate::base::{DType, Error, Result, ensure, error, text};
use crate::client::Call;
use crate::graph::{Deferral, Value};
use crate::ops;
use smallvec::{SmallVec, smallvec};

/// One host's use of all this.
pub struct Toolbox {
    habits: Habits,
    deferral: Deferral,
    stream: random::Stream,
    traces: arrayfun::Traces,
}

pub enum Output {
    Value(Value),
    Array(ArrayRef),
    Logical(bool),
    Numbers(Vec<f64>),
    /// A variable of a trace.
    Term(u64),
}

pub type Outputs = SmallVec<[Output; 2]>;
type Size = SmallVec<[usize; MAX_RANK]>;

/// One call of a function.
struct Context<'a> {
    call: &'a Call<'a>,
    habits: Habits,
    deferral: &'a mut Deferral,
    stream: &'a mut random::Stream,
    traces: &'a mut arrayfun::Traces,
}

impl Toolbox {
    pub fn new(habits: Habits) -> Self {
        Self { habits, deferral: Deferral::default(), stream: Default::default(), traces: Default::default() }
    }

    /// `wanted` is MATLAB's nargout.
    pub fn call(&mut self, call: &Call, name: &str, inputs: &[Input], wanted: usize) -> Result<Outputs> {
        let Self { habits, deferral, stream, traces } = self;
        Context { call, habits: *habits, deferral, stream, traces }.dispatch(name, inputs, wanted)
    }
}

impl Context<'_> {
    fn dispatch(&mut self, name: &str, inputs: &[Input], wanted: usize) -> Result<Outputs> {
        let value = match (name, inputs) {
            ("size", [array, dimensions @ ..]) => return self.size(array, dimensions, wanted),
            ("end", [array, position, count]) => {
                let size = folded(&array.size()?, self.count("The number of subscripts", count, 1)?);
                return numbers([size
                    .get(self.dimension("The subscript", position)?)
                    .map_or(1.0, |last| *last as f64)]);
            }
            ("type", [array]) => return numbers([f64::from(self.type_of(array)? as u8)]),
            ("settle", []) => return self.deferral.settle(self.call).map(|()| smallvec![]),
            ("full", [dtype, number, sizes @ ..]) => return held(self.full(dtype, number, sizes)),
            ("hold", [array]) => return Ok(smallvec![Output::Value(self.value(array)?)]),
            ("stored" | "lend", [array]) => return self.give_array(name, array),
            ("seed" | "before_recording" | "after_recording", _) => return self.set_stream(name, inputs),
            ("begin_trace" | "finish_trace" | "run_trace" | "end_trace" | "compare_traces" | "refuse_branch", _) => {
                return self.trace(name, inputs);
            }
            ("translate", _) => return self.translate(inputs, wanted),

            ("subsref", [array, given @ ..]) => self.indexed(array, given)?,
            ("subsasgn", [array, value, given @ ..]) => return held(self.assigned(array, value, given)),
            ("delete", [array, given @ ..]) => return held(self.deleted(array, given)),
            ("find", [array, limit]) => return held(self.find(array, limit)),
            ("cat", [dimension, parts @ ..]) => return held(self.concatenated(dimension, parts)),
            (
                "reshape" | "squeeze" | "permute" | "ipermute" | "transpose" | "ctranspose" | "flip" | "flip_each"
                | "repmat",
                [array, given @ ..],
            ) => {
                return held(self.rearranged(name, array, given));
            }
            ("circshift" | "fftshift" | "ifftshift", [array, given @ ..]) => self.shifted(name, array, given)?,
            ("diff", [array, given @ ..]) => self.differenced(array, given)?,
            ("mtimes", [a, b]) if !a.is_scalar() && !b.is_scalar() => {
                let are_matrices = a.size()?.len() == 2 && b.size()?.len() == 2;
                ensure!(are_matrices, InvalidArgument, "* takes matrices; use .* or pagemtimes for more dimensions.");
                self.product([(a, "none"), (b, "none")])?
            }
            ("mtimes", _) => return self.dispatch("times", inputs, wanted),
            ("pagemtimes", [a, Input::Text(of_a), b, Input::Text(of_b)]) => self.product([(a, of_a), (b, of_b)])?,
            ("fft" | "fft2" | "fftn" | "ifft" | "ifft2" | "ifftn", [array, given @ ..]) => {
                self.transformed(name, array, given)?
            }
            ("rand" | "randn" | "randi", _) => return held(self.draw(name, inputs)),
            ("min" | "max", [_, _]) if wanted < 2 => return self.elementwise(name, inputs),
            (_, [array, given @ ..]) if reductions::is_reduction(name) => {
                return self.reduced(name, array, given, wanted);
            }
            _ => return self.elementwise(name, inputs),
        };
        Ok(smallvec![self.result(value)?])
    }

    fn size(&mut self, array: &Input, dimensions: &[Input], wanted: usize) -> Result<Outputs> {
        let own = array.size()?;
        let mut lengths = if dimensions.is_empty() && wanted > 1 { folded(&own, wanted) } else { Size::new() };
        for given in dimensions {
            let chosen = self.counts("The dimension", given, Some(1))?;
            lengths.extend(chosen.into_iter().map(|dimension| own.get(dimension - 1).copied().unwrap_or(1)));
        }
        match wanted {
            2.. => Ok(lengths.into_iter().map(|length| Output::Numbers(vec![length as f64])).collect()),
            _ => numbers(if dimensions.is_empty() { own } else { lengths }.into_iter().map(|length| length as f64)),
        }
    }

    fn is_recording(&self) -> bool {
        self.call.queue().tape().is_some()
    }

    fn give_array(&mut self, name: &str, input: &Input) -> Result<Outputs> {
        let value = self.value(input)?;
        let array = self.stored(&value)?;
        if name == "lend" {
            self.deferral.settle(self.call)?;
            array.storage.note_lent();
        }
        Ok(smallvec![Output::Array(ArrayRef::new(array))])
    }

    /// "if" and "&&" do not work on objects, so one logical value goes to the host.
    fn result(&mut self, value: Value) -> Result<Output> {
        if value.form.dtype != DType::Bool || value.form.count() != 1 || self.is_recording() {
            return Ok(Output::Value(value));
        }
        Ok(Output::Logical(self.gathered(&value)? != [0]))
    }

    fn stored(&mut self, value: &Value) -> Result<Array> {
        self.deferral.stored(self.call, value)
    }

    fn gathered(&mut self, value: &Value) -> Result<Vec<u8>> {
        let mut bytes = crate::base::try_zeroed(value.form.bytes(), "a parameter")?;
        ops::download(self.call, &self.stored(value)?, &HostArray::over(&mut bytes, value.form)).map(|()| bytes)
    }

    /// A host array is uploaded.
    fn value(&mut self, input: &Input) -> Result<Value> {
        match input {
            Input::Value(value) => Ok(value.clone()),
            Input::Array(array) => self.hold(Array::clone(array)),
            Input::Host(host) => {
                let array = self.empty(host.layout.dtype, host.layout.shape())?;
                match input.scalar().filter(|_| self.is_recording()) {
                    // A recording takes no upload, but it can take a number.
                    Some(number) => ops::fill(self.call, &array, number),
                    None => {
                        ops::upload_into(self.call, host, &array.view(array.layout.in_columns(host.layout.shape())?))
                    }
                }?;
                Ok(self.deferral.hold(array))
            }
            _ => Err(input.refusal()),
        }
    }

    /// It is copied only if it is not dense and column-major.
    fn hold(&mut self, mut array: Array) -> Result<Value> {
        let Layout { dtype, offset, .. } = array.layout;
        ensure!(dtype != DType::F16, Unsupported, "MATLAB has no class for f16; convert the array to f32");
        if array.layout.is_dense_in(Order::ColumnMajor) {
            array.layout = form(dtype, array.layout.shape())?.moved_by(offset);
            return Ok(self.deferral.hold(array));
        }
        let copied = self.empty(dtype, array.layout.shape())?;
        ops::copy(self.call, &array, &copied.view(array.layout.densely(Order::ColumnMajor)))?;
        Ok(self.deferral.hold(copied))
    }

    fn empty(&self, dtype: DType, size: &[usize]) -> Result<Array> {
        self.call.allocate(form(dtype, size)?).map(ArrayRef::unwrap_or_clone)
    }

    fn full(&mut self, dtype: &Input, number: &Input, sizes: &[Input]) -> Result<Value> {
        let (dtype, size) = (self.dtype(dtype)?, self.sizes("A size", sizes)?);
        let (number, array) = (number.scalar().ok_or_else(|| number.refusal())?, self.empty(dtype, &size)?);
        ops::fill(self.call, &array, elementwise::cast(number, dtype)).map(|()| self.deferral.hold(array))
    }

    fn zeros(&self, dtype: DType, size: &[usize]) -> Result<Array> {
        let array = self.empty(dtype, size)?;
        ops::fill(self.call, &array, Scalar::Integer(0)).map(|()| array)
    }

    /// The same memory.
    fn reshaped(&mut self, value: &Value, size: &[usize]) -> Result<Value> {
        let layout = form(value.form.dtype, size)?;
        if layout.shape() == value.form.shape() {
            return Ok(value.clone());
        }
        let array = self.stored(value)?;
        Ok(self.deferral.hold(array.view(layout.moved_by(array.layout.offset))))
    }
}

fn held(value: Result<Value>) -> Result<Outputs> {
    Ok(smallvec![Output::Value(value?)])
}

fn numbers(all: impl IntoIterator<Item = f64>) -> Result<Outputs> {
    Ok(smallvec![Output::Numbers(all.into_iter().collect())])
}

/// The layout of an array of this size, which has the shape that size() would give.
fn form(dtype: DType, size: &[usize]) -> Result<Layout> {
    let rank = size.iter().rposition(|length| *length != 1).map_or(0, |last| last + 1).max(2);
    ensure!(rank <= MAX_RANK, Unsupported, "a keel.Array has at most {MAX_RANK} dimensions; reshape it, or use gather");
    let fits = |length: &usize| i64::try_from(*length).unwrap_or(i64::MAX);
    let shape: SmallVec<[i64; MAX_RANK]> = (0..rank).map(|axis| size.get(axis).map_or(1, fits)).collect();
    Layout::dense(dtype, &shape, Order::ColumnMajor)
}

/// A size as that many subscripts see it: the last takes in all further dimensions.
fn folded(size: &[usize], count: usize) -> Size {
    let length =
        |at: usize| if at + 1 < count { size.get(at).copied().unwrap_or(1) } else { size.iter().skip(at).product() };
    (0..count).map(length).collect()
}

fn size_text(size: &[usize]) -> String {
    text::join(size, "x")
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    error!(Unsupported, "keel.Array does not support {what}. Use gather to bring the data to the host first.")
}
