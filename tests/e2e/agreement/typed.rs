//! Generated code gives the records, rejects and counts of the plan's walker, for any document and options.

use std::fmt::Debug;

use fastrand::Rng;
use xmltoarrow::{pubmed, uniprot, uniref};
use xsdgen_runtime::plan::Plan;
use xsdgen_runtime::{
    Error, FromRecord, Mismatch, MixedContent, ReadOptions, Reason, Record, Records, TextMode, TypedTable,
};

use super::spelling::{Element, Node, Style, pick};
use super::{Author, PLAIN};
use crate::generated::{lists, names, recursion, scalars, subtypes};

const SWITCHES: &[fn(&mut ReadOptions)] = &[
    |_| {},
    |options| options.strict = true,
    |options| options.lenient = true,
    |options| options.keep_empty = true,
    |options| options.fill_defaults = true,
    |options| options.validate = true,
    |options| options.text = TextMode::Exact,
    |options| options.mixed_content = MixedContent::Text,
    |options| options.ignore_namespaces = true,
    |options| options.max_depth = 4,
    |options| options.max_field_bytes = Some(40),
    |options| options.predict = false,
    |options| options.chunk_bytes = 1,
];

/// A `T` that is made from the walker's dynamic record.
struct Walked<T>(T);

impl<T: FromRecord> FromRecord for Walked<T> {
    fn from_record(table: usize, record: Record) -> Result<Self, Mismatch> {
        T::from_record(table, record).map(Self)
    }
}

/// Does to one element in `rarity` something that its schema does not expect.
fn spoil(element: &mut Element, rng: &mut Rng, rarity: usize) {
    let Element { attributes, content, .. } = element;
    let text = Node::Text(pick(rng, &["", " ", " 7 ", "a  b", "False", "0.1000000000000000001"]).into());
    match rng.usize(..11 * rarity) {
        0 => drop(attributes.pop()),
        1 => attributes.extend(attributes.first().cloned()),
        2 => attributes.insert(0, ("unknown".into(), "1".into())),
        3 => attributes.push(("i:type".into(), "Circle".into())),
        4 => (*attributes, *content) = Default::default(),
        5 => drop(content.pop()),
        6 => content.extend(content.first().cloned()),
        7 => rng.shuffle(content),
        8 => content.insert(rng.usize(..=content.len()), text),
        9 => element.name.push('s'),
        10 => element.nil = true,
        _ => {}
    }
    for node in &mut element.content {
        if let Node::Element(child) = node {
            spoil(child, rng, rarity);
        }
    }
}

/// Reads `rounds` documents with each switch, some of them with a second one.
fn check<T: FromRecord + PartialEq + Debug>(table: &TypedTable<T>, plan: &'static Plan, root: &str, rounds: usize) {
    let (mut author, mut outcomes) = (Author::new(plan), [0, 0]);
    for (round, switch) in SWITCHES.iter().cycle().take(rounds * SWITCHES.len()).enumerate() {
        let (mut records, _) = author.records(table.name(), 3);
        let (rng, mut options) = (&mut author.rng, ReadOptions::default());
        for record in &mut records {
            let rarity = pick(rng, &[3, 15, 100]);
            spoil(record, rng, rarity);
        }
        switch(&mut options);
        if rng.u8(..3) == 0 {
            pick(rng, SWITCHES)(&mut options);
        }
        let (style, is_damaged) = (if rng.bool() { PLAIN } else { Style::random(rng) }, rng.u8(..6) == 0);
        let mut xml = author.document(root, &records, style);
        if is_damaged {
            xml.remove(author.rng.usize(..xml.len()));
        }

        let context = format!("round {round}, {options:?}\n{}", String::from_utf8_lossy(&xml));
        let mut typed = table.records(&*xml).with_options(options.clone());
        let walked = Records::<_, Walked<T>>::new(plan, &*xml).with_options(options.clone());
        let mut walked = walked.only(plan.tables.iter().position(|it| it.name() == table.name()).unwrap());
        loop {
            match (typed.next(), walked.next()) {
                (None, None) => break,
                (Some(Ok(typed)), Some(Ok(Walked(walked)))) => {
                    assert_eq!(typed, walked, "{context}");
                    outcomes[0] += 1;
                }
                // A lenient walker goes on past a missing value, and only then is its record found not to fit.
                (Some(Err(Error::Record(typed))), Some(Err(Error::Record(walked))))
                    if options.lenient && *typed.fault.reason() == Reason::Missing =>
                {
                    assert_eq!(typed.ordinal, walked.ordinal, "{context}");
                }
                (Some(Err(typed)), Some(Err(walked))) => {
                    assert_eq!(format!("{typed} {typed:?}"), format!("{walked} {walked:?}"), "{context}");
                    outcomes[1] += 1;
                }
                (typed, walked) => panic!("{typed:?}, but {:?}: {context}", walked.map(|it| it.map(|it| it.0))),
            }
        }
        assert_eq!(typed.counts(), walked.counts(), "{context}");
    }
    assert!(outcomes.iter().all(|&count| count >= rounds), "too few records or errors: {outcomes:?}");
}

#[test]
fn the_presets_structs_are_those_of_the_walker() {
    check(&pubmed::PUBMED_ARTICLE, &pubmed::PLAN, "PubmedArticleSet", 4);
    check(&uniprot::ENTRY, &uniprot::PLAN, "uniprot", 4);
    check(&uniref::ENTRY, &uniref::PLAN, "UniRef", 30);
}

#[test]
fn the_structs_of_each_construct_are_those_of_the_walker() {
    check(&lists::ROWS, &lists::PLAN, "rows", 30);
    check(&names::TABLE_PLAN, &names::PLAN, "root", 30);
    check(&recursion::ROWS, &recursion::PLAN, "rows", 30);
    check(&scalars::ROWS, &scalars::PLAN, "rows", 30);
    check(&subtypes::ROWS, &subtypes::PLAN, "rows", 30);
}
