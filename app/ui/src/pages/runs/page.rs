//! One run: its answer and timeline, or its log, beside what it is about.

use chrono::{TimeDelta, Utc};
use foldback_api::{
    cancel_run, get_execution_workspace, get_run, get_run_output, get_timeline, list_run_issues,
};
use foldback_model::agents::AdapterType;
use foldback_model::issues::IssueEdge;
use foldback_model::runs::{
    ExecutionWorkspace, GetRunOutput, GetTimeline, ListRunIssues, Run, Timeline, TranscriptPart,
    WorkspaceStatus,
};
use foldback_model::{ApiResult, Choice, ErrorCode, RecordPath, RunId};
use icondata_lu::LuSquare;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::attempts::wait_notice;
use super::engine::EngineRun;
use super::facts::facts;
use super::feed::use_feed;
use super::files::Files;
use super::log::RunLog;
use super::reply::Reply;
use super::workspace::Workspace;
use crate::address::use_segment;
use crate::components::runs::{RunBadge, RunButton};
use crate::components::task_rows::EdgeRows;
use crate::components::{
    ActionButton, Crumb, Icon, PageBody, PageHeader, PageNumber, Pager, Section, use_page_number,
};
use crate::data::{Change, Loaded, Query, part, use_command, use_query};
use crate::overlays::{Question, use_overlays};
use crate::store::use_store;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct RunData {
    run: Run,
    tasks: Vec<IssueEdge>,
    has_more_tasks: bool,
    workspace: Option<ExecutionWorkspace>,
    /// Only the first load has one of these two. From then on they fetch what is new themselves.
    output: Option<TranscriptPart>,
    timeline: Option<Timeline>,
}

shows!(RunData: run, tasks);

/// A stopped run's last model call is recorded after the run has ended.
fn may_cost_more(run: &Run) -> bool {
    run.finished_at
        .is_none_or(|end| Utc::now() - end < TimeDelta::minutes(5))
}

pub(super) fn is_engine(run: &Run) -> bool {
    run.adapter_type == AdapterType::Acp.as_str()
}

async fn load(id: RunId, page: PageNumber, is_first: bool) -> ApiResult<RunData> {
    let run_and_more = async {
        let run = get_run(RecordPath { id }).await?;
        let (workspace, work) = futures::try_join!(workspace_of(&run), work_of(&run, is_first))?;
        Ok((run, workspace, work))
    };
    let tasks = ListRunIssues {
        limit: page.limit(),
        offset: page.offset(),
        ..ListRunIssues::of(id)
    };
    let ((run, workspace, (output, timeline)), tasks) =
        futures::try_join!(run_and_more, list_run_issues(tasks))?;
    let (tasks, has_more_tasks) =
        PageNumber::cut(tasks.into_iter().map(|task| task.issue).collect());
    Ok(RunData {
        run,
        tasks,
        has_more_tasks,
        workspace,
        output,
        timeline,
    })
}

async fn work_of(
    run: &Run,
    is_first: bool,
) -> ApiResult<(Option<TranscriptPart>, Option<Timeline>)> {
    if !is_first {
        return Ok((None, None));
    }
    if is_engine(run) {
        return Ok((None, Some(get_timeline(GetTimeline::of(run.id)).await?)));
    }
    let from_the_start = GetRunOutput {
        id: run.id,
        after_byte: None,
        after_event: None,
    };
    Ok((Some(get_run_output(from_the_start).await?), None))
}

async fn workspace_of(run: &Run) -> ApiResult<Option<ExecutionWorkspace>> {
    let Some(id) = run
        .content
        .as_ref()
        .and_then(|content| content.execution_workspace_id)
    else {
        return Ok(None);
    };
    // Other tasks share it, and the reader may not read them all.
    match get_execution_workspace(RecordPath { id }).await {
        Err(error) if error.code == ErrorCode::NotFound => Ok(None),
        found => found.map(Some),
    }
}

#[component]
pub fn RunPage() -> impl IntoView {
    let id = use_segment::<RunId>("id", "Run");
    let page = use_page_number();
    let log_is_shown = ArcStoredValue::new(false);
    let loader_sees_log = log_is_shown.clone();
    let query = use_query(
        move || (id.clone(), page.get()),
        move |_, (id, page)| {
            let is_first = !loader_sees_log.get_value();
            async move { load(id?, page, is_first).await }
        },
    )
    .refresh_on(|change, data| matches!(change, Change::Costs) && may_cost_more(&data.run));
    let children = move |data: Signal<RunData>| {
        let log_is_shown = log_is_shown.clone();
        Effect::new(move || log_is_shown.set_value(true));
        view! { <Layout data query /> }
    };
    view! { <Loaded query children /> }
}

