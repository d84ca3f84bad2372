//! Programs on disk: includes and encodings.

use std::fs;

use stannic::check::{Compiled, compile};
use stannic::syntax::Sources;

/// Compiles the first file, with `shared` as an include path.
fn compile_files(files: &[(&str, &[u8])]) -> Result<Compiled, String> {
    let folder = tempfile::tempdir().unwrap();
    let shared = folder.path().join("shared");
    fs::create_dir(&shared).unwrap();
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    compile(Sources::load(&folder.path().join(files[0].0), &[shared])?)
}

#[test]
fn includes_are_spliced_and_keep_their_own_lines() {
    let Compiled { program, .. } = compile_files(&[
        ("main.stan", b"data {\n#include \"a.stan\" // first\n  int c;\n}"),
        ("a.stan", b"\n\nint a;\n#include <b.stan>"),
        ("shared/b.stan", b" int b; // no newline"),
    ])
    .unwrap();
    let places = program.data.iter().map(|declaration| {
        let (file, line, column) = program.sources.locate(declaration.span);
        (file.rsplit(['/', '\\']).next().unwrap(), line, column)
    });
    assert_eq!(Vec::from_iter(places), [("a.stan", 3, 1), ("b.stan", 1, 2), ("main.stan", 3, 3)]);
}

#[test]
fn a_file_of_functions_is_included_once() {
    let compiled = compile_files(&[
        ("main.stan", b"functions {\n#include f.stanfunctions\n#include f.stanfunctions\n}"),
        ("f.stanfunctions", b"int one() { return 1; }"),
    ]);
    assert_eq!(compiled.unwrap().program.functions.len(), 1);
}

#[test]
fn a_cycle_or_a_missing_file_is_an_error() {
    let cycle = compile_files(&[("a.stan", b"#include b.stan"), ("b.stan", b"#include ./a.stan")]);
    assert!(cycle.unwrap_err().contains("`./a.stan` includes itself"));
    let missing = compile_files(&[("a.stan", b"#include b.stan")]);
    assert!(missing.unwrap_err().contains("cannot find the included file `b.stan`"));
}

#[test]
fn a_windows_file_with_latin_1_in_a_comment_is_read() {
    let text = b"\xef\xbb\xbfdata { // r\xe9sum\xe9\r\n  int n;\r\n}\r\n";
    let Compiled { program, .. } = compile_files(&[("main.stan", text)]).unwrap();
    let (_, line, column) = program.sources.locate(program.data[0].span);
    assert_eq!((line, column), (2, 3));
}
