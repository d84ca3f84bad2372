//! One transition of the multinomial No-U-Turn sampler, with Stan's stopping rules.
//!
//! The trajectory doubles in a random direction until it turns back or diverges. A point is drawn
//! from each new subtree in proportion to `exp(-energy)`, and replaces the earlier choice with
//! probability `min(1, subtree weight / earlier weight)`.

use std::hint::select_unpredictable;
use std::mem;

use fearless_simd::{Level, Simd, dispatch};
use rand::RngExt;

use super::integrator::{DIVERGENCE, Integrator, Momentum};
use super::{Transition, lanes};
use crate::infer::{Fatal, LogDensity, Rng};

/// Weights are rescaled when the log of one passes this, well before their sum could overflow.
const LARGEST_LOG_WEIGHT: f64 = 500.0;

/// Moves the integrator's current point by one transition. At least one step is taken.
pub(super) fn transition(
    integrator: &mut Integrator,
    density: &mut impl LogDensity,
    rng: &mut Rng,
    step_size: f64,
    max_depth: u32,
) -> Result<Transition, Fatal> {
    let momentum = integrator.launch(rng);
    let start = integrator.current;
    let mut tree = Tree {
        start_energy: integrator.points[start].energy,
        integrator,
        density,
        rng,
        step: step_size,
        tip: start,
        tail: start,
        chosen: start,
        candidate: start,
        weight: 1.0,
        subtree_weight: 0.0,
        log_offset: 0.0,
        acceptance_sum: 0.0,
        worst_error: 0.0,
        leapfrogs: 0,
        depth: 0,
    };
    let divergent = match dispatch!(Level::new(), simd => tree.grow(simd, momentum, max_depth)) {
        Ok(()) | Err(Stop::UTurn) => false,
        Err(Stop::Divergence) => true,
        Err(Stop::Fatal(fatal)) => return Err(fatal),
    };
    tree.integrator.current = tree.chosen;
    let point = &tree.integrator.points[tree.chosen];
    Ok(Transition {
        log_density: point.log_density,
        acceptance: tree.acceptance_sum / tree.leapfrogs as f64,
        step_size,
        depth: tree.depth,
        leapfrogs: tree.leapfrogs,
        divergent,
        energy: point.energy,
        worst_error: tree.worst_error,
    })
}

/// Why a trajectory ended before its greatest depth.
enum Stop {
    UTurn,
    Divergence,
    Fatal(Fatal),
}

/// Two or more consecutive points, by the momenta at their ends and the sum over all of them.
/// `last` is the end in the direction of travel. The three buffers are distinct.
#[derive(Clone, Copy)]
struct Span {
    first: Momentum,
    last: Momentum,
    sum: Momentum,
}

struct Tree<'a, D> {
    integrator: &'a mut Integrator,
    density: &'a mut D,
    rng: &'a mut Rng,
    /// The step size, negative while travelling backwards in time.
    step: f64,
    start_energy: f64,
    /// The end being extended. This and the next three index the integrator's points.
    tip: usize,
    tail: usize,
    /// The draw from the finished subtrees.
    chosen: usize,
    /// The draw from the subtree being built.
    candidate: usize,
    /// The sum of `exp(start_energy - energy - log_offset)` over the finished subtrees.
    weight: f64,
    subtree_weight: f64,
    log_offset: f64,
    acceptance_sum: f64,
    worst_error: f64,
    leapfrogs: u64,
    depth: u32,
}

