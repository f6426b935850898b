//! The three UniRef commands share a schema, so only a cluster's id shows that a file is for another of them.

use xsdgen_runtime::arrow_array::cast::AsArray;
use xsdgen_runtime::cli::Command;
use xsdgen_runtime::pipeline::{Dataset, HookError, LoadedFile};

const LEVELS: [&str; 3] = ["uniref50", "uniref90", "uniref100"];

/// Has the command `name` warn of the files that it loads and that are of another level.
pub(crate) fn watch(command: Command, name: &'static str) -> Command {
    command.configure(move |_, pipeline| Ok(pipeline.with_step(move |dataset| warn(dataset, name))))
}

fn warn(dataset: &mut Dataset<'_>, name: &str) -> Result<(), HookError> {
    // Files in a bundle have no parts of their own to look into.
    for file in dataset.files().unwrap_or_default() {
        let id = (file.load_id == dataset.load_id())
            .then(|| first_id(dataset, &file).unwrap_or(file.base_name.clone()).to_lowercase());
        if let Some(other) =
            LEVELS.iter().find(|level| **level != name && id.as_ref().is_some_and(|id| id.starts_with(*level)))
        {
            let clusters = other.replace("uniref", "UniRef");
            dataset.warn(format!(
                "{} has {clusters} clusters, but is loaded as {name}; the command for it is {other}",
                file.name
            ));
        }
    }
    Ok(())
}

/// `None` if the file has no cluster, or its id is not among the columns.
fn first_id(dataset: &Dataset<'_>, file: &LoadedFile) -> Option<String> {
    let ids = dataset.column(file.parts.first()?, &["_id"]).ok()?.next()?.ok()?;
    ids.as_string_opt::<i32>()?.iter().next()?.map(str::to_owned)
}
