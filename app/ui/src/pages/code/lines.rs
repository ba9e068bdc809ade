//! Numbers the lines of a file's diff, and finds the part of a line that changed.

use std::ops::Range;

use foldback_model::branches::{ChangedFile, Hunk, LineKind};

pub(super) enum Row<'a> {
    /// The start of a hunk.
    Heading(&'a str),
    Line(Line<'a>),
    NoLineBreak,
}

pub(super) struct Line<'a> {
    pub kind: LineKind,
    pub old_number: Option<u32>,
    pub new_number: Option<u32>,
    pub text: &'a str,
    /// The bytes in which it differs from its other version. Empty if it has none.
    pub changed: Range<usize>,
}

impl Line<'_> {
    /// In the branch, unless the branch has removed it.
    pub fn number(&self) -> u32 {
        self.new_number.or(self.old_number).unwrap_or_default()
    }
}

pub(super) fn rows_of(file: &ChangedFile) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    for hunk in &file.hunks {
        rows.push(Row::Heading(&hunk.header));
        rows.extend(rows_of_hunk(hunk));
    }
    rows
}

fn rows_of_hunk(hunk: &Hunk) -> Vec<Row<'_>> {
    let mut old_numbers = hunk.old_start..;
    let mut new_numbers = hunk.new_start..;
    let mut rows = Vec::new();
    for (line, changed) in hunk.lines.iter().zip(changed_parts(hunk)) {
        let (old_number, new_number) = match line.kind {
            LineKind::Context => (old_numbers.next(), new_numbers.next()),
            LineKind::Added => (None, new_numbers.next()),
            LineKind::Removed => (old_numbers.next(), None),
            LineKind::Remark => {
                rows.push(Row::NoLineBreak);
                continue;
            }
        };
        rows.push(Row::Line(Line {
            kind: line.kind,
            old_number,
            new_number,
            text: &line.text,
            changed,
        }));
    }
    rows
}

/// One for each line. Where as many lines are added as were just removed, each is taken for the other's new version.
fn changed_parts(hunk: &Hunk) -> Vec<Range<usize>> {
    let mut parts = vec![0..0; hunk.lines.len()];
    let runs = Vec::from_iter(hunk.lines.chunk_by(|one, next| one.kind == next.kind));
    let mut start = 0;
    for (removed, added) in runs.iter().zip(runs.iter().skip(1)) {
        let is_replacement =
            removed[0].kind == LineKind::Removed && added[0].kind == LineKind::Added;
        if is_replacement && removed.len() == added.len() {
            for (place, (old, new)) in (start..).zip(removed.iter().zip(*added)) {
                (parts[place], parts[place + removed.len()]) = differing(&old.text, &new.text);
            }
        }
        start += removed.len();
    }
    parts
}

/// What is left of each between the words that both start and end with. Nothing, if they share only spaces.
fn differing(old: &str, new: &str) -> (Range<usize>, Range<usize>) {
    let start = shared_length(words(old).into_iter(), words(new).into_iter());
    let old_rest = words(&old[start..]).into_iter().rev();
    let new_rest = words(&new[start..]).into_iter().rev();
    let end = shared_length(old_rest, new_rest);
    if old[..start].trim().is_empty() && old[old.len() - end..].trim().is_empty() {
        return (0..0, 0..0);
    }
    (start..old.len() - end, start..new.len() - end)
}

fn shared_length<'a>(
    one: impl Iterator<Item = &'a str>,
    other: impl Iterator<Item = &'a str>,
) -> usize {
    let shared = one.zip(other).take_while(|(one, other)| one == other);
    shared.map(|(word, _)| word.len()).sum()
}

/// Each run of letters and digits, and each other character.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut start = 0;
    for (place, other) in text.match_indices(|letter: char| !letter.is_alphanumeric()) {
        words.extend([&text[start..place], other]);
        start = place + other.len();
    }
    words.push(&text[start..]);
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use foldback_model::branches::DiffLine;

    use super::*;

    #[test]
    fn each_side_counts_its_own_lines() {
        use LineKind::*;
        let lines = [
            (Context, "a"),
            (Removed, "let x = 1;"),
            (Added, "let x = 20;"),
            (Context, "b"),
            (Added, "c"),
            (Remark, ""),
        ];
        let hunk = Hunk {
            header: String::new(),
            old_start: 7,
            new_start: 10,
            lines: lines
                .map(|(kind, text)| DiffLine {
                    kind,
                    text: text.into(),
                })
                .into(),
        };
        let shown = rows_of_hunk(&hunk).into_iter().map(|row| match row {
            Row::Line(line) => Some((line.old_number, line.new_number, &line.text[line.changed])),
            Row::Heading(_) | Row::NoLineBreak => None,
        });
        let expected = [
            Some((Some(7), Some(10), "")),
            Some((Some(8), None, "1")),
            Some((None, Some(11), "20")),
            Some((Some(9), Some(12), "")),
            Some((None, Some(13), "")),
            None,
        ];
        assert_eq!(Vec::from_iter(shown), expected);
    }

    #[test]
    fn whole_words_are_marked_and_only_in_lines_that_are_alike() {
        let cases = [
            ("größe = alt;", "größe = älter;", "alt", "älter"),
            ("f(a)", "f(a, a)", "", ", a"),
            ("a a", "a a a", "", " a"),
            ("  one", "  another thing", "", ""),
            ("", "x", "", ""),
        ];
        for (old, new, removed, added) in cases {
            let (in_old, in_new) = differing(old, new);
            assert_eq!((&old[in_old], &new[in_new]), (removed, added));
        }
    }
}
