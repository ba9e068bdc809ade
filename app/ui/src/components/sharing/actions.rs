//! What a manager does to one reader in the sharing panel: share, move the end, revoke and remove.

use foldback_model::issues::AccessSource;
use foldback_model::oversight::{Audience, Holder};
use foldback_model::{ApiResult, GrantId, Moment, Patch, Subject, Time};
use futures::FutureExt;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::HtmlElement;

use super::controls::Controls;
use super::ends::Length;
use super::questions::{Answer, Evidence};
use super::scope::Edit;
use super::shares::lines;
use super::{AccessQuestions, Ending, Scope, distinct_name};
use crate::overlays::{Item, Picker, Question};
use crate::store::AppStore;

impl Controls {
    pub fn pick_reader(self, anchor: Option<HtmlElement>) {
        let present = self.audience().map(already_shared_with).unwrap_or_default();
        let picker = Picker::people("Add a person or agent", self.questions.store, None)
            .filter_map(move |subject| (!present.contains(&subject)).then_some(subject));
        let choice = picker.pick(self.questions.overlays, anchor);
        spawn_local(async move {
            if let Some(subject) = choice.await {
                self.run(self.share(subject));
            }
        });
    }

    /// It offers more than the listed readers, because someone may hold a reason only further down.
    pub fn pick_to_remove(self, anchor: Option<HtmlElement>) {
        let store = self.questions.store;
        let mut fixed = vec![store.me()];
        if let (Scope::Project(_), Some(audience)) = (self.scope, self.audience()) {
            fixed.extend(audience.owner_user_id.map(Subject::User));
        }
        let picker = Picker::people("Person or agent to remove", store, None)
            .filter_map(move |subject| (!fixed.contains(&subject)).then_some(subject));
        let choice = picker.pick(self.questions.overlays, anchor);
        spawn_local(async move {
            if let Some(subject) = choice.await {
                self.run(self.questions.remove_if_confirmed(self.scope, subject));
            }
        });
    }

    pub fn pick_end(self, subject: Subject, share_id: GrantId, anchor: Option<HtmlElement>) {
        let option = |length: Length| match length {
            Length::ENDLESS => Item::new(length, length.label),
            _ => Item::new(length, format!("In {}", length.label)),
        };
        let picker = Picker::new("End of the share", Length::ALL.map(option).into());
        let choice = picker.pick(self.questions.overlays, anchor);
        self.questions.overlays.spawn(async move {
            let Some(length) = choice.await else {
                return Ok(());
            };
            let end = length.end();
            let saving = self
                .scope
                .apply(self.questions.store, Edit::Share(subject, as_patch(end)));
            self.query
                .optimistic(move |audience| set_end(audience, share_id, end), saving)
                .await
        });
    }

    async fn share(self, subject: Subject) -> ApiResult<()> {
        let is_open = self
            .audience()
            .is_some_and(|audience| !audience.visibility.is_private());
        let sharing = self
            .questions
            .share_if_confirmed(self.scope, subject, is_open);
        sharing.await
    }

    pub fn revoke(self, holder: Holder, id: GrantId) {
        let Self {
            scope, questions, ..
        } = self;
        let Some(audience) = self.audience() else {
            return;
        };
        let (question, outcome) = match scope {
            Scope::Task(_) => revocation(questions.store, &audience, &holder, id),
            Scope::Project(_) => departure(&distinct_name(questions.store, &holder.subject)),
        };
        self.run(async move {
            let preview = scope.preview(Edit::Revoke(id)).boxed_local();
            let ending = questions
                .confirm_ending(question, preview, Some((scope, holder.subject)))
                .await?;
            if ending == Ending::Confirmed {
                scope.apply(questions.store, Edit::Revoke(id)).await?;
                questions.overlays.say(outcome);
            }
            Ok(())
        });
    }
}

