//! What a starting run is told. All of it is about tasks that the run is linked to.

use std::collections::BTreeMap;
use std::fmt::Write;

use foldback_model::ApiResult;
use serde_json::{Value, json};
use sqlx::PgConnection;
use uuid::Uuid;

#[non_exhaustive]
pub struct Briefing {
    /// Markdown, for standard input.
    pub prompt: String,
    /// The `PAPERCLIP_*` variables that do not depend on the server.
    pub variables: BTreeMap<&'static str, String>,
    /// For an HTTP adapter.
    pub context: Value,
}

pub(super) async fn of(db: &mut PgConnection, run_id: Uuid) -> ApiResult<Briefing> {
    let row = sqlx::query!(
        r#"SELECT r.company_id, r.agent_id, r.issue_id, r.wake_reason, r.invocation_source, r.context, g.name, g.capabilities,
               i.identifier AS "identifier?", i.title AS "title?", i.description, i.status AS "status?", i.priority AS "priority?",
               ARRAY(
                   SELECT body FROM issue_comments WHERE issue_id = i.id AND deleted_at IS NULL AND id::text IN (
                       SELECT jsonb_array_elements_text(r.context -> 'wakeCommentIds') UNION SELECT r.context ->> 'wakeCommentId'
                   ) ORDER BY created_at
               ) AS "comments!", a.id AS "approval_id?", a.decision_note
           FROM runs r JOIN agents g ON g.id = r.agent_id
           LEFT JOIN issues i ON i.id = r.issue_id
           LEFT JOIN readable_approvals(r.company_id, r.responsible_user_id, r.agent_id) a ON a.id = r.approval_id
           WHERE r.id = $1"#,
        run_id,
    )
    .fetch_one(db)
    .await?;
    let mut wake = row.context;
    (wake["issueId"], wake["taskId"]) = (json!(row.issue_id), json!(row.issue_id));
    (wake["wakeReason"], wake["wakeSource"]) =
        (json!(row.wake_reason), json!(row.invocation_source));
    wake["decisionNote"] = json!(row.decision_note);

    let mut prompt = format!(
        "You are {}, an agent in Foldback. You were woken because of: {}.\n",
        row.name, row.wake_reason
    );
    prompt += "The API is at $PAPERCLIP_API_URL/api, your bearer token is $PAPERCLIP_API_KEY, and GET /api/skills/paperclip explains it.\n";
    let task = row.identifier.as_ref().zip(row.title.as_ref());
    let task = task.map(|(identifier, title)| {
        (
            format!("Task {identifier}: {title}"),
            row.description.clone().unwrap_or_default(),
        )
    });
    let decision = row.approval_id.map(|id| {
        (
            format!(
                "Approval {id}: {}",
                wake["approvalStatus"].as_str().unwrap_or_default()
            ),
            row.decision_note.unwrap_or_default(),
        )
    });
    let titled = |title: &str, text: Option<String>| text.map(|text| (title.to_owned(), text));
    let request = Some(&wake["payload"])
        .filter(|payload| !payload.is_null())
        .map(Value::to_string);
    let comments = row
        .comments
        .into_iter()
        .map(|body| titled("New comment", Some(body)));
    let sections = [titled("What you do", row.capabilities), task]
        .into_iter()
        .chain(comments)
        .chain([decision, titled("Payload", request)]);
    for (title, text) in sections.flatten() {
        let _ = write!(prompt, "\n# {title}\n\n{text}\n");
    }

    let text = |field: &str| wake[field].as_str().map(String::from);
    let linked = wake["issueIds"]
        .as_array()
        .map(|ids| Vec::from_iter(ids.iter().filter_map(Value::as_str)).join(","));
    let variables = [
        ("PAPERCLIP_AGENT_ID", Some(row.agent_id.to_string())),
        ("PAPERCLIP_COMPANY_ID", Some(row.company_id.to_string())),
        ("PAPERCLIP_RUN_ID", Some(run_id.to_string())),
        ("PAPERCLIP_TASK_ID", text("issueId")),
        ("PAPERCLIP_WAKE_REASON", text("wakeReason")),
        ("PAPERCLIP_WAKE_COMMENT_ID", text("wakeCommentId")),
        ("PAPERCLIP_WAKE_PAYLOAD_JSON", Some(wake.to_string())),
        ("PAPERCLIP_APPROVAL_ID", text("approvalId")),
        ("PAPERCLIP_APPROVAL_STATUS", text("approvalStatus")),
        ("PAPERCLIP_LINKED_ISSUE_IDS", linked),
    ];
    let variables = variables
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
        .collect();
    let mut context = wake.clone();
    (context["paperclipWake"], context["paperclipTaskMarkdown"]) = (wake, json!(prompt));
    context["paperclipIssue"] = json!(row.issue_id.map(|id| json!({
        "id": id, "identifier": row.identifier, "title": row.title, "description": row.description, "status": row.status, "priority": row.priority,
    })));
    Ok(Briefing {
        prompt,
        variables,
        context,
    })
}
