//! Model connections: who may change them, what becomes of their keys, and that changing one lets nobody in.

use foldback_model::ConnectionId;
use foldback_service::{SecretKey, adopt_secret_key};
use foldback_testkit::*;

const KEY: &str = "sk-hush-1";

async fn add(admin: &Client, fields: Value) -> Reply {
    let mut request = json!({ "name": "Main", "provider": "anthropic", "apiKey": KEY });
    for (name, value) in fields.as_object().unwrap() {
        request[name] = value.clone();
    }
    admin.post("C/model-connections", request).await
}

async fn list(reader: &Client) -> Value {
    reader.get("C/model-connections").await.is(200)
}

fn path(connection: &Value) -> String {
    format!("model-connections/{}", connection["id"].text())
}

async fn replace(admin: &Client, connection: &Value, fields: Value) -> Reply {
    let path = format!("{}/replace", path(connection));
    admin.post(&path, fields).await
}

fn price(model: &str, cents: f64) -> Value {
    json!({ "model": model, "inputCentsPerMillion": cents, "outputCentsPerMillion": 1500.0 })
}

fn engine_on(connection: &Value, name: &str) -> Value {
    let settings = json!({ "engine": "claude", "connectionId": connection["id"], "model": "m" });
    json!({ "name": name, "adapterType": "acp", "adapterConfig": settings })
}

async fn connection_of(acme: &Company, agent: &str) -> Value {
    let agent = acme.owner.get(&format!("agents/{agent}")).await.is(200);
    agent["adapterConfig"]["connectionId"].clone()
}

