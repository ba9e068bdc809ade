//! Turns the API's errors, numbers and names into the words that pages use.

use foldback_model::runs::Usage;
use foldback_model::{ApiError, ErrorCode, Money};

/// The API's names for things that pages call something else. Any other name is just split into words.
const PLAIN_NAMES: [(&str, &str); 26] = [
    ("adapterConfig", "run settings"),
    ("adapterType", "the way it runs"),
    ("addLabelIds", "labels"),
    ("assigneeAgentId", "assignee"),
    ("assigneeUserId", "assignee"),
    ("blockedByIssueIds", "blockers"),
    ("body", "text"),
    ("budgetMonthlyCents", "monthly budget"),
    ("capabilities", "description"),
    ("connectionId", "model connection"),
    ("cwd", "working folder"),
    ("env", "environment variable"),
    ("expiresAt", "end"),
    ("grant", "share"),
    ("heartbeat", "schedule"),
    ("ids", "selection"),
    ("intervalSec", "interval"),
    ("issueId", "task"),
    ("issueIds", "tasks"),
    ("payload", "request"),
    ("q", "search"),
    ("reportsTo", "manager"),
    ("runtimeConfig", "run settings"),
    ("subjectId", "your choice"),
    ("timeoutSec", "time limit"),
    ("url", "URL"),
];

/// A sentence for a person. It never holds a field's name as the API spells it.
pub fn describe(error: &ApiError) -> String {
    match error.code {
        ErrorCode::Unauthenticated => return "Your session has ended.".into(),
        ErrorCode::IdempotencyKeyReused => {
            return "Your first try was saved after all. Send again to save this one as well."
                .into();
        }
        ErrorCode::Ambiguous => {
            return "Several have this name. Open the one that you want from its list.".into();
        }
        ErrorCode::TwoAssignees => return "A task has only one assignee.".into(),
        ErrorCode::NotAMember | ErrorCode::TimeInPast | ErrorCode::HoldsSecret => {
            return with_plain_subject(&error.error);
        }
        _ => {}
    }
    match invalid_field(error) {
        Some((field, problem)) => format!("{field}: {problem}"),
        None => error.error.clone(),
    }
}

fn invalid_field(error: &ApiError) -> Option<(String, &str)> {
    let details = error.details.as_ref()?.get(0)?;
    let problem = details["message"].as_str()?;
    let path = details["path"]
        .as_array()?
        .iter()
        .filter_map(|part| part.as_str());
    Some((plain_path(path.collect()), problem))
}

/// For the refusals that start with the path of a field, such as "assigneeUserId must name a member".
fn with_plain_subject(message: &str) -> String {
    let Some((path, rest)) = message.split_once(' ') else {
        return message.into();
    };
    let subject = plain_path(path.split('.').collect());
    format!("{subject} {}", rest.replace("must name", "must be"))
}

fn plain_path(mut path: Vec<&str>) -> String {
    // Settings are nested for the API's sake, and a page shows them flat.
    if path.len() > 1 {
        path.retain(|part| !["adapterConfig", "runtimeConfig", "payload"].contains(part));
    }
    let words = Vec::from_iter(path.into_iter().map(plain_name));
    capitalised(&words.join(" "))
}

