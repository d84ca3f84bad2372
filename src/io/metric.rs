//! The inverse metric in files: the JSON of `save_metric` and `metric_file`, and CSV comments.
//!
//! Clients know only CmdStan's three forms, and want the same one from every chain. So a metric
//! that is not of the form announced is given by its diagonal, and whole under names of our own.

use std::path::Path;

use super::number::{Precision, format_real};
use crate::infer::{HmcSettings, InverseMetric, MetricKind};
use crate::model::fit::State;
use crate::value::{Bindings, Datum};

const DENSE: &str = "dense_inv_metric";
const SCALES: &str = "low_rank_scales";
const VALUES: &str = "low_rank_values";
const VECTORS: &str = "low_rank_vectors";

/// How far rounding may take `inv_metric` from the diagonal of the whole metric beside it.
const ROUNDING: f64 = 1e-4;

/// A named vector, or a matrix with rows of the length given.
type Part<'a> = (&'static str, &'a [f64], Option<usize>);

/// What CmdStan's form for this kind of metric leaves out.
fn extra_parts(metric: &InverseMetric, kind: MetricKind) -> Vec<Part<'_>> {
    let row = Some(metric.dimension());
    match metric {
        InverseMetric::Dense(matrix) if kind != MetricKind::Dense => vec![(DENSE, matrix, row)],
        InverseMetric::LowRank { scales, values, vectors } => {
            vec![(SCALES, scales, None), (VALUES, values, None), (VECTORS, vectors, row)]
        }
        InverseMetric::Diagonal(_) | InverseMetric::Dense(_) => Vec::new(),
    }
}

fn list(values: &[f64], precision: Precision) -> String {
    let mut text = Vec::new();
    for (index, &value) in values.iter().enumerate() {
        if index > 0 {
            text.extend_from_slice(b", ");
        }
        super::number::push_real(&mut text, value, precision);
    }
    String::from_utf8_lossy(&text).into_owned()
}

fn rows(values: &[f64], length: Option<usize>, precision: Precision) -> Vec<String> {
    values.chunks(length.unwrap_or(values.len()).max(1)).map(|row| list(row, precision)).collect()
}

/// The comments that end warmup.
pub fn comments(
    step_size: f64,
    metric: &InverseMetric,
    kind: MetricKind,
    precision: Precision,
) -> String {
    let elements = match (kind, metric) {
        (MetricKind::Unit, _) => "No free parameters for unit metric".into(),
        // ArviZ needs a number here.
        _ if metric.dimension() == 0 && kind != MetricKind::Dense => {
            "Diagonal elements of inverse mass matrix:\nnan".into()
        }
        _ if metric.dimension() == 0 => "Elements of inverse mass matrix:\nnan".into(),
        (MetricKind::Dense, InverseMetric::Dense(matrix)) => {
            let rows = rows(matrix, Some(metric.dimension()), precision);
            format!("Elements of inverse mass matrix:\n{}", rows.join("\n"))
        }
        _ => {
            let diagonal = list(&metric.diagonal(), precision);
            format!("Diagonal elements of inverse mass matrix:\n{diagonal}")
        }
    };
    format!("Adaptation terminated\nStep size = {}\n{elements}", format_real(step_size, precision))
}

/// The comments that end a chain's file: its times, and then what [`comments`] leaves out. Any
/// earlier, some readers would take that for a draw, and cmdstanpy 1.3 for rows of the metric.
pub fn closing_comments(state: &State, kind: MetricKind, precision: Precision) -> String {
    let lines = |(name, values, row): Part| {
        std::iter::once(format!("{name}:")).chain(rows(values, row, precision))
    };
    let parts = state.metric.iter().flat_map(|metric| extra_parts(metric, kind));
    let lines = std::iter::once(state.elapsed_time()).chain(parts.flat_map(lines));
    lines.collect::<Vec<_>>().join("\n")
}

/// The text of a metric file. Its numbers are exact.
pub fn json(step_size: f64, metric: &InverseMetric, kind: MetricKind) -> String {
    let diagonal = metric.diagonal();
    let (name, values, row) = match (kind, metric) {
        (MetricKind::Dense, InverseMetric::Dense(matrix)) => {
            ("dense_e", matrix, Some(diagonal.len()))
        }
        (MetricKind::Unit, _) => ("unit_e", &diagonal, None),
        _ => ("diag_e", &diagonal, None),
    };
    // Without parameters there are no steps. cmdstanpy expects NaN, which JSON can only quote.
    let step_size = if diagonal.is_empty() {
        "\"NaN\"".into()
    } else {
        format_real(step_size, Precision::Full)
    };
    let mut text = format!("{{\n  \"stepsize\" : {step_size},\n  \"metric_type\" : \"{name}\"");
    for (key, values, row) in
        [vec![("inv_metric", &values[..], row)], extra_parts(metric, kind)].concat()
    {
        let mut rows = rows(values, row, Precision::Full);
        if row.is_some() {
            rows.iter_mut().for_each(|row| *row = format!("[ {row} ]"));
        }
        text += &format!(",\n  \"{key}\" : [ {} ]", rows.join(",\n    "));
    }
    text + "\n}\n"
}

/// What a metric file holds.
pub struct MetricFile {
    pub metric: InverseMetric,
    /// Whether `inv_metric` is only the diagonal of `metric`, or all of a diagonal one.
    pub shows_diagonal: bool,
    pub step_size: Option<f64>,
}

