//! Where an agent's task stands, and who is told when it stalls.

use foldback_model::runs::{RunErrorCode, RunStatus};
use foldback_service::maintenance::examine;
use foldback_service::runs::{self, Ending};
use foldback_service::standing;
use foldback_testkit::*;

/// Does what the server's jobs would.
pub async fn settle(acme: &Company) {
    runs::keep_up(&acme.app.service).await.unwrap();
    while standing::check_queued(&acme.app.service).await.unwrap() {}
}

pub fn failure() -> Ending {
    Ending::because(RunStatus::Failed, RunErrorCode::AdapterFailed, "It broke")
}

pub async fn doctors_finding(acme: &Company) -> Result<String, String> {
    let mut found = None;
    examine(&acme.app.service, |finding| {
        if finding.subject == "Agents' tasks" {
            found = Some(finding.outcome.map_err(|fault| fault.to_string()));
        }
    })
    .await;
    found.unwrap()
}

pub async fn standing_of(reader: &Client, task: &str) -> Value {
    let path = format!("issues/{task}/standing");
    reader.get(&path).await.is(200)
}

pub async fn inbox(person: &Client) -> Value {
    person.get("C/attention?limit=200").await.is(200)["items"].take()
}

/// The causes of the stalls in a person's inbox.
async fn causes(person: &Client) -> Vec<String> {
    let items = inbox(person).await;
    let causes = items
        .items()
        .iter()
        .filter_map(|item| item["cause"].as_str());
    causes.map(String::from).collect()
}

async fn assign(person: &Client, agent: &str, mut fields: Value) -> String {
    fields["assigneeAgentId"] = agent.into();
    fields["status"] = "todo".into();
    person.task(fields).await
}

async fn comment(author: &Client, task: &str, body: &str) -> Value {
    let path = format!("issues/{task}/comments");
    author.post(&path, json!({ "body": body })).await.is(201)
}

/// The next run comments on its task, and succeeds.
async fn answer(acme: &Company) {
    let running = acme.next_run().await.unwrap();
    comment(&running.client, running.variable("TASK_ID"), "Over to you").await;
    running.succeed().await;
    settle(acme).await;
}

