use std::fs;
use std::os::unix::fs::PermissionsExt;

use foldback_testkit::{Json, PgPool, drop_schema};

use crate::server::{Server, foldback};
use crate::{assert_refused, enrol, owner, printed, serve, url_of};

#[sqlx::test(migrations = false)]
async fn a_backup_of_a_running_server_restores_whole_into_either_kind_of_database(pool: PgPool) {
    drop_schema(&pool).await;
    let root = tempfile::tempdir().unwrap();
    let [first, second, third, saved, again] =
        ["first", "second", "third", "My backup, é", "again"].map(|name| root.path().join(name));
    let (server, (key, tasks)) = (serve(&first), owner(&first));
    let [outsider, ..] = enrol(&first, "", "bo", "admin");
    server.call(
        "POST",
        &tasks,
        &key,
        r#"{"title": "極秘の買収", "visibility": "private"}"#,
    );
    server.hire(
        &tasks,
        &key,
        r#"{"name": "Scout", "adapterConfig": {"env": {"TOKEN": "a secret"}}}"#,
    );
    let (_, file) = server.upload(&tasks, &key, "the offer");
    let paths = [
        "/api/issues/ACM-1",
        "/api/agents/scout/config-revisions",
        &format!("{tasks}?q=%E8%B2%B7%E5%8F%8E"),
        &tasks.replace("issues", "audit"),
    ];
    let seen = |server: &Server| paths.map(|path| server.call("GET", path, &key, ""));
    let before = seen(&server);
    assert_eq!(before[2].1.each("identifier"), ["ACM-1"]);

    assert!(printed(foldback(&first).arg("backup").arg(&saved)).contains("1 files"));
    assert_eq!(
        fs::metadata(&saved).unwrap().permissions().mode() & 0o777,
        0o700
    );
    assert_refused(
        &foldback(&first).arg("backup").arg(&saved).output().unwrap(),
        "exists",
    );
    assert_refused(
        &foldback(&first)
            .arg("restore")
            .arg(&saved)
            .output()
            .unwrap(),
        "another Foldback server is using",
    );

    // From Foldback's own database into an external one, and from there back.
    let external = url_of(&pool);
    printed(
        foldback(&second)
            .arg("restore")
            .arg(&saved)
            .env("DATABASE_URL", &external),
    );
    printed(
        foldback(&second)
            .arg("backup")
            .arg(&again)
            .env("DATABASE_URL", &external),
    );
    printed(foldback(&third).arg("restore").arg(&again));
    printed(foldback(&third).arg("doctor"));
    for (folder, database) in [(&second, &*external), (&third, "")] {
        assert_refused(
            &foldback(folder)
                .arg("restore")
                .arg(&saved)
                .env("DATABASE_URL", database)
                .output()
                .unwrap(),
            "not empty",
        );
        let server = Server::start(foldback(folder).arg("serve").env("DATABASE_URL", database));
        assert_eq!(seen(&server), before);
        assert_eq!(server.download(&file, &key), b"the offer");
        assert_eq!(
            server.call("GET", "/api/issues/ACM-1", &outsider, "").0,
            404
        );
        assert_eq!(
            server.call("POST", &tasks, &key, r#"{"title": "Next"}"#).1["identifier"],
            "ACM-2"
        );
        assert_eq!(
            fs::read(folder.join("secret.key")).unwrap(),
            fs::read(first.join("secret.key")).unwrap()
        );
    }
}

#[test]
fn damage_is_named_and_leaves_nothing_half_done() {
    let root = tempfile::tempdir().unwrap();
    let [data, target, saved] = ["data", "target", "saved"].map(|name| root.path().join(name));
    let run = |folder, command| foldback(folder).arg(command).arg(&saved).output().unwrap();
    assert_refused(&run(&data, "backup"), "holds no database");
    assert_refused(&run(&target, "restore"), "no readable backup.json");
    assert_eq!(root.path().read_dir().unwrap().count(), 0);

    let (server, (key, tasks)) = (serve(&data), owner(&data));
    server.call("POST", &tasks, &key, r#"{"title": "Kept"}"#);
    let file = format!(
        "files/{}",
        server.upload(&tasks, &key, "true").1["id"].text()
    );
    fs::write(data.join(&file), "fake").unwrap();
    assert_refused(&run(&data, "backup"), "is damaged");
    assert_eq!(saved.read_dir().unwrap().count(), 0);
    fs::write(data.join(&file), "true").unwrap();
    assert!(run(&data, "backup").status.success());

    for (name, cause) in [
        (&*file, "is damaged"),
        ("database.dump", "pg_restore"),
        ("backup.json", "is damaged"),
    ] {
        let whole = fs::read(saved.join(name)).unwrap();
        fs::write(saved.join(name), &whole[..whole.len() / 2]).unwrap();
        assert_refused(&run(&target, "restore"), cause);
        fs::write(saved.join(name), whole).unwrap();
    }
    assert!(run(&target, "restore").status.success());
    assert_eq!(
        serve(&target).call("GET", &tasks, &key, "").1.each("title"),
        ["Kept"]
    );
}

#[sqlx::test(migrations = false)]
async fn a_backup_goes_back_only_into_the_schema_that_it_came_from(pool: PgPool) {
    drop_schema(&pool).await;
    let root = tempfile::tempdir().unwrap();
    let [data, own, saved] = ["data", "own", "saved"].map(|name| root.path().join(name));
    let database = format!("{}?options=-c%20search_path%3Dapart", url_of(&pool));
    let new_schema = "DROP SCHEMA IF EXISTS apart CASCADE; CREATE SCHEMA apart";
    sqlx::raw_sql(new_schema).execute(&pool).await.unwrap();
    let [key, _, tasks] = enrol(&data, &database, "ada", "owner");
    assert!(
        printed(
            foldback(&data)
                .arg("backup")
                .arg(&saved)
                .env("DATABASE_URL", &database)
        )
        .contains("no secret key")
    );
    assert!(!data.join("secret.key").exists());

    assert_refused(
        &foldback(&own).arg("restore").arg(&saved).output().unwrap(),
        "in the schema apart",
    );
    sqlx::raw_sql(new_schema).execute(&pool).await.unwrap();
    printed(
        foldback(&data)
            .arg("restore")
            .arg(&saved)
            .env("DATABASE_URL", &database),
    );
    let server = Server::start(foldback(&data).arg("serve").env("DATABASE_URL", &database));
    assert_eq!(
        server.call("POST", &tasks, &key, r#"{"title": "Next"}"#).0,
        201
    );
}
