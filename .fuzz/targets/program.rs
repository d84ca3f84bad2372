//! Any text is refused or formatted, and formatting the result changes nothing.

#![no_main]

use stannic::check::format;
use stannic::syntax::Sources;
use stannic::syntax::format::Options;

// Keep inputs short (`-max_len`): this thread's stack is not the one that the limits assume.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    // An absolute path would be read from this machine.
    if text.contains("#include") {
        return;
    }
    let plain = Options { line_length: 10 + bytes.len() % 70, ..Options::default() };
    let options = if bytes.len() % 2 == 0 { plain } else { plain.canonical() };
    let run = |text: &str| format(Sources::from_text("fuzz.stan", text), &options);
    match run(&text) {
        Ok(once) => assert_eq!(run(&once.text).expect("the result is valid").text, once.text),
        Err(error) => assert!(!error.contains("a bug in stannic"), "{error}"),
    }
});
