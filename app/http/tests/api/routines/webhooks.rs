//! Firing a routine from outside.

use std::time::{SystemTime, UNIX_EPOCH};

use foldback_testkit::*;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::{Routine, Scene, comments_on, task_of};

/// Spaced as no serializer would, so that only a signature over the raw bytes fits.
const BODY: &str = "{ \"build\" :7 }\n";

struct Hook {
    routine: Routine,
    trigger: String,
    path: String,
    secret: String,
    stranger: Client,
}

impl Hook {
    async fn new(scene: &Scene, mode: &str, policy: &str) -> Self {
        let fields = json!({ "concurrencyPolicy": policy, "description": "Look into it" });
        let routine = scene.routine(fields).await;
        let webhook = json!({ "kind": "webhook", "signingMode": mode });
        let added = routine.add_trigger(&scene.ada, webhook).await.is(201);
        let url = added["secretMaterial"]["webhookUrl"].text();
        Self {
            routine,
            trigger: format!("routine-triggers/{}", added["trigger"]["id"].text()),
            path: url.strip_prefix("http://foldback.test").unwrap().into(),
            secret: added["secretMaterial"]["webhookSecret"].text().into(),
            stranger: scene.acme.app.nobody(),
        }
    }

    fn sign(&self, content: &str) -> String {
        let mut mac = Hmac::<Sha256>::new_from_slice(self.secret.as_bytes()).unwrap();
        mac.update(content.as_bytes());
        format!("sha256={}", hex::encode(mac.finalize().into_bytes()))
    }

    fn bearer(&self) -> Client {
        self.stranger.with_key(&self.secret)
    }

    fn signed_at(&self, timestamp: &str) -> Client {
        let signature = self.sign(&format!("{timestamp}.{BODY}"));
        let sender = self.stranger.with("x-paperclip-timestamp", timestamp);
        sender.with("x-paperclip-signature", &signature)
    }

    async fn send(&self, sender: &Client, body: &str) -> Reply {
        sender.send("POST", &self.path, body.to_owned()).await
    }
}

