//! The files of a fit in; a check that they belong together, and their overview, out.

use std::path::{Path, PathBuf};

use super::unfinished::{early_stop, shortfalls};
use super::{Draws, Header, Reader, files};
use crate::analysis::{Origin, Overview, Posterior, select};
use crate::io::{excerpt, same_file};
use crate::model::in_parallel;

/// At most this many values are held at once (2 GB). More are read in passes.
pub const MOST_VALUES: usize = 250_000_000;

/// Distinct files with the same columns, each read as far as those.
pub struct Fit {
    paths: Vec<PathBuf>,
    sources: Vec<Source>,
}

/// A file that is closed until its rows are wanted, since a fit may have more than can be open.
struct Source {
    path: PathBuf,
    header: Header,
    /// A pipe stays open, and a Parquet file's metadata are too slow to read twice.
    reader: Option<Reader>,
}

impl Source {
    fn open(path: &Path) -> Result<Self, String> {
        let reader = Reader::open(path)?;
        let header = reader.header.clone();
        let is_held = !path.is_file() || reader.rows().is_some();
        Ok(Self { path: path.into(), header, reader: is_held.then_some(reader) })
    }

    fn read(self, kept: &[usize]) -> Result<Draws, String> {
        let reader = self.reader.map_or_else(|| Reader::open(&self.path), Ok)?;
        if reader.header.columns == self.header.columns {
            reader.read(kept)
        } else {
            Err(CHANGED.into())
        }
    }
}

/// A fit, summarised.
pub struct Summarised {
    pub overview: Overview,
    /// The file of each of the overview's chains, without its rows.
    pub chains: Vec<Draws>,
    /// What is amiss with the files, such as a chain that was interrupted.
    pub warnings: Vec<String>,
    /// Whether an optimiser stopped short of a mode.
    pub has_no_optimum: bool,
}

/// What is left of a fit when its draws have been seen. The fields are as in [`Summarised`].
pub struct Scanned {
    pub chains: Vec<Draws>,
    pub warnings: Vec<String>,
    pub has_no_optimum: bool,
}

