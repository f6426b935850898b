//! Writes one record as XML: the element that its row gives back, with its rescued pieces applied.

use foldhash::HashMap;
use xsdgen_plan::Name;
use xsdgen_read::rescue::{Content, Namespaces, StoredAttribute, StoredChild, StoredElement, push_step, written_text};
use xsdgen_read::xml::{Fragment, escape, fragments, undeclared_prefix};
use xsdgen_read::{RescueReason, Rescued};

use crate::edits::{Edits, Pieces};
use crate::prefixes::Prefixes;

/// What a run of records has in common.
#[derive(Debug)]
pub(crate) struct Run {
    /// The name that they are declared with.
    pub declared: Name,
    /// The namespace that they really are in.
    pub namespace: String,
    /// The white space before each.
    pub space_before: String,
    /// The prefixes and URIs that each declares.
    pub declarations: Vec<(String, String)>,
    /// What is declared around them.
    pub around: Prefixes,
}

/// The rescued pieces of a record are not those of its row.
#[derive(Debug)]
pub(crate) struct Misfit;

/// Writes the records of one run.
pub(crate) struct Writer<'w> {
    run: &'w Run,
    out: &'w mut String,
    prefixes: Prefixes,
    pieces: Pieces<'w>,
    /// The path of the element that is being written, if any piece is left within it.
    path: String,
}

/// The name of an element as it is written, and its namespaces.
#[derive(Clone, Copy)]
struct Opened<'o> {
    prefix: &'o str,
    local: &'o str,
    namespaces: Namespaces<'o>,
}

impl<'w> Writer<'w> {
    pub fn new(run: &'w Run, out: &'w mut String) -> Self {
        Self { run, out, prefixes: run.around.clone(), pieces: Pieces(&[]), path: String::new() }
    }

    /// Appends the record that `stored` and `pieces` make together.
    pub fn record(&mut self, stored: &StoredElement<'_>, pieces: &'w [Rescued]) -> Result<(), Misfit> {
        let Run { declared, namespace, space_before, declarations, .. } = self.run;
        self.out.push_str(space_before);
        if let [Rescued { reason: RescueReason::Whole, value: Some(xml), .. }] = pieces {
            self.out.push_str(xml);
            return Ok(());
        }
        self.pieces = Pieces(pieces);
        self.path.replace_range(.., &declared.local);
        self.prefixes.open();
        declarations.iter().for_each(|(prefix, uri)| self.prefixes.declare(prefix, uri));
        let edits = (!pieces.is_empty()).then(|| self.pieces.take_edits(&self.path));
        self.element(&declared.local, Namespaces::of_record(&declared.namespace, namespace), stored, edits.as_ref())?;
        if self.pieces.0.is_empty() { Ok(()) } else { Err(Misfit) }
    }

    /// Appends an element, whose prefixes have been opened. It has no `edits` if no piece is within it.
    fn element(
        &mut self,
        local: &str,
        namespaces: Namespaces<'_>,
        stored: &StoredElement<'_>,
        edits: Option<&Edits<'w>>,
    ) -> Result<(), Misfit> {
        let prefix = match edits {
            Some(edits) => self.start_tag(local, namespaces, &edits.attributes(&stored.attributes)),
            None => self.start_tag(local, namespaces, &stored.attributes),
        };
        let (opened, content_start) = (Opened { prefix: &prefix, local, namespaces }, self.out.len());
        match edits {
            Some(edits) => self.edited_content(opened, stored, edits)?,
            None => {
                for (place, child) in stored.children.iter().enumerate() {
                    self.text(stored, place);
                    self.child(opened, child, None)?;
                }
                self.text(stored, stored.children.len());
            }
        }
        self.end_tag(opened, content_start);
        self.prefixes.close();
        Ok(())
    }

    fn edited_content(
        &mut self,
        opened: Opened<'_>,
        stored: &StoredElement<'_>,
        edits: &Edits<'w>,
    ) -> Result<(), Misfit> {
        let mut children = edits.children(&stored.children).ok_or(Misfit)?.into_iter();
        let mut counts: HashMap<&str, usize> = HashMap::default();
        for position in 1.. {
            match edits.texts.get(&position) {
                Some(piece) => {
                    let own = stored.texts.get(position - 1).map_or("", |it| &it.text);
                    escape::push_text(self.out, &written_text(piece, own).unwrap_or_default());
                }
                None => self.text(stored, position - 1),
            }
            if let Some((local, xml)) = self.pieces.take_child(&self.path, position) {
                *counts.entry(local).or_default() += 1;
                self.standalone(xml);
                continue;
            }
            let Some(child) = children.next() else { break };
            let (count, parent_len) = (counts.entry(&child.local).or_default(), self.path.len());
            *count += 1;
            self.path.push('/');
            push_step(&mut self.path, &child.local, *count);
            let edits = self.pieces.next_within(&self.path).map(|_| self.pieces.take_edits(&self.path));
            self.child(opened, child, edits.as_ref())?;
            self.path.truncate(parent_len);
        }
        Ok(())
    }

