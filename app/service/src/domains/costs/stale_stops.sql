-- The budgets whose stop no longer fits their figures. A company's budget has no agent.
--
-- Open incidents that do not hold the present figures.
SELECT company_id AS "company_id!: CompanyId", agent_id AS "agent_id: AgentId" FROM open_budget_incidents i
WHERE NOT EXISTS (
    SELECT FROM budgets b WHERE b.company_id = i.company_id AND b.agent_id IS NOT DISTINCT FROM i.agent_id
        AND amount = i.amount_limit AND spent = i.amount_observed
    OFFSET 0
)
UNION
-- Agents that are paused for a budget that is no longer reached.
SELECT company_id, id FROM agents a WHERE pause_reason = 'budget' AND NOT EXISTS (
    SELECT FROM budgets WHERE agent_id = a.id AND spent >= amount OFFSET 0
)
UNION
-- Reached budgets whose agent is not paused, or that the board was not asked about. A cost can be dated into a new
-- month.
SELECT company_id, agent_id FROM budgets b WHERE spent >= amount AND (
    EXISTS (SELECT FROM agents WHERE id = b.agent_id AND status <> 'paused') OR NOT EXISTS (
        SELECT FROM (
            SELECT company_id, agent_id, amount_limit FROM open_budget_incidents UNION ALL TABLE kept_budgets
        ) asked
        WHERE asked.company_id = b.company_id AND asked.agent_id IS NOT DISTINCT FROM b.agent_id
            AND amount_limit = b.amount
    )
)
