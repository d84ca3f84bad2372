//! The file from which a fit resumes: a line with the format's version, a checksum, and a
//! [`Checkpoint`] in MessagePack, by the names of its fields.
//!
//! Every later release must read these names. It may add others, with defaults.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Mark;
use super::claim::{Claim, lock};
use super::draws::Format;
use super::replace::replace_own_file;
use crate::model::fit::State;

const OPENING: &str = "stannic checkpoint ";
const VERSION: u32 = 2;

pub const EXTENSION: &str = "checkpoint";

#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    /// What made the draws so far. On any other, those to come differ from an unbroken run's.
    pub release: String,
    pub instruction_set: String,
    /// Whether the fit has a folder of its own and full precision, as `stannic sample` gives it.
    pub everyday: bool,
    /// CmdStan's arguments, by their dotted paths.
    pub arguments: BTreeMap<String, String>,
    pub program: Program,
    /// The first data file, the others, and the variables that were given as `NAME=VALUE`.
    pub data: Option<(Input, Mark)>,
    #[serde(default)]
    pub more_data: Vec<(Input, Mark)>,
    #[serde(default)]
    pub data_values: Vec<(String, String)>,
    /// The variables that the draws leave out.
    #[serde(default)]
    pub dropped: Vec<String>,
    #[serde(default)]
    pub format: Format,
    /// Like all outputs, relative to the checkpoint's folder.
    pub profile_file: Option<PathBuf>,
    pub chains: Vec<Chain>,
}

#[derive(Serialize, Deserialize)]
pub struct Program {
    pub model_name: String,
    pub optimise: bool,
    /// The main file, then those that it includes.
    pub files: Vec<Source>,
    /// For each `#include`, the index of its file.
    pub included: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Source {
    pub name: String,
    pub text: String,
    /// `None` for a program that a built executable carried.
    pub place: Option<Input>,
}

#[derive(Serialize, Deserialize)]
pub struct Chain {
    pub state: State,
    pub files: Files,
    /// What the files of draws and diagnostics held at that state, from their column names on.
    /// For Parquet, it is their values. `None` before the first row.
    pub marks: [Option<Mark>; 2],
}

/// The files that one chain writes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Files {
    pub draws: PathBuf,
    pub diagnostics: Option<PathBuf>,
    pub metric: Option<PathBuf>,
}

impl Files {
    pub fn map(&self, change: impl Fn(&Path) -> PathBuf) -> Self {
        let [diagnostics, metric] =
            [&self.diagnostics, &self.metric].map(|path| path.as_deref().map(&change));
        Self { draws: change(&self.draws), diagnostics, metric }
    }

    /// The files that [`Chain::marks`] describes.
    pub fn tables(&self) -> impl Iterator<Item = &Path> {
        [Some(&*self.draws), self.diagnostics.as_deref()].into_iter().flatten()
    }
}

/// Where an input was, such that it is found whether or not it has moved with the checkpoint.
#[derive(Serialize, Deserialize)]
pub struct Input {
    relative: PathBuf,
    absolute: PathBuf,
}

impl Input {
    pub fn new(path: &Path, folder: &Path) -> Self {
        Self { relative: relative(path, folder), absolute: in_real_folder(path) }
    }

    /// The file, or if it is gone, where it was.
    pub fn find(&self, folder: &Path) -> Result<PathBuf, &Path> {
        let places = [in_real_folder(&folder.join(&self.relative)), self.absolute.clone()];
        places.into_iter().find(|path| path.is_file()).ok_or(&self.absolute)
    }
}

/// The way to `path` from `folder`.
pub fn relative(path: &Path, folder: &Path) -> PathBuf {
    let (path, mut folder) = (in_real_folder(path), in_real_folder(&folder.join("_")));
    folder.pop();
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    if shared == 0 { path.clone() } else { up.chain(path.components().skip(shared)).collect() }
}

/// The absolute path, with no links or dots before the file's name.
fn in_real_folder(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let real = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    real().unwrap_or(path)
}

impl Checkpoint {
    pub fn encode(&self) -> Result<Vec<u8>, String> {
        rmp_serde::to_vec_named(self).map_err(|error| error.to_string())
    }

    /// Reads a checkpoint that no running fit is keeping. An error names the file.
    pub fn read(path: &Path) -> Result<(Self, Claim), String> {
        let (mut file, name, mut bytes) = (super::open(path)?, path.display(), Vec::new());
        if !is_checkpoint(path) {
            return Err(format!("{name} is not a checkpoint"));
        }
        if !lock(&file) {
            return Err(format!("{name} belongs to a fit that is still running"));
        }
        let read = file.read_to_end(&mut bytes);
        read.map_err(|error| format!("cannot read {name}: {}", super::reason(&error)))?;
        Ok((Self::decode(&bytes).map_err(|fault| format!("{name} {fault}"))?, Claim(Some(file))))
    }

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        const DAMAGED: &str = "is damaged: it is cut short, or its bytes have changed";
        let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
        let line = String::from_utf8_lossy(parts.next().unwrap_or_default());
        let version = line.strip_prefix(OPENING).and_then(|text| text.parse::<u32>().ok());
        let version = version.ok_or(DAMAGED)?;
        if version > VERSION {
            return Err(format!("has format {version}, which needs a later release of stannic"));
        }
        let (checksum, body) = parts.next().and_then(<[u8]>::split_first_chunk).ok_or(DAMAGED)?;
        if u32::from_le_bytes(*checksum) != crc32fast::hash(body) {
            return Err(DAMAGED.into());
        }
        rmp_serde::from_slice(body).map_err(|error| format!("cannot be read: {error}"))
    }
}

/// Replaces the file in one step with an [encoded](Checkpoint::encode) checkpoint. If it is to be
/// `durable`, it is on the disk before that step.
pub fn write(path: &Path, body: &[u8], durable: bool) -> Result<Claim, String> {
    let opening = format!("{OPENING}{VERSION}\n").into_bytes();
    let opening = [&opening[..], &crc32fast::hash(body).to_le_bytes()].concat();
    let fill = |file: &mut File| {
        lock(file);
        file.write_all(&opening)?;
        file.write_all(body)?;
        if durable { file.sync_data() } else { Ok(()) }
    };
    replace_own_file(path, fill).map(|file| Claim(Some(file)))
}

pub fn is_checkpoint(path: &Path) -> bool {
    super::starts_with(path, OPENING)
}
