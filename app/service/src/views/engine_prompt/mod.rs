//! What an engine is told when its run starts. The task is read with the run's own token, like anything that it asks for.

mod news;

use foldback_model::issue_views::{GetHeartbeatContext, HeartbeatContext};
use foldback_model::runs::{Reach, WakeReason};
use foldback_model::{ApiResult, IssueId, Time};

use crate::domains::runs::{Claimed, section};
use crate::kernel::Caller;
use crate::views::issue_views::get_heartbeat_context;

const HOW_TO_WORK: &str = "Use the tools of the MCP server `foldback` to read and change tasks. Foldback's API calls a task an issue. \
    The skill `paperclip` explains the tools, and how your shell can reach the API at $PAPERCLIP_API_URL/api.";
const HOW_TO_FINISH: &str = "When the work is finished, set the task's status with `update_issue`. \
    If you write no comment on the task, your final answer becomes one.";
const IN_CONVERSATION: &str = "This is a conversation, not a task to finish. The person watches your reply as you write it, \
    and it is kept as your answer, so write no comment and leave the task's status and assignee alone. \
    Create a task only if they ask for work.";
const ON_OPEN_WORK: &str = "You can read open work only.";
const ON_PRIVATE_WORK: &str = "This task is private. You can write only to it and to the tasks under it, \
    and you can reach no host on the network unless the operator has allowed it.";
const TEST: &str = "Someone is testing your set-up. Call the tool `who_am_i`, \
    say in one sentence who you are, and do nothing else.";
const NO_TASK: &str =
    "This run has no task of its own. `list_issues` finds those that are assigned to you.";

pub struct Prompt {
    pub text: String,
    /// It tells of all that happened before this.
    pub told_until: Time,
}

/// A resumed session has been told of everything before `since`.
pub async fn engine_prompt(run: &Claimed, since: Option<Time>) -> ApiResult<Prompt> {
    let caller = run.caller().await?;
    let told_until = sqlx::query_scalar!(r#"SELECT now() AS "now!""#)
        .fetch_one(caller.pool())
        .await?;
    let briefing = &run.briefing;
    let mut text = introduction(run) + &briefing.role + &run.folder_section();
    match run.issue_id {
        Some(issue_id) => text += &task(&caller, run, issue_id, since).await?,
        None if briefing.reason == WakeReason::AgentTest => text += &section("Test", TEST),
        None => text += &section("No task", NO_TASK),
    }
    text += &briefing.occasion;
    Ok(Prompt { text, told_until })
}

fn introduction(run: &Claimed) -> String {
    let briefing = &run.briefing;
    let identity = format!(
        "You are {}, an agent in Foldback. Your agent id is {}, and your company's id is {}. \
         You act for {}, and were woken because of: {}.",
        briefing.agent_name, run.agent_id, run.company_id, briefing.person_name, briefing.reason,
    );
    let mut paragraphs = vec![identity.as_str(), HOW_TO_WORK];
    if briefing.is_conversation {
        paragraphs.push(IN_CONVERSATION);
    } else if run.issue_id.is_some() {
        paragraphs.push(HOW_TO_FINISH);
    }
    match run.reach {
        Reach::Uncontained => {}
        Reach::OpenWork => paragraphs.push(ON_OPEN_WORK),
        Reach::PrivateWork => paragraphs.push(ON_PRIVATE_WORK),
    }
    paragraphs.join("\n\n") + "\n"
}

async fn task(
    caller: &Caller,
    run: &Claimed,
    issue_id: IssueId,
    since: Option<Time>,
) -> ApiResult<String> {
    let input = GetHeartbeatContext {
        id: issue_id.into(),
        wake_comment_id: None,
    };
    let context = get_heartbeat_context(caller, input).await?;
    let task = &context.issue.issue;
    let title = format!("Task {}: {}", task.identifier, task.title);
    let description = task.description.as_deref().unwrap_or_default();
    let mut text = section(&title, &format!("{}\n{description}", facts(&context, run)));

    let issue = caller.issue(&issue_id.into()).await?;
    let subtasks = news::subtasks(caller, &issue).await?;
    if !subtasks.is_empty() {
        text += &section("Subtasks", &subtasks);
    }
    let happenings = news::happenings(caller, run, &issue, since).await?;
    if !happenings.is_empty() {
        let title = match since {
            Some(_) => "Since your last run",
            None => "So far",
        };
        text += &section(title, &happenings);
    }
    Ok(text)
}

/// Only what belongs to the task itself. Quoting its neighbours would hide the run from those who cannot read them.
fn facts(context: &HeartbeatContext, run: &Claimed) -> String {
    let task = &context.issue.issue;
    let mut text = format!("- Status: {}\n- Priority: {}\n", task.status, task.priority);
    text += &run.briefing.tracking;
    if task.assignee_agent_id != Some(run.agent_id) {
        text += "- It is not assigned to you.\n";
    }
    for document in &context.issue.document_summaries {
        text += &format!("- Document, for `get_document`: {}\n", document.key);
    }
    for file in &context.attachments {
        let name = &file.original_filename;
        text += &format!("- Attachment, for `read_file`: {name} (id {})\n", file.id);
    }
    text
}
