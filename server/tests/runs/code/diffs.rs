//! What a reviewer is shown, and who is.

use super::*;

fn file<'a>(diff: &'a Value, path: &str) -> &'a Value {
    let found = diff["files"]
        .items()
        .iter()
        .find(|file| file["path"] == path);
    found.unwrap_or_else(|| panic!("no {path} in {diff:#}"))
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_diff_has_every_kind_of_change(pool: PgPool) {
    let shop = Workshop::new(pool).await;
    let numbers: String = (1..=50).map(|number| format!("{number}\n")).collect();
    shop.remote.commit("main", "numbers", &numbers);
    let task = shop.task(json!({})).await;
    let script = r#"mkdir src; sed 's/^20$/twenty/' numbers > src/moved; rm numbers
        chmod +x README.md; printf '\0\1' > image; ln -s /etc/passwd link; echo '* -diff' > .gitattributes
        printf 'caf\351' > "$(printf 'odd\n\377 "name')"; save
        git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),library"; mkdir library"#;
    shop.run(&task, script).await;

    let diff = shop.diff(&task).await;
    assert_eq!(
        (&diff["fileCount"], &diff["cut"]),
        (&json!(7), &Value::Null)
    );
    let moved = file(&diff, "src/moved");
    assert_eq!(
        (moved["change"].text(), moved["oldPath"].text()),
        ("renamed", "numbers")
    );
    assert_eq!(moved["hunks"][0]["newStart"], 17);
    assert_eq!(
        moved["hunks"][0]["lines"][4],
        json!({ "kind": "added", "text": "twenty" })
    );
    assert_eq!(file(&diff, "README.md")["newMode"], "100755");
    assert_eq!(file(&diff, "image")["isBinary"], true);
    assert_eq!(
        file(&diff, "link")["hunks"][0]["lines"][0]["text"],
        "/etc/passwd"
    );
    assert_says(
        file(&diff, "library")["hunks"][0]["lines"][0]["text"].text(),
        "Submodule at",
    );
    let odd = &file(&diff, "odd\u{FFFD}\u{FFFD} \"name")["hunks"][0]["lines"];
    assert_eq!(
        odd.each("text"),
        ["caf\u{FFFD}", "No newline at end of file"]
    );

    let path = diff_path(&shop.branch(&task).await);
    let some = shop.owner.get(&format!("{path}?path=src/")).await.is(200);
    assert_eq!(some["files"].each("path"), ["src/moved"]);
    shop.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_huge_diff_is_cut_and_says_so_and_the_push_is_whole(pool: PgPool) {
    let shop = Workshop::new(pool).await;
    let task = shop.task(json!({})).await;
    let script =
        "seq 300000 > a-long; head -c 300000 /dev/zero | tr '\\0' x > a-wide; echo small > b
        for number in $(seq 100 499); do seq $number $((number + 99)) > c$number; done";
    shop.run(&task, script).await;

    let diff = shop.diff(&task).await;
    assert_eq!(
        (diff["fileCount"].clone(), diff["files"].items().len()),
        (json!(403), 300)
    );
    assert_says(diff["cut"].text(), "103 files are left out");
    let long = file(&diff, "a-long");
    assert_eq!(
        (&long["added"], &long["isCut"]),
        (&json!(300_000), &json!(true))
    );
    assert_eq!(long["hunks"][0]["lines"].items().len(), 2000);
    assert_eq!(file(&diff, "a-wide")["isCut"], true);
    assert_eq!(file(&diff, "b")["isCut"], false);
    let hunks = diff["files"]
        .items()
        .iter()
        .flat_map(|file| file["hunks"].items());
    assert_eq!(
        hunks.map(|hunk| hunk["lines"].items().len()).sum::<usize>(),
        10_000
    );

    shop.push_all().await;
    assert_eq!(
        json!(shop.remote.head_of(shop.branch(&task).await["name"].text())),
        diff["head"]
    );
    shop.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_secret_is_masked_and_keeps_the_branch_from_the_remote(pool: PgPool) {
    let shop = Workshop::new(pool).await;
    let task = shop.task(json!({})).await;
    let script =
        r#"printf '%s\n' "$TOKEN" "$KEY" "$PAPERCLIP_API_KEY" > "env-$TOKEN"; save "Use $TOKEN""#;
    shop.run(&task, script).await;
    let branch = shop.branch(&task).await;
    let shown = format!("{branch}{}", shop.diff(&task).await);
    assert!(
        !shown.contains(SECRET) && !shown.contains("line-of-the-key"),
        "{shown}"
    );
    assert_says(&shown, "pcp_run_****");

    // Git's objects are compressed, so a download could not mask them.
    let files = format!("execution-workspaces/{}/files", branch["id"].text());
    let top = shop.owner.get(&files).await.is(200);
    assert_eq!(
        (
            top["entries"][0]["name"].text(),
            top["entries"][0]["kind"].text()
        ),
        (".git", "other")
    );
    std::os::unix::fs::symlink(".git", shop.folder(&branch).join("way-in")).unwrap();
    for rest in [
        "?path=.git/objects",
        "/content?path=./.git/HEAD",
        "/content?path=way-in/HEAD",
    ] {
        shop.owner
            .get(&format!("{files}{rest}"))
            .await
            .fails(400, "Git's own folder");
    }

    let undo = "git reset --quiet --hard origin/main";
    for (script, holds_secret) in [
        (
            format!(r#"{undo}; echo "$KEY" > key; save; rm key; echo a > a"#),
            true,
        ),
        (format!(r#"{undo}; printf '\0%s' "$TOKEN" > binary"#), true),
        (
            format!(r#"{undo}; echo a > a; git add a; git commit -m Title -m "- $TOKEN""#),
            true,
        ),
        (format!("{undo}; echo a > a"), false),
    ] {
        shop.run(&task, &script).await;
        shop.push_all().await;
        assert_eq!(
            shop.branch(&task).await["holdsSecret"],
            holds_secret,
            "{script}"
        );
        assert_eq!(
            shop.remote.head_of(branch["name"].text()).is_none(),
            holds_secret
        );
    }
    shop.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_branch_is_as_private_as_its_workspace_and_goes_with_it(pool: PgPool) {
    let shop = Workshop::new(pool).await;
    let outsider = shop.bench.acme.member("olga").await;
    let task = shop.task(json!({})).await;
    let hidden = shop
        .task(json!({ "parentId": task, "visibility": "private" }))
        .await;
    shop.run(&hidden, "echo secret > plan").await;
    let private = shop.branch(&task).await;
    assert_eq!(
        (&private["isPrivate"], &private["canQuote"]),
        (&json!(true), &json!(true))
    );
    assert!(branches_of(&outsider, &task).await.is_empty());
    outsider
        .get(&diff_path(&private))
        .await
        .fails(404, "Workspace not found");

    shop.run(&task, "echo open > work").await;
    let open = branches_of(&outsider, &task).await.remove(0);
    assert_eq!(
        outsider.get(&diff_path(&open)).await.is(200)["files"].each("path"),
        ["work"]
    );
    shop.owner
        .update(&task, json!({ "visibility": "private" }))
        .await
        .is(200);
    outsider
        .get(&diff_path(&open))
        .await
        .fails(404, "Workspace not found");
    assert_eq!(shop.run(&task, "ls").await.output, "README.md\nwork\n");

    let workspace = format!("execution-workspaces/{}", open["id"].text());
    shop.owner
        .patch(&workspace, json!({ "status": "archived" }))
        .await
        .is(200);
    shop.owner
        .get(&diff_path(&open))
        .await
        .fails(404, "no branch");
    let stores = shop
        .bench
        .data_dir
        .path()
        .join("branches")
        .read_dir()
        .unwrap();
    let names =
        Vec::from_iter(stores.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    assert!(
        names
            .iter()
            .all(|name| name.starts_with(private["id"].text())),
        "{names:?}"
    );
    shop.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_share_shows_the_branch_and_not_the_remote_of_a_private_project(pool: PgPool) {
    let shop = Workshop::new(pool).await;
    let guest = shop.bench.acme.member("gil").await;
    let project = shop.owner.project("Hidden", "private").await;
    shop.set_repository(&project, shop.remote.by_http()).await;
    let task = shop.task(json!({ "projectId": project })).await;
    shop.run(&task, "echo a > a").await;
    shop.owner.share(&task, &guest).await;

    let seen = branches_of(&guest, &task).await.remove(0);
    assert_eq!(
        (&seen["remoteUrl"], &seen["push"]["canPush"]),
        (&Value::Null, &json!(false))
    );
    let own = shop.branch(&task).await;
    assert_eq!(
        (&own["remoteUrl"], &own["push"]["canPush"]),
        (&json!(shop.remote.url), &json!(true))
    );
    shop.close().await;
}
