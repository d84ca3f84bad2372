//! Rules in, the concrete signatures that they stand for out.

use super::{Pattern, Rules};
use crate::value::{Form, Scalar, Type};

impl Rules {
    /// Every list of argument types that fits with no promotion. Where arrays may have any depth,
    /// they have up to `deepest` dimensions. Rules that take a user's function are left out.
    pub fn expand(&self, deepest: usize) -> Vec<Vec<Type>> {
        let mut signatures = Vec::new();
        for rule in &self.rules {
            let fits = |types: &Vec<Type>| self.match_types(types).is_some_and(|fit| fit.cost == 0);
            signatures.extend(combinations(&rule.arguments, deepest).into_iter().filter(fits));
        }
        signatures
    }
}

/// The types that may fit after the arguments `earlier`, and perhaps some that do not.
fn candidates(pattern: &Pattern, earlier: &[Type], deepest: usize) -> Vec<Type> {
    let deepened = |elements: Vec<Type>, least: usize, most: usize| {
        let deepen = |element: &Type, more| element.clone().with_depth(element.depth() + more);
        let at = |more| elements.iter().map(move |element| deepen(element, more));
        (least..=most).flat_map(at).collect()
    };
    match pattern {
        Pattern::Exact(type_) => vec![type_.clone()],
        Pattern::Class(_, inner) | Pattern::Data(inner) => candidates(inner, earlier, deepest),
        Pattern::Either(choices) => {
            choices.iter().flat_map(|choice| candidates(choice, earlier, deepest)).collect()
        }
        &Pattern::Array { ref element, least, open } => deepened(
            candidates(element, earlier, deepest),
            least,
            if open { deepest } else { least },
        ),
        &Pattern::Like { argument, scalar: None } if argument < earlier.len() => {
            vec![earlier[argument].clone()]
        }
        Pattern::Like { .. } => {
            let forms = [Form::Scalar, Form::Vector, Form::RowVector, Form::Matrix];
            let of = |scalar| forms.map(|form| Type::of(form, scalar));
            let elements = [&[Type::INT][..], &of(Scalar::Real), &of(Scalar::Complex)].concat();
            // Integers in the shape of a matrix take two more dimensions.
            deepened(elements, 0, deepest + 2)
        }
        Pattern::Tuple(parts) => {
            let choices = combinations(parts, deepest);
            choices.into_iter().map(|parts| Type::Tuple { depth: 0, parts }).collect()
        }
        Pattern::Function(_) | Pattern::Forwarded | Pattern::Draws(_) => Vec::new(),
    }
}

/// Each way to take one candidate for every pattern.
fn combinations(patterns: &[Pattern], deepest: usize) -> Vec<Vec<Type>> {
    patterns.iter().fold(vec![Vec::new()], |starts, pattern| {
        let mut longer = Vec::new();
        for start in &starts {
            let lasts = candidates(pattern, start, deepest).into_iter();
            longer.extend(lasts.map(|last| [&start[..], &[last]].concat()));
        }
        longer
    })
}
