//! One chain of an earlier fit in; its points, or initial values for a new fit, out.

use std::path::Path;

use super::draws::{self, Draws, Header, Reader};
use crate::model::restore::{self, Layout};
use crate::model::{self, Model};
use crate::value::Bindings;

type Result<T> = std::result::Result<T, String>;

/// The parameters' columns of one chain.
pub struct Earlier<'a> {
    layout: Layout<'a>,
    draws: Draws,
    figures: u8,
}

impl<'a> Earlier<'a> {
    /// It is an error if a parameter has no columns, unless the draws `may_lack` some.
    pub fn read(model: &'a Model, path: &Path, may_lack: bool) -> Result<Self> {
        let reader = Reader::open(path)?;
        let layout = Self::layout(model, &reader.header, &reader.header.columns, may_lack)?;
        Self::new(layout, |columns| reader.read(columns))
    }

    /// Where the parameters are among the `columns` of a chain with this header.
    pub fn layout(
        model: &'a Model,
        header: &Header,
        columns: &[String],
        may_lack: bool,
    ) -> Result<Layout<'a>> {
        model.layout(columns, may_lack).map_err(|error| {
            let names = model.program().parameters.iter().map(|parameter| &*parameter.name);
            match dropped(header, names).filter(|_| !may_lack) {
                Some(names) => format!(
                    "{} lacks parameters that are needed here: its fit dropped {names}. Fit again, \
                     and keep every parameter",
                    header.file
                ),
                None => within(&header.file, &error),
            }
        })
    }

    /// `read` gives the draws of the columns at some indices.
    pub fn new(layout: Layout<'a>, read: impl FnOnce(&[usize]) -> Result<Draws>) -> Result<Self> {
        // One more column lets the rows be told apart even if there are no parameters.
        let draws = read(&[&layout.columns[..], &[0]].concat())?;
        if draws.count == 0 {
            return Err(format!("{} has no draws", draws.header.file));
        }
        let stated = draws.header.setting("sig_figs").and_then(|figures| figures.parse().ok());
        Ok(Self { layout, figures: restore::figures(&draws.values, stated), draws })
    }

    pub fn warning(&self) -> Option<String> {
        let Draws { header: Header { file, .. }, count, cut_short, .. } = &self.draws;
        cut_short.then(|| format!("{file} is from an unfinished run, and has {count} draws"))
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

    /// Refuses two chains that hold the same draws.
    pub fn check_distinct(chains: &[Self]) -> Result<()> {
        draws::check_distinct(chains.iter().map(|chain| &chain.draws))
    }

    /// Ids 1, 2, ... take the last draws of a fit's chains in turn, and then the draws before those.
    pub fn inits_for(chains: &[Self], id: u32) -> Result<Bindings> {
        let turn = id.saturating_sub(1) as usize;
        chains[turn % chains.len()].inits(turn / chains.len())
    }

    /// A fit to start from need not have every parameter, so that a simpler model's will serve.
    /// This is the warning if it lacks some, or the error if it lacks all.
    pub fn check_as_start(chains: &[Self], fit: &str) -> Result<Option<String>> {
        let lacks = |chain: &&Self| !chain.layout.lacking().is_empty();
        let Some(Self { layout, draws, .. }) = chains.iter().find(lacks) else {
            return Ok(None);
        };
        let mut message = format!("{fit} has no columns for `{}`", layout.lacking().join("`, `"));
        if let Some(names) = dropped(&draws.header, layout.lacking().into_iter()) {
            message += &format!(" (its fit dropped {names})");
        }
        if layout.columns.is_empty() {
            return Err(format!("{message}, and so no initial values"));
        }
        Ok(Some(format!("{message}, which will start at random")))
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

/// A list of those `parameters` that the run was told to leave out, if there are any.
fn dropped<'a>(header: &Header, parameters: impl Iterator<Item = &'a str>) -> Option<String> {
    let names: Vec<_> =
        parameters.filter(|&name| header.dropped().any(|own| own == name)).collect();
    (!names.is_empty()).then(|| format!("`{}`", names.join("`, `")))
}

fn within(context: &str, error: &model::Error) -> String {
    format!("{context}: {}", error.unlabelled())
}
