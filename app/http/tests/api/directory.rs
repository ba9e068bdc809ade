use foldback_testkit::*;

async fn names(client: &Client, query: &str) -> Vec<String> {
    let found = client.get(&format!("C/people?{query}")).await.is(200);
    let entries = found.as_array().unwrap().iter();
    entries.map(|entry| entry["name"].text().into()).collect()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn people_are_found_however_their_names_are_typed(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let rename = format!("UPDATE users SET name = 'Zoë Łuk' WHERE id = '{}'", ada.id);
    acme.app.sql(&rename).await;
    acme.hire(json!({ "name": "Luke", "title": "Writer" }))
        .await;

    assert_eq!(names(&acme.owner, "q=%20LUK%20zoe").await, ["Zoë Łuk"]);
    assert_eq!(names(&acme.owner, "q=luk").await, ["Luke", "Zoë Łuk"]);
    assert_eq!(names(&acme.owner, "q=luk&kind=user").await, ["Zoë Łuk"]);
    assert_eq!(names(&acme.owner, "q=writer").await, ["Luke"]);
    assert_eq!(names(&acme.owner, "q=ada@").await, ["Zoë Łuk"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn someone_who_has_left_is_still_named_but_not_offered(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    acme.owner
        .delete(&format!("C/members/{}", ada.id))
        .await
        .is(200);

    assert!(names(&acme.owner, "q=ada").await.is_empty());
    let found = acme
        .owner
        .get(&format!("C/people?ids={}", ada.id))
        .await
        .is(200);
    assert_eq!(found[0]["name"], "ada");
    assert_eq!(found[0]["active"], false);
    assert_eq!(found[0]["detail"], Value::Null);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn another_companys_people_are_not_named(pool: PgPool) {
    let acme = Company::new(pool).await;
    let globex = acme.app.company("Globex").await;

    let query = format!("ids={}", globex.owner.id);
    assert!(names(&acme.owner, &query).await.is_empty());
    assert_eq!(names(&globex.owner, &query).await.len(), 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_plugin_is_no_colleague(pool: PgPool) {
    let acme = Company::new(pool).await;
    acme.plugin(&["issues.read"]).await;
    assert_eq!(acme.owner.get("shell").await.is(200)["colleagueCount"], 0);

    acme.member("ada").await;
    assert_eq!(acme.owner.get("shell").await.is(200)["colleagueCount"], 1);
    assert_eq!(names(&acme.owner, "").await.len(), 2);
}
