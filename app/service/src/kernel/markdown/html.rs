//! Markdown to HTML that is safe to put in a page, and at most a few times as long.

use std::fmt;
use std::sync::LazyLock;

use foldback_model::ApiResult;
use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd, TextMergeStream, html};

use super::mentions::Shape;
use super::{embeds, links, parsing};
use crate::kernel::cpu;

/// Deeper markup is flattened, because an HTML parser's time grows with the square of the nesting.
pub(super) const MAX_NESTING: usize = 40;
/// A list of nothing but task identifiers grows eightfold.
const MAX_GROWTH: usize = 10;
const SPARE_BYTES: usize = 4 << 10;
const MAX_RESCANS: usize = 5000;

/// It also lets a checklist's boxes through. No other `<input>` reaches it, because HTML in a text stays text.
static SANITISER: LazyLock<ammonia::Builder<'static>> = LazyLock::new(|| {
    let mut sanitiser = ammonia::Builder::default();
    sanitiser.add_tags(["input"]);
    sanitiser.add_tag_attributes("input", ["checked", "disabled", "title"]);
    sanitiser.add_tag_attribute_values("input", "type", ["checkbox"]);
    // Pages wrap the lines of a quoted diff.
    sanitiser.add_tag_attribute_values("code", "class", ["language-diff"]);
    sanitiser.add_tag_attribute_values("span", "class", ["mention"]);
    sanitiser
});

pub(super) fn size_limit(markdown: &str) -> usize {
    markdown.len() * MAX_GROWTH + SPARE_BYTES
}

/// `prefix` is that of the company's tasks, whose identifiers become links.
pub(crate) async fn render(markdown: &str, prefix: &str) -> ApiResult<String> {
    let mut rendered = render_all(&[markdown], prefix).await?;
    Ok(rendered.pop().unwrap_or_default())
}

/// Renders a page of texts in one turn.
pub(crate) async fn render_all(texts: &[&str], prefix: &str) -> ApiResult<Vec<String>> {
    let prefix = prefix.to_owned();
    cpu::on_texts(texts, move |texts| {
        let rendered = texts.iter().map(|text| to_html(text, &prefix));
        rendered.collect()
    })
    .await
}

pub(super) fn to_html(markdown: &str, prefix: &str) -> String {
    let (front_matter, body) = parsing::split_front_matter(markdown);
    let body = formatted(body, prefix).unwrap_or_else(|| as_written(body));
    if front_matter.is_empty() {
        return body;
    }
    as_written(front_matter) + &body
}

fn as_written(text: &str) -> String {
    let events = [
        Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        Event::Text(text.into()),
        Event::End(TagEnd::CodeBlock),
    ];
    let mut escaped = String::new();
    html::push_html(&mut escaped, events.into_iter());
    escaped
}

/// `None` if it would be too long, or take too long.
fn formatted(markdown: &str, prefix: &str) -> Option<String> {
    let mut images = Vec::new();
    let events = flatten(parsing::parser(markdown)?).map(|event| defuse(event, &mut images));
    let events = add_links(TextMergeStream::new(events), prefix);

    let limit = size_limit(markdown);
    let mut unchecked = Limited {
        text: String::new(),
        limit,
    };
    html::write_html_fmt(&mut unchecked, events).ok()?;
    if unchecked.text.split('<').any(is_slow_to_clean) {
        return None;
    }

    // The Content-Security-Policy forbids inline styles. Text cannot match, because its `<` is escaped.
    let aligned = unchecked
        .text
        .replace("<th style=\"text-align: ", "<th align=\"")
        .replace("<td style=\"text-align: ", "<td align=\"");
    let clean = SANITISER.clean(&aligned).to_string();
    // A file opens in a tab of its own. Without a target, the UI's router would take its path for that of a page.
    let clean = clean.replace("<a href=\"/api/", "<a target=\"_blank\" href=\"/api/");
    (clean.len() <= limit).then_some(clean)
}

/// The sanitiser scans the rest of a text again after each `&`, and after each character whose first byte is that of
/// a no-break space.
fn is_slow_to_clean(text: &str) -> bool {
    let lookalikes = text.bytes().filter(|byte| *byte == 0xC2).count();
    text.matches("&amp;").count() + lookalikes > MAX_RESCANS
}

/// Fails the write that would pass the limit, which stops the rendering there.
struct Limited {
    text: String,
    limit: usize,
}

impl fmt::Write for Limited {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        if self.text.len() + more.len() > self.limit {
            return Err(fmt::Error);
        }
        self.text.push_str(more);
        Ok(())
    }
}

fn flatten<'a>(events: impl Iterator<Item = Event<'a>>) -> impl Iterator<Item = Event<'a>> {
    let mut depth = 0;
    events.filter(move |event| match event {
        Event::Start(_) => {
            depth += 1;
            depth <= MAX_NESTING
        }
        Event::End(_) => {
            depth -= 1;
            depth < MAX_NESTING
        }
        _ => true,
    })
}

fn add_links<'a>(
    events: impl Iterator<Item = Event<'a>>,
    prefix: &str,
) -> impl Iterator<Item = Event<'a>> {
    // How many links and code blocks are open.
    let mut verbatim = 0;
    let mut open_link = Shape::default();
    events.flat_map(move |mut event| {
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
                open_link = Shape::of(dest_url);
                *dest_url = links::local_target(dest_url.clone(), prefix);
                verbatim += 1;
                return open_link.start(event);
            }
            Event::End(TagEnd::Link) => {
                verbatim -= 1;
                return open_link.end();
            }
            Event::Start(Tag::CodeBlock(_)) => verbatim += 1,
            Event::End(TagEnd::CodeBlock) => verbatim -= 1,
            _ => {}
        }
        vec![event]
    })
}

/// A page that lets its reader tick the box enables it.
fn checkbox(is_ticked: bool) -> &'static str {
    if is_ticked {
        r#"<input type="checkbox" title="Done" disabled checked> "#
    } else {
        r#"<input type="checkbox" title="Done" disabled> "#
    }
}

/// HTML stays text. An image from elsewhere becomes a link, because fetching it would tell its host who is reading the
/// task. `images` says of each open image whether it is one of ours.
fn defuse<'a>(event: Event<'a>, images: &mut Vec<bool>) -> Event<'a> {
    match event {
        Event::Start(Tag::Image { ref dest_url, .. }) if embeds::is_file_path(dest_url) => {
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
        Event::TaskListMarker(done) => Event::InlineHtml(checkbox(done).into()),
        other => other,
    }
}
