//! C prototypes, which describe the kernels in binaries: `const float *in, float *out, int n`.

use super::names::{is_word_letter, split_parameters, without_comments};
use super::signature::{Kind, Parameter, Signature, Type};
use crate::base::dtype::Class;
use crate::base::{DType, Result, ensure, error};

const IGNORED: [&str; 6] = ["volatile", "restrict", "__restrict", "__restrict__", "__grid_constant__", "std"];
const INTEGER_WORDS: [&str; 6] = ["signed", "unsigned", "char", "short", "int", "long"];

/// Takes a bare parameter list or a whole declaration. A struct is left with size 0, for the binary to tell.
pub fn parse(text: &str) -> Result<Signature> {
    let text = without_comments(text);
    let text = text.trim().trim_end_matches(';').trim_end();
    let list = text.strip_suffix(')').and_then(|open| Some(open.rsplit_once('(')?.1)).unwrap_or(text);
    let parameters = split_parameters(list).into_iter().enumerate().map(|(index, parameter)| {
        parse_parameter(parameter)
            .map_err(|error| error.about(format!("prototype parameter {} ('{}')", index + 1, parameter.trim())))
    });
    Ok(Signature { parameters: parameters.collect::<Result<_>>()? })
}

fn parse_parameter(text: &str) -> Result<Parameter> {
    ensure!(!text.contains('&'), InvalidArgument, "a kernel cannot take a reference; use a pointer");
    let (text, is_array) = text.split_once('[').map_or((text, false), |(before, _)| (before, true));
    let depth = text.matches('*').count() + usize::from(is_array);
    let (before_star, after_star) = text.split_once('*').unwrap_or((text, ""));
    let meaningful = |part| words(part).filter(|word| *word != "const" && !IGNORED.contains(word));

    let type_words: Vec<_> = meaningful(before_star).collect();
    let (element, rest) = leading_type(&type_words)?;
    let mut names = rest.iter().copied().chain(meaningful(after_star));
    let name = names.next().map(String::from);
    ensure!(names.next().is_none(), InvalidArgument, "expected a type and at most one name; is a comma missing?");
    ensure!(depth > 0 || element.kind != Kind::Void, InvalidArgument, "void is not a value; did you mean void *?");
    Ok(Parameter {
        name,
        element: if depth > 1 { Type::vector(DType::U64, 1) } else { element },
        is_pointer: depth > 0,
        is_const: depth == 1 && words(before_star).any(|word| word == "const"),
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_word_letter(letter)).filter(|word| !word.is_empty())
}

/// The type that the words begin with, and the words after it.
fn leading_type<'a>(words: &'a [&'a str]) -> Result<(Type, &'a [&'a str])> {
    let sizeless = |kind| Type { kind, lanes: 1, size: 0, alignment: 1 };
    let (integer, rest) = words.split_at(words.iter().take_while(|word| INTEGER_WORDS.contains(word)).count());
    match (integer, rest) {
        (["char"], _) => Ok((Type { size: 1, ..sizeless(Kind::Char) }, rest)),
        ([_, ..], _) => Ok((Type::vector(integer_type(integer), 1), rest)),
        (_, ["void", rest @ ..]) => Ok((sizeless(Kind::Void), rest)),
        (_, ["struct", _, rest @ ..]) => Ok((sizeless(Kind::Struct), rest)),
        (_, [word, rest @ ..]) => named_type(word).map(|found| (found, rest)).ok_or_else(|| {
            error!(
                InvalidArgument,
                "the type '{word}' is unknown; write the C type that it stands for, or 'struct {word}'"
            )
        }),
        (_, []) => Err(error!(InvalidArgument, "the type is missing")),
    }
}

fn integer_type(words: &[&str]) -> DType {
    let size = match words.iter().filter(|word| **word == "long").count() {
        0 if words.contains(&"char") => 1,
        0 if words.contains(&"short") => 2,
        0 => 4,
        1 => size_of::<std::ffi::c_long>(),
        _ => 8,
    };
    let class = if words.contains(&"unsigned") { Class::Unsigned } else { Class::Signed };
    DType::of(class, size).expect("every integer size has a type")
}

fn named_type(word: &str) -> Option<Type> {
    use DType::*;
    // MATLAB's tmwtypes.h spells int32_t as int32_T.
    let scalar = match word.replace("_T", "_t").as_str() {
        "bool" | "boolean_t" => Bool,
        "int8_t" => I8,
        "int16_t" => I16,
        "int32_t" => I32,
        "int64_t" | "ptrdiff_t" | "intptr_t" | "mwSignedIndex" => I64,
        "uint8_t" | "uchar" => U8,
        "uint16_t" | "ushort" => U16,
        "uint32_t" | "uint" => U32,
        "uint64_t" | "size_t" | "uintptr_t" | "mwSize" | "mwIndex" => U64,
        "half" | "__half" => F16,
        "float" | "real32_t" => F32,
        "double" | "real64_t" | "real_t" => F64,
        "cuComplex" | "cuFloatComplex" => return Some(Type::vector(F32, 2)),
        "cuDoubleComplex" => return Some(Type::vector(F64, 2)),
        _ => return vector_type(word),
    };
    Some(Type::vector(scalar, 1))
}

fn vector_type(word: &str) -> Option<Type> {
    let stem = word.strip_suffix(['1', '2', '3', '4'])?;
    let (sign, signed_stem) = stem.strip_prefix('u').map_or(("signed", stem), |rest| ("unsigned", rest));
    let dtype = match (stem, signed_stem) {
        ("half" | "__half", _) => DType::F16,
        ("float", _) => DType::F32,
        ("double", _) => DType::F64,
        (_, "char" | "short" | "int" | "long") => integer_type(&[sign, signed_stem]),
        (_, "longlong") => integer_type(&[sign, "long", "long"]),
        _ => return None,
    };
    Some(Type::vector(dtype, word[stem.len()..].parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_reach_the_same_types() {
        for (text, expected) in [
            ("const float *in, float* __restrict__ out, int n", "(const float *in, float *out, int n)"),
            ("__global__ void k(float const*, unsigned, long long int);", "(const float *, unsigned int, long long)"),
            (
                "float *const x, uint8_T rows[], uchar3 *, std::size_t n",
                "(float *x, unsigned char *rows, uchar3 *, unsigned long long n)",
            ),
            ("cuDoubleComplex z, void *p /* a, b */, float **table", "(double2 z, void *p, unsigned long long *table)"),
            ("void", "()"),
            ("k()", "()"),
        ] {
            assert_eq!(parse(text).unwrap().to_string(), expected);
        }
    }

    #[test]
    fn mistakes_name_the_parameter() {
        for (text, expected) in [
            ("int n, flaot *x", "parameter 2 ('flaot *x'): the type 'flaot' is unknown"),
            ("float *x int n", "comma"),
            ("int,,int", "parameter 2 (''): the type is missing"),
            ("int &n", "reference"),
        ] {
            let message = parse(text).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }

    proptest::proptest! {
        #[test]
        fn any_text_is_parsed_or_refused(text in "[a-z1-4 *,()\\[\\]<>/é]{0,40}") {
            if let Ok(signature) = parse(&text) {
                assert!(signature.parameters.len() <= text.matches(',').count() + 1);
            }
        }
    }
}
