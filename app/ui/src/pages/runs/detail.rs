//! One run: its transcript as it grows, beside what it is about.

use foldback_api::{
    cancel_run, get_execution_workspace, get_run, get_run_transcript, list_run_issues,
    update_execution_workspace,
};
use foldback_model::overview::Workspace;
use foldback_model::runs::{
    ExecutionWorkspace, ListRunIssues, LogStream, Run, RunContent, RunIssue, Transcript,
    UpdateWorkspace, WorkspaceStatus,
};
use foldback_model::{ApiResult, Choice, ErrorCode, RecordPath, Subject};
use leptos::prelude::*;

use crate::components::{
    Button, Heading, Section, ago, duration, edge_rows, money, page_offset, pager, paging_limit,
    person, run_badge, wake_button, wake_label,
};
use crate::directory::Directory;
use crate::page::{Address, page, workspace_of};
use crate::screen::{Question, Then};

type Data = (Run, Transcript, Vec<RunIssue>, Option<ExecutionWorkspace>);

#[component]
pub fn RunPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Data)> {
    let id = address.segment("id", "Run")?;
    let run = get_run(RecordPath { id }).await?;
    let folder = async {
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
    };
    let needed = ListRunIssues {
        id,
        limit: paging_limit(),
        offset: page_offset(&address)?,
        cursor: None,
    };
    let (workspace, transcript, tasks, folder) = futures::try_join!(
        workspace_of(run.company_id),
        get_run_transcript(RecordPath { id }),
        list_run_issues(needed),
        folder
    )?;
    Ok((workspace, (run, transcript, tasks, folder)))
}

fn view(
    workspace: &Workspace,
    (run, transcript, mut tasks, folder): Data,
    address: Address,
) -> AnyView {
    let Some(content) = run.content.clone() else {
        return ().into_any();
    };
    let id = run.id;
    let title = format!("Run of {}", run.agent_name);
    let badge = run_badge(run.status);
    let action = workspace.may_write().then(|| {
        if !run.status.is_live() {
            return wake_button("Run again", run.agent_id, content.issue_id);
        }
        let text =
            "Its processes are stopped and its token ends. What it has written stays.".into();
        let question = Question {
            title: "Stop this run?".into(),
            text,
            verb: "Stop run",
        };
        let action =
            move || async move { cancel_run(RecordPath { id }).await.map(|_| Then::Refresh) };
        view! {
            <Button class="danger" question action>
                "Cancel run"
            </Button>
        }
        .into_any()
    });
    let hint = if tasks.is_empty() {
        "It has no task. Its readers must be able to read all that it was shown."
    } else {
        "Its readers must be able to read these, and all else that it was shown."
    };
    let pager = pager(&mut tasks, &address, ["Earlier tasks", "Later tasks"]);
    let tasks = (!tasks.is_empty())
        .then(|| edge_rows(&Vec::from_iter(tasks.into_iter().map(|task| task.issue))));
    let facts = facts(workspace, &run, &content);
    let folder = folder.map(|folder| folder_section(workspace, folder));
    view! {
        <div class="grid grid-cols-1 gap-1">
            <a class="justify-self-start text-soft hover:text-ink" href=workspace.path("runs")>
                "Runs"
            </a>
            <Heading title>{badge} {action}</Heading>
        </div>
        {content
            .waiting_for
            .map(|wait| {
                view! {
                    <p role="note" class="notice">
                        {wait.label()}
                        "."
                    </p>
                }
            })}
        {content
            .error
            .map(|error| {
                view! {
                    <p role="note" class="rounded-md bg-bad-wash px-3 py-2 text-bad wrap-anywhere">
                        {error}
                    </p>
                }
            })}
        <div class="split">
            {log(transcript, content.response_path)}
            <aside class="grid grid-cols-1 gap-7">
                {facts} <Section title="Tasks" hint>
                    {tasks}
                    {pager}
                </Section> {folder}
            </aside>
        </div>
    }
    .into_any()
}

fn log(transcript: Transcript, response_path: Option<String>) -> AnyView {
    let entries = transcript.entries.into_iter().map(|entry| {
        let colour = match entry.stream {
            LogStream::Stdout => "",
            LogStream::Stderr => "text-bad",
            LogStream::System => "block text-accent",
        };
        view! { <span class=colour>{entry.text}</span> }
    });
    let entries = entries.collect_view();
    view! {
        <Section title="Log">
            {transcript
                .truncated
                .then(|| view! { <p class="hint">"Earlier output is left out here."</p> })}
            // Reversed, so that the browser keeps the end in view as it grows.
            <div
                role="log"
                tabindex="0"
                class="card flex max-h-[70vh] flex-col-reverse overflow-y-auto bg-shade p-3"
            >
                <div class="font-mono text-xs leading-relaxed whitespace-pre-wrap wrap-anywhere">
                    {entries}
                </div>
            </div>
            {response_path
                .map(|path| {
                    view! {
                        <a
                            class="button justify-self-start"
                            href=format!("{path}?download=1")
                            rel="external"
                        >
                            "Download output"
                        </a>
                    }
                })}
        </Section>
    }
    .into_any()
}

fn facts(workspace: &Workspace, run: &Run, content: &RunContent) -> AnyView {
    let usage = &run.usage_json;
    let more = Some(content.coalesced_count)
        .filter(|count| *count > 0)
        .map(|count| format!(", and {count} more"));
    view! {
        <dl class="properties">
            <dt>"Agent"</dt>
            <dd>
                <a class="hover:underline" href=format!("/agents/{}", run.agent_id)>
                    {person(workspace, &Subject::Agent(run.agent_id))}
                </a>
            </dd>
            <dt>"Acts for"</dt>
            <dd>{person(workspace, &Subject::User(content.responsible_user_id.clone()))}</dd>
            <dt>"Woken by"</dt>
            <dd class="wrap-anywhere">{wake_label(&content.wake_reason)} {more}</dd>
            <dt>"Queued"</dt>
            <dd>{ago(run.created_at)}</dd>
            {run
                .duration_ms
                .map(|time| {
                    view! {
                        <dt>"Took"</dt>
                        <dd>{duration(time)}</dd>
                    }
                })}
            <dt>"Cost"</dt>
            <dd>
                {format!(
                    "{} · {} tokens",
                    money(usage.cost_cents),
                    usage.input_tokens + usage.output_tokens,
                )}
            </dd>
        </dl>
    }
    .into_any()
}

fn folder_section(workspace: &Workspace, folder: ExecutionWorkspace) -> AnyView {
    let id = folder.id;
    let active = folder.status == WorkspaceStatus::Active;
    let archive = (active && workspace.may_write()).then(|| {
        let text = "Its files are deleted, and the next run starts with an empty folder. This cannot be undone.".into();
        let question = Question { title: format!("Archive the workspace of {}?", folder.name), text, verb: "Archive" };
        let update =
            move || UpdateWorkspace { status: Some(WorkspaceStatus::Archived), ..UpdateWorkspace::of(id) };
        let action = move || async move { update_execution_workspace(update()).await.map(|_| Then::Refresh) };
        view! {
            <Button class="justify-self-start" question action>
                "Archive workspace"
            </Button>
        }
    });
    let place = if active {
        folder.cwd
    } else {
        "Archived; its files are gone.".into()
    };
    view! {
        <Section title="Workspace">
            <p class="hint font-mono wrap-anywhere">{place}</p>
            {archive}
        </Section>
    }
    .into_any()
}
