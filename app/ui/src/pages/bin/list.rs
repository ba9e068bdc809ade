//! What you may restore, newest first.

use chrono::Utc;
use foldback_api::{list_bin, purge_from_bin};
use foldback_model::bin::{BinEntry, BinKind, DAYS_IN_BIN, ListBin};
use foldback_model::{ApiResult, Choice, CompanyId, ErrorCode, RecordPath, Subject};
use icondata_lu::{LuFile, LuFileText, LuListTodo, LuMessageCircle, LuTrash2};
use leptos::prelude::*;

use super::changes_bin;
use super::restoring::{not_in_bin, restore};
use crate::components::{
    ActionButton, Ago, Empty, Icon, Name, PageHeader, PageNumber, Pager, PrivateBadge, Rows,
    use_page_number,
};
use crate::data::{Loaded, Query, part, use_command, use_query};
use crate::overlays::{Question, use_overlays};
use crate::wording::counted;

/// A page of entries, and whether another follows.
type Listing = (Vec<BinEntry>, bool);

async fn load(company_id: CompanyId, page: PageNumber) -> ApiResult<Listing> {
    let request = ListBin {
        company_id,
        kind: None,
        issue_id: None,
        limit: page.limit(),
        offset: page.offset(),
        cursor: None,
    };
    Ok(PageNumber::cut(list_bin(request).await?))
}

#[component]
pub fn BinPage() -> impl IntoView {
    let page = use_page_number();
    let query = use_query(
        move || page.get(),
        |shell, page| load(shell.company.id, page),
    )
    .refresh_on(|change, _| changes_bin(change));
    let content = move |listing: Signal<Listing>| {
        let entries = part(listing, |(entries, _)| entries.clone());
        let explanation = format!(
            "Deleted tasks, documents and files stay here for {DAYS_IN_BIN} days. You see those that you may restore."
        );
        view! {
            <PageHeader title="Bin" />
            <p class="border-b px-4 py-2.5 text-soft md:px-5">{explanation}</p>
            <ul aria-label="Deleted">
                <Rows each=entries key=|entry| entry.id let:entry>
                    <EntryRow entry query />
                </Rows>
            </ul>
            <Show when=move || entries.read().is_empty()>
                <Empty glyph=LuTrash2>"Nothing to restore."</Empty>
            </Show>
            <Pager has_more=part(listing, |(_, has_more)| *has_more) />
        }
    };
    view! { <Loaded query children=content /> }
}

#[component]
fn EntryRow(entry: Signal<BinEntry>, query: Query<Listing>) -> impl IntoView {
    let overlays = use_overlays();
    let BinEntry { id, title, .. } = entry.get_untracked();
    let bring_back = use_command(move |_| {
        let question = restore_question(&entry.read_untracked());
        async move {
            if let Some(question) = question
                && !overlays.confirm(question).await
            {
                return Ok(());
            }
            let restored = restore(overlays, vec![id]).await;
            query.refresh().await;
            restored
        }
    });
    let purge = use_command(move |_| {
        let question = purge_question(&entry.read_untracked());
        async move {
            if !overlays.confirm(question).await {
                return Ok(());
            }
            let purged = purge_from_bin(RecordPath { id }).await;
            query.refresh().await;
            match purged {
                Ok(_) => overlays.say("Purged."),
                Err(error) if error.code == ErrorCode::NotFound => return Err(not_in_bin()),
                Err(error) => return Err(error),
            }
            Ok(())
        }
    });
    let restore_label = format!("Restore {title}");
    let purge_label = format!("Purge {title}");
    view! {
        <li class="row min-h-14 flex-wrap gap-y-1.5 border-b px-4 py-2.5 md:px-5">
            {move || summary(entry.get())} <span class="ml-auto flex gap-1.5">
                <Show when=move || entry.read().can_purge>
                    <ActionButton action=purge class="quiet small" label=purge_label.clone()>
                        "Purge"
                    </ActionButton>
                </Show>
                <ActionButton action=bring_back class="small" label=restore_label>
                    "Restore"
                </ActionButton>
            </span>
        </li>
    }
}

fn kind_name(entry: &BinEntry) -> &'static str {
    match entry.kind {
        BinKind::Task if entry.is_conversation => "Conversation",
        kind => kind.label(),
    }
}

fn summary(entry: BinEntry) -> AnyView {
    let glyph = match entry.kind {
        BinKind::Task if entry.is_conversation => LuMessageCircle,
        BinKind::Task => LuListTodo,
        BinKind::Document => LuFileText,
        BinKind::File => LuFile,
    };
    let kind = kind_name(&entry);
    let place = if entry.kind == BinKind::Task {
        let mut text = format!(" {}", entry.identifier);
        if entry.subtask_count > 0 {
            text += ", with ";
            text += &counted(entry.subtask_count, "subtask", "subtasks");
        }
        text.into_any()
    } else {
        let href = format!("/issues/{}", entry.identifier);
        view! {
            " of "
            <a class="underline" href=href>
                {format!("{} {}", entry.identifier, entry.issue_title)}
            </a>
        }
        .into_any()
    };
    let is_private = entry.visibility.is_private() || entry.restored_visibility.is_private();
    let time_left = time_left(&entry);
    let subject = match entry.deleted_by_agent_id {
        Some(id) => Subject::Agent(id),
        None => Subject::User(entry.deleted_by_user_id),
    };
    let time = entry.deleted_at;
    view! {
        <span class="flex min-w-0 grow basis-full items-center gap-3 sm:basis-0">
            <span class="grid size-7 shrink-0 place-items-center rounded-md border bg-shade text-soft">
                <Icon glyph />
            </span>
            <span class="grid min-w-0 grid-cols-1">
                <span class="flex items-center gap-2">
                    <span class="min-w-0 font-medium wrap-anywhere">{entry.title}</span>
                    {is_private.then(|| view! { <PrivateBadge compact=true /> })}
                </span>
                <span class="hint wrap-anywhere">
                    {kind} {place} " · Deleted by " <Name subject /> " " <Ago time />
                </span>
            </span>
        </span>
        <span class="hint whitespace-nowrap max-sm:ml-10">{time_left}</span>
    }
    .into_any()
}

fn time_left(entry: &BinEntry) -> String {
    match (entry.expires_at - Utc::now()).num_hours() {
        ..24 => "Less than a day left".to_owned(),
        hours => format!("{} left", counted((hours + 12) / 24, "day", "days")),
    }
}

/// A document or a file follows its task, which may have been published while it was in the bin.
fn restore_question(entry: &BinEntry) -> Option<Question> {
    if !entry.visibility.is_private() || entry.restored_visibility.is_private() {
        return None;
    }
    let text = format!(
        "{} was private when this was deleted, and is open now. Everyone in the company will be able to read it.",
        entry.identifier
    );
    Some(Question::new(format!("Restore {}?", entry.title), "Restore").text(text))
}

fn purge_question(entry: &BinEntry) -> Question {
    let mut question = Question::new(format!("Purge {}?", entry.title), "Purge");
    question = question.text(match entry.kind {
        BinKind::Task if entry.is_conversation => {
            "Its messages, its files and the logs of its runs are removed for good."
        }
        BinKind::Task => {
            "Its description, comments, documents and files, and the logs of its runs, are removed for good."
        }
        BinKind::Document => "The document and all its revisions are removed for good.",
        BinKind::File => "The file is removed for good.",
    });
    if entry.subtask_count > 0 {
        let subtasks = counted(entry.subtask_count, "subtask", "subtasks");
        question = question.text(format!("The same goes for its {subtasks}."));
    }
    question.text("This cannot be undone.").dangerous()
}
