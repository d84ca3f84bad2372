//! The log likelihoods of the embedded Laplace approximation: the built-in ones, and the gradient
//! of any one as a function in its own right.

use std::sync::Arc;

use crate::graph::{self, Fault, Result, sum};
use crate::library::domain::Domain;
use crate::value::{Callback, Real, Value};

/// A built-in likelihood. Its arguments are the latent vector, the counts, their groups (or numbers
/// of trials), any dispersions, and the offsets. No constant is dropped.
#[derive(Clone, Copy)]
pub enum Counts {
    Poisson,
    NegativeBinomial,
    Bernoulli,
}

impl Counts {
    /// How many arguments follow the latent vector.
    pub fn arguments(self) -> usize {
        if matches!(self, Counts::NegativeBinomial) { 4 } else { 3 }
    }
}

impl Callback for Counts {
    fn name(&self) -> &str {
        "the likelihood"
    }

    fn identity(&self) -> [usize; 3] {
        [0, *self as usize, 0]
    }

    fn call(&self, arguments: Vec<Value>) -> Result<Value> {
        let [latent, counts, groups, vectors @ ..] = &arguments[..] else {
            unreachable!("the signature has these arguments")
        };
        let n = latent.reals().len();
        check_size("the second argument", groups, counts.reals().len())?;
        vectors.iter().try_for_each(|vector| check_size("a vector argument", vector, n))?;
        Domain::NON_NEGATIVE.check_all("the counts", counts, false)?;
        match self {
            Counts::Poisson => {}
            Counts::NegativeBinomial => {
                Domain::POSITIVE_FINITE.check_all("the dispersion", &vectors[0], false)?;
            }
            Counts::Bernoulli => check_size("the first argument", counts, n)?,
        }
        let offsets = vectors[vectors.len() - 1].reals();
        let term = |(i, (&y, &group)): (usize, (&Real, &Real))| {
            let k = if matches!(self, Counts::Bernoulli) { i } else { position(group, n)? };
            let x = latent.reals()[k] + offsets[k];
            Ok(match self {
                Counts::Poisson => y * x - x.exp() - (y + 1.0).lgamma(),
                // CmdStan reads the second argument as the number of trials behind each count.
                Counts::Bernoulli => y * x - group * x.log1p_exp(),
                Counts::NegativeBinomial => {
                    let dispersion = vectors[0].reals()[k];
                    let odds = x - dispersion.log();
                    dispersion.log_rising_factorial(y) - (y + 1.0).lgamma() + y * odds
                        - (y + dispersion) * odds.log1p_exp()
                }
            })
        };
        let terms = counts.reals().iter().zip(groups.reals()).enumerate().map(term);
        Ok(sum(terms.collect::<Result<Vec<Real>>>()?).into())
    }
}

fn check_size(what: &str, value: &Value, wanted: usize) -> Result<()> {
    match value.reals().len() {
        size if size == wanted => Ok(()),
        size => Err(Fault::fatal(format!("{what} has {size} elements, but must have {wanted}"))),
    }
}

fn position(group: Real, groups: usize) -> Result<usize> {
    let group = group.pin()?;
    if !(1.0..=groups as f64).contains(&group) {
        return Err(Fault::fatal(format!("a group is {group}, but must be from 1 to {groups}")));
    }
    Ok(group as usize - 1)
}

/// A log likelihood's gradient in its first argument, followed by its value.
pub struct Score(pub Arc<dyn Callback>);

impl Callback for Score {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn identity(&self) -> [usize; 3] {
        let [program, function, variant] = self.0.identity();
        [program, function, !variant]
    }

    fn call(&self, arguments: Vec<Value>) -> Result<Value> {
        let latent = arguments[0].clone();
        let value = graph::differentiable(|| self.0.call(arguments))?.real();
        let mut score = graph::gradient(value, latent.reals());
        score.push(value);
        Ok(Value::vector(score))
    }
}
