//! A comment, and the box that writes one. Tasks and approvals share them.

use foldback_api::render_markdown;
use foldback_model::issues::{RenderMarkdown, Visibility};
use foldback_model::overview::Workspace;
use foldback_model::{ApiError, ApiResult, Markdown, Subject, Time};
use icondata_lu::{LuEye, LuLock, LuTriangleAlert};
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos::wasm_bindgen::JsCast;
use uuid::Uuid;
use web_sys::{Element, HtmlTextAreaElement};

use super::{Fields, Form, TextArea, ago, icon, keyed_rows, person};
use crate::directory::Directory;
use crate::screen::{Then, screen};

const TEMPLATE: &str = "## Summary\n\n\n## Actions\n- \n\n## Next\n- ";

pub struct CommentCard {
    pub id: Uuid,
    /// None for a notice from the system.
    pub author: Option<Subject>,
    pub on_behalf_of_user_id: Option<String>,
    pub created_at: Time,
    /// Sanitised by the server.
    pub html: String,
    pub action: Option<AnyView>,
}

pub fn comment_list(workspace: &Workspace, comments: Vec<CommentCard>) -> AnyView {
    if comments.is_empty() {
        return view! { <p class="text-soft">"No comments yet."</p> }.into_any();
    }
    let card = |comment: CommentCard| {
        let acts_for = comment
            .on_behalf_of_user_id
            .map(|id| format!("for {} · ", workspace.name_of(&Subject::User(id))));
        view! {
            <li class=format!(
                "card grid grid-cols-1 gap-2 p-3 {}",
                if comment.author.is_none() { "bg-bad-wash text-bad" } else { "" },
            )>
                <div class="flex items-center gap-2 font-medium">
                    {comment
                        .author
                        .as_ref()
                        .map_or_else(
                            || (icon(LuTriangleAlert), "Notice").into_any(),
                            |author| person(workspace, author),
                        )} <span class="hint grow">{acts_for} {ago(comment.created_at)}</span>
                    {comment.action}
                </div>
                <div class="prose" inner_html=comment.html />
            </li>
        }
    };
    view! { <ol class="grid grid-cols-1 gap-3">{keyed_rows(comments, |comment| comment.id, card)}</ol> }.into_any()
}

/// `audience` says who will read the comment.
pub fn comment_box<F>(
    workspace: &Workspace,
    (visibility, audience): (Visibility, String),
    images: bool,
    add: impl Fn(Markdown) -> F + Copy + Send + 'static,
) -> AnyView
where
    F: Future<Output = ApiResult<()>> + 'static,
{
    if !workspace.may_write() {
        return ().into_any();
    }
    let screen = screen();
    let company_id = workspace.company.id;
    let submit = move |fields: Fields| async move {
        add(fields.get("Comment")?).await.map(|()| Then::Refresh)
    };
    let add_template = move |click| {
        let Some(area) = text_area(&click) else {
            return;
        };
        let typed = area.value();
        area.set_value(format!("{}\n\n{TEMPLATE}", typed.trim_end()).trim_start());
        let _ = area.focus();
    };
    let show_preview = move |click: MouseEvent| {
        let typed = text_area(&click)
            .map(|area| area.value())
            .unwrap_or_default();
        screen.act(async move {
            let text = typed
                .parse()
                .map_err(|problem| ApiError::invalid("Comment", problem))?;
            set_preview(
                &click,
                &render_markdown(RenderMarkdown { company_id, text })
                    .await?
                    .html,
            );
            Ok(Then::Stay)
        });
    };
    let waiting = move || !screen.hydrated.get();
    let private = visibility.is_private();
    view! {
        <Form verb="Add comment" submit on:reset=|event| set_preview(&event, "")>
            <div class="grid grid-cols-1 gap-1.5" on:input=|event| set_preview(&event, "")>
                <TextArea
                    label="Comment"
                    placeholder=if images {
                        "Markdown. @ mentions someone, # a task. Paste an image to add it."
                    } else {
                        "Markdown"
                    }
                    images
                />
                <div class="flex flex-wrap items-center gap-1">
                    <span class=format!(
                        "hint flex grow items-center gap-1.5 {}",
                        if private { "text-private" } else { "" },
                    )>{icon(if private { LuLock } else { LuEye })} {audience}</span>
                    <button
                        type="button"
                        class="button quiet"
                        disabled=waiting
                        on:click=add_template
                    >
                        "Summary / Actions / Next"
                    </button>
                    <button
                        type="button"
                        class="button quiet"
                        disabled=waiting
                        on:click=show_preview
                    >
                        "Preview"
                    </button>
                </div>
                <section aria-label="Preview" class="prose card bg-shade p-3 empty:hidden" />
            </div>
        </Form>
    }
    .into_any()
}

/// Kept in the DOM, like the text that it shows. `html` is sanitised by the server.
fn set_preview(event: &web_sys::Event, html: &str) {
    let form = event_target::<Element>(event)
        .closest("form")
        .ok()
        .flatten();
    if let Some(preview) = form.and_then(|form| form.query_selector("section").ok()?) {
        preview.set_inner_html(html);
    }
}

fn text_area(click: &MouseEvent) -> Option<HtmlTextAreaElement> {
    event_target::<Element>(click)
        .closest("form")
        .ok()??
        .query_selector("textarea")
        .ok()??
        .dyn_into()
        .ok()
}
