//! Turns identifiers, entity paths and URLs into links. Nothing is looked up, so a link reveals nothing.

use std::sync::LazyLock;

use pulldown_cmark::{CowStr, Event, LinkType, Tag, TagEnd};
use regex::Regex;

#[expect(
    clippy::unwrap_used,
    reason = "the pattern is a constant, and the tests use it"
)]
static LINKABLE: LazyLock<Regex> = LazyLock::new(|| {
    // Scripts without spaces go on right after their punctuation. The few marks left out occur within words.
    let stop = r"[\p{P}--[\x00-\x7F–’·・་]]";
    let inner = format!(r#"[^\s<>"(){stop}]"#);
    let bracketed = format!(r"\({inner}*\)");
    let last = r#"[^\s<>"().,;:!?'\][\p{P}--\x00-\x7F]]"#;
    let url = format!("https?://(?:{inner}|{bracketed})*(?:{last}|{bracketed})");

    // An id has a known end, so a particle that is joined to it stays outside the link.
    let uuid = r"(?-u:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b)";
    let task = r"(?-u:issues/[a-z]+-[0-9]+\b)";
    let key = r"(?:-?[\p{L}\p{N}\p{M}])+";
    let record = format!("{task}|(?:issues|agents|approvals|projects)/(?:{uuid}|{key})");
    let path = format!("(?:/(?<company>[a-z]+))?/(?:{record})");

    let identifier = r"(?-u:\b(?<prefix>[a-z]+)-[0-9]+\b)";
    Regex::new(&format!(
        r"(?i){url}|(?:^|[\s({stop}])(?<path>{path})|{identifier}"
    ))
    .unwrap()
});

#[expect(
    clippy::unwrap_used,
    reason = "the pattern is a constant, and the tests use it"
)]
static IDENTIFIER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[A-Za-z0-9]+-[0-9][A-Za-z0-9]*").unwrap());

/// `prefix` is that of the company's tasks.
pub(super) fn linked<'a>(text: &str, prefix: &str) -> Vec<Event<'a>> {
    let mut events = Vec::new();
    let mut end = 0;
    let plain = |text: &str| Event::Text(text.to_owned().into());
    for captures in LINKABLE.captures_iter(text) {
        let Some(found) = captures.name("path").or(captures.get(0)) else {
            continue;
        };
        // A bare identifier has a prefix, and a path may begin with one. Another company's stays text.
        let bare_prefix = captures.name("prefix");
        if let Some(named) = bare_prefix.or(captures.name("company"))
            && !named.as_str().eq_ignore_ascii_case(prefix)
        {
            continue;
        }
        let dest_url = if bare_prefix.is_some() {
            format!("/issues/{}", found.as_str().to_uppercase()).into()
        } else {
            local_target(found.as_str().to_owned().into(), prefix)
        };
        let link = Tag::Link {
            link_type: LinkType::Inline,
            dest_url,
            title: "".into(),
            id: "".into(),
        };
        events.extend([
            plain(&text[end..found.start()]),
            Event::Start(link),
            plain(found.as_str()),
            Event::End(TagEnd::Link),
        ]);
        end = found.end();
    }
    events.push(plain(&text[end..]));
    events
}

/// The words of a text, in links too, that begin as the company's task identifiers do.
pub(crate) fn identifiers<'a>(text: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    let found = IDENTIFIER.find_iter(text).map(|found| found.as_str());
    found.filter(move |found| {
        found
            .split_once('-')
            .is_some_and(|(theirs, _)| theirs.eq_ignore_ascii_case(prefix))
    })
}

/// Paperclip's agents write `agent://<id>` and `/ACM/issues/ACM-7`.
pub(super) fn local_target<'a>(target: CowStr<'a>, prefix: &str) -> CowStr<'a> {
    if let Some((noun @ ("agent" | "project" | "issue" | "approval"), id)) =
        target.split_once("://")
    {
        return format!("/{noun}s/{id}").into();
    }
    match target.split('/').collect::<Vec<_>>()[..] {
        ["", company, section, id] if company == prefix && id != "new" => {
            format!("/{section}/{id}").into()
        }
        _ => target,
    }
}
