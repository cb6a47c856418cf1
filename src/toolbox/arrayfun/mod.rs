//! arrayfun, as one kernel. There are two ways to learn what its function does.
//!
//! A *trace* has the host call the function once on stand-ins for elements. That serves whatever the host can run, but
//! only while every element takes the same steps. A *translation* reads the function's source, and so can follow branches.

mod built_ins;
mod flow;
mod kernel;
mod sources;
mod statements;
mod syntax;
mod trace;
mod translation;

pub(super) use trace::Traces;

use super::classes::Facts;
use crate::array::Scalar;
use crate::base::DType;
use crate::ops::lowering::type_name;

#[cfg(any(test, fuzzing))]
pub fn parse_any(text: &str) {
    let parse = || syntax::definitions(&syntax::without_octaves_spellings(text)).map(drop);
    let _ = crate::base::stack::with_room(kernel::STACK_BYTES, parse);
}

/// A number as CUDA C, with all of its bits.
fn literal(number: Scalar, dtype: DType) -> String {
    let name = type_name(dtype);
    match number {
        Scalar::Complex(real, imaginary) => {
            let [real, imaginary] = [real, imaginary].map(|part| literal(Scalar::Float(part), dtype.real()));
            format!("{name}({real}, {imaginary})")
        }
        Scalar::Float(real) => format!("({name})bit_cast<f64>(0x{:016x}ull)", real.to_bits()),
        Scalar::Integer(whole) => format!("({name})0x{:016x}ull", whole as u64),
    }
}

fn facts_of(operand: &crate::graph::Operand) -> Facts {
    match operand {
        crate::graph::Operand::Number(number, _) => Facts::of_number(*number),
        array => Facts::of_type(array.dtype()),
    }
}
