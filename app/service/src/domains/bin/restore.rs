//! The two ways to ask for something back.

use foldback_model::bin::{BinKind, Restored};
use foldback_model::issues::IssuePath;
use foldback_model::{ApiResult, BinEntryId, ErrorCode, RecordPath};

use super::entry::Entry;
use super::{contents, tasks};
use crate::kernel::Caller;

pub async fn restore_issue(caller: &Caller, input: IssuePath) -> ApiResult<Restored> {
    let Some(entry) = Entry::of_task(caller, &input.id).await? else {
        let issue = caller.issue(&input.id).await?;
        let problem = format!("{} is not in the bin", issue.identifier);
        return Err(ErrorCode::AlreadyExists.because(problem));
    };
    let restored = Box::pin(tasks::restore(caller, &entry)).await;
    restored.map_err(|error| error.about("Task"))
}

pub async fn restore_from_bin(
    caller: &Caller,
    input: RecordPath<BinEntryId>,
) -> ApiResult<Restored> {
    let entry = Entry::find(caller, input.id).await?;
    match entry.kind {
        BinKind::Task => Box::pin(tasks::restore(caller, &entry)).await,
        BinKind::Document => Box::pin(contents::restore_document(caller, &entry)).await,
        BinKind::File => Box::pin(contents::restore_file(caller, &entry)).await,
    }
}
