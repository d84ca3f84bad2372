//! Rules in, the concrete signatures that they stand for out.

use super::{Pattern, Rules};
use crate::value::{Form, Scalar, Type};

impl Rules {
    /// Every list of argument types that fits with no promotion. Where arrays may have any depth,
    /// they have up to `deepest` dimensions. Rules that take a user's function are left out.
    pub fn expand(&self, deepest: usize) -> Vec<Vec<Type>> {
        let mut signatures = Vec::new();
        for rule in &self.rules {
            let choices = rule.arguments.iter().map(|pattern| candidates(pattern, deepest));
            let fits = |types: &Vec<Type>| self.match_types(types).is_some_and(|fit| fit.cost == 0);
            signatures.extend(combinations(choices).into_iter().filter(fits));
        }
        signatures
    }
}

/// The types that may fit. A reference to another argument stands for all of them.
fn candidates(pattern: &Pattern, deepest: usize) -> Vec<Type> {
    let deepened = |elements: Vec<Type>, least: usize, most: usize| {
        let deepen = |element: &Type, more| element.clone().with_depth(element.depth() + more);
        let at = |more| elements.iter().map(move |element| deepen(element, more));
        (least..=most).flat_map(at).collect()
    };
    match pattern {
        Pattern::Exact(type_) => vec![type_.clone()],
        Pattern::Class(_, inner) | Pattern::Data(inner) => candidates(inner, deepest),
        Pattern::Either(choices) => {
            choices.iter().flat_map(|choice| candidates(choice, deepest)).collect()
        }
        &Pattern::Array { ref element, least, open } => {
            deepened(candidates(element, deepest), least, if open { deepest } else { least })
        }
        Pattern::Like { .. } => {
            let forms = [Form::Scalar, Form::Vector, Form::RowVector, Form::Matrix];
            let of = |scalar| forms.map(|form| Type::of(form, scalar));
            let elements = [&[Type::INT][..], &of(Scalar::Real), &of(Scalar::Complex)].concat();
            // Integers in the shape of a matrix take two more dimensions.
            deepened(elements, 0, deepest + 2)
        }
        Pattern::Tuple(parts) => {
            let choices = combinations(parts.iter().map(|part| candidates(part, deepest)));
            choices.into_iter().map(|parts| Type::Tuple { depth: 0, parts }).collect()
        }
        Pattern::Function(_) | Pattern::Forwarded | Pattern::Draws(_) => Vec::new(),
    }
}

/// Each way to take one type from every list.
fn combinations(lists: impl Iterator<Item = Vec<Type>>) -> Vec<Vec<Type>> {
    lists.fold(vec![Vec::new()], |starts, list| {
        let mut longer = Vec::new();
        for start in &starts {
            longer.extend(list.iter().map(|last| [start, std::slice::from_ref(last)].concat()));
        }
        longer
    })
}
