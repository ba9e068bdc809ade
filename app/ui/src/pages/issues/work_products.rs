//! What a task has produced.

use foldback_api::{create_work_product, delete_work_product};
use foldback_model::issues::{CreateWorkProduct, IssueDetail, WorkProduct, WorkProductType};
use foldback_model::overview::Workspace;
use foldback_model::{ApiResult, Choice, IssueId, RecordPath};
use leptos::prelude::*;

use crate::components::{Button, Disclosure, Fields, Form, Input, Section, Select, keyed_rows};
use crate::directory::{Directory, options_of};
use crate::screen::{Question, Then};

pub fn view(workspace: &Workspace, detail: &IssueDetail) -> AnyView {
    let id = detail.issue.id;
    let products = detail.work_products.clone();
    let writes = workspace.may_write();
    if products.is_empty() && !writes {
        return ().into_any();
    }
    let row = |product: WorkProduct| {
        let is_own = product.responsible_user_id.as_ref() == Some(&workspace.user.id);
        row(product, writes && (is_own || detail.can_manage))
    };
    let rows = (!products.is_empty()).then(|| {
        view! { <ul class="rows">{keyed_rows(products, |product| product.id, row)}</ul> }
    });
    let form = writes.then(|| {
        view! {
            <Disclosure label="Add work product">
                <Form verb="Add product" submit=move |fields| add(fields, id)>
                    <div class="grid gap-4 sm:grid-cols-2">
                        <Input label="Product" placeholder="What it is called" />
                        <Input label="URL" placeholder="https://…" optional=true />
                        <Select label="Kind" options={options_of::<WorkProductType>()} />
                        <Input label="Provider" placeholder="Where it lives, such as github" />
                    </div>
                </Form>
            </Disclosure>
        }
    });
    view! { <Section title="Work products">{rows} {form}</Section> }.into_any()
}

async fn add(fields: Fields, id: IssueId) -> ApiResult<Then> {
    let product = CreateWorkProduct {
        id: id.into(),
        r#type: fields.get("Kind")?,
        provider: fields.get("Provider")?,
        title: fields.get("Product")?,
        url: fields.option("URL")?,
        external_id: None,
        status: None,
        review_state: None,
        is_primary: None,
        summary: None,
        metadata: None,
        idempotency_key: None,
    };
    create_work_product(product).await.map(|_| Then::Refresh)
}

fn row(product: WorkProduct, may_remove: bool) -> impl IntoView {
    let WorkProduct {
        id,
        title,
        url,
        summary,
        ..
    } = product;
    let remove = may_remove.then(|| {
        let question = Question {
            title: format!("Remove {title}?"),
            text: "Only the record of it goes.".into(),
            verb: "Remove",
        };
        let action = move || async move {
            delete_work_product(RecordPath { id })
                .await
                .map(|_| Then::Refresh)
        };
        view! {
            <Button class="quiet" label=format!("Remove {title}") question action>
                "Remove"
            </Button>
        }
    });
    let name = match url {
        Some(url) => view! {
            <a class="link" href=url target="_blank" rel="external noreferrer">
                {title}
            </a>
        }
        .into_any(),
        None => title.into_any(),
    };
    let states = [
        Some(product.status),
        Some(product.review_state).filter(|state| state != "none"),
        product.is_primary.then(|| "primary".into()),
    ];
    view! {
        <li class="row">
            <div class="min-w-0 grow">
                <p class="truncate font-medium">{name}</p>
                <p class="hint line-clamp-2 wrap-anywhere">
                    {format!("{} · {}", product.r#type.label(), product.provider)}
                    {summary.map(|text| format!(" · {text}"))}
                </p>
            </div>
            {states
                .into_iter()
                .flatten()
                .map(|state| {
                    view! { <span class="badge max-sm:hidden">{state.replace('_', " ")}</span> }
                })
                .collect_view()}
            {remove}
        </li>
    }
}