/// `responsibleUserId` reads "responsible user". A label, or a name that a user chose, stays as it is.
pub fn plain_name(name: &str) -> String {
    let name = name.split('[').next().unwrap_or_default();
    if let Some((_, plain)) = PLAIN_NAMES.iter().find(|(api, _)| *api == name) {
        return (*plain).into();
    }
    if !name.starts_with(|c: char| c.is_ascii_lowercase()) {
        return name.into();
    }
    let mut words = String::new();
    for letter in name.trim_end_matches("Ids").trim_end_matches("Id").chars() {
        if letter.is_ascii_uppercase() {
            words.push(' ');
        }
        words.push(letter.to_ascii_lowercase());
    }
    words
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

/// "1 task", "3 tasks".
pub fn counted(count: i64, one: &str, many: &str) -> String {
    let noun = if count == 1 { one } else { many };
    format!("{count} {noun}")
}

/// Cents as a field shows them: "12", "12.50".
pub fn dollars(cents: i64) -> String {
    if cents % 100 == 0 {
        (cents / 100).to_string()
    } else {
        format!("{}.{:02}", cents / 100, cents % 100)
    }
}

/// To the cent, but a small amount keeps two digits, so that it never reads as nothing: "$12.50", "$0.000003".
pub fn money(amount: Money) -> String {
    let mut digits = amount.cents();
    if digits <= 0.0 || digits >= 10.0 {
        return format!("${}", dollars(digits.round() as i64));
    }
    let mut decimals = 2;
    while digits < 10.0 {
        digits *= 10.0;
        decimals += 1;
    }
    let fraction = format!("{:0>decimals$}", digits.round() as i64);
    format!("$0.{:0<2}", fraction.trim_end_matches('0'))
}

/// What was spent. Calls whose cost is not known never read as free.
pub fn spending(amount: Money, has_unmetered: bool) -> String {
    if !has_unmetered {
        money(amount)
    } else if amount.is_zero() {
        "Not metered".into()
    } else {
        format!("{}, and unmetered calls", money(amount))
    }
}

/// None if nothing was spent.
pub fn usage_cost(usage: &Usage) -> Option<String> {
    if usage.cost_cents.is_zero() && !usage.has_unmetered {
        return None;
    }
    Some(spending(usage.cost_cents, usage.has_unmetered))
}

/// For a narrow column, where "$1.20+" stands for an amount and unmetered calls.
pub fn usage_cost_briefly(usage: &Usage) -> Option<String> {
    if usage.has_unmetered && !usage.cost_cents.is_zero() {
        return Some(format!("{}+", money(usage.cost_cents)));
    }
    usage_cost(usage)
}

/// The cents in an amount as people type it.
pub fn parse_dollars(text: &str) -> Option<i32> {
    let amount = text.trim().trim_start_matches('$').trim();
    let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
    let digits = format!("{whole}{fraction:0<2}");
    let has_digits = !whole.is_empty() || !fraction.is_empty();
    let is_amount = has_digits && fraction.len() <= 2 && digits.chars().all(|c| c.is_ascii_digit());
    if is_amount { digits.parse().ok() } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_names_its_field_in_plain_words() {
        let cases = [
            ("budgetMonthlyCents", "Monthly budget: is wrong"),
            ("adapterConfig.url", "URL: is wrong"),
            (
                "adapterConfig.env.API_KEY",
                "Environment variable API_KEY: is wrong",
            ),
            ("blockedByIssueIds[0]", "Blockers: is wrong"),
            ("parentId", "Parent: is wrong"),
            ("Company name", "Company name: is wrong"),
        ];
        for (field, sentence) in cases {
            assert_eq!(describe(&ApiError::invalid(field, "is wrong")), sentence);
        }
    }

    #[test]
    fn a_refusal_that_starts_with_a_field_names_it_in_plain_words() {
        let left =
            ErrorCode::NotAMember.because("assigneeUserId must name a member of this company");
        assert_eq!(describe(&left), "Assignee must be a member of this company");
        let late = ErrorCode::TimeInPast.because("expiresAt must be in the future");
        assert_eq!(describe(&late), "End must be in the future");
        let plain = ErrorCode::NotAMember.because("Its owner has left.");
        assert_eq!(describe(&plain), "Its owner has left.");
    }

    #[test]
    fn a_small_amount_never_reads_as_nothing() {
        let cases = [
            (0.0, "$0"),
            (0.000000001, "$0.00000000001"),
            (0.0003, "$0.000003"),
            (0.4249, "$0.0042"),
            (1.44, "$0.014"),
            (7.0, "$0.07"),
            (9.99, "$0.10"),
            (1249.6, "$12.50"),
        ];
        for (cents, text) in cases {
            assert_eq!(money(cents.into()), text);
        }
    }

    #[test]
    fn unmetered_calls_never_read_as_free() {
        assert_eq!(spending(Money::ZERO, true), "Not metered");
        assert_eq!(spending(120.into(), true), "$1.20, and unmetered calls");
        assert_eq!(spending(120.into(), false), "$1.20");
    }

    #[test]
    fn a_budget_is_read_as_people_type_it() {
        assert_eq!(
            [" $12 ", "12.5", "0.07"].map(parse_dollars),
            [1200, 1250, 7].map(Some)
        );
        assert_eq!(
            ["12,50", "-1", "1.234", "1e3", "99999999", "$", "."].map(parse_dollars),
            [None; 7]
        );
    }
}
