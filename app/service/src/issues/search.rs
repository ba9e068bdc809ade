//! The words by which a task is found. They are cut here, so that no database locale decides the result.

use std::collections::BTreeSet;

use foldback_model::{ApiResult, IssueQuery, IssueRef};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use uuid::Uuid;

use crate::Caller;
use crate::access::Change;

const MAX_WORD_CHARS: usize = 64;
/// A `tsvector` holds less than a megabyte.
const MAX_INDEXED_BYTES: usize = 900_000;
const FEW_MATCHES: i64 = 2000;

/// What a list's `q` matches, hidden tasks included. It only narrows a query on the predicate's relation.
pub(super) struct Matches {
    pub words: String,
    /// The tasks, unless they are so many that walking the list in order finds a page sooner.
    pub few: Option<Vec<Uuid>>,
    pub reference: Option<IssueRef>,
}

/// Asks the index first, because the planner cannot tell a rare prefix from a common one.
pub(super) async fn matches(caller: &Caller, input: &IssueQuery) -> ApiResult<Option<Matches>> {
    let Some(text) = input.q.as_ref().and_then(|q| q.content()) else { return Ok(None) };
    let words = prefix_query(text);
    let ids = sqlx::query_scalar!(
        "WITH found AS MATERIALIZED (SELECT issue_id, company_id FROM search_entries WHERE words @@ $2::text::tsquery)
         SELECT issue_id FROM found WHERE company_id = $1 LIMIT $3",
        input.company_id,
        words,
        FEW_MATCHES + 1,
    )
    .fetch_all(caller.pool())
    .await?;
    Ok(Some(Matches { words, few: (ids.len() as i64 <= FEW_MATCHES).then_some(ids), reference: text.parse().ok() }))
}

pub(super) async fn index(change: &mut Change, issue_id: Uuid, source_id: Uuid, texts: &[&str]) -> ApiResult<()> {
    let (mut seen, mut bytes) = (BTreeSet::new(), 0);
    for word in texts.iter().flat_map(|text| words(text)) {
        let size = word.len();
        if bytes < MAX_INDEXED_BYTES && seen.insert(word) {
            bytes += size;
        }
    }
    sqlx::query!(
        "INSERT INTO search_entries (source_id, company_id, issue_id, words) VALUES ($1, $2, $3, array_to_tsvector($4))
         ON CONFLICT (source_id) DO UPDATE SET words = excluded.words",
        source_id,
        change.member.company_id(),
        issue_id,
        &Vec::from_iter(seen),
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

/// A `tsquery` for text in which each of these words starts a word. Words hold no quotes or backslashes.
fn prefix_query(text: &str) -> String {
    let terms: BTreeSet<_> = words(text).iter().map(|word| format!("'{word}':*")).collect();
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
        0x0E00..=0x0EFF | 0x1000..=0x109F | 0x1780..=0x17FF | 0x3005..=0x9FFF | 0xAC00..=0xD7AF | 0x20000.. => {
            Kind::Unspaced
        }
        _ => Kind::Letter,
    }
}

fn words(text: &str) -> Vec<String> {
    let is_accent = |c: &char| matches!(c, '\u{300}'..='\u{36F}' | '\u{FE0F}');
    let folded: String = text.nfkd().filter(|c| !is_accent(c)).nfc().flat_map(char::to_lowercase).collect();
    let chars: Vec<char> = folded.replace('ς', "σ").replace('ß', "ss").chars().collect();
    let mut words = Vec::new();
    for run in chars.chunk_by(|a, b| kind(*a) == kind(*b)) {
        match kind(run[0]) {
            Kind::Letter => words.push(run.iter().take(MAX_WORD_CHARS).collect()),
            // Overlapping pairs, so that a word is found wherever it starts.
            Kind::Unspaced => words.extend((0..run.len()).map(|start| run[start..].iter().take(2).collect())),
            Kind::Emoji => words.extend(run.iter().map(char::to_string)),
            Kind::Gap => {}
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_width_are_folded() {
        assert_eq!(words("ÉCOLE, Straße! ＡＢＣ ΟΔΟΣ οδός"), ["ecole", "strasse", "abc", "οδοσ", "οδοσ"]);
    }

    #[test]
    fn unspaced_scripts_become_pairs() {
        assert_eq!(words("東京都v2🚀"), ["東京", "京都", "都", "v2", "🚀"]);
    }

    #[test]
    fn query_syntax_stays_text() {
        assert_eq!(prefix_query(r"it's \ !a | b:*"), "'a':* & 'b':* & 'it':* & 's':*");
    }
}
