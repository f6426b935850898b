//! Built-in types, facets, lists, unions, and default and fixed values.

use super::{Judge, judge_of_values, restriction, row, value};

/// The values of each kind have `|` between them.
#[track_caller]
fn assert_values(types: &str, valid: &str, invalid: &str, words: &str) {
    let judge = judge_of_values(types);
    valid.split('|').for_each(|text| _ = judge.takes(&value(text)));
    invalid.split('|').for_each(|text| _ = judge.rejects(&value(text), words));
}

#[test]
fn each_built_in_type_takes_its_own_spellings_only() {
    for (name, valid, invalid) in [
        ("boolean", "true| 0 ", "True|yes|"),
        ("decimal", "-1.|+.5|00.10|123456789012345678901234567890123456789012.5", ".|1e3|1,5|--1|1.2.3|"),
        ("integer", "-0|+7|123456789012345678901234567890123456789012", "1.0|1.|.5|+|١"),
        ("byte", "-128|127|0000000000000000000000000000127", "-129|128"),
        ("long", "-9223372036854775808|9223372036854775807", "9223372036854775808"),
        ("unsignedLong", "18446744073709551615|-0", "18446744073709551616|-1"),
        ("positiveInteger", "1|99999999999999999999999", "0|-99999999999999999999999"),
        ("double", "1e-3|-INF|NaN|.5|5.|1E400", "inf|Infinity|nan|-NaN|1e|0x1|"),
        (
            "date",
            "2024-02-29|2000-02-29Z|-0044-03-15|12345-01-01+14:00",
            "2023-02-29|1900-02-29|2024-04-31|24-01-01|02024-01-01",
        ),
        ("date", "2024-01-01-05:30", "2024-01-01+14:01|2024-01-01+5:00|2024-1-1|2024-01-01T00:00:00"),
        (
            "dateTime",
            "2024-01-01T24:00:00|2024-01-01T10:00:00.123456789012345678901Z",
            "2024-01-01T24:00:01|2024-01-01 10:00:00",
        ),
        ("dateTimeStamp", "2024-01-01T10:00:00Z", "2024-01-01T10:00:00"),
        ("time", "23:59:59.5|00:00:00-01:00", "23:59:60|10:00|10:00:00."),
        ("gYearMonth", "2024-12", "2024-13|2024"),
        ("gYear", "2024|2024-05:00", "24|2024-05"),
        ("gMonthDay", "--02-29", "--02-30|02-28"),
        ("gMonth", "--12Z", "--13|--00"),
        ("gDay", "---31", "---32|--31"),
        ("duration", "P1Y2M3DT4H5M6.7S|-PT1M|P0D", "P|PT|P1DT|P1M1Y|P1.5D|P-1D|P1S|1D"),
        ("dayTimeDuration", "P1DT1M", "P1M"),
        ("yearMonthDuration", "P1Y1M", "PT1M|P1D"),
        ("hexBinary", "|0aFF", "0aF|0g|0a FF"),
        ("base64Binary", "|QQ==|QU JD\nRA==", "QQ|QR==|Q===|****"),
        ("language", "en|de-CH-1996", "en_GB|1a|toolongtag|en-|"),
        ("Name", "a:b|_é", "1a|a b|"),
        ("NCName", "a.b", "a:b"),
        ("NMTOKEN", "1a|-", "a b|a,|"),
        ("QName", "a|xs:a|xml:lang", "nowhere:a|a:b:c|:a"),
    ] {
        assert_values(
            &restriction("T", &format!("xs:{name}"), ""),
            valid,
            invalid,
            &format!("is not a valid xs:{name}"),
        );
    }
    assert_values(&restriction("T", "xs:NMTOKENS", ""), "a b", " ", "minLength");
}

#[test]
fn each_facet_holds_up_to_its_bound_and_is_named_beyond() {
    for (base, facet, bound, valid, invalid) in [
        ("string", "length", "2", "é😀| a", "a|abc| a "),
        ("token", "maxLength", "3", " a \n b ", "a bc"),
        ("hexBinary", "minLength", "2", "0a0b", "0a"),
        ("base64Binary", "length", "1", "QQ==", "QUI="),
        ("decimal", "minInclusive", "-1.5", "-1.50|0|-1.49", "-1.500000000000000000000001|-10"),
        ("decimal", "minExclusive", "0", "0.001", "-0.0|0"),
        ("int", "maxExclusive", "128", "127", "128"),
        ("integer", "maxInclusive", "99999999999999999998", "99999999999999999998|-1", "99999999999999999999"),
        ("float", "maxInclusive", "0.1", "0.1|-INF", "0.11|NaN|INF"),
        ("decimal", "totalDigits", "3", "001.2300|0.001|999", "1000|0.0001|12.34"),
        ("decimal", "fractionDigits", "1", "1.50|100", "1.55"),
        ("date", "minInclusive", "2024-03-01", "2024-03-01|10000-01-01", "2024-02-29|-2024-03-01"),
        (
            "dateTime",
            "maxExclusive",
            "2024-01-01T12:00:00Z",
            "2024-01-01T12:59:59.9+01:00",
            "2024-01-01T11:00:00-01:00",
        ),
        ("dateTime", "maxInclusive", "2024-01-01T12:00:00Z", "2023-12-31T21:59:59", "2023-12-31T22:00:01"),
        ("duration", "maxInclusive", "P1M", "P27D|P1M|-P1Y", "P30D|P32D"),
        ("duration", "minExclusive", "-PT1.5S", "-PT1.4S", "-PT1.5S|-PT2S"),
        ("date", "explicitTimezone", "prohibited", "2024-01-01", "2024-01-01Z"),
        ("decimal", "enumeration", "1.5", "+01.50", "15"),
        ("double", "enumeration", "0", "-0|0e9", "1"),
        ("string", "enumeration", " a", " a", "a"),
        ("normalizedString", "enumeration", "a b", "a\tb", "a  b"),
        ("time", "enumeration", "12:00:00Z", "13:00:00+01:00", "12:00:00"),
        ("duration", "enumeration", "P1Y1D", "P12MT24H", "P366D"),
    ] {
        let words = format!("breaks the facet {facet}; expected");
        let types = restriction("T", &format!("xs:{base}"), &format!("<xs:{facet} value='{bound}'/>"));
        assert_values(&types, valid, invalid, &words);
    }
}

