//! Kernels that were compiled elsewhere: PTX, cubin and fatbin.
//!
//! The driver is given these with no length, so they are checked to be whole first.

mod container;
pub(super) mod ptx;

use super::signature::Kind;
use super::{Image, Signature, Variable, names, prototype, source};
use crate::base::{Result, ensure, error};
use std::path::Path;

const MAX_BINARY_BYTES: u64 = 1 << 30;

/// What a binary says of itself.
#[derive(Debug, Default)]
pub(super) struct Contents {
    pub kernels: Vec<String>,
    /// For each kernel, the size and alignment of each parameter. Only PTX has them.
    pub parameters: Option<Vec<Vec<(usize, usize)>>>,
    pub variables: Vec<Variable>,
}

/// What the driver says of a binary once it is loaded. Drivers before CUDA 12.4 do not say.
pub trait Inspect {
    fn kernels(&self) -> Result<Option<Vec<String>>>;

    /// The offset and size of each parameter.
    fn parameters(&self, symbol: &str) -> Result<Option<Vec<(usize, usize)>>>;
}

pub struct Binary {
    code: Vec<u8>,
    /// `None` for a fatbin, whose members may be compressed.
    contents: Option<Contents>,
}

impl Binary {
    pub fn from_file(path: &Path) -> Result<Self> {
        Self::new(&source::read_limited(path, MAX_BINARY_BYTES)?).map_err(|error| error.about(path.display()))
    }

    pub fn new(bytes: &[u8]) -> Result<Self> {
        ensure!(bytes.len() as u64 <= MAX_BINARY_BYTES, InvalidArgument, "the binary is over the limit of 1 GiB");
        let text;
        let (bytes, contents) = if bytes.starts_with(container::ELF_MAGIC) {
            (bytes, Some(container::read_cubin(bytes)?))
        } else if bytes.starts_with(container::FATBIN_MAGIC) {
            (bytes, container::check_fatbin(bytes).map(|()| None)?)
        } else {
            // The driver refuses what is not ASCII, even in a comment or in the name of a source file.
            text = source::with_line_feeds(&encoding_rs::UTF_8.decode(bytes).0).replace(|c: char| !c.is_ascii(), "?");
            (text.as_bytes(), Some(ptx::read(&text)?))
        };
        // The extra zero ends PTX.
        let mut code = crate::base::try_zeroed(bytes.len() + 1, "the kernel's binary")?;
        code[..bytes.len()].copy_from_slice(bytes);
        Ok(Self { code, contents })
    }

    pub fn code(&self) -> &[u8] {
        &self.code
    }

    /// Their symbols. Only the driver can list those of a fatbin.
    pub fn kernels(&self) -> Result<&[String]> {
        let contents = self.contents.as_ref();
        contents
            .map(|contents| &contents.kernels[..])
            .ok_or_else(|| error!(Unsupported, "a fatbin's kernels cannot be listed"))
    }

    /// With no prototype, a C++ kernel's symbol serves as one.
    pub fn into_image(self, name: Option<&str>, prototype: Option<&str>, loaded: &dyn Inspect) -> Result<Image> {
        let kernels = match &self.contents {
            Some(contents) => contents.kernels.clone(),
            None => loaded.kernels()?.or(name.map(|name| vec![name.into()])).ok_or_else(|| {
                error!(
                    InvalidArgument,
                    "this driver cannot list the kernels in a fatbin; give the kernel's symbol as its name"
                )
            })?,
        };
        let symbol = names::choose_kernel(name, &kernels)?;
        let name = names::readable(symbol);
        let prototype = prototype.map(String::from).or_else(|| names::declaration(symbol)).ok_or_else(|| {
            error!(
                InvalidArgument,
                "a binary does not tell the types of kernel '{name}'; give a prototype such as \"float *x, int n\""
            )
        })?;
        let mut signature = prototype::parse(&prototype)?;

        let declared = self.contents.as_ref().and_then(|contents| {
            let index = contents.kernels.iter().position(|kernel| kernel == symbol)?;
            Some(contents.parameters.as_ref()?[index].clone())
        });
        // The largest power of two that divides an offset is an alignment that leads to it again.
        let placed = |(offset, size): (usize, usize)| (size, 1 << offset.trailing_zeros().min(12));
        let footprints = match declared {
            None => loaded.parameters(symbol)?.map(|all| all.into_iter().map(placed).collect()),
            known => known,
        };
        fit(&mut signature, footprints.as_deref()).map_err(|error| error.about(format_args!("kernel '{name}'")))?;

        let variables = self.contents.map(|contents| contents.variables);
        Ok(Image { name, symbol: symbol.into(), signature, variables, needs_driver: 0, code: self.code })
    }
}

/// Checks a prototype against the binary's parameters, which also give its structs their size.
fn fit(signature: &mut Signature, footprints: Option<&[(usize, usize)]>) -> Result {
    let described = signature.parameters.len();
    let actual = footprints.map_or(described, <[_]>::len);
    ensure!(
        described == actual,
        InvalidArgument,
        "the prototype has {described} parameters, but the binary has {actual}"
    );
    for (index, parameter) in signature.parameters.iter_mut().enumerate() {
        let footprint = footprints.map(|all| all[index]);
        if parameter.element.kind == Kind::Struct && !parameter.is_pointer {
            let (size, alignment) = footprint.ok_or_else(|| {
                error!(
                    Unsupported,
                    "this driver does not tell the size of a struct parameter; load PTX or source instead"
                )
            })?;
            (parameter.element.size, parameter.element.alignment) = (size as u32, alignment as u32);
        }
        let (described, _) = parameter.footprint();
        let actual = footprint.map_or(described, |(size, _)| size);
        ensure!(
            described == actual,
            InvalidArgument,
            "prototype parameter {} ({parameter}) has {described} bytes, but the binary's has {actual}",
            index + 1
        );
    }
    Ok(())
}
