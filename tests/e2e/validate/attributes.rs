//! Attributes, `xsi:type` and `xsi:nil`.

use super::{Judge, row};

#[test]
fn attributes_are_required_allowed_and_fixed_as_declared() {
    let uses = "<xs:sequence><xs:element name='s' type='xs:string' minOccurs='0'/></xs:sequence>
        <xs:attribute name='id' use='required'/><xs:attribute ref='v'/><xs:attribute ref='w' fixed='b'/>";
    Judge::new(&(row(uses) + "<xs:attribute name='v' type='xs:int' fixed='2'/><xs:attribute name='w'/>"))
        .takes("<row id='1' v='02' w='b' xsi:schemaLocation='a b'/>")
        .rejects("<row v='2'/>", "row/@id: this attribute is missing")
        .rejects("<row id='1' v='3'/>", "row/@v: '3' is not the fixed value; expected '2'")
        .rejects("<row id='1' w='c'/>", "expected 'b'")
        .rejects("<row id='1' x='y'/>", "row/@x: x='y' is not allowed here; expected @id, @v or @w")
        .rejects("<row id='1' xsi:other='y'/>", "xsi:other='y' is not allowed")
        .rejects("<row id='1' xs:v='2'/>", "expected no namespace")
        .rejects(
            "<row id='1'><s xml:lang='en'/></row>",
            "row/s/@lang: xml:lang='en' is not allowed here; expected no attribute",
        );
}

#[test]
fn attribute_wildcards_unite_by_extension_and_narrow_by_groups() {
    let others = "<xs:complexType name='B'><xs:attribute name='gone'/>
        <xs:anyAttribute namespace='urn:a' processContents='skip'/></xs:complexType>
        <xs:attributeGroup name='G'><xs:anyAttribute namespace='urn:b urn:c'/></xs:attributeGroup>";
    let judge = |how: &str, own: &str| {
        Judge::new(
            &(row(&format!("<xs:complexContent><xs:{how} base='B'>{own}</xs:{how}></xs:complexContent>")) + others),
        )
    };
    let of = |namespace| format!("<row xmlns:p='urn:{namespace}' p:x='1'/>");
    judge("extension", "<xs:attributeGroup ref='G'/><xs:anyAttribute namespace='urn:c urn:d' processContents='lax'/>")
        .takes(&of("a"))
        .takes(&of("c"))
        .rejects(&of("b"), "expected @gone or an attribute in the namespace urn:a or the namespace urn:c")
        .rejects(&of("d"), "not allowed");
    judge("extension", "<xs:attributeGroup ref='G'/>").rejects(&of("b"), "its wildcard is strict");
    judge("restriction", "<xs:attribute name='gone' use='prohibited'/><xs:attribute name='kept'/>")
        .rejects(&of("a"), "expected @kept")
        .rejects("<row gone='1'/>", "expected @kept");
}

#[test]
fn xsi_type_must_be_derived_and_not_blocked() {
    let judge = |element: &str, base: &str| {
        Judge::new(&format!(
            "<xs:element name='row' type='B' {element}/><xs:complexType name='Other'/>
            <xs:complexType name='B' {base}><xs:attribute name='a'/></xs:complexType>
            <xs:complexType name='D'><xs:complexContent><xs:extension base='B'><xs:attribute name='d' use='required'/>
            </xs:extension></xs:complexContent></xs:complexType>"
        ))
    };
    let derived = "<row xsi:type='D' d='1'/>";
    judge("", "")
        .takes(derived)
        .takes("<row xsi:type='B'/>")
        .rejects("<row xsi:type='D'/>", "@d: this attribute is missing")
        .rejects(
            "<row xsi:type='Other'/>",
            "row/@xsi:type: 'Other' is not derived from the element's type; expected a type that may stand for B",
        )
        .rejects("<row xsi:type='None'/>", "is not a type of the schema")
        .rejects("<row xsi:type='p:D'/>", "prefix that is not declared")
        .rejects("<row xsi:type=''/>", "is not a name");
    judge("block='restriction'", "").takes(derived);
    judge("block='extension'", "").rejects(derived, "is blocked here");
    judge("", "block='#all'").rejects(derived, "is blocked here");
    judge("", "abstract='true'").takes(derived).rejects("<row/>", "its type, B, is abstract");
    judge("abstract='true'", "").rejects(derived, "this element is abstract");
}

#[test]
fn xsi_type_narrows_a_simple_type_or_picks_a_member_of_a_union() {
    let union = "<xs:simpleType name='U'><xs:union memberTypes='xs:decimal xs:date'/></xs:simpleType>";
    Judge::new(&(row("<xs:all><xs:element name='n' type='U'/></xs:all>") + union))
        .takes("<row><n xsi:type='xs:byte'>1</n></row>")
        .rejects("<row><n xsi:type='xs:byte'>300</n></row>", "xs:byte")
        .rejects("<row><n xsi:type='xs:string'>1</n></row>", "is not derived");
}

#[test]
fn only_a_nillable_element_without_content_may_be_nil() {
    Judge::new(&row("<xs:choice><xs:element name='n' type='xs:int' nillable='true'/><xs:element name='s'/>
        <xs:element name='f' nillable='true' fixed='1'/></xs:choice>"))
    .takes("<row><n xsi:nil='true'/></row>")
    .takes("<row><n xsi:nil='0'>1</n></row>")
    .rejects("<row><n xsi:nil='true'>1</n></row>", "row/n: the text '1' is in <n>, which is nil")
    .rejects("<row><n xsi:nil='yes'/></row>", "'yes' is not a valid xs:boolean")
    .rejects("<row><s xsi:nil='false'/></row>", "row/s/@xsi:nil: 'false' is on an element that is not nillable")
    .rejects("<row><f xsi:nil='true'/></row>", "has a fixed value");
}
