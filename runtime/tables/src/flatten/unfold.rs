//! Unfolds the structure into a tree, as far as the configuration asks. Which columns there are is decided here.

use std::sync::Arc;

use arrow_schema::{DataType, Field};
use xsdgen_columns::scalar_type;
use xsdgen_plan::{Kind, LayoutOptions, Scalar, UniqueNames};

use super::{
    Config, Error,
    branch::{Branch, Says},
    config::{Format, Repeat},
    exclude::Exclusions,
    structure::Structure,
    tree::{Column, Group, Node, Take, Tree},
};
use crate::path::{MAX_STEPS, absence};

/// A recursive or much-shared type has more paths than could ever be walked.
const MAX_NODES: usize = 500_000;

/// What an element passes on to those in it.
#[derive(Clone, Default)]
struct Context {
    /// The generated name so far, and the local names from the root.
    name: String,
    locals: Vec<String>,
    excluded: Exclusions,
    /// The innermost group, and the depth of its element.
    group: Option<usize>,
    group_depth: usize,
    /// The depth of the row, or of the ancestor that has a kept child.
    top: usize,
    is_in_row: bool,
    repeats_within: usize,
    /// Where the element's own column stands in the table.
    rank: usize,
    /// Set where every leaf is a column: the rank of those columns.
    sweep: Option<usize>,
    /// The contents that are being unfolded.
    open: Vec<usize>,
}

/// A column before the columns are put in order and their names made unique.
struct Draft {
    order: (usize, usize),
    name: String,
    is_mapped: bool,
}

pub(super) struct Unfolder<'a> {
    config: &'a Config,
    structure: &'a Structure,
    layout: &'a LayoutOptions,
    /// The levels below the row that are swept for leaves.
    max_depth: usize,
    /// With `//b`, the contents that can hold rows.
    leads_to_rows: Vec<bool>,
    tree: Tree,
    drafts: Vec<Draft>,
    nodes: usize,
}

impl<'a> Unfolder<'a> {
    pub fn tree(
        config: &'a Config,
        structure: &'a Structure,
        layout: &'a LayoutOptions,
        max_depth: usize,
    ) -> Result<Tree, Error> {
        let (leads_to_rows, tree) = (structure.leading_to(config.row.last()), Tree::default());
        let mut unfolder =
            Self { config, structure, layout, max_depth, leads_to_rows, tree, drafts: Vec::new(), nodes: 0 };
        let context = Context { excluded: Exclusions::new(&config.exclude), ..Context::default() };
        let mut document = Node { excluded: context.excluded.clone(), ..Node::default() };
        unfolder.fill(&mut document, &Branch::document(config), &context, Self::outer)?;
        Ok(Tree { document, ..unfolder.named() })
    }

