//! DLPack's structs, and who frees them.

use super::{Layout, MAX_RANK, Order};
use crate::base::DeviceName;
use crate::base::dtype::Class;
use crate::base::{DType, Result, ensure, error};
use crate::device::Address;
use crate::memory::Export;
use once_cell::sync::OnceCell;
use std::ffi::c_void;

pub const READ_ONLY: u64 = 1;

const VERSION: [u32; 2] = [1, 0];
const CPU: i32 = 1;
const CUDA: i32 = 2;
const PINNED_HOST: i32 = 3;
const CUDA_MANAGED: i32 = 13;
const TYPE_CODES: [(Class, u8); 5] =
    [(Class::Signed, 0), (Class::Unsigned, 1), (Class::Float, 2), (Class::Complex, 5), (Class::Bool, 6)];

pub type Deleter = unsafe extern "C" fn(*mut c_void);

/// `DLTensor`.
#[repr(C)]
pub struct Tensor {
    data: Address,
    device_type: i32,
    device_id: i32,
    pub rank: i32,
    type_code: u8,
    bits: u8,
    lanes: u16,
    pub shape: *const i64,
    /// In elements.
    pub strides: *const i64,
    byte_offset: u64,
}

/// `DLManagedTensor`.
#[repr(C)]
pub struct Managed {
    pub tensor: Tensor,
    context: *mut c_void,
    pub deleter: Option<Deleter>,
}

/// `DLManagedTensorVersioned`.
#[repr(C)]
pub struct Versioned {
    version: [u32; 2],
    context: *mut c_void,
    pub deleter: Option<Deleter>,
    pub flags: u64,
    pub tensor: Tensor,
}

impl Versioned {
    pub fn check_version(&self) -> Result {
        let [major, minor] = self.version;
        ensure!(
            major == VERSION[0],
            Unsupported,
            "the tensor is of DLPack {major}.{minor}, and Keel knows 1; is it a KEEL_DLPACK_LEGACY one?"
        );
        Ok(())
    }
}

impl Tensor {
    pub fn address(&self) -> Address {
        self.data.wrapping_add(self.byte_offset)
    }

    pub fn layout(&self, shape: &[i64], strides: Option<&[i64]>) -> Result<Layout> {
        let Self { type_code, bits, lanes, .. } = *self;
        let class = TYPE_CODES.iter().find(|(_, code)| *code == type_code && lanes == 1 && bits.is_multiple_of(8));
        let dtype = class.and_then(|(class, _)| DType::of(*class, usize::from(bits / 8))).ok_or_else(|| {
            error!(
                Unsupported,
                "the tensor's type (code {type_code}, {bits} bits, {lanes} lanes) is not one that Keel has; convert it first"
            )
        })?;
        let Some(strides) = strides else { return Layout::dense(dtype, shape, Order::RowMajor) };
        Layout::strided(
            dtype,
            shape,
            &strides.iter().map(|stride| stride.saturating_mul(dtype.size() as i64)).collect::<Vec<_>>(),
        )
    }

    pub fn check_device(&self, device: DeviceName) -> Result {
        let place = match self.device_type {
            CPU | PINNED_HOST => DeviceName::Cpu,
            // It belongs to no one GPU, and the host can read it too. Wrapping it checks that this device can.
            CUDA_MANAGED => device,
            CUDA => DeviceName::Cuda(self.device_id as u32),
            other => {
                return Err(error!(
                    Unsupported,
                    "the tensor is on DLPack's device type {other}; Keel takes CUDA, managed and CPU tensors"
                ));
            }
        };
        ensure!(
            place == device,
            InvalidArgument,
            "the tensor is on {place}, but the client is on {device}; move it there, or use keel_upload"
        );
        Ok(())
    }
}

/// A tensor that Keel gave out. The consumer's pointer is to the first field.
#[repr(C)]
pub struct Exported {
    header: Header,
    shape: [i64; MAX_RANK],
    strides: [i64; MAX_RANK],
    _export: Export,
}

#[repr(C)]
union Header {
    legacy: std::mem::ManuallyDrop<Managed>,
    versioned: std::mem::ManuallyDrop<Versioned>,
    unset: (),
}

impl Exported {
    /// `deleter` must pass its argument to [`free`](Self::free).
    pub fn leak(
        export: Export,
        start: Address,
        layout: &Layout,
        device: DeviceName,
        is_versioned: bool,
        deleter: Deleter,
    ) -> *mut c_void {
        let (size, flags) = (layout.dtype.size(), if export.is_read_only { READ_ONLY } else { 0 });
        let (shape, strides) = layout.for_c();
        let strides = strides.map(|stride| stride / size as i64);
        let exported = Box::leak(Box::new(Self { header: Header { unset: () }, shape, strides, _export: export }));
        let (device_type, device_id) =
            if let DeviceName::Cuda(ordinal) = device { (CUDA, ordinal as i32) } else { (CPU, 0) };
        let tensor = Tensor {
            data: if layout.is_empty() { 0 } else { start.wrapping_add_signed(layout.offset as i64) },
            device_type,
            device_id,
            rank: layout.rank() as i32,
            type_code: TYPE_CODES
                .iter()
                .find(|(class, _)| *class == layout.dtype.class())
                .expect("each class has one")
                .1,
            bits: 8 * size as u8,
            lanes: 1,
            shape: exported.shape.as_ptr(),
            strides: exported.strides.as_ptr(),
            byte_offset: 0,
        };
        let (context, deleter) = (std::ptr::null_mut(), Some(deleter));
        exported.header = match is_versioned {
            true => Header {
                versioned: std::mem::ManuallyDrop::new(Versioned { version: VERSION, context, deleter, flags, tensor }),
            },
            false => Header { legacy: std::mem::ManuallyDrop::new(Managed { tensor, context, deleter }) },
        };
        (&raw mut *exported).cast()
    }

    /// # Safety
    /// `tensor` must be NULL, or from [`leak`](Self::leak) and not yet freed.
    pub unsafe fn free(tensor: *mut c_void) {
        if !tensor.is_null() {
            // SAFETY: the caller's promise.
            drop(unsafe { Box::from_raw(tensor.cast::<Self>()) });
        }
    }
}

/// Calls a foreign tensor's deleter when dropped, but only once the import has succeeded.
#[derive(Default)]
pub struct Imported(OnceCell<(usize, Option<Deleter>)>);

impl Imported {
    /// # Safety
    /// The deleter must be the tensor's, and nobody else may call it.
    pub unsafe fn take_over(&self, tensor: *mut c_void, deleter: Option<Deleter>) {
        self.0.get_or_init(|| (tensor as usize, deleter));
    }
}

impl Drop for Imported {
    fn drop(&mut self) {
        if let Some((tensor, Some(deleter))) = self.0.take() {
            // SAFETY: promised to `take_over`.
            unsafe { deleter(tensor as *mut c_void) };
        }
    }
}
