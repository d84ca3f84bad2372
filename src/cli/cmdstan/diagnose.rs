//! `method=diagnose`: an initial point in; its gradient beside finite differences out.

use std::fmt::Write;

use super::job::{Account, Job, figures};
use super::table::{Argument, Kind, POSITIVE, group, value};
use crate::cli::Result;
use crate::model::methods::gradient::{self, Comparison};

pub const ARGUMENTS: &[Argument] =
    &[value("test", Kind::Choice(TESTS), "gradient", "what to check")];

const TESTS: &[Argument] = &[group("gradient", GRADIENT, "the gradient, by finite differences")];

const GRADIENT: &[Argument] = &[
    value("epsilon", POSITIVE, "1e-6", "the step of the differences"),
    value("error", POSITIVE, "1e-6", "the largest discrepancy that passes"),
];

pub fn run(job: &mut Job) -> Result<Account> {
    let starts = job.starts(1)?;
    let (config, model, start) = (&job.config, &job.loaded.model, starts.all()[0]);
    let epsilon = config.number("method.diagnose.test.gradient.epsilon")?;
    let tolerance: f64 = config.number("method.diagnose.test.gradient.error")?;
    let mut file = job.file(config.text("output.file").as_ref(), start.seed.id)?;
    let Comparison { point, log_density, gradient, differences } =
        gradient::compare(model, &start, epsilon)?;

    let mut text = format!(
        "\n Log probability={}\n\n{:>10}{:>16}{:>16}{:>16}{:>16}",
        figures(log_density, 6),
        "param idx",
        "value",
        "model",
        "finite diff",
        "error"
    );
    let errors: Vec<f64> =
        gradient.iter().zip(&differences).map(|(exact, rough)| exact - rough).collect();
    for index in 0..point.len() {
        let _ = write!(text, "\n{index:10}");
        for column in [&point, &gradient, &differences, &errors] {
            let _ = write!(text, "{:>16}", figures(column[index], 6));
        }
    }
    job.say(&format!("TEST GRADIENT MODE\n{text}"));
    file.comment(&text);
    file.flush()?;

    let is_off = |&index: &usize| errors[index].is_nan() || errors[index].abs() > tolerance;
    match (0..point.len()).filter(is_off).collect::<Vec<_>>()[..] {
        [] => Ok(Account::default()),
        ref off @ [first, ..] => Err(format!(
            "the gradient and the finite differences are more than {} apart in {} of {} \
             coordinates, the first of which is `{}`",
            figures(tolerance, 6),
            off.len(),
            point.len(),
            model.unconstrained_names()[first]
        )),
    }
}
