//! Keeps the index in step with every text that is written or deleted.

use foldback_model::{ApiResult, Event};

use super::index;
use crate::kernel::Context;

pub(crate) async fn on_events(context: &mut Context<'_>, events: &[Event]) -> ApiResult<()> {
    let company_id = context.company_id();
    for event in events {
        match event {
            Event::TextWritten {
                issue_id,
                source_id,
                texts,
            } => {
                index::write_entry(context.tx(), company_id, *issue_id, *source_id, texts).await?;
            }
            Event::TextDeleted { source_id } => {
                index::delete_entry(context.tx(), *source_id).await?
            }
            _ => {}
        }
    }
    Ok(())
}
