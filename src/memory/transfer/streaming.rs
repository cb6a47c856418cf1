//! A copy whose stores bypass the cache. An ordinary store first reads the line that it is about to replace,
//! which wastes a third of the memory traffic of a large copy.

#[cfg(target_arch = "x86_64")]
pub use x86::{copy, fence};

#[cfg(not(target_arch = "x86_64"))]
pub use {portable::fence, std::ptr::copy_nonoverlapping as copy};

#[cfg(not(target_arch = "x86_64"))]
mod portable {
    pub fn fence() {}
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::ptr::copy_nonoverlapping;

    const LINE: usize = 64;
    const PAGE: usize = 4096;
    pub static MODE: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);

    /// Other threads and the device may not see the bytes until [`fence`].
    ///
    /// # Safety
    /// As for [`copy_nonoverlapping`].
    pub unsafe fn copy(from: *const u8, to: *mut u8, bytes: usize) {
        let head = if is_x86_feature_detected!("avx2") { to.align_offset(LINE).min(bytes) } else { bytes };
        let body = (bytes - head) / LINE * LINE;
        // SAFETY: the three parts make up the caller's range, and there is a body only with AVX2.
        unsafe {
            copy_nonoverlapping(from, to, head);
            if body > 0 {
                let (f, t) = (from.add(head), to.add(head));
                match MODE.load(std::sync::atomic::Ordering::Relaxed) {
                    0 => copy_lines::<1, 2048>(f, t, body),
                    1 => copy_lines::<4, 256>(f, t, body),
                    2 => copy_lines::<4, { 4 * PAGE }>(f, t, body),
                    3 => copy_lines::<8, 256>(f, t, body),
                    4 => copy_lines::<1, 8192>(f, t, body),
                    _ => copy_nonoverlapping(f, t, body),
                }
            }
            copy_nonoverlapping(from.add(head + body), to.add(head + body), bytes - head - body);
        }
    }

    /// # Safety
    /// As for [`copy`], with `to` and `bytes` multiples of a line.
    #[target_feature(enable = "avx2")]
    unsafe fn copy_lines<const PAGES: usize, const AHEAD: usize>(from: *const u8, to: *mut u8, bytes: usize) {
        // SAFETY: every line is within the range, and a prefetch may name any address.
        let copy_line = |at: usize| unsafe {
            _mm_prefetch::<_MM_HINT_T1>(from.wrapping_add(at + AHEAD).cast());
            let halves = [0, 32].map(|half| _mm256_loadu_si256(from.add(at + half).cast()));
            _mm256_stream_si256(to.add(at).cast(), halves[0]);
            _mm256_stream_si256(to.add(at + 32).cast(), halves[1]);
        };
        let grouped = bytes - bytes % (PAGES * PAGE);
        for group in (0..grouped).step_by(PAGES * PAGE) {
            for line in (0..PAGE).step_by(LINE) {
                (0..PAGES).for_each(|page| copy_line(group + page * PAGE + line));
            }
        }
        (grouped..bytes).step_by(LINE).for_each(copy_line);
    }

    pub fn fence() {
        // SAFETY: every x86-64 processor has SSE.
        unsafe { _mm_sfence() }
    }
}
pub use x86::MODE;
