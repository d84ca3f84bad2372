//! `no-prior`: a parameter that the target depends on, whose prior is flat and improper.
//!
//! A parameter has a prior if it, or anything computed from it, is the variate of a density or
//! enters the target in some other way than as a density's argument.

use super::facts::{Flow, literal};
use super::{Kind, Lint};
use crate::ir::{Constraint, Declaration, Element, Expression, Program, SizedType};
use crate::syntax::{Diagnostic, Severity};
use crate::value::Type;

/// What brms leaves flat unless it is told otherwise: names up to their first `_`.
const FLAT_IN_BRMS: [&str; 10] =
    ["b", "bs", "bsp", "bcs", "bQ", "ar", "ma", "meanme", "sdme", "delta"];

pub fn find(flow: &Flow, pedantic: bool) -> Vec<Lint> {
    // `0 ~ normal(x, 1)` is a prior too.
    let variates = flow.densities.iter().flat_map(|density| match literal(density.variate) {
        Some(_) => density.given,
        None => std::slice::from_ref(density.variate),
    });
    let weighed = flow.inputs_of(flow.read_by(variates.chain(flow.terms.iter().copied())));
    let (used, is_from_brms) = (flow.used(), is_from_brms(flow.program));
    let is_excused = |Declaration { name, sized, .. }: &Declaration| {
        let stem = name.split('_').next().unwrap_or_default();
        is_bounded(sized) || (is_from_brms && FLAT_IN_BRMS.contains(&stem))
    };
    (flow.program.parameters.iter())
        .filter(|parameter| used[parameter.slot] && !weighed[parameter.slot])
        .filter(|parameter| pedantic || !is_excused(parameter))
        .map(report)
        .collect()
}

fn report(Declaration { name, name_span, sized, type_, .. }: &Declaration) -> Lint {
    let advice = "a flat prior is improper, so only the data can hold it; add one on its scale";
    let takes_normal = [Type::REAL, Type::REAL.with_depth(1), Type::VECTOR, Type::ROW_VECTOR];
    let hint = if is_bounded(sized) {
        "its prior is uniform within its constraint".into()
    } else if takes_normal.contains(type_) {
        format!("{advice}, such as `{name} ~ normal(0, 5);`")
    } else {
        advice.into()
    };
    let message = format!("the parameter `{name}` has no prior");
    Lint::new(Kind::NoPrior, name, Diagnostic::new(Severity::Note, *name_span, message).hint(hint))
}

fn is_from_brms(program: &Program) -> bool {
    program
        .sources
        .files()
        .next()
        .is_some_and(|(_, text)| text.starts_with("// generated with brms"))
}

/// Whether a flat prior on it is proper.
pub fn is_bounded(sized: &SizedType) -> bool {
    let is_finite = |bound: &Option<Expression>| {
        bound.as_ref().is_some_and(|bound| literal(bound).is_none_or(f64::is_finite))
    };
    match &sized.element {
        Element::Tuple(parts) => parts.iter().all(is_bounded),
        Element::Numeric { constraint, .. } => match &**constraint {
            Constraint::Bounds { lower, upper } => is_finite(lower) && is_finite(upper),
            Constraint::None | Constraint::Affine { .. } => false,
            Constraint::Structured(structure) => structure.is_bounded(),
        },
    }
}
