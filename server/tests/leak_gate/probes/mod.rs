//! What to send to each operation and page. Whatever is added to the product needs a line here.

mod outsiders;
mod oversight;
mod runs;
mod surfaces;

use foldback_testkit::{Value, json};

pub enum Probe {
    /// Names or lists hidden work. It must write nothing, and answer as it does for missing work.
    Guarded(Value),
    /// The same, and the reader must get these markers from it.
    Shows(Value, &'static [&'static str]),
    /// Has nothing to do with tasks and may write, so only its reply is searched for markers.
    Unrelated(Value),
}

use Probe::{Guarded, Shows, Unrelated};

/// The task by id and by identifier, with these fields.
fn on_task(fields: Value) -> Vec<Probe> {
    ["$task", "$identifier"]
        .map(|id| Guarded(merged(&fields, "id", id)))
        .into()
}

fn on_project(fields: Value) -> Vec<Probe> {
    ["$project", "$slug"]
        .map(|id| Guarded(merged(&fields, "id", id)))
        .into()
}

fn in_company(fields: Value) -> Value {
    merged(&fields, "companyId", "$company")
}

fn merged(fields: &Value, name: &str, value: &str) -> Value {
    let mut fields = fields.clone();
    fields[name] = value.into();
    fields
}

fn and(mut probes: Vec<Probe>, more: impl IntoIterator<Item = Probe>) -> Vec<Probe> {
    probes.extend(more);
    probes
}

pub fn of_operation(name: &str) -> Option<Vec<Probe>> {
    tasks(name)
        .or_else(|| projects(name))
        .or_else(|| approvals(name))
        .or_else(|| documents(name))
        .or_else(|| runs::of_runs(name))
        .or_else(|| outsiders::of_plugin_host(name))
        .or_else(|| outsiders::of_integrations(name))
        .or_else(|| oversight::of_oversight(name))
        .or_else(|| surfaces::on_a_task(name))
        .or_else(|| surfaces::across_tasks(name))
        .or_else(|| unrelated(name).map(|input| vec![Unrelated(input)]))
}

fn task_filters() -> Vec<Probe> {
    let filters = [
        json!({ "parentId": ["$task"] }),
        json!({ "parentId": ["$open"], "sortField": "updated" }),
        json!({ "descendantOf": ["$identifier"] }),
        json!({ "projectId": ["$project"] }),
        json!({ "q": "$identifier" }),
        json!({ "q": "$task" }),
        json!({ "q": "$slug" }),
        json!({ "visibility": ["private"] }),
        json!({ "topLevel": true }),
    ];
    filters.map(|filter| Guarded(in_company(filter))).into()
}

