//! Handles on an approval, which is as private as all the work that restricts it.

use std::ops::Deref;

use foldback_model::agents::AgentRole;
use foldback_model::approvals::{Approval, ApprovalType, HireRequest};
use foldback_model::{ApiError, ApiResult, ApprovalId};
use sqlx::PgExecutor;

use super::caller::ActingAgent;
use crate::kernel::{Caller, Change, Lock, Member, Permission};

pub(crate) struct ReadableApproval {
    approval: Approval,
    member: Member,
}

fn hidden_or_missing() -> ApiError {
    ApiError::not_found("Approval")
}

impl Caller {
    pub(crate) async fn approval(&self, id: ApprovalId) -> ApiResult<ReadableApproval> {
        let query = sqlx::query_scalar!("SELECT company_id FROM approvals WHERE id = $1", id as _);
        let company_id = query.fetch_optional(self.pool()).await?;
        let member = self.member_holding(company_id, "Approval")?;
        let approval = member.approval(self.pool(), id).await?;
        self.note_opened(id);
        Ok(approval)
    }

    pub(crate) async fn change_approval(
        &self,
        id: ApprovalId,
        lock: Lock,
        permission: Permission,
    ) -> ApiResult<(Change, ReadableApproval)> {
        let found = self.approval(id).await?;
        let mut change = self.change(found.company_id, lock, permission).await?;
        let approval = change.approval(id).await?;
        Ok((change, approval))
    }
}

impl Change {
    pub async fn approval(&mut self, id: ApprovalId) -> ApiResult<ReadableApproval> {
        self.member.approval(&mut *self.tx, id).await
    }
}

impl Member {
    async fn approval(
        &self,
        db: impl PgExecutor<'_>,
        id: ApprovalId,
    ) -> ApiResult<ReadableApproval> {
        let query = query_approvals!(
            "SELECT",
            "FROM readable_approvals($1) a WHERE a.id = $2",
            self.reader() as _,
            id as _
        );
        let mut approval = query
            .fetch_optional(db)
            .await?
            .ok_or_else(hidden_or_missing)?;
        self.trim_payload(&mut approval);
        Ok(ReadableApproval {
            approval,
            member: self.clone(),
        })
    }

    /// An agent counts only while it acts for the same user, because any board member can make a key for it.
    pub fn requested(&self, approval: &Approval) -> bool {
        match self.agent_id() {
            Some(id) => {
                approval.requested_by_agent_id == Some(id)
                    && approval.responsible_user_id.as_deref() == Some(self.user_id())
            }
            None => approval.requested_by_user_id.as_deref() == Some(self.user_id()),
        }
    }

    /// An agent that cannot read a peer's settings does not get them from the peer's hire either.
    pub fn trim_payload(&self, approval: &mut Approval) {
        if self.is_peer_of_hire(approval) {
            HireRequest::drop_settings(&mut approval.payload);
        }
    }

    pub fn is_peer_of_hire(&self, approval: &Approval) -> bool {
        let is_peer = |agent: ActingAgent| {
            agent.role != AgentRole::Ceo && Some(agent.id) != approval.hired_agent_id()
        };
        approval.r#type == ApprovalType::HireAgent
            && self.agent.is_some_and(is_peer)
            && !self.requested(approval)
    }
}

impl ReadableApproval {
    pub fn member(&self) -> &Member {
        &self.member
    }

    pub fn into_inner(self) -> Approval {
        self.approval
    }
}

impl Deref for ReadableApproval {
    type Target = Approval;

    fn deref(&self) -> &Approval {
        &self.approval
    }
}
