//! One path of Pathfinder (Zhang, Carpenter, Gelman and Vehtari, 2022): a starting point in; the
//! best normal approximation along the way of L-BFGS out.
//!
//! Every iterate's evidence lower bound (ELBO) is estimated from the same standard normal draws,
//! so that the comparison is between the approximations and not between their luck.

mod approximation;

pub use approximation::Approximation;

use super::normal::{fill_standard, log_kernel};
use super::optimize::{Optimizer, Settings, Step, Stop};
use super::{Fatal, LogDensity, Normal, Rng, room_for};

/// An estimate of the ELBO, over the draws that were not rejected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Elbo {
    pub value: f64,
    pub rejected: usize,
}

impl Elbo {
    fn beats(self, other: Self) -> bool {
        (other.rejected, self.value) > (self.rejected, other.value)
    }
}

/// An approximation, and where on the path it is from.
pub struct Candidate {
    pub approximation: Approximation,
    pub elbo: Elbo,
    pub iteration: usize,
}

/// A point of the path.
pub struct Iterate<'a> {
    pub optimizer: &'a Optimizer,
    /// There is none at the start, nor where the density is rejected at every draw.
    pub candidate: Option<&'a Candidate>,
    /// The best so far, which may be that one.
    pub best: Option<&'a Candidate>,
    /// The evaluations of the density so far, with or without the gradient.
    pub evaluations: u64,
}

pub struct Path {
    pub best: Option<Candidate>,
    /// The optimiser's last iteration, and where it ended.
    pub last: Step,
    pub end: Vec<f64>,
    /// As [`Optimizer::obstacle`].
    pub obstacle: Option<Vec<f64>>,
    pub evaluations: u64,
}

/// Follows L-BFGS, which `settings` must name. The draws for each ELBO are the first of `rng`.
pub fn follow(
    density: &mut impl LogDensity,
    start: &[f64],
    settings: &Settings,
    elbo_draws: usize,
    mut rng: Rng,
    observe: &mut dyn FnMut(&Iterate) -> Result<(), Fatal>,
) -> Result<Path, Fatal> {
    let mut optimizer = Optimizer::new(density, start, settings)?;
    let mut judge = Judge::new(start.len(), elbo_draws, &mut rng)?;
    let (mut best, mut candidate) = (None::<Candidate>, None);
    loop {
        let last = *optimizer.last();
        let evaluations = last.evaluations + judge.evaluations;
        let new: Option<&Candidate> = candidate.as_ref();
        let is_best =
            new.is_some_and(|new| best.as_ref().is_none_or(|old| new.elbo.beats(old.elbo)));
        let leader = if is_best { new } else { best.as_ref() };
        observe(&Iterate { optimizer: &optimizer, candidate: new, best: leader, evaluations })?;
        best = candidate.take().filter(|_| is_best).or(best);
        if last.stop.is_some() {
            // A path that leads to infinity has passed nothing worth approximating.
            let best = best.filter(|_| last.stop != Some(Stop::Unbounded));
            let (end, obstacle) =
                (optimizer.position().into(), optimizer.obstacle().map(Vec::from));
            return Ok(Path { best, last, end, obstacle, evaluations });
        }

        let Step { iteration, stop, .. } = optimizer.step(density)?;
        if !stop.is_some_and(Stop::is_failure)
            && let Some(history) = optimizer.history()
            && let Some(approximation) =
                Approximation::new(optimizer.position(), optimizer.direction(), history)
        {
            let elbo = judge.elbo(density, &approximation)?;
            candidate = elbo.map(|elbo| Candidate { approximation, elbo, iteration });
        }
    }
}

/// Estimates ELBOs from one set of standard normal draws.
struct Judge {
    draws: Vec<f64>,
    point: Vec<f64>,
    evaluations: u64,
}

impl Judge {
    fn new(dimension: usize, count: usize, rng: &mut Rng) -> Result<Self, Fatal> {
        let mut draws = room_for(dimension.saturating_mul(count), "numbers in the ELBO's draws")?;
        draws.resize(dimension * count, 0.0);
        fill_standard(rng, &mut draws);
        Ok(Self { draws, point: vec![0.0; dimension], evaluations: 0 })
    }

    fn elbo(
        &mut self,
        density: &mut impl LogDensity,
        approximation: &Approximation,
    ) -> Result<Option<Elbo>, Fatal> {
        let (mut total, mut accepted, mut rejected) = (0.0, 0, 0);
        for standard in self.draws.chunks_exact(self.point.len().max(1)) {
            approximation.place(standard, &mut self.point);
            let log_density = density.value(&self.point)?;
            self.evaluations += 1;
            if log_density.is_finite() {
                total += log_density - log_kernel(standard);
                accepted += 1;
            } else {
                rejected += 1;
            }
        }
        let value = total / f64::from(accepted) - approximation.log_density_at_mean();
        Ok(value.is_finite().then_some(Elbo { value, rejected }))
    }
}
