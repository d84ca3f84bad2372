//! The sampler's vectors, and the fused passes over momenta that decide a U-turn.
//!
//! A vector is padded with zeros to whole groups of lanes. Loops then have no remainder, which
//! matters in ten dimensions, and sums have one accumulator per lane, so they vectorise.

pub(super) const WIDTH: usize = 4;

pub(super) type Lanes = [f64; WIDTH];

pub(super) type Vector = Box<[Lanes]>;

pub(super) fn zeros(dimension: usize) -> Vector {
    vec![[0.0; WIDTH]; dimension.div_ceil(WIDTH)].into_boxed_slice()
}

#[inline]
pub(super) fn total(lanes: Lanes) -> f64 {
    (lanes[0] + lanes[2]) + (lanes[1] + lanes[3])
}

/// Joins two neighbouring points: sets `sum` to their momenta's sum, and says whether both still
/// move along it.
#[inline]
pub(super) fn join_points(sum: &mut [Lanes], first: &[Lanes], last: &[Lanes]) -> bool {
    let mut dots = [[0.0; WIDTH]; 2];
    for ((sum, first), last) in sum.iter_mut().zip(first).zip(last) {
        for lane in 0..WIDTH {
            sum[lane] = first[lane] + last[lane];
            dots[0][lane] += first[lane] * sum[lane];
            dots[1][lane] += last[lane] * sum[lane];
        }
    }
    dots.into_iter().all(|dot| total(dot) > 0.0)
}

/// Joins two neighbouring spans, given the momenta at the first and last point of each: adds
/// `right_sum` to `left_sum`, and says whether there is no U-turn.
///
/// A span has none if the momenta at both its ends have a positive product with its summed
/// momentum. Three spans are tested: the whole, and each half with the other's nearest point.
#[inline]
pub(super) fn join_spans(left_sum: &mut [Lanes], right_sum: &[Lanes], ends: [&[Lanes]; 4]) -> bool {
    let length = left_sum.len();
    let right_sum = &right_sum[..length];
    let [left_first, left_last, right_first, right_last] = ends.map(|end| &end[..length]);
    let mut dots = [[0.0; WIDTH]; 6];
    for group in 0..length {
        for lane in 0..WIDTH {
            let (left, right) = (left_sum[group][lane], right_sum[group][lane]);
            let whole = left + right;
            let left_extended = left + right_first[group][lane];
            let right_extended = right + left_last[group][lane];
            left_sum[group][lane] = whole;
            dots[0][lane] += whole * left_first[group][lane];
            dots[1][lane] += whole * right_last[group][lane];
            dots[2][lane] += left_extended * left_first[group][lane];
            dots[3][lane] += left_extended * right_first[group][lane];
            dots[4][lane] += right_extended * left_last[group][lane];
            dots[5][lane] += right_extended * right_last[group][lane];
        }
    }
    dots.into_iter().all(|dot| total(dot) > 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Joins two spans of two points each, with the given momenta in one dimension.
    fn no_u_turn(momenta: [f64; 4]) -> bool {
        let [a, b, c, d] = momenta.map(|momentum| [[momentum, 0.0, 0.0, 0.0]]);
        let mut left_sum = [[momenta[0] + momenta[1], 0.0, 0.0, 0.0]];
        let right_sum = [[momenta[2] + momenta[3], 0.0, 0.0, 0.0]];
        let verdict = join_spans(&mut left_sum, &right_sum, [&a, &b, &c, &d]);
        assert_eq!(left_sum[0][0], momenta.iter().sum::<f64>());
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
