//! Handles on a task. The only place where a task's id turns into the task, or into a 404.

use std::ops::Deref;

use foldback_model::{ApiError, ApiResult, ErrorCode, Issue, IssueRef, PrivacyMode, Role};
use sqlx::PgExecutor;
use uuid::Uuid;

use super::unfiltered::{Edge, Edges};
use super::{Caller, Change, Lock, Member, Need};

/// `$2` is the caller's user.
macro_rules! select_issue {
    ($($rest:literal),+) => {
        concat!(
            "SELECT ", issue_columns!(), ", i.description, i.scopes, i.handoff_from_id,
                 i.project_sealed, i.parent_sealed, i.handoff_sealed, i.born_in, owns_or_oversees(i, $2) AS owned ",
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
    born_in: Vec<Uuid>,
    /// By the caller's user, or from above.
    owned: bool,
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
        let mut member = self.member(row.issue.company_id, Need::Reader)?;
        self.note_opened(row.issue.id);
        let may_be_relaxed =
            row.issue.visibility.is_private() && self.privacy_mode() != PrivacyMode::Enforce;
        if may_be_relaxed && !self.is_admitted(&row.scopes).await? {
            // Only reading is relaxed, so the handle must manage nothing.
            member.role = Role::Viewer;
        }
        Ok(ReadableIssue { member, row })
    }

    async fn is_admitted(&self, scopes: &[Uuid]) -> ApiResult<bool> {
        let query = sqlx::query!(
            "SELECT FROM admits($1, $2, $3)",
            scopes,
            self.user_id(),
            self.agent_id()
        );
        Ok(query.execute(self.pool()).await?.rows_affected() > 0)
    }

    /// The task of a `noun` that a request named by its own id. If the task is hidden, it is the `noun` that is missing.
    pub(crate) async fn issue_holding(
        &self,
        issue_id: Option<Uuid>,
        noun: &str,
    ) -> ApiResult<ReadableIssue> {
        self.issue(&issue_id.unwrap_or_default().into())
            .await
            .map_err(|error| error.about(noun))
    }

    pub(crate) async fn change_issue_holding(
        &self,
        issue_id: Option<Uuid>,
        noun: &str,
    ) -> ApiResult<(Change, ReadableIssue)> {
        self.change_issue(&issue_id.unwrap_or_default().into(), Lock::Shared)
            .await
            .map_err(|error| error.about(noun))
    }

    /// Begins a write to a task, and keeps other writers off its row.
    pub(crate) async fn change_issue(
        &self,
        reference: &IssueRef,
        lock: Lock,
    ) -> ApiResult<(Change, ReadableIssue)> {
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
        self.note_opened(issue.id);
        Ok((change, issue))
    }

    /// A member's one way past the predicate. The change must be committed, with its audit row, before the task is shown.
    pub(crate) async fn break_glass(
        &self,
        reference: &IssueRef,
    ) -> ApiResult<(Change, ReadableIssue)> {
        let overseen = self
            .company_ids(None)
            .into_iter()
            .filter(|id| self.deliberate && self.member(*id, Need::Admin).is_ok());
        let company_id = sqlx::query_scalar!(
            "SELECT company_id FROM issues WHERE company_id = ANY ($1) AND (id = $2 OR identifier = $3)",
            &overseen.collect::<Vec<_>>(),
            reference.id(),
            reference.identifier(),
        );
        let company_id = company_id
            .fetch_optional(self.pool())
            .await?
            .ok_or_else(hidden_or_missing)?;
        let mut change = self.change(company_id, Lock::Shared, Need::Reader).await?;
        change
            .member
            .require(Need::Admin)
            .map_err(|_| hidden_or_missing())?;
        let sql = select_issue!(
            "FROM issues i WHERE company_id = $1 AND (id = $3 OR identifier = $4) FOR NO KEY UPDATE"
        );
        let query = sqlx::query_as(sql)
            .bind(company_id)
            .bind(self.user_id())
            .bind(reference.id())
            .bind(reference.identifier());
        let row = query
            .fetch_optional(&mut *change.tx)
            .await?
            .ok_or_else(hidden_or_missing)?;
        // As a viewer, so that the handle manages nothing.
        let member = Member {
            role: Role::Viewer,
            ..change.member.clone()
        };
        Ok((change, ReadableIssue { row, member }))
    }
}

impl Member {
    /// The id and identifier of each of these tasks that the caller reads.
    pub async fn readable_among(
        &self,
        db: impl PgExecutor<'_>,
        references: &[IssueRef],
    ) -> ApiResult<Vec<(Uuid, String)>> {
        let ids: Vec<_> = references.iter().filter_map(IssueRef::id).collect();
        let identifiers: Vec<_> = references.iter().filter_map(IssueRef::identifier).collect();
        let query = sqlx::query_as(
            "SELECT id, identifier FROM readable_issues($1, $2, $3) WHERE id = ANY ($4) OR identifier = ANY ($5) ORDER BY issue_number",
        );
        let query = query
            .bind(self.company_id())
            .bind(self.user_id())
            .bind(self.agent_id());
        Ok(query.bind(ids).bind(identifiers).fetch_all(db).await?)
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

    async fn find_issue(
        &mut self,
        sql: &'static str,
        reference: &IssueRef,
    ) -> ApiResult<ReadableIssue> {
        let row = sqlx::query_as(sql)
            .bind(self.member.company_id())
            .bind(self.member.user_id())
            .bind(self.member.agent_id())
            .bind(reference.id())
            .bind(reference.identifier())
            .fetch_optional(&mut *self.tx)
            .await?
            .ok_or_else(hidden_or_missing)?;
        Ok(ReadableIssue {
            row,
            member: self.member.clone(),
        })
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

    /// The private work that it was created in, and is still in.
    pub fn born_in(&self) -> &[Uuid] {
        &self.row.born_in
    }

    pub fn edges(&self) -> Edges {
        Edges {
            project: Edge {
                source: self.project_id,
                sealed: self.row.project_sealed,
            },
            parent: Edge {
                source: self.parent_id,
                sealed: self.row.parent_sealed,
            },
            handoff: Edge {
                source: self.row.handoff_from_id,
                sealed: self.row.handoff_sealed,
            },
        }
    }

    pub fn managed(&self) -> ApiResult<ManagedIssue<'_>> {
        self.require_managing_user()?;
        self.member.require(Need::Board)?;
        Ok(ManagedIssue(self))
    }

    /// Whether the caller's user would manage it even if they were no admin.
    pub fn is_owned_by_user(&self) -> bool {
        self.row.owned
    }

    pub fn user_is_manager(&self) -> bool {
        self.member.user_manages(self.row.owned)
    }

    /// Passes a manager's agent too, which may make the task private and assign it.
    pub fn require_managing_user(&self) -> ApiResult<()> {
        if self.user_is_manager() {
            return Ok(());
        }
        Err(ErrorCode::ManagerRequired.because(
            "Only the task's owner, an owner of the private work that it was put in, or an admin may do this",
        ))
    }

    /// For deleting or overwriting something on the task. `is_own` says whether the caller added it.
    pub fn require_author_or_manager(&self, is_own: bool, noun: &str) -> ApiResult<()> {
        if is_own || self.managed().is_ok() {
            return Ok(());
        }
        Err(ErrorCode::ManagerRequired.because(format!(
            "Only a manager of the task may delete or overwrite a {noun} that holds someone else's work"
        )))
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
