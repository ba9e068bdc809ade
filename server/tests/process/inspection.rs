use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use ed25519_dalek::pkcs8::DecodePrivateKey;
use ed25519_dalek::{Signer, SigningKey};
use foldback_http::PERMIT_HEADER;
use foldback_testkit::{Json, UNUSED, Value, json};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use tempfile::TempDir;

use crate::server::{Server, add_user, foldback};

/// A server that holds one private task, and its issuer.
struct Stack {
    server: Server,
    issuer: Option<Server>,
    key: String,
    company: String,
    grant: String,
    task: Value,
    folder: TempDir,
}

fn issuer(folder: &Path, arguments: &[&str]) -> String {
    let output = foldback(folder)
        .arg("inspection")
        .args(arguments)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap().trim().into()
}

fn signing_key(folder: &Path) -> SigningKey {
    let der = fs::read(folder.join("inspection/key.der")).unwrap();
    SigningKey::from_pkcs8_der(&der).unwrap()
}

fn part(permit: &str, index: usize) -> Value {
    let encoded = permit.split('.').nth(index).unwrap();
    serde_json::from_slice(&BASE64.decode(encoded).unwrap()).unwrap()
}

fn claims(permit: &str) -> Value {
    part(permit, 1)
}

/// A permit up to its signature.
fn unsigned(header: &Value, claims: &Value) -> String {
    [header, claims]
        .map(|part| BASE64.encode(part.to_string()))
        .join(".")
}

fn signed(header: &Value, claims: &Value, key: &SigningKey) -> String {
    let text = unsigned(header, claims);
    let signature = key.sign(text.as_bytes()).to_bytes();
    format!("{text}.{}", BASE64.encode(signature))
}

/// Fools a server that would take the issuer's public key for a shared secret.
fn signed_with_public_key(header: &Value, claims: &Value, key: &SigningKey) -> String {
    let mut header = header.clone();
    header["alg"] = json!("HS256");
    let text = unsigned(&header, claims);
    let mut mac = Hmac::<Sha256>::new_from_slice(key.verifying_key().as_bytes()).unwrap();
    mac.update(text.as_bytes());
    format!("{text}.{}", BASE64.encode(mac.finalize().into_bytes()))
}

impl Stack {
    fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let keys = issuer(folder.path(), &["key"]);
        let consumer = Server::start(foldback(folder.path()).args([
            "inspection",
            "serve",
            "--listen",
            "127.0.0.1:0",
        ]));
        let server = Server::start(foldback(folder.path()).arg("serve").envs([
            ("PAPERCLIP_CUSTOMER_SUCCESS_INSPECTION_ENABLED", "true"),
            ("PAPERCLIP_CUSTOMER_SUCCESS_INSPECTION_JWKS", &keys),
            (
                "PAPERCLIP_CUSTOMER_SUCCESS_CLOUD_ORIGIN",
                &format!("http://{}", consumer.address),
            ),
            ("PAPERCLIP_CLOUD_STACK_ID", "ours"),
        ]));

        let added = add_user(folder.path(), "ada@example.com", "owner", "long enough");
        let ada: Value = serde_json::from_slice(&added.stdout).unwrap();
        let key = ada["apiKey"].text().to_owned();
        let company = ada["companyId"].text().to_owned();
        let grant = issuer(
            folder.path(),
            &[
                "grant",
                "--company",
                &company,
                "--stack-id",
                "ours",
                "--reason",
                "A test",
            ],
        );

