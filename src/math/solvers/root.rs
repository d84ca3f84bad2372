//! A root of `f(x) = 0`, by Newton's method with backtracking or by Powell's dogleg.
//!
//! Both go on to full precision, so that the root is a smooth function of the parameters. Its
//! derivative is `-inverse(f_x) f_p`, by the implicit function theorem.

use super::linear::Linear;
use super::{Failure, Outcome, SavedJacobian, System};
use crate::math::dense::{add_scaled, dot};

/// A step of this relative size is the last, as the next would be of its square.
const NEGLIGIBLE_STEP: f64 = 1e-10;
const MOST_RETREATS: usize = 60;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    Newton,
    Dogleg,
}

#[derive(Clone, Copy)]
pub struct RootOptions {
    pub search: Search,
    /// Newton's method also accepts a point whose next step is of this relative size.
    pub step_tolerance: f64,
    pub function_tolerance: f64,
    pub steps: u64,
}

pub struct RootFinder {
    options: RootOptions,
    values: Vec<f64>,
    in_variables: SavedJacobian,
    in_parameters: SavedJacobian,
    linear: Linear,
    /// Lengths are measured in these units: the largest norm so far of each column of `f_x`.
    scales: Vec<f64>,
    newton: Vec<f64>,
    /// The step of steepest descent that minimises the linearised residual.
    cauchy: Vec<f64>,
    step: Vec<f64>,
    scratch: Vec<f64>,
}

impl RootFinder {
    pub fn new(n: usize, options: RootOptions) -> RootFinder {
        let zeros = || vec![0.0; n];
        RootFinder {
            options,
            values: zeros(),
            in_variables: SavedJacobian::default(),
            in_parameters: SavedJacobian::default(),
            linear: Linear::new(n),
            scales: zeros(),
            newton: zeros(),
            cauchy: zeros(),
            step: zeros(),
            scratch: zeros(),
        }
    }

