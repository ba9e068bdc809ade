//! The form that links a task and an approval. It is given one end, and searches the server for the other.

use foldback_api::{link_approval, search_approvals};
use foldback_model::approvals::{Approval, LinkApproval, Relationship, SearchApprovals};
use foldback_model::issues::{Issue, IssueEdge};
use foldback_model::{ApiError, ApiResult, ApprovalId, Choice, IssueId, Limit};
use leptos::either::Either;
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::chain::relationship_items;
use super::marks::type_glyph;
use crate::components::{Form, ItemLabel, PickerButton, Select};
use crate::data::use_save;
use crate::dom;
use crate::overlays::{Item, Mark, Picker, find_tasks, use_overlays};
use crate::store::{AppStore, use_store};

const APPROVALS_OFFERED: i32 = 20;

pub(super) const RESTRICTS: &str = "You asked for this approval, so from now on only those who can read the task will read it, even after unlinking.";

/// What the form needs to know about the two ends.
#[derive(Clone, PartialEq)]
struct Pair {
    issue_id: IssueId,
    task_is_private: bool,
    approval_id: ApprovalId,
    requested_by_user_id: Option<String>,
}

/// Gives the picker's row as its value, so that the form can go on showing it.
fn with_its_row(item: Item<Pair>) -> Item<Item<Pair>> {
    let row = item.clone();
    item.map(|_| row)
}

#[component]
pub(super) fn LinkAnApproval(
    task: Signal<Issue>,
    on_linked: Callback<()>,
    cancel: Callback<()>,
) -> impl IntoView {
    let store = use_store();
    let picker = Callback::new(move |()| {
        let task = task.get_untracked();
        Picker::new("Approval", Vec::new())
            .search(move |typed| approvals_for(store, task.clone(), typed))
    });
    view! { <LinkForm label="Approval" placeholder="Search by title" picker on_linked cancel /> }
}

async fn approvals_for(
    store: AppStore,
    task: Issue,
    typed: String,
) -> ApiResult<Vec<Item<Item<Pair>>>> {
    let request = SearchApprovals {
        q: typed.parse().ok(),
        not_linked_to: Some(task.id.into()),
        limit: Some(Limit::clamped(APPROVALS_OFFERED)),
        ..SearchApprovals::of(store.company_id())
    };
    let items = search_approvals(request)
        .await?
        .into_iter()
        .map(|approval| {
            let pair = Pair {
                issue_id: task.id,
                task_is_private: task.visibility.is_private(),
                approval_id: approval.id,
                requested_by_user_id: approval.requested_by_user_id,
            };
            Item::new(pair, approval.title)
                .record(approval.id)
                .hint(approval.status.label())
                .mark(Mark::Icon(type_glyph(approval.r#type)))
                .private(approval.visibility.is_private())
        });
    Ok(items.map(with_its_row).collect())
}

#[component]
pub(super) fn LinkATask(
    approval: Signal<Approval>,
    on_linked: Callback<()>,
    cancel: Callback<()>,
) -> impl IntoView {
    let store = use_store();
    let picker = Callback::new(move |()| {
        let approval = approval.get_untracked();
        Picker::new("Task", Vec::new())
            .search(move |typed| tasks_for(store, approval.clone(), typed))
    });
    view! {
        <LinkForm
            label="Task"
            placeholder="Search by title or identifier"
            picker
            on_linked
            cancel
        />
    }
}

async fn tasks_for(
    store: AppStore,
    approval: Approval,
    typed: String,
) -> ApiResult<Vec<Item<Item<Pair>>>> {
    let pair_with = |task: IssueEdge| Pair {
        issue_id: task.id,
        task_is_private: task.visibility.is_private(),
        approval_id: approval.id,
        requested_by_user_id: approval.requested_by_user_id.clone(),
    };
    let tasks = find_tasks(store, typed).await?;
    let items = tasks.into_iter().map(|item| item.map(pair_with));
    Ok(items.map(with_its_row).collect())
}

#[component]
fn LinkForm(
    label: &'static str,
    placeholder: &'static str,
    picker: Callback<(), Picker<Item<Pair>>>,
    on_linked: Callback<()>,
    cancel: Callback<()>,
) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let chosen = RwSignal::new(None::<Item<Pair>>);
    let relationship = RwSignal::new(Relationship::Context);
    let open = move |click: MouseEvent| {
        let choice = picker.run(()).pick(overlays, dom::pressed(&click));
        spawn_local(async move {
            if let Some(item) = choice.await {
                chosen.try_set(Some(item));
            }
        });
    };
    let save = use_save(move |_| {
        let pair = chosen.get_untracked().map(|item| item.value);
        let relationship = relationship.get_untracked();
        async move {
            let pair = pair.ok_or_else(|| ApiError::invalid(label, "choose one first"))?;
            let request = LinkApproval {
                id: pair.issue_id.into(),
                approval_id: pair.approval_id,
                relationship: Some(relationship),
            };
            link_approval(request).await?;
            on_linked.try_run(());
            Ok(())
        }
    });
    let face = move || match chosen.get() {
        Some(item) => Either::Left(view! { <ItemLabel item=item.map(drop) /> }),
        None => Either::Right(view! { <span class="text-soft">{placeholder}</span> }),
    };
    let audience = move || {
        let pair = chosen.get()?.value;
        let is_mine = pair.requested_by_user_id == Some(store.me().id());
        let text = if is_mine {
            RESTRICTS
        } else {
            "Only those who can read both will see the link. It does not change who reads either."
        };
        let hides_approval = is_mine && pair.task_is_private;
        Some(view! {
            <p role="note" class="notice" class:plain=!hides_approval>
                {text}
            </p>
        })
    };
    view! {
        <Form save verb="Link" cancel>
            <div class="field">
                {label} <PickerButton label on:click=open>
                    {face}
                </PickerButton>
            </div>
            <Select label="Relationship" value=relationship options=relationship_items() />
            {audience}
        </Form>
    }
}
