//! The section of a task's page that lists its approvals, and that of an approval's page that lists its tasks.

use foldback_model::approvals::{Approval, LinkedApproval, LinkedIssue};
use foldback_model::issues::Issue;
use icondata_lu::{LuLink, LuStamp, LuUserPlus};
use leptos::prelude::*;

use super::card::{Link, LinkCard, SeenFrom};
use super::linking::{LinkATask, LinkAnApproval};
use super::request::RequestDialog;
use crate::components::{Button, Dialog, Icon, Rows, Section};
use crate::data::part;
use crate::lazy::on_demand;
use crate::store::use_store;

/// The dialogs of a task's approvals, which its menu opens too.
#[derive(Clone, Copy, PartialEq)]
pub enum LinkDialog {
    Request,
    Link,
}

#[component]
pub fn TaskApprovals(
    #[prop(into)] issue: Signal<Issue>,
    #[prop(into)] links: Signal<Vec<LinkedApproval>>,
    /// Loads the links again.
    on_change: Callback<()>,
    dialog: RwSignal<Option<LinkDialog>>,
) -> impl IntoView {
    let store = use_store();
    let is_open = move |which| Signal::derive(move || dialog.get() == Some(which));
    let close = Callback::new(move |()| dialog.set(None));
    let on_linked = Callback::new(move |()| {
        dialog.set(None);
        on_change.run(());
    });
    let card = move |linked: Signal<LinkedApproval>| {
        let link = Link {
            task: issue,
            approval: part(linked, |linked| linked.approval.clone()),
            relationship: part(linked, |linked| linked.relationship),
            on_change,
        };
        view! { <LinkCard link seen_from=SeenFrom::Task /> }
    };
    // A link that is made anew gets a new card.
    let key = |link: &LinkedApproval| format!("{} {}", link.approval.id, link.linked_at);
    view! {
        <Show when=move || store.may_write() || !links.read().is_empty()>
            // On a phone the actions are in the task's menu only, so an empty section would say nothing.
            <div class="max-md:not-has-[li]:hidden">
                <Section title="Approvals" actions=move || view! { <TaskActions issue dialog /> }>
                    <ul class="grid grid-cols-1 gap-2 not-has-[li]:hidden">
                        <Rows each=links key children=card />
                    </ul>
                </Section>
            </div>
        </Show>
        <RequestDialog open=is_open(LinkDialog::Request) on_close=close task=Some(issue) />
        <Dialog open=is_open(LinkDialog::Link) on_close=close title="Link an approval">
            {link_form(issue, on_linked, close)}
        </Dialog>
    }
}

on_demand!(
    fn link_form(task: Signal<Issue>, on_linked: Callback<()>, cancel: Callback<()>) {
        view! { <LinkAnApproval task on_linked cancel /> }
    }
);

#[component]
fn TaskActions(issue: Signal<Issue>, dialog: RwSignal<Option<LinkDialog>>) -> impl IntoView {
    let store = use_store();
    let hire = move || {
        format!(
            "{}?task={}",
            store.path("agents/new"),
            issue.read().identifier
        )
    };
    view! {
        <Show when=move || store.may_write()>
            <div class="-mx-2 flex flex-wrap max-md:hidden">
                <Button class="quiet small" on:click=move |_| dialog.set(Some(LinkDialog::Request))>
                    <Icon glyph=LuStamp class="size-3.5" />
                    "Request approval"
                </Button>
                <Button class="quiet small" on:click=move |_| dialog.set(Some(LinkDialog::Link))>
                    <Icon glyph=LuLink class="size-3.5" />
                    "Link an approval"
                </Button>
                <a class="button quiet small" href=hire>
                    <Icon glyph=LuUserPlus class="size-3.5" />
                    "Hire for this task"
                </a>
            </div>
        </Show>
    }
}

#[component]
pub fn ApprovalTasks(
    approval: Signal<Approval>,
    links: Signal<Vec<LinkedIssue>>,
    /// Loads the links again.
    on_change: Callback<()>,
) -> impl IntoView {
    let store = use_store();
    let is_linking = RwSignal::new(false);
    let close = Callback::new(move |()| is_linking.set(false));
    let on_linked = Callback::new(move |()| {
        is_linking.set(false);
        on_change.run(());
    });
    let readable = Memo::new(move |_| {
        let mut readable = links.get();
        readable.retain(|link| store.has_task(link.issue.id));
        readable
    });
    let card = move |linked: Signal<LinkedIssue>| {
        let link = Link {
            task: store.follow(linked.get_untracked().issue),
            approval,
            relationship: part(linked, |linked| linked.relationship),
            on_change,
        };
        view! { <LinkCard link seen_from=SeenFrom::Approval /> }
    };
    let key = |link: &LinkedIssue| format!("{} {}", link.issue.id, link.linked_at);
    let actions = move || {
        view! {
            <Show when=move || store.may_write()>
                <Button class="quiet small -mr-2" on:click=move |_| is_linking.set(true)>
                    <Icon glyph=LuLink class="size-3.5" />
                    "Link a task"
                </Button>
            </Show>
        }
    };
    view! {
        <Section title="Linked tasks" actions>
            <Show
                when=move || !readable.read().is_empty()
                fallback=|| view! { <p class="text-soft">"No linked tasks."</p> }
            >
                <ul class="grid grid-cols-1 gap-2">
                    <Rows each=readable key children=card />
                </ul>
            </Show>
        </Section>
        <Dialog open=is_linking on_close=close title="Link a task">
            <LinkATask approval on_linked cancel=close />
        </Dialog>
    }
}
