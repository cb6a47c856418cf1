//! Loaded GPU code.

use super::context::Context;
use super::driver::{Code, Driver, Raw, call};
use crate::base::{Error, Result, error};
use crate::compile::binary::Inspect;
use crate::device::{Address, Function, FunctionLimits, Module};
use cudarc::driver::sys::{CUfunction, CUfunction_attribute::*, CUjit_option::*, CUmodule};
use std::ffi::{CStr, CString};
use std::ptr;
use std::sync::Arc;

pub struct CudaModule {
    context: Arc<Context>,
    raw: Raw<CUmodule>,
    generation: u64,
    max_shared_bytes: u32,
}

impl CudaModule {
    pub fn load(context: &Arc<Context>, code: &[u8], max_shared_bytes: u32) -> Result<Self> {
        let current = context.enter()?;
        context.unload_retired_if_quiet()?;
        let mut log = vec![0u8; 8192];
        let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(log.len() - 1)];
        let mut raw = ptr::null_mut();
        // SAFETY: the compile layer has checked that the code is whole, and the log has the stated room.
        let result = unsafe {
            (context.driver.cuModuleLoadDataEx)(&mut raw, code.as_ptr(), 2, options.as_mut_ptr(), values.as_mut_ptr())
        };
        if result.blames_the_binary() {
            return Err(refusal(
                context,
                result,
                &CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy(),
            ));
        }
        context.driver.check(result, "cuModuleLoadDataEx")?;
        Ok(Self { context: context.clone(), raw: Raw(raw), generation: current.generation, max_shared_bytes })
    }

    /// The context must be current.
    fn find_function(&self, symbol: &str) -> Result<CUfunction> {
        let mut raw = ptr::null_mut();
        // SAFETY: the module is live, and the name is a C string.
        match unsafe { (self.context.driver.cuModuleGetFunction)(&mut raw, self.raw.0, c_name(symbol)?.as_ptr()) } {
            Code::NOT_FOUND => Err(error!(InvalidArgument, "the binary has no kernel with the symbol '{symbol}'")),
            // A driver that loads lazily looks at the code only now.
            code if code.blames_the_binary() => Err(refusal(&self.context, code, "")),
            code => self.context.driver.check(code, "cuModuleGetFunction").map(|()| raw),
        }
    }
}

fn refusal(context: &Context, code: Code, log: &str) -> Error {
    let cause = context.driver.describe(code);
    error!(
        Compile,
        "the driver cannot load the kernel: {cause}. Build it for this GPU, with a toolkit no newer than the driver.\n{log}"
    )
}

fn c_name(symbol: &str) -> Result<CString> {
    CString::new(symbol).map_err(|_| error!(InvalidArgument, "the name {symbol:?} has a zero byte"))
}

impl Module for CudaModule {
    fn function(&self, symbol: &str) -> Result<Box<dyn Function>> {
        let _current = self.context.enter_for(self.generation)?;
        let (driver, raw) = (self.context.driver, self.find_function(symbol)?);
        let (mut max_threads, mut static_shared, mut architecture) = (0, 0, 0);
        // SAFETY: the function is live, and the outputs are locals.
        unsafe {
            call!(driver, cuFuncGetAttribute(&mut max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, raw))?;
            call!(driver, cuFuncGetAttribute(&mut static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, raw))?;
            call!(driver, cuFuncGetAttribute(&mut architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION, raw))?;
            // More than 48 KiB has to be asked for.
            let dynamic_shared = self.max_shared_bytes as i32 - static_shared;
            call!(driver, cuFuncSetAttribute(raw, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, dynamic_shared))?;
        }
        let limits = FunctionLimits { max_threads: max_threads as u32, static_shared_bytes: static_shared as u32 };
        Ok(Box::new(CudaFunction {
            context: self.context.clone(),
            raw: Raw(raw),
            generation: self.generation,
            limits,
            can_wait_for_previous: architecture >= 90,
        }))
    }

