//! From a configuration, with an XSD or with the input, to flat tables.

use std::{collections::BTreeSet, io::Read, sync::Arc};

use arrow_schema::{Field, Schema as ArrowSchema};
use xsdgen::{Schema, Selection};
use xsdgen_columns::{Held, OutputTable};
use xsdgen_plan::{Name, Plan};
use xsdgen_read::MatchByPlan;
use xsdgen_read::xml::path::Step;

use super::config::TableConfig;
use super::names::name_columns;
use super::structure::Structure;
use super::tree::{Table, Tree};
use super::unfold::Unfolded;
use super::{Config, Error, Flatten, Options, Shared, column_types, locate, matching};
use xsdgen_tables::infer::{self, Around, Choices, Namer, Pins, Recollection, Sharing, Survey, suggestion};
use xsdgen_tables::path::Path;

/// The levels below the row that are ever unrolled, and those that are tried if that is too wide.
const DEEPEST: usize = 64;
const DEEPEST_IF_WIDE: usize = 24;

impl Flatten {
    /// The tables of `config`, typed by `schema`. `table` names the table, unless the configuration is a list.
    ///
    /// `samples` are read only if the rows' path has a `//` and `include_paths` do not say from the root where the rows
    /// stand. If they show no rows, the table gets columns for every path that the schema allows rows at.
    pub fn with_schema(
        config: &Config,
        table: &str,
        schema: &Schema,
        samples: impl IntoIterator<Item = impl Read>,
        options: &Options,
    ) -> Result<Self, Error> {
        let mut config = adjusted(config, table, options);
        let is_open = config.tables.iter().any(TableConfig::lacks_row_paths);
        let locate = || locate::row_paths(&config.tables, samples, sample_size(&config, options), options);
        let (located, memory) = is_open.then(locate).unzip();
        let located = located.unwrap_or_default();
        let plans = plans(&config, &located, schema, options)?;
        let structure = Structure::declared(&plans);
        for table in &config.tables {
            check_declared(table, &structure).map_err(|error| config.blame(table, error))?;
        }
        for table in config.tables.iter_mut().filter(|table| table.lacks_row_paths()) {
            let is_own = |path: &&Path| locate::has_rows_at(table, path) && structure.find(path).is_ok();
            table.located = located.iter().filter(is_own).cloned().collect();
            if table.include.is_empty() {
                table.include.clone_from(&table.located);
            }
        }
        let mut options = options.clone();
        options.entities.splice(..0, plans[0].entities.iter().map(|(name, text)| (name.to_string(), text.to_string())));
        let shared = Shared::new(&config, &structure, &options, &mut Pins::default(), "")?;
        let matcher = shared.matcher.with_rules(&plans[0]).bounded_by(&plans);
        Ok(Self(Arc::new(Shared { memory, matcher, ..shared })))
    }

    /// The tables of `config`, of strings, for all that `samples` hold. What cannot be read is passed over.
    ///
    /// `table` names the table, unless the configuration is a list.
    pub fn infer(
        config: &Config,
        table: &str,
        samples: impl IntoIterator<Item = impl Read>,
        options: &Options,
    ) -> Result<Self, Error> {
        let config = adjusted(config, table, options);
        let limit = sample_size(&config, options);
        let mut reading = infer::Options::default();
        (reading.read, reading.entities) = (options.read.clone(), options.entities.clone());
        (reading.limit, reading.max_rejects, reading.threads) = (limit, options.max_rejects, options.threads);
        let tables = config.tables.clone();
        let sharing = Sharing::ByPath(Arc::new(move |names| tables.iter().all(|table| is_opaque(table, names))));
        let mut survey = Survey::new(matching::records(&config.tables), Around::Everything, sharing, &reading);
        let tested_rows = config.tables.iter().map(|table| &table.row).filter(|row| row.has_tests());
        let choosing = config.tables.iter().flat_map(TableConfig::wanted).filter(|path| path.chooses());
        survey.choices = Choices::new(tested_rows.chain(choosing));
        let learnt_as = learnt_as(&config, &options.held);
        let mut earlier = Recollection::resume(&mut survey, &options.held, format!("flat {learnt_as}"))?;
        survey.read_all(samples)?;
        let structure = Structure::inferred(&survey.outline, survey.choices.matched());
        for table in &config.tables {
            if let Err(nearest) = structure.find_rows(&table.row) {
                let target = format!("element at row_xpath '{}'", table.row);
                return Err(survey.failure(target, nearest).into());
            }
        }
        let shared = Shared::new(&config, &structure, options, &mut earlier.pins, &learnt_as)?;
        Ok(Self(Arc::new(Shared { memory: Some(earlier.into_memory(&survey)), ..shared })))
    }
}

