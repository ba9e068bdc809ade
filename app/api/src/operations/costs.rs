use foldback_model::agents::{Agent};
use foldback_model::costs::{AgentCost, BudgetIncident, BudgetOverview, CostEvent, CostPeriod, CostSummary, IssueCost, ListCosts, ModelCost, ProjectCost, ReportCost, ResolveIncident, SetAgentBudget, SetCompanyBudget, TaskCost};
use foldback_model::companies::{Company, GetCompany};
use foldback_model::issues::{IssuePath};

operations! {
    tag "costs":

    /// Record what an agent has spent. Reaching a budget stops its runs.
    POST "/companies/{companyId}/cost-events" 201
        costs::report_cost(ReportCost) -> CostEvent;
    /// Read the company's spending, in all and by day. It counts private work too.
    GET "/companies/{companyId}/costs/summary" 200
        costs::get_cost_summary(CostPeriod) -> CostSummary;
    /// List each agent's spending, highest first.
    GET "/companies/{companyId}/costs/by-agent" 200
        costs::list_costs_by_agent(CostPeriod) -> Vec<AgentCost>;
    /// List the spending on each model, highest first. It counts only the runs, tasks and projects that you can read.
    GET "/companies/{companyId}/costs/by-model" 200
        costs::list_costs_by_model(ListCosts) -> Vec<ModelCost>, heavy_read;
    /// List the spending in each project, highest first. It counts only the projects and tasks that you can read.
    GET "/companies/{companyId}/costs/by-project" 200
        costs::list_costs_by_project(ListCosts) -> Vec<ProjectCost>, heavy_read;
    /// List the spending on each task that you can read, highest first.
    GET "/companies/{companyId}/costs/by-issue" 200
        costs::list_costs_by_issue(ListCosts) -> Vec<TaskCost>, heavy_read;
    /// Sum the spending on a task and the tasks under it that you can read.
    GET "/issues/{id}/cost-summary" 200
        costs::get_issue_costs(IssuePath) -> IssueCost, heavy_read;

    /// Set the company's monthly budget. For admins.
    PATCH "/companies/{companyId}/budgets" 200
        costs::set_company_budget(SetCompanyBudget) -> Company;
    /// Set an agent's monthly budget. For the board.
    PATCH "/agents/{id}/budgets" 200
        costs::set_agent_budget(SetAgentBudget) -> Agent;
    /// List the budgets, and the incidents that wait for a decision.
    GET "/companies/{companyId}/budgets/overview" 200
        costs::get_budget_overview(GetCompany) -> BudgetOverview;
    /// Decide an incident, and with it its approval. For the board; raising the company's budget takes an admin.
    POST "/companies/{companyId}/budget-incidents/{id}/resolve" 200
        costs::resolve_budget_incident(ResolveIncident) -> BudgetIncident;
}
