//! Where a task hangs in the privacy tree once it is moved, hidden or published.

use foldback_model::{
    ApiError, ApiResult, Choice, ErrorCode, Patch, PublishBlocker, Subject, UpdateIssue, Visibility,
};
use serde_json::json;
use uuid::Uuid;

use crate::access::unfiltered::{self, Edge, Edges, Sources, Start};
use crate::access::{Change, ReadableIssue, reasons};
use crate::projects::personal_project;
use crate::tree_control;

pub(super) fn cannot_be_open(blocker: PublishBlocker) -> ApiError {
    ApiError {
        details: Some(Box::new(json!({ "publicBlockedBy": blocker }))),
        ..ErrorCode::InheritsPrivacy.because(format!(
            "A task cannot be open while its {} is private",
            blocker.label()
        ))
    }
}

/// Checks the flag `restoreHidden` against the visibility that it comes with.
pub(crate) fn restores_hidden(
    flag: Option<bool>,
    visibility: Option<Visibility>,
) -> ApiResult<bool> {
    let restores = flag == Some(true);
    if restores && visibility != Some(Visibility::Open) {
        return Err(ApiError::invalid(
            "restoreHidden",
            r#"needs visibility: "open""#,
        ));
    }
    Ok(restores)
}

/// Whether an update may change the privacy tree, and so needs the exclusive lock.
pub(super) fn touches_tree(input: &UpdateIssue) -> bool {
    let names_an_edge = !input.parent_id.is_keep()
        || !input.project_id.is_keep()
        || !input.handoff_from_id.is_keep();
    names_an_edge
        || input.visibility.is_some()
        || input.inherit_access.is_some()
        || input.responsible_user_id.is_some()
}

/// What an update does to a task's place, once the caller is known to be allowed it.
pub(super) struct Move {
    edges: Edges,
    new_parent: Option<ReadableIssue>,
    wish: Option<Visibility>,
    names_project: bool,
    /// The private parent or project that it moves into.
    entered: Vec<Uuid>,
    /// The tasks below that are to be open again.
    restored: Vec<Uuid>,
}

impl Move {
    pub async fn authorize(
        change: &mut Change,
        issue: &ReadableIssue,
        input: &UpdateIssue,
    ) -> ApiResult<Self> {
        let before = issue.edges();
        let mut edges = before;
        let mut new_parent = None;
        let mut entered = Vec::new();
        if let Some(reference) = input.parent_id.new_value() {
            new_parent = Some(change.issue(reference).await?)
                .filter(|parent| Some(parent.id) != issue.parent_id);
        }
        if let Some(parent) = &new_parent {
            edges.parent = Edge::to(Some(parent.id));
            if parent.visibility.is_private() {
                entered.push(parent.id);
            }
        }
        if let Some(id) = input.project_id.new_value() {
            let project = change.project(*id).await?;
            if Some(project.id) != issue.project_id {
                edges.project = Edge::to(Some(project.id));
                if project.visibility.is_private() {
                    entered.push(project.id);
                }
            }
        }
        let cleared = [
            input.project_id == Patch::Clear,
            input.parent_id == Patch::Clear,
            !input.handoff_from_id.is_keep(),
        ];
        for (edge, cleared) in edges.all_mut().into_iter().zip(cleared) {
            edge.source = edge.source.filter(|_| !cleared);
            edge.sealed &= !cleared && input.inherit_access != Some(true);
        }

        let private = issue.visibility.is_private();
        let moves_private_work = edges != before && (private || !entered.is_empty());
        let restores = restores_hidden(input.restore_hidden, input.visibility)?;
        let publishes = private && input.visibility == Some(Visibility::Open);
        if moves_private_work
            || publishes
            || restores
            || !input.handoff_from_id.is_keep()
            || input.inherit_access.is_some()
        {
            issue.managed()?;
        }
        if !private && input.visibility == Some(Visibility::Private) {
            issue.require_managing_user()?;
        }
        if input.inherit_access == Some(false) {
            return Err(ErrorCode::Unsupported
                .because("inheritAccess can only be true; move the task out instead"));
        }
        let restored = if restores {
            unfiltered::restorable(change, issue.id).await?
        } else {
            Vec::new()
        };
        Ok(Self {
            edges,
            new_parent,
            entered,
            restored,
            wish: input.visibility,
            names_project: input.project_id.new_value().is_some(),
        })
    }

