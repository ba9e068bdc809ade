//! The left pane: the tabs, what waits, and the notifications.

use foldback_model::notifications::Notification;
use foldback_model::overview::AttentionItem;
use icondata_lu::{LuArchive, LuCheckCheck, LuClock, LuInbox};
use leptos::prelude::*;

use super::address::{Folder, Length};
use super::loading::Entry;
use super::state::Inbox;
use super::waiting::{reason, sign};
use super::words::{is_bulk, picture, what_happened};
use crate::components::{Ago, Empty, IconButton, PageHeader, PrivateBadge, Rows, StatusIcon, Tab};
use crate::data::part;
use crate::store::AppStore;

#[component]
pub fn ItemList(inbox: Inbox) -> impl IntoView {
    let listing = inbox.address.listing;
    let rows_where = move |is_notification: bool| {
        part(inbox.rows, move |rows| {
            let rows = rows.iter();
            let wanted = rows.filter(|row| row.notification().is_some() == is_notification);
            Vec::from_iter(wanted.cloned())
        })
    };
    let waiting = rows_where(false);
    let notifications = rows_where(true);
    let waiting_count = part(inbox.contents, |contents| contents.waiting_count);
    let has_more = part(inbox.contents, |contents| contents.has_more);
    let folder = part(inbox.contents, |contents| contents.folder);
    let is_empty = part(inbox.rows, Vec::is_empty);

    let tab = move |folder: Folder| {
        let current = Signal::derive(move || listing.get().folder == folder);
        view! {
            <Tab href=inbox.store.path(folder.href()) current>
                {folder.label()}
            </Tab>
        }
    };
    let row = move |entry| view! { <Row inbox entry /> };
    let more_waiting = move || {
        let are_left_out = waiting_count.get() > waiting.read().len() as i64;
        are_left_out.then(|| more(inbox, listing.get().waiting, "Show more that waits"))
    };
    let more_notifications = move || {
        let length = listing.get().notifications;
        has_more.get().then(|| more(inbox, length, "Show older"))
    };
    view! {
        <section node_ref=inbox.list_pane aria-label="Items" class="inbox-list">
            <PageHeader title="Inbox">
                <IconButton
                    glyph=LuCheckCheck
                    label="Mark all as read"
                    on:click=move |_| inbox.read_all()
                />
            </PageHeader>
            <nav aria-label="Inbox" class="tabs shrink-0 border-b px-2.5 py-1.5">
                {Folder::ALL.map(tab)}
            </nav>
            <div class="inbox-scroll">
                <p class="group-name" hidden=move || waiting.read().is_empty()>
                    "Waiting for you"
                    <span>{waiting_count}</span>
                </p>
                <ul aria-label="Waiting for you">
                    <Rows each=waiting key=Entry::key children=row />
                </ul>
                {more_waiting}
                <p
                    class="group-name"
                    hidden=move || waiting.read().is_empty() || notifications.read().is_empty()
                >
                    "Notifications"
                </p>
                <ul aria-label="Notifications">
                    <Rows each=notifications key=Entry::key children=row />
                </ul>
                {more_notifications}
                {move || is_empty.get().then(|| nothing(folder.get()))}
            </div>
        </section>
    }
}

fn more(inbox: Inbox, length: Length, label: &'static str) -> AnyView {
    let Some(longer) = length.longer() else {
        return view! { <p class="hint p-3 text-center">"Only the latest 1,000 are listed."</p> }
            .into_any();
    };
    let href = inbox.address.link(length.parameter, &longer);
    view! {
        <a class="button quiet small mx-auto my-1 flex w-fit" data-noscroll="" href=href>
            {label}
        </a>
    }
    .into_any()
}

