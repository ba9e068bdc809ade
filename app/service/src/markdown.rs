//! Markdown to HTML that is safe to put in a page.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};

/// Deeper markup is flattened, because an HTML parser's time grows with the square of the nesting.
const MAX_NESTING: usize = 40;

pub fn render(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut depth = 0;
    let events = Parser::new_ext(markdown, options).filter(|event| match event {
        Event::Start(_) => {
            depth += 1;
            depth <= MAX_NESTING
        }
        Event::End(_) => {
            depth -= 1;
            depth < MAX_NESTING
        }
        _ => true,
    });
    let mut unchecked = String::new();
    html::push_html(&mut unchecked, events.map(defuse));
    ammonia::clean(&unchecked)
}

/// HTML stays text. An image becomes a link, because fetching it would tell its host who reads the task.
fn defuse(event: Event<'_>) -> Event<'_> {
    match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
            Event::Start(Tag::Link { link_type, dest_url, title, id })
        }
        Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
        Event::SoftBreak => Event::HardBreak,
        Event::TaskListMarker(done) => Event::Text(if done { "☑ " } else { "☐ " }.into()),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn html_stays_text() {
        assert_eq!(render("a <b>c</b>"), "<p>a &lt;b&gt;c&lt;/b&gt;</p>\n");
        assert_eq!(render("<script>x()</script>"), "<p>&lt;script&gt;x()&lt;/script&gt;</p>\n");
    }

    #[test]
    fn links_cannot_run_script_and_images_are_not_fetched() {
        assert!(!render("[x](javascript:alert(1))").contains("href"));
        let image = render("![chart](https://example.com/c.png)");
        assert!(image.contains(r#"<a href="https://example.com/c.png""#) && !image.contains("<img"), "{image}");
    }

    #[test]
    fn deep_nesting_is_flattened_and_keeps_its_text() {
        let rendered = render(&format!("{} core", ">".repeat(50_000)));
        assert_eq!(rendered.matches("<blockquote>").count(), MAX_NESTING);
        assert!(rendered.contains("core"));
    }
}
