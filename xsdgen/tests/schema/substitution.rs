//! What may stand in for a declared element or type.

use crate::support::{columns, derived, field, one, plan, plan_of};

const HEAD: &str = "<xs:sequence><xs:element ref='head'/></xs:sequence>";

#[test]
fn a_head_is_a_choice_of_itself_and_its_members_sorted_by_name() {
    let members = "<xs:element name='z' substitutionGroup='head' type='xs:int'/>
        <xs:element name='hidden' substitutionGroup='head' abstract='true'/>
        <xs:element name='a' substitutionGroup='hidden'/>";
    let with = |head| columns(&plan_of(HEAD, &format!("<xs:element name='head' type='xs:long' {head}/>{members}")));
    assert_eq!(with(""), ["head: Int64", "a: Int64", "z: Int32"]);
    assert_eq!(with("abstract='true'"), ["a: Int64", "z: Int32"]);
    assert_eq!(with("block='#all'"), ["head: Int64 not null"]);
}

#[test]
fn the_only_member_of_an_abstract_head_is_required() {
    let group = "<xs:element name='head' type='xs:int' abstract='1'/><xs:element name='a' substitutionGroup='head'/>";
    assert_eq!(columns(&plan_of(HEAD, group)), ["a: Int32 not null"]);
}

fn subtypes() -> String {
    [("Saw", "xs:int"), ("Glove", "xs:string"), ("Drill", "xs:int")]
        .map(|(name, size)| derived(name, "extension", "Row", &one("size", size)))
        .concat()
}

#[test]
fn an_abstract_type_has_the_fields_of_its_subtypes_and_shares_those_that_agree() {
    let base = format!("<xs:complexType name='Row' abstract='true'>{}</xs:complexType>", one("id", "xs:int"));
    let plan = plan(&(base + &subtypes()));
    assert_eq!(columns(&plan), ["#type: Utf8", "id: Int32 not null", "size: Int32", "size_2: Utf8"]);
    assert_eq!(*field(&plan, "size").subtypes, ["Drill", "Saw"]);
    assert_eq!(*field(&plan, "size_2").subtypes, ["Glove"]);
}

#[test]
fn a_concrete_type_packs_what_its_subtypes_add() {
    let plan = plan_of(&one("id", "xs:int"), &subtypes());
    assert_eq!(columns(&plan), ["#type: Utf8", "id: Int32 not null", "#extension: Utf8"]);
}

#[test]
fn a_subtype_that_repeats_a_child_makes_it_a_list() {
    let plan = plan_of(&one("id", "xs:int"), &derived("Pair", "extension", "Row", &one("id", "xs:int")));
    assert_eq!(columns(&plan), ["id: List<Int32> not null"]);
}

#[test]
fn a_subtype_that_gives_a_child_a_default_lets_it_be_empty() {
    let narrowed = "<xs:sequence><xs:element name='id' type='xs:byte' default='1'/></xs:sequence>";
    let plan = plan_of(&one("id", "xs:int"), &derived("Small", "restriction", "Row", narrowed));
    assert_eq!(columns(&plan), ["id: Int32"]);
}
