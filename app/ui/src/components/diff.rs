//! What differs between two configurations or two versions of a file: old and new side by side, with the changes marked.

use foldback_model::agents::{FieldChange, SpanKind, TextSpan};
use foldback_model::runs::FileDiff;
use icondata_lu::{LuArrowRight, LuKeyRound, LuUnfoldVertical};
use leptos::prelude::*;
use serde_json::Value;

use super::Icon;
use super::fields::{field_name, field_order, field_value};
use crate::store::{AppStore, use_store};
use crate::wording::counted;

/// What unchanged text is counted and folded in.
struct Unit {
    one: &'static str,
    many: &'static str,
    ends_at: fn(char) -> bool,
    count: fn(&str) -> usize,
    /// How many stay on each side of a change.
    context: usize,
    /// Fewer are not worth folding away.
    fewest_folded: usize,
}

const WORDS: Unit = Unit {
    one: "unchanged word",
    many: "unchanged words",
    ends_at: char::is_whitespace,
    count: |text| text.split_whitespace().count(),
    context: 16,
    fewest_folded: 20,
};
const LINES: Unit = Unit {
    one: "unchanged line",
    many: "unchanged lines",
    ends_at: |c| c == '\n',
    count: |text| text.lines().count(),
    context: 3,
    fewest_folded: 4,
};

#[component]
pub fn Diff(
    #[prop(into)] changes: Signal<Vec<FieldChange>>,
    /// The names of the two sides, in place of "Before" and "After".
    #[prop(optional, into)]
    sides: MaybeProp<(String, String)>,
) -> impl IntoView {
    let store = use_store();
    move || {
        let mut changes = changes.get();
        if changes.is_empty() {
            return view! { <p class="notice plain">"No difference."</p> }.into_any();
        }
        changes.sort_by_cached_key(|change| field_order(&change.path));
        let (before, after) = sides.get().unwrap_or(("Before".into(), "After".into()));
        let rows = changes
            .into_iter()
            .map(|change| changed_field(store, change));
        view! {
            <div class="diff">
                <div class="diff-head">
                    <span>{before}</span>
                    <Icon glyph=LuArrowRight />
                    <span>{after}</span>
                </div>
                <dl aria-label="Changes">{rows.collect_view()}</dl>
            </div>
        }
        .into_any()
    }
}

pub fn file_diff(file: FileDiff) -> AnyView {
    let lines = if file.is_new {
        let text = side(&file.spans, SpanKind::Added);
        view! { <div class="diff-pair grid-cols-1">{text}</div> }.into_any()
    } else {
        compared_text(file.spans, &LINES)
    };
    view! {
        <figure class="diff">
            <figcaption class="flex items-center gap-2 border-b bg-shade px-3 py-1.5">
                <span class="min-w-0 font-mono text-xs wrap-anywhere">{file.path}</span>
                {file.is_new.then(|| view! { <span class="badge good">"New file"</span> })}
            </figcaption>
            <div tabindex="0" class="file-diff">
                {lines}
            </div>
        </figure>
    }
    .into_any()
}

fn changed_field(store: AppStore, change: FieldChange) -> AnyView {
    let badge = badge(&change);
    let whole = |kind, value: &Value| TextSpan {
        kind,
        text: field_value(store, &change.path, value),
    };
    let values = if change.words.is_empty() {
        let mut spans = Vec::new();
        if !change.from.is_null() {
            spans.push(whole(SpanKind::Removed, &change.from));
        }
        if !change.to.is_null() {
            spans.push(whole(SpanKind::Added, &change.to));
        }
        pair(&spans)
    } else {
        let unit = unit_of(&change.words);
        compared_text(change.words, unit)
    };
    view! {
        <div class="diff-field">
            <dt>{field_name(&change.path)}</dt>
            <dd>{badge} {values}</dd>
        </div>
    }
    .into_any()
}

/// A secret's two sides look alike, so only this says what happened to it.
fn badge(change: &FieldChange) -> Option<AnyView> {
    if !change.secret {
        return None;
    }
    let words = match (&change.from, &change.to) {
        (Value::Null, _) => "Secret added",
        (_, Value::Null) => "Secret removed",
        _ => "Secret changed",
    };
    let badge = view! {
        <span class="badge accent diff-badge">
            <Icon glyph=LuKeyRound />
            {words}
        </span>
    };
    Some(badge.into_any())
}

/// A text of many lines is folded between its lines, so that each is read whole.
fn unit_of(spans: &[TextSpan]) -> &'static Unit {
    let line_ends = spans.iter().flat_map(|span| span.text.matches('\n'));
    if line_ends.count() > LINES.context + LINES.fewest_folded {
        &LINES
    } else {
        &WORDS
    }
}

fn compared_text(spans: Vec<TextSpan>, unit: &Unit) -> AnyView {
    let draw = |passage| match passage {
        Passage::Changed(spans) => pair(&spans),
        Passage::Folded(text) => folded(text, unit),
    };
    passages(spans, unit)
        .into_iter()
        .map(draw)
        .collect_view()
        .into_any()
}

