//! The pass before the grammar. Files go in; out comes one ASCII text, with includes spliced in
//! and with comments and the insides of strings blanked.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::sources::{File, LARGEST_PROGRAM, Piece};
use super::{Diagnostic, Sources, Span};

const MOST_INCLUDES: usize = 10_000;

#[derive(Default)]
pub struct Scanned {
    pub text: String,
    pub comments: Vec<Span>,
    pub includes: Vec<Span>,
}

pub fn scan(sources: &mut Sources) -> Result<Scanned, Diagnostic> {
    sources.pieces.clear();
    let identity = |(index, file): (usize, &File)| Some((file.identity()?, index));
    let by_identity = sources.files.iter().enumerate().filter_map(identity).collect();
    let scanned = Scanned::default();
    let mut scanner = Scanner { sources, scanned, open: Vec::new(), last_file: 0, by_identity };
    scanner.file(0)?;
    Ok(scanner.scanned)
}

struct Scanner<'a> {
    sources: &'a mut Sources,
    scanned: Scanned,
    /// The files being read, outermost first.
    open: Vec<usize>,
    /// Files are numbered as they are first met, so those up to this one have been.
    last_file: usize,
    /// The files on disk, by their canonical paths.
    by_identity: FxHashMap<PathBuf, usize>,
}

