//! A task's files, and the dialog that attaches more.

use foldback_api::delete_attachment;
use foldback_model::files::Attachment;
use foldback_model::issue_views::TaskSections;
use foldback_model::{IssueId, RecordPath};
use icondata_lu::{LuFile, LuImage, LuUpload};
use leptos::ev::DragEvent;
use leptos::prelude::*;
use web_sys::File;

use super::may_remove;
use super::removal::{Removal, RemoveButton};
use crate::components::{Ago, FormError, Icon, Section};
use crate::data::{part, use_save};
use crate::editor::{allow_files, chosen_files, dropped_files, upload};
use crate::overlays::use_overlays;
use crate::store::use_store;

#[component]
pub fn Files(sections: Signal<TaskSections>, on_change: Callback<()>) -> impl IntoView {
    let files = part(sections, |sections| sections.attachments.clone());
    let can_manage = part(sections, |sections| sections.detail.can_manage);
    view! {
        <Show when=move || !files.read().is_empty()>
            <Section title="Files">
                <ul class="rows">
                    <For each=move || files.get() key=|file| file.id let:file>
                        <FileRow file can_manage on_change />
                    </For>
                </ul>
            </Section>
        </Show>
    }
}

#[component]
fn FileRow(file: Attachment, can_manage: Signal<bool>, on_change: Callback<()>) -> impl IntoView {
    let store = use_store();
    let id = file.id;
    let removal = Removal::new(on_change, move || async move {
        delete_attachment(RecordPath { id }).await.map(drop)
    });
    // A run's response is part of its record.
    let may_delete = move || {
        file.run_id.is_none()
            && may_remove(store, Some(&file.responsible_user_id), can_manage.get())
    };
    let label = format!("Delete {}", file.original_filename);
    let binned_as = (id.uuid().into(), file.original_filename.clone());
    let glyph = if file.content_type.starts_with("image/") {
        LuImage
    } else {
        LuFile
    };
    view! {
        <li class="row" hidden=move || removal.hides_row()>
            <Icon glyph class="text-soft" />
            <a
                class="min-w-0 font-medium wrap-anywhere hover:underline"
                href=file.content_path
                target="_blank"
                rel="external"
            >
                {file.original_filename}
            </a>
            <span class="hint ml-auto shrink-0">
                {file_size(file.byte_size)}
                <span class="max-sm:hidden">" · " <Ago time=file.created_at /></span>
            </span>
            <Show when=may_delete>
                <RemoveButton
                    removal
                    label=label.clone()
                    question=None
                    binned_as=binned_as.clone()
                />
            </Show>
        </li>
    }
}

pub fn file_size(bytes: i64) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..1_000_000 => format!("{} kB", bytes / 1000),
        _ => format!("{}.{} MB", bytes / 1_000_000, bytes / 100_000 % 10),
    }
}

/// Uploads files as soon as they are chosen. That goes on if the dialog is closed.
#[component]
pub fn AttachFiles(id: IssueId, on_saved: Callback<()>) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let chosen = StoredValue::new_local(Vec::<File>::new());
    let uploading = RwSignal::new(String::new());
    let save = use_save(move |_| {
        let files = chosen.get_value();
        let path = format!(
            "/api/companies/{}/issues/{id}/attachments",
            store.company_id()
        );
        async move {
            for file in files {
                uploading.try_set(file.name());
                upload(&path, &file).await?;
                overlays.say(format!("Attached {}", file.name()));
            }
            on_saved.try_run(());
            Ok(())
        }
    });
    let attach = move |files: Vec<File>| {
        if !files.is_empty() {
            chosen.set_value(files);
            save.run();
        }
    };
    let invitation = move || {
        if save.is_pending() {
            format!("Uploading {}…", uploading.get())
        } else {
            "Drop files here, or press to choose them".into()
        }
    };
    view! {
        <label
            class="relative grid cursor-pointer justify-items-center gap-2 rounded-lg border border-dashed border-edge px-4 py-10 text-center hover:bg-shade has-focus-visible:border-accent"
            on:dragover=allow_files
            on:drop=move |drop: DragEvent| attach(dropped_files(&drop))
        >
            <Icon glyph=LuUpload class="size-5 text-soft" />
            <span aria-live="polite" class="font-medium wrap-anywhere">
                {invitation}
            </span>
            <span class="hint">"Everyone who can read the task can open them."</span>
            <input
                type="file"
                multiple
                aria-label="Choose files"
                class="sr-only"
                disabled=move || save.is_pending()
                on:change:target=move |event| attach(chosen_files(&event.target()))
            />
        </label>
        <FormError save />
    }
}
