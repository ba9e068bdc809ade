//! JSON fields as people read them, and the changes to them.

use foldback_model::agents::{AgentRole, FieldChange, SECRET_MASK, SpanKind, TextSpan};
use foldback_model::overview::Workspace;
use foldback_model::{ApiError, ApiResult, Cents, Choice, Subject};
use leptos::prelude::*;
use serde_json::Value;

use super::Fields;
use crate::directory::Directory;

/// Listed first, in this order. The rest follow by name.
const LEADING_FIELDS: [&str; 8] = [
    "name",
    "title",
    "summary",
    "role",
    "reportsTo",
    "capabilities",
    "budgetMonthlyCents",
    "adapterType",
];

pub fn dollars(cents: i64) -> String {
    if cents % 100 == 0 {
        (cents / 100).to_string()
    } else {
        format!("{}.{:02}", cents / 100, cents % 100)
    }
}

pub fn money(cents: i64) -> String {
    format!("${}", dollars(cents))
}

/// The dollars typed into a field; None if it is empty.
pub fn cents(fields: &Fields, label: &str) -> ApiResult<Option<Cents>> {
    let text = fields.text(label);
    let problem = "must be dollars such as 1200 or 12.50, with no comma, up to 21 million";
    let parse = || {
        parse_dollars(&text)
            .map(Cents::clamped)
            .ok_or_else(|| ApiError::invalid(label, problem))
    };
    (!text.trim().is_empty()).then(parse).transpose()
}

fn parse_dollars(text: &str) -> Option<i32> {
    let amount = text.trim().trim_start_matches('$').trim();
    let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
    let digits = format!("{whole}{fraction:0<2}");
    digits.parse().ok().filter(|_| {
        !["", "."].contains(&amount)
            && fraction.len() <= 2
            && digits.chars().all(|c| c.is_ascii_digit())
    })
}

/// `adapterConfig.env.TOKEN` reads "Adapter › Env › TOKEN".
pub fn field_name(path: &[String]) -> String {
    let word = |key: &String| match key.as_str() {
        "budgetMonthlyCents" => "Monthly budget".into(),
        "limitCents" => "Budget".into(),
        "spentCents" => "Spent".into(),
        "proposedBudgetCents" => "Proposed budget".into(),
        "adapterConfig" => "Adapter".into(),
        "runtimeConfig" => "Runtime".into(),
        "url" => "URL".into(),
        _ if !key.starts_with(|c: char| c.is_ascii_lowercase()) => key.clone(),
        _ => {
            let spaced = key.chars().flat_map(|c| {
                c.is_ascii_uppercase()
                    .then_some(' ')
                    .into_iter()
                    .chain([c.to_ascii_lowercase()])
            });
            spaced
                .enumerate()
                .map(|(place, c)| {
                    if place == 0 {
                        c.to_ascii_uppercase()
                    } else {
                        c
                    }
                })
                .collect()
        }
    };
    path.iter().map(word).collect::<Vec<_>>().join(" › ")
}

fn is_masked(value: &Value) -> bool {
    value == SECRET_MASK || value["value"] == SECRET_MASK
}

fn field_value(workspace: &Workspace, path: &[String], value: &Value) -> String {
    let field = if let [field] = path {
        field.as_str()
    } else {
        ""
    };
    match (field, value) {
        _ if is_masked(value) => "••••••".into(),
        ("budgetMonthlyCents", Value::Number(cents)) => match cents.as_i64() {
            Some(0) => "No limit".into(),
            Some(cents @ 1..) => money(cents),
            _ => value.to_string(),
        },
        ("limitCents" | "spentCents" | "proposedBudgetCents", Value::Number(cents)) => {
            cents.as_i64().map_or(value.to_string(), money)
        }
        ("reportsTo" | "agentId", Value::String(id)) => id
            .parse()
            .map_or(id.clone(), |id| workspace.name_of(&Subject::Agent(id))),
        ("role", Value::String(role)) => role
            .parse::<AgentRole>()
            .map_or(role.clone(), |role| role.label().into()),
        (_, Value::String(text)) => text.clone(),
        (_, Value::Bool(yes)) => if *yes { "Yes" } else { "No" }.into(),
        (_, Value::Array(items)) if items.is_empty() => "None".into(),
        (_, Value::Array(items)) => {
            Vec::from_iter(items.iter().map(|item| field_value(workspace, &[], item))).join("\n")
        }
        (_, Value::Object(fields)) if fields.is_empty() => "None".into(),
        (_, Value::Object(fields)) => {
            let field = |(name, item)| {
                format!(
                    "{}: {}",
                    field_name(std::slice::from_ref(name)),
                    field_value(workspace, &[], item)
                )
            };
            Vec::from_iter(fields.iter().map(field)).join(", ")
        }
        _ => value.to_string(),
    }
}

