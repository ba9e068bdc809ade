//! The skills that the server hands to agents must be true of that server.
#![allow(
    clippy::unwrap_used,
    reason = "a test should stop where its set-up fails"
)]

use std::collections::HashMap;

use foldback_http::{documents, operations};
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

    // The examples hold placeholders such as `{agentId}`, which earlier replies fill in.
    let mut known = HashMap::from([("issueId", task)]);
    for (method, path, body) in requests(&skill) {
        let fill = |text: &str| {
            let mut filled = text.to_owned();
            for (name, value) in &known {
                filled = filled.replace(&format!("{{{name}}}"), value);
            }
            filled
        };
        let reply = ceo.send(method, &fill(path), fill(body)).await;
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
