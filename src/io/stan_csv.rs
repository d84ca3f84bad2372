//! Comments, column names and rows in, a Stan CSV file out.

use std::time::{Duration, Instant};

use super::number::{Precision, push_integer, push_real};
use super::output::OutputFile;

/// Text is held back until there is this much, or until `PATIENCE` has passed.
const BATCH: usize = 1 << 16;
const PATIENCE: Duration = Duration::from_millis(500);

/// Writes whole lines only, and nothing at all until there is a row or `flush` is called.
/// Dropping it discards what has not been flushed.
pub struct CsvWriter {
    file: OutputFile,
    precision: Precision,
    /// For each column, whether it holds integers.
    integer: Vec<bool>,
    text: Vec<u8>,
    last_write: Option<Instant>,
}

impl CsvWriter {
    pub fn new(file: OutputFile, precision: Precision) -> Self {
        Self { file, precision, integer: Vec::new(), text: Vec::new(), last_write: None }
    }

    /// Adds each line of `text` as a comment.
    pub fn comment(&mut self, text: &str) {
        for line in text.split(['\n', '\r']) {
            for part in ["# ", line, "\n"] {
                self.text.extend_from_slice(part.as_bytes());
            }
        }
    }

    /// Adds the line of names. Each column comes with whether it holds integers.
    pub fn header<'a>(&mut self, columns: impl IntoIterator<Item = (&'a str, bool)>) {
        for (name, integer) in columns {
            if !self.integer.is_empty() {
                self.text.push(b',');
            }
            self.text.extend_from_slice(name.as_bytes());
            self.integer.push(integer);
        }
        self.text.push(b'\n');
    }

    /// Takes the place of `header` in a file with no line of names.
    pub fn columns(&mut self, integer: impl IntoIterator<Item = bool>) {
        self.integer.extend(integer);
    }

    /// Adds one value for each column.
    pub fn row(&mut self, values: &[f64]) -> Result<(), String> {
        debug_assert_eq!(values.len(), self.integer.len());
        // Neighbours are often equal, as in a linear predictor with few distinct rows.
        let (mut last, mut last_start) = (None, 0);
        for (&value, &integer) in values.iter().zip(&self.integer) {
            let start = self.text.len();
            let before = std::mem::replace(&mut last_start, start);
            if last.replace((value.to_bits(), integer)) == last {
                self.text.extend_from_within(before..start - 1);
            } else if integer {
                push_integer(&mut self.text, value);
            } else {
                push_real(&mut self.text, value, self.precision);
            }
            self.text.push(b',');
        }
        if !values.is_empty() {
            self.text.pop();
        }
        self.text.push(b'\n');
        if self.text.len() >= BATCH || self.last_write.is_none_or(|time| time.elapsed() > PATIENCE)
        {
            self.flush()?;
        }
        Ok(())
    }

    /// Adds the comments that end warmup: the step size and the diagonal of the inverse metric.
    pub fn adaptation(&mut self, step_size: f64, inverse_metric: &[f64]) {
        self.text.extend_from_slice(b"# Adaptation terminated\n# Step size = ");
        push_real(&mut self.text, step_size, self.precision);
        self.text.extend_from_slice(b"\n# Diagonal elements of inverse mass matrix:\n# ");
        for (index, &variance) in inverse_metric.iter().enumerate() {
            if index > 0 {
                self.text.extend_from_slice(b", ");
            }
            push_real(&mut self.text, variance, self.precision);
        }
        self.text.push(b'\n');
    }

    /// Whether the file has been written to.
    pub fn has_started(&self) -> bool {
        self.last_write.is_some()
    }

    /// Writes out all that has been added.
    pub fn flush(&mut self) -> Result<(), String> {
        let written = self.file.write(&self.text);
        self.text.clear();
        self.last_write = Some(Instant::now());
        written
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_are_exact_and_reals_are_rounded() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("draws.csv");
        let mut writer = CsvWriter::new(OutputFile::reserve(&path).unwrap(), Precision::Figures(3));
        writer.comment("file = two\nlines");
        writer.header([("x", false), ("n", true)]);
        writer.adaptation(0.123_45, &[1.0, 2.0 / 3.0]);
        assert!(!path.exists());
        writer.row(&[1_234_567_890.0, 1_234_567_890.0]).unwrap();
        writer.row(&[-0.5, f64::NAN]).unwrap();
        writer.flush().unwrap();
        assert_eq!(
            std::fs::read_to_string(path).unwrap(),
            "# file = two\n# lines\nx,n\n# Adaptation terminated\n# Step size = 0.123\n\
             # Diagonal elements of inverse mass matrix:\n# 1, 0.667\n\
             1.23e+09,1234567890\n-0.5,nan\n"
        );
    }
}
