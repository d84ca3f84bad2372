//! A point in; an estimate of Newton's step there out, with no matrix: conjugate gradients on
//! differences of the gradient. It finds a narrow ridge, which the gradient points across.

use super::line_search::Point;
use super::norm;
use crate::infer::{Fatal, LogDensity};
use crate::math::dense::{add_scaled, dot};

const MOST_DIRECTIONS: usize = 20;
/// A difference should span about this many standard deviations, but no more than this distance.
const SPAN: f64 = 1e-3;
const FIRST_REACH: f64 = 1e-6;
const MOST_TRIES: usize = 3;

/// The step, and how many gradients it took. A direction that curves upwards ends the search, and
/// is followed as far as if it curved down.
pub fn newton_step(density: &mut impl LogDensity, here: &Point) -> Result<(Vec<f64>, u64), Fatal> {
    let (mut step, mut residual) = (vec![0.0; here.position.len()], here.gradient.clone());
    let (mut earlier, mut evaluations) = (Vec::<[Vec<f64>; 2]>::new(), 0);
    for _ in 0..MOST_DIRECTIONS.min(step.len()) {
        // Against every earlier direction, since a ridge is just where rounding spoils the recurrence.
        let mut direction = residual.clone();
        for [other, fall] in &earlier {
            let share = dot(&direction, fall) / dot(other, fall);
            add_scaled(&mut direction, -share, other);
        }
        let length = norm(&direction);
        if !length.is_normal() {
            break;
        }
        direction.iter_mut().for_each(|x| *x /= length);
        let fall = fall_along(density, &here.position, &direction, &mut evaluations)?;
        let curvature = dot(&direction, &fall);
        let distance = dot(&direction, &residual) / curvature.abs();
        if !distance.is_finite() {
            break;
        }
        add_scaled(&mut step, distance, &direction);
        if curvature < 0.0 {
            break;
        }
        add_scaled(&mut residual, -distance, &fall);
        earlier.push([direction, fall]);
    }
    Ok((step, evaluations))
}

/// The negated Hessian times a unit vector. It is NaN if a neighbouring point is rejected.
fn fall_along(
    density: &mut impl LogDensity,
    position: &[f64],
    direction: &[f64],
    evaluations: &mut u64,
) -> Result<Vec<f64>, Fatal> {
    let (mut fall, mut ahead) = (position.to_vec(), position.to_vec());
    let mut reach = FIRST_REACH;
    for _ in 0..MOST_TRIES {
        let mut total = 0.0;
        for (shift, gradient) in [(-reach, &mut fall), (reach, &mut ahead)] {
            let mut moved = position.to_vec();
            add_scaled(&mut moved, shift, direction);
            total += density.gradient(&moved, gradient)?;
        }
        *evaluations += 2;
        let scale = if total.is_finite() { 0.5 / reach } else { f64::NAN };
        fall.iter_mut().zip(&ahead).for_each(|(fall, ahead)| *fall = (*fall - ahead) * scale);
        let wanted = SPAN / dot(direction, &fall).abs().sqrt().max(1.0);
        if !total.is_finite() || (0.01..100.0).contains(&(reach / wanted)) {
            break;
        }
        reach = wanted;
    }
    Ok(fall)
}
