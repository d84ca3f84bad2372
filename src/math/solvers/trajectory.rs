//! The solution of an initial value problem at the output times, with its sensitivities.
//!
//! The integrators advance one flat *point* of quads: the state `y`, padded with zeros, and then a
//! *panel* for each four columns of its derivatives `S`, with a quad for each state.

use super::quad::{LANES, Quad, numbers, numbers_mut};
use super::{Failure, Jacobian, Linearisation, Outcome, System};

#[derive(Clone, Copy)]
pub struct Tolerances {
    pub relative: f64,
    pub absolute: f64,
    /// The most steps from one output time to the next.
    pub steps: u64,
}

/// The derivatives that are wanted. The first three kinds are the columns of `S`, in this order.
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
    /// The quads that the state takes.
    pub head: usize,
    pub panels: usize,
}

impl Layout {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.head + self.states * self.panels
    }

    /// The quad that holds the derivative of a state in a column.
    #[inline(always)]
    fn place(self, state: usize, column: usize) -> usize {
        self.head + column / LANES * self.states + state
    }

    /// Evaluates `system` at time `t` and the state of `point`.
    #[inline(always)]
    pub fn evaluate<'s>(
        self,
        system: &'s mut impl System,
        t: f64,
        point: &[Quad],
    ) -> Outcome<Linearisation<'s>> {
        let variables = system.variables();
        variables[0] = t;
        match (&mut variables[1..][..self.states], point[0].0) {
            ([a], [w, ..]) => *a = w,
            ([a, b], [w, x, ..]) => [*a, *b] = [w, x],
            ([a, b, c], [w, x, y, _]) => [*a, *b, *c] = [w, x, y],
            ([a, b, c, d], first) => [*a, *b, *c, *d] = first,
            (state, _) => state.copy_from_slice(&numbers(point)[..self.states]),
        }
        system.evaluate()
    }

    /// Writes `y' = f` and `S' = f_y S + f_p`. For a residual `F(t, y, y')` it leaves out the
    /// terms in `y'`.
    #[inline(always)]
    pub fn write_slope(self, at: &Linearisation, point: &[Quad], slope: &mut [Quad]) {
        for (i, quad) in slope.iter_mut().enumerate() {
            *quad = Quad::padded(at.values.get(i * LANES..).unwrap_or(&[]));
        }
        self.add_product(at.in_variables, 0, point, slope);
        for (i, j, partial) in at.in_parameters.entries() {
            slope[self.place(i, j)] += partial * Quad::UNITS[j % LANES];
        }
    }

    /// Adds to the panels of `sum` those of `point` times the square part of a Jacobian that
    /// starts at column `first`.
    #[inline(always)]
    pub fn add_product(self, jacobian: Jacobian, first: usize, point: &[Quad], sum: &mut [Quad]) {
        for panel in 0..self.panels {
            let start = self.head + panel * self.states;
            let (point, sum) = (&point[start..][..self.states], &mut sum[start..][..self.states]);
            for (i, k, partial) in jacobian.entries() {
                if let Some(&term) = point.get(k.wrapping_sub(first)) {
                    sum[i] += partial * term;
                }
            }
        }
    }
}

pub struct Trajectory {
    pub(super) layout: Layout,
    columns: Columns,
    /// The point at each output time.
    points: Vec<Quad>,
    /// `y'` at each output time, if the times vary.
    slopes: Vec<f64>,
    /// The adjoint of each column.
    totals: Vec<Quad>,
}

impl Trajectory {
    pub fn new(states: usize, times: usize, columns: Columns) -> Trajectory {
        let panels = columns.count().div_ceil(LANES);
        let layout = Layout { states, head: states.div_ceil(LANES), panels };
        Trajectory {
            layout,
            points: vec![Quad::ZERO; times * layout.len()],
            slopes: vec![0.0; if columns.times { times * states } else { 0 }],
            totals: vec![Quad::ZERO; panels],
            columns,
        }
    }

    /// Writes the first point. `times` starts with the initial time, whose column is `-f(t0, y0)`.
    pub(super) fn start(
        &self,
        system: &mut impl System,
        initial: &[f64],
        times: &[f64],
        point: &mut [Quad],
    ) -> Outcome {
        if !initial.iter().chain(times).all(|x| x.is_finite())
            || !times.is_sorted()
            || times[0] == times[1]
        {
            return Err(Failure::Arguments);
        }
        let layout @ Layout { states, .. } = self.layout;
        point.fill(Quad::ZERO);
        numbers_mut(point)[..states].copy_from_slice(&initial[..states]);
        for (&i, j) in self.columns.initial_states.iter().zip(self.columns.parameters..) {
            point[layout.place(i, j)].0[j % LANES] = 1.0;
        }
        if self.columns.initial_time {
            let j = self.columns.count() - 1;
            for (i, slope) in layout.evaluate(system, times[0], point)?.values.iter().enumerate() {
                point[layout.place(i, j)].0[j % LANES] = -slope;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn point(&mut self, output: usize) -> &mut [Quad] {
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
        let points = self.points.chunks(layout.len());
        for (states, point) in output.chunks_mut(n).zip(points.clone()) {
            states.copy_from_slice(&numbers(point)[..n]);
        }
        for ((slope, point), &t) in self.slopes.chunks_mut(n).zip(points).zip(&times[1..]) {
            slope.copy_from_slice(layout.evaluate(system, t, point)?.values);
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
        self.totals.fill(Quad::ZERO);
        for (seeds, point) in seeds.chunks(n).zip(self.points.chunks(layout.len())) {
            for (total, panel) in self.totals.iter_mut().zip(point[layout.head..].chunks(n)) {
                seeds.iter().zip(panel).for_each(|(&seed, &row)| *total += seed * row);
            }
        }
        let (of_parameters, rest) = numbers(&self.totals).split_at(self.columns.parameters);
        parameters.iter_mut().zip(of_parameters).for_each(|(adjoint, total)| *adjoint += total);
        self.columns.initial_states.iter().zip(rest).for_each(|(&i, total)| initial[i] += total);
        if self.columns.initial_time {
            times[0] += rest[self.columns.initial_states.len()];
        }
        for ((adjoint, slope), seeds) in
            times[1..].iter_mut().zip(self.slopes.chunks(n)).zip(seeds.chunks(n))
        {
            *adjoint += slope.iter().zip(seeds).map(|(slope, seed)| slope * seed).sum::<f64>();
        }
    }
}
