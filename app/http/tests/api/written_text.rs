//! Markdown, names and settings, as people write them.

use foldback_testkit::*;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_page_of_comments_is_not_much_larger_than_what_was_written(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    owner.task(json!({ "title": "Tables" })).await;
    let table = format!(
        "{}\n{}\n{}",
        "|a".repeat(500),
        "|-".repeat(500),
        "|x\n".repeat(500)
    );
    for body in ["**first**", &table, "*last*"] {
        owner
            .post("issues/ACM-1/comments", json!({ "body": body }))
            .await
            .is(201);
    }
    let page = owner
        .get("issues/ACM-1/comments?html=true&order=asc")
        .await
        .is(200);
    let html = page.each("bodyHtml");

    assert_eq!(html[0], "<p><strong>first</strong></p>\n");
    assert!(html[1].len() < 2 * table.len(), "{}", html[1].len());
    assert_eq!(html[2], "<p><em>last</em></p>\n");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn code_quotes_a_mention_and_does_not_make_one(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let agent = acme.worker("Scout").await;
    let task = owner.task(json!({ "title": "Talk" })).await;
    owner.task(json!({ "title": "Named" })).await;
    let mention = format!("[@Scout](agent://{agent}) ACM-2");
    let comment = async |body: String| {
        owner
            .post("issues/ACM-1/comments", json!({ "body": body }))
            .await
            .is(201);
        owner.issue(&task).await["relatedWork"]["outbound"]
            .items()
            .len()
    };

    for quoted in [
        format!("Write `{mention}` to wake it"),
        format!("```\n{mention}\n```"),
        format!("Like so:\n\n    {mention}"),
    ] {
        assert_eq!(comment(quoted).await, 0);
    }
    assert!(acme.next_run().await.is_none());

    assert_eq!(comment(format!("`a` {mention} `b`")).await, 1);
    let run = acme.next_run().await.unwrap();
    assert_eq!(run.variable("WAKE_REASON"), "issue_comment_mentioned");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn names_clash_when_they_read_the_same_and_not_when_a_mark_differs(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    for name in ["ข้าว", "ข่าว", "Jos\u{E9}", "Jose\u{301}"] {
        acme.hire(json!({ "name": name })).await;
    }

    let agents = owner.get("C/agents").await.is(200);
    assert_eq!(
        agents.each("urlKey"),
        ["ข้าว", "ข่าว", "jos\u{E9}", "jos\u{E9}-2"]
    );

    let decomposed = owner.get("agents/JOSE%CC%81").await.is(200);
    assert_eq!(decomposed["name"], "Jos\u{E9}");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_key_from_an_earlier_release_lasts_as_long_as_the_name(pool: PgPool) {
    let acme = Company::new(pool).await;
    let agent = acme.hire(json!({ "name": "हिन्दी" })).await;
    let path = format!("agents/{agent}");
    acme.app.sql("UPDATE agents SET url_key = 'हिन-दी'").await;

    let edited = acme
        .owner
        .patch(&path, json!({ "title": "Editor" }))
        .await
        .is(200);
    assert_eq!(edited["urlKey"], "हिन-दी");

    let namesake = acme.hire(json!({ "name": "हिन्दी" })).await;
    let namesake = acme.owner.get(&format!("agents/{namesake}")).await.is(200);
    assert_eq!(namesake["name"], "हिन्दी 2");

    // Its first letter is a precomposed one, which a key made today takes apart.
    let old_key = "\u{95B}\u{930}";
    acme.owner.project(old_key, "open").await;
    acme.app
        .sql(&format!("UPDATE projects SET url_key = '{old_key}'"))
        .await;
    let path = "projects/%E0%A5%9B%E0%A4%B0";
    let edit = json!({ "name": old_key, "description": "Edited" });
    assert_eq!(
        acme.owner.patch(path, edit).await.is(200)["urlKey"],
        old_key
    );
    acme.owner.get(path).await.is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn names_are_listed_without_regard_to_accents(pool: PgPool) {
    let acme = Company::new(pool).await;
    for name in ["Zebra", "Łódź", "Émile"] {
        acme.owner.project(name, "open").await;
    }

    let shell = acme.owner.get("shell").await.is(200);
    assert_eq!(shell["projects"].each("name"), ["Émile", "Łódź", "Zebra"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_setting_without_effect_is_stored_and_warned_of(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let scout = acme.worker("Scout").await;
    let path = format!("agents/{scout}");

    assert_eq!(owner.get(&path).await.is(200)["configWarnings"], json!([]));

    let unused = json!({
        "adapterConfig": { "timeoutMs": 5, "timeoutSec": 5 },
        "runtimeConfig": { "heartbeat": { "cron": "0 9 * * *", "intervalSec": 60 } },
    });
    let agent = owner.patch(&path, unused).await.is(200);
    assert_eq!(agent["runtimeConfig"]["heartbeat"]["cron"], "0 9 * * *");
    assert_eq!(
        agent["configWarnings"],
        json!([
            "runtimeConfig.heartbeat.cron has no effect, because Foldback has no such setting",
            "adapterConfig.timeoutMs has no effect, because the process adapter has no such setting",
        ])
    );

    // Another agent does not read the settings, so it does not learn their names.
    let other = acme.agent("Other", owner).await;
    assert_eq!(other.get(&path).await.is(200)["configWarnings"], json!([]));

    let many: Value = (0..30).map(|number| (format!("x{number}"), 1)).collect();
    let agent = owner
        .patch(&path, json!({ "runtimeConfig": many }))
        .await
        .is(200);
    assert_eq!(
        agent["configWarnings"][20],
        "More settings have no effect: 12"
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_time_with_an_offset_is_an_instant(pool: PgPool) {
    let acme = Company::new(pool).await;
    acme.owner.task(json!({ "title": "Changed" })).await;
    acme.app
        .sql("UPDATE issues SET updated_at = '2030-01-31T00:30:00Z'")
        .await;

    for (since, count) in [
        ("2030-01-31T09:00:00+09:00", 1),
        ("2030-01-31T09:00:00%2B0900", 1),
        ("2030-01-31T10:00+0900", 0),
        ("2030-01-30T20:00:00-05:00", 0),
    ] {
        let titles = acme.owner.titles(&format!("updatedSince={since}")).await;
        assert_eq!(titles.len(), count, "{since}");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_shortened_title_or_file_name_keeps_each_letter_with_its_marks(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    // The 200th character is a letter, and the 201st its vowel mark.
    let title = format!("a{}", "กิ".repeat(200));
    let short = format!("a{}", "กิ".repeat(99));
    owner
        .request(json!({ "payload": { "title": title } }))
        .await;

    assert_eq!(
        owner.get("C/attention").await.is(200)["items"][0]["subject"]["title"],
        short
    );
    assert_eq!(
        owner.get("C/activity?limit=1").await.is(200)[0]["details"]["name"],
        short
    );

    let card = json!({ "interestPrompt": title });
    assert_eq!(
        owner.post("C/status-cards", card).await.is(201)["title"],
        short
    );

    owner.task(json!({})).await;
    let file = (&*format!("{title}.txt"), "text/plain");
    let stored = owner
        .upload("C/issues/ACM-1/attachments", file, "x")
        .await
        .is(201);
    assert_eq!(
        stored["originalFilename"],
        format!("{}.txt", "กิ".repeat(125))
    );
}
