//! Translates a function's expressions to CUDA C. A call of another function is written out in place.

use super::flow::{Flow, Label, Meaning, Term};
use super::kernel::{Captured, Fault, Parameters};
use super::sources::{Function, Search};
use super::syntax::{Body, Expression};
use crate::base::{DType, Error, Result, Status, error};
use crate::graph::substituted;
use crate::toolbox::Context;
use crate::toolbox::classes::is_complex;
use std::collections::{BTreeMap, BTreeSet};

/// Of expressions, statements and calls together.
const MAX_DEPTH: usize = 2000;
/// A loop is translated again until its variables' classes settle, and each time counts.
const MAX_WORK: usize = 500_000;

pub struct Translation<'t, 'c> {
    pub context: &'t mut Context<'c>,
    pub search: Search,
    pub captured: BTreeMap<String, Captured<'t>>,
    pub parameters: Parameters,
    pub flow: Flow,
    pub frames: Vec<Frame>,
    pub variables: usize,
    /// What `end` stands for in the subscripts that are open.
    pub ends: Vec<Term>,
    pub depth: usize,
    pub work: usize,
}

/// A call that is being written out.
pub struct Frame {
    pub function: Function,
    /// That of the handle whose captured variables it sees.
    pub key: Option<String>,
    pub line: usize,
    pub given: usize,
    pub wanted: usize,
    pub numbers: BTreeMap<String, usize>,
    /// The outer variables that it has read.
    pub shared: BTreeSet<String>,
    /// Each open loop's next turn and exit.
    pub loops: Vec<[Label; 2]>,
    pub exit: Label,
}

