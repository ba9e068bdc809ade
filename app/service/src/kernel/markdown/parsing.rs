//! Starts the parser, in a way that keeps its work in proportion to the text.
//!
//! The parser builds every block before it yields an event, so what would make that costly is looked for beforehand.
//! It limits by itself how often a link's definition is copied.

use pulldown_cmark::{Options, Parser};

/// Lets a small table have short rows.
const SPARE_CELLS: usize = 1000;
const MAX_NESTING_STEPS_PER_BYTE: usize = 100;

/// A text's front matter, which may be empty, and the rest.
pub(super) fn split_front_matter(markdown: &str) -> (&str, &str) {
    front_matter(markdown).unwrap_or(("", markdown))
}

/// Only at the very start and around settings, because elsewhere such dashes are rules or underline a heading.
fn front_matter(markdown: &str) -> Option<(&str, &str)> {
    let (opening, inside) = markdown.split_once('\n')?;
    if opening.trim_start_matches('\u{FEFF}').trim_end() != "---" {
        return None;
    }
    let mut end = 0;
    let mut has_setting = false;
    for line in inside.split_inclusive('\n') {
        let text = line.trim_end();
        if matches!(text, "---" | "...") {
            return has_setting.then(|| (&inside[..end], &inside[end + line.len()..]));
        }
        let continues_a_setting = has_setting && text.starts_with([' ', '\t', '-', ']', '}']);
        if !text.is_empty() && !text.starts_with('#') && !continues_a_setting {
            if !is_setting(text) {
                return None;
            }
            has_setting = true;
        }
        end += line.len();
    }
    None
}

/// A `key: value` line, whose key has no markup in it.
fn is_setting(line: &str) -> bool {
    let key = line
        .split_once(": ")
        .map(|(key, _)| key)
        .or(line.strip_suffix(':'));
    key.is_some_and(|key| !key.contains(['*', '[', '`']))
}

/// `None` if the text is to be taken as plain text.
pub(super) fn parser(markdown: &str) -> Option<Parser<'_>> {
    if most_nesting_steps(markdown) > markdown.len() * MAX_NESTING_STEPS_PER_BYTE {
        return None;
    }
    let mut options = Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    if most_cells(markdown) <= markdown.len() + SPARE_CELLS {
        options |= Options::ENABLE_TABLES;
    }
    Some(Parser::new_ext(markdown, options))
}

/// Each row is padded to its table's width, so a wide header over short rows makes far more cells than were written.
fn most_cells(markdown: &str) -> usize {
    let mut cells = 0;
    let mut columns = 0;
    for line in markdown.lines() {
        if line.trim_matches([' ', '\t']).is_empty() {
            columns = 0;
        }
        // A carriage return alone ends a row too.
        for row in line.split('\r') {
            let may_underline_a_header = row
                .chars()
                .all(|c| c.is_whitespace() || matches!(c, '|' | '-' | ':' | '>'));
            if may_underline_a_header {
                columns = columns.max(row.split('|').count());
            }
            cells += columns;
        }
    }
    cells
}

/// Even a blank line is checked against every list and quote that is open. Each takes a space or a `>` to open.
fn most_nesting_steps(markdown: &str) -> usize {
    let opens_a_block = |c: &char| c.is_whitespace() || c.is_ascii_digit() || ">-+*.)".contains(*c);
    let mut lines = 0;
    let mut deepest = 0;
    for line in markdown.split(['\n', '\r']) {
        let margin = line.chars().take_while(opens_a_block);
        let depth = margin.filter(|c| c.is_whitespace() || *c == '>').count();
        deepest = deepest.max(depth);
        lines += 1;
    }
    lines * deepest
}
