//! `stannic completions`: a shell's name in, its script for completing the commands out.

use clap::{Arg, Command, CommandFactory, ValueHint};
use clap_complete::Shell;

use super::{Result, console};

/// Where a file belongs, the generated function offers options. With no offer, bash lists files.
const BASH_FILES: &str = r#"
_stannic_or_files() {
    _stannic "$@"
    if [[ $2 != -* && ${COMPREPLY[*]: -1} == -* ]]; then COMPREPLY=(); fi
}
complete -F _stannic_or_files -o bashdefault -o default stannic
"#;

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell
    shell: Shell,
}

impl Arguments {
    pub fn run(&self) -> Result {
        let mut command = visible(&super::Command::command()).version(env!("CARGO_PKG_VERSION"));
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "stannic", &mut script);
        if self.shell == Shell::Bash {
            script.extend(BASH_FILES.bytes());
        }
        console::verbatim(&String::from_utf8_lossy(&script))
    }
}

/// The command without its hidden parts, which the generators would offer.
fn visible(command: &Command) -> Command {
    let options = command.get_arguments().filter(|option| !option.is_hide_set());
    let commands = command.get_subcommands().filter(|command| !command.is_hide_set());
    let name: &'static str = command.get_name().to_owned().leak();
    Command::new(name)
        .about(command.get_about().cloned().unwrap_or_default())
        .args(options.map(with_files))
        .subcommands(commands.map(visible))
}

/// Has files completed for a value that the help calls one, even if it may be something else.
fn with_files(option: &Arg) -> Arg {
    let is_path = |name: &str| ["FILE", "FIT", "FOLDER"].iter().any(|word| name.contains(word));
    match option.get_value_names().unwrap_or_default().iter().any(|name| is_path(name)) {
        true if option.get_action().takes_values() => {
            option.clone().value_hint(ValueHint::FilePath)
        }
        _ => option.clone(),
    }
}
