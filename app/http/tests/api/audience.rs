//! The sharing panel's data, and previews that stay small in a large company.

use foldback_testkit::*;

async fn add_members(acme: &Company, count: usize) {
    let company = &acme.id;
    acme.app
        .sql(&format!(
            "INSERT INTO users (id, email, name)
             SELECT 'extra-' || n, 'extra-' || n || '@example.com', 'Sam Lee' FROM generate_series(1, {count}) n;
             INSERT INTO memberships (company_id, user_id, role)
             SELECT '{company}', id, 'member' FROM users WHERE id LIKE 'extra-%'"
        ))
        .await;
}

async fn summary(manager: &Client, work: &str, visibility: &str) -> Value {
    let change = json!({ "visibility": visibility, "summary": true });
    let path = format!("{work}/access-preview");
    manager.post(&path, change).await.is(200)
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_audience_has_each_reason_nearest_first_and_no_hidden_origin(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    let project = owner.project("Deals", "private").await;
    let top = owner
        .task(json!({ "title": "Top", "projectId": project }))
        .await;
    let middle = owner
        .task(json!({ "title": "Middle", "parentId": top }))
        .await;
    owner.share(&middle, &maya).await;
    let leaf = maya
        .task(json!({ "title": "Leaf", "parentId": middle }))
        .await;
    let path = format!("issues/{leaf}/audience");

    let holders = &owner.get(&path).await.is(200)["holders"];
    assert_eq!(
        holders["origins"].each("title"),
        ["Leaf", "Middle", "Top", "Deals"]
    );
    assert_eq!(holders["people"], 2);
    let first = &holders["listed"][0];
    assert_eq!(first["subject"], json!({ "user": maya.id }));
    assert_eq!(first["reasons"].each("source"), ["owner", "explicit"]);

    let hers = maya.get(&path).await.is(200);
    assert_eq!(hers["holders"]["origins"].each("title"), ["Leaf", "Middle"]);
    assert_eq!(hers["ties"]["othersInherit"], true);

    let unmanaged = maya.get(&format!("issues/{middle}/audience")).await.is(200);
    assert_eq!(unmanaged["youManage"], false);
    assert_eq!(unmanaged["holders"], Value::Null);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_large_audience_is_counted_and_can_be_searched(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    add_members(&acme, 30).await;
    let project = format!("projects/{}", owner.project("Deals", "private").await);
    for number in 1..=30 {
        let member = json!({ "subjectType": "user", "subjectId": format!("extra-{number}") });
        let members = format!("{project}/access-members");
        owner.post(&members, member).await.is(201);
    }

    let holders = &owner.get(&format!("{project}/audience")).await.is(200)["holders"];
    assert_eq!(holders["listed"].each("name").len(), 20);
    assert_eq!(holders["listed"][0]["subject"], json!({ "user": owner.id }));
    assert_eq!(holders["matching"], 31);

    let search = format!("{project}/audience?q=EXTRA-27");
    let found = &owner.get(&search).await.is(200)["holders"];
    assert_eq!(found["listed"].each("email"), ["extra-27@example.com"]);
    assert_eq!(found["people"], 31);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_summary_names_those_who_stand_out_and_counts_everyone_else(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let maya = acme.member("maya").await;
    add_members(&acme, 500).await;
    let top = owner.task(json!({})).await;
    maya.task(json!({ "parentId": top })).await;

    let preview = summary(owner, &format!("issues/{top}"), "private").await;
    assert_eq!(
        preview["loses"],
        json!([{ "subjectType": "user", "subjectId": maya.id, "issueCount": 1 }])
    );
    assert_eq!(
        preview["summary"],
        json!({
            "moreGains": null,
            "moreLosses": {
                "everyoneElse": true,
                "people": 500,
                "agents": 0,
                "minIssueCount": 2,
                "maxIssueCount": 2,
            },
            "youLoseAccess": false,
            "leavesNoOwner": false,
            "readers": [{ "user": owner.id }],
            "moreReaders": 0,
        })
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn hiding_a_leavers_work_does_what_its_preview_says(pool: PgPool) {
    let acme = Company::new(pool).await;
    let admin = &acme.owner;
    let leaver = acme.member("leaver").await;
    let project = leaver.project("Site", "open").await;
    let other = leaver.project("Shop", "open").await;
    let task = leaver.task(json!({ "projectId": other })).await;
    let membership = format!("C/members/{}", leaver.id);
    admin.delete(&membership).await.is(200);

    for work in [format!("projects/{project}"), format!("issues/{task}")] {
        let preview = &summary(admin, &work, "private").await["summary"];
        assert_eq!(preview["youLoseAccess"], true);
        assert_eq!(preview["leavesNoOwner"], true);
        assert_eq!(preview["readers"], json!([]));

        let hiding = json!({ "visibility": "private" });
        admin.patch(&work, hiding).await.is(200);
        admin.get(&work).await.is(404);
    }
    let ownerless = admin.get("C/orphaned-work").await.is(200);
    assert_eq!(ownerless.each("id"), [project, task]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_explanation_can_count_those_for_whom_an_agent_reads(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.worker("Scout").await;
    add_members(&acme, 30).await;
    let task = acme.owner.task(json!({})).await;

    let path = format!("issues/{task}/access-explain?subjectType=agent&subjectId={agent}&limit=1");
    let explained = acme.owner.get(&path).await.is(200);
    assert_eq!(explained["actsForUserIds"], json!([acme.owner.id]));
    assert_eq!(explained["actsForMore"], 30);
}
