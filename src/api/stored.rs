//! Programs, data and fits as bytes, and back. Python's pickles hold these.
//!
//! Each begins with a line that gives its kind and version. MessagePack follows, with fields by
//! name, and for a fit the draws as little-endian reals. Users keep these, so every later release
//! must read them.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::fit::{Chain, Contents};
use super::{Data, Error, ErrorKind, Fit, Program, Result};
use crate::io::draws::Header;
use crate::model::DataSource;
use crate::syntax::Sources;
use crate::value::Bindings;

const VERSION: &str = "1";

#[derive(Serialize, Deserialize)]
struct StoredProgram {
    /// The name and text of each file.
    files: Vec<(String, String)>,
    included: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct StoredSource<B> {
    name: String,
    bindings: B,
    rows: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct StoredFit<C> {
    contents: C,
    chains: Vec<StoredChain>,
    warnings: Option<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
struct StoredChain {
    name: String,
    settings: Vec<(String, String)>,
    rows: usize,
    leading: usize,
    tuning: String,
    closing: String,
}

fn encode(kind: &str, value: &impl Serialize) -> Vec<u8> {
    let mut bytes = format!("stannic {kind} {VERSION}\n").into_bytes();
    rmp_serde::encode::write_named(&mut bytes, value).expect("memory takes any of these types");
    bytes
}

/// The value, and the bytes after it.
fn decode<'a, T: DeserializeOwned>(kind: &str, bytes: &'a [u8]) -> Result<(T, &'a [u8])> {
    let rest =
        bytes.strip_prefix(format!("stannic {kind} ").as_bytes()).ok_or_else(|| damaged(kind))?;
    let Some(mut rest) = rest.strip_prefix(format!("{VERSION}\n").as_bytes()) else {
        let message = format!(
            "this {kind} was stored by a later release of stannic, which is needed to read it"
        );
        return Err(Error::new(ErrorKind::File, message));
    };
    Ok((rmp_serde::from_read(&mut rest).map_err(|_| damaged(kind))?, rest))
}

fn damaged(kind: &str) -> Error {
    Error::new(ErrorKind::File, format!("these bytes are not a stored {kind}, or are damaged"))
}

impl Program {
    /// The program and the files that it includes, in a form that every later release reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let sources = &self.ir().sources;
        let files = sources.files().map(|(name, text)| (name.into(), text.into())).collect();
        encode("program", &StoredProgram { files, included: sources.included().to_vec() })
    }

    /// Checks the program of [`Self::to_bytes`] again. It reads no file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (StoredProgram { files, included }, _) = decode("program", bytes)?;
        let files: Vec<_> = files.iter().map(|(name, text)| (&**name, &**text)).collect();
        Self::compile(Sources::from_files(&files, included).ok_or_else(|| damaged("program"))?)
    }
}

impl Data {
    /// The data, in a form that every later release reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let sources = self.sources.iter().map(|source| StoredSource {
            name: source.name.clone(),
            bindings: &source.bindings,
            rows: source.rows,
        });
        encode("data", &sources.collect::<Vec<_>>())
    }

    /// The data of [`Self::to_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (sources, _): (Vec<StoredSource<Bindings>>, _) = decode("data", bytes)?;
        let source = |StoredSource { name, bindings, rows }| DataSource { name, bindings, rows };
        Ok(Self { sources: sources.into_iter().map(source).collect() })
    }
}

impl Fit {
    /// The whole fit, in a form that every later release reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let chains = self.chains.iter().map(|chain| StoredChain {
            name: chain.header.file.clone(),
            settings: chain.header.settings.clone(),
            rows: chain.values.len() / self.width(),
            leading: chain.leading,
            tuning: chain.tuning.clone(),
            closing: chain.closing.clone(),
        });
        let (contents, warnings) = (&self.contents, self.warnings.get().cloned());
        let mut bytes = encode("fit", &StoredFit { contents, chains: chains.collect(), warnings });
        bytes.reserve_exact(self.chains.iter().map(|chain| size_of_val(&*chain.values)).sum());
        for chain in &self.chains {
            bytes.extend(chain.values.iter().flat_map(|value| value.to_le_bytes()));
        }
        bytes
    }

    /// The fit of [`Self::to_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (stored, mut rest): (StoredFit<Contents>, _) = decode("fit", bytes)?;
        let Contents { names, integer, places, .. } = &stored.contents;
        let is_sound = !(names.is_empty() || stored.chains.is_empty())
            && [integer.len(), places.len()] == [names.len(); 2]
            && places.iter().all(|&place| place < names.len());
        let mut fit = Self::new(stored.contents, Vec::new());
        for StoredChain { name, settings, rows, leading, tuning, closing } in stored.chains {
            let length = (is_sound && leading < rows)
                .then(|| rows.saturating_mul(fit.width() * size_of::<f64>()));
            let own =
                length.and_then(|length| rest.split_off(..length)).ok_or_else(|| damaged("fit"))?;
            let values = own.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect();
            let header = Header { file: name, settings, ..Header::default() };
            fit.chains.push(Chain { header, values, leading, tuning, closing });
        }
        if let Some(warnings) = stored.warnings {
            fit.warnings = warnings.into();
        }
        if is_sound && rest.is_empty() { Ok(fit) } else { Err(damaged("fit")) }
    }
}
