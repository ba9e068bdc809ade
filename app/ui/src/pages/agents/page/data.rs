//! Loads an agent, and what the open tab shows of it.

use foldback_api::{
    diff_config, get_agent, get_agent_trust, get_company, list_agent_keys, list_config_revisions,
    list_runs,
};
use foldback_model::agents::{
    Agent, AgentDetail, AgentKey, AgentPath, AgentTrust, ConfigDiff, ConfigRevision, DiffConfig,
    GetTrust, ListAgentKeys, ListRevisions, RevisionNumber,
};
use foldback_model::companies::{Company, GetCompany, Role};
use foldback_model::overview::Shell;
use foldback_model::runs::{ListRuns, Run};
use foldback_model::{ApiResult, KeyRef, Limit, Offset, Subject};
use futures::try_join;
use leptos_router::params::ParamsMap;
use serde::{Deserialize, Serialize};

use crate::components::PageNumber;
use crate::data::{Records, Shows};
use crate::pages::agents::form::Choices;

const RECENT_RUNS: i32 = 5;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AgentTab {
    Overview,
    Instructions,
    Runs,
    Settings,
    History,
}

impl AgentTab {
    pub const ALL: [Self; 5] = [
        Self::Overview,
        Self::Instructions,
        Self::Runs,
        Self::Settings,
        Self::History,
    ];

    /// Its value of `?tab=`.
    fn name(self) -> &'static str {
        match self {
            Self::Overview => "overview",
            Self::Instructions => "instructions",
            Self::Runs => "runs",
            Self::Settings => "settings",
            Self::History => "history",
        }
    }

    pub fn query(self) -> String {
        match self {
            Self::Overview => String::new(),
            _ => format!("?tab={}", self.name()),
        }
    }
}

/// What the address asks for.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub tab: AgentTab,
    page: PageNumber,
    from: Option<i32>,
    to: Option<i32>,
}

impl Place {
    pub fn of(parameters: &ParamsMap, page: PageNumber) -> Self {
        let number = |name| parameters.get_str(name)?.parse().ok();
        let from = number("from");
        let to = number("to");
        let named = AgentTab::ALL
            .into_iter()
            .find(|tab| parameters.get_str("tab") == Some(tab.name()));
        let implied = match from.or(to) {
            Some(_) => AgentTab::History,
            None => AgentTab::Overview,
        };
        let tab = named.unwrap_or(implied);
        Self {
            tab,
            page,
            from,
            to,
        }
    }
}

/// The fields after `trust` are empty unless the tab shows them.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct AgentData {
    pub tab: AgentTab,
    pub detail: AgentDetail,
    pub trust: AgentTrust,
    pub company: Option<Company>,
    pub runs: Vec<Run>,
    pub revisions: Vec<ConfigRevision>,
    /// Whether another page of runs or revisions follows.
    pub has_more: bool,
    pub comparison: Option<Comparison>,
    pub keys: Vec<AgentKey>,
    pub choices: Choices,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub diff: ConfigDiff,
    /// The revision that the diff leads to, and the one before that.
    pub revisions: Vec<ConfigRevision>,
}

impl Comparison {
    pub fn revision(&self, number: i32) -> Option<&ConfigRevision> {
        self.revisions
            .iter()
            .find(|revision| revision.revision_number == number)
    }

    /// Whether it shows what one revision changed.
    pub fn is_one_step(&self) -> bool {
        self.diff.from + 1 == self.diff.to
    }
}

shows!(Comparison: revisions);
shows!(AgentData: detail, trust, runs, revisions, comparison, keys);

impl Shows for AgentKey {
    fn shows(&self, records: &mut Records) {
        records
            .people
            .push(Subject::User(self.responsible_user_id.clone()));
    }
}

pub async fn load(shell: &Shell, id: KeyRef, place: Place) -> ApiResult<AgentData> {
    let path = AgentPath {
        id: id.clone(),
        company_id: None,
    };
    let trust = GetTrust {
        id,
        company_id: None,
        issue_id: None,
    };
    let (detail, trust) = try_join!(get_agent(path), get_agent_trust(trust))?;
    let mut data = AgentData {
        tab: place.tab,
        detail,
        trust,
        company: None,
        runs: Vec::new(),
        revisions: Vec::new(),
        has_more: false,
        comparison: None,
        keys: Vec::new(),
        choices: Choices::default(),
    };
    load_tab(shell, place, &mut data).await?;
    Ok(data)
}

async fn load_tab(shell: &Shell, place: Place, data: &mut AgentData) -> ApiResult<()> {
    let agent = &data.detail.agent;
    let page = place.page;
    match place.tab {
        AgentTab::Overview => {
            let (company, runs, latest) = try_join!(
                get_company(GetCompany {
                    company_id: agent.company_id
                }),
                runs(agent, Some(Limit::clamped(RECENT_RUNS)), None),
                compare(agent, None, None),
            )?;
            data.company = Some(company);
            data.runs = runs;
            data.comparison = Some(latest);
        }
        AgentTab::Instructions => {}
        AgentTab::Runs => {
            (data.runs, data.has_more) =
                PageNumber::cut(runs(agent, page.limit(), page.offset()).await?);
        }
        AgentTab::Settings => {
            (data.keys, data.choices) = try_join!(keys(agent), choices(shell, agent))?;
        }
        AgentTab::History => {
            let (revisions, comparison) = try_join!(
                revisions(agent, page.limit(), page.offset()),
                compare(agent, place.from, place.to)
            )?;
            (data.revisions, data.has_more) = PageNumber::cut(revisions);
            data.comparison = Some(comparison);
        }
    }
    Ok(())
}

async fn runs(agent: &Agent, limit: Option<Limit>, offset: Option<Offset>) -> ApiResult<Vec<Run>> {
    let request = ListRuns {
        agent_id: Some(agent.id),
        limit,
        offset,
        ..ListRuns::of(agent.company_id)
    };
    list_runs(request).await
}

async fn revisions(
    agent: &Agent,
    limit: Option<Limit>,
    offset: Option<Offset>,
) -> ApiResult<Vec<ConfigRevision>> {
    let request = ListRevisions {
        id: agent.id.into(),
        company_id: None,
        limit,
        offset,
        cursor: None,
    };
    list_config_revisions(request).await
}

/// Without numbers, it shows the latest change.
async fn compare(agent: &Agent, from: Option<i32>, to: Option<i32>) -> ApiResult<Comparison> {
    let latest = agent.revision_number;
    let to = to.unwrap_or(latest).min(latest).max(1);
    let request = DiffConfig {
        id: agent.id.into(),
        company_id: None,
        from: from.map(|from| RevisionNumber::clamped(from.min(latest))),
        to: Some(RevisionNumber::clamped(to)),
    };
    // Numbers have no gaps, so a revision's place in the list follows from its number.
    let pair = revisions(
        agent,
        Some(Limit::clamped(2)),
        Some(Offset::clamped(latest - to)),
    );
    let (diff, revisions) = try_join!(diff_config(request), pair)?;
    Ok(Comparison { diff, revisions })
}

async fn keys(agent: &Agent) -> ApiResult<Vec<AgentKey>> {
    let request = ListAgentKeys {
        id: agent.id.into(),
        company_id: None,
        limit: Some(Limit::clamped(i32::MAX)),
        offset: None,
        cursor: None,
    };
    list_agent_keys(request).await
}

async fn choices(shell: &Shell, agent: &Agent) -> ApiResult<Choices> {
    let company_id = agent.company_id;
    if shell.role < Role::Member || shell.company.id != company_id {
        return Ok(Choices::default());
    }
    Choices::load(company_id).await
}
