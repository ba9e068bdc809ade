//! The timeline's entries: what the engine said, and the tools that it called.

use foldback_model::Choice;
use foldback_model::runs::{EntryContent, StepStatus, ToolCall, ToolKind};
use icondata_lu::{
    LuBrain, LuChevronRight, LuChevronsUp, LuFileText, LuGlobe, LuInfo, LuLoaderCircle, LuPencil,
    LuSearch, LuShieldBan, LuTerminal, LuTriangleAlert, LuWrench,
};
use leptos::prelude::*;

use super::feed::{Feed, Row};
use crate::components::diff::file_diff;
use crate::components::{ActionButton, Icon, Section};
use crate::data::use_command;

#[component]
pub(super) fn Steps(feed: Feed, is_live: Signal<bool>) -> impl IntoView {
    let action = use_command(move |_| feed.load_earlier());
    let key = |row: &Row| row.key.clone();
    let row = move |row: Row| {
        let content = move || entry(row.entry.get().content, is_live);
        view! { <li>{content}</li> }
    };
    let ending = move || {
        if is_live.get() {
            let spinner = view! { <Icon glyph=LuLoaderCircle class="animate-spin" /> };
            Some(view! { <p class="step-line">{spinner} "New steps appear here."</p> }.into_any())
        } else if feed.is_empty() {
            let words = match *feed.answer_html.read() {
                Some(_) => "The engine answered without any other step.",
                None => "The engine took no steps.",
            };
            Some(view! { <p class="text-soft">{words}</p> }.into_any())
        } else {
            None
        }
    };
    view! {
        <Section title="Timeline">
            <Show when=move || feed.earlier.read().is_some()>
                <ActionButton action class="small justify-self-start">
                    <Icon glyph=LuChevronsUp class="size-3.5" />
                    "Show earlier steps"
                </ActionButton>
            </Show>
            <ol class="steps">
                <For each=move || feed.shown_rows() key children=row />
            </ol>
            {ending}
            <Show when=move || !feed.stderr.read().is_empty()>
                <details class="step">
                    {summary(LuTerminal, "Engine diagnostics".into(), None)}
                    <div class="step-body">
                        {move || text_block("Standard error", feed.stderr.get())}
                    </div>
                </details>
            </Show>
        </Section>
    }
}

pub(super) fn has_ended(status: Option<StepStatus>) -> bool {
    matches!(status, Some(StepStatus::Completed | StepStatus::Failed))
}

pub(crate) fn entry(content: EntryContent, is_live: Signal<bool>) -> AnyView {
    match content {
        EntryContent::Message { html } => {
            view! { <div class="prose py-1.5" inner_html=html /> }.into_any()
        }
        EntryContent::Thought { html } => view! {
            <details class="step">
                {summary(LuBrain, "Thinking".into(), None)} <div class="step-body">
                    <div class="prose text-soft" inner_html=html />
                </div>
            </details>
        }
        .into_any(),
        EntryContent::Tool(call) => tool_call(call, is_live.get()),
        EntryContent::Note {
            text,
            warning: false,
        } => note(LuInfo, "", text),
        EntryContent::Note {
            text,
            warning: true,
        } => note(LuTriangleAlert, "text-private", text),
        EntryContent::RefusedHost { host } => note(
            LuShieldBan,
            "text-private",
            format!("Refused a connection to {host}"),
        ),
    }
}

fn note(glyph: icondata_core::Icon, tone: &str, text: String) -> AnyView {
    view! {
        <p class=format!("step-line {tone}")>
            <Icon glyph />
            <span class="min-w-0 whitespace-pre-wrap wrap-anywhere">{text}</span>
        </p>
    }
    .into_any()
}

fn tool_call(call: ToolCall, is_live: bool) -> AnyView {
    let kind = call.tool_kind.unwrap_or(ToolKind::Other);
    let glyph = match kind {
        ToolKind::Read => LuFileText,
        ToolKind::Edit => LuPencil,
        ToolKind::Search => LuSearch,
        ToolKind::Execute => LuTerminal,
        ToolKind::Fetch => LuGlobe,
        ToolKind::Other => LuWrench,
    };
    let badge = match call.status.unwrap_or(StepStatus::Pending) {
        StepStatus::Completed => None,
        StepStatus::Failed => Some(("Failed", "bad")),
        status if is_live => Some((status.label(), "accent")),
        _ => Some(("Unfinished", "")),
    };
    let title = call.title.unwrap_or_else(|| kind.label().into());
    let diffs = call
        .diffs
        .into_iter()
        .flatten()
        .map(file_diff)
        .collect_view();
    let input = call.input.filter(|text| !text.is_empty());
    let output = call.output.filter(|text| !text.is_empty());
    view! {
        <details class="step">
            {summary(glyph, title, badge)}
            <div class="step-body">
                {diffs} {input.map(|text| text_block("Input", text))}
                {output.map(|text| text_block("Result", text))}
            </div>
        </details>
    }
    .into_any()
}

/// A badge is its words and its tone.
fn summary(
    glyph: icondata_core::Icon,
    title: String,
    badge: Option<(&'static str, &'static str)>,
) -> AnyView {
    let badge =
        badge.map(|(words, tone)| view! { <span class=format!("badge {tone}")>{words}</span> });
    view! {
        <summary class="step-line">
            <Icon glyph />
            <span class="step-title">{title}</span>
            {badge}
            <Icon glyph=LuChevronRight class="step-arrow" />
        </summary>
    }
    .into_any()
}

fn text_block(label: &'static str, text: String) -> AnyView {
    view! {
        <figure>
            <figcaption class="hint mb-1">{label}</figcaption>
            <div tabindex="0" class="step-text">
                {text}
            </div>
        </figure>
    }
    .into_any()
}