impl Shared {
    /// `pins` are those that the dataset has learnt for the table `learnt_as` and any that are loaded with it.
    fn new(
        config: &Config,
        structure: &Structure,
        options: &Options,
        pins: &mut Pins,
        learnt_as: &str,
    ) -> Result<Self, Error> {
        let mut warnings: Vec<_> = config.tables.iter().map(|table| unmatched(table, structure)).collect();
        let widest = |(table, warnings)| {
            widest_tree(table, structure, options, warnings).map_err(|error| config.blame(table, error))
        };
        let unfolded = config.tables.iter().zip(&mut warnings).map(widest).collect::<Result<Vec<_>, _>>()?;
        Unfolded::check_as_text(&unfolded, options)?;

        let (mut tables, mut outputs) = (Vec::new(), Vec::new());
        for ((table, Unfolded { mut tree, drafts, .. }), warnings) in
            config.tables.iter().zip(unfolded).zip(&mut warnings)
        {
            let name = &table.keys.name;
            let stored = options.held.tables.get(name).map(|columns| (columns, String::new()));
            let namer = Namer { pins, written: &str::to_owned, stored, notes: warnings };
            name_columns(&mut tree, &drafts, table, if name == learnt_as { "" } else { name }, namer);
            let output = output(table, &mut tree, structure).map_err(|error| config.blame(table, error))?;
            warnings.extend(unused_mappings(table, &output, structure));
            if config.is_list() {
                warnings.iter_mut().for_each(|warning| warning.insert_str(0, &format!("table {name}: ")));
            }
            outputs.push(output.with_source_columns(options.source_columns));
            tables.push(Table { place: tables.len(), config: table.clone(), tree, excluded: 0..0, followed: 0..0 });
        }

        let paths = matching::followed_paths(&config.tables, &mut tables);
        let entities = options.entities.iter().map(|(name, text)| (&**name, &**text));
        let matcher = matching::records(&config.tables).following(paths.clone()).with_entities(entities);
        Ok(Self {
            matcher: matcher.with_roots(matching::roots(&tables)).with_kept(matching::kept(&tables)),
            read: options.read.clone(),
            is_inferred: structure.is_inferred,
            memory: None,
            warnings: warnings.concat(),
            tables,
            outputs,
            paths,
        })
    }
}

/// `config` with the name of its one table, and with what `options` change.
fn adjusted(config: &Config, name: &str, options: &Options) -> Config {
    let mut config = config.clone();
    if !config.is_list() {
        name.clone_into(&mut config.tables[0].keys.name);
    }
    if options.read.ignore_namespaces {
        config.tables.iter_mut().for_each(TableConfig::ignore_namespaces);
    }
    config
}

/// The table under whose name the dataset keeps what is learnt for all of `config`, however the list is reordered.
fn learnt_as(config: &Config, held: &Held) -> String {
    let known = config.names().find(|name| held.learnt.contains_key(&format!("flat {name}")));
    known.unwrap_or(&config.tables[0].keys.name).to_owned()
}

/// The most records that a first pass reads, which is enough for every table.
fn sample_size(config: &Config, options: &Options) -> Option<u64> {
    let sizes = config.tables.iter().map(|table| table.keys.infer_schema_rows.filter(|&rows| rows > 0));
    let enough = sizes.reduce(|a, b| Some(a?.max(b?))).flatten();
    enough.into_iter().chain(options.limit).min()
}

/// Fails if an XSD has nothing at a path that `table` cannot do without.
fn check_declared(table: &TableConfig, structure: &Structure) -> Result<(), Error> {
    let not_found = |key, path: &Path, nearest| Error::NotFound { key, path: path.to_string(), nearest };
    structure.find_rows(&table.row).map_err(|nearest| not_found("row_xpath", &table.row, nearest))?;
    let mut needed = table.paths().filter(|(key, _)| !matches!(*key, "exclude_paths" | "column_mappings"));
    needed.try_for_each(|(key, path)| structure.find(path).map_err(|nearest| not_found(key, path, nearest)))
}

