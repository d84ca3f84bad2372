//! `bin/stanc`: stanc's arguments in; a program's faults, its description or its formatted text out.

use std::io::stdin;
use std::path::Path;

use super::flags::Flags;
use super::info;
use crate::check::{self, Compiled, Formatted, Lint, lint};
use crate::cli::cmdstan::stan_version;
use crate::cli::{Result, console};
use crate::io::{self, OutputFile};
use crate::ir::Program;
use crate::syntax::{self, Severity, Sources};

/// Why nothing works that compiles a program's C++, and what does.
pub const NO_CPP: &str = "\
this needs a program's C++, but stannic stands in for CmdStan here and generates none.
Instead of expose_functions(), call the function in `generated quantities` and sample with \
fixed_param = TRUE.
Instead of init_model_methods() and $log_prob(), run the executable's `log_prob` method.
Instead of moment matching, use brms's reloo or kfold. For bridge sampling, use CmdStan or rstan.";

const HELP: &str = "\
Usage: stanc [OPTION]... PROGRAM

stannic stands in for stanc here. It checks the program (`-` is standard input), and writes no C++.

  --info                   describe the variables, calls and included files, as JSON
  --auto-format            print the formatted program
  --canonicalize=A,B       with it: deprecations, parentheses, braces, includes, strip-comments
  --print-canonical        --auto-format, with all of those but strip-comments
  --max-line-length=N      where the formatter breaks lines (78)
  -o, --o, --output=FILE   where the formatted program, or a stub in place of the C++, goes
  -I, --include-paths=A,B  folders that #include looks in
  --filename-in-msg=NAME   the program's name in messages
  --name=NAME              the model's name in output files
  --warn-pedantic          warn of likely mistakes, as `stannic check` does, and of flat priors
  --version

--O, --O0, --O1, --Oexperimental, --allow-undefined, --use-opencl, --warn-uninitialized, --color,
-fsoa and -fno-soa are accepted, and change nothing.
";

pub fn run(words: &[String]) -> Result {
    let flags = Flags::parse(words)?;
    if flags.help {
        return console::result(HELP);
    }
    if flags.version {
        let own = env!("CARGO_PKG_VERSION");
        return console::result(&format!("stanc3 v{} (stannic {own})\n", stan_version()));
    }
    let sources = match flags.file.as_deref() {
        None => return Err("stanc needs a program (`--help` lists the options)".into()),
        Some(path) if path == Path::new("-") => {
            let text = std::io::read_to_string(stdin())
                .map_err(|error| format!("cannot read standard input: {}", io::reason(&error)))?;
            Sources::from_text("stdin", &text).searching(&flags.include_paths)
        }
        Some(path) => flags.sources(path)?,
    };
    if flags.format && !flags.info {
        let text = formatted(sources, &flags)?;
        return match &flags.output {
            Some(path) if path.is_file() => io::rewrite_file(path, text.as_bytes()),
            Some(path) => OutputFile::reserve(path)?.write(text.as_bytes()),
            None => console::verbatim(&text),
        };
    }
    let program = compile(sources, &flags)?.program;
    if flags.info {
        return console::result(&info::json(&program));
    }
    let Some(path) = &flags.output else { return Ok(()) };
    if let Some(input) = program.sources.paths().find(|input| io::same_file(input, path)) {
        return Err(format!("the output file would replace the program {}", input.display()));
    }
    let exports = flags.standalone_functions && !program.functions.is_empty();
    OutputFile::reserve(path)?.write(stub(exports).as_bytes())
}

/// Checks a program, and prints its notes and warnings.
pub fn compile(sources: Sources, flags: &Flags) -> Result<Compiled> {
    let compiled = check::compile(sources.clone()).inspect_err(|_| announce_fault(sources))?;
    compiled.notes.iter().for_each(|note| console::note(note));
    if flags.pedantic {
        warn_pedantically(&compiled.program);
    }
    Ok(compiled)
}

/// Prints the lints, in stanc's words where the clients' users look for them.
fn warn_pedantically(program: &Program) {
    let mut lints = lint::pedantically(program);
    for Lint { kind, subject, diagnostic } in &mut lints {
        diagnostic.severity = Severity::Warning;
        if *kind == lint::Kind::NoPrior {
            diagnostic.message = format!("The parameter {subject} has no priors.");
        }
    }
    for text in lint::in_full(&lints, &program.sources) {
        // cmdstanpy shows a build's output only if it has this word, with its capital.
        console::note(&text.replacen("warning", "Warning", 1));
    }
}

/// Heads an error with stanc's words for its kind, which scripts look for.
fn announce_fault(mut sources: Sources) {
    let kind = if syntax::parse(&mut sources).is_err() { "Syntax" } else { "Semantic" };
    console::note(&format!("{kind} error in '{}':", sources.name()));
}

fn formatted(sources: Sources, flags: &Flags) -> Result<String> {
    let formatted = check::format(sources.clone(), &flags.layout);
    let Formatted { text, warnings } = formatted.inspect_err(|_| announce_fault(sources))?;
    // The clients may write the text over the program.
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Err("formatting would lose characters; save the program as UTF-8 first".into());
    }
    warnings.iter().for_each(|warning| console::note(warning));
    Ok(text)
}

/// What takes the place of the C++. cmdstanr needs the file, and with no exported function in it
/// would say that the program has none.
fn stub(exports: bool) -> String {
    let error = format!("#error \"{}\"\n", NO_CPP.replace('\n', " "));
    error + if exports { "// [[stan::function]]\nint unavailable() {\n}\n" } else { "" }
}
