//! An outline and a source of values in, a Parquet file out. Only a tile of them is held at once.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use parquet::basic::{Compression, Repetition, Type as Physical};
use parquet::column::writer::ColumnWriter;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::types::Type;

use super::{
    CREATOR, Outline, VERSION, WARMUP_FLAG, canonical, checksum, key, tile_width, transpose,
};
use crate::io::replace::replace_own_file;
use crate::model::Column;

/// A row group is long, since each costs readers some time and memory for every column.
const ROWS_PER_GROUP: usize = 1 << 15;

/// Fills a tile, row after row, with the values in some rows and columns.
type Fill<'a> = &'a mut dyn FnMut(Range<usize>, Range<usize>, &mut [f64]) -> io::Result<()>;

/// Replaces the file in one step. If it is to be `durable`, it is on the disk before that step.
/// The first `warmup` rows are flagged.
pub fn write(
    path: &Path,
    outline: &Outline,
    warmup: usize,
    fill: Fill,
    durable: bool,
) -> Result<(), String> {
    let write = |file: &mut File| {
        write_to(file, outline, warmup, fill).map_err(|error| match error {
            ParquetError::External(cause) => {
                cause.downcast().map_or_else(io::Error::other, |cause| *cause)
            }
            other => io::Error::other(other),
        })?;
        if durable { file.sync_data() } else { Ok(()) }
    };
    replace_own_file(path, write).map(drop)
}

fn write_to(file: &mut File, outline: &Outline, warmup: usize, fill: Fill) -> Result<()> {
    let Outline { settings, columns, rows, comments } = outline;
    let file = io::BufWriter::with_capacity(1 << 18, file);
    let flag = (warmup > 0).then(|| Column { name: WARMUP_FLAG.into(), integer: true });
    let fields: Vec<&Column> = columns.iter().chain(&flag).collect();
    let mut writer = SerializedFileWriter::new(file, schema(&fields)?, properties(&fields))?;
    let (mut by_row, mut by_column, mut checksums) = (vec![], vec![], vec![0; columns.len()]);
    for first_row in (0..*rows).step_by(ROWS_PER_GROUP) {
        let rows = first_row..(first_row + ROWS_PER_GROUP).min(*rows);
        let (mut group, width) = (writer.next_row_group()?, tile_width(rows.len()));
        for first in (0..columns.len()).step_by(width) {
            let tile = first..(first + width).min(columns.len());
            by_row.resize(rows.len() * tile.len(), 0.0);
            fill(rows.clone(), tile.clone(), &mut by_row)?;
            transpose(&by_row, tile.len(), &mut by_column);
            for (index, values) in tile.zip(by_column.chunks_exact_mut(rows.len())) {
                let integer = columns[index].integer;
                values.iter_mut().for_each(|value| *value = canonical(*value, integer));
                let place = first_row * columns.len() + index;
                checksums[index] = checksum(checksums[index], values, place, columns.len());
                write_column(&mut group, values)?;
            }
        }
        if flag.is_some() {
            let flags: Vec<f64> = rows.map(|row| f64::from(row < warmup)).collect();
            write_column(&mut group, &flags)?;
        }
        group.close()?;
    }
    for (key, value) in [
        (key::FORMAT, VERSION.to_string()),
        (key::SETTINGS, settings.clone()),
        (key::COMMENTS, serde_json::json!(comments).to_string()),
        (key::ROWS, rows.to_string()),
        (key::CHECKSUMS, serde_json::json!(checksums).to_string()),
    ] {
        writer.append_key_value_metadata(KeyValue::new(key.into(), value));
    }
    Ok(io::Write::flush(&mut writer.into_inner()?)?)
}

fn write_column(
    group: &mut SerializedRowGroupWriter<impl io::Write + Send>,
    values: &[f64],
) -> Result<()> {
    let mut column = group.next_column()?.expect("the schema has every column");
    match column.untyped() {
        ColumnWriter::DoubleColumnWriter(writer) => writer.write_batch(values, None, None),
        ColumnWriter::Int64ColumnWriter(writer) => {
            let is_given: Vec<i16> = values.iter().map(|x| i16::from(!x.is_nan())).collect();
            let given: Vec<i64> =
                values.iter().filter(|x| !x.is_nan()).map(|&x| x as i64).collect();
            writer.write_batch(&given, Some(&is_given), None)
        }
        _ => unreachable!("the schema has no other type"),
    }?;
    column.close()
}

/// An integer is null where a failed row has NaN.
fn schema(columns: &[&Column]) -> Result<Arc<Type>> {
    let field = |Column { name, integer }: &Column| {
        let (physical, repetition) = match integer {
            true => (Physical::INT64, Repetition::OPTIONAL),
            false => (Physical::DOUBLE, Repetition::REQUIRED),
        };
        Type::primitive_type_builder(name, physical)
            .with_repetition(repetition)
            .build()
            .map(Arc::new)
    };
    let fields = columns.iter().copied().map(field).collect::<Result<_>>()?;
    Type::group_type_builder("draws").with_fields(fields).build().map(Arc::new)
}

fn properties(columns: &[&Column]) -> Arc<WriterProperties> {
    let plain = WriterProperties::builder()
        .set_created_by(format!("{CREATOR}{}", env!("CARGO_PKG_VERSION")))
        .set_compression(Compression::SNAPPY)
        .set_dictionary_enabled(false)
        .set_statistics_enabled(EnabledStatistics::None)
        .set_offset_index_disabled(true);
    let integers = columns.iter().filter(|column| column.integer);
    let builder = integers.fold(plain, |builder, Column { name, .. }| {
        builder.set_column_dictionary_enabled(name.as_str().into(), true)
    });
    Arc::new(builder.build())
}
