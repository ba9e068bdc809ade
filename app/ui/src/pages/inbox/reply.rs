//! The box that comments on the previewed task. It shares its draft with the task's own page.

use foldback_api::add_comment;
use foldback_model::ApiError;
use foldback_model::issues::AddComment;
use icondata_lu::LuLock;
use leptos::html::Textarea;
use leptos::prelude::*;

use super::preview::{Previewed, PreviewedTask};
use crate::components::sharing::unreached_mentions;
use crate::components::{Form, FormError, Icon, SubmitButton};
use crate::data::{Query, use_draft_save};
use crate::editor::{MarkdownEditor, ShownWhenSent, Uploads};
use crate::overlays::use_overlays;
use crate::pages::issues::task::Draft;
use crate::shell::use_shortcut;
use crate::store::{keep_draft, use_store};

#[component]
pub fn ReplyBox(task: Signal<PreviewedTask>, query: Query<Previewed>) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let id = task.read_untracked().issue.id;
    let draft_key = Draft::Comment.key(&task.read_untracked().issue.identifier);
    let text = RwSignal::new(String::new());
    let uploads = Uploads::new(text);
    keep_draft(draft_key.clone(), text);
    // The offer to share with someone who is mentioned stays after the reply has been sent.
    let last_sent = RwSignal::new(String::new());
    let written = Signal::derive(move || format!("{}\n\n{}", last_sent.get(), text.get()));

    let save = use_draft_save(&draft_key.clone(), move |idempotency_key| {
        let draft_key = draft_key.clone();
        async move {
            let sent = uploads.finish().await?;
            let request = AddComment {
                id: id.into(),
                body: sent
                    .parse()
                    .map_err(|problem: String| ApiError::invalid("Reply", problem))?,
                reopen: None,
                attachment_ids: None,
                idempotency_key,
            };
            let comment = add_comment(request).await?;
            store.discard_draft(&draft_key);
            if comment.hint.is_some() {
                overlays.say("Your comment did not wake the agent, because this task is closed.");
            }
            query.refresh().await;
            last_sent.try_set(sent.clone());
            // What was typed while it was under way is the start of the next comment.
            text.try_update(|text| {
                let rest = text.strip_prefix(&sent).unwrap_or(text);
                *text = rest.trim_start().to_owned();
            });
            Ok(())
        }
    });

    let area = NodeRef::<Textarea>::new();
    use_shortcut("m", move || {
        area.get_untracked()
            .is_some_and(|area| area.focus().is_ok())
    });
    view! {
        <ShownWhenSent save text uploads as_comment=true>
            <Form save class="grid grid-cols-1 gap-2">
                <MarkdownEditor
                    label="Reply"
                    text
                    uploads
                    area
                    placeholder="Reply, with @people or #tasks"
                >
                    <Show when=move || task.read().issue.visibility.is_private()>
                        <span class="hint flex items-center gap-1.5 text-private">
                            <Icon glyph=LuLock class="size-3.5" />
                            "Only this task's readers will see it"
                        </span>
                    </Show>
                    <SubmitButton save class="small">
                        "Add comment"
                    </SubmitButton>
                </MarkdownEditor>
                <FormError save />
                {unreached_mentions(id, written)}
            </Form>
        </ShownWhenSent>
    }
}
