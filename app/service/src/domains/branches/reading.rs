//! A branch is as private as its workspace. Each query asks that itself, because a run may restrict the workspace and
//! then commit between two of them.

use foldback_model::branches::{
    Branch, BranchCommit, BranchDiff, BranchTask, ChangedFile, GetBranchDiff,
};
use foldback_model::issues::IssuePath;
use foldback_model::{ApiError, ApiResult, ErrorCode, RecordPath, WorkspaceId};
use sqlx::PgExecutor;
use sqlx::types::Json;

use super::push;
use crate::domains::runs::open_workspace;
use crate::kernel::{Caller, Member, ReadableIssue};

const MAX_BRANCHES: i64 = 50;
const HOLDS_SECRET: &str = "A commit of this branch holds a secret of an agent, which shows as stars. \
    It has to leave the history, and not just the files, before the branch can be pushed.";

/// The 50 that changed last, newest first.
pub async fn list_issue_branches(caller: &Caller, input: IssuePath) -> ApiResult<Vec<Branch>> {
    let issue = caller.issue(&input.id).await?;
    let ids = sqlx::query_scalar!(
        r#"SELECT workspace_id AS "id!: WorkspaceId" FROM branches
           WHERE workspace_id = ANY (ARRAY(SELECT task_branches($1, $2)))
           ORDER BY updated_at DESC, workspace_id LIMIT $3"#,
        issue.member().reader() as _,
        issue.id as _,
        MAX_BRANCHES,
    )
    .fetch_all(caller.pool())
    .await?;
    let mut branches = Vec::new();
    for id in ids {
        branches.extend(find(caller, issue.member(), id).await?);
    }
    Ok(branches)
}

/// Whether [`list_issue_branches`] would list any.
pub(crate) async fn has_branch(db: impl PgExecutor<'_>, issue: &ReadableIssue) -> ApiResult<bool> {
    let query = sqlx::query_scalar!(
        r#"SELECT EXISTS (SELECT FROM task_branches($1, $2)) AS "found!""#,
        issue.member().reader() as _,
        issue.id as _,
    );
    Ok(query.fetch_one(db).await?)
}

pub async fn get_branch(caller: &Caller, input: RecordPath<WorkspaceId>) -> ApiResult<Branch> {
    let (member, _) = open_workspace(caller, input.id).await?;
    find(caller, &member, input.id).await?.ok_or_else(no_branch)
}

pub async fn get_branch_diff(caller: &Caller, input: GetBranchDiff) -> ApiResult<BranchDiff> {
    let (member, _) = open_workspace(caller, input.id).await?;
    let row = sqlx::query!(
        r#"SELECT b.head, b.file_count, d.files AS "files?: Json<Vec<ChangedFile>>", d.cut AS "cut?"
           FROM branches b LEFT JOIN branch_diffs d ON d.workspace_id = b.workspace_id
           WHERE b.workspace_id = $2 AND meets_restrictions($1, b.workspace_id)"#,
        member.reader() as _,
        input.id as _,
    )
    .fetch_optional(caller.pool())
    .await?
    .ok_or_else(no_branch)?;
    let mut files = row.files.map(|files| files.0).unwrap_or_default();
    if let Some(path) = input.path.as_deref() {
        files.retain(|file| is_within(&file.path, path));
    }
    Ok(BranchDiff {
        id: input.id,
        head: row.head,
        files,
        file_count: row.file_count,
        cut: row.cut,
    })
}

fn is_within(file: &str, path: &str) -> bool {
    let tidy = path.trim().trim_start_matches("./").trim_matches('/');
    let is_inside = file
        .strip_prefix(tidy)
        .is_some_and(|rest| rest.starts_with('/'));
    file == path || file == tidy || is_inside || tidy.is_empty()
}

fn no_branch() -> ApiError {
    ErrorCode::NotFound.because("This workspace has no branch")
}

async fn find(caller: &Caller, member: &Member, id: WorkspaceId) -> ApiResult<Option<Branch>> {
    let query = sqlx::query_file!(
        "src/domains/branches/branch.sql",
        member.reader() as _,
        id as _
    );
    let Some(row) = query.fetch_optional(caller.pool()).await? else {
        return Ok(None);
    };
    let mut notes = row.notes;
    if let Some(commit) = row.rewritten_from {
        notes.push(format!(
            "This branch's history was rewritten. It ended at {commit} before, and Foldback keeps those commits."
        ));
    }
    if row.holds_secret {
        notes.push(HOLDS_SECRET.into());
    }
    let is_person = member.person_id().is_some();
    Ok(Some(Branch {
        id,
        company_id: member.company_id(),
        name: row.name,
        base_branch: row.base_branch,
        head: row.head,
        merge_base: row.merge_base,
        commits: row.commits.0,
        commit_count: row.commit_count,
        file_count: row.file_count,
        added: row.added,
        removed: row.removed,
        notes,
        holds_secret: row.holds_secret,
        is_private: row.is_private,
        remote_url: if is_person { row.remote_url } else { None },
        push: push::describe(caller.pool(), member, id).await?,
        task: row.task.map(|task| task.0),
        can_quote: row.can_quote,
        updated_at: row.updated_at,
    }))
}
