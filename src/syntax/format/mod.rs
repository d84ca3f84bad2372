//! The formatter: a parsed program in, its text out.
//!
//! `upgrade` and `tidy` edit a few tokens and leave the rest of the text alone; what they give
//! is parsed again. [`lay_out`] then copies every token and comment in order, and chooses only the
//! blanks between them.

mod draft;
mod layout;
mod lines;
mod tidy;
mod tokens;
mod upgrade;
mod visit;
mod writer;

pub use layout::lay_out;
pub use tidy::tidy;
pub use upgrade::{Facts, NewName, Old, Renaming, upgrade};

/// What the formatter does besides laying code out. The default is stanc's `--auto-format`, and
/// the switches are those of its `--canonicalize`.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub line_length: usize,
    /// Rewrite the syntax that Stan has removed.
    pub deprecations: bool,
    /// Drop parentheses around a whole value, a name or a call.
    pub parentheses: bool,
    /// Put braces around the body of every branch and loop.
    pub braces: bool,
    /// Replace each `#include` by the file's text.
    pub includes: bool,
    pub strip_comments: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            line_length: 78,
            deprecations: false,
            parentheses: false,
            braces: false,
            includes: false,
            strip_comments: false,
        }
    }
}

impl Options {
    /// Turns on the switch that stanc's `--canonicalize` calls `word`.
    pub fn canonicalize(&mut self, word: &str) -> Result<(), String> {
        *match word {
            "deprecations" => &mut self.deprecations,
            "parentheses" => &mut self.parentheses,
            "braces" => &mut self.braces,
            "includes" => &mut self.includes,
            "strip-comments" => &mut self.strip_comments,
            _ => {
                return Err(format!(
                    "`{word}` is not one of deprecations, parentheses, braces, includes and \
                     strip-comments"
                ));
            }
        } = true;
        Ok(())
    }

    /// With the switches of stanc's `--print-canonical` on.
    pub fn canonical(self) -> Options {
        Options { deprecations: true, parentheses: true, braces: true, includes: true, ..self }
    }
}
