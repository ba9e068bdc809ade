-- Every credential that opens the API at this moment, with whom it speaks for.
CREATE VIEW credentials AS
    SELECT c.*, u.name, u.email FROM (
        SELECT 'session' AS kind, id, token_hash, expires_at, false AS use_is_unrecorded, user_id, m.companies, m.roles,
            NULL::uuid AS agent_id, NULL::agent_role AS agent_role, false AS can_create_agents, false AS can_assign_tasks,
            NULL::uuid AS working_on_id
        FROM sessions, roles_of(user_id) m WHERE expires_at > now()
        UNION ALL
        SELECT 'board_key', id, token_hash, expires_at, use_is_unrecorded(last_used_at), user_id, m.companies, m.roles,
            NULL, NULL, false, false, NULL
        FROM board_keys, roles_of(user_id) m WHERE revoked_at IS NULL AND (expires_at IS NULL OR expires_at > now())
        UNION ALL
        SELECT 'agent_key', k.id, token_hash, NULL, use_is_unrecorded(last_used_at), m.user_id, ARRAY[m.company_id], ARRAY[m.role],
            a.id, a.role, a.can_create_agents, a.can_assign_tasks, NULL
        FROM agent_keys k JOIN working_agents a ON a.id = k.agent_id
        JOIN active_memberships m ON m.company_id = k.company_id AND m.user_id = k.responsible_user_id
        WHERE k.revoked_at IS NULL
        UNION ALL
        SELECT 'run_token', r.id, token_hash, NULL, false, m.user_id, ARRAY[m.company_id], ARRAY[m.role],
            a.id, a.role, a.can_create_agents, a.can_assign_tasks, r.working_on_id
        FROM runs r JOIN working_agents a ON a.id = r.agent_id
        JOIN acting_members m ON m.company_id = r.company_id AND m.user_id = r.responsible_user_id
        WHERE r.status = 'running' AND r.lease_ends_at > now()
    ) c JOIN users u ON u.id = c.user_id;
