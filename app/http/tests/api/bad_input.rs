use foldback_http::{Gate, operations};
use foldback_testkit::*;

fn nested(levels: usize) -> String {
    format!("{}1{}", r#"{"a":"#.repeat(levels), "}".repeat(levels))
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_bad_body_names_its_fault_and_writes_nothing(pool: PgPool) {
    let acme = Company::new(pool).await;
    acme.owner.task(json!({})).await;
    let before = acme.app.dump().await;
    let titled = |length| format!(r#"{{"title":"{}"}}"#, "x".repeat(length));
    let create = ("POST", "C/issues");
    let update = ("PATCH", "issues/ACM-1");
    let hire = ("POST", "C/agent-hires");
    let cases: Vec<(_, Vec<u8>, _, _)> = vec![
        (create, br#"{"title": "cut"#.into(), 400, "invalid_json"),
        (create, b"[]".into(), 400, "not a JSON object"),
        (create, br#"{"title":"\ud800"}"#.into(), 400, "invalid_json"),
        (
            create,
            b"{\"title\":\"\xc7\xd1\xb1\xdb\"}".into(),
            400,
            "UTF-8",
        ),
        (create, b"".into(), 400, "title: is required"),
        (
            create,
            br#"{"title":"x","visibility":"private","visibility":"open"}"#.into(),
            400,
            "visibility: is given twice",
        ),
        (create, br#"{"title":7}"#.into(), 400, "title: invalid type"),
        (
            create,
            br#"{"title":" "}"#.into(),
            400,
            "title: must not be blank",
        ),
        (
            create,
            br#"{"title":"x","visiblity":"private"}"#.into(),
            400,
            "visiblity: unknown field",
        ),
        (
            create,
            br#"{"title":"x","visibility":"secret"}"#.into(),
            400,
            "visibility: must be one of open, private",
        ),
        (
            create,
            br#"{"title":"x","assigneeId":"me"}"#.into(),
            400,
            "assigneeId",
        ),
        (
            create,
            br#"{"title":"x","parentId":"3f2a9c1e-77aa"}"#.into(),
            400,
            "parentId: must be a UUID or",
        ),
        (
            create,
            format!(r#"{{"title":"x","companyId":"{UNUSED}"}}"#).into(),
            400,
            "companyId: is given twice",
        ),
        (
            ("POST", "C/issues?visibility=private"),
            titled(1).into(),
            400,
            "visibility: is not a query parameter",
        ),
        (
            create,
            titled(1 << 20).into(),
            400,
            "title: must be at most 500 characters",
        ),
        (create, titled(3 << 20).into(), 413, "2 MiB"),
        (
            update,
            br#"{"status":"done","comment":"a\u0000b"}"#.into(),
            400,
            "comment: must not contain NUL",
        ),
        (
            hire,
            br#"{"name":"x","metadata":{"\u0000":1}}"#.into(),
            400,
            "metadata: must not contain NUL",
        ),
        (
            hire,
            format!(r#"{{"name":"x","metadata":{}}}"#, nested(40)).into(),
            400,
            "at most 32 levels",
        ),
        (hire, nested(100_000).into(), 400, "nested too deeply"),
        (
            hire,
            br#"{"name":"x","agent":{"budgetMonthlyCents":5}}"#.into(),
            400,
            "agent: unknown field",
        ),
        (
            hire,
            br#"{"name":"x","budgetMonthlyCents":-1}"#.into(),
            400,
            "budgetMonthlyCents: must be a whole number",
        ),
        (
            ("POST", "C/projects"),
            br#"{"name":"x","targetDate":"01/02/2030"}"#.into(),
            400,
            "year-month-day",
        ),
    ];
    for ((method, path), body, status, cause) in cases {
        let reply = acme.owner.send(method, path, body).await;
        reply.fails(status, cause);
        assert!(reply.text.len() < 2000);
    }
    assert_eq!(acme.app.dump().await, before);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_bad_path_or_query_names_its_fault(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    for (path, cause) in [
        ("issues/3f2a9c1e-77aa", "id: must be a UUID or"),
        ("issues/%FF", "UTF-8"),
        ("projects/%00", "NUL"),
        ("approvals/7", "id:"),
        ("companies/acme/issues", "companyId:"),
        ("C/issues?status=finished", "must be one of backlog"),
        ("C/issues?labelId=1", "labelId"),
        ("C/issues?sortField=title", "sortField: must be one of"),
        ("C/issues?workMode=standard", "workMode: unknown field"),
        ("C/issues?limit=0", "limit:"),
        ("C/issues?limit=ten", "limit:"),
        ("C/issues?limit=1&limit=2", "limit: is given twice"),
        ("C/issues?offset=-1", "offset:"),
        ("C/issues?cursor=zz", "cursor:"),
        ("C/issues?projectId=site", "projectId"),
        ("C/issues?updatedSince=yesterday", "updatedSince:"),
        ("C/issues?q=%C7%D1", "UTF-8"),
        ("C/issues?q=a%00", "NUL"),
        (
            &format!("C/issues?afterId={UNUSED}"),
            "afterId: needs sortField=id",
        ),
    ] {
        owner.get(path).await.fails(400, cause);
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn every_operation_refuses_an_unknown_field_and_broken_json(pool: PgPool) {
    let acme = Company::new(pool).await;
    let plugin = acme.plugin(&["issues.read", "issues.write"]).await;
    for operation in operations() {
        let caller = if operation.route.gate == Gate::Plugin {
            &plugin
        } else {
            &acme.owner
        };
        // These two pass unknown fields on to a task update, but only once they have a task id.
        let body = match operation.route.name {
            "preview_access" => json!({ "0typo": 1, "id": UNUSED }),
            "host_update_issue" => json!({ "0typo": 1, "issueId": UNUSED }),
            _ => json!({ "0typo": 1 }),
        };
        caller
            .post(&operation.rpc_path(), body)
            .await
            .fails(400, "0typo: unknown field");
        caller
            .send("POST", &operation.rpc_path(), "{")
            .await
            .fails(400, "invalid_json");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn input_as_tools_save_it_is_accepted(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let body = "\u{feff}{\r\n\"title\": \"x\", \"priority\": \" High\", \"description\": \"a\\r\\nb\",\r\n\
                \"workMode\": \"standard\", \"requestDepth\": 0, \"allowDuplicate\": false}\r\n";
    let task = owner.send("POST", "C/issues", body).await.is(201);
    assert_eq!(task["priority"], "high");
    assert_eq!(task["description"], "a\nb");
    assert!(owner.reads(&task["id"].text().to_uppercase()).await);
}
