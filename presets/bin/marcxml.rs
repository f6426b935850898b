//! The `marcxml` command.

fn main() -> std::process::ExitCode {
    xmltoarrow::commands::marcxml().main()
}