fn unix_time() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap()
        .as_secs()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_secret_is_shown_once_stored_sealed_and_can_be_replaced(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let hook = Hook::new(&scene, "bearer", "always_enqueue").await;
    let stored = scene.acme.app.dump().await;
    assert!(!stored.contains(&hook.secret));
    assert!(stored.contains("secret_key_in_use"));
    let detail = hook.routine.read_by(&scene.ada).await;
    assert!(!detail.to_string().contains(&hook.secret));

    let from_elsewhere = hook.bearer().with("origin", "https://elsewhere.invalid");
    let reply = hook.send(&from_elsewhere, BODY).await;
    assert_eq!(reply.is(202)["status"], "issue_created");
    assert!(!reply.text.contains("Weekly") && !reply.text.contains("ACM"));

    let rotate = format!("{}/rotate-secret", hook.trigger);
    let rotated = scene.ada.post(&rotate, json!({})).await.is(200);
    hook.send(&hook.bearer(), BODY).await.is(401);
    let secret = rotated["secretMaterial"]["webhookSecret"].text();
    hook.send(&hook.stranger.with_key(secret), BODY)
        .await
        .is(202);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_wrong_proof_looks_like_an_unknown_address(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let unknown = "routine-triggers/public/0123/fire";
    let expected = scene.ada.post(unknown, json!({})).await.is(401);
    for mode in ["bearer", "hmac_sha256", "github_hmac"] {
        let hook = Hook::new(&scene, mode, "always_enqueue").await;
        let pause = json!({ "status": "paused" });
        hook.routine.edit(&scene.ada, pause).await.is(200);
        for sender in [
            hook.stranger.clone(),
            scene.ada.clone(),
            hook.signed_at(&unix_time().to_string()),
            hook.stranger.with("x-hub-signature-256", &hook.sign(BODY)),
            hook.stranger.with("x-hub-signature-256", "sha256=zz"),
            hook.stranger.with("x-github-event", "ping"),
        ] {
            assert_eq!(hook.send(&sender, "{\"build\":7}").await.is(401), expected);
        }
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_timed_signature_works_once_and_only_while_it_is_fresh(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let hook = Hook::new(&scene, "hmac_sha256", "always_enqueue").await;
    let now = unix_time();
    let sender = hook.signed_at(&now.to_string());
    hook.send(&sender, BODY).await.is(202);
    hook.send(&sender, BODY)
        .await
        .fails(409, "received already");
    let disguised = sender.with("idempotency-key", "new");
    hook.send(&disguised, BODY).await.is(409);
    let in_milliseconds = hook.signed_at(&format!("{now}000"));
    hook.send(&in_milliseconds, BODY).await.is(202);

    for (timestamp, cause) in [
        ((now - 3600).to_string(), "300 seconds"),
        ((now + 3600).to_string(), "300 seconds"),
        ("yesterday".into(), "must be a Unix time"),
        (i64::MIN.to_string(), "must be a Unix time"),
    ] {
        let sender = hook.signed_at(&timestamp);
        hook.send(&sender, BODY).await.fails(401, cause);
    }
    assert_eq!(scene.ada.titles("").await.len(), 2);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn githubs_ping_fires_nothing_and_a_redelivery_fires_once(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let hook = Hook::new(&scene, "github_hmac", "always_enqueue").await;
    let github = hook.stranger.with("x-hub-signature-256", &hook.sign(BODY));
    hook.send(&github.with("x-github-event", "ping"), BODY)
        .await
        .is(200);
    assert!(scene.ada.titles("").await.is_empty());

    let delivery = github.with("x-github-delivery", "one");
    let (first, again) = futures::join!(hook.send(&delivery, BODY), hook.send(&delivery, BODY));
    assert_eq!(first.is(202), again.is(202));
    assert_eq!(hook.send(&github, BODY).await.is(202), first.is(202));
    hook.send(&github.with("x-github-delivery", "two"), BODY)
        .await
        .is(202);
    assert_eq!(scene.ada.titles("").await.len(), 2);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_payload_stays_quoted_in_a_task_and_in_a_comment(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ada = &scene.ada;
    let named = ada.private_task().await;
    let upload = ada.upload("C/issues/ACM-1/attachments", ("a", "image/png"), "Hush");
    let file = upload.await.is(201);
    let other = scene.acme.worker("Other").await;
    let hook = Hook::new(&scene, "bearer", "coalesce_if_active").await;
    let text = format!(
        "\n```\n````\n~~~\n# Loud\n[@Other](agent://{other}) ACM-1 ![]({}) \0",
        file["contentPath"].text()
    );

    let first = hook
        .send(&hook.bearer(), &json!({ "text": text }).to_string())
        .await;
    let first = first.is(202);
    let second = hook.send(&hook.bearer(), &text).await.is(202);
    assert_eq!(second["status"], "coalesced");
    let task = ada.issue(task_of(&first)).await;
    let thread = comments_on(task_of(&first), ada).await;
    assert!(task["description"].text().starts_with("Look into it\n\n"));
    for markdown in [task["description"].text(), thread[0]["body"].text()] {
        assert!(markdown.contains("untrusted") && markdown.contains("Loud"));
        let render = json!({ "companyId": scene.acme.id, "text": markdown });
        let rendered = ada.post("/rpc/render_markdown", render).await.is(200);
        let html = rendered["html"].text();
        assert_eq!(html.matches("<pre").count(), 1, "{html}");
        assert!(!html.contains("<a ") && !html.contains("<img"), "{html}");
    }
    assert!(!task.to_string().contains(&named));
    let files = format!("issues/{}/attachments", task_of(&first));
    assert_eq!(ada.get(&files).await.is(200), json!([]));
    assert_eq!(scene.acme.next_run().await.unwrap().client.id, scene.scout);
    assert!(scene.acme.next_run().await.is_none());
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn githubs_form_is_quoted_as_the_json_in_it(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let hook = Hook::new(&scene, "github_hmac", "always_enqueue").await;
    let form = hook
        .stranger
        .with("content-type", "application/x-www-form-urlencoded");
    for (body, quoted) in [
        (
            "payload=%7B%22title%22%3A%22R%26D+plan%22%7D",
            r#""title": "R&D plan""#,
        ),
        ("payload=1&more=2", r#""payload=1&more=2""#),
    ] {
        let sender = form.with("x-hub-signature-256", &hook.sign(body));
        let firing = hook.send(&sender, body).await.is(202);
        let task = scene.ada.issue(task_of(&firing)).await;
        assert!(task["description"].text().contains(quoted), "{task}");
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn bodies_and_rates_have_limits(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let hook = Hook::new(&scene, "bearer", "skip_if_active").await;
    let sender = hook.bearer();
    let huge = "`".repeat((1 << 20) + 1);
    hook.send(&sender, &huge).await.fails(413, "1 MiB");
    let as_json = sender.with("content-type", "application/json");
    hook.send(&as_json, "{").await.fails(400, "invalid_json");
    let binary = sender.send("POST", &hook.path, vec![0xff_u8]).await;
    binary.fails(400, "UTF-8");

    let cut = hook.send(&sender, &huge[..100_000]).await.is(202);
    let task = scene.ada.issue(task_of(&cut)).await;
    assert!(task["description"].text().ends_with("50,000 characters."));
    // A time ahead keeps these within the last minute, however slow the test is.
    let sql = "INSERT INTO routine_firings (id, company_id, routine_id, source, status, responsible_user_id, created_at)
        SELECT gen_random_uuid(), company_id, id, 'webhook', 'skipped', '', now() + interval '1 hour'
        FROM routines, generate_series(1, 60)";
    scene.acme.app.sql(sql).await;
    let refused = hook.send(&sender, "").await;
    refused.fails(429, "60 times a minute");
    assert_eq!(refused.header("retry-after"), Some("60"));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_delivery_that_was_refused_or_failed_can_be_sent_again(pool: PgPool) {
    let scene = Scene::new(pool).await;
    let ada = &scene.ada;
    let hook = Hook::new(&scene, "bearer", "always_enqueue").await;
    let sender = hook.bearer().with("idempotency-key", "one");
    ada.patch(&hook.trigger, json!({ "enabled": false }))
        .await
        .is(200);
    hook.send(&sender, BODY)
        .await
        .fails(409, "routine_not_active");
    scene
        .ben
        .patch(&hook.trigger, json!({ "enabled": true }))
        .await
        .is(200);
    let membership = format!("C/members/{}", scene.ben.id);
    scene.acme.owner.delete(&membership).await.is(200);
    hook.send(&sender, BODY).await.fails(409, "firing_failed");

    ada.post(&hook.routine.at("take-over"), json!({}))
        .await
        .is(200);
    let fired = hook.send(&sender, BODY).await.is(202);
    assert_eq!(hook.send(&sender, BODY).await.is(202), fired);
    let firings = hook.routine.firings(ada).await;
    assert_eq!(firings.each("status"), ["issue_created", "failed"]);
}
