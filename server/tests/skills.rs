//! The skills that the server hands to agents must be true of that server.
#![allow(
    clippy::unwrap_used,
    reason = "a test should stop where its set-up fails"
)]

use std::collections::HashMap;

use foldback_http::{documents, operations, tools};
use foldback_testkit::*;

/// The method, path and body of each example.
fn requests(skill: &str) -> Vec<(&str, &str, &str)> {
    let mut requests = Vec::new();
    for rest in skill.split("```http\n").skip(1) {
        let block = rest.split("```").next().unwrap();
        let (first_line, body) = block.split_once('\n').unwrap();
        let (method, path) = first_line.split_once(' ').unwrap();
        requests.push((method, path, body));
    }
    requests
}

/// The examples hold placeholders such as `{agentId}`, which earlier replies fill in.
type Known = HashMap<&'static str, String>;

fn filled(text: &str, known: &Known) -> String {
    let mut filled = text.to_owned();
    for (name, value) in known {
        filled = filled.replace(&format!("{{{name}}}"), value);
    }
    filled
}

/// Calls the tool of each example, and returns what the results made known.
async fn call_examples(agent: &Client, skill: &str, mut known: Known) -> Known {
    let skill = agent.get(&format!("skills/{skill}")).await.text;
    for rest in skill.split("```tool\n").skip(1) {
        let block = rest.split("```").next().unwrap();
        let (tool, arguments) = block.split_once(' ').unwrap();
        let arguments = serde_json::from_str(&filled(arguments, &known)).unwrap();
        let result = agent.tool(tool, arguments).await;

        for (source, name, pointer) in [
            ("who_am_i", "issueId", "/task/id"),
            ("get_heartbeat_context", "fileId", "/attachments/0/id"),
            ("create_approval", "approvalId", "/id"),
            ("get_hiring_options", "connectionId", "/connections/0/id"),
            (
                "get_hiring_options",
                "model",
                "/connections/0/pricedModels/0",
            ),
            ("hire_agent", "agentId", "/agent/id"),
            ("hire_agent", "approvalId", "/approval/id"),
        ] {
            if source == tool {
                known.insert(name, result.pointer(pointer).unwrap().text().into());
            }
        }
    }
    known
}

