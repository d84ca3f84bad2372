//! The `stannic` executable.

fn main() -> std::process::ExitCode {
    stannic::cli::main()
}
