//! People, their roles, and invitations.

use foldback_api::{
    create_invitation, list_invitations, list_members, list_orphans, remove_member,
    revoke_invitation, update_member,
};
use foldback_model::companies::{
    CreateInvitation, Invitation, ListInvitations, ListMembers, Membership, RemoveMember,
    RevokeInvitation, Role, UpdateMember,
};
use foldback_model::oversight::{ListOrphans, Orphan};
use foldback_model::overview::Workspace;
use foldback_model::{ApiError, ApiResult, Choice, Limit, UserId};
use leptos::prelude::*;

use super::orphans;
use crate::components::{
    Avatar, Button, Fields, Form, Heading, Input, Picker, Secret, Section, Select, ago, keyed_rows,
};
use crate::directory::{Directory, Options};
use crate::page::{Address, page};
use crate::screen::{Question, Then, screen};

type Data = (Vec<Membership>, Vec<Invitation>, Vec<Orphan>);

#[component]
pub fn MembersPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Data)> {
    let workspace = address.workspace().await?;
    let company_id = workspace.company.id;
    let members = list_members(ListMembers { company_id }).await?.members;
    let pending = ListInvitations {
        limit: Some(Limit::clamped(i32::MAX)),
        ..ListInvitations::of(company_id)
    };
    let orphaned = ListOrphans {
        company_id,
        limit: None,
        offset: None,
        cursor: None,
    };
    let (invitations, orphans) = if workspace.is_admin() {
        futures::try_join!(list_invitations(pending), list_orphans(orphaned))?
    } else {
        Default::default()
    };
    Ok((workspace, (members, invitations, orphans)))
}

fn roles_up_to(highest: Role) -> Options {
    Role::ALL
        .iter()
        .filter(|role| **role <= highest)
        .map(|role| (role.to_string(), role.label().into()))
        .collect()
}

fn view(workspace: &Workspace, (members, invitations, orphans): Data, _: Address) -> AnyView {
    let orphans = orphans::view(workspace, &members, orphans);
    view! {
        <div class="grid max-w-3xl grid-cols-1 gap-5">
            <Heading title="Members" />
            <ul class="rows">
                {keyed_rows(
                    members,
                    |member| member.user.id.clone(),
                    |member| member_row(workspace, member),
                )}
            </ul>
            <p class="hint -mt-2">
                "Viewers only read. Admins and owners also manage people. No role reads other people's private work."
            </p>
            {orphans}
            {workspace.is_admin().then(|| invitation_section(workspace, invitations))}
        </div>
    }
    .into_any()
}

fn member_row(
    workspace: &Workspace,
    Membership {
        company_id,
        user,
        membership_role: role,
        ..
    }: Membership,
) -> AnyView {
    let screen = screen();
    let is_me = user.id == workspace.user.id;
    let outranked = workspace.is_admin() && role <= workspace.role;
    let member_id = user
        .id
        .parse::<UserId>()
        .map_err(|problem| ApiError::invalid("memberId", problem));
    let target = member_id.clone();
    let person = user.name.clone();
    let present = role;
    let pick = move |role: String| {
        let member_id = target.clone();
        let person = person.clone();
        screen.act(async move {
            let membership_role = role.parse().map_err(|problem| ApiError::invalid("Role", problem))?;
            let text = "Admins and owners manage people and settings, and can break the glass on private work.".into();
            let question = Question { title: format!("Give {person} the role {role}?"), text, verb: "Change role" };
            if present.max(membership_role) >= Role::Admin && !screen.confirm(question).await {
                return Ok(Then::Refresh);
            }
            update_member(UpdateMember { company_id, member_id: member_id?, membership_role })
                .await
                .map(|_| Then::Refresh)
        });
    };
    let action = move || {
        let member_id = member_id.clone();
        async move {
            remove_member(RemoveMember {
                company_id,
                member_id: member_id?,
            })
            .await?;
            Ok(if is_me {
                Then::Go("/".into())
            } else {
                Then::Refresh
            })
        }
    };
    let (verb, label) = if is_me {
        ("Leave", format!("Leave {}", workspace.company.name))
    } else {
        ("Remove", format!("Remove {}", user.name))
    };
    let text = "Access ends at once, also for the agents that act for this person. What was shared with them is revoked, \
                and an admin can give their private work a new owner on this page.";
    let question = Question {
        title: format!("{label}?"),
        text: text.into(),
        verb,
    };
    let options = roles_up_to(workspace.role.max(role));
    let role_label = format!("Role of {}", user.name);
    let name = user.name.clone();
    view! {
        <li class="row flex-wrap">
            <Avatar name />
            <span class="truncate font-medium">{user.name}</span>
            <span class="hint flex-1 truncate">{user.email}</span>
            <span class="w-28">
                <Picker label=role_label options value=role.to_string() pick disabled=!outranked />
            </span>
            <span class="w-16 text-right">
                {(outranked || is_me)
                    .then(|| {
                        view! {
                            <Button class="quiet" label question action>
                                {verb}
                            </Button>
                        }
                    })}
            </span>
        </li>
    }
    .into_any()
}

fn invitation_section(workspace: &Workspace, invitations: Vec<Invitation>) -> AnyView {
    let company_id = workspace.company.id;
    let roles = roles_up_to(workspace.role);
    let link = screen().secret;
    let submit = move |fields: Fields| async move {
        let role = fields.option("Role")?;
        let email = fields.option("Email")?;
        let invitation = create_invitation(CreateInvitation {
            company_id,
            role,
            email,
            idempotency_key: None,
        })
        .await?;
        link.set(Some(
            location().origin().unwrap_or_default() + &invitation.invite_path,
        ));
        Ok(Then::Refresh)
    };
    let row = |Invitation {
                   id: invite_id,
                   email,
                   role,
                   expires_at,
                   ..
               }| {
        let action = move || async move {
            link.set(None);
            revoke_invitation(RevokeInvitation {
                company_id,
                invite_id,
            })
            .await
            .map(|_| Then::Refresh)
        };
        view! {
            <li class="row">
                <span class="truncate font-medium">
                    {email.unwrap_or("Anyone with the link".into())}
                </span>
                <span class="hint grow">{role.label()} " · expires " {ago(expires_at)}</span>
                <Button class="quiet" action>
                    "Withdraw"
                </Button>
            </li>
        }
    };
    let rows = (!invitations.is_empty())
        .then(|| view! { <ul class="rows">{keyed_rows(invitations, |invitation| invitation.id, row)}</ul> });
    view! {
        <Section
            title="Invitations"
            hint="A link admits one person within seven days. You send it yourself."
        >
            <Form verb="Create link" inline=true submit>
                <Input label="Email" placeholder="Optional: only this address" optional=true />
                <Select label="Role" options=roles value=Role::Member.to_string() />
            </Form>
            <Secret label="Invitation link" />
            {rows}
        </Section>
    }
    .into_any()
}
