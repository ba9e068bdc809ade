//! Cuts text into the words that it is found by. It is done here, so that no database locale decides the result.

use std::collections::BTreeSet;
use std::ops::Range;

use foldback_model::folded;
use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;

const MAX_WORD_CHARS: usize = 64;

/// A `tsquery` for text in which each of these words starts a word. Words hold no quotes or backslashes.
pub(crate) fn prefix_query(text: &str, mark: &str) -> String {
    let terms: BTreeSet<_> = words(text)
        .iter()
        .map(|word| format!("'{mark}{word}':*"))
        .collect();
    Vec::from_iter(terms).join(" & ")
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Letter,
    /// Of a script that puts no spaces between words, or joins particles to them.
    Unspaced,
    Emoji,
    Gap,
}

fn kind(c: char) -> Kind {
    match u32::from(c) {
        0x2600..=0x27BF | 0x1F000..=0x1FAFF => Kind::Emoji,
        _ if !c.is_alphanumeric() && !is_combining_mark(c) => Kind::Gap,
        0x0E00..=0x0EFF
        | 0x1000..=0x109F
        | 0x1780..=0x17FF
        | 0x3005..=0x9FFF
        | 0xAC00..=0xD7AF
        | 0x20000.. => Kind::Unspaced,
        _ => Kind::Letter,
    }
}

/// One character of the folded text.
struct Folded {
    c: char,
    kind: Kind,
    /// The bytes of the text that it comes from.
    source: Range<usize>,
    is_upper: bool,
    is_lower: bool,
}

fn fold(text: &str) -> Vec<Folded> {
    let mut chars = Vec::<Folded>::new();
    let mut push = |c: char, source: Range<usize>, written: char| {
        // `Þ` becomes two letters, but is one capital.
        let is_first = chars.last().is_none_or(|last| last.source != source);
        chars.push(Folded {
            c,
            kind: kind(c),
            source,
            is_upper: is_first && written.is_uppercase(),
            // Words in capitals keep their `ß`.
            is_lower: written.is_lowercase() && written != 'ß',
        });
    };
    if text.is_ascii() {
        for (start, c) in text.char_indices() {
            push(c.to_ascii_lowercase(), start..start + 1, c);
        }
        return chars;
    }
    for (start, letter) in text.grapheme_indices(true) {
        let source = start..start + letter.len();
        let written = letter.chars().next().unwrap_or_default();
        if letter.len() == 1 {
            push(written.to_ascii_lowercase(), source, written);
            continue;
        }
        for c in folded(letter).chars() {
            push(c, source.clone(), written);
        }
    }
    chars
}

/// The stretches of folded text that are words, in order.
fn whole_words(chars: &[Folded]) -> impl Iterator<Item = &[Folded]> {
    chars.chunk_by(|a, b| a.kind == b.kind).flat_map(|run| {
        let (count, length) = match run[0].kind {
            Kind::Letter => (1, run.len()),
            // Overlapping pairs, so that a word is found wherever it starts.
            Kind::Unspaced => (run.len(), 2),
            Kind::Emoji => (run.len(), 1),
            Kind::Gap => (0, 0),
        };
        (0..count).map(move |start| &run[start..run.len().min(start + length)])
    })
}

/// A camel-case word from each of its later parts on: `RefundReport` and `Report` for `WeeklyRefundReport`.
fn later_parts(word: &[Folded]) -> impl Iterator<Item = &[Folded]> {
    // A longer word is data, such as Base64, and has no parts.
    let length = if word.len() <= MAX_WORD_CHARS {
        word.len()
    } else {
        0
    };
    let is_lower = |place: usize| word.get(place).is_some_and(|c| c.is_lower);
    let starts_a_part = move |place: &usize| {
        let follows_a_small_letter = is_lower(place - 1);
        // Two small letters tell the `Se` of `HTTPServer` from the `Ls` of `URLs`.
        let precedes_two_small_letters = is_lower(place + 1) && is_lower(place + 2);
        word[*place].is_upper && (follows_a_small_letter || precedes_two_small_letters)
    };
    (1..length)
        .filter(starts_a_part)
        .map(|place| &word[place..])
}

fn spelling(word: &[Folded]) -> String {
    word.iter().take(MAX_WORD_CHARS).map(|c| c.c).collect()
}

/// The words to look for.
pub(crate) fn words(text: &str) -> Vec<String> {
    whole_words(&fold(text)).map(spelling).collect()
}

/// The words that a text is found by. The parts come last, so that they are the first to go from an entry that is full.
pub(crate) fn words_and_parts(text: &str) -> Vec<String> {
    let chars = fold(text);
    let parts = whole_words(&chars).flat_map(later_parts);
    whole_words(&chars).chain(parts).map(spelling).collect()
}

