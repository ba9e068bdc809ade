//! What a task has produced elsewhere, and the form that adds to it.

use foldback_api::{create_work_product, delete_work_product};
use foldback_model::issue_views::TaskSections;
use foldback_model::issues::{CreateWorkProduct, WorkProduct, WorkProductType};
use foldback_model::{Choice, IssueId, RecordPath};
use icondata_lu::{
    LuFileText, LuGitBranch, LuGitCommitHorizontal, LuGitPullRequest, LuGlobe, LuPackage, LuServer,
};
use leptos::either::Either;
use leptos::prelude::*;

use super::may_remove;
use super::removal::{Removal, RemoveButton};
use crate::components::{Field, Form, Icon, Rows, Section, Select, TextInput};
use crate::data::{part, use_save};
use crate::overlays::{Item, Mark, Question};
use crate::store::use_store;
use crate::wording::capitalised;

#[component]
pub fn WorkProducts(sections: Signal<TaskSections>, on_change: Callback<()>) -> impl IntoView {
    let products = part(sections, |sections| sections.detail.work_products.clone());
    let can_manage = part(sections, |sections| sections.detail.can_manage);
    view! {
        <Show when=move || !products.read().is_empty()>
            <Section title="Work products">
                <ul class="rows">
                    <Rows each=products key=|product| product.id let:product>
                        <ProductRow product can_manage on_change />
                    </Rows>
                </ul>
            </Section>
        </Show>
    }
}

#[component]
fn ProductRow(
    product: Signal<WorkProduct>,
    can_manage: Signal<bool>,
    on_change: Callback<()>,
) -> impl IntoView {
    let store = use_store();
    let id = product.read_untracked().id;
    let removal = Removal::new(on_change, move || async move {
        delete_work_product(RecordPath { id }).await.map(drop)
    });
    let title = part(product, |product| product.title.clone());
    let may_delete = move || {
        may_remove(
            store,
            product.read().responsible_user_id.as_deref(),
            can_manage.get(),
        )
    };
    let remove_button = move || {
        let label = format!("Remove {}", title.get());
        let question =
            Question::new(format!("{label}?"), "Remove").text("Only the record of it goes.");
        view! { <RemoveButton removal label question=Some(question.dangerous()) /> }.into_any()
    };
    view! {
        <li class="row" hidden=move || removal.hides_row()>
            {move || description(product.get())}
            <Show when=may_delete>{remove_button}</Show>
        </li>
    }
}

fn description(product: WorkProduct) -> impl IntoView {
    let name = match product.url {
        Some(url) => Either::Left(view! {
            <a class="link" href=url target="_blank" rel="external noreferrer">
                {product.title}
            </a>
        }),
        None => Either::Right(product.title),
    };
    let mut facts = format!("{} · {}", product.r#type.label(), product.provider);
    if let Some(summary) = product.summary {
        facts = format!("{facts} · {summary}");
    }
    let mut states = vec![product.status];
    if product.review_state != "none" {
        states.push(product.review_state);
    }
    if product.is_primary {
        states.push("primary".into());
    }
    let badges = states.into_iter().map(|state| {
        view! {
            <span class="badge max-w-full overflow-hidden">
                {capitalised(&state.replace('_', " "))}
            </span>
        }
    });
    view! {
        <Icon glyph=glyph_of(product.r#type) class="text-soft" />
        <div class="flex min-w-0 grow flex-wrap items-center gap-x-1.5 gap-y-1 py-1">
            <div class="min-w-0 flex-1 basis-48 wrap-anywhere">
                <p class="font-medium">{name}</p>
                <p class="hint line-clamp-2">{facts}</p>
            </div>
            <div class="flex min-w-0 flex-wrap gap-1.5">{badges.collect_view()}</div>
        </div>
    }
}

fn glyph_of(kind: WorkProductType) -> icondata_core::Icon {
    match kind {
        WorkProductType::PullRequest => LuGitPullRequest,
        WorkProductType::PreviewUrl => LuGlobe,
        WorkProductType::RuntimeService => LuServer,
        WorkProductType::Branch => LuGitBranch,
        WorkProductType::Commit => LuGitCommitHorizontal,
        WorkProductType::Artifact => LuPackage,
        WorkProductType::Document => LuFileText,
    }
}

#[component]
pub fn WorkProductForm(id: IssueId, on_saved: Callback<()>, cancel: Callback<()>) -> impl IntoView {
    let title = Field::new("Name");
    let url = Field::new("URL");
    let provider = Field::new("Where it lives");
    let kind = RwSignal::new(WorkProductType::PullRequest);
    let kinds = WorkProductType::ALL
        .iter()
        .map(|kind| Item::new(*kind, kind.label()).mark(Mark::Icon(glyph_of(*kind))));
    let kinds = Vec::from_iter(kinds);
    let save = use_save(move |idempotency_key| async move {
        let product = CreateWorkProduct {
            id: id.into(),
            r#type: kind.get_untracked(),
            provider: provider.parse()?,
            title: title.parse()?,
            url: url.optional()?,
            external_id: None,
            status: None,
            review_state: None,
            is_primary: None,
            summary: None,
            metadata: None,
            idempotency_key,
        };
        create_work_product(product).await?;
        on_saved.try_run(());
        Ok(())
    });
    view! {
        <Form save verb="Add product" cancel>
            <TextInput field=title placeholder="Add the price page" autofocus=true />
            <TextInput field=url placeholder="https://…" optional=true />
            <div class="grid gap-4 sm:grid-cols-2">
                <Select label="Kind" value=kind options=kinds />
                <TextInput field=provider placeholder="github" />
            </div>
        </Form>
    }
}
