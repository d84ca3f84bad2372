//! Where a chain has been in; evidence that the posterior is improper out, if there is any.
//!
//! A proper density has finite mass on almost every line. So from the chain's last draw we walk on
//! in the directions that it has travelled, with doubling strides, until the density falls or the
//! numbers run out. A heavy tail falls in time; a plateau that the chain never reached is not seen.

use std::f64::consts::LN_2;
use std::ops::Range;

use super::{Density, Error, Model, known};
use crate::eval::flatten;
use crate::graph::Fault;
use crate::ir::{Declaration, Element};
use crate::math::dense::{add_scaled, dot};

/// How many of the coordinates that travelled furthest, and of those with no slope, are tried alone.
const LONE_COORDINATES: usize = 6;

/// A parameter whose size is above this, or below its inverse, is at the end of the numbers.
const EXTREME: f64 = 1e100;

/// The distances at which a parameter on a log scale may get there.
const LOG_EXTREME: Range<f64> = 1e2..1e4;

/// On a log scale, priors have their bulk within this distance of zero.
const MIDDLE: f64 = 30.0;

/// Below this log density, rounding would hide a fall.
const LOWEST: f64 = -1e12;

/// A fall in the log density that still counts as level, and a bend that counts as straight.
const LEVEL: f64 = 0.01;
const STRAIGHT: f64 = 1e-6;

/// Rounding may swamp a walk in several coordinates. It counts if it has been level for this many
/// times the chain's own travel, and for this distance.
const FAR: (f64, f64) = (1e3, 1e9);

/// The least share of a gradient that must be new for the search for a direction to go on.
const NOVELTY: f64 = 1e-7;

/// So small a share is part rounding. The search is therefore repeated, with the direction at these
/// lengths, which magnify its error, and these shares.
const REFINEMENTS: [(f64, f64); 2] = [(1e5, 1e-4), (1e8, 1e-2)];

/// The relative error allowed in a direction of several coordinates.
const ROUNDING: f64 = 1e-10;

struct Probe<'a> {
    model: &'a Model,
    density: &'a mut Density,
    draw: &'a [f64],
    point: Vec<f64>,
    gradient: Vec<f64>,
}

impl Model {
    /// Looks along the ways from the `earlier` points of a chain to its last `draw`. The search
    /// costs a small share of the chain's own `gradients`.
    pub(super) fn impropriety(
        &self,
        density: &mut Density,
        earlier: [&[f64]; 2],
        draw: &[f64],
        gradients: u64,
    ) -> Option<Error> {
        let (point, gradient) = (draw.to_vec(), draw.to_vec());
        let mut probe = Probe { model: self, density, draw, point, gradient };
        let travel = |from: &[f64]| draw.iter().zip(from).map(|(to, from)| to - from).collect();
        let travels: Vec<Vec<f64>> =
            earlier.into_iter().filter(|point| point.len() == draw.len()).map(travel).collect();
        let level = Some(probe.at(0.0, draw)).filter(|&level| level > LOWEST)?;
        let order = by_size(travels.first()?);
        let slopeless = order.iter().filter(|&&i| probe.gradient[i] == 0.0).take(LONE_COORDINATES);
        let lone: Vec<usize> =
            slopeless.chain(order.iter().take(LONE_COORDINATES)).copied().collect();
        for coordinate in lone {
            let mut direction = vec![0.0; draw.len()];
            direction[coordinate] = travels[0][coordinate];
            if probe.is_endless(&direction, level, false) {
                return Some(self.improper_along(&direction));
            }
        }
        let steps = ((gradients / 20).isqrt() as usize).max(30);
        travels.into_iter().find_map(|travel| {
            let mut direction = probe.level_part(travel, steps, NOVELTY)?;
            for (length, novelty) in REFINEMENTS {
                let lever = (length / norm(&direction)).max(1.0);
                let long = direction.iter().map(|step| step * lever).collect();
                if let Some(long) = probe.level_part(long, steps, novelty) {
                    direction = long.iter().map(|step| step / lever).collect();
                }
            }
            probe.is_endless(&direction, level, true).then(|| self.improper_along(&direction))
        })
    }

