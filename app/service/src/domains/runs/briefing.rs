//! What a starting run is told. All of it is about tasks that the run is linked to.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use foldback_model::issues::{IssueStatus, Priority};
use foldback_model::runs::{WakeReason, WakeSource};
use foldback_model::{AgentId, ApiResult, ApprovalId, CommentId, CompanyId, IssueId, RunId};
use serde_json::{Value, json};
use sqlx::PgConnection;

use super::background;

const IN_CONVERSATION: &str = "This is a conversation. Unless you comment, your output is shown as your answer: \
    what a program writes to standard output, or the body of a service's reply. Leave the task's status and assignee alone.";
/// About 50,000 tokens. The latest message is told whatever its length.
const MAX_CONVERSATION_BYTES: usize = 200_000;

/// The variables that repeat a field of the wake, if it has that field.
const WAKE_VARIABLES: [(&str, &str); 5] = [
    ("PAPERCLIP_TASK_ID", "issueId"),
    ("PAPERCLIP_WAKE_REASON", "wakeReason"),
    ("PAPERCLIP_WAKE_COMMENT_ID", "wakeCommentId"),
    ("PAPERCLIP_APPROVAL_ID", "approvalId"),
    ("PAPERCLIP_APPROVAL_STATUS", "approvalStatus"),
];

#[non_exhaustive]
pub struct Briefing {
    /// Markdown, for standard input.
    pub prompt: String,
    /// The `PAPERCLIP_*` variables that do not depend on the server.
    pub variables: BTreeMap<&'static str, String>,
    /// For an HTTP adapter.
    pub context: Value,
    // The rest is for an engine's prompt, which has more of the task.
    pub(crate) agent_name: String,
    pub(crate) person_name: String,
    pub(crate) reason: WakeReason,
    pub(crate) is_conversation: bool,
    /// The comments that woke it.
    pub(crate) comment_ids: Vec<CommentId>,
    /// A list item each for the task's labels, due date and goal, if it has them.
    pub(crate) tracking: String,
    /// The sections on what the agent does, and how.
    pub(crate) role: String,
    /// The sections on what woke it: a decision, a payload, finished subtasks, or an earlier run.
    pub(crate) occasion: String,
}

/// The run and its agent, with its task and its approval if it has them.
struct Facts {
    company_id: CompanyId,
    agent_id: AgentId,
    issue_id: Option<IssueId>,
    wake_reason: String,
    invocation_source: WakeSource,
    context: Value,
    agent_name: String,
    person_name: String,
    capabilities: Option<String>,
    instructions: Option<String>,
    identifier: Option<String>,
    title: Option<String>,
    description: Option<String>,
    status: Option<IssueStatus>,
    priority: Option<Priority>,
    labels: Vec<String>,
    due_date: Option<NaiveDate>,
    today: NaiveDate,
    goal: Option<String>,
    is_conversation: bool,
    comments: Vec<String>,
    messages: Vec<String>,
    approval_id: Option<ApprovalId>,
    decision_note: Option<String>,
}

pub(super) async fn of(db: &mut PgConnection, run_id: RunId) -> ApiResult<Briefing> {
    let facts = sqlx::query_file_as!(Facts, "src/domains/runs/briefing.sql", run_id as _)
        .fetch_one(&mut *db)
        .await?;
    let wake = facts.wake();
    let occasion = facts.occasion() + &background::of(db, run_id).await?;
    let prompt = facts.prompt() + &occasion;
    let comment_ids = serde_json::from_value(wake["wakeCommentIds"].clone()).unwrap_or_default();
    Ok(Briefing {
        variables: facts.variables(run_id, &wake),
        context: facts.http_context(wake, &prompt),
        prompt,
        reason: WakeReason::from_text(&facts.wake_reason),
        is_conversation: facts.is_conversation,
        comment_ids,
        tracking: facts.tracking(),
        role: facts.role(),
        occasion,
        agent_name: facts.agent_name,
        person_name: facts.person_name,
    })
}

/// A part of a prompt.
pub(crate) fn section(title: &str, text: &str) -> String {
    format!("\n# {title}\n\n{text}\n")
}

