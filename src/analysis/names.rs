//! The names of columns: as files spell them, as programs do, and as people pick them.

use super::LOG_LIKELIHOOD;
use crate::syntax::nearest;

/// By convention, `y` followed by one of these replicates `y`.
const SUFFIXES: [&str; 8] = ["_rep", "rep", "_ppc", "_sim", "_pred", "pred", "_new", "_tilde"];

/// The last of them are also used for predictions at other inputs than the data's.
pub(super) const FIRST_AMBIGUOUS: usize = 4;

/// A Stan CSV name as a program would write it: `m.2.1` is `m[2,1]`, and `t:2.1` is `t.2[1]`.
pub fn bracketed(name: &str) -> String {
    let member = |member: &str| {
        let mut parts = member.split('.');
        let mut text = parts.next().unwrap_or_default().to_string();
        let (indices, suffixes): (Vec<_>, Vec<_>) =
            parts.partition(|part| part.starts_with(|first: char| first.is_ascii_digit()));
        if !indices.is_empty() {
            text += &format!("[{}]", indices.join(","));
        }
        suffixes.into_iter().fold(text, |text, suffix| text + "." + suffix)
    };
    name.split(':').map(member).collect::<Vec<_>>().join(".")
}

pub(super) fn variable(column: &str) -> &str {
    column.split(['[', '.', ':']).next().unwrap_or(column)
}

/// What a variable replicates, going by its name, and the index of the suffix that says so.
pub(super) fn replicated(variable: &str) -> Option<(&str, usize)> {
    let stem = |(at, suffix): (usize, &&str)| Some((variable.strip_suffix(suffix)?, at));
    SUFFIXES.iter().enumerate().find_map(stem).filter(|(stem, _)| !stem.is_empty())
}

/// Whether a column's name says that it is one of many, each for checking one observation.
pub(super) fn is_pointwise(column: &str) -> bool {
    let name = variable(column);
    name == LOG_LIKELIHOOD || replicated(name).is_some_and(|(_, suffix)| suffix < FIRST_AMBIGUOUS)
}

/// Whether a column describes the method's work, and not the posterior.
pub fn is_internal(column: &str) -> bool {
    column.ends_with("__") && column != "lp__"
}

/// Whether `column` is `selection` or a part of it. Either may be in either spelling.
pub fn selects(selection: &str, column: &str) -> bool {
    fn parts(name: &str) -> impl Iterator<Item = &str> {
        name.split(['[', ']', ',', '.', ':', ' ']).filter(|part| !part.is_empty())
    }
    let mut own = parts(column);
    let mut wanted = parts(selection).peekable();
    wanted.peek().is_some() && wanted.all(|part| own.next() == Some(part))
}

/// The indices of the columns that any of `selections` picks. It is an error if one picks none.
pub fn select(columns: &[impl AsRef<str>], selections: &[String]) -> Result<Vec<usize>, String> {
    let (columns, mut picked) = (columns.iter().map(AsRef::as_ref), Vec::new());
    for selection in selections {
        let before = picked.len();
        let matching = columns.clone().enumerate().filter(|(_, name)| selects(selection, name));
        picked.extend(matching.map(|(index, _)| index));
        if picked.len() == before {
            let similar = nearest(selection, columns.map(variable));
            let is_list = selection.contains(',') && !selection.contains('[');
            let hint = match similar {
                _ if is_list => "; put spaces between names, and not commas".into(),
                Some(other) => format!("; is `{other}` meant?"),
                None => String::new(),
            };
            return Err(format!("the draws have no variable `{selection}`{hint}"));
        }
    }
    picked.sort_unstable();
    picked.dedup();
    Ok(picked)
}
