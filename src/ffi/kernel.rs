use super::array::keel_dtype;
use super::convert::{self, Growing, Output, fill_info, fixed_text, list, optional_text, text, texts};
use super::guard::{Lent, find_client, guard, lend, on_client};
use super::status::*;
use crate::base::{DType, Result, error};
use crate::compile::binary::Binary;
use crate::compile::signature::Kind;
use crate::compile::{Source, finding};
use crate::kernel::Kernel;
use crate::runtime::{self, Object};
use std::ffi::{c_char, c_void};
use std::sync::Arc;

/// Each list ends with NULL, and may itself be NULL.
#[repr(C)]
pub struct keel_compile_options {
    pub size: u32,
    /// Folders to search for #include files.
    pub include_paths: *const *const c_char,
    /// "NAME" or "NAME=VALUE".
    pub defines: *const *const c_char,
    /// NVRTC's options, such as "--use_fast_math". The cpu device heeds only -std, -D and -I.
    pub flags: *const *const c_char,
}

// SAFETY: it begins with its size, and zeros are its defaults.
unsafe impl Growing for keel_compile_options {
    const FIRST_SIZE: usize = 32;
}

#[repr(C)]
pub struct keel_kernel_info {
    pub size: u32,
    pub parameter_count: i32,
    pub max_threads_per_block: u32,
    pub static_shared_bytes: u32,
    /// The kernel's name, truncated if it does not fit.
    pub name: [c_char; 256],
}

// SAFETY: it begins with its size, and holds only integers.
unsafe impl Growing for keel_kernel_info {
    const FIRST_SIZE: usize = 272;
}

/// In keel_parameter_info.flags: it is a pointer, and the other fields describe what it points to.
pub const KEEL_PARAMETER_POINTER: u32 = 1;
/// In keel_parameter_info.flags: it points to const.
pub const KEEL_PARAMETER_CONST: u32 = 2;

#[repr(C)]
pub struct keel_parameter_info {
    pub size: u32,
    pub flags: u32,
    /// KEEL_F32 for float and for float4; 0 for a struct or void.
    pub dtype: keel_dtype,
    /// 4 for float4; 1 for anything but a vector.
    pub lanes: u32,
    /// Its sizeof; 0 for void.
    pub bytes: u32,
    /// Empty when it is not known.
    pub name: [c_char; 108],
}

// SAFETY: it begins with its size, and holds only integers.
unsafe impl Growing for keel_parameter_info {
    const FIRST_SIZE: usize = 128;
}

/// # Safety
/// The pointers must be NULL or valid.
unsafe fn compile(
    client: keel_client,
    mut source: Source,
    name: *const c_char,
    options: *const keel_compile_options,
    kernel: *mut keel_kernel,
) -> Result {
    // SAFETY: the caller's promise.
    let (kernel, name) = unsafe {
        let options = convert::options(options)?;
        source.include_paths.extend(texts(options.include_paths, "an include path")?.into_iter().map(Into::into));
        texts(options.defines, "a define")?.into_iter().try_for_each(|define| source.add_define(define))?;
        texts(options.flags, "a flag")?.into_iter().try_for_each(|flag| source.add_flag(flag))?;
        (Output::new(kernel, "kernel")?, optional_text(name, "name")?)
    };
    let owner = find_client(client)?;
    let compiled = Kernel::compile(&*owner.context()?, &owner.warnings, &source, name)?;
    kernel.set(runtime::insert(client, Object::Kernel(Arc::new(compiled)))?)
}

/// # Safety
/// The pointers must be NULL or valid.
unsafe fn load(
    client: keel_client,
    binary: Binary,
    name: *const c_char,
    prototype: *const c_char,
    kernel: *mut keel_kernel,
) -> Result {
    // SAFETY: the caller's promise.
    let (kernel, name, prototype) = unsafe {
        (Output::new(kernel, "kernel")?, optional_text(name, "name")?, optional_text(prototype, "prototype")?)
    };
    let owner = find_client(client)?;
    let loaded = Kernel::load(&*owner.context()?, &owner.warnings, binary, name, prototype)?;
    kernel.set(runtime::insert(client, Object::Kernel(Arc::new(loaded)))?)
}

/// Compiles CUDA C text for the client's device, or takes it from the cache. `name` is as in C++ ("scale",
/// "filters::blur<float, 3>") or its mangled symbol; NULL means the source's only kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_kernel_compile(
    client: keel_client,
    source: *const c_char,
    name: *const c_char,
    options: *const keel_compile_options,
    kernel: *mut keel_kernel,
) -> keel_status {
    // SAFETY: the caller's pointers are valid.
    guard(|| unsafe { compile(client, Source::from_text(text(source, "source")?)?, name, options, kernel) })
}

/// Like keel_kernel_compile, for a .cu file. Its folder is searched first for its includes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_kernel_compile_file(
    client: keel_client,
    path: *const c_char,
    name: *const c_char,
    options: *const keel_compile_options,
    kernel: *mut keel_kernel,
) -> keel_status {
    // SAFETY: the caller's pointers are valid.
    guard(|| unsafe { compile(client, Source::from_file(convert::path(path)?)?, name, options, kernel) })
}

