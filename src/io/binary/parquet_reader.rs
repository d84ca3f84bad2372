//! A Parquet file in; its outline, and the values of the columns that are asked for, out.
//!
//! It may be stannic's own, or any flat table of numbers, such as one that pandas has saved again.

use std::cell::Cell;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use bytes::{Buf, Bytes};
use parquet::basic::{Compression, ConvertedType, LogicalType, Type as Physical};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{
    ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData,
};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescriptor;

use super::{CREATOR, Outline, VERSION, Visit, WARMUP_FLAG, checksum, key, tile_width, transpose};
use crate::io::{self, excerpt};
use crate::model::Column;

pub struct ParquetFile {
    path: PathBuf,
    metadata: ParquetMetaData,
    pub outline: Outline,
    /// One for each column, unless another program has saved the file.
    checksums: Option<Vec<u32>>,
    /// Where the [`WARMUP_FLAG`] is among the file's columns.
    flag: Option<usize>,
}

impl ParquetFile {
    pub fn open(path: &Path) -> Result<Self, String> {
        let (file, name) = (io::open(path)?, path.display());
        let metadata = metadata(&file).map_err(|cause| {
            format!("{name} is cut short, damaged or not a Parquet file ({cause})")
        })?;
        let (outline, checksums) = outline(&metadata).map_err(|fault| format!("{name} {fault}"))?;
        let fields = metadata.file_metadata().schema_descr().columns();
        let mut own = fields.iter().take(outline.columns.len() + 1);
        let flag = own.position(|field| field.name() == WARMUP_FLAG);
        Ok(Self { path: path.into(), metadata, outline, checksums, flag })
    }

    pub fn read(&self, columns: &[usize], visit: Visit) -> Result<(), String> {
        let (mut file, all) = (io::open(&self.path)?, self.outline.columns.len());
        let (mut by_column, mut by_row, mut first_row) = (Vec::new(), Vec::new(), 0);
        let mut checksums = vec![0; columns.len()];
        for group in self.metadata.row_groups().iter().filter(|group| group.num_rows() > 0) {
            let rows = group.num_rows() as usize;
            let width = tile_width(rows);
            for (tile, first) in columns.chunks(width).zip((0..).step_by(width)) {
                by_column.clear();
                for (&index, total) in tile.iter().zip(&mut checksums[first..]) {
                    let start = by_column.len();
                    self.append(&mut file, group, self.field(index), &mut by_column)?;
                    *total = checksum(*total, &by_column[start..], first_row * all + index, all);
                }
                transpose(&by_column, rows, &mut by_row);
                let mut pieces = by_row.chunks_exact(tile.len()).zip(first_row..);
                pieces.try_for_each(|(piece, row)| visit(row, first, piece))?;
            }
            first_row += rows;
        }
        let Some(expected) = &self.checksums else { return Ok(()) };
        match columns.iter().zip(checksums).find(|&(&index, found)| expected[index] != found) {
            Some((&index, _)) => Err(self.damaged(self.field(index), "its checksum is wrong")),
            None => Ok(()),
        }
    }

    /// The number of rows that are flagged as warmup, which must come first.
    pub fn warmup(&self) -> Result<Option<usize>, String> {
        let Some(flag) = self.flag else { return Ok(None) };
        let (mut file, mut flags) = (io::open(&self.path)?, Vec::new());
        let mut groups = self.metadata.row_groups().iter().filter(|group| group.num_rows() > 0);
        groups.try_for_each(|group| self.append(&mut file, group, flag, &mut flags))?;
        let count = flags.iter().take_while(|&&flag| flag == 1.0).count();
        if flags[count..].iter().all(|&flag| flag == 0.0) {
            return Ok(Some(count));
        }
        Err(format!(
            "{} is not one chain in order: its column `{WARMUP_FLAG}` must be ones and then zeros",
            self.path.display()
        ))
    }

    /// Where one of the outline's columns is among the file's.
    fn field(&self, column: usize) -> usize {
        column + usize::from(self.flag.is_some_and(|flag| flag <= column))
    }

