//! An approval's comments.

use foldback_api::add_approval_comment;
use foldback_model::Subject;
use foldback_model::approvals::{APPROVAL_COMMENTS_SHOWN, AddApprovalComment, ApprovalComment};
use icondata_lu::LuLock;
use leptos::prelude::*;

use super::page::Shown;
use crate::address::{use_navigator, use_parameter};
use crate::components::comments::CommentCard;
use crate::components::{Field, Form, FormError, Icon, Section, SubmitButton};
use crate::data::{part, use_draft_save};
use crate::editor::{MarkdownEditor, ShownWhenSent};
use crate::store::{keep_draft, use_store};

#[component]
pub(super) fn Thread(shown: Shown) -> impl IntoView {
    let store = use_store();
    let comments = part(shown.data, |data| data.comments.clone());
    let earlier = part(shown.data, |data| {
        (data.comments_from > 0).then(|| (data.comments_from - APPROVAL_COMMENTS_SHOWN).max(0))
    });
    let later = part(shown.data, |data| {
        let next = data
            .comments_from
            .saturating_add(data.comments.len() as i32);
        (next < data.comment_count).then_some(next)
    });
    let link = |label: &'static str, from: Signal<Option<i32>>| {
        move || {
            let href = format!("?comments={}", from.get()?);
            Some(view! {
                <a class="button small justify-self-center" data-noscroll="" href=href>
                    {label}
                </a>
            })
        }
    };
    let id = |comment: &ApprovalComment| comment.id;
    view! {
        <Section title="Thread">
            {link("Earlier comments", earlier)}
            <ol class="grid grid-cols-1 gap-2.5 not-has-[li]:hidden">
                <For each=move || comments.get() key=id children=comment_card />
            </ol> {link("Later comments", later)} <Show when=move || store.may_write()>
                <CommentForm shown />
            </Show> <Show when=move || !store.may_write() && comments.read().is_empty()>
                <p class="text-soft">"No comments."</p>
            </Show>
        </Section>
    }
}

fn comment_card(comment: ApprovalComment) -> impl IntoView {
    let author = Subject::either(comment.author_user_id.as_deref(), comment.author_agent_id);
    // An imported comment may have no author, and then reads as "Someone".
    let author = author.unwrap_or(Subject::User(String::new()));
    let html = comment.body_html;
    view! {
        <li>
            <CommentCard
                author
                on_behalf_of=comment.on_behalf_of_user_id
                created_at=comment.created_at
            >
                <div class="prose" inner_html=html />
            </CommentCard>
        </li>
    }
}

#[component]
fn CommentForm(shown: Shown) -> impl IntoView {
    let store = use_store();
    let navigator = use_navigator();
    let field = Field::new("Comment");
    let draft_key = move || format!("comment {}", shown.id);
    keep_draft(draft_key(), field.text);
    let shows_earlier = use_parameter("comments");

    let save = use_draft_save(&draft_key(), move |idempotency_key| {
        let sent = field.text.get_untracked();
        let body = field.parse();
        let shows_latest = shows_earlier.read_untracked().is_empty();
        async move {
            let request = AddApprovalComment {
                id: shown.id,
                body: body?,
                idempotency_key,
            };
            add_approval_comment(request).await?;
            store.discard_draft(&draft_key());
            if shows_latest {
                shown.query.refresh().await;
            }
            let Some(typed) = field.text.try_get_untracked() else {
                return Ok(());
            };
            // What was typed while it was being sent stays.
            let unsent = typed.strip_prefix(&sent).unwrap_or(&typed);
            field.text.set(unsent.trim_start().into());
            if !shows_latest {
                navigator.set_parameters(&[("comments", "")]);
            }
            Ok(())
        }
    });
    let lock = move || {
        let is_private = shown.approval.read().visibility.is_private();
        is_private.then(|| view! { <Icon glyph=LuLock class="size-3.5 text-private" /> })
    };
    view! {
        <ShownWhenSent save text=field.text as_comment=true>
            <Form save class="grid grid-cols-1 gap-2">
                <MarkdownEditor
                    label=field.label
                    text=field.text
                    placeholder="Leave a comment…"
                    template=true
                >
                    <span class="hint flex items-center gap-1.5">
                        {lock} "Whoever reads this approval will see it"
                    </span>
                    <SubmitButton save class="small">
                        "Add comment"
                    </SubmitButton>
                </MarkdownEditor>
                <FormError save />
            </Form>
        </ShownWhenSent>
    }
}
