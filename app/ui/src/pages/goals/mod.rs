//! The tree of goals, and a goal's page.

mod detail;
mod forms;
mod properties;
mod tree;

use foldback_model::goals::{GoalPageData, GoalRow};

pub use detail::GoalPage;
pub use tree::GoalListPage;

use crate::data::{Change, Entity, Records, Shows};

shows!(GoalRow: owner);

impl Shows for GoalPageData {
    fn shows(&self, records: &mut Records) {
        records.company_id = Some(self.goal.company_id);
        records.name(&self.goal.owner_user_id, self.goal.owner_agent_id);
        self.subgoals.shows(records);
        self.projects.shows(records);
    }
}

fn changes_goals(change: &Change) -> bool {
    change.entity() == Some(Entity::Goal) || change.changes_counts_by(&["status", "goalId"])
}
