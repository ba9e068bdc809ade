//! Creating a task.

use foldback_model::{
    ApiError, ApiResult, CreateIssue, CreateSubtask, CreatedIssue, ErrorCode, Issue, IssueStatus,
    Markdown, Priority, Subject, Visibility,
};
use serde_json::json;
use uuid::Uuid;

use super::birthplace::{Birth, Birthplace};
use super::{assignment, blockers, texts};
use crate::access::reasons::{self, Terms};
use crate::access::{Change, Lock, Need, is_plugin};
use crate::idempotency::{self, Claim};
use crate::runs::{checkout, wakes};
use crate::{Caller, Created, search, tree_control};

pub async fn create_issue(caller: &Caller, input: CreateIssue) -> ApiResult<Created<CreatedIssue>> {
    create(caller, input, false).await
}

pub async fn create_subtask(
    caller: &Caller,
    input: CreateSubtask,
) -> ApiResult<Created<CreatedIssue>> {
    let parent = caller.issue(&input.id).await?;
    let criteria = String::from_iter(
        input
            .acceptance_criteria
            .iter()
            .flatten()
            .map(|line| format!("\n- {line}")),
    );
    let mut description = input.description;
    if !criteria.is_empty() {
        let text = format!(
            "{}\n\n## Acceptance Criteria\n{criteria}",
            description.as_deref().unwrap_or_default()
        );
        description = Some(
            text.trim_start_matches('\n')
                .parse()
                .map_err(|problem| ApiError::invalid("description", problem))?,
        );
    }
    let task = CreateIssue {
        company_id: parent.company_id,
        parent_id: Some(input.id),
        title: input.title,
        description,
        status: input.status,
        priority: input.priority,
        visibility: input.visibility,
        project_id: input.project_id,
        assignee_user_id: input.assignee_user_id,
        assignee_agent_id: input.assignee_agent_id,
        responsible_user_id: input.responsible_user_id,
        blocked_by_issue_ids: input.blocked_by_issue_ids,
        idempotency_key: input.idempotency_key,
    };
    create(caller, task, input.block_parent_until_done == Some(true)).await
}

async fn create(
    caller: &Caller,
    input: CreateIssue,
    blocks_parent: bool,
) -> ApiResult<Created<CreatedIssue>> {
    let lock = if blocks_parent {
        Lock::Exclusive
    } else {
        Lock::Shared
    };
    let mut change = caller.change(input.company_id, lock, Need::Writer).await?;
    let id = match idempotency::claim(
        &mut change.tx,
        caller,
        ("issue", input.company_id),
        &input.idempotency_key,
        &input,
    )
    .await?
    {
        Claim::New(id) => id,
        Claim::Replay(id) => {
            let issue = change.issue(&id.into()).await?.into_inner();
            if input.visibility == Some(Visibility::Private) && !issue.visibility.is_private() {
                return Err(ErrorCode::AlreadyExists
                    .because("This idempotency key made a task that is open"));
            }
            let deduplication_reason = Some("idempotency_key".into());
            return Ok(Created::earlier(CreatedIssue {
                issue,
                deduplicated: true,
                deduplication_reason,
            }));
        }
    };
    let birthplace = Birthplace::resolve(&mut change, caller, &input).await?;
    let blockers = blockers::resolve(&mut change, None, &input.blocked_by_issue_ids).await?;
    check_people(&mut change, &input, &birthplace).await?;
    let named_owner = match &input.responsible_user_id {
        Some(named) if caller.agent_id().is_none() => named,
        _ => caller.user_id(),
    };
    let birth = birthplace
        .settle(&mut change, id, input.visibility, named_owner)
        .await?;
    let issue = insert(&mut change, id, &input, &birth).await?;
    if let Some(parent) = &birthplace.parent {
        tree_control::join_pauses(&mut change, parent, id).await?;
    }

    texts::link_new_issue(&mut change, &issue).await?;
    if let Some(blockers) = blockers {
        blockers::replace(&mut change, id, &blockers, false).await?;
    }
    if issue.visibility.is_private() {
        let terms = terms_at_birth(&mut change, &issue, &birth).await?;
        reasons::assign(&mut change, id, &terms).await?;
        reasons::keep_acting_agent_in(&mut change, id).await?;
    }
    if let Some(parent) = birthplace.parent.as_ref().filter(|_| blocks_parent) {
        checkout::require_not_anothers(parent)?;
        blockers::edit(&mut change, parent, blockers::BlockerEdit::Add, [id].into()).await?;
    }
    wakes::task_changed(&mut change, None, &issue).await?;
    change.commit().await?;
    Ok(Created::fresh(CreatedIssue {
        issue,
        deduplicated: false,
        deduplication_reason: None,
    }))
}

