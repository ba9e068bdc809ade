//! A task's sharing panel.

use foldback_api::{preview_access, revoke_access_grant, share_issue, update_issue};
use foldback_model::agents::SteeringChange;
use foldback_model::issues::{
    AccessGrant, AccessSource, Issue, RevokeGrant, ShareIssue, Sharing, UpdateIssue, Visibility,
};
use foldback_model::oversight::{NewGrant, PreviewAccess};
use foldback_model::overview::Workspace;
use foldback_model::{ApiResult, Choice, IssueId, Patch, Subject};
use leptos::prelude::*;

use crate::components::{
    Button, Ending, Reader, Reason, Scope, add_reader, ago, audience_panel, confirm_ending,
    confirm_with_extra, keyed_rows, last_changer, reader_list, removal_form, restore_hidden,
    update_if_confirmed,
};
use crate::directory::Directory;
use crate::screen::{Question, Screen, Then, screen};

pub fn view(workspace: &Workspace, issue: &Issue, sharing: Option<Sharing>) -> AnyView {
    let everyone = format!("Everyone in {} can read this task.", workspace.company.name);
    let href = format!("/issues/{}/access", issue.identifier);
    let more = sharing.is_some().then(|| {
        view! {
            <p>
                <a class="link text-xs" href=href>
                    "Explain access, and see its history"
                </a>
            </p>
        }
    });
    let (summary, content) = match (issue.visibility, sharing) {
        (Visibility::Open, None) => (everyone, ().into_any()),
        (Visibility::Open, Some(sharing)) => (everyone, open_content(workspace, issue, &sharing)),
        (Visibility::Private, None) => (
            "Only chosen people can read this task. Its owner decides who.".into(),
            ().into_any(),
        ),
        (Visibility::Private, Some(sharing)) => {
            let summary = if sharing.others_inherit {
                "These can read this task and its subtasks. More people inherit access from work above it that you cannot read."
            } else {
                "Only these can read this task. They read its subtasks too."
            };
            (summary.into(), private_content(workspace, issue, &sharing))
        }
    };
    audience_panel(issue.visibility, summary, (content, more).into_any())
}

fn private_content(workspace: &Workspace, issue: &Issue, sharing: &Sharing) -> AnyView {
    let id = issue.id;
    let shared_here = sharing
        .grants
        .iter()
        .filter(|grant| !grant.inherited && grant.source == AccessSource::Explicit);
    let present: Vec<_> = shared_here
        .filter_map(subject_of)
        .chain(issue.responsible_user_id.clone().map(Subject::User))
        .collect();
    let preview = move |grant| {
        preview_access(PreviewAccess {
            grant: Some(grant),
            ..PreviewAccess::of(id)
        })
    };
    let share = move |NewGrant {
                          subject_type,
                          subject_id,
                          expires_at,
                      }| async move {
        share_issue(ShareIssue {
            id: id.into(),
            subject_type,
            subject_id,
            expires_at,
        })
        .await
        .map(drop)
    };
    let seal = sharing.sealed.then(|| {
        lift_seal(
            id,
            "Sealed: this task was private before the work above it was, so that work's readers do not read it.",
        )
    });
    let handoff = sharing.handed_off.then(|| {
        let text =
            "Whoever reads this task only through the one that it came from will lose it.".into();
        let question = Question {
            title: "Cut the handoff?".into(),
            text,
            verb: "Cut handoff",
        };
        let note = "An agent created this task while it worked on another.";
        transition(
            note,
            question,
            UpdateIssue {
                handoff_from_id: Patch::Clear,
                ..UpdateIssue::of(id)
            },
        )
    });
    view! {
        {reader_list(workspace, readers(workspace, issue, sharing, &sharing.grants))}
        {keyed_rows(
            &sharing.suspensions,
            |change| change.agent_id,
            |change| suspension(workspace, change),
        )}
        {add_reader(workspace, &present, Scope::Task(id), preview, share)}
        {removal_form(workspace, Scope::Task(id), |_| true)}
        {seal}
        {handoff}
        {publish(workspace, issue, sharing)}
    }
    .into_any()
}

pub fn lift_seal(id: IssueId, note: &str) -> AnyView {
    let text = "Everyone who reads the work above the task will read it and its subtasks.".into();
    let question = Question {
        title: "Lift the seal?".into(),
        text,
        verb: "Lift seal",
    };
    transition(
        note,
        question,
        UpdateIssue {
            inherit_access: Some(true),
            ..UpdateIssue::of(id)
        },
    )
}

