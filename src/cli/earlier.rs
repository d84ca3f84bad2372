//! Files from before a run in: draws to go on from, or initial values. Points or bindings out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::load::{self, Loaded};
use super::{Result, console};
use crate::io::data;
use crate::io::draws::{self, Draws, Reader};
use crate::model::restore::{self, Layout};
use crate::model::{self, Model};
use crate::syntax::nearest;
use crate::value::Bindings;

/// Whether `path` names a fit, and not a file of values.
pub fn is_fit(path: &Path) -> bool {
    path.is_dir() || path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv"))
}

/// The parameters' columns of one Stan CSV file.
pub struct Earlier<'a> {
    layout: Layout<'a>,
    draws: Draws,
    figures: u8,
}

impl<'a> Earlier<'a> {
    pub fn read(model: &'a Model, path: &Path) -> Result<Self> {
        Self::open(model, path, false)
    }

    fn open(model: &'a Model, path: &Path, may_lack: bool) -> Result<Self> {
        let reader = Reader::open(path)?;
        let layout = model.layout(&reader.header.columns, may_lack);
        let layout = layout.map_err(|error| within(&reader.header.file, &error))?;
        // One more column lets the rows be told apart even if there are no parameters.
        let draws = reader.read(&[&layout.columns[..], &[0]].concat())?;
        if draws.count == 0 {
            return Err(format!("{} has no draws", path.display()));
        }
        if draws.cut_short {
            let (path, count) = (path.display(), draws.count);
            console::warning(&format!("{path} is from an unfinished run, and has {count} draws"));
        }
        let stated = draws.header.setting("sig_figs").and_then(|figures| figures.parse().ok());
        Ok(Self { layout, figures: restore::figures(&draws.values, stated), draws })
    }

    /// The draws, of which an optimisation has only its last row.
    fn rows(&self) -> impl DoubleEndedIterator<Item = &[f64]> + ExactSizeIterator {
        let is_mode = self.draws.header.method() == "optimize";
        self.draws.rows().skip(if is_mode { self.draws.count - 1 } else { 0 })
    }

    pub fn count(&self) -> usize {
        self.rows().len()
    }

    /// Whether an optimisation included the Jacobian, if this is one and says.
    pub fn jacobian(&self) -> Option<bool> {
        self.draws.header.setting("optimize.jacobian").map(|flag| matches!(flag, "1" | "true"))
    }

    pub fn draws(&self) -> Result<Vec<Vec<f64>>> {
        self.points(self.rows())
    }

    /// The draws, after the rows before them: those of warmup, a mean, or an optimiser's steps.
    pub fn every_row(&self) -> Result<Vec<Vec<f64>>> {
        let Draws { warmup, mean, names, .. } = &self.draws;
        self.points(warmup.chunks(names.len()).chain(mean.as_deref()).chain(self.draws.rows()))
    }

    fn points<'r>(&self, rows: impl Iterator<Item = &'r [f64]>) -> Result<Vec<Vec<f64>>> {
        let point = |(row, number): (&[f64], usize)| {
            let point = self.layout.point(row, self.figures);
            point.map_err(|error| self.in_draw(number, &error))
        };
        rows.zip(1..).map(point).collect()
    }

    /// The draw that is `back` moves before the last. Where there are too few, the count goes round.
    fn inits(&self, back: usize) -> Result<Bindings> {
        let mut rows: Vec<(usize, &[f64])> = self.rows().enumerate().rev().collect();
        let width = self.layout.columns.len();
        rows.dedup_by_key(|(_, row)| &row[..width]);
        let (index, row) = rows[back % rows.len()];
        self.layout.inits(row, self.figures).map_err(|error| self.in_draw(index + 1, &error))
    }

    fn in_draw(&self, number: usize, error: &model::Error) -> String {
        within(&format!("{}: in draw {number}", self.draws.header.file), error)
    }
}

fn within(context: &str, error: &model::Error) -> String {
    format!("{context}: {}", console::unlabelled(&error.to_string()))
}

/// The point of a file that gives every parameter a value.
pub fn given_point(model: &Model, path: &Path) -> Result<Vec<f64>> {
    let mut point = vec![0.0; model.dimension()];
    let values = data::read(path)?;
    match model.unconstrain(&values, &mut point) {
        Ok(true) => Ok(point),
        Ok(false) => {
            let names = model.program().parameters.iter().map(|parameter| parameter.name.as_str());
            let absent: Vec<_> = names.filter(|&name| !values.contains_key(name)).collect();
            Err(format!(
                "{}: there must be a value for every parameter (variable does not exist: name={})",
                path.display(),
                absent.join(", ")
            ))
        }
        Err(error) => Err(load::in_file(path, &error)),
    }
}

/// The initial values of each chain or path, from its id and its file or fit, if it has one.
///
/// Ids 1, 2, ... take the last draws of a fit's files in turn, and then the draws before those.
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
                let (files, turn) = (&fits[path], id.saturating_sub(1) as usize);
                Some(Arc::new(files[turn % files.len()].inits(turn / files.len())?))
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

/// A file may have other variables, but one that has only others is likely a mistake.
fn starting_values(model: &Model, path: &Path) -> Result<Bindings> {
    let values = data::read(path)?;
    let names = || model.program().parameters.iter().map(|parameter| parameter.name.as_str());
    if model.dimension() > 0 && !values.is_empty() && !names().any(|name| values.contains_key(name))
    {
        let near = values.keys().find_map(|given| Some((given, nearest(given, names())?)));
        let hint = near.map(|(given, name)| format!("; is `{name}` meant by `{given}`?"));
        console::warning(&format!(
            "{} names none of the program's parameters, so all start at random{}",
            path.display(),
            hint.unwrap_or_default()
        ));
    }
    Ok(values)
}

/// A fit to start from need not have every parameter, so that a simpler model's will serve.
fn starting_fit<'a>(model: &'a Model, fit: &Path, files: &[PathBuf]) -> Result<Vec<Earlier<'a>>> {
    let files = files.iter().map(|file| Earlier::open(model, file, true));
    let files: Vec<Earlier> = files.collect::<Result<_>>()?;
    if let Some(Earlier { layout, .. }) =
        files.iter().find(|file| !file.layout.lacking().is_empty())
    {
        let message =
            format!("{} has no columns for `{}`", fit.display(), layout.lacking().join("`, `"));
        if layout.columns.is_empty() {
            return Err(format!("{message}, and so no initial values"));
        }
        console::warning(&format!("{message}, which will start at random"));
    }
    Ok(files)
}
