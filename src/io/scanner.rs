//! Bytes from a reader in, the tokens of JSON or of an R dump out, through one small buffer.

use std::io::{ErrorKind, Read};

const BUFFER: usize = 1 << 16;

/// The longest number or bare word. It leaves room for every digit of any `f64`.
const LONGEST_WORD: usize = 2048;

/// A line and a column, from one. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub line: u64,
    pub column: u64,
}

/// Why a file's syntax is broken, or it could not be read.
#[derive(Debug, PartialEq, Eq)]
pub struct Fault {
    pub place: Place,
    pub message: String,
}

pub type Scanned<T> = Result<T, Box<Fault>>;

pub struct Scanner<R> {
    reader: R,
    buffer: Box<[u8]>,
    /// The unread bytes are `buffer[next..end]`.
    next: usize,
    end: usize,
    exhausted: bool,
    /// The number of bytes that came before the buffer.
    offset: u64,
    line: u64,
    /// Where this line starts, moved on by one for each byte that is not a character's first.
    line_offset: u64,
}

impl<R: Read> Scanner<R> {
    /// Starts after any byte order mark.
    pub fn new(reader: R) -> Scanned<Self> {
        let buffer = vec![0; BUFFER].into_boxed_slice();
        let (next, end, offset, line_offset) = (0, 0, 0, 0);
        let mut scanner =
            Self { reader, buffer, next, end, exhausted: false, offset, line: 1, line_offset };
        scanner.refill()?;
        if let Some(fault) = not_text(&scanner.buffer[..scanner.end]) {
            return Err(scanner.fault(fault));
        }
        if scanner.buffer.starts_with("\u{feff}".as_bytes()) {
            (scanner.next, scanner.line_offset) = (3, 3);
        }
        Ok(scanner)
    }

    /// The place of the next unread byte.
    pub fn place(&self) -> Place {
        Place { line: self.line, column: self.offset + self.next as u64 - self.line_offset + 1 }
    }

    pub fn fault(&self, message: impl Into<String>) -> Box<Fault> {
        Box::new(Fault { place: self.place(), message: message.into() })
    }

    /// The fault of finding the next token where `wanted` belongs.
    #[cold]
    pub fn expected(&self, wanted: &str) -> Box<Fault> {
        let rest = &self.buffer[self.next..self.end];
        let shown = String::from_utf8_lossy(&rest[..rest.len().min(40)]);
        let found = match (word_length(shown.as_bytes()), shown.chars().next()) {
            (_, None) => "the end of the file".to_string(),
            (0, Some('"')) => "a string".to_string(),
            (0, Some(character @ '!'..='~')) => format!("`{character}`"),
            (0, Some(character)) => format!("the character U+{:04X}", u32::from(character)),
            (length, _) => format!("`{}`", &shown[..length]),
        };
        self.fault(format!("expected {wanted}, found {found}"))
    }

