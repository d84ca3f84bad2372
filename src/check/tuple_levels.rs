//! The levels of a tuple's leaves: its parts that are not tuples, in the order written.
//!
//! A declared variable has one level throughout, but a literal's parts keep their own, and so do
//! an argument's. A frame mask has a bit for each argument and then one for each leaf of those.

use super::{Checker, types};
use crate::ir::{Expression, ExpressionKind, Level, Slot};
use crate::value::Type;

fn leaves(type_: &Type) -> Vec<&Type> {
    match type_ {
        Type::Numeric { .. } => vec![type_],
        Type::Tuple { parts, .. } => parts.iter().flat_map(leaves).collect(),
    }
}

/// How many bits an argument takes beside its own.
fn extra_bits(type_: &Type) -> usize {
    if matches!(type_, Type::Tuple { .. }) { leaves(type_).len() } else { 0 }
}

impl Checker<'_> {
    /// [`Call::leaves`](crate::ir::Call::leaves) for these arguments.
    pub(super) fn argument_leaves(&self, arguments: &[Expression]) -> Vec<Level> {
        let tuples = arguments.iter().filter(|argument| {
            extra_bits(&argument.type_) > 0
                && !matches!(argument.kind, ExpressionKind::Function { .. })
        });
        tuples.flat_map(|tuple| self.leaf_levels(tuple)).collect()
    }

    /// The level of `tuple.part`, counting from 0.
    pub(super) fn part_level(&self, tuple: &Expression, part: usize) -> Level {
        self.part_leaves(tuple, part).into_iter().fold(Level::DATA, |all, leaf| all | leaf)
    }

    fn part_leaves(&self, tuple: &Expression, part: usize) -> Vec<Level> {
        let Type::Tuple { parts, .. } = &tuple.type_ else { return Vec::new() };
        let first = parts[..part].iter().flat_map(leaves).count();
        self.leaf_levels(tuple)[first..][..leaves(&parts[part]).len()].to_vec()
    }

    fn leaf_levels(&self, value: &Expression) -> Vec<Level> {
        let each = |level: &dyn Fn(usize) -> Level| {
            let leaves = leaves(&value.type_).into_iter().enumerate();
            let level = |(k, leaf)| if types::is_discrete(leaf) { Level::DATA } else { level(k) };
            leaves.map(level).collect()
        };
        match &value.kind {
            _ if value.level == Level::DATA || extra_bits(&value.type_) == 0 => {
                each(&|_| value.level)
            }
            ExpressionKind::Tuple(parts) => {
                parts.iter().flat_map(|part| self.leaf_levels(part)).collect()
            }
            ExpressionKind::Part { tuple, part } => self.part_leaves(tuple, *part),
            ExpressionKind::Index { container: inner, .. } | ExpressionKind::Promote(inner) => {
                self.leaf_levels(inner)
            }
            ExpressionKind::Array(elements) => {
                let elements: Vec<_> = elements.iter().map(|item| self.leaf_levels(item)).collect();
                each(&|k| self.cast(elements.iter().any(|item| item[k] != Level::DATA)).level)
            }
            ExpressionKind::Variable(slot) if let Some(first) = self.first_leaf_bit(*slot) => {
                each(&|k| Level::argument(first + k))
            }
            _ => each(&|_| value.level),
        }
    }

    /// Where the bits of a variable's leaves begin, if it is an argument.
    fn first_leaf_bit(&self, slot: Slot) -> Option<usize> {
        let parameters = &self.functions.signature(self.context.function?).parameters;
        let earlier = parameters.iter().take(slot).map(|parameter| extra_bits(&parameter.type_));
        (slot < parameters.len()).then(|| parameters.len() + earlier.sum::<usize>())
    }
}
