//! The `uniref50` command.

fn main() -> std::process::ExitCode {
    xmltoarrow::commands::uniref50().main()
}
