//! Initial values: from a file, at random, or some of each.

use rand::RngExt;

use super::restore::MOST_FIGURES;
use super::{Density, Error, Model, data, known};
use crate::graph::{self, Fault};
use crate::infer::Rng;
use crate::library::constraints::Rounding;
use crate::syntax::nearest;
use crate::value::Bindings;

/// How far from zero, unconstrained, a parameter with no initial value starts.
pub const DEFAULT_RADIUS: f64 = 2.0;

/// How many random points are tried.
const TRIES: usize = 100;

impl Model {
    /// Overwrites the coordinates of the parameters that are given, and says whether all were. The
    /// others keep their values, on which later bounds may depend.
    pub fn unconstrain(&self, values: &Bindings, point: &mut [f64]) -> Result<bool, Error> {
        let instance = &self.instance;
        let mut evaluator = instance.evaluator(instance.settings());
        // Clients make initial values from the draws in a file.
        let rounding = Rounding::to_figures(MOST_FIGURES, false);
        let (mut start, mut complete) = (0, true);
        let mut faults = data::Faults::new(&instance.program);
        for ((declaration, shape), free) in instance.parameters().zip(&instance.free) {
            let own =
                &mut point[start..][..free.count().map_err(|fault| instance.error(&fault))?];
            start += own.len();
            let mut set = || -> graph::Result<()> {
                let Some(datum) = values.get(&declaration.name) else {
                    complete &= own.is_empty();
                    return evaluator.constrain(declaration, shape, &mut &known(own)[..]).map(drop);
                };
                let value = data::convert(&declaration.name, shape, datum.clone())?;
                evaluator.set_variable(declaration.slot, value);
                own.copy_from_slice(&evaluator.unconstrain(declaration, rounding)?);
                Ok(())
            };
            if !faults.taints(declaration) {
                faults.note(declaration, set());
            }
        }
        faults.report()?;
        Ok(complete)
    }

    /// The point that has these values, which must be of every parameter.
    pub fn given_point(&self, values: &Bindings) -> Result<Vec<f64>, Error> {
        let mut point = vec![0.0; self.dimension()];
        if self.unconstrain(values, &mut point)? {
            return Ok(point);
        }
        let names = self.program().parameters.iter().map(|parameter| parameter.name.as_str());
        let absent: Vec<_> = names.filter(|&name| !values.contains_key(name)).collect();
        let message = format!(
            "there must be a value for every parameter (variable does not exist: name={})",
            absent.join(", ")
        );
        Err(Error::plain(&message).about_input())
    }

    /// Initial values may have other variables, but to have only others is likely a mistake.
    pub fn doubt_about_inits(&self, values: &Bindings, source: &str) -> Option<String> {
        let names = || self.program().parameters.iter().map(|parameter| parameter.name.as_str());
        if self.dimension() == 0
            || values.is_empty()
            || names().any(|name| values.contains_key(name))
        {
            return None;
        }
        let near = values.keys().find_map(|given| Some((given, nearest(given, names())?)));
        let hint = near.map(|(given, name)| format!("; is `{name}` meant by `{given}`?"));
        Some(format!(
            "{source} names none of the program's parameters, so all start at random{}",
            hint.unwrap_or_default()
        ))
    }

    /// A point where the log density and its gradient are finite. The parameters that `inits`
    /// leaves out are drawn within `radius` of zero on the unconstrained scale.
    pub fn initial_point(
        &self,
        inits: Option<&Bindings>,
        radius: f64,
        density: &mut Density,
        rng: &mut Rng,
    ) -> Result<Vec<f64>, Error> {
        let is_given = |name: &String| inits.is_some_and(|inits| inits.contains_key(name));
        let mut parameters = self.instance.parameters();
        let is_random = radius > 0.0
            && parameters
                .any(|(parameter, shape)| !is_given(&parameter.name) && !data::is_empty(shape));
        let tries = if is_random { TRIES } else { 1 };
        let (mut point, mut gradient) = (vec![0.0; self.dimension()], vec![0.0; self.dimension()]);
        for attempt in 1..=tries {
            if is_random {
                point.fill_with(|| radius * (2.0 * rng.random::<f64>() - 1.0));
            }
            match inits.map(|inits| self.unconstrain(inits, &mut point)) {
                Some(Err(error)) if error.is_fatal() || attempt == tries => {
                    return Err(error.fatal());
                }
                Some(Err(_)) => continue,
                _ => {}
            }
            let log_density = density.evaluate(&point, &mut gradient)?;
            if log_density.is_finite() && gradient.iter().all(|slope| slope.is_finite()) {
                return Ok(point);
            }
        }
        let cause = density.diagnose(&point).unwrap_or_else(|| self.bad_gradient(&gradient));
        Err(match (is_random, inits) {
            (true, _) => {
                cause.within(&format!("none of {TRIES} initial points is usable; at the last"))
            }
            (false, Some(_)) => cause.within("the initial values are not usable").about_input(),
            (false, None) => cause.within("the initial point is not usable"),
        }
        .fatal())
    }

    /// Names the first coordinate whose slope is not finite.
    fn bad_gradient(&self, gradient: &[f64]) -> Error {
        let Some(position) = gradient.iter().position(|slope| !slope.is_finite()) else {
            return self.instance.error(&Fault::reject("the log density is not finite"));
        };
        let (name, slope) = (&self.unconstrained_names()[position], gradient[position]);
        let fault = Fault::reject(format!("the gradient with respect to {name} is {slope}"));
        self.at_parameter(name, fault)
    }

    /// The fault, at the declaration of the parameter that has this coordinate.
    pub(super) fn at_parameter(&self, coordinate: &str, fault: Fault) -> Error {
        let variable = coordinate.split(['.', ':']).next();
        let mut parameters = self.instance.program.parameters.iter();
        self.instance.error(&match parameters.find(|p| Some(&*p.name) == variable) {
            Some(parameter) => fault.at(parameter.span),
            None => fault,
        })
    }
}