/// Nobody's access gets longer by an agent that they woke, or an agent's by its own act.
async fn terms_at_birth(change: &mut Change, issue: &Issue, birth: &Birth) -> ApiResult<Terms> {
    let Some(assignee) = issue.assignee() else {
        return Ok(Terms::default());
    };
    let member = &change.member;
    let for_another = birth.responsible_user_id != member.user_id();
    if member.agent().is_some() && (for_another || assignee == member.subject()) {
        let held = Terms::held_by(change, &assignee, &birth.scopes).await?;
        return Ok(held.unwrap_or_default());
    }
    Ok(Terms::default())
}

async fn check_people(
    change: &mut Change,
    input: &CreateIssue,
    birthplace: &Birthplace,
) -> ApiResult<()> {
    if change.member.is_outsider() && input.visibility == Some(Visibility::Private) {
        return Err(ErrorCode::Forbidden
            .because("A plugin, and an agent that acts for one, creates open work only"));
    }
    let assignee = Subject::either(input.assignee_user_id.as_deref(), input.assignee_agent_id);
    if let Some(assignee) = &assignee {
        assignment::require_right_to_assign(&change.member, assignee)?;
    }
    if let Some(named) = input.responsible_user_id.as_deref()
        && named != change.member.user_id()
    {
        if change.member.agent().is_none() {
            reasons::require_active(change, &Subject::User(named.into()), "responsibleUserId")
                .await?;
        } else if !birthplace.is_owned_above_by(named) {
            return Err(ErrorCode::Forbidden.because(
                "An agent's tasks belong to the user whom it acts for, or to the owner of the private task above",
            ));
        }
    }
    assignment::require_at_most_one(input.assignee_user_id.as_deref(), input.assignee_agent_id)?;
    if let Some(assignee) = &assignee {
        assignment::require_assignable(change, assignee).await?;
    }
    assignment::require_assignee_for(input.status, assignee.as_ref())
}

async fn insert(
    change: &mut Change,
    id: Uuid,
    input: &CreateIssue,
    birth: &Birth,
) -> ApiResult<Issue> {
    let Birth {
        edges,
        scopes,
        born_in,
        responsible_user_id,
    } = birth;
    let assigned = input.assignee_user_id.is_some() || input.assignee_agent_id.is_some();
    let description = input.description.as_ref().and_then(Markdown::content);
    let visibility = if scopes.is_empty() {
        Visibility::Open
    } else {
        Visibility::Private
    };
    // These come first, because from the counter to the commit a company creates one task at a time.
    search::index(
        change,
        id,
        id,
        &[&input.title, description.unwrap_or_default()],
    )
    .await?;
    change.audit("issue.created", id, json!({ "visibility": visibility }));
    change.write_audit().await?;
    let query = sqlx::query_as(concat!(
        "WITH counter AS (
             INSERT INTO issue_counters VALUES ($2, 1)
             ON CONFLICT (company_id) DO UPDATE SET last_number = issue_counters.last_number + 1 RETURNING last_number
         )
         INSERT INTO issues AS i (
             id, company_id, issue_number, identifier, title, description, status, priority,
             project_id, project_sealed, parent_id, handoff_from_id, scopes, assignee_user_id, assignee_agent_id,
             responsible_user_id, created_by_user_id, created_by_agent_id, started_at, completed_at, cancelled_at,
             assigned_by_user_id, origin_run_id, parent_sealed, handoff_sealed, born_in
         )
         SELECT $1, $2, last_number, issue_prefix || '-' || last_number, $3, $4, $5, $6,
             $7, $8, $9, $10, $11, $12, $13, $14, $15, $16,
             CASE $5 WHEN 'in_progress' THEN now() END, CASE $5 WHEN 'done' THEN now() END,
             CASE $5 WHEN 'cancelled' THEN now() END, $17, $18, $19, $20, $21
         FROM counter, companies WHERE companies.id = $2
         RETURNING i.description, ",
        issue_columns!(),
    ))
    .bind(id)
    .bind(input.company_id)
    .bind(&*input.title)
    .bind(description)
    .bind(input.status.unwrap_or(if assigned { IssueStatus::Todo } else { IssueStatus::Backlog }))
    .bind(input.priority.unwrap_or(Priority::Medium))
    .bind(edges.project.source)
    .bind(edges.project.sealed)
    .bind(edges.parent.source)
    .bind(edges.handoff.source)
    .bind(scopes)
    .bind(input.assignee_user_id.as_deref())
    .bind(input.assignee_agent_id)
    .bind(Some(responsible_user_id).filter(|id| !is_plugin(id)))
    .bind(change.member.person_id())
    .bind(change.member.agent_id())
    .bind(input.assignee_agent_id.map(|_| change.member.user_id()))
    .bind(change.member.live_run_id())
    .bind(edges.parent.sealed)
    .bind(edges.handoff.sealed)
    .bind(born_in);
    Ok(query.fetch_one(&mut *change.tx).await?)
}
