//! The `xmltoarrow` command.

fn main() -> std::process::ExitCode {
    xmltoarrow::commands::xmltoarrow().main()
}
