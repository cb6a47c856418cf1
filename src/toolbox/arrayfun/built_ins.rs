//! The host's functions that a translation knows, beyond the element-wise ones and those of library.m.

use super::flow::{Meaning, Term};
use super::kernel::Fault;
use super::translation::Translation;
use crate::array::Scalar;
use crate::base::dtype::Class;
use crate::base::{DType, Result};
use crate::ops::lowering::type_name;
use crate::toolbox::classes::{class_name, class_named, is_complex, is_elementwise, is_integer};
use crate::toolbox::elementwise::cast;

/// With the class that it has unless it is told otherwise.
fn constant(name: &str, asked: Option<DType>) -> Option<(Scalar, DType)> {
    let by_precision = |single: f32, double: f64| if asked == Some(DType::F32) { single.into() } else { double };
    let (real, usual) = match name {
        "i" | "j" => return Some((Scalar::Complex(0.0, 1.0), DType::ComplexF64)),
        "zeros" => (0.0, DType::F64),
        "ones" => (1.0, DType::F64),
        "false" => (0.0, DType::Bool),
        "true" => (1.0, DType::Bool),
        "pi" => (std::f64::consts::PI, DType::F64),
        "Inf" | "inf" => (f64::INFINITY, DType::F64),
        "NaN" | "nan" => (f64::NAN, DType::F64),
        "eps" => (by_precision(f32::EPSILON, f64::EPSILON), DType::F64),
        "realmax" => (by_precision(f32::MAX, f64::MAX), DType::F64),
        "realmin" => (by_precision(f32::MIN_POSITIVE, f64::MIN_POSITIVE), DType::F64),
        "flintmax" => (2.0 / by_precision(f32::EPSILON, f64::EPSILON), DType::F64),
        "intmax" => (f64::INFINITY, DType::I32),
        "intmin" => (f64::NEG_INFINITY, DType::I32),
        _ => return None,
    };
    let dtype = asked.unwrap_or(usual);
    let number = cast(Scalar::Float(real), dtype);
    Some((
        if is_complex(dtype) { Scalar::Complex(crate::toolbox::input::real_part(number), 0.0) } else { number },
        dtype,
    ))
}

fn is_of_kind(dtype: DType, kind: &str) -> bool {
    match kind {
        "numeric" => dtype.class() != Class::Bool,
        "float" => dtype.is_fractional(),
        "integer" => is_integer(dtype),
        "real" => !is_complex(dtype),
        "complex" => is_complex(dtype),
        _ => class_name(dtype) == kind,
    }
}

impl Translation<'_, '_> {
    /// `None` if it is none of them.
    pub fn built_in(&mut self, name: &str, given: &[Meaning], wanted: usize) -> Result<Option<Vec<Meaning>>> {
        use Meaning::Text;
        let name = if name == "keel.where" { "where" } else { name };
        let term = match (name, given) {
            ("deal", [one]) => return Ok(Some(vec![one.clone(); wanted])),
            ("deal", _) => return Ok(Some(given.into())),
            ("feval", [handle, rest @ ..]) => return self.call(handle.clone(), rest.into(), wanted).map(Some),
            ("class" | "underlyingType" | "classUnderlying", [value]) => {
                return Ok(Some(vec![Text(class_name(self.type_of(value)?).into())]));
            }
            ("error" | "assert", _) => return self.raise(name, given).map(|()| Some(Vec::new())),
            ("size", [value]) if wanted > 1 => {
                return Ok(Some(self.folded_size(value, wanted)?.into_iter().map(Meaning::Term).collect()));
            }
            ("size", [value, Meaning::Term(Term { constant: Some(number @ 1.0..=8.0), .. })]) => {
                self.folded_size(value, 9)?.swap_remove(*number as usize - 1)
            }
            ("numel", [value]) => self.folded_size(value, 1)?.swap_remove(0),
            ("length" | "isempty" | "isscalar", [value]) => self.ask_of_size(name, value)?,
            ("nargin", []) => Term::of_double(self.frame().given as f64),
            ("nargout", []) => Term::of_double(self.frame().wanted as f64),
            ("strcmp", [a, b]) => Term::of_logical(matches!(a, Text(_)) && a == b),
            ("isa", [value, Text(kind)]) => Term::of_logical(is_of_kind(self.type_of(value)?, kind)),
            ("isnumeric" | "isfloat" | "isinteger" | "islogical" | "isreal" | "iscomplex", [value]) => {
                Term::of_logical(is_of_kind(self.type_of(value)?, &name[2..]))
            }
            ("cast", [value, rest @ ..]) if !rest.is_empty() => {
                let (dtype, value) =
                    (self.asked_class(name, rest)?.unwrap_or(DType::F64), self.as_term(value.clone())?);
                let converted = self.apply(class_name(dtype), &[value])?;
                if is_complex(dtype) { self.apply("complex", &[converted])? } else { converted }
            }
            ("rand" | "randn" | "randi", _) => self.draw(name, given)?,
            _ if is_elementwise(name, given.len()) && !matches!(given, [Text(_)]) => {
                let operands = given.iter().map(|meaning| self.as_term(meaning.clone())).collect::<Result<Vec<_>>>()?;
                self.apply(name, &operands)?
            }
            _ if constant(name, None).is_some() => {
                let (number, dtype) = constant(name, self.asked_class(name, given)?).expect("it is one");
                Term::of_number(number, dtype)
            }
            _ => return Ok(None),
        };
        Ok(Some(vec![Meaning::Term(term)]))
    }

