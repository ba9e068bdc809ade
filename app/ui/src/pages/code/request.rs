//! The box that asks for changes. What it sends is a comment on the task that last changed the branch.

use foldback_api::{add_comment, get_branch};
use foldback_model::branches::{Branch, BranchTask};
use foldback_model::issues::AddComment;
use foldback_model::{ApiError, ApiResult, RecordPath, Subject, WorkspaceId};
use icondata_lu::LuMessageSquareDiff;
use leptos::html::Textarea;
use leptos::prelude::*;
use web_sys::FocusOptions;

use super::quoting::may_hold_quote;
use crate::components::{Button, Form, FormError, Icon, SubmitButton};
use crate::data::{Save, use_draft_save};
use crate::editor::MarkdownEditor;
use crate::overlays::{Question, use_overlays};
use crate::store::{AppStore, keep_draft, use_store};

/// What the box shares with the lines that can be quoted in it.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub is_possible: Memo<bool>,
    branch: Signal<Branch>,
    text: RwSignal<String>,
    is_open: RwSignal<bool>,
    area: NodeRef<Textarea>,
}

impl Request {
    pub fn new(branch: Signal<Branch>) -> Self {
        let store = use_store();
        let request = Self {
            is_possible: Memo::new(move |_| {
                let branch = branch.read();
                store.may_write() && branch.task.is_some() && branch.head.is_some()
            }),
            branch,
            text: RwSignal::new(String::new()),
            is_open: RwSignal::new(false),
            area: NodeRef::new(),
        };
        keep_draft(request.draft_key(), request.text);
        // A draft opens the box, and deleting its text does not close it.
        Effect::new(move || {
            if !request.text.read().is_empty() && !request.is_open.get_untracked() {
                request.is_open.set(true);
            }
        });
        request
    }

    /// Adds a paragraph, and puts the cursor after it.
    pub fn append(self, quotation: &str) {
        self.text.update(|text| {
            let typed = text.trim_end();
            let gap = if typed.is_empty() { "" } else { "\n\n" };
            *text = format!("{typed}{gap}{quotation}");
        });
        self.open();
    }

    fn open(self) {
        self.is_open.set(true);
        // By then the box is drawn, and holds its text.
        request_animation_frame(move || _ = self.focus());
    }

    /// The reader keeps their place in the diff, because the box stays at the foot of the screen.
    fn focus(self) -> Option<()> {
        let area = self.area.try_get_untracked()??;
        let options = FocusOptions::new();
        options.set_prevent_scroll(true);
        area.focus_with_options(&options).ok()?;
        let end = area.text_length();
        area.set_selection_range(end, end).ok()?;
        area.set_scroll_top(area.scroll_height());
        Some(())
    }

    fn draft_key(self) -> String {
        format!("changes {}", self.branch.read_untracked().id)
    }

    /// What was typed while `sent` was under way is the start of the next request.
    fn clear(self, sent: &str) {
        let is_empty = self.text.try_update(|text| {
            let rest = text.strip_prefix(sent).unwrap_or(text);
            *text = rest.trim_start().to_owned();
            text.is_empty()
        });
        if is_empty == Some(true) {
            self.is_open.set(false);
        }
    }
}

#[component]
pub(super) fn RequestBox(request: Request, on_change: Callback<()>) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let save = use_send(request, on_change);
    let discard = move |_| {
        let question = Question::new("Discard this request?", "Discard").dangerous();
        let typed = request.text.get_untracked();
        overlays.spawn(async move {
            if typed.trim().is_empty() || overlays.confirm(question).await {
                request.clear(&typed);
            }
            Ok(())
        });
    };
    let effect = move || Some(effect_on(store, request.branch.read().task.as_ref()?));
    let warning = move || {
        let branch = request.branch.read();
        if branch.can_quote {
            return None;
        }
        let words = wider_audience(branch.task.as_ref()?);
        Some(view! {
            <p role="note" class="notice">
                {words}
            </p>
        })
    };
    let closed = move || {
        view! {
            <div class="flex flex-wrap items-center gap-x-3 gap-y-1">
                <Button on:click=move |_| request.open()>
                    <Icon glyph=LuMessageSquareDiff class="text-soft" />
                    "Ask for changes"
                </Button>
                <span class="hint">"Press a line's number to quote it."</span>
            </div>
        }
    };
    view! {
        <Show when=move || request.is_possible.get()>
            <Show when=move || request.is_open.get() fallback=closed>
                <Form save class="change-request">
                    <MarkdownEditor
                        label="Changes to ask for"
                        text=request.text
                        area=request.area
                        placeholder="What should change?"
                    >
                        <Button class="small quiet" on:click=discard>
                            "Discard"
                        </Button>
                        <SubmitButton save class="small">
                            "Send request"
                        </SubmitButton>
                    </MarkdownEditor>
                    <FormError save />
                    {warning}
                    <p class="hint">{effect}</p>
                </Form>
            </Show>
        </Show>
    }
}

fn use_send(request: Request, on_change: Callback<()>) -> Save {
    let store = use_store();
    let overlays = use_overlays();
    use_draft_save(&request.draft_key(), move |idempotency_key| {
        let typed = request.text.get();
        let draft_key = request.draft_key();
        let Branch { id, task, .. } = request.branch.get();
        async move {
            let task = task.ok_or_else(|| ApiError::not_found("Task"))?;
            if typed.trim().is_empty() {
                return Err(ApiError::invalid("Request", "must not be blank"));
            }
            let body = typed
                .parse()
                .map_err(|problem: String| ApiError::invalid("Request", problem))?;
            if may_hold_quote(&typed) && !is_safe_to_quote(id, &task).await? {
                let title = format!("Quote private code on {}?", task.identifier);
                let question = Question::new(title, "Send anyway").text(wider_audience(&task));
                if !overlays.confirm(question.dangerous()).await {
                    return Ok(());
                }
            }
            let comment = AddComment {
                id: task.id.into(),
                body,
                reopen: Some(true),
                attachment_ids: None,
                idempotency_key,
            };
            add_comment(comment).await?;
            store.discard_draft(&draft_key);
            request.clear(&typed);
            overlays.say(format!("Sent as a comment on {}", task.identifier));
            on_change.try_run(());
            Ok(())
        }
    })
}

/// It asks the server, because the task may have been shared since the page last heard of it.
async fn is_safe_to_quote(id: WorkspaceId, task: &BranchTask) -> ApiResult<bool> {
    let branch = get_branch(RecordPath { id }).await?;
    Ok(branch.can_quote && branch.task.is_some_and(|now| now.id == task.id))
}

fn wider_audience(task: &BranchTask) -> String {
    format!(
        "Some who can read {} may be unable to read this branch. They will see whatever you quote from it.",
        task.identifier
    )
}

fn effect_on(store: AppStore, task: &BranchTask) -> String {
    let comment = if task.status.is_closed() {
        format!("This reopens {} with a comment", task.identifier)
    } else {
        format!("This is a comment on {}", task.identifier)
    };
    match task.assignee_agent_id {
        Some(agent) => format!(
            "{comment}, and wakes {}.",
            store.name(&Subject::Agent(agent))
        ),
        None => format!("{comment}. It has no agent to wake."),
    }
}
