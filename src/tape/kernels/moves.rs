//! Gathers, and the scatters that reverse them.

use fearless_simd::{Simd, SimdBase};

use super::{Memory, add_to, first_lanes, load, store};
use crate::math::{Lanes, Wide};
use crate::tape::{Run, Slot, Space};

/// Whole vectors are stored, since a vector load of several recent scalar stores would stall.
#[inline(always)]
pub(super) unsafe fn gather<S: Simd>(simd: S, memory: &Memory, out: Slot, sources: &[Slot]) {
    let (values, mut to) = (memory.value(0), memory.value(out));
    let mut whole = sources.chunks_exact(Wide::<S>::WIDTH);
    for sources in &mut whole {
        store(
            Wide::<S>(S::f64s::from_fn(
                simd,
                #[inline(always)]
                |lane| *values.add(sources[lane] as usize),
            )),
            to,
        );
        to = to.add(Wide::<S>::WIDTH);
    }
    if let rest @ &[.., last] = whole.remainder() {
        let source = |lane: usize| *rest.get(lane).unwrap_or(&last) as usize;
        store(
            Wide::<S>(S::f64s::from_fn(
                simd,
                #[inline(always)]
                |lane| *values.add(source(lane)),
            )),
            to,
        );
    }
}

/// Sorted indexes repeat, and each addition to a slot waits for the one before, so this walks
/// four distant stretches at once.
#[inline(always)]
pub(super) unsafe fn reverse_gather(memory: &Memory, out: Slot, sources: &[Slot]) {
    let (adjoints, from) = (memory.adjoint(0), memory.adjoint(out));
    let scatter = |i: usize| *adjoints.add(*sources.get_unchecked(i) as usize) += *from.add(i);
    let stretch = sources.len() / 4;
    for i in 0..stretch {
        scatter(i);
        scatter(i + stretch);
        scatter(i + 2 * stretch);
        scatter(i + 3 * stretch);
    }
    (4 * stretch..sources.len()).for_each(scatter);
}

#[inline(always)]
pub(super) unsafe fn copy<L: Lanes>(lanes: L, memory: &Memory, out: Slot, runs: &[Run]) {
    let memory = *memory;
    let mut to = memory.value(out);
    for &Run { source, len } in runs {
        let mut row = 0;
        while row < len as usize {
            store(memory.rows(lanes, Space::Values, source, row), to.add(row));
            row += L::WIDTH;
        }
        to = to.add(len as usize);
    }
}

#[inline(always)]
pub(super) unsafe fn reverse_copy<L: Lanes>(lanes: L, memory: &Memory, out: Slot, runs: &[Run]) {
    let (memory, zero) = (*memory, lanes.splat(0.0));
    let mut from = memory.adjoint(out);
    for &Run { source, len } in runs {
        let (to, len) = (memory.adjoint(source.slot), len as usize);
        let whole = len - len % L::WIDTH;
        let mut rest = first_lanes(len - whole, load(lanes, from.add(whole)), zero);
        if source.each {
            for row in (0..whole).step_by(L::WIDTH) {
                add_to(load(lanes, from.add(row)), to.add(row));
            }
            add_to(rest, to.add(whole));
        } else {
            for row in (0..whole).step_by(L::WIDTH) {
                rest = rest + load(lanes, from.add(row));
            }
            *to += rest.total();
        }
        from = from.add(len);
    }
}
