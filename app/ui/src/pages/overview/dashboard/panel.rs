//! The frame of each list on the dashboard, and a task as a row of one.

use foldback_model::issues::IssueEdge;
use foldback_model::{Subject, Time};
use icondata_lu::LuChevronRight;
use leptos::prelude::*;

use crate::components::{Ago, Avatar, Icon, PrivateBadge, StatusIcon};

/// Its children are the rows.
#[component]
pub(super) fn Panel(
    #[prop(into)] title: Signal<String>,
    glyph: icondata_core::Icon,
    /// The words of the link to all that the rows are the first of.
    #[prop(into)]
    count: Signal<String>,
    #[prop(into)] href: Signal<String>,
    #[prop(into)] is_empty: Signal<bool>,
    /// What it says in place of rows.
    when_empty: &'static str,
    #[prop(optional, into)] note: MaybeProp<String>,
    children: Children,
) -> impl IntoView {
    view! {
        <section aria-label=title class="card flex min-w-0 flex-col overflow-hidden">
            <div class="flex min-h-10 items-center gap-2 border-b bg-shade pr-1.5 pl-3">
                <Icon glyph class="text-soft" />
                <h2 class="min-w-0 truncate font-medium">{title}</h2>
                <span class="hint min-w-0 flex-1 truncate">{move || note.get()}</span>
                <a class="button quiet small gap-0.5 tabular-nums" href=href>
                    {count}
                    <Icon glyph=LuChevronRight class="size-3.5" />
                </a>
            </div>
            <ul class="py-1" hidden=is_empty>
                {children()}
            </ul>
            <Show when=move || is_empty.get()>
                <p class="m-auto px-4 py-8 text-center text-soft">{when_empty}</p>
            </Show>
        </section>
    }
}

/// `at` is the time that the row ends with.
#[component]
pub(super) fn TaskLine(
    task: Signal<IssueEdge>,
    #[prop(optional)] at: Option<Signal<Time>>,
) -> impl IntoView {
    let content = move || {
        let task = task.get();
        let assignee = Subject::either(task.assignee_user_id.as_deref(), task.assignee_agent_id);
        view! {
            <StatusIcon status=task.status />
            <span class="hint min-w-12 shrink-0">{task.identifier}</span>
            <span class="min-w-0 font-medium wrap-anywhere md:truncate">{task.title}</span>
            {task.visibility.is_private().then(|| view! { <PrivateBadge compact=true /> })}
            <span class="hint ml-auto flex shrink-0 items-center gap-2.5">
                {at
                    .map(|time| {
                        view! {
                            <span class="max-sm:hidden">
                                <Ago time />
                            </span>
                        }
                    })}
                <span class="flex w-5">{assignee.map(|subject| view! { <Avatar subject /> })}</span>
            </span>
        }
    };
    view! {
        <li>
            <a
                class="row min-h-9 gap-2.5"
                href=move || format!("/issues/{}", task.read().identifier)
            >
                {content}
            </a>
        </li>
    }
}
