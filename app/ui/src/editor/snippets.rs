//! The pieces of Markdown that the editor writes for its user.

use foldback_model::Subject;

const TEMPLATE: &str = "## Summary\n\n\n## Actions\n- \n\n## Next\n- ";
const TEMPLATE_CURSOR: usize = "## Summary\n".len();

/// The text with the template after it, and where in that the summary goes.
pub fn with_template(text: &str) -> (String, usize) {
    let mut start = text.trim_end().to_owned();
    if !start.is_empty() {
        start.push_str("\n\n");
    }
    let cursor = start.len() + TEMPLATE_CURSOR;
    (start + TEMPLATE, cursor)
}

/// The link is what tells a person, and wakes an agent.
pub fn mention(subject: &Subject, name: &str) -> String {
    let name = escaped(name);
    format!("[@{name}]({}://{})", subject.subject_type(), subject.id())
}

/// Shows an image, and links to any other file.
pub fn file_link(name: &str, content_type: &str, path: &str) -> String {
    // The server lets no browser show an SVG, which can hold script.
    let is_shown = matches!(
        content_type,
        "image/png" | "image/jpeg" | "image/gif" | "image/webp" | "image/avif"
    );
    let sign = if is_shown { "!" } else { "" };
    format!("{sign}[{}]({path})", escaped(name))
}

/// Holds a file's place in `text` until it is uploaded. It differs from every other placeholder there.
pub fn placeholder(name: &str, text: &str) -> String {
    let name = escaped(name);
    let mut placeholder = format!("[Uploading {name}…]");
    let mut number = 1;
    while text.contains(&placeholder) {
        number += 1;
        placeholder = format!("[Uploading {name} ({number})…]");
    }
    placeholder
}

fn escaped(name: &str) -> String {
    let mut plain = String::new();
    for c in name.chars() {
        if "\\[]<>*_`~|".contains(c) {
            plain.push('\\');
        }
        plain.push(c);
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_template_follows_the_text() {
        let (text, cursor) = with_template("Done. \n");
        assert_eq!(&text[..cursor], "Done.\n\n## Summary\n");
        assert_eq!(with_template("").0, TEMPLATE);
    }

    #[test]
    fn only_an_image_is_shown_and_a_name_stays_text() {
        assert_eq!(file_link("a.png", "image/png", "/x"), "![a.png](/x)");
        assert_eq!(file_link("a.svg", "image/svg+xml", "/x"), "[a.svg](/x)");
        let link = file_link("](b) *c*.pdf", "application/pdf", "/x");
        assert_eq!(link, r"[\](b) \*c\*.pdf](/x)");
    }

    #[test]
    fn two_files_of_one_name_have_their_own_places() {
        let first = placeholder("a.png", "");
        assert_ne!(placeholder("a.png", &first), first);
    }
}
