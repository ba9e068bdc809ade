-- Queues 10,000 runs for the paused agent :'agent'.
INSERT INTO runs (
    company_id, agent_id, responsible_user_id, invocation_source, wake_reason, issue_id, context, chain_id, chain_depth, adapter_type
)
SELECT company_id, :'agent', :'reader', 'on_demand', 'on_demand', id, '{}', id, 0, 'process' FROM issues LIMIT 10000;
ANALYZE runs;
