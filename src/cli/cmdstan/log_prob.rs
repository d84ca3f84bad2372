//! `method=log_prob`: points in, a CSV row of log density and gradient for each out.

use super::job::{Account, Job};
use super::table::{Argument, Kind, value};
use crate::cli::earlier;
use crate::cli::{Result, load};
use crate::model::Column;
use crate::model::methods::gradient;

pub const ARGUMENTS: &[Argument] = &[
    value("unconstrained_params", Kind::Text, "", "a JSON file with points under `params_r`"),
    value("constrained_params", Kind::Text, "", "a JSON file of parameters, or a Stan CSV file"),
    value("jacobian", Kind::Boolean, "1", "include the Jacobian of the constraints"),
];

pub fn run(job: &mut Job) -> Result<Account> {
    let (config, model) = (&job.config, &job.loaded.model);
    let file = |name| config.file(&format!("method.log_prob.{name}"));
    let (points, path) = match (file("unconstrained_params"), file("constrained_params")) {
        (Some(path), None) => (load::unconstrained_points(&path, model.dimension())?, path),
        (None, Some(path)) if crate::io::draws::is_fit(&path) => {
            (earlier::read(model, &path, false)?.every_row()?, path)
        }
        (None, Some(path)) => (vec![earlier::given_point(model, &path)?], path),
        _ => {
            return Err(
                "log_prob needs either `unconstrained_params=` or `constrained_params=`".into()
            );
        }
    };
    let source = path.display().to_string();
    job.loaded.inputs.push(path);

    let slope = |name: &String| Column { name: format!("g_{name}"), integer: false };
    let slopes: Vec<Column> = model.unconstrained_names().iter().map(slope).collect();
    let output = config.text("output.file").as_ref();
    let mut table = job.table_at(output, job.seed()?.id, &[("lp__", false)], &slopes)?;
    let rows =
        gradient::at_points(model, &points, config.flag("method.log_prob.jacobian"), &source)?;
    rows.iter().try_for_each(|row| table.writer.row(row))?;
    table.finish().map(|_| Account::default())
}
