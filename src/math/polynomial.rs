//! Polynomials by Estrin's scheme, whose chain of dependent operations is logarithmic in the degree.

use super::Lanes;

/// `c[0] + c[1] x + c[2] x² + …`, for one to sixteen coefficients.
#[inline(always)]
pub fn polynomial<L: Lanes, const N: usize>(x: L, c: &[f64; N]) -> L {
    const { assert!(1 <= N && N <= 16) };
    let square = x * x;
    let fourth = square * square;
    macro_rules! join {
        ($low:expr, $power:expr, $start:expr, $high:expr) => {
            if const { $start < N } { $high.mul_add($power, $low) } else { $low }
        };
    }
    macro_rules! two {
        ($at:expr) => {
            join!(coefficient(x, c, $at), x, $at + 1, coefficient(x, c, $at + 1))
        };
    }
    macro_rules! four {
        ($at:expr) => {
            join!(two!($at), square, $at + 2, two!($at + 2))
        };
    }
    let low = join!(four!(0), fourth, 4, four!(4));
    join!(low, fourth * fourth, 8, join!(four!(8), fourth, 12, four!(12)))
}

/// The ratio of two polynomials.
#[inline(always)]
pub fn rational<L: Lanes, const N: usize, const M: usize>(x: L, c: &([f64; N], [f64; M])) -> L {
    polynomial(x, &c.0) / polynomial(x, &c.1)
}

#[inline(always)]
fn coefficient<L: Lanes>(x: L, c: &[f64], index: usize) -> L {
    x.splat(c[index])
}
