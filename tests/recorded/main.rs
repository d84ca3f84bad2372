//! Holds each program in `tests/recorded/FAMILY/NAME/` to the numbers that CmdStan gave for it.
//!
//! `RECORDED=text` runs only the folders whose `FAMILY/NAME` contains the text.

#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;
use stannic::ir::{Callee, ExpressionKind, Part, StatementKind};
use stannic::library;
use stannic::model::{Model, Terms};
use support::{is_within, with_large_stack};

const TOLERANCE: f64 = 1e-8;
const OUTPUT_TOLERANCE: f64 = 1e-6;
/// Adaptive solvers agree only to their own tolerances.
const SOLVER_TOLERANCE: f64 = 1e-4;
const SOLVERS: [&str; 8] = [
    "ode_",
    "integrate_",
    "algebra_solver",
    "solve_newton",
    "solve_powell",
    "dae(",
    "dae_tol",
    "laplace_marginal",
];
/// How many differences are shown for one program.
const MOST_SHOWN: usize = 25;
const SAMPLER_TERMS: Terms = Terms { jacobian: true, drop_constants: true };

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/recorded")
}

fn folders(parent: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(parent).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir())
}

/// The names of the cases, as `FAMILY/NAME`.
fn cases() -> Vec<String> {
    let filter = std::env::var("RECORDED").unwrap_or_default();
    let name = |path: PathBuf| path.strip_prefix(root()).unwrap().display().to_string();
    let all: BTreeSet<String> = folders(root()).flat_map(folders).map(name).collect();
    all.into_iter().filter(|name| name.contains(&filter)).collect()
}

fn read(case: &str, file: &str) -> Result<String, String> {
    fs::read_to_string(root().join(case).join(file)).map_err(|error| format!("{file}: {error}"))
}

/// The recording, whose bare `NaN` and `Infinity` are not JSON until they are quoted.
fn recording(case: &str) -> Result<Json, String> {
    let quote = |text: String, word| text.replace(&format!(":{word}"), &format!(":\"{word}\""));
    let text =
        ["NaN", "Infinity", "-Infinity"].into_iter().fold(read(case, "expected.json")?, quote);
    serde_json::from_str(&text).map_err(|error| format!("expected.json: {error}"))
}

fn number(json: &Json) -> f64 {
    json.as_f64().or_else(|| json.as_str()?.parse().ok()).expect("a number")
}

fn numbers(json: &Json) -> Vec<f64> {
    json.as_array().expect("a list").iter().map(number).collect()
}

/// The comparisons at one recorded point.
struct Trial<'a> {
    model: &'a Model,
    recorded: &'a Json,
    point: Vec<f64>,
    tolerance: f64,
    label: String,
    differences: &'a mut Vec<String>,
}

impl Trial<'_> {
    /// `slack` lists the numbers that CmdStan itself gives inexactly.
    fn compare(&mut self, how: &str, what: &str, got: f64, wanted: f64, allowed: f64) {
        let slack = self.recorded["slack"].get(what).map_or(0.0, number);
        if !is_within(got, wanted, allowed + slack) {
            let label = &self.label;
            self.differences.push(format!("{what} is {got:?}, not {wanted:?} ({label}{how})"));
        }
    }

    fn log_density(&self, point: &[f64]) -> Result<f64, String> {
        self.model.log_density(point, SAMPLER_TERMS).map_err(|error| error.to_string())
    }

    /// Returns the gradient.
    fn density(&mut self) -> Result<Vec<f64>, String> {
        let wanted = number(&self.recorded["lp"]);
        let allowed = self.tolerance * wanted.abs().max(1.0);
        self.compare(", no tape", "lp", self.log_density(&self.point)?, wanted, allowed);
        let (log_density, gradient) = support::try_gradient(self.model, &self.point)?;
        self.compare("", "lp", log_density, wanted, allowed);
        let wanted = numbers(&self.recorded["gradient"]);
        // Small entries carry the rounding of large ones.
        let floor = wanted.iter().fold(1.0, |floor: f64, slope| floor.max(1e-4 * slope.abs()));
        for (i, (&got, wanted)) in gradient.iter().zip(wanted).enumerate() {
            let allowed = self.tolerance * wanted.abs().max(floor);
            self.compare("", &format!("gradient[{}]", i + 1), got, wanted, allowed);
        }
        Ok(gradient)
    }

    /// Central differences of the evaluator's log density. The error that they may have is judged
    /// from two step sizes, which also excuses a jump nearby.
    fn finite_differences(&mut self, gradient: &[f64]) -> Result<(), String> {
        const STEP: f64 = 1e-5;
        let rounding = 1e-14 * self.log_density(&self.point)?.abs() / STEP;
        for (i, &got) in gradient.iter().enumerate() {
            let at = |shift: f64| {
                let mut point = self.point.clone();
                point[i] += shift;
                self.log_density(&point)
            };
            let slope = |step: f64| Ok::<_, String>((at(step)? - at(-step)?) / (2.0 * step));
            let (fine, coarse) = (slope(STEP)?, slope(3.0 * STEP)?);
            let relative = 100.0 * self.tolerance * fine.abs().max(1.0);
            let allowed = relative + rounding + 3.0 * (fine - coarse).abs();
            // Under this name it gets no slack: CmdStan has no part in the comparison.
            self.compare(", by differences", &format!("slope {}", i + 1), got, fine, allowed);
        }
        Ok(())
    }

    /// The row at the point that the recorded initial values give.
    fn output(&mut self) -> Result<(), String> {
        let inits = support::bindings(&self.recorded["init"].to_string());
        let mut point = self.point.clone();
        if !self.model.unconstrain(&inits, &mut point).map_err(|error| error.to_string())? {
            return Err("the initial values leave out a parameter".into());
        }
        let row = support::try_row(self.model, &point)?;
        for (name, wanted) in self.recorded["values"].as_object().expect("an object") {
            let wanted = number(wanted);
            let allowed = self.tolerance.max(OUTPUT_TOLERANCE) * wanted.abs().max(1.0);
            self.compare("", name, row[name], wanted, allowed);
        }
        Ok(())
    }
}

