//! Kernel and parameter names as people write them.

use crate::base::{Error, Result, ensure, error, text};
use cpp_demangle::{DemangleOptions, Symbol};
use once_cell::sync::Lazy;
use regex_lite::Regex;

/// A name is compiled too, and this keeps it within the limits of nesting.
const MAX_NAME_BYTES: usize = 16 << 10;

/// `ns::scale<float>` for its mangled symbol; a C name is its own.
pub fn readable(symbol: &str) -> String {
    static FILE_SCOPE: Lazy<Regex> =
        Lazy::new(|| Regex::new(r"\(anonymous namespace\)::|_INTERNAL\w*::").expect("valid"));
    let name = demangle(symbol, &DemangleOptions::new().no_params().no_return_type());
    name.map_or(symbol.into(), |name| FILE_SCOPE.replace_all(&name, "").into_owned())
}

/// The symbol of `name` or `ns::name`, for a binary whose variables cannot be listed.
pub fn variable_symbol(name: &str) -> String {
    let parts: String = name.split("::").map(|part| format!("{}{part}", part.len())).collect();
    if name.contains("::") { format!("_ZN{parts}E") } else { name.into() }
}

/// The declaration that a mangled symbol spells out.
pub fn declaration(symbol: &str) -> Option<String> {
    demangle(symbol, &DemangleOptions::new())
}

fn demangle(symbol: &str, options: &DemangleOptions) -> Option<String> {
    symbol.starts_with("_Z").then(|| Symbol::new(symbol).ok()?.demangle_with_options(options).ok())?
}

/// The name is pasted into source text, so it must be no more than a name.
pub fn check_kernel_name(name: &str) -> Result {
    let allowed = |letter: char| letter.is_alphanumeric() || "_:<>,*()[]+-.' ".contains(letter);
    ensure!(
        !name.trim().is_empty() && name.chars().all(allowed),
        InvalidArgument,
        "'{name}' is not a kernel name; write it as in C++, such as scale or filters::blur<float, 3>"
    );
    ensure!(name.len() <= MAX_NAME_BYTES, InvalidArgument, "the kernel's name is over {MAX_NAME_BYTES} bytes long");
    Ok(())
}

/// The symbol that `name` means, or with no name the only one.
pub fn choose_kernel<'a>(name: Option<&str>, symbols: &'a [String]) -> Result<&'a str> {
    let squeeze = |name: &str| name.replace(' ', "");
    let is_meant =
        |symbol: &&String| name.is_none_or(|name| *symbol == name || squeeze(&readable(symbol)) == squeeze(name));
    match (&symbols.iter().filter(is_meant).collect::<Vec<_>>()[..], name) {
        ([only], _) => Ok(only),
        ([], Some(name)) => Err(no_such_kernel(name, symbols, None)),
        ([], None) => Err(error!(
            InvalidArgument,
            "no kernel was found; mark one __global__, and if it is a template give its name, such as scale<float>"
        )),
        (several, _) => {
            let choices = text::listing(
                several.iter().map(|symbol| if name.is_some() { (*symbol).clone() } else { readable(symbol) }),
            );
            Err(error!(InvalidArgument, "there are {} kernels to choose from; name one of: {choices}", several.len()))
        }
    }
}

pub fn no_such_kernel(name: &str, symbols: &[String], compiler_said: Option<&Error>) -> Error {
    let known = text::listing(symbols.iter().map(|symbol| readable(symbol)));
    match compiler_said {
        None => error!(InvalidArgument, "there is no kernel '{name}'; the kernels are: {known}"),
        Some(cause) if cause.status != crate::base::Status::Compile => cause.clone(),
        Some(cause) if symbols.iter().any(|symbol| readable(symbol) == name) => error!(
            Compile,
            "cannot build kernel '{name}'; if it is declared with several lists of parameters, choose one with a cast, \
             such as (void (*)(float *, int)){name}; {cause}"
        ),
        Some(cause) => {
            error!(Compile, "cannot build kernel '{name}' (kernels that are not templates: {known}); {cause}")
        }
    }
}

pub struct ParameterList<'a> {
    pub text: &'a str,
    pub has_body: bool,
}

/// That of each declaration of the kernel, in text that has no comments.
pub fn parameter_lists<'a>(source: &'a str, kernel: &str) -> Vec<ParameterList<'a>> {
    let name = kernel.split('<').next().and_then(|path| path.rsplit("::").next()).unwrap_or(kernel).trim();
    let declarations = source.split("__global__").skip(1).filter_map(|rest| {
        let (head, tail) = rest.split_at(rest.find(['{', ';'])?);
        let after_name = head.match_indices(name).map(|(at, _)| (&head[..at], head[at + name.len()..].trim_start()));
        let mut lists = after_name.filter(|(before, _)| !before.ends_with(is_word_letter));
        let text = lists.find_map(|(_, after)| after.strip_prefix('(')?.trim_end().strip_suffix(')'))?;
        Some(ParameterList { text, has_body: tail.starts_with('{') })
    });
    declarations.collect()
}

/// The parameter names in each of those. The compiler does not tell them, and they only serve messages, so reading the
/// text is good enough.
pub fn parameter_names(source: &str, kernel: &str) -> Vec<Vec<Option<String>>> {
    let last_word = |parameter: &str| {
        let declarator = parameter.split(['[', '=']).next().unwrap_or(parameter);
        let words: Vec<_> =
            declarator.split(|letter| !is_word_letter(letter)).filter(|word| !word.is_empty()).collect();
        (words.len() > 1 && !declarator.trim_end().ends_with('*')).then(|| words[words.len() - 1].to_owned())
    };
    parameter_lists(source, kernel)
        .iter()
        .map(|list| split_parameters(list.text).into_iter().map(last_word).collect())
        .collect()
}

pub fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub fn without_comments(text: &str) -> String {
    let (mut kept, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, after)) = rest.split_once('/') {
        kept.push_str(before);
        let (replacement, remainder) = match after.as_bytes().first() {
            Some(b'/') => ('\n', after.split_once('\n').map_or("", |(_, tail)| tail)),
            Some(b'*') => (' ', after[1..].split_once("*/").map_or("", |(_, tail)| tail)),
            _ => ('/', after),
        };
        kept.push(replacement);
        rest = remainder;
    }
    kept + rest
}

/// Splits at the commas that no bracket encloses.
pub fn split_parameters(list: &str) -> Vec<&str> {
    if matches!(list.trim(), "" | "void") {
        return Vec::new();
    }
    let mut depth = 0isize;
    list.split(|letter| {
        depth += isize::from("(<[".contains(letter)) - isize::from(")>]".contains(letter));
        letter == ',' && depth == 0
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_read_as_written() {
        assert_eq!(readable("_ZN2ns5scaleIfEEvPT_i"), "ns::scale<float>");
        assert_eq!(readable("_ZN12_GLOBAL__N_14blurEPf"), "blur");
        assert_eq!(readable("i"), "i");
    }

    #[test]
    fn parameter_names_come_from_the_right_declaration() {
        let source = "// __global__ void k(int old) {}
            __global__ void mask(int other) {}
            __global__ void __launch_bounds__(256) k(Pair<int, 2> p, /* in, out */ float rows[], int *, int n = 3) {}";
        let expected = [Some("p"), Some("rows"), None, Some("n")].map(|name| name.map(String::from));
        assert_eq!(parameter_names(&without_comments(source), "ns::k<int>"), [expected]);
    }
}
