//! From source text or a binary to an [`Image`] with a known signature. Nothing here needs a device.

mod attempts;
pub mod binary;
pub mod bundle;
pub mod cache;
pub mod finding;
mod headers;
pub mod host;
mod host_code;
mod includes;
mod job;
pub mod kernel_list;
mod names;
mod nesting;
mod nvcc;
pub mod nvrtc;
mod outline;
pub mod prototype;
mod scratch;
mod sealed;
mod siblings;
pub mod signature;
pub mod source;
mod tokens;
pub mod toolkit;

pub use attempts::{compile, kernel_names};
pub use cache::Key;
pub use job::Job;
pub use signature::Signature;
pub use source::Source;

use crate::base::{Error, Result, error, text};
use bundle::Architecture;
use includes::{Includes, Unit};
use serde::{Deserialize, Serialize};

/// What a device can load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    /// `architecture` is 90 for sm_90; `driver_major` is 13 for a CUDA 13 driver.
    Gpu {
        architecture: u32,
        driver_major: u32,
    },
    Host,
}

/// One kernel, ready to load.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// As a person would write it.
    pub name: String,
    /// As the code knows it.
    pub symbol: String,
    pub signature: Signature,
    /// The `__constant__` and `__device__` variables, when they can be listed.
    pub variables: Option<Vec<Variable>>,
    /// The CUDA major version that the code needs of the driver; 0 for any.
    pub needs_driver: u32,
    pub code: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub symbol: String,
}

impl Image {
    /// Whether two users of one loaded copy could see each other's writes.
    pub fn has_state(&self) -> bool {
        self.variables.as_ref().is_none_or(|variables| !variables.is_empty())
    }

    pub fn variable_symbol(&self, name: &str) -> Result<String> {
        let Some(variables) = &self.variables else { return Ok(names::variable_symbol(name)) };
        let found = variables.iter().find(|variable| variable.name == name || variable.symbol == name);
        found.map(|variable| variable.symbol.clone()).ok_or_else(|| {
            let known = text::listing(variables.iter().map(|variable| &variable.name));
            error!(InvalidArgument, "kernel '{}' has no __constant__ variable '{name}'; it has: {known}", self.name)
        })
    }
}

impl Variable {
    /// `None` for what the compiler or Keel made for itself.
    fn from_symbol(symbol: &str) -> Option<Self> {
        let internal = symbol.contains("__keel") || symbol.contains("__cudart") || symbol.starts_with(['$', '.']);
        (!internal).then(|| Self { name: names::readable(symbol), symbol: symbol.into() })
    }
}

/// One way of compiling a source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Usual,
    /// With the toolkit's headers in the place of Keel's, where it has them.
    WithToolkit,
    /// On cpu, with `__CUDA_ARCH__` defined.
    WithArchitecture,
}

/// What one run of a compiler gives.
pub struct Built {
    /// For each name, in order.
    images: Vec<(String, Result<Image>)>,
    /// Of all the source's kernels.
    symbols: Vec<String>,
}

pub trait Compiler {
    /// Those that are worth trying, in order.
    fn modes(&self, includes: &Includes) -> Vec<Mode>;

    fn build(&self, source: &Source, unit: &Unit, mode: Mode, names: &[String]) -> Result<Built>;

    /// What nvcc should build for, if it may stand in.
    fn fallback(&self) -> Option<Architecture> {
        None
    }

    fn needs_externs_defined(&self) -> bool {
        false
    }
}

fn compile_error(log: &str) -> Error {
    error!(Compile, "the kernel does not compile:\n{}", log.trim_end())
}

/// Puts text through all that reads CUDA C before a compiler does. It follows no #include, so it opens no file.
#[cfg(any(test, fuzzing))]
pub fn parse_any(text: &str) {
    let text = source::with_line_feeds(text).replace("include", "Include");
    let (Ok(source), Ok(())) = (Source::from_text(&text), nesting::check(&text, "source")) else { return };
    let _ = (outline::kernel_names(&text), finding::prototype_in_text(&text, "source", "k"));
    let includes = Includes::of(&source);
    let mut code = host_code::DeviceCode::of(&includes, true);
    code.leave_out(&[(source.plain_label(), 2)]);
    let _ = code.unit();
}
