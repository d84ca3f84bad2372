//! The front end, from source text to the AST, the IR or a message.

mod ast;
mod files;
mod format;
mod ir;
mod limits;
mod lints;
mod removed;
mod signatures;
mod syntax_errors;
mod type_errors;

use stannic::check::{Compiled, compile};
use stannic::syntax::Sources;

fn try_compile(text: &str) -> Result<Compiled, String> {
    compile(Sources::from_text("test.stan", text))
}

fn valid(text: &str) -> Compiled {
    try_compile(text).unwrap_or_else(|error| panic!("{error}"))
}

/// The error that each program gets, one after another.
fn errors(programs: &[&str]) -> String {
    let error = |text: &&str| try_compile(text).err().unwrap_or_else(|| panic!("accepted: {text}"));
    programs.iter().map(error).collect::<Vec<_>>().join("\n\n")
}
