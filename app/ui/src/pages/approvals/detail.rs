//! One approval: what is asked, its tasks and its thread, beside the decision.

use foldback_api::{
    add_approval_comment, get_approval, list_approval_comments, list_approval_issues,
    list_approval_revisions,
};
use foldback_model::approvals::{
    AddApprovalComment, Approval, ApprovalComment, ApprovalPath, ApprovalRevision, LinkedIssue,
    ListApprovalComments, ListApprovalIssues, ListApprovalRevisions,
};
use foldback_model::issues::Visibility;
use foldback_model::overview::Workspace;
use foldback_model::{ApiResult, ApprovalId, Choice, Limit, Subject};
use leptos::prelude::*;

use super::{decision, revisions};
use crate::components::{
    CommentCard, Disclosure, Fields, Heading, Input, Section, ago, approval_badge, approval_title,
    comment_box, comment_list, field_rows, keyed_rows, link_form, link_row, page_offset, pager,
    paging_limit, private_badge, status_mark,
};
use crate::directory::Directory;
use crate::page::{Address, page, workspace_of};

type Data = (
    Approval,
    Vec<LinkedIssue>,
    Vec<ApprovalComment>,
    Vec<ApprovalRevision>,
);

#[component]
pub fn ApprovalPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Data)> {
    let approval = get_approval(ApprovalPath {
        id: address.segment("id", "Approval")?,
    })
    .await?;
    let id = approval.id;
    let issues = ListApprovalIssues {
        limit: Some(Limit::clamped(i32::MAX)),
        ..ListApprovalIssues::of(id)
    };
    let comments = ListApprovalComments {
        id,
        html: true,
        limit: paging_limit(),
        offset: page_offset(&address)?,
        cursor: None,
    };
    let earlier = ListApprovalRevisions {
        limit: Some(Limit::clamped(i32::MAX)),
        ..ListApprovalRevisions::of(id)
    };
    let (workspace, issues, comments, earlier) = futures::try_join!(
        workspace_of(approval.company_id),
        list_approval_issues(issues),
        list_approval_comments(comments),
        list_approval_revisions(earlier)
    )?;
    Ok((workspace, (approval, issues, comments, earlier)))
}

fn view(
    workspace: &Workspace,
    (approval, issues, comments, earlier): Data,
    address: Address,
) -> AnyView {
    let requester = approval
        .requester()
        .map(|requester| format!(" by {}", workspace.name_of(&requester)));
    let acts_for = approval
        .responsible_user_id
        .clone()
        .filter(|_| approval.requested_by_agent_id.is_some());
    let acts_for = acts_for.map(|id| format!(" for {}", workspace.name_of(&Subject::User(id))));
    let title = approval_title(&approval);
    let badge = approval_badge(approval.status);
    let lock = private_badge(approval.visibility);
    view! {
        <div class="split">
            <div class="grid grid-cols-1 gap-7">
                <div class="grid grid-cols-1 gap-1">
                    <Heading title>{badge} {lock}</Heading>
                    <p class="text-soft">
                        {approval.r#type.label()} " · asked " {ago(approval.created_at)}
                        {requester} {acts_for}
                    </p>
                </div>
                {request(workspace, &approval)}
                {revisions::view(workspace, earlier)}
                {tasks(workspace, approval.id, issues)}
                {thread(workspace, approval.id, comments, &address)}
            </div>
            <aside class="grid grid-cols-1 gap-5">{decision::view(workspace, &approval)}</aside>
        </div>
    }
    .into_any()
}

fn request(workspace: &Workspace, approval: &Approval) -> AnyView {
    let mut payload = approval.payload.clone();
    let agent = approval.hired_agent_id().map(|id| {
        payload["agentId"].take();
        view! {
            <a class="link justify-self-start" href=format!("/agents/{id}")>
                "Open the agent's page"
            </a>
        }
    });
    let fields = field_rows(workspace, &payload);
    let revise = decision::resubmit_form(workspace, approval);
    view! {
        <Section title="What is asked">
            <div class="card p-4">{fields}</div>
            {agent}
            {revise}
        </Section>
    }
    .into_any()
}

fn tasks(workspace: &Workspace, id: ApprovalId, linked: Vec<LinkedIssue>) -> AnyView {
    let row = |LinkedIssue {
                   issue,
                   relationship,
                   ..
               }| {
        let href = format!("/issues/{}", issue.identifier);
        let text = format!("{} {}", issue.identifier, issue.title);
        let far_end = view! {
            {status_mark(issue.status)}
            <a class="link truncate" href=href>
                {text}
            </a>
            {private_badge(issue.visibility)}
        };
        link_row(workspace, (issue.id, id), relationship, far_end.into_any())
    };
    let rows = if linked.is_empty() {
        view! { <p class="text-soft">"No linked tasks."</p> }.into_any()
    } else {
        view! { <ul class="rows">{keyed_rows(linked, |link| link.issue.id, row)}</ul> }.into_any()
    };
    let form = workspace.may_write().then(|| {
        let field =
            view! { <Input label="Task" placeholder="Words of its title, or its identifier" task=true /> }.into_any();
        let form = link_form(field, move |fields: &Fields| Ok((fields.get("Task")?, id)));
        view! { <Disclosure label="Link a task">{form}</Disclosure> }
    });
    view! { <Section title="Linked tasks">{rows} {form}</Section> }.into_any()
}

fn thread(
    workspace: &Workspace,
    id: ApprovalId,
    mut comments: Vec<ApprovalComment>,
    address: &Address,
) -> AnyView {
    let pager = pager(
        &mut comments,
        address,
        ["Earlier comments", "Later comments"],
    );
    let card = |comment: ApprovalComment| CommentCard {
        id: comment.id.uuid(),
        author: Subject::either(comment.author_user_id.as_deref(), comment.author_agent_id),
        on_behalf_of_user_id: comment.on_behalf_of_user_id,
        created_at: comment.created_at,
        html: comment.body_html.unwrap_or_default(),
        action: None,
    };
    let add = move |body| async move {
        add_approval_comment(AddApprovalComment {
            id,
            body,
            idempotency_key: None,
        })
        .await
        .map(drop)
    };
    let comments = comment_list(workspace, comments.into_iter().map(card).collect());
    let form = comment_box(
        workspace,
        (
            Visibility::Open,
            "Whoever reads this approval will see it".into(),
        ),
        false,
        add,
    );
    view! { <Section title="Thread">{comments} {pager} {form}</Section> }.into_any()
}
