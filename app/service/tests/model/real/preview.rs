//! Each step as a request for its preview.

use foldback_model::ApiResult;
use foldback_model::oversight::AccessChange;
use foldback_service::oversight;
use serde_json::json;

use super::apply::visibility_fields;
use super::{Real, input};
use crate::steps::{Actor, Edit, ProjectEdit, Source, Step};

impl Real {
    /// None where there is no preview.
    pub async fn preview(&self, actor: Actor, step: Step) -> Option<ApiResult<AccessChange>> {
        match step {
            _ if actor == Actor::Plugin => None,
            Step::Task(_, edit) if edit.deletes() => None,
            Step::Task(name, edit) => Some(self.preview_task(actor, name, edit).await),
            Step::Project(project, edit) => Some(self.preview_project(actor, project, edit).await),
            _ => None,
        }
    }

    async fn preview_task(&self, actor: Actor, name: usize, edit: Edit) -> ApiResult<AccessChange> {
        let id = self.task(name);
        let fields = self.edit_fields(id, edit).await;
        let mut fields = match edit {
            Edit::Share(..) => json!({ "grant": fields }),
            Edit::Revoke(..) => json!({ "revokeGrantId": fields["grantId"] }),
            Edit::RemoveAccess(_) => json!({ "removeAccess": fields }),
            _ => fields,
        };
        fields["id"] = json!(id);
        oversight::preview_access(&self.caller(actor).await?, input(fields)).await
    }

    async fn preview_project(
        &self,
        actor: Actor,
        project: usize,
        edit: ProjectEdit,
    ) -> ApiResult<AccessChange> {
        let id = self.projects[project];
        let fields = match edit {
            ProjectEdit::Add(who) => json!({ "id": id, "grant": self.subject_fields(who) }),
            ProjectEdit::Remove(who) => {
                let member = self.reason_id(id, who, Source::Project).await;
                json!({ "id": id, "removeMemberId": member })
            }
            ProjectEdit::RemoveAccess(who) => {
                json!({ "id": id, "removeAccess": self.subject_fields(who) })
            }
            _ => visibility_fields(id, edit),
        };
        oversight::preview_project_access(&self.caller(actor).await?, input(fields)).await
    }
}