    /// Gives `node` what is below `branch`, each made by `unfold`.
    fn fill(
        &mut self,
        node: &mut Node,
        branch: &Branch<'a>,
        context: &Context,
        unfold: fn(&mut Self, &mut Node, &Branch<'a>, Context) -> Result<(), Error>,
    ) -> Result<(), Error> {
        for below in branch.below(self.structure) {
            // A long path counts as several, since it is copied.
            self.nodes += 1 + below.items.len() + context.name.len() / 128;
            if self.nodes > MAX_NODES {
                return Err(Error::TooWide { what: "paths", limit: MAX_NODES });
            }
            let Some(context) = self.enter(&below, context) else { continue };
            let known = below.items.iter().map(|item| &*item.name.namespace).chain(below.namespace);
            let is_pinned = below.rules.iter().any(|rule| rule.path.steps[branch.depth].namespace.is_some());
            let mut inner = Node {
                local: below.local.to_owned(),
                namespaces: known.map(str::to_owned).collect(),
                takes_any_namespace: !is_pinned && (below.items.is_empty() || !self.structure.is_inferred),
                excluded: context.excluded.clone(),
                ..Node::default()
            };
            if below.is_attribute {
                self.attribute(&mut inner, &below, &context)?;
                node.attributes.push(inner);
            } else {
                unfold(self, &mut inner, &below, context)?;
                node.children.push(inner);
            }
        }
        node.attributes.sort_by(|a, b| a.local.cmp(&b.local));
        node.children.sort_by(|a, b| a.local.cmp(&b.local));
        Ok(())
    }

    /// `None` if the branch is excluded.
    fn enter(&self, branch: &Branch<'a>, outer: &Context) -> Option<Context> {
        let (config, mut context) = (self.config, outer.clone());
        let namespace = branch.namespace.or(branch.items.first().map(|item| &*item.name.namespace));
        context.excluded = outer.excluded.below(branch.is_attribute, branch.local, namespace.unwrap_or_default())?;
        let prefix = if config.keys.strip_namespace_prefixes { "" } else { branch.prefix(config) };
        let parts = [if branch.is_attribute { "attr" } else { "" }, prefix, branch.local];
        let step = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_");
        context.name += if branch.depth > 1 { &config.keys.separator } else { "" };
        context.name += &step.replace(|c: char| !c.is_alphanumeric(), "_").to_lowercase();
        context.locals.push(branch.local.to_owned());
        context.repeats_within = branch.repeats_within(outer.repeats_within);
        context.open.extend(branch.items.first().and_then(|item| item.content));
        Some(context)
    }

    /// An element whose parent is the document, or is around the rows.
    fn outer(&mut self, node: &mut Node, branch: &Branch<'a>, mut context: Context) -> Result<(), Error> {
        let row = &self.config.row;
        let step = if row.is_anywhere { Some(row.last()) } else { row.steps.get(branch.depth - 1) };
        let is_on_path = step.is_some_and(|step| branch.has(step));
        if is_on_path && (row.is_anywhere || branch.depth == row.steps.len()) {
            context.sweep = self.config.include.is_empty().then_some(0);
            (context.top, context.is_in_row, node.is_row) = (branch.depth, true, true);
            return self.inner(node, branch, context);
        }
        if is_on_path || self.holds_floating_rows(branch, &context) {
            return self.around(node, branch, context);
        }
        if branch.depth > 1 && branch.rules.iter().any(|rule| rule.wants()) {
            self.tree.kept.push(context.locals.clone());
            return self.inner(node, branch, context);
        }
        Ok(())
    }

    fn holds_floating_rows(&self, branch: &Branch<'a>, context: &Context) -> bool {
        let Config { row, include, .. } = self.config;
        let names_row = |steps: &[_]| steps[branch.depth..].contains(row.last());
        let can_hold = branch.items.iter().filter_map(|item| item.content).any(|content| self.leads_to_rows[content]);
        let is_wanted =
            !branch.rules.is_empty() || self.structure.is_inferred || (include.is_empty() && !self.recurs(context));
        let is_named = branch.deeper().any(|rule| names_row(&rule.path.steps));
        row.is_anywhere && branch.depth < MAX_STEPS && (is_named || (can_hold && is_wanted))
    }

    fn around(&mut self, node: &mut Node, branch: &Branch<'a>, mut context: Context) -> Result<(), Error> {
        if let Some(rule) = branch.rules.iter().find(|rule| rule.wants() && rule.path.steps.len() == branch.depth) {
            let problem = "it holds the rows; of an ancestor, name an attribute or a child that comes before them";
            return Err(Error::path(rule.says.key(), rule.path, problem));
        }
        context.top = branch.depth;
        self.start_group(node, &mut context);
        self.fill(node, branch, &context, Self::outer)
    }

    /// A row, a kept child of an ancestor, or an element in either.
    fn inner(&mut self, node: &mut Node, branch: &Branch<'a>, mut context: Context) -> Result<(), Error> {
        let explosion = branch.rules.iter().find(|rule| rule.says == Says::Explode);
        if let Some(rule) = explosion.filter(|_| !context.is_in_row) {
            return Err(Error::path("explode_paths", rule.path, "it is not inside the rows"));
        }
        // An element that repeats on the way to an exploded one is exploded too, so that each has its own parent.
        let is_exploded = branch.said().any(|says| says == Says::Explode) || (explosion.is_some() && context.repeats());
        if node.is_row || is_exploded {
            self.start_group(node, &mut context);
        }
        let take = self.take(branch, &mut context);
        node.is_whole = take.as_ref().is_some_and(|take| !matches!(take, Take::Text { .. }));
        node.expects_text = take.is_some() || branch.text().is_some();
        node.expects_others = node.is_whole || branch.text().is_some_and(|text| text.kind == Kind::Markup);
        if let Some(take) = take {
            self.column(node, branch, &context, take)?;
        }
        if node.is_row && self.config.keys.preserve_original {
            let draft = Draft { order: (usize::MAX, 0), name: "original_xml".to_owned(), is_mapped: false };
            self.add_column(node, &context, Take::Xml, draft)?;
        }
        if node.is_row || context.sweep.is_some() || branch.rules.iter().any(|rule| rule.wants()) {
            self.fill(node, branch, &context, Self::inner)?;
            let has_wanted = node.children.iter().any(|child| child.is_used());
            node.descends = has_wanted || (!node.expects_text && (node.is_row || context.sweep.is_some()));
        }
        if let Some(group) = node.group {
            self.tree.groups[group].exploded = group + 1..self.tree.groups.len();
        }
        Ok(())
    }

    /// How an element becomes a column, if it does. That may start or end a sweep for leaves.
    fn take(&self, branch: &Branch<'a>, context: &mut Context) -> Option<Take> {
        let keys = &self.config.keys;
        let is_named = branch.rank().is_some();
        let has_children =
            branch.items.iter().flat_map(|item| self.structure.below(item)).any(|item| !item.is_attribute);
        let is_opaque = !has_children && branch.items.iter().any(|item| item.is_open);
        let is_cut = has_children && (branch.depth - context.top >= self.max_depth || self.recurs(context));
        let is_captured = branch.said().any(|says| says == Says::Capture);
        let text = match branch.text() {
            _ if is_captured => None,
            _ if !is_named && context.sweep.is_none() => return None,
            Some(scalar) if is_named || !is_cut => Some(scalar),
            _ if is_cut || is_opaque || (is_named && has_children && context.repeats()) => None,
            // An element of attributes alone has no value but that it is there.
            _ if is_named && !has_children && !branch.items.is_empty() => Some(Scalar::MARKER),
            _ => {
                context.sweep = branch.rank().or(context.sweep);
                return None;
            }
        };
        let default = branch.items.first().map(|item| item.default.clone()).unwrap_or_default();
        context.rank = branch.rank().or(context.sweep).unwrap_or(self.config.include.len());
        context.sweep = context.sweep.filter(|_| text.is_some());
        Some(match (text, keys.nested_output_format) {
            (Some(scalar), _) => Take::Text { scalar, default },
            (None, Format::Json) => Take::Json,
            (None, Format::Xml) => Take::Xml,
        })
    }

    fn attribute(&mut self, node: &mut Node, branch: &Branch<'a>, context: &Context) -> Result<(), Error> {
        let swept = context.sweep.filter(|_| self.config.keys.include_attributes);
        let (Some(rank), Some(_)) = (branch.rank().or(swept), context.group) else { return Ok(()) };
        let take = Take::Text { scalar: branch.text().unwrap_or(Scalar::STRING), default: String::new() };
        self.column(node, branch, &Context { rank, ..context.clone() }, take)
    }

    fn recurs(&self, context: &Context) -> bool {
        let innermost = context.open.last();
        context.open.iter().filter(|&content| Some(content) == innermost).count() > self.layout.max_recursion_depth
    }

    fn start_group(&mut self, node: &mut Node, context: &mut Context) {
        let (id, depth) = (self.tree.groups.len(), context.locals.len());
        let mut group = Group { parent: context.group, ..Group::default() };
        if let Some(parent) = context.group.filter(|_| depth > context.top) {
            let (owner, below) = context.locals[context.top - 1..].split_at(context.group_depth - context.top + 1);
            group.when_absent = absence(&owner.join("/"), &below.join("/"));
            self.tree.groups[parent].children.push(id);
        }
        self.tree.groups.push(group);
        (node.group, context.group, context.group_depth) = (Some(id), Some(id), depth);
    }

    fn column(&mut self, node: &mut Node, branch: &Branch<'a>, context: &Context, take: Take) -> Result<(), Error> {
        let mapped = branch.said().find_map(|says| if let Says::Rename(name) = says { Some(name) } else { None });
        let order = (context.rank, branch.items.first().map_or(usize::MAX, |item| item.appearance));
        let draft = Draft { order, name: mapped.unwrap_or(&context.name).to_owned(), is_mapped: mapped.is_some() };
        self.add_column(node, context, take, draft)
    }

    fn add_column(&mut self, node: &mut Node, context: &Context, take: Take, draft: Draft) -> Result<(), Error> {
        let (id, group) = (self.tree.columns.len(), context.group.unwrap_or_default());
        if id >= self.layout.max_columns {
            return Err(Error::TooWide { what: "columns (--max-columns)", limit: self.layout.max_columns });
        }
        let repeat = context.repeats().then_some(self.config.keys.default_repeat_handling);
        let data_type = match (repeat, &take) {
            (Some(Repeat::Count), _) => DataType::Int64,
            (None | Some(Repeat::First), Take::Text { scalar, .. }) if !scalar.list => scalar_type(scalar.kind),
            _ => DataType::Utf8,
        };
        self.tree.columns.push(Column { field: Arc::new(Field::new("", data_type, true)), group, take, repeat });
        self.tree.groups[group].columns.push(id);
        self.drafts.push(draft);
        node.columns.push(id);
        Ok(())
    }

    /// The tree with its columns in order and named. A name that the user chose is numbered last.
    fn named(self) -> Tree {
        let Self { mut tree, drafts, config, .. } = self;
        tree.order = (0..drafts.len()).collect();
        tree.order.sort_by_key(|&id| drafts[id].order);
        let mut names = UniqueNames::default();
        config.keys.file_metadata.columns.iter().for_each(|column| drop(names.claim(column.column().0)));
        let (mapped, generated): (Vec<usize>, Vec<usize>) = tree.order.iter().partition(|&&id| drafts[id].is_mapped);
        for id in mapped.into_iter().chain(generated) {
            Arc::make_mut(&mut tree.columns[id].field).set_name(names.claim(&drafts[id].name));
        }
        tree
    }
}

impl Context {
    /// Whether one member of the innermost group can have this path twice.
    fn repeats(&self) -> bool {
        self.repeats_within >= self.group_depth
    }
}