    /// From sizes, which must be 1, and then a class or 'like' and a model.
    fn asked_class(&self, name: &str, given: &[Meaning]) -> Result<Option<DType>> {
        let is_one = |size: &&Meaning| matches!(size, Meaning::Term(Term { constant: Some(1.0), .. }));
        match &given[given.iter().take_while(is_one).count()..] {
            [] => Ok(None),
            [Meaning::Text(like), model] if like == "like" => self.type_of(model).map(Some),
            [Meaning::Text(class)] => {
                class_named(class).map(Some).ok_or_else(|| self.mistake(format_args!("{class} is not a numeric class")))
            }
            _ => Err(self.refusal(format_args!("{name} of more than one element"))),
        }
    }

    fn ask_of_size(&mut self, name: &str, value: &Meaning) -> Result<Term> {
        let (count, zero) = (self.folded_size(value, 1)?.swap_remove(0), Term::of_double(0.0));
        match name {
            "isempty" => self.apply("eq", &[count, zero]),
            "isscalar" => self.apply("eq", &[count, Term::of_double(1.0)]),
            _ => {
                let longest = self
                    .folded_size(value, 8)?
                    .into_iter()
                    .fold("0ll".into(), |longest: String, length| format!("max({longest}, {})", length.code));
                Ok(self.flow.keep(Term::counter(format!("{} == 0 ? 0 : {longest}", count.code))))
            }
        }
    }

    fn raise(&mut self, name: &str, given: &[Meaning]) -> Result {
        let mut texts =
            given.iter().filter_map(|meaning| if let Meaning::Text(text) = meaning { Some(&text[..]) } else { None });
        let message = texts.clone().find(|text| text.contains(' ')).or(texts.next()).unwrap_or("assertion failed");
        let condition = match given.first().filter(|_| name == "assert") {
            Some(holds) => self.as_term(holds.clone()).and_then(|holds| self.apply("not", &[holds]))?.code,
            None => "true".into(),
        };
        self.fail_if(&condition, Fault::Raised(message));
        if name == "error" {
            self.flow.bindings = None;
        }
        Ok(())
    }

    fn draw(&mut self, name: &str, given: &[Meaning]) -> Result<Term> {
        let (range, rest) = match (name, given) {
            ("randi", [Meaning::Text(_), low, high, rest @ ..]) => {
                (Some([self.as_term(low.clone())?, self.as_term(high.clone())?]), rest)
            }
            ("randi", [high, rest @ ..]) => (Some([Term::of_double(1.0), self.as_term(high.clone())?]), rest),
            _ => (None, given),
        };
        let dtype = self.asked_class(name, rest)?.unwrap_or(DType::F64);
        if is_complex(dtype) || (range.is_none() && (name == "randi" || !dtype.is_fractional())) {
            return Err(self.refusal(format_args!("this call of {name}")));
        }
        self.parameters.draws = true;
        let code = match range.map(|ends| ends.map(|end| end.value())) {
            Some([low, high]) => {
                self.fail_if(
                    &format!("!is_range({low}, {high})"),
                    Fault::Raised("the range of randi must be whole numbers that rise"),
                );
                format!("to<{}>(draws.whole({low}, {high}))", type_name(dtype))
            }
            None => format!("draws.{}<{}>()", if name == "rand" { "uniform" } else { "normal" }, type_name(dtype)),
        };
        let mut term = Term::new(code, dtype);
        term.facts.is_nonnegative |= name == "rand";
        Ok(self.flow.keep(term))
    }
}
