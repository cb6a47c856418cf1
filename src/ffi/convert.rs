//! Every use of a pointer that came from C.
//!
//! # Safety
//! Every export relies on the same contract, which `keel.h` states for its callers. A pointer is NULL, or for the
//! whole call it points to memory that is allocated and that no other thread writes. NULL and misaligned pointers are
//! refused. Each function here says what more it needs; a lifetime that it is asked for must end with the call.

use crate::base::{Result, ensure, error};
use std::ffi::{CStr, c_char};
use std::path::Path;

fn check<T>(pointer: *const T, name: &str) -> Result {
    ensure!(!pointer.is_null(), InvalidArgument, "{name} is NULL; it must point to something");
    ensure!(
        pointer.is_aligned(),
        InvalidArgument,
        "{name} is not aligned to {} bytes, as its type needs",
        align_of::<T>()
    );
    Ok(())
}

/// # Safety
/// It must point to a whole `T` that has been initialised, and that no output of the call overlaps.
#[inline]
pub unsafe fn input<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    // SAFETY: it is not NULL, so it is valid.
    check(pointer, name).map(|()| unsafe { &*pointer })
}

/// A length of 0 ignores the pointer.
///
/// # Safety
/// It must point to `length` initialised values in one allocation, which no output of the call overlaps.
#[inline]
pub unsafe fn list<'a, T>(pointer: *const T, length: usize, name: &str) -> Result<&'a [T]> {
    if length == 0 {
        return Ok(&[]);
    }
    ensure!(
        length <= isize::MAX as usize / size_of::<T>(),
        InvalidArgument,
        "the length of {name}, {length}, is too large for any memory"
    );
    // SAFETY: it is not NULL, so it is valid.
    check(pointer, name).map(|()| unsafe { std::slice::from_raw_parts(pointer, length) })
}

/// Bytes for Keel to write.
///
/// # Safety
/// It must point to `length` writable bytes in one allocation, which nothing else reads or writes meanwhile, the
/// call's other arguments included. They may hold anything, so the result must only be written.
pub unsafe fn buffer<'a>(pointer: *mut u8, length: usize, name: &str) -> Result<&'a mut [u8]> {
    // SAFETY: it is not NULL, so it is valid.
    check(pointer, name).map(|()| unsafe { std::slice::from_raw_parts_mut(pointer, length) })
}

/// # Safety
/// It must point to bytes that end with a zero within their allocation, and that no output of the call overlaps.
pub unsafe fn optional_text<'a>(pointer: *const c_char, name: &str) -> Result<Option<&'a str>> {
    // SAFETY: it is not NULL, so it is a C string.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str());
    text.transpose()
        .map_err(|cause| error!(InvalidArgument, "{name} is not UTF-8 from byte {}; convert it", cause.valid_up_to()))
}

/// # Safety
/// As for [`optional_text`].
pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the same contract.
    unsafe { optional_text(pointer, name) }?
        .ok_or_else(|| error!(InvalidArgument, "{name} is NULL; it must be a string"))
}

/// # Safety
/// As for [`optional_text`].
pub unsafe fn path<'a>(pointer: *const c_char) -> Result<&'a Path> {
    // SAFETY: the same contract.
    unsafe { text(pointer, "path") }.map(Path::new)
}

/// A list that ends with NULL; NULL itself is an empty one.
///
/// # Safety
/// It must point to pointers that end with NULL within their allocation, each fit for [`optional_text`].
pub unsafe fn texts<'a>(mut pointer: *const *const c_char, name: &str) -> Result<Vec<&'a str>> {
    let mut texts = Vec::new();
    // SAFETY: the walk stops at the NULL that ends the list.
    while let Some(text) = unsafe { pointer.as_ref().map_or(Ok(None), |entry| optional_text(*entry, name)) }? {
        texts.push(text);
        pointer = pointer.wrapping_add(1);
    }
    Ok(texts)
}

/// Checked before the work begins, and written only once it has succeeded.
pub struct Output<T>(*mut T);