    #[inline]
    fn child(&mut self, parent: Opened<'_>, child: &StoredChild<'_>, edits: Option<&Edits<'w>>) -> Result<(), Misfit> {
        let rescued = edits.and_then(|edits| edits.namespace);
        let namespace = rescued.unwrap_or_else(|| parent.namespaces.expected(child.declared_in));
        match &child.content {
            Content::Xml(xml) => self.standalone(xml),
            // Most elements are just a text, and can have the prefix of their parent.
            Content::Text(text) if edits.is_none() && namespace == parent.namespaces.own() => {
                self.out.push('<');
                push_name(self.out, parent.prefix, &child.local);
                self.out.push('>');
                let content_start = self.out.len();
                escape::push_text(self.out, &text.text);
                self.end_tag(Opened { local: &child.local, ..parent }, content_start);
            }
            content => {
                self.prefixes.open();
                let namespaces = parent.namespaces.of_child(child.declared_in, namespace);
                content.visit(|stored| self.element(&child.local, namespaces, stored, edits))?;
            }
        }
        Ok(())
    }

    #[inline]
    fn text(&mut self, stored: &StoredElement<'_>, place: usize) {
        if let Some(text) = stored.texts.get(place) {
            escape::push_text(self.out, &text.text);
        }
    }

    /// Appends a start tag with the declarations that it needs, and gives the prefix of its name.
    fn start_tag(&mut self, local: &str, namespaces: Namespaces<'_>, attributes: &[StoredAttribute<'_>]) -> String {
        let mut has_bare_type = false;
        for attribute in attributes {
            if let Some(prefix) = declared_by(attribute) {
                self.prefixes.declare(prefix, &attribute.value.text);
            }
            has_bare_type |= attribute.is_type() && namespaces.type_name(&attribute.value.text).0.is_empty();
        }
        if has_bare_type {
            self.qualifier("", false);
        }
        let prefix = self.qualifier(namespaces.own(), !has_bare_type);
        self.out.push('<');
        push_name(self.out, &prefix, local);
        for attribute @ StoredAttribute { namespace, name, value } in attributes {
            if namespace.is_empty() {
                if declared_by(attribute).is_none() {
                    escape::push_attribute(self.out, name, &value.text);
                }
                continue;
            }
            let mut type_name = String::new();
            if attribute.is_type() {
                let (namespace, local) = namespaces.type_name(&value.text);
                push_name(&mut type_name, &self.qualifier(namespace, false), local);
            }
            let prefix = undeclared_prefix(namespace).map_or_else(|| self.prefixes.claim(namespace), str::to_owned);
            let name = format!("{prefix}:{name}");
            escape::push_attribute(self.out, &name, if attribute.is_type() { &type_name } else { &value.text });
        }
        self.prefixes.push_own(self.out);
        self.out.push('>');
        prefix
    }

    /// The prefix for the name of an element or a type in `namespace`, which is declared if need be. If it
    /// `may_be_default`, a namespace that has no prefix becomes the default one.
    #[inline]
    fn qualifier(&mut self, namespace: &str, may_be_default: bool) -> String {
        if self.prefixes.uri("") == namespace {
            return String::new();
        }
        if let Some(prefix) = undeclared_prefix(namespace).or_else(|| self.prefixes.prefix_of(namespace)) {
            return prefix.to_owned();
        }
        if may_be_default || namespace.is_empty() {
            self.prefixes.declare("", namespace);
            return String::new();
        }
        self.prefixes.claim(namespace)
    }

    /// Ends an element whose content began at `content_start` of the output.
    #[inline]
    fn end_tag(&mut self, Opened { prefix, local, .. }: Opened<'_>, content_start: usize) {
        if self.out.len() == content_start {
            self.out.insert(content_start - 1, '/');
        } else {
            self.out.push_str("</");
            push_name(self.out, prefix, local);
            self.out.push('>');
        }
    }

    /// Appends an element that declares all the namespaces that it uses, and so expects no default one around it.
    fn standalone(&mut self, xml: &str) {
        let start_tag = (!self.prefixes.uri("").is_empty()).then(|| fragments(xml).next()).flatten();
        match start_tag {
            Some(Fragment::Start(name, attributes)) if attributes.iter().all(|it| it.name.full != "xmlns") => {
                let (head, rest) = xml.split_at(1 + name.full.len());
                self.out.extend([head, r#" xmlns="""#, rest]);
            }
            _ => self.out.push_str(xml),
        }
    }
}

/// The prefix that a rescued attribute declares, if it does.
#[inline]
fn declared_by<'a>(attribute: &'a StoredAttribute<'_>) -> Option<&'a str> {
    attribute.name.strip_prefix("xmlns:")
}

#[inline]
fn push_name(out: &mut String, prefix: &str, local: &str) {
    if !prefix.is_empty() {
        out.extend([prefix, ":"]);
    }
    out.push_str(local);
}
