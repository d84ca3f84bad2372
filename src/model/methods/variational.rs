//! ADVI: a normal approximation to the density with its constants, its mean, and draws from it.

use super::rows::Rows;
use super::{Columns, Quality, Seed, Sink, Start, explained, require_parameters, require_proper};
use crate::infer::Purpose;
use crate::infer::variational::{self, Breakdown, Fit, Observer, Settings, Stage};
use crate::model::{Density, Error, Model, Terms};

pub const COLUMNS: Columns = &[("lp__", false), ("log_p__", false), ("log_g__", false)];

pub struct Variational<'a> {
    model: &'a Model,
    density: Density,
    seed: Seed,
    pub fit: Fit,
}

/// `threads` share the gradient of a large model.
pub fn fit<'a>(
    model: &'a Model,
    settings: &Settings,
    start: &Start,
    threads: usize,
    observe: &mut Observer,
) -> Result<Variational<'a>, Error> {
    require_parameters(model, "variational")?;
    let mut density = model.density_with(Terms::WHOLE)?;
    density.set_threads(threads);
    let (point, rng) = (start.point(model, &mut density)?, start.seed.stream(Purpose::Sampler));
    let fit = variational::fit(&mut density, &point, settings, rng, observe)?
        .map_err(|breakdown| explain(&density, &breakdown))?;
    require_proper(model, &mut density, &fit.approximation, &point, start.seed)?;
    Ok(Variational { model, density, seed: start.seed, fit })
}

fn explain(density: &Density, breakdown: &Breakdown) -> Error {
    let what = match breakdown.stage {
        Stage::Adaptation => "ADVI cannot start: no step size eta improves the ELBO".to_string(),
        Stage::Ascent(iteration, eta) => format!(
            "ADVI diverged at iteration {iteration} with eta = {eta}: too many of its draws have \
             no finite density and gradient"
        ),
    };
    let advice = "Try a smaller eta or other initial values, and check that the posterior is proper \
                  and that the parameters' constraints are all declared";
    explained(&format!("{what}. {advice}"), density, Some(&breakdown.point), "At the last draw")
}

impl Variational<'_> {
    /// Sends the row of the mean, whose own columns are zero, and then `count` draws.
    pub fn draw(&mut self, count: usize, sink: &mut Sink) -> Result<Quality, Error> {
        let mut rows = Rows::new(self.model, COLUMNS, self.seed, sink)?;
        let (normal, rng) = (&self.fit.approximation, self.seed.stream(Purpose::Draws));
        rows.send(&[0.0; COLUMNS.len()], normal.mean())?;
        rows.send_draws(self.model, normal, count, Some(&mut self.density), rng)
    }
}

/// The warnings about how the ascent ended.
pub fn doubts(fit: &Fit) -> Vec<String> {
    /// An ELBO that ends lower than it has been, by this share and by more than one, has slipped.
    const SLIP: f64 = 0.05;
    let Fit { iterations, elbo, highest_elbo, .. } = *fit;
    if !fit.converged {
        // Clients look for the last sentence.
        vec![format!(
            "the ELBO has not settled in {iterations} iterations. The algorithm may not have converged."
        )]
    } else if highest_elbo - elbo > (SLIP * elbo.abs()).max(1.0) {
        vec![format!(
            "the ELBO ended at {elbo:.1}, but had reached {highest_elbo:.1}: this optimum may be a \
             poor one. Try a smaller eta."
        )]
    } else {
        Vec::new()
    }
}
