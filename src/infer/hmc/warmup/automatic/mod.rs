//! The default warmup. `docs/warmup.md` gives the method and the reasons for it.
//!
//! After a descent from the initial point, the `search` for a metric goes on in stretches of growing
//! length, while `pace` tunes the step size. The last fifth is for the step size alone.

mod choice;
mod directions;
mod history;
mod pace;
mod search;
mod trials;

use serde::{Deserialize, Serialize};

use super::step_size::{DualAveraging, find_step_size};
use super::{Adaptation, FEWEST_FOR_A_METRIC};
use crate::infer::hmc::Transition;
use crate::infer::hmc::integrator::Integrator;
use crate::infer::{Fatal, LogDensity, Rng};
use pace::Pace;
use search::Search;

/// Shares of warmup: the most that the descent takes, the part after which divergences count, the
/// end of the search, and the start of the step sizes that are averaged.
const DESCENT_ENDS: f64 = 0.15;
const DIVERGENCES_COUNT: f64 = 0.25;
const SEARCH_ENDS: f64 = 0.8;
const AVERAGING_BEGINS: f64 = 0.84;

/// A stretch is this share of the iterations before it, and no shorter than `SHORTEST_STRETCH`.
const GROWTH: f64 = 0.3;
const SHORTEST_STRETCH: usize = 4;

/// Long trajectories are wasted while the metric is poor. Their depth is at most this during the
/// descent, and then `DEPTH_RISE` more for the whole of warmup.
const FIRST_DEPTH: u32 = 5;
const DEPTH_RISE: f64 = 50.0;

/// Rounding swamps the energy of a log density beyond this, so such a point is far out.
const FAR_LOG_DENSITY: f64 = 1e10;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Automatic {
    settings: Adaptation,
    iterations: usize,
    iteration: usize,
    stretch_end: usize,
    descent: Option<Descent>,
    search: Option<Search>,
    pace: Pace,
}

/// The way in from a distant start, made as Stan makes it: with the first metric, and a step size
/// that swings widely. A metric fitted on the way describes a cliff, and can strand the chain on it.
#[derive(Clone, Serialize, Deserialize)]
struct Descent {
    averaging: DualAveraging,
    /// The log density at the end of the stretch before.
    level: Option<f64>,
}

impl Descent {
    /// Whether the last stretch climbed by more than a chain in balance would.
    fn goes_on(&mut self, log_density: f64, dimension: usize) -> bool {
        let ordinary = 2.0 * (dimension as f64 + 10.0);
        let before = self.level.replace(log_density);
        before.is_none_or(|before| log_density - before > ordinary)
            || log_density.abs() > FAR_LOG_DENSITY
    }
}

impl Automatic {
    pub fn new(settings: Adaptation, iterations: usize) -> Self {
        let pace = Pace::new(settings.delta);
        Self {
            settings,
            iterations,
            iteration: 0,
            stretch_end: 0,
            descent: None,
            search: None,
            pace,
        }
    }

    pub fn begin(
        &mut self,
        step_size: f64,
        integrator: &mut Integrator,
        density: &mut impl LogDensity,
        rng: &mut Rng,
    ) -> Result<f64, Fatal> {
        if self.iterations >= FEWEST_FOR_A_METRIC {
            let averaging = DualAveraging::around(step_size);
            self.descent = Some(Descent { averaging, level: None });
            self.search = Some(Search::new(density));
            self.open_stretch(integrator);
        }
        Ok(self.pace.restart(find_step_size(step_size, integrator, density, rng)?))
    }

    pub fn depth_limit(&self) -> u32 {
        let rise = if self.descent.is_some() { 0.0 } else { DEPTH_RISE * self.progress() };
        FIRST_DEPTH + rise as u32
    }

    pub fn learn(
        &mut self,
        transition: &Transition,
        integrator: &mut Integrator,
        density: &mut impl LogDensity,
        rng: &mut Rng,
    ) -> Result<f64, Fatal> {
        self.iteration += 1;
        let progress = self.progress();
        if progress > DIVERGENCES_COUNT {
            self.pace.heed(transition.worst_error, self.iterations);
        }
        let step_size = match &mut self.descent {
            Some(descent) => descent.averaging.learn(&self.settings, transition.acceptance),
            None => self.pace.learn(transition.acceptance, progress > AVERAGING_BEGINS),
        };
        let Some(search) = &mut self.search else { return Ok(step_size) };
        search.add(integrator, transition.leapfrogs);
        if self.iteration < self.stretch_end {
            return Ok(step_size);
        }
        if let Some(descent) = &mut self.descent
            && descent.goes_on(transition.log_density, density.dimension())
            && progress < DESCENT_ENDS
        {
            *search = Search::new(density);
            self.open_stretch(integrator);
            return Ok(step_size);
        }
        self.descent = None;
        search.update_metric(integrator, progress)?;
        self.open_stretch(integrator);
        Ok(self.pace.restart(find_step_size(step_size, integrator, density, rng)?))
    }

    pub fn final_step_size(&self) -> Option<f64> {
        self.pace.average()
    }

    fn progress(&self) -> f64 {
        self.iteration as f64 / self.iterations as f64
    }

    /// The last stretch takes in what would be too short to follow it. After it the search ends.
    fn open_stretch(&mut self, integrator: &Integrator) {
        let left = ((SEARCH_ENDS * self.iterations as f64) as usize).saturating_sub(self.iteration);
        let length = ((GROWTH * self.iteration as f64) as usize).max(SHORTEST_STRETCH);
        let (length, progress) =
            (if 2 * left < 3 * length { left } else { length }, self.progress());
        self.stretch_end = self.iteration + length;
        match &mut self.search {
            Some(search) if length > 0 => search.open_stretch(integrator, length, progress),
            _ => self.search = None,
        }
    }
}