impl Fit {
    /// Opens files, and folders of them.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self, String> {
        let paths = files(paths)?;
        let sources: Vec<_> =
            paths.iter().map(|path| Source::open(path)).collect::<Result<_, _>>()?;
        let first = &sources.first().ok_or("no files of draws were given")?.header;
        for (index, Source { header, .. }) in sources.iter().enumerate() {
            let is_same = |&earlier: &usize| {
                sources[earlier].header.settings == header.settings
                    && same_file(&paths[earlier], &paths[index])
            };
            if let Some(earlier) = (0..index).find(is_same) {
                let earlier = &sources[earlier].header.file;
                return Err(format!("{earlier} and {} are the same file: {ONCE}", header.file));
            }
            let count = first.columns.len().max(header.columns.len());
            if let Some(at) = (0..count).find(|&at| first.columns.get(at) != header.columns.get(at))
            {
                let name = |header: &Header| header.columns.get(at).cloned();
                return Err(difference(first, header, &format!("column {}", at + 1), name));
            }
        }
        Ok(Self { paths, sources })
    }

    /// That of the first file.
    pub fn header(&self) -> &Header {
        &self.sources[0].header
    }

    /// Which columns hold integers, if the files are of a kind that says.
    pub fn integers(&self) -> Option<Vec<bool>> {
        let integers = |source: &Source| source.reader.as_ref()?.integers();
        let first = integers(&self.sources[0]);
        first.filter(|first| self.sources.iter().all(|own| integers(own).as_ref() == Some(first)))
    }

    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Checks that the files' settings could be those of one fit.
    pub fn check_settings(&self) -> Result<(), String> {
        let first = self.header();
        for Source { header, .. } in &self.sources {
            for (what, value) in IDENTITY {
                if value(first).zip(value(header)).is_some_and(|(left, right)| left != right) {
                    return Err(difference(first, header, what, value));
                }
            }
        }
        Ok(())
    }

    /// Reads these columns of every file, and refuses two that hold the same draws.
    pub fn read(self, kept: &[usize], threads: usize) -> Result<Vec<Draws>, String> {
        let chains = read_each(self.sources, kept, threads)?;
        check_distinct(chains.iter()).map(|()| chains)
    }

    /// Every column of the files that have draws, and what is amiss with the files.
    pub fn read_whole(self, threads: usize) -> Result<(Vec<Draws>, Vec<String>), String> {
        let all: Vec<usize> = (0..self.header().columns.len()).collect();
        let mut chains = self.read(&all, threads)?;
        let mut warnings = shortfalls(&chains)?;
        warnings.extend(chains.iter().filter_map(early_stop));
        chains.retain(|chain| chain.count > 0);
        Ok((chains, warnings))
    }

    /// Summarises the method's own columns and those of `variables`, or all if there are none.
    pub fn summarise(
        self,
        variables: &[String],
        probabilities: &[f64],
        threads: usize,
    ) -> Result<Summarised, String> {
        let passes = self.passes(variables, MOST_VALUES)?;
        self.summarise_in(&passes, probabilities, threads)
    }

    /// The columns to summarise, in groups that fit in memory. The first has the method's own.
    pub(super) fn passes(
        &self,
        variables: &[String],
        most: usize,
    ) -> Result<Vec<Vec<usize>>, String> {
        variables.iter().try_for_each(|name| self.header().check_kept(name))?;
        let columns = &self.header().columns;
        let (mut kept, rest): (Vec<_>, Vec<_>) =
            (0..columns.len()).partition(|&index| columns[index].ends_with("__"));
        let own = kept.len();
        let picked = if variables.is_empty() { rest } else { select(columns, variables)? };
        kept.extend(picked.into_iter().filter(|&index| !columns[index].ends_with("__")));
        let rows = |Source { path, header, reader }: &Source| {
            if let Some(rows) = reader.as_ref().and_then(Reader::rows) {
                return rows;
            }
            // A value takes two bytes at least. A pipe has no length, and so gets one pass.
            let room = path.metadata().map_or(0, |file| file.len() as usize) / (2 * columns.len());
            header.planned_draws().map_or(room, |draws| room.min(draws + header.saved_warmup()))
        };
        let rows: usize = self.sources.iter().map(rows).fold(0, usize::saturating_add);
        Ok(kept.chunks((most / rows.max(1)).max(own + 1)).map(Vec::from).collect())
    }

    pub(super) fn summarise_in(
        self,
        passes: &[Vec<usize>],
        probabilities: &[f64],
        threads: usize,
    ) -> Result<Summarised, String> {
        let (mut overview, origin) = (Overview::default(), self.header().origin());
        let Scanned { chains, warnings, has_no_optimum } =
            self.scan_in(passes, threads, |part, _| {
                overview.extend(part.overview(probabilities, threads));
                Ok(())
            })?;
        Ok(Summarised {
            overview: Overview { origin, ..overview },
            chains,
            warnings,
            has_no_optimum,
        })
    }

    /// Shows `visit` the columns of `variables`, or all if there are none, in as many parts as
    /// memory needs. Each part has the method's own columns too, and comes with each chain's
    /// saved warmup.
    pub fn scan(
        self,
        variables: &[String],
        threads: usize,
        visit: impl FnMut(&Posterior, &[&[f64]]) -> Result<(), String>,
    ) -> Result<Scanned, String> {
        let passes = self.passes(variables, MOST_VALUES)?;
        self.scan_in(&passes, threads, visit)
    }

    pub(super) fn scan_in(
        self,
        passes: &[Vec<usize>],
        threads: usize,
        mut visit: impl FnMut(&Posterior, &[&[f64]]) -> Result<(), String>,
    ) -> Result<Scanned, String> {
        let (paths, origin) = (self.paths.clone(), self.header().origin());
        let is_own = |&&index: &&usize| self.header().columns[index].ends_with("__");
        let own: Vec<usize> = passes[0].iter().filter(is_own).copied().collect();
        let chains = self.read(&passes[0], threads)?;
        let (mut warnings, stops) = (shortfalls(&chains)?, chains.iter().filter_map(early_stop));
        let before = warnings.len();
        warnings.extend(stops);
        let has_no_optimum = warnings.len() > before;
        let (paths, mut chains): (Vec<_>, Vec<_>) =
            paths.into_iter().zip(chains).filter(|(_, chain)| chain.count > 0).unzip();
        let counts: Vec<usize> = chains.iter().map(|chain| chain.count).collect();
        visit_rows(&mut chains, &counts, origin, &mut visit)?;
        for kept in &passes[1..] {
            let mut more =
                read_each(Self::open(&paths)?.sources, &[&own, &kept[..]].concat(), threads)?;
            visit_rows(&mut more, &counts, origin, &mut visit)?;
        }
        Ok(Scanned { chains, warnings, has_no_optimum })
    }
}

