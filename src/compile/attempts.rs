//! Gets a kernel from a source by the first way that works: as it stands, with its host code left out, or by nvcc.

use super::host_code::DeviceCode;
use super::includes::{Includes, Unit};
use super::nvcc::Nvcc;
use super::source::with_line_feeds;
use super::{Built, Compiler, Image, Mode, Source, names, outline};
use crate::base::{Error, Result, Status, error};
use once_cell::sync::Lazy;
use regex_lite::Regex;

/// Each round leaves out all that the compiler finds fault with, which may bring more to light.
const MAX_ROUNDS: usize = 12;

/// A kernel, with the others of its source that were built in the same run.
pub struct Compiled {
    pub image: Image,
    pub others: Vec<Image>,
    /// The names of all the source's kernels, less templates.
    pub kernels: Vec<String>,
}

struct Request<'a> {
    source: &'a Source,
    /// With none, the kernel is the only one in the source.
    name: Option<&'a str>,
    /// These are built too, if they can be.
    others: &'a [String],
}

/// Why an attempt has failed.
enum Failure {
    /// The source does not compile.
    InSource(Error),
    /// It does, but lacks the kernel.
    InName(Error),
    Other(Error),
}

/// `known` are the source's kernels, if an earlier run has told them.
pub fn compile(
    compiler: &dyn Compiler,
    source: &Source,
    name: Option<&str>,
    known: Option<Vec<String>>,
) -> Result<Compiled> {
    name.map(names::check_kernel_name).transpose()?;
    let text = with_line_feeds(&source.text);
    // Keel's own sources hold many kernels, of which a program uses few.
    let others =
        if source.identity.is_some() { Vec::new() } else { known.unwrap_or_else(|| outline::kernel_names(&text)) };
    let (includes, request) = (source.checked_includes()?, Request { source, name, others: &others });
    let mut compiled = first_that_works(compiler, &includes, &|compiler, unit, mode, code| {
        request.attempt(compiler, unit, mode, code)
    })?;
    let declarations = names::without_comments(&text);
    for image in [&mut compiled.image].into_iter().chain(&mut compiled.others) {
        image.signature.name_parameters(names::parameter_names(&declarations, &image.name));
    }
    Ok(compiled)
}

/// The names of the source's kernels, less templates.
pub fn kernel_names(compiler: &dyn Compiler, source: &Source) -> Result<Vec<String>> {
    first_that_works(compiler, &source.checked_includes()?, &|compiler, unit, mode, _| {
        Ok(readable(&compiler.build(source, unit, mode, &[]).map_err(Failure::of)?.symbols))
    })
}

type Attempt<'a, T> = &'a dyn Fn(&dyn Compiler, &Unit, Mode, &dyn Fn(&str) -> bool) -> std::result::Result<T, Failure>;

fn first_that_works<T>(compiler: &dyn Compiler, includes: &Includes, attempt: Attempt<T>) -> Result<T> {
    let mut failures = Failures::default();
    if let Some(found) = try_each_mode(compiler, includes, attempt, &mut failures)? {
        return Ok(found);
    }
    // Where neither host code, a header nor a launch can be at fault, nvcc would only say the same.
    let has_more = failures.host_line.is_some() || includes.has_directives || includes.source.text.contains("<<<");
    let may_help = failures.in_name.is_none() && has_more;
    match compiler.fallback().filter(|_| may_help).map(Nvcc::find) {
        Some(Ok(nvcc)) => {
            let mut own = Failures::default();
            if let Some(found) = try_each_mode(&nvcc, includes, attempt, &mut own)? {
                return Ok(found);
            }
            log::info!(
                "nvcc does not compile {} either: {}",
                includes.source.label,
                own.first.as_ref().map_or("", |error| &error.message)
            );
            failures.in_name = own.in_name;
            Err(failures.explain(""))
        }
        Some(Err(_)) => {
            Err(failures.explain(" Keel would give such a file to nvcc, but has found none; see KEEL_NVCC."))
        }
        None => Err(failures.explain("")),
    }
}

fn try_each_mode<T>(
    compiler: &dyn Compiler,
    includes: &Includes,
    attempt: Attempt<T>,
    failures: &mut Failures,
) -> Result<Option<T>> {
    let (unit, modes) = (includes.unit(), compiler.modes(includes));
    let is_users = |label: &str| label == includes.source.plain_label() || includes.has_file_named(label);
    for mode in &modes {
        match attempt(compiler, &unit, *mode, &is_users) {
            Ok(found) => return Ok(Some(found)),
            Err(failure) => failures.note(failure)?,
        }
    }
    if failures.in_name.is_some() {
        return Ok(None);
    }
    // No earlier release has run such a source, so it gets the mode that is most like nvcc first.
    let mut modes = modes;
    modes.sort_by_key(|mode| *mode != Mode::WithArchitecture);
    for mode in modes {
        let mut code = DeviceCode::of(includes, compiler.needs_externs_defined());
        failures.host_line = code.first_host_line();
        for _ in 0..MAX_ROUNDS {
            let faults = match attempt(compiler, &code.unit(), mode, &|label| code.has_file(label)) {
                Ok(found) => return Ok(Some(found)),
                Err(Failure::InSource(error)) => faults_in(failures.without_host_code.insert(error)),
                Err(failure) => failures.note(failure).map(|()| Vec::new())?,
            };
            if !code.leave_out(&faults) {
                break;
            }
        }
    }
    Ok(None)
}

