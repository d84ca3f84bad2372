//! Each folder of `src/` imports only from those that `src/lib.rs` lists before it.

use std::fs;
use std::path::{Path, PathBuf};

/// The text of a source file, without its comments.
fn code(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    text.lines().flat_map(|line| [line.split("//").next().unwrap_or(line), "\n"]).collect()
}

/// The Rust files at or under `path`.
fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|end| end == "rs").then_some(path)),
    }
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or("")
}

/// The first name of each path from `crate`, of which `crate::{a, b::{c, d}}` has two.
fn imports(code: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        names.push(first_word(path));
        let mut depth = 0;
        for (at, letter) in path.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (0, _) => break,
                (1, '{' | ',') => names.push(first_word(&path[at + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn imports_are_found_in_lists_too() {
    let code = "use crate::{a, b::{c, d},\n e};\nfn f() { crate::g::h(i, j) }";
    assert_eq!(imports(code), ["a", "b", "e", "g"]);
}

#[test]
fn each_folder_imports_only_from_those_before_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let library = code(&root.join("lib.rs"));
    let layers: Vec<&str> = library.split("mod ").skip(1).map(first_word).collect();
    assert!(layers.contains(&"math") && layers.contains(&"cli"), "{layers:?}");
    let mut against = Vec::new();
    for (place, layer) in layers.iter().enumerate() {
        let lone_file = Some(root.join(format!("{layer}.rs"))).filter(|file| file.exists());
        let files = sources(lone_file.unwrap_or(root.join(layer)));
        assert!(!files.is_empty(), "`{layer}` has no source");
        for file in files {
            let code = code(&file);
            let later =
                imports(&code).into_iter().filter(|name| layers[place + 1..].contains(name));
            against.extend(later.map(|name| format!("{} imports `{name}`", file.display())));
        }
    }
    assert!(against.is_empty(), "\n{}", against.join("\n"));
}
