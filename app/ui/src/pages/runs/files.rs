//! The files in a run's workspace, a folder at a time.

use foldback_api::list_workspace_files;
use foldback_model::runs::{EntryKind, ListWorkspaceFiles, WorkspaceEntry, WorkspaceFiles};
use foldback_model::{ApiError, ApiResult, Choice, Limit, Offset, WorkspaceId};
use icondata_lu::{LuArrowLeft, LuBan, LuFile, LuFolder};
use leptos::prelude::*;

use crate::components::{Button, Icon, IconButton, Rows, Section};
use crate::data::{Change, Loaded, part, use_query};
use crate::pages::issues::parts::file_size;

const PAGE_SIZE: i32 = 50;

shows!(WorkspaceFiles);

/// Where the reader is.
#[derive(Clone, Default, PartialEq)]
struct Place {
    /// The folders that lead there, from the top.
    folders: Vec<WorkspaceEntry>,
    offset: i32,
}

async fn load(id: WorkspaceId, place: Place) -> ApiResult<WorkspaceFiles> {
    let path = place.folders.last().map(|folder| folder.path.parse());
    let path = path
        .transpose()
        .map_err(|problem: String| ApiError::invalid("path", problem))?;
    let request = ListWorkspaceFiles {
        id,
        path,
        limit: Some(Limit::clamped(PAGE_SIZE)),
        offset: Some(Offset::clamped(place.offset)),
    };
    list_workspace_files(request).await
}

#[component]
pub(super) fn Files(
    id: WorkspaceId,
    /// Changes when the run may have written files.
    revision: Signal<usize>,
) -> impl IntoView {
    let place = RwSignal::new(Place::default());
    let query = use_query(move || place.get(), move |_, place| load(id, place));
    Effect::watch(
        move || revision.get(),
        move |_, _, _| query.refresh_soon(),
        false,
    );
    let query = query
        .refresh_on(|change, _| matches!(change, Change::Run { status, .. } if !status.is_live()));

    let go_up = move |_| {
        place.update(|place| {
            place.folders.pop();
            place.offset = 0;
        });
    };
    let path = move || {
        let place = place.read();
        Vec::from_iter(place.folders.iter().map(|folder| folder.name.as_str())).join("/")
    };
    let children = move |files: Signal<WorkspaceFiles>| view! { <Listing files place /> };
    view! {
        <Section title="Files" hint="As they are now, after any later run. Secrets are masked.">
            <Show when=move || !place.read().folders.is_empty()>
                <div class="flex items-center gap-1">
                    <IconButton glyph=LuArrowLeft label="Up one folder" on:click=go_up />
                    <span class="min-w-0 font-mono text-xs wrap-anywhere">{path}</span>
                </div>
            </Show>
            <Loaded query children />
        </Section>
    }
}

#[component]
fn Listing(files: Signal<WorkspaceFiles>, place: RwSignal<Place>) -> impl IntoView {
    let entries = part(files, |files| files.entries.clone());
    let next_offset = part(files, |files| files.next_offset);
    let is_first_page = Signal::derive(move || place.read().offset == 0);
    let is_last_page = Signal::derive(move || next_offset.get().is_none());
    let go_back = move |_| place.update(|place| place.offset = (place.offset - PAGE_SIZE).max(0));
    let go_on = move |_| {
        if let Some(offset) = next_offset.get_untracked() {
            place.update(|place| place.offset = offset);
        }
    };
    let children =
        move |entry: Signal<WorkspaceEntry>| view! { <li>{move || row(entry.get(), place)}</li> };
    view! {
        <ul class="rows">
            <Rows each=entries key=|entry: &WorkspaceEntry| entry.path.clone() children />
        </ul>
        <Show when=move || entries.read().is_empty()>
            <p class="hint">"This folder is empty."</p>
        </Show>
        <Show when=move || files.read().truncated>
            <p class="hint">"This folder has too many files to list them all."</p>
        </Show>
        <Show when=move || !is_first_page.get() || !is_last_page.get()>
            <div class="flex justify-between gap-2">
                <Button class="small" disabled=is_first_page on:click=go_back>
                    "Previous files"
                </Button>
                <Button class="small" disabled=is_last_page on:click=go_on>
                    "Next files"
                </Button>
            </div>
        </Show>
    }
}

fn row(entry: WorkspaceEntry, place: RwSignal<Place>) -> AnyView {
    let title = entry.name.clone();
    let name = view! {
        <span class="min-w-0 grow truncate" title=title>
            {entry.name.clone()}
        </span>
    };
    match entry.kind {
        EntryKind::Folder => {
            let enter = move |_| place.update(|place| place.enter(&entry));
            view! {
                <button
                    type="button"
                    class="row file-row w-full cursor-pointer text-left hover:bg-shade"
                    on:click=enter
                >
                    <Icon glyph=LuFolder />
                    {name}
                </button>
            }
            .into_any()
        }
        EntryKind::File => {
            let size = entry.byte_size.map(|bytes| file_size(bytes.cast_signed()));
            view! {
                <a class="row file-row" href=entry.content_path rel="external" download="">
                    <Icon glyph=LuFile />
                    {name}
                    <span class="hint shrink-0 tabular-nums">{size}</span>
                </a>
            }
            .into_any()
        }
        EntryKind::Other => view! {
            <div class="row file-row text-soft">
                <Icon glyph=LuBan />
                {name}
                <span class="hint shrink-0">{EntryKind::Other.label()}</span>
            </div>
        }
        .into_any(),
    }
}

impl Place {
    /// The old list stays while the new one loads, so a second press may name a folder beside the first.
    fn enter(&mut self, folder: &WorkspaceEntry) {
        let depth = folder.path.matches('/').count();
        self.folders.truncate(depth);
        self.folders.push(folder.clone());
        self.offset = 0;
    }
}
