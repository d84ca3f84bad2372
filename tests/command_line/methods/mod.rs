//! The methods other than `sample`.

mod closed_forms;
mod earlier_fits;
mod everyday;
mod failures;
mod recorded;

use super::*;

/// A folder with a program whose posterior is not quite normal, and its data.
fn workshops() -> Folder {
    let folder = Folder::with_program(include_str!("workshops.stan"));
    folder.write("d.json", include_str!("workshops.json"));
    folder
}

impl Folder {
    /// Runs a method with a fixed seed, and with `d.json` if there is one. Returns `output.csv`.
    #[track_caller]
    fn method(&self, arguments: &str) -> Draws {
        let data = if self.path("d.json").exists() { "data file=d.json" } else { "" };
        self.succeed(&format!("run m.stan {data} random seed=1 output sig_figs=17 {arguments}"));
        self.draws("output.csv")
    }
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = found.iter().zip(expected).all(|(found, goal)| (found - goal).abs() <= tolerance);
    assert!(is_near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

/// Each column has this mean and standard deviation, to within `share` of the latter.
#[track_caller]
fn assert_moments(draws: &Draws, expected: &[(&str, f64, f64)], share: f64) {
    for &(name, mean, sd) in expected {
        assert_near(&<[f64; 2]>::from(draws.mean_and_sd(name)), &[mean, sd], share * sd);
    }
}
