//! Bytes in, their length and checksum out: enough to tell later whether a file still has them.

use std::io::{self, BufReader, Read, Write};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub length: u64,
    /// CRC-32, as in gzip.
    pub checksum: u32,
}

impl Mark {
    pub fn of(source: impl Read) -> io::Result<Self> {
        let mut mark = Self::default();
        io::copy(&mut BufReader::with_capacity(1 << 16, source), &mut mark).map(|_| mark)
    }

    pub(super) fn add(&mut self, bytes: &[u8]) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.checksum);
        hasher.update(bytes);
        *self = Self { length: self.length + bytes.len() as u64, checksum: hasher.finalize() };
    }
}

impl Write for Mark {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.add(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
