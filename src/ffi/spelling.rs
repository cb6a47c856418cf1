//! Messages with the names that a shim's users know.

use super::guard::{LAST_ERROR, Lent, lend};
use super::operations::SPELLINGS;
use super::status::keel_last_error;
use regex_lite::{Captures, Regex};
use std::ffi::{CStr, c_char};

/// A language that Keel has a shim for: a KEEL_LANGUAGE_* value.
pub type keel_language = i32;

pub const KEEL_LANGUAGE_C: keel_language = 0;
pub const KEEL_LANGUAGE_CSHARP: keel_language = 1;
pub const KEEL_LANGUAGE_MATLAB: keel_language = 2;

/// A language that has no name for it has an empty one.
pub(super) struct Spelling {
    pub c: &'static str,
    pub dotnet: &'static str,
    pub matlab: &'static str,
    /// Of an operation: those of its parameters that C# spells otherwise.
    pub parameters: &'static [(&'static str, &'static str)],
}

const fn function(c: &'static str, dotnet: &'static str, matlab: &'static str) -> Spelling {
    Spelling { c, dotnet, matlab, parameters: &[] }
}

/// The functions that messages name, and that no declaration gives.
const OTHERS: &[Spelling] = &[
    function("keel_map", "Map", "arrayfun"),
    function("keel_image_components", "FindComponents", "keel.image.label"),
    function("keel_array_reshape", "Reshape", "reshape"),
    function("keel_array_permute", "Permute", "permute"),
    function("keel_array_slice", "Slice", "a subscript"),
    function("keel_upload", "Upload", "keel.Array"),
];

fn translate(message: &str, language: keel_language) -> String {
    let find = |word: &str| SPELLINGS.iter().chain(OTHERS).find(|spelling| spelling.c == word);
    // An operation's error begins with its name, and only then is a word known to be one of its parameters.
    let (operation, rest) = message.split_once(": ").and_then(|(name, rest)| Some((find(name)?, rest))).unzip();
    // A toolbox function that has no name here makes many calls, and MATLAB itself says which function failed.
    let is_unnamed = |operation: &Spelling| operation.c == "keel_map" || operation.matlab.is_empty();
    let message =
        rest.filter(|_| language == KEEL_LANGUAGE_MATLAB && operation.is_some_and(is_unnamed)).unwrap_or(message);
    let respell = |word: &str| match language {
        KEEL_LANGUAGE_CSHARP => {
            let parameters = operation
                .into_iter()
                .flat_map(|operation| operation.parameters.iter().chain(&[("destination", "into")]));
            parameters
                .into_iter()
                .find(|(c, _)| *c == word)
                .map(|(_, dotnet)| *dotnet)
                .or(find(word).map(|found| found.dotnet))
        }
        KEEL_LANGUAGE_MATLAB => find(word).map(|found| found.matlab),
        _ => None,
    };
    let words = Regex::new(r"\w+").expect("it is valid");
    words
        .replace_all(message, |word: &Captures| {
            respell(&word[0]).filter(|name| !name.is_empty()).unwrap_or(&word[0]).to_owned()
        })
        .into()
}

/// Like keel_last_error, but the message uses that language's names for operations, their parameters and their
/// constants. The text is valid until this thread's next call of this function.
#[unsafe(no_mangle)]
pub extern "C" fn keel_last_error_in(language: keel_language) -> *const c_char {
    thread_local!(static TRANSLATED: Lent = Lent::default());
    // SAFETY: the text is this thread's own, and nothing replaces it meanwhile.
    let message = lend(&LAST_ERROR, None).map(|message| unsafe { CStr::from_ptr(message) }.to_string_lossy());
    message
        .and_then(|message| lend(&TRANSLATED, Some(&translate(&message, language))))
        .unwrap_or_else(|| keel_last_error())
}
