//! Overload matching: rules and a call's arguments in, the cheapest promotion that fits out.

use super::{FunctionPattern, Pattern, Rule, Rules};
use crate::value::{Form, Scalar, Type};

/// An argument of a call, as overload matching sees it.
#[derive(Clone, Debug)]
pub enum Argument {
    /// `data` says that the value does not depend on parameters.
    Value { type_: Type, data: bool },
    /// A tuple, part by part, since some parts may be data and others not.
    Tuple(Vec<Argument>),
    /// The name of a user's function, with each of its overloads.
    Function(Vec<Callback>),
}

/// One overload of a user's function that is passed as an argument.
#[derive(Clone, Debug)]
pub struct Callback {
    /// The caller's own number for it, returned in [`Bound::Function`].
    pub index: usize,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    /// Whether its name ends in `_lpdf` or `_lpmf`.
    pub is_density: bool,
}

/// A parameter of a user's function.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub type_: Type,
    pub data_only: bool,
}

/// What an argument becomes in the matched signature.
#[derive(Clone, Debug, PartialEq)]
pub enum Bound {
    /// It is promoted to this type.
    Value(Type),
    /// It names the overload with this [`Callback::index`].
    Function(usize),
}

/// A signature that fits a call.
#[derive(Clone, Debug)]
pub struct Match {
    /// The number of promotions.
    pub cost: usize,
    pub arguments: Vec<Bound>,
    pub result: Type,
    /// Another overload of a function argument fits equally well.
    pub ambiguous: bool,
}

impl Argument {
    /// A value that is wholly data, or wholly not.
    pub fn value(type_: &Type, data: bool) -> Argument {
        match type_ {
            Type::Tuple { depth: 0, parts } => {
                Argument::Tuple(parts.iter().map(|part| Argument::value(part, data)).collect())
            }
            _ => Argument::Value { type_: type_.clone(), data },
        }
    }

    /// The cost of passing it for `parameter`, if that is allowed.
    pub fn cost_for(&self, parameter: &Parameter) -> Option<usize> {
        let cost = promotion_cost(&self.type_()?, &parameter.type_)?;
        (!parameter.data_only || self.is_data()).then_some(cost)
    }

    fn type_(&self) -> Option<Type> {
        match self {
            Argument::Value { type_, .. } => Some(type_.clone()),
            Argument::Tuple(parts) => {
                let parts = parts.iter().map(Argument::type_).collect::<Option<_>>()?;
                Some(Type::Tuple { depth: 0, parts })
            }
            Argument::Function(_) => None,
        }
    }

    fn is_data(&self) -> bool {
        match self {
            Argument::Value { data, .. } => *data,
            Argument::Tuple(parts) => parts.iter().all(Argument::is_data),
            Argument::Function(_) => false,
        }
    }
}

/// The steps along `int`, `real`, `complex` that turn `from` into `to`, summed over tuple parts.
pub fn promotion_cost(from: &Type, to: &Type) -> Option<usize> {
    if from.depth() != to.depth() {
        return None;
    }
    match (from, to) {
        (Type::Numeric { form, scalar, .. }, Type::Numeric { form: wanted, scalar: wider, .. }) => {
            (*wider as usize).checked_sub(*scalar as usize).filter(|_| form == wanted)
        }
        (Type::Tuple { parts, .. }, Type::Tuple { parts: wanted, .. })
            if parts.len() == wanted.len() =>
        {
            parts.iter().zip(wanted).map(|(from, to)| promotion_cost(from, to)).sum()
        }
        _ => None,
    }
}

impl Rules {
    /// The signature that needs the fewest promotions; the earliest among equals.
    pub fn best_match(&self, arguments: &[Argument]) -> Option<Match> {
        let mut best = None;
        for rule in &self.rules {
            let fixed = rule.arguments.len();
            if arguments.len() == fixed || (rule.variadic && arguments.len() > fixed) {
                Search { rule, arguments, chosen: Vec::new(), best: &mut best }.extend(0, &[]);
            }
        }
        best
    }
}

