//! Whether an agent is contained, and who sees the work that it reads.

use std::collections::HashMap;

use foldback_model::agents::{AdapterType, AgentConfig, AgentPath};
use foldback_model::connections::Provider;
use foldback_model::oversight::Exposure;
use foldback_model::{AgentId, ApiError, ApiResult, Choice};
use sqlx::types::Json;
use url::{Position, Url};

use crate::domains::agents::AgentRecord;
use crate::kernel::{Caller, Permission, SandboxState};

const KEEPS: &str = "so it can keep what it reads, and repeat it elsewhere.";

pub async fn get_exposure(caller: &Caller, input: AgentPath) -> ApiResult<Exposure> {
    let (member, agent) = AgentRecord::resolve(caller, &input.id, input.company_id).await?;
    member.require(Permission::Person)?;
    let mut found = exposures(caller, &[agent.id]).await?;
    found
        .remove(&agent.id)
        .ok_or_else(|| ApiError::not_found("Agent"))
}

/// For agents that the caller, a person, can read.
pub(super) async fn exposures(
    caller: &Caller,
    agent_ids: &[AgentId],
) -> ApiResult<HashMap<AgentId, Exposure>> {
    if agent_ids.is_empty() {
        return Ok(HashMap::new());
    }
    let rows = sqlx::query!(
        r#"SELECT a.id AS "id!: AgentId", config_of(a) AS "config!: Json<AgentConfig>",
               c.provider AS "provider?: Provider", c.base_url AS "base_url?",
               EXISTS (SELECT FROM agent_keys WHERE agent_id = a.id AND revoked_at IS NULL) AS "has_key!"
           FROM agents a LEFT JOIN model_connections c ON c.company_id = a.company_id
               AND translate(c.id::text, '-', '') = translate(lower(a.adapter_config ->> 'connectionId'), '- ', '')
           WHERE a.id = ANY ($1)"#,
        agent_ids as _,
    )
    .fetch_all(caller.pool())
    .await?;

    let mut found = HashMap::new();
    for row in rows {
        let facts = Facts {
            config: row.config.0,
            connection: row.provider.zip(row.base_url),
            has_key: row.has_key,
            is_sandbox_off: caller.settings().launch.sandbox == SandboxState::Off,
        };
        found.insert(row.id, facts.exposure());
    }
    Ok(found)
}

/// With its port, unless that is the usual one.
fn host_of(url: &str) -> String {
    let Ok(url) = Url::parse(url) else {
        return "an unknown address".into();
    };
    url[Position::BeforeHost..Position::AfterPort].into()
}

struct Facts {
    config: AgentConfig,
    /// Its provider and its URL.
    connection: Option<(Provider, String)>,
    has_key: bool,
    is_sandbox_off: bool,
}

impl Facts {
    fn exposure(&self) -> Exposure {
        let gap = self.gap();
        let contained = gap.is_none();
        let containment = gap.unwrap_or_else(|| {
            "It is contained: it cannot write private work elsewhere, or send it to a host that the operator has not allowed.".into()
        });
        Exposure {
            contained,
            explanation: format!("{containment} {}", self.destination()),
        }
    }

    /// How work can get out. None if it is fully contained.
    fn gap(&self) -> Option<String> {
        let sentence = match self.started_by() {
            None => format!("It connects by itself and is not contained, {KEEPS}"),
            Some(_) if !self.config.is_contained() => format!("It is not contained, {KEEPS}"),
            Some(_) if self.has_key => {
                format!("It has a key of its own, which works outside the sandbox, {KEEPS}")
            }
            Some(AdapterType::Http) => {
                "It is partly contained: it cannot write private work to other tasks, but its network and memory are not limited.".into()
            }
            Some(_) if self.is_sandbox_off => {
                "It is partly contained: it cannot write private work to other tasks, but this server has no sandbox to limit its network and files.".into()
            }
            Some(_) => return None,
        };
        Some(sentence)
    }

    fn destination(&self) -> String {
        match (self.started_by(), &self.connection) {
            (Some(AdapterType::Acp), Some((provider, url))) if provider.is_own_url(url) => {
                format!(
                    "Its model provider, {}, sees what it reads.",
                    provider.label()
                )
            }
            (Some(AdapterType::Acp), Some((provider, url))) => format!(
                "The {}-compatible server at {} sees what it reads.",
                provider.label(),
                host_of(url)
            ),
            (Some(AdapterType::Http), _) => {
                format!("Its work is sent to {}.", host_of(self.setting("url")))
            }
            _ => "Foldback does not know which model provider it uses.".into(),
        }
    }

    /// None if Foldback has nothing to start.
    fn started_by(&self) -> Option<AdapterType> {
        let adapter = self.config.adapter()?;
        let has = |name| !self.setting(name).is_empty();
        let can_start = match adapter {
            AdapterType::Acp => has("engine") || has("command"),
            AdapterType::Process => has("command"),
            AdapterType::Http => has("url"),
        };
        can_start.then_some(adapter)
    }

    fn setting(&self, name: &str) -> &str {
        self.config.adapter_config[name]
            .as_str()
            .unwrap_or_default()
    }
}
