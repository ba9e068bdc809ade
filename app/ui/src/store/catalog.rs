//! What the shell knows of the company's labels, goals and saved views.

use foldback_model::goals::GoalEntry;
use foldback_model::labels::LabelEntry;
use foldback_model::task_list::{ListDisplay, ListLayout, TaskOrder};
use foldback_model::{CardId, GoalId, LabelId};

use super::AppStore;

impl AppStore {
    /// None if it was deleted.
    pub fn label(self, id: LabelId) -> Option<LabelEntry> {
        self.labels_of(&[id]).pop()
    }

    /// By name, and without those that were deleted.
    pub fn labels_of(self, ids: &[LabelId]) -> Vec<LabelEntry> {
        let shell = self.shell();
        let named = shell.labels.iter().filter(|label| ids.contains(&label.id));
        named.cloned().collect()
    }

    /// None if it was deleted.
    pub fn goal(self, id: GoalId) -> Option<GoalEntry> {
        let shell = self.shell();
        shell.goals.iter().find(|goal| goal.id == id).cloned()
    }

    /// Opens a saved view in its own layout and order.
    pub fn view_path(self, id: CardId) -> String {
        let shell = self.shell();
        let view = shell.views.iter().find(|view| view.id == id);
        self.view_path_with(id, view.map(|view| view.display).unwrap_or_default())
    }

    pub fn view_path_with(self, id: CardId, display: ListDisplay) -> String {
        let mut path = self.path(&format!("issues?card={id}"));
        if display.layout != ListLayout::List {
            path += &format!("&view={}", display.layout);
        }
        if display.order != TaskOrder::Priority {
            path += &format!("&sort={}", display.order);
        }
        path
    }
}