    fn improper_along(&self, direction: &[f64]) -> Error {
        let (names, mut moving) = (self.unconstrained_names(), by_size(direction));
        let (first, largest) = (moving[0], direction[moving[0]].abs());
        moving.retain(|&i| direction[i].abs() > 1e-4 * largest);
        let name = |place: usize| &names[moving[place]];
        let what = match moving.len() {
            0 | 1 => format!("{} goes. Give it a prior that falls off", names[first]),
            2 => format!("{} and {} go together. Give them priors that fall off", name(0), name(1)),
            count => format!(
                "{}, {} and {} more go together. Give them priors that fall off",
                name(0),
                name(1),
                count - 2
            ),
        };
        let message = format!("the posterior is improper: its mass has no end, however far {what}");
        self.at_parameter(&names[first], Fault::fatal(message))
    }

    /// The parameters on their declared scales, as far as they can be had. Simplexes are left out:
    /// under a sparse but proper prior, their elements are often too small to be held.
    fn constrained(&self, point: &[f64]) -> Vec<f64> {
        let (instance, mut numbers) = (&self.instance, Vec::new());
        let mut evaluator = instance.evaluator(instance.settings());
        if instance.constrain(&mut evaluator, &known(point)).is_ok() {
            let declarations = instance.program.parameters.iter();
            let slots = declarations.filter(|own| !sums_to_one(own)).map(|own| own.slot);
            slots.for_each(|slot| flatten(evaluator.variable(slot), &mut numbers));
        }
        numbers.iter().map(|number| number.known().unwrap_or(f64::NAN)).collect()
    }
}

