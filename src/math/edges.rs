//! Edge cases in a vector kernel: its formula serves ordinary arguments, and a scalar function,
//! run out of line, mends the lanes that hold any other.

use super::Lanes;

/// Replaces the lanes of `result` outside `ordinary` with a scalar function of `x`.
#[inline(always)]
pub fn mend<L: Lanes>(
    ordinary: L::Mask,
    result: (L, L),
    x: L,
    scalar: fn(f64) -> (f64, f64),
) -> (L, L) {
    if L::all(ordinary) {
        return result;
    }
    let mended = x.rarely(
        #[inline(always)]
        move || x.map(scalar),
    );
    (L::select(ordinary, result.0, mended.0), L::select(ordinary, result.1, mended.1))
}

/// Replaces the lanes of `result` outside `ordinary` with a scalar function of `a` and `b`.
#[inline(always)]
pub fn mend_binary<L: Lanes>(
    ordinary: L::Mask,
    result: [L; 3],
    a: L,
    b: L,
    scalar: fn(f64, f64) -> [f64; 3],
) -> [L; 3] {
    if L::all(ordinary) {
        return result;
    }
    let mended = a.rarely(
        #[inline(always)]
        move || a.zip(b, scalar),
    );
    select_each(ordinary, result, mended)
}

/// [`Lanes::select`] on a value and its two partials.
#[inline(always)]
pub fn select_each<L: Lanes>(mask: L::Mask, a: [L; 3], b: [L; 3]) -> [L; 3] {
    [L::select(mask, a[0], b[0]), L::select(mask, a[1], b[1]), L::select(mask, a[2], b[2])]
}
