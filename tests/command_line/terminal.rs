//! Help, completions, and what a terminal is sent.

#[cfg(target_os = "linux")]
use std::process::Command;

use super::{Folder, assert_mentions, texts};

const FAULTY: &str = "parameters { real mu; }\nmodel { mu ~ normal(nu, 1); } // \x1b[2J\n";

/// All that a command prints to a pseudo-terminal, which util-linux's `script` provides.
#[cfg(target_os = "linux")]
fn on_a_terminal(folder: &Folder, line: &str, no_color: &str) -> String {
    let line = format!("'{}' {line}", env!("CARGO_BIN_EXE_stannic"));
    let mut script = Command::new("script");
    script.args(["-qc", &line, "/dev/null"]).current_dir(folder.path(""));
    script.env_remove("CLICOLOR").env("TERM", "xterm").env("NO_COLOR", no_color);
    texts(script.output().unwrap(), 0).0
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_gets_colour_unless_it_is_declined() {
    let folder = Folder::new();
    folder.write("faulty.stan", FAULTY);
    folder.succeed("sample m.stan --data d.json --seed 1 --warmup 50 --draws 20 -o fit");
    let red = "\x1b[1m\x1b[31m";
    for (line, expected) in [
        ("check faulty.stan", format!("{red}error:\x1b[0m")),
        ("summary fit --variables mu", format!("  {red}")),
        ("sample --help", "Examples:\x1b[0m".into()),
    ] {
        let (coloured, plain) =
            (on_a_terminal(&folder, line, ""), on_a_terminal(&folder, line, "1"));
        assert_mentions(&coloured, &[&expected]);
        let stripped: String = coloured
            .split('\x1b')
            .enumerate()
            .map(|(index, part)| if index == 0 { part } else { part.split_once('m').unwrap().1 })
            .collect();
        assert_eq!(stripped, plain);
    }
    folder.write("valid.stan", &FAULTY.replace("nu", "0"));
    assert_mentions(&on_a_terminal(&folder, "fmt valid.stan", ""), &[r"// \u001b[2J"]);
}

#[test]
fn a_pipe_gets_no_escapes_but_those_of_a_formatted_program() {
    let folder = Folder::with_program("transformed data { print(\"\x1b[2J\"); }");
    folder.write("faulty.stan", FAULTY);
    for (line, status) in [("check faulty.stan", 1), ("explain m.stan", 0), ("--help", 0)] {
        let output = folder.command(line).env("CLICOLOR_FORCE", "1").output().unwrap();
        let (stdout, stderr) = texts(output, status);
        assert!(!(stdout + &stderr).contains('\x1b'), "{line}");
    }
    assert_mentions(&folder.fail("check faulty.stan"), &[r"// \u001b[2J"]);
    assert_mentions(&folder.succeed("fmt m.stan").0, &["\x1b[2J"]);
}

#[test]
fn help_has_headings_and_examples() {
    let folder = Folder::new();
    assert_mentions(&folder.succeed("--help").0, &["First steps:", "Fit a model:\n  sample "]);
    let help = folder.succeed("sample --help").0;
    assert_mentions(&help, &["Input:\n      --data", "Examples:", "  stannic sample "]);
    assert_eq!(folder.succeed("help sample").0, help);
}

#[test]
#[cfg(target_os = "linux")]
fn bash_completes_visible_commands_options_and_files() {
    let folder = Folder::new();
    folder.write("script", &folder.succeed("completions bash").0);
    for (words, expected) in [
        ("s", "sample summary"),
        ("sample --ada", "--adapt-delta"),
        ("sample m.stan --data d", "d.json"),
        // With no offer, bash lists files.
        ("sample ''", ""),
        ("explain --stage gr", "graph"),
    ] {
        let call = format!(
            "source ./script; COMP_WORDS=(stannic {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _stannic_or_files stannic \"${{COMP_WORDS[-1]}}\" ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[@]}}"
        );
        let output = Command::new("bash").args(["-c", &call]).current_dir(folder.path("")).output();
        assert_eq!(texts(output.unwrap(), 0).0.trim(), expected);
    }
}
