//! A function's name in, what its ending means out.

use std::borrow::Cow;

/// What the end of a function's name allows it to do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Suffix {
    Plain,
    Density,
    Random,
    Target,
    Jacobian,
}

pub fn ending(name: &str) -> &str {
    name.rsplit_once('_').map_or("", |(_, suffix)| suffix)
}

impl Suffix {
    pub fn of(name: &str) -> Suffix {
        match ending(name) {
            "lpdf" | "lpmf" | "lupdf" | "lupmf" => Suffix::Density,
            "rng" => Suffix::Random,
            "lp" => Suffix::Target,
            "jacobian" => Suffix::Jacobian,
            _ => Suffix::Plain,
        }
    }
}

pub fn is_unnormalised(name: &str) -> bool {
    matches!(ending(name), "lupdf" | "lupmf")
}

/// Whether a call has `|` after its first argument.
pub fn is_conditional(name: &str) -> bool {
    Suffix::of(name) == Suffix::Density || matches!(ending(name), "cdf" | "lcdf" | "lccdf")
}

/// The name under which a function is defined: `x_lpdf` for `x_lupdf`.
pub fn normalised(name: &str) -> Cow<'_, str> {
    match name.rsplit_once('_') {
        Some((family, "lupdf")) => format!("{family}_lpdf").into(),
        Some((family, "lupmf")) => format!("{family}_lpmf").into(),
        _ => name.into(),
    }
}
