//! A translated function's kernel: its parameters, which are what the function has captured, and its launch.

use super::facts_of;
use super::flow::{Flow, Meaning, Term};
use super::sources::Search;
use super::syntax::Expression;
use super::trace::guard_failure;
use super::translation::Translation;
use crate::array::{Array, HostArray, Layout, Scalar};
use crate::base::{DType, Error, Result, ensure, error, stack};
use crate::graph::{Operand, operand_name};
use crate::ops::lowering::{self, Arrays, Operation, Steps, View, type_name};
use crate::ops::map::{self, Extra, MAX_OPERANDS, Map};
use crate::toolbox::elementwise::expanded;
use crate::toolbox::{Context, Input, Outputs, folded, unsupported};
use once_cell::sync::Lazy;
use std::collections::BTreeMap;

static PREAMBLE: Lazy<String> = Lazy::new(|| {
    let parts =
        [crate::toolbox::classes::PREAMBLE, include_str!("../../ops/philox.cuh"), include_str!("translated.cuh")];
    format!("// Keel's own preamble: translations\n{}", parts.concat())
});
/// For the deepest function that is translated.
pub(super) const STACK_BYTES: usize = 16 << 20;

pub enum Captured<'t> {
    Array(&'t Input<'t>),
    Text(&'t str),
    /// Its fields have keys of their own.
    Struct,
    Handle {
        text: &'t str,
        file: &'t str,
        is_scoped: bool,
    },
}

pub enum Fault<'a> {
    Guard(&'a str),
    Unset(&'a str),
    Subscript(&'a str),
    Raised(&'a str),
}

#[derive(Default)]
pub struct Parameters {
    /// Each is read for every element.
    operands: Vec<Operand>,
    /// By the keys of what they stand for.
    known: BTreeMap<String, Term>,
    /// The arrays that are read at any position.
    tables: Vec<(String, Array)>,
    faults: Vec<Error>,
    pub draws: bool,
}

/// A map that also writes through some of its addresses.
struct Launch<'a> {
    map: Map<'a>,
    written: Vec<View>,
}

impl Fault<'_> {
    pub fn error(&self, place: &str) -> Error {
        match self {
            Self::Guard(name) => guard_failure(&format!("{name} at {place}")),
            Self::Unset(name) => error!(InvalidArgument, "arrayfun, at {place}: {name} is used before it has a value."),
            Self::Subscript(name) => {
                error!(
                    InvalidArgument,
                    "arrayfun, at {place}: a subscript of {name} is not a whole number within the array."
                )
            }
            Self::Raised(message) => error!(InvalidArgument, "arrayfun, at {place}: {message}"),
        }
    }
}

impl Parameters {
    /// Its number, which is not 0.
    pub fn fault(&mut self, error: Error) -> usize {
        self.faults.push(error);
        self.faults.len()
    }

    fn add(&mut self, operand: Operand) -> Result<Term> {
        ensure!(
            self.operands.len() + self.tables.len() < MAX_OPERANDS - 8,
            Unsupported,
            "{}",
            unsupported("arrayfun with more than 40 arrays and numbers")
        );
        let term =
            Term { facts: facts_of(&operand), ..Term::new(operand_name(self.operands.len()).into(), operand.dtype()) };
        self.operands.push(operand);
        Ok(term)
    }
}

impl Operation for Launch<'_> {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        self.map.describe(destination)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        self.written.iter().for_each(|view| steps.update(view));
        self.map.lower(steps, result)
    }
}

