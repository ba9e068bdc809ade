use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use foldback_testkit::{Json, PgPool, drop_schema};

use crate::local_agent::{LocalAgent, only_workspace, write_program};
use crate::server::{Server, foldback};
use crate::{assert_refused, enrol, owner, printed, serve, url_of};

#[sqlx::test(migrations = false)]
async fn a_backup_of_a_running_server_restores_whole_into_either_kind_of_database(pool: PgPool) {
    drop_schema(&pool).await;
    let root = tempfile::tempdir().unwrap();
    let first = root.path().join("first");
    let second = root.path().join("second");
    let third = root.path().join("third");
    let saved = root.path().join("My backup, é");
    let again = root.path().join("again");

    let server = serve(&first);
    let (key, tasks) = owner(&first);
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
    let metadata = fs::metadata(&saved).unwrap();
    assert_eq!(metadata.permissions().mode() & 0o777, 0o700);

    let onto_existing = foldback(&first).arg("backup").arg(&saved).output();
    assert_refused(&onto_existing.unwrap(), "exists");
    let while_serving = foldback(&first).arg("restore").arg(&saved).output();
    assert_refused(&while_serving.unwrap(), "another Foldback server is using");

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
        let mut restore = foldback(folder);
        restore.arg("restore").arg(&saved);
        restore.env("DATABASE_URL", database);
        assert_refused(&restore.output().unwrap(), "not empty");

        let server = Server::start(foldback(folder).arg("serve").env("DATABASE_URL", database));
        assert_eq!(seen(&server), before);
        assert_eq!(server.download(&file, &key), b"the offer");
        let (status, _) = server.call("GET", "/api/issues/ACM-1", &outsider, "");
        assert_eq!(status, 404);
        let (_, next) = server.call("POST", &tasks, &key, r#"{"title": "Next"}"#);
        assert_eq!(next["identifier"], "ACM-2");
        assert_eq!(
            fs::read(folder.join("secret.key")).unwrap(),
            fs::read(first.join("secret.key")).unwrap()
        );
    }
}

