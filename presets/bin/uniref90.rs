//! The `uniref90` command.

fn main() -> std::process::ExitCode {
    xmltoarrow::commands::uniref90().main()
}
