//! The loading commands, so that other programs can run them or add to them.

use xsdgen_runtime::cli::Command;

use crate::marcxml;

/// `xmltoarrow`: the documents of any XSD or DTD.
pub fn xmltoarrow() -> Command {
    let examples = [
        (
            "One table of every <book>",
            "xmltoarrow --xsd-file shop.xsd --xml-tag book --table-name books --dataset-name shop -i data -o out",
        ),
        (
            "A table for each name of the root's children",
            "xmltoarrow --xsd-file shop.xsd --xml-level 1 --dataset-name shop -i data -o out",
        ),
    ];
    describe(Command::dynamic("xmltoarrow"), "Load XML files into tables, by their XSD or DTD", &examples)
}

/// `marcxml`: MARC 21 records, as one long table.
pub fn marcxml() -> Command {
    let examples = [("A row for each leader, control field and subfield", "marcxml -i catalogue -o out")];
    let command = Command::new("marcxml", &marcxml::PLAN).converter(|invocation| {
        let converter = marcxml::LongConverter::new(&invocation.plan()?, invocation.read_options());
        Ok(Box::new(converter.with_columns(&invocation.table_options())?))
    });
    describe(command, "Load MARCXML files into one long table", &examples)
}

fn describe(command: Command, about: &'static str, examples: &[(&str, &str)]) -> Command {
    let examples: String = examples.iter().map(|(what, line)| format!("\n  # {what}\n  {line}")).collect();
    let codes = "Exit codes: 0 completed; 1 the output could not be written; 2 refused; 3 something was rejected.";
    command.define(|definition| definition.about(about).after_help(format!("{codes}\n\nExamples:{examples}")))
}
