//! Labels, which sort tasks across projects. Everyone in the company can read them.

mod color;

use macro_rules_attribute::apply;

use crate::{CompanyId, Cursor, IdempotencyKey, LabelId, Limit, Line, Offset, Time};

pub use color::Color;

/// How many labels a company may have.
pub const MAX_LABELS: usize = 1000;

pub type LabelName = Line<48>;

#[apply(Output!)]
pub struct Label {
    pub id: LabelId,
    pub company_id: CompanyId,
    pub name: String,
    /// As `#rrggbb`.
    pub color: String,
    pub created_at: Time,
    pub updated_at: Time,
}

/// As much of a label as a page needs to draw it.
#[apply(Output!)]
pub struct LabelEntry {
    pub id: LabelId,
    pub name: String,
    pub color: String,
}

#[apply(Input!)]
pub struct CreateLabel {
    pub company_id: CompanyId,
    /// Must differ from the other labels' by more than letter case and spaces.
    pub name: LabelName,
    /// Defaults to one that few labels have.
    pub color: Option<Color>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
pub struct ListLabels {
    pub company_id: CompanyId,
    /// Defaults to 1,000.
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

#[apply(Input!)]
pub struct UpdateLabel {
    pub id: LabelId,
    pub name: Option<LabelName>,
    pub color: Option<Color>,
}

/// A row of the page that manages labels.
#[apply(Output!)]
pub struct LabelUsage {
    pub label: LabelEntry,
    /// The tasks that have it, of those that you can read.
    pub task_count: i64,
    /// Whether you may rename and delete it.
    pub can_manage: bool,
}
