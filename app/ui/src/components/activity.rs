//! Changes as sentences.

use foldback_model::Action;
use foldback_model::overview::{Activity, Workspace};
use leptos::prelude::*;

use super::{Avatar, ago, empty, field_name, keyed_rows, private_badge};
use crate::directory::Directory;

/// What stands between the actor and the entity.
fn verb(action: &str) -> String {
    if let Some(phrase) = action.parse().ok().and_then(phrase) {
        return phrase.into();
    }
    let verb = action.split_once('.').map_or(action, |(_, verb)| verb);
    verb.replace('_', " ")
}

/// None where the action's own name reads well.
fn phrase(action: Action) -> Option<&'static str> {
    let phrase = match action {
        Action::CommentAdded | Action::ApprovalCommentAdded => "commented on",
        Action::CommentDeleted => "deleted a comment on",
        Action::IssueMadePrivate => "restricted",
        Action::IssueAccessGranted | Action::ProjectAccessGranted => "gave someone access to",
        Action::IssueAccessRevoked | Action::ProjectAccessRevoked => "revoked a grant on",
        Action::IssueAccessRemoved | Action::ProjectAccessRemoved => "removed someone from",
        Action::IssueAccessRescheduled => "rescheduled a grant on",
        Action::BreakGlassRead => "broke the glass on",
        Action::IssueSent => "sent a chat message about",
        Action::IssueOwnerAppointed | Action::ProjectOwnerAppointed => "appointed a new owner of",
        Action::RunRefused => "did not start a run on",
        Action::BlockersUpdated => "changed the blockers of",
        Action::ApprovalLinked => "linked an approval to",
        Action::ApprovalUnlinked => "unlinked an approval from",
        Action::AttachmentAdded => "attached a file to",
        Action::AttachmentRemoved => "removed a file from",
        Action::DocumentCreated => "added a document to",
        Action::DocumentUpdated => "edited a document of",
        Action::DocumentDeleted => "deleted a document of",
        Action::InteractionCreated => "asked for an answer on",
        Action::InteractionResolved => "settled a question on",
        Action::HoldCreated => "used tree control on",
        Action::HoldReleased => "released a hold on",
        Action::WorkProductCreated => "added a work product to",
        Action::WorkProductUpdated => "changed a work product of",
        Action::WorkProductDeleted => "removed a work product from",
        Action::ApprovalCreated => "asked for approval of",
        Action::ApprovalRevisionRequested => "asked for a revision of",
        Action::AgentHireRequested => "proposed hiring",
        Action::AgentStatusChanged => "changed the status of",
        Action::AgentRolledBack => "rolled back",
        Action::MemberRoleChanged => "changed the role of",
        _ => return None,
    };
    Some(phrase)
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
        // A new agent has every field.
        let fields = match activity.action.parse() {
            Ok(Action::AgentCreated) => None,
            _ => activity.details["fields"].as_array(),
        };
        let fields = fields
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