/// The byte ranges of `text` at which a word or a part begins with one of `terms`, in order. They may overlap.
pub(crate) fn hits(text: &str, terms: &[String]) -> Vec<Range<usize>> {
    let terms = Vec::from_iter(terms.iter().filter(|term| !is_tail_of_another(term, terms)));
    let chars = fold(text);
    let mut hits = Vec::new();
    for word in whole_words(&chars) {
        hits.extend(hit(word, &terms));
        for part in later_parts(word) {
            hits.extend(hit(part, &terms));
        }
    }
    hits
}

/// The last character of an unspaced word is a term of its own, but alone it is no hit.
fn is_tail_of_another(term: &str, terms: &[String]) -> bool {
    let is_unspaced = term.starts_with(|c| kind(c) == Kind::Unspaced);
    is_unspaced
        && terms
            .iter()
            .any(|pair| pair != term && pair.ends_with(term))
}

/// The bytes to mark, if the word begins with one of the terms.
fn hit(word: &[Folded], terms: &[&String]) -> Option<Range<usize>> {
    let spelt = spelling(word);
    let matching = terms.iter().filter(|term| spelt.starts_with(**term));
    let matched = matching.map(|term| term.chars().count()).max()?;
    let length = match word[0].kind {
        // To the end of the word, or of the part in which the term ends.
        Kind::Letter => {
            let mut part_ends = later_parts(word).map(|rest| word.len() - rest.len());
            part_ends.find(|end| *end >= matched).unwrap_or(word.len())
        }
        _ => matched,
    };
    let last = word[..length].last()?;
    Some(word[0].source.start..last.source.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked<'a>(text: &'a str, query: &str) -> Vec<&'a str> {
        let hits = hits(text, &words(query));
        hits.into_iter().map(|hit| &text[hit]).collect()
    }

    #[test]
    fn hits_point_into_the_text_as_it_was_written() {
        let text = "Die STRAßE, unstrassig; 在東京都";
        assert_eq!(marked(text, "strass 東京"), ["STRAßE", "東京"]);
        assert_eq!(
            marked("w Łódź, cafe\u{301}!", "lodz café"),
            ["Łódź", "cafe\u{301}"]
        );
        assert_eq!(marked("ｶﾞｲﾄﾞです", "ガイ"), ["ｶﾞｲ"]);
        assert_eq!(marked("a WeeklyRefundReport", "ref"), ["Refund"]);
        assert_eq!(marked("a WeeklyRefundReport", "refundr"), ["RefundReport"]);
    }

    #[test]
    fn letters_that_do_not_decompose_are_folded() {
        for (written, typed) in [
            ("Łódź Smørrebrød", "lodz smorrebrod"),
            ("ĐƠN hàng", "don hang"),
            ("Işık İstanbul", "isik istanbul"),
            (
                "Þórður Ærø Œuvre Ħamrun Əli ẞ",
                "thordur aero oeuvre hamrun eli ss",
            ),
            ("Hawaiʻi hy\u{AD}phen", "hawaii hyphen"),
            ("کتاب علی", "كتاب علي"),
            ("葛\u{E0100}城", "葛城"),
            ("\u{1112}\u{1161}\u{11AB}\u{1100}\u{116E}\u{11A8}", "한국"),
        ] {
            assert_eq!(words(written), words(typed), "{written}");
        }
    }

    #[test]
    fn marks_that_spell_a_word_stay() {
        assert_eq!(words("हिन्दी"), ["हिन्दी"]);
        assert_ne!(words("ข้าว"), words("ข่าว"));
        assert_ne!(words("ガス"), words("カス"));
    }

    #[test]
    fn camel_case_is_found_whole_and_from_each_part() {
        assert_eq!(
            words_and_parts("WeeklyRefundReport"),
            ["weeklyrefundreport", "refundreport", "report"]
        );
        assert_eq!(
            words_and_parts("HTTPServer URLs Q3Plan großeÄnderung"),
            [
                "httpserver",
                "urls",
                "q3plan",
                "grosseanderung",
                "server",
                "plan",
                "anderung"
            ]
        );
        assert_eq!(words_and_parts("Þórður STRAßE"), ["thordur", "strasse"]);
        assert_eq!(words_and_parts(&"aB".repeat(40)).len(), 1);
    }

    #[test]
    fn case_accents_and_width_are_folded() {
        assert_eq!(
            words("ÉCOLE, Straße! ＡＢＣ ΟΔΟΣ οδός"),
            ["ecole", "strasse", "abc", "οδοσ", "οδοσ"]
        );
    }

    #[test]
    fn vowel_marks_are_folded() {
        assert_eq!(words("مُحَمَّد שָׁלוֹם"), words("محمد שלום"));
    }

    #[test]
    fn unspaced_scripts_become_pairs() {
        assert_eq!(words("東京都v2🚀"), ["東京", "京都", "都", "v2", "🚀"]);
    }

    #[test]
    fn query_syntax_stays_text() {
        assert_eq!(
            prefix_query(r"it's \ !a | b:*", ""),
            "'a':* & 'b':* & 'it':* & 's':*"
        );
    }
}
