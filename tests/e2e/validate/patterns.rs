//! XSD's regular expressions, and the automaton that they share with content models.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{Judge, judge_of_values, restriction, row, value};

fn judge(pattern: &str) -> Judge {
    judge_of_values(&restriction("T", "xs:string", &format!("<xs:pattern value='{pattern}'/>")))
}

#[test]
fn patterns_follow_xsd_where_other_dialects_differ() {
    for (pattern, valid, invalid) in [
        ("b", "b", "ab|ba|"),
        ("^a$", "^a$", "a"),
        ("a|", "a|", "b"),
        (".", "é|😀|\t", "\n|&#13;|"),
        (r"\d\s", "7 |٣\n", "a |7\u{a0}"),
        (r"\w", "é|+|7", "_|-| "),
        (r"\W\D\S", "_aa", "aaa|_1a|_a "),
        (r"\i\c*", "a-1|:é.", "1a|a b"),
        (r"[\i-[:]]\C", "a ", ": |aa"),
        (r"\p{Lu}\P{L}\p{Sc}\p{Zl}", "É1€\u{2028}", "é1€\u{2028}|ÉÉ€\u{2028}"),
        (r"\p{IsBasicLatin}\p{IsGreek}\P{IsLatin-1Supplement}", "aΩa", "éΩa|aaa|aΩé"),
        ("[a-z-[aeiou-[e]]]", "b|e", "a|B"),
        ("[^a-c-[d]]", "e", "b|d"),
        (r"[-a][a-][\--/][+-\-]", "--.,|aa/+", "b-.,|--0,"),
        (r"[.|^$(]\.\/\{\\", r"^./{\", r"a./{\"),
        (r"[\]\[]+", "][", "a"),
        ("a{2}b{2,}c{0,1}d{0}", "aabb|aabbbc", "abb|aab|aabbcc|aabbd"),
    ] {
        let judge = judge(pattern);
        valid.split('|').for_each(|text| _ = judge.takes(&value(text)));
        invalid.split('|').for_each(|text| _ = judge.rejects(&value(text), "breaks the facet pattern"));
    }
}

#[test]
fn a_pattern_may_tell_any_number_of_characters_apart() {
    let letters: String = ('一'..).take(300).collect();
    judge(&letters).takes(&value(&letters)).rejects(&value(&letters.replace('丁', "一")), "pattern");
}

#[test]
fn a_pattern_that_is_none_is_named_with_its_line_and_stops_only_validation() {
    let deep = "(".repeat(10_000);
    for pattern in [
        "(a",
        "a)",
        "[a",
        "[]",
        "[b-a]",
        "a**",
        "(?:a)",
        "a{2,1}",
        "a{x}",
        r"\b",
        r"\p{Xx}",
        r"\p{IsNone}",
        "\\",
        &deep,
    ] {
        let mut judge = judge(pattern);
        judge.rejects(&value("a"), "cannot be validated: in a pattern").rejects(&value("a"), "(test.xsd, line 2)");
        judge.options.validate = false;
        judge.takes(&value("a"));
    }
}

/// Each of these takes a matcher that backtracks, or that unrolls counts, longer than anyone would wait.
#[test]
fn no_pattern_or_count_makes_matching_explode() {
    let text = "a".repeat(5000);
    for pattern in [
        "(a+)+",
        "(a|aa)*",
        "(.*a){20}",
        "(a?){5000}a{5000}",
        "((a{1,999}){1,999}){1,999}",
        "(a{2,99}){1000}",
        r"\w{1,4000000000}",
    ] {
        judge(pattern).takes(&value(&text)).rejects(&value(&format!("{text}!")), "pattern");
    }
    judge("a{4999}").takes(&value(&text[1..])).rejects(&value(&text), "pattern").rejects(&value(&text[2..]), "pattern");
}

#[test]
fn a_match_that_stays_open_in_too_many_ways_is_past_a_limit() {
    judge(".*a.{9000}").rejects(&value(&"ab".repeat(1100)), "past the limit of 1024 ways to match");
}

struct Particle {
    term: Term,
    min: usize,
    max: Option<usize>,
}

enum Term {
    Letter(char),
    Sequence(Vec<Particle>),
    Choice(Vec<Particle>),
}

impl Particle {
    fn random(rng: &mut Rng, depth: usize) -> Self {
        let kind = if depth == 0 { 0 } else { rng.usize(..4) };
        let parts = (0..rng.usize(1..4)).filter(|_| kind > 0).map(|_| Self::random(rng, depth - 1)).collect();
        let term = match kind {
            0 => Term::Letter(rng.char('a'..='b')),
            1 => Term::Choice(parts),
            _ => Term::Sequence(parts),
        };
        let min = rng.usize(..4);
        Self { term, min, max: (rng.usize(..5) > 0).then(|| min.max(1) + rng.usize(..3)) }
    }

    fn pattern(&self) -> String {
        let joined = |parts: &[Self], between| parts.iter().map(Self::pattern).collect::<Vec<_>>().join(between);
        let term = match &self.term {
            Term::Letter(letter) => letter.to_string(),
            Term::Sequence(parts) => joined(parts, ""),
            Term::Choice(parts) => joined(parts, "|"),
        };
        format!("({term}){{{},{}}}", self.min, self.max.map(|max| max.to_string()).unwrap_or_default())
    }

    fn xsd(&self) -> String {
        let occurs = format!(
            "minOccurs='{}' maxOccurs='{}'",
            self.min,
            self.max.map_or("unbounded".into(), |max| max.to_string())
        );
        let (tag, parts) = match &self.term {
            Term::Letter(letter) => return format!("<xs:element name='{letter}' {occurs}/>"),
            Term::Sequence(parts) => ("sequence", parts),
            Term::Choice(parts) => ("choice", parts),
        };
        format!("<xs:{tag} {occurs}>{}</xs:{tag}>", parts.iter().map(Self::xsd).collect::<String>())
    }

    /// Where a match can end that starts at one of `starts`, straight from the definition.
    fn ends(&self, text: &str, starts: &BTreeSet<usize>) -> BTreeSet<usize> {
        let (mut all, mut now) = (BTreeSet::new(), starts.clone());
        for count in 0..=self.max.unwrap_or(self.min + text.len()) {
            if count >= self.min && now.is_subset(&all) {
                break;
            }
            all.extend(now.iter().filter(|_| count >= self.min));
            now = match &self.term {
                Term::Letter(letter) => {
                    now.iter().filter(|&&at| text[at..].starts_with(*letter)).map(|at| at + 1).collect()
                }
                Term::Sequence(parts) => parts.iter().fold(now, |now, part| part.ends(text, &now)),
                Term::Choice(parts) => parts.iter().flat_map(|part| part.ends(text, &now)).collect(),
            };
        }
        all
    }
}

#[test]
fn patterns_and_content_models_agree_with_the_definition_on_random_counts() {
    let mut verdicts = [0, 0];
    for seed in 0..80 {
        let mut rng = Rng::with_seed(seed);
        let particle = Particle::random(&mut rng, 3);
        let by_pattern = judge(&particle.pattern());
        let by_model = Judge::new(&row(&format!("<xs:sequence>{}</xs:sequence>", particle.xsd())));
        for _ in 0..20 {
            let share = rng.f32();
            let text: String = (0..rng.usize(..12)).map(|_| if rng.f32() < share { 'a' } else { 'b' }).collect();
            let is_valid = particle.ends(&text, &[0].into()).contains(&text.len());
            let children: String = text.chars().map(|name| format!("<{name}>x</{name}>")).collect();
            let faults = [by_pattern.fault(&value(&text)), by_model.fault(&format!("<row>{children}</row>"))];
            assert!(faults.iter().all(|it| it.is_none() == is_valid), "{} on {text:?}: {faults:?}", particle.pattern());
            verdicts[usize::from(is_valid)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 100), "{verdicts:?}");
}
