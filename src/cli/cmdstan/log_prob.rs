//! `method=log_prob`: points in, a CSV row of log density and gradient for each out.

use std::iter;

use super::Config;
use crate::cli::load::{self, Build};
use crate::cli::{Result, console};
use crate::infer::LogDensity;
use crate::io::{CsvWriter, json};
use crate::model::Terms;

pub fn run(build: &Build, config: &Config) -> Result {
    let unconstrained = config.file("method.log_prob.unconstrained_params");
    let (path, constrained) =
        match (unconstrained, config.file("method.log_prob.constrained_params")) {
            (Some(path), None) => (path, false),
            (None, Some(path)) => (path, true),
            _ => {
                let message =
                    "log_prob needs either `unconstrained_params=` or `constrained_params=`";
                return Err(message.into());
            }
        };
    let mut loaded = super::begin(build, config)?;
    loaded.inputs.push(path.clone());
    let output = loaded.reserve(config.text("output.file").as_ref())?;
    let model = &loaded.model;
    let points = if constrained {
        let mut point = vec![0.0; model.dimension()];
        let complete = model.unconstrain(&json::read(&path)?, &mut point);
        if !complete.map_err(|error| load::in_file(&path, &error))? {
            return Err(format!("{}: log_prob needs a value for every parameter", path.display()));
        }
        vec![point]
    } else {
        load::unconstrained_points(&path, model.dimension())?
    };

    let mut writer = CsvWriter::new(output, config.precision());
    writer.comment(&config.file_comments());
    let names: Vec<_> =
        model.unconstrained_names().iter().map(|name| format!("g_{name}")).collect();
    writer.header(
        iter::once("lp__").chain(names.iter().map(String::as_str)).map(|name| (name, false)),
    );
    let jacobian = config.flag("method.log_prob.jacobian");
    let mut density = model.density(jacobian).map_err(|error| error.to_string())?;
    let mut rows = Vec::new();
    for (index, point) in points.iter().enumerate() {
        let mut row = vec![0.0; 1 + point.len()];
        row[0] = density.gradient(point, &mut row[1..]).map_err(|fatal| fatal.0)?;
        // A rejected point is an error, but a density of zero is an answer.
        if !row[0].is_finite()
            && let Err(error) = model.log_density(point, Terms { jacobian, drop_constants: true })
        {
            let (path, number, error) = (path.display(), index + 1, error.to_string());
            return Err(format!("{path}: at point {number}: {}", console::unlabelled(&error)));
        }
        rows.push(row);
    }
    rows.iter().try_for_each(|row| writer.row(row))?;
    writer.flush()
}
