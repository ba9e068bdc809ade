//! Removing someone from a tree or a project: every reason that they hold there and below, as far as the actor manages.

use foldback_model::{
    AccessChange, ApiResult, ErrorCode, RemoveAccess, RemoveProjectAccess, Subject,
};
use serde_json::json;
use uuid::Uuid;

use super::orphans::hand_over_tasks;
use super::readership::Readership;
use crate::Caller;
use crate::access::sponsors::{self, Among};
use crate::access::unfiltered::{self, Start};
use crate::access::{Change, Lock, ManagedIssue, ReadableProject, reasons};

pub async fn remove_access(caller: &Caller, input: RemoveAccess) -> ApiResult<AccessChange> {
    let subject = Subject::parse(input.subject_type, &input.subject_id)?;
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Exclusive).await?;
    let issue = issue.managed()?;
    let readership = Readership::under(&mut change, &[issue.id], None).await?;
    remove_from_tree(&mut change, issue, &subject).await?;
    commit(change, readership).await
}

pub async fn remove_project_access(
    caller: &Caller,
    input: RemoveProjectAccess,
) -> ApiResult<AccessChange> {
    let subject = Subject::parse(input.subject_type, &input.subject_id)?;
    let (mut change, project) = caller.change_project(&input.id, input.company_id).await?;
    project.require_manager()?;
    let readership = Readership::under(&mut change, &[], Some(project.id)).await?;
    remove_from_project(&mut change, &project, &subject).await?;
    commit(change, readership).await
}

async fn commit(mut change: Change, readership: Readership) -> ApiResult<AccessChange> {
    let difference = readership.difference(&mut change).await?;
    change.commit().await?;
    Ok(difference)
}

pub(super) async fn remove_from_tree(
    change: &mut Change,
    issue: ManagedIssue<'_>,
    subject: &Subject,
) -> ApiResult<()> {
    if !issue.visibility.is_private() {
        return Err(ErrorCode::IssueIsOpen
            .because("Everyone in the company reads this task; make it private first"));
    }
    remove(change, subject, &[issue.id], None, issue.scopes()).await
}

/// For the project's manager.
pub(super) async fn remove_from_project(
    change: &mut Change,
    project: &ReadableProject,
    subject: &Subject,
) -> ApiResult<()> {
    if subject.user_id().is_some_and(|id| project.is_owned_by(id)) {
        return Err(ErrorCode::ProjectOwner.because("A project's owner cannot be removed from it"));
    }
    remove(change, subject, &[], Some(project.id), &[project.id]).await
}

/// `own_scopes` are those of the tree's top task, or the project.
async fn remove(
    change: &mut Change,
    subject: &Subject,
    roots: &[Uuid],
    project_id: Option<Uuid>,
    own_scopes: &[Uuid],
) -> ApiResult<()> {
    if *subject == change.member.subject() {
        return Err(ErrorCode::Unsupported
            .because("You cannot remove yourself, because what you are responsible for would pass to you; ask another manager"));
    }
    super::require_known(&mut *change.tx, &change.member, &subject.id()).await?;
    let mut tasks = unfiltered::readable_descendants(change, roots, project_id).await?;
    tasks.retain(|_, scopes| !scopes.is_empty());
    let managed = change
        .managed_among(&Vec::from_iter(tasks.into_keys()))
        .await?;
    let tasks = Vec::from_iter(managed);
    let scopes = [&tasks, project_id.as_slice()].concat();

    if let Some(user_id) = subject.user_id() {
        sponsors::take_over(change, user_id, &scopes).await?;
    }
    end_roles(change, subject, &tasks).await?;
    if let Some(user_id) = subject.user_id() {
        seal_off_their_work(change, user_id, &tasks, own_scopes).await?;
    }
    let grants = sqlx::query_scalar!(
        "SELECT id FROM access_reasons
         WHERE scope_id = ANY ((SELECT $1::uuid[])::uuid[]) AND revoked_at IS NULL AND (user_id = $2 OR agent_id = $3)",
        &scopes,
        subject.user_id(),
        subject.agent_id(),
    );
    let grants = grants.fetch_all(&mut *change.tx).await?;
    reasons::revoke(change, &grants).await?;
    if let Subject::User(user_id) = subject {
        // They may have read by a role alone, and sponsor an agent on tasks below that the actor does not manage.
        let removed = Among::SponsoredBy(std::slice::from_ref(user_id));
        sponsors::replace_absent(change, removed).await?;
    }

    let details = json!({ "subjectType": subject.subject_type(), "subjectId": subject.id() });
    for id in roots {
        change.audit("issue.access_removed", id, details.clone());
    }
    if let Some(id) = project_id {
        change.audit("project.access_removed", id, details);
    }
    Ok(())
}

/// A task in the tree may also hang from their own project, or from a task of theirs that the actor does not manage.
/// They would go on reading it from there, so that edge is sealed.
async fn seal_off_their_work(
    change: &mut Change,
    user_id: &str,
    tasks: &[Uuid],
    own_scopes: &[Uuid],
) -> ApiResult<()> {
    let sealed = sqlx::query_file_scalar!(
        "src/oversight/seal_off_their_work.sql",
        tasks,
        own_scopes,
        user_id
    );
    let sealed = sealed.fetch_all(&mut *change.tx).await?;
    if sealed.is_empty() {
        return Ok(());
    }
    change.audit_each("issue.sealed", sealed.iter().map(|id| (*id, json!({}))));
    let start = Start {
        issues: sealed,
        may_leave: true,
        ..Start::default()
    };
    unfiltered::cascade(change, start).await
}

/// They stop being these tasks' creator and assignee. The actor becomes responsible, and the assigner, in their place.
async fn end_roles(change: &mut Change, subject: &Subject, tasks: &[Uuid]) -> ApiResult<()> {
    let actor = change.member.user_id().to_owned();
    let changed = sqlx::query_file!(
        "src/oversight/end_roles.sql",
        tasks,
        subject.user_id(),
        subject.agent_id(),
        actor,
    );
    let changed = changed.fetch_all(&mut *change.tx).await?;
    let theirs = Vec::from_iter(
        changed
            .iter()
            .filter(|task| task.was_responsible)
            .map(|task| task.id),
    );
    hand_over_tasks(change, &theirs, &actor).await?;
    reasons::sync_roles(change, &Vec::from_iter(changed.iter().map(|task| task.id))).await?;

    let assignee_field = match subject {
        Subject::User(_) => "assigneeUserId",
        Subject::Agent(_) => "assigneeAgentId",
    };
    let mut entries = Vec::new();
    for task in changed {
        let fields = [
            (task.was_responsible, "responsibleUserId"),
            (task.was_assignee, assignee_field),
        ];
        let fields = Vec::from_iter(
            fields
                .into_iter()
                .filter_map(|(changed, name)| changed.then_some(name)),
        );
        if !fields.is_empty() {
            entries.push((task.id, json!({ "fields": fields })));
        }
    }
    change.audit_each("issue.updated", entries.into_iter());
    Ok(())
}
