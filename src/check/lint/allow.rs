//! A program's text in, the lints that its comments allow out.
//!
//! `// allow(a, b)` covers the statement that it is in, beside or above, and
//! `// allow-everywhere(a, b)` covers the program.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Lint;
use crate::syntax::Sources;

pub struct Allowed<'a> {
    sources: &'a Sources,
    everywhere: FxHashSet<&'a str>,
    /// For a file and a lint's name, the bytes where it is allowed, in order.
    within: FxHashMap<(usize, &'a str), Vec<Range<usize>>>,
}

impl<'a> Allowed<'a> {
    pub fn in_comments(sources: &'a Sources) -> Self {
        let mut allowed =
            Allowed { sources, everywhere: FxHashSet::default(), within: FxHashMap::default() };
        for (file, (_, text)) in sources.files().enumerate() {
            let (mut statement, mut names) = (0..0, Vec::new());
            for line in text.split_inclusive('\n') {
                let starts = ["//", "/*", "#"].iter().filter_map(|mark| line.find(mark));
                let (code, comment) = line.split_at(starts.min().unwrap_or(line.len()));
                allowed.everywhere.extend(listed(comment, "allow-everywhere("));
                names.extend(listed(comment, "allow("));
                statement.end += line.len();
                if code.trim_end().ends_with([';', '{', '}']) || statement.end == text.len() {
                    for name in names.drain(..) {
                        allowed.within.entry((file, name)).or_default().push(statement.clone());
                    }
                    statement.start = statement.end;
                }
            }
        }
        allowed
    }

    pub fn covers(&self, lint: &Lint) -> bool {
        let (name, (file, Range { start, .. })) =
            (lint.kind.name(), self.sources.resolve(lint.span()));
        let ranges = self.within.get(&(file, name)).map_or(&[][..], Vec::as_slice);
        let nearest = ranges.get(ranges.partition_point(|range| range.end <= start));
        self.everywhere.contains(name) || nearest.is_some_and(|range| range.contains(&start))
    }
}

/// The names between each `opening` and its closing parenthesis.
fn listed<'a>(comment: &'a str, opening: &'a str) -> impl Iterator<Item = &'a str> {
    let lists = comment.split(opening).skip(1).filter_map(|rest| rest.split_once(')'));
    lists.flat_map(|(list, _)| list.split(',').map(str::trim))
}
