//! The summaries of all columns in; the few that the page has room for out.

use super::distribution::Sorted;
use crate::analysis::names::variable;
use crate::analysis::table::leading;
use crate::analysis::{Overview, Row, Rows, Summary, is_internal, selects};

/// The most columns in a part of the page: by default, and when variables are asked for.
#[derive(Clone, Copy)]
pub struct Room(usize, usize);

pub const TABLE: Room = Room(100, 1000);
pub const INTERVALS: Room = Room(60, 300);
pub const PLOTS: Room = Room(8, 40);

/// This many with the highest R-hat, and as many with the least effective size, are added.
const WORST: usize = 2;

/// The draws of a column that is plotted.
pub struct Column {
    /// Its index among the overview's rows.
    pub row: usize,
    pub name: String,
    /// Chain after chain.
    pub values: Vec<f64>,
    pub sorted: Sorted,
    /// Those of warmup, if they were saved: equally many of each chain.
    pub warmup: Vec<f64>,
}

impl Column {
    /// The rank of each draw as a share of all, from 0 to 1. Ties are in a scrambled order, so
    /// that they favour no chain.
    pub fn ranks(&self) -> Vec<f64> {
        let scrambled = |index: usize| (index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut order: Vec<usize> = (0..self.values.len()).collect();
        order.sort_unstable_by(|&a, &b| {
            self.values[a].total_cmp(&self.values[b]).then(scrambled(a).cmp(&scrambled(b)))
        });
        let mut ranks = vec![0.0; order.len()];
        for (rank, &index) in order.iter().enumerate() {
            ranks[index] = (rank as f64 + 0.5) / order.len() as f64;
        }
        ranks
    }
}

pub struct Choice<'a> {
    pub asked_for: &'a [String],
    /// Variables with an element for each observation, which have sections of their own.
    pub pointwise: Vec<String>,
}

impl Choice<'_> {
    /// Indices of the overview's rows, in order. A row that is left out stays so when more are
    /// added to the overview.
    pub fn pick(&self, overview: &Overview, room: Room, may_be_constant: bool) -> Vec<usize> {
        let rows = &overview.rows;
        let first = |indices: &[usize], most| -> Vec<usize> {
            let names: Vec<&str> = indices.iter().map(|&index| &*rows[index].name).collect();
            leading(&names, most).into_iter().map(|at| indices[at]).collect()
        };
        let all = 0..rows.len();
        if !self.asked_for.is_empty() {
            let is_wanted = |row: &Row| self.asked_for.iter().any(|one| selects(one, &row.name));
            return first(
                &all.filter(|&index| is_wanted(&rows[index])).collect::<Vec<_>>(),
                room.1,
            );
        }
        let is_fit =
            |row: &Row| !is_internal(&row.name) && (may_be_constant || varies(&row.summary));
        let (mut pointwise, mut ordinary): (Vec<usize>, Vec<usize>) = all
            .filter(|&index| is_fit(&rows[index]))
            .partition(|&index| self.is_pointwise(&rows[index]));
        // `generate` may have made nothing else.
        if ordinary.iter().all(|&index| rows[index].name == "lp__") {
            ordinary.append(&mut pointwise);
        }
        let most = if ordinary.len() <= room.0 + 2 * WORST { ordinary.len() } else { room.0 };
        let mut picked = first(&ordinary, most);
        if overview.is_markov() {
            let is_poor = |&index: &usize| overview.mixes_poorly(&rows[index].summary);
            let mut suspects: Vec<usize> =
                pointwise.into_iter().filter(is_poor).chain(ordinary).collect();
            let measures: [fn(&Summary) -> f64; 2] =
                [|summary| -summary.r_hat, |summary| summary.ess_bulk.min(summary.ess_tail)];
            for measure in measures {
                let of = |index: &usize| measure(&rows[*index].summary);
                suspects.retain(|index| !of(index).is_nan());
                suspects.sort_by(|left, right| of(left).total_cmp(&of(right)));
                picked.extend(suspects.iter().take(WORST));
            }
        }
        picked.sort_unstable();
        picked.dedup();
        picked
    }

    fn is_pointwise(&self, row: &Row) -> bool {
        self.pointwise.iter().any(|name| name == variable(&row.name))
    }

    /// What to say under a part of the page that shows `shown` columns.
    pub fn omissions(&self, overview: &Overview, shown: usize) -> Option<String> {
        let all = overview.posterior().count();
        if !self.asked_for.is_empty() {
            let asked = overview.pick(Rows::Of(self.asked_for)).len();
            let part = if shown < asked {
                format!("{shown} of the {asked}")
            } else {
                format!("the {asked}")
            };
            return Some(format!(
                "This shows {part} columns that were asked for, of {all} in all."
            ));
        }
        let pointwise = overview.posterior().filter(|row| self.is_pointwise(row)).count();
        let worst = if overview.is_markov() { ", and those that mix worst" } else { "" };
        let apart = match &self.pointwise[..] {
            [] => String::new(),
            [one] => format!(" `{one}` has its own section."),
            [first @ .., last] => {
                format!(" `{}` and `{last}` have their own sections.", first.join("`, `"))
            }
        };
        (shown < all).then(|| {
            let how = match shown + pointwise < all {
                true => format!(": the start of each variable{worst}"),
                false => String::new(),
            };
            format!(
                "This shows {shown} of {all} columns{how}.{apart} `--variables` chooses others."
            )
        })
    }
}

/// One with draws that are not finite counts as varying.
fn varies(summary: &Summary) -> bool {
    summary.sd.is_nan() || summary.sd > 1e-14 * summary.mean.abs()
}
