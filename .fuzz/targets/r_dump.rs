//! Any bytes are read as R dump data, or refused with the file's name.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(error) = stannic::io::r_dump::parse(bytes, "input") {
        assert!(error.contains("input"), "{error}");
    }
});