        let mut stack = Self {
            server,
            issuer: Some(consumer),
            key,
            company,
            grant,
            task: Value::Null,
            folder,
        };
        stack.task = stack.post(
            "C/issues",
            json!({ "title": "Secret", "visibility": "private" }),
        );
        stack
    }

    fn post(&self, path: &str, body: Value) -> Value {
        let path = format!(
            "/api/{}",
            path.replace("C/", &format!("companies/{}/", self.company))
        );
        let (status, reply) = self
            .server
            .call("POST", &path, &self.key, &body.to_string());
        assert!(status < 300, "{reply}");
        reply
    }

    fn query(&self, mut fields: Value) -> Value {
        fields["companyId"] = json!(self.company);
        fields
    }

    fn sign(&self, query: &Value) -> String {
        issuer(
            self.folder.path(),
            &["sign", &self.grant, &query.to_string()],
        )
    }

    fn present(&self, permit: &str, query: &Value, more: &[(&str, &str)]) -> (u16, Value) {
        let headers = [&[(PERMIT_HEADER, permit)], more].concat();
        self.server.send(
            "POST",
            "/api/customer-success/v1/read",
            &headers,
            &query.to_string(),
        )
    }

    fn read(&self, fields: Value) -> (u16, Value) {
        let query = self.query(fields);
        self.present(&self.sign(&query), &query, &[])
    }
}

#[test]
fn a_permit_reads_private_work_of_its_company_and_leaves_only_the_issuers_trail() {
    let stack = Stack::start();
    let id = &stack.task["id"];
    let comments = format!("issues/{}/comments", id.text());
    for body in ["One", "Two"] {
        stack.post(&comments, json!({ "body": body }));
    }

    let (_, task) =
        stack.read(json!({ "operation": "get", "resource": "tasks", "resourceId": id }));
    assert_eq!(task["title"], "Secret");

    let (_, page) = stack
        .read(json!({ "operation": "list", "resource": "comments", "parentId": id, "limit": 1 }));
    assert_eq!(page["items"].each("body"), ["One"]);
    assert_eq!(page["nextOffset"], 1);

    for resource in [
        "tasks",
        "documents",
        "projects",
        "runs",
        "runEvents",
        "approvals",
        "activity",
        "assets",
    ] {
        let (_, page) = stack.read(json!({ "operation": "list", "resource": resource }));
        assert!(page["items"].is_array(), "{resource}");
    }
    for operation in ["runs.log", "assets.content"] {
        let query = json!({ "operation": operation, "resourceId": UNUSED });
        let (status, _) = stack.read(query);
        assert_eq!(status, 404);
    }
    let query = json!({ "operation": "get", "resource": "tasks" });
    let (status, _) = stack.read(query);
    assert_eq!(status, 422);

    let globex = stack.post("companies", json!({ "name": "Globex" }));
    let theirs = stack.post(
        &format!("companies/{}/issues", globex["id"].text()),
        json!({ "title": "Theirs" }),
    );
    let query = json!({ "operation": "get", "resource": "tasks", "resourceId": theirs["id"] });
    let (status, _) = stack.read(query);
    assert_eq!(status, 404);

    let path = format!("/api/{comments}");
    let (_, listed) = stack.server.call("GET", &path, &stack.key, "");
    assert_eq!(listed.items().len(), 2);
    let trail = fs::read_to_string(stack.folder.path().join("inspection/trail.jsonl")).unwrap();
    assert_eq!(trail.matches("\"consumed\"").count(), 14, "{trail}");
    assert!(!trail.contains("Secret"), "{trail}");
}

#[test]
fn a_permit_a_query_or_a_reply_past_its_size_is_refused() {
    let stack = Stack::start();
    let fails = |(status, reply): (u16, Value), expected: u16, why: &str| {
        let context = format!("expected {why}: {status} {reply}");
        assert_eq!(status, expected, "{context}");
        assert!(reply["error"].text().contains(why), "{context}");
    };
    let query = stack.query(json!({ "operation": "list", "resource": "comments" }));
    let permit = stack.sign(&query);
    fails(
        stack.present(&"x".repeat(16_385), &query, &[]),
        403,
        "at most 16384 characters",
    );

    let padded = format!("{query}{}", " ".repeat(16_384));
    let headers = [(PERMIT_HEADER, &*permit)];
    let reply = stack
        .server
        .send("POST", "/api/customer-success/v1/read", &headers, &padded);
    fails(reply, 403, "at most 16384 bytes");

    for _ in 0..11 {
        stack.post(
            "issues/ACM-1/comments",
            json!({ "body": "x".repeat(200_000) }),
        );
    }
    fails(
        stack.present(&permit, &query, &[]),
        422,
        "larger than 2 MiB",
    );
    let query = json!({ "operation": "list", "resource": "comments", "limit": 10 });
    let (status, _) = stack.read(query);
    assert_eq!(status, 200);
}

