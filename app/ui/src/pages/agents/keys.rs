use foldback_api::{create_agent_key, revoke_agent_key};
use foldback_model::Subject;
use foldback_model::agents::{Agent, AgentKey, CreateAgentKey, RevokeAgentKey};
use foldback_model::overview::Workspace;
use leptos::prelude::*;

use crate::components::{Fields, Form, Input, KeyRow, Secret, Section, key_rows};
use crate::directory::Directory;
use crate::screen::{Then, screen};

pub fn view(workspace: &Workspace, agent: &Agent, keys: Vec<AgentKey>) -> AnyView {
    let id = agent.id;
    let token = screen().secret;
    let submit = move |fields: Fields| async move {
        let name = fields.option("Key name")?;
        let key = CreateAgentKey {
            id: id.into(),
            company_id: None,
            name,
            scope: None,
            idempotency_key: None,
        };
        token.set(Some(create_agent_key(key).await?.token));
        Ok(Then::Refresh)
    };
    let row = |key: AgentKey| KeyRow {
        id: key.id,
        name: key.name,
        may_revoke: workspace.is_admin() || key.responsible_user_id == workspace.user.id,
        note: Some(format!(
            "Acts for {}",
            workspace.name_of(&Subject::User(key.responsible_user_id))
        )),
        expires_at: None,
        last_used_at: key.last_used_at,
        revoked: key.revoked_at.is_some(),
    };
    let revoke = move |key_id| async move {
        revoke_agent_key(RevokeAgentKey {
            id: id.into(),
            company_id: None,
            key_id,
        })
        .await
        .map(|_| Then::Refresh)
    };
    let rows = key_rows(keys.into_iter().map(row).collect(), revoke);
    let form = (workspace.may_write() && agent.status.is_working()).then(|| {
        view! {
            <Form verb="Create key" inline=true submit>
                <Input label="Key name" placeholder="Where it will run" />
            </Form>
        }
    });
    view! {
        <Section
            title="Keys"
            hint="With a key that you make, the agent acts for you: it reads only what you both can."
        >
            {form}
            <Secret label="New key" />
            {rows}
        </Section>
    }
    .into_any()
}