fn tasks(name: &str) -> Option<Vec<Probe>> {
    let member = json!({ "subjectType": "user", "subjectId": "$member" });
    Some(match name {
        "create_issue" => [
            json!({ "title": "x", "parentId": "$task" }),
            json!({ "title": "x", "blockedByIssueIds": ["$open", "$identifier"] }),
            json!({ "title": "x", "parentId": "$identifier", "visibility": "open" }),
            json!({ "title": "x", "projectId": "$project", "assigneeUserId": "$unused" }),
        ]
        .map(|fields| Guarded(in_company(fields)))
        .into(),
        "list_issues" => and(
            task_filters(),
            [
                Shows(
                    in_company(json!({})),
                    &["MARKtitle", "MARKdescription", "MARKchild", "MARKsibling"],
                ),
                Shows(in_company(json!({ "q": "MARKcomment" })), &["MARKtitle"]),
                Shows(in_company(json!({ "q": "MARKdocument" })), &["MARKtitle"]),
                Shows(
                    in_company(json!({ "descendantOf": ["$open"] })),
                    &["MARKsibling"],
                ),
            ],
        ),
        "create_subtask" => on_task(json!({ "title": "x", "blockParentUntilDone": true })),
        "list_own_assignments" => vec![Guarded(json!({}))],
        "get_comment" => vec![
            Shows(
                json!({ "id": "$task", "commentId": "$comment" }),
                &["MARKcomment"],
            ),
            Guarded(json!({ "id": "$open", "commentId": "$comment" })),
        ],
        "list_outline" => and(
            task_filters(),
            [Shows(
                in_company(json!({ "topLevel": true })),
                &["MARKtitle", "MARKchild"],
            )],
        ),
        "get_issue_page" => vec![
            Shows(
                json!({ "id": "$identifier" }),
                &[
                    "MARKtitle",
                    "MARKcomment",
                    "MARKfile",
                    "MARKprompt",
                    "MARKrequest",
                    "MARKwake",
                ],
            ),
            Shows(
                json!({ "id": "$open" }),
                &["MARKtitle", "MARKrequest", "4242"],
            ),
            Shows(json!({ "id": "$child" }), &["MARKproject"]),
        ],
        "count_issues" => task_filters(),
        "get_issue" => and(
            on_task(json!({})),
            [
                Shows(
                    json!({ "id": "$task", "html": true }),
                    &["MARKtitle", "MARKdescription", "MARKabout", "MARKheading"],
                ),
                Shows(json!({ "id": "$child" }), &["MARKtitle", "MARKproject"]),
                Shows(json!({ "id": "$open" }), &["MARKsibling", "MARKtitle"]),
            ],
        ),
        "update_issue" => [
            json!({ "id": "$task", "visibility": "open" }),
            json!({ "id": "$identifier", "assigneeUserId": "$member", "comment": "x" }),
            json!({ "id": "$task", "status": "in_progress" }),
            json!({ "id": "$task", "title": "" }),
            json!({ "id": "$open", "parentId": "$task" }),
            json!({ "id": "$open", "blockedByIssueIds": ["$task"] }),
            json!({ "id": "$open", "projectId": "$project" }),
            json!({ "id": "$child", "parentId": "$identifier" }),
            json!({ "id": "$child", "projectId": "$project" }),
        ]
        .map(Guarded)
        .into(),
        "delete_issue" => on_task(json!({})),
        "add_comment" => and(
            on_task(json!({ "body": "x" })),
            on_task(json!({ "body": "" })),
        ),
        "list_comments" => vec![
            Shows(
                json!({ "id": "$identifier", "html": true }),
                &["MARKcomment"],
            ),
            Guarded(json!({ "id": "$open", "after": "$comment" })),
        ],
        "delete_comment" => and(
            on_task(json!({ "commentId": "$comment" })),
            [Guarded(json!({ "id": "$open", "commentId": "$comment" }))],
        ),
        "list_access_grants" | "get_sharing" => and(
            on_task(json!({})),
            [Shows(json!({ "id": "$child" }), &["MARKproject", "ACM-2"])],
        ),
        "get_privacy_constraints" => and(on_task(json!({})), [Guarded(json!({ "id": "$child" }))]),
        "share_issue" => on_task(member),
        "revoke_access_grant" => and(
            on_task(json!({ "grantId": "$grant" })),
            [Guarded(json!({ "id": "$child", "grantId": "$grant" }))],
        ),
        "list_audit_events" => vec![Guarded(in_company(json!({ "limit": 1000 })))],
        _ => return None,
    })
}

fn projects(name: &str) -> Option<Vec<Probe>> {
    Some(match name {
        "list_projects" => vec![Shows(
            in_company(json!({ "includeArchived": true })),
            &["MARKproject", "MARKabout"],
        )],
        "get_workspace" => vec![Shows(json!({ "company": "ACM" }), &["MARKproject"])],
        "get_project" => and(
            on_project(json!({})),
            [Shows(json!({ "id": "$project" }), &["MARKproject"])],
        ),
        "update_project" => and(
            on_project(json!({ "visibility": "open" })),
            on_project(json!({ "leadAgentId": "$unused" })),
        ),
        "delete_project" | "list_project_members" => on_project(json!({})),
        "add_project_member" => {
            on_project(json!({ "subjectType": "user", "subjectId": "$member" }))
        }
        "remove_project_member" => on_project(json!({ "memberId": "$membership" })),
        _ => return None,
    })
}

fn documents(name: &str) -> Option<Vec<Probe>> {
    let plan = json!({ "id": "$task", "key": "plan" });
    Some(match name {
        "put_document" => and(
            on_task(json!({ "key": "plan", "body": "x" })),
            on_task(json!({ "key": "new", "body": "x" })),
        ),
        "list_documents" => vec![Shows(
            json!({ "id": "$identifier" }),
            &["MARKheading", "MARKdocument"],
        )],
        "get_document" => vec![Shows(plan, &["MARKheading", "MARKdocument"])],
        "delete_document" => on_task(json!({ "key": "plan" })),
        "list_document_revisions" => vec![Shows(plan, &["MARKdocument", "MARKsummary"])],
        "restore_document_revision" => on_task(json!({ "key": "plan", "revisionId": "$version" })),
        _ => return None,
    })
}