/// What the gateway would send.
async fn stored_key(acme: &Company, connection: &Value) -> Option<String> {
    let id: ConnectionId = connection["id"].text().parse().unwrap();
    let query = sqlx::query_scalar("SELECT sealed_key FROM model_connections WHERE id = $1");
    let sealed: Option<String> = query.bind(id).fetch_one(&acme.app.pool).await.unwrap();
    let key: SecretKey = SECRET_KEY.parse().unwrap();
    sealed.map(|sealed| key.open(id, "model_connection", &sealed).unwrap())
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_key_is_trimmed_and_encrypted_and_shows_nowhere(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let pasted = json!({ "apiKey": format!(" {KEY}\n"), "idempotencyKey": "once" });
    let created = add(owner, pasted.clone()).await.is(201);
    assert_eq!(add(owner, pasted).await.is(200), created);
    assert_eq!(created["hasKey"], true);
    assert_eq!(stored_key(&acme, &created).await.unwrap(), KEY);

    let mut seen = format!("{created}{}", list(owner).await);
    let too_long = format!("sk-hush{}", "x".repeat(8192));
    for wrong in [
        "sk-hush\r\nHost: x",
        "Bearer sk-hush",
        "sk-hushé",
        &too_long,
    ] {
        let refused = add(owner, json!({ "apiKey": wrong })).await;
        refused.fails(400, "apiKey");
        seen += &refused.text;
    }
    seen += &acme.app.dump().await;
    assert!(!seen.contains("sk-hush"));
    assert_eq!(list(owner).await.items().len(), 1);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn admins_write_and_people_and_hiring_agents_read(pool: PgPool) {
    let acme = Company::new(pool).await;
    let connection = add(&acme.owner, json!({})).await.is(201);
    let engine = acme.hire(engine_on(&connection, "Forge")).await;
    let member = acme.member("maya").await;
    let viewer = acme.person("victor", Role::Viewer).await;
    let worker = acme.agent("Worker", &acme.owner).await;
    let hire = json!({ "name": "Recruiter", "permissions": { "canCreateAgents": true } });
    let recruiter = acme.hire(hire).await;
    let recruiter = acme.owner.agent_acting_for_me(&recruiter).await;
    let stranger = acme.app.company("Globex").await.owner;

    assert_eq!(list(&viewer).await[0]["agentIds"], json!([engine]));
    assert_eq!(list(&recruiter).await[0]["id"], connection["id"]);
    assert_eq!(list(&recruiter).await[0]["agentIds"], json!([]));
    let refused = worker.get("C/model-connections").await;
    refused.fails(403, "canCreateAgents");
    assert_eq!(list(&stranger).await, json!([]));

    let path = path(&connection);
    for (caller, status) in [(&member, 403), (&recruiter, 403), (&stranger, 404)] {
        caller.patch(&path, json!({ "name": "x" })).await.is(status);
        let new_key = json!({ "apiKey": "x" });
        replace(caller, &connection, new_key).await.is(status);
        caller.delete(&path).await.is(status);
    }
    add(&member, json!({})).await.fails(403, "admin_required");
    add(&recruiter, json!({})).await.is(403);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_address_is_taken_as_people_paste_it(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    // Each row has the provider, what is pasted, and what is stored.
    let cases = "
        anthropic HTTPS://API.Anthropic.com/ https://api.anthropic.com/v1
        anthropic https://proxy.test/anthropic/v1/messages https://proxy.test/anthropic/v1
        anthropic https://openrouter.ai/api https://openrouter.ai/api/v1
        openai https://openrouter.ai https://openrouter.ai/api/v1
        openai https://openrouter.ai/api/v1/chat/completions https://openrouter.ai/api/v1
        openai https://proxy.test/openai https://proxy.test/openai/v1
        openai https://proxy.test/v1beta/openai/ https://proxy.test/v1beta/openai
        openai http://ollama.test:11434/api/chat http://ollama.test:11434/v1
        openai http://ollama.test:11434/v1// http://ollama.test:11434/v1
        gemini https://proxy.test https://proxy.test/v1beta
        gemini https://proxy.test/v1/models https://proxy.test/v1";
    for case in cases.trim().lines() {
        let words = Vec::from_iter(case.split_whitespace());
        let fields = json!({ "provider": words[0], "baseUrl": format!(" {} ", words[1]) });
        assert_eq!(add(&owner, fields).await.is(201)["baseUrl"], words[2]);
    }
    for (wrong, cause) in [
        ("proxy.test:11434", "must start with"),
        ("ftp://proxy.test", "must start with"),
        ("https://", "is not a URL"),
        ("https://me:secret@proxy.test", "no user or password"),
        ("https://proxy.test/?key=1", "no query"),
        ("https://proxy.test/#top", "no query or fragment"),
    ] {
        let refused = add(&owner, json!({ "baseUrl": wrong })).await;
        refused.fails(400, cause);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn only_a_providers_own_address_needs_a_key_and_comes_with_prices(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    for provider in ["anthropic", "openai", "gemini"] {
        let own = add(&owner, json!({ "provider": provider })).await.is(201);
        assert!(!own["prices"].items().is_empty());
        let keyless = json!({ "provider": provider, "apiKey": " " });
        add(&owner, keyless).await.fails(400, "apiKey: is required");
    }
    let unpriced = add(&owner, json!({ "prices": [] })).await.is(201);
    assert_eq!(unpriced["prices"], json!([]));

    let custom = json!({ "baseUrl": "https://proxy.test", "apiKey": null });
    let custom = add(&owner, custom).await.is(201);
    assert_eq!(custom["hasKey"], false);
    assert_eq!(custom["prices"], json!([]));

    let chatgpt = json!({ "provider": "openai", "subscription": true });
    let chatgpt = add(&owner, chatgpt).await.is(201);
    assert_eq!(chatgpt["baseUrl"], "https://chatgpt.com/backend-api/codex");
    assert_eq!(chatgpt["prices"], json!([]));
    let gemini = json!({ "provider": "gemini", "subscription": true });
    add(&owner, gemini).await.fails(400, "subscription");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn only_the_name_and_valid_prices_change_in_place(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let path = path(&add(&owner, json!({})).await.is(201));
    let edit = json!({ "name": "Work", "prices": [price(" Sonnet ", 0.5)] });
    let edited = owner.patch(&path, edit.clone()).await.is(200);
    assert_eq!(edited["prices"].each("model"), ["Sonnet"]);
    assert_eq!(edited["prices"][0]["inputCentsPerMillion"], 0.5);
    assert_eq!(owner.patch(&path, edit).await.is(200), edited);

    let many = Vec::from_iter((0..501).map(|number| price(&number.to_string(), 1.0)));
    for (wrong, cause) in [
        (json!({ "baseUrl": "https://proxy.test" }), "baseUrl"),
        (json!({ "apiKey": "mine" }), "apiKey"),
        (json!({ "prices": [price("a", -1.0)] }), "prices.0.input"),
        (json!({ "prices": [price("a", 1e300)] }), "prices.0.input"),
        (json!({ "prices": [price(" ", 1.0)] }), "must not be blank"),
        (json!({ "prices": [price("a\0", 1.0)] }), "NUL"),
        (
            json!({ "prices": [price("a", 1.0), price("A ", 2.0)] }),
            "listed twice",
        ),
        (json!({ "prices": many }), "at most 500"),
    ] {
        owner.patch(&path, wrong).await.fails(400, cause);
    }
    assert_eq!(list(&owner).await, json!([edited]));
    let feed = owner.get("C/activity?entityType=model_connection").await;
    let feed = feed.is(200);
    let actions = ["model_connection.updated", "model_connection.created"];
    assert_eq!(feed.each("action"), actions);
    assert_eq!(feed[0]["details"]["name"], "Work");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn replacing_suspends_what_others_shared_until_they_decide(pool: PgPool) {
    let acme = Company::new(pool).await;
    let admin = &acme.owner;
    let olivia = acme.member("olivia").await;
    let old = add(admin, json!({})).await.is(201);
    let mut hire = engine_on(&old, "Forge");
    // A contained agent's key reads no private work, trusted or not.
    hire["runtimeConfig"] = json!({ "contained": false });
    let agent_id = acme.hire(hire).await;
    let agent = olivia.agent_acting_for_me(&agent_id).await;
    let secret = olivia.private_task().await;
    olivia.share(&secret, &agent).await;
    let rename = json!({ "name": "Renamed", "prices": [price("m", 1.0)] });
    let old = admin.patch(&path(&old), rename).await.is(200);
    assert!(agent.reads(&secret).await);

    let new_key = json!({ "apiKey": "sk-admins-own", "idempotencyKey": "once" });
    let new = replace(admin, &old, new_key.clone()).await.is(201);
    assert_eq!(replace(admin, &old, new_key).await.is(200), new);
    for field in ["name", "baseUrl", "prices", "agentIds"] {
        assert_eq!(new[field], old[field]);
    }
    assert_eq!(list(admin).await[0]["replacedById"], new["id"]);
    assert_eq!(connection_of(&acme, "forge").await, new["id"]);
    assert!(!agent.reads(&secret).await);
    let history = olivia.revisions("forge").await;
    let changed = json!(["adapterConfig.connectionId"]);
    assert_eq!(history[0]["changedPaths"], changed);
    assert_eq!(history[0]["createdByUserId"], admin.id);
    assert!(history[0]["reason"].text().contains("api.anthropic.com"));
    let late = replace(admin, &old, json!({ "apiKey": "late" })).await;
    late.fails(409, "replaced already");

    olivia.roll_back(&history[1]).await.is(200);
    assert!(agent.reads(&secret).await);
    assert_eq!(connection_of(&acme, "forge").await, old["id"]);
    assert_eq!(stored_key(&acme, &old).await.unwrap(), KEY);
    admin.delete(&path(&old)).await.fails(409, "in_use");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_key_never_follows_to_another_address(pool: PgPool) {
    let acme = Company::new(pool).await;
    let old = add(&acme.owner, json!({})).await.is(201);
    let keyless = replace(&acme.owner, &old, json!({})).await;
    keyless.fails(400, "apiKey: is required");

    let elsewhere = json!({ "baseUrl": "https://admins-own.test" });
    let new = replace(&acme.owner, &old, elsewhere).await.is(201);
    assert_eq!(new["baseUrl"], "https://admins-own.test/v1");
    assert_eq!(stored_key(&acme, &new).await, None);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn only_a_working_agent_keeps_a_connection_from_deletion(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let connection = add(owner, json!({})).await.is(201);
    let shouted = json!({ "id": connection["id"].text().to_uppercase() });
    let agent_id = acme.hire(engine_on(&shouted, "Forge")).await;
    let pending = engine_on(&connection, "Candidate");
    owner.post("C/agent-hires", pending).await.is(201);

    let refused = owner.delete(&path(&connection)).await;
    refused.fails(409, "in_use");
    assert_eq!(refused.is(409)["details"]["agentIds"], json!([agent_id]));
    owner
        .post("agents/forge/terminate", json!({}))
        .await
        .is(200);
    owner.delete(&path(&connection)).await.is(200);
    owner.delete(&path(&connection)).await.is(404);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn deleting_a_successor_keeps_the_line_whole(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let new_key = json!({ "apiKey": "next" });
    let first = add(&owner, json!({})).await.is(201);
    let second = replace(&owner, &first, new_key.clone()).await.is(201);
    let third = replace(&owner, &second, new_key).await.is(201);

    owner.delete(&path(&second)).await.is(200);
    assert_eq!(list(&owner).await[0]["replacedById"], third["id"]);
    owner.delete(&path(&third)).await.is(200);
    assert_eq!(list(&owner).await, json!([first]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_private_or_plain_address_is_a_problem_until_the_operator_lists_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let origins = ["http://localhost:11434", "http://ollama.test"];
    for origin in origins {
        let added = add(&acme.owner, json!({ "baseUrl": origin })).await.is(201);
        assert!(added["problem"].text().starts_with(origin));
        assert!(added["problem"].text().contains("--allow-origin"));
    }
    let listing = acme
        .app
        .beside(|settings| settings.launch.origins = origins.map(String::from).into())
        .await;
    let connections = list(&acme.owner.at(&listing)).await;
    assert_eq!(connections[0]["problem"], Value::Null);
    assert_eq!(connections[1]["problem"], Value::Null);
    listing.service.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_key_under_an_abandoned_secret_key_is_reported_and_can_be_replaced(pool: PgPool) {
    let acme = Company::new(pool).await;
    let old = add(&acme.owner, json!({})).await.is(201);
    let other = acme
        .app
        .beside(|settings| settings.secret_key = SecretKey::generate().ok())
        .await;
    let owner = acme.owner.at(&other);
    add(&owner, json!({})).await.fails(503, "secret key");

    adopt_secret_key(&other.service, true).await.unwrap();
    assert!(
        list(&owner).await[0]["problem"]
            .text()
            .contains("secret key")
    );
    let new = replace(&owner, &old, json!({ "apiKey": KEY })).await;
    assert_eq!(new.is(201)["problem"], Value::Null);
    other.service.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_company_has_at_most_100(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    for _ in 0..100 {
        add(&owner, json!({})).await.is(201);
    }
    add(&owner, json!({})).await.fails(422, "at most 100");
}
