use foldback_model::companies::GetCompany;
use foldback_model::goals::{CreateGoal, Goal, GoalPageData, GoalRow, ListGoals, UpdateGoal};
use foldback_model::{GoalId, RecordPath};

operations! {
    tag "goals":

    /// List the company's goals, oldest first. A task takes one's id as `goalId`.
    GET "/companies/{companyId}/goals" 200
        goals::list_goals(ListGoals) -> Vec<Goal>, tool;
    /// Create a goal. Everyone in the company can read it.
    POST "/companies/{companyId}/goals" 201
        goals::create_goal(CreateGoal) -> Goal;
    /// Read a goal.
    GET "/goals/{id}" 200
        goals::get_goal(RecordPath<GoalId>) -> Goal;
    /// Change a goal.
    PATCH "/goals/{id}" 200
        goals::update_goal(UpdateGoal) -> Goal;
    /// Delete a goal, and take it off every task, project and routine. Its subgoals move up. For whoever made it, or an admin.
    DELETE "/goals/{id}" 200
        goals::delete_goal(RecordPath<GoalId>) -> Goal;
    /// List the goals as a tree, each with the tasks that you can read counted by status.
    GET "/companies/{companyId}/goal-tree" 200
        overview::get_goal_tree(GetCompany) -> Vec<GoalRow>, internal, heavy_read;
    /// Read a goal, with its subgoals, and the projects and counts of tasks that you can read.
    GET "/goals/{id}/page" 200
        overview::get_goal_page(RecordPath<GoalId>) -> GoalPageData, internal, heavy_read;
}