/// A depth-first search over each argument's promotions, needed because `$1` ties them together.
struct Search<'a> {
    rule: &'a Rule,
    arguments: &'a [Argument],
    chosen: Vec<Bound>,
    best: &'a mut Option<Match>,
}

impl<'a> Search<'a> {
    /// `forwarded` holds the parameters of the last function argument that still need values.
    fn extend(&mut self, cost: usize, forwarded: &'a [Parameter]) {
        if self.best.as_ref().is_some_and(|best| best.cost < cost) {
            return;
        }
        let position = self.chosen.len();
        let Some(pattern) = self.rule.arguments.get(position) else {
            if let Some(extra) = forward(&self.arguments[position..], forwarded) {
                self.finish(cost + extra, forwarded);
            }
            return;
        };
        match (pattern, &self.arguments[position]) {
            (Pattern::Function(function), Argument::Function(overloads)) => {
                for callback in overloads {
                    if let Some(rest) = callback.parameters.get(function.parameters.len()..) {
                        self.choose(Bound::Function(callback.index), cost, rest);
                    }
                }
            }
            (Pattern::Forwarded, Argument::Tuple(parts)) => {
                if let Some(extra) = forward(parts, forwarded) {
                    let parts = forwarded.iter().map(|part| part.type_.clone()).collect();
                    self.choose(Bound::Value(Type::Tuple { depth: 0, parts }), cost + extra, &[]);
                }
            }
            (_, argument) => {
                for (type_, extra) in self.promotions(pattern, argument) {
                    self.choose(Bound::Value(type_), cost + extra, forwarded);
                }
            }
        }
    }

    fn choose(&mut self, bound: Bound, cost: usize, forwarded: &'a [Parameter]) {
        self.chosen.push(bound);
        self.extend(cost, forwarded);
        self.chosen.pop();
    }