fn suspension(workspace: &Workspace, change: &SteeringChange) -> AnyView {
    let agent = workspace.name_of(&Subject::Agent(change.agent_id));
    let changer = last_changer(workspace, change);
    let text = format!(
        "Access for {agent} is suspended, because it was changed after it was trusted. It was last configured by {changer}. "
    );
    let href = format!("/agents/{}", change.agent_id);
    view! {
        <p role="note" class="bg-bad-wash text-xs text-bad wrap-anywhere">
            {text}
            <a class="underline" href=href>
                "Review the change"
            </a>
        </p>
    }
    .into_any()
}

fn publish(workspace: &Workspace, issue: &Issue, sharing: &Sharing) -> AnyView {
    let blocker = sharing.constraints.public_blocked_by;
    let note = blocker
        .map(|blocker| {
            format!(
                "It cannot be open while its {} is private.",
                blocker.label()
            )
        })
        .unwrap_or_default();
    let leaves = if sharing.constraints.leaves_personal_project {
        " It leaves its personal project."
    } else {
        ""
    };
    let text = format!(
        "Everyone in {} will read it and its thread. Its subtasks stay private, unless you open them too.{leaves}",
        workspace.company.name
    );
    let question = Question {
        title: format!("Publish {}?", issue.identifier),
        text,
        verb: "Publish",
    };
    let screen = screen();
    let id = issue.id;
    let action = move || publish_if_confirmed(screen, question.clone(), id);
    view! {
        <div class="flex items-center gap-3">
            <Button action disabled=blocker.is_some()>
                "Publish"
            </Button>
            <p class="hint">{note}</p>
        </div>
    }
    .into_any()
}

async fn publish_if_confirmed(screen: Screen, question: Question, id: IssueId) -> ApiResult<Then> {
    let update = |restores: bool| UpdateIssue {
        visibility: Some(Visibility::Open),
        restore_hidden: restores.then_some(true),
        ..UpdateIssue::of(id)
    };
    let preview = |restores| preview_access((&update(restores)).into());
    let (alone, with_hidden) = futures::try_join!(preview(false), preview(true))?;
    if let Some(restores) =
        confirm_with_extra(screen, question, alone, restore_hidden(with_hidden)).await
    {
        update_issue(update(restores)).await?;
    }
    Ok(Then::Refresh)
}

fn open_content(workspace: &Workspace, issue: &Issue, sharing: &Sharing) -> AnyView {
    let me = Some(workspace.me());
    let owners = [&issue.responsible_user_id, &issue.created_by_user_id]
        .map(|id| id.clone().map(Subject::User));
    let stays = owners.contains(&me)
        || issue.assignee() == me
        || sharing
            .dormant_grants
            .iter()
            .any(|grant| subject_of(grant) == me);
    let warning = if stays {
        ""
    } else {
        "\n\nYou are none of these, so you will lose access yourself."
    };
    let text = format!(
        "Only its owners, its assignee and those it is shared with will read it. Its subtasks turn private too.{warning}"
    );
    let question = Question {
        title: format!("Make {} private?", issue.identifier),
        text,
        verb: "Make private",
    };
    let dormant = (!sharing.dormant_grants.is_empty()).then(|| {
        view! {
            <div class="grid gap-2.5">
                <p class="hint">"These grants count again if it turns private:"</p>
                {reader_list(
                    workspace,
                    readers(workspace, issue, sharing, &sharing.dormant_grants),
                )}
            </div>
        }
    });
    let update = UpdateIssue {
        visibility: Some(Visibility::Private),
        ..UpdateIssue::of(issue.id)
    };
    (dormant, transition("", question, update)).into_any()
}

/// A button, named as its question's verb, that updates the task.
fn transition(note: &str, question: Question, update: UpdateIssue) -> AnyView {
    let screen = screen();
    let verb = question.verb;
    let action = move || update_if_confirmed(screen, question.clone(), update.clone());
    view! {
        <div class="flex items-center gap-3">
            <Button action>{verb}</Button>
            <p class="hint">{note.to_owned()}</p>
        </div>
    }
    .into_any()
}

fn subject_of(grant: &AccessGrant) -> Option<Subject> {
    Subject::parse(grant.subject_type, &grant.subject_id.parse().ok()?).ok()
}