fn check(case: &str, optimise: bool, differences: &mut Vec<String>) -> Result<(), String> {
    let (source, recording) = (read(case, "model.stan")?, recording(case)?);
    let model =
        support::try_model(&source, &read(case, "data.json").unwrap_or_default(), optimise)?;
    let columns: Vec<&str> = model.columns().iter().map(|column| &*column.name).collect();
    if recording["columns"] != Json::from(columns.clone()) {
        return Err(format!("the columns are {columns:?}, not {}", recording["columns"]));
    }
    let has_solver = SOLVERS.iter().any(|name| source.contains(name));
    let tolerance = if has_solver { SOLVER_TOLERANCE } else { TOLERANCE };
    for (k, recorded) in recording["points"].as_array().expect("a list").iter().enumerate() {
        let point = numbers(&recorded["unconstrained"]);
        if point.len() != model.dimension() {
            return Err(format!("the dimension is {}, not {}", model.dimension(), point.len()));
        }
        let label = format!("point {}, {}", k + 1, if optimise { "optimised" } else { "plain" });
        let mut trial = Trial { model: &model, recorded, point, tolerance, label, differences };
        trial.output()?;
        let gradient = trial.density()?;
        if optimise && k == 0 {
            trial.finite_differences(&gradient)?;
        }
    }
    Ok(())
}

#[test]
fn programs_give_cmdstans_numbers() {
    let (cases, mut report) = (cases(), String::new());
    assert!(!cases.is_empty(), "no folder matches");
    for case in &cases {
        let mut differences = Vec::new();
        let outcome = with_large_stack(|| {
            [false, true]
                .into_iter()
                .try_for_each(|optimise| check(case, optimise, &mut differences))
        });
        differences.truncate(MOST_SHOWN);
        for difference in differences.into_iter().chain(outcome.err()) {
            report += &format!("{case}: {difference}\n");
        }
    }
    assert!(report.is_empty(), "\n{report}");
}

#[test]
fn every_row_of_the_library_is_recorded() {
    if std::env::var_os("RECORDED").is_some() {
        return;
    }
    let rows = library::rows().filter(|row| !row.name.ends_with("_rng"));
    let mut missing: BTreeSet<_> = rows.map(|row| (row.name, row.rules)).collect();
    for case in cases() {
        let program = read(&case, "model.stan").and_then(|source| support::try_compile(&source));
        program.unwrap_or_else(|error| panic!("{case}: {error}")).walk(&mut |part| {
            if let Some(Callee::Library(row)) = callee(part) {
                missing.remove(&(row.name, row.rules));
            }
        });
    }
    let names: Vec<&str> = missing.into_iter().map(|(name, _)| name).collect();
    assert!(names.is_empty(), "no recorded program calls {}", names.join(", "));
}

fn callee(part: Part) -> Option<Callee> {
    match part {
        Part::Expression(expression) => match &expression.kind {
            ExpressionKind::Call(call) => Some(call.callee),
            _ => None,
        },
        Part::Statement(statement) => match &statement.kind {
            StatementKind::Call(call) => Some(call.callee),
            StatementKind::Compound { operator, .. } => Some(Callee::Library(operator)),
            StatementKind::Tilde { truncation, .. } => Some(truncation.as_ref()?.cumulative),
            _ => None,
        },
    }
}
