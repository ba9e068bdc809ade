//! A task's comments.

use std::collections::BTreeSet;

use foldback_api::{add_comment, delete_comment};
use foldback_model::issues::{AddComment, Comment, CommentPath, Issue, Sharing};
use foldback_model::overview::Workspace;
use leptos::prelude::*;

use crate::components::{Button, CommentCard, Section, comment_box, comment_list};
use crate::directory::Directory;
use crate::screen::{Question, Then};

pub fn view(
    workspace: &Workspace,
    issue: &Issue,
    sharing: Option<&Sharing>,
    newest_first: Vec<Comment>,
    pager: Option<AnyView>,
) -> AnyView {
    let id = issue.id;
    let add = move |body| async move {
        add_comment(AddComment {
            id: id.into(),
            body,
            reopen: None,
            attachment_ids: None,
            idempotency_key: None,
        })
        .await
        .map(drop)
    };
    let audience = (issue.visibility, audience(workspace, issue, sharing));
    let cards = newest_first
        .into_iter()
        .rev()
        .map(|comment| card(workspace, comment))
        .collect();
    let comments = comment_list(workspace, cards);
    let form = comment_box(workspace, audience, true, add);
    view! { <Section title="Thread">{pager} {comments} {form}</Section> }.into_any()
}

/// Only a manager may know the readers by name.
fn audience(workspace: &Workspace, issue: &Issue, sharing: Option<&Sharing>) -> String {
    const NAMED: usize = 4;
    let sharing = match sharing {
        _ if !issue.visibility.is_private() => return "Everyone in the company will see it".into(),
        None => return "Only this task's readers will see it".into(),
        Some(sharing) => sharing,
    };
    let others = sharing
        .grants
        .iter()
        .filter(|grant| grant.subject_id != workspace.user.id);
    let others =
        BTreeSet::from_iter(others.map(|grant| (&*grant.subject_display_name, &grant.subject_id)));
    let mut names = Vec::from_iter(
        ["you"]
            .into_iter()
            .chain(others.iter().map(|(name, _)| *name).take(NAMED))
            .map(String::from),
    );
    names.extend((others.len() > NAMED).then(|| format!("{} more", others.len() - NAMED)));
    names.extend(
        sharing
            .others_inherit
            .then(|| "the readers of the work above it".into()),
    );
    let last = names.pop().unwrap_or_default();
    format!(
        "Only {}{}{last} will see it",
        names.join(", "),
        if names.is_empty() { "" } else { " and " }
    )
}

fn card(workspace: &Workspace, comment: Comment) -> CommentCard {
    let author = comment.author();
    let deleted = comment.deleted_at.is_some();
    let action = (author == Some(workspace.me()) && !deleted && workspace.may_write()).then(|| {
        let question = Question {
            title: "Delete this comment?".into(),
            text: "Its files go with it. This cannot be undone.".into(),
            verb: "Delete",
        };
        let target = move || CommentPath {
            id: comment.issue_id.into(),
            comment_id: comment.id,
        };
        let action = move || async move { delete_comment(target()).await.map(|_| Then::Refresh) };
        view! {
            <Button class="quiet" label="Delete comment".into() question action>
                "Delete"
            </Button>
        }
        .into_any()
    });
    let html = if deleted {
        "<p><em>Deleted by its author.</em></p>".into()
    } else {
        comment.body_html.unwrap_or_default()
    };
    CommentCard {
        id: comment.id.uuid(),
        author,
        on_behalf_of_user_id: comment.on_behalf_of_user_id,
        created_at: comment.created_at,
        html,
        action,
    }
}
