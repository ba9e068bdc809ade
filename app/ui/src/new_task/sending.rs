//! Turns the draft into a task, once however often it is sent.

use foldback_api::create_issue;
use foldback_model::issues::{CreateIssue, Visibility};
use foldback_model::{ApiResult, Day, ErrorCode, Patch, Subject};
use leptos::prelude::*;

use super::NewTask;
use crate::address::{Navigator, parse_parameter, use_navigator};
use crate::components::sharing::{AccessQuestions, use_access_questions};
use crate::data::{Save, use_save};
use crate::dom;
use crate::editor::Uploads;
use crate::overlays::{Overlays, Question, use_overlays};

#[derive(Clone, Copy)]
struct Sending {
    new_task: NewTask,
    uploads: Uploads,
    obstacle: Memo<Option<&'static str>>,
    on_created: Callback<String>,
    access: AccessQuestions,
    overlays: Overlays,
    navigator: Navigator,
}

/// Nothing is sent while there is an `obstacle`, which the form shows. `on_created` gets the task's identifier if the
/// dialog stays open.
pub(super) fn use_sending(
    new_task: NewTask,
    uploads: Uploads,
    obstacle: Memo<Option<&'static str>>,
    on_created: Callback<String>,
) -> Save {
    let sending = Sending {
        new_task,
        uploads,
        obstacle,
        on_created,
        access: use_access_questions(),
        overlays: use_overlays(),
        navigator: use_navigator(),
    };
    use_save(move |_| sending.send())
}

impl Sending {
    async fn send(self) -> ApiResult<()> {
        let draft = self.new_task.draft;
        let description = self.uploads.finish().await?;
        // There is no answer if the dialog was closed meanwhile.
        if self.obstacle.try_get_untracked() != Some(None) {
            return Ok(());
        }
        let request = self.request(&description)?;
        let title = draft.title.text.get_untracked();
        if !self.trusts_assignee(&request).await? {
            return Ok(());
        }

        let created = create_issue(request).await;
        let key_is_spent = match &created {
            Ok(_) => true,
            Err(error) => error.code == ErrorCode::IdempotencyKeyReused,
        };
        if key_is_spent {
            draft
                .properties
                .try_update(|properties| properties.attempt = None);
        }
        let identifier = created?.issue.identifier;
        clear_if_unchanged(draft.title.text, &title);
        clear_if_unchanged(draft.description, &description);
        self.go_on(identifier);
        Ok(())
    }

    fn request(self, description: &str) -> ApiResult<CreateIssue> {
        let draft = self.new_task.draft;
        let title = draft.title.parse()?;
        let description = parse_parameter("Description", description)?;
        let attempt = *draft
            .properties
            .write()
            .attempt
            .get_or_insert_with(dom::random_id);
        let properties = draft.properties.get_untracked();
        let assignee = properties.assignee.as_ref();
        // A label or a goal that was deleted has left its chip too.
        let store = self.new_task.store;
        let labels = untrack(|| store.labels_of(&properties.label_ids));
        let goal_id = match untrack(|| store.goal(properties.goal_id?)) {
            Some(goal) => Patch::Set(goal.id),
            None if properties.has_no_goal => Patch::Clear,
            None => Patch::Keep,
        };
        Ok(CreateIssue {
            description,
            status: Some(properties.status()),
            priority: Some(properties.priority()),
            // Open is left unsaid, so that a parent or a project that has just turned private overrules it.
            visibility: properties.is_private.then_some(Visibility::Private),
            parent_id: properties.parent_id.map(Into::into),
            project_id: properties.project_id.map_or(Patch::Keep, Patch::Set),
            assignee_user_id: assignee.and_then(|assignee| assignee.user_id()?.parse().ok()),
            assignee_agent_id: assignee.and_then(Subject::agent_id),
            label_ids: Some(labels.iter().map(|label| label.id).collect()),
            due_date: properties.due_date.map(Day),
            goal_id,
            idempotency_key: attempt.to_string().parse().ok(),
            ..CreateIssue::titled(store.company_id(), title)
        })
    }

    /// Asks before a private task goes to an agent that someone else has configured.
    async fn trusts_assignee(self, request: &CreateIssue) -> ApiResult<bool> {
        let (Some(agent_id), Some(Visibility::Private)) =
            (request.assignee_agent_id, request.visibility)
        else {
            return Ok(true);
        };
        let Some(warning) = self.access.agent_warning(agent_id, None).await? else {
            return Ok(true);
        };
        let name = untrack(|| self.new_task.store.name(&Subject::Agent(agent_id)));
        let question = Question::new(format!("Give this private task to {name}?"), "Assign");
        Ok(self.overlays.confirm(question.text(warning)).await)
    }

    /// Goes to the task, unless its author is writing another or has closed the dialog.
    fn go_on(self, identifier: String) {
        let has_closed = self.obstacle.try_get_untracked().is_none();
        if has_closed {
            self.overlays.say(format!("Created {identifier}"));
        } else if self.new_task.creates_more.get_untracked() {
            self.on_created.run(identifier);
        } else {
            self.new_task.close();
            self.navigator.go(&format!("/issues/{identifier}"));
        }
    }
}

/// What was typed while the request was under way is the next draft.
fn clear_if_unchanged(text: RwSignal<String>, sent: &str) {
    if text.try_get_untracked().is_some_and(|text| text == sent) {
        text.set(String::new());
    }
}