    /// Writes the edges and cascades. The task's other fields, `responsible_user_id` among them, are already written.
    pub async fn apply(
        mut self,
        change: &mut Change,
        issue: &ReadableIssue,
        responsible_user_id: &str,
    ) -> ApiResult<()> {
        let mut moved = match &self.new_parent {
            Some(parent) => {
                let lost_a_handoff = unfiltered::make_room_under(change, issue, parent).await?;
                tree_control::join_pauses(change, parent, issue.id).await?;
                lost_a_handoff
            }
            None => Vec::new(),
        };
        let was_private = issue.visibility.is_private();
        let private = self.wish.map_or(was_private, Visibility::is_private);
        let sources = Sources::load(&mut *change.tx, &self.edges).await?;
        let in_personal_project = sources.personal_owner.is_some();
        if self.wish == Some(Visibility::Open) {
            let named_personal =
                (in_personal_project && self.names_project).then_some(PublishBlocker::Project);
            if let Some(blocker) = sources.publish_blocker().or(named_personal) {
                return Err(cannot_be_open(blocker));
            }
            self.edges.project.source = self.edges.project.source.filter(|_| !in_personal_project);
        } else {
            let turns_loose = private
                && !was_private
                && self.edges.project.source.is_none()
                && !sources.any_private();
            // Left in the old project, a task that was handed over would stay open to its former owner.
            let handed_over = !self.names_project
                && in_personal_project
                && sources.personal_owner == issue.responsible_user_id
                && issue.responsible_user_id.as_deref() != Some(responsible_user_id);
            if turns_loose || handed_over {
                // The personal project of someone who has left has no reader.
                reasons::require_active(
                    change,
                    &Subject::User(responsible_user_id.into()),
                    "responsibleUserId",
                )
                .await?;
                self.edges.project =
                    Edge::to(Some(personal_project(change, responsible_user_id).await?));
            }
        }
        if (self.edges, private) == (issue.edges(), was_private) && self.restored.is_empty() {
            return Ok(());
        }
        self.write_edges(change, issue).await?;
        moved.push(issue.id);
        unfiltered::cascade(
            change,
            Start {
                issues: moved,
                wish: Some((issue.id, private)),
                restored: self.restored,
                ..Start::default()
            },
        )
        .await?;
        if private && !was_private {
            reasons::keep_acting_agent_in(change, issue.id).await?;
        }
        Ok(())
    }

    async fn write_edges(&self, change: &mut Change, issue: &ReadableIssue) -> ApiResult<()> {
        let before = issue.edges();
        let Edges {
            project,
            parent,
            handoff,
        } = self.edges;
        if handoff.source != before.handoff.source {
            change.audit(
                "issue.updated",
                issue.id,
                json!({ "fields": ["handoffFromId"] }),
            );
        }
        let lifted =
            |(old, new): (&Edge, Edge)| old.sealed && !new.sealed && old.source == new.source;
        if before.all().iter().zip(self.edges.all()).any(lifted) {
            change.audit("issue.unsealed", issue.id, json!({}));
        }
        let mut misplaced_in = Vec::new();
        if !issue.user_is_manager() {
            let new_places = [(project, before.project), (parent, before.parent)]
                .into_iter()
                .filter(|(new, old)| new.source != old.source);
            misplaced_in.extend(new_places.filter_map(|(new, _)| new.source));
        }
        sqlx::query!(
            "UPDATE issues SET project_id = $2, project_sealed = $3, parent_id = $4, parent_sealed = $5,
                 handoff_from_id = $6, handoff_sealed = $7,
                 moved_into = among(moved_into, ARRAY[$2::uuid, $4::uuid]) || $8::uuid[],
                 misplaced_in = among(misplaced_in, ARRAY[$2, $4]) || $9::uuid[]
             WHERE id = $1",
            issue.id,
            project.source,
            project.sealed,
            parent.source,
            parent.sealed,
            handoff.source,
            handoff.sealed,
            &self.entered,
            &misplaced_in,
        )
        .execute(&mut *change.tx)
        .await?;
        Ok(())
    }
}
