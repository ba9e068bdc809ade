//! Asking for an approval.

use foldback_model::{
    ApiError, ApiResult, Approval, ApprovalType, CreateApproval, ErrorCode, IssueRef, Subject,
};
use serde_json::{Value, json};
use uuid::Uuid;

use super::{links, revisions};
use crate::access::{Change, Lock, Need, ReadableIssue, needs, reasons};
use crate::agents;
use crate::idempotency::{self, Claim};
use crate::{Caller, Created};

const MAX_LINKS_PER_REQUEST: usize = 200;

pub async fn create_approval(
    caller: &Caller,
    input: CreateApproval,
) -> ApiResult<Created<Approval>> {
    let hires = input.r#type == ApprovalType::HireAgent;
    let mut change = caller
        .change(
            input.company_id,
            if hires { Lock::Exclusive } else { Lock::Shared },
            Need::Writer,
        )
        .await?;
    let mut request =
        Request::about(&mut change, caller, &input.issue_id, &input.issue_ids).await?;
    if let Some(named) = input
        .requested_by_agent_id
        .filter(|named| Some(*named) != caller.agent_id())
    {
        if caller.agent_id().is_some() {
            return Err(ErrorCode::Forbidden.because("An agent asks only in its own name"));
        }
        reasons::require_active(&mut change, &Subject::Agent(named), "requestedByAgentId").await?;
        request.agent_id = Some(named);
    }
    let id = match idempotency::claim(
        &mut change.tx,
        caller,
        ("approval", input.company_id),
        &input.idempotency_key,
        &input,
    )
    .await?
    {
        Claim::New(id) => id,
        Claim::Replay(id) => return Ok(Created::earlier(change.approval(id).await?.into_inner())),
    };
    let approval = if hires {
        let (agent_id, payload) =
            agents::hire_for_approval(&mut change, caller, input.payload).await?;
        request
            .submit_hire(&mut change, id, agent_id, payload)
            .await?
    } else {
        request
            .submit(
                &mut change,
                id,
                input.r#type,
                None,
                revisions::checked_payload(input.payload)?,
            )
            .await?
    };
    change.commit().await?;
    Ok(Created::fresh(approval))
}

/// Who asks, and about which tasks.
pub(crate) struct Request {
    issues: Vec<ReadableIssue>,
    /// The task that the requester is working on, which restricts the approval without being linked.
    origin: Option<ReadableIssue>,
    agent_id: Option<Uuid>,
}

impl Request {
    pub async fn about(
        change: &mut Change,
        caller: &Caller,
        one: &Option<IssueRef>,
        several: &Option<Vec<IssueRef>>,
    ) -> ApiResult<Self> {
        let references: Vec<_> = one.iter().chain(several.iter().flatten()).collect();
        if references.len() > MAX_LINKS_PER_REQUEST {
            return Err(ApiError::invalid(
                "issueIds",
                format!("must name at most {MAX_LINKS_PER_REQUEST} tasks"),
            ));
        }
        let mut issues = Vec::new();
        for reference in references {
            issues.push(change.issue(reference).await?);
        }
        let origin = match caller.current_issue() {
            Some(id) => Some(change.issue(&id.into()).await?),
            None => None,
        };
        Ok(Self {
            issues,
            origin,
            agent_id: caller.agent_id(),
        })
    }

    pub async fn submit_hire(
        self,
        change: &mut Change,
        id: Uuid,
        agent_id: Uuid,
        payload: Value,
    ) -> ApiResult<Approval> {
        change.audit("agent.hire_created", agent_id, json!({ "approvalId": id }));
        self.submit(change, id, ApprovalType::HireAgent, Some(agent_id), payload)
            .await
    }

    async fn submit(
        self,
        change: &mut Change,
        id: Uuid,
        kind: ApprovalType,
        hired_agent_id: Option<Uuid>,
        payload: Value,
    ) -> ApiResult<Approval> {
        sqlx::query!(
            "INSERT INTO approvals (id, company_id, type, payload, hired_agent_id, requested_by_agent_id,
                 requested_by_user_id, responsible_user_id)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
            id,
            change.member.company_id(),
            kind,
            payload,
            hired_agent_id,
            self.agent_id,
            change.member.person_id(),
            change.member.user_id(),
        )
        .execute(&mut *change.tx)
        .await?;
        change.audit("approval.created", id, json!({ "type": kind }));
        let approval = change.approval(id).await?;
        for issue in &self.issues {
            links::link(change, issue, &approval, None).await?;
        }
        if let Some(origin) = &self.origin {
            links::restrict(change, origin, &approval).await?;
        }
        needs::pass_to_approval(change, id).await?;
        // The requester gets their reply even if their run needs something that they have just lost.
        let visibility = sqlx::query_scalar!(r#"SELECT visibility_of($1) AS "visibility!""#, id);
        Ok(Approval {
            visibility: visibility.fetch_one(&mut *change.tx).await?,
            ..approval.into_inner()
        })
    }
}
