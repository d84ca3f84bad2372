//! Finds the stretches in a list of slots that a vector instruction can take.

use crate::tape::{Operand, Run, Slot, Term};

/// A shorter stretch of terms is quicker one term at a time.
const SHORTEST_STRETCH: usize = 6;

/// Terms whose destination and factors each either stay put or move on by one slot.
pub(super) struct Stretch<'a> {
    pub terms: &'a [Term],
    pub a: Operand,
    pub b: Operand,
}

/// The operand whose first two rows are these, if there is one.
fn operand(first: Slot, second: Slot) -> Option<Operand> {
    (second.wrapping_sub(first) <= 1).then_some(Operand { slot: first, each: second != first })
}

/// Splits terms into stretches, whose destination moves if `to_each`, and the others.
pub(super) fn stretches(mut terms: &[Term], to_each: bool) -> (Vec<Stretch<'_>>, Vec<Term>) {
    let (mut stretches, mut singles) = (Vec::new(), Vec::new());
    while let [first, rest @ ..] = terms {
        let to = Operand { slot: first.to, each: to_each };
        let factors = rest
            .first()
            .and_then(|second| operand(first.a, second.a).zip(operand(first.b, second.b)));
        let len = factors.map_or(0, |(a, b)| {
            (0..)
                .zip(terms)
                .take_while(|&(row, term)| {
                    (term.to, term.a, term.b) == (to.at(row), a.at(row), b.at(row))
                })
                .count()
        });
        if let Some((a, b)) = factors.filter(|_| len >= SHORTEST_STRETCH) {
            stretches.push(Stretch { terms: &terms[..len], a, b });
            terms = &terms[len..];
        } else {
            singles.push(*first);
            terms = rest;
        }
    }
    (stretches, singles)
}

/// The run that `slots` start with.
pub(super) fn first_run(slots: &[Slot]) -> Run {
    let source = slots
        .get(1)
        .and_then(|&second| operand(slots[0], second))
        .unwrap_or(Operand::each(slots[0]));
    Run {
        source,
        len: (0..).zip(slots).take_while(|&(row, &slot)| slot == source.at(row)).count() as u32,
    }
}

/// All of `slots` as runs, if there are at most `most`.
pub(super) fn runs(mut slots: &[Slot], most: usize) -> Option<Vec<Run>> {
    let mut runs = Vec::new();
    while !slots.is_empty() && runs.len() < most {
        let run = first_run(slots);
        slots = &slots[run.len as usize..];
        runs.push(run);
    }
    slots.is_empty().then_some(runs)
}
