//! A program together with its data.
