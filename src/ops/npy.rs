//! Arrays to and from streams of bytes in `.npy` format.

use super::copy;
use crate::array::{Array, ArrayRef, HostArray, Layout, Order, npy};
use crate::base::{DType, Result, ensure, error, text::Bytes, try_zeroed};
use crate::client::Call;
use crate::memory::Direction;
use crate::workspace::Target;
use std::io::{Read, Write};

/// An array of any size passes through this much host memory.
const PIECE_BYTES: usize = 32 << 20;

/// `length`, if known, lets a truncated source be refused before anything is allocated for it.
pub fn read_npy(call: &Call, reader: &mut dyn Read, length: Option<u64>) -> Result<ArrayRef> {
    let header = npy::Header::read(reader)?;
    let (layout, present) =
        (header.layout, length.map_or(u64::MAX, |length| length.saturating_sub(header.bytes as u64)));
    let needed = layout.bytes() as u64;
    ensure!(
        needed <= present,
        File,
        "it is truncated: {layout} needs {}, and {} are there; write or copy it again",
        Bytes(needed),
        Bytes(present)
    );
    call.allocate_in(Target::Current, layout, |array| {
        for_each_piece(&array, |piece, buffer| {
            reader.read_exact(buffer).map_err(npy::read_error)?;
            header.make_native(buffer);
            call.transfer(Direction::Up, piece, &HostArray::over(buffer, piece.layout.densely(Order::RowMajor)))
        })?;
        Ok(array)
    })
}

/// What [`write_npy`] writes.
pub fn npy_size(layout: &Layout) -> usize {
    npy::header_for(&layout.packed()).len() + layout.bytes()
}

pub fn write_npy(call: &Call, array: &ArrayRef, writer: &mut dyn Write) -> Result {
    let stored = array.layout.packed();
    let mut dense = array.clone();
    if !array.layout.is_dense() {
        dense = call.allocate(stored)?;
        copy(call, array, &dense)?;
    }
    let mut write = |bytes: &[u8]| writer.write_all(bytes).map_err(|cause| error!(File, "{cause}"));
    write(&npy::header_for(&stored))?;
    for_each_piece(&dense, |piece, buffer| {
        call.transfer(Direction::Down, piece, &HostArray::over(buffer, piece.layout.densely(Order::RowMajor)))?;
        write(buffer)
    })
}

/// Visits a dense array's bytes in order, each piece with a host buffer of its size.
fn for_each_piece(array: &Array, mut visit: impl FnMut(&Array, &mut [u8]) -> Result) -> Result {
    let bytes = array.layout.bytes();
    let mut buffer = try_zeroed(bytes.min(PIECE_BYTES), "a buffer for the file")?;
    (0..bytes).step_by(PIECE_BYTES).try_for_each(|start| {
        let length = PIECE_BYTES.min(bytes - start);
        let mut layout = Layout::dense(DType::U8, &[length as i64], Order::RowMajor)?;
        layout.offset = array.layout.offset + start as isize;
        visit(&array.view(layout), &mut buffer[..length])
    })
}
