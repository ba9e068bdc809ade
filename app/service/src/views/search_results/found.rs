//! What the steps of a search pass to each other.

use foldback_model::Time;
use foldback_model::search::SearchResult;
use uuid::Uuid;

/// A result that is yet to be sorted, and to get its snippets.
pub(super) struct Found {
    pub result: SearchResult,
    pub created_at: Time,
    /// The search entries to quote.
    pub source_ids: Vec<Uuid>,
}

/// The `field` of a row of `issue_texts`. A result shows its snippets in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, sqlx::Type, strum::Display)]
#[sqlx(type_name = "text", rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(super) enum TextField {
    Title,
    Description,
    Document,
    File,
    Comment,
}

impl TextField {
    /// A name is not Markdown, and is quoted whole.
    pub fn is_a_name(self) -> bool {
        matches!(self, Self::Title | Self::File)
    }
}