impl Scanner<'_> {
    fn file(&mut self, file: usize) -> Result<(), Diagnostic> {
        let source = self.sources.files[file].text.clone();
        self.open.push(file);
        self.begin_piece(file, 0);
        if self.scanned.text.len() + source.len() > LARGEST_PROGRAM {
            let message = format!("the program is larger than {} MB", LARGEST_PROGRAM >> 20);
            return Err(Diagnostic::error(self.ahead(0), message));
        }
        let mut rest = source.as_str();
        loop {
            let plain = rest.bytes().position(|byte| !is_plain(byte)).unwrap_or(rest.len());
            self.scanned.text.push_str(&rest[..plain]);
            rest = &rest[plain..];
            if rest.is_empty() {
                break;
            }
            if let Some((length, name)) = include_directive(rest) {
                let span = self.blank(length);
                rest = &rest[length..];
                self.include(name, span)?;
                self.begin_piece(file, source.len() - rest.len());
            } else {
                rest = &rest[self.special(rest)?..];
            }
        }
        self.open.pop();
        Ok(())
    }

    /// Takes the comment, string or single character that starts `rest`, and returns its length.
    fn special(&mut self, rest: &str) -> Result<usize, Diagnostic> {
        let line_end = || rest.find('\n').unwrap_or(rest.len());
        let length = match rest.as_bytes() {
            [b'/', b'/', ..] | [b'#', ..] => line_end(),
            [b'/', b'*', ..] => rest[2..].find("*/").map(|inside| inside + 4).ok_or_else(|| {
                Diagnostic::error(self.ahead(2), "this comment is never closed")
                    .hint("end it with `*/`")
            })?,
            [b'/', ..] => {
                self.scanned.text.push('/');
                return Ok(1);
            }
            [b'"', ..] => {
                let end =
                    rest[1..].find(['"', '\n']).filter(|&end| rest[1 + end..].starts_with('"'));
                let inside = end.ok_or_else(|| {
                    Diagnostic::error(self.ahead(line_end()), "this string is never closed")
                        .hint("a string ends with `\"` on the line where it begins")
                })?;
                self.scanned.text.push('"');
                self.blank(inside);
                self.scanned.text.push('"');
                return Ok(inside + 2);
            }
            _ => return Err(self.stray_character(rest.chars().next().unwrap_or_default())),
        };
        let span = self.blank(length);
        self.scanned.comments.push(span);
        Ok(length)
    }

    fn stray_character(&self, character: char) -> Diagnostic {
        let shown = match character {
            '\u{fffd}' => "a byte that is not UTF-8".into(),
            _ if character.is_control() || character.is_whitespace() => {
                format!("the character U+{:04X}", character as u32)
            }
            _ => format!("the character `{character}`"),
        };
        let message = format!("{shown} can appear only in a comment or a string");
        let error = Diagnostic::error(self.ahead(character.len_utf8()), message);
        let plain = match character {
            '\u{2010}'..='\u{2015}' | '\u{2212}' => "`-`",
            '\u{2018}' | '\u{2019}' | '\u{2032}' => "`'`",
            '\u{201c}' | '\u{201d}' => "`\"`",
            '\u{223c}' | '\u{2dc}' => "`~`",
            '\u{2217}' | '\u{d7}' => "`*`",
            _ if character.is_whitespace() => "space",
            _ => return error,
        };
        error.hint(format!("it may have been pasted from a document; type a plain {plain}"))
    }

    fn include(&mut self, name: &str, span: Span) -> Result<(), Diagnostic> {
        self.scanned.includes.push(span);
        if self.scanned.includes.len() > MOST_INCLUDES {
            let message = format!("the program has more than {MOST_INCLUDES} includes");
            return Err(Diagnostic::error(span, message));
        }
        let position = self.scanned.includes.len() - 1;
        if position == self.sources.included.len() {
            let file = self.load(name, span)?;
            self.sources.included.push(file);
        }
        let file = self.sources.included[position];
        // Stan reads a file of functions once, however often it is included.
        if name.ends_with(".stanfunctions") && file <= self.last_file {
            return Ok(());
        }
        if self.open.contains(&file) {
            return Err(Diagnostic::error(span, format!("`{name}` includes itself")));
        }
        self.last_file = self.last_file.max(file);
        self.file(file)?;
        self.scanned.text.push(' ');
        Ok(())
    }

    /// The position of an included file among the sources, to which a new one is added.
    fn load(&mut self, name: &str, span: Span) -> Result<usize, Diagnostic> {
        let path = self.find(name, span)?;
        if let Some(&file) = path.canonicalize().ok().and_then(|path| self.by_identity.get(&path)) {
            return Ok(file);
        }
        let file = File::read(&path).map_err(|message| Diagnostic::error(span, message))?;
        self.by_identity.extend(file.identity().map(|path| (path, self.sources.files.len())));
        self.sources.files.push(file);
        Ok(self.sources.files.len() - 1)
    }

    /// Looks in the include paths, then beside the file that has the directive.
    fn find(&self, name: &str, span: Span) -> Result<PathBuf, Diagnostic> {
        if name.is_empty() {
            return Err(Diagnostic::error(span, "expected a file name after `#include`"));
        }
        let current = self.open.last().and_then(|&file| self.sources.files[file].path.as_deref());
        let mut folders: Vec<&Path> =
            self.sources.include_paths.iter().map(PathBuf::as_path).collect();
        folders.extend(current.and_then(Path::parent).filter(|folder| !folders.contains(folder)));
        // Stan looks inside the folder even for a name that starts with `/`.
        let relative = name.trim_start_matches('/');
        let absolute = Some(PathBuf::from(name)).filter(|path| path.is_absolute());
        let mut candidates = folders.iter().map(|folder| folder.join(relative)).chain(absolute);
        candidates.find(|path| path.is_file()).ok_or_else(|| {
            let searched = folders.iter().map(|folder| match folder.display().to_string() {
                folder if folder.is_empty() => "the current folder".into(),
                folder => folder,
            });
            let hint = match searched.collect::<Vec<_>>().join(", ") {
                searched if searched.is_empty() => "no include paths were given".into(),
                searched => format!("looked in {searched}"),
            };
            Diagnostic::error(span, format!("cannot find the included file `{name}`")).hint(hint)
        })
    }

    fn begin_piece(&mut self, file: usize, offset: usize) {
        self.sources.pieces.push(Piece { start: self.scanned.text.len(), file, offset });
    }

    /// The span of the next `length` bytes.
    fn ahead(&self, length: usize) -> Span {
        Span::new(self.scanned.text.len(), self.scanned.text.len() + length)
    }

    fn blank(&mut self, length: usize) -> Span {
        let span = self.ahead(length);
        self.scanned.text.extend(std::iter::repeat_n(' ', length));
        span
    }
}

fn is_plain(byte: u8) -> bool {
    !matches!(byte, b'/' | b'#' | b'"') && (byte.is_ascii_graphic() || byte.is_ascii_whitespace())
}

/// The length of the `#include` directive that starts `text`, and the name in it.
fn include_directive(text: &str) -> Option<(usize, &str)> {
    let after = text.strip_prefix("#include")?;
    if after.starts_with(|next: char| !next.is_whitespace() && next != '"' && next != '<') {
        return None;
    }
    let rest = after.trim_start();
    let quoted = |open, close| {
        let (name, _) = rest.strip_prefix(open)?.split_once(close)?;
        (!name.contains('\n')).then_some((name.len() + 2, name))
    };
    let (length, name) = quoted('"', '"').or_else(|| quoted('<', '>')).unwrap_or_else(|| {
        let name = rest.split(char::is_whitespace).next().unwrap_or_default();
        (name.len(), name)
    });
    Some((text.len() - rest.len() + length, name))
}