/// The plans of the roots that the configuration or the rows' paths name, or else of the schema's likely roots.
fn plans(config: &Config, located: &[Path], schema: &Schema, options: &Options) -> Result<Vec<Plan>, Error> {
    fn roots<'p>(paths: impl IntoIterator<Item = &'p Path>) -> BTreeSet<&'p String> {
        paths
            .into_iter()
            .map(|path| &path.steps[0])
            .filter(|step| !step.is_descendant)
            .map(|step| &step.local)
            .collect()
    }
    let plan = |root: &&String| schema.plan(&Selection::documents().under(*root));
    let named_by = |table| {
        let table: &TableConfig = table;
        if table.row.steps[0].is_descendant { roots(table.wanted()) } else { roots([&table.row]) }
    };
    let named: BTreeSet<_> = config.tables.iter().flat_map(named_by).collect();
    let mut plans = named.iter().map(plan).collect::<Result<Vec<_>, _>>()?;
    // A stray file among the input is no reason to refuse the others.
    plans.extend(roots(located).difference(&named).flat_map(plan));
    if plans.is_empty() {
        plans.push(schema.plan(&Selection::documents())?);
    }
    let typed = |plan: Plan| match options {
        Options { rich_types: true, .. } => plan.with_rich_types(),
        Options { plain_types: true, .. } => plan.with_plain_types(),
        _ => plan,
    };
    Ok(plans.into_iter().map(Plan::without_order).map(typed).collect())
}

/// Whether `table` needs to know nothing of what is inside the element at `names`: it is excluded or taken whole,
/// and no path goes on below it.
fn is_opaque(table: &TableConfig, names: &[&Name]) -> bool {
    let passes = |path: &&Path| {
        let fixed = path.steps.iter().take_while(|step| !step.is_descendant);
        fixed.zip(names).all(|(step, it): (&Step, _)| step.matches(false, &it.local, &it.namespace))
    };
    let ends_here = |path: &Path| !path.chooses() && path.steps.len() == names.len();
    let goes_on = |path: &Path| !path.floats() && path.steps.len() > names.len();
    table.exclude.iter().chain(&table.capture).chain(&table.text).filter(passes).any(ends_here)
        && !table.paths().map(|(_, path)| path).chain([&table.row]).filter(passes).any(goes_on)
        && !table.wanted().filter(passes).any(Path::floats)
}

/// A warning for each path of `table` that matches nothing.
fn unmatched(table: &TableConfig, structure: &Structure) -> Vec<String> {
    let source = if structure.is_inferred { "input" } else { "schema" };
    let warning = |(key, path): (&str, &Path)| {
        let passes_no_test = structure.matched(&path.steps).is_some_and(|matched| matched.nodes.is_empty());
        let nearest = structure.find(path).err().or(passes_no_test.then(Vec::new))?;
        Some(format!("{key} '{path}' matches nothing in the {source}{}", suggestion(&nearest)))
    };
    [("row_xpath", &table.row)].into_iter().chain(table.paths()).filter_map(warning).collect()
}

/// A warning for each entry of `column_mappings` that matches something, but has named no column.
fn unused_mappings(table: &TableConfig, output: &OutputTable, structure: &Structure) -> Vec<String> {
    let is_unused = |(path, name): &&(Path, String)| {
        structure.find(path).is_ok() && !output.schema().fields().iter().any(|field| field.name().starts_with(name))
    };
    table.rename.iter().filter(is_unused).map(|(path, _)| format!("column_mappings '{path}' is not a column")).collect()
}

/// The tree of the greatest depth that fits.
fn widest_tree(
    table: &TableConfig,
    structure: &Structure,
    options: &Options,
    warnings: &mut Vec<String>,
) -> Result<Unfolded, Error> {
    let asked = table.keys.max_depth.unwrap_or(DEEPEST).min(DEEPEST);
    let mut depth = asked;
    loop {
        match Unfolded::new(table, structure, options, depth) {
            Err(Error::TooWide { .. }) if depth > 1 => depth = (depth - 1).min(DEEPEST_IF_WIDE),
            tree => {
                warnings.extend((depth < asked).then(|| {
                    let columns = options.layout.max_columns;
                    format!("subtrees at level {depth} below the row are captured whole, to stay within --max-columns {columns}")
                }));
                return tree;
            }
        }
    }
}

/// Gives the named columns of `tree` their types, and makes the table of them, with those of `file_metadata` last.
fn output(table: &TableConfig, tree: &mut Tree, structure: &Structure) -> Result<OutputTable, Error> {
    if tree.outputs.is_empty() {
        return Err(Error::NoColumns);
    }
    column_types::apply(table, tree)?;
    let mut fields = Vec::new();
    for output in &tree.outputs {
        let field = Arc::new(Field::new(&output.name, tree.columns[output.columns[0]].data_type(), true));
        output.columns.iter().for_each(|&column| tree.columns[column].field = Arc::clone(&field));
        fields.push(field);
    }
    let mut output = OutputTable::new(&table.keys.name, ArrowSchema::new(fields));
    (output.keeps_name, output.keeps_columns) = (true, true);
    if !structure.is_inferred {
        output.steps = tree.outputs.iter().map(|output| output.source.clone()).collect();
    }
    Ok(output.with_added(table.keys.file_metadata.columns.iter().map(|metadata| metadata.column())))
}