#[derive(Default)]
struct Failures {
    first: Option<Error>,
    in_name: Option<Error>,
    without_host_code: Option<Error>,
    host_line: Option<String>,
}

impl Failures {
    fn note(&mut self, failure: Failure) -> Result {
        match failure {
            Failure::InSource(error) => _ = self.first.get_or_insert(error),
            Failure::InName(error) => self.in_name = Some(error),
            Failure::Other(error) => return Err(error),
        }
        Ok(())
    }

    fn explain(self, remedy: &str) -> Error {
        // Old files often have these, and the compilers' own messages about them do not tell the cause.
        static TEXTURE_REFERENCE: Lazy<Regex> = Lazy::new(|| {
            Regex::new("texture is not a template|'texture' does not name a type|no template named 'texture'")
                .expect("valid")
        });
        let error = match (self.in_name, self.first, self.host_line.zip(self.without_host_code)) {
            (Some(error), ..) | (None, Some(error), None) => error,
            (None, first, rest) => {
                let (line, rest) = rest.expect("some attempt has failed");
                let first = first.map_or(String::new(), |error| error.to_string());
                error!(Compile, "{first}\n\n{line} is host code.{remedy} With the host code left out, {rest}")
            }
        };
        if error.status == Status::Compile && TEXTURE_REFERENCE.is_match(&error.message) {
            return error!(
                Compile,
                "the source declares a texture reference, texture<...>, which CUDA 12 removed. Give the kernel a \
                 cudaTextureObject_t parameter instead.\n\n{error}"
            );
        }
        error
    }
}

impl Failure {
    fn of(error: Error) -> Self {
        if error.status == Status::Compile { Self::InSource(error) } else { Self::Other(error) }
    }
}

impl Request<'_> {
    fn attempt(
        &self,
        compiler: &dyn Compiler,
        unit: &Unit,
        mode: Mode,
        is_users: &dyn Fn(&str) -> bool,
    ) -> std::result::Result<Compiled, Failure> {
        let build = |names: &[String]| compiler.build(self.source, unit, mode, names);
        let name = self.name.map(names::readable);
        let wanted: Vec<_> = name.iter().cloned().collect();
        let all: Vec<_> =
            name.iter().chain(self.others.iter().filter(|other| Some(*other) != name.as_ref())).cloned().collect();

        // The text may name a kernel that the preprocessor has left out.
        let is_in_names = |error: &Error| !faults_in(error).iter().any(|(label, _)| is_users(label));
        let built = match build(&all) {
            Err(error) if all != wanted && error.status == Status::Compile && is_in_names(&error) => build(&wanted),
            built => built,
        };
        let built = built.map_err(|error| match (self.name, Failure::of(error)) {
            // If the source compiles without the name, the name is at fault.
            (Some(name), Failure::InSource(error)) if is_in_names(&error) || name.contains('<') => match build(&[]) {
                Ok(Built { symbols, .. }) => {
                    // A template's body is checked only now, and may need more than this compiler has.
                    let kind = if is_in_names(&error) { Failure::InName } else { Failure::InSource };
                    kind(names::no_such_kernel(name, &symbols, Some(&error)))
                }
                Err(error_in_source) => Failure::of(error_in_source),
            },
            (_, failure) => failure,
        })?;

        let (kernels, mut images) = (readable(&built.symbols), built.images);
        let only = || names::choose_kernel(None, &built.symbols).map(names::readable).map_err(Failure::InName);
        let name = name.map_or_else(only, Ok)?;
        let image = match images.iter().position(|(built, _)| *built == name) {
            Some(at) => images.swap_remove(at).1,
            None => build(&[name]).and_then(|mut built| built.images.remove(0).1),
        };
        let others = images.into_iter().filter_map(|(_, image)| image.ok()).collect();
        Ok(Compiled { image: image.map_err(Failure::of)?, others, kernels })
    }
}

fn readable(symbols: &[String]) -> Vec<String> {
    symbols.iter().map(|symbol| names::readable(symbol)).collect()
}

/// The file and line of each error in a log, as either kind of compiler writes them.
fn faults_in(error: &Error) -> Vec<(String, usize)> {
    static FAULT: Lazy<Regex> = Lazy::new(|| {
        Regex::new(r"(?m)^(.+?)(?:\((\d+)\)|:(\d+)(?::\d+)?): (?:catastrophic |fatal )?error").expect("valid")
    });
    let fault = |found: regex_lite::Captures| {
        Some((found[1].to_owned(), found.get(2).or(found.get(3))?.as_str().parse().ok()?))
    };
    FAULT.captures_iter(&error.message).filter_map(fault).collect()
}