impl Probe<'_> {
    /// Goes to `draw + times * direction`. Returns the log density, which is NaN on any fault.
    fn at(&mut self, times: f64, direction: &[f64]) -> f64 {
        self.go(times, direction);
        self.density.evaluate(&self.point, &mut self.gradient).unwrap_or(f64::NAN)
    }

    fn go(&mut self, times: f64, direction: &[f64]) {
        self.point.copy_from_slice(self.draw);
        add_scaled(&mut self.point, times, direction);
    }

    /// Whether the ray from `draw - direction` through the draw, whose log density is `level`, has
    /// infinite mass. A stride of 1 along it is the draw.
    fn is_endless(&mut self, direction: &[f64], level: f64, is_mixed: bool) -> bool {
        let length = norm(direction);
        if length == 0.0 {
            return false;
        }
        let (mut stride, mut highest, mut most_mass, mut is_level) = (1.0, level, level, true);
        loop {
            stride *= 2.0;
            let (mut height, distance) = (self.at(stride - 1.0, direction), stride * length);
            let terms = self.gradient.iter().zip(&self.point).map(|(g, x)| (g * x).abs());
            let rounding = if is_mixed { ROUNDING * terms.sum::<f64>() } else { 0.0 };
            if height.is_finite() && rounding.is_finite() {
                // The mass within a stride is about the density times the stride.
                (highest, most_mass) = (highest.max(height), most_mass.max(height + stride.ln()));
                height += rounding;
                is_level &= height > highest - LEVEL;
                if height + stride.ln() < most_mass - 1.0 {
                    return false;
                }
                let is_swamped = rounding > 1.0 && stride >= FAR.0 && distance >= FAR.1;
                if distance > EXTREME || is_level && is_swamped {
                    return true;
                }
            } else if distance > EXTREME {
                // The chain itself has run to where the numbers end.
                let [inner, outer] =
                    [0.25, 0.5].map(|part| self.at(part * stride - 1.0, direction));
                return outer + LN_2 > inner - STRAIGHT;
            }
            // On a log scale, the numbers end much sooner.
            if LOG_EXTREME.contains(&distance)
                && self.is_far_out(direction)
                && self.is_extreme(direction)
            {
                let last = if height.is_finite() { stride } else { stride / 2.0 };
                return is_level && self.is_straight(direction, last);
            }
            if !(height.is_finite() && rounding.is_finite()) {
                return false;
            }
        }
    }

    /// Whether every coordinate that moves has left the middle behind, where it might meet a fall.
    fn is_far_out(&self, direction: &[f64]) -> bool {
        let least = 1e-6 * norm(direction);
        let mut moving = direction.iter().zip(&self.point).filter(|(step, _)| step.abs() > least);
        moving.all(|(step, place)| place * step.signum() > MIDDLE)
    }

    /// Whether the log density neither falls nor bends down, in the approach to this stride.
    fn is_straight(&mut self, direction: &[f64], stride: f64) -> bool {
        let [first, second, third] =
            [0.5, 0.75, 1.0].map(|part| self.at(part * stride - 1.0, direction));
        let (rise, next_rise) = (second - first, third - second);
        rise.is_finite() && rise > -STRAIGHT && next_rise > rise * (1.0 - STRAIGHT) - STRAIGHT
    }

    /// Whether a parameter has reached the end of the numbers, which it had not at the ray's start.
    fn is_extreme(&mut self, direction: &[f64]) -> bool {
        let is_ordinary = |value: f64| (EXTREME.recip()..EXTREME).contains(&value.abs());
        let values = self.model.constrained(&self.point);
        self.go(-1.0, direction);
        let bases = self.model.constrained(&self.point);
        values.into_iter().zip(bases).any(|(value, base)| is_ordinary(base) && !is_ordinary(value))
    }

    /// The part of `direction` along which the density has no slope, if it is a fair part.
    ///
    /// Such a part is at right angles to every gradient. So the gradient at the end of the
    /// direction is taken out of it, again and again, until the gradients bring nothing new.
    fn level_part(
        &mut self,
        mut direction: Vec<f64>,
        most_steps: usize,
        novelty: f64,
    ) -> Option<Vec<f64>> {
        // With few coordinates the search can be taken to its end.
        let share = if direction.len() < most_steps { 1e-6 } else { 0.02 };
        let (least, mut basis) = (share * norm(&direction), Vec::<Vec<f64>>::new());
        for step in 0..=most_steps {
            let tries = if step == 0 { [0.0; 3] } else { [1.0, -0.5, 0.01] };
            tries.into_iter().find(|&times| self.at(times, &direction).is_finite())?;
            let (mut new, size) = (self.gradient.clone(), norm(&self.gradient));
            // Twice, or rounding leaves a part of the old in the new.
            for unit in basis.iter().chain(&basis) {
                let along = dot(&new, unit);
                add_scaled(&mut new, -along, unit);
            }
            let rest = norm(&new);
            if rest > novelty * size {
                new.iter_mut().for_each(|value| *value /= rest);
                let along = dot(&direction, &new);
                add_scaled(&mut direction, -along, &new);
                basis.push(new);
            } else if step > 0 {
                return Some(direction);
            }
            if norm(&direction) <= least {
                break;
            }
        }
        None
    }
}

fn sums_to_one(declaration: &Declaration) -> bool {
    use crate::library::constraints::Structure::{ColumnStochastic, RowStochastic, Simplex};
    matches!(&declaration.sized.element, Element::Numeric { constraint, .. }
        if matches!(constraint.structure(), Some(Simplex | ColumnStochastic | RowStochastic)))
}

fn norm(vector: &[f64]) -> f64 {
    let largest = vector.iter().fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
    largest * vector.iter().map(|value| (value / largest).powi(2)).sum::<f64>().sqrt()
}

/// The indices of the elements, the largest in size first.
fn by_size(vector: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..vector.len()).collect();
    order.sort_by(|&i, &j| vector[j].abs().total_cmp(&vector[i].abs()));
    order
}
