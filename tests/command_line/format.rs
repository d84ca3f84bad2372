//! `stannic fmt`: what it does to files, and to programs that include others.

use std::fs;

use crate::{Folder, assert_mentions};

const UNTIDY: &str = "\u{feff}data{real offset[2];}\r\nmodel{# why\r\n}";
const TIDY: &str = "data {\n  array[2] real offset_;\n}\nmodel { // why\n}\n";

#[test]
fn a_file_is_rewritten_only_when_asked() {
    let folder = Folder::with_program(UNTIDY);
    let (text, warning) = folder.succeed("fmt m.stan");
    assert_eq!(text, TIDY);
    assert_mentions(&warning, &["`offset_`", "m.stan:1:11"]);
    assert_mentions(&folder.fail("fmt --check m.stan"), &["m.stan is not formatted"]);
    assert_eq!(folder.read("m.stan"), UNTIDY);
    folder.succeed("fmt --write m.stan");
    assert_eq!(folder.read("m.stan"), TIDY);
    folder.succeed("fmt --check m.stan");
    folder.write("m.stan", &format!("\u{feff}{}", TIDY.replace('\n', "\r\n")));
    folder.succeed("fmt --check m.stan");
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn a_file_that_would_be_damaged_is_left_alone() {
    let folder = Folder::with_program(UNTIDY);
    let files = [("invalid.stan", &b"model{x=1;}"[..]), ("latin.stan", b"model{} // caf\xe9")];
    files.iter().for_each(|(name, bytes)| fs::write(folder.path(name), bytes).unwrap());
    let errors = folder.fail("fmt --write invalid.stan latin.stan m.stan");
    assert_mentions(&errors, &["`x` is not declared", "save it as UTF-8", "2 of the 3"]);
    assert!(files.iter().all(|(name, bytes)| fs::read(folder.path(name)).unwrap() == *bytes));
    assert_eq!(folder.read("m.stan"), TIDY);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with_program(UNTIDY);
    fs::set_permissions(folder.path("m.stan"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("m.stan", folder.path("link.stan")).unwrap();
    folder.succeed("fmt --write link.stan");
    assert!(folder.path("link.stan").is_symlink());
    assert_eq!(folder.read("m.stan"), TIDY);
    assert_eq!(folder.path("m.stan").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn includes_stay_unless_they_are_inlined() {
    let folder = Folder::with_program(
        "functions{\n#include f.stan // beside\n}\nmodel{real x;x<-\n#include \"x.stan\"\n;x~f();}",
    );
    folder.write("f.stan", "real f_log(real y){return -y;} // inside");
    folder.write("x.stan", "1+\n2\n");
    let (kept, warning) = folder.succeed("fmt m.stan");
    let expected = "functions {\n  #include f.stan // beside\n}\n\
                    model {\n  real x;\n  x =\n      #include \"x.stan\"\n      ;\n  x ~ f();\n}\n";
    assert_eq!(kept, expected);
    assert_mentions(&warning, &["an included file"]);
    let (inlined, warning) = folder.succeed("fmt m.stan --inline-includes");
    assert_mentions(&inlined, &["real f_lpdf(real y) {", "// inside", "// beside", "x = 1 + 2;"]);
    assert!(!inlined.contains('#') && warning.is_empty(), "{inlined}{warning}");
}
