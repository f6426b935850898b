//! The `uniref100` command.

fn main() -> std::process::ExitCode {
    xmltoarrow::commands::uniref100().main()
}
