//! Where a task hangs in the privacy tree once it is moved, hidden or published.

use foldback_model::issues::{Issue, PublishBlocker, UpdateIssue, Visibility};
use foldback_model::{ApiError, ApiResult, Choice, ErrorCode, Event, IssueId, Patch, ScopeId};
use serde_json::json;

use super::store::place::NewPlace;
use super::{assignment, store};
use crate::domains::projects::{personal_project, restores_hidden};
use crate::kernel::unfiltered::{self, Edge, Edges, Sources, Start};
use crate::kernel::{Change, ReadableIssue, reasons};

pub(super) fn cannot_be_open(blocker: PublishBlocker) -> ApiError {
    let problem = format!(
        "A task cannot be open while its {} is private",
        blocker.label()
    );
    ErrorCode::InheritsPrivacy
        .because(problem)
        .with_details(json!({ "publicBlockedBy": blocker }))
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
    entered: Vec<ScopeId>,
    /// The tasks below that are to be open again.
    restored: Vec<IssueId>,
}

impl Move {
    pub async fn authorize(
        change: &mut Change,
        issue: &ReadableIssue,
        input: &UpdateIssue,
    ) -> ApiResult<Self> {
        let mut planned = Self {
            edges: issue.edges(),
            new_parent: None,
            wish: input.visibility,
            names_project: input.project_id.new_value().is_some(),
            entered: Vec::new(),
            restored: Vec::new(),
        };
        planned.resolve_destinations(change, issue, input).await?;
        planned.cut_and_unseal(input);
        let restores = restores_hidden(input.restore_hidden, input.visibility)?;
        planned.require_rights(issue, input, restores)?;
        if input.inherit_access == Some(false) {
            let problem = "inheritAccess can only be true; move the task out instead";
            return Err(ErrorCode::Unsupported.because(problem));
        }
        if restores {
            planned.restored = unfiltered::restorable(change, issue.id.into()).await?;
        }
        Ok(planned)
    }

    /// Points the edges at the parent and the project that the request names, which the caller must be able to read.
    async fn resolve_destinations(
        &mut self,
        change: &mut Change,
        issue: &Issue,
        input: &UpdateIssue,
    ) -> ApiResult<()> {
        if let Some(reference) = input.parent_id.new_value() {
            let parent = change.issue(reference).await?;
            if Some(parent.id) != issue.parent_id {
                self.edges.parent = Edge::to(Some(parent.id.into()));
                if parent.visibility.is_private() {
                    self.entered.push(parent.id.into());
                }
                self.new_parent = Some(parent);
            }
        }
        if let Some(id) = input.project_id.new_value() {
            let project = change.project(*id).await?;
            if Some(project.id) != issue.project_id {
                self.edges.project = Edge::to(Some(project.id.into()));
                if project.visibility.is_private() {
                    self.entered.push(project.id.into());
                }
            }
        }
        Ok(())
    }

    fn cut_and_unseal(&mut self, input: &UpdateIssue) {
        if input.project_id == Patch::Clear {
            self.edges.project = Edge::default();
        }
        if input.parent_id == Patch::Clear {
            self.edges.parent = Edge::default();
        }
        if !input.handoff_from_id.is_keep() {
            self.edges.handoff = Edge::default();
        }
        if input.inherit_access == Some(true) {
            for edge in self.edges.all_mut() {
                edge.sealed = false;
            }
        }
    }

    fn require_rights(
        &self,
        issue: &ReadableIssue,
        input: &UpdateIssue,
        restores: bool,
    ) -> ApiResult<()> {
        let is_private = issue.visibility.is_private();
        let moves = self.edges != issue.edges();
        let moves_private_work = moves && (is_private || !self.entered.is_empty());
        let publishes = is_private && self.wish == Some(Visibility::Open);
        let changes_inheritance =
            !input.handoff_from_id.is_keep() || input.inherit_access.is_some();
        if moves_private_work || publishes || restores || changes_inheritance {
            issue.managed()?;
        }
        let hides = !is_private && self.wish == Some(Visibility::Private);
        if hides {
            issue.require_managing_user()?;
        }
        Ok(())
    }

    pub fn moves_or_publishes(&self, issue: &ReadableIssue) -> bool {
        self.edges != issue.edges() || self.wish == Some(Visibility::Open)
    }

