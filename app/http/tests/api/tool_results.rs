//! Whatever the data, a tool's result fits a model, and says how to get the rest.

use foldback_testkit::*;

const MAX_BYTES: usize = 38_000;

async fn small_result(client: &Client, tool: &str, arguments: Value) -> Value {
    let result = client.tool(tool, arguments).await;
    let bytes = result.to_string().len();
    assert!(bytes <= MAX_BYTES, "{tool} gave {bytes} bytes");
    result
}

/// The `more` of the part whose path ends so.
fn more_of(result: &Value, field: &str) -> Option<Value> {
    let parts = result["cut"]["parts"].as_array()?;
    let mut places = parts.iter().map(|part| &part["more"]);
    places
        .find(|more| more.text().contains(&format!("{field}:")))
        .cloned()
}

/// Follows the cuts of the text at `pointer` in a first result, and joins its pieces.
async fn whole_text(
    client: &Client,
    (tool, mut arguments): (&str, Value),
    mut result: Value,
    pointer: &str,
) -> String {
    let field = pointer.rsplit('/').next().unwrap();
    let mut text = result.pointer(pointer).unwrap().text().to_owned();
    while let Some(more) = more_of(&result, field) {
        text = text.strip_suffix("[… cut]").unwrap().to_owned();
        arguments["more"] = more;
        result = small_result(client, tool, arguments.clone()).await;
        text += result["rest"].text();
    }
    text
}

