//! Whether a place in a Markdown text is inside code, where nothing may be completed.

/// Whether what is typed after `text` lands in a fenced block or in inline code. Code that is not closed yet counts,
/// because its author is still writing it.
pub fn ends_in_code(text: &str) -> bool {
    let mut open_fence: Option<Fence> = None;
    // How many backticks opened the inline code, if any is open.
    let mut open_span = None;
    for line in text.split('\n') {
        if let Some(fence) = &open_fence {
            if fence.is_closed_by(line) {
                open_fence = None;
            }
        } else if let Some(fence) = Fence::opened_by(line) {
            open_fence = Some(fence);
            open_span = None;
        } else if line.trim().is_empty() {
            open_span = None;
        } else {
            open_span = span_after(line, open_span);
        }
    }
    open_fence.is_some() || open_span.is_some()
}

struct Fence {
    sign: char,
    length: usize,
}

impl Fence {
    fn opened_by(line: &str) -> Option<Self> {
        // A fence may stand in a quotation or in the item of a list.
        let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>-*+.)".contains(c));
        let sign = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let language = line.trim_start_matches(sign);
        let length = line.len() - language.len();
        let is_inline_code = sign == '`' && language.contains('`');
        (length >= 3 && !is_inline_code).then_some(Self { sign, length })
    }

    fn is_closed_by(&self, line: &str) -> bool {
        let signs = line.trim_start_matches([' ', '\t', '>']).trim_end();
        signs.len() >= self.length && signs.chars().all(|c| c == self.sign)
    }
}

/// Inline code ends at a run of as many backticks as opened it.
fn span_after(line: &str, mut open_span: Option<usize>) -> Option<usize> {
    let mut chars = line.chars().peekable();
    while let Some(c) = chars.next() {
        if c == '\\' && open_span.is_none() {
            chars.next();
        } else if c == '`' {
            let mut length = 1;
            while chars.next_if_eq(&'`').is_some() {
                length += 1;
            }
            if open_span.is_none() {
                open_span = Some(length);
            } else if open_span == Some(length) {
                open_span = None;
            }
        }
    }
    open_span
}

#[cfg(test)]
mod tests {
    use super::ends_in_code;

    #[test]
    fn an_open_fence_or_span_is_code() {
        for text in [
            "```\n#a",
            "Try:\n\n```css\na {}\n\n#a",
            "~~~\n```\n#a",
            "````\n```\n#a",
            "```\n``` not the end\n#a",
            "> ```\n> #a",
            "1. ```\n   #a",
            "Set `#a",
            "``a ` #a",
            "`one` and `two\n#a",
        ] {
            assert!(ends_in_code(text), "{text:?}");
        }
    }

    #[test]
    fn what_follows_code_is_not_code() {
        for text in [
            "#a",
            "```\nx\n```\n#a",
            "~~~\nx\n~~~~ \n#a",
            "> ```\n> x\n> ```\n#a",
            "`x` #a",
            "`x\\` #a",
            "```x``` #a",
            "A \\` sign #a",
            "A stray ` sign\n\n#a",
            "~~struck~~ #a",
        ] {
            assert!(!ends_in_code(text), "{text:?}");
        }
    }
}
