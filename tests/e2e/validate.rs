//! `--validate`: each kind of rule through the library, and the flag through the commands.

mod attributes;
mod commands;
mod content;
mod identity;
mod patterns;
mod values;
mod xsd11;

use xsdgen::plan::Plan;
use xsdgen::{Schema, Selection};
use xsdgen_runtime::{ReadOptions, Record, Records};

const PREFIXES: &str =
    "xmlns:xs='http://www.w3.org/2001/XMLSchema' xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance'";

/// A schema with these attributes on its root. `body` starts on line 2.
fn schema(attributes: &str, body: &str) -> String {
    format!("<xs:schema {PREFIXES} {attributes}>\n{body}\n</xs:schema>")
}

/// The element `row`, of an anonymous type that has `content`.
fn row(content: &str) -> String {
    format!("<xs:element name='row'><xs:complexType>{content}</xs:complexType></xs:element>")
}

/// Validates documents whose records are `row`.
struct Judge {
    plan: Plan,
    options: ReadOptions,
}

impl Judge {
    fn new(body: &str) -> Self {
        Self::of(&schema("", body))
    }

    fn of(xsd: &str) -> Self {
        let mut options = ReadOptions::default();
        options.validate = true;
        let plan = Schema::parse("test.xsd", xsd).unwrap().plan(&Selection::tag("row", "rows")).unwrap();
        Self { plan, options }
    }

    /// The message of the one record of `document`, if it is rejected. Its root gets the usual prefixes.
    fn fault(&self, document: &str) -> Option<String> {
        let (start, rest) = document.split_at(document.find([' ', '/', '>']).unwrap());
        let document = format!("{start} {PREFIXES}{rest}");
        let records = Records::<_, Record>::new(&self.plan, document.as_bytes()).with_options(self.options.clone());
        let [record] = &records.collect::<Vec<_>>()[..] else { panic!("not one record in {document}") };
        record.as_ref().err().map(ToString::to_string)
    }

    #[track_caller]
    fn takes(&self, document: &str) -> &Self {
        assert_eq!(self.fault(document), None, "{document}");
        self
    }

    #[track_caller]
    fn rejects(&self, document: &str, words: &str) -> &Self {
        let Some(message) = self.fault(document) else { panic!("taken: {document}") };
        assert!(message.contains(words), "`{words}` is not in: {message}");
        self
    }
}

/// A judge of the simple type `T` among `types`, for documents made by [`value`]. Nothing but validation looks into
/// mixed content, so the verdicts are its own.
fn judge_of_values(types: &str) -> Judge {
    let mixed =
        "<xs:complexType name='P' mixed='true'><xs:all><xs:element name='v' type='T'/></xs:all></xs:complexType>";
    Judge::new(&[&row("<xs:all><xs:element name='p' type='P'/></xs:all>"), mixed, types].concat())
}

fn value(text: &str) -> String {
    format!("<row><p><v>{text}</v></p></row>")
}

fn restriction(name: &str, base: &str, facets: &str) -> String {
    format!("<xs:simpleType name='{name}'><xs:restriction base='{base}'>{facets}</xs:restriction></xs:simpleType>")
}
