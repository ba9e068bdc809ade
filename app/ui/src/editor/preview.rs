//! A text as the server will show it, kept current while it is typed.

use foldback_api::render_markdown;
use foldback_model::issues::RenderMarkdown;
use foldback_model::{ApiError, ApiResult, CompanyId};
use leptos::prelude::*;

use crate::data::use_refresher;
use crate::store::use_store;
use crate::wording::describe;

#[component]
pub fn Preview(text: RwSignal<String>) -> impl IntoView {
    let store = use_store();
    let html = RwSignal::new(Ok(String::new()));
    let refresher = use_refresher(move || {
        let rendering = render(store.company_id(), text.get_untracked());
        async move {
            html.try_set(rendering.await);
        }
    });
    Effect::new(move || {
        text.track();
        refresher.soon();
    });
    let content = move || match html.get() {
        Ok(html) => view! { <div class="prose min-h-6" inner_html=html /> }.into_any(),
        Err(error) => view! {
            <p role="alert" class="text-bad">
                {describe(&error)}
            </p>
        }
        .into_any(),
    };
    view! {
        <section aria-label="Preview" class="mx-1.5 mb-1 rounded-md bg-shade p-3">
            {content}
        </section>
    }
}

async fn render(company_id: CompanyId, text: String) -> ApiResult<String> {
    if text.trim().is_empty() {
        return Ok(String::new());
    }
    let text = text
        .parse()
        .map_err(|problem| ApiError::invalid("Text to preview", problem))?;
    Ok(render_markdown(RenderMarkdown { company_id, text })
        .await?
        .html)
}
