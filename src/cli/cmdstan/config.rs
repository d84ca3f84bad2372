//! The arguments of one run, with defaults filled in. Typed values come out, and so does the
//! text that records them on the console and at the top of each file.

use std::fmt::Write;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::{SystemTime, UNIX_EPOCH};

use super::parse::{self, Values, find, members};
use super::table::{Argument, Kind, ROOT};
use crate::cli::Result;
use crate::cli::load::Build;
use crate::io::{Precision, STAN_VERSION, compiler_version, version_lines};
use crate::model::DEFAULT_RADIUS;

#[derive(Clone)]
pub struct Config {
    values: Values,
    model_name: String,
    optimised: bool,
    /// Seconds since 1970.
    started: u64,
}

impl Config {
    /// Reads CmdStan's words, and picks a seed if they give none.
    pub fn new(build: &Build, words: &[String]) -> Result<Self> {
        let config = Self {
            values: parse::parse(words)?,
            model_name: build.program.model_name(),
            optimised: !build.no_optimise,
            started: SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs(),
        };
        Ok(match config.text("random.seed") {
            "-1" => config.with("random.seed", crate::infer::random_seed()),
            _ => config,
        })
    }

    /// The same, with one value set. It is not checked.
    pub fn with(mut self, path: &str, value: impl ToString) -> Self {
        self.values.insert(path.into(), value.to_string());
        self
    }

    pub fn is_given(&self, path: &str) -> bool {
        self.values.contains_key(path)
    }

    /// The values that were given, by the paths of their arguments.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// The value at a dotted path such as `output.file`, or its default.
    pub fn text(&self, path: &str) -> &str {
        self.values.get(path).map_or_else(
            || {
                let descend = |(arguments, _), name| {
                    find(arguments, name).map(|argument| (members(argument), argument.default))
                };
                let found = path.split('.').try_fold((ROOT, ""), descend);
                debug_assert!(found.is_some(), "there is no argument {path}");
                found.map_or("", |(_, default)| default)
            },
            String::as_str,
        )
    }

    pub fn number<T: FromStr>(&self, path: &str) -> Result<T> {
        let text = self.text(path);
        text.parse().map_err(|_| format!("`{text}` is out of range for {path}"))
    }

    pub fn flag(&self, path: &str) -> bool {
        self.text(path) == "1"
    }

    pub fn file(&self, path: &str) -> Option<PathBuf> {
        Some(self.text(path)).filter(|text| !text.is_empty()).map(PathBuf::from)
    }

    /// `init`, unless it is a radius.
    pub fn init_file(&self) -> Option<&str> {
        Some(self.text("init")).filter(|text| text.parse::<f64>().is_err())
    }

    pub fn precision(&self) -> Precision {
        Precision::Figures(self.number("output.sig_figs").unwrap_or(8))
    }

    pub fn seed(&self) -> Result<u64> {
        self.number("random.seed")
    }

    /// How far from zero, unconstrained, the parameters without an initial value may start.
    pub fn init_radius(&self) -> Result<f64> {
        let (init, radius) = (self.text("init"), self.number("init").unwrap_or(DEFAULT_RADIUS));
        if !(radius >= 0.0 && (2.0 * radius).is_finite()) || init.is_empty() {
            return Err(format!("`init={init}`: init must be a file, or a radius of 0 or more"));
        }
        Ok(radius)
    }

    pub fn threads(&self) -> Result<usize> {
        match self.number::<i64>("num_threads")? {
            -1 => Ok(crate::cli::cores()),
            0 => Err("`num_threads=0`: there must be a thread, or -1 for all".into()),
            threads => Ok(threads as usize),
        }
    }

    /// Every argument that bears on the run, a line each, in CmdStan's layout.
    pub fn echo(&self) -> String {
        let mut text = String::new();
        self.echo_group(ROOT, "", &mut text);
        text
    }

    fn echo_group(&self, arguments: &[Argument], prefix: &str, text: &mut String) {
        let indent = "  ".repeat(prefix.matches('.').count());
        for argument in arguments {
            let (name, path) = (argument.name, format!("{prefix}{}", argument.name));
            if let Kind::Group(members) = argument.kind {
                if !members.is_empty() {
                    let _ = writeln!(text, "{indent}{name}");
                    self.echo_group(members, &(path + "."), text);
                }
                continue;
            }
            let value = self.text(&path);
            let mark = if value == argument.default { " (Default)" } else { "" };
            let _ = writeln!(text, "{indent}{name} = {value}{mark}");
            if let Some(option) = find(members(argument), value) {
                self.echo_group(std::slice::from_ref(option), &(path + "."), text);
            }
        }
    }

    pub fn model_name(&self) -> &str {
        &self.model_name
    }

    pub fn start_time(&self) -> String {
        date_and_time(self.started)
    }

    /// What compiled the program, under CmdStan's keys.
    pub fn compiler(&self) -> [(&'static str, String); 2] {
        let flags = if self.optimised { "" } else { "--no-optimise" };
        [("stanc_version", compiler_version()), ("stancflags", flags.into())]
    }

    /// The comments that open a CSV file.
    pub fn file_comments(&self) -> String {
        format!(
            "{}model = {}\nstart_datetime = {}\n{}{}",
            version_lines(),
            self.model_name,
            self.start_time(),
            self.echo(),
            self.compiler().map(|(key, value)| format!("{key} = {value}")).join("\n"),
        )
    }
}

/// As in `2.39.0`.
pub fn stan_version() -> String {
    STAN_VERSION.map(|part| part.to_string()).join(".")
}

/// The answer to `info`, from which the clients learn how to run a built program.
pub fn info(build: &Build) -> String {
    format!(
        "{}STAN_THREADS={}\nSTAN_MPI=false\nSTAN_OPENCL=false\nSTAN_NO_RANGE_CHECKS=false\n\
         stannic_version = {}\n",
        version_lines(),
        build.program.claims_threads(),
        env!("CARGO_PKG_VERSION"),
    )
}

/// The arguments that can be used, with their defaults and meanings.
pub fn help() -> String {
    fn list(arguments: &[Argument], depth: usize, text: &mut String) {
        for argument in arguments {
            let equals = if matches!(argument.kind, Kind::Group(_)) { "" } else { "=" };
            let usage =
                format!("{}{}{equals}{}", "  ".repeat(depth), argument.name, argument.default);
            let _ = writeln!(text, "{usage:27} {}", argument.help);
            list(members(argument), depth + 1, text);
        }
    }
    let mut text =
        String::from("An indented argument must come after the one it stands under.\n\n");
    list(ROOT, 0, &mut text);
    text
}

fn date_and_time(seconds: u64) -> String {
    let leap_day = |year: u64| {
        u64::from(year.is_multiple_of(4) && !year.is_multiple_of(100) || year.is_multiple_of(400))
    };
    let (mut year, mut month, mut day) = (1970, 0, seconds / 86_400);
    while day >= 365 + leap_day(year) {
        day -= 365 + leap_day(year);
        year += 1;
    }
    let lengths = [31, 28 + leap_day(year), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    while day >= lengths[month] {
        day -= lengths[month];
        month += 1;
    }
    let (hour, minute, second) = (seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    format!("{year}-{:02}-{:02} {hour:02}:{minute:02}:{second:02} UTC", month + 1, day + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_follow_the_calendar() {
        assert_eq!(date_and_time(0), "1970-01-01 00:00:00 UTC");
        assert_eq!(date_and_time(951_868_799), "2000-02-29 23:59:59 UTC");
        assert_eq!(date_and_time(4_107_542_400), "2100-03-01 00:00:00 UTC");
    }
}