#[component]
fn Layout(data: Signal<RunData>, query: Query<RunData>) -> impl IntoView {
    let store = use_store();
    let run = part(data, |data| data.run.clone());
    let content = part(run, |run| run.content.clone());
    let RunData {
        run: first,
        output,
        timeline,
        ..
    } = data.get_untracked();
    let runs = store.path("runs");
    let before = move || view! { <Crumb href=runs.clone()>"Runs"</Crumb> };

    let wait = move || wait_notice(&content.get()?);
    let error = move || {
        let error = content.get()?.error?;
        Some(view! {
            <p role="note" class="notice bad whitespace-pre-wrap">
                {error}
            </p>
        })
    };
    let facts = move || Some(facts(&run.read(), content.get()?));
    let workspace = part(data, |data| data.workspace.clone());
    let download = part(content, |content| content.as_ref()?.response_path.clone());
    let is_live = first.status.is_live();
    let feed = is_engine(&first).then(|| use_feed(first.id, timeline, is_live));
    let work = match feed {
        Some(feed) => view! { <EngineRun run feed /> }.into_any(),
        None => view! { <RunLog id=first.id first=output is_live download /> }.into_any(),
    };
    let task = part(content, |content| {
        let content = content.as_ref()?;
        content.issue_id.zip(content.issue_identifier.clone())
    });
    let may_write = Memo::new(move |_| store.may_write());
    let reply = move || {
        if !may_write.get() {
            return None;
        }
        let (issue_id, identifier) = task.get()?;
        let run = run.get_untracked();
        Some(untrack(|| view! { <Reply run issue_id identifier /> }))
    };
    let folder = part(data, |data| {
        let workspace = data.workspace.as_ref()?;
        (workspace.status == WorkspaceStatus::Active).then_some(workspace.id)
    });
    let revision = Signal::from(Memo::new(move |_| {
        feed.map_or(0, |feed| feed.ended_calls())
    }));
    let files = move || folder.get().map(|id| view! { <Files id revision /> });
    view! {
        <PageHeader title=part(run, |run| format!("Run of {}", run.agent_name)) before>
            <RunBadge status=part(run, |run| run.status) />
            <Show when=move || store.may_write()>
                <Actions run query />
            </Show>
        </PageHeader>
        <PageBody class="wide gap-x-10 lg:grid-cols-[minmax(0,1fr)_18rem]">
            <div class="grid grid-cols-1 content-start gap-6">{wait} {error} {work} {reply}</div>
            <div class="grid grid-cols-1 content-start gap-7">
                {facts} <Tasks data /> {files}
                {move || workspace.get().map(|workspace| view! { <Workspace workspace query /> })}
            </div>
        </PageBody>
    }
}

#[component]
fn Actions(run: Signal<Run>, query: Query<RunData>) -> impl IntoView {
    let overlays = use_overlays();
    let Run {
        id,
        agent_id,
        content,
        ..
    } = run.get_untracked();
    let issue_id = content.and_then(|content| content.issue_id);
    let action = use_command(move |_| async move {
        let question = Question::new("Stop this run?", "Stop run")
            .text("Its processes are stopped and its token ends. What it has written stays.");
        if overlays.confirm(question.dangerous()).await {
            cancel_run(RecordPath { id }).await?;
            query.refresh().await;
        }
        Ok(())
    });
    let run_again = move || view! { <RunButton agent_id issue_id label="Run again" /> };
    view! {
        <Show when=move || run.read().status.is_live() fallback=run_again>
            <ActionButton action class="danger">
                <Icon glyph=LuSquare class="size-3" />
                "Stop"
            </ActionButton>
        </Show>
    }
}

#[component]
fn Tasks(data: Signal<RunData>) -> impl IntoView {
    let tasks = part(data, |data| data.tasks.clone());
    let hint = move || {
        if tasks.read().is_empty() {
            "It has no task. To open this run, a person must be able to read all that it was shown."
        } else {
            "To open this run, a person must be able to read these tasks, and all else that it was shown."
        }
    };
    view! {
        <Section title="Tasks">
            <EdgeRows tasks />
            <Pager
                has_more=part(data, |data| data.has_more_tasks)
                back="Earlier tasks"
                forward="Later tasks"
            />
            <p class="hint">{hint}</p>
        </Section>
    }
}