impl Facts {
    /// Why the run was woken, in Paperclip's form.
    fn wake(&self) -> Value {
        let mut wake = self.context.clone();
        wake["issueId"] = json!(self.issue_id);
        wake["taskId"] = json!(self.issue_id);
        wake["wakeReason"] = json!(self.wake_reason);
        wake["wakeSource"] = json!(self.invocation_source);
        wake["decisionNote"] = json!(self.decision_note);
        wake
    }

    fn prompt(&self) -> String {
        let mut prompt = format!(
            "You are {}, an agent in Foldback. You were woken because of: {}.\n\
             The API is at $PAPERCLIP_API_URL/api, your bearer token is $PAPERCLIP_API_KEY, \
             and GET /api/skills/paperclip explains it.\n",
            self.agent_name, self.wake_reason,
        );
        prompt += &self.role();
        if let (Some(identifier), Some(title)) = (&self.identifier, &self.title) {
            let description = self.description.as_deref().unwrap_or_default();
            let mut text = self.tracking();
            if !text.is_empty() {
                text.push('\n');
            }
            text += description;
            prompt += &section(&format!("Task {identifier}: {title}"), &text);
        }
        if self.is_conversation {
            return prompt + &self.conversation();
        }
        for comment in &self.comments {
            prompt += &section("New comment", comment);
        }
        prompt
    }

    fn tracking(&self) -> String {
        let mut text = String::new();
        if !self.labels.is_empty() {
            text += &format!("- Labels: {}\n", self.labels.join(", "));
        }
        if let Some(day) = self.due_date {
            text += &format!("- Due: {day} (today is {})\n", self.today);
        }
        if let Some(goal) = &self.goal {
            text += &format!("- Goal: {goal}\n");
        }
        text
    }

    fn conversation(&self) -> String {
        let mut sections = Vec::new();
        let mut bytes = 0;
        for message in &self.messages {
            if bytes > MAX_CONVERSATION_BYTES {
                break;
            }
            bytes += message.len();
            sections.push(section("Message", message));
        }
        sections.push(section("Conversation", IN_CONVERSATION));
        sections.reverse();
        sections.concat()
    }

    fn role(&self) -> String {
        let mut text = String::new();
        if let Some(capabilities) = &self.capabilities {
            text += &section("What you do", capabilities);
        }
        if let Some(instructions) = &self.instructions {
            text += &section("Your instructions", instructions);
        }
        text
    }

    fn occasion(&self) -> String {
        let mut text = String::new();
        if let Some(id) = self.approval_id {
            let status = self.context["approvalStatus"].as_str().unwrap_or_default();
            let note = self.decision_note.as_deref().unwrap_or_default();
            text += &section(&format!("Approval {id}: {status}"), note);
        }
        let payload = &self.context["payload"];
        if !payload.is_null() {
            text += &section("Payload", &payload.to_string());
        }
        text
    }

    fn variables(&self, run_id: RunId, wake: &Value) -> BTreeMap<&'static str, String> {
        let mut variables = BTreeMap::from([
            ("PAPERCLIP_AGENT_ID", self.agent_id.to_string()),
            ("PAPERCLIP_COMPANY_ID", self.company_id.to_string()),
            ("PAPERCLIP_RUN_ID", run_id.to_string()),
            ("PAPERCLIP_WAKE_PAYLOAD_JSON", wake.to_string()),
        ]);
        for (name, field) in WAKE_VARIABLES {
            if let Some(value) = wake[field].as_str() {
                variables.insert(name, value.into());
            }
        }
        if let Some(linked) = wake["issueIds"].as_array() {
            let ids = Vec::from_iter(linked.iter().filter_map(Value::as_str));
            variables.insert("PAPERCLIP_LINKED_ISSUE_IDS", ids.join(","));
        }
        variables
    }

    fn http_context(&self, wake: Value, prompt: &str) -> Value {
        let task = self.issue_id.map(|id| {
            json!({
                "id": id,
                "identifier": self.identifier,
                "title": self.title,
                "description": self.description,
                "status": self.status,
                "priority": self.priority,
                "dueDate": self.due_date,
            })
        });
        let mut context = wake.clone();
        context["paperclipWake"] = wake;
        context["paperclipTaskMarkdown"] = json!(prompt);
        context["paperclipIssue"] = json!(task);
        context
    }
}
