//! The children of an element against its content model.

use std::collections::HashSet;

use xsdgen_plan::rules::{Complex, Element, Process, Term};

use super::{Pass, invalid};
use crate::{
    Fault,
    error::excerpt,
    validate::{
        automaton::{Run, Stuck},
        message,
        names::Found,
        schema::{Prepared, Schema},
    },
    xml::Token,
};

/// How far the children of one element have come.
struct Progress<'s, 'a> {
    parent: &'a str,
    complex: &'s Complex,
    prepared: &'s Prepared,
    /// `None` if there is no particle, or once open content has followed it.
    run: Option<Run<'s>>,
}

impl Progress<'_, '_> {
    fn may_end(&self) -> bool {
        self.run.as_ref().is_none_or(|run| run.may_end)
    }

    /// The wildcard of open content, if that may come next.
    fn open(&self) -> Option<usize> {
        self.complex.open.filter(|&(_, interleave)| interleave || self.may_end()).map(|(wildcard, _)| wildcard)
    }

    /// The leaves that may come next.
    fn expected(&self) -> impl Iterator<Item = Term> {
        let declared =
            self.prepared.automaton.iter().zip(&self.run).flat_map(|(automaton, run)| automaton.expected(run));
        declared.chain(self.open().map(Term::Wildcard))
    }
}

impl<'s, 'a> Pass<'s, 'a> {
    /// Reads to the end of the element `name`.
    pub(super) fn children(
        &mut self,
        name: Found<'a>,
        complex: &'s Complex,
        prepared: &'s Prepared,
    ) -> Result<(), Fault> {
        let run = prepared.automaton.as_ref().map(|automaton| automaton.start());
        let is_empty = run.is_none() && complex.open.is_none() && !complex.mixed;
        let mut progress = Progress { parent: name.local, complex, prepared, run };
        loop {
            match if is_empty { self.cursor.token()? } else { self.cursor.child()? } {
                Token::Start(child) => {
                    let child = self.element_name(child)?;
                    match self.admit(child, &mut progress)? {
                        Some(declaration) => self.element(child, declaration)?,
                        None => self.cursor.skip()?,
                    }
                }
                Token::Text(text) if complex.mixed || text.is_empty() || !is_empty && text.trim_ascii().is_empty() => {}
                Token::Text(text) => return Err(self.unexpected_text(&text, &progress)),
                Token::End if progress.may_end() => return Ok(()),
                Token::End => return Err(self.unexpected(name.local, "the content ends too soon", &progress)),
            }
        }
    }

    /// Moves past a child, and gives the declaration that it may have; `None` if it is not to be checked.
    fn admit(&self, child: Found, progress: &mut Progress<'s, 'a>) -> Result<Option<Option<&'s Element>>, Fault> {
        let prepared = progress.prepared;
        let current = prepared.automaton.as_ref().zip(progress.run.as_ref());
        let matched = match current.map(|(automaton, run)| self.schema.step(prepared, automaton, run, child)) {
            Some(Ok(next)) => progress.run.insert(next).matched,
            Some(Err(Stuck::Ambiguous)) => return Err(self.cursor.fault("", message::AMBIGUOUS)),
            Some(Err(Stuck::Refused)) | None => self.as_open_content(child, progress),
        };
        match matched {
            Some(Term::Element(place)) => Ok(Some(Some(&self.rules.elements[place]))),
            Some(Term::Wildcard(place)) => self.by_process(self.rules.wildcards[place].process, child),
            _ => Err(self.unexpected_child(child, progress)),
        }
    }

    fn as_open_content(&self, child: Found, progress: &mut Progress) -> Option<Term> {
        let is_sibling = progress.prepared.children.get(child).is_some();
        let allows =
            |&place: &usize| Schema::allows(&self.rules.wildcards[place], child, &self.schema.elements, is_sibling);
        let wildcard = progress.open().filter(allows)?;
        if let Some((_, false)) = progress.complex.open {
            progress.run = None;
        }
        Some(Term::Wildcard(wildcard))
    }

    fn by_process(&self, process: Process, child: Found) -> Result<Option<Option<&'s Element>>, Fault> {
        match (process, self.schema.elements.get(child)) {
            (Process::Skip, _) => Ok(None),
            (Process::Strict, None) if self.cursor.xsi_type().is_none() => {
                let name = excerpt(child.local);
                let why =
                    format_args!("<{name}> is not declared; expected a declared element, as its wildcard is strict");
                Err(invalid(&self.cursor, "", why))
            }
            (_, place) => Ok(Some(place.map(|place| &self.rules.elements[place]))),
        }
    }

    #[cold]
    #[inline(never)]
    fn unexpected_child(&self, child: Found, progress: &Progress) -> Fault {
        let name = |term| if let Term::Element(place) = term { Some(&self.rules.elements[place].name) } else { None };
        match progress.expected().filter_map(name).find(|name| name.local == child.local) {
            Some(namesake) => self.wrong_namespace(namesake.namespace),
            None => self.unexpected("", &format!("<{}> is not allowed here", excerpt(child.local)), progress),
        }
    }

    #[cold]
    #[inline(never)]
    fn unexpected_text(&self, text: &str, progress: &Progress) -> Fault {
        let found = match text.trim_ascii() {
            "" => "white space".to_owned(),
            text => format!("the text '{}'", excerpt(text)),
        };
        self.unexpected("", &format!("{found} is not allowed here"), progress)
    }

    #[cold]
    #[inline(never)]
    fn unexpected(&self, step: &str, found: &str, progress: &Progress) -> Fault {
        let mut listed = HashSet::new();
        let next =
            progress.expected().map(|term| message::term(self.rules, term)).filter(|it| listed.insert(it.clone()));
        let end = progress.may_end().then(|| format!("the end of <{}>", excerpt(progress.parent)));
        invalid(&self.cursor, step, format_args!("{found}; expected {}", message::one_of(next.chain(end))))
    }
}
