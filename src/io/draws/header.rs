//! The opening of a Stan CSV file in; the run's settings and the column names out.

use std::borrow::Cow;
use std::io::BufRead;

use rustc_hash::FxHashSet;

use super::Lines;
use crate::analysis::{Origin, ReportOptions, selects};
use crate::io::binary::{Outline, WARMUP_FLAG};
use crate::io::excerpt;

pub const DROPPED: &str = "stannic_dropped";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    /// The file's name, for messages.
    pub file: String,
    /// Each `key = value` comment. A key is the path that indentation gives it, as in
    /// `method.sample.thin`, and a value is without `(Default)`.
    pub settings: Vec<(String, String)>,
    /// In Stan's spelling: `m.2.1`, even where the file has `m[2,1]`.
    pub columns: Vec<String>,
}

impl Header {
    pub(super) fn read(lines: &mut Lines<impl BufRead>) -> Result<Self, String> {
        let mut header = Self { file: lines.name.clone(), ..Self::default() };
        let mut groups = Vec::new();
        while lines.advance()? {
            if lines.number == 1 && lines.text().contains(&b'\r') && !lines.is_terminated() {
                return Err(lines.fault("the lines end in CR alone; save them with LF or CRLF"));
            }
            let Some(comment) = lines.comment() else {
                header.columns = columns(lines.text()).map_err(|fault| lines.fault(&fault))?;
                return Ok(header);
            };
            header.add_setting(&comment, &mut groups);
        }
        Err(header.has_no_columns())
    }

    /// That of a file that is not text.
    pub(super) fn of(outline: &Outline, file: String) -> Result<Self, String> {
        let mut header = Self { file, ..Self::of_settings(&outline.settings) };
        let names =
            in_stans_spelling(outline.columns.iter().map(|column| column.name.as_str().into()));
        header.columns = names.map_err(|fault| format!("{}: {fault}", header.file))?;
        if header.columns.is_empty() { Err(header.has_no_columns()) } else { Ok(header) }
    }

    pub(super) fn of_settings(comments: &str) -> Self {
        let (mut header, mut groups) = (Self::default(), Vec::new());
        comments.lines().for_each(|comment| header.add_setting(comment, &mut groups));
        header
    }

    /// `groups` has the indent and key of each comment that this one may stand under.
    fn add_setting(&mut self, comment: &str, groups: &mut Vec<(usize, String)>) {
        let indent = comment.len() - comment.trim_start().len();
        let (key, value) = comment.split_once('=').unzip();
        let key = key.unwrap_or(comment).trim();
        groups.retain(|(outer, _)| *outer < indent);
        groups.truncate(DEEPEST);
        if let Some(value) = value {
            let path = groups.iter().map(|(_, group)| group.as_str()).chain([key]);
            let value = value.trim_end_matches("(Default)").trim();
            self.settings.push((path.collect::<Vec<_>>().join("."), value.into()));
        }
        groups.push((indent, excerpt(key)));
    }

    fn has_no_columns(&self) -> String {
        format!("{} has no column names, and so no draws", self.file)
    }

    /// The variables that the run was told to leave out.
    pub fn dropped(&self) -> impl Iterator<Item = &str> {
        self.setting(DROPPED).into_iter().flat_map(|names| names.split(','))
    }

    /// Refuses a variable that the run was told to leave out, or an element of one.
    pub fn check_kept(&self, name: &str) -> Result<(), String> {
        match self.dropped().find(|dropped| selects(dropped, name)) {
            Some(dropped) => Err(format!(
                "the fit was told to leave `{dropped}` out; if it is a generated quantity, \
                 `stannic generate` makes it again"
            )),
            None => Ok(()),
        }
    }

    /// The first setting whose path is or ends with `key`: `thin`, or `data.file`.
    pub fn setting(&self, key: &str) -> Option<&str> {
        let matches = |path: &str| {
            path.strip_suffix(key).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        self.settings.iter().find(|(path, _)| matches(path)).map(|(_, value)| value.as_str())
    }

    /// The value of the first of these settings that the file has, since rstan's names differ.
    fn count(&self, keys: &[&str]) -> Option<usize> {
        let count: u32 = keys.iter().find_map(|key| self.setting(key))?.parse().ok()?;
        Some(count as usize)
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column == name)
    }

    /// CmdStan's name for the method. If the comments do not give it, the columns do.
    pub fn method(&self) -> &str {
        let has = |name| self.columns.iter().take(3).any(|column| column == name);
        match self.setting("method") {
            Some("sampling") => "sample",
            Some("optim") => "optimize",
            Some(method) => method,
            None if has("log_g__") => "variational",
            None if has("log_q__") => "laplace",
            None if has("lp_approx__") => "pathfinder",
            None if has("converged__") => "optimize",
            None => "sample",
        }
    }

    /// Whether the rows are, or follow, the draws of a Markov chain.
    pub fn is_markov(&self) -> bool {
        matches!(self.method(), "sample" | "generate_quantities")
    }

