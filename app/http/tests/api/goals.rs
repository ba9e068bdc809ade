//! The company's goals, and the projects and routines that serve them. Goals on tasks are in `tracking/`.

use foldback_testkit::*;

async fn add(who: &Client, title: &str, parent: Option<&str>) -> String {
    let fields = json!({ "title": title, "parentId": parent });
    let goal = who.post("C/goals", fields).await.is(201);
    goal["id"].text().into()
}

async fn edit(who: &Client, id: &str, fields: Value) -> Reply {
    who.patch(&format!("goals/{id}"), fields).await
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_goal_is_created_listed_changed_and_deleted(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let fields = json!({ "title": "Grow", "description": null, "idempotencyKey": "once" });
    let goal = ada.post("C/goals", fields.clone()).await.is(201);
    assert_eq!(goal["level"], "task");
    assert_eq!(goal["status"], "planned");
    assert_eq!(ada.post("C/goals", fields).await.is(200), goal);
    assert_eq!(ada.get("C/goals").await.is(200), json!([goal]));

    let id = goal["id"].text();
    let fields = json!({ "description": "**More**", "level": "company", "status": "Active" });
    let edited = edit(&ada, id, fields.clone()).await.is(200);
    assert_eq!(edited["title"], "Grow");
    assert_eq!(edited["status"], "active");
    assert_eq!(edit(&ada, id, fields).await.is(200), edited);
    let refused = edit(&ada, id, json!({ "status": "done" })).await;
    refused.fails(400, "planned, active, achieved, cancelled");

    let feed = acme.owner.get("C/activity?entityType=goal").await.is(200);
    assert_eq!(feed.each("action"), ["goal.updated", "goal.created"]);
    let details = json!({ "name": "Grow", "fields": ["description", "level", "status"] });
    assert_eq!(feed[0]["details"], details);

    let path = format!("goals/{id}");
    assert_eq!(ada.get(&path).await.is(200), edited);
    assert_eq!(ada.delete(&path).await.is(200), edited);
    ada.get(&path).await.fails(404, "Goal not found");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_goal_has_one_owner_who_is_in_the_company(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let scout = acme.worker("Scout").await;
    let goal = add(owner, "Grow", None).await;
    let to_agent = json!({ "ownerAgentId": scout });
    edit(owner, &goal, to_agent).await.is(200);
    let to_person = json!({ "ownerUserId": owner.id });
    let edited = edit(owner, &goal, to_person).await.is(200);
    assert_eq!(edited["ownerAgentId"], Value::Null);
    assert_eq!(edited["ownerUserId"], owner.id);

    let both = json!({ "ownerUserId": owner.id, "ownerAgentId": scout });
    edit(owner, &goal, both).await.fails(400, "one owner");
    for field in ["ownerUserId", "ownerAgentId"] {
        let refused = edit(owner, &goal, json!({ field: UNUSED })).await;
        refused.fails(422, field);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn goals_form_no_cycle_and_nest_eight_deep(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let mut chain = Vec::<String>::new();
    for _ in 0..8 {
        let goal = add(&owner, "Step", chain.last().map(String::as_str)).await;
        chain.push(goal);
    }
    let ninth = json!({ "title": "Step", "parentId": chain[7] });
    owner.post("C/goals", ninth).await.fails(422, "too_deep");
    for parent in [&chain[0], &chain[5]] {
        let moved = edit(&owner, &chain[0], json!({ "parentId": parent })).await;
        moved.fails(422, "cycle");
    }

    let pair = add(&owner, "Pair", None).await;
    add(&owner, "Lower", Some(&pair)).await;
    let under = async |parent: &str| edit(&owner, &pair, json!({ "parentId": parent })).await;
    under(&chain[6]).await.fails(422, "too_deep");
    under(UNUSED).await.fails(404, "Parent goal not found");
    under(&chain[5]).await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn of_two_moves_that_together_would_close_a_cycle_one_is_refused(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let left = add(&owner, "Left", None).await;
    let right = add(&owner, "Right", None).await;
    let first = edit(&owner, &left, json!({ "parentId": right }));
    let second = edit(&owner, &right, json!({ "parentId": left }));
    let (first, second) = tokio::join!(first, second);
    let mut statuses = [first.status, second.status];
    statuses.sort();
    assert_eq!(statuses, [200, 422]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_company_has_at_most_a_thousand_goals(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let fill = "INSERT INTO goals (id, company_id, title)
        SELECT gen_random_uuid(), id, 'Goal ' || n FROM companies, generate_series(1, 999) n";
    acme.app.sql(fill).await;
    add(owner, "Last", None).await;
    let refused = owner.post("C/goals", json!({ "title": "More" })).await;
    refused.fails(422, "1000 goals");
    for path in ["C/goals", "C/goal-tree"] {
        assert_eq!(owner.get(path).await.is(200).items().len(), 1000);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn any_member_edits_a_goal_but_only_its_maker_or_an_admin_deletes_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let ben = acme.member("ben").await;
    let viewer = acme.person("vic", Role::Viewer).await;
    let goal = add(&ada, "Grow", None).await;
    let path = format!("goals/{goal}");
    let start = json!({ "status": "active" });
    let refused = edit(&viewer, &goal, start.clone()).await;
    refused.fails(403, "read_only");
    edit(&ben, &goal, start).await.is(200);
    ben.delete(&path).await.fails(403, "whoever made a goal");
    acme.owner.delete(&path).await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_goal_of_another_company_is_as_missing_as_an_unused_id(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let globex = acme.app.company("Globex").await;
    let foreign = add(&globex.owner, "Grow", None).await;
    let replies = async |id: &str| {
        let path = format!("goals/{id}");
        let subgoal = json!({ "title": "x", "parentId": id });
        let project = json!({ "name": "x", "goalIds": [id] });
        let routine = json!({ "title": "x", "goalId": id });
        [
            owner.get(&path).await.is(404),
            owner.get(&format!("{path}/page")).await.is(404),
            owner.patch(&path, json!({ "title": "x" })).await.is(404),
            owner.delete(&path).await.is(404),
            owner.post("C/goals", subgoal).await.is(404),
            owner.post("C/projects", project).await.is(404),
            owner.post("C/routines", routine).await.is(404),
        ]
    };
    assert_eq!(replies(&foreign).await, replies(UNUSED).await);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_project_takes_goals_under_either_of_paperclips_names(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let grow = add(&owner, "Grow", None).await;
    let save = add(&owner, "Save", None).await;
    let fields = json!({ "name": "Site", "goalId": grow });
    let project = owner.post("C/projects", fields).await.is(201);
    assert_eq!(project["goalIds"], json!([grow]));

    let both = json!({ "goalIds": [save, grow, save], "goalId": null });
    let edited = owner.patch("projects/site", both).await.is(200);
    assert_eq!(edited["goalIds"], json!([save, grow]));
    assert_eq!(edited["goalId"], save);
    assert_eq!(edited["goals"].each("title"), ["Save", "Grow"]);
    assert_eq!(owner.get("projects/site").await.is(200), edited);
    let feed = owner.get("C/activity?entityType=project").await.is(200);
    assert_eq!(feed[0]["details"]["fields"], json!(["goalIds"]));

    let unrelated = json!({ "status": "planned" });
    let edited = owner.patch("projects/site", unrelated).await.is(200);
    assert_eq!(edited["goalIds"], json!([save, grow]));
    let too_many = json!({ "goalIds": vec![&grow; 51] });
    let refused = owner.patch("projects/site", too_many).await;
    refused.fails(400, "at most 50");
    let none = json!({ "goalId": null });
    let edited = owner.patch("projects/site", none).await.is(200);
    assert_eq!(edited["goals"], json!([]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn two_people_who_change_a_projects_goals_keep_each_others(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ada = acme.member("ada").await;
    let grow = add(owner, "Grow", None).await;
    let save = add(owner, "Save", None).await;
    let hire = add(owner, "Hire", None).await;
    let fields = json!({ "name": "Site", "goalIds": [grow, save] });
    owner.post("C/projects", fields).await.is(201);

    let adding = owner.patch("projects/site", json!({ "addGoalIds": [hire] }));
    let removing = ada.patch("projects/site", json!({ "removeGoalIds": [grow] }));
    let (added, removed) = tokio::join!(adding, removing);
    added.is(200);
    removed.is(200);
    let project = ada.get("projects/site").await.is(200);
    assert_eq!(project["goals"].each("title"), ["Save", "Hire"]);

    let again = json!({ "addGoalIds": [save], "removeGoalIds": [grow, UNUSED] });
    assert_eq!(ada.patch("projects/site", again).await.is(200), project);
    let unused = json!({ "addGoalIds": [UNUSED] });
    let refused = ada.patch("projects/site", unused).await;
    refused.fails(404, "Goal not found");
    let both = json!({ "addGoalIds": [grow], "removeGoalIds": [grow] });
    let refused = ada.patch("projects/site", both).await;
    refused.fails(400, "removeGoalIds");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn adding_gives_a_project_no_more_than_fifty_goals(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let fill = "INSERT INTO goals (id, company_id, title)
        SELECT gen_random_uuid(), id, 'Goal ' || n FROM companies, generate_series(1, 51) n";
    acme.app.sql(fill).await;
    let goals = owner.get("C/goals").await.is(200);
    let ids = goals.each("id");
    let fields = json!({ "name": "Site", "goalIds": ids[..50] });
    owner.post("C/projects", fields).await.is(201);

    let one_more = json!({ "addGoalIds": [ids[50]] });
    let refused = owner.patch("projects/site", one_more).await;
    refused.fails(422, "at most 50 goals");
    let exchange = json!({ "addGoalIds": [ids[50]], "removeGoalIds": [ids[0]] });
    let edited = owner.patch("projects/site", exchange).await.is(200);
    assert_eq!(edited["goalIds"], json!(ids[1..]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_routines_tasks_get_its_goal_and_it_outlasts_the_goal(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let grow = add(&owner, "Grow", None).await;
    let save = add(&owner, "Save", None).await;
    let fields =
        json!({ "title": "Report", "goalId": grow, "concurrencyPolicy": "always_enqueue" });
    let routine = owner.post("C/routines", fields).await.is(201);
    assert_eq!(routine["goalId"], grow);
    let path = format!("routines/{}", routine["id"].text());
    let next_tasks_goal = async || {
        let firing = owner.post(&format!("{path}/run"), json!({})).await.is(202);
        owner.issue(firing["linkedIssueId"].text()).await["goalId"].take()
    };
    assert_eq!(next_tasks_goal().await, grow);

    let refused = owner.patch(&path, json!({ "goalId": UNUSED })).await;
    refused.fails(404, "Goal not found");
    owner.patch(&path, json!({ "goalId": save })).await.is(200);
    assert_eq!(next_tasks_goal().await, save);
    owner.delete(&format!("goals/{save}")).await.is(200);
    assert_eq!(next_tasks_goal().await, Value::Null);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn progress_counts_subgoals_and_only_what_the_viewer_reads(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ada = acme.member("ada").await;
    let grow = add(owner, "Grow", None).await;
    let save = add(owner, "Save", None).await;
    let abroad = add(owner, "Go abroad", Some(&grow)).await;
    ada.task(json!({ "goalId": grow, "status": "done" })).await;
    ada.task(json!({ "goalId": save, "status": "todo" })).await;
    let fields = json!({ "name": "Merger", "visibility": "private", "goalIds": [abroad, grow] });
    let merger = ada.post("C/projects", fields).await.is(201);
    let secret = json!({ "projectId": merger["id"], "status": "todo" });
    ada.task(secret).await;

    let tree = ada.get("C/goal-tree").await.is(200);
    assert_eq!(tree.each("title"), ["Grow", "Go abroad", "Save"]);
    assert_eq!(tree[1]["depth"], 1);
    let both = json!({ "byStatus": { "todo": 1, "done": 1 } });
    assert_eq!(tree[0]["progress"], both);
    assert_eq!(tree[1]["progress"]["byStatus"], json!({ "todo": 1 }));
    assert_eq!(tree[2]["progress"]["byStatus"], json!({ "todo": 1 }));
    let path = format!("goals/{grow}/page");
    let page = ada.get(&path).await.is(200);
    assert_eq!(page["progress"], both);
    assert_eq!(page["taskCount"], 1);
    assert_eq!(page["projects"][0]["project"]["name"], "Merger");

    let page = owner.get(&path).await.is(200);
    assert_eq!(page["progress"]["byStatus"], json!({ "done": 1 }));
    assert_eq!(page["subgoals"][0]["progress"]["byStatus"], json!({}));
    assert_eq!(page["projects"], json!([]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_deleted_goal_leaves_hidden_work_and_its_subgoals_move_up(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let ada = acme.member("ada").await;
    let top = add(owner, "Top", None).await;
    let middle = add(owner, "Middle", Some(&top)).await;
    let bottom = add(&ada, "Bottom", Some(&middle)).await;
    let fields = json!({ "name": "Merger", "visibility": "private", "goalIds": [middle, top] });
    let merger = ada.post("C/projects", fields).await.is(201);
    let secret = ada.task(json!({ "projectId": merger["id"] })).await;
    assert_eq!(ada.issue(&secret).await["goalId"], middle);

    owner.delete(&format!("goals/{middle}")).await.is(200);
    assert_eq!(ada.issue(&secret).await["goalId"], Value::Null);
    let merger = ada.get("projects/merger").await.is(200);
    assert_eq!(merger["goalIds"], json!([top]));
    let bottom = ada.get(&format!("goals/{bottom}")).await.is(200);
    assert_eq!(bottom["parentId"], top);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_that_has_read_private_work_writes_no_text_on_a_goal(pool: PgPool) {
    let acme = Company::new(pool).await;
    let scout = acme.worker("Scout").await;
    let goal = add(&acme.owner, "Grow", None).await;
    let fields = json!({ "visibility": "private", "assigneeAgentId": scout });
    acme.owner.task(fields).await;
    let run = acme.next_run().await.unwrap().client;

    let created = run.post("C/goals", json!({ "title": "Hush" })).await;
    created.fails(403, "would_disclose");
    for field in ["title", "description"] {
        let edited = edit(&run, &goal, json!({ field: "Hush" })).await;
        edited.fails(403, "would_disclose");
    }
    let goals = run.tool("list_goals", json!({})).await;
    assert_eq!(goals["items"].each("title"), ["Grow"]);
}