    fn append(
        &self,
        file: &mut File,
        group: &RowGroupMetaData,
        field: usize,
        values: &mut Vec<f64>,
    ) -> Result<(), String> {
        let chunk = group.column(field);
        self.check_compression(chunk)?;
        guarded(|| read_chunk(file, chunk, group.num_rows() as usize, values))
            .map_err(|cause| self.damaged(field, &cause))
    }

    fn check_compression(&self, chunk: &ColumnChunkMetaData) -> Result<(), String> {
        match chunk.compression() {
            Compression::UNCOMPRESSED | Compression::SNAPPY => Ok(()),
            _ => Err(format!(
                "{} is compressed with {:?}, which stannic does not read: save it with \
                 compression=\"snappy\"",
                self.path.display(),
                chunk.compression_codec(),
            )),
        }
    }

    fn damaged(&self, field: usize, cause: &str) -> String {
        let name = excerpt(self.metadata.file_metadata().schema_descr().column(field).name());
        format!("{} is damaged: column `{name}` cannot be read ({cause})", self.path.display())
    }
}

/// Whether the file is Parquet, of draws or of anything else.
pub fn is_parquet(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| metadata(&file).is_ok())
}

fn metadata(file: &File) -> Result<ParquetMetaData, String> {
    guarded(|| ParquetMetaDataReader::new().parse_and_finish(file))
}

/// An error is what follows the file's name in a message.
fn outline(metadata: &ParquetMetaData) -> Result<(Outline, Option<Vec<u32>>), String> {
    const DAMAGED: &str = "is damaged: its metadata do not agree with each other";
    let file = metadata.file_metadata();
    let value = |key: &str| {
        file.key_value_metadata()?.iter().find(|pair| pair.key == key)?.value.as_deref()
    };
    if let Some(version) = value(key::FORMAT).filter(|&text| text != VERSION.to_string()) {
        let version = excerpt(version);
        return Err(format!("has format {version}, which needs a later release of stannic"));
    }
    let fields = file.schema_descr().columns();
    // pandas saves its index after the columns.
    let fields = fields.iter().take_while(|field| !field.name().starts_with("__index_level_"));
    let mut columns: Vec<Column> = fields.map(|field| column(field)).collect::<Result<_, _>>()?;
    let mut rows: usize = 0;
    for group in metadata.row_groups() {
        let is_even = group.num_columns() >= columns.len()
            && group.columns()[..columns.len()].iter().all(|x| x.num_values() == group.num_rows());
        let count = usize::try_from(group.num_rows()).ok().filter(|_| is_even);
        rows = count.and_then(|count| rows.checked_add(count)).ok_or(DAMAGED)?;
    }
    if let Some(flag) = columns.iter().position(|column| column.name == WARMUP_FLAG) {
        columns.remove(flag);
    }
    let mut outline = Outline { columns, rows, ..Outline::default() };
    // If rows have been taken out, the comments no longer say which of them are warmup.
    let is_described = value(key::FORMAT).is_some() && value(key::ROWS) == Some(&rows.to_string());
    if is_described {
        outline.settings = value(key::SETTINGS).ok_or(DAMAGED)?.into();
        let comments = value(key::COMMENTS).and_then(|text| serde_json::from_str(text).ok());
        outline.comments = comments.ok_or(DAMAGED)?;
        if !outline.comments.iter().map(|&(row, _)| row).chain([rows]).is_sorted() {
            return Err(DAMAGED.into());
        }
    }
    if !file.created_by().is_some_and(|creator| creator.starts_with(CREATOR)) {
        return Ok((outline, None));
    }
    let checksums = value(key::CHECKSUMS).and_then(|text| serde_json::from_str(text).ok());
    let fits = |checksums: &Vec<u32>| is_described && checksums.len() == outline.columns.len();
    let checksums = checksums.filter(fits).ok_or(DAMAGED)?;
    Ok((outline, Some(checksums)))
}

