//! The state that a caller leaves in the processor's vector registers.

/// .NET 8 calls native code with the AVX registers' upper halves in use. On Intel's cores that slows the SSE code here and
/// in the driver.
#[inline]
pub fn clear_upper_halves() {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx") {
        // The intrinsic cannot be inlined into code without AVX.
        // SAFETY: the processor has AVX, and the vector registers are among the clobbers.
        unsafe { std::arch::asm!("vzeroupper", clobber_abi("C"), options(nomem, nostack, preserves_flags)) }
    }
}
