//! A fit and `--data` in; the data to check it against, and any doubt that they are its own, out.
//!
//! A checkpoint has the checksums of the data files. The files of draws have only their names.

use std::path::{Path, PathBuf};

use crate::cli::Result;
use crate::cli::chains::{record, resume};
use crate::cli::data::Data;
use crate::io::checkpoint::Checkpoint;
use crate::io::draws::Fit;
use crate::value::Bindings;

/// The variables of the data, of a table only those `wanted`, and a clause on why there are none
/// or why they are in doubt. It is an error only if what was `given` cannot be read.
pub fn read(
    fit: &Fit,
    given: &Data,
    wanted: &[&str],
) -> Result<(Option<Bindings>, Option<String>)> {
    let (data, doubt) = match find(fit, given) {
        Ok(found) => found,
        Err(reason) => return Ok((None, Some(reason))),
    };
    let sources = match data.read(wanted) {
        Ok(sources) => sources,
        Err(fault) if given.sources.is_empty() => return Ok((None, Some(fault))),
        Err(fault) => return Err(fault),
    };
    let mut bindings = Bindings::new();
    for (name, datum) in sources.into_iter().flat_map(|source| source.bindings) {
        if bindings.insert(name.clone(), datum).is_some() && wanted.contains(&name.as_str()) {
            let fault = format!("`{name}` is given twice in the data");
            return if given.sources.is_empty() { Ok((None, Some(fault))) } else { Err(fault) };
        }
    }
    Ok((Some(bindings), doubt))
}

fn find(fit: &Fit, given: &Data) -> Result<(Data, Option<String>)> {
    // To take a pipe's checksum would use it up.
    let checkpoint = checkpoint(fit).filter(|_| given.files().all(Path::is_file));
    if let Some((path, mut checkpoint)) = checkpoint {
        return match record::data(&mut checkpoint, &path, given) {
            Ok(data) => Ok((data, None)),
            Err(fault) if given.sources.is_empty() => {
                Err(fault.trim_end_matches(record::REMEDY).into())
            }
            Err(_) => {
                let doubt = format!("the data in {given} are not those that were fitted");
                Ok((given.clone(), Some(doubt)))
            }
        };
    }
    let mut data = given.clone();
    if given.sources.is_empty() {
        data = Data::of_fit(fit.header());
        if data.sources.is_empty() {
            return Err("the fit records no data file".into());
        }
        if let Some(gone) = data.files().find(|file| !file.is_file()) {
            return Err(format!("the fit's data file {} is not to be found", gone.display()));
        }
    }
    let written = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let is_newer = data.files().any(|file| written(file) > written(&fit.paths()[0]));
    let doubt = format!(
        "the data are read from {data}{}. The fit has no checkpoint to confirm that they are its own",
        if is_newer { ", which was written after the draws" } else { "" }
    );
    Ok((data, Some(doubt)))
}

/// That of the run which wrote the fit's first file.
fn checkpoint(fit: &Fit) -> Option<(PathBuf, Checkpoint)> {
    let path = resume::locate(&fit.paths()[0]).ok()?;
    let (checkpoint, _claim) = Checkpoint::read(&path).ok()?;
    let agrees = |key: &str| {
        checkpoint.arguments.get(key).map(|value| value.trim()) == fit.header().setting(key)
    };
    ["method", "random.seed", "data.file"].into_iter().all(agrees).then_some((path, checkpoint))
}