impl<T> Output<T> {
    /// # Safety
    /// It must point to writable room for a `T`, which no reference covers when it is set. The result must not
    /// outlive the call.
    #[inline]
    pub unsafe fn new(pointer: *mut T, name: &str) -> Result<Self> {
        check(pointer, name).map(|()| Self(pointer))
    }

    /// One that the caller may leave out.
    ///
    /// # Safety
    /// As for [`new`](Self::new).
    pub unsafe fn optional(pointer: *mut T, name: &str) -> Result<Self> {
        if pointer.is_null() { Ok(()) } else { check(pointer, name) }.map(|()| Self(pointer))
    }

    #[inline]
    pub fn set(self, value: T) -> Result {
        if !self.0.is_null() {
            // SAFETY: it is not NULL, so it is valid.
            unsafe { self.0.write(value) };
        }
        Ok(())
    }
}

/// A struct that begins with its size, so that later releases can add fields.
///
/// # Safety
/// It must be `repr(C)`, begin with a `u32`, and be valid with any bytes, since the caller's are copied into it. So its
/// fields are numbers and raw pointers, never a `bool`, an enum or a reference. `FIRST_SIZE` must be from 4 to its size.
pub unsafe trait Growing {
    /// Its size when first released, which a size of 0 stands for. This never changes.
    const FIRST_SIZE: usize;
}

/// # Safety
/// It must point to an initialised `u32`.
unsafe fn stated_size<T: Growing>(pointer: *const T, name: &str) -> Result<usize> {
    check(pointer, name)?;
    // SAFETY: it is valid, and begins with its size.
    let size = unsafe { pointer.cast::<u32>().read() } as usize;
    let is_plausible = size == 0 || (T::FIRST_SIZE..=4096).contains(&size);
    ensure!(is_plausible, InvalidArgument, "{name}->size is {size}; zero the struct, then set size to its sizeof");
    Ok(size.max(T::FIRST_SIZE))
}

/// Fields that the caller's release lacks are zero, which means their default; NULL means all defaults.
///
/// # Safety
/// It must point to as many initialised bytes as its size states, or `FIRST_SIZE` for 0. The pointers among its
/// fields are not followed here; whoever follows one needs a promise for that too.
pub unsafe fn options<T: Growing>(pointer: *const T) -> Result<T> {
    // SAFETY: zeros are a valid `T`, and only the stated size is read.
    unsafe {
        let mut options: T = std::mem::zeroed();
        if !pointer.is_null() {
            let given = std::slice::from_raw_parts(pointer.cast::<u8>(), stated_size(pointer, "options")?);
            let (known, newer) = given.split_at(given.len().min(size_of::<T>()));
            ensure!(
                newer.iter().all(|byte| *byte == 0),
                Unsupported,
                "options sets a field that this Keel is too old to know; update Keel"
            );
            std::ptr::copy_nonoverlapping(known.as_ptr(), (&raw mut options).cast(), known.len());
        }
        Ok(options)
    }
}

/// Fills as much as the caller's release knows of, and leaves the size alone.
///
/// # Safety
/// It must point to an initialised size, and to as many writable bytes as that states, or `FIRST_SIZE` for 0.
/// `describe` must hold no reference to them.
pub unsafe fn fill_info<T: Growing>(pointer: *mut T, describe: impl FnOnce() -> Result<T>) -> Result {
    const SIZE_FIELD: usize = size_of::<u32>();
    // SAFETY: no more than the stated size is written.
    unsafe {
        let size = stated_size(pointer, "info")?.min(size_of::<T>());
        let info = describe()?;
        std::ptr::copy_nonoverlapping(
            (&raw const info).cast::<u8>().add(SIZE_FIELD),
            pointer.cast::<u8>().add(SIZE_FIELD),
            size - SIZE_FIELD,
        );
    }
    Ok(())
}

/// As much of the text as fits before a closing zero.
pub fn fixed_text<const N: usize>(text: &str) -> [c_char; N] {
    let fits = (0..N).rev().find(|end| text.is_char_boundary(*end)).unwrap_or(0);
    std::array::from_fn(|at| if at < fits { text.as_bytes()[at] as c_char } else { 0 })
}
