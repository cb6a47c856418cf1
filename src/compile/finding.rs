//! Finds a kernel's symbol in PTX and its prototype in a .cu file, as MATLAB's CUDAKernel does.

use super::names::{self, without_comments};
use super::source::{Source, with_line_feeds};
use crate::base::{Result, ensure, error, text};
use std::path::Path;

/// Any part of a symbol chooses it. A whole symbol or C++ name does too, even if that is part of another's.
pub fn symbol_with<'a>(part: &str, symbols: &'a [String]) -> Result<&'a str> {
    let name_of = |symbol: &str| names::readable(symbol).split('<').next().unwrap_or_default().to_owned();
    let tests: [&dyn Fn(&str) -> bool; 5] = [
        &|symbol| symbol == part,
        &|symbol| names::readable(symbol) == part,
        &|symbol| name_of(symbol) == part,
        &|symbol| name_of(symbol).rsplit("::").next() == Some(part),
        &|symbol| symbol.contains(part),
    ];
    let mut matches = tests.iter().map(|test| symbols.iter().filter(|symbol| test(symbol)).collect::<Vec<_>>());
    match matches.find(|found| !found.is_empty()).unwrap_or_default()[..] {
        [only] => Ok(only),
        ref several => Err(error!(
            InvalidArgument,
            "{} entries of the PTX match '{part}'; name one of: {}",
            several.len(),
            text::listing(symbols)
        )),
    }
}

/// The kernel's parameters, in their brackets.
pub fn prototype_in(path: &Path, kernel: &str) -> Result<String> {
    prototype_in_text(&Source::from_file(path)?.text, path.display(), kernel)
}

pub(super) fn prototype_in_text(text: &str, file: impl std::fmt::Display, kernel: &str) -> Result<String> {
    let source = without_disabled_blocks(&without_comments(&with_line_feeds(text)));
    let mut found = names::parameter_lists(&source, kernel);
    if found.iter().any(|list| list.has_body) {
        found.retain(|list| list.has_body);
    }
    let first = found.first().filter(|_| !kernel.is_empty()).ok_or_else(|| {
        error!(InvalidArgument, "no __global__ function '{kernel}' is in {file}; give its name, or its prototype")
    })?;
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    ensure!(
        !first.text.contains('#') && found.iter().all(|list| squeezed(list.text) == squeezed(first.text)),
        InvalidArgument,
        "the parameters of '{kernel}' in {file} depend on the preprocessor, and PTX does not tell which were compiled; \
         give the prototype in the place of the .cu file"
    );
    Ok(format!("({})", first.text))
}

/// Drops what lies between `#if 0` and its other branch or its end.
fn without_disabled_blocks(source: &str) -> String {
    let mut depth = 0usize;
    let is_kept = |line: &&str| {
        let was_inside = depth > 0;
        let mut words = line.trim_start().strip_prefix('#').unwrap_or_default().split_whitespace();
        match (words.next().unwrap_or_default(), words.next(), words.next()) {
            ("if", Some("0"), None) => depth += 1,
            (word, ..) if was_inside && word.starts_with("if") => depth += 1,
            ("endif", ..) if was_inside => depth -= 1,
            ("else" | "elif", ..) if depth == 1 => depth = 0,
            _ => {}
        }
        !was_inside && depth == 0
    };
    source.split_inclusive('\n').filter(is_kept).collect()
}
