//! The `pubmed` command.

fn main() -> std::process::ExitCode {
    xmltoarrow::commands::pubmed().main()
}
