//! Handles on a task. The only place where a task's id turns into the task, or into a 404.

use std::ops::Deref;

use foldback_model::{ApiError, ApiResult, ErrorCode, Issue, IssueRef};
use uuid::Uuid;

use super::unfiltered::{Edge, Edges};
use super::{Caller, Change, Lock, Member, Need};

macro_rules! select_issue {
    ($($rest:literal),+) => {
        concat!(
            "SELECT ", issue_columns!(), ", i.description, i.scopes, i.handoff_from_id,
                 i.project_sealed, i.parent_sealed, i.handoff_sealed ",
            $($rest),+
        )
    };
}

#[derive(sqlx::FromRow)]
struct Row {
    #[sqlx(flatten)]
    issue: Issue,
    scopes: Vec<Uuid>,
    handoff_from_id: Option<Uuid>,
    project_sealed: bool,
    parent_sealed: bool,
    handoff_sealed: bool,
}

pub(crate) struct ReadableIssue {
    row: Row,
    member: Member,
}

/// A task that the caller may share, publish, move and delete.
#[derive(Clone, Copy)]
pub(crate) struct ManagedIssue<'a>(&'a ReadableIssue);

fn hidden_or_missing() -> ApiError {
    ApiError::not_found("Task")
}

impl Caller {
    pub(crate) async fn issue(&self, reference: &IssueRef) -> ApiResult<ReadableIssue> {
        let row: Row = sqlx::query_as(select_issue!(
            "FROM unnest($1::uuid[]) company (id), readable_issues(company.id, $2, $3) i
             WHERE i.id = coalesce($4, (SELECT id FROM issues WHERE identifier = $5))"
        ))
        .bind(self.company_ids(None))
        .bind(self.user_id())
        .bind(self.agent_id())
        .bind(reference.id())
        .bind(reference.identifier())
        .fetch_optional(self.pool())
        .await?
        .ok_or_else(hidden_or_missing)?;
        Ok(ReadableIssue { member: self.member(row.issue.company_id, Need::Reader)?, row })
    }

    /// Begins a write to a task, and keeps other writers off its row.
    pub(crate) async fn change_issue(&self, reference: &IssueRef, lock: Lock) -> ApiResult<(Change, ReadableIssue)> {
        let company_id = match self.roles() {
            [(only, _)] if lock == Lock::Shared => *only,
            _ => self.issue(reference).await?.company_id,
        };
        let mut change = self.change(company_id, lock, Need::Reader).await?;
        let sql = select_issue!(
            "FROM issues i WHERE i.id = (",
            "SELECT id FROM readable_issues($1, $2, $3)
             WHERE id = coalesce($4, (SELECT id FROM issues WHERE identifier = $5))",
            ") FOR NO KEY UPDATE"
        );
        let issue = change.find_issue(sql, reference).await?;
        change.member.require(Need::Writer)?;
        Ok((change, issue))
    }
}

impl Change {
    /// Another task of the same company that the request names.
    pub async fn issue(&mut self, reference: &IssueRef) -> ApiResult<ReadableIssue> {
        let sql = select_issue!(
            "FROM readable_issues($1, $2, $3) i
             WHERE i.id = coalesce($4, (SELECT id FROM issues WHERE identifier = $5))"
        );
        self.find_issue(sql, reference).await
    }

    async fn find_issue(&mut self, sql: &'static str, reference: &IssueRef) -> ApiResult<ReadableIssue> {
        let row = sqlx::query_as(sql)
            .bind(self.member.company_id())
            .bind(self.member.user_id())
            .bind(self.member.agent_id())
            .bind(reference.id())
            .bind(reference.identifier())
            .fetch_optional(&mut *self.tx)
            .await?
            .ok_or_else(hidden_or_missing)?;
        Ok(ReadableIssue { row, member: self.member.clone() })
    }
}

impl ReadableIssue {
    pub fn member(&self) -> &Member {
        &self.member
    }

    pub fn into_inner(self) -> Issue {
        self.row.issue
    }

    pub fn scopes(&self) -> &[Uuid] {
        &self.row.scopes
    }

    pub fn edges(&self) -> Edges {
        Edges {
            project: Edge { source: self.project_id, sealed: self.row.project_sealed },
            parent: Edge { source: self.parent_id, sealed: self.row.parent_sealed },
            handoff: Edge { source: self.row.handoff_from_id, sealed: self.row.handoff_sealed },
        }
    }

    pub fn managed(&self) -> ApiResult<ManagedIssue<'_>> {
        self.require_managing_user()?;
        self.member.require(Need::Board)?;
        Ok(ManagedIssue(self))
    }

    /// Passes a manager's agent too, which may make the task private and assign it.
    pub fn require_managing_user(&self) -> ApiResult<()> {
        if self.member.user_manages([&self.responsible_user_id, &self.created_by_user_id]) {
            return Ok(());
        }
        Err(ErrorCode::ManagerRequired.because("Only the task's responsible user, its creator or an admin may do this"))
    }
}

impl Deref for ReadableIssue {
    type Target = Issue;

    fn deref(&self) -> &Issue {
        &self.row.issue
    }
}

impl Deref for ManagedIssue<'_> {
    type Target = ReadableIssue;

    fn deref(&self) -> &ReadableIssue {
        self.0
    }
}
