//! What came over and what did not, and why.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

const MAX_EXAMPLES: usize = 10;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub dry_run: bool,
    pub companies: Vec<CompanyReport>,
    /// The rows of Paperclip's tables that Foldback has no use for.
    pub not_imported: BTreeMap<String, i64>,
    pub sign_in_links: Vec<SignInLink>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SignInLink {
    pub user_id: String,
    pub name: String,
    pub email: String,
    pub url: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Imported,
    AlreadyImported,
    WouldImport,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CompanyReport {
    pub id: Uuid,
    pub name: String,
    pub issue_prefix: String,
    pub outcome: Outcome,
    pub records: BTreeMap<String, Tally>,
    pub missing_secrets: Vec<MissingSecret>,
}

/// Findings are keyed by their reason.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub imported: u64,
    pub left_out: BTreeMap<String, Finding>,
    pub mended: BTreeMap<String, Finding>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Finding {
    pub count: u64,
    /// The first few ids, as the source has them.
    pub examples: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MissingSecret {
    pub agent_id: Uuid,
    pub agent_name: String,
    pub path: String,
}

impl Tally {
    pub(super) fn leave_out(&mut self, why: impl Into<String>, id: &str) {
        self.left_out.entry(why.into()).or_default().add(id);
    }

    pub(super) fn mend(&mut self, how: impl Into<String>, id: &str) {
        self.mended.entry(how.into()).or_default().add(id);
    }
}

impl Finding {
    fn add(&mut self, id: &str) {
        self.count += 1;
        if self.examples.len() < MAX_EXAMPLES {
            self.examples.push(id.into());
        }
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for company in &self.companies {
            writeln!(out, "{company}")?;
        }
        if !self.not_imported.is_empty() {
            let tables = Vec::from_iter(
                self.not_imported
                    .iter()
                    .map(|(table, rows)| format!("{table} {rows}")),
            );
            writeln!(
                out,
                "Rows that Foldback does not import, by table: {}\n",
                tables.join(", ")
            )?;
        }
        if !self.sign_in_links.is_empty() {
            writeln!(
                out,
                "Send each person their link. It sets their password, once, within 14 days."
            )?;
        }
        for SignInLink {
            name, email, url, ..
        } in &self.sign_in_links
        {
            writeln!(out, "  {name} <{email}>  {url}")?;
        }
        if self.dry_run {
            writeln!(out, "This was a dry run: nothing was imported.")
        } else {
            Ok(())
        }
    }
}

impl Display for CompanyReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = match self.outcome {
            Outcome::Imported => "imported",
            Outcome::WouldImport => "would be imported",
            Outcome::AlreadyImported => "imported earlier, as below, and left as it is",
        };
        writeln!(out, "{} ({}): {outcome}", self.name, self.issue_prefix)?;
        for (name, tally) in &self.records {
            writeln!(out, "{:>10} {name}", tally.imported)?;
            for (verb, findings) in [("left out", &tally.left_out), ("mended", &tally.mended)] {
                for (why, finding) in findings {
                    writeln!(out, "{:>13}{} {verb}: {why}", "", finding.count)?;
                }
            }
        }
        self.missing_secrets.iter().try_for_each(|secret| {
            writeln!(
                out,
                "  Enter again for {}: {}",
                secret.agent_name, secret.path
            )
        })
    }
}