const CHANGED: &str = "the files were changed while they were being read";

const ONCE: &str = "a chain counted twice would look like agreement, so give it once";

type Setting = fn(&Header) -> Option<String>;

/// What the chains of one fit share.
const IDENTITY: [(&str, Setting); 8] = [
    ("the model", |header| header.setting("model").map(String::from)),
    ("the method", |header| Some(header.method().into())),
    ("the algorithm", |header| header.setting("algorithm").map(String::from)),
    ("the data file", |header| Some(header.setting("data.file")?.trim_start_matches("./").into())),
    ("the number of warmup iterations", |header| Some(header.warmup_iterations()?.to_string())),
    ("the number of iterations", |header| Some(header.sampling_iterations()?.to_string())),
    ("the thinning", |header| header.setting("thin").map(|_| header.thin().to_string())),
    // Chains that are run one by one may each have a seed of their own.
    ("the seed", |header| {
        let is_one_run = header.setting("num_chains")? != "1";
        header.setting("seed").filter(|_| is_one_run).map(String::from)
    }),
];

fn difference(
    first: &Header,
    second: &Header,
    what: &str,
    value: impl Fn(&Header) -> Option<String>,
) -> String {
    let [left, right] = [first, second].map(|header| {
        let shown = value(header).map_or("missing".into(), |text| format!("`{}`", excerpt(&text)));
        format!("{shown} in {}", header.file)
    });
    format!("the files are from different fits: {what} is {left}, but {right}")
}

fn read_each(sources: Vec<Source>, kept: &[usize], threads: usize) -> Result<Vec<Draws>, String> {
    in_parallel(sources, threads, |source| source.read(kept)).into_iter().collect()
}

/// Refuses two chains that hold the same draws.
pub(in crate::io) fn check_distinct<'a>(
    chains: impl Iterator<Item = &'a Draws> + Clone,
) -> Result<(), String> {
    for (index, chain) in chains.clone().enumerate() {
        if let Some(earlier) = chains.clone().take(index).find(|earlier| is_copy(earlier, chain)) {
            return Err(format!(
                "{} and {} hold the same draws, as copies do, and runs with one seed and id: {ONCE}",
                earlier.header.file, chain.header.file
            ));
        }
    }
    Ok(())
}

/// Whether the chains agree as far as both go. Where nothing varies, that is no sign of a copy.
fn is_copy(first: &Draws, second: &Draws) -> bool {
    let same = |left: &[f64], right: &[f64]| {
        left.iter().zip(right).all(|(left, right)| left.to_bits() == right.to_bits())
    };
    same(&first.values, &second.values)
        && first.rows().take(second.count).any(|row| !same(row, first.row(0)))
}

/// Takes the chains' rows and visits the first `counts` of them, or an optimiser's last.
fn visit_rows(
    chains: &mut [Draws],
    counts: &[usize],
    origin: Origin,
    visit: impl FnOnce(&Posterior, &[&[f64]]) -> Result<(), String>,
) -> Result<(), String> {
    let values: Vec<_> = chains.iter_mut().map(|chain| std::mem::take(&mut chain.values)).collect();
    let warmup: Vec<_> = chains.iter_mut().map(|chain| std::mem::take(&mut chain.warmup)).collect();
    let Draws { header, names, .. } = &chains[0];
    let (names, width): (Vec<&str>, _) = (names.iter().map(String::as_str).collect(), names.len());
    let rows = values.iter().zip(counts).map(|(values, count)| {
        let first = if header.method() == "optimize" { count - 1 } else { 0 };
        values.get(first * width..count * width)
    });
    let rows: Option<Vec<_>> = rows.collect();
    let rows = rows.ok_or(CHANGED)?;
    let places: Vec<usize> = (0..width).collect();
    let warmup: Vec<&[f64]> = warmup.iter().map(Vec::as_slice).collect();
    visit(&Posterior { names: &names, places: &places, chains: &rows, origin }, &warmup)
}
