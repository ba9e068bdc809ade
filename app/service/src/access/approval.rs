//! Handles on an approval, which is as private as all that it needs.

use std::ops::Deref;

use foldback_model::{AgentRole, ApiError, ApiResult, Approval, ApprovalType};
use serde_json::{Value, json};
use sqlx::PgExecutor;
use uuid::Uuid;

use super::caller::ActingAgent;
use super::{Caller, Change, Lock, Member, Need};

pub(crate) struct ReadableApproval {
    approval: Approval,
    member: Member,
}

fn hidden_or_missing() -> ApiError {
    ApiError::not_found("Approval")
}

impl Caller {
    pub(crate) async fn approval(&self, id: Uuid) -> ApiResult<ReadableApproval> {
        let query = sqlx::query_scalar!("SELECT company_id FROM approvals WHERE id = $1", id);
        let approval = self
            .member_holding(query.fetch_optional(self.pool()).await?, "Approval")?
            .approval(self.pool(), id)
            .await?;
        self.note_opened(id);
        Ok(approval)
    }

    pub(crate) async fn change_approval(
        &self,
        id: Uuid,
        lock: Lock,
        need: Need,
    ) -> ApiResult<(Change, ReadableApproval)> {
        let mut change = self
            .change(self.approval(id).await?.company_id, lock, need)
            .await?;
        let approval = change.approval(id).await?;
        Ok((change, approval))
    }
}

impl Change {
    pub async fn approval(&mut self, id: Uuid) -> ApiResult<ReadableApproval> {
        self.member.approval(&mut *self.tx, id).await
    }
}

impl Member {
    async fn approval(&self, db: impl PgExecutor<'_>, id: Uuid) -> ApiResult<ReadableApproval> {
        let sql = concat!(
            "SELECT ",
            approval_columns!(),
            " FROM readable_approvals($1, $2, $3) a WHERE a.id = $4"
        );
        let query = sqlx::query_as(sql)
            .bind(self.company_id)
            .bind(&self.user_id)
            .bind(self.agent_id())
            .bind(id);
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
                    && approval.responsible_user_id.as_ref() == Some(&self.user_id)
            }
            None => approval.requested_by_user_id.as_ref() == Some(&self.user_id),
        }
    }

    /// An agent that cannot read a peer's settings does not get them from the peer's hire either.
    pub fn trim_payload(&self, approval: &mut Approval) {
        if self.is_peer_of_hire(approval) {
            drop_settings(&mut approval.payload);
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

pub(crate) fn drop_settings(hire: &mut Value) {
    hire["adapterConfig"] = json!({});
    hire["runtimeConfig"] = json!({});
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
