//! Finds the stretches in a list of slots that a vector instruction can take.

use crate::tape::{Operand, Run, Slot, Term};

/// A stretch must have a term in so many rows, to be quicker than taking them one at a time.
const ROWS_PER_TERM: usize = 7;
/// The furthest that a stretch steps between terms.
const LONGEST_STEP: u32 = 16;

/// Terms whose destination and factors each either stay put or move on together.
pub(super) struct Stretch {
    pub to: Slot,
    pub a: Operand,
    pub b: Operand,
    /// One for each row. A row with no term has zero, and must be masked.
    pub weights: Vec<f64>,
    pub has_gaps: bool,
}

/// The stretch that `terms` start with, and how many of them it takes. A `b` of `one` is no factor.
fn first_stretch(
    terms: &[Term],
    to_each: bool,
    one: Slot,
    fewest: usize,
) -> Option<(Stretch, usize)> {
    let &[first, second, ..] = terms else { return None };
    let operand = |slot, next| Operand { slot, each: slot != next };
    let (to, a, b) = (
        Operand { slot: first.to, each: to_each },
        operand(first.a, second.a),
        operand(first.b, second.b),
    );
    // A mask would hide the NaN of a true zero weight, and can only guard one factor in reverse.
    let mut may_skip = !to_each || b == Operand::same(one);
    let (mut rows, mut taken) = (0, 0);
    let row_of = |term: &Term| {
        term.to
            .wrapping_sub(to.slot)
            .max(term.a.wrapping_sub(a.slot))
            .max(term.b.wrapping_sub(b.slot))
    };
    for term in terms {
        let row = row_of(term);
        may_skip &= term.weight != 0.0;
        let is_next = if may_skip {
            (rows..rows + LONGEST_STEP).contains(&row)
        } else {
            row == taken && row == rows
        };
        if !is_next || (term.to, term.a, term.b) != (to.at(row), a.at(row), b.at(row)) {
            break;
        }
        // Too sparse already; stopping here also keeps the search linear.
        if row as usize > ROWS_PER_TERM * (taken as usize + 2) {
            break;
        }
        (rows, taken) = (row + 1, taken + 1);
    }
    let (rows, taken) = (rows as usize, taken as usize);
    (taken >= fewest + rows.min(64) / ROWS_PER_TERM * usize::from(taken < rows)).then(|| {
        let mut weights = vec![0.0; rows];
        terms[..taken].iter().for_each(|term| weights[row_of(term) as usize] = term.weight);
        (Stretch { to: to.slot, a, b, weights, has_gaps: taken < rows }, taken)
    })
}

/// Splits terms into stretches of at least `fewest`, whose destination moves if `to_each`, and the others.
pub(super) fn stretches(
    mut terms: &[Term],
    to_each: bool,
    one: Slot,
    fewest: usize,
) -> (Vec<Stretch>, Vec<Term>) {
    let (mut stretches, mut singles) = (Vec::new(), Vec::new());
    while let [first, rest @ ..] = terms {
        if let Some((stretch, taken)) = first_stretch(terms, to_each, one, fewest) {
            stretches.push(stretch);
            terms = &terms[taken..];
        } else {
            singles.push(*first);
            terms = rest;
        }
    }
    (stretches, singles)
}

/// The run that `slots` start with.
pub(super) fn first_run(slots: &[Slot]) -> Run {
    let source = Operand { slot: slots[0], each: slots.get(1) != Some(&slots[0]) };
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
