//! Ranked search, and the exact extract for programs.

use std::collections::BTreeMap;

use macro_rules_attribute::apply;
use uuid::Uuid;

use crate::issues::{IssueEdge, IssueStatus, Priority};
use crate::{CompanyId, IssueId, Limit, Line, Offset, ProjectId, Prose, Time};

choice! {
    SearchScope {
        All = "all" "Everything",
        Issues = "issues" "Titles and descriptions",
        Comments = "comments" "Comments",
        Documents = "documents" "Documents",
        Files = "files" "File names",
        Projects = "projects" "Projects",
        Agents = "agents" "Agents",
    }
}

choice! {
    SearchSort {
        Relevance = "relevance" "Best match",
        Updated = "updated" "Last updated",
        Created = "created" "Newest",
        Priority = "priority" "Priority",
    }
}

choice! {
    ResultType {
        Issue = "issue" "Task",
        Project = "project" "Project",
        Agent = "agent" "Agent",
        Conversation = "conversation" "Conversation",
    }
}

#[apply(Input!)]
pub struct Search {
    pub company_id: CompanyId,
    /// An identifier, or words that each start a word of one text.
    pub q: Option<Prose<500>>,
    pub scope: Option<SearchScope>,
    pub sort: Option<SearchSort>,
    #[serde(default)]
    pub status: Vec<IssueStatus>,
    #[serde(default)]
    pub priority: Vec<Priority>,
    #[serde(default)]
    pub project_id: Vec<ProjectId>,
    /// True leaves conversations out, as each of the three filters above does.
    #[serde(default)]
    pub exclude_conversations: bool,
    /// Defaults to 20.
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
}

impl Search {
    pub fn of(company_id: CompanyId) -> Self {
        Self {
            company_id,
            q: None,
            scope: None,
            sort: None,
            status: Vec::new(),
            priority: Vec::new(),
            project_id: Vec::new(),
            exclude_conversations: false,
            limit: None,
            offset: None,
        }
    }

    pub fn has_task_filter(&self) -> bool {
        !self.status.is_empty() || !self.priority.is_empty() || !self.project_id.is_empty()
    }
}

#[apply(Output!)]
#[derive(Default)]
pub struct SearchResults {
    pub query: String,
    pub results: Vec<SearchResult>,
    pub counts_by_type: BTreeMap<String, usize>,
    /// Matching tasks by `status` and by `priority`.
    pub filter_option_counts: BTreeMap<String, BTreeMap<String, usize>>,
    pub has_more: bool,
    /// True when more tasks match than are ranked and counted. The task list's `q` pages through all of them.
    pub truncated: bool,
}

#[apply(Output!)]
pub struct SearchResult {
    pub id: Uuid,
    pub r#type: ResultType,
    pub score: i32,
    pub title: String,
    pub href: String,
    pub matched_fields: Vec<String>,
    /// The text of the first snippet that is not of the title.
    pub snippet: Option<String>,
    pub snippets: Vec<Snippet>,
    pub issue: Option<IssueEdge>,
    pub updated_at: Time,
}

#[apply(Output!)]
pub struct Snippet {
    /// `title`, `description`, `document`, `comment` or `file`.
    pub field: String,
    /// Plain text.
    pub text: String,
    pub highlights: Vec<Highlight>,
}

/// Counted in characters (Unicode scalar values).
#[apply(Output!)]
pub struct Highlight {
    pub start: usize,
    pub end: usize,
}

choice! {
    ExtractKind {
        Literal = "literal" "The text itself",
        Url = "url" "URLs that hold the text",
    }
}

#[apply(Input!)]
pub struct Extract {
    pub company_id: CompanyId,
    /// Found anywhere, in any letter case.
    pub contains: Line<200>,
    pub kind: Option<ExtractKind>,
    /// How many tasks; defaults to 100.
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
}

#[apply(Output!)]
pub struct Extracted {
    /// Newest task first.
    pub results: Vec<ExtractedIssue>,
    pub has_more: bool,
    /// True when there are more tasks, or a task had more than 20 different matches.
    pub truncated: bool,
}

#[apply(Output!)]
pub struct ExtractedIssue {
    pub issue_id: IssueId,
    pub identifier: String,
    pub title: String,
    pub matches: Vec<ExtractedMatch>,
}

#[apply(Output!)]
pub struct ExtractedMatch {
    pub value: String,
    /// `title`, `description`, `document`, `comment` or `file`.
    pub field: String,
    pub excerpt: String,
    pub source: MatchSource,
}

#[apply(Output!)]
pub struct MatchSource {
    /// `issue`, `document`, `comment` or `file`.
    pub r#type: String,
    pub id: Uuid,
    pub document_key: Option<String>,
}
