use std::os::unix::fs::symlink;

use foldback_http::router;
use foldback_service::repositories::{Mirror, sweep_mirrors, update_mirror};
use foldback_testkit::git::{ENCODED_LOGIN, GitRemote, TOKEN, git};
use foldback_testkit::*;

/// Acme, which may reach these remotes, and the path of its project's repository.
async fn company(pool: PgPool, remotes: &[&GitRemote]) -> (Company, String) {
    let app = App::configured(pool, router, |settings| {
        remotes.iter().for_each(|remote| remote.allow(settings));
    });
    let acme = app.company("Acme").await;
    let project = acme.owner.project("App", "open").await;
    (acme, format!("projects/{project}/repository"))
}

fn with(mut fields: Value, name: &str, value: impl Into<Value>) -> Value {
    fields[name] = value.into();
    fields
}

#[track_caller]
fn assert_invalid(reply: &Reply, field: &str, problem: &str) {
    reply.fails(400, problem);
    assert_eq!(
        reply.is(400)["details"][0]["path"],
        json!([field]),
        "{}",
        reply.text
    );
    assert!(!reply.text.contains(TOKEN) && !reply.text.contains(ENCODED_LOGIN));
}

async fn mirror(acme: &Company, repository: &Value) -> Mirror {
    let id = repository["id"].text().parse().unwrap();
    update_mirror(&acme.app.service, id).await.unwrap()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_repository_is_saved_with_its_defaults_and_its_token_is_sealed(pool: PgPool) {
    let remote = GitRemote::new().await;
    remote.commit("Trunk", "a", "a");
    remote.git(&["symbolic-ref", "HEAD", "refs/heads/Trunk"]);
    let (acme, path) = company(pool, &[&remote]).await;
    let owner = &acme.owner;
    assert_eq!(owner.get(&path).await.is(200), Value::Null);

    let pasted = format!(" {}/ ", remote.url.replace("http://", "HTTP://"));
    let reply = owner
        .put(&path, with(remote.by_http(), "url", pasted))
        .await;
    let saved = reply.is(200);
    assert_eq!(saved["url"], remote.url);
    assert_eq!(saved["baseBranch"], "Trunk");
    assert_eq!([&saved["hasToken"], &saved["autoPush"]], [true, true]);
    assert_eq!(owner.get(&path).await.is(200), saved);
    let everything = acme.app.dump().await + &reply.text;
    assert!(!everything.contains(TOKEN) && !everything.contains(ENCODED_LOGIN));

    // The same again changes nothing, and a token that is left out is kept.
    let without_token = json!({ "url": remote.url, "username": "ada" });
    assert_eq!(owner.put(&path, without_token.clone()).await.is(200), saved);
    let changed = owner
        .put(&path, with(without_token.clone(), "baseBranch", " MAIN "))
        .await
        .is(200);
    assert_eq!(
        [&changed["id"], &changed["baseBranch"]],
        [&saved["id"], &json!("main")]
    );
    let audit = owner
        .get("C/audit?action=project.repository_saved")
        .await
        .is(200);
    assert_eq!(audit.items().len(), 2);

    let cleared = owner
        .put(&path, with(without_token, "token", Value::Null))
        .await;
    assert_invalid(&cleared, "token", "asks for a credential");

    owner.delete(&path).await.is(200);
    assert_eq!(owner.get(&path).await.is(200), Value::Null);
    owner.delete(&path).await.is(404);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_stored_token_is_never_sent_to_a_new_address(pool: PgPool) {
    let first = GitRemote::new().await;
    let second = GitRemote::new().await;
    let (acme, path) = company(pool, &[&first, &second]).await;
    let before = acme.owner.put(&path, first.by_http()).await.is(200);

    let moved = acme
        .owner
        .put(&path, json!({ "url": second.url, "username": "ada" }))
        .await;
    assert_invalid(&moved, "token", "asks for a credential");
    assert!(!second.authorizations().is_empty());
    assert!(second.authorizations().iter().all(String::is_empty));
    assert_eq!(acme.owner.get(&path).await.is(200), before);

    let after = acme.owner.put(&path, second.by_path()).await.is(200);
    assert_ne!(after["id"], before["id"]);
    assert_eq!(after["hasToken"], false);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_bad_repository_is_refused_with_its_cause(pool: PgPool) {
    let remote = GitRemote::new().await;
    remote.commit("foldback/ACM-1-abcdef", "secret", "plan");
    let folder = remote.path.parent().unwrap();
    git(
        folder,
        &["init", "--bare", "--object-format=sha256", "new.git"],
    );
    let new = folder.join("new.git");
    let tree = git(&new, &["mktree"]);
    git(
        &new,
        &[
            "update-ref",
            "refs/heads/main",
            &git(&new, &["commit-tree", "-m", "A", &tree]),
        ],
    );
    let (acme, path) = company(pool, &[&remote]).await;

    let missing = "no Git repository";
    let with_password = remote.url.replace("//", &format!("//ada:{TOKEN}@"));
    for (name, value, field, problem) in [
        (
            "url",
            json!(format!("{}/other.git", remote.origin)),
            "url",
            missing,
        ),
        ("url", json!(folder.join("other.git")), "url", missing),
        ("url", json!(folder), "url", missing),
        ("url", json!(new), "url", "SHA-256"),
        (
            "url",
            json!("git@example.com:acme/app.git"),
            "url",
            "Use https://example.com/acme/app.git",
        ),
        ("url", json!(with_password), "url", "as the token"),
        ("token", json!("wrong"), "token", "refused the credential"),
        ("username", json!("a:b"), "username", "colon"),
        (
            "baseBranch",
            json!("develop"),
            "baseBranch",
            "no branch named develop",
        ),
        (
            "baseBranch",
            json!("foldback/ACM-1-abcdef"),
            "baseBranch",
            "one task's work",
        ),
        ("commitName", json!("<>"), "commitName", "a letter"),
    ] {
        let reply = acme
            .owner
            .put(&path, with(remote.by_http(), name, value))
            .await;
        assert_invalid(&reply, field, problem);
    }
    for (status, problem) in [(503, "Cannot reach"), (302, "redirects")] {
        remote.answer_with(Some(status));
        let asked = remote.authorizations().len();
        assert_invalid(
            &acme.owner.put(&path, remote.by_http()).await,
            "url",
            problem,
        );
        assert_eq!(remote.authorizations().len(), asked + 1);
    }
    assert_eq!(acme.owner.get(&path).await.is(200), Value::Null);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn only_what_the_operator_listed_is_reached(pool: PgPool) {
    let listed = GitRemote::new().await;
    let other = GitRemote::new().await;
    let folder = listed.path.parent().unwrap();
    symlink(&other.path, folder.join("link.git")).unwrap();
    git(folder, &["init", "--bare", "data/branches/store.git"]);
    let by_name = listed.origin.replace("127.0.0.1", "localhost");
    let app = App::configured(pool, router, |settings| {
        listed.allow(settings);
        settings.launch.origins.insert(by_name.clone());
        settings.git.data_dir = Some(folder.join("data"));
    });
    let owner = app.company("Acme").await.owner;
    let path = format!("projects/{}/repository", owner.project("App", "open").await);

    let climbing = folder
        .join("..")
        .join(other.path.strip_prefix(folder.parent().unwrap()).unwrap());
    for (url, problem) in [
        (json!(other.url), "--allow-origin"),
        (json!(other.path), "--allow-repository"),
        (json!(other.path.join("missing")), "--allow-repository"),
        (json!(folder.join("link.git")), "--allow-repository"),
        (json!(climbing), "--allow-repository"),
        (json!(folder.join("data/branches/store.git")), "data folder"),
    ] {
        assert_invalid(
            &owner.put(&path, json!({ "url": url })).await,
            "url",
            problem,
        );
    }
    assert!(other.authorizations().is_empty());

    let file_url = format!("file://{}", listed.path.display());
    let saved = owner.put(&path, json!({ "url": file_url })).await.is(200);
    assert_eq!(saved["url"], json!(listed.path));
    owner
        .put(
            &path,
            with(listed.by_http(), "url", format!("{by_name}/app.git")),
        )
        .await
        .is(200);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn only_a_person_who_manages_the_project_changes_its_repository(pool: PgPool) {
    let remote = GitRemote::new().await;
    let (acme, path) = company(pool, &[&remote]).await;
    let bob = acme.member("bob").await;
    let agent = acme.agent("Scout", &acme.owner).await;
    let hidden = acme.owner.project("Merger", "private").await;

    for caller in [&bob, &agent] {
        caller.put(&path, remote.by_http()).await.is(403);
        caller.delete(&path).await.is(403);
    }
    for project in [hidden.as_str(), UNUSED] {
        let path = format!("projects/{project}/repository");
        bob.get(&path).await.fails(404, "Project not found");
        bob.put(&path, remote.by_http())
            .await
            .fails(404, "Project not found");
        bob.delete(&path).await.fails(404, "Project not found");
    }
    assert!(remote.authorizations().is_empty());

    acme.owner.put(&path, remote.by_http()).await.is(200);
    assert_eq!(bob.get(&path).await.is(200)["url"], remote.url);
    agent.get(&path).await.is(403);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn the_mirror_follows_the_base_branch_and_holds_nothing_else(pool: PgPool) {
    let remote = GitRemote::new().await;
    let other_task = remote.commit("foldback/ACM-9-abcdef", "secret", "plan");
    remote.git(&["tag", "theirs", &other_task]);
    remote.git(&["tag", "ours", "main"]);
    let (acme, path) = company(pool, &[&remote]).await;
    let repository = acme.owner.put(&path, remote.by_http()).await.is(200);

    let at_once = [(); 4].map(|()| mirror(&acme, &repository));
    for copy in futures::future::join_all(at_once).await {
        assert_eq!((copy.head, copy.warning), (remote.head_of("main"), None));
    }
    let newer = remote.commit("main", "b", "b");
    let copy = mirror(&acme, &repository).await;
    assert_eq!(copy.head, Some(newer));
    assert_eq!(
        git(&copy.path, &["for-each-ref", "--format=%(refname)"]),
        "refs/heads/main"
    );
    let objects = git(
        &copy.path,
        &["cat-file", "--batch-all-objects", "--batch-check"],
    );
    assert!(!objects.contains(&other_task));
    let config = std::fs::read_to_string(copy.path.join("config")).unwrap();
    assert!(!config.contains("http"), "{config}");

    remote.git(&["update-ref", "refs/heads/main", "main~"]);
    assert_eq!(
        mirror(&acme, &repository).await.head,
        remote.head_of("main")
    );

    sweep_mirrors(&acme.app.service).await.unwrap();
    assert!(copy.path.exists());
    acme.owner
        .delete(path.trim_end_matches("/repository"))
        .await
        .is(200);
    sweep_mirrors(&acme.app.service).await.unwrap();
    assert!(!copy.path.exists());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_remote_that_is_down_stops_only_the_first_fetch(pool: PgPool) {
    let remote = GitRemote::new().await;
    let (acme, path) = company(pool, &[&remote]).await;
    let repository = acme.owner.put(&path, remote.by_http()).await.is(200);
    let id = repository["id"].text().parse().unwrap();

    remote.answer_with(Some(500));
    let failure = update_mirror(&acme.app.service, id).await.err().unwrap();
    assert!(failure.error.contains("Cannot reach"), "{failure}");
    remote.answer_with(None);
    let head = mirror(&acme, &repository).await.head;

    remote.answer_with(Some(500));
    let stale = mirror(&acme, &repository).await;
    assert_eq!(stale.head, head);
    assert!(stale.warning.unwrap().contains("earlier copy"));
    assert!(
        acme.owner.get(&path).await.is(200)["fetchError"]
            .text()
            .contains("500")
    );

    remote.answer_with(None);
    assert_eq!(mirror(&acme, &repository).await.warning, None);
    assert_eq!(
        acme.owner.get(&path).await.is(200)["fetchError"],
        Value::Null
    );
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_empty_repository_works_and_a_pushed_branch_never_becomes_its_base(pool: PgPool) {
    let remote = GitRemote::empty().await;
    let (acme, path) = company(pool, &[&remote]).await;
    let misnamed = acme
        .owner
        .put(&path, with(remote.by_http(), "baseBranch", "a b..c"))
        .await;
    assert_invalid(&misnamed, "baseBranch", "does not allow");
    let repository = acme.owner.put(&path, remote.by_http()).await.is(200);
    assert_eq!(repository["baseBranch"], "main");
    assert_eq!(mirror(&acme, &repository).await.head, None);

    // As a host does with the first branch that it gets.
    remote.commit("foldback/ACM-1-abcdef", "secret", "plan");
    remote.git(&["symbolic-ref", "HEAD", "refs/heads/foldback/ACM-1-abcdef"]);
    assert_eq!(
        acme.owner.put(&path, remote.by_http()).await.is(200),
        repository
    );
    assert_eq!(mirror(&acme, &repository).await.head, None);

    let first = remote.commit("main", "a", "a");
    assert_eq!(mirror(&acme, &repository).await.head, Some(first));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_shallow_remote_is_not_taken_for_an_empty_one(pool: PgPool) {
    let remote = GitRemote::new().await;
    let head = remote.commit("main", "a", "a");
    std::fs::write(remote.path.join("shallow"), format!("{head}\n")).unwrap();
    let (acme, path) = company(pool, &[&remote]).await;
    let repository = acme.owner.put(&path, remote.by_path()).await.is(200);

    let id = repository["id"].text().parse().unwrap();
    let failure = update_mirror(&acme.app.service, id).await.err().unwrap();
    assert!(failure.error.contains("shallow clone"), "{failure}");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn what_an_interrupted_fetch_left_is_removed_by_the_next(pool: PgPool) {
    let remote = GitRemote::new().await;
    let (acme, path) = company(pool, &[&remote]).await;
    let repository = acme.owner.put(&path, remote.by_path()).await.is(200);
    let folder = mirror(&acme, &repository).await.path;
    let leftovers =
        ["objects/pack/tmp_pack_abcdef", "refs/heads/main.lock"].map(|name| folder.join(name));
    for file in &leftovers {
        std::fs::write(file, "half").unwrap();
    }

    let head = remote.commit("main", "a", "a");
    assert_eq!(mirror(&acme, &repository).await.head, Some(head));
    assert!(!leftovers.iter().any(|file| file.exists()));
}
