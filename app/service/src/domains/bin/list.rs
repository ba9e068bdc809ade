//! Listing the bin.

use foldback_model::bin::{BinEntry, ListBin};
use foldback_model::issues::Visibility;
use foldback_model::{ApiResult, IssueRef};

use crate::kernel::paging::{Age, Window};
use crate::kernel::{Caller, Page, Permission};

pub async fn list_bin(caller: &Caller, input: ListBin) -> ApiResult<Page<BinEntry>> {
    let member = caller.member(input.company_id, Permission::Person)?;
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    let task = input.issue_id.as_ref();
    let query = sqlx::query_file_as!(
        BinEntry,
        "src/domains/bin/list.sql",
        member.reader() as _,
        input.kind as _,
        task.and_then(IssueRef::id) as _,
        task.and_then(IssueRef::identifier),
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    );
    let entries = query.fetch_all(caller.pool()).await?;
    Ok(window.page(entries, |entry| Age::new(entry.deleted_at, entry.id)))
}