/// Its characters take one to six bytes in JSON, and no part of it repeats.
fn long_text(lines: usize) -> String {
    let lines = (0..lines).map(|line| format!("{line} \"買\" 🦀\u{1}\n"));
    lines.collect::<String>() + "End"
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn lists_come_in_small_pages_that_say_where_the_next_begins(pool: PgPool) {
    let acme = Company::new(pool).await;
    for number in 0..23 {
        let task = json!({ "title": format!("Errand {number}") });
        acme.owner.task(task).await;
    }

    let first = acme.owner.tool("list_issues", json!({})).await;
    let next = json!({ "cursor": first["nextCursor"] });
    let second = acme.owner.tool("list_issues", next).await;
    assert_eq!(first["items"].items().len(), 20);
    assert_eq!(second.get("nextCursor"), None);
    let titles = [first["items"].each("title"), second["items"].each("title")];
    assert_eq!(titles.concat(), acme.owner.titles("").await);

    let first = acme.owner.tool("search", json!({ "q": "errand" })).await;
    assert_eq!(first["nextOffset"], 20);
    let next = json!({ "q": "errand", "offset": 20 });
    let second = acme.owner.tool("search", next).await;
    assert_eq!(second["results"].items().len(), 3);
    assert_eq!(second.get("nextOffset"), None);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_page_of_long_comments_ends_early_and_loses_none(pool: PgPool) {
    let acme = Company::new(pool).await;
    acme.owner.task(json!({})).await;
    let bodies = Vec::from_iter((0..7).map(|number| number.to_string().repeat(15_000)));
    for body in &bodies {
        let comment = acme
            .owner
            .post("issues/ACM-1/comments", json!({ "body": body }));
        comment.await.is(201);
    }

    let mut arguments = json!({ "id": "ACM-1", "order": "asc", "limit": 1000 });
    let mut read = Vec::new();
    loop {
        let page = small_result(&acme.owner, "list_comments", arguments.clone()).await;
        read.extend(page["items"].each("body").into_iter().map(str::to_owned));
        match page.get("nextCursor") {
            Some(cursor) => arguments["cursor"] = cursor.clone(),
            None => break,
        }
    }
    assert!(read == bodies);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn each_long_text_of_a_task_can_be_read_to_its_end(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let description = long_text(4_000);
    let plan = long_text(6_000);
    let task = json!({ "title": "Long", "description": description });
    owner.task(task).await;
    let document = json!({ "id": "ACM-1", "key": "plan", "body": plan });
    let saved = small_result(owner, "put_document", document).await;
    assert!(saved["cut"]["note"].text().contains("Everything was saved"));
    assert!(saved["latestRevisionId"].is_string());

    let call = ("get_heartbeat_context", json!({ "id": "ACM-1" }));
    let context = small_result(owner, call.0, call.1.clone()).await;
    assert_eq!(context["issue"]["title"], "Long");
    let read = whole_text(owner, call.clone(), context.clone(), "/issue/description").await;
    assert!(read == description);
    let read = whole_text(owner, call, context, "/issue/planDocument/body").await;
    assert!(read == plan);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_rest_of_a_long_comment_is_found_after_another_has_come(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    owner.task(json!({})).await;
    let body = long_text(4_000);
    let long = json!({ "id": "ACM-1", "body": body });
    owner.tool("add_comment", long).await;

    let call = ("list_comments", json!({ "id": "ACM-1" }));
    let page = small_result(owner, call.0, call.1.clone()).await;
    let later = json!({ "id": "ACM-1", "body": "x".repeat(100_000) });
    owner.tool("add_comment", later).await;

    assert!(whole_text(owner, call, page, "/items/0/body").await == body);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_long_list_without_a_cursor_goes_on_by_more(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    owner.task(json!({})).await;
    for title in ["a", "b", "c", "d", "e"] {
        let product = json!({
            "id": "ACM-1", "type": "branch", "provider": "git", "title": title, "summary": title.repeat(15_000),
        });
        owner.tool("create_work_product", product).await;
    }

    let mut arguments = json!({ "id": "ACM-1" });
    let mut result = small_result(owner, "list_work_products", arguments.clone()).await;
    let mut titles = result["items"].each("title").concat();
    while let Some(more) = more_of(&result, "items") {
        arguments["more"] = more;
        result = small_result(owner, "list_work_products", arguments.clone()).await;
        titles += &result["rest"].each("title").concat();
    }
    assert_eq!(titles, "edcba");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_payload_of_very_many_fields_is_given_as_text(pool: PgPool) {
    let acme = Company::new(pool).await;
    let fields = (0..4_000).map(|number| (format!("row/{number}"), number));
    let payload = Value::from_iter(fields);
    let id = acme.owner.request(json!({ "payload": payload })).await;

    let call = ("get_approval", json!({ "id": id }));
    let approval = small_result(&acme.owner, call.0, call.1.clone()).await;
    let text = whole_text(&acme.owner, call, approval, "/payload").await;

    assert!(serde_json::from_str::<Value>(&text).unwrap() == payload);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn nulls_and_filler_are_left_out_but_not_from_what_someone_wrote(pool: PgPool) {
    let acme = Company::new(pool).await;
    let payload = json!({ "title": "Print it", "format": "A4", "colour": null });
    let id = acme.owner.request(json!({ "payload": payload })).await;
    acme.owner.project("Website", "open").await;

    let approval = acme.owner.tool("get_approval", json!({ "id": id })).await;
    assert_eq!(approval["payload"], payload);
    assert_eq!(approval.get("decisionNote"), None);
    let projects = acme.owner.tool("list_projects", json!({})).await;
    assert_eq!(projects["items"][0]["name"], "Website");
    assert_eq!(projects["items"][0].get("goalIds"), None);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_made_up_place_is_refused_and_shows_nothing_of_a_hidden_task(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let task = json!({ "title": "買", "visibility": "private" });
    ada.task(task).await;
    let tool = "get_heartbeat_context";

    for more in [
        "issue",
        "issue/title:1",
        "issue/title:9",
        "nothing:0",
        "ancestors:-1",
    ] {
        let refusal = ada.tool_error(tool, json!({ "id": "ACM-1", "more": more }));
        assert_eq!(refusal.await["details"][0]["path"][0], "more", "{more}");
    }
    let blank = ada.tool(tool, json!({ "id": "ACM-1", "more": "" })).await;
    assert_eq!(blank["issue"]["title"], "買");

    let hidden = json!({ "id": "ACM-1", "more": "issue/title:0" });
    let missing = json!({ "id": "ACM-9", "more": "issue/title:0" });
    assert_eq!(
        acme.owner.tool_error(tool, hidden).await,
        acme.owner.tool_error(tool, missing).await
    );
}
