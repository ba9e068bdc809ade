use foldback_service::runs::Ending;
use foldback_testkit::*;

async fn try_to_ask(person: &Client, agent: &str, body: &str) -> Reply {
    let question = json!({ "agentId": agent, "body": body });
    person.post("C/conversations", question).await
}

async fn ask(person: &Client, agent: &str, body: &str) -> String {
    try_to_ask(person, agent, body).await.is(201)["id"]
        .text()
        .to_owned()
}

async fn say(person: &Client, id: &str, body: &str) -> Reply {
    let path = format!("conversations/{id}/messages");
    person.post(&path, json!({ "body": body })).await
}

async fn messages(person: &Client, id: &str) -> Vec<String> {
    let path = format!("issues/{id}/comments?order=asc");
    let comments = person.get(&path).await.is(200);
    comments
        .each("body")
        .into_iter()
        .map(String::from)
        .collect()
}

async fn answer(run: &Running, output: &str) {
    run.run.finish(Ending::success(), output, "").await.unwrap();
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_question_wakes_the_agent_once_and_its_output_is_the_answer(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let scout = acme.worker("Scout").await;
    let id = ask(&ada, &scout, "How many **seats** do we have?").await;

    let task = ada.issue(&id).await;
    assert_eq!(task["title"], "How many seats do we have?");
    assert_eq!(task["visibility"], "private");
    assert_eq!(task["isConversation"], true);
    assert_eq!(task["project"]["personalOwnerUserId"], ada.id);

    let first = acme.next_run().await.unwrap();
    assert!(
        first
            .run
            .briefing
            .prompt
            .contains("How many **seats** do we have?")
    );
    answer(&first, "\u{1b}[1mForty.\u{1b}[0m\n").await;
    acme.app.skip_waits().await;
    assert!(acme.next_run().await.is_none(), "it waits for its person");

    say(&ada, &id, "And next year?").await.is(201);
    let second = acme.next_run().await.unwrap();
    for earlier in ["**seats**", "Forty.", "And next year?"] {
        assert!(second.run.briefing.prompt.contains(earlier), "{earlier}");
    }
    answer(&second, r#"{"summary": "Fifty.", "ok": true}"#).await;
    assert_eq!(
        messages(&ada, &id).await[1..],
        ["Forty.", "And next year?", "Fifty."]
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn output_is_no_answer_beside_a_comment_or_on_a_task(pool: PgPool) {
    let acme = Company::new(pool).await;
    let scout = acme.worker("Scout").await;
    let id = ask(&acme.owner, &scout, "Why?").await;
    let run = acme.next_run().await.unwrap();
    let closing = json!({ "status": "done", "comment": "Because." });
    run.client.update(&id, closing).await.is(200);
    answer(&run, "debug: posted").await;
    assert_eq!(messages(&acme.owner, &id).await, ["Why?", "Because."]);

    // The agent has closed it, and a message reopens it.
    say(&acme.owner, &id, "Really?").await.is(201);
    let run = acme.next_run().await.unwrap();
    let report = json!({ "resultJson": { "summary": "Really." } });
    run.client
        .post(&format!("heartbeat-runs/{}/finish", run.id), report)
        .await
        .is(200);
    assert_eq!(
        messages(&acme.owner, &id).await[2..],
        ["Really?", "Really."]
    );

    let task = acme.owner.task(json!({ "assigneeAgentId": scout })).await;
    answer(&acme.next_run().await.unwrap(), "debug: nothing").await;
    assert_eq!(messages(&acme.owner, &task).await, [""; 0]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn lists_and_counts_leave_it_out_and_show_its_subtasks(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let scout = acme.worker("Scout").await;
    let id = ask(&ada, &scout, "Plan the move").await;
    let run = acme.next_run().await.unwrap();
    let subtask = run
        .client
        .task(json!({ "title": "Plan the van", "parentId": id }))
        .await;
    assert_eq!(ada.issue(&subtask).await["visibility"], "private");

    for query in ["", "topLevel=true", "q=plan", "visibility=private"] {
        let listed = ada.get(&format!("C/issues?{query}")).await.is(200);
        assert_eq!(listed.each("title"), ["Plan the van"], "{query}");
        let counted = ada.get(&format!("C/issues/count?{query}")).await.is(200);
        assert_eq!(counted["count"], 1, "{query}");
    }
    assert_eq!(
        ada.get("C/issues/count?includeConversations=true")
            .await
            .is(200)["count"],
        2
    );
    assert_eq!(
        run.client.get("agents/me/inbox-lite").await.is(200),
        json!([])
    );
    assert_eq!(ada.get("C/dashboard").await.is(200)["tasks"]["open"], 1);
    let card = json!({ "interestPrompt": "plan" });
    assert_eq!(
        ada.post("C/status-cards", card).await.is(201)["watchedIssueCount"],
        1
    );

    let company_id = ada.issue(&id).await["companyId"].take();
    for nested in [false, true] {
        let request = json!({ "companyId": company_id, "filter": { "nested": nested } });
        let list = ada.post("/rpc/get_task_list", request).await.is(200);
        assert_eq!(list["counts"], json!([{ "status": "backlog", "count": 1 }]));
        assert_eq!(list["groups"].items().len(), 1);
        assert_eq!(list["groups"][0]["rows"].items().len(), 1);
        assert!(
            list["groups"][0]["rows"][0]
                .to_string()
                .contains("Plan the van")
        );
    }

    let found = ada.get("C/search?q=move").await.is(200);
    assert_eq!(
        found["results"].each("href"),
        [format!("/conversations/{id}")]
    );
    assert_eq!(found["results"][0]["type"], "conversation");
    assert_eq!(found["filterOptionCounts"]["status"], json!({}));
    let for_picker = ada
        .get("C/search?q=plan&excludeConversations=true")
        .await
        .is(200);
    assert_eq!(for_picker["results"].each("title"), ["Plan the van"]);
    let review = ada.get("C/access-review").await.is(200);
    assert!(review.to_string().contains("Plan the move"));

    ada.delete(&format!("issues/{id}")).await.is(200);
    let kept = ada.issue(&subtask).await;
    assert_eq!(
        (&kept["visibility"], &kept["parentId"]),
        (&json!("private"), &Value::Null)
    );
    assert_eq!(ada.get("C/dashboard").await.is(200)["tasks"]["open"], 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn others_find_nothing_until_it_is_shared_and_then_do_not_manage_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let bob = acme.member("bob").await;
    let scout = acme.worker("Scout").await;
    let id = ask(&ada, &scout, "What should Bob earn?").await;

    let missing = bob.get(&format!("conversations/{UNUSED}")).await.is(404);
    let turn = format!("conversations/{id}/turn-into-task");
    for outsider in [&bob, &acme.owner] {
        assert_eq!(
            outsider.get(&format!("conversations/{id}")).await.is(404),
            missing
        );
        assert_eq!(say(outsider, &id, "Lots").await.is(404), missing);
        assert_eq!(outsider.post(&turn, json!({})).await.is(404), missing);
        assert_eq!(outsider.get("C/conversations").await.is(200), json!([]));
    }

    ada.share(&id, &bob).await;
    assert_eq!(
        bob.get("conversations/acm-1").await.is(200)["canManage"],
        false
    );
    say(&bob, &id, "Lots").await.is(201);
    bob.post(&turn, json!({})).await.is(403);
    assert_eq!(bob.get("C/conversations").await.is(200), json!([]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_that_would_never_answer_is_refused_before_anything_is_made(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let elsewhere = acme.hire(json!({ "name": "Remote" })).await;
    let timed = acme.worker("Clock").await;
    let timer_only = json!({ "runtimeConfig": { "heartbeat": { "wakeOnDemand": false } } });
    owner
        .patch(&format!("agents/{timed}"), timer_only.clone())
        .await
        .is(200);
    let gone = acme.worker("Gone").await;
    owner
        .post(&format!("agents/{gone}/terminate"), json!({}))
        .await
        .is(200);
    let hire =
        json!({ "name": "New", "adapterType": "process", "adapterConfig": { "command": "true" } });
    let pending = owner.post("C/agent-hires", hire).await.is(201)["agent"]["id"]
        .text()
        .to_owned();

    let causes = [
        (&elsewhere, "works elsewhere"),
        (&timed, "timer"),
        (&gone, "terminated"),
        (&pending, "approved"),
    ];
    for (agent, cause) in causes {
        let refusal = try_to_ask(owner, agent, "Hello?").await.is(409);
        assert!(refusal["error"].text().contains(cause), "{refusal}");
    }
    let scout = acme.worker("Scout").await;
    try_to_ask(owner, UNUSED, "Hello?").await.is(404);
    try_to_ask(owner, &scout, " \n").await.is(400);
    try_to_ask(&acme.person("vic", Role::Viewer).await, &scout, "Hello?")
        .await
        .is(403);
    try_to_ask(&acme.agent("Peer", owner).await, &scout, "Hello?")
        .await
        .is(403);
    assert_eq!(
        owner
            .get("C/issues?includeConversations=true")
            .await
            .is(200),
        json!([])
    );

    // A pause ends, so the question waits for that.
    owner
        .post(&format!("agents/{scout}/pause"), json!({}))
        .await
        .is(200);
    let id = ask(owner, &scout, "Hello?").await;
    let runs = owner.get(&format!("issues/{id}/runs")).await.is(200);
    assert_eq!(runs.each("waitingFor"), ["agent_paused"]);

    owner
        .patch(&format!("agents/{scout}"), timer_only)
        .await
        .is(200);
    let refusal = say(owner, &id, "Anyone?").await.is(409);
    assert_eq!(
        owner.get(&format!("conversations/{id}")).await.is(200)["refusal"],
        refusal["error"]
    );
    assert_eq!(messages(owner, &id).await, ["Hello?"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_long_question_is_kept_whole_and_asked_once(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let scout = acme.worker("Scout").await;
    let cases = [
        (
            "wonderful ".repeat(19_000),
            format!("{}…", "wonderful ".repeat(8).trim_end()),
        ),
        ("👩‍💻".repeat(100), format!("{}…", "👩‍💻".repeat(26))),
        ("# Two\n\n\tlines".to_owned(), "Two lines".to_owned()),
        (
            "![](https://example.com/a.png)".to_owned(),
            "Question".to_owned(),
        ),
    ];
    for (number, (body, title)) in cases.iter().enumerate() {
        let question =
            json!({ "agentId": scout, "body": body, "idempotencyKey": number.to_string() });
        let made = owner
            .post("C/conversations", question.clone())
            .await
            .is(201);
        assert_eq!(made["title"], *title);
        assert_eq!(
            owner.post("C/conversations", question).await.is(200)["id"],
            made["id"]
        );
        assert_eq!(messages(owner, made["id"].text()).await, [body.as_str()]);
    }

    say(owner, "ACM-1", "More").await.is(201);
    let first_page = owner.get("C/conversations?limit=3").await;
    assert_eq!(
        first_page.is(200).each("identifier"),
        ["ACM-1", "ACM-4", "ACM-3"]
    );
    let rest = owner.get(&first_page.next().unwrap()).await.is(200);
    assert_eq!(rest.each("identifier"), ["ACM-2"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn it_stays_in_place_until_it_is_turned_into_a_task(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let scout = acme.worker("Scout").await;
    let id = ask(&ada, &scout, "Can we move?").await;
    answer(&acme.next_run().await.unwrap(), "Yes.").await;

    let parent = ada.task(json!({})).await;
    let project = ada.project("Office", "open").await;
    for edit in [
        json!({ "visibility": "open" }),
        json!({ "parentId": parent }),
        json!({ "projectId": project }),
        json!({ "assigneeAgentId": null, "assigneeUserId": ada.id }),
    ] {
        assert_eq!(
            ada.update(&id, edit).await.is(409)["code"],
            "is_conversation"
        );
    }

    let turn = format!("conversations/{id}/turn-into-task");
    let task = ada
        .post(&turn, json!({ "title": "Move the office" }))
        .await
        .is(200);
    assert_eq!(task["isConversation"], false);
    assert_eq!(task["visibility"], "private");
    assert!(acme.next_run().await.is_none());
    while foldback_service::standing::check_queued(&acme.app.service)
        .await
        .unwrap()
    {}
    assert_ne!(
        ada.get(&format!("issues/{id}/standing")).await.is(200)["kind"],
        "stalled"
    );
    assert_eq!(
        ada.get("C/issues?visibility=private")
            .await
            .is(200)
            .each("title"),
        ["Move the office"]
    );
    assert_eq!(ada.get("C/dashboard").await.is(200)["tasks"]["open"], 2);
    assert_eq!(ada.get("C/conversations").await.is(200), json!([]));
    ada.post(&turn, json!({})).await.is(404);

    ada.update(&id, json!({ "status": "todo", "visibility": "open" }))
        .await
        .is(200);
    assert!(acme.next_run().await.is_some());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_message_sent_during_an_answer_ends_the_next_prompt(pool: PgPool) {
    let acme = Company::new(pool).await;
    let scout = acme.worker("Scout").await;
    let id = ask(&acme.owner, &scout, "Where?").await;
    let first = acme.next_run().await.unwrap();
    say(&acme.owner, &id, "And when?").await.is(201);
    answer(&first, "In Lisbon.").await;

    let second = acme.next_run().await.unwrap();
    let prompt = &second.run.briefing.prompt;
    let place = |text: &str| prompt.rfind(text).unwrap();
    assert!(place("Where?") < place("In Lisbon."), "{prompt}");
    assert!(place("In Lisbon.") < place("And when?"), "{prompt}");
}
