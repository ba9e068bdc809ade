//! Names and counts, as the views of access write them.

use foldback_model::{Subject, SubjectType};
use leptos::prelude::untrack;

use crate::store::AppStore;

/// The name, followed by the email or title if someone else of that name is known. Load the name first, because
/// this does not wait for it.
pub fn distinct_name(store: AppStore, subject: &Subject) -> String {
    let Some(entry) = untrack(|| store.person(subject)) else {
        return untrack(|| store.name(subject));
    };
    let has_namesake = store.has_namesake(&entry);
    match entry.detail {
        Some(detail) if has_namesake => format!("{} ({detail})", entry.name),
        _ => entry.name,
    }
}

pub fn subject_of(kind: SubjectType, id: &str) -> Option<Subject> {
    Subject::parse(kind, &id.parse().ok()?).ok()
}

/// `user:…` or `agent:…`, for an address.
pub fn subject_parameter(subject: &Subject) -> String {
    format!("{}:{}", subject.subject_type(), subject.id())
}

/// "4,990".
pub(super) fn with_commas(number: usize) -> String {
    if number < 1000 {
        return number.to_string();
    }
    format!("{},{:03}", with_commas(number / 1000), number % 1000)
}

/// "4,990 people and 1 agent".
pub(super) fn head_count(people: usize, agents: usize) -> String {
    let count = |number: usize, one: &str, many: &str| {
        let noun = if number == 1 { one } else { many };
        format!("{} {noun}", with_commas(number))
    };
    let people_words = count(people, "person", "people");
    let agent_words = count(agents, "agent", "agents");
    match (people, agents) {
        (_, 0) => people_words,
        (0, _) => agent_words,
        _ => format!("{people_words} and {agent_words}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_head_count_names_only_the_kinds_that_there_are() {
        assert_eq!(head_count(4_090, 1), "4,090 people and 1 agent");
        assert_eq!(head_count(1, 0), "1 person");
        assert_eq!(head_count(0, 2), "2 agents");
    }
}
