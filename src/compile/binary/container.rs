//! Cubins and fatbins.

use super::Contents;
use crate::base::{Result, ensure, error};
use crate::compile::Variable;
use object::read::elf::{ElfFile64, FileHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol};

pub const ELF_MAGIC: &[u8] = b"\x7fELF";
pub const FATBIN_MAGIC: &[u8] = &0xBA55_ED50u32.to_le_bytes();

/// Marks a kernel, in a symbol's `st_other`.
const CUDA_ENTRY: u8 = 0x10;
const CUDA_MACHINE: u16 = 190;

pub fn read_cubin(bytes: &[u8]) -> Result<Contents> {
    let damaged =
        |cause: object::Error| error!(InvalidArgument, "the cubin is truncated or damaged ({cause}); build it again");
    let file = ElfFile64::<LittleEndian>::parse(bytes).map_err(damaged)?;
    let machine = file.elf_header().e_machine(LittleEndian).0;
    ensure!(machine == CUDA_MACHINE, InvalidArgument, "this is a host binary, not a cubin; build it with nvcc -cubin");
    for section in file.sections() {
        // Sections that only reserve memory have a size and no bytes.
        let name = section.name().map_err(damaged)?;
        if !(name.contains(".nv.shared") || name.contains(".nv.local") || name.ends_with(".nv.global")) {
            section.data().map_err(damaged)?;
        }
    }

    let mut contents = Contents::default();
    for symbol in file.symbols() {
        let name = symbol.name().map_err(damaged)?;
        let section = symbol.section_index().and_then(|index| file.section_by_index(index).ok()?.name().ok());
        if symbol.elf_symbol().st_other.0 & CUDA_ENTRY != 0 && symbol.kind() == object::SymbolKind::Text {
            contents.kernels.push(name.into());
        } else if symbol.size() > 0 && matches!(section, Some(".nv.constant3" | ".nv.global" | ".nv.global.init")) {
            contents.variables.extend(Variable::from_symbol(name));
        }
    }
    Ok(contents)
}

/// A fatbin's header, and each member's, gives its own size and that of what follows it.
pub fn check_fatbin(bytes: &[u8]) -> Result {
    fn field<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
        bytes.get(at..)?.first_chunk().copied()
    }
    let body_size = |bytes| usize::try_from(u64::from_le_bytes(field(bytes, 8)?)).ok();
    let walk = || {
        let mut members = bytes.get(usize::from(u16::from_le_bytes(field(bytes, 6)?))..)?.get(..body_size(bytes)?)?;
        while !members.is_empty() {
            let header_size = Some(u32::from_le_bytes(field(members, 4)?) as usize).filter(|size| *size >= 16)?;
            members = members.get(header_size.checked_add(body_size(members)?)?..)?;
        }
        Some(())
    };
    walk().ok_or_else(|| error!(InvalidArgument, "the fatbin is truncated or damaged; build it again"))
}