fn readers(
    workspace: &Workspace,
    issue: &Issue,
    sharing: &Sharing,
    grants: &[AccessGrant],
) -> Vec<Reader> {
    let mut subjects = Vec::new();
    for subject in grants.iter().filter_map(subject_of) {
        if !subjects.contains(&subject) {
            subjects.push(subject);
        }
    }
    let reader = |subject: Subject| {
        let held: Vec<_> = grants
            .iter()
            .filter(|grant| grant.subject_id == subject.id())
            .collect();
        // One line for the same reason inherited from several places.
        let alike = |a: &&AccessGrant, b: &&AccessGrant| {
            a.inherited
                && (a.source, a.expires_at, a.suspended) == (b.source, b.expires_at, b.suspended)
        };
        Reader {
            reasons: held
                .chunk_by(alike)
                .map(|line| reason(workspace, issue, sharing, &subject, line))
                .collect(),
            subject,
        }
    };
    subjects.into_iter().map(reader).collect()
}

fn reason(
    workspace: &Workspace,
    issue: &Issue,
    sharing: &Sharing,
    subject: &Subject,
    line: &[&AccessGrant],
) -> Reason {
    let origin = |(place, grant): (usize, &&AccessGrant)| {
        let href = grant.project_id.map_or_else(
            || format!("/issues/{}", grant.scope_name),
            |id| format!("/projects/{id}"),
        );
        view! {
            {if place == 0 { " · from " } else { ", " }}
            <a class="link" href=href>
                {grant.scope_name.clone()}
            </a>
        }
    };
    let grant = line[0];
    let inherited = line.iter().filter(|grant| grant.inherited);
    let origins = inherited.enumerate().map(origin).collect_view();
    let suspended = grant.suspended.then(|| {
        let sponsor = grant.sponsor_user_id.clone().filter(|id| !id.is_empty());
        let text = match sponsor.map(Subject::User) {
            Some(sponsor) if sponsor == workspace.me() => "suspended until you confirm".into(),
            Some(sponsor) => format!(
                "suspended until {} or another manager confirms",
                workspace.name_of(&sponsor)
            ),
            None => "suspended until a manager confirms".into(),
        };
        view! {
            " · "
            <span class="text-bad">{text}</span>
        }
    });
    Reason {
        id: grant.id,
        text: (
            grant.source.label(),
            origins,
            grant.expires_at.map(|end| (" · ends ", ago(end))),
            suspended,
        )
            .into_any(),
        end: (grant.source.is_grant() && !grant.inherited)
            .then(|| revoke_button(issue.id, sharing, grant, subject.clone())),
    }
}

fn revoke_button(
    issue_id: IssueId,
    sharing: &Sharing,
    grant: &AccessGrant,
    subject: Subject,
) -> AnyView {
    let screen = screen();
    let grant_id = grant.id;
    let name = &grant.subject_display_name;
    let describe = |other: &AccessGrant| {
        let origin = if other.inherited {
            format!(", from {}", other.scope_name)
        } else {
            String::new()
        };
        format!("• {}{origin}", other.source.label())
    };
    let others = sharing.grants.iter().filter(|other| {
        other.subject_id == grant.subject_id && other.id != grant_id && !other.suspended
    });
    let others: Vec<_> = others.map(describe).collect();
    let (text, outcome) = if !sharing.visibility.is_private() {
        (
            format!("{name} reads this task for as long as it is open."),
            "Grant revoked".into(),
        )
    } else if !others.is_empty() {
        (
            format!(
                "{name} will still read this task, because of:\n{}",
                others.join("\n")
            ),
            format!("{name} still reads this task"),
        )
    } else if sharing.others_inherit {
        (
            format!("{name} may still inherit access from work above that you cannot read."),
            "Grant revoked".into(),
        )
    } else {
        let text = format!(
            "{name} loses this task at once, and its subtasks unless they have a reason of their own there."
        );
        (text, format!("{name} no longer reads this task"))
    };
    let question = Question {
        title: format!("Revoke this grant from {name}?"),
        text,
        verb: "Revoke",
    };
    let action = move || {
        let question = question.clone();
        let outcome: String = outcome.clone();
        let subject = subject.clone();
        async move {
            let change = preview_access(PreviewAccess {
                revoke_grant_id: Some(grant_id),
                ..PreviewAccess::of(issue_id)
            });
            match confirm_ending(
                screen,
                question,
                change.await?,
                Scope::Task(issue_id),
                &subject,
            )
            .await?
            {
                Ending::Cancelled => return Ok(Then::Stay),
                Ending::Removed => return Ok(Then::Refresh),
                Ending::OneReason => {}
            }
            revoke_access_grant(RevokeGrant {
                id: issue_id.into(),
                grant_id,
            })
            .await?;
            screen.say(outcome);
            Ok(Then::Refresh)
        }
    };
    let label = format!("Revoke from {name}: {}", grant.source.label());
    view! {
        <Button class="quiet" label action>
            "Revoke"
        </Button>
    }
    .into_any()
}
