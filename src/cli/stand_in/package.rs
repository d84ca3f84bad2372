//! A built program: stannic's own executable, then the program as JSON, then a trailer.
//!
//! The trailer is the JSON's length, as eight little-endian bytes, and a mark. Only the stannic
//! in the same file reads the JSON, so its layout can change from release to release.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::launcher;
use crate::cli::Result;
use crate::cli::load::{Build, Carried, Program};
use crate::syntax::Sources;

const MARK: [u8; 16] = *b"\0stannic package";
const TRAILER: u64 = 8 + MARK.len() as u64;

pub struct Package {
    pub program: Carried,
    pub no_optimise: bool,
}

impl Package {
    pub fn into_build(self, executable: PathBuf) -> Build {
        Build { program: Program::carried(executable, self.program), no_optimise: self.no_optimise }
    }

    /// Writes the executable, behind a [`launcher`] if asked.
    pub fn write(&self, path: &Path, launched: bool) -> Result {
        let Carried { sources, name, threads } = &self.program;
        let json = json!({
            "files": sources.files().collect::<Vec<_>>(),
            "included": sources.included(),
            "name": name,
            "threads": threads,
            "no_optimise": self.no_optimise,
        });
        let json = json.to_string();
        write_executable(path, |file, runtime| {
            if launched {
                file.write_all(launcher::script(runtime)?.as_bytes())?;
            }
            io::copy(runtime, file)?;
            file.write_all(&[json.as_bytes(), &(json.len() as u64).to_le_bytes(), &MARK].concat())
        })
    }

    fn from_json(json: &Value) -> Option<Self> {
        let files = json["files"].as_array()?.iter();
        let files = files.map(|pair| Some((pair[0].as_str()?, pair[1].as_str()?)));
        let included =
            json["included"].as_array()?.iter().map(|file| Some(file.as_u64()? as usize));
        let sources = Sources::from_files(
            &files.collect::<Option<Vec<_>>>()?,
            included.collect::<Option<_>>()?,
        )?;
        let (name, threads) = (json["name"].as_str()?.into(), json["threads"].as_bool()?);
        let program = Carried { sources, name, threads };
        Some(Self { program, no_optimise: json["no_optimise"].as_bool()? })
    }
}

/// Whether the file ends with a package.
pub fn is_in(path: &Path) -> bool {
    File::open(path).and_then(|mut file| json_length(&mut file)).is_ok()
}

pub fn read(path: &Path) -> Result<Package> {
    let read = || {
        let mut file = File::open(path).ok()?;
        let length = json_length(&mut file).ok()?;
        file.seek(SeekFrom::End(-i64::try_from(length.checked_add(TRAILER)?).ok()?)).ok()?;
        let json = serde_json::from_reader(io::BufReader::new(file.take(length))).ok()?;
        Package::from_json(&json)
    };
    read().ok_or_else(|| format!("the program in {} is damaged: build it again", path.display()))
}

fn json_length(file: &mut File) -> io::Result<u64> {
    let (mut length, mut mark) = ([0; 8], [0; MARK.len()]);
    file.seek(SeekFrom::End(-(TRAILER as i64)))?;
    file.read_exact(&mut length)?;
    file.read_exact(&mut mark)?;
    (mark == MARK).then_some(u64::from_le_bytes(length)).ok_or(io::ErrorKind::InvalidData.into())
}

/// Replaces `path` with what `fill` makes of the running executable, all at once or not at all.
///
/// The file is always a new one. That leaves a running copy undisturbed, and macOS, which
/// remembers a signature by its file, would kill one that was rewritten in place.
pub fn write_executable(
    path: &Path,
    fill: impl FnOnce(&mut File, &mut File) -> io::Result<()>,
) -> Result {
    let mut runtime = std::env::current_exe().and_then(File::open).map_err(|error| {
        format!("cannot read stannic's own executable: {}", crate::io::reason(&error))
    })?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o777);
    crate::io::replace_file(path, &mut options, |file| fill(file, &mut runtime))
        .map_err(|error| crate::io::write_failure(path, &error))
}
