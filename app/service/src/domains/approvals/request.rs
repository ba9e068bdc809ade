//! Asking for an approval.

use foldback_model::approvals::{Approval, ApprovalType, CreateApproval, Relationship};
use foldback_model::{
    AgentId, ApiError, ApiResult, ApprovalId, ErrorCode, Event, IssueRef, Subject,
};
use serde_json::Value;

use super::{hiring, links, payloads};
use crate::kernel::idempotency::{self, Claim};
use crate::kernel::{
    Caller, Change, Created, Lock, Permission, ReadableIssue, reasons, restrictions,
};

const MAX_LINKS_PER_REQUEST: usize = 200;

pub async fn create_approval(
    caller: &Caller,
    input: CreateApproval,
) -> ApiResult<Created<Approval>> {
    let is_hire = input.r#type == ApprovalType::HireAgent;
    let lock = if is_hire {
        Lock::Exclusive
    } else {
        Lock::Shared
    };
    let mut change = caller
        .change(input.company_id, lock, Permission::Writer)
        .await?;
    let mut request =
        Request::about(&mut change, caller, &input.issue_id, &input.issue_ids).await?;
    request.relationship = input.relationship;
    if let Some(agent_id) = input.requested_by_agent_id {
        request.attribute_to(&mut change, agent_id).await?;
    }
    let scope = ("approval", Some(input.company_id.uuid()));
    let claim = idempotency::claim(
        &mut change.tx,
        caller,
        scope,
        &input.idempotency_key,
        &input,
    )
    .await?;
    let id = match claim {
        Claim::New(id) => id,
        Claim::Replay(id) => {
            let earlier = change.approval(id).await?.into_inner();
            change.discard().await?;
            return Ok(Created::earlier(earlier));
        }
    };
    let approval = if is_hire {
        hiring::hire_from_payload(&mut change, caller, request, id, input.payload).await?
    } else {
        let approval = NewApproval {
            id,
            r#type: input.r#type,
            payload: payloads::checked(input.payload)?,
            hired_agent_id: None,
        };
        request.submit(&mut change, approval).await?
    };
    change.commit().await?;
    Ok(Created::fresh(approval))
}

/// What is asked.
pub(super) struct NewApproval {
    pub id: ApprovalId,
    pub r#type: ApprovalType,
    pub payload: Value,
    pub hired_agent_id: Option<AgentId>,
}

/// Who asks, and about which tasks.
pub(super) struct Request {
    issues: Vec<ReadableIssue>,
    relationship: Option<Relationship>,
    /// The task that the requester is working on, which restricts the approval without being linked.
    origin: Option<ReadableIssue>,
    agent_id: Option<AgentId>,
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
            let problem = format!("must name at most {MAX_LINKS_PER_REQUEST} tasks");
            return Err(ApiError::invalid("issueIds", problem));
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
            relationship: None,
            origin,
            agent_id: caller.agent_id(),
        })
    }

    /// A person may ask in any working agent's name.
    async fn attribute_to(&mut self, change: &mut Change, agent_id: AgentId) -> ApiResult<()> {
        match change.member.agent_id() {
            Some(own_id) if own_id == agent_id => {}
            Some(_) => {
                return Err(ErrorCode::Forbidden.because("An agent asks only in its own name"));
            }
            None => {
                reasons::require_active(change, &Subject::Agent(agent_id), "requestedByAgentId")
                    .await?
            }
        }
        self.agent_id = Some(agent_id);
        Ok(())
    }

    pub async fn submit(self, change: &mut Change, new: NewApproval) -> ApiResult<Approval> {
        self.insert(change, &new).await?;
        change.emit(Event::ApprovalCreated {
            id: new.id,
            r#type: new.r#type,
        });
        let approval = change.approval(new.id).await?;
        for issue in &self.issues {
            links::link(change, issue, &approval, self.relationship).await?;
        }
        if let Some(origin) = &self.origin {
            links::restrict(change, origin, &approval).await?;
        }
        restrictions::pass_to_approval(change, new.id).await?;
        // The approval is not loaded again, so that the requester gets their reply even if their run is restricted by
        // work that they have just lost access to.
        let visibility =
            sqlx::query_scalar!(r#"SELECT visibility_of($1) AS "visibility!""#, new.id as _)
                .fetch_one(&mut *change.tx)
                .await?;
        Ok(Approval {
            visibility,
            ..approval.into_inner()
        })
    }

    async fn insert(&self, change: &mut Change, new: &NewApproval) -> ApiResult<()> {
        sqlx::query!(
            "INSERT INTO approvals (id, company_id, type, payload, hired_agent_id, requested_by_agent_id,
                 requested_by_user_id, responsible_user_id)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
            new.id as _,
            change.company_id() as _,
            new.r#type as _,
            new.payload,
            new.hired_agent_id as _,
            self.agent_id as _,
            change.member.person_id(),
            change.member.user_id(),
        )
        .execute(&mut *change.tx)
        .await?;
        Ok(())
    }
}
