//! A task's files.

use foldback_api::delete_attachment;
use foldback_model::RecordPath;
use foldback_model::files::Attachment;
use foldback_model::issues::IssueDetail;
use foldback_model::overview::Workspace;
use icondata_lu::LuPaperclip;
use leptos::prelude::*;
use web_sys::HtmlInputElement;

use crate::components::{Button, Section, ago, files_in, icon, keyed_rows, upload};
use crate::directory::Directory;
use crate::screen::{Question, Then, screen};

pub fn view(workspace: &Workspace, detail: &IssueDetail, files: Vec<Attachment>) -> AnyView {
    let issue = &detail.issue;
    let screen = screen();
    let writes = workspace.may_write();
    if files.is_empty() && !writes {
        return ().into_any();
    }
    let row = |file: Attachment| {
        let is_own = file.responsible_user_id == workspace.user.id;
        // A run's response is part of its record.
        let may_delete = writes && (is_own || detail.can_manage) && file.run_id.is_none();
        row(file, may_delete)
    };
    let rows = (!files.is_empty())
        .then(|| view! { <ul class="rows">{keyed_rows(files, |file| file.id, row)}</ul> });
    let company_id = issue.company_id;
    let id = issue.id;
    let attach = move |input: HtmlInputElement| {
        let files = files_in(input.files());
        input.set_value("");
        screen.act(async move {
            for file in files {
                screen.say(format!("Uploading {}…", file.name()));
                upload(
                    &format!("/api/companies/{company_id}/issues/{id}/attachments"),
                    &file,
                )
                .await?;
                screen.say(format!("Attached {}", file.name()));
            }
            Ok(Then::Refresh)
        });
    };
    let picker = writes.then(|| {
        view! {
            <label class="button relative justify-self-start focus-within:outline-2">
                {icon(LuPaperclip)} "Attach files"
                <input
                    type="file"
                    multiple
                    class="sr-only"
                    disabled=move || !screen.hydrated.get()
                    on:change:target=move |event| attach(event.target())
                />
            </label>
        }
    });
    view! { <Section title="Attachments">{rows} {picker}</Section> }.into_any()
}

fn size(bytes: i64) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..1_000_000 => format!("{} kB", bytes / 1000),
        _ => format!("{}.{} MB", bytes / 1_000_000, bytes / 100_000 % 10),
    }
}

fn row(file: Attachment, may_delete: bool) -> impl IntoView {
    let id = file.id;
    let name = file.original_filename;
    let delete = may_delete.then(|| {
        let question = Question {
            title: format!("Delete {name}?"),
            text: "This cannot be undone.".into(),
            verb: "Delete",
        };
        let action = move || async move {
            delete_attachment(RecordPath { id })
                .await
                .map(|_| Then::Refresh)
        };
        view! {
            <Button class="quiet" label=format!("Delete {name}") question action>
                "Delete"
            </Button>
        }
    });
    view! {
        <li class="row">
            {icon(LuPaperclip)}
            <a class="link truncate" href=file.content_path target="_blank" rel="external">
                {name}
            </a>
            <span class="hint ml-auto shrink-0">
                {format!("{} · ", size(file.byte_size))} {ago(file.created_at)}
            </span> {delete}
        </li>
    }
}