impl<'t> Translation<'t, '_> {
    pub fn outer(&mut self, key: String, name: &str) -> Result<Meaning> {
        match self.captured.get(&key) {
            Some(Captured::Array(Input::Other(class))) => {
                Err(self.refusal(format_args!("{name}, which is of the class {class}")))
            }
            Some(Captured::Array(input)) if input.is_scalar() => {
                if !self.parameters.known.contains_key(&key) {
                    let term = self.parameters.add(self.context.operand(input)?)?;
                    self.parameters.known.insert(key.clone(), term);
                }
                Ok(Meaning::Term(self.parameters.known[&key].clone()))
            }
            Some(Captured::Text(text)) => Ok(Meaning::Text((*text).into())),
            Some(_) => Ok(Meaning::Outer(key)),
            None => Err(self.mistake(format_args!("there is no field {name}"))),
        }
    }

    fn array(&self, meaning: &Meaning) -> Result<(String, &'t Input<'t>)> {
        if let Meaning::Outer(key) = meaning
            && let Captured::Array(input) = self.captured[key]
        {
            return Ok((key.clone(), input));
        }
        Err(self.refusal("a size or class query of something that is not an array"))
    }

    pub fn type_of(&self, meaning: &Meaning) -> Result<DType> {
        if let Meaning::Term(term) = meaning { Ok(term.dtype) } else { Ok(self.array(meaning)?.1.layout()?.dtype) }
    }

    /// As that many subscripts see it. Lengths are parameters, so an array of another size compiles nothing.
    pub fn folded_size(&mut self, meaning: &Meaning, count: usize) -> Result<Vec<Term>> {
        if let Meaning::Term(_) = meaning {
            return Ok(vec![Term::of_double(1.0); count]);
        }
        let (key, input) = self.array(meaning)?;
        let (size, mut lengths) = (input.size()?, Vec::new());
        for (axis, length) in folded(&size, count).into_iter().enumerate() {
            let key = format!("{key}({axis} {})", axis + 1 == count);
            if axis < size.len() && !self.parameters.known.contains_key(&key) {
                let term = self.parameters.add(Operand::Number(Scalar::Integer(length as i128), DType::I64))?;
                self.parameters.known.insert(key.clone(), Term::counter(term.code));
            }
            lengths.push(self.parameters.known.get(&key).cloned().unwrap_or(Term::of_double(1.0)));
        }
        Ok(lengths)
    }

    pub fn element(&mut self, key: &str, name: &str, subscripts: &[Expression]) -> Result<Term> {
        let meaning = Meaning::Outer(key.into());
        let ((_, input), lengths) = (self.array(&meaning)?, self.folded_size(&meaning, subscripts.len())?);
        let mut indices = Vec::new();
        for (subscript, length) in subscripts.iter().zip(&lengths) {
            self.ends.push(length.clone());
            let index = self.term(subscript)?;
            self.ends.pop();
            if index.dtype == DType::Bool || index.dtype.real() != index.dtype {
                return Err(self.refusal(format_args!("a logical or complex subscript of {name}")));
            }
            self.fail_if(&format!("!is_index({}, {})", index.code, length.code), Fault::Subscript(name));
            indices.push(format!("((i64){} - 1 + {} * ", index.code, length.code));
        }
        if indices.is_empty() {
            return self.as_term(meaning);
        }
        if self.parameters.tables.iter().all(|(known, _)| known != key) {
            let array = self.context.value(input).and_then(|value| self.context.stored(&value))?;
            self.parameters.tables.push((key.into(), array));
        }
        let (table, dtype) = (
            self.parameters.tables.iter().position(|(known, _)| known == key).expect("it is there"),
            input.layout()?.dtype,
        );
        let code =
            format!("((const {} *)table{table})[{}0{}]", type_name(dtype), indices.concat(), ")".repeat(indices.len()));
        Ok(self.flow.keep(Term::new(code, dtype)))
    }
}

