//! DTDs.

use xsdgen::plan::Plan;
use xsdgen::{Error, Selection, read_entities};

use crate::support::{assert_refused, columns, field, folder, plan_files, row, table_names};

fn plan(dtd: &str, selection: &Selection) -> Result<Plan, Error> {
    plan_files(&[("A.DTD", dtd)], selection)
}

#[test]
fn declarations_map_as_their_like_in_an_xsd() {
    let dtd = "<?xml version='1.0'?>
        <!-- A comment may have %anything; in it. -->
        <!ATTLIST row id ID #REQUIRED kind (a | b) 'a'>
        <!ELEMENT row (name, (note | flag)?, tag*, free+, unknown?)>
        <!ATTLIST row id CDATA #IMPLIED words NMTOKENS #FIXED '100%'>
        <!ELEMENT name (#PCDATA)>
        <!ELEMENT note (#PCDATA | name)*>
        <!ELEMENT flag EMPTY>
        <!ELEMENT tag (#PCDATA)*>
        <!ATTLIST tag format NOTATION (png) #IMPLIED>
        <!NOTATION png PUBLIC 'a > b'>
        <!ELEMENT free ANY>";
    let plan = plan(dtd, &row()).unwrap();
    let expected = [
        "_id: Utf8 not null",
        "_kind: Utf8",
        "_words: Utf8",
        "name: Utf8 not null",
        "note: Utf8",
        "flag: Utf8",
        "tag: List<Struct>",
        "  _format: Utf8",
        "  #text: Utf8",
        "free: List<Utf8> not null",
        "unknown: Struct",
        "  #attributes: Map<Utf8, Utf8>",
        "  #text: Utf8",
    ];
    assert_eq!(columns(&plan), expected);
    let scalar = |name| format!("{:?}", field(&plan, name).shape);
    for (name, kind) in [("name", "String"), ("note", "Markup"), ("flag", "Marker"), ("free", "Markup")] {
        assert!(scalar(name).contains(&format!("kind: {kind}")), "{name}");
    }
    assert_eq!(plan.enumerations[0].values.len(), 2);
}

#[test]
fn prefixes_are_bound_by_xmlns_attributes_which_are_no_fields() {
    let dtd = "<!ELEMENT row (m:math)> <!ELEMENT m:math (#PCDATA)>
        <!ATTLIST row xmlns CDATA #IMPLIED xml:lang CDATA #IMPLIED xlink:href CDATA #IMPLIED xsi:type CDATA #IMPLIED>
        <!ATTLIST m:math xmlns:m CDATA #FIXED 'urn:math'>";
    let plan = plan(dtd, &row()).unwrap();
    assert_eq!(columns(&plan), ["_lang: Utf8", "_href: Utf8", "math: Utf8 not null"]);
    assert_eq!(field(&plan, "math").xml.to_string(), "{urn:math}math");
}

#[test]
fn parameter_entities_modules_and_conditional_sections_are_expanded() {
    let main = "<!ENTITY % draft 'IGNORE'> <!ENTITY % extra ', b?'>
        <!ENTITY % absent SYSTEM 'https://example.org/absent.ent'> %absent;
        <!ENTITY % module PUBLIC '-//Example//EN' 'modules/row.mod'> %module;";
    let module = "<!ENTITY % draft 'INCLUDE'> <!ENTITY % leaves SYSTEM 'leaves.mod'> %leaves;
        <!ENTITY % content '(a %extra;)'>
        <![%draft;[ <![INCLUDE[ junk ]]> <!ELEMENT row EMPTY> ]]>
        <![ INCLUDE [ <!ELEMENT row %content;> ]]>";
    let leaves = "<?xml encoding='UTF-8'?><!ELEMENT a (#PCDATA)><!ELEMENT b (#PCDATA)>";
    let files = [("main.dtd", main), ("modules/row.mod", module), ("modules/leaves.mod", leaves)];
    assert_eq!(columns(&plan_files(&files, &row()).unwrap()), ["a: Utf8 not null", "b: Utf8"]);
    let needy = "<!ENTITY % m SYSTEM 'gone.mod'> %m; <!ELEMENT row (a)>";
    assert_refused(plan(needy, &row()), "E2", "no local file was found for gone.mod");
}

#[test]
fn levels_count_from_the_outermost_elements() {
    let nested = "<!ELEMENT set (row*)> <!ELEMENT row (name)> <!ELEMENT name (#PCDATA)>";
    assert_eq!(table_names(&plan(nested, &Selection::level(1)).unwrap()), ["row"]);
    assert_eq!(table_names(&plan(nested, &Selection::level(1).under("row")).unwrap()), ["name"]);
    let recursive = "<!ELEMENT stray EMPTY> <!ELEMENT item (list?)> <!ELEMENT list (item*)>";
    assert_eq!(table_names(&plan(recursive, &Selection::level(1)).unwrap()), ["list", "item"]);
}

#[test]
fn general_entities_have_their_replacement_text() {
    let text = r#"<!ENTITY uuml "&#252;"> <!ENTITY uuml "later">
        <!ENTITY % plane "&#38;#38;#x1D5"> <!ENTITY Aopf "%plane;38;">
        <!ENTITY % quote '"'> <!ENTITY both "%quote;&uuml; &#38;#60; 5%">
        <!ENTITY lt "&#38;#60;"> <!ENTITY logo SYSTEM "logo.png" NDATA png>"#;
    let entities = read_entities(folder(&[("a.ent", text)]).path().join("a.ent")).unwrap();
    let expected = [("uuml", "ü"), ("Aopf", "&#x1D538;"), ("both", "\"&uuml; &#60; 5%")];
    assert_eq!(entities, expected.map(|(name, text)| (name.to_owned(), text.to_owned())));
    let plan = plan(&format!("{text}<!ELEMENT row (row?)>"), &row()).unwrap();
    assert_eq!(plan.entities.len(), 3);
}

#[test]
fn each_fault_is_named() {
    for (dtd, words) in [
        ("\n<!ELEMENT row (a, b | c)>", "A.DTD:2:21"),
        ("<!ELEMENT row (a", "expected `)`, found the end of the text"),
        ("<!ELEMENT row %content;>", "parameter entity `%content;` is not declared"),
        ("<!ATTLIST row id CDATA>", "expected the attribute's default"),
        ("<!ENTITY a 'b>", "no `'` closes this"),
        ("<!ENTITY a '&#xD800;'>", "`D800` is not the number of a character"),
        ("<![INCLUDE[", "no `]]>` closes this"),
        ("<row/>", "expected a declaration of a DTD, found `<row/>`"),
    ] {
        assert_refused(plan(dtd, &row()), "E2", words);
    }
}
