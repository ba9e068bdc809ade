//! Private work whose owners have all left.

use foldback_api::appoint_owner;
use foldback_model::companies::{Membership, Role};
use foldback_model::oversight::{AppointOwner, Orphan};
use foldback_model::overview::Workspace;
use leptos::prelude::*;

use crate::components::{Checkboxes, Fields, Form, Section, Select};
use crate::directory::or_none;
use crate::screen::{Question, Then, screen};

pub fn view(
    workspace: &Workspace,
    members: &[Membership],
    orphans: Vec<Orphan>,
) -> Option<AnyView> {
    let screen = screen();
    let company_id = workspace.company.id;
    let submit = move |fields: Fields| async move {
        let appointment = AppointOwner {
            company_id,
            ids: fields.chosen("Work")?,
            user_id: fields.get("New owner")?,
        };
        let text = "They will read and manage it, and read all under it. It gets a notice with your name, which cannot be removed.";
        if !screen
            .confirm(Question {
                title: "Appoint this owner?".into(),
                text: text.into(),
                verb: "Appoint",
            })
            .await
        {
            return Ok(Then::Stay);
        }
        appoint_owner(appointment).await.map(|_| Then::Refresh)
    };
    let name = |orphan: &Orphan| {
        orphan
            .identifier
            .clone()
            .unwrap_or_else(|| format!("Project {:.8}", orphan.id.to_string()))
    };
    let work = Vec::from_iter(
        orphans
            .iter()
            .map(|orphan| (orphan.id.to_string(), name(orphan))),
    );
    let board = members
        .iter()
        .filter(|member| member.membership_role >= Role::Member);
    let heirs = or_none(
        "Choose…",
        board
            .map(|member| (member.user.id.clone(), member.user.name.clone()))
            .collect(),
    );
    (!work.is_empty()).then(|| {
        view! {
            <Section
                title="Private work without an owner"
                hint="Its owners have left. You see only its identifiers."
            >
                <Form verb="Appoint owner" submit>
                    <Checkboxes label="Work" options=work />
                    <div class="w-64 max-w-full">
                        <Select label="New owner" options=heirs />
                    </div>
                </Form>
            </Section>
        }
        .into_any()
    })
}
