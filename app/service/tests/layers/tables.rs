//! A query that names one of these tables goes past the predicate, so only a few places may.

use regex::Regex;

use crate::{Source, sources};

/// Each has a `readable_*` relation, which every other query selects from.
const GUARDED: [&str; 6] = [
    "issues",
    "projects",
    "approvals",
    "runs",
    "routines",
    "status_cards",
];

struct Exception {
    /// A file or a folder.
    place: &'static str,
    tables: &'static [&'static str],
    reason: &'static str,
}

const EXCEPTIONS: &[Exception] = &[
    Exception {
        place: "kernel/access/",
        tables: &GUARDED,
        reason: "It applies the predicate, and keeps the data that the predicate tests",
    },
    Exception {
        place: "domains/issues/store/",
        tables: &["issues"],
        reason: "It writes tasks' rows, for code that has authorized the write",
    },
    Exception {
        place: "domains/bin/",
        tables: &["issues", "projects", "runs"],
        reason: "It puts deleted rows back, and reads whether what they name still stands; it returns no text of theirs",
    },
    Exception {
        place: "domains/projects/",
        tables: &["projects"],
        reason: "It writes its own table",
    },
    Exception {
        place: "domains/approvals/",
        tables: &["approvals"],
        reason: "It writes its own table",
    },
    Exception {
        place: "domains/runs/",
        tables: &["runs"],
        reason: "It writes its own table, and the queue works for no reader",
    },
    Exception {
        place: "domains/routines/",
        tables: &["routines"],
        reason: "It writes its own table, and a schedule or a webhook fires for no reader",
    },
    Exception {
        place: "domains/status_cards/",
        tables: &["status_cards"],
        reason: "It writes its own table",
    },
    Exception {
        place: "domains/agents/",
        tables: &["approvals", "runs"],
        reason: "It reads the id of a hire and the time of the last run, and encrypts old hires' secrets",
    },
    Exception {
        place: "domains/costs/",
        tables: &["approvals", "runs"],
        reason: "It reads the status of a budget's request, and sums the time of runs",
    },
    Exception {
        place: "views/overview/waiting.rs",
        tables: &["runs"],
        reason: "A later run clears a failure even if it is hidden; what is shown passes `meets_restrictions`",
    },
    Exception {
        place: "views/inspection",
        tables: &GUARDED,
        reason: "A signed permit reads past the predicate, and the operator has to turn that on",
    },
    Exception {
        place: "maintenance/backdating.sql",
        tables: &["issues", "approvals", "runs"],
        reason: "It moves the times of the sample company's work, and reads nothing",
    },
    Exception {
        place: "import/",
        tables: &GUARDED,
        reason: "The operator's command copies whole tables, which have the same names in Paperclip",
    },
];

impl Exception {
    fn covers(&self, source: &Source, table: &str) -> bool {
        source.path.starts_with(self.place) && self.tables.contains(&table)
    }
}

/// After a keyword, or in a list of tables.
fn names_table(source: &Source, table: &str) -> bool {
    let after_keyword = format!(r"\b(FROM|JOIN|UPDATE|INTO|USING|TABLE)\s+{table}\b");
    let in_list = format!(r#"\b(FROM|USING)\s[^";]*,\s+{table}(,|\s+\w|"|\s*$)"#);
    let mention = Regex::new(&format!("{after_keyword}|{in_list}")).unwrap();
    mention.is_match(&source.code)
}

#[test]
fn only_the_listed_places_name_a_guarded_table() {
    let mut faults = Vec::new();
    for source in sources() {
        for table in GUARDED {
            let is_allowed = EXCEPTIONS
                .iter()
                .any(|exception| exception.covers(&source, table));
            if !is_allowed && source.code.contains(table) && names_table(&source, table) {
                faults.push(format!(
                    "{} names `{table}`; select from `readable_{table}`",
                    source.path
                ));
            }
        }
    }
    assert!(
        faults.is_empty(),
        "\n{}\nA query that has to see hidden work, and returns none of its text, belongs in kernel/access/unfiltered.",
        faults.join("\n"),
    );
}

#[test]
fn every_exception_is_still_used() {
    let sources = sources();
    for exception in EXCEPTIONS {
        let mut inside = sources
            .iter()
            .filter(|source| source.path.starts_with(exception.place));
        let is_used = inside.any(|source| {
            exception
                .tables
                .iter()
                .any(|table| names_table(source, table))
        });
        assert!(
            is_used,
            "Remove {} from the list: {}",
            exception.place, exception.reason
        );
    }
}

#[test]
fn each_way_to_name_a_table_is_found() {
    let names = |sql| names_table(&Source::new("query.sql", sql), "issues");

    assert!(names("SELECT title FROM\n    issues WHERE id = $1"));
    assert!(names(
        "SELECT title FROM runs r JOIN issues i ON i.id = r.issue_id"
    ));
    assert!(names(
        "SELECT title FROM runs r, issues i WHERE i.id = r.issue_id"
    ));
    assert!(names("SELECT title FROM runs r, issues"));
    assert!(names("DELETE FROM issue_mentions USING issues target"));
    assert!(!names("SELECT title FROM readable_issues($1)"));
    assert!(!names("-- Not FROM issues."));
}

#[test]
fn one_file_writes_the_status_of_a_task() {
    let update = Regex::new(r"(?s)UPDATE issues\b(.*?)(\bWHERE\b|$)").unwrap();
    let assignment = Regex::new(r"(SET|,)\s+status =").unwrap();
    let mut writers = Vec::new();
    for source in sources() {
        let mut updates = update.captures_iter(&source.code);
        if updates.any(|found| assignment.is_match(&found[1])) {
            writers.push(source.path.clone());
        }
    }
    assert!(!writers.is_empty());
    for path in writers {
        assert!(
            path.starts_with("domains/issues/store/status"),
            "{path} should call `store::status`"
        );
    }
}