    /// Writes the edges and cascades. `saved` is the task with its other fields written already.
    pub async fn apply(
        mut self,
        change: &mut Change,
        before: &ReadableIssue,
        saved: &Issue,
    ) -> ApiResult<()> {
        let keeps_parent = before.edges().parent.source == self.edges.parent.source;
        if before.parent_id.is_some() && !keeps_parent && !before.status.is_closed() {
            change.emit(Event::IssueLeavingParent { id: saved.id });
            change.dispatch().await?;
        }
        let mut moved = Vec::new();
        if let Some(parent) = &self.new_parent {
            moved = unfiltered::make_room_under(change, before, parent).await?;
            change.emit(Event::IssueMoving {
                id: saved.id,
                parent_id: parent.id,
                status: saved.status,
            });
            change.dispatch().await?;
        }
        let sources = Sources::load(&mut *change.tx, &self.edges).await?;
        if self.wish == Some(Visibility::Open) {
            self.prepare_to_publish(&sources)?;
        } else {
            self.shelter_if_needed(change, before, saved, &sources)
                .await?;
        }

        let was_private = before.visibility.is_private();
        let is_private = self.wish.map_or(was_private, Visibility::is_private);
        let stays = self.edges == before.edges() && is_private == was_private;
        if stays && self.restored.is_empty() {
            return Ok(());
        }
        self.write_edges(change, before).await?;
        moved.push(before.id);
        let start = Start {
            issues: moved,
            wish: Some((before.id, is_private)),
            restored: self.restored,
            ..Start::default()
        };
        unfiltered::cascade(change, start).await?;
        if is_private && !was_private {
            reasons::keep_acting_agent_in(change, before.id).await?;
        }
        Ok(())
    }

    /// Private work above the task refuses. A personal project does not, unless the request names it: the task leaves.
    fn prepare_to_publish(&mut self, sources: &Sources) -> ApiResult<()> {
        if let Some(blocker) = sources.publish_blocker() {
            return Err(cannot_be_open(blocker));
        }
        if sources.personal_owner.is_some() {
            if self.names_project {
                return Err(cannot_be_open(PublishBlocker::Project));
            }
            self.edges.project.source = None;
        }
        Ok(())
    }

    /// Puts the task in its owner's personal project, if it turns private with nothing to hang from or is handed over.
    async fn shelter_if_needed(
        &mut self,
        change: &mut Change,
        before: &ReadableIssue,
        saved: &Issue,
        sources: &Sources,
    ) -> ApiResult<()> {
        let owner = saved.responsible_user_id.as_deref();
        let owner = owner.unwrap_or(before.member().user_id());
        let turns_private =
            self.wish == Some(Visibility::Private) && !before.visibility.is_private();
        let is_loose = self.edges.project.source.is_none() && !sources.any_private();
        // Left in the old project, a task that was handed over would stay open to its former owner.
        let is_in_former_owners_project = sources.personal_owner.is_some()
            && sources.personal_owner == before.responsible_user_id
            && before.responsible_user_id.as_deref() != Some(owner);
        if (turns_private && is_loose) || (is_in_former_owners_project && !self.names_project) {
            // The personal project of someone who has left has no reader.
            assignment::require_can_own(change, owner).await?;
            let project_id = personal_project(change, owner).await?;
            self.edges.project = Edge::to(Some(project_id.into()));
        }
        Ok(())
    }

    async fn write_edges(&self, change: &mut Change, issue: &ReadableIssue) -> ApiResult<()> {
        let before = issue.edges();
        if self.edges.handoff.source != before.handoff.source {
            change.emit(Event::IssueUpdated {
                id: issue.id,
                fields: vec!["handoffFromId".into()],
            });
        }
        if lifts_a_seal(before, self.edges) {
            change.emit(Event::IssueUnsealed { id: issue.id });
        }
        let mut misplaced_in = Vec::new();
        if !issue.user_is_manager() {
            if self.edges.project.source != before.project.source {
                misplaced_in.extend(self.edges.project.source);
            }
            if self.edges.parent.source != before.parent.source {
                misplaced_in.extend(self.edges.parent.source);
            }
        }
        let place = NewPlace {
            edges: self.edges,
            moved_into: &self.entered,
            misplaced_in: &misplaced_in,
        };
        store::place::write(&mut change.tx, issue.id, place).await
    }
}

fn lifts_a_seal(before: Edges, after: Edges) -> bool {
    let mut pairs = before.all().into_iter().zip(after.all());
    pairs.any(|(old, new)| old.sealed && !new.sealed && old.source == new.source)
}
