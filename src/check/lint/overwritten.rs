//! `overwritten`: a value that is replaced before anything reads it, by the next pass of a loop or
//! by a later statement. Usually `=` stands for `+=`, or an index is missing.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{
    Accesses, History, ScopeKind, Store, contains, library_call, literal, same_text, sizes,
};
use super::{Kind, Lint, warning};
use crate::check::suffix::is_conditional;
use crate::check::types;
use crate::ir::{Expression, ExpressionKind, Part};
use crate::syntax::{Diagnostic, Span};

/// How many loops and branches around an assignment are looked at. It keeps the time linear.
const MOST_SCOPES: usize = 8;

pub fn find(accesses: &Accesses) -> Vec<Lint> {
    let mut search =
        Search { accesses, ranges: FxHashMap::default(), guards: FxHashMap::default() };
    let mut lints = Vec::new();
    for history in &accesses.variables {
        let mut reported = FxHashSet::default();
        for (position, store) in history.stores.iter().enumerate() {
            if store.is_update || store.is_unpacked {
                continue;
            }
            let diagnostic = match search.loop_that_overwrites(history, store) {
                Some((span, head)) => {
                    reported.insert(span).then(|| by_loop(history, store, span, head))
                }
                None => (history.stores[..position].last())
                    .filter(|earlier| search.replaces(history, earlier, store))
                    .map(|earlier| by_statement(history, earlier, store)),
            };
            lints.extend(diagnostic.map(|found| Lint::new(Kind::Overwritten, history.name, found)));
        }
    }
    lints
}

fn by_loop(history: &History, store: &Store, span: Span, head: Span) -> Diagnostic {
    let message = format!("`{}` is overwritten in a loop before it is read", history.name);
    let found = warning(store.place, message)
        .label(store.place, "this discards what earlier passes stored")
        .label(head, "in this loop");
    match history.updates_in(span).first() {
        Some(update) => found
            .label(update.span, "it accumulates here")
            .hint("write `+=` to add to it, and set its first value before the loop"),
        None => found.hint("write `+=` to sum over the loop, or index it by the loop's variable"),
    }
}

fn by_statement(history: &History, earlier: &Store, store: &Store) -> Diagnostic {
    warning(store.place, format!("`{}` is overwritten before it is read", history.name))
        .label(earlier.place, "this value is lost")
        .hint("write `+=` to add to it, or remove one of the assignments")
}

struct Search<'s, 'a> {
    accesses: &'s Accesses<'a>,
    /// For a loop and the span of one around it, whether its range changes between passes of that.
    ranges: FxHashMap<(usize, Span), bool>,
    /// For an arm, whether its condition singles out passes of a loop.
    guards: FxHashMap<usize, bool>,
}

impl Search<'_, '_> {
    /// The span and the head of a `for` loop whose next pass replaces what `store` stored.
    fn loop_that_overwrites(&mut self, history: &History, store: &Store) -> Option<(Span, Span)> {
        let accesses = self.accesses;
        let outermost = store.outer_loop?;
        let (mut at, mut is_certain) = (store.scope, true);
        for _ in 0..MOST_SCOPES {
            let scope = &accesses.scopes[at];
            let span = scope.span;
            if !contains(outermost, span.start) {
                return None;
            }
            match scope.kind {
                ScopeKind::Arm { condition, other } => {
                    if *self.guards.entry(at).or_insert_with(|| tests_counter(accesses, condition))
                    {
                        return None;
                    }
                    let twin = other.and_then(|other| history.stores_in(other).first());
                    is_certain &= twin.is_some_and(|twin| {
                        Some(accesses.scopes[twin.scope].span) == other
                            && accesses.same_text(twin.place, store.place)
                    });
                }
                ScopeKind::For { head, .. } => {
                    if !history.reads_in(span).is_empty() || accesses.has_jump_in(span) {
                        return None;
                    }
                    // A plain assignment under a condition is how a search keeps its answer.
                    let accumulates = !history.updates_in(span).is_empty();
                    let is_lost = match self.changes(&store.value_reads, span) {
                        true => is_certain || accumulates || has_density(accesses, store.value),
                        false => is_certain && accumulates && at == store.scope,
                    };
                    if is_lost && !self.changes(&store.index_reads, span) {
                        return Some((span, head));
                    }
                }
                ScopeKind::While | ScopeKind::Frame | ScopeKind::Operand => return None,
            }
            at = scope.parent;
        }
        None
    }

