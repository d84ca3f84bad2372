//! `unassigned`: a read that is certain to come before the variable's first assignment, and an
//! output that is never assigned.

use super::facts::{Accesses, History, Read, contains, literal, sizes};
use super::{Kind, Lint, warning};

pub fn find(accesses: &Accesses) -> Vec<Lint> {
    accesses.variables.iter().filter_map(|history| examine(accesses, history)).collect()
}

fn examine(accesses: &Accesses, history: &History) -> Option<Lint> {
    let declaration = history.declaration?;
    // The spare arguments of solvers are empty.
    if sizes(declaration).any(|size| literal(size) == Some(0.0)) {
        return None;
    }
    let name = history.name;
    let settings = || history.stores.iter().filter(|store| !store.is_update);
    let first = settings().next();
    // In a loop, an assignment further down may have run on an earlier pass.
    let around = first.and_then(|first| first.outer_loop);
    let last = around.and_then(|span| settings().rfind(|store| contains(span, store.time())));
    let is_too_early = |read: &&Read| {
        first.is_none_or(|first| read.span.start <= first.time())
            && around.zip(last).is_none_or(|(span, last)| {
                let runs_before_all = contains(accesses.scopes[read.scope].span, last.place.start);
                !contains(span, read.span.start) || (read.is_scalar && runs_before_all)
            })
    };
    let update = history.updates.iter().find(is_too_early).map(|read| (read.span, "updated"));
    let read = history.reads.iter().find(is_too_early).map(|read| (read.span, "read"));
    let diagnostic = match update.into_iter().chain(read).min_by_key(|(span, _)| span.start) {
        Some((span, verb)) => warning(span, format!("`{name}` is {verb} before it is assigned"))
            .label(declaration.name_span, "declared here, with no value")
            .hint(match verb {
                "updated" => {
                    "a variable does not start at zero; give it a first value where it is declared"
                }
                _ => "assign it first; until then a real is NaN, and an integer is -2147483648",
            }),
        None if history.is_output && first.is_none() => {
            warning(declaration.name_span, format!("`{name}` is never assigned"))
                .hint("it is written out with every draw; give it a value, or remove it")
        }
        None => return None,
    };
    Some(Lint::new(Kind::Unassigned, name, diagnostic))
}
