use std::fs::{self, File};

use serde_json::Value;

use crate::server::{Server, add_user, foldback};

#[test]
fn shadow_warns_and_records_what_it_would_deny_and_an_unknown_mode_does_not_start() {
    let folder = tempfile::tempdir().unwrap();
    let refused = foldback(folder.path())
        .env("PAPERCLIP_ISSUE_PRIVACY_MODE", "lax")
        .arg("serve")
        .output()
        .unwrap();
    let complaint = String::from_utf8_lossy(&refused.stderr);
    assert!(!refused.status.success(), "{complaint}");
    assert!(
        complaint.contains("PAPERCLIP_ISSUE_PRIVACY_MODE must be one of"),
        "{complaint}"
    );

    let log = folder.path().join("log");
    let mut command = foldback(folder.path());
    let server = Server::start(
        command
            .env("PAPERCLIP_ISSUE_PRIVACY_MODE", " Shadow")
            .arg("serve")
            .stderr(File::create(&log).unwrap()),
    );
    let add = |email: &str, role: &str| {
        let added = add_user(folder.path(), email, role, "long enough");
        serde_json::from_slice::<Value>(&added.stdout).unwrap()
    };
    let ada = add("ada@example.com", "owner");
    let bob = add("bob@example.com", "member");
    let tasks = format!(
        "/api/companies/{}/issues",
        ada["companyId"].as_str().unwrap()
    );
    let adas_key = ada["apiKey"].as_str().unwrap();
    let bobs_key = bob["apiKey"].as_str().unwrap();

    let (_, task) = server.call(
        "POST",
        &tasks,
        adas_key,
        r#"{"title": "Secret", "visibility": "private"}"#,
    );
    for key in [adas_key, bobs_key] {
        for path in [
            &tasks,
            "/api/issues/ACM-1/comments",
            &tasks.replace("issues", "activity?entityType=issue"),
        ] {
            assert_eq!(server.call("GET", path, key, "").0, 200);
        }
    }

    let log = fs::read_to_string(log).unwrap();
    assert!(
        log.contains("every member can read every private task"),
        "{log}"
    );
    assert!(!log.contains("Secret"), "{log}");

    let records = log
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(&line[line.find("{\"")?..]).ok());
    let denied: Vec<_> = records
        .map(|record| ["operation", "entityId", "userId"].map(|field| record[field].clone()))
        .collect();
    assert_eq!(
        denied,
        ["list_issues", "list_comments", "list_activity"].map(|operation| [
            operation.into(),
            task["id"].clone(),
            bob["userId"].clone()
        ])
    );
}
