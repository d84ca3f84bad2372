//! The spool: a line with the format's version, a line of JSON with the settings and columns, and
//! then records. A record is `#` and a line of comment, or `=` and a row of little-endian doubles.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Outline, Stored, VERSION, Visit};
use crate::io::reason;
use crate::io::replace::replace_own_file;
use crate::model::Column;

const OPENING: &str = "stannic spool ";
const COMMENT: u8 = b'#';
const ROW: u8 = b'=';
const VALUE: usize = size_of::<f64>();

#[derive(Serialize, Deserialize)]
struct Head {
    settings: String,
    /// Each name, with whether it holds integers.
    columns: Vec<(String, bool)>,
}

/// What comes before the records.
pub fn head(Outline { settings, columns, .. }: &Outline) -> Vec<u8> {
    let columns = columns.iter().map(|column| (column.name.clone(), column.integer)).collect();
    let head = serde_json::to_string(&Head { settings: settings.clone(), columns });
    format!("{OPENING}{VERSION}\n{}\n", head.expect("names are JSON")).into_bytes()
}

pub fn push_comment(bytes: &mut Vec<u8>, line: &str) {
    bytes.extend([&[COMMENT], line.as_bytes(), b"\n"].concat());
}

/// Adds the piece of a row's record that starts at column `first`.
pub fn push_values(bytes: &mut Vec<u8>, first: usize, values: &[f64]) {
    bytes.extend((first == 0).then_some(ROW));
    bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
}

/// Where the records are.
struct Places {
    stride: u64,
    /// For the head and each comment, the rows before it, and the other bytes up to its end.
    text: Vec<(usize, u64)>,
}

impl Places {
    fn new(outline: &Outline, head: usize) -> Self {
        let mut text = vec![(0, head as u64)];
        for (row, line) in &outline.comments {
            text.push((*row, text[text.len() - 1].1 + line.len() as u64 + 2));
        }
        Self { stride: (1 + VALUE * outline.columns.len()) as u64, text }
    }

    fn of_value(&self, row: usize, column: usize) -> u64 {
        let (_, text) = self.text[self.text.partition_point(|&(before, _)| before <= row) - 1];
        text + row as u64 * self.stride + (1 + VALUE * column) as u64
    }
}

pub struct Spool {
    path: PathBuf,
    pub outline: Outline,
    places: Places,
}

impl Spool {
    /// Finds the records. A last one that is only partly there is passed over.
    pub fn open(path: &Path) -> Result<Self, String> {
        let (mut file, name) = (BufReader::new(crate::io::open(path)?), path.display());
        let (mut version, mut line) = (String::new(), String::new());
        let _ = file.by_ref().take(64).read_line(&mut version);
        match version.strip_prefix(OPENING).and_then(|text| text.trim().parse().ok()) {
            Some(VERSION) => {}
            Some(other) => {
                return Err(format!(
                    "{name} has format {other}, which needs a later release of stannic"
                ));
            }
            None => return Err(format!("{name} is not a spool of draws")),
        }
        let head = file.read_line(&mut line).ok().and_then(|_| serde_json::from_str(&line).ok());
        let Head { settings, columns } =
            head.ok_or_else(|| format!("{name} is damaged, or ends before its column names"))?;
        let columns = columns.into_iter().map(|(name, integer)| Column { name, integer }).collect();
        let mut outline = Outline { settings, columns, ..Outline::default() };
        scan(&mut file, &mut outline).map_err(|error| failure(path, &error))?;
        let places = Places::new(&outline, version.len() + line.len());
        Ok(Self { path: path.into(), outline, places })
    }

    pub fn read(&self, columns: &[usize], visit: Visit) -> Result<(), String> {
        let (Some(&low), Some(&high)) = (columns.iter().min(), columns.iter().max()) else {
            return Ok(());
        };
        let (mut cursor, mut span, mut piece) = (self.cursor()?, vec![0.0; high + 1 - low], vec![]);
        (0..self.outline.rows).try_for_each(|row| {
            cursor
                .fill(row..row + 1, low..high + 1, &mut span)
                .map_err(|e| failure(&self.path, &e))?;
            piece.clear();
            piece.extend(columns.iter().map(|column| span[column - low]));
            visit(row, 0, &piece)
        })
    }