#[test]
fn every_other_permit_and_every_other_holder_is_refused() {
    let mut stack = Stack::start();
    let query = stack.query(json!({ "operation": "list", "resource": "tasks" }));
    let refused = |stack: &Stack, permit: &str, body: &Value, more: &[(&str, &str)], why: &str| {
        let (status, reply) = stack.present(permit, body, more);
        let context = format!("expected {why}: {status} {reply}");
        assert_eq!(status, 403, "{context}");
        assert!(reply["error"].text().contains(why), "{context}");
    };

    let permit = stack.sign(&query);
    let header = part(&permit, 0);
    let key = signing_key(stack.folder.path());
    let now = claims(&permit)["iat"].as_i64().unwrap();
    let changes = [
        (json!({ "iat": now - 100, "exp": now - 50 }), "expired"),
        (
            json!({ "iat": now + 600, "exp": now + 650 }),
            "not valid yet",
        ),
        (json!({ "exp": now + 600 }), "more than a minute"),
        (json!({ "sub": "theirs" }), "another server"),
        (json!({ "aud": "other" }), "audience"),
        (
            json!({ "query": { "operation": "list", "resource": "tasks", "companyId": UNUSED } }),
            "issuer has refused",
        ),
    ];
    for (change, why) in changes {
        let mut changed = claims(&stack.sign(&query));
        changed
            .as_object_mut()
            .unwrap()
            .extend(change.as_object().unwrap().clone());
        let resigned = signed(&header, &changed, &key);
        refused(&stack, &resigned, &changed["query"], &[], why);
    }

    let stranger = TempDir::new().unwrap();
    issuer(stranger.path(), &["key"]);
    let wrong_key = signed(&header, &claims(&permit), &signing_key(stranger.path()));
    let wrong_algorithm = signed_with_public_key(&header, &claims(&permit), &key);
    let mut widened = claims(&permit);
    widened["jti"] = json!("another");
    let altered = permit.replace(
        permit.split('.').nth(1).unwrap(),
        &BASE64.encode(widened.to_string()),
    );
    for forged in [wrong_key, wrong_algorithm, altered] {
        refused(&stack, &forged, &query, &[], "signature");
    }

    let permit = stack.sign(&query);
    let other_query = stack.query(json!({ "operation": "list", "resource": "comments" }));
    refused(&stack, &permit, &other_query, &[], "permit's query");

    let hire = stack.post("C/agent-hires", json!({ "name": "Scout" }));
    stack.post(
        &format!("approvals/{}/approve", hire["approval"]["id"].text()),
        json!({}),
    );
    let agent = stack.post("agents/scout/keys", json!({}));
    let plugin = stack.post(
        "C/plugins",
        json!({ "name": "x", "capabilities": ["issues.read"] }),
    );
    for token in [&*stack.key, agent["token"].text(), plugin["token"].text()] {
        let bearer = format!("Bearer {token}");
        let headers = [("authorization", bearer.as_str())];
        refused(&stack, &permit, &query, &headers, "cookie or a key");
    }
    refused(
        &stack,
        &permit,
        &query,
        &[("cookie", "any=thing")],
        "cookie or a key",
    );
    let headers = [(PERMIT_HEADER, permit.as_str())];
    let (status, _) = stack.server.send("GET", "/api/issues/ACM-1", &headers, "");
    assert_eq!(status, 401);

    assert_eq!(stack.present(&permit, &query, &[]).0, 200);
    refused(&stack, &permit, &query, &[], "issuer has refused");

    let unused = stack.sign(&query);
    issuer(stack.folder.path(), &["revoke", &stack.grant]);
    refused(&stack, &unused, &query, &[], "issuer has refused");

    stack.issuer = None;
    refused(&stack, &unused, &query, &[], "cannot be reached");
}