fn approvals(name: &str) -> Option<Vec<Probe>> {
    let on_approval = |fields: Value| -> Vec<Probe> {
        ["$approval", "$hire"]
            .map(|id| Guarded(merged(&fields, "id", id)))
            .into()
    };
    let both_ends = [
        ("$task", "$unrestricted"),
        ("$open", "$approval"),
        ("$child", "$hire"),
    ];
    Some(match name {
        "create_approval" => vec![
            Guarded(in_company(
                json!({ "type": "request_board_approval", "payload": {}, "issueIds": ["$open", "$task"] }),
            )),
            Guarded(in_company(
                json!({ "type": "hire_agent", "payload": {}, "issueId": "$identifier" }),
            )),
        ],
        "hire_agent" | "create_agent" => {
            vec![Guarded(in_company(
                json!({ "name": "x", "sourceIssueIds": ["$open", "$task"] }),
            ))]
        }
        "list_approvals" => vec![Shows(in_company(json!({})), &["MARKrequest", "MARKnote"])],
        "get_approval" => and(
            on_approval(json!({})),
            [Shows(json!({ "id": "$approval" }), &["MARKrequest"])],
        ),
        "approve" | "reject" | "request_revision" | "withdraw_approval" => {
            on_approval(json!({ "decisionNote": "x" }))
        }
        "resubmit_approval" => on_approval(json!({ "payload": { "name": "x" } })),
        "add_approval_comment" => on_approval(json!({ "body": "x" })),
        "list_approval_comments" => vec![Shows(
            json!({ "id": "$approval", "html": true }),
            &["MARKremark"],
        )],
        "list_approval_issues" => and(
            on_approval(json!({})),
            [Shows(json!({ "id": "$unrestricted" }), &["MARKtitle"])],
        ),
        "list_issue_approvals" => and(
            on_task(json!({})),
            [Shows(json!({ "id": "$open" }), &["MARKrequest"])],
        ),
        "link_approval" | "unlink_approval" => both_ends
            .map(|(id, approval)| Guarded(json!({ "id": id, "approvalId": approval })))
            .into(),
        "get_agent" => vec![Shows(json!({ "id": "pending" }), &["$hire"])],
        "render_markdown" => vec![Guarded(in_company(
            json!({ "text": "$identifier /approvals/$approval" }),
        ))],
        _ => return None,
    })
}

fn unrelated(name: &str) -> Option<Value> {
    let account =
        json!({ "token": "x", "name": "x", "email": "x@example.com", "password": "long enough" });
    Some(match name {
        "get_health" | "get_readiness" | "sign_out" | "get_session" | "get_me"
        | "create_board_key" | "list_board_keys" | "list_companies" | "get_own_agent" => json!({}),
        "set_up" => merged(&account, "companyName", "x"),
        "set_password" => json!({ "token": "x", "password": "long enough" }),
        "create_cli_challenge" => json!({ "command": "x" }),
        "get_cli_challenge" | "approve_cli_challenge" | "cancel_cli_challenge" => {
            json!({ "id": "$unused", "token": "x" })
        }
        "revoke_current_key" => json!({}),
        "sign_up" => account,
        "sign_in" => json!({ "email": "reader@example.com", "password": "x" }),
        "change_password" => {
            json!({ "currentPassword": "long enough", "newPassword": "long enough" })
        }
        "revoke_board_key" => json!({ "keyId": "$unused" }),
        "create_company" => json!({ "name": "x" }),
        "get_company" | "update_company" | "list_members" | "create_invitation"
        | "list_invitations" | "list_agents" | "get_org" => in_company(json!({})),
        "update_member" => in_company(json!({ "memberId": "$member", "membershipRole": "member" })),
        "remove_member" => in_company(json!({ "memberId": "$unused" })),
        "revoke_invitation" => in_company(json!({ "inviteId": "$unused" })),
        "get_invitation" | "accept_invitation" => json!({ "token": "x" }),
        "create_project" => in_company(json!({ "name": "x" })),
        "create_agent_key"
        | "list_agent_keys"
        | "update_agent"
        | "update_agent_permissions"
        | "pause_agent"
        | "resume_agent"
        | "delete_agent" => json!({ "id": "$agent" }),
        "revoke_agent_key" => json!({ "id": "$agent", "keyId": "$unused" }),
        "get_agent_configuration" | "list_config_revisions" | "diff_config" => {
            json!({ "id": "pending" })
        }
        "terminate_agent" => json!({ "id": "pending" }),
        "get_config_revision" | "preview_rollback" | "roll_back_config" => {
            json!({ "id": "$agent", "revisionId": "$revision" })
        }
        _ => return None,
    })
}