    /// Moves the unread bytes to the front, and fills the rest of the buffer.
    #[cold]
    fn refill(&mut self) -> Scanned<()> {
        self.buffer.copy_within(self.next..self.end, 0);
        self.offset += self.next as u64;
        (self.next, self.end) = (0, self.end - self.next);
        while self.end < BUFFER && !self.exhausted {
            match self.reader.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.exhausted = true,
                Ok(count) => self.end += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => {
                    return Err(self.fault(format!("cannot read: {}", crate::io::reason(&error))));
                }
            }
        }
        Ok(())
    }

    /// The next byte, after making sure that any word starting there is wholly in the buffer.
    #[inline]
    fn byte(&mut self) -> Scanned<Option<u8>> {
        if self.end - self.next <= LONGEST_WORD && !self.exhausted {
            self.refill()?;
        }
        Ok(self.buffer[..self.end].get(self.next).copied())
    }

    /// Skips white space, and shows the first byte of the next token.
    #[inline]
    pub fn peek(&mut self) -> Scanned<Option<u8>> {
        loop {
            match self.byte()? {
                Some(b' ' | b'\t' | b'\r') => self.next += 1,
                Some(b'\n') => {
                    self.next += 1;
                    self.line += 1;
                    self.line_offset = self.offset + self.next as u64;
                }
                other => return Ok(other),
            }
        }
    }

    /// Consumes the next token if it is `punctuation`.
    #[inline]
    pub fn take(&mut self, punctuation: u8) -> Scanned<bool> {
        let found = self.peek()? == Some(punctuation);
        self.next += usize::from(found);
        Ok(found)
    }

    /// Consumes the finite number that `peek` has reached, if that is what it has reached.
    #[inline]
    pub fn finite_number(&mut self) -> Option<f64> {
        let rest = &self.buffer[self.next..self.end];
        let (value, length) = fast_float2::parse_partial::<f64, _>(rest).ok()?;
        let whole = length < LONGEST_WORD && word_length(&rest[length..]) == 0;
        (whole && value.is_finite()).then(|| {
            self.next += length;
            value
        })
    }

    /// The number or bare word that `peek` has reached, if any. It is not consumed.
    #[inline]
    pub fn word(&self) -> &str {
        let rest = &self.buffer[self.next..self.end.min(self.next + LONGEST_WORD)];
        match word_length(rest) {
            LONGEST_WORD => "",
            length => std::str::from_utf8(&rest[..length]).unwrap_or_default(),
        }
    }

    /// Consumes a word of this length.
    #[inline]
    pub fn skip(&mut self, length: usize) {
        self.next += length;
    }

    /// Consumes all before the next line break.
    pub fn skip_line(&mut self) -> Scanned<()> {
        while self.byte()?.is_some_and(|byte| !matches!(byte, b'\n' | b'\r')) {
            self.next += 1;
        }
        Ok(())
    }

    /// Consumes the string whose opening quote, of any kind, `peek` has reached.
    pub fn string(&mut self) -> Scanned<String> {
        let opening = self.place();
        let fault = |message: &str| Box::new(Fault { place: opening, message: message.into() });
        let quote = self.buffer[self.next];
        let (mut literal, mut escaped) = (vec![quote], false);
        self.next += 1;
        loop {
            let byte = self.byte()?.filter(|&byte| byte != b'\n');
            let byte = byte.ok_or_else(|| fault("this string has no closing quote"))?;
            self.next += 1;
            self.line_offset += u64::from(byte & 0xc0 == 0x80);
            literal.push(byte);
            if byte == quote && !escaped {
                break;
            }
            escaped = byte == b'\\' && !escaped;
        }
        // No name or number needs more than ASCII, so a label that cannot be decoded does no harm.
        let literal = String::from_utf8_lossy(&literal);
        let verbatim = || literal[1..literal.len() - 1].to_string();
        Ok(serde_json::from_str(&literal).unwrap_or_else(|_| verbatim()))
    }
}

/// Why a file that starts with these bytes cannot be read as text, if it cannot.
pub fn not_text(start: &[u8]) -> Option<&'static str> {
    Some(match start {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [_, 0, ..] | [0, ..] => {
            "the file is UTF-16 or not text; save it as UTF-8"
        }
        [0x1f, 0x8b, ..] => {
            "the file is compressed, as by gzip or R's save(); data must be JSON, CSV or an R dump"
        }
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            "the file is a workbook or an archive; save the table as CSV"
        }
        [b'P', b'A', b'R', b'1', 0x15, ..] => "the file is Parquet; save the table as CSV",
        _ => return None,
    })
}

#[inline]
fn word_length(bytes: &[u8]) -> usize {
    const IN_WORD: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte < 128 {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.' | b'_');
            byte += 1;
        }
        table
    };
    bytes.iter().position(|&byte| !IN_WORD[usize::from(byte)]).unwrap_or(bytes.len())
}
