//! Made-up PubMed records, in several spellings. One seed gives the same values in each.

use std::fmt::Write;

use fastrand::Rng;

/// A legal way to write a document.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Spelling {
    Usual,
    Prefixed,
    CrLf,
    Unindented,
    Latin1,
    ShuffledAttributes,
}

/// A document of this many articles.
pub fn pubmed(records: usize, spelling: Spelling) -> Vec<u8> {
    let mut values = Rng::with_seed(1);
    let words = (0..30_000).map(|_| word(&mut values)).collect();
    let mut writer = Writer { out: String::new(), depth: 0, spelling, words, values, order: Rng::with_seed(2) };
    let encoding = if spelling == Spelling::Latin1 { "ISO-8859-1" } else { "UTF-8" };
    writeln!(writer.out, r#"<?xml version="1.0" encoding="{encoding}"?>"#).unwrap();
    writer.parent("PubmedArticleSet", &[("xmlns:p", "urn:example")], |w| (0..records).for_each(|id| w.article(id)));
    match spelling {
        Spelling::Latin1 => writer.out.chars().map(|c| c as u8).collect(),
        Spelling::CrLf => writer.out.replace('\n', "\r\n").into(),
        _ => writer.out.into(),
    }
}

fn word(rng: &mut Rng) -> String {
    let syllable = |rng: &mut Rng| {
        let vowel = if rng.usize(..200) == 0 { 'é' } else { rng.choice("aeiou".chars().collect::<Vec<_>>()).unwrap() };
        [char::from(b"tnsrlcdmpgh"[rng.usize(..11)]), vowel]
    };
    (0..rng.usize(1..6)).flat_map(|_| syllable(rng)).collect()
}

struct Writer {
    out: String,
    depth: usize,
    spelling: Spelling,
    words: Vec<String>,
    values: Rng,
    order: Rng,
}

impl Writer {
    fn article(&mut self, id: usize) {
        self.parent("PubmedArticle", &[], |w| {
            let attributes = [("Status", "MEDLINE"), ("IndexingMethod", "Automated"), ("Owner", "NLM")];
            w.parent("MedlineCitation", &attributes, |w| {
                w.leaf("PMID", &[("Version", "1")], &(30_000_000 + id).to_string());
                w.date("DateRevised");
                w.parent("Article", &[("PubModel", "Print")], Self::description);
                w.parent("MedlineJournalInfo", &[], |w| w.prose("MedlineTA", 2));
                w.list("MeshHeadingList", "MeshHeading", 20, |w| {
                    let rank = w.rank();
                    let (ui, name) = (format!("D{rank:06}"), w.words[rank].clone());
                    w.leaf("DescriptorName", &[("UI", &ui), ("MajorTopicYN", "N")], &name);
                });
            });
            w.parent("PubmedData", &[], |w| {
                w.leaf("PublicationStatus", &[], "ppublish");
                w.ids();
                w.list("ReferenceList", "Reference", 30, |w| {
                    w.prose("Citation", 8);
                    w.ids();
                });
            });
        });
    }

    fn description(&mut self) {
        self.parent("Journal", &[], |w| {
            w.parent("JournalIssue", &[("CitedMedium", "Print")], |w| w.date("PubDate"));
            w.prose("Title", 3);
        });
        self.prose("ArticleTitle", 14);
        self.parent("Abstract", &[], |w| w.prose("AbstractText", 200));
        self.list("AuthorList", "Author", 12, |w| {
            ["LastName", "ForeName"].into_iter().for_each(|name| w.prose(name, 1));
            w.parent("AffiliationInfo", &[], |w| w.prose("Affiliation", 12));
        });
        self.leaf("Language", &[], "eng");
        self.parent("PublicationTypeList", &[], |w| w.leaf("PublicationType", &[("UI", "D016428")], "Journal Article"));
    }

    fn date(&mut self, name: &str) {
        self.parent(name, &[], |w| {
            for (part, range) in [("Year", 1960..2026), ("Month", 1..13), ("Day", 1..29)] {
                let number = w.values.u32(range);
                w.leaf(part, &[], &format!("{number:02}"));
            }
        });
    }

    fn ids(&mut self) {
        let id = self.values.u32(..40_000_000).to_string();
        self.parent("ArticleIdList", &[], |w| w.leaf("ArticleId", &[("IdType", "pubmed")], &id));
    }

    fn list(&mut self, name: &str, item: &str, most: usize, content: impl Fn(&mut Self)) {
        self.parent(name, &[], |w| (0..w.values.usize(1..=most)).for_each(|_| w.parent(item, &[], &content)));
    }

    /// Words are as unequally common as in a language.
    fn rank(&mut self) -> usize {
        (self.words.len() as f64).powf(self.values.f64()) as usize - 1
    }

    fn prose(&mut self, name: &str, words: usize) {
        let ranks: Vec<_> = (0..words).map(|_| self.rank()).collect();
        let text = ranks.into_iter().map(|rank| &*self.words[rank]).collect::<Vec<_>>().join(" ");
        self.leaf(name, &[], &text);
    }

    fn leaf(&mut self, name: &str, attributes: &[(&str, &str)], text: &str) {
        self.indent();
        self.tag("<", name, attributes);
        self.out.push_str(text);
        self.tag("</", name, &[]);
    }

    fn parent(&mut self, name: &str, attributes: &[(&str, &str)], content: impl FnOnce(&mut Self)) {
        self.indent();
        self.tag("<", name, attributes);
        self.depth += 1;
        content(self);
        self.depth -= 1;
        self.indent();
        self.tag("</", name, &[]);
    }

    fn indent(&mut self) {
        if self.spelling != Spelling::Unindented {
            write!(self.out, "\n{:1$}", "", 2 * self.depth).unwrap();
        }
    }

    fn tag(&mut self, opener: &str, name: &str, attributes: &[(&str, &str)]) {
        let mut attributes = attributes.to_vec();
        if self.spelling == Spelling::ShuffledAttributes {
            self.order.shuffle(&mut attributes);
        }
        self.out.extend([opener, if self.spelling == Spelling::Prefixed { "p:" } else { "" }, name]);
        attributes.iter().for_each(|(name, value)| write!(self.out, r#" {name}="{value}""#).unwrap());
        self.out.push('>');
    }
}
