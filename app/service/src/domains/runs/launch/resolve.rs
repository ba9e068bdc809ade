//! Turns an agent's settings into something to start.

use super::settings::{self, AdapterSettings};
use super::{HttpLaunch, ProcessLaunch};
use crate::domains::agents::AgentRecord;
use crate::kernel::Settings;

pub enum Launch {
    Process(ProcessLaunch),
    Http(HttpLaunch),
}

/// Also gives a warning for each setting that it passes over. The error says why nothing can start.
pub(crate) fn resolve(
    agent: &AgentRecord,
    server: &Settings,
) -> Result<(Launch, Vec<String>), String> {
    let (config, _) = settings::decrypt(agent, server)?;
    let mut warnings = Vec::new();
    let launch = match AdapterSettings::parse(settings::adapter_type(agent), config) {
        AdapterSettings::Process(process) => {
            Launch::Process(ProcessLaunch::new(process, &server.launch, &mut warnings)?)
        }
        AdapterSettings::Http(http) => Launch::Http(HttpLaunch::new(http, server)?),
    };
    Ok((launch, warnings))
}