/// Reads a file that must hold a metric of this dimension. An error starts with the file's name.
pub fn read(path: &Path, dimension: usize) -> Result<MetricFile, String> {
    parse(super::data::read(path)?, dimension)
        .map_err(|fault| format!("{}: {fault}", path.display()))
}

fn parse(mut entries: Bindings, dimension: usize) -> Result<MetricFile, String> {
    let step_size = match entries.get("stepsize") {
        Some(Datum::Numbers { values, .. }) => {
            values.first().copied().filter(|size| *size > 0.0 && size.is_finite())
        }
        _ => None,
    };
    let mut take = |key: &str| match entries.remove(key) {
        Some(Datum::Numbers { dims, values }) => Ok(Some((dims, values))),
        Some(Datum::Unusable(reason)) => Err(format!("`{key}` {reason}")),
        Some(_) => Err(format!("`{key}` must hold only numbers")),
        None => Ok(None),
    };
    let (dims, values) = take("inv_metric")?.ok_or("`inv_metric` is missing")?;
    let shown = match dims[..] {
        [] | [_] => InverseMetric::Diagonal(values),
        [rows, columns] if rows == dimension && columns == dimension => {
            InverseMetric::Dense(values)
        }
        _ => {
            return Err(format!(
                "`inv_metric` has the sizes {dims:?}, but the model has {dimension} unconstrained \
                 parameters, so it must have [{dimension}] or [{dimension}, {dimension}]"
            ));
        }
    };
    shown.check(dimension).map_err(|fatal| fatal.0)?;
    let mut part = |key| take(key).map(|found| found.map(|(_, values)| values));
    let whole = match (part(DENSE)?, part(SCALES)?, part(VALUES)?, part(VECTORS)?) {
        (None, None, None, None) => None,
        (Some(matrix), None, None, None) => Some(InverseMetric::Dense(matrix)),
        (None, Some(scales), Some(values), Some(vectors)) => {
            Some(InverseMetric::LowRank { scales, values, vectors })
        }
        _ => {
            return Err(format!(
                "a whole metric is either `{DENSE}`, or all of `{SCALES}`, `{VALUES}` and `{VECTORS}`"
            ));
        }
    };
    let shows_diagonal = matches!(shown, InverseMetric::Diagonal(_));
    if let Some(whole) = &whole {
        whole.check(dimension).map_err(|fatal| fatal.0)?;
        let agree = |(shown, whole): (f64, f64)| (shown / whole - 1.0).abs() < ROUNDING;
        if !(shows_diagonal && shown.diagonal().into_iter().zip(whole.diagonal()).all(agree)) {
            return Err(format!(
                "`inv_metric` is not the diagonal of the metric beside it; to use it alone, remove \
                 `{DENSE}` or the `low_rank_` entries"
            ));
        }
    }
    Ok(MetricFile { metric: whole.unwrap_or(shown), shows_diagonal, step_size })
}

/// The metric in a file, if it is of the form that was asked for.
pub fn first(path: &Path, hmc: &HmcSettings, dimension: usize) -> Result<InverseMetric, String> {
    let MetricFile { metric, shows_diagonal, .. } = read(path, dimension)?;
    let fault = |fault: &str| Err(format!("{}: {fault}", path.display()));
    match hmc.metric {
        MetricKind::Unit if metric != InverseMetric::Diagonal(vec![1.0; dimension]) => {
            fault("the unit metric cannot be changed; ask for another metric, or for no file")
        }
        MetricKind::Diagonal if !shows_diagonal => {
            fault("`inv_metric` is a matrix, but the diagonal metric needs a vector")
        }
        MetricKind::Dense if shows_diagonal && dimension <= 1 => {
            Ok(InverseMetric::Dense(metric.diagonal()))
        }
        MetricKind::Dense if shows_diagonal => {
            fault("`inv_metric` is a vector, but the dense metric needs a matrix")
        }
        // Clients ask for `diag_e` whenever `inv_metric` is a vector. Without adaptation they mean
        // the metric that the step size was tuned to, which is the whole one.
        MetricKind::Diagonal if hmc.adaptation.is_some() => {
            Ok(InverseMetric::Diagonal(metric.diagonal()))
        }
        _ => Ok(metric),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_reads_back_exactly() {
        let half = 0.5_f64.sqrt();
        let (scales, values, vectors) = (vec![0.1, 3e7], vec![1.0 / 3.0], vec![half, -half]);
        let dense = InverseMetric::Dense(vec![2.0, 0.1, 0.1, 1.0 / 3.0]);
        for (metric, kind) in [
            (InverseMetric::Diagonal(vec![1e-20, 1.0 / 3.0]), MetricKind::Diagonal),
            (dense.clone(), MetricKind::Dense),
            (dense, MetricKind::Automatic),
            (InverseMetric::LowRank { scales, values, vectors }, MetricKind::Automatic),
        ] {
            let text = json(0.3, &metric, kind);
            let plain: serde_json::Value = serde_json::from_str(&text).unwrap();
            assert_eq!(plain["inv_metric"][0].is_array(), kind == MetricKind::Dense);
            let file = parse(crate::io::json::parse(text.as_bytes(), "").unwrap(), 2).unwrap();
            assert_eq!((file.metric, file.step_size), (metric, Some(0.3)));
        }
    }
}
