//! Turns a line of a diff into Markdown. It is all code, so nothing in it can mention an agent or link a task.

use foldback_model::branches::LineKind;

use super::lines::Line;
use super::unseen::spelled_out;

const LONGEST_LINE: usize = 300;
const FENCE: &str = "```";

pub(super) fn quote(path: &str, line: &Line<'_>) -> String {
    let (sign, which) = match line.kind {
        LineKind::Added => ('+', "line"),
        LineKind::Removed => ('-', "old line"),
        LineKind::Context | LineKind::Remark => (' ', "line"),
    };
    let mut text = spelled_out(line.text.trim_end_matches('\r'));
    if let Some((end, _)) = text.char_indices().nth(LONGEST_LINE) {
        text.replace_range(end.., "…");
    }
    let path = inline_code(&spelled_out(path));
    let fence = "`".repeat(FENCE.len().max(most_backticks(&text) + 1));
    format!(
        "{path}, {which} {}:\n{fence}diff\n{sign}{text}\n{fence}\n",
        line.number()
    )
}

pub(super) fn may_hold_quote(comment: &str) -> bool {
    comment.contains('`')
}

fn inline_code(text: &str) -> String {
    let marks = "`".repeat(most_backticks(text) + 1);
    let margin = if text.contains('`') { " " } else { "" };
    format!("{marks}{margin}{text}{margin}{marks}")
}

/// The most that stand in a row.
fn most_backticks(text: &str) -> usize {
    let runs = text.split(|letter| letter != '`');
    runs.map(str::len).max().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn removed(text: &str) -> Line<'_> {
        Line {
            kind: LineKind::Removed,
            old_number: Some(4),
            new_number: None,
            text,
            changed: 0..0,
        }
    }

    #[test]
    fn neither_a_line_nor_a_path_can_end_its_quotation() {
        let quoted = quote("a`\nb", &removed("``` \r[x](y)"));
        assert_eq!(
            quoted,
            "`` a`<U+000A>b ``, old line 4:\n````diff\n-``` <CR>[x](y)\n````\n"
        );
    }

    #[test]
    fn a_long_line_is_cut() {
        let quoted = quote("a", &removed(&"é".repeat(LONGEST_LINE + 1)));
        assert!(quoted.ends_with(&format!("-{}…\n```\n", "é".repeat(LONGEST_LINE))));
    }
}
