//! The recent draws of a warmup and the gradients at them, kept in stretches.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::math::dense::add_scaled;
use crate::math::dense::decompose::Grid;

/// A draw and the gradient at it.
pub(super) type Pair<'a> = (&'a [f64], &'a [f64]);

/// Estimates come from this many stretches: about the later half of the warmup so far.
const STRETCHES: usize = 3;
/// The most numbers that one stretch stores. Past that it keeps only some of its draws.
const MOST_STORED: usize = 1 << 21;
/// More draws than this in a stretch would add nothing to a fit.
const MOST_DRAWS: usize = 500;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct History {
    /// The newest is last.
    stretches: VecDeque<Stretch>,
}

/// Each vector here is a draw followed by the gradient at it.
#[derive(Clone, Serialize, Deserialize)]
struct Stretch {
    count: usize,
    means: Vec<f64>,
    /// Sums of squared deviations.
    squares: Vec<f64>,
    /// One vector in this many is stored.
    stride: usize,
    stored: Vec<f64>,
}

impl History {
    /// Starts a stretch of up to `length` draws, in place of the oldest.
    pub fn open(&mut self, dimension: usize, length: usize) {
        self.stretches.drain(..self.stretches.len().saturating_sub(STRETCHES - 1));
        let room = (MOST_STORED / (2 * dimension)).min(MOST_DRAWS);
        let stride = if room == 0 { usize::MAX } else { length.div_ceil(room).max(1) };
        let (means, squares) = (vec![0.0; 2 * dimension], vec![0.0; 2 * dimension]);
        self.stretches.push_back(Stretch { count: 0, means, squares, stride, stored: Vec::new() });
    }

    pub fn add(&mut self, draw: &[f64], gradient: &[f64]) {
        let Some(stretch) = self.stretches.back_mut() else { return };
        stretch.count += 1;
        let share = (stretch.count as f64).recip();
        let parts =
            stretch.means.chunks_mut(draw.len()).zip(stretch.squares.chunks_mut(draw.len()));
        for ((means, squares), values) in parts.zip([draw, gradient]) {
            for ((mean, squares), value) in means.iter_mut().zip(squares).zip(values) {
                let deviation = value - *mean;
                *mean += deviation * share;
                *squares += deviation * (value - *mean);
            }
            if stretch.count.is_multiple_of(stretch.stride) {
                stretch.stored.extend_from_slice(values);
            }
        }
    }

    /// The variance of each coordinate of the draws, and then of the gradients.
    pub fn variances(&self) -> Vec<f64> {
        let count = self.stretches.iter().map(|stretch| stretch.count).sum::<usize>() as f64;
        let variance = |i: usize| {
            let sum = |of: &dyn Fn(&Stretch) -> f64| self.stretches.iter().map(of).sum::<f64>();
            let mean = sum(&|stretch| stretch.count as f64 * stretch.means[i]) / count;
            let between =
                |stretch: &Stretch| stretch.count as f64 * (stretch.means[i] - mean).powi(2);
            sum(&|stretch| stretch.squares[i] + between(stretch)) / (count - 1.0)
        };
        (0..self.stretches.front().map_or(0, |stretch| stretch.means.len())).map(variance).collect()
    }

    /// The stored draws, oldest first, each with its gradient.
    pub fn stored(&self) -> Vec<Pair<'_>> {
        let vectors =
            self.stretches.iter().flat_map(|stretch| stretch.stored.chunks(stretch.means.len()));
        vectors.map(|vector| vector.split_at(vector.len() / 2)).collect()
    }
}

/// Draws and gradients as columns, centred, in the coordinates that some scales make.
pub(super) struct Sample {
    pub draws: Grid<f64>,
    pub gradients: Grid<f64>,
}

impl Sample {
    pub fn new(pairs: &[Pair], scales: &[f64]) -> Self {
        let inverses: Vec<f64> = scales.iter().map(|scale| scale.recip()).collect();
        Self {
            draws: centred(pairs.iter().map(|pair| pair.0), &inverses),
            gradients: centred(pairs.iter().map(|pair| pair.1), scales),
        }
    }
}

/// The columns, less their mean and times the factors, such that `X X'` is their covariance.
fn centred<'a>(
    columns: impl ExactSizeIterator<Item = &'a [f64]> + Clone,
    factors: &[f64],
) -> Grid<f64> {
    let (rows, count) = (factors.len(), columns.len());
    let mut mean = vec![0.0; rows];
    columns.clone().for_each(|column| add_scaled(&mut mean, (count as f64).recip(), column));
    let share = (count as f64).sqrt().recip();
    let mut data = Vec::with_capacity(rows * count);
    for column in columns {
        data.extend(
            column
                .iter()
                .zip(&mean)
                .zip(factors)
                .map(|((x, mean), factor)| (x - mean) * factor * share),
        );
    }
    Grid::new(rows, count, data)
}
