//! The boxes of a text's checklists, counted in the order in which they are rendered.

use pulldown_cmark::Event;

use super::parsing;

/// The text with one box ticked or cleared, and nothing else changed. None if it has no such box.
pub(crate) fn with_tick(markdown: &str, index: usize, is_ticked: bool) -> Option<String> {
    let (_, body) = parsing::split_front_matter(markdown);
    let events = parsing::parser(body)?.into_offset_iter();
    let mut boxes = events.filter(|(event, _)| matches!(event, Event::TaskListMarker(_)));
    let (marker, range) = boxes.nth(index)?;
    if marker == Event::TaskListMarker(is_ticked) {
        return Some(markdown.to_owned());
    }

    let body_start = markdown.len() - body.len();
    let mark = body_start + range.start + body.get(range)?.find('[')? + 1;
    let before = markdown.get(..mark)?;
    let after = markdown.get(mark + 1..)?;
    let sign = if is_ticked { 'x' } else { ' ' };
    Some(format!("{before}{sign}{after}"))
}

#[cfg(test)]
mod tests {
    use super::super::html::to_html;
    use super::with_tick;

    const TEXT: &str = "---\nkey: value\n---\n```\n- [ ] code\n```\n\n- [ ] é one\n  1. [X] two\n\n> -  [ ] three\n\n[ ] prose";

    #[test]
    fn boxes_are_counted_as_they_are_rendered() {
        assert_eq!(to_html(TEXT, "ACM").matches("<input").count(), 3);
        let edits = [
            (0, true, "[ ] é", "[x] é"),
            (1, false, "[X] two", "[ ] two"),
            (1, true, "[X] two", "[X] two"),
            (2, true, "[ ] three", "[x] three"),
        ];
        for (index, is_ticked, old, new) in edits {
            let expected = TEXT.replace(old, new);
            assert_eq!(with_tick(TEXT, index, is_ticked), Some(expected));
        }
        assert_eq!(with_tick(TEXT, 3, true), None);
    }
}