/// A contained agent's run, on a new task that has a file.
async fn start_run(acme: &Company, visibility: &str) -> Running {
    let agent = json!({
        "name": "Atlas", "role": "ceo",
        "adapterConfig": { "command": "true" }, "runtimeConfig": { "contained": true },
    });
    let agent = acme.hire(agent).await;
    let task = json!({ "visibility": visibility, "assigneeAgentId": agent });
    acme.owner.task(task).await;
    let file = ("brief.txt", "text/plain");
    let upload = acme
        .owner
        .upload("C/issues/ACM-1/attachments", file, "Move it.");
    upload.await.is(201);
    acme.next_run().await.unwrap()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_work_skills_tools_do_a_private_task_in_a_contained_run(pool: PgPool) {
    let acme = Company::new(pool).await;
    let run = start_run(&acme, "private").await;

    let known = call_examples(&run.client, "paperclip", Known::new()).await;

    let task = acme.owner.issue("ACM-1").await;
    assert_eq!(task["status"], "blocked");
    assert_eq!(task["workProducts"].each("title"), ["Move the site"]);
    assert_eq!(task["documentSummaries"].each("key"), ["plan"]);
    let files = acme.owner.get("issues/ACM-1/attachments").await.is(200);
    assert_eq!(
        files.each("originalFilename"),
        ["redirects.csv", "brief.txt"]
    );
    let comments = acme.owner.get("issues/ACM-1/comments").await.is(200);
    assert!(comments[0]["body"].text().contains(&known["approvalId"]));
    let subtask = acme.owner.issue("ACM-2").await;
    assert_eq!(subtask["visibility"], "private");
    assert_eq!(subtask["assigneeAgentId"], run.client.id);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_work_skills_requests_do_a_task_without_tools(pool: PgPool) {
    let acme = Company::new(pool).await;
    let run = start_run(&acme, "open").await;
    let mut known = Known::from([
        ("yourId", run.variable("AGENT_ID").into()),
        ("companyId", run.variable("COMPANY_ID").into()),
        ("issueId", run.variable("TASK_ID").into()),
    ]);

    let skill = run.client.get("skills/paperclip").await.text;
    for (method, path, body) in requests(&skill) {
        let path = filled(path, &known);
        let reply = run.client.send(method, &path, filled(body, &known)).await;
        assert!(reply.status < 300, "{path}: {}", reply.text);
        if path.ends_with("/approvals") {
            known.insert("approvalId", reply.is(201)["id"].text().into());
        }
    }

    assert_eq!(acme.owner.issue("ACM-1").await["status"], "blocked");
    let comments = acme.owner.get("issues/ACM-1/comments").await.is(200);
    assert!(comments[0]["body"].text().contains(&known["approvalId"]));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_hiring_skills_tools_hire_an_engine(pool: PgPool) {
    let acme = Company::new(pool).await;
    let connection = json!({
        "name": "Anthropic", "provider": "anthropic", "apiKey": "made-up",
        "prices": [{ "model": "large", "inputCentsPerMillion": 300, "outputCentsPerMillion": 1500 }],
    });
    let connection = acme.owner.post("C/model-connections", connection).await;
    let connection = connection.is(201);
    let run = start_run(&acme, "open").await;
    let known = Known::from([("engine", "claude".into())]);

    let known = call_examples(&run.client, "paperclip-create-agent", known).await;

    let hired = format!("agents/{}", known["agentId"]);
    let hired = acme.owner.get(&hired).await.is(200);
    assert_eq!(hired["status"], "pending_approval");
    assert_eq!(hired["reportsTo"], run.client.id);
    assert_eq!(hired["adapterConfig"]["connectionId"], connection["id"]);
    assert_eq!(hired["configWarnings"], json!([]));
    let linked = acme.owner.get("issues/ACM-1/approvals").await.is(200);
    assert_eq!(linked.each("id"), [&known["approvalId"]]);
}

#[test]
fn each_skill_has_the_front_matter_by_which_engines_find_it() {
    for name in ["paperclip", "paperclip-create-agent"] {
        let path = format!("/api/skills/{name}");
        let skill = documents().iter().find(|skill| skill.path == path).unwrap();
        let lines: Vec<_> = skill.body.lines().take(4).collect();

        assert_eq!([lines[0], lines[3]], ["---", "---"]);
        assert_eq!(lines[1], format!("name: {name}"));
        let description = lines[2].strip_prefix("description: ").unwrap();
        assert!(description.len() <= 1024);
        // Either would need quotes in YAML.
        assert!(!description.contains(": ") && !description.contains(" #"));
    }
}

#[test]
fn the_manual_lists_every_tool_and_the_skills_name_no_other() {
    let manual = include_str!("../../docs/mcp.md");
    let names: Vec<_> = tools().map(|tool| tool.route.name).collect();
    for name in &names {
        assert!(manual.contains(&format!("`{name}`")), "{name}");
    }

    let verbs = [
        "add_",
        "create_",
        "find_",
        "get_",
        "list_",
        "put_",
        "read_file",
        "update_",
    ];
    let skills = documents()
        .iter()
        .filter(|document| document.path.contains("/skills/"));
    for skill in skills {
        for quoted in skill.body.split('`') {
            let is_tool = verbs.iter().any(|verb| quoted.starts_with(verb));
            assert!(!is_tool || names.contains(&quoted), "{quoted}");
        }
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn following_the_hiring_skill_ends_in_a_comment_whose_links_open(pool: PgPool) {
    let acme = App::serving(pool, foldback::app).company("Acme").await;
    let ceo_id = acme.hire(json!({ "name": "Atlas", "role": "ceo" })).await;
    let ceo = acme.owner.agent_acting_for_me(&ceo_id).await;
    let task = acme
        .owner
        .task(json!({ "title": "Find a release tester", "assigneeAgentId": ceo.id }))
        .await;

    let index = ceo.get("skills/index").await.is(200);
    assert_eq!(
        index["skills"].each("name"),
        ["paperclip", "paperclip-create-agent"]
    );
    let skill = ceo.get(index["skills"][1]["path"].text()).await.text;

    let mut known = HashMap::from([("issueId", task)]);
    for (method, path, body) in requests(&skill) {
        let reply = ceo
            .send(method, &filled(path, &known), filled(body, &known))
            .await;
        let expected_status = if method == "POST" { 201 } else { 200 };
        let reply = reply.is(expected_status);

        for (name, pointer) in [
            ("yourId", "/id"),
            ("companyId", "/companyId"),
            ("agentId", "/agent/id"),
            ("approvalId", "/approval/id"),
        ] {
            if let Some(value) = reply.pointer(pointer) {
                known.entry(name).or_insert_with(|| value.text().into());
            }
        }
    }

    let comments = acme.owner.get("issues/ACM-1/comments?html=true").await;
    let comments = comments.is(200);
    let html = comments[0]["bodyHtml"].text();
    for heading in ["Summary", "Actions", "Next"] {
        assert!(html.contains(&format!("<h2>{heading}</h2>")), "{html}");
    }

    let links: Vec<_> = html
        .split("href=\"")
        .skip(1)
        .map(|rest| rest.split('"').next().unwrap())
        .collect();
    assert_eq!(
        links,
        [
            format!("/agents/{}", known["agentId"]),
            format!("/approvals/{}", known["approvalId"])
        ]
    );

    for (path, expected_text) in [
        (links[0], "Awaiting approval"),
        (links[1], "href=\"/issues/ACM-1\""),
        ("/issues/ACM-1", "Hire Quill"),
    ] {
        let page = acme.owner.get(path).await;
        assert!(page.status == 200, "{path}");
        assert!(page.text.contains("Quill"), "{path}");
        assert!(page.text.contains(expected_text), "{path}");
    }
}

#[test]
fn every_route_that_a_skill_names_exists() {
    // A path's segments, without its query, the punctuation after it or its placeholders' names.
    let shape = |path: &str| -> Vec<String> {
        let path = path
            .split(['?', '`'])
            .next()
            .unwrap()
            .trim_end_matches(['.', ',']);
        path.split('/')
            .map(|part| {
                if part.starts_with('{') {
                    "{}".into()
                } else {
                    part.into()
                }
            })
            .collect()
    };
    let routes = operations()
        .iter()
        .map(|operation| (operation.route.method.as_str(), operation.route.path));
    let routes: Vec<_> = routes
        .chain(documents().iter().map(|document| ("GET", document.path)))
        .map(|(method, path)| (method, shape(path)))
        .collect();

    let skills = documents()
        .iter()
        .filter(|document| document.content_type.starts_with("text/markdown"));
    for skill in skills {
        let words: Vec<_> = skill
            .body
            .split_whitespace()
            .map(|word| word.trim_start_matches(['`', '(']))
            .collect();
        let named: Vec<_> = words
            .windows(2)
            .filter(|pair| {
                ["GET", "POST", "PATCH", "DELETE"].contains(&pair[0])
                    && pair[1].starts_with("/api/")
            })
            .collect();

        assert!(!named.is_empty(), "{} names no route", skill.path);
        for pair in named {
            assert!(
                routes.contains(&(pair[0], shape(pair[1]))),
                "{} names {pair:?}",
                skill.path
            );
        }
    }
}
