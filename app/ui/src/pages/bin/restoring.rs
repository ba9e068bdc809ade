//! Taking things out of the bin, and saying where they landed.

use foldback_api::restore_from_bin;
use foldback_model::bin::Restored;
use foldback_model::{ApiError, ApiResult, BinEntryId, Choice, ErrorCode, RecordPath};
use leptos::prelude::*;

use crate::lazy::work_on_demand;
use crate::overlays::Overlays;
use crate::wording::counted;

/// Says `text`, beside an Undo that restores these entries. `on_restored` may belong to a page that closes meanwhile.
pub fn offer_restore(
    overlays: Overlays,
    text: String,
    ids: Vec<BinEntryId>,
    on_restored: Option<Callback<()>>,
) {
    overlays.offer_undo(text, move || {
        let ids = ids.clone();
        async move {
            restore(overlays, ids).await?;
            if let Some(on_restored) = on_restored {
                on_restored.try_run(());
            }
            Ok(())
        }
    });
}

work_on_demand!(
    /// The last one first, as they were deleted in this order. It passes over those that have left the bin, so it can
    /// be tried again.
    pub(super) async fn restore(overlays: Overlays, ids: Vec<BinEntryId>) -> ApiResult<()> {
        let mut count = 0;
        for &id in ids.iter().rev() {
            let restored = match restore_from_bin(RecordPath { id }).await {
                Ok(restored) => restored,
                Err(error) if error.code == ErrorCode::NotFound => continue,
                Err(error) => return Err(error),
            };
            if ids.len() == 1 {
                announce(overlays, id, &restored);
                return Ok(());
            }
            count += 1 + restored.subtask_count as i64;
        }
        if count == 0 {
            return Err(not_in_bin());
        }
        overlays.say(format!("Restored {}.", counted(count, "task", "tasks")));
        Ok(())
    }
);

pub(super) fn not_in_bin() -> ApiError {
    ErrorCode::NotFound.because("It is no longer in the bin. It may have been restored or purged.")
}

fn announce(overlays: Overlays, id: BinEntryId, restored: &Restored) {
    let task = &restored.issue;
    let identifier = &task.identifier;
    let mut path = format!("/issues/{identifier}");
    let mut text = if let Some(key) = &restored.document_key {
        path += &format!("/documents/{key}");
        format!("Restored the document to {identifier}.")
    } else if id.uuid() != task.id.uuid() {
        format!("Restored the file to {identifier}.")
    } else if task.is_conversation {
        path = format!("/conversations/{}", task.id);
        "Restored the conversation.".to_owned()
    } else {
        task_landing(overlays, restored)
    };
    for note in &restored.notes {
        text += " ";
        text += note.label();
    }
    overlays.say_with_link(text, path);
}

fn task_landing(overlays: Overlays, restored: &Restored) -> String {
    let task = &restored.issue;
    let mut text = format!("Restored {}", task.identifier);
    if restored.subtask_count > 0 {
        text += " and ";
        text += &counted(restored.subtask_count as i64, "subtask", "subtasks");
    }
    let project = untrack(|| overlays.store().project(task.project_id?));
    if task.parent_id.is_some() {
        text += " under its parent";
    } else if let Some(project) = project {
        text += &format!(" to {}", project.name);
    }
    text + "."
}
