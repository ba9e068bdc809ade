//! Markdown without its markup, or without its code.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::parsing;

/// The words that a reader sees.
pub(crate) fn plain(markdown: &str) -> String {
    let (front_matter, body) = parsing::split_front_matter(markdown);
    let Some(parser) = parsing::parser(body) else {
        return markdown.to_owned();
    };
    let mut words = front_matter.to_owned();
    for event in parser {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                words.push_str(&text);
            }
            Event::Start(_) => {}
            Event::End(
                TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link,
            ) => {}
            _ => words.push(' '),
        }
    }
    words
}

/// The source without what is shown as code, which quotes a mention and does not make one.
pub(crate) fn outside_code(markdown: &str) -> String {
    let (_, body) = parsing::split_front_matter(markdown);
    let Some(parser) = parsing::parser(body) else {
        return body.to_owned();
    };
    let mut kept = String::new();
    let mut start = 0;
    for (event, range) in parser.into_offset_iter() {
        if matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))) {
            kept.push_str(body.get(start..range.start).unwrap_or_default());
            kept.push(' ');
            start = range.end;
        }
    }
    kept + &body[start..]
}
