//! The `xsdgen` command.

fn main() -> std::process::ExitCode {
    xsdgen::command::main_from(std::env::args_os()).into()
}
