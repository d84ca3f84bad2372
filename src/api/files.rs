//! A fit in memory to a folder that the command line reads, and back.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use super::fit::{Chain, Contents};
use super::{Error, ErrorKind, Fit, Result};
use crate::io::draws::{self, Format, Header, Outline};
use crate::io::{self, Folder};
use crate::model::{Column, cores, in_parallel};

/// The folder, within a fit's, in which its files are written.
const STAGING: &str = "saving.stannic-part";

type Outcome<T> = std::result::Result<T, String>;

impl Fit {
    /// Reads a folder of draws, or a file for each chain, whether stannic or CmdStan wrote them.
    /// Files whose settings differ are refused, unless they are to `combine`.
    pub fn read(paths: &[impl AsRef<Path>], combine: bool) -> Result<Self> {
        let read = || {
            let files = draws::Fit::open(paths)?;
            if !combine {
                let advice =
                    |fault| format!("{fault}. If they are of one posterior, ask to combine them.");
                files.check_settings().map_err(advice)?;
            }
            Ok((files.integers(), files.read_whole(cores())?))
        };
        let (integer, (chains, notes)) = read().map_err(ErrorKind::File.of())?;
        let names = chains[0].names.clone();
        let (integer, places) =
            (integer.unwrap_or(vec![false; names.len()]), (0..names.len()).collect());
        let contents = Contents { names, integer, places, declared: Vec::new(), notes };
        Ok(Self::new(contents, chains.into_iter().map(Chain::from).collect()))
    }

    /// Writes the files that the method's command would, without a checkpoint, and makes the folder
    /// if need be. An earlier fit there is an error, unless this is to `overwrite` it. It goes only
    /// once the new files are whole.
    pub fn save(&self, folder: impl AsRef<Path>, format: Format, overwrite: bool) -> Result<()> {
        let mut folder =
            Folder::open(folder.as_ref()).and_then(Folder::claim).map_err(ErrorKind::File.of())?;
        // A report by itself is no earlier fit, and is likely to be this one's.
        if folder.earlier.iter().all(|path| path.ends_with(io::report::NAME)) {
            folder.earlier.clear();
        }
        if !overwrite && !folder.earlier.is_empty() {
            let path = folder.path.display();
            let message = format!(
                "{path} holds an earlier fit: choose another folder, or ask to overwrite it"
            );
            return Err(Error::new(ErrorKind::Exists, message));
        }
        let staging = Folder::open(&folder.path.join(STAGING)).map_err(ErrorKind::File.of())?;
        let written = self.write_chains(&staging, format);
        let replaced = written.and_then(|files| replace(&folder, &files));
        let _ = fs::remove_dir_all(&staging.path);
        replaced.map_err(ErrorKind::File.of())
    }

    /// Returns the files.
    fn write_chains(&self, folder: &Folder, format: Format) -> Outcome<Vec<PathBuf>> {
        let is_alone = self.chains.len() == 1
            && ["optimize", "laplace", "variational", "pathfinder"].contains(&self.method());
        let chains = self.chains.iter().zip(1..).collect();
        let written = in_parallel(chains, self.threads(), |(chain, id)| {
            let path = format.file(&match is_alone {
                true => folder.path.join(format!("{}.csv", self.method())),
                false => folder.chain_file(id),
            });
            self.write(chain, &path, format).map(|()| path)
        });
        written.into_iter().collect()
    }

    fn write(&self, chain: &Chain, path: &Path, format: Format) -> Outcome<()> {
        let Contents { names, integer, .. } = &self.contents;
        let (rows, all) = (chain.values.len() / self.width(), Vec::from_iter(0..names.len()));
        let warmup = if self.header().is_markov() { chain.leading } else { 0 };
        let comments = [(warmup, chain.tuning.clone()), (rows, chain.closing.clone())];
        let column = |(name, &integer): (&String, &bool)| Column { name: name.clone(), integer };
        let outline = Outline {
            settings: settings(&chain.header),
            columns: names.iter().zip(integer).map(column).collect(),
            rows,
            comments: comments.into_iter().filter(|(_, text)| !text.is_empty()).collect(),
        };
        match self.contents.places == all {
            true => draws::write(path, format, &outline, &chain.values),
            false => draws::write(path, format, &outline, &self.pick(&chain.values, &all)),
        }
    }
}

/// Puts the `files` in the place of the folder's earlier fit.
fn replace(folder: &Folder, files: &[PathBuf]) -> Outcome<()> {
    folder.earlier.iter().try_for_each(|path| io::remove(path))?;
    files.iter().try_for_each(|file| {
        let path = folder.path.join(file.file_name().unwrap_or_default());
        fs::rename(file, &path)
            .map_err(|error| format!("cannot write {}: {}", path.display(), io::reason(&error)))
    })
}

impl From<draws::Draws> for Chain {
    fn from(draws: draws::Draws) -> Self {
        let draws::Draws { mut header, names, warmup, mean, mut values, comments, .. } = draws;
        if header.setting("method").is_none() {
            header.settings.push(("method".into(), header.method().into()));
        }
        header.columns = Vec::new();
        let before = mean.unwrap_or(warmup);
        let leading = before.len() / names.len();
        values.splice(..0, before);
        let times = comments.iter().position(|comment| comment.starts_with("Elapsed Time"));
        let (tuning, closing) = comments.split_at(times.unwrap_or(comments.len()));
        Self {
            header,
            values,
            leading,
            tuning: tuning.join("\n").trim_end().into(),
            closing: closing.join("\n"),
        }
    }
}

/// The settings as a file's opening comments, in which indentation gives their paths.
fn settings(header: &Header) -> String {
    let (mut text, mut open) = (String::new(), Vec::new());
    for (path, value) in &header.settings {
        let parts: Vec<&str> = path.split('.').collect();
        let last = parts.len() - 1;
        let shared =
            parts[..last].iter().zip(&open).take_while(|(own, other)| own == other).count();
        for (depth, part) in parts.iter().enumerate().skip(shared) {
            let value = if depth == last { format!(" = {value}") } else { String::new() };
            let _ = writeln!(text, "{}{part}{value}", "  ".repeat(depth));
        }
        open = parts;
    }
    text
}