fn pair(spans: &[TextSpan]) -> AnyView {
    view! {
        <div class="diff-pair">{side(spans, SpanKind::Removed)} {side(spans, SpanKind::Added)}</div>
    }
    .into_any()
}

/// The text that was kept, together with what was removed from it or added to it.
fn side(spans: &[TextSpan], marked: SpanKind) -> AnyView {
    let (label, name) = match marked {
        SpanKind::Removed => ("Before: ", "before"),
        SpanKind::Added | SpanKind::Kept => ("After: ", "after"),
    };
    let is_whole_value = spans.iter().all(|span| span.kind != SpanKind::Kept);
    let mut words = Vec::new();
    for span in spans {
        if span.kind == SpanKind::Kept {
            words.push(marked_text(SpanKind::Kept, &span.text));
        } else if span.kind == marked && is_whole_value {
            words.push(marked_text(marked, &span.text));
        } else if span.kind == marked {
            let (before, changed, after) = split_margins(&span.text);
            words.push(marked_text(SpanKind::Kept, before));
            words.push(marked_text(marked, changed));
            words.push(marked_text(SpanKind::Kept, after));
        }
    }
    let is_empty = words.is_empty();
    if is_empty {
        words.push(marked_text(SpanKind::Kept, "Not set"));
    }
    view! {
        <p data-side=name data-empty=is_empty>
            <span class="sr-only">{label}</span>
            {words}
        </p>
    }
    .into_any()
}

fn marked_text(kind: SpanKind, text: &str) -> AnyView {
    let text = text.to_owned();
    match kind {
        // The server would render an empty text as a space.
        _ if text.is_empty() => ().into_any(),
        SpanKind::Kept => view! { <span>{text}</span> }.into_any(),
        SpanKind::Removed => view! { <del>{text}</del> }.into_any(),
        SpanKind::Added => view! { <ins>{text}</ins> }.into_any(),
    }
}

/// Keeps the spaces around changed words out of their mark. A change of nothing but spaces stays marked.
fn split_margins(text: &str) -> (&str, &str, &str) {
    if text.trim().is_empty() {
        return ("", text, "");
    }
    let (before, rest) = text.split_at(text.len() - text.trim_start().len());
    let (words, after) = rest.split_at(rest.trim_end().len());
    (before, words, after)
}

fn folded(text: String, unit: &Unit) -> AnyView {
    let count = (unit.count)(&text) as i64;
    let words = counted(count, unit.one, unit.many);
    view! {
        <details class="diff-fold">
            <summary>
                <Icon glyph=LuUnfoldVertical />
                {words}
            </summary>
            <p>{text}</p>
        </details>
    }
    .into_any()
}

#[derive(Debug, PartialEq)]
enum Passage {
    Changed(Vec<TextSpan>),
    Folded(String),
}

/// Cuts a text at its long unchanged stretches. That also keeps each change level with its other side.
fn passages(spans: Vec<TextSpan>, unit: &Unit) -> Vec<Passage> {
    let last = spans.len().saturating_sub(1);
    let mut passages = Vec::new();
    let mut current = Vec::new();
    for (place, span) in spans.into_iter().enumerate() {
        let words = Vec::from_iter(span.text.split_inclusive(unit.ends_at));
        let head = if place == 0 { 0 } else { unit.context };
        let tail = if place == last { 0 } else { unit.context };
        if span.kind != SpanKind::Kept || words.len() < head + tail + unit.fewest_folded {
            current.push(span);
            continue;
        }
        let tail_start = words.len() - tail;
        if head > 0 {
            current.push(kept(&words[..head]));
            passages.push(Passage::Changed(std::mem::take(&mut current)));
        }
        passages.push(Passage::Folded(words[head..tail_start].concat()));
        if tail > 0 {
            current.push(kept(&words[tail_start..]));
        }
    }
    if !current.is_empty() {
        passages.push(Passage::Changed(current));
    }
    passages
}

fn kept(words: &[&str]) -> TextSpan {
    TextSpan {
        kind: SpanKind::Kept,
        text: words.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_leaves_out_the_spaces_around_its_words() {
        assert_eq!(split_margins("\n- A copy "), ("\n", "- A copy", " "));
        assert_eq!(split_margins("\n\n"), ("", "\n\n", ""));
    }

    #[test]
    fn only_the_words_far_from_a_change_are_folded() {
        let change = TextSpan {
            kind: SpanKind::Added,
            text: "new ".into(),
        };
        let context = kept(&["word "; WORDS.context]);
        let long = kept(&["word "; WORDS.context + 50]);
        let short = kept(&["word "; WORDS.context + 1]);
        let expected = [
            Passage::Folded("word ".repeat(50)),
            Passage::Changed(vec![context, change.clone(), short.clone()]),
        ];
        assert_eq!(passages(vec![long, change, short], &WORDS), expected);
    }
}
