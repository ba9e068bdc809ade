//! Cuts text into the words that it is found by. It is done here, so that no database locale decides the result.

use std::collections::BTreeSet;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const MAX_WORD_CHARS: usize = 64;

/// A `tsquery` for text in which each of these words starts a word. Words hold no quotes or backslashes.
pub(super) fn prefix_query(text: &str, mark: &str) -> String {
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

pub(super) fn words(text: &str) -> Vec<String> {
    // With the vowel marks of Hebrew and Arabic, which are mostly left out in writing.
    let is_accent = |c: &char| {
        matches!(c, '\u{300}'..='\u{36F}' | '\u{591}'..='\u{6FF}' | '\u{FE0F}')
            && is_combining_mark(*c)
    };
    let folded: String = text
        .nfkd()
        .filter(|c| !is_accent(c))
        .nfc()
        .flat_map(char::to_lowercase)
        .collect();
    let chars: Vec<char> = folded
        .replace('ς', "σ")
        .replace('ß', "ss")
        .chars()
        .collect();
    let mut words = Vec::new();
    for run in chars.chunk_by(|a, b| kind(*a) == kind(*b)) {
        match kind(run[0]) {
            Kind::Letter => words.push(run.iter().take(MAX_WORD_CHARS).collect()),
            // Overlapping pairs, so that a word is found wherever it starts.
            Kind::Unspaced => {
                words.extend((0..run.len()).map(|start| run[start..].iter().take(2).collect()))
            }
            Kind::Emoji => words.extend(run.iter().map(char::to_string)),
            Kind::Gap => {}
        }
    }
    words
}

/// The byte ranges of `text` at which a word begins with one of `terms`, in order. They may overlap.
pub(super) fn hits<'a>(
    text: &'a str,
    terms: &'a [String],
) -> impl Iterator<Item = Range<usize>> + 'a {
    // The last character of an unspaced word is a term of its own, but alone it is no hit.
    let is_tail = |term: &String| {
        term.starts_with(|c| kind(c) == Kind::Unspaced)
            && terms
                .iter()
                .any(|pair| pair != term && pair.ends_with(term))
    };
    let (terms, mut previous) = (
        Vec::from_iter(terms.iter().filter(|term| !is_tail(term))),
        Kind::Gap,
    );
    text.char_indices().filter_map(move |(start, c)| {
        let rest = &text[start..];
        let after = |chars: usize| {
            rest.char_indices()
                .nth(chars)
                .map_or(rest.len(), |(end, _)| end)
        };
        let end = match (kind(c), std::mem::replace(&mut previous, kind(c))) {
            (Kind::Gap, _) | (Kind::Letter, Kind::Letter) => return None,
            (Kind::Letter, _) => rest.find(|c| kind(c) != Kind::Letter).unwrap_or(rest.len()),
            (Kind::Unspaced | Kind::Emoji, _) => after(2),
        };
        let word = words(&rest[..end]).into_iter().next()?;
        let matched = terms
            .iter()
            .filter(|term| word.starts_with(**term))
            .map(|term| term.chars().count())
            .max()?;
        Some(
            start
                ..start
                    + if kind(c) == Kind::Letter {
                        end
                    } else {
                        after(matched)
                    },
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hits_point_into_the_text_as_it_was_written() {
        let (text, terms) = ("Die STRAßE, unstrassig; 在東京都", words("strass 東京"));
        assert_eq!(
            hits(text, &terms).map(|hit| &text[hit]).collect::<Vec<_>>(),
            ["STRAßE", "東京"]
        );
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