    fn variable(&self, symbol: &str) -> Result<(Address, usize)> {
        let _current = self.context.enter_for(self.generation)?;
        let (driver, mut address, mut bytes) = (self.context.driver, 0, 0);
        // SAFETY: the module is live, and the name is a C string.
        match unsafe { (driver.cuModuleGetGlobal_v2)(&mut address, &mut bytes, self.raw.0, c_name(symbol)?.as_ptr()) } {
            Code::NOT_FOUND => Err(error!(InvalidArgument, "the kernel has no __constant__ variable '{symbol}'")),
            code => driver.check(code, "cuModuleGetGlobal").map(|()| (address, bytes)),
        }
    }
}

impl Inspect for CudaModule {
    fn kernels(&self) -> Result<Option<Vec<String>>> {
        let driver = self.context.driver;
        let (Some(get_count), Some(enumerate), Some(get_name)) =
            (driver.cuModuleGetFunctionCount, driver.cuModuleEnumerateFunctions, driver.cuFuncGetName)
        else {
            return Ok(None);
        };
        let _current = self.context.enter_for(self.generation)?;
        // SAFETY: the module is live, the list has the room that the driver asked for, and a name is a C string.
        unsafe {
            let mut count = 0;
            driver.check(get_count(&mut count, self.raw.0), "cuModuleGetFunctionCount")?;
            let mut functions = vec![ptr::null_mut(); count as usize];
            if count > 0 {
                driver.check(enumerate(functions.as_mut_ptr(), count, self.raw.0), "cuModuleEnumerateFunctions")?;
            }
            let name_of = |function| {
                let mut name = ptr::null();
                driver.check(get_name(&mut name, function), "cuFuncGetName")?;
                Ok(CStr::from_ptr(name).to_string_lossy().into_owned())
            };
            functions.into_iter().map(name_of).collect::<Result<_>>().map(Some)
        }
    }

    fn parameters(&self, symbol: &str) -> Result<Option<Vec<(usize, usize)>>> {
        let Some(get_info) = self.context.driver.cuFuncGetParamInfo else { return Ok(None) };
        let _current = self.context.enter_for(self.generation)?;
        let (function, mut parameters) = (self.find_function(symbol)?, Vec::new());
        loop {
            let (mut offset, mut size) = (0, 0);
            // SAFETY: the function is live, and the outputs are locals.
            match unsafe { get_info(function, parameters.len(), &mut offset, &mut size) } {
                // That is how the driver says that the index is past the end.
                Code::INVALID_VALUE => return Ok(Some(parameters)),
                code => self.context.driver.check(code, "cuFuncGetParamInfo")?,
            }
            parameters.push((offset, size));
        }
    }
}

impl Drop for CudaModule {
    fn drop(&mut self) {
        let module = self.raw;
        // SAFETY: it is called in the module's generation, when every launch has finished.
        let unload = move |driver: &Driver| unsafe { call!(driver, cuModuleUnload({ module }.0)) };
        self.context.retire(self.generation, Box::new(unload));
    }
}

pub struct CudaFunction {
    context: Arc<Context>,
    pub raw: Raw<CUfunction>,
    generation: u64,
    limits: FunctionLimits,
    /// Whether it was compiled for a GPU that has the instruction for that.
    pub can_wait_for_previous: bool,
}

impl Function for CudaFunction {
    fn limits(&self) -> FunctionLimits {
        self.limits
    }

    fn resident_blocks(&self, threads: u32, shared_bytes: u32) -> Result<u32> {
        let _current = self.context.enter_for(self.generation)?;
        let (driver, mut blocks) = (self.context.driver, 0);
        // SAFETY: the function is live, and the output is a local.
        unsafe {
            call!(
                driver,
                cuOccupancyMaxActiveBlocksPerMultiprocessor(
                    &mut blocks,
                    self.raw.0,
                    threads as i32,
                    shared_bytes as usize
                )
            )
        }?;
        Ok(blocks as u32)
    }
}
