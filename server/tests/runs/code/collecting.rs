//! Work that is not simply committed on the branch.

use super::*;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_successful_runs_leftovers_are_committed_and_another_runs_are_named(pool: PgPool) {
    let shop = Workshop::new(pool).await;
    let task = shop.task(json!({})).await;
    let script =
        "echo '*.log' > .gitignore; echo x > a.log; echo x > mine; echo mine >> .git/info/exclude
        echo a > a; save; echo b > a; rm README.md; git init --quiet nested; truncate -s 51M huge";
    shop.run(&task, script).await;
    assert_eq!(
        shop.changed_files(&task).await,
        [".gitignore", "README.md", "a"]
    );
    let branch = shop.branch(&task).await;
    assert_eq!(
        branch["commits"].each("subject"),
        ["Commit the remaining changes for ACM-1", "Work"]
    );
    assert_says(
        &shop.notes(&task).await,
        "inside the checkout are not shown: nested/.",
    );
    assert_says(
        &shop.notes(&task).await,
        "50 MB were left uncommitted: huge.",
    );
    let tidy = shop
        .run(
            &task,
            "git status --short; git show HEAD:a; rm -rf nested huge",
        )
        .await;
    assert_eq!(tidy.output, "?? huge\n?? nested/\nb\n");

    let run = shop
        .start(&task, "echo c > c; save; echo d > d; echo ready; sleep 600")
        .await;
    shop.await_output(&run, "ready").await;
    shop.owner
        .post(&format!("heartbeat-runs/{run}/cancel"), json!({}))
        .await
        .is(200);
    wait_until("collected", async || {
        shop.changed_files(&task).await.len() == 4
    })
    .await;
    assert_says(
        &shop.notes(&task).await,
        "uncommitted changes, which are not shown: d.",
    );
    shop.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn work_on_another_branch_is_taken_or_named(pool: PgPool) {
    let shop = Workshop::new(pool).await;
    let task = shop.task(json!({})).await;
    shop.run(
        &task,
        "git switch --quiet --create mine; echo a > a; save; echo b > b",
    )
    .await;
    let back = r#"test "$(git branch --show-current)" = "$PAPERCLIP_WORKSPACE_BRANCH""#;
    shop.run(
        &task,
        &format!("{back}; git switch --quiet --detach; echo c > c; save"),
    )
    .await;
    assert_eq!(shop.changed_files(&task).await, ["a", "b", "c"]);
    assert_eq!(shop.notes(&task).await, "[]");

    shop.run(
        &task,
        "git switch --quiet --create aside origin/main; echo other > a; save",
    )
    .await;
    assert_says(&shop.notes(&task).await, "on another branch");
    let conflict = r#"git switch --quiet "$PAPERCLIP_WORKSPACE_BRANCH"; git merge aside || true"#;
    assert_says(
        &shop.run(&task, conflict).await.prompt,
        "not on this branch, in aside.",
    );
    assert_says(&shop.notes(&task).await, "unfinished");
    assert_eq!(shop.branch(&task).await["commitCount"], 3);
    shop.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_rewritten_history_is_noted_and_kept(pool: PgPool) {
    let shop = Workshop::new(pool).await;
    let task = shop.task(json!({})).await;
    shop.run(&task, "echo a > a; save").await;
    let before = shop.branch(&task).await;
    let earlier = before["head"].text();
    shop.run(&task, "git mv a b; git commit --quiet --amend --no-edit")
        .await;
    assert_eq!(shop.changed_files(&task).await, ["b"]);
    assert_says(&shop.notes(&task).await, earlier);

    shop.run(&task, "git reset --quiet --hard origin/main")
        .await;
    assert_eq!(shop.branch(&task).await["head"], Value::Null);
    assert!(shop.changed_files(&task).await.is_empty());
    let store = shop
        .bench
        .data_dir
        .path()
        .join(format!("branches/{}.git", before["id"].text()));
    assert_eq!(
        git::git(
            &store,
            &["show", &format!("refs/foldback/earlier/{earlier}:a")]
        ),
        "a"
    );
    shop.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_damaged_git_folder_is_replaced_and_no_file_is_lost(pool: PgPool) {
    let shop = Workshop::new(pool).await;
    let task = shop.task(json!({})).await;
    let harms = [
        "rm -rf .git",
        "rm -rf .git; git init --quiet; git add README.md; git commit --quiet --message Anew",
        "echo junk > .git/HEAD",
        "rm -rf .git/objects/*",
        "git update-ref -d HEAD",
        "rm .git/index; mkfifo .git/index",
    ];
    for (number, harm) in harms.iter().enumerate() {
        shop.run(
            &task,
            &format!("git fsck; echo {number} > file{number}; {harm}"),
        )
        .await;
        assert_says(&shop.notes(&task).await, "made a new one");
        assert_eq!(shop.changed_files(&task).await.len(), number + 1, "{harm}");
        assert_eq!(
            shop.branch(&task).await["commitCount"],
            number + 1,
            "{harm}"
        );
    }
    shop.close().await;
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn huge_or_unsound_commits_stay_in_the_checkout_until_they_are_mended(pool: PgPool) {
    let shop = Workshop::new(pool).await;
    let task = shop.task(json!({})).await;
    shop.run(&task, "echo a > a; save; truncate -s 51M huge; save")
        .await;
    assert_says(&shop.notes(&task).await, "a file of more than 50 MB");
    assert_eq!(shop.branch(&task).await["head"], Value::Null);

    let unsound = r#"git reset --quiet --hard HEAD~
        bad=$(git cat-file commit HEAD | sed 's/^author .*/author nobody/' | git hash-object --literally -t commit -w --stdin)
        git tag good; git update-ref HEAD "$bad""#;
    assert_says(
        &shop.run(&task, unsound).await.prompt,
        "has to leave the history",
    );
    assert_says(&shop.notes(&task).await, "Git refuses them");

    shop.run(&task, "git reset --quiet --hard good").await;
    assert_eq!(shop.changed_files(&task).await, ["a"]);
    assert_eq!(shop.notes(&task).await, "[]");
    shop.close().await;
}
