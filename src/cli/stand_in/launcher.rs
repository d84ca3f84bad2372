//! The shell script that heads a built program on macOS.
//!
//! A Mach-O file with bytes added at its end no longer passes as signed. So there stannic's
//! executable is only stored in the built program, and what runs is an exact copy of it, which the
//! script unpacks once into the user's cache.

use std::fs::File;
use std::hash::Hasher;
use std::io::{self, Read, Seek};

/// The script is padded to this length, so that it can name the offset of what follows it.
const LENGTH: usize = 1024;

/// The script for a file in which `runtime` comes next.
pub fn script(runtime: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    runtime.read_to_end(&mut bytes)?;
    runtime.rewind()?;
    let mut hasher = rustc_hash::FxHasher::default();
    hasher.write(&bytes);
    let script = format!(
        include_str!("files/launcher.sh"),
        version = env!("CARGO_PKG_VERSION"),
        hash = hasher.finish(),
        start = LENGTH + 1,
        size = bytes.len(),
    );
    Ok(format!("{script:\n<LENGTH$}"))
}
