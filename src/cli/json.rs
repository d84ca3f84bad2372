//! `--json`: a command's result in, one line of JSON on standard output out.
//!
//! `docs/diagnostics.md` lists the keys. Scripts rely on them, so none is renamed or removed.

use std::io::Write;
use std::path::Path;

use serde_json::{Map, Value, json};

use super::{Result, console};
use crate::analysis::{Overview, Row, Rows};

/// Sends a program's `print` to standard error, which leaves standard output to the object.
pub fn divert_print() {
    crate::eval::print_with(|line| drop(writeln!(std::io::stderr().lock(), "{line}")));
}

/// JSON has no NaN and no infinity. The first is `null`, and the second is a word that Python's
/// `float` and JavaScript's `Number` both read.
pub fn real(value: f64) -> Value {
    match value {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ => value.into(),
    }
}

/// An object with a `variable`, and then reals.
pub fn row<'a>(name: &str, fields: impl IntoIterator<Item = (&'a str, f64)>) -> Value {
    let fields = fields.into_iter().map(|(key, value)| (key.to_string(), real(value)));
    fields.chain([("variable".into(), name.into())]).collect::<Map<_, _>>().into()
}

/// Gives `warnings`, and prints an object with those and all that were given before.
pub fn print(mut object: Value, warnings: &[String]) -> Result {
    warnings.iter().for_each(|warning| console::warning(warning));
    object["warnings"] = console::warnings().into();
    console::verbatim(&format!("{object}\n"))
}

/// The object that `summary` prints. `method` is CmdStan's name for it.
pub fn summary(model: Option<&str>, method: &str, overview: &Overview, rows: Rows) -> Value {
    let titles = overview.titles();
    let fields = |Row { name, summary }: &Row| match method {
        "optimize" if overview.chains.len() == 1 => row(name, [("estimate", summary.mean)]),
        _ => {
            let count = titles.len() - if overview.is_markov() { 0 } else { 4 };
            row(name, titles.iter().map(String::as_str).zip(summary.values()).take(count))
        }
    };
    let mut object = extent(model, method, overview);
    object["summary"] = overview.pick(rows).into_iter().map(fields).collect();
    object
}

/// What the objects about one fit share.
pub fn extent(model: Option<&str>, method: &str, overview: &Overview) -> Value {
    json!({
        "model": model,
        "method": method,
        "draws": overview.chains.len() * overview.draws_per_chain(),
        "divergences": overview.chains.iter().map(|chain| chain.divergences).sum::<Option<usize>>(),
    })
}

/// Adds to the [`summary`] of a fit that has just been made how it was.
pub fn of_new_fit(mut summary: Value, seed: u64, seconds: f64, folder: &Path) -> Value {
    summary["seed"] = seed.into();
    summary["seconds"] = seconds.into();
    summary["output"] = folder.to_string_lossy().into();
    summary
}
