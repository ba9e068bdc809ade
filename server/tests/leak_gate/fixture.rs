//! Private work with a marker in every kind of content, and everyone who must not read it.

use foldback_testkit::*;

/// Every marker starts with this. `MARKchild` alone is shared, with those who are granted the child.
pub const MARK: &str = "MARK";

/// What each placeholder of a probe stands for.
pub type Targets = Vec<(&'static str, String)>;

pub struct Outsider {
    pub name: &'static str,
    pub client: Client,
    pub reads_child: bool,
}

pub struct Fixture {
    pub app: App,
    pub reader: Client,
    pub plugin: Client,
    /// A run on the open task that has read the private one.
    pub running: Running,
    pub outsiders: Vec<Outsider>,
    /// Things that exist and are hidden.
    pub hidden: Targets,
    /// The same placeholders, with values that nothing has.
    pub missing: Targets,
    /// Things that stay the same in both calls.
    pub common: Targets,
}

impl Fixture {
    pub async fn new(pool: PgPool) -> Self {
        let app = App::serving(pool, foldback::app);
        let acme = app.company("Acme").await;
        let reader = acme.member("reader").await;
        let agent = acme.agent("Scout", &reader).await;
        let open = reader.task(json!({ "title": "Open" })).await;

        // Made open and hidden afterwards, so that anything copied meanwhile would show.
        let project = json!({ "name": "MARKproject", "description": "MARKabout" });
        let project = reader.post("C/projects", project).await.is(201)["id"]
            .text()
            .to_owned();
        let task = json!({ "title": "MARKtitle", "description": "MARKdescription", "projectId": project, "parentId": open });
        let task = reader.task(task).await;
        let comment = reader
            .post(
                &format!("issues/{task}/comments"),
                json!({ "body": "MARKcomment" }),
            )
            .await
            .is(201);
        let child = reader
            .task(json!({ "title": "MARKchild", "parentId": task }))
            .await;
        let sibling = reader
            .task(json!({ "title": "MARKsibling", "description": "ACM-1", "parentId": task }))
            .await;
        reader
            .update(
                &open,
                json!({ "blockedByIssueIds": [sibling], "description": "ACM-4" }),
            )
            .await
            .is(200);
        reader
            .update(
                &sibling,
                json!({ "blockedByIssueIds": [task], "status": "blocked" }),
            )
            .await
            .is(200);
        let plan = json!({ "title": "MARKheading", "body": "MARKdocument", "changeSummary": "MARKsummary" });
        let plan = reader
            .put(&format!("issues/{task}/documents/plan"), plan)
            .await
            .is(201);
        let approval = reader
            .request(json!({ "payload": { "title": "MARKrequest" }, "issueIds": [task, open] }))
            .await;
        reader
            .post(
                &format!("approvals/{approval}/comments"),
                json!({ "body": "MARKremark" }),
            )
            .await
            .is(201);
        let hire = reader
            .post(
                "C/agent-hires",
                json!({ "name": "Pending", "sourceIssueId": task }),
            )
            .await
            .is(201);
        let hire = hire["approval"]["id"].text().to_owned();
        reader
            .post(
                &format!("approvals/{hire}/request-revision"),
                json!({ "decisionNote": "MARKnote" }),
            )
            .await
            .is(200);
        let file = reader
            .upload(
                &format!("C/issues/{task}/attachments"),
                ("MARKfile", "text/plain"),
                "MARKbytes",
            )
            .await
            .is(201);
        let draft = reader
            .upload("C/assets/images", ("MARKdraft", "image/png"), "MARKpixels")
            .await
            .is(201);
        let add = async |to: &str, route: &str, fields: Value| {
            reader
                .post(&format!("issues/{to}/{route}"), fields)
                .await
                .is(if route == "tree-holds" { 200 } else { 201 })
        };
        let product = add(
            &task,
            "work-products",
            json!({ "type": "branch", "provider": "git", "title": "MARKproduct" }),
        )
        .await;
        let interaction = add(
            &task,
            "interactions",
            json!({ "kind": "request_confirmation", "payload": { "prompt": "MARKprompt" } }),
        )
        .await;
        let wide_hold = add(&open, "tree-holds", json!({ "mode": "restore" })).await;
        let card = reader
            .post(
                "C/status-cards",
                json!({ "interestPrompt": "Everything", "queries": [{}, { "q": "mark" }] }),
            )
            .await
            .is(201);
        let open_approval = acme.owner.request(json!({})).await;
        reader
            .post(
                &format!("issues/{task}/approvals"),
                json!({ "approvalId": open_approval }),
            )
            .await
            .is(201);
        reader
            .patch(
                &format!("projects/{project}"),
                json!({ "visibility": "private" }),
            )
            .await
            .is(200);
        let grant = reader.share(&task, &agent).await;
        let membership = reader
            .post(
                &format!("projects/{project}/access-members"),
                agent.subject(),
            )
            .await
            .is(201);

        let (runs, running) = Box::pin(crate::fixture_runs::plant(
            &acme,
            &reader,
            &agent.id,
            [&task, &open],
        ))
        .await;
        let hold = add(
            &task,
            "tree-holds",
            json!({ "mode": "pause", "reason": "MARKreason" }),
        )
        .await;

        let (chat, plugin) = Box::pin(crate::fixture_chat::plant(&acme, &reader, &task)).await;
        let (member, revoked, removed) = (
            acme.member("member").await,
            acme.member("revoked").await,
            acme.member("removed").await,
        );
        reader
            .revoke(&task, &reader.share(&task, &revoked).await)
            .await
            .is(200);
        reader.share(&task, &removed).await;
        acme.owner
            .delete(&format!("C/members/{}", removed.id))
            .await
            .is(200);
        let (grantee, managing_grantee) = (
            acme.member("grantee").await,
            acme.person("deputy", Role::Admin).await,
        );
        reader.share(&child, &grantee).await;
        reader.share(&child, &managing_grantee).await;
        let ceo = acme.hire(json!({ "name": "CEO", "role": "ceo" })).await;
        member.wake(&agent.id, None).await;
        let outsiders_run = acme.next_run().await.unwrap().client;
        let outsiders = [
            ("a member", member.clone(), false),
            ("the owner", acme.owner.clone(), false),
            ("an admin", acme.person("admin", Role::Admin).await, false),
            ("a viewer", acme.person("viewer", Role::Viewer).await, false),
            ("a revoked grantee", revoked, false),
            ("a removed grantee", removed, false),
            ("a grantee of the child", grantee, true),
            ("an admin who is granted the child", managing_grantee, true),
            (
                "a granted agent that acts for an outsider",
                member.agent_acting_for_me(&agent.id).await,
                false,
            ),
            (
                "an agent without a grant that acts for a reader",
                acme.agent("Other", &reader).await,
                false,
            ),
            (
                "a CEO that acts for an outsider",
                member.agent_acting_for_me(&ceo).await,
                false,
            ),
            (
                "a run of a granted agent for an outsider",
                outsiders_run,
                false,
            ),
            ("a plugin", plugin.clone(), false),
            ("another company", app.company("Globex").await.owner, false),
            ("nobody", app.nobody(), false),
        ];

        let id = |record: &Value| record["id"].text().to_owned();
        let mut hidden = vec![
            ("$task", task),
            ("$identifier", "ACM-2".into()),
            ("$comment", id(&comment)),
            ("$grant", grant),
            ("$file", id(&file)),
            ("$draft", id(&draft)),
            ("$product", id(&product)),
            ("$interaction", id(&interaction)),
            ("$hold", id(&hold["hold"])),
            ("$version", plan["latestRevisionId"].text().into()),
            ("$approval", approval),
            ("$hire", hire),
            ("$project", project),
            ("$slug", "markproject".into()),
            ("$membership", id(&membership)),
        ];
        hidden.extend(runs);
        let unused = |(place, (name, _)): (usize, &(&'static str, String))| match *name {
            "$identifier" => (*name, "ACM-9".into()),
            "$slug" => (*name, "no-such-key".into()),
            _ => (*name, format!("{}{place:04}", &UNUSED[..32])),
        };
        Self {
            missing: hidden.iter().enumerate().map(unused).collect(),
            hidden,
            common: [
                ("$company", acme.id),
                ("$open", open),
                ("$wide", id(&wide_hold["hold"])),
                ("$card", id(&card)),
                ("$unrestricted", open_approval),
                ("$child", child),
                ("$member", member.id),
                ("$revision", id(&reader.revisions(&agent.id).await[0])),
                ("$agent", agent.id),
                ("$unused", UNUSED.into()),
            ]
            .into_iter()
            .chain(chat)
            .collect(),
            outsiders: outsiders
                .map(|(name, client, reads_child)| Outsider {
                    name,
                    client,
                    reads_child,
                })
                .into(),
            reader,
            plugin,
            running,
            app,
        }
    }

    pub fn fill(&self, template: &str, targets: &Targets) -> String {
        // Hidden ones first: `$membership` starts with `$member`.
        targets
            .iter()
            .chain(&self.common)
            .fold(template.into(), |text: String, (name, value)| {
                text.replace(name, value)
            })
    }
}