impl AccessQuestions {
    pub(super) async fn share_if_confirmed(
        self,
        scope: Scope,
        subject: Subject,
        is_open: bool,
    ) -> ApiResult<()> {
        let name = distinct_name(self.store, &subject);
        let length = ArcRwSignal::new(Length::ENDLESS);
        let offered_length = scope.task_id().map(|_| length.clone());
        let agent_id = subject.agent_id();
        let edit = Edit::Share(subject.clone(), Patch::Keep);
        let gather = async move {
            let mut evidence = Evidence::from(scope.preview(edit).await?);
            evidence.length = offered_length;
            if let Some(agent_id) = agent_id {
                evidence.warning = Some(self.share_warning(agent_id, scope.task_id()).await?);
            }
            Ok(evidence)
        };

        let mut question = share_question(scope, &subject, &name);
        if is_open {
            question = question.text("While the project is open, this changes nothing.");
        }
        if self.ask(question, gather.boxed_local()).await? == Answer::No {
            return Ok(());
        }
        let end = as_patch(length.get_untracked().end());
        scope.apply(self.store, Edit::Share(subject, end)).await?;
        self.overlays.say(format!("Shared with {name}"));
        Ok(())
    }
}

fn as_patch(end: Option<Time>) -> Patch<Moment> {
    end.map_or(Patch::Clear, |end| Patch::Set(Moment(end)))
}

fn set_end(audience: &mut Audience, share_id: GrantId, end: Option<Time>) {
    let holders = audience
        .holders
        .iter_mut()
        .flat_map(|holders| &mut holders.listed);
    for reason in holders.flat_map(|holder| &mut holder.reasons) {
        if reason.id == share_id {
            reason.expires_at = end;
        }
    }
}

/// The owner, and those of the listed readers whom sharing again would give nothing.
fn already_shared_with(audience: Audience) -> Vec<Subject> {
    let mut present = Vec::from_iter(audience.owner_user_id.map(Subject::User));
    for holder in audience
        .holders
        .into_iter()
        .flat_map(|holders| holders.listed)
    {
        let is_shared_here = holder.reasons.iter().any(|reason| {
            let is_share = matches!(
                reason.source,
                AccessSource::Explicit | AccessSource::Project
            );
            is_share && reason.origin_id == audience.work.id
        });
        if is_shared_here {
            present.push(holder.subject);
        }
    }
    present
}

fn share_question(scope: Scope, subject: &Subject, name: &str) -> Question {
    if subject.agent_id().is_some() {
        return Question::new(format!("Share with the agent {name}?"), "Share")
            .text(format!(
                "{name} will read this only while it acts for someone who can read it too."
            ))
            .text("Revoking does not take back what it has read by then.");
    }
    let extent = match scope {
        Scope::Task(_) => "this task and its subtasks, and nothing above it",
        Scope::Project(_) => "this project and its tasks, until you remove them",
    };
    Question::new(format!("Share with {name}?"), "Share")
        .text(format!("{name} will be able to read {extent}."))
}

/// The question before a share ends, and what to say afterwards.
fn revocation(
    store: AppStore,
    audience: &Audience,
    holder: &Holder,
    id: GrantId,
) -> (Question, String) {
    let name = distinct_name(store, &holder.subject);
    let mut others = String::new();
    for line in lines(store, audience, holder) {
        if line.id == id || line.reason.suspension.is_some() {
            continue;
        }
        others += &format!("\n• {}", line.reason.names());
        let origins = Vec::from_iter(line.reason.from.into_iter().map(|origin| origin.name));
        if !origins.is_empty() {
            others += &format!(", from {}", origins.join(", "));
        }
    }

    let mut outcome = "Share revoked".to_owned();
    let text = if !audience.visibility.is_private() {
        format!("{name} can read this task for as long as it is open.")
    } else if !others.is_empty() {
        outcome = format!("{name} still reads this task");
        format!("{name} will still read this task, because of:{others}")
    } else if audience.ties.is_some_and(|ties| ties.others_inherit) {
        format!("{name} may still inherit access from work above that you cannot read.")
    } else {
        outcome = format!("{name} no longer reads this task");
        format!(
            "{name} loses this task at once, and its subtasks unless they have a reason of their own there."
        )
    };
    let question = Question::new(format!("Revoke this share from {name}?"), "Revoke");
    (question.text(text), outcome)
}

/// The same for a project's member.
fn departure(name: &str) -> (Question, String) {
    let question = Question::new(format!("Remove {name} from this project?"), "Remove");
    let text = format!(
        "{name} keeps only the tasks that they own, were assigned, or that are shared with them."
    );
    (
        question.text(text),
        format!("Removed {name} from the project"),
    )
}
