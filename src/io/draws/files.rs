//! Folders and files in, the files of a fit's draws out.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Header, Reader};
use crate::io::binary::{self, PARQUET, SPOOL, has_extension};
use crate::io::folder::is_fit_file;
use crate::io::reason;

/// Whether `path` names a fit, and not a file of values.
pub fn is_fit(path: &Path) -> bool {
    path.is_dir() || is_named_as_draws(path)
}

/// The files that `paths` name. A folder stands for the files of draws directly in it, in the
/// order of their numbers; profiles, `diagnostic_file` output and other tables are passed over.
pub fn files(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>, String> {
    let mut files = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        files.extend(if path.is_dir() { in_folder(path)? } else { vec![path.into()] });
    }
    Ok(files)
}

/// In the order in which they are preferred.
const EXTENSIONS: [&str; 3] = [SPOOL, PARQUET, "csv"];

/// Whether the name is that of a file of draws.
pub fn is_named_as_draws(path: &Path) -> bool {
    EXTENSIONS.iter().any(|extension| has_extension(path, extension))
}

fn in_folder(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let failure = |error| format!("cannot read {}: {}", folder.display(), reason(&error));
    let mut forms: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for entry in fs::read_dir(folder).map_err(failure)? {
        let path = entry.map_err(failure)?.path();
        if is_named_as_draws(&path) && path.is_file() && holds_draws(&path)? {
            forms.entry(path.with_extension("")).or_default().push(path);
        }
    }
    let mut files: Vec<PathBuf> = forms.into_values().map(one_of).collect::<Result<_, _>>()?;
    if files.is_empty() {
        let folder = folder.display();
        return Err(format!(
            "the folder {folder} has no Stan CSV files of draws, and no Parquet ones"
        ));
    }
    // Shorter names go first, so that chain 2 comes before chain 10.
    files.sort_by_cached_key(|path| (path.file_stem().map(|stem| stem.len()), path.clone()));
    Ok(files)
}

/// Of the forms of one chain, that which is to be read: a copy may have lost the run's settings.
fn one_of(mut forms: Vec<PathBuf>) -> Result<PathBuf, String> {
    forms.sort_by_key(|path| EXTENSIONS.iter().position(|own| has_extension(path, own)));
    if forms.len() == 1 || has_extension(&forms[0], SPOOL) {
        return Ok(forms.swap_remove(0));
    }
    let mut described = Vec::new();
    for path in &forms {
        let Header { settings, .. } = Reader::open(path)?.header;
        described.extend((!settings.is_empty()).then_some((path, settings)));
    }
    match &described[..] {
        [(first, own), (second, other), ..] if own != other => Err(format!(
            "{} and {} are from different runs: name the files that are meant",
            first.display(),
            second.display()
        )),
        [(first, _), ..] => Ok(first.to_path_buf()),
        [] => Ok(forms[0].clone()),
    }
}

fn holds_draws(path: &Path) -> Result<bool, String> {
    if !has_extension(path, "csv") {
        // A wide file is slow to open, and a broken chain must not go unnoticed.
        let is_draws =
            |Reader { header, .. }| !header.settings.is_empty() || header.column("lp__").is_some();
        return Ok(
            is_fit_file(path) || Reader::open(path).map_or_else(|_| is_broken(path), is_draws)
        );
    }
    // A file that opens as Stan's do counts even if it is broken, or a chain would go unnoticed.
    let mut opening = Vec::new();
    let read = crate::io::open(path)?.take(32).read_to_end(&mut opening);
    read.map_err(|error| format!("cannot read {}: {}", path.display(), reason(&error)))?;
    let is_stans = String::from_utf8_lossy(&opening).contains("# stan_version");
    Ok(Reader::open(path).map_or(is_stans, |Reader { header, .. }| {
        (is_stans || header.column("lp__").is_some()) && !has_momenta(path, &header)
    }))
}

/// Whether a file that is no table of draws is not a sound table of something else either.
fn is_broken(path: &Path) -> bool {
    has_extension(path, PARQUET) && !binary::is_parquet(path)
}

/// Whether the file is a `diagnostic_file`: positions, then momenta, then gradients. A program's
/// variables may be named like that too, so the header must not gainsay it.
fn has_momenta(path: &Path, header: &Header) -> bool {
    let own = header.columns.iter().take_while(|name| name.ends_with("__")).count();
    let names = &header.columns[own..];
    let count = names.len() / 3;
    let follows = |at: usize| {
        [names[count + at].strip_prefix("p_"), names[2 * count + at].strip_prefix("g_")]
            == [Some(&*names[at]); 2]
    };
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let stems =
        [stem(path), stem(path).trim_end_matches(char::is_numeric).trim_end_matches('_').into()];
    let is_named_by = |setting| {
        header
            .setting(setting)
            .is_some_and(|names| names.split(',').any(|name| stems.contains(&stem(name.as_ref()))))
    };
    let holds_draws = header.setting("diagnostic_file") == Some("")
        || is_named_by("output.file") && !is_named_by("diagnostic_file");
    count > 0 && names.len() == 3 * count && (0..count).all(follows) && !holds_draws
}
