//! What an engine did, as a run's log stores it: one step for each line of the `timeline` stream.

use macro_rules_attribute::apply;

#[apply(Output!)]
#[serde(tag = "kind")]
pub enum Step {
    /// A piece of Markdown. Pieces that follow each other are one message.
    Message {
        text: String,
    },
    /// A piece of the model's reasoning, joined in the same way.
    Thought {
        text: String,
    },
    /// It replaces any earlier plan.
    Plan {
        entries: Vec<PlanEntry>,
    },
    Tool(ToolStep),
}

choice! {
    StepStatus {
        Pending = "pending" "Waiting",
        InProgress = "in_progress" "Under way",
        Completed = "completed" "Done",
        Failed = "failed" "Failed",
    }
}

#[apply(Output!)]
pub struct PlanEntry {
    pub text: String,
    pub status: StepStatus,
}

choice! {
    ToolKind {
        Read = "read" "Read",
        Edit = "edit" "Edit",
        Search = "search" "Search",
        Execute = "execute" "Command",
        Fetch = "fetch" "Fetch",
        Other = "other" "Tool",
    }
}

/// A tool call, or news of one. Each field that is present replaces that of earlier steps with the same `id`.
#[apply(Output!)]
#[derive(Default)]
pub struct ToolStep {
    pub id: String,
    pub title: Option<String>,
    pub tool_kind: Option<ToolKind>,
    pub status: Option<StepStatus>,
    /// Its arguments, as JSON.
    pub input: Option<String>,
    pub output: Option<String>,
    pub edits: Option<Vec<FileEdit>>,
}

#[apply(Output!)]
pub struct FileEdit {
    pub path: String,
    /// Null for a new file.
    pub before: Option<String>,
    pub after: String,
}