    /// What made the draws, or for generated quantities the draws that they are of.
    pub fn origin(&self) -> Origin {
        let is_off = |key| matches!(self.setting(key), Some("0" | "false"));
        let is_resampled = !is_off("psis_resample") && self.setting("num_paths") != Some("1");
        match self.method() {
            "sample" if self.is_fixed_param() => Origin::FixedParameters,
            "sample" => Origin::Chains,
            "generate_quantities" if is_off("stannic_from_chains") => Origin::Unweighted,
            "generate_quantities" => match self.generated_from() {
                Some(earlier) if earlier.method() == "optimize" => Origin::Optimum,
                Some(earlier) if !earlier.is_markov() => Origin::Unweighted,
                _ => Origin::Chains,
            },
            "optimize" => Origin::Optimum,
            "variational" => Origin::Approximation,
            "laplace" if !is_off("jacobian") => Origin::Approximation,
            "pathfinder" if !is_resampled => Origin::Approximation,
            _ => Origin::Unweighted,
        }
    }

    /// That of the first file that these quantities were generated from, if it is still there.
    pub fn generated_from(&self) -> Option<Self> {
        let path = std::path::Path::new(self.setting("fitted_params")?.split(',').next()?);
        Some(path.is_file().then(|| super::Reader::open(path))?.ok()?.header)
    }

    /// What the settings have to say in a report.
    pub fn report_options<'a>(&self) -> ReportOptions<'a> {
        let seed = self.setting("seed").map(|seed| ("seed", seed.into()));
        ReportOptions {
            title: self.setting("model").unwrap_or(&self.file).into(),
            facts: [("method", self.method().into())].into_iter().chain(seed).collect(),
            max_depth: self.max_depth(),
            ..ReportOptions::default()
        }
    }

    /// The seed of a fit by stannic. Another's has other random streams.
    pub fn own_seed(&self) -> Option<u64> {
        self.setting("stanc_version").filter(|version| version.starts_with("stannic"))?;
        self.setting("seed")?.parse().ok()
    }

    pub fn is_fixed_param(&self) -> bool {
        let mut values = ["algorithm", "sampler_t"].into_iter().filter_map(|key| self.setting(key));
        values.any(|value| value.eq_ignore_ascii_case("fixed_param"))
    }

    pub fn max_depth(&self) -> Option<u32> {
        self.count(&["max_depth", "max_treedepth"]).map(|depth| depth as u32)
    }

    pub fn thin(&self) -> usize {
        self.count(&["thin"]).unwrap_or(1).max(1)
    }

    /// The sampler's iterations of warmup, before thinning.
    pub fn warmup_iterations(&self) -> Option<usize> {
        self.count(&["num_warmup", "warmup"])
    }

    /// The sampler's iterations after warmup, before thinning.
    pub fn sampling_iterations(&self) -> Option<usize> {
        let rest = || self.count(&["iter"])?.checked_sub(self.count(&["warmup"])?);
        self.count(&["num_samples"]).or_else(rest)
    }

    /// The number of warmup rows in a whole file.
    pub(super) fn saved_warmup(&self) -> usize {
        let saved = matches!(self.setting("save_warmup"), Some("1" | "true"));
        let iterations = self.warmup_iterations().filter(|_| saved && !self.is_fixed_param());
        iterations.unwrap_or(0).div_ceil(self.thin())
    }

    /// Whether a whole file has the elapsed time after its rows.
    pub(super) fn ends_with_times(&self) -> bool {
        match self.setting("method") {
            Some("generate_quantities") => self.count(&["stan_version_minor"]) >= Some(39),
            method => matches!(method, Some("sample" | "pathfinder")),
        }
    }

    /// The number of draws in a whole file, where the settings fix it.
    pub fn planned_draws(&self) -> Option<usize> {
        match self.method() {
            "sample" => Some(self.sampling_iterations()?.div_ceil(self.thin())),
            "variational" => self.count(&["output_samples"]),
            "laplace" => self.count(&["draws"]),
            _ => None,
        }
    }
}

/// Settings nest far less deeply than this, and other comments do not matter.
const DEEPEST: usize = 12;

fn columns(line: &[u8]) -> Result<Vec<String>, String> {
    if line.contains(&0) {
        return Err("the file is UTF-16 or not text, where Stan CSV is UTF-8".into());
    }
    let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(line);
    let fields = reader.byte_headers().map_err(|error| error.to_string())?;
    in_stans_spelling(fields.iter().map(String::from_utf8_lossy))
}

/// It is an error unless each field is a name, and a new one.
fn in_stans_spelling<'a>(
    fields: impl Iterator<Item = Cow<'a, str>>,
) -> Result<Vec<String>, String> {
    let (mut names, mut seen) = (Vec::new(), FxHashSet::default());
    for (field, number) in fields.zip(1..) {
        let name = field.strip_suffix(']').map(|open| open.replace(['[', ','], "."));
        let name = name.unwrap_or_else(|| field.to_string());
        let allowed = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '.' | ':');
        let complaint = if name == ".chain" {
            "but Stan CSV has a file for each chain (cmdstanr's draws_to_csv() writes them)"
        } else if name == WARMUP_FLAG {
            "which Stan CSV lacks: remove the rows where it is 1, and then the column"
        } else if name.contains([';', '\t']) {
            "but the columns of Stan CSV are separated by commas"
        } else if !name.starts_with(char::is_alphabetic) || !name.chars().all(allowed) {
            "but must be the name of a variable: is this a Stan CSV file?"
        } else if !seen.insert(name.clone()) {
            "as an earlier one is"
        } else {
            names.push(name);
            continue;
        };
        return Err(format!("column {number} is headed `{}`, {complaint}", excerpt(&field)));
    }
    Ok(names)
}