impl<D: LogDensity> Tree<'_, D> {
    #[inline(always)]
    fn grow<S: Simd>(&mut self, simd: S, momentum: Momentum, max_depth: u32) -> Result<(), Stop> {
        if self.rng.random() {
            self.step = -self.step;
        }
        let next = self.advance(simd, momentum)?;
        self.accept_subtree();
        let mut whole = self.join_points(simd, momentum, next)?;
        while self.depth < max_depth {
            if self.rng.random() {
                self.step = -self.step;
                mem::swap(&mut self.tip, &mut self.tail);
                mem::swap(&mut whole.first, &mut whole.last);
            }
            let subtree = self.subtree(simd, self.depth, whole.last)?;
            self.accept_subtree();
            whole = self.join_spans(simd, whole, subtree)?;
        }
        Ok(())
    }

    /// Takes `2^depth` steps from the tip, whose momentum is given. `depth` is at least one.
    fn subtree<S: Simd>(&mut self, simd: S, depth: u32, momentum: Momentum) -> Result<Span, Stop> {
        // Recursion cannot be inlined, so each level asks for the instruction set again.
        simd.vectorize(
            #[inline(always)]
            || {
                if depth == 1 {
                    let first = self.advance(simd, momentum)?;
                    let last = self.advance(simd, first)?;
                    return self.join_points(simd, first, last);
                }
                let left = self.subtree(simd, depth - 1, momentum)?;
                let right = self.subtree(simd, depth - 1, left.last)?;
                self.join_spans(simd, left, right)
            },
        )
    }

    /// Takes one step from the tip, and enters the new point in the subtree's draw.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, momentum: Momentum) -> Result<Momentum, Stop> {
        let next = Integrator::spare_point([self.tip, self.tail, self.chosen, self.candidate]);
        let moved =
            self.integrator.leapfrog(simd, self.density, self.step, (self.tip, momentum), next);
        let moved = moved.map_err(Stop::Fatal)?;
        self.tip = next;
        self.leapfrogs += 1;

        let log_weight = self.start_energy - self.integrator.points[next].energy;
        self.worst_error = self.worst_error.max(-log_weight);
        if log_weight < -DIVERGENCE {
            return Err(Stop::Divergence);
        }
        if log_weight - self.log_offset > LARGEST_LOG_WEIGHT {
            let shrinkage = (self.log_offset - log_weight).exp();
            self.weight *= shrinkage;
            self.subtree_weight *= shrinkage;
            self.log_offset = log_weight;
        }
        let weight = (log_weight - self.log_offset).exp();
        self.acceptance_sum +=
            if self.log_offset == 0.0 { weight.min(1.0) } else { log_weight.min(0.0).exp() };

        // Reservoir sampling: the same law as choosing between halves at every join, but with one
        // candidate to keep and not one per level.
        self.subtree_weight += weight;
        let drawn = self.rng.random::<f64>() * self.subtree_weight < weight;
        self.candidate = select_unpredictable(drawn, self.tip, self.candidate);
        Ok(moved)
    }

    fn accept_subtree(&mut self) {
        let drawn = self.rng.random::<f64>() * self.weight < self.subtree_weight;
        self.chosen = select_unpredictable(drawn, self.candidate, self.chosen);
        self.weight += mem::take(&mut self.subtree_weight);
        self.depth += 1;
    }

    #[inline(always)]
    fn join_points<S: Simd>(
        &mut self,
        simd: S,
        first: Momentum,
        last: Momentum,
    ) -> Result<Span, Stop> {
        let momenta = &mut self.integrator.momenta;
        let sum = momenta.acquire();
        let [total, at_first, at_last] = momenta.get([sum, first, last]);
        let onward = lanes::join_points(simd, total, at_first, at_last);
        if onward { Ok(Span { first, last, sum }) } else { Err(Stop::UTurn) }
    }

    #[inline(always)]
    fn join_spans<S: Simd>(&mut self, simd: S, left: Span, right: Span) -> Result<Span, Stop> {
        let momenta = &mut self.integrator.momenta;
        let [left_sum, right_sum, left_first, left_last, right_first, right_last] =
            momenta.get([left.sum, right.sum, left.first, left.last, right.first, right.last]);
        let ends = [&**left_first, left_last, right_first, right_last];
        let onward = lanes::join_spans(simd, left_sum, right_sum, ends);
        for inner in [left.last, right.first, right.sum] {
            momenta.release(inner);
        }
        if onward { Ok(Span { last: right.last, ..left }) } else { Err(Stop::UTurn) }
    }
}