impl Translation<'_, '_> {
    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a call is open")
    }

    pub fn place(&self) -> String {
        self.frames.last().map_or("its function".into(), |frame| frame.function.place(frame.line))
    }

    pub fn refusal(&self, what: impl std::fmt::Display) -> Error {
        error!(Unsupported, "arrayfun cannot translate {what}, at {}. Rewrite that, or use gather.", self.place())
    }

    /// Adds the place to a mistake that the host would report too.
    pub fn located<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.map_err(|error| error.about(format_args!("arrayfun, at {}", self.place())))
    }

    pub fn mistake(&self, what: impl std::fmt::Display) -> Error {
        Error::new(Status::InvalidArgument, format_args!("arrayfun, at {}: {what}.", self.place()))
    }

    /// Ends an element's work where the condition holds, and has the call fail.
    pub fn fail_if(&mut self, condition: &str, fault: Fault) {
        let number = self.parameters.fault(fault.error(&self.place()));
        self.flow.emit(format!("if ({condition}) {{ *(i32 *)flag = {number}; goto done; }}"));
    }

    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        (self.depth, self.work) = (self.depth + 1, self.work + 1);
        if self.depth > MAX_DEPTH || self.work > MAX_WORK {
            return Err(
                self.refusal(format_args!("a function that is over {MAX_DEPTH} levels deep or {MAX_WORK} steps long"))
            );
        }
        inner(self).inspect(|_| self.depth -= 1)
    }

    pub fn assign(&mut self, name: &str, meaning: Meaning) -> Result {
        if self.frame().shared.contains(name) {
            return Err(self.refusal(format_args!("a change of the outer variable {name}")));
        }
        self.variables += 1;
        let next = self.variables;
        let number = *self.frame().numbers.entry(name.into()).or_insert(next);
        self.flow.assign(number, meaning);
        Ok(())
    }

    /// `None` if no variable has the name, or the part of it before a dot.
    pub fn variable(&mut self, name: &str) -> Result<Option<Meaning>> {
        let (root, fields) = name.find('.').map_or((name, ""), |dot| name.split_at(dot));
        let number = self.frame().numbers.get(root).copied();
        let binding = number.and_then(|number| self.flow.bindings.as_ref()?.get(&number).cloned());
        if let (Some(number), Some(false)) = (number, binding.as_ref().map(|binding| binding.is_certain)) {
            self.fail_if(&format!("!set_{number}"), Fault::Unset(root));
        }
        let key =
            match (binding.map(|binding| binding.meaning), self.frames.last().and_then(|frame| frame.key.as_ref())) {
                (Some(Meaning::Conflict), _) => {
                    return Err(self.refusal(format_args!(
                        "{root}, whose class depends on the path taken; give it one class from the start"
                    )));
                }
                (Some(Meaning::Outer(key)), _) => key,
                (Some(meaning), _) if fields.is_empty() => return Ok(Some(meaning)),
                (Some(_), _) => return Err(self.mistake(format_args!("{root} is no struct"))),
                (None, Some(key)) if self.captured.contains_key(&format!("{key}/{root}")) => {
                    let key = format!("{key}/{root}");
                    self.frame().shared.insert(root.into());
                    key
                }
                (None, _) => return Ok(None),
            };
        self.outer(key + fields, name).map(Some)
    }

    pub fn term(&mut self, expression: &Expression) -> Result<Term> {
        let meaning = self.meaning(expression)?;
        self.as_term(meaning)
    }

    pub fn as_term(&self, meaning: Meaning) -> Result<Term> {
        match meaning {
            Meaning::Term(term) => Ok(term),
            Meaning::Outer(key) => {
                Err(self.refusal(format_args!("a use of the whole of {}", key.rsplit('/').next().unwrap_or(&key))))
            }
            _ => Err(self.refusal("a text or a handle that is used as a number")),
        }
    }

    pub fn meaning(&mut self, expression: &Expression) -> Result<Meaning> {
        Ok(self.meanings(expression, 1)?.swap_remove(0))
    }

    /// At least as many as are wanted.
    pub fn meanings(&mut self, expression: &Expression, wanted: usize) -> Result<Vec<Meaning>> {
        let found = self.nested(|this| {
            let term = match expression {
                Expression::Call(name, list) => return this.reference(name, list.as_deref(), wanted),
                Expression::Operator("&&" | "||", _) => this.truth(expression)?,
                Expression::Operator(name, operands) => {
                    let operands = operands.iter().map(|operand| this.meaning(operand)).collect::<Result<_>>()?;
                    return this.call_public(name, operands, 1);
                }
                Expression::Text(text) => return Ok(vec![Meaning::Text(text.clone())]),
                Expression::Handle(name) => return Ok(vec![Meaning::Handle(name.clone())]),
                Expression::Number(number @ crate::array::Scalar::Complex(..)) => {
                    Term::of_number(*number, DType::ComplexF64)
                }
                Expression::Number(number) => Term::of_number(*number, DType::F64),
                Expression::End => {
                    this.ends.last().cloned().ok_or_else(|| this.mistake("\"end\" is outside a subscript"))?
                }
                Expression::Row(row) if row.len() == 1 => this.term(&row[0])?,
                Expression::Row(_) | Expression::Range(_) => {
                    return Err(this.refusal("an array that the function makes"));
                }
                Expression::Other(what) => return Err(this.refusal(what)),
            };
            Ok(vec![Meaning::Term(term)])
        })?;
        if found.len() < wanted { Err(self.mistake(format_args!("there are not {wanted} outputs"))) } else { Ok(found) }
    }

    fn reference(&mut self, name: &str, list: Option<&[Expression]>, wanted: usize) -> Result<Vec<Meaning>> {
        let variable = match (self.variable(name)?, list) {
            (Some(meaning), None) => return Ok(vec![meaning]),
            (Some(Meaning::Outer(key)), Some(list)) if matches!(self.captured[&key], Captured::Array(_)) => {
                return Ok(vec![Meaning::Term(self.element(&key, name, list)?)]);
            }
            (variable, _) => variable,
        };
        let mut given = Vec::new();
        for argument in list.unwrap_or_default() {
            match argument {
                // As randi takes its range.
                Expression::Row(pair) if name == "randi" && pair.len() == 2 && given.is_empty() => {
                    given.extend([Meaning::Text("from".into()), self.meaning(&pair[0])?, self.meaning(&pair[1])?]);
                }
                _ => given.push(self.meaning(argument)?),
            }
        }
        self.call(variable.unwrap_or_else(|| Meaning::Handle(name.into())), given, wanted)
    }

    pub fn call(&mut self, handle: Meaning, given: Vec<Meaning>, wanted: usize) -> Result<Vec<Meaning>> {
        let (function, key) = match &handle {
            Meaning::Handle(name) => {
                let caller = self.frames.last().map(|frame| (frame.function.clone(), frame.key.clone()));
                let private = caller.as_ref().map(|(caller, _)| self.search.private(caller, name)).transpose();
                let Some(function) = self.located(private)?.flatten() else {
                    return self.call_public(name, given, wanted);
                };
                let key = caller.and_then(|(_, key)| key).filter(|_| function.definition().is_nested);
                if function.definition().is_nested && key.is_none() {
                    return Err(self.refusal(format_args!("a call of the nested function {name} from its parent")));
                }
                (function, key.map(|key| format!("{}^", key.trim_end_matches('^'))))
            }
            Meaning::Outer(key) => match self.captured[key] {
                Captured::Handle { text, .. } if text.starts_with('@') => {
                    (self.located(self.search.anonymous(text))?, Some(key.clone()))
                }
                Captured::Handle { text, file, is_scoped: true } => {
                    let found = self.located(self.search.within(file, text))?;
                    let function =
                        found.ok_or_else(|| self.refusal(format_args!("{text}, whose source cannot be found")))?;
                    let key = function.definition().is_nested.then(|| format!("{key}^"));
                    (function, key)
                }
                Captured::Handle { text, .. } => return self.call_public(text, given, wanted),
                _ => return Err(self.refusal("a subscript of something that is not an array")),
            },
            _ => return Err(self.refusal("a subscript of one element")),
        };
        self.write_out(function, key, given, wanted)
    }

    fn call_public(&mut self, name: &str, given: Vec<Meaning>, wanted: usize) -> Result<Vec<Meaning>> {
        if let Some(found) = self.built_in(name, &given, wanted)? {
            return Ok(found);
        }
        let function = self.located(self.search.public(name))?;
        let function = function.ok_or_else(|| {
            self.refusal(format_args!("{name}, which is neither an element-wise function nor a variable with a value"))
        })?;
        self.write_out(function, None, given, wanted)
    }

    fn write_out(
        &mut self,
        function: Function,
        key: Option<String>,
        given: Vec<Meaning>,
        wanted: usize,
    ) -> Result<Vec<Meaning>> {
        let definition = function.definition();
        if self.frames.iter().any(|frame| frame.function.is(&function) && frame.key == key) {
            return Err(self.refusal("a function that calls itself"));
        }
        let (line, exit, first_variable, ends) =
            (definition.line, self.flow.label(), self.variables + 1, std::mem::take(&mut self.ends));
        let (numbers, shared, loops) = Default::default();
        self.frames.push(Frame {
            function: function.clone(),
            key,
            line,
            given: given.len(),
            wanted,
            numbers,
            shared,
            loops,
            exit,
        });
        if let Some(list) = definition.inputs.iter().chain(&definition.outputs).find(|name| name.starts_with("vararg"))
        {
            return Err(self.refusal(list));
        }
        if given.len() > definition.inputs.len() {
            return Err(self.mistake(format_args!(
                "the function takes {} inputs, and is given {}",
                definition.inputs.len(),
                given.len()
            )));
        }
        definition.inputs.iter().zip(given).try_for_each(|(name, meaning)| self.assign(name, meaning))?;
        let results = match &definition.body {
            Body::Anonymous(value) => self.meanings(value, wanted)?,
            Body::Statements(statements) => {
                self.block(statements)?;
                self.flow.land(exit);
                self.frame().line = line;
                let names = definition.outputs.iter().take(wanted);
                names
                    .map(|name| {
                        self.variable(name)?
                            .ok_or_else(|| self.mistake(format_args!("the output {name} gets no value")))
                    })
                    .collect::<Result<_>>()?
            }
        };
        self.frames.pop();
        self.ends = ends;
        self.flow.bindings.iter_mut().for_each(|bindings| drop(bindings.split_off(&first_variable)));
        Ok(results)
    }

    /// An element-wise function.
    pub fn apply(&mut self, name: &str, operands: &[Term]) -> Result<Term> {
        if let Some(term) = self.shortcut(name, operands) {
            return Ok(term);
        }
        let (types, facts): (Vec<_>, Vec<_>) = operands.iter().map(|term| (term.dtype, term.facts)).unzip();
        let (rule, values) = (
            self.located(self.context.habits.rule(name, &types))?,
            operands.iter().map(Term::value).collect::<Vec<_>>(),
        );
        if let Some(guard) = rule.guard_for(name, &facts) {
            self.fail_if(&substituted(&guard.condition, &values), Fault::Guard(name));
        }
        let mut code = substituted(&rule.text, &values);
        if let ("lt" | "le" | "gt" | "ge", [Term { size_of: Some(complex), .. }, bound]) = (name, operands)
            && !is_complex(bound.dtype)
        {
            // The size itself is then needed only near the bound or beyond it.
            let exact = substituted(&rule.text, &[format!("abs({complex})"), bound.value()]);
            code = format!("is_well_within({complex}, {}) ? {} : {exact}", bound.value(), name.starts_with('l'));
            // A bound such as 2 has an exact square, and the sum of squares is as near the truth as the size is.
            let is_round = |bound: &f64| (1.0..=4096.0).contains(&(bound * 16.0)) && (bound * 16.0).fract() == 0.0;
            if let ("lt" | "le", Some(bound)) = (name, bound.constant.filter(is_round)) {
                let sign = if name == "lt" { "<" } else { "<=" };
                code = format!("squared_size({complex}) {sign} {:?}f", (bound * bound) as f32);
            }
        } else if name == "times" && is_complex(types[0]) && values[0] == values[1] {
            code = format!("squared({})", values[0]);
        }
        let size_of = (name == "abs" && is_complex(types[0])).then(|| values[0].clone());
        let facts = rule.facts(name, &facts, values.len() == 2 && values[0] == values[1]);
        Ok(self.flow.keep(Term { facts, size_of, ..Term::new(code, rule.dtype) }))
    }

    /// For constants, so that a branch which is never taken need not be translated, and for counters.
    fn shortcut(&mut self, name: &str, operands: &[Term]) -> Option<Term> {
        let constant = |term: &Term| term.constant.filter(|_| matches!(term.dtype, DType::F64 | DType::Bool));
        let sign = [
            ("lt", "<"),
            ("le", "<="),
            ("gt", ">"),
            ("ge", ">="),
            ("eq", "=="),
            ("ne", "!="),
            ("plus", "+"),
            ("minus", "-"),
        ];
        let sign = sign.into_iter().find(|(own, _)| *own == name).map(|(_, sign)| sign);
        if let Some(constants) = operands.iter().map(constant).collect::<Option<Vec<_>>>() {
            match (name, &constants[..]) {
                ("uminus", [a]) => return Some(Term::of_double(-a)),
                ("not" | "logical", [a]) if !a.is_nan() => {
                    return Some(Term::of_logical((*a == 0.0) == (name == "not")));
                }
                ("plus", [a, b]) => return Some(Term::of_double(a + b)),
                ("minus", [a, b]) => return Some(Term::of_double(a - b)),
                ("times", [a, b]) => return Some(Term::of_double(a * b)),
                ("rdivide", [a, b]) => return Some(Term::of_double(a / b)),
                (_, [a, b]) if sign.is_some() => {
                    let outcomes =
                        [("lt", a < b), ("le", a <= b), ("gt", a > b), ("ge", a >= b), ("eq", a == b), ("ne", a != b)];
                    return Some(Term::of_logical(outcomes.contains(&(name, true))));
                }
                _ => {}
            }
        }
        let ([a, b], sign) = (<&[Term; 2]>::try_from(operands).ok()?, sign?);
        let term = match (sign, a.is_counter, b.is_counter) {
            ("+" | "-", true, true) if a.constant.is_some() || b.constant.is_some() => {
                let mut sum = Term::counter(format!("{} {sign} {}", a.code, b.code));
                sum.facts.is_nonnegative = sign == "+" && a.facts.is_nonnegative && b.facts.is_nonnegative;
                sum
            }
            ("+" | "-", ..) => return None,
            (_, true, true) => Term::new(format!("{} {sign} {}", a.code, b.code), DType::Bool),
            ("<" | "<=" | ">" | ">=", true, _) if a.constant.is_none() && b.dtype == DType::F64 => {
                let rounding = if matches!(sign, "<" | ">=") { "ceil" } else { "floor" };
                Term::new(
                    format!("{0} == {0} && {1} {sign} convert<i64, true>({rounding}({0}))", b.code, a.code),
                    DType::Bool,
                )
            }
            _ => return None,
        };
        Some(self.flow.keep(term))
    }
}