fn column(field: &ColumnDescriptor) -> Result<Column, String> {
    use ConvertedType::{INT_8, INT_16, INT_32, INT_64, NONE, UINT_8, UINT_16};
    let integer = matches!(field.physical_type(), Physical::INT32 | Physical::INT64);
    let is_number = (integer
        || matches!(field.physical_type(), Physical::FLOAT | Physical::DOUBLE))
        && matches!(field.logical_type_ref(), None | Some(LogicalType::Integer { .. }))
        && matches!(
            field.converted_type(),
            NONE | INT_8 | INT_16 | INT_32 | INT_64 | UINT_8 | UINT_16
        );
    match field.path().parts() {
        [name] if is_number && field.max_rep_level() == 0 => {
            Ok(Column { name: name.clone(), integer })
        }
        parts => Err(format!(
            "is not a table of draws: its column `{}` holds neither reals nor signed integers",
            excerpt(parts.first().map_or("", String::as_str))
        )),
    }
}

/// Appends a column's values in one row group. A null is NaN.
fn read_chunk(
    file: &mut File,
    chunk: &ColumnChunkMetaData,
    rows: usize,
    values: &mut Vec<f64>,
) -> Result<()> {
    let (start, length) = chunk.byte_range();
    let mut bytes = Vec::with_capacity(length.min(1 << 20) as usize);
    file.seek(SeekFrom::Start(start))?;
    file.take(length).read_to_end(&mut bytes)?;
    let window = Arc::new(Window { start, bytes: bytes.into() });
    let pages = Box::new(SerializedPageReader::new(window, chunk, rows, None)?);
    match get_column_reader(chunk.column_descr_ptr(), pages) {
        ColumnReader::DoubleColumnReader(reader) => decode(reader, rows, values, |x| x),
        ColumnReader::FloatColumnReader(reader) => decode(reader, rows, values, f64::from),
        ColumnReader::Int32ColumnReader(reader) => decode(reader, rows, values, f64::from),
        ColumnReader::Int64ColumnReader(reader) => decode(reader, rows, values, |x| x as f64),
        _ => Err(ParquetError::General("it is not numbers".into())),
    }
}

fn decode<T: DataType<T: Copy>>(
    mut reader: ColumnReaderImpl<T>,
    mut rows: usize,
    values: &mut Vec<f64>,
    convert: impl Fn(T::T) -> f64,
) -> Result<()> {
    /// A damaged count of rows must not decide how much memory is asked for.
    const BATCH: usize = 1 << 16;
    let (mut levels, mut given) = (Vec::new(), Vec::new());
    while rows > 0 {
        let (read, ..) =
            reader.read_records(rows.min(BATCH), Some(&mut levels), None, &mut given)?;
        if read == 0 {
            return Err(ParquetError::General("it has too few values".into()));
        }
        let (has_nulls, mut numbers) = (given.len() < read, given.drain(..).map(&convert));
        if has_nulls {
            let next = |&level: &i16| (level > 0).then(|| numbers.next()).flatten();
            values.extend(levels.iter().map(next).map(|number| number.unwrap_or(f64::NAN)));
        } else {
            values.extend(numbers);
        }
        levels.clear();
        rows -= read;
    }
    Ok(())
}

/// One column chunk's bytes, at their place in the file. They take one read, and not some per page.
struct Window {
    start: u64,
    bytes: Bytes,
}

impl Length for Window {
    fn len(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }
}

impl ChunkReader for Window {
    type T = bytes::buf::Reader<Bytes>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(self.get_bytes(start, self.len().saturating_sub(start) as usize)?.reader())
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.bytes.get_bytes(start.saturating_sub(self.start), length)
    }
}

/// Does `work`, of which a panic is one more error, unprinted: damage can make the decoders panic.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T, String> {
    thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_GUARDED.get() {
                earlier(info);
            }
        }));
    });
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_GUARDED.set(false);
    match outcome {
        Ok(Err(ParquetError::General(cause) | ParquetError::EOF(cause))) => Err(excerpt(&cause)),
        Ok(result) => result.map_err(|error| excerpt(&error.to_string())),
        Err(_) => Err("its encoding is invalid".into()),
    }
}
