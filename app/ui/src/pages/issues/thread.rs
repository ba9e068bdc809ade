//! A task's comments, and the box that adds one.

use foldback_api::{add_comment, delete_comment};
use foldback_model::{AddComment, Comment, DeleteComment, Issue, Subject, Workspace};
use leptos::prelude::*;

use crate::components::{Button, Fields, Form, Section, TextArea, ago, person};
use crate::directory::Directory;
use crate::screen::{Question, Then};

pub fn view(workspace: &Workspace, issue: &Issue, newest_first: Vec<Comment>, pager: Option<AnyView>) -> AnyView {
    let id = issue.id;
    let submit = move |fields: Fields| async move {
        let comment = AddComment { id: id.into(), body: fields.get("Comment")?, reopen: None, idempotency_key: None };
        add_comment(comment).await.map(|_| Then::Refresh)
    };
    let placeholder = if issue.visibility.is_private() {
        "Only this task's readers will see it"
    } else {
        "Everyone in the company will see it"
    };
    let form = workspace
        .may_write()
        .then(|| view! { <Form verb="Add comment" submit><TextArea label="Comment" placeholder /></Form> });
    let none = newest_first.is_empty().then(|| view! { <p class="text-soft">"No comments yet."</p> });
    let comments = newest_first.into_iter().rev().map(|comment| entry(workspace, comment)).collect_view();
    view! {
        <Section title="Thread">
            {pager}
            {none}
            <ol class="grid grid-cols-1 gap-3">{comments}</ol>
            {form}
        </Section>
    }
    .into_any()
}

fn entry(workspace: &Workspace, comment: Comment) -> AnyView {
    let (author, deleted) = (comment.author(), comment.deleted_at.is_some());
    let acts_for = comment.on_behalf_of_user_id.map(|id| format!("for {} · ", workspace.name_of(&Subject::User(id))));
    let delete = (author == Some(workspace.me()) && !deleted && workspace.may_write()).then(|| {
        let question =
            Question { title: "Delete this comment?".into(), text: "This cannot be undone.".into(), verb: "Delete" };
        let target = move || DeleteComment { id: comment.issue_id.into(), comment_id: comment.id };
        let action = move || async move { delete_comment(target()).await.map(|_| Then::Refresh) };
        view! { <Button class="quiet" label="Delete comment".into() question action>"Delete"</Button> }
    });
    let body =
        if deleted { "<p><em>Deleted by its author.</em></p>".into() } else { comment.body_html.unwrap_or_default() };
    view! {
        <li class="card grid grid-cols-1 gap-2 p-3">
            <div class="flex items-center gap-2 font-medium">
                {author.map(|author| person(workspace, &author))}
                <span class="hint grow">{acts_for} {ago(comment.created_at)}</span>
                {delete}
            </div>
            <div class="prose" inner_html=body />
        </li>
    }
    .into_any()
}