    /// Whether `store` is certain to replace what `earlier` computed, with no read between them.
    fn replaces(&self, history: &History, earlier: &Store, store: &Store) -> bool {
        let between = Span { start: earlier.time() + 1, end: store.time() + 1 };
        !earlier.is_unpacked
            && !is_filler(earlier)
            && history.reads_in(between).is_empty()
            && !self.accesses.has_jump_in(between)
            && match earlier.scope == store.scope {
                true => {
                    self.accesses.same_text(earlier.place, store.place)
                        && !self.is_stored_in(&store.index_reads, between)
                }
                false => self.refills(history, earlier, store),
            }
    }

    /// Whether the two are `x = ...` and `for (n in 1:N) x[n] = ...`, over all of `x`.
    fn refills(&self, history: &History, earlier: &Store, store: &Store) -> bool {
        let (accesses, scope) = (self.accesses, &self.accesses.scopes[store.scope]);
        let size = history.declaration.and_then(|declaration| sizes(declaration).next());
        let (ScopeKind::For { length: Some(length), .. }, Some(size), &[index]) =
            (&scope.kind, size, &accesses.slots_read[store.index_reads.clone()])
        else {
            return false;
        };
        let (text, counter) =
            (|span| accesses.program.sources.text(span), &accesses.variables[index]);
        scope.parent == earlier.scope
            && counter.counts == Some(store.scope)
            && text(earlier.place) == history.name
            && same_text(text(store.place), &format!("{}[{}]", history.name, counter.name))
            && accesses.same_text(*length, size.span)
            && !accesses.has_jump_in(scope.span)
            && history
                .reads_in(scope.span)
                .iter()
                .all(|read| accesses.same_text(read.span, store.place))
    }

    /// Whether any of these reads may give another value on the next pass of a loop.
    fn changes(&mut self, reads: &Range<usize>, span: Span) -> bool {
        let accesses = self.accesses;
        accesses.slots_read[reads.clone()].iter().any(|&slot| {
            let history = &accesses.variables[slot];
            let Some(counted) = history.counts else { return !history.stores_in(span).is_empty() };
            let scope = &accesses.scopes[counted];
            match &scope.kind {
                _ if scope.span == span => true,
                ScopeKind::For { head_reads, .. } if contains(span, scope.span.start) => {
                    if let Some(&known) = self.ranges.get(&(counted, span)) {
                        return known;
                    }
                    let changes = self.changes(head_reads, span);
                    self.ranges.insert((counted, span), changes);
                    changes
                }
                _ => false,
            }
        })
    }

    fn is_stored_in(&self, reads: &Range<usize>, span: Span) -> bool {
        let Accesses { slots_read, variables, .. } = self.accesses;
        slots_read[reads.clone()].iter().any(|&slot| !variables[slot].stores_in(span).is_empty())
    }
}

/// Whether a condition compares a loop's variable, as `n == 1` does.
fn tests_counter(accesses: &Accesses, condition: &Expression) -> bool {
    let is_counter = |operand: &Expression| matches!(operand.kind, ExpressionKind::Variable(slot) if accesses.variables[slot].counts.is_some());
    match &condition.kind {
        ExpressionKind::And(left, right) | ExpressionKind::Or(left, right) => {
            tests_counter(accesses, left) || tests_counter(accesses, right)
        }
        _ => library_call(condition).is_some_and(|(_, operands)| operands.iter().any(is_counter)),
    }
}

fn has_density(accesses: &Accesses, value: &Expression) -> bool {
    let mut found = false;
    value.walk(&mut |part| {
        if let Part::Expression(Expression { kind: ExpressionKind::Call(call), .. }) = part {
            found |= is_conditional(accesses.program.name_of(call.callee));
        }
    });
    found
}

/// Whether it stores the kind of value that only holds a place.
fn is_filler(store: &Store) -> bool {
    let is_uniform = |(name, arguments): (&str, &[Expression])| {
        name.starts_with("zeros_") || (name.starts_with("rep_") && literal(&arguments[0]).is_some())
    };
    store.value_reads.is_empty()
        || types::is_discrete(&store.value.type_)
        || library_call(store.value).is_some_and(is_uniform)
}
