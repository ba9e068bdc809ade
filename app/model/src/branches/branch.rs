//! A workspace's branch, without the lines of its diff.

use macro_rules_attribute::apply;

use crate::issues::IssueStatus;
use crate::repositories::Push;
use crate::{AgentId, CompanyId, IssueId, Time, WorkspaceId};

#[apply(Output!)]
pub struct Branch {
    /// The id of its workspace.
    pub id: WorkspaceId,
    pub company_id: CompanyId,
    pub name: String,
    pub base_branch: String,
    /// Its newest commit. Null while it has none of its own.
    pub head: Option<String>,
    /// The commit of the base branch that its diff starts from.
    pub merge_base: Option<String>,
    /// The newest 100, newest first.
    pub commits: Vec<BranchCommit>,
    pub commit_count: i32,
    pub file_count: i32,
    /// Lines, like `removed`.
    pub added: i64,
    pub removed: i64,
    /// Sentences for a reviewer, such as on work that is in the checkout and not in the diff.
    pub notes: Vec<String>,
    /// Whether one of its commits holds a secret of an agent. It is then not pushed.
    pub holds_secret: bool,
    /// Whether some member of the company may be unable to read it.
    pub is_private: bool,
    /// The repository's address, for a person who can read its project.
    pub remote_url: Option<String>,
    pub push: Push,
    /// The task whose run last changed it. A comment there asks for changes.
    pub task: Option<BranchTask>,
    /// Whether everyone who can read `task` can read the branch too.
    pub can_quote: bool,
    pub updated_at: Time,
}

#[apply(Output!)]
pub struct BranchCommit {
    pub sha: String,
    pub subject: String,
    /// As the commit says, like `time`.
    pub author: String,
    pub time: Time,
}

#[apply(Output!)]
pub struct BranchTask {
    pub id: IssueId,
    pub identifier: String,
    pub title: String,
    pub status: IssueStatus,
    pub assignee_agent_id: Option<AgentId>,
}
