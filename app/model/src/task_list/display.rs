//! How a list shows its tasks.

use macro_rules_attribute::apply;

use super::TaskOrder;

choice! {
    ListLayout {
        List = "list" "List",
        Tree = "tree" "Tree",
        Board = "board" "Board",
    }
}

#[apply(Input!)]
#[derive(Copy)]
#[serde(default)]
pub struct ListDisplay {
    pub layout: ListLayout,
    pub order: TaskOrder,
}

impl Default for ListDisplay {
    fn default() -> Self {
        Self {
            layout: ListLayout::List,
            order: TaskOrder::Priority,
        }
    }
}
