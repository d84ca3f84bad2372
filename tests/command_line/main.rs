//! The `stannic` executable, run as a user would run it, in a scratch folder.

mod calibration;
mod data;
mod errors;
mod everyday;
mod format;
mod inspect;
mod json;
mod limits;
mod loo;
mod methods;
mod metrics;
mod output;
mod posteriors;
mod report;
mod resume;
mod run;
mod stand_in;
mod summary;
mod tables;
mod terminal;
mod verdicts;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// A small model with data, a bounded parameter and random generated quantities.
const PROGRAM: &str = "\
data { int<lower=0> n; vector[n] y; }
parameters { real mu; real<lower=0> sigma; }
model {
  sigma ~ exponential(1);
  y ~ normal(mu, sigma);
}
generated quantities { real next = normal_rng(mu, sigma); int large = 1234567890; }
";
const DATA: &str = r#"{"n": 6, "y": [1, 2, 3, 4, 2, 3]}"#;

/// A scratch folder that starts with `m.stan` and `d.json`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self::with_program(PROGRAM);
        folder.write("d.json", DATA);
        folder
    }

    fn with_program(program: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("m.stan", program);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Copies in a program of `stan_models/` and its data, as `m.stan` and `d.json`.
    fn with_example(name: &str) -> Self {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("stan_models").join(name);
        let read = |extension| fs::read_to_string(path.with_extension(extension)).unwrap();
        let folder = Self::with_program(&read("stan"));
        folder.write("d.json", &read("json"));
        folder
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stannic"));
        command.args(line.split_whitespace()).current_dir(&self.0).env_remove("STAN_NUM_THREADS");
        command
    }

    /// Standard output and standard error of a command that must succeed.
    #[track_caller]
    fn succeed(&self, line: &str) -> (String, String) {
        texts(self.command(line).output().unwrap(), 0)
    }

    /// The object that a command prints, and nothing else, when given `--json`.
    #[track_caller]
    fn object(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.succeed(&format!("{line} --json")).0).unwrap()
    }

    /// Standard error of a command that must fail with status 1.
    #[track_caller]
    fn fail(&self, line: &str) -> String {
        texts(self.command(line).output().unwrap(), 1).1
    }

    fn draws(&self, name: &str) -> Draws {
        let text = self.read(name);
        let mut lines = text.lines().filter(|line| !line.starts_with('#'));
        let names: Vec<String> = lines.next().unwrap().split(',').map(String::from).collect();
        let row = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
        let rows: Vec<Vec<f64>> = lines.map(row).collect();
        assert!(rows.iter().all(|row| row.len() == names.len()));
        Draws { names, rows }
    }
}

#[track_caller]
fn texts(output: Output, status: i32) -> (String, String) {
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert_eq!(output.status.code(), Some(status), "{stderr}");
    assert!(stderr.lines().count() < 40, "{stderr}");
    (stdout, stderr)
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

#[derive(Debug, PartialEq)]
struct Draws {
    names: Vec<String>,
    rows: Vec<Vec<f64>>,
}

impl Draws {
    fn column(&self, name: &str) -> Vec<f64> {
        let index = self.names.iter().position(|known| known == name).unwrap();
        self.rows.iter().map(|row| row[index]).collect()
    }

    fn mean_and_sd(&self, name: &str) -> (f64, f64) {
        let (values, count) = (self.column(name), self.rows.len() as f64);
        let mean = values.iter().sum::<f64>() / count;
        (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt())
    }
}
