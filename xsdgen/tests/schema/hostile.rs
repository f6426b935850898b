//! Schemas that are made to exhaust the stack, the memory or the time.

use xsdgen::{Schema, Selection};

use crate::support::{assert_refused, columns, derived, document, one, plan_files, plan_of, row, try_plan};

fn numbered(count: usize, definition: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|n| definition(n, n + 1)).collect()
}

#[test]
fn a_definition_in_terms_of_itself_is_refused() {
    for body in [
        derived("A", "extension", "B", "") + &derived("B", "restriction", "A", ""),
        "<xs:group name='G'><xs:choice><xs:group ref='G'/></xs:choice></xs:group>".to_owned(),
        "<xs:simpleType name='U'><xs:union memberTypes='xs:int U'/></xs:simpleType>".to_owned(),
        "<xs:simpleType name='L'><xs:list itemType='L'/></xs:simpleType>".to_owned(),
        "<xs:element name='a' substitutionGroup='b'/><xs:element name='b' substitutionGroup='a'/>".to_owned(),
    ] {
        assert_refused(try_plan(&body, &row()), "E2", "is defined in terms of itself");
    }
}

#[test]
fn attribute_groups_may_be_circular() {
    let group = "<xs:attributeGroup name='G'><xs:attribute name='a'/><xs:attributeGroup ref='G'/></xs:attributeGroup>";
    assert_eq!(columns(&plan_of("<xs:attributeGroup ref='G'/>", group)), ["_a: Utf8"]);
}

#[test]
fn definitions_may_be_chained_up_to_a_limit() {
    let bases = |count| {
        let chain = numbered(count, |n, next| derived(&format!("T{n}"), "extension", &format!("T{next}"), ""));
        format!("{chain}<xs:complexType name='T{count}'>{}</xs:complexType>", one("a", "xs:int"))
    };
    let nested = |count| {
        let content = "<xs:sequence>".repeat(count) + &one("a", "xs:int") + &"</xs:sequence>".repeat(count);
        format!("<xs:complexType name='T0'>{content}</xs:complexType>")
    };
    let plan = |types: String| try_plan(&(types + "<xs:element name='row' type='T0'/>"), &row());
    assert_eq!(columns(&plan(bases(128)).unwrap()), ["a: Int32 not null"]);
    assert_eq!(columns(&plan(nested(127)).unwrap()), ["a: Int32 not null"]);
    assert_refused(plan(bases(10_000)), "E2", "a chain of more than 128 definitions");
    assert_refused(plan(nested(10_000)), "E2", "nested more than 128 deep");
}

#[test]
fn elements_may_nest_without_limit() {
    let (open, close) = ("<xs:element name='row'><xs:complexType><xs:all>", "</xs:all></xs:complexType></xs:element>");
    let body = open.repeat(10_000) + "<xs:any/>" + &close.repeat(10_000);
    assert_eq!(try_plan(&body, &row()).unwrap().structs.len(), 10_000);
}

#[test]
fn groups_and_unions_that_double_are_worked_out_once() {
    let doubling = numbered(60, |n, next| {
        format!(
            "<xs:group name='G{n}'><xs:sequence><xs:group ref='G{next}'/><xs:group ref='G{next}'/></xs:sequence></xs:group>
             <xs:simpleType name='U{n}'><xs:union memberTypes='U{next} U{next}'/></xs:simpleType>"
        )
    });
    let last = "<xs:simpleType name='U60'><xs:restriction base='xs:int'/></xs:simpleType>";
    let plan =
        plan_of("<xs:group ref='G0'/>", &format!("{doubling}{last}<xs:group name='G60'>{}</xs:group>", one("a", "U0")));
    assert_eq!(columns(&plan), ["a: List<Int32> not null"]);
}

#[test]
fn a_plan_that_outgrows_its_budget_is_refused() {
    let doc = "x".repeat(1 << 20);
    let body = format!(
        "<xs:element name='row'><xs:complexType>{}</xs:complexType></xs:element>
         <xs:simpleType name='T'>
           <xs:annotation><xs:documentation>{doc}</xs:documentation></xs:annotation><xs:restriction base='xs:int'/>
         </xs:simpleType>",
        numbered(200, |n, _| format!("<xs:attribute name='a{n}' type='T'/>"))
    );
    assert_refused(try_plan(&body, &row()), "E2", "past its limit of 512 MiB");
}

#[test]
fn a_recursive_schema_is_not_searched_for_ever() {
    let body = format!("<xs:element name='row' type='T'/><xs:complexType name='T'>{}</xs:complexType>", one("a", "T"));
    assert_refused(try_plan(&body, &Selection::level(usize::MAX)), "E1", "at most 1000");
    assert_refused(try_plan(&body, &Selection::tag("b", "t")), "E3", "`b`");
}

#[test]
fn entity_bombs_are_refused() {
    let text = format!("<!DOCTYPE s [<!ENTITY a '{}'>]>{}", "x".repeat(100_000), document("", &"&a;".repeat(100_000)));
    assert_refused(Schema::parse("a.xsd", &text).and_then(|schema| schema.plan(&row())), "E2", "entities may expand");

    let doubling = numbered(60, |n, next| format!("<!ENTITY % e{next} '%e{n};%e{n};'>"));
    let deep = numbered(200, |n, next| format!("<!ENTITY % e{n} '&#37;e{next};'>"));
    for (dtd, words) in [
        (format!("<!ENTITY % e0 'x'>{doubling}"), "expand to more than 32 MiB"),
        (format!("{deep}%e0;"), "nested more than 128 deep"),
        ("<!ENTITY % e '&#37;e;'>%e;".to_owned(), "`%e;` refers to itself"),
        ("<!ENTITY % e SYSTEM 'a.dtd'>%e;".to_owned(), "`%e;` refers to itself"),
        (format!("<!ELEMENT a {}", "(".repeat(10_000)), "nested more than 128 deep"),
    ] {
        assert_refused(plan_files(&[("a.dtd", dtd)], &row()), "E2", words);
    }
}