    pub fn cursor(&self) -> Result<Cursor<'_>, String> {
        // Wide rows are read in pieces, and what follows a piece is not wanted.
        let capacity = if self.places.stride > 1 << 14 { 0 } else { 1 << 16 };
        let file = BufReader::with_capacity(capacity, crate::io::open(&self.path)?);
        Ok(Cursor { places: &self.places, file, position: 0 })
    }

    /// Replaces the file in one step with a spool that has this outline, and the first rows of
    /// `source`. Returns its length.
    pub fn write(path: &Path, outline: &Outline, source: &Stored) -> Result<u64, String> {
        let (mut bytes, mut fault) = (head(outline), None);
        let places = Places::new(outline, bytes.len());
        let fill = |file: &mut File| {
            let (mut writer, mut position) = (BufWriter::with_capacity(1 << 16, &*file), 0);
            let mut put = |at: u64, bytes: &mut Vec<u8>| {
                if std::mem::replace(&mut position, at + bytes.len() as u64) != at {
                    writer.seek(SeekFrom::Start(at))?;
                }
                writer.write_all(bytes).map(|()| bytes.clear())
            };
            put(0, &mut bytes)?;
            for ((row, line), (_, before)) in outline.comments.iter().zip(&places.text) {
                push_comment(&mut bytes, line);
                put(before + *row as u64 * places.stride, &mut bytes)?;
            }
            let all: Vec<usize> = (0..outline.columns.len()).collect();
            let copied = source.read(&all, &mut |row, first, values| {
                if row >= outline.rows {
                    return Ok(());
                }
                push_values(&mut bytes, first, values);
                put(places.of_value(row, first) - u64::from(first == 0), &mut bytes)
                    .map_err(|error| crate::io::write_failure(path, &error))
            });
            copied.map_err(|message| io::Error::other(fault.insert(message).clone()))?;
            writer.flush()?;
            file.sync_data()
        };
        let written = replace_own_file(path, fill);
        written.map_err(|message| fault.unwrap_or(message))?;
        Ok(places.of_value(outline.rows, 0) - 1)
    }
}

/// Counts the rows, and gathers the comments.
fn scan(file: &mut BufReader<File>, outline: &mut Outline) -> io::Result<()> {
    let (mut position, end) = (file.stream_position()?, file.get_ref().metadata()?.len());
    let stride = (1 + VALUE * outline.columns.len()) as u64;
    loop {
        match file.fill_buf()?.first() {
            Some(&ROW) if position + stride <= end => {
                file.seek_relative(stride as i64)?;
                (position, outline.rows) = (position + stride, outline.rows + 1);
            }
            Some(&COMMENT) => {
                let mut record = Vec::new();
                position += file.read_until(b'\n', &mut record)? as u64;
                let Some(Ok(line)) = record[1..].strip_suffix(b"\n").map(str::from_utf8) else {
                    return Ok(());
                };
                outline.comments.push((outline.rows, line.into()));
            }
            _ => return Ok(()),
        }
    }
}

/// An open spool.
pub struct Cursor<'a> {
    places: &'a Places,
    file: BufReader<File>,
    position: u64,
}

impl Cursor<'_> {
    /// Fills `tile`, row after row, with the values in these rows and columns.
    pub fn fill(
        &mut self,
        rows: Range<usize>,
        columns: Range<usize>,
        tile: &mut [f64],
    ) -> io::Result<()> {
        for (row, piece) in rows.zip(tile.chunks_exact_mut(columns.len())) {
            let at = self.places.of_value(row, columns.start);
            self.file.seek_relative(at as i64 - self.position as i64)?;
            self.file.read_exact(bytemuck::cast_slice_mut(piece))?;
            piece.iter_mut().for_each(|value| *value = f64::from_le_bytes(value.to_ne_bytes()));
            self.position = at + size_of_val(piece) as u64;
        }
        Ok(())
    }
}

fn failure(path: &Path, error: &io::Error) -> String {
    format!("cannot read {}: {}", path.display(), reason(error))
}