    /// Replaces the guess `x` by a root.
    pub fn solve(&mut self, system: &mut impl System, x: &mut [f64]) -> Outcome {
        if !x.iter().all(|x| x.is_finite()) {
            return Err(Failure::Arguments);
        }
        self.step.fill(0.0);
        self.scales.fill(f64::MIN_POSITIVE.sqrt());
        let mut squares = self.try_step(system, x, f64::INFINITY)?;
        if !squares.is_finite() {
            return Err(Failure::NoRoot(squares));
        }
        let (mut radius, mut steps) = (f64::INFINITY, 0);
        let RootOptions { search, step_tolerance, function_tolerance, .. } = self.options;
        'search: while squares > 0.0 && steps < self.options.steps {
            self.find_directions();
            if search == Search::Newton {
                radius = f64::INFINITY;
            }
            for retreats in 0.. {
                let length = self.choose_step(radius);
                let is_last = is_within(&self.step, x, NEGLIGIBLE_STEP, 0.0);
                let is_rounding = retreats > 3 && squares.sqrt() <= function_tolerance;
                if !length.is_finite() || retreats == MOST_RETREATS || is_rounding {
                    break 'search;
                }
                self.scratch.copy_from_slice(&self.values);
                self.in_variables.add_product(&self.step, &mut self.scratch);
                let promised = (squares - dot(&self.scratch, &self.scratch)).max(0.0);
                let needed = squares - 1e-4 * promised;
                let reached = self.try_step(system, x, needed)?;
                radius = match squares - reached > 0.25 * promised {
                    true => radius.max(2.0 * length),
                    false => 0.5 * length,
                };
                if reached < needed {
                    squares = reached;
                }
                match (is_last, reached < needed) {
                    (true, _) => break 'search,
                    (_, true) => break,
                    _ => {}
                }
            }
            steps += 1;
        }
        match () {
            _ if squares.sqrt() <= function_tolerance => Ok(()),
            _ if search == Search::Newton && is_within(&self.newton, x, step_tolerance, 1.0) => {
                Ok(())
            }
            _ if steps == self.options.steps => Err(Failure::TooManyIterations),
            _ => Err(Failure::NoRoot(squares.sqrt())),
        }
    }

    /// The squared residual after the step, which is taken if that is less than `needed`.
    fn try_step(&mut self, system: &mut impl System, x: &mut [f64], needed: f64) -> Outcome<f64> {
        let trial = &mut system.variables()[..x.len()];
        trial.copy_from_slice(x);
        add_scaled(trial, 1.0, &self.step);
        let at = system.evaluate()?;
        let squares = dot(at.values, at.values);
        if squares < needed {
            add_scaled(x, 1.0, &self.step);
            self.values.copy_from_slice(at.values);
            self.in_variables.save(at.in_variables);
            self.in_parameters.save(at.in_parameters);
        }
        Ok(squares)
    }

    fn find_directions(&mut self) {
        let n = self.values.len();
        self.linear.matrix.fill(0.0);
        self.scratch.fill(0.0);
        for (i, j, partial) in self.in_variables.entries() {
            self.linear.matrix[i * n + j] = partial;
            self.scratch[j] += partial * partial;
        }
        for (scale, squares) in self.scales.iter_mut().zip(&self.scratch) {
            *scale = scale.max(squares.sqrt());
        }
        self.linear.factorise();
        self.newton.iter_mut().zip(&self.values).for_each(|(step, value)| *step = -value);
        self.linear.solve::<f64>(&mut self.newton);

        self.cauchy.fill(0.0);
        self.in_variables.add_transposed_product(&self.values, &mut self.cauchy);
        self.cauchy.iter_mut().zip(&self.scales).for_each(|(step, scale)| *step /= scale * scale);
        self.scratch.fill(0.0);
        self.in_variables.add_product(&self.cauchy, &mut self.scratch);
        let best = -dot(&self.scratch, &self.values) / dot(&self.scratch, &self.scratch);
        self.cauchy.iter_mut().for_each(|step| *step *= best);
    }

    /// Sets the step, of at most this length, and gives its length.
    fn choose_step(&mut self, radius: f64) -> f64 {
        let [nn, nc, cc] = [
            (&self.newton, &self.newton),
            (&self.newton, &self.cauchy),
            (&self.cauchy, &self.cauchy),
        ]
        .map(|(a, b)| {
            let terms = a.iter().zip(b).zip(&self.scales);
            terms.map(|((a, b), scale)| (a * scale) * (b * scale)).sum::<f64>()
        });
        let squared = radius * radius;
        let shortened = |squares: f64| (squared / squares).sqrt().min(1.0);
        let (of_newton, of_cauchy, length) = match () {
            _ if !nn.is_finite() => (0.0, shortened(cc), shortened(cc) * cc.sqrt()),
            _ if nn <= squared || self.options.search == Search::Newton => {
                (shortened(nn), 0.0, shortened(nn) * nn.sqrt())
            }
            _ if cc >= squared => (0.0, shortened(cc), radius),
            // Where the line from the Cauchy step to Newton's leaves the region.
            _ => {
                let (a, b) = (nn - 2.0 * nc + cc, nc - cc);
                let share = (squared - cc) / (b + (b * b + a * (squared - cc)).sqrt());
                (share, 1.0 - share, radius)
            }
        };
        self.step.fill(0.0);
        for (share, direction) in [(of_newton, &self.newton), (of_cauchy, &self.cauchy)] {
            if share != 0.0 {
                add_scaled(&mut self.step, share, direction);
            }
        }
        length
    }

    /// Adds `-f_p' inverse(f_x') seeds`, at the latest root.
    pub fn add_adjoints(&mut self, seeds: &[f64], parameters: &mut [f64]) {
        let n = seeds.len();
        self.linear.matrix.fill(0.0);
        for (i, j, partial) in self.in_variables.entries() {
            self.linear.matrix[j * n + i] = -partial;
        }
        self.linear.factorise();
        self.scratch.copy_from_slice(seeds);
        self.linear.solve::<f64>(&mut self.scratch);
        self.in_parameters.add_transposed_product(&self.scratch, parameters);
    }
}

fn is_within(step: &[f64], x: &[f64], relative: f64, floor: f64) -> bool {
    step.iter().zip(x).all(|(step, x)| step.abs() <= relative * (floor + x.abs()))
}
