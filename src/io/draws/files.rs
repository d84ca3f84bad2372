//! Folders and files in, the files of a fit's draws out.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Header, Reader};
use crate::io::reason;

/// The files that `paths` name. A folder stands for the files of draws directly in it, in the
/// order of their numbers; profiles, `diagnostic_file` output and other tables are passed over.
pub fn files(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>, String> {
    let mut files = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        files.extend(if path.is_dir() { in_folder(path)? } else { vec![path.into()] });
    }
    Ok(files)
}

fn in_folder(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let failure = |error| format!("cannot read {}: {}", folder.display(), reason(&error));
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(failure)? {
        let path = entry.map_err(failure)?.path();
        let is_csv = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv"));
        if is_csv && path.is_file() && holds_draws(&path)? {
            files.push(path);
        }
    }
    if files.is_empty() {
        return Err(format!("the folder {} has no Stan CSV files of draws", folder.display()));
    }
    // Shorter names go first, so that chain 2 comes before chain 10.
    files.sort_by(|left, right| {
        (left.as_os_str().len(), left).cmp(&(right.as_os_str().len(), right))
    });
    Ok(files)
}

fn holds_draws(path: &Path) -> Result<bool, String> {
    // A file that opens as Stan's do counts even if it is broken, or a chain would go unnoticed.
    let mut opening = Vec::new();
    let read = crate::io::open(path)?.take(32).read_to_end(&mut opening);
    read.map_err(|error| format!("cannot read {}: {}", path.display(), reason(&error)))?;
    let is_stans = String::from_utf8_lossy(&opening).contains("# stan_version");
    Ok(Reader::open(path).map_or(is_stans, |Reader { header, .. }| {
        (is_stans || header.column("lp__").is_some()) && !has_momenta(path, &header)
    }))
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
