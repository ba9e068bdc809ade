//! The MCP tools' schemas, their defaults, and what they say of the caller.

use foldback_testkit::*;

fn check_schema(path: &str, schema: &Value) {
    let keywords = [
        "type",
        "description",
        "enum",
        "items",
        "properties",
        "required",
    ];
    for keyword in schema.as_object().unwrap().keys() {
        assert!(keywords.contains(&keyword.as_str()), "{path} has {keyword}");
    }
    for value in schema["enum"].as_array().into_iter().flatten() {
        assert!(value.is_string(), "{path}");
    }
    match schema["type"].as_str() {
        Some("array") => check_schema(&format!("{path}[]"), &schema["items"]),
        Some("object") => {
            let properties = schema["properties"].as_object();
            let properties = properties.unwrap_or_else(|| panic!("{path} has no properties"));
            assert!(!properties.is_empty() || !path.contains('.'), "{path}");
            for name in schema["required"].as_array().into_iter().flatten() {
                assert!(properties.contains_key(name.text()), "{path} lacks {name}");
            }
            for (name, property) in properties {
                check_schema(&format!("{path}.{name}"), property);
            }
        }
        Some("string" | "integer" | "number" | "boolean") => {}
        _ => panic!("{path} has the type {}", schema["type"]),
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_list_of_tools_is_small_and_plain_enough_for_every_provider(pool: PgPool) {
    let acme = Company::new(pool).await;
    let scout = acme.agent("Scout", &acme.owner).await;

    let list = scout.mcp("tools/list", json!({})).await;

    let bytes = list.to_string().len();
    assert!(bytes < 24_500, "{bytes} bytes");
    assert!(!list.to_string().contains("companyId"));
    assert!(list["tools"].each("name").contains(&"read_file"));
    for tool in list["tools"].items() {
        let name = tool["name"].text();
        assert!(format!("mcp__foldback__{name}").len() <= 64);
        check_schema(name, &tool["inputSchema"]);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_person_in_two_companies_is_asked_which(pool: PgPool) {
    let acme = Company::new(pool).await;
    let second = json!({ "name": "Bolt" });
    let second = acme.owner.post("companies", second).await.is(201);

    let list = acme.owner.mcp("tools/list", json!({})).await;
    let mut tools = list["tools"].items().iter();
    let who = tools.find(|tool| tool["name"] == "who_am_i").unwrap();
    assert_eq!(who["inputSchema"]["required"], json!(["companyId"]));

    let refusal = acme.owner.tool_error("who_am_i", json!({})).await;
    assert_eq!(refusal["error"], "companyId: is required");
    let in_second = json!({ "companyId": second["id"] });
    let me = acme.owner.tool("who_am_i", in_second).await;
    assert_eq!(me["company"]["name"], "Bolt");
    assert_eq!(me["person"]["role"], "owner");
    assert_eq!(me.get("agent"), None);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_run_learns_who_it_is_and_whether_it_is_contained(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    for (contained, visibility, reach) in [
        (false, "private", "uncontained"),
        (true, "open", "open_work"),
        (true, "private", "private_work"),
    ] {
        let agent = json!({
            "name": reach, "adapterConfig": { "command": "true" }, "runtimeConfig": { "contained": contained },
        });
        let agent = acme.hire(agent).await;
        let task = json!({ "visibility": visibility, "assigneeAgentId": agent });
        let task = ada.task(task).await;
        let run = acme.next_run().await.unwrap();

        let me = run.client.tool("who_am_i", json!({})).await;

        assert_eq!(me["agent"]["id"], agent);
        assert_eq!(me["company"]["id"], acme.id);
        assert_eq!(me["person"]["id"], ada.id);
        assert_eq!(me["run"]["id"], run.id);
        assert_eq!(me["run"]["reach"], reach);
        assert_eq!(me["task"]["id"], task);
        assert_eq!(me["task"]["visibility"], visibility);
        assert_eq!(me["contained"], contained);
        run.succeed().await;
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_takes_and_hands_on_a_task_without_knowing_its_own_id(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let agent = acme.worker("Scout").await;
    acme.owner.task(json!({ "title": "Mine" })).await;
    acme.owner.task(json!({ "title": "Not mine" })).await;
    acme.owner.wake(&agent, None).await;
    let scout = acme.next_run().await.unwrap().client;

    let taken = scout.tool("checkout_issue", json!({ "id": "acm-1" })).await;
    assert_eq!(taken["assigneeAgentId"], agent);
    let own = json!({ "assigneeAgentId": [" Me "] });
    let own = scout.tool("list_issues", own).await;
    assert_eq!(own["items"].each("title"), ["Mine"]);

    let found = scout.tool("find_members", json!({ "q": "ADA" })).await;
    let person = &found["members"][0]["id"];
    let handover = json!({ "id": "ACM-1", "assigneeAgentId": "none", "assigneeUserId": person });
    scout.tool("update_issue", handover).await;
    let task = ada.issue("ACM-1").await;
    assert_eq!(task["assigneeUserId"], ada.id);
    assert_eq!(task["assigneeAgentId"], Value::Null);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_agent_lists_its_colleagues_and_the_projects_that_it_can_read(pool: PgPool) {
    let acme = Company::new(pool).await;
    let scout = acme.agent("Scout", &acme.owner).await;
    acme.worker("Quill").await;
    acme.owner.project("Website", "open").await;
    acme.owner.project("Merger", "private").await;

    let agents = scout.tool("list_agents", json!({})).await;
    assert_eq!(agents["items"].each("name"), ["Scout", "Quill"]);
    assert_eq!(agents["items"][0].get("adapterConfig"), None);
    let own = scout.tool("get_agent", json!({ "id": "scout" })).await;
    assert!(own["adapterConfig"].is_object());
    let projects = scout.tool("list_projects", json!({})).await;
    assert_eq!(projects["items"].each("name"), ["Website"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn only_those_who_may_hire_learn_the_options_and_no_key_is_among_them(pool: PgPool) {
    let acme = Company::new(pool).await;
    let connection = json!({ "name": "Main", "provider": "openai", "apiKey": "made-up-key" });
    let connection = acme.owner.post("C/model-connections", connection).await;
    connection.is(201);
    let ceo = acme.hire(json!({ "name": "Atlas", "role": "ceo" })).await;
    let ceo = acme.owner.agent_acting_for_me(&ceo).await;

    let options = ceo.tool("get_hiring_options", json!({})).await;
    assert_eq!(options["needsApproval"], true);
    assert_eq!(options["connections"].each("name"), ["Main"]);
    assert!(!options.to_string().contains("made-up-key"));

    let scout = acme.agent("Scout", &acme.owner).await;
    scout.get("C/hiring-options").await.fails(403, "forbidden");
    let viewer = acme.person("vic", Role::Viewer).await;
    viewer.get("C/hiring-options").await.is(403);
}
