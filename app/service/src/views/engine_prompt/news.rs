//! What has happened on a task, in words for a model.

use foldback_model::issue_views::Changed;
use foldback_model::issues::IssueStatus;
use foldback_model::{ApiResult, Direction, IssueId, Limit, Time};
use sqlx::PgPool;

use crate::domains::runs::Claimed;
use crate::kernel::paging::{Age, Window};
use crate::kernel::{Caller, ReadableIssue};
use crate::views::issue_views::changes_in;

/// Of each kind.
const MAX_ENTRIES: i32 = 200;
/// About 50,000 tokens. The latest entry is told whatever its length.
const MAX_BYTES: usize = 200_000;
const MAX_SUBTASKS: i64 = 50;
const LEFT_OUT: &str = "Earlier entries are left out. `list_comments` has every comment.";

struct Entry {
    at: Time,
    text: String,
}

/// A private subtask of an open task is left out, because it would make the run private.
pub(super) async fn subtasks(caller: &Caller, issue: &ReadableIssue) -> ApiResult<String> {
    let subtasks = sqlx::query!(
        r#"SELECT id AS "id!: IssueId", identifier AS "identifier!", title AS "title!", status AS "status!: IssueStatus"
           FROM readable_issues($1) WHERE parent_id = $2 AND visibility = $3 ORDER BY created_at DESC LIMIT $4"#,
        issue.member().reader() as _,
        issue.id as _,
        issue.visibility,
        MAX_SUBTASKS,
    )
    .fetch_all(caller.pool())
    .await?;
    let ids = Vec::from_iter(subtasks.iter().map(|task| task.id));
    caller.served("engine_prompt", &ids).await?;
    let mut text = String::new();
    for task in subtasks.iter().rev() {
        text += &format!("- {} ({}): {}\n", task.identifier, task.status, task.title);
    }
    Ok(text)
}

/// Comments, changes and answers, oldest first.
pub(super) async fn happenings(
    caller: &Caller,
    run: &Claimed,
    issue: &ReadableIssue,
    since: Option<Time>,
) -> ApiResult<String> {
    let db = caller.pool();
    let mut entries = comments(db, run, issue, since).await?;
    let mut is_cut = entries.len() == MAX_ENTRIES as usize;
    entries.extend(changes(db, issue, since).await?);
    entries.extend(answers(db, issue, since).await?);
    entries.sort_by_key(|entry| entry.at);

    let mut told = Vec::new();
    let mut bytes = 0;
    for entry in entries.iter().rev() {
        if bytes > MAX_BYTES {
            is_cut = true;
            break;
        }
        bytes += entry.text.len();
        let time = entry.at.format("%Y-%m-%d %H:%M UTC");
        told.push(format!("## {time}: {}", entry.text));
    }
    if is_cut {
        told.push(LEFT_OUT.into());
    }
    told.reverse();
    Ok(told.join("\n\n"))
}

async fn comments(
    db: &PgPool,
    run: &Claimed,
    issue: &ReadableIssue,
    since: Option<Time>,
) -> ApiResult<Vec<Entry>> {
    let rows = sqlx::query_file!(
        "src/views/engine_prompt/comments.sql",
        issue.id as _,
        since,
        run.agent_id as _,
        run.user_id,
        &run.briefing.comment_ids as _,
        i64::from(MAX_ENTRIES),
        run.briefing.is_conversation,
    )
    .fetch_all(db)
    .await?;
    let mut entries = Vec::new();
    for row in rows {
        let verb = if row.is_edited {
            "edited a comment"
        } else {
            "commented"
        };
        entries.push(Entry {
            at: row.at,
            text: format!("{} {verb}\n\n{}", row.author, row.body),
        });
    }
    Ok(entries)
}

/// A new session is told how the task stands, and needs none of these.
async fn changes(db: &PgPool, issue: &ReadableIssue, since: Option<Time>) -> ApiResult<Vec<Entry>> {
    let Some(since) = since else {
        return Ok(Vec::new());
    };
    let limit = Some(Limit::clamped(MAX_ENTRIES));
    let window = Window::new(limit, None, &None, Age::start(Direction::Desc))?;
    let mut entries = Vec::new();
    for change in changes_in(db, issue, &window, Direction::Desc).await? {
        if change.created_at > since {
            entries.push(Entry {
                at: change.created_at,
                text: in_words(&change.what),
            });
        }
    }
    Ok(entries)
}

fn in_words(change: &Changed) -> String {
    match change {
        Changed::Status { from, to } => format!("The status went from {from} to {to}"),
        Changed::Priority { from, to } => format!("The priority went from {from} to {to}"),
        Changed::Title { .. } => "The title was changed".into(),
        Changed::Description => "The description was changed".into(),
        Changed::Assignee { .. } => "The assignee was changed".into(),
        Changed::Responsible { .. } => "Someone else became responsible for the task".into(),
        Changed::Parent { .. } | Changed::Project { .. } => "The task was moved".into(),
        Changed::Goal { .. } => "The goal was changed".into(),
        Changed::Labels { .. } => "The labels were changed".into(),
        Changed::DueDate { to: Some(day), .. } => format!("The due date was set to {day}"),
        Changed::DueDate { to: None, .. } => "The due date was removed".into(),
        Changed::MadePrivate => "The task was made private".into(),
        Changed::Opened => "The task was opened to the company".into(),
        Changed::Paused => "The task was paused".into(),
        Changed::Resumed => "The task was resumed".into(),
    }
}

async fn answers(db: &PgPool, issue: &ReadableIssue, since: Option<Time>) -> ApiResult<Vec<Entry>> {
    let rows = sqlx::query!(
        r#"SELECT resolved_at AS "at!", status, payload, result AS "result!" FROM interactions
           WHERE issue_id = $1 AND resolved_at > coalesce($2::timestamptz, '-infinity') AND result IS NOT NULL
               -- The engine had the answer to a request for permission at once.
               AND NOT payload ? 'permissionForRunId'
           ORDER BY resolved_at DESC LIMIT $3"#,
        issue.id as _,
        since,
        i64::from(MAX_ENTRIES),
    )
    .fetch_all(db)
    .await?;
    let mut entries = Vec::new();
    for row in rows {
        let text = format!(
            "A question was {}\n\nQuestion: {}\n\nResult: {}",
            row.status, row.payload, row.result
        );
        entries.push(Entry { at: row.at, text });
    }
    Ok(entries)
}
