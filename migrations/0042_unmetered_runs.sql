-- An engine with no model connection calls its model past the gateway, so its run is all that is known of its spending.

CREATE INDEX runs_unmetered ON runs (company_id, agent_id, started_at) WHERE adapter_type = 'acp' AND connection_id IS NULL;
