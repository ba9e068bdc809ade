//! Handles on a task. They are made in `issue_lookup.rs`.

use std::ops::Deref;

use foldback_model::issues::Issue;
use foldback_model::{ApiResult, ErrorCode, ScopeId};

use super::unfiltered::Edges;
use super::{Member, Permission};

pub(super) struct IssueRow {
    pub issue: Issue,
    pub scopes: Vec<ScopeId>,
    pub born_in: Vec<ScopeId>,
    pub edges: Edges,
    pub user_is_manager: bool,
}

/// A task that the caller can read.
pub(crate) struct ReadableIssue {
    pub(super) row: IssueRow,
    pub(super) member: Member,
}

/// A task that the caller may share, publish, move and delete.
#[derive(Clone, Copy)]
pub(crate) struct ManagedIssue<'a>(&'a ReadableIssue);

impl ReadableIssue {
    pub fn member(&self) -> &Member {
        &self.member
    }

    pub fn into_inner(self) -> Issue {
        self.row.issue
    }

    pub fn scopes(&self) -> &[ScopeId] {
        &self.row.scopes
    }

    /// The private work that it was created in, and is still in.
    pub fn born_in(&self) -> &[ScopeId] {
        &self.row.born_in
    }

    pub fn edges(&self) -> Edges {
        self.row.edges
    }

    pub fn managed(&self) -> ApiResult<ManagedIssue<'_>> {
        self.require_managing_user()?;
        self.member.require(Permission::Board)?;
        Ok(ManagedIssue(self))
    }

    /// Whether the caller's user manages the task, even when an agent calls for them.
    pub fn user_is_manager(&self) -> bool {
        self.row.user_is_manager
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
