//! A program's files, and the map from a span back to a file, line and column.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

/// The most bytes in a program, with its includes.
pub(super) const LARGEST_PROGRAM: usize = 16 << 20;

/// A range of bytes in the program as the parser sees it, with its includes spliced in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub(super) fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

impl From<Span> for (u32, u32) {
    fn from(span: Span) -> (u32, u32) {
        (span.start, span.end)
    }
}

/// A program's main file and, once it is parsed, the files that it includes.
#[derive(Clone, Debug)]
pub struct Sources {
    pub(super) files: Vec<File>,
    pub(super) include_paths: Vec<PathBuf>,
    /// The file that each `#include` stood for, in order. Parsing again reads nothing from disk.
    pub(super) included: Vec<usize>,
    /// Where each stretch of the spliced program came from, in order.
    pub(super) pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
pub(super) struct File {
    pub name: String,
    pub path: Option<PathBuf>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Piece {
    /// The offset in the spliced program.
    pub start: usize,
    pub file: usize,
    /// The offset in the file.
    pub offset: usize,
}

impl File {
    /// Drops a byte order mark and ends every line with `\n`.
    fn new(name: &str, path: Option<&Path>, text: &str) -> File {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        File { name: name.into(), path: path.map(Path::to_path_buf), text }
    }

    /// Bytes that are not UTF-8 are replaced, which is harmless in comments and strings.
    pub fn read(path: &Path) -> Result<File, String> {
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        fs::File::open(path)
            .and_then(|file| file.take(LARGEST_PROGRAM as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| format!("cannot read {name}: {error}"))?;
        if bytes.len() > LARGEST_PROGRAM {
            let most = LARGEST_PROGRAM >> 20;
            return Err(format!("cannot read {name}: a program is at most {most} MB"));
        }
        if bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]) {
            return Err(format!("cannot read {name}: it is saved as UTF-16; save it as UTF-8"));
        }
        Ok(File::new(&name, Some(path), &String::from_utf8_lossy(&bytes)))
    }

    /// What is the same for all the names of one file.
    pub fn identity(&self) -> Option<PathBuf> {
        self.path.as_ref()?.canonicalize().ok()
    }
}

impl Sources {
    /// Reads a program. `#include` looks in `include_paths`, then in the program's folder.
    pub fn load(path: &Path, include_paths: &[PathBuf]) -> Result<Sources, String> {
        let folder = path.parent().map(Path::to_path_buf);
        let include_paths = include_paths.iter().cloned().chain(folder).collect();
        Ok(Sources {
            files: vec![File::read(path)?],
            include_paths,
            included: Vec::new(),
            pieces: vec![Piece::default()],
        })
    }

    /// A program held in memory; `name` stands for its file in messages.
    pub fn from_text(name: &str, text: &str) -> Sources {
        let files = vec![File::new(name, None, text)];
        let pieces = vec![Piece::default()];
        Sources { files, include_paths: Vec::new(), included: Vec::new(), pieces }
    }

    /// A program again, from its [`files`](Self::files) and [`included`](Self::included).
    pub fn from_files(files: &[(&str, &str)], included: Vec<usize>) -> Option<Sources> {
        let (&(name, text), others) = files.split_first()?;
        let mut sources = Sources::from_text(name, text);
        sources.files.extend(others.iter().map(|(name, text)| File::new(name, None, text)));
        included.iter().all(|&file| file < files.len()).then_some(Sources { included, ..sources })
    }

    /// The same, with another name for the main file in messages.
    pub fn named(mut self, name: String) -> Sources {
        self.files[0].name = name;
        self
    }

    /// The same, with more folders for `#include` to look in.
    pub fn searching(mut self, include_paths: &[PathBuf]) -> Sources {
        self.include_paths.extend_from_slice(include_paths);
        self
    }

    /// For each `#include` that has been parsed, the position of its file among the files.
    pub fn included(&self) -> &[usize] {
        &self.included
    }

    /// The same program, to be parsed again, with other text in its main file.
    pub fn with_text(&self, text: &str) -> Sources {
        let mut sources = self.clone();
        sources.files.truncate(1);
        sources.included.clear();
        sources.files[0].text = text.into();
        sources
    }

    /// Whether the main file is the inside of a `functions` block.
    pub(super) fn has_only_functions(&self) -> bool {
        self.name().ends_with(".stanfunctions")
    }

    /// The name and text of each file, the main one first.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|file| (file.name.as_str(), file.text.as_str()))
    }

    /// The files that were read from disk.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter_map(|file| file.path.as_deref())
    }

    /// The main file's name.
    pub fn name(&self) -> &str {
        &self.files[0].name
    }

    /// The file name, line and column (both from 1) where `span` starts.
    pub fn locate(&self, span: Span) -> (&str, usize, usize) {
        let (file, range) = self.resolve(span);
        let File { name, text, .. } = &self.files[file];
        let before = &text[..range.start];
        let column = before.chars().rev().take_while(|&c| c != '\n').count();
        (name, before.matches('\n').count() + 1, column + 1)
    }

    /// The source text of `span`, as far as it lies in one file.
    pub fn text(&self, span: Span) -> &str {
        let (file, range) = self.resolve(span);
        &self.files[file].text[range]
    }

    /// The position among the files of the one where `span` starts, and its bytes there.
    pub fn resolve(&self, span: Span) -> (usize, std::ops::Range<usize>) {
        let following = self.pieces.partition_point(|piece| piece.start <= span.start as usize);
        let piece = self.pieces[following.saturating_sub(1)];
        let text = &self.files[piece.file].text;
        let within = |position: u32| {
            text.floor_char_boundary(piece.offset + position as usize - piece.start)
        };
        (piece.file, within(span.start)..within(span.end.max(span.start)))
    }
}
