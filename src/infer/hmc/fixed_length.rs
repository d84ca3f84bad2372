//! One transition of static Hamiltonian Monte Carlo: a set number of steps, then a Metropolis test.

use fearless_simd::{Level, dispatch};
use rand::RngExt;

use super::Transition;
use super::integrator::{DIVERGENCE, Integrator};
use crate::infer::{Fatal, LogDensity, Rng};

pub(super) fn transition(
    integrator: &mut Integrator,
    density: &mut impl LogDensity,
    rng: &mut Rng,
    step_size: f64,
    steps: u64,
) -> Result<Transition, Fatal> {
    let mut momentum = integrator.launch(rng);
    let start = integrator.current;
    let (mut tip, mut leapfrogs) = (start, 0);
    while leapfrogs < steps && integrator.points[tip].energy.is_finite() {
        let (from, to) = ((tip, momentum), Integrator::spare_point([start, tip, tip, tip]));
        momentum = dispatch!(Level::new(), simd => integrator.leapfrog(simd, density, step_size, from, to))?;
        integrator.momenta.release(from.1);
        (tip, leapfrogs) = (to, leapfrogs + 1);
    }
    let rise = integrator.points[tip].energy - integrator.points[start].energy;
    let acceptance = (-rise).exp().min(1.0);
    if rng.random::<f64>() < acceptance {
        integrator.current = tip;
    }
    let point = &integrator.points[integrator.current];
    let (log_density, energy, divergent) = (point.log_density, point.energy, rise > DIVERGENCE);
    Ok(Transition {
        log_density,
        acceptance,
        step_size,
        depth: 0,
        leapfrogs,
        divergent,
        energy,
        worst_error: rise,
    })
}
