//! The box that answers a run. A reply is a comment on its task that mentions its agent, which wakes that agent even if
//! the task is closed or someone else's.

use foldback_api::{add_comment, list_issue_runs};
use foldback_model::issues::{AddComment, ListOnIssue};
use foldback_model::runs::Run;
use foldback_model::{AgentId, ApiError, CommentId, IssueId, RunId, Subject};
use leptos::prelude::*;

use crate::components::{Form, FormError, SubmitButton};
use crate::data::use_draft_save;
use crate::editor::{MarkdownEditor, mention};
use crate::store::{keep_draft, use_store};

const NEWEST_RUNS: i32 = 20;

/// What became of the last reply.
#[derive(Clone, Copy)]
enum Sent {
    Woke(RunId),
    WokeNobody,
    Unknown,
}

#[component]
pub(super) fn Reply(run: Run, issue_id: IssueId, identifier: String) -> impl IntoView {
    let store = use_store();
    let agent_id = run.agent_id;
    let text = RwSignal::new(String::new());
    let sent = RwSignal::new(None::<Sent>);
    let draft_key = format!("reply {}", run.id);
    keep_draft(draft_key.clone(), text);

    let greeting = mention(&Subject::Agent(agent_id), &run.agent_name);
    let save = use_draft_save(&draft_key.clone(), move |idempotency_key| {
        let typed = text.get_untracked();
        let body = format!("{greeting}\n\n{typed}");
        let draft_key = draft_key.clone();
        sent.set(None);
        async move {
            if typed.trim().is_empty() {
                return Err(ApiError::invalid("Reply", "must not be blank"));
            }
            let request = AddComment {
                id: issue_id.into(),
                body: body
                    .parse()
                    .map_err(|problem: String| ApiError::invalid("Reply", problem))?,
                reopen: None,
                attachment_ids: None,
                idempotency_key,
            };
            let comment = add_comment(request).await?;
            store.discard_draft(&draft_key);
            // What was typed while it was under way is the start of the next reply.
            text.try_update(|text| {
                let rest = text.strip_prefix(&typed).unwrap_or(text);
                *text = rest.trim_start().to_owned();
            });
            sent.try_set(Some(outcome(issue_id, agent_id, comment.id).await));
            Ok(())
        }
    });

    let placeholder = format!("Reply to {}", run.agent_name);
    let hint =
        format!("It becomes a comment on {identifier}, which all who can read that task will see.");
    view! {
        <Form save class="grid grid-cols-1 gap-2">
            <MarkdownEditor label="Reply" text placeholder>
                <SubmitButton save class="small">
                    "Send reply"
                </SubmitButton>
            </MarkdownEditor>
            <FormError save />
            <div aria-live="polite" class="empty:hidden">
                {move || sent.get().map(confirmation)}
            </div>
            <p class="hint">{hint}</p>
        </Form>
    }
}

async fn outcome(issue_id: IssueId, agent_id: AgentId, comment_id: CommentId) -> Sent {
    let Ok(runs) = list_issue_runs(ListOnIssue::first(NEWEST_RUNS, issue_id)).await else {
        return Sent::Unknown;
    };
    let comment_id = comment_id.to_string();
    let answers_it = |run: &&Run| {
        let context = run
            .content
            .as_ref()
            .map(|content| &content.context_snapshot);
        let ids = context.and_then(|context| context["wakeCommentIds"].as_array());
        run.agent_id == agent_id && ids.into_iter().flatten().any(|id| *id == comment_id)
    };
    runs.iter()
        .find(answers_it)
        .map_or(Sent::WokeNobody, |run| Sent::Woke(run.id))
}

fn confirmation(sent: Sent) -> AnyView {
    match sent {
        Sent::Woke(id) => view! {
            <p class="notice good">
                "Sent. " <a class="font-medium underline" href=format!("/runs/{id}")>
                    "Open the run that answers it"
                </a>
            </p>
        }
        .into_any(),
        Sent::WokeNobody => view! {
            <p class="notice">
                "Sent, but no run was queued. The task may be paused, or the agent may not be set up to wake."
            </p>
        }
        .into_any(),
        Sent::Unknown => view! { <p class="notice good">"Sent."</p> }.into_any(),
    }
}