/// Every leaf of an object that has a value, as the rows of a `.properties` list.
pub fn field_rows(workspace: &Workspace, fields: &Value) -> AnyView {
    fn leaves<'a>(path: Vec<String>, value: &'a Value, found: &mut Vec<(Vec<String>, &'a Value)>) {
        match value.as_object().filter(|_| !is_masked(value)) {
            Some(fields) => fields.iter().for_each(|(key, value)| {
                leaves(
                    [&path[..], std::slice::from_ref(key)].concat(),
                    value,
                    found,
                )
            }),
            None => found.extend((!value.is_null()).then_some((path, value))),
        }
    }
    let mut found = Vec::new();
    leaves(Vec::new(), fields, &mut found);
    found.sort_by_key(|(path, _)| {
        LEADING_FIELDS
            .iter()
            .position(|field| path.first().is_some_and(|first| first == field))
            .unwrap_or(usize::MAX)
    });
    let row = |(path, value): (Vec<String>, &Value)| {
        view! {
            <dt class="wrap-anywhere">{field_name(&path)}</dt>
            <dd class="whitespace-pre-wrap wrap-anywhere">
                {field_value(workspace, &path, value)}
            </dd>
        }
    };
    view! { <dl class="properties wide">{found.into_iter().map(row).collect_view()}</dl> }
        .into_any()
}

pub fn diff_view(workspace: &Workspace, changes: &[FieldChange]) -> AnyView {
    if changes.is_empty() {
        return view! { <p class="text-soft">"No difference."</p> }.into_any();
    }
    let row = |change: &FieldChange| {
        let side = |kind, value: &Value| {
            (!value.is_null()).then(|| TextSpan {
                kind,
                text: field_value(workspace, &change.path, value),
            })
        };
        let spans = match (
            side(SpanKind::Removed, &change.from),
            side(SpanKind::Added, &change.to),
        ) {
            _ if !change.words.is_empty() => change.words.clone(),
            (Some(from), Some(to)) => vec![
                from,
                TextSpan {
                    kind: SpanKind::Kept,
                    text: " → ".into(),
                },
                to,
            ],
            (from, to) => from.into_iter().chain(to).collect(),
        };
        let note = match (change.from.is_null(), change.to.is_null()) {
            _ if !change.secret => "",
            (true, _) => " secret added",
            (_, true) => " secret removed",
            _ => " secret changed",
        };
        view! {
            <dt class="wrap-anywhere">{field_name(&change.path)}</dt>
            <dd class="whitespace-pre-wrap wrap-anywhere">
                {spans.into_iter().map(span).collect_view()} <span class="hint">{note}</span>
            </dd>
        }
    };
    view! {
        <dl aria-label="Changes" class="properties wide">
            {changes.iter().map(row).collect_view()}
        </dl>
    }
    .into_any()
}

fn span(TextSpan { kind, text }: TextSpan) -> AnyView {
    match kind {
        SpanKind::Kept => view! { <span>{text}</span> }.into_any(),
        SpanKind::Removed => view! { <del class="rounded-sm bg-bad-wash px-0.5 text-bad">{text}</del> }.into_any(),
        SpanKind::Added => {
            view! { <ins class="rounded-sm bg-good-wash px-0.5 text-good no-underline">{text}</ins> }.into_any()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::parse_dollars;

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
