//! The `uniprot` command.

fn main() -> std::process::ExitCode {
    xmltoarrow::commands::uniprot().main()
}
