//! The matrix exponential by scaling and squaring, and its adjoint by retracing the steps.
//!
//! `exp(A) = T(A / 2^s)^(2^s)`, where `T` is the Taylor polynomial of degree 16. With `X` the
//! scaled matrix, `T = B₀ + X⁴ (B₁ + X⁴ (B₂ + X⁴ B₃))` and each `B` combines `I, X, ..., X⁴`
//! (Paterson and Stockmeyer). That is six products, and no system to solve.

use super::{View, add_product, add_scaled};

/// Up to this norm, the terms of `T` that are left out are below the rounding error.
const LARGEST_NORM: f64 = 0.78;
const POWERS: usize = 4;
/// The brackets of `T`, which follow the powers among the steps. The squares follow them.
const BRACKETS: usize = 4;

const INVERSE_FACTORIALS: [f64; POWERS * BRACKETS + 1] = {
    let (mut table, mut k) = ([1.0; _], 1);
    while k <= POWERS * BRACKETS {
        table[k] = table[k - 1] / k as f64;
        k += 1;
    }
    table
};

/// The working space for one size, holding every step of the latest exponential.
pub struct Exponential {
    n: usize,
    squarings: usize,
    steps: Vec<f64>,
    adjoints: Vec<f64>,
}

/// The two earlier steps whose product goes into a step.
fn factors(step: usize) -> Option<(usize, usize)> {
    match step {
        0 | POWERS => None,
        1..POWERS => Some((step - 1, 0)),
        _ if step < POWERS + BRACKETS => Some((step - 1, POWERS - 1)),
        _ => Some((step - 1, step - 1)),
    }
}

/// The weights of `I, X, X², ...` in a step.
fn weights(step: usize) -> &'static [f64] {
    match (POWERS + BRACKETS - 1).checked_sub(step) {
        _ if step == POWERS => &INVERSE_FACTORIALS[POWERS * (BRACKETS - 1)..],
        Some(bracket @ ..BRACKETS) => &INVERSE_FACTORIALS[POWERS * bracket..][..POWERS],
        _ => &[0.0],
    }
}

impl Exponential {
    /// `n` must not be zero.
    pub fn new(n: usize) -> Exponential {
        Exponential { n, squarings: 0, steps: Vec::new(), adjoints: Vec::new() }
    }

    fn scale(&self) -> f64 {
        0.5f64.powi(self.squarings as i32)
    }

    pub fn compute(&mut self, a: &[f64]) -> &[f64] {
        let (n, size) = (self.n, self.n * self.n);
        let column_norms = a.chunks_exact(n).map(|column| column.iter().map(|x| x.abs()).sum());
        let norm = column_norms.fold(0.0, f64::max);
        let halvings = (norm / LARGEST_NORM).log2().ceil();
        self.squarings = if halvings.is_finite() { halvings as usize } else { 0 };
        let (count, scale) = (POWERS + BRACKETS + self.squarings, self.scale());
        self.steps.clear();
        self.steps.resize(count * size, 0.0);
        add_scaled(&mut self.steps[..size], scale, a);
        for step in 1..count {
            let (earlier, current) = self.steps.split_at_mut(step * size);
            let (current, at) = (&mut current[..size], |step: usize| &earlier[step * size..]);
            for (power, &weight) in weights(step)[1..].iter().enumerate() {
                add_scaled(current, weight, at(power));
            }
            current.iter_mut().step_by(n + 1).for_each(|x| *x += weights(step)[0]);
            if let Some((left, right)) = factors(step) {
                add_product(current, n, 1.0, View::new(at(left), n, n), View::new(at(right), n, n));
            }
        }
        &self.steps[(count - 1) * size..]
    }

    /// Adds the adjoint of `A`, given that of the latest exponential.
    pub fn add_adjoint(&mut self, result_adjoint: &[f64], a_adjoint: &mut [f64]) {
        let (n, size) = (self.n, self.n * self.n);
        self.adjoints.clear();
        self.adjoints.resize(self.steps.len() - size, 0.0);
        self.adjoints.extend_from_slice(result_adjoint);
        let transposed = |step: usize| View::new(&self.steps[step * size..], n, n).transposed();
        for step in (1..self.steps.len() / size).rev() {
            let (earlier, current) = self.adjoints.split_at_mut(step * size);
            for (power, &weight) in weights(step)[1..].iter().enumerate() {
                add_scaled(&mut earlier[power * size..][..size], weight, current);
            }
            if let Some((left, right)) = factors(step) {
                let current = View::new(current, n, n);
                add_product(&mut earlier[left * size..], n, 1.0, current, transposed(right));
                add_product(&mut earlier[right * size..], n, 1.0, transposed(left), current);
            }
        }
        add_scaled(a_adjoint, self.scale(), &self.adjoints);
    }
}
