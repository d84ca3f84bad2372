//! A job's rows in, a [`Fit`] out.

use super::fit::{Chain, Contents};
use super::run::Job;
use super::{Fit, Result, variables};
use crate::infer::require_room;
use crate::io::draws::{DROPPED, Header};
use crate::io::{STAN_VERSION, compiler_version};
use crate::model::Column;
use crate::model::methods::Columns;

/// The setting that tells a run's data from others.
pub(super) const DATA_CHECKSUM: &str = "stannic_data_checksum";
/// The setting of quantities that were generated with other data than were fitted.
pub(super) const OTHER_DATA: &str = "stannic_other_data";

/// The columns of a job's rows. Of those that are sure to be equal, one is stored.
pub(super) struct Record<'a> {
    job: &'a Job<'a>,
    columns: Vec<Column>,
    stored: Vec<usize>,
    places: Vec<usize>,
}

impl<'a> Record<'a> {
    /// For `columns` that end with the model's.
    pub fn new(job: &'a Job<'a>, columns: Vec<Column>) -> Self {
        let all: Vec<usize> = (0..columns.len()).collect();
        let (stored, places) = job.model.distinct(&all, all.len());
        Self { job, columns, stored, places }
    }

    /// For a method's own columns, and then the model's.
    pub fn after(job: &'a Job<'a>, own: Columns) -> Self {
        Self::new(job, columns(own, job.model.columns()))
    }

    /// Stores every column, and so needs no output tape.
    pub fn whole(job: &'a Job<'a>, own: Columns, rest: &[Column]) -> Self {
        let columns = columns(own, rest);
        let all: Vec<usize> = (0..columns.len()).collect();
        Self { job, columns, stored: all.clone(), places: all }
    }

    /// Chains with room for so many rows each, whose `settings` are by their paths under the method.
    pub fn chains(
        &self,
        count: u32,
        rows: usize,
        method: &str,
        settings: &[(&str, String)],
    ) -> Result<Vec<Chain>> {
        let (each, width) = (rows.saturating_mul(self.stored.len()), self.columns.len());
        require_room(each.saturating_mul(count as usize * size_of::<f64>()), || {
            let rows = rows.saturating_mul(count as usize);
            format!("{rows} draws of {width} columns: take fewer, or keep fewer variables")
        })?;
        let version = ["major", "minor", "patch"].into_iter().zip(STAN_VERSION);
        let mut all: Vec<(String, String)> = version
            .map(|(part, number)| (format!("stan_version_{part}"), number.to_string()))
            .collect();
        all.push(("model".into(), format!("{}_model", self.job.name)));
        all.push(("method".into(), method.into()));
        all.extend(
            settings.iter().map(|(path, value)| (format!("method.{method}.{path}"), value.clone())),
        );
        let dropped = self.job.model.dropped();
        all.extend((!dropped.is_empty()).then(|| (DROPPED.into(), dropped.join(","))));
        let chain = |id: u32| {
            let own = [
                ("id", id.to_string()),
                ("random.seed", self.job.seed.to_string()),
                ("output.sig_figs", "17".into()),
                ("stanc_version", compiler_version()),
                (DATA_CHECKSUM, self.job.data_checksum.to_string()),
            ];
            let settings = all.iter().cloned().chain(own.map(|(path, value)| (path.into(), value)));
            let header = Header {
                file: format!("chain {id}"),
                settings: settings.collect(),
                ..Header::default()
            };
            Chain { header, values: Vec::with_capacity(each), ..Chain::default() }
        };
        Ok((1..=count).map(chain).collect())
    }

    /// The length of a stored row.
    pub fn width(&self) -> usize {
        self.stored.len()
    }

    #[inline]
    pub fn push(&self, row: &[f64], values: &mut Vec<f64>) {
        if self.stored.len() == row.len() {
            values.extend_from_slice(row);
        } else {
            values.extend(self.stored.iter().map(|&column| row[column]));
        }
    }

    pub fn finish(self, chains: Vec<Chain>, notes: Vec<String>) -> Fit {
        let is_generated = chains[0].header.method() == "generate_quantities";
        let declared = variables::declared(self.job.model, is_generated);
        let (names, integer) = self.columns.into_iter().map(|own| (own.name, own.integer)).unzip();
        let mut fit =
            Fit::new(Contents { names, integer, places: self.places, declared, notes }, chains);
        fit.threads = self.job.run.threads;
        fit
    }
}

fn columns(own: Columns, rest: &[Column]) -> Vec<Column> {
    let own = own.iter().map(|&(name, integer)| Column { name: name.into(), integer });
    own.chain(rest.iter().cloned()).collect()
}
