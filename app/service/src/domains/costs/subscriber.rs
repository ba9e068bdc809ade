//! Raises a budget when the board approves, and updates a budget's stop whenever its figures change.

use foldback_model::agents::AgentStatus;
use foldback_model::approvals::ApprovalStatus;
use foldback_model::{ApiResult, Event};

use super::{budgets, stops};
use crate::kernel::Context;

pub(crate) async fn on_events(context: &mut Context<'_>, events: &[Event]) -> ApiResult<()> {
    let company_id = context.company_id();
    for event in events {
        match event {
            Event::ApprovalDecided {
                id,
                status: ApprovalStatus::Approved,
            } => {
                budgets::raise(context.change()?, *id, None).await?;
            }
            Event::CostReported { agent_id, .. } => {
                stops::update_after_spending(context.tx(), company_id, *agent_id).await?;
            }
            Event::AgentBudgetChanged { id }
            | Event::AgentStatusChanged {
                id,
                status: AgentStatus::Terminated,
            } => {
                stops::update(context.tx(), company_id, Some(*id)).await?;
            }
            Event::CompanyUpdated { .. } => stops::update(context.tx(), company_id, None).await?,
            _ => {}
        }
    }
    Ok(())
}
