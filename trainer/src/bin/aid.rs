//! The `aid` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    aid_trainer::command::main(std::env::args_os().collect(), None).into()
}
