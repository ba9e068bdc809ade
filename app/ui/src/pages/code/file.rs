//! One file of a diff. Its lines are drawn only while it is unfolded, and laid out only near the screen.

use std::sync::Arc;

use foldback_model::Choice;
use foldback_model::branches::{ChangedFile, FileChange, LineKind};
use icondata_lu::LuChevronRight;
use leptos::ev::{Event, KeyboardEvent, MouseEvent};
use leptos::prelude::*;
use web_sys::Element;

use super::lines::{Line, Row, rows_of};
use super::quoting::quote;
use super::request::Request;
use super::unseen::{is_unseen, spelled_out, with_signs};
use crate::components::Icon;
use crate::dom;

/// The browser skips a block of this many rows while it is off the screen. `code.css` knows its height.
const BLOCK: usize = 100;

#[component]
pub(super) fn FileView(
    file: Signal<Arc<ChangedFile>>,
    starts_open: bool,
    request: Request,
) -> impl IntoView {
    let is_open = RwSignal::new(starts_open);
    let follow = move |toggle: Event| {
        let is_open_now = event_target::<Element>(&toggle).has_attribute("open");
        if is_open.get_untracked() != is_open_now {
            is_open.set(is_open_now);
        }
    };
    let body = move || is_open.get().then(|| body(file.get(), request));
    view! {
        <details class="code-file" open=starts_open on:toggle=follow>
            <summary>{move || heading(&file.get())}</summary>
            {body}
        </details>
    }
}

fn heading(file: &ChangedFile) -> AnyView {
    let badge =
        |class: &'static str, words: &str| view! { <span class=class>{words.to_owned()}</span> };
    let mut badges = Vec::new();
    if file.change != FileChange::Modified {
        badges.push(badge("badge", file.change.label()));
    }
    badges.extend(kind_of(file).map(|kind| badge("badge", kind)));
    if file.is_binary {
        badges.push(badge("badge", "Binary"));
    }
    if file.is_cut {
        badges.push(badge("badge private", "Cut"));
    }
    if adds_unseen(file) {
        badges.push(badge("badge private", "Invisible characters"));
    }
    let old_path = file.old_path.as_deref().map(|path| {
        view! {
            <bdi class="text-soft">{spelled_out(path)}</bdi>
            " → "
        }
    });
    let counts = (file.added + file.removed > 0).then(|| line_counts(file.added, file.removed));
    view! {
        <Icon glyph=LuChevronRight />
        <code>{old_path} <bdi data-path="">{spelled_out(&file.path)}</bdi></code>
        {badges}
        {counts}
    }
    .into_any()
}

/// What the file has become, if that is not plain to see in its lines.
fn kind_of(file: &ChangedFile) -> Option<&'static str> {
    let old = file.old_mode.as_deref();
    let new = file.new_mode.as_deref();
    match (old, new) {
        (_, Some("120000")) => Some("Link"),
        (_, Some("160000")) => Some("Submodule"),
        _ if old == new => None,
        (_, Some("100755")) => Some("Executable"),
        (Some("100755"), Some(_)) => Some("No longer executable"),
        _ => None,
    }
}

/// The carriage return that ends a line is common, and so is no cause for a warning.
fn adds_unseen(file: &ChangedFile) -> bool {
    let lines = file.hunks.iter().flat_map(|hunk| &hunk.lines);
    let mut added = lines.filter(|line| line.kind == LineKind::Added);
    added.any(|line| line.text.trim_end_matches('\r').contains(is_unseen))
}

pub(super) fn line_counts(added: i64, removed: i64) -> AnyView {
    view! {
        <span
            role="img"
            aria-label=format!("Lines: {added} added, {removed} removed")
            class="line-counts"
        >
            <span class="text-good">{format!("+{added}")}</span>
            <span class="text-bad">{format!("−{removed}")}</span>
        </span>
    }
    .into_any()
}

