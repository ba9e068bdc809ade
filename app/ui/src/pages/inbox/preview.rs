//! The rest of the right pane: the chosen item's task with its latest comments, or its list of tasks.

use foldback_api::{
    get_comment, get_following, get_issue, list_comments, list_notified_tasks, render_markdown,
};
use foldback_model::issues::{
    Comment, CommentPath, GetIssue, Issue, IssuePath, ListComments, RenderMarkdown,
};
use foldback_model::notifications::{ListNotifiedTasks, NotifiedTask};
use foldback_model::{ApiResult, CommentId, CompanyId, IssueId, Limit, NotificationId};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::address::Length;
use super::loading::{Contents, Entry, find_entry, unless_missing};
use super::task::{TaskList, TaskPane};
use super::words::is_bulk;
use crate::components::Rows;
use crate::data::{Change, Loaded, Query, Records, Shows, part, use_query};

const COMMENTS_SHOWN: usize = 5;

/// What an item is about.
#[derive(Clone, Copy, PartialEq)]
enum Topic {
    Task(IssueId, Option<CommentId>),
    Tasks(NotificationId),
    /// An approval, a project or an agent, of which the item says enough.
    Other,
}

impl Topic {
    fn of(entry: &Entry) -> Self {
        let task = match entry {
            Entry::Waiting(item) => item.related_issue.as_ref().map(|task| task.id),
            Entry::Told(item) if is_bulk(item) => return Self::Tasks(item.id),
            Entry::Told(item) => item.issue_id,
        };
        let comment = entry.notification().and_then(|item| item.comment_id);
        task.map_or(Self::Other, |id| Self::Task(id, comment))
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Previewed {
    pub task: Option<PreviewedTask>,
    tasks: Vec<NotifiedTask>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PreviewedTask {
    pub issue: Issue,
    pub description_html: Option<String>,
    pub following: bool,
    /// Oldest first.
    pub comments: Vec<Comment>,
    pub has_more_comments: bool,
    /// The comment that the item is about.
    pub marked: Option<CommentId>,
}

shows!(Previewed: task, tasks);
shows!(PreviewedTask: issue, comments);

impl Shows for NotifiedTask {
    fn shows(&self, records: &mut Records) {
        records.watch(self.id);
    }
}

#[component]
pub fn Preview(key: String, inbox: Query<Contents>) -> impl IntoView {
    // None until the list has the item. It outlasts the item, which a reply may settle.
    let own_key = key.clone();
    let topic = Memo::new(move |last: Option<&Option<Topic>>| {
        let topic = inbox
            .get()
            .and_then(|contents| contents.find(&own_key).map(Topic::of));
        topic.or(last.copied().flatten())
    });
    let query = use_query(
        move || topic.get(),
        move |shell, topic| Box::pin(load(shell.company.id, key.clone(), topic)),
    )
    .refresh_on(affects);
    let content = move |data: Signal<Previewed>| {
        let task = part(data, |data| Vec::from_iter(data.task.clone()));
        let tasks = part(data, |data| data.tasks.clone());
        view! {
            <Rows each=task key=|task: &PreviewedTask| task.issue.id let:task>
                <TaskPane task query />
            </Rows>
            <Show when=move || !tasks.read().is_empty()>
                <TaskList tasks />
            </Show>
        }
    };
    view! { <Loaded query inline=true children=content /> }
}

fn affects(change: &Change, data: &Previewed) -> bool {
    match &data.task {
        Some(task) => change.activity().is_some() && change.task_id() == Some(task.issue.id),
        // A bulk change may still be under way.
        None => matches!(change, Change::Inbox) && !data.tasks.is_empty(),
    }
}

async fn load(company_id: CompanyId, key: String, topic: Option<Topic>) -> ApiResult<Previewed> {
    let topic = match topic {
        Some(topic) => Some(topic),
        None => find_entry(company_id, &key).await?.as_ref().map(Topic::of),
    };
    let mut previewed = Previewed::default();
    match topic {
        Some(Topic::Task(id, marked)) => {
            previewed.task = unless_missing(load_task(id, marked).await)?;
        }
        Some(Topic::Tasks(id)) => {
            let request = ListNotifiedTasks {
                company_id,
                id,
                limit: Some(Limit::clamped(Length::MAX)),
                offset: None,
                cursor: None,
            };
            let tasks = unless_missing(list_notified_tasks(request).await)?;
            previewed.tasks = tasks.unwrap_or_default();
        }
        Some(Topic::Other) | None => {}
    }
    Ok(previewed)
}

async fn load_task(id: IssueId, marked: Option<CommentId>) -> ApiResult<PreviewedTask> {
    let task = GetIssue {
        html: true,
        ..GetIssue::of(id.into())
    };
    let latest = ListComments {
        html: true,
        // One more than is shown, to learn whether there are others.
        limit: Some(Limit::clamped(COMMENTS_SHOWN as i32 + 1)),
        ..ListComments::of(id)
    };
    let (detail, mut comments, standing) = futures::try_join!(
        get_issue(task),
        list_comments(latest),
        get_following(IssuePath { id: id.into() }),
    )?;
    let has_more_comments = comments.len() > COMMENTS_SHOWN;
    comments.truncate(COMMENTS_SHOWN);
    if let Some(marked) = marked
        && comments.iter().all(|comment| comment.id != marked)
    {
        comments.extend(unless_missing(load_comment(id, marked).await)?);
    }
    comments.reverse();
    Ok(PreviewedTask {
        issue: detail.issue,
        description_html: detail.description_html,
        following: standing.following,
        comments,
        has_more_comments,
        marked,
    })
}

async fn load_comment(task_id: IssueId, comment_id: CommentId) -> ApiResult<Comment> {
    let path = CommentPath {
        id: task_id.into(),
        comment_id,
    };
    let mut comment = get_comment(path).await?;
    // A deleted comment has no text.
    if let Ok(text) = comment.body.parse() {
        let company_id = comment.company_id;
        let rendered = render_markdown(RenderMarkdown { company_id, text }).await?;
        comment.body_html = Some(rendered.html);
    }
    Ok(comment)
}
