//! The access review as one JSON array or one CSV table, a piece at a time.

use foldback_model::{ApiError, ApiResult, ExportReview, ReviewFormat, ReviewRow};
use serde_json::{Value, json};

use super::review::Review;
use crate::Caller;

const COLUMNS: [&str; 15] = [
    "identifier",
    "title",
    "subjectType",
    "subjectId",
    "subjectDisplayName",
    "source",
    "scopeName",
    "inherited",
    "grantedByUserId",
    "createdAt",
    "expiresAt",
    "oldAssignment",
    "suspended",
    "inheritsHidden",
    "grantId",
];

pub struct ReviewExport {
    pub format: ReviewFormat,
    /// None once it has ended.
    review: Option<Review>,
    begun: bool,
}

impl ReviewExport {
    pub async fn of(caller: &Caller, input: ExportReview) -> ApiResult<Self> {
        let review =
            Review::starting_at(0, caller, input.company_id, input.subject_id, input.flagged)
                .await?;
        Ok(Self {
            format: input.format.unwrap_or(ReviewFormat::Json),
            review: Some(review),
            begun: false,
        })
    }

    /// `caller` must just have been authenticated again.
    pub async fn next(&mut self, caller: &Caller) -> ApiResult<Option<Vec<u8>>> {
        let Some(review) = &mut self.review else {
            return Ok(None);
        };
        let mut rows = Vec::new();
        while rows.is_empty()
            && let Some(batch) = review.next(caller).await?
        {
            rows = batch;
        }
        self.review.take_if(|_| rows.is_empty());
        let first = !std::mem::replace(&mut self.begun, true);
        Ok(Some(if self.format == ReviewFormat::Csv {
            as_csv(&rows, first).map_err(ApiError::internal)?
        } else {
            as_json(&rows, first).into()
        }))
    }
}

/// A piece with no rows is the last.
fn as_json(rows: &[ReviewRow], first: bool) -> String {
    let lines = Vec::from_iter(rows.iter().map(|row| json!(row).to_string())).join(",\n");
    match (first, rows.is_empty()) {
        (true, true) => "[]\n".into(),
        (true, false) => format!("[{lines}"),
        (false, false) => format!(",\n{lines}"),
        (false, true) => "]\n".into(),
    }
}

fn as_csv(rows: &[ReviewRow], first: bool) -> csv::Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    if first {
        table.write_record(COLUMNS)?;
    }
    for row in rows.iter().map(|row| json!(row)) {
        table.write_record(COLUMNS.map(|column| cell(&row[column])))?;
    }
    Ok(table.into_inner().map_err(|problem| problem.into_error())?)
}

/// An apostrophe keeps a spreadsheet from reading text as a formula.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text)
            if text
                .trim_start()
                .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) =>
        {
            format!("'{text}")
        }
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
