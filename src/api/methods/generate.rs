//! A model and an earlier fit in, the generated quantities for its draws out.

use std::time::Instant;

use super::elapsed;
use crate::api::record::{DATA_CHECKSUM, OTHER_DATA, Record};
use crate::api::{ErrorKind, Fit, Model, Result, Run};
use crate::model::in_parallel;
use crate::model::methods::{self, Seed, generate};

impl Model {
    /// Runs the generated quantities for the draws of an earlier fit, and gives those alone. Random
    /// transformed data are the fit's.
    pub fn generate(&self, fit: &Fit, run: &Run) -> Result<Fit> {
        let seeds: Vec<_> = fit
            .chains
            .iter()
            .map(|chain| (chain.header.file.clone(), chain.header.own_seed()))
            .collect();
        let data_seed = seeds.iter().find_map(|&(_, seed)| seed);
        run.perform(self, data_seed, |job| {
            let (model, seed, count) = (job.model, job.seed, seeds.len() as u32);
            let doubt =
                generate::doubt_about_data(model, data_seed.unwrap_or(seed), &seeds, false)?;
            let record = Record::whole(job, &[], generate::columns(model)?);
            let earlier = fit.earlier(model, false)?;
            let from_chains = u8::from(fit.header().origin().is_markov()).to_string();
            let mut settings =
                vec![("num_chains", count.to_string()), ("stannic_from_chains", from_chains)];
            let fitted = fit.header().setting(DATA_CHECKSUM);
            if fitted.is_some_and(|fitted| fitted != job.data_checksum.to_string()) {
                settings.push((OTHER_DATA, "1".into()));
            }
            let mut chains =
                record.chains(count, earlier[0].count(), "generate_quantities", &settings)?;
            let work = chains.iter_mut().zip(&earlier).zip(1..).collect();
            let failed = in_parallel(work, job.threads, |((chain, earlier), id)| {
                let (began, mut done) = (Instant::now(), 0);
                let points = earlier.draws().map_err(ErrorKind::Data.of())?;
                let failed = generate::run(model, &points, Seed { seed, id }, &mut |row| {
                    record.push(row, &mut chain.values);
                    done += 1;
                    run.report(id, done, points.len())
                })?;
                chain.closing = elapsed(began, "Generated Quantities");
                Ok(failed)
            });
            let failed = methods::failed_rows(&failed.into_iter().collect::<Result<Vec<_>>>()?);
            Ok(record.finish(chains, doubt.into_iter().chain(failed).collect()))
        })
    }
}
