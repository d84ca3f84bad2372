//! Compiles and runs programs given as text. All the work is done on a thread with a large stack.

#![allow(dead_code, reason = "each test binary uses a part of this")]

use std::collections::BTreeMap;
use std::sync::Arc;

use stannic::infer::{LogDensity, Purpose, stream};
use stannic::ir::Program;
use stannic::model::{Model, Options, fit};
use stannic::syntax::Sources;
use stannic::value::Bindings;
use stannic::{check, io};

/// The values of one output row, by CmdStan's dotted names.
pub type Row = BTreeMap<String, f64>;

pub fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    fit::with_large_stack(work).unwrap()
}

pub fn try_compile(source: &str) -> Result<Arc<Program>, String> {
    with_large_stack(|| Ok(check::compile(Sources::from_text("model.stan", source))?.program))
}

/// Reads JSON; an empty text stands for `{}`.
pub fn bindings(json: &str) -> Bindings {
    let json = if json.is_empty() { "{}" } else { json };
    io::json::parse(json.as_bytes(), "data.json").unwrap_or_else(|error| panic!("{error}"))
}

pub fn try_model(source: &str, data: &str, optimise: bool) -> Result<Model, String> {
    let (program, options) = (try_compile(source)?, Options { seed: 1, optimise });
    with_large_stack(|| Model::new(program, bindings(data), options).map_err(|e| e.to_string()))
}

/// An optimised model, which must load.
pub fn model(source: &str, data: &str) -> Model {
    try_model(source, data, true).unwrap_or_else(|error| panic!("{error}"))
}

/// The sampler's log density and its gradient, from the tape.
pub fn try_gradient(model: &Model, point: &[f64]) -> Result<(f64, Vec<f64>), String> {
    with_large_stack(|| {
        let mut density = model.density(true).map_err(|error| error.to_string())?;
        let mut gradient = vec![0.0; point.len()];
        let log_density = density.gradient(point, &mut gradient).map_err(|fatal| fatal.0)?;
        Ok((log_density, gradient))
    })
}

pub fn gradient(model: &Model, point: &[f64]) -> (f64, Vec<f64>) {
    try_gradient(model, point).unwrap_or_else(|error| panic!("{error}"))
}

/// `count` output rows at one point, which differ in their random draws.
pub fn try_rows(model: &Model, point: &[f64], count: usize) -> Result<Vec<Vec<f64>>, String> {
    with_large_stack(|| {
        let mut writer = model.writer().map_err(|error| error.to_string())?;
        let mut rng = stream(1, 1, Purpose::Output);
        let mut rows = vec![vec![0.0; model.columns().len()]; count];
        for row in &mut rows {
            writer.row(point, &mut rng, row).map_err(|error| error.to_string())?;
        }
        Ok(rows)
    })
}

pub fn try_row(model: &Model, point: &[f64]) -> Result<Row, String> {
    let names = model.columns().iter().map(|column| column.name.clone());
    Ok(names.zip(try_rows(model, point, 1)?.remove(0)).collect())
}

/// The output of a program with no data and no parameters.
pub fn outputs(source: &str) -> Row {
    try_row(&model(source, ""), &[]).unwrap_or_else(|error| panic!("{error}"))
}

/// `count` draws of each column of a program with no data and no parameters.
pub fn draws(source: &str, count: usize) -> BTreeMap<String, Vec<f64>> {
    let model = model(source, "");
    let rows = try_rows(&model, &[], count).unwrap_or_else(|error| panic!("{error}"));
    let column = |k: usize| rows.iter().map(|row| row[k]).collect();
    model.columns().iter().enumerate().map(|(k, named)| (named.name.clone(), column(k))).collect()
}

/// The value of an `int` or `real` expression, or the error that it raises.
pub fn try_evaluate(expression: &str) -> Result<f64, String> {
    let model = try_model(&format!("generated quantities {{ real x = {expression}; }}"), "", true)?;
    Ok(try_row(&model, &[])?["x"])
}

pub fn evaluate(expression: &str) -> f64 {
    try_evaluate(expression).unwrap_or_else(|error| panic!("{error}"))
}

/// The first error of a program that loads and is then run with every coordinate at `at`.
pub fn failure(source: &str, data: &str, at: f64) -> String {
    let program = try_compile(source).unwrap_or_else(|error| panic!("{error}"));
    with_large_stack(|| {
        let model = match Model::new(program, bindings(data), Options { seed: 1, optimise: true }) {
            Ok(model) => model,
            Err(error) => return error.to_string(),
        };
        let point = vec![at; model.dimension()];
        let in_model = model.diagnose(&point, true).map(|error| error.to_string());
        in_model.or_else(|| try_row(&model, &point).err()).expect("the program should fail")
    })
}

/// Whether the two agree to `tolerance`, which is relative for magnitudes above 1.
pub fn is_close(got: f64, wanted: f64, tolerance: f64) -> bool {
    is_within(got, wanted, tolerance * wanted.abs().max(1.0))
}

/// Infinities and NaN agree only with themselves.
pub fn is_within(got: f64, wanted: f64, allowed: f64) -> bool {
    got == wanted
        || (got.is_nan() && wanted.is_nan())
        || (allowed.is_finite() && (got - wanted).abs() <= allowed)
}

#[track_caller]
pub fn assert_close(got: f64, wanted: f64, tolerance: f64) {
    assert!(is_close(got, wanted, tolerance), "{got:e} is not within {tolerance:e} of {wanted:e}");
}
