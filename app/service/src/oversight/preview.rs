//! A preview makes the real change and rolls it back, so it cannot disagree with it.

use foldback_model::{
    AccessChange, ApiError, ApiResult, NamedSubject, PreviewAccess, PreviewProjectAccess, Subject,
    UpdateIssue, UpdateProject, decode,
};

use super::readership::Readership;
use super::removal;
use crate::access::{Change, Lock};
use crate::{Caller, issues, projects};

pub async fn preview_access(caller: &Caller, input: PreviewAccess) -> ApiResult<AccessChange> {
    let PreviewAccess {
        id,
        grant,
        revoke_grant_id,
        remove_access,
        update: mut fields,
    } = input;
    let updates = !fields.is_empty();
    fields.insert("id".into(), id.to_string().into());
    let update: UpdateIssue = decode("", fields)?;
    require_one_at_most(
        [
            grant.is_some(),
            revoke_grant_id.is_some(),
            remove_access.is_some(),
            updates,
        ],
        "grant, revokeGrantId, removeAccess, or a task's fields",
    )?;
    let grant = grant
        .map(|grant| {
            Subject::parse(grant.subject_type, &grant.subject_id)
                .map(|subject| (subject, grant.expires_at))
        })
        .transpose()?;
    let removed = remove_access.map(parse_subject).transpose()?;

    let (mut change, issue) = caller.change_issue(&id, Lock::Exclusive).await?;
    let issue = issue.managed()?;
    let readership = Readership::under(&mut change, &[issue.id], None).await?;
    if let Some((subject, end)) = grant {
        issues::apply_share(&mut change, issue, &subject, end).await?;
    } else if let Some(grant_id) = revoke_grant_id {
        issues::apply_revocation(&mut change, issue, grant_id).await?;
    } else if let Some(subject) = removed {
        removal::remove_from_tree(&mut change, issue, &subject).await?;
    } else {
        issues::apply_update(&mut change, &issue, &update).await?;
    }
    outcome(change, readership).await
}

pub async fn preview_project_access(
    caller: &Caller,
    input: PreviewProjectAccess,
) -> ApiResult<AccessChange> {
    let PreviewProjectAccess {
        id,
        company_id,
        visibility,
        restore_hidden,
        grant,
        remove_member_id,
        remove_access,
    } = input;
    require_one_at_most(
        [
            visibility.is_some(),
            grant.is_some(),
            remove_member_id.is_some(),
            remove_access.is_some(),
        ],
        "visibility, grant, removeMemberId or removeAccess",
    )?;
    if grant
        .as_ref()
        .is_some_and(|grant| !grant.expires_at.is_keep())
    {
        return Err(ApiError::invalid(
            "grant.expiresAt",
            "is for tasks; a project's members do not expire",
        ));
    }
    let newcomer = grant
        .map(|grant| Subject::parse(grant.subject_type, &grant.subject_id))
        .transpose()?;
    let removed = remove_access.map(parse_subject).transpose()?;

    let (mut change, project) = caller.change_project(&id, company_id).await?;
    project.require_manager()?;
    let readership = Readership::under(&mut change, &[], Some(project.id)).await?;
    if let Some(subject) = newcomer {
        projects::apply_addition(&mut change, &project, &subject).await?;
    } else if let Some(member_id) = remove_member_id {
        projects::apply_removal(&mut change, &project, member_id).await?;
    } else if let Some(subject) = removed {
        removal::remove_from_project(&mut change, &project, &subject).await?;
    } else {
        let update = UpdateProject {
            visibility,
            restore_hidden,
            ..UpdateProject::of(project.id)
        };
        projects::apply_update(&mut change, &project, &update).await?;
    }
    outcome(change, readership).await
}

fn parse_subject(named: NamedSubject) -> ApiResult<Subject> {
    Subject::parse(named.subject_type, &named.subject_id)
}

fn require_one_at_most(given: [bool; 4], choices: &str) -> ApiResult<()> {
    if given.into_iter().filter(|given| *given).count() > 1 {
        return Err(ApiError::invalid(
            "body",
            format!("must hold one change: {choices}"),
        ));
    }
    Ok(())
}

async fn outcome(mut change: Change, readership: Readership) -> ApiResult<AccessChange> {
    let difference = readership.difference(&mut change).await?;
    change.tx.rollback().await?;
    Ok(difference)
}