#[test]
fn a_message_has_the_path_the_value_and_what_was_expected() {
    let listed = "<xs:enumeration value='new'/><xs:enumeration value='old'/><xs:enumeration value='used'/>";
    judge_of_values(&restriction("T", "xs:token", listed))
        .rejects(&value("lost"), "row/p/v: 'lost' breaks the facet enumeration; expected 'new', 'old' or 'used'");
}

#[test]
fn the_facets_of_every_base_hold() {
    let base = restriction("B", "xs:string", "<xs:whiteSpace value='collapse'/><xs:pattern value='[a-c ]*'/>");
    let own = restriction("T", "B", "<xs:pattern value='.'/><xs:pattern value='. .'/>");
    assert_values(&(base + &own), " a |a \n b", "d|ab", "pattern");
}

#[test]
fn a_text_is_checked_whole_however_it_is_written() {
    assert_values(&restriction("T", "xs:byte", ""), "1<!-- -->2|<![CDATA[1]]>&#50;", "12<!-- -->8", "'128'");
    judge_of_values(&restriction("T", "xs:string", "")).rejects(&value("a<b/>"), "v/b: <b> is not allowed here");
}

#[test]
fn lists_and_unions_check_their_members_and_their_own_facets() {
    let list = "<xs:simpleType name='L'><xs:list itemType='xs:byte'/></xs:simpleType>";
    let short = restriction("T", "L", "<xs:maxLength value='2'/>") + list;
    assert_values(&short, "| 1 \n 2 ", "1 2 3", "maxLength");
    assert_values(&short, "1", "1 300", "'300' is not a valid xs:byte");
    assert_values(&(restriction("T", "L", "<xs:enumeration value='1 2'/>") + list), "01 +2", "2 1|12", "enumeration");

    let union = "<xs:simpleType name='U'><xs:union memberTypes='xs:int xs:date'/></xs:simpleType>";
    assert_values(
        &(restriction("T", "U", "") + union),
        " 1 |2024-01-01",
        "x",
        "a value of xs:int or a value of xs:date",
    );
    assert_values(&(restriction("T", "U", "<xs:enumeration value='1'/>") + union), "01", "2", "enumeration");
    assert_values(&(restriction("T", "U", r"<xs:pattern value='\d'/>") + union), " 1 ", "01", "pattern");
}

#[test]
fn a_qname_is_compared_by_its_namespace() {
    let judge = judge_of_values(&restriction("T", "xs:QName", "<xs:enumeration xmlns:a='urn:a' value='a:x'/>"));
    judge.takes("<row><p><v xmlns:b='urn:a'>b:x</v></p></row>");
    judge.rejects("<row><p><v xmlns:a='urn:b'>a:x</v></p></row>", "row/p/v: 'a:x' breaks the facet enumeration");
}

#[test]
fn a_fixed_value_is_compared_as_a_value_and_fills_an_empty_element() {
    let judge = Judge::new(&row("<xs:choice>
        <xs:element name='n' type='xs:decimal' fixed='1.5'/><xs:element name='d' type='xs:int' default='1'/>
        <xs:element name='m' fixed='x'/></xs:choice>"));
    for child in ["<n> 1.50 </n>", "<n/>", "<d/>", "<d>2</d>", "<m>x</m>", "<m/>"] {
        judge.takes(&format!("<row>{child}</row>"));
    }
    judge.rejects("<row><n>2</n></row>", "row/n: '2' is not the fixed value; expected '1.5'");
    judge.rejects("<row><d> </d></row>", "xs:int").rejects("<row><m>y</m></row>", "fixed value");
    judge.rejects("<row><m><b/></m></row>", "expected only text");
}

#[test]
fn simple_content_has_the_facets_of_its_restrictions() {
    let base = "<xs:complexType name='B'><xs:simpleContent><xs:extension base='xs:int'>
        <xs:attribute name='unit'/></xs:extension></xs:simpleContent></xs:complexType>";
    let own =
        "<xs:simpleContent><xs:restriction base='B'><xs:maxInclusive value='9'/></xs:restriction></xs:simpleContent>";
    Judge::new(&(row(own) + base)).takes("<row unit='m'>9</row>").rejects("<row>10</row>", "expected at most 9");
}
