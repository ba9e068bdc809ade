//! Questions and confirmations that wait on a task for an answer.

use macro_rules_attribute::apply;
use serde_json::Value;

use crate::{
    AgentId, CompanyId, IdempotencyKey, InteractionId, IssueId, IssueRef, JsonObject, Name, Note,
    Subject, Time, Title,
};

choice! {
    InteractionKind in "interaction_kind" {
        RequestConfirmation = "request_confirmation" "Confirmation",
        AskUserQuestions = "ask_user_questions" "Questions",
    }
}

choice! {
    InteractionStatus in "interaction_status" {
        Pending = "pending" "Waiting",
        Accepted = "accepted" "Confirmed",
        Rejected = "rejected" "Declined",
        Answered = "answered" "Answered",
        Cancelled = "cancelled" "Cancelled",
    }
}

choice! {
    /// Whether the answer wakes the agent that the task is assigned to.
    ContinuationPolicy in "continuation_policy" {
        None = "none" "Never",
        WakeAssignee = "wake_assignee" "On any answer",
        WakeAssigneeOnAccept = "wake_assignee_on_accept" "Unless declined",
    }
}

choice! {
    /// Who may answer, among those who may write on the task.
    ResolverPolicy in "resolver_policy" {
        HumanOnly = "human_only" "People",
        NotCreator = "not_creator" "Anyone but its author",
        Anyone = "anyone" "Anyone",
    }
}

choice! {
    SelectionMode {
        Single = "single" "One",
        Multi = "multi" "Several",
    }
}

#[apply(Output!)]
pub struct Interaction {
    pub id: InteractionId,
    pub company_id: CompanyId,
    pub issue_id: IssueId,
    pub kind: InteractionKind,
    pub status: InteractionStatus,
    pub title: Option<String>,
    pub summary: Option<String>,
    pub payload: Value,
    /// `{version, outcome, reason}`, or `{version, answers}`.
    pub result: Option<Value>,
    pub continuation_policy: ContinuationPolicy,
    pub resolver_policy: ResolverPolicy,
    pub created_by_user_id: Option<String>,
    pub created_by_agent_id: Option<AgentId>,
    pub resolved_by_user_id: Option<String>,
    pub resolved_by_agent_id: Option<AgentId>,
    pub resolved_at: Option<Time>,
    pub created_at: Time,
}

impl Interaction {
    pub fn author(&self) -> Option<Subject> {
        Subject::either(self.created_by_user_id.as_deref(), self.created_by_agent_id)
    }

    /// None for a confirmation.
    pub fn questions(&self) -> Vec<Question> {
        serde_json::from_value::<Questionnaire>(self.payload.clone())
            .map(|asked| asked.questions)
            .unwrap_or_default()
    }
}

/// What the payload of a confirmation must hold.
#[apply(Output!)]
pub struct Confirmation {
    pub prompt: Note,
}

/// What the payload of questions must hold.
#[apply(Output!)]
pub struct Questionnaire {
    pub questions: Vec<Question>,
}

#[apply(Output!)]
pub struct Question {
    pub id: Name,
    pub prompt: Note,
    pub selection_mode: SelectionMode,
    /// Defaults to true.
    pub required: Option<bool>,
    pub options: Vec<QuestionOption>,
}

#[apply(Output!)]
pub struct QuestionOption {
    pub id: Name,
    pub label: Title,
}

#[apply(Input!)]
pub struct CreateInteraction {
    pub id: IssueRef,
    pub kind: InteractionKind,
    /// `{prompt}`, or `{questions: [{id, prompt, selectionMode, options: [{id, label}]}]}`. Other fields are kept.
    pub payload: JsonObject,
    pub title: Option<Title>,
    pub summary: Option<Note>,
    /// Defaults to `wake_assignee`.
    pub continuation_policy: Option<ContinuationPolicy>,
    /// Defaults to `human_only`.
    pub resolver_policy: Option<ResolverPolicy>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
pub struct SettleInteraction {
    pub id: IssueRef,
    pub interaction_id: InteractionId,
    pub reason: Option<Note>,
}

#[apply(Input!)]
pub struct RespondToInteraction {
    pub id: IssueRef,
    pub interaction_id: InteractionId,
    pub answers: Vec<Answer>,
    /// Kept in the result.
    pub summary_markdown: Option<Note>,
}

#[apply(Input!)]
pub struct Answer {
    pub question_id: Name,
    #[serde(default)]
    pub option_ids: Vec<Name>,
    /// An answer in the resolver's own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_text: Option<Note>,
}
