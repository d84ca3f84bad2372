//! Four numbers that are always worked on together, which the compiler keeps in vector registers.

use std::ops::{Add, AddAssign, Div, Mul, Sub};

use bytemuck::{Pod, Zeroable};

pub(super) const LANES: usize = 4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Quad(pub [f64; LANES]);

impl Quad {
    pub const ZERO: Quad = Quad([0.0; LANES]);
    /// A one in each lane in turn.
    pub const UNITS: [Quad; LANES] = [
        Quad([1.0, 0.0, 0.0, 0.0]),
        Quad([0.0, 1.0, 0.0, 0.0]),
        Quad([0.0, 0.0, 1.0, 0.0]),
        Quad([0.0, 0.0, 0.0, 1.0]),
    ];

    /// The first four numbers, with zeros for any that are missing.
    #[inline(always)]
    pub fn padded(numbers: &[f64]) -> Quad {
        Quad(match *numbers {
            [] => [0.0; LANES],
            [a] => [a, 0.0, 0.0, 0.0],
            [a, b] => [a, b, 0.0, 0.0],
            [a, b, c] => [a, b, c, 0.0],
            [a, b, c, d, ..] => [a, b, c, d],
        })
    }

    #[inline(always)]
    fn zip(self, other: Quad, function: impl Fn(f64, f64) -> f64) -> Quad {
        let ([a, b, c, d], [w, x, y, z]) = (self.0, other.0);
        Quad([function(a, w), function(b, x), function(c, y), function(d, z)])
    }

    #[inline(always)]
    pub fn abs(self) -> Quad {
        self.zip(self, |x, _| x.abs())
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident)*) => {$(
        impl $operator for Quad {
            type Output = Quad;

            #[inline(always)]
            fn $method(self, other: Quad) -> Quad {
                self.zip(other, f64::$method)
            }
        }

        impl $operator<Quad> for f64 {
            type Output = Quad;

            #[inline(always)]
            fn $method(self, other: Quad) -> Quad {
                Quad([self; LANES]).$method(other)
            }
        }
    )*};
}

operators!(Add add Sub sub Mul mul Div div);

impl AddAssign for Quad {
    #[inline(always)]
    fn add_assign(&mut self, other: Quad) {
        *self = *self + other;
    }
}

#[inline(always)]
pub(super) fn numbers(quads: &[Quad]) -> &[f64] {
    bytemuck::cast_slice(quads)
}

#[inline(always)]
pub(super) fn numbers_mut(quads: &mut [Quad]) -> &mut [f64] {
    bytemuck::cast_slice_mut(quads)
}

/// The largest of `count` quads of sizes, which is infinite if any is NaN.
#[inline(always)]
pub(super) fn largest(count: usize, sizes: impl Fn(usize) -> Quad) -> f64 {
    let larger = |a: f64, b: f64| if a > b { a } else { b };
    let (mut most, mut sum) = (Quad::ZERO, Quad::ZERO);
    for i in 0..count {
        let sizes = sizes(i);
        (most, sum) = (most.zip(sizes, larger), sum + sizes);
    }
    let ([a, b, c, d], [w, x, y, z]) = (most.0, sum.0);
    if ((w + y) + (x + z)).is_nan() { f64::INFINITY } else { larger(larger(a, c), larger(b, d)) }
}
