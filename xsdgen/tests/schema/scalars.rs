//! Simple types.

use xsdgen::plan::{Plan, Shape};

use crate::support::{columns, field, one, plan_of};

fn plan_with(definition: &str) -> Plan {
    plan_of(&one("v", "T"), &format!("<xs:simpleType name='T'>{definition}</xs:simpleType>"))
}

/// The Arrow type, the one with rich types, and the `xsd_type`.
fn mapped(definition: &str) -> [String; 3] {
    let plan = plan_with(definition);
    let arrow = |plan: &Plan| columns(plan)[0].replace("v: ", "").replace(" not null", "");
    let Shape::Scalar(scalar) = &field(&plan, "v").shape else { panic!("a simple type is a scalar") };
    [arrow(&plan), arrow(&plan.clone().with_rich_types()), scalar.xsd_type.to_string()]
}

#[test]
fn a_restriction_maps_as_its_built_in_base() {
    for (base, arrow, rich) in [
        ("xs:boolean", "Boolean", "Boolean"),
        ("xs:byte", "Int8", "Int8"),
        ("xs:unsignedLong", "UInt64", "UInt64"),
        ("xs:positiveInteger", "Int64", "Int64"),
        ("xs:float", "Float64", "Float64"),
        ("xs:decimal", "Float64", "Utf8"),
        ("xs:date", "Date32", "Date32"),
        ("xs:dateTime", "Utf8", "Timestamp(µs, UTC)"),
        ("xs:hexBinary", "Binary", "Binary"),
        ("xs:gYear", "Utf8", "Utf8"),
    ] {
        assert_eq!(mapped(&format!("<xs:restriction base='{base}'/>")), [arrow, rich, base]);
    }
}

#[test]
fn a_list_has_the_type_of_its_items() {
    assert_eq!(mapped("<xs:list itemType='xs:int'/>"), ["List<Int32>", "List<Int32>", "xs:int"]);
    assert_eq!(mapped("<xs:restriction base='xs:IDREFS'/>"), ["List<Utf8>", "List<Utf8>", "xs:IDREF"]);
}

#[test]
fn a_union_is_a_string_unless_its_members_agree() {
    for (members, expected) in [
        ("xs:long xs:integer", ["Int64", "Int64", "xs:long | xs:integer"]),
        ("xs:date xs:gYear", ["Utf8", "Utf8", "xs:date | xs:gYear"]),
        ("xs:decimal xs:double", ["Float64", "Utf8", "xs:decimal | xs:double"]),
        ("xs:hexBinary xs:base64Binary", ["Utf8", "Utf8", "xs:hexBinary | xs:base64Binary"]),
        ("xs:NMTOKENS xs:NMTOKEN", ["Utf8", "Utf8", "xs:NMTOKEN"]),
    ] {
        assert_eq!(mapped(&format!("<xs:union memberTypes='{members}'/>")), expected);
    }
}

#[test]
fn a_rich_decimal_needs_both_facets_and_at_most_38_digits() {
    let rich = |total, fraction| {
        let base = format!("<xs:restriction base='xs:decimal'><xs:totalDigits value='{total}'/></xs:restriction>");
        let facet = format!("<xs:fractionDigits value='{fraction}'/>");
        mapped(&format!("<xs:restriction><xs:simpleType>{base}</xs:simpleType>{facet}</xs:restriction>"))[1].clone()
    };
    assert_eq!(
        [rich(6, 2), rich(30, 8), rich(30, 9), rich(999, 2)],
        ["Decimal128(8, 2)", "Decimal128(38, 8)", "Utf8", "Utf8"]
    );
}

#[test]
fn only_strings_have_enumerations() {
    let listing = |base| {
        let values = ["1", "2", "1"].map(|value| format!("<xs:enumeration value='{value}'/>")).concat();
        plan_with(&format!("<xs:restriction base='{base}'>{values}</xs:restriction>"))
    };
    let plan = listing("xs:token");
    assert!(matches!(&field(&plan, "v").shape, Shape::Scalar(scalar) if scalar.enumeration == Some(0)));
    assert_eq!(plan.enumerations[0].name, "T");
    assert_eq!(plan.enumerations[0].values.iter().map(|(value, _)| value).collect::<Vec<_>>(), ["1", "2"]);
    assert_eq!(listing("xs:int").enumerations, []);
}
