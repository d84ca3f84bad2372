//! Any words are refused, or read as CmdStan's arguments with a method among them.

#![no_main]

libfuzzer_sys::fuzz_target!(|line: &str| {
    let words: Vec<String> = line.split(' ').map(String::from).collect();
    if let Ok(values) = stannic::cli::parse_cmdstan_arguments(&words) {
        assert!(values.contains_key("method"));
    }
});
