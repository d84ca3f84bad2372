//! Asks memory for the next tile's data while arithmetic keeps the processor busy.

/// Numbers in a line of the cache.
const LINE: usize = 8;
/// The rows of arithmetic between two bursts of requests. It is a multiple of the padding.
pub(super) const ROWS: usize = 16;
/// More requests than this in a burst would only wait for one another.
const MOST_LINES: usize = 48;

/// Asks for the front of `upcoming`, which is to be shared among so many bursts, and drops it.
#[inline(always)]
pub(super) fn burst(upcoming: &mut &[f64], bursts: usize) {
    let count = upcoming.len().div_ceil(bursts).min(LINE * MOST_LINES);
    upcoming[..count].iter().step_by(LINE).for_each(request);
    *upcoming = &upcoming[count..];
}

#[inline(always)]
fn request(_number: &f64) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 processor has the instruction, and it is only a hint.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(_number).cast()) }
    }
}
