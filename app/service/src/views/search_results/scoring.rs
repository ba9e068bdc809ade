//! Scores a task by where a search's words are.

use foldback_model::issues::IssueEdge;
use foldback_model::search::{ResultType, SearchResult};
use foldback_model::{IssueId, Time};
use uuid::Uuid;

use super::found::Found;

const FOR_IDENTIFIER: i32 = 1000;
/// On top of [`FOR_TITLE_OR_DESCRIPTION`].
const FOR_TITLE: i32 = 100;
const FOR_TITLE_OR_DESCRIPTION: i32 = 40;
const FOR_DOCUMENT: i32 = 20;
const FOR_FILE: i32 = 18;
const FOR_EACH_COMMENT: i32 = 4;
const FOR_BEING_UNFINISHED: i32 = 3;
const MAX_COUNTED_COMMENTS: usize = 4;

#[derive(sqlx::FromRow)]
pub(super) struct Candidate {
    #[sqlx(flatten)]
    pub issue: IssueEdge,
    is_conversation: bool,
    created_at: Time,
    updated_at: Time,
}

/// A search entry that holds the words.
#[derive(sqlx::FromRow)]
pub(super) struct Entry {
    pub issue_id: IssueId,
    source_id: Uuid,
    in_title: bool,
    is_document: bool,
    is_file: bool,
}

impl Entry {
    fn is_title_and_description(&self) -> bool {
        self.source_id == self.issue_id.uuid()
    }

    fn is_comment(&self) -> bool {
        !self.is_title_and_description() && !self.is_document && !self.is_file
    }
}

/// `is_named` says whether the query is this task's identifier.
pub(super) fn score(candidate: Candidate, entries: &[Entry], is_named: bool) -> Found {
    let issue = candidate.issue;
    let own = entries
        .iter()
        .find(|entry| entry.is_title_and_description());
    let document = entries.iter().find(|entry| entry.is_document);
    let file = entries.iter().find(|entry| entry.is_file);
    let comments = Vec::from_iter(entries.iter().filter(|entry| entry.is_comment()));

    let bonuses = [
        (is_named, FOR_IDENTIFIER),
        (own.is_some_and(|entry| entry.in_title), FOR_TITLE),
        (own.is_some(), FOR_TITLE_OR_DESCRIPTION),
        (document.is_some(), FOR_DOCUMENT),
        (file.is_some(), FOR_FILE),
        (!issue.status.is_closed(), FOR_BEING_UNFINISHED),
    ];
    let mut score = FOR_EACH_COMMENT * comments.len().min(MAX_COUNTED_COMMENTS) as i32;
    for (applies, points) in bonuses {
        if applies {
            score += points;
        }
    }

    let mut matched_fields = Vec::new();
    if is_named {
        matched_fields.push("identifier".to_owned());
    }
    let mut href = format!("/issues/{}", issue.identifier);
    // A long thread opens at its end, which may be far from the comment that is quoted.
    if !is_named
        && own.is_none()
        && let Some(comment) = comments.first()
    {
        href += &format!("?comment={}", comment.source_id);
    }
    let mut result = SearchResult {
        id: issue.id.uuid(),
        r#type: ResultType::Issue,
        score,
        title: issue.title.clone(),
        href,
        matched_fields,
        snippet: None,
        snippets: Vec::new(),
        issue: Some(issue),
        updated_at: candidate.updated_at,
    };
    if candidate.is_conversation {
        result.r#type = ResultType::Conversation;
        result.href = format!("/conversations/{}", result.id);
        result.issue = None;
    }
    let quoted = [own, document, file, comments.first().copied()];
    Found {
        result,
        created_at: candidate.created_at,
        source_ids: quoted
            .iter()
            .flatten()
            .map(|entry| entry.source_id)
            .collect(),
    }
}
