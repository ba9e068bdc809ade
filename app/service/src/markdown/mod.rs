//! Markdown to HTML that is safe to put in a page.

mod links;

use foldback_model::{ApiResult, RenderMarkdown, Rendered};
pub(crate) use links::identifiers;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeStream, html};

use crate::access::Need;
use crate::{Caller, companies, files};

/// Deeper markup is flattened, because an HTML parser's time grows with the square of the nesting.
const MAX_NESTING: usize = 40;
const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS);

pub async fn render_markdown(caller: &Caller, input: RenderMarkdown) -> ApiResult<Rendered> {
    let company = companies::load(
        caller.pool(),
        caller.member(input.company_id, Need::Reader)?.company_id(),
    )
    .await?;
    Ok(Rendered {
        html: render(&input.text, &company.issue_prefix),
    })
}

/// `prefix` is that of the company's tasks, whose identifiers become links.
pub(crate) fn render(markdown: &str, prefix: &str) -> String {
    let mut depth = 0;
    let events = Parser::new_ext(markdown, OPTIONS).filter(|event| match event {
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
    let (mut verbatim, mut images) = (0, Vec::new());
    let events = TextMergeStream::new(events.map(|event| defuse(event, &mut images))).flat_map(
        |mut event| {
            match &mut event {
                Event::Text(text) if verbatim == 0 => return links::linked(text, prefix),
                // An image within a link: links do not nest.
                Event::Start(Tag::Link { .. }) if verbatim > 0 => {
                    verbatim += 1;
                    return Vec::new();
                }
                Event::End(TagEnd::Link) if verbatim > 1 => {
                    verbatim -= 1;
                    return Vec::new();
                }
                Event::Start(Tag::Link { dest_url, .. }) => {
                    *dest_url = links::local_target(dest_url.clone(), prefix);
                    verbatim += 1;
                }
                Event::Start(Tag::CodeBlock(_)) => verbatim += 1,
                Event::End(TagEnd::Link | TagEnd::CodeBlock) => verbatim -= 1,
                _ => {}
            }
            vec![event]
        },
    );
    let mut unchecked = String::new();
    html::push_html(&mut unchecked, events);
    ammonia::clean(&unchecked)
}

/// The words that a reader sees.
pub(crate) fn plain(markdown: &str) -> String {
    let pieces = Parser::new_ext(markdown, OPTIONS).map(|event| match event {
        Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => text,
        Event::Start(_)
        | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link) => {
            "".into()
        }
        _ => " ".into(),
    });
    pieces.fold(String::new(), |text, piece| text + &piece)
}

/// HTML stays text. An image from elsewhere becomes a link, because fetching it would tell its host who reads the task.
/// `images` says of each open image whether it is one of ours.
fn defuse<'a>(event: Event<'a>, images: &mut Vec<bool>) -> Event<'a> {
    match event {
        Event::Start(Tag::Image { ref dest_url, .. })
            if files::named_by(dest_url).is_some_and(|(_, rest)| rest.is_empty()) =>
        {
            images.push(true);
            event
        }
        Event::End(TagEnd::Image) if images.pop() == Some(true) => event,
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        Event::Start(Tag::Image {
            link_type,
            dest_url,
            title,
            id,
        }) => {
            images.push(false);
            Event::Start(Tag::Link {
                link_type,
                dest_url,
                title,
                id,
            })
        }
        Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
        Event::SoftBreak => Event::HardBreak,
        Event::TaskListMarker(done) => Event::Text(if done { "☑ " } else { "☐ " }.into()),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::MAX_NESTING;

    fn render(markdown: &str) -> String {
        super::render(markdown, "ACM")
    }

    fn targets(markdown: &str) -> Vec<String> {
        render(markdown)
            .split("href=\"")
            .skip(1)
            .map(|rest| rest.split('"').next().unwrap().into())
            .collect()
    }

    #[test]
    fn identifiers_paths_and_urls_become_links() {
        let text =
            "See acm-7, (ACM-8) and ACM-9의 /approvals/3f-2a. More: https://example.com/ACM-1?a=1.";
        let expected = [
            "/issues/ACM-7",
            "/issues/ACM-8",
            "/issues/ACM-9",
            "/approvals/3f-2a",
            "https://example.com/ACM-1?a=1",
        ];
        assert_eq!(targets(text), expected);
        assert_eq!(
            targets("[@Scout](agent://42) [ACM-1](/ACM/issues/ACM-2)"),
            ["/agents/42", "/issues/ACM-2"]
        );
    }

    #[test]
    fn a_link_ends_where_people_expect() {
        let text = "(https://a.test/Foo_(bar)) /ACM/agents/7 /agents/한국, [![a](/x)](/y)";
        assert_eq!(
            targets(text),
            [
                "https://a.test/Foo_(bar)",
                "/agents/7",
                "/agents/%ED%95%9C%EA%B5%AD",
                "/y"
            ]
        );
    }

    #[test]
    fn code_and_lookalikes_stay_text() {
        assert_eq!(
            targets(
                "`ACM-7` UTF-8 XACM-7 ACM-7b src/agents/mod ../issues/x 경로/issues/x /XYZ/issues/x\n\n    ACM-8"
            ),
            [""; 0]
        );
    }

    #[test]
    fn html_stays_text() {
        assert_eq!(render("a <b>c</b>"), "<p>a &lt;b&gt;c&lt;/b&gt;</p>\n");
        assert_eq!(
            render("<script>x()</script>"),
            "<p>&lt;script&gt;x()&lt;/script&gt;</p>\n"
        );
    }

    #[test]
    fn links_cannot_run_script_and_images_are_not_fetched() {
        assert!(!render("[x](javascript:alert(1))").contains("href"));
        let image = render("![chart](https://example.com/c.png)");
        assert!(
            image.contains(r#"<a href="https://example.com/c.png""#) && !image.contains("<img"),
            "{image}"
        );
    }

    #[test]
    fn only_an_uploaded_image_is_shown() {
        let path = "/api/assets/00000000-0000-4000-8000-000000000001/content";
        assert_eq!(
            render(&format!("![a]({path})")),
            format!("<p><img src=\"{path}\" alt=\"a\"></p>\n")
        );
        assert!(
            !render(&format!(
                "![a]({path}/../../../issues/ACM-1?breakGlass=true)"
            ))
            .contains("<img")
        );
    }

    #[test]
    fn deep_nesting_is_flattened_and_keeps_its_text() {
        let rendered = render(&format!("{} core", ">".repeat(50_000)));
        assert_eq!(rendered.matches("<blockquote>").count(), MAX_NESTING);
        assert!(rendered.contains("core"));
    }
}
