//! Company-wide totals, which any member can read.

use foldback_model::ApiResult;
use foldback_model::companies::GetCompany;
use foldback_model::overview::{Dashboard, SidebarBadges};

use crate::domains::notifications;
use crate::kernel::{Caller, Permission, unfiltered};

pub async fn get_dashboard(caller: &Caller, input: GetCompany) -> ApiResult<Dashboard> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    unfiltered::dashboard(caller.pool(), &member).await
}

pub async fn get_sidebar_badges(caller: &Caller, input: GetCompany) -> ApiResult<SidebarBadges> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    let mut badges = unfiltered::badges(caller.pool(), &member).await?;
    badges.inbox += notifications::count_unread(caller.pool(), &member).await?;
    Ok(badges)
}