#[test]
fn damage_to_a_backup_is_named_and_leaves_nothing_half_done() {
    let root = tempfile::tempdir().unwrap();
    let data = root.path().join("data");
    let target = root.path().join("target");
    let saved = root.path().join("saved");
    let run = |folder, command| foldback(folder).arg(command).arg(&saved).output().unwrap();
    assert_refused(&run(&data, "backup"), "holds no database");
    assert_refused(&run(&target, "restore"), "no readable backup.json");
    assert_eq!(root.path().read_dir().unwrap().count(), 0);

    let server = serve(&data);
    let (key, tasks) = owner(&data);
    server.call("POST", &tasks, &key, r#"{"title": "Kept"}"#);
    let (_, uploaded) = server.upload(&tasks, &key, "true");
    let file = format!("files/{}", uploaded["id"].text());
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
    let (_, restored) = serve(&target).call("GET", &tasks, &key, "");
    assert_eq!(restored.each("title"), ["Kept"]);
}

#[sqlx::test(migrations = false)]
async fn a_backup_goes_back_only_into_the_schema_that_it_came_from(pool: PgPool) {
    drop_schema(&pool).await;
    let root = tempfile::tempdir().unwrap();
    let data = root.path().join("data");
    let own = root.path().join("own");
    let saved = root.path().join("saved");
    let database = format!("{}?options=-c%20search_path%3Dapart", url_of(&pool));
    let new_schema = "DROP SCHEMA IF EXISTS apart CASCADE; CREATE SCHEMA apart";
    sqlx::raw_sql(new_schema).execute(&pool).await.unwrap();
    let [key, _, tasks] = enrol(&data, &database, "ada", "owner");

    let report = printed(
        foldback(&data)
            .arg("backup")
            .arg(&saved)
            .env("DATABASE_URL", &database),
    );
    assert!(report.contains("no secret key"));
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
    let (status, _) = server.call("POST", &tasks, &key, r#"{"title": "Next"}"#);
    assert_eq!(status, 201);
}

#[test]
fn a_backup_finishes_without_its_bad_files_names_them_and_restores() {
    let root = tempfile::tempdir().unwrap();
    let data = root.path().join("data");
    let target = root.path().join("target");
    let saved = root.path().join("saved");
    let server = serve(&data);
    let (key, tasks) = owner(&data);
    server.call("POST", &tasks, &key, r#"{"title": "Kept"}"#);
    let (_, missing) = server.upload(&tasks, &key, "one");
    let (_, damaged) = server.upload(&tasks, &key, "two");
    let (_, sound) = server.upload(&tasks, &key, "three");
    fs::remove_file(data.join("files").join(missing["id"].text())).unwrap();
    fs::write(data.join("files").join(damaged["id"].text()), "owt").unwrap();

    let backup = foldback(&data).arg("backup").arg(&saved).output().unwrap();
    let restore = printed(foldback(&target).arg("restore").arg(&saved));
    for (file, fault) in [(&missing, "missing"), (&damaged, "damaged")] {
        let line = format!("the file {} is {fault}", file["id"].text());
        assert_refused(&backup, &line);
        assert!(restore.contains(&line), "{restore}");
    }
    assert_refused(&backup, "lacks 2 of its files");
    assert_eq!(serve(&target).download(&sound, &key), b"three");
}

#[test]
fn a_backup_holds_workspaces_and_follows_no_link_out_of_one() {
    let root = tempfile::tempdir().unwrap();
    let data = root.path().join("data");
    let target = root.path().join("target");
    let saved = root.path().join("saved");
    let script = root.path().join("agent.sh");
    let work = "#!/bin/sh
        set -e
        # A silent run is followed up, and the second must change nothing.
        if [ -e src ]; then exit; fi
        mkdir -p src/empty
        echo draft > src/notes
        chmod 4750 src/notes
        ln -s ../../secret.key key
        ln -s ../../files files
        mkfifo pipe
        truncate --size 64M sparse";
    write_program(&script, work);
    let agent = LocalAgent::serve(&mut foldback(&data), &data, script.to_str().unwrap());
    assert_eq!(agent.run()["status"], "succeeded");

    printed(foldback(&data).arg("backup").arg(&saved));
    printed(foldback(&target).arg("restore").arg(&saved));

    let original = only_workspace(&data);
    let modified = |workspace: &Path| workspace.join("src/notes").metadata().unwrap().mtime_nsec();
    for copy in [only_workspace(&saved), only_workspace(&target)] {
        assert_eq!(copy.file_name(), original.file_name());
        assert_eq!(fs::read(copy.join("src/notes")).unwrap(), b"draft\n");
        assert_eq!(
            copy.join("src/notes").metadata().unwrap().mode() & 0o7777,
            0o750
        );
        assert_eq!(modified(&copy), modified(&original));
        assert!(copy.join("src/empty").is_dir());
        assert_eq!(
            copy.join("key").read_link().unwrap(),
            Path::new("../../secret.key")
        );
        assert!(copy.join("files").is_symlink());
        assert!(!copy.join("pipe").exists());
        let sparse = copy.join("sparse").metadata().unwrap();
        assert_eq!(sparse.len(), 64 << 20);
        assert!(sparse.blocks() < 100);
    }

    let too_deep = original.join("d/".repeat(250));
    fs::create_dir_all(too_deep).unwrap();
    let again = root.path().join("again");
    let backup = foldback(&data).arg("backup").arg(&again).output().unwrap();
    assert_refused(&backup, "nested too deeply");
    assert!(only_workspace(&again).join("src/notes").exists());
    assert!(again.join("backup.json").exists());
}

#[test]
fn a_dump_of_a_newer_pg_dump_restores_into_the_same_server() {
    let root = tempfile::tempdir().unwrap();
    let data = root.path().join("data");
    let target = root.path().join("target");
    let saved = root.path().join("saved");
    let cache = root.path().join("cache");
    let server = serve(&data);
    let (key, tasks) = owner(&data);
    server.call("POST", &tasks, &key, r#"{"title": "Kept"}"#);
    printed(foldback(&data).arg("backup").arg(&saved));

    // The sixth byte is the format's major version. No real pg_restore reads this one.
    let readable = root.path().join("readable");
    let mut dump = fs::read(saved.join("database.dump")).unwrap();
    fs::write(&readable, &dump).unwrap();
    dump[5] = 99;
    fs::write(saved.join("database.dump"), dump).unwrap();
    let mut restore = foldback(&target);
    restore.arg("restore").arg(&saved);
    assert_refused(&restore.output().unwrap(), "as new as the pg_dump");

    // This one does, and sets what the server has never heard of, as version 17 does to version 16.
    let newer = r#"#!/bin/sh
        [ "$1" = --version ] && exec echo 'pg_restore (PostgreSQL) 99.0'
        for argument; do
            shift
            case $argument in */database.dump) argument=$READABLE ;; esac
            set -- "$@" "$argument"
        done
        pg_restore "$@" | sed -e '/^SET lock_timeout/a SET future_timeout = 0;' -e "$CUT"
        [ "$1" = --list ] || [ -z "$CUT" ]"#;
    write_program(&cache.join("conda/bin/pg_restore"), newer);
    write_program(&cache.join("conda/bin/psql"), "#!/bin/sh\nexec psql \"$@\"");
    restore
        .env("FOLDBACK_CACHE", &cache)
        .env("READABLE", &readable);

    // A script that breaks off between two statements leaves nothing behind.
    restore.env("CUT", "/^-- Data for Name/q");
    assert_refused(&restore.output().unwrap(), "pg_restore");
    printed(restore.env("CUT", ""));
    let (_, restored) = serve(&target).call("GET", &tasks, &key, "");
    assert_eq!(restored.each("title"), ["Kept"]);
}