fn body(file: Arc<ChangedFile>, request: Request) -> AnyView {
    let may_pick = request.is_possible.get();
    let rows = rows_of(&file);
    let first_line = rows.iter().position(|row| matches!(row, Row::Line(_)));
    let mut blocks = Vec::new();
    for (block, rows) in rows.chunks(BLOCK).enumerate() {
        let draw = |(place, row): (usize, &Row<'_>)| match row {
            Row::Heading(text) => view! { <p class="code-hunk">{spelled_out(text)}</p> }.into_any(),
            Row::NoLineBreak => {
                view! { <p class="code-remark">"No line break at the end of the file"</p> }
                    .into_any()
            }
            Row::Line(line) => {
                line_view(line, may_pick.then_some(place), first_line == Some(place))
            }
        };
        let views = (block * BLOCK..).zip(rows).map(draw).collect_view();
        blocks.push(view! { <div data-full={rows.len() == BLOCK}>{views}</div> });
    }
    let remark = remark_on(&file).map(|text| view! { <p class="px-3 py-2 text-soft">{text}</p> });

    // One listener serves all of the lines.
    let pick = move |click: MouseEvent| {
        let button = event_target::<Element>(&click).closest("button").ok()??;
        let place: usize = button.get_attribute("value")?.parse().ok()?;
        if let Row::Line(line) = rows_of(&file).get(place)? {
            request.append(&quote(&file.path, line));
            // The box may open over it.
            request_animation_frame(move || dom::reveal(&button));
        }
        Some(())
    };
    view! {
        <div
            class="code-lines"
            on:click=move |click| _ = pick(click)
            on:keydown=|key| _ = step(&key)
        >
            {blocks}
        </div>
        {remark}
    }
    .into_any()
}

fn remark_on(file: &ChangedFile) -> Option<&'static str> {
    match (file.is_cut, file.hunks.is_empty()) {
        (true, true) => Some("The diff is too large, so this file's lines are left out."),
        (true, false) => Some("The diff is too large, so some of this file's text is left out."),
        (false, false) => None,
        _ if file.is_binary => Some("A binary file has no lines to show."),
        _ if matches!(file.change, FileChange::Added | FileChange::Deleted) => {
            Some("The file is empty.")
        }
        _ => Some("Its lines are unchanged."),
    }
}

/// `place` is None if the line cannot be quoted. Tab stops at a file's first line only.
fn line_view(line: &Line<'_>, place: Option<usize>, is_first: bool) -> AnyView {
    let old = line.old_number.map(|number| number.to_string());
    let new = line.new_number.map(|number| number.to_string());
    let kind = line.kind.label().to_lowercase();
    let name = format!("{kind} line {}", line.number());
    // The styles draw the numbers and the sign, so that a copy holds only the code.
    let numbers = match place {
        Some(place) => view! {
            <button
                type="button"
                class="code-numbers"
                value=place.to_string()
                tabindex=if is_first { "0" } else { "-1" }
                aria-label=format!("Quote {name}")
                data-old=old
                data-new=new
            />
        }
        .into_any(),
        None => view! { <span role="img" aria-label=name class="code-numbers" data-old=old data-new=new /> }.into_any(),
    };
    let before = with_signs(&line.text[..line.changed.start]);
    let changed = &line.text[line.changed.clone()];
    let changed = (!changed.is_empty()).then(|| view! { <mark>{with_signs(changed)}</mark> });
    let after = with_signs(&line.text[line.changed.end..]);
    view! {
        <div class="code-line" data-kind=line.kind.to_string()>
            {numbers}
            <code>{before} {changed} {after}</code>
        </div>
    }
    .into_any()
}

/// The arrow keys lead from line to line.
fn step(key: &KeyboardEvent) -> Option<()> {
    let offset = match key.key().as_str() {
        "ArrowDown" => 1,
        "ArrowUp" => -1,
        _ => return None,
    };
    let buttons = dom::find_all(&*dom::pressed(key)?, "button");
    let focused = event_target::<web_sys::HtmlElement>(key);
    let place = buttons.iter().position(|button| *button == focused)?;
    buttons
        .get(place.checked_add_signed(offset)?)?
        .focus()
        .ok()?;
    key.prevent_default();
    Some(())
}
