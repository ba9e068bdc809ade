//! How an agent is run.

use crate::Choice;
use crate::agents::AgentConfig;

choice! {
    AdapterType {
        Process = "process" "Process",
        Http = "http" "HTTP",
    }
}

impl AgentConfig {
    /// None for an imported agent whose adapter Foldback does not have.
    pub fn adapter(&self) -> Option<AdapterType> {
        let mut adapters = AdapterType::ALL.iter().copied();
        adapters.find(|adapter| adapter.as_str() == self.adapter_type)
    }
}
