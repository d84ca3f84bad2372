//! stanc's command line, or the text of `STANCFLAGS`, in; the options that matter here out.

use std::path::{Path, PathBuf};

use crate::cli::Result;
use crate::syntax::{Sources, format};

/// Flags that only shape the C++ or the look of a message.
const IGNORED: [&str; 11] = [
    "O",
    "O0",
    "O1",
    "Oexperimental",
    "allow-undefined",
    "allow_undefined",
    "color",
    "fno-soa",
    "fsoa",
    "use-opencl",
    "warn-uninitialized",
];

#[derive(Default)]
pub struct Flags {
    pub file: Option<PathBuf>,
    pub output: Option<PathBuf>,
    pub include_paths: Vec<PathBuf>,
    pub name: Option<String>,
    pub name_in_messages: Option<String>,
    pub help: bool,
    pub version: bool,
    pub info: bool,
    pub pedantic: bool,
    pub standalone_functions: bool,
    pub format: bool,
    pub layout: format::Options,
}

impl Flags {
    pub fn parse(words: &[impl AsRef<str>]) -> Result<Self> {
        let mut flags = Self::default();
        let mut rest = words.iter().map(AsRef::as_ref).filter(|word| !word.is_empty());
        while let Some(word) = rest.next() {
            if word == "-" || !word.starts_with('-') {
                if let Some(first) = flags.file.replace(word.into()) {
                    return Err(format!(
                        "stanc takes one program, not {} and {word}",
                        first.display()
                    ));
                }
                continue;
            }
            let flag = word.trim_start_matches('-');
            let (name, attached) = match flag.split_once('=') {
                _ if word.len() > 2 && word.starts_with("-I") => ("I", Some(&word[2..])),
                Some((name, value)) => (name, Some(value)),
                None => (flag, None),
            };
            let mut value =
                || attached.or_else(|| rest.next()).ok_or(format!("`{word}` needs a value"));
            // cmdstanr sometimes writes a switch as `--auto-format=1`.
            let on = !matches!(attached, Some("0" | "FALSE" | "false"));
            match name {
                "o" | "output" => flags.output = Some(unquoted(value()?).into()),
                "I" | "include-paths" | "include_paths" => flags.add_include_paths(value()?),
                "name" => flags.name = Some(unquoted(value()?).into()),
                "filename-in-msg" => flags.name_in_messages = Some(unquoted(value()?).into()),
                "help" | "?" => flags.help = true,
                "version" => flags.version = on,
                "info" => flags.info = on,
                "warn-pedantic" => flags.pedantic = on,
                "standalone-functions" => flags.standalone_functions = on,
                "auto-format" => flags.format |= on,
                "print-canonical" if on => {
                    flags.format = true;
                    flags.layout = flags.layout.canonical();
                }
                "canonicalize" => {
                    let mut kinds = unquoted(value()?).split(',').filter(|kind| !kind.is_empty());
                    kinds.try_for_each(|kind| flags.layout.canonicalize(kind))?;
                }
                "max-line-length" => {
                    flags.layout.line_length = (unquoted(value()?).parse())
                        .map_err(|_| "`--max-line-length` needs a whole number")?;
                }
                _ if IGNORED.contains(&name) || !on => {}
                "print-cpp" => return Err(super::stanc::NO_CPP.into()),
                _ if name.starts_with("debug-") || name.starts_with("dump-") => {
                    return Err(format!(
                        "stannic stands in for stanc here, and has no `{word}`; `stannic explain` \
                         prints its own stages"
                    ));
                }
                _ => return Err(format!("stanc has no option `{word}` (`--help` lists them)")),
            }
        }
        Ok(flags)
    }

    fn add_include_paths(&mut self, list: &str) {
        // The clients have no way to mark a comma that is part of a folder's name.
        if Path::new(unquoted(list)).is_dir() {
            return self.include_paths.push(unquoted(list).into());
        }
        let folders = list.split(',').map(unquoted).filter(|folder| !folder.is_empty());
        self.include_paths.extend(folders.map(PathBuf::from));
    }

    /// Reads a program, under the name that its messages should give it.
    pub fn sources(&self, path: &Path) -> Result<Sources> {
        let sources = Sources::load(path, &self.include_paths)?;
        // cmdstanr compiles a copy, `model-HEX.stan`, and gives only `--name=ORIGINAL_model`.
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let original = (self.name.as_ref().and_then(|name| name.strip_suffix("_model")))
            .filter(|_| file.starts_with("model-") && file.ends_with(".stan"))
            .map(|stem| format!("{stem}.stan"));
        Ok(match self.name_in_messages.clone().or(original) {
            Some(name) => sources.named(name),
            None => sources,
        })
    }
}

/// cmdstanr quotes values for a shell even where none will read them.
fn unquoted(text: &str) -> &str {
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    inside('\'').or_else(|| inside('"')).unwrap_or(text)
}

/// Splits `STANCFLAGS` into words, which keep their quotes.
///
/// The clients protect only spaces, with a backslash or with quotes around a value. So, unlike in
/// a shell, any other backslash or quote is part of a path.
pub fn split(text: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), String::new());
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        let may_open =
            matches!(next, '\'' | '"') && (word.is_empty() || word.ends_with(['=', ',']));
        let closes = |&end: &usize| {
            rest[end..].chars().next().is_none_or(|after| after == ',' || after.is_whitespace())
        };
        let mut ends = rest.match_indices(next).skip(1).map(|(position, _)| position + 1);
        let quoted = if may_open { ends.find(closes) } else { None };
        let (taken, after) = rest.split_at(quoted.unwrap_or(next.len_utf8()));
        rest = after;
        if next == '\\' && rest.starts_with(' ') {
            word.push(' ');
            rest = &rest[1..];
        } else if next.is_whitespace() {
            words.push(std::mem::take(&mut word));
        } else {
            word.push_str(taken);
        }
    }
    words.push(word);
    words
}
