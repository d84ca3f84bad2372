//! The commands in; the same with headings, examples and a first page for newcomers out.
//!
//! This is added only when there is help or a complaint to print, so it costs a run nothing.

mod examples;

use std::fmt::Write;

use clap::{Command, CommandFactory};

use examples::{EXAMPLES, FIRST_STEPS};

/// The commands, as the first page lists them.
const COMMANDS: [(&str, &[&str]); 5] = [
    (
        "Fit a model",
        &["sample", "resume", "optimize", "laplace", "variational", "pathfinder", "generate"],
    ),
    ("Look at a fit", &["summary", "diagnose", "report", "loo", "compare"]),
    ("Work on a program", &["check", "fmt", "explain", "bench"]),
    ("Stand in for CmdStan", &["run", "build", "install-cmdstan"]),
    ("Set up", &["completions"]),
];

/// The headings of options, in order, and the options under each.
const OPTIONS: [(&str, &str); 8] = [
    ("Input", "data fit mode points include-path combine observed replicates log-lik"),
    ("Output", "output overwrite format keep drop report save-warmup save-metric save-iterations"),
    ("What is shown", "variables quantiles stage pointwise csv json"),
    ("Draws", "chains paths warmup draws thin no-resample fixed-param init seed"),
    (
        "Method",
        "algorithm jacobian no-jacobian iterations adapt-delta max-depth metric \
         metric-file step-size eta tolerance gradient-draws",
    ),
    ("Style", "line-length no-upgrade braces parentheses inline-includes"),
    ("Checkpoints", "checkpoint-every no-checkpoint"),
    ("Running", "threads no-optimise"),
];

/// A command with no more options than this needs no headings.
const FEW_OPTIONS: usize = 5;

const WHERE: &str = "The examples use the files in the stan_models folder of stannic's source.";

pub fn command() -> Command {
    let command = super::Command::command();
    let page = first_page(&command);
    command.mut_subcommands(|each| with_examples(with_headings(each))).override_help(page)
}

fn first_page(command: &Command) -> String {
    let (heading, literal) =
        (command.get_styles().get_header(), command.get_styles().get_literal());
    let about = |command: &Command| command.get_about().cloned().unwrap_or_default();
    let mut page = format!(
        "{}\n\n{heading}Usage:{heading:#} {literal}stannic{literal:#} <COMMAND> [OPTIONS]\n\n{}",
        about(command),
        listed(command, "First steps", FIRST_STEPS)
    );
    for (title, names) in COMMANDS {
        let _ = writeln!(page, "\n{heading}{title}:{heading:#}");
        for each in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let _ = writeln!(page, "  {literal}{:16}{literal:#} {}", each.get_name(), about(each));
        }
    }
    page + "\n`stannic COMMAND --help` has options and examples, and `stannic --version` the version.\n"
        + WHERE
}

fn with_headings(mut command: Command) -> Command {
    if command.get_arguments().filter_map(|option| option.get_long()).count() <= FEW_OPTIONS {
        return command;
    }
    let named =
        OPTIONS.iter().flat_map(|(title, names)| names.split(' ').map(move |name| (title, name)));
    for (order, (&title, name)) in named.enumerate() {
        let option = command.get_arguments().find(|option| option.get_long() == Some(name));
        if let Some(id) = option.map(|option| option.get_id().clone()) {
            // This also moves the option to the end, which puts the headings in order.
            command = command.mut_arg(id, |option| option.help_heading(title).display_order(order));
        }
    }
    command
}

fn with_examples(command: Command) -> Command {
    let examples: Vec<_> = examples_of(command.get_name()).collect();
    if examples.is_empty() {
        return command;
    }
    let mut text = listed(&command, "Examples", &examples);
    if examples.iter().any(|(_, line)| line.contains(".stan")) {
        text += &format!("\n{WHERE}");
    }
    command.after_help(text)
}

fn examples_of(name: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    EXAMPLES.iter().copied().filter(move |(_, line)| line.split(' ').next() == Some(name))
}

/// Examples under a title, such that they can be pasted into a shell.
fn listed(command: &Command, title: &str, examples: &[(&str, &str)]) -> String {
    let (heading, literal) =
        (command.get_styles().get_header(), command.get_styles().get_literal());
    let example =
        |(purpose, line): &(_, _)| format!("  # {purpose}\n  {literal}stannic {line}{literal:#}\n");
    format!("{heading}{title}:{heading:#}\n{}", examples.iter().map(example).collect::<String>())
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[test]
    fn every_example_parses() {
        for (_, line) in EXAMPLES.iter().chain(FIRST_STEPS) {
            let words = line.split(' ').take_while(|&word| word != ">");
            let parsed = crate::cli::Command::try_parse_from(["stannic"].into_iter().chain(words));
            assert_eq!(parsed.err().map(|error| error.to_string()), None, "{line}");
        }
    }

    #[test]
    fn every_command_is_on_the_first_page_and_has_examples() {
        for each in command().get_subcommands().filter(|each| !each.is_hide_set()) {
            let name = each.get_name();
            assert!(COMMANDS.iter().any(|(_, names)| names.contains(&name)), "{name}");
            assert!(examples_of(name).next().is_some(), "{name}");
        }
    }
}