async fn try_again(person: &Client, task: &str) -> Reply {
    let path = format!("issues/{task}/try-again");
    person.post(&path, json!({})).await
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_answer_waits_for_the_assigner_until_the_very_commit_that_wakes_the_agent(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let scout = acme.worker("Scout").await;
    let task = assign(&ada, &scout, json!({})).await;
    assert_eq!(standing_of(&ada, &task).await["kind"], "queued");
    answer(&acme).await;

    let items = inbox(&ada).await;
    assert_eq!(items.each("sourceKind"), ["stalled_task"]);
    assert_eq!(items[0]["whyNow"], "Scout answered and waits for you.");
    assert_eq!(inbox(&acme.owner).await, json!([]));
    let seen = standing_of(&acme.owner, &task).await;
    assert_eq!(seen["summary"], "Scout answered and waits for ada.");
    let sections = acme.owner.get("issues/ACM-1/sections").await.is(200);
    assert_eq!(sections["standing"], seen);

    // It does not expire, and looking again tells nobody twice.
    let age = "UPDATE stalls SET raised_at = now() - interval '1 year'; UPDATE stall_sweep SET due_at = now()";
    acme.app.sql(age).await;
    standing::sweep(&acme.app.service).await.unwrap();
    settle(&acme).await;
    assert_eq!(causes(&ada).await, ["answered"]);
    let activity = ada.get("issues/ACM-1/activity").await.is(200);
    let actions = activity.each("action").into_iter();
    assert_eq!(
        actions.filter(|action| *action == "issue.stalled").count(),
        1
    );

    comment(&ada, &task, "Go on").await;
    assert_eq!(inbox(&ada).await, json!([]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn giving_up_is_one_item_and_trying_again_keeps_the_comment(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let viewer = acme.person("vic", Role::Viewer).await;
    let scout = acme.worker("Scout").await;
    let task = assign(&ada, &scout, json!({})).await;
    let note = comment(&ada, &task, "Mind the gap").await;

    let mut tries = 0;
    while let Some(running) = acme.next_run().await {
        settle(&acme).await;
        assert_eq!(inbox(&ada).await, json!([]), "after {tries} tries");
        running.end(failure()).await;
        tries += 1;
        assert!(tries < 20);
        if tries == 1 {
            assert!(standing_of(&ada, &task).await["notBefore"].is_string());
        }
        settle(&acme).await;
        acme.app.skip_waits().await;
    }
    let mut items = inbox(&ada).await.items().to_vec();
    items.retain(|item| item["relatedIssue"]["id"] == task);
    assert_eq!(items.len(), 1);
    assert_eq!(items[0]["sourceKind"], "failed_run");
    assert_eq!(items[0]["subject"]["kind"], "run");
    assert_eq!(
        items[0]["whyNow"],
        format!("Scout gave up after {tries} tries.")
    );

    assert_eq!(standing_of(&viewer, &task).await["canTryAgain"], false);
    try_again(&viewer, &task).await.is(403);
    let agent = ada.agent_acting_for_me(&scout).await;
    try_again(&agent, &task).await.is(403);
    let presses = (try_again(&acme.owner, &task), try_again(&acme.owner, &task));
    let (first, second) = futures::join!(presses.0, presses.1);
    assert_eq!(first.is(200)["runId"], second.is(200)["runId"]);
    assert!(causes(&ada).await.is_empty());

    let running = acme.next_run().await.unwrap();
    assert_eq!(running.variable("WAKE_COMMENT_ID"), note["id"].text());
    assert_eq!(
        ada.run(&running.id).await["responsibleUserId"],
        acme.owner.id
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn silence_a_cancellation_a_review_and_a_termination_each_say_why(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let scout = acme.worker("Scout").await;
    let task = assign(owner, &scout, json!({})).await;
    let only_item = async || {
        settle(&acme).await;
        let items = inbox(owner).await;
        assert_eq!(items.items().len(), 1, "{items}");
        format!(
            "{}: {}",
            items[0]["sourceKind"].text(),
            items[0]["whyNow"].text()
        )
    };

    acme.next_run().await.unwrap().succeed().await;
    acme.app.skip_waits().await;
    acme.next_run().await.unwrap().succeed().await;
    assert_eq!(
        only_item().await,
        "stalled_task: Scout ran twice and said nothing."
    );

    let queued = try_again(owner, &task).await.is(200);
    let cancel = format!("heartbeat-runs/{}/cancel", queued["runId"].text());
    owner.post(&cancel, json!({})).await.is(200);
    assert_eq!(
        only_item().await,
        "stalled_task: Scout's run was cancelled by you."
    );

    try_again(owner, &task).await.is(200);
    let running = acme.next_run().await.unwrap();
    let blocked = json!({ "status": "blocked" });
    running.client.update(&task, blocked).await.is(200);
    running.succeed().await;
    assert_eq!(
        only_item().await,
        "blocker_attention: It is marked as blocked, but has no unfinished blocker."
    );

    let in_review = json!({ "status": "in_review" });
    owner.update(&task, in_review).await.is(200);
    assert_eq!(only_item().await, "review: Your task is ready for review.");
    try_again(owner, &task).await.fails(409, "cannot_try_again");

    let terminate = format!("agents/{scout}/terminate");
    owner.post(&terminate, json!({})).await.is(200);
    assert_eq!(only_item().await, "review: Scout was terminated.");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_wait_that_cannot_end_is_a_stall(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let scout = acme.worker("Scout").await;
    let parent = assign(owner, &scout, json!({})).await;
    let subtask = owner
        .task(json!({ "parentId": parent, "status": "todo" }))
        .await;
    answer(&acme).await;
    assert_eq!(causes(owner).await, ["idle_subtasks"]);

    let take = json!({ "assigneeUserId": owner.id });
    owner.update(&subtask, take.clone()).await.is(200);
    assert!(causes(owner).await.is_empty());
    let waiting = standing_of(owner, &parent).await;
    assert_eq!(waiting["kind"], "subtasks");
    assert_eq!(waiting["links"].each("label"), ["ACM-2"]);

    // The subtask comes to wait for its own parent, by way of a third task.
    let third = owner.task(json!({ "status": "todo" })).await;
    let blocked_by = |id: &str| json!({ "blockedByIssueIds": [id] });
    owner.update(&subtask, blocked_by(&third)).await.is(200);
    settle(&acme).await;
    owner.update(&third, blocked_by(&parent)).await.is(200);
    settle(&acme).await;
    assert_eq!(causes(owner).await, ["idle_subtasks"]);

    let blocker = owner.task(json!({ "status": "todo" })).await;
    owner.update(&parent, blocked_by(&blocker)).await.is(200);
    assert_eq!(causes(owner).await, ["idle_blockers"]);
    owner.update(&blocker, take).await.is(200);
    assert!(causes(owner).await.is_empty());
    assert_eq!(standing_of(owner, &parent).await["kind"], "blockers");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_that_is_not_woken_needs_a_key_or_a_timer(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ada = acme.member("ada").await;
    let remote = acme.hire(json!({ "name": "Remote" })).await;
    let task = assign(owner, &remote, json!({})).await;
    let state = async || {
        settle(&acme).await;
        let kind = standing_of(owner, &task).await["kind"].take();
        format!("{} {}", kind.text(), causes(owner).await.join(" "))
    };
    assert_eq!(state().await, "stalled cannot_start");

    ada.agent_acting_for_me(&remote).await;
    assert_eq!(state().await, "elsewhere ");
    owner.delete(&format!("C/members/{}", ada.id)).await.is(200);
    assert_eq!(state().await, "stalled cannot_start");

    let heartbeat = json!({ "enabled": true, "intervalSec": 3600, "wakeOnDemand": false });
    let timer = json!({ "adapterConfig": { "command": "true" }, "runtimeConfig": { "heartbeat": heartbeat } });
    owner
        .patch(&format!("agents/{remote}"), timer)
        .await
        .is(200);
    assert_eq!(state().await, "timer ");
    let pause = format!("agents/{remote}/pause");
    owner.post(&pause, json!({})).await.is(200);
    assert_eq!(state().await, "agent_paused ");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_stall_passes_on_until_nobody_can_read_the_task(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let remote = acme.hire(json!({ "name": "Remote" })).await;
    assign(&ada, &remote, json!({})).await;
    let secret = assign(&ada, &remote, json!({ "visibility": "private" })).await;
    let grant = ada.share(&secret, &ben).await;
    settle(&acme).await;
    assert_eq!(causes(&ada).await.len(), 2);
    assert!(causes(&ben).await.is_empty());

    owner.delete(&format!("C/members/{}", ada.id)).await.is(200);
    settle(&acme).await;
    assert_eq!(inbox(owner).await[0]["subject"]["identifier"], "ACM-1");
    assert_eq!(causes(owner).await.len(), 1);
    assert_eq!(inbox(&ben).await[0]["subject"]["identifier"], "ACM-2");

    let expire = format!("UPDATE access_reasons SET expires_at = now() WHERE id = '{grant}'");
    acme.app.sql(&expire).await;
    assert_eq!(inbox(&ben).await, json!([]));
    settle(&acme).await;
    assert_eq!(causes(owner).await.len(), 1);
    let finding = doctors_finding(&acme).await.unwrap();
    assert!(finding.ends_with("appoints an owner: ACM-2"), "{finding}");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn hidden_work_changes_nothing_that_an_outsider_sees(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let scout = acme.worker("Scout").await;
    let task = assign(&ben, &scout, json!({})).await;
    answer(&acme).await;
    let bens_view = async || {
        settle(&acme).await;
        let activity = ben.get("issues/ACM-1/activity").await.is(200);
        (standing_of(&ben, &task).await, inbox(&ben).await, activity)
    };
    let before = bens_view().await;
    assert_eq!(before.0["cause"], "answered");

    let subtask = json!({ "parentId": task, "visibility": "private", "status": "todo", "assigneeUserId": ada.id });
    let subtask = ada.task(subtask).await;
    ada.request(json!({ "issueIds": [task, subtask] })).await;
    assert_eq!(bens_view().await, before);

    // A wake from a run that has read private work is as private as that run.
    let other = acme.worker("Other").await;
    assign(&ada, &other, json!({ "visibility": "private" })).await;
    let running = acme.next_run().await.unwrap();
    let promote = json!({ "role": "ceo" });
    acme.owner
        .patch(&format!("agents/{other}"), promote)
        .await
        .is(200);
    running.client.wake(&scout, Some(&task)).await;
    assert_eq!(standing_of(&ada, &task).await["kind"], "queued");
    assert_eq!(bens_view().await, before);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_doctor_finds_a_stall_that_was_missed_and_the_sweep_mends_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let remote = acme.hire(json!({ "name": "Remote" })).await;
    assign(&acme.owner, &remote, json!({ "visibility": "private" })).await;
    doctors_finding(&acme).await.unwrap();

    acme.app.sql("DELETE FROM stall_checks").await;
    let fault = doctors_finding(&acme).await.unwrap_err();
    assert_eq!(fault, "they have stalled, and nobody has been told: ACM-1");

    // More tasks than one step of the sweep takes.
    let copies = "INSERT INTO issues (id, company_id, issue_number, identifier, title, status, priority, scopes, assignee_agent_id)
        SELECT gen_random_uuid(), company_id, n, 'ACM-' || n, 'Copy', status, priority, '{}', assignee_agent_id
        FROM issues, generate_series(2, 250) n;
        DELETE FROM stall_checks";
    acme.app.sql(copies).await;
    for expected in [200, 250, 250] {
        standing::sweep(&acme.app.service).await.unwrap();
        settle(&acme).await;
        let attention = acme.owner.get("C/attention").await.is(200);
        assert_eq!(attention["totalCount"], expected);
    }
    doctors_finding(&acme).await.unwrap();
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_revision_waits_for_the_person_who_has_to_make_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let remote = acme.agent("Remote", &ada).await;
    let scout = acme.worker("Scout").await;
    let woken = ada.agent_acting_for_me(&scout).await;
    let mut requests = Vec::new();
    for requester in [&ada, &remote, &woken] {
        let id = requester.request(json!({})).await;
        let path = format!("approvals/{id}/request-revision");
        let note = json!({ "decisionNote": "Halve it." });
        acme.owner.post(&path, note).await.is(200);
        requests.push(id);
    }
    let items = inbox(&ada).await;
    assert_eq!(items.each("sourceKind"), ["approval_revision"; 2]);
    assert_eq!(items[0]["whyNow"], "A revision was asked for. Halve it.");
    assert_eq!(
        items[0]["subject"]["href"],
        format!("/approvals/{}", requests[1])
    );
    assert_eq!(inbox(&acme.owner).await, json!([]));

    let withdraw = format!("approvals/{}/withdraw", requests[0]);
    ada.post(&withdraw, json!({})).await.is(200);
    let resubmit = format!("approvals/{}/resubmit", requests[1]);
    remote.post(&resubmit, json!({})).await.is(200);
    assert_eq!(inbox(&ada).await.each("sourceKind"), ["approval"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_comment_on_a_closed_task_says_that_it_woke_nobody_and_is_not_lost(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let scout = acme.worker("Scout").await;
    let task = assign(owner, &scout, json!({})).await;
    let running = acme.next_run().await.unwrap();
    assert!(comment(&running.client, &task, "Done").await["hint"].is_null());
    let done = json!({ "status": "done" });
    running.client.update(&task, done).await.is(200);
    running.succeed().await;

    let late = comment(owner, &task, "One more thing").await;
    assert!(late["hint"].text().contains("reopen"));
    assert!(acme.next_run().await.is_none());

    owner
        .update(&task, json!({ "status": "todo" }))
        .await
        .is(200);
    let running = acme.next_run().await.unwrap();
    assert_eq!(running.variable("WAKE_COMMENT_ID"), late["id"].text());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_timer_does_not_hide_that_an_agent_stayed_silent(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let scout = acme.worker("Scout").await;
    let task = assign(owner, &scout, json!({})).await;
    acme.next_run().await.unwrap().succeed().await;
    acme.app.skip_waits().await;
    acme.next_run().await.unwrap().succeed().await;

    let timer =
        json!({ "runtimeConfig": { "heartbeat": { "enabled": true, "intervalSec": 3600 } } });
    owner.patch(&format!("agents/{scout}"), timer).await.is(200);
    settle(&acme).await;
    assert_eq!(causes(owner).await, ["silent"]);

    let with_key = owner.agent_acting_for_me(&scout).await;
    comment(&with_key, &task, "I am at it again").await;
    assert_eq!(standing_of(owner, &task).await["kind"], "timer");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_answer_with_a_key_after_the_run_is_an_answer(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let scout = acme.worker("Scout").await;
    let with_key = owner.agent_acting_for_me(&scout).await;
    let task = assign(owner, &scout, json!({})).await;
    acme.next_run().await.unwrap().succeed().await;
    comment(&with_key, &task, "Which colour?").await;
    acme.app.skip_waits().await;
    assert!(acme.next_run().await.is_none());

    settle(&acme).await;
    assert_eq!(causes(owner).await, ["answered"]);
}
