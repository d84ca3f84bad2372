//! Asks memory for the next tile's data while arithmetic keeps the processor busy.

/// Numbers in a line of the cache.
const LINE: usize = 8;
/// More requests than this for each vector of rows would only wait for one another.
const MOST_LINES_A_STEP: usize = 12;

/// Data to be asked for over the steps of one loop.
#[derive(Clone, Copy, Default)]
pub(super) struct Prefetch<'a> {
    data: &'a [f64],
    each_step: usize,
}

impl<'a> Prefetch<'a> {
    /// Takes from the front of `upcoming` as much as so many steps can ask for.
    #[inline(always)]
    pub fn share(upcoming: &mut &'a [f64], steps: usize) -> Self {
        if upcoming.is_empty() {
            return Self::default();
        }
        let each_step = LINE * upcoming.len().div_ceil(LINE * steps.max(1)).min(MOST_LINES_A_STEP);
        let data;
        (data, *upcoming) = upcoming.split_at(upcoming.len().min(each_step * steps));
        Self { data, each_step }
    }

    #[inline(always)]
    pub fn step(&mut self) {
        if !self.data.is_empty() {
            let now;
            (now, self.data) = self.data.split_at(self.each_step.min(self.data.len()));
            now.iter().step_by(LINE).for_each(request);
        }
    }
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
