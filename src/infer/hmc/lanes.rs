//! The sampler's vectors, and the fused passes over momenta that decide a U-turn.
//!
//! A vector is padded with zeros to whole groups of four lanes, so loops have no remainder, which
//! matters in ten dimensions. Every instruction set does the same sums in the same order.

use fearless_simd::{Simd, SimdFrom, f64x4};

pub(super) const WIDTH: usize = 4;

/// Aligned, so that no load straddles two cache lines.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
pub(super) struct Lanes(pub [f64; WIDTH]);

impl<S: Simd> From<f64x4<S>> for Lanes {
    #[inline(always)]
    fn from(register: f64x4<S>) -> Self {
        Self(register.into())
    }
}

pub(super) type Vector = Box<[Lanes]>;

pub(super) fn zeros(dimension: usize) -> Vector {
    vec![Lanes::default(); dimension.div_ceil(WIDTH)].into_boxed_slice()
}

pub(super) fn padded(values: &[f64]) -> Vector {
    let mut vector = zeros(values.len());
    values_mut(&mut vector, values.len()).copy_from_slice(values);
    vector
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, lanes: Lanes) -> f64x4<S> {
    f64x4::simd_from(simd, lanes.0)
}

/// The first `dimension` values, which leaves out the padding.
#[inline(always)]
pub(super) fn values(vector: &[Lanes], dimension: usize) -> &[f64] {
    &bytemuck::cast_slice(vector)[..dimension]
}

#[inline(always)]
pub(super) fn values_mut(vector: &mut [Lanes], dimension: usize) -> &mut [f64] {
    &mut bytemuck::cast_slice_mut(vector)[..dimension]
}

#[inline(always)]
pub(super) fn total<S: Simd>(lanes: f64x4<S>) -> f64 {
    (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])
}

/// Joins two neighbouring points: sets `sum` to their momenta's sum, and says whether both still
/// move along it.
#[inline(always)]
pub(super) fn join_points<S: Simd>(
    simd: S,
    sum: &mut [Lanes],
    first: &[Lanes],
    last: &[Lanes],
) -> bool {
    let mut dots = [load(simd, Lanes::default()); 2];
    for ((sum, &first), &last) in sum.iter_mut().zip(first).zip(last) {
        let (first, last) = (load(simd, first), load(simd, last));
        let whole = first + last;
        *sum = whole.into();
        dots[0] += whole * first;
        dots[1] += whole * last;
    }
    all_positive(&dots)
}

/// Joins two neighbouring spans, given the momenta at the first and last point of each: adds
/// `right_sum` to `left_sum`, and says whether there is no U-turn.
///
/// A span has none if the momenta at both its ends have a positive product with its summed
/// momentum. Three spans are tested: the whole, and each half with the other's nearest point.
#[inline(always)]
pub(super) fn join_spans<S: Simd>(
    simd: S,
    left_sum: &mut [Lanes],
    right_sum: &[Lanes],
    ends: [&[Lanes]; 4],
) -> bool {
    let mut dots = [load(simd, Lanes::default()); 6];
    for (group, (left_sum, &right_sum)) in left_sum.iter_mut().zip(right_sum).enumerate() {
        let (left, right) = (load(simd, *left_sum), load(simd, right_sum));
        let (left_first, left_last) = (load(simd, ends[0][group]), load(simd, ends[1][group]));
        let (right_first, right_last) = (load(simd, ends[2][group]), load(simd, ends[3][group]));
        let (whole, left_extended, right_extended) =
            (left + right, left + right_first, right + left_last);
        *left_sum = whole.into();
        dots[0] += whole * left_first;
        dots[1] += whole * right_last;
        dots[2] += left_extended * left_first;
        dots[3] += left_extended * right_first;
        dots[4] += right_extended * left_last;
        dots[5] += right_extended * right_last;
    }
    all_positive(&dots)
}

#[inline(always)]
fn all_positive<S: Simd>(dots: &[f64x4<S>]) -> bool {
    let mut positive = true;
    for &dot in dots {
        positive &= total(dot) > 0.0;
    }
    positive
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    /// Joins two spans of two points each, with the given momenta in one dimension.
    fn no_u_turn(momenta: [f64; 4]) -> bool {
        let [a, b, c, d] = momenta.map(|momentum| [Lanes([momentum, 0.0, 0.0, 0.0])]);
        let mut left_sum = [Lanes([momenta[0] + momenta[1], 0.0, 0.0, 0.0])];
        let right_sum = [Lanes([momenta[2] + momenta[3], 0.0, 0.0, 0.0])];
        let ends: [&[Lanes]; 4] = [&a, &b, &c, &d];
        let verdict =
            dispatch!(Level::new(), simd => join_spans(simd, &mut left_sum, &right_sum, ends));
        assert_eq!(left_sum[0].0[0], momenta.iter().sum::<f64>());
        verdict
    }

    #[test]
    fn a_turn_is_seen_at_the_ends_and_across_the_seam() {
        assert!(no_u_turn([1.0, 2.0, 2.0, 1.0]));
        assert!(!no_u_turn([-1.0, 2.0, 2.0, 1.0]));
        assert!(!no_u_turn([1.0, 2.0, 2.0, -1.0]));
        assert!(!no_u_turn([2.0, 2.0, -1.0, 2.0]));
        assert!(!no_u_turn([2.0, -1.0, 2.0, 2.0]));
    }
}