    /// The types that `argument` can become and `pattern` may accept, cheapest first.
    fn promotions(&self, pattern: &Pattern, argument: &Argument) -> Vec<(Type, usize)> {
        match (pattern, argument) {
            (Pattern::Data(inner), _) if argument.is_data() => self.promotions(inner, argument),
            (Pattern::Data(_) | Pattern::Forwarded, _) => Vec::new(),
            (Pattern::Tuple(patterns), Argument::Tuple(parts)) if patterns.len() == parts.len() => {
                let cheapest = |(pattern, part)| self.promotions(pattern, part).into_iter().next();
                let parts: Option<(Vec<Type>, Vec<usize>)> =
                    patterns.iter().zip(parts).map(cheapest).collect();
                Vec::from_iter(
                    parts.map(|(parts, costs)| {
                        (Type::Tuple { depth: 0, parts }, costs.iter().sum())
                    }),
                )
            }
            (_, &Argument::Value { type_: Type::Numeric { depth, form, scalar }, .. }) => {
                [Scalar::Int, Scalar::Real, Scalar::Complex][scalar as usize..]
                    .iter()
                    .zip(0..)
                    .map(|(&scalar, cost)| (Type::Numeric { depth, form, scalar }, cost))
                    .filter(|(type_, _)| self.accepts(pattern, type_))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether `type_` fits. A reference to an argument not yet chosen fits anything for now.
    fn accepts(&self, pattern: &Pattern, type_: &Type) -> bool {
        match pattern {
            Pattern::Exact(exact) => exact == type_,
            Pattern::Class(_, inner) | Pattern::Data(inner) => self.accepts(inner, type_),
            Pattern::Either(choices) => choices.iter().any(|choice| self.accepts(choice, type_)),
            Pattern::Array { element, least, open } => {
                type_.depth().checked_sub(*least).is_some_and(|deepest| {
                    (if *open { 0 } else { deepest }..=deepest)
                        .any(|depth| self.accepts(element, &type_.clone().with_depth(depth)))
                })
            }
            Pattern::Like { argument, .. } => {
                *argument >= self.chosen.len() || self.resolve(pattern).as_ref() == Some(type_)
            }
            Pattern::Tuple(patterns) => {
                let Type::Tuple { depth: 0, parts } = type_ else { return false };
                parts.len() == patterns.len()
                    && patterns.iter().zip(parts).all(|(wanted, part)| self.accepts(wanted, part))
            }
            Pattern::Forwarded => true,
            Pattern::Function(_) | Pattern::Draws(_) => false,
        }
    }

    fn accepts_callback(&self, function: &FunctionPattern, callback: &Callback) -> bool {
        let fits = |(pattern, parameter): (&Pattern, &Parameter)| {
            let given_data = matches!(pattern, Pattern::Data(_))
                || matches!(parameter.type_, Type::Numeric { scalar: Scalar::Int, .. });
            self.accepts(pattern, &parameter.type_) && (given_data || !parameter.data_only)
        };
        (function.admits_density || !callback.is_density)
            && (function.variadic || function.parameters.len() == callback.parameters.len())
            && self.accepts(&function.result, &callback.result)
            && function.parameters.iter().zip(&callback.parameters).all(fits)
    }

    /// The one type that `pattern` stands for, given the chosen arguments.
    fn resolve(&self, pattern: &Pattern) -> Option<Type> {
        match pattern {
            Pattern::Exact(type_) => Some(type_.clone()),
            Pattern::Array { element, least, .. } => {
                let element = self.resolve(element)?;
                let depth = element.depth() + least;
                Some(element.with_depth(depth))
            }
            Pattern::Like { argument, scalar } => match (self.chosen.get(*argument)?, *scalar) {
                (Bound::Value(type_), None) => Some(type_.clone()),
                (&Bound::Value(Type::Numeric { depth, form, .. }), Some(Scalar::Int)) => {
                    Some(Type::INT.with_depth(depth + form.rank()))
                }
                (&Bound::Value(Type::Numeric { depth, form, .. }), Some(scalar)) => {
                    Some(Type::Numeric { depth, form, scalar })
                }
                _ => None,
            },
            Pattern::Tuple(parts) => {
                let parts = parts.iter().map(|part| self.resolve(part)).collect::<Option<_>>()?;
                Some(Type::Tuple { depth: 0, parts })
            }
            Pattern::Draws(scalar) => {
                let all_scalars = self.chosen.iter().all(|bound| {
                    matches!(
                        bound,
                        Bound::Value(Type::Numeric { depth: 0, form: Form::Scalar, .. })
                    )
                });
                Some(Type::of(Form::Scalar, *scalar).with_depth(usize::from(!all_scalars)))
            }
            _ => None,
        }
    }

    /// Checks the references between arguments, now that all are chosen, and records the match.
    fn finish(&mut self, cost: usize, trailing: &[Parameter]) {
        let mut choices = self.rule.arguments.iter().zip(&self.chosen).zip(self.arguments);
        let consistent = choices.all(|choice| match choice {
            ((pattern, Bound::Value(type_)), _) => self.accepts(pattern, type_),
            ((Pattern::Function(function), Bound::Function(index)), Argument::Function(all)) => {
                all.iter().any(|one| one.index == *index && self.accepts_callback(function, one))
            }
            _ => false,
        });
        let Some(result) = self.resolve(&self.rule.result).filter(|_| consistent) else { return };
        match self.best {
            Some(best) if best.cost < cost => {}
            Some(best) if best.cost == cost => {
                best.ambiguous |= (best.arguments.iter().zip(&self.chosen))
                    .any(|(old, new)| matches!(new, Bound::Function(_)) && old != new);
            }
            _ => {
                let trailing = trailing.iter().map(|rest| Bound::Value(rest.type_.clone()));
                let arguments = self.chosen.iter().cloned().chain(trailing).collect();
                *self.best = Some(Match { cost, arguments, result, ambiguous: false });
            }
        }
    }
}

fn forward(arguments: &[Argument], parameters: &[Parameter]) -> Option<usize> {
    if arguments.len() != parameters.len() {
        return None;
    }
    arguments.iter().zip(parameters).map(|(argument, wanted)| argument.cost_for(wanted)).sum()
}
