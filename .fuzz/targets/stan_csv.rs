//! Any bytes are read as whole rows of draws, or refused with the file's name.

#![no_main]

use stannic::io::draws::Reader;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match Reader::new(bytes, "input").and_then(Reader::read_all) {
        Ok(draws) => assert_eq!(draws.values.len(), draws.count * draws.names.len()),
        Err(error) => assert!(error.contains("input"), "{error}"),
    }
});