/// Loads PTX, a cubin or a fatbin, with no need for NVRTC. `name` is a C++ name, a symbol, or NULL for the only
/// kernel. `prototype` gives the parameters ("const float *in, float *out, int n"), and is checked against the
/// binary; it may be NULL for a kernel that is not extern "C", whose symbol spells them out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_kernel_load(
    client: keel_client,
    code: *const c_void,
    bytes: usize,
    name: *const c_char,
    prototype: *const c_char,
    kernel: *mut keel_kernel,
) -> keel_status {
    // SAFETY: the caller's pointers are valid.
    guard(|| unsafe { load(client, Binary::new(list(code.cast(), bytes, "code")?)?, name, prototype, kernel) })
}

/// Like keel_kernel_load, for a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_kernel_load_file(
    client: keel_client,
    path: *const c_char,
    name: *const c_char,
    prototype: *const c_char,
    kernel: *mut keel_kernel,
) -> keel_status {
    // SAFETY: the caller's pointers are valid.
    guard(|| unsafe { load(client, Binary::from_file(convert::path(path)?)?, name, prototype, kernel) })
}

/// Finds the one kernel in PTX or a cubin whose symbol has `part` in it, as MATLAB's CUDAKernel does. An exact name is
/// preferred to a longer one that contains it, and NULL means the only kernel. The symbol is valid until this thread
/// asks again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_kernel_find_symbol(
    code: *const c_void,
    bytes: usize,
    part: *const c_char,
    symbol: *mut *const c_char,
) -> keel_status {
    thread_local!(static SYMBOL: Lent = Lent::default());
    // SAFETY: the caller's pointers are valid.
    guard(|| unsafe {
        let (symbol, binary) = (Output::new(symbol, "symbol")?, Binary::new(list(code.cast(), bytes, "code")?)?);
        let found = finding::symbol_with(optional_text(part, "part")?.unwrap_or_default(), binary.kernels()?)?;
        symbol.set(lend(&SYMBOL, Some(found)).unwrap_or_default())
    })
}

/// Reads the prototype that keel_kernel_load needs from the kernel's .cu file, without compiling it. It is valid until this
/// thread asks again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_kernel_find_prototype(
    path: *const c_char,
    name: *const c_char,
    prototype: *mut *const c_char,
) -> keel_status {
    thread_local!(static PROTOTYPE: Lent = Lent::default());
    // SAFETY: the caller's pointers are valid.
    guard(|| unsafe {
        let prototype = Output::new(prototype, "prototype")?;
        let found = finding::prototype_in(convert::path(path)?, text(name, "name")?)?;
        prototype.set(lend(&PROTOTYPE, Some(&found)).unwrap_or_default())
    })
}

/// Gives a kernel's name and limits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_kernel_describe(kernel: keel_kernel, info: *mut keel_kernel_info) -> keel_status {
    let describe = || {
        let kernel: Arc<Kernel> = runtime::resolve(kernel, "kernel")?;
        let limits = kernel.limits()?;
        Ok(keel_kernel_info {
            size: 0,
            parameter_count: kernel.image().signature.parameters.len() as i32,
            max_threads_per_block: limits.max_threads,
            static_shared_bytes: limits.static_shared_bytes,
            name: fixed_text(&kernel.image().name),
        })
    };
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { fill_info(info, describe) })
}

/// Describes one of a kernel's parameters, counted from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_kernel_parameter(
    kernel: keel_kernel,
    index: i32,
    info: *mut keel_parameter_info,
) -> keel_status {
    let describe = || {
        let kernel: Arc<Kernel> = runtime::resolve(kernel, "kernel")?;
        let parameters = &kernel.image().signature.parameters;
        let parameter = parameters.get(index as usize);
        let parameter = parameter.ok_or_else(|| {
            error!(
                InvalidArgument,
                "index is {index}, but the kernel has {} parameters, counted from 0",
                parameters.len()
            )
        })?;
        let flag = |is_set, bit| if is_set { bit } else { 0 };
        Ok(keel_parameter_info {
            size: 0,
            flags: flag(parameter.is_pointer, KEEL_PARAMETER_POINTER) | flag(parameter.is_const, KEEL_PARAMETER_CONST),
            dtype: match parameter.element.kind {
                Kind::Number(dtype) => dtype as keel_dtype,
                Kind::Char => DType::I8 as keel_dtype,
                Kind::Void | Kind::Struct => 0,
            },
            lanes: parameter.element.lanes.into(),
            bytes: parameter.element.size,
            name: fixed_text(parameter.name.as_deref().unwrap_or("")),
        })
    };
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { fill_info(info, describe) })
}

/// Writes `bytes` bytes at byte `offset` of a __constant__ or __device__ variable, for later launches of this
/// kernel. Each compiled or loaded kernel has variables of its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_kernel_set_constant(
    client: keel_client,
    kernel: keel_kernel,
    name: *const c_char,
    offset: usize,
    data: *const c_void,
    bytes: usize,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (name, data) = unsafe { (text(name, "name")?, list(data.cast(), bytes, "data")?) };
        on_client(client, |call| {
            runtime::resolve::<Arc<Kernel>>(kernel, "kernel")?.set_constant(call, name, offset, data)
        })
    })
}
