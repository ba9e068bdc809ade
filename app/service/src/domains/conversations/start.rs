//! Starting a conversation: its task, the first question and the wake commit together.

use foldback_model::conversations::{Conversation, StartConversation};
use foldback_model::issues::{CreateIssue, Visibility};
use foldback_model::{ApiError, ApiResult, CommentId, IssueId, Title, first_chars};

use super::refusals;
use crate::domains::issues;
use crate::kernel::idempotency::{self, Claim};
use crate::kernel::{Caller, Created, Lock, Permission, markdown};

const TITLE_CHARS: usize = 80;
/// How much of a question is parsed for its title. Markup and links may take up most of it.
const OPENING_CHARS: usize = 2000;

pub async fn start_conversation(
    caller: &Caller,
    input: StartConversation,
) -> ApiResult<Created<Conversation>> {
    let Some(question) = input.body.content() else {
        return Err(ApiError::invalid("body", "must not be blank"));
    };
    let mut change = caller
        .change(input.company_id, Lock::Shared, Permission::Board)
        .await?;
    let key_scope = ("conversation", Some(input.company_id.uuid()));
    let key = &input.idempotency_key;
    let claim: Claim<IssueId> =
        idempotency::claim(&mut change.tx, caller, key_scope, key, &input).await?;
    let id = match claim {
        Claim::New(id) => id,
        Claim::Replay(id) => {
            let earlier = change.issue(&id.into()).await?;
            change.discard().await?;
            return Ok(Created::earlier(Conversation::from(&*earlier)));
        }
    };
    refusals::require_can_answer(&mut *change.tx, &change.member, input.agent_id).await?;

    let new_task = CreateIssue {
        visibility: Some(Visibility::Private),
        assignee_agent_id: Some(input.agent_id),
        ..CreateIssue::titled(input.company_id, title_of(question)?)
    };
    Box::pin(issues::create_in(&mut change, caller, id, &new_task)).await?;
    issues::store::conversations::mark(&mut change.tx, id, true).await?;
    let task = change.issue(&id.into()).await?;
    issues::append_comment(
        &mut change,
        &task,
        Some(&*task),
        CommentId::random(),
        question,
    )
    .await?;
    change.commit().await?;
    Ok(Created::fresh(Conversation::from(&*task)))
}

/// The question's first words, without their markup.
fn title_of(question: &str) -> ApiResult<Title> {
    let opening = markdown::plain(first_chars(question.trim_start(), OPENING_CHARS));
    let words = Vec::from_iter(opening.split_whitespace()).join(" ");
    // A question may be nothing but an image.
    let title = shortened(&words).parse().or_else(|_| "Question".parse());
    title.map_err(|problem: String| ApiError::invalid("body", problem))
}

/// Cuts at a space, unless there is none in the second half, as in Chinese.
fn shortened(words: &str) -> String {
    let start = first_chars(words, TITLE_CHARS);
    if start.len() == words.len() {
        return words.to_owned();
    }
    let ends_a_word = words[start.len()..].starts_with(' ');
    match start.rfind(' ') {
        Some(space) if !ends_a_word && space > start.len() / 2 => format!("{}…", &start[..space]),
        _ => format!("{start}…"),
    }
}
