//! `stannic fmt`: programs in; their formatted text, on standard output or in their place, out.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{Result, console};
use crate::syntax::Sources;
use crate::syntax::format::Options;
use crate::{check, io};

#[derive(clap::Args)]
pub struct Arguments {
    /// The Stan programs; several need --write or --check
    #[arg(value_name = "MODEL.stan", required = true)]
    paths: Vec<PathBuf>,
    /// Rewrite each file instead of printing it
    #[arg(short, long, visible_alias = "in-place")]
    write: bool,
    /// Change nothing, and fail if a file is not formatted
    #[arg(long, conflicts_with = "write")]
    check: bool,
    /// The length to which lines are filled
    #[arg(long, alias = "max-line-length", value_name = "N")]
    #[arg(default_value_t = Options::default().line_length)]
    line_length: usize,
    /// Leave syntax that Stan has removed as it is
    #[arg(long)]
    no_upgrade: bool,
    /// Put braces around the body of every branch and loop
    #[arg(long)]
    braces: bool,
    /// Drop parentheses around a whole value, a name or a call
    #[arg(long)]
    parentheses: bool,
    /// Replace each `#include` by the file's text
    #[arg(long)]
    inline_includes: bool,
    /// A folder to search for `#include` files; may be repeated
    #[arg(long = "include-path", value_name = "FOLDER")]
    include_paths: Vec<PathBuf>,
}

impl Arguments {
    pub fn run(&self) -> Result {
        if let [path] = &self.paths[..] {
            return self.file(path);
        }
        if !self.write && !self.check {
            return Err("only one program can be printed; add --write or --check".into());
        }
        let errors = self.paths.iter().filter_map(|path| self.file(path).err());
        match errors.inspect(|error| console::error(error)).count() {
            0 => Ok(()),
            count => Err(format!("{count} of the {} files are not formatted", self.paths.len())),
        }
    }

    fn file(&self, path: &Path) -> Result {
        let options = Options {
            line_length: self.line_length,
            deprecations: !self.no_upgrade,
            parentheses: self.parentheses,
            braces: self.braces,
            includes: self.inline_includes,
            strip_comments: false,
        };
        let sources = Sources::load(path, &self.include_paths)?;
        let formatted = check::format(sources.clone(), &options)?;
        formatted.warnings.iter().for_each(|warning| console::note(warning));
        if !self.write && !self.check {
            return console::verbatim(&formatted.text);
        }
        let name = path.display();
        // This text has no byte order mark or Windows line ends, so they are no reason to fail.
        if sources.files().next().is_some_and(|(_, text)| text == formatted.text) {
            return Ok(());
        }
        if self.check {
            return Err(format!("{name} is not formatted"));
        }
        match fs::read_to_string(path) {
            Ok(_) => io::rewrite_file(path, formatted.text.as_bytes()),
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                Err(format!("rewriting {name} would lose characters; save it as UTF-8 first"))
            }
            Err(error) => Err(format!("cannot read {name}: {}", io::reason(&error))),
        }
    }
}
