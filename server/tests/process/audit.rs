use crate::server::{Server, add_user, eventually, foldback};

#[test]
fn a_running_server_chains_its_log_and_verify_checks_a_saved_head() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(foldback(folder.path()).arg("serve"));
    let added = add_user(folder.path(), "ada@example.com", "owner", "long enough");
    let ada: serde_json::Value = serde_json::from_slice(&added.stdout).unwrap();
    let path = format!(
        "/api/companies/{}/audit/head",
        ada["companyId"].as_str().unwrap()
    );
    let head = || {
        let (_, head) = server.call("GET", &path, ada["apiKey"].as_str().unwrap(), "");
        head["hash"].as_str().map(String::from)
    };
    eventually("chained", || head().is_some());

    let verify = |head: &str| {
        let output = foldback(folder.path())
            .args(["audit", "verify", "--head", head])
            .output()
            .unwrap();
        let passed = output.status.success();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (passed, said)
    };

    for (head, passes, says) in [
        (head().unwrap().to_uppercase(), true, "rows intact"),
        ("0".repeat(64), false, "No intact chain"),
        ("abc".into(), false, "64 hex"),
    ] {
        let (passed, said) = verify(&head);
        assert_eq!(passed, passes, "{said}");
        assert!(said.contains(says), "{said}");
    }
}
