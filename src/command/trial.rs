//! The small kernel of `keel info`, run through the C ABI as a user's would be.

use crate::base::{Result, ensure, error, settings};
use crate::ffi::status::{KEEL_ERROR_NO_COMPILER, KEEL_OK, keel_client, keel_last_error, keel_status};
use crate::ffi::{arg, array, client, device, kernel, launch, transfer};
use std::ffi::CStr;
use std::ptr::null;

const COUNT: usize = 64;
const SOURCE: &CStr = c"__global__ void square(unsigned *x) { x[threadIdx.x] *= x[threadIdx.x]; }";
/// The same, for a machine that has only the driver.
const PTX: &str = ".version 6.0 .target sm_50 .address_size 64
.visible .entry square(.param .u64 x) {
    .reg .u32 %value; .reg .u64 %start, %element;
    ld.param.u64 %start, [x];
    mov.u32 %value, %tid.x;
    mad.wide.u32 %element, %value, 4, %start;
    ld.u32 %value, [%element];
    mul.lo.u32 %value, %value, %value;
    st.u32 [%element], %value;
    ret;
}";

pub fn run() -> Result<String> {
    // The compiler is on trial too.
    [("cache_dir", "off"), ("bundle", ""), ("kernel_list", ""), ("warnings_off", "all")]
        .into_iter()
        .try_for_each(|(name, value)| settings::set(name, Some(value)))?;
    let mut gpu = 0;
    // SAFETY: the output is a local.
    check(unsafe { client::keel_open(null(), &mut gpu) })?;
    let outcome = square_on(gpu);
    check(client::keel_close(gpu)).and(outcome)
}

fn square_on(gpu: keel_client) -> Result<String> {
    let mut values: [u32; COUNT] = std::array::from_fn(|index| index as u32);
    // SAFETY: every pointer is to a local or a literal of the stated size, and zeros are a valid keel_device_info.
    let (id, how) = unsafe {
        let mut about =
            device::keel_device_info { size: size_of::<device::keel_device_info>() as u32, ..std::mem::zeroed() };
        check(device::keel_client_device(gpu, &mut about))?;
        let mut square = 0;
        let how = match kernel::keel_kernel_compile(gpu, SOURCE.as_ptr(), null(), null(), &mut square) {
            KEEL_ERROR_NO_COMPILER if about.capabilities & device::KEEL_CAN_LOAD_BINARIES != 0 => {
                let (code, prototype) = (PTX.as_ptr().cast(), c"unsigned *x".as_ptr());
                check(kernel::keel_kernel_load(gpu, code, PTX.len(), null(), prototype, &mut square))?;
                "loaded from PTX, for lack of NVRTC,"
            }
            status => check(status).map(|()| "compiled from source")?,
        };
        let host = transfer::keel_host(values.as_mut_ptr().cast(), array::KEEL_U32, 1, &(COUNT as i64));
        let grid = launch::keel_grid_cover(COUNT as i64, 1, 1);
        let grid = launch::keel_grid { block: [COUNT as _, 1, 1], ..grid };
        check(launch::keel_launch(gpu, square, &grid, &arg::keel_arg_host(&host), 1))?;
        (CStr::from_ptr(about.id.as_ptr()).to_string_lossy().into_owned(), how)
    };
    ensure!(
        values.iter().zip(0..).all(|(value, index)| *value == index * index),
        Driver,
        "a kernel {how} gave a wrong result on {id}; check the GPU and its driver with nvidia-smi"
    );
    Ok(format!("a kernel {how} gave the right result on {id}"))
}

fn check(status: keel_status) -> Result {
    // SAFETY: the last error is a C string until this thread's next call.
    let message = || unsafe { CStr::from_ptr(keel_last_error()) }.to_string_lossy();
    if status == KEEL_OK { Ok(()) } else { Err(error!(Driver, "{}", message())) }
}
