//! Files from before a run in: draws to go on from, or initial values. Points or bindings out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::load::{self, Loaded};
use super::{Result, console};
use crate::io::draws::{self, Reader, is_fit};
use crate::io::{Earlier, data};
use crate::model::Model;
use crate::value::Bindings;

/// The parameters' columns of a file, with a warning if its run was unfinished.
pub fn read<'a>(model: &'a Model, path: &Path, may_lack: bool) -> Result<Earlier<'a>> {
    let earlier = Earlier::read(model, path, may_lack)?;
    earlier.warning().iter().for_each(|warning| console::warning(warning));
    Ok(earlier)
}

/// The point of a file that gives every parameter a value.
pub fn given_point(model: &Model, path: &Path) -> Result<Vec<f64>> {
    model.given_point(&data::read(path)?).map_err(|error| load::in_file(path, &error))
}

/// The initial values of each chain or path, from its id and its file or fit, if it has one.
pub fn inits(
    loaded: &mut Loaded,
    chains: &[(u32, Option<&Path>)],
) -> Result<Vec<Option<Arc<Bindings>>>> {
    let Loaded { model, inputs, .. } = loaded;
    let mut given: BTreeMap<&Path, Arc<Bindings>> = BTreeMap::new();
    let mut fits: BTreeMap<&Path, Vec<Earlier>> = BTreeMap::new();
    let mut all = Vec::new();
    for &(id, path) in chains {
        all.push(match path {
            None => None,
            Some(path) if is_fit(path) => {
                if !fits.contains_key(path) {
                    let files = draws::files(&[path])?;
                    fits.insert(path, starting_fit(model, path, &files)?);
                    inputs.extend(files);
                }
                Some(Arc::new(Earlier::inits_for(&fits[path], id)?))
            }
            Some(path) => {
                if !given.contains_key(path) {
                    given.insert(path, Arc::new(starting_values(model, path)?));
                    inputs.push(path.into());
                }
                Some(given[path].clone())
            }
        });
    }
    Ok(all)
}

fn starting_values(model: &Model, path: &Path) -> Result<Bindings> {
    let values = data::read(path)?;
    let doubt = model.doubt_about_inits(&values, &path.display().to_string());
    doubt.iter().for_each(|doubt| console::warning(doubt));
    Ok(values)
}

fn starting_fit<'a>(model: &'a Model, fit: &Path, files: &[PathBuf]) -> Result<Vec<Earlier<'a>>> {
    let chains: Vec<_> = files.iter().map(|file| read(model, file, true)).collect::<Result<_>>()?;
    let doubt = Earlier::check_as_start(&chains, &fit.display().to_string())?;
    doubt.iter().for_each(|doubt| console::warning(doubt));
    Ok(chains)
}

/// The seed of the fit that wrote a file, if stannic did. A pipe can be read only once, so has none.
pub fn seed(path: &Path) -> Option<u64> {
    path.is_file().then(|| Reader::open(path))?.ok()?.header.own_seed()
}