fn nothing(folder: Folder) -> impl IntoView {
    let (glyph, title, hint) = match folder {
        Folder::Inbox => (
            LuInbox,
            "Nothing needs you.",
            "Assignments, mentions, shared work, news of the tasks that you follow, and whatever waits for your decision arrive here.",
        ),
        Folder::Unread => (LuCheckCheck, "You have read everything.", ""),
        Folder::Snoozed => (
            LuClock,
            "Nothing is snoozed.",
            "A snoozed item returns to the inbox, unread, at the time that you choose.",
        ),
        Folder::Archived => (
            LuArchive,
            "Nothing is archived.",
            "Archive an item once you have dealt with it.",
        ),
    };
    view! {
        <Empty glyph>
            <p class="font-medium text-ink">{title}</p>
            <p>{hint}</p>
        </Empty>
    }
}

#[component]
fn Row(inbox: Inbox, entry: Signal<Entry>) -> impl IntoView {
    let key = StoredValue::new(entry.read_untracked().key());
    let is_chosen = move || *inbox.address.item.read() == *key.read_value();
    let is_read = move || entry.read().notification().is_some_and(|item| item.read);
    // Pressing a row reads it. Drawing it anew for that would lose the second half of a double click.
    let shown = part(entry, |entry| {
        let mut entry = entry.clone();
        if let Entry::Told(item) = &mut entry {
            item.read = false;
        }
        entry
    });
    let content = move || match shown.get() {
        Entry::Waiting(item) => waiting_row(*item),
        Entry::Told(item) => notification_row(inbox.store, *item),
    };
    let is_unread = move || entry.read().notification().is_some_and(|item| !item.read);
    view! {
        <li>
            <a
                class="inbox-row"
                href=move || inbox.address.link("item", &key.read_value())
                aria-current=move || is_chosen().then_some("true")
                data-key=key.get_value()
                data-read=is_read
            >
                <span
                    role="img"
                    aria-label="Unread"
                    class="inbox-dot"
                    hidden=move || !is_unread()
                />
                {content}
            </a>
        </li>
    }
}

fn waiting_row(item: AttentionItem) -> AnyView {
    let reason = reason(&item);
    let lock = item.visibility.is_private().then(lock);
    view! {
        {sign(item.source_kind)}
        <span class="grid min-w-0 grow grid-cols-1 gap-0.5">
            <span class="flex items-center gap-1.5">
                <span class="inbox-title">{item.subject.title}</span>
                {lock}
                <span class="hint ml-auto shrink-0 pl-1">
                    <Ago time=item.activity_at />
                </span>
            </span>
            <span class="hint line-clamp-2 wrap-anywhere">{reason}</span>
        </span>
    }
    .into_any()
}

fn notification_row(store: AppStore, item: Notification) -> AnyView {
    let picture = picture(&item);
    let words = what_happened(store, &item);
    let is_private = item
        .visibility
        .is_some_and(|visibility| visibility.is_private());
    let time = item.snoozed_until.unwrap_or(item.created_at);
    let others = is_bulk(&item).then(|| format!("+{}", item.task_count - 1));
    let snippet = item.snippet.map(|text| format!(": {text}"));
    view! {
        {picture}
        <span class="grid min-w-0 grow grid-cols-1 gap-0.5">
            <span class="flex items-center gap-1.5">
                {item
                    .identifier
                    .map(|text| view! { <span class="shrink-0 text-soft">{text}" "</span> })}
                <span class="inbox-title">{item.title}</span> {is_private.then(lock)}
                {others.map(|text| view! { <span class="badge">{text}</span> })}
                <span class="ml-auto flex shrink-0 pl-1">
                    {item.status.map(|status| view! { <StatusIcon status /> })}
                </span>
            </span>
            <span class="hint flex items-start gap-2">
                <span class="line-clamp-2 min-w-0 grow wrap-anywhere">{words} {snippet}</span>
                <Ago time />
            </span>
        </span>
    }
    .into_any()
}

fn lock() -> impl IntoView {
    view! { <PrivateBadge compact=true /> }
}
