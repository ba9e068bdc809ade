//! The bin's page, and how other pages put things into it and take them out again.

mod deleting;
mod list;
mod missing_task;
mod restoring;

use foldback_model::Action;
use foldback_model::bin::{BinEntry, BinKind};

pub use deleting::{delete_task, delete_tasks};
pub use list::BinPage;
pub use missing_task::RestoreOffer;
pub use restoring::offer_restore;

use crate::data::{Change, Records, Shows};

impl Shows for BinEntry {
    fn shows(&self, records: &mut Records) {
        // The socket would report a deleted task as lost at once.
        if self.kind != BinKind::Task {
            records.watch(self.issue_id);
        }
        let user_id = Some(self.deleted_by_user_id.clone());
        records.name(&user_id, self.deleted_by_agent_id);
    }
}

fn changes_bin(change: &Change) -> bool {
    use Action::*;
    let is_about_a_part = matches!(
        change.action(),
        Some(
            DocumentDeleted
                | DocumentUndeleted
                | DocumentPurged
                | AttachmentRemoved
                | AttachmentUndeleted
                | AttachmentPurged
        )
    );
    is_about_a_part || matches!(change, Change::Bin)
}
