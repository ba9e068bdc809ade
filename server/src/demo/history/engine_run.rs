//! A run with a timeline. Its steps are written here, and recorded as an engine's are.

use foldback_model::runs::{FileEdit, PlanEntry, Step, StepStatus, ToolKind, ToolStep};

pub const FILE_NAME: &str = "report.md";
const DRAFT: &str = "# Support requests\n\nFour weeks before the help centre, and four weeks after.\n\n\
    | Topic | Before | After |\n|---|--:|--:|\n| Invoices | 612 | to count |\n| Signing in | 388 | to count |\n";
pub const REPORT: &str = "# Support requests\n\nFour weeks before the help centre, and four weeks after.\n\n\
    | Topic | Before | After |\n|---|--:|--:|\n| Invoices | 612 | 405 |\n| Signing in | 388 | 371 |\n";
pub const ANSWER: &str = "Requests about invoices **fell by a third**, from 612 to 405. \
    Those about signing in hardly moved. The table is in `report.md`.\n\n\
    _This is a sample run. No engine ran, and its steps are made up._";

const PLAN: [&str; 3] = [
    "Read the draft report",
    "Count the requests of the last four weeks",
    "Fill in the table",
];

pub fn steps() -> Vec<Step> {
    let edit = FileEdit {
        path: FILE_NAME.into(),
        before: Some(DRAFT.into()),
        after: REPORT.into(),
    };
    let count = "cut -d, -f2 requests.csv | sort | uniq -c";
    vec![
        Step::Thought {
            text: "The earlier runs left a draft, so only the last column should be missing."
                .into(),
        },
        plan(0),
        Step::Tool(ToolStep {
            output: Some(DRAFT.into()),
            ..call(ToolKind::Read, "Read report.md")
        }),
        message("The draft has the numbers from before. I will count the rest."),
        Step::Tool(ToolStep {
            input: Some(format!("{{\n  \"command\": \"{count}\"\n}}")),
            output: Some("405 invoices\n371 signing-in\n".into()),
            ..call(ToolKind::Execute, count)
        }),
        Step::Tool(ToolStep {
            edits: Some(vec![edit]),
            ..call(ToolKind::Edit, "Edit report.md")
        }),
        plan(PLAN.len()),
        message(ANSWER),
    ]
}

fn message(text: &str) -> Step {
    Step::Message { text: text.into() }
}

fn plan(done: usize) -> Step {
    let mut entries = Vec::new();
    for (place, text) in PLAN.into_iter().enumerate() {
        let status = if place < done {
            StepStatus::Completed
        } else {
            StepStatus::Pending
        };
        entries.push(PlanEntry {
            text: text.into(),
            status,
        });
    }
    Step::Plan { entries }
}

fn call(kind: ToolKind, title: &str) -> ToolStep {
    ToolStep {
        id: title.into(),
        title: Some(title.into()),
        tool_kind: Some(kind),
        status: Some(StepStatus::Completed),
        ..ToolStep::default()
    }
}
