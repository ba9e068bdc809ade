//! The last two weeks of the sample company: two more agents, their finished tasks, and their runs and costs.
//!
//! Each step is a real operation, whose times are then moved into the past. No model ran, and the costs are made up.

mod engine_run;
mod help_centre;
mod office_move;
mod past;
mod staff;

use foldback_service::Caller;

pub use past::Past;

pub async fn add(past: &Past<'_>, atlas: &Caller) -> anyhow::Result<()> {
    let staff = staff::hire(past.sample, atlas).await?;
    help_centre::add(past, &staff).await?;
    office_move::add(past, staff.scribe).await
}
