//! Turns an agent's settings into something to start.

use foldback_model::ApiResult;
use sqlx::PgConnection;

use super::settings::{self, AdapterSettings};
use super::{AcpLaunch, HttpLaunch, ProcessLaunch};
use crate::domains::agents::AgentRecord;
use crate::kernel::Settings;

pub enum Launch {
    Acp(Box<AcpLaunch>),
    Process(ProcessLaunch),
    Http(HttpLaunch),
}

/// Adds a warning for each setting that it passes over. The inner error says why nothing can start.
pub(crate) async fn resolve(
    db: &mut PgConnection,
    agent: &AgentRecord,
    server: &Settings,
    warnings: &mut Vec<String>,
) -> ApiResult<Result<Launch, String>> {
    let config = match settings::decrypt(agent.id, &agent.config.adapter_config, server) {
        Ok((config, _)) => config,
        Err(why) => return Ok(Err(why)),
    };
    let launch = match AdapterSettings::parse(settings::adapter_type(agent), config) {
        AdapterSettings::Acp(acp) => {
            let launch = AcpLaunch::new(db, agent.company_id, acp, server, warnings).await?;
            launch.map(|launch| Launch::Acp(Box::new(launch)))
        }
        AdapterSettings::Process(mut process) => {
            if agent.config.is_contained() && process.names_folder() {
                warnings.push(
                    "Its folder is ignored, because other runs could share it, and it is contained"
                        .into(),
                );
                process.cwd.clear();
            }
            ProcessLaunch::new(&process, &server.launch, warnings).map(Launch::Process)
        }
        AdapterSettings::Http(http) => HttpLaunch::new(http, server).map(Launch::Http),
    };
    Ok(launch)
}
