//! What the form may offer on this server, and in this company.

use foldback_api::{get_agent_options, list_model_connections};
use foldback_model::agents::{AgentOptions, GetAgentOptions};
use foldback_model::companies::GetCompany;
use foldback_model::connections::ModelConnection;
use foldback_model::{ApiResult, CompanyId};
use futures::try_join;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Choices {
    pub options: AgentOptions,
    pub connections: Vec<ModelConnection>,
}

shows!(Choices);

impl Choices {
    pub async fn load(company_id: CompanyId) -> ApiResult<Self> {
        let (options, connections) = try_join!(
            get_agent_options(GetAgentOptions { company_id }),
            list_model_connections(GetCompany { company_id }),
        )?;
        Ok(Self {
            options,
            connections,
        })
    }
}
