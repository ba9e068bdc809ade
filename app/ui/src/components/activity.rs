//! Changes as sentences.

use foldback_model::{Activity, Workspace};
use leptos::prelude::*;

use super::{Avatar, ago, empty, field_name, keyed_rows, private_badge};
use crate::directory::Directory;

/// What stands between the actor and the entity.
fn verb(action: &str) -> String {
    let phrase = match action {
        "issue.comment_added" | "approval.comment_added" => "commented on",
        "issue.comment_deleted" => "deleted a comment on",
        "issue.made_private" => "restricted",
        "issue.access_granted" | "project.access_granted" => "gave someone access to",
        "issue.access_revoked" | "project.access_revoked" => "revoked a grant on",
        "issue.access_removed" | "project.access_removed" => "removed someone from",
        "issue.access_rescheduled" => "rescheduled a grant on",
        "issue.break_glass_read" => "broke the glass on",
        "issue.sent" => "sent a chat message about",
        "issue.owner_appointed" | "project.owner_appointed" => "appointed a new owner of",
        "issue.run_refused" => "did not start a run on",
        "issue.blockers_updated" => "changed the blockers of",
        "issue.approval_linked" => "linked an approval to",
        "issue.approval_unlinked" => "unlinked an approval from",
        "issue.attachment_added" => "attached a file to",
        "issue.attachment_removed" => "removed a file from",
        "issue.document_created" => "added a document to",
        "issue.document_updated" => "edited a document of",
        "issue.document_deleted" => "deleted a document of",
        "issue.interaction_created" => "asked for an answer on",
        "issue.interaction_resolved" => "settled a question on",
        "issue.tree_hold_created" => "used tree control on",
        "issue.tree_hold_released" => "released a hold on",
        "issue.work_product_created" => "added a work product to",
        "issue.work_product_updated" => "changed a work product of",
        "issue.work_product_deleted" => "removed a work product from",
        "approval.created" => "asked for approval of",
        "approval.revision_requested" => "asked for a revision of",
        "agent.hire_created" => "proposed hiring",
        "agent.status_changed" => "changed the status of",
        "agent.config_rolled_back" => "rolled back",
        "member.role_changed" => "changed the role of",
        other => {
            return other
                .split_once('.')
                .map_or(other, |(_, verb)| verb)
                .replace('_', " ");
        }
    };
    phrase.into()
}

fn entity(
    workspace: &Workspace,
    Activity {
        entity_type,
        entity_id,
        details,
        ..
    }: &Activity,
) -> AnyView {
    let detail = |name: &str| details[name].as_str();
    let listed = workspace
        .directory
        .iter()
        .find(|entry| entry.subject.id() == *entity_id)
        .map(|entry| &*entry.name);
    let name = match entity_type.as_str() {
        "issue" => [detail("identifier"), detail("issueTitle")]
            .map(Option::unwrap_or_default)
            .join(" "),
        "company" => workspace.company.name.clone(),
        other => detail("name")
            .or(listed)
            .map_or(format!("this {}", other.replace('_', " ")), Into::into),
    };
    let href = match entity_type.as_str() {
        kind @ ("issue" | "project" | "agent" | "approval") => {
            format!("/{kind}s/{}", detail("identifier").unwrap_or(entity_id))
        }
        "status_card" => workspace.path("dashboard"),
        _ => return view! { <span class="font-medium text-ink">{name}</span> }.into_any(),
    };
    view! {
        <a class="font-medium text-ink hover:underline" href=href>
            {name}
        </a>
    }
    .into_any()
}

pub fn activity_rows(workspace: &Workspace, feed: &[Activity]) -> AnyView {
    if feed.is_empty() {
        return empty("Nothing has happened here that you can read.");
    }
    let row = |activity: &Activity| {
        let actor = activity.actor_type.subject(&activity.actor_id);
        let name = actor
            .as_ref()
            .map_or("Foldback".into(), |actor| workspace.name_of(actor));
        let fields = activity.details["fields"]
            .as_array()
            .filter(|_| activity.action != "agent.created")
            .into_iter()
            .flatten()
            .filter_map(|field| field.as_str());
        let fields =
            fields.map(|field| field_name(&[field.trim_end_matches("Id").into()]).to_lowercase());
        let values = ["status", "mode", "role"]
            .into_iter()
            .filter_map(|key| activity.details[key].as_str());
        let aside: Vec<_> = fields
            .chain(values.map(|value| value.replace('_', " ")))
            .collect();
        view! {
            <li class="row">
                <Avatar name=name.clone() agent=activity.agent_id.is_some() />
                <p class="min-w-0 grow text-soft wrap-anywhere">
                    <span class="text-ink">{name}</span>
                    {format!(" {} ", verb(&activity.action))}
                    {entity(workspace, activity)}
                    {(!aside.is_empty()).then(|| format!(" · {}", aside.join(", ")))}
                </p>
                {activity
                    .details["visibility"]
                    .as_str()
                    .and_then(|text| private_badge(text.parse().ok()?))}
                <span class="hint shrink-0">{ago(activity.created_at)}</span>
            </li>
        }
    };
    view! {
        <ul aria-label="Changes" class="rows @container">
            {keyed_rows(feed, |activity| activity.id, row)}
        </ul>
    }
    .into_any()
}
