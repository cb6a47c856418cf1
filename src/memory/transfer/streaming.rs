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
    /// The processor's prefetcher stops at the end of a page, so several pages are read side by side.
    const PAGES: usize = 4;
    const PREFETCH_DISTANCE: usize = 4 * LINE;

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
                copy_lines(from.add(head), to.add(head), body);
            }
            copy_nonoverlapping(from.add(head + body), to.add(head + body), bytes - head - body);
        }
    }

    /// # Safety
    /// As for [`copy`], with `to` and `bytes` multiples of a line.
    #[target_feature(enable = "avx2")]
    unsafe fn copy_lines(from: *const u8, to: *mut u8, bytes: usize) {
        // SAFETY: every line is within the range, and a prefetch may name any address.
        let copy_line = |at: usize| unsafe {
            // Non-temporal, because the device is slow to overwrite lines of the ring that a core still caches.
            _mm_prefetch::<_MM_HINT_NTA>(from.wrapping_add(at + PREFETCH_DISTANCE).cast());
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
