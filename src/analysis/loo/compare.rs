//! The cross-validations of several fits in; the fits in order, and their differences, out.

use super::{Estimate, Loo};
use crate::analysis::{align, diagnostic};

/// A difference below this is too small to matter, and its standard error is unreliable (Sivula
/// and others, 2020).
const LEAST_DIFFERENCE: f64 = 4.0;

/// With fewer observations, the standard error of a difference tends to be too low.
const FEWEST_OBSERVATIONS: usize = 100;

/// One fit's place in a comparison.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranked {
    pub name: String,
    /// Its elpd less the best fit's: `elpd_diff` and `se_diff`.
    pub difference: Estimate,
    pub elpd: Estimate,
    pub p: Estimate,
    pub looic: Estimate,
    /// The number of observations whose Pareto k is too high.
    pub unreliable: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// The best is first.
    pub fits: Vec<Ranked>,
    pub observations: usize,
    pub warnings: Vec<String>,
}

/// Checks that there are fits to compare, given the name of each and its number of observations.
pub fn check_comparable(fits: &[(&str, usize)]) -> Result<(), String> {
    let [(first, count), _, ..] = fits else {
        return Err("a comparison needs at least two fits".into());
    };
    match fits.iter().find(|(_, own)| own != count) {
        Some((other, own)) => Err(format!(
            "fits to different numbers of observations cannot be compared: {first} has {count}, \
             but {other} has {own}"
        )),
        None => Ok(()),
    }
}

/// Ranks named fits, which must be to the same observations in the same order.
pub fn compare(fits: &[(&str, &Loo)]) -> Result<Comparison, String> {
    let counts: Vec<_> = fits.iter().map(|&(name, loo)| (name, loo.observations.len())).collect();
    check_comparable(&counts)?;
    let ((first, loo), observations) = (fits[0], counts[0].1);
    let mut warnings = Vec::new();
    for (name, other) in fits {
        warnings.extend(other.warnings().iter().map(|warning| format!("{name}: {warning}")));
        let mut pairs = loo.observations.iter().zip(&other.observations);
        if let Some((left, right)) = pairs.find(|(a, b)| indices(&a.name) != indices(&b.name)) {
            warnings.push(format!(
                "{} of {first} is paired with {} of {name}. Unless they are one observation, \
                 se_diff is wrong.",
                left.name, right.name
            ));
        }
    }
    let mut order: Vec<_> = fits.iter().map(|&(name, loo)| (name, loo, loo.elpd())).collect();
    order.sort_by(|left, right| right.2.value.total_cmp(&left.2.value));
    let best = &order[0].1.observations;
    let ranked = |&(name, loo, elpd): &(&str, &Loo, Estimate)| Ranked {
        name: name.into(),
        difference: Estimate::of(loo.observations.iter().zip(best).map(|(a, b)| a.elpd - b.elpd)),
        elpd,
        p: loo.p(),
        looic: loo.looic(),
        unreliable: loo.unreliable().count(),
    };
    Ok(Comparison { fits: order.iter().map(ranked).collect(), observations, warnings })
}

fn indices(name: &str) -> &str {
    name.find('[').map_or("", |start| &name[start..])
}

impl Comparison {
    pub fn table(&self) -> String {
        let titles = ["", "elpd_diff", "se_diff", "elpd_loo", "se", "p_loo", "high_k"];
        let mut lines = vec![titles.map(String::from).to_vec()];
        for Ranked { name, difference, elpd, p, unreliable, .. } in &self.fits {
            let values = [difference.value, difference.se, elpd.value, elpd.se, p.value];
            let cells = [name.clone()].into_iter().chain(values.map(|value| diagnostic(value, 1)));
            lines.push(cells.chain([unreliable.to_string()]).collect());
        }
        align(&lines)
    }

    /// A sentence on each fit but the best, and one on what limits them all.
    pub fn verdicts(&self) -> Vec<String> {
        let best = &self.fits[0].name;
        let verdict = |Ranked { name, difference: Estimate { value, se }, .. }: &Ranked| {
            if -value < LEAST_DIFFERENCE {
                format!("{name} predicts about as well as {best}: the difference is under 4.")
            } else if -value > 2.0 * se {
                format!("{name} predicts worse than {best}, by over two standard errors.")
            } else {
                format!("{name} may predict worse than {best}, but is within two standard errors.")
            }
        };
        let mut verdicts: Vec<String> = self.fits[1..].iter().map(verdict).collect();
        if self.observations < FEWEST_OBSERVATIONS {
            verdicts.push(format!(
                "With under {FEWEST_OBSERVATIONS} observations, se_diff tends to be too low."
            ));
        }
        verdicts
    }
}