/// The URLs that try a route, each with the markers that the reader must find there.
pub fn of_page(route: &str) -> Option<Vec<(&'static str, &'static [&'static str])>> {
    Some(match route {
        "/" => vec![("/", &["MARKtitle"])],
        "/{*rest}" => vec![("/no/such/page", &[]), ("/favicon.ico", &[])],
        "/sign-in" => vec![("/sign-in", &[])],
        "/setup/{token}" => vec![("/setup/x", &[])],
        "/invite/{token}" => vec![("/invite/x", &[])],
        "/password/{token}" => vec![("/password/x", &[])],
        "/cli-auth/{id}" => vec![("/cli-auth/$unused?token=x", &[])],
        "/companies/new" => vec![("/companies/new", &[])],
        "/issues/{id}" => vec![
            (
                "/issues/$task",
                &[
                    "MARKtitle",
                    "MARKdescription",
                    "MARKcomment",
                    "MARKsibling",
                    "MARKfile",
                    "MARKproduct",
                    "MARKprompt",
                ],
            ),
            ("/issues/$identifier", &["MARKtitle"]),
            ("/issues/$child", &["MARKtitle", "MARKproject"]),
            ("/issues/$open", &["MARKtitle", "MARKrequest"]),
        ],
        "/issues/{id}/access" => {
            vec![
                ("/issues/$task/access", &["MARKtitle"]),
                (
                    "/issues/$child/access?who=agent:$agent",
                    &["MARKproject", "ACM-2"],
                ),
            ]
        }
        "/{company}/access-review" => vec![("/ACM/access-review", &["MARKtitle", "MARKproject"])],
        "/issues/{id}/documents/{key}" => vec![(
            "/issues/$task/documents/plan",
            &["MARKdocument", "MARKsummary"],
        )],
        "/projects/{id}" => {
            vec![
                ("/projects/$project", &["MARKabout", "MARKtitle"]),
                ("/projects/$slug", &["MARKabout"]),
            ]
        }
        "/agents/{id}" => vec![
            ("/agents/$agent", &["MARKwake"]),
            ("/agents/pending", &["$hire"]),
        ],
        "/approvals/{id}" => vec![
            (
                "/approvals/$approval",
                &["MARKrequest", "MARKremark", "MARKtitle"],
            ),
            ("/approvals/$hire", &["MARKnote"]),
            ("/approvals/$unrestricted", &["MARKtitle"]),
        ],
        "/{company}/approvals" => vec![
            ("/ACM/approvals", &["MARKrequest"]),
            ("/ACM/approvals?show=settled", &[]),
        ],
        "/{company}/agents/new" => vec![("/ACM/agents/new?task=$task", &["MARKtitle"])],
        "/{company}/issues" => vec![
            ("/ACM/issues?parent=$task", &["MARKsibling"]),
            ("/ACM/issues?project=$project", &["MARKtitle"]),
            ("/ACM/issues?q=$identifier", &["MARKtitle"]),
            ("/ACM/issues?view=board", &["MARKtitle", "MARKsibling"]),
        ],
        "/{company}/issues/new" => vec![
            ("/ACM/issues/new?parent=$task", &["MARKtitle"]),
            ("/ACM/issues/new?project=$project", &["MARKproject"]),
        ],
        "/{company}/search" => {
            vec![
                ("/ACM/search?q=mark", &["ACM-2", "ACM-4"]),
                ("/ACM/search?q=$identifier", &["MARKtitle"]),
            ]
        }
        "/{company}/inbox" => vec![("/ACM/inbox", &["MARKprompt", "MARKrequest"])],
        "/{company}/dashboard" => vec![("/ACM/dashboard", &["MARKtitle"])],
        "/{company}/activity" => {
            vec![
                ("/ACM/activity", &["MARKtitle"]),
                ("/ACM/activity?task=$identifier", &["MARKtitle"]),
            ]
        }
        "/runs/{id}" => {
            vec![
                ("/runs/$run", &["MARKlog", "MARKerror", "MARKtitle"]),
                ("/runs/$spill", &["MARKlog", "MARKfolder"]),
            ]
        }
        "/{company}/runs" => vec![("/ACM/runs", &["MARKwake", "MARKerror"])],
        "/{company}/costs" => vec![("/ACM/costs", &[])],
        "/{company}/projects" => vec![("/ACM/projects", &["MARKabout"])],
        "/{company}/agents" => vec![("/ACM/agents", &[])],
        "/{company}/members" => vec![("/ACM/members", &[])],
        "/{company}/audit" => vec![("/ACM/audit", &[])],
        "/{company}/integrations" => vec![("/ACM/integrations", &[])],
        "/{company}/settings" => vec![("/ACM/settings", &[])],
        "/{company}/account" => vec![("/ACM/account", &[])],
        _ => return None,
    })
}
