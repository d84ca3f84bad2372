//! CmdStan's rules for the files of several chains or paths: one argument in, a file for each out.

use std::path::{Path, PathBuf};

use crate::cli::Result;

/// The files that `argument=names` has the chains write: those listed, or one name numbered.
pub fn outputs(argument: &str, names: &str, ids: &[u32]) -> Result<Vec<PathBuf>> {
    let path = Path::new(names);
    let file = |&id| if ids.len() == 1 { path.into() } else { numbered(path, id, "csv") };
    Ok(listed(argument, names, ids.len())?.unwrap_or_else(|| ids.iter().map(file).collect()))
}

/// The files that `argument=names` has the chains read: those listed, or `a_ID.json` for `a.json`
/// if the first chain's exists, or else the one file for all.
pub fn inputs(argument: &str, names: &str, ids: &[u32]) -> Result<Vec<PathBuf>> {
    let path = Path::new(names);
    let own_files = ids.len() > 1 && numbered(path, ids[0], "json").exists();
    let file = |&id| if own_files { numbered(path, id, "json") } else { path.into() };
    Ok(listed(argument, names, ids.len())?.unwrap_or_else(|| ids.iter().map(file).collect()))
}

/// The names between the commas, if there are several chains and any commas.
fn listed(argument: &str, names: &str, chains: usize) -> Result<Option<Vec<PathBuf>>> {
    let files: Vec<PathBuf> = names.split(',').map(PathBuf::from).collect();
    match files.len() {
        count if count == 1 || chains == 1 => Ok(None),
        count if count == chains => Ok(Some(files)),
        count => Err(format!("`{argument}={names}` lists {count} files for {chains} chains")),
    }
}

/// `a.csv` becomes `a_3.csv`.
fn numbered(path: &Path, id: u32, default_extension: &str) -> PathBuf {
    beside(path, &format!("_{id}."), path.extension().unwrap_or(default_extension.as_ref()))
}

/// The path with its extension replaced by `infix` and `extension`.
pub fn beside(path: &Path, infix: &str, extension: impl AsRef<std::ffi::OsStr>) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(infix);
    name.push(extension);
    path.with_file_name(name)
}