/// Each record is a key and a value. A handle's key begins with @, or with $ if only one file can see its function, and
/// its text and its file follow. A struct's begins with a dot, and nothing follows.
fn read_captured<'t>(mut records: &'t [Input<'t>]) -> Result<BTreeMap<String, Captured<'t>>> {
    let mut all = BTreeMap::new();
    loop {
        let (key, captured, rest) = match records {
            [] => return Ok(all),
            [Input::Text(key), Input::Text(text), Input::Text(file), rest @ ..] if key.starts_with(['@', '$']) => {
                (&key[1..], Captured::Handle { text, file, is_scoped: key.starts_with('$') }, rest)
            }
            [Input::Text(key), rest @ ..] if key.starts_with('.') => (&key[1..], Captured::Struct, rest),
            [Input::Text(key), Input::Text(text), rest @ ..] => (*key, Captured::Text(text), rest),
            [Input::Text(key), value, rest @ ..] => (*key, Captured::Array(value), rest),
            _ => return Err(error!(InvalidArgument, "translate is given a variable with no name")),
        };
        all.insert(key.to_owned(), captured);
        records = rest;
    }
}

impl Context<'_> {
    /// The inputs are the host's path, the files of the calls under way, the number of arrays, those arrays, and records.
    /// The function's own record has an empty key.
    pub(in crate::toolbox) fn translate(&mut self, inputs: &[Input], wanted: usize) -> Result<Outputs> {
        let [Input::Text(path), Input::Text(callers), count, rest @ ..] = inputs else {
            return Err(error!(InvalidArgument, "translate needs a path, callers and a count"));
        };
        let (arrays, records) = rest.split_at((self.dimension("The count", count)? + 1).min(rest.len()));
        let (captured, paths) = (read_captured(records)?, |list: &str| std::env::split_paths(list).collect());
        ensure!(captured.contains_key(""), InvalidArgument, "translate needs a function");
        let (mut parameters, mut given) = (Parameters::default(), Vec::new());
        for array in arrays {
            given.push(Meaning::Term(parameters.add(self.operand(array)?)?));
        }
        let (size, search) =
            (expanded(&parameters.operands)?, Search { folders: paths(path), callers: paths(callers) });
        let (mut flow, (frames, ends)) = (Flow::default(), Default::default());
        flow.bindings = Some(Default::default());
        let mut translation = Translation {
            context: self,
            search,
            captured,
            parameters,
            flow,
            frames,
            variables: 0,
            ends,
            depth: 0,
            work: 0,
        };
        let outputs = stack::with_room(STACK_BYTES, || {
            let meanings = translation.call(Meaning::Outer(String::new()), given, wanted.max(1))?;
            ensure!(
                meanings.len() >= wanted.max(1),
                InvalidArgument,
                "The function of arrayfun has only {} outputs.",
                meanings.len()
            );
            meanings
                .into_iter()
                .take(wanted.max(1))
                .map(|meaning| translation.as_term(meaning))
                .collect::<Result<Vec<_>>>()
        })?;
        let Translation { parameters, flow, .. } = translation;
        self.launch(parameters, &flow, &outputs, &size)
    }

    /// The map's own result is the first output.
    fn launch(&mut self, parameters: Parameters, flow: &Flow, outputs: &[Term], size: &[usize]) -> Result<Outputs> {
        let Parameters { operands, tables, faults, draws, .. } = parameters;
        let results = outputs.iter().map(|output| self.empty(output.dtype, size)).collect::<Result<Vec<_>>>()?;
        let (flag, count) =
            ((!faults.is_empty()).then(|| self.zeros(DType::I32, &[])).transpose()?, results[0].layout.count());
        let generator = draws.then(|| self.generator(count as u64)).transpose()?;
        let store = |(at, output): (usize, &Term)| {
            format!("(({} *)output{at})[position] = {};\n", type_name(output.dtype), output.value())
        };
        let text = format!(
            "[&] {{\n{} result{{}};\n{}{}result = {};\n{}done: return result; }}()",
            type_name(outputs[0].dtype),
            if draws { "Draws draws((const u64 *)generator, position);\n" } else { "" },
            flow.text(),
            outputs[0].value(),
            outputs.iter().enumerate().skip(1).map(store).collect::<String>()
        );

        let read = tables.into_iter().enumerate().map(|(at, (_, array))| (format!("table{at}"), array));
        let read: Vec<_> = read.chain(generator.clone().map(|array| ("generator".into(), array))).collect();
        let written = results.iter().enumerate().skip(1).map(|(at, array)| (format!("output{at}"), array.clone()));
        let written: Vec<_> = written.chain(flag.clone().map(|array| ("flag".into(), array))).collect();
        let (arrays, mut values) = (&mut Arrays::default(), Vec::new());
        for (at, operand) in operands.iter().enumerate() {
            let value = match operand {
                Operand::Number(number, dtype) => map::Value::Number(*number, Some(*dtype)),
                Operand::Array(value) => {
                    let array = self.deferral.strided(self.call, value)?;
                    map::Value::Array(
                        arrays.input("an input", &array.view(array.layout.with_rank(results[0].layout.rank()))),
                    )
                }
            };
            values.push((operand_name(at), value));
        }
        let views: Vec<_> = read
            .iter()
            .chain(&written)
            .map(|(name, array)| (&name[..], arrays.input("an outer array", array)))
            .collect();
        let extras: Vec<_> = views
            .iter()
            .map(|(name, view)| (*name, Extra::Address(*view)))
            .chain([("position", Extra::Position)])
            .collect();
        let map = Map { preamble: &PREAMBLE, extras: &extras, ..Map::new(&text, &values, outputs[0].dtype) };
        let launch = Launch { map, written: views[read.len()..].iter().map(|(_, view)| *view).collect() };
        lowering::run(self.call, arrays, &launch, Some(&results[0]))?;

        if let Some(generator) = generator.filter(|_| self.is_recording()) {
            self.advance(&generator, count)?;
        } else if let Some(flag) = flag.filter(|_| !self.is_recording()) {
            let mut number = [0; 4];
            crate::ops::download(self.call, &flag, &HostArray::over(&mut number, flag.layout))?;
            faults.into_iter().nth((u32::from_ne_bytes(number) as usize).wrapping_sub(1)).map_or(Ok(()), Err)?;
        }
        results.into_iter().map(|array| self.result(self.deferral.hold(array))).collect()
    }

    /// So that a pipeline's next frame draws other numbers.
    fn advance(&self, generator: &Array, counters: usize) -> Result {
        let (counter, arrays) = (generator.view(generator.layout.slice(0, 1, 1, 1)?), &mut Arrays::default());
        let step = map::Value::Number(Scalar::Integer(counters as i128), Some(DType::U64));
        let operands = [("x", map::Value::Array(arrays.input("generator", &counter))), ("n", step)];
        lowering::run(self.call, arrays, &Map::new("x + n", &operands, DType::U64), Some(&counter)).map(drop)
    }
}
