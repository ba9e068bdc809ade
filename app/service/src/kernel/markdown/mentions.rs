//! Recognises the links that mention someone: `[@Name](user://<id>)` and `[@Name](agent://<id>)`.

use std::collections::BTreeSet;

use foldback_model::ApiResult;
use pulldown_cmark::{Event, Tag, TagEnd};

use super::{parsing, plain};
use crate::kernel::cpu;

const PERSON_SCHEME: &str = "user://";
const AGENT_SCHEME: &str = "agent://";
const CHIP_START: &str = r#"<span class="mention">"#;
const CHIP_END: &str = "</span>";

/// Most texts mention nobody, and need not be parsed.
pub(crate) fn may_mention_people(markdown: &str) -> bool {
    markdown.contains(PERSON_SCHEME)
}

/// The ids of the people whom a text mentions. They may not exist. Code holds no links, so it mentions nobody.
pub(crate) fn mentioned_people(markdown: &str) -> BTreeSet<String> {
    let mut ids = BTreeSet::new();
    if !may_mention_people(markdown) {
        return ids;
    }
    let (_, body) = parsing::split_front_matter(markdown);
    for event in parsing::parser(body).into_iter().flatten() {
        // An image from elsewhere is shown as a link.
        if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            && let Some(id) = person_id(&dest_url)
        {
            ids.insert(id.to_owned());
        }
    }
    ids
}

/// The source with `@Name` for each person's mention, for a reader who is shown it unrendered.
pub(crate) async fn with_bare_mentions(markdown: &str) -> ApiResult<String> {
    let markdown = markdown.to_owned();
    if !may_mention_people(&markdown) {
        return Ok(markdown);
    }
    cpu::run(markdown.len(), move || bare_mentions(&markdown)).await
}

fn bare_mentions(markdown: &str) -> String {
    let (_, body) = parsing::split_front_matter(markdown);
    let Some(parser) = parsing::parser(body) else {
        return markdown.to_owned();
    };
    let mut kept = markdown[..markdown.len() - body.len()].to_owned();
    let mut start = 0;
    for (event, range) in parser.into_offset_iter() {
        if let Event::Start(Tag::Link { dest_url, .. }) = event
            && person_id(&dest_url).is_some()
            && let Some(before) = body.get(start..range.start)
        {
            kept.push_str(before);
            start = range.end;
            kept.push_str(plain(&body[range]).trim());
        }
    }
    kept + &body[start..]
}

fn person_id(target: &str) -> Option<&str> {
    let rest = target.strip_prefix(PERSON_SCHEME)?;
    let id = rest.split(['?', '#']).next()?.trim_matches('/');
    (!id.is_empty()).then_some(id)
}

/// How a link is drawn.
#[derive(Clone, Copy, Default)]
pub(super) enum Shape {
    #[default]
    Link,
    /// An agent's mention, which leads to its page.
    LinkInChip,
    /// A person's mention. People have no page.
    Chip,
}

impl Shape {
    pub fn of(target: &str) -> Self {
        if person_id(target).is_some() {
            Self::Chip
        } else if target.starts_with(AGENT_SCHEME) {
            Self::LinkInChip
        } else {
            Self::Link
        }
    }

    /// What is drawn for the event that starts the link.
    pub fn start(self, link: Event<'_>) -> Vec<Event<'_>> {
        let chip = Event::InlineHtml(CHIP_START.into());
        match self {
            Self::Link => vec![link],
            Self::LinkInChip => vec![chip, link],
            Self::Chip => vec![chip],
        }
    }

    pub fn end<'a>(self) -> Vec<Event<'a>> {
        let link = Event::End(TagEnd::Link);
        let chip = Event::InlineHtml(CHIP_END.into());
        match self {
            Self::Link => vec![link],
            Self::LinkInChip => vec![link, chip],
            Self::Chip => vec![chip],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::html::to_html;
    use super::{bare_mentions, mentioned_people, plain};

    #[test]
    fn a_bare_mention_leaves_the_rest_as_it_was_written() {
        let text = r"**Ask** [@A\_B](user://7), é [x](/y) `[@C](user://8)`";
        assert_eq!(
            bare_mentions(text),
            "**Ask** @A_B, é [x](/y) `[@C](user://8)`"
        );
    }

    #[test]
    fn only_a_link_outside_code_mentions_a_person() {
        let text = "[@A](user://a) [@A](user://a) **[@B](user://B_2/?x=1)** [@C][c] user://bare [@Nobody](user://)\n\
                    `[@D](user://d)` \\[@E](user://e)\n\n```\n[@F](user://f)\n```\n\n[c]: user://c";
        assert_eq!(Vec::from_iter(mentioned_people(text)), ["B_2", "a", "c"]);
    }

    #[test]
    fn a_mention_is_a_chip_and_its_name_stays_text() {
        assert_eq!(
            to_html("[@Ana <b> ACM-1](user://7), ok", "ACM"),
            "<p><span class=\"mention\">@Ana &lt;b&gt; ACM-1</span>, ok</p>\n"
        );
        let agent = to_html("[@Scout](agent://42)", "ACM");
        assert!(agent.starts_with(r#"<p><span class="mention"><a href="/agents/42""#));
        assert!(agent.ends_with("@Scout</a></span></p>\n"));
        assert!(!to_html(r#"<span class="mention">x</span>"#, "ACM").contains("<span"));
        assert_eq!(plain("Ask [@Ana](user://7).").trim(), "Ask @Ana.");
    }
}
