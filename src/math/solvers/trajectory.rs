//! The solution of an initial value problem at the output times, with its sensitivities.
//!
//! The integrators advance one flat *point*: the state `y`, then for each state a row of its
//! derivatives, so that every loop over a point or a row is contiguous.

use super::{Failure, Linearisation, Outcome, System};

/// The state and each row are padded with zeros to a multiple of this.
pub(super) const LANES: usize = 4;

#[derive(Clone, Copy)]
pub struct Tolerances {
    pub relative: f64,
    pub absolute: f64,
    /// The most steps from one output time to the next.
    pub steps: u64,
}

/// The derivatives that are wanted. A row holds the first three kinds, in this order.
#[derive(Clone, Default)]
pub struct Columns {
    pub parameters: usize,
    /// The states whose initial value varies.
    pub initial_states: Vec<usize>,
    pub initial_time: bool,
    pub times: bool,
}

impl Columns {
    pub fn count(&self) -> usize {
        self.parameters + self.initial_states.len() + usize::from(self.initial_time)
    }
}

/// Where things lie in a point.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub states: usize,
    pub first_row: usize,
    pub width: usize,
}

impl Layout {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.first_row + self.states * self.width
    }

    /// Evaluates `system` at time `t` and the state of `point`.
    #[inline(always)]
    pub fn evaluate<'s>(
        self,
        system: &'s mut impl System,
        t: f64,
        point: &[f64],
    ) -> Outcome<Linearisation<'s>> {
        let variables = system.variables();
        variables[0] = t;
        variables[1..=self.states].copy_from_slice(&point[..self.states]);
        system.evaluate()
    }

    /// Writes `y' = f` and `S' = f_y S + f_p`. For a residual `F(t, y, y')` it leaves out the
    /// terms in `y'`.
    #[inline(always)]
    pub fn write_slope(self, at: &Linearisation, point: &[f64], slope: &mut [f64]) {
        let (values, rows) = slope.split_at_mut(self.first_row);
        values[..self.states].copy_from_slice(at.values);
        rows.fill(0.0);
        for (i, k, partial) in at.in_variables.entries().filter(|entry| entry.1 < self.states) {
            self.add_row(rows, i, partial, &point[self.first_row..], k);
        }
        for (i, j, partial) in at.in_parameters.entries() {
            rows[i * self.width + j] += partial;
        }
    }

    /// Adds `scale` times row `k` of `source` to row `i` of `rows`.
    #[inline(always)]
    pub fn add_row(self, rows: &mut [f64], i: usize, scale: f64, source: &[f64], k: usize) {
        let row = rows[i * self.width..][..self.width].as_chunks_mut::<LANES>().0;
        let source = source[k * self.width..][..self.width].as_chunks::<LANES>().0;
        for (sums, terms) in row.iter_mut().zip(source) {
            *sums = std::array::from_fn(|lane| sums[lane] + scale * terms[lane]);
        }
    }
}

pub struct Trajectory {
    pub(super) layout: Layout,
    columns: Columns,
    /// The point at each output time.
    points: Vec<f64>,
    /// `y'` at each output time, if the times vary.
    slopes: Vec<f64>,
    /// The adjoint of each column.
    totals: Vec<f64>,
}

impl Trajectory {
    pub fn new(states: usize, times: usize, columns: Columns) -> Trajectory {
        let width = columns.count().next_multiple_of(LANES);
        let layout = Layout { states, first_row: states.next_multiple_of(LANES), width };
        Trajectory {
            layout,
            points: vec![0.0; times * layout.len()],
            slopes: vec![0.0; if columns.times { times * states } else { 0 }],
            totals: vec![0.0; width],
            columns,
        }
    }

    /// Writes the first point. `times` starts with the initial time, whose column is `-f(t0, y0)`.
    pub(super) fn start(
        &self,
        system: &mut impl System,
        initial: &[f64],
        times: &[f64],
        point: &mut [f64],
    ) -> Outcome {
        if !initial.iter().chain(times).all(|x| x.is_finite())
            || !times.is_sorted()
            || times[0] == times[1]
        {
            return Err(Failure::Arguments);
        }
        let Layout { states, first_row, width } = self.layout;
        point.fill(0.0);
        point[..states].copy_from_slice(&initial[..states]);
        for (j, &i) in self.columns.initial_states.iter().enumerate() {
            point[first_row + i * width + self.columns.parameters + j] = 1.0;
        }
        if self.columns.initial_time {
            let slopes = self.layout.evaluate(system, times[0], point)?.values;
            for (i, slope) in slopes.iter().enumerate() {
                point[first_row + i * width + self.columns.count() - 1] = -slope;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn point(&mut self, output: usize) -> &mut [f64] {
        &mut self.points[output * self.layout.len()..][..self.layout.len()]
    }

    /// After a solve, writes the states, time by time.
    pub fn finish(
        &mut self,
        system: &mut impl System,
        times: &[f64],
        output: &mut [f64],
    ) -> Outcome {
        let (layout, n) = (self.layout, self.layout.states);
        for (states, point) in output.chunks_mut(n).zip(self.points.chunks(layout.len())) {
            states.copy_from_slice(&point[..n]);
        }
        for ((slope, states), &t) in
            self.slopes.chunks_mut(n).zip(output.chunks(n)).zip(&times[1..])
        {
            slope.copy_from_slice(layout.evaluate(system, t, states)?.values);
        }
        Ok(())
    }

    /// Adds the adjoints of the initial state, the times and the parameters, given the states'.
    pub fn add_adjoints(
        &mut self,
        seeds: &[f64],
        initial: &mut [f64],
        times: &mut [f64],
        parameters: &mut [f64],
    ) {
        let (layout, n) = (self.layout, self.layout.states);
        self.totals.fill(0.0);
        for (seeds, point) in seeds.chunks(n).zip(self.points.chunks(layout.len())) {
            for (i, &seed) in seeds.iter().enumerate().filter(|(_, seed)| **seed != 0.0) {
                layout.add_row(&mut self.totals, 0, seed, &point[layout.first_row..], i);
            }
        }
        let (of_parameters, rest) = self.totals.split_at(self.columns.parameters);
        parameters.iter_mut().zip(of_parameters).for_each(|(adjoint, total)| *adjoint += total);
        self.columns.initial_states.iter().zip(rest).for_each(|(&i, total)| initial[i] += total);
        if self.columns.initial_time {
            times[0] += self.totals[self.columns.count() - 1];
        }
        for ((adjoint, slope), seeds) in
            times[1..].iter_mut().zip(self.slopes.chunks(n)).zip(seeds.chunks(n))
        {
            *adjoint += slope.iter().zip(seeds).map(|(slope, seed)| slope * seed).sum::<f64>();
        }
    }
}

/// The largest of some ratios, which is infinite if any is NaN.
#[inline(always)]
pub(super) fn largest(ratios: impl Iterator<Item = [f64; LANES]>) -> f64 {
    let (mut most, mut sum) = ([0.0; LANES], [0.0; LANES]);
    for ratios in ratios {
        most = std::array::from_fn(|i| if ratios[i] > most[i] { ratios[i] } else { most[i] });
        sum = std::array::from_fn(|i| sum[i] + ratios[i]);
    }
    match sum.iter().sum::<f64>().is_nan() {
        true => f64::INFINITY,
        false => most.into_iter().fold(0.0, f64::max),
    }
}
