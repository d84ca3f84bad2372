//! Forward and reverse execution.
