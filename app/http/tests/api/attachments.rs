use foldback_testkit::*;

const UPLOAD: &str = "C/issues/ACM-1/attachments";
const TEXT: (&str, &str) = ("notes.txt", "text/plain");
const IMAGE: (&str, &str) = ("shot.png", "image/png");

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_file_comes_back_whole_or_in_ranges_and_goes_with_its_task(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    owner.task(json!({})).await;
    let file = owner.upload(UPLOAD, TEXT, "0123456789").await.is(201);
    assert_eq!(
        file["sha256"],
        "84d89877f0d4041efb6bf91a16f0248f2fd573e6af05c19f96bedb9f882f7882"
    );
    assert_eq!(
        owner.get("issues/ACM-1/attachments").await.is(200),
        json!([file])
    );

    let path = file["contentPath"].text();
    for (range, status, text, announced) in [
        ("bytes=2-4", 206, "234", Some("bytes 2-4/10")),
        ("bytes=-2", 206, "89", Some("bytes 8-9/10")),
        ("bytes=7-99", 206, "789", Some("bytes 7-9/10")),
        ("lines=1", 200, "0123456789", None),
    ] {
        let reply = owner.with("range", range).get(path).await;
        assert_eq!(reply.status, status, "{range}");
        assert_eq!(reply.text, text, "{range}");
        assert_eq!(reply.header("content-range"), announced, "{range}");
    }

    let refused = owner.with("range", "bytes=10-").get(path).await;
    assert_eq!(refused.status, 416);
    assert_eq!(refused.header("content-range"), Some("bytes */10"));

    let empty = owner.upload(UPLOAD, TEXT, "").await.is(201);
    assert_eq!(owner.get(empty["contentPath"].text()).await.text, "");

    let delete = format!("attachments/{}", empty["id"].text());
    let agent = acme.agent("Scout", owner).await;
    agent.delete(&delete).await.fails(403, "manager_required");
    owner.delete(&delete).await.is(200);
    let purge = format!("bin/{}", empty["id"].text());
    owner.delete(&purge).await.is(200);
    assert_eq!(acme.app.stored_files(), 1);

    let task = owner.delete("issues/ACM-1").await.is(200);
    let purge = format!("bin/{}", task["id"].text());
    owner.delete(&purge).await.is(200);
    assert_eq!(acme.app.stored_files(), 0);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn any_name_is_kept_and_nothing_is_served_as_a_page(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    owner.task(json!({})).await;
    for (kind, served_as, disposition) in [
        ("text/html", "text/html", "attachment"),
        ("image/svg+xml", "image/svg+xml", "attachment"),
        ("text/javascript", "application/octet-stream", "attachment"),
        ("IMAGE/PNG", "image/png", "inline"),
    ] {
        let file = owner
            .upload(
                UPLOAD,
                ("../../보고서 <1>;.html", kind),
                "<script>x()</script>",
            )
            .await
            .is(201);
        assert_eq!(file["originalFilename"], "보고서 <1>;.html");
        let reply = owner.get(file["contentPath"].text()).await;
        let name = "filename=\"___ <1>;.html\"; filename*=UTF-8''%EB%B3%B4%EA%B3%A0%EC%84%9C%20%3C1%3E%3B.html";
        assert_eq!(
            reply.header("content-disposition").unwrap(),
            format!("{disposition}; {name}")
        );
        assert_eq!(reply.header("content-type"), Some(served_as));
        let policy = reply.header("content-security-policy").unwrap();
        assert!(policy.starts_with("sandbox;"));
        let download = owner.get(file["downloadPath"].text()).await;
        let download_disposition = download.header("content-disposition").unwrap();
        assert!(download_disposition.starts_with("attachment"));
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_refused_or_broken_upload_leaves_nothing(pool: PgPool) {
    let acme = Company::new(pool).await;
    acme.owner.task(json!({})).await;
    let small = acme
        .app
        .beside(|settings| settings.max_upload_bytes = 6 << 20)
        .await;
    let owner = acme.owner.at(&small);
    let before = acme.app.dump().await;
    owner
        .upload(UPLOAD, TEXT, &"x".repeat((6 << 20) + 1))
        .await
        .fails(413, "larger than 6 MiB");
    owner
        .with("content-length", "99999999")
        .upload(UPLOAD, TEXT, "x")
        .await
        .fails(413, "too_large");
    owner
        .post(UPLOAD, json!({}))
        .await
        .fails(400, "multipart/form-data");
    owner
        .upload("C/assets/images", TEXT, "x")
        .await
        .fails(422, "must be an image");

    let part = |name: &str, text: &str| {
        format!("--cut\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{text}\r\n")
    };
    for (body, status, cause) in [
        (part("file", &"x".repeat((5 << 20) + 9)), 400, "cut off"),
        (
            part("file", "x") + &part("file", "y") + "--cut--",
            400,
            "given twice",
        ),
        (
            part("file", "x") + &part("issueCommentId", UNUSED) + "--cut--",
            404,
            "Comment not found",
        ),
        (
            part("attachment", "x") + "--cut--",
            400,
            "attachment: is not a field",
        ),
        ("--cut--".into(), 400, "file: is required"),
    ] {
        owner
            .with("content-type", "multipart/form-data; boundary=cut")
            .send("POST", UPLOAD, body)
            .await
            .fails(status, cause);
    }
    assert_eq!(acme.app.stored_files(), 0);
    assert!(acme.app.dump().await == before);

    small.service.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_draft_is_its_uploaders_until_they_embed_it_and_then_follows_that_task(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let bob = acme.member("bob").await;
    let draft = ada.upload("C/assets/images", IMAGE, "pixels").await.is(201);
    let path = draft["contentPath"].text();
    let adas_agent = acme.agent("Scout", &ada).await;
    let embeds = format!("![shot]({path})");
    let statuses = async || {
        [
            ada.get(path).await.status,
            bob.get(path).await.status,
            adas_agent.get(path).await.status,
        ]
    };

    // Someone else's embedding does not publish the draft, even once its uploader edits that task.
    let planted = bob.task(json!({ "description": embeds })).await;
    ada.update(&planted, json!({ "title": "Renamed" }))
        .await
        .is(200);
    assert_eq!(statuses().await, [200, 404, 404]);

    let secret = ada.private_task().await;
    ada.post(
        &format!("issues/{secret}/comments"),
        json!({ "body": embeds }),
    )
    .await
    .is(201);
    assert_eq!(statuses().await, [200, 404, 404]);

    let grant = ada.share(&secret, &bob).await;
    assert_eq!(statuses().await, [200, 200, 404]);

    ada.revoke(&secret, &grant).await.is(200);
    assert_eq!(statuses().await, [200, 404, 404]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_draft_of_any_type_becomes_a_file_of_the_task_that_links_to_it(pool: PgPool) {
    let acme = Company::new(pool).await;
    let ada = acme.member("ada").await;
    let bob = acme.member("bob").await;
    let mut paths = Vec::new();
    for name in ["description.pdf", "comment.pdf", "document.pdf"] {
        let file = (name, "application/pdf");
        let draft = ada.upload("C/assets", file, "%PDF").await.is(201);
        let path = draft["contentPath"].text().to_owned();
        assert_eq!(bob.get(&path).await.status, 404);
        paths.push(path);
    }
    let link = |index: usize| format!("[The terms]({})", paths[index]);

    let task = json!({ "description": link(0), "visibility": "private" });
    let secret = ada.task(task).await;
    let comments = format!("issues/{secret}/comments");
    let comment = json!({ "body": link(1) });
    ada.post(&comments, comment).await.is(201);
    let plan = format!("issues/{secret}/documents/plan");
    ada.put(&plan, json!({ "body": link(2) })).await.is(201);

    let files = format!("issues/{secret}/attachments");
    let files = ada.get(&files).await.is(200);
    assert_eq!(files.as_array().unwrap().len(), 3);
    for path in &paths {
        assert_eq!(bob.get(path).await.status, 404);
    }
    ada.share(&secret, &bob).await;
    for path in &paths {
        assert_eq!(bob.get(path).await.text, "%PDF");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_comment_takes_only_its_own_tasks_attachments(pool: PgPool) {
    let owner = Company::new(pool).await.owner;
    let task = owner.task(json!({})).await;
    let other = owner.task(json!({})).await;
    let file = owner.upload(UPLOAD, TEXT, "x").await.is(201);
    let comment = json!({ "body": "See", "attachmentIds": [file["id"]] });
    owner
        .post(&format!("issues/{other}/comments"), comment.clone())
        .await
        .fails(400, "attachmentIds");

    let comment = owner
        .post(&format!("issues/{task}/comments"), comment)
        .await
        .is(201);
    assert_eq!(
        owner.get("issues/ACM-1/attachments").await.is(200)[0]["issueCommentId"],
        comment["id"]
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_download_resumes_by_its_etag_and_only_for_a_reader(pool: PgPool) {
    let acme = Company::new(pool).await;
    let owner = &acme.owner;
    let outsider = acme.member("outsider").await;
    owner.private_task().await;

    let file = owner.upload(UPLOAD, TEXT, "0123456789").await.is(201);
    let path = file["contentPath"].text();
    let etag = &*format!("\"{}\"", file["sha256"].text());
    let weak = &*format!("W/{etag}");
    let listed = &*format!("\"other\", {etag}");

    for (condition, value, status, text) in [
        ("if-range", etag, 206, "789"),
        ("if-range", weak, 200, "0123456789"),
        ("if-range", "\"other\"", 200, "0123456789"),
        (
            "if-range",
            "Wed, 21 Oct 2015 07:28:00 GMT",
            200,
            "0123456789",
        ),
        ("if-range", "nonsense", 200, "0123456789"),
        ("if-none-match", etag, 304, ""),
        ("if-none-match", weak, 304, ""),
        ("if-none-match", listed, 304, ""),
        ("if-none-match", "*", 304, ""),
        ("if-none-match", "\"other\"", 206, "789"),
    ] {
        let asking = |client: &Client| client.with("range", "bytes=7-").with(condition, value);
        let reply = asking(owner).get(path).await;
        assert_eq!(reply.status, status, "{condition}: {value}");
        assert_eq!(reply.text, text, "{condition}: {value}");
        assert_eq!(reply.header("etag"), Some(etag));
        assert_eq!(reply.header("cache-control"), Some("no-store"));

        let hidden = asking(&outsider).get(path).await;
        let missing = asking(&outsider)
            .get(&format!("attachments/{UNUSED}/content"))
            .await;
        assert_eq!(hidden.status, 404);
        assert_eq!(hidden.headers, missing.headers);
        assert_eq!(hidden.text, missing.text);
    }
}
