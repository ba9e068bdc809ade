//! What a checkout does not hold.

use super::*;

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_checkout_has_no_credential_no_address_and_no_other_tasks_objects(pool: PgPool) {
    let shop = Workshop::new(pool).await;
    let elsewhere = shop.remote.commit("unreleased", "next", "next\n");
    let task = shop.task(json!({})).await;
    shop.run(&task, "echo a > a").await;
    let other = shop.task(json!({})).await;
    shop.run(&other, "echo theirs > theirs").await;
    shop.push_all().await;
    let theirs = shop.branch(&other).await;
    assert_eq!(theirs["push"]["state"], "pushed");
    let base = shop.remote.commit("main", "upstream", "new\n");

    let script = "git cat-file --batch-all-objects --batch-check; git remote -v; env
        find .git -type f -links +1 -printf 'shared %p\\n'; find .git -type f | sort
        find /workspace /home /tmp -type f -exec cat {} + | tr -cd '[:print:]\\n'
        cat /proc/[0-9]*/cmdline | tr '\\0' ' '";
    let new_task = shop.task(json!({})).await;
    let data_dir = shop.bench.data_dir.path().to_str().unwrap();
    for task in [&task, &new_task] {
        let seen = shop.run(task, script).await.output;
        assert_says(&seen, &base);
        let unwanted = [
            git::TOKEN,
            git::ENCODED_LOGIN,
            &shop.remote.origin,
            data_dir,
            "shared .git",
            "alternates",
        ];
        for text in unwanted
            .into_iter()
            .chain([theirs["head"].text(), &elsewhere])
        {
            assert!(!seen.contains(text), "{text} is in: {seen}");
        }
    }
    shop.close().await;
}
