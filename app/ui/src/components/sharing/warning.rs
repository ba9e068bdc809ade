//! What a person should know of an agent's configuration before giving it private work.

use foldback_api::{get_agent_trust, get_exposure};
use foldback_model::agents::{GetTrust, SteeringChange};
use foldback_model::{AgentId, ApiResult, IssueId, Subject};

use super::{AccessQuestions, distinct_name};
use crate::data::Records;
use crate::store::AppStore;

/// "Maya", "you", or "Scout, acting for Maya".
pub(super) fn last_changer(store: AppStore, change: &SteeringChange) -> String {
    let person = match change.user_id.clone().map(Subject::User) {
        Some(user) if user == store.me() => "you".into(),
        Some(user) => distinct_name(store, &user),
        None => "someone unknown".into(),
    };
    match change.changed_by_agent_id {
        Some(id) => format!(
            "{}, acting for {person}",
            distinct_name(store, &Subject::Agent(id))
        ),
        None => person,
    }
}

impl AccessQuestions {
    /// None if the user has given the agent private work, and trusts it as it stands.
    /// `task_id` is a task that they manage.
    pub async fn agent_warning(
        self,
        agent_id: AgentId,
        task_id: Option<IssueId>,
    ) -> ApiResult<Option<String>> {
        let store = self.store;
        let request = GetTrust {
            id: agent_id.into(),
            company_id: None,
            issue_id: task_id.map(Into::into),
        };
        let trust = get_agent_trust(request).await?;
        let change = &trust.last_change;
        let is_in_own_name = change.user_id == Some(store.me().id());
        let is_own = is_in_own_name && change.changed_by_agent_id.is_none();
        // An agent's own act for someone counts as their first use, so that alone would not warn everyone.
        let is_unfamiliar =
            !is_own && (trust.first_use || trust.last_changer_can_read == Some(false));
        if !trust.first_use && !is_unfamiliar && !trust.suspended {
            return Ok(None);
        }
        let exposure = get_exposure(agent_id.into()).await?.explanation;
        if !is_unfamiliar && !trust.suspended {
            return Ok(Some(exposure));
        }

        let agent = Subject::Agent(agent_id);
        let mut named = Records::of(change).people;
        named.push(agent.clone());
        store.load_names(named).await?;
        let name = distinct_name(store, &agent);
        let changer = last_changer(store, change);
        let can_read = match trust.last_changer_can_read {
            _ if is_in_own_name => "",
            Some(true) => ", who can read this task",
            Some(false) => ", who cannot read this task",
            None => "",
        };

        let mut sentences = Vec::new();
        if trust.first_use {
            sentences.push(format!("You have not given {name} private work before."));
        }
        sentences.push(format!(
            "{name} was last configured by {changer}{can_read}."
        ));
        sentences.push("Whoever configures an agent decides where its input goes.".into());
        // A first use trusts the agent as it stands, even while someone else's trust in it is suspended.
        if trust.suspended && !trust.first_use {
            sentences
                .push("Its access will wait until you confirm that change on its page.".into());
        }
        Ok(Some(format!("{}\n\n{exposure}", sentences.join(" "))))
    }

    /// Sharing always asks, so it always says where the work can go.
    pub(super) async fn share_warning(
        self,
        agent_id: AgentId,
        task_id: Option<IssueId>,
    ) -> ApiResult<String> {
        match self.agent_warning(agent_id, task_id).await? {
            Some(warning) => Ok(warning),
            None => Ok(get_exposure(agent_id.into()).await?.explanation),
        }
    }
}
