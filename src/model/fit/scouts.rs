//! A random initial point in; a better place to begin warmup out.
//!
//! From a random point, a chain often settles in a mode of no consequence, far below the posterior's
//! bulk, and stays there. So short runs set out from several, and the chain takes over from the
//! first unless another has got much higher. Between modes of similar height chance still decides,
//! and R-hat can show them.

use super::{Settings, State};
use crate::infer::{Chain, HmcSettings, LogDensity, MetricKind, Purpose, Rng, stream};
use crate::model::{Density, Model};

const SCOUTS: usize = 3;
const ITERATIONS: usize = 35;
/// Scouts would be too great a part of a shorter warmup.
const SHORTEST_WARMUP: usize = 300;
/// They take the first steps of a warmup of this length.
const SCHEDULE: usize = 1000;

/// Where a scout got to.
struct Report {
    position: Vec<f64>,
    log_density: f64,
}

/// Moves a chain that is about to begin the default warmup from a random point. If `stop` ever says
/// so, the state is left as it was and the result is false.
pub(super) fn explore(
    model: &Model,
    settings: &Settings,
    state: &mut State,
    density: &mut Density,
    stop: impl Fn() -> bool,
) -> bool {
    let is_default =
        |hmc: &&HmcSettings| hmc.metric == MetricKind::Automatic && hmc.adaptation.is_some();
    let is_wanted =
        state.has_random_start && state.metric.is_none() && settings.warmup >= SHORTEST_WARMUP;
    let Some(hmc) = settings.hmc().filter(is_default).filter(|_| is_wanted) else { return true };
    // Within one mode, the log density has a standard deviation of about the root of half this.
    let margin = 10.0 + 3.0 * (density.dimension() as f64).sqrt();
    let mut rng = stream(settings.seed, state.id, Purpose::Scouts);
    let (mut best, mut gradients) = (None::<Report>, 0);
    for number in 0..SCOUTS {
        let start = match number {
            0 => Ok(state.position.clone()),
            _ => model.initial_point(None, settings.init_radius, density, &mut rng),
        };
        let own = rng.clone();
        rng.jump();
        let report =
            start.ok().and_then(|start| scout(density, &start, hmc, own, &mut gradients, &stop));
        match report {
            _ if stop() => return false,
            // Whatever is wrong, the chain itself will meet it and report it.
            None if number == 0 => break,
            Some(report)
                if best
                    .as_ref()
                    .is_none_or(|best| report.log_density > best.log_density + margin) =>
            {
                best = Some(report)
            }
            _ => {}
        }
    }
    if let Some(best) = best {
        state.position = best.position;
    }
    (state.has_random_start, state.gradients) = (false, state.gradients + gradients);
    true
}

fn scout(
    density: &mut Density,
    start: &[f64],
    hmc: &HmcSettings,
    rng: Rng,
    gradients: &mut u64,
    stop: impl Fn() -> bool,
) -> Option<Report> {
    let mut chain = Chain::new(density, start, hmc, None, SCHEDULE, rng).ok()?;
    let mut log_density = f64::NEG_INFINITY;
    for _ in (0..ITERATIONS).take_while(|_| !stop()) {
        let transition = chain.step(density).ok()?;
        *gradients += transition.leapfrogs;
        log_density = transition.log_density;
    }
    Some(Report { position: chain.position().to_vec(), log_density })
}
