use foldback_model::runs::{LogStream, RunEventKind};
use foldback_service::runs::{Ending, expire_run_logs};
use foldback_testkit::*;

/// A run on a private task, whose steps the test writes.
struct Engine {
    acme: Company,
    running: Running,
}

impl Engine {
    async fn start(pool: PgPool) -> Self {
        let acme = Company::new(pool).await;
        let agent = acme.worker("Scout").await;
        let task = json!({ "visibility": "private", "assigneeAgentId": agent });
        acme.owner.task(task).await;
        let running = acme.next_run().await.unwrap();
        Self { acme, running }
    }

    async fn log(&self, stream: LogStream, chunk: &str) {
        self.running.run.log(1, stream, chunk.into()).await.unwrap();
    }

    async fn step(&self, step: Value) {
        self.log(LogStream::Timeline, &format!("{step}\n")).await;
    }

    async fn say(&self, text: &str) {
        self.step(json!({ "kind": "message", "text": text })).await;
    }

    async fn plan(&self, text: &str) {
        let entries = json!([{ "text": text, "status": "pending" }]);
        self.step(json!({ "kind": "plan", "entries": entries }))
            .await;
    }

    /// Adds this many steps at once. `{n}` in the step stands for its number.
    async fn repeat(&self, count: usize, step: Value) {
        let line = json!({ "ts": "2030-01-01T00:00:00Z", "stream": "timeline", "chunk": step.to_string(), "seq": 1 });
        let id = &self.running.id;
        let insert = format!(
            "INSERT INTO run_log_lines
             SELECT company_id, id, log_bytes + sum(octet_length(line)) OVER (ORDER BY n), line
             FROM runs, generate_series(1, {count}) n, replace('{line}', '{{n}}', n::text) line WHERE id = '{id}';
             UPDATE runs SET log_bytes = (SELECT max(end_offset) FROM run_log_lines WHERE run_id = id) WHERE id = '{id}'"
        );
        self.acme.app.sql(&insert).await;
    }

    async fn get(&self, view: &str) -> Reply {
        let path = format!("heartbeat-runs/{}/{view}", self.running.id);
        self.acme.owner.get(&path).await
    }

    async fn timeline(&self) -> Value {
        self.get("timeline").await.is(200)
    }

    async fn after(&self, page: &Value) -> Value {
        let view = format!("timeline?after={}", page["later"].text());
        self.get(&view).await.is(200)
    }

    async fn before(&self, page: &Value) -> Value {
        let view = format!("timeline?before={}", page["earlier"].text());
        self.get(&view).await.is(200)
    }
}

/// This field of each entry that has it.
fn each(page: &Value, field: &str) -> Vec<String> {
    let entries = page["entries"].items().iter();
    let values = entries.filter_map(|entry| entry["content"][field].as_str());
    values.map(|value| value.trim_end().to_owned()).collect()
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn pieces_are_joined_and_news_of_a_call_is_merged(pool: PgPool) {
    let engine = Engine::start(pool).await;
    engine.plan("Guess").await;
    engine
        .step(json!({ "kind": "thought", "text": "Hm" }))
        .await;
    engine.say("I will **lo").await;
    engine
        .log(LogStream::Stderr, "\x1b[31mnoise\x1b[0m\n")
        .await;
    engine.say("ok**.").await;
    engine
        .step(json!({ "kind": "tool", "id": "a", "title": "Edit", "status": "pending" }))
        .await;
    engine.plan("Look").await;
    let run = &engine.running.run;
    let host = json!({ "host": "example.com" });
    run.note(RunEventKind::HostRefused, "Refused", host)
        .await
        .unwrap();
    let edit = json!({ "path": "a.txt", "before": "one\ntwo\n", "after": "one\n2\n" });
    let news = json!({ "kind": "tool", "id": "a", "status": "completed", "output": "\x1b[1mé\x1b[0m", "edits": [edit] });
    engine.step(news).await;
    engine.say("Done.").await;

    let page = engine.timeline().await;
    assert_eq!(
        each(&page, "kind"),
        ["thought", "message", "tool", "refusedHost", "message"]
    );
    assert_eq!(
        each(&page, "html")[1],
        "<p>I will <strong>look</strong>.</p>"
    );
    assert_eq!(each(&page, "host"), ["example.com"]);
    assert_eq!(page["plan"][0]["text"], "Look");
    assert_eq!(page["stderr"], "noise\n");
    assert!(page["earlier"].is_null());
    let call = &page["entries"][2]["content"];
    assert_eq!(
        [&call["title"], &call["status"], &call["output"]],
        ["Edit", "completed", "é"]
    );
    let spans = &call["diffs"][0]["spans"];
    assert_eq!(spans.each("kind"), ["kept", "removed", "added"]);
    assert_eq!(spans.each("text"), ["one\n", "two\n", "2\n"]);

    let transcript = engine.get("transcript").await.text;
    assert!(transcript.contains("[Tool] Edit"), "{transcript}");
    assert!(!transcript.contains("kind"), "{transcript}");
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_models_text_runs_nothing_and_fetches_nothing(pool: PgPool) {
    let engine = Engine::start(pool).await;
    let text =
        "Hi <img src=//example.com/a> ![x](https://example.com/?secret) [y](javascript:alert(1))";
    engine.say(text).await;
    let mut ending = Ending::success();
    ending.result = Some(json!({ "summary": text }));
    engine.running.run.finish(ending, "", "").await.unwrap();

    let page = engine.timeline().await;
    for html in [page["answerHtml"].text(), &each(&page, "html")[0]] {
        assert!(html.contains("&lt;img"), "{html}");
        assert!(
            !html.contains("<img") && !html.contains("javascript"),
            "{html}"
        );
    }
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn an_update_holds_what_is_new_and_the_message_that_grew(pool: PgPool) {
    let engine = Engine::start(pool).await;
    engine.plan("Look").await;
    engine
        .step(json!({ "kind": "tool", "id": "a", "title": "Build" }))
        .await;
    engine.say("Half *a ").await;
    engine.log(LogStream::Stderr, "old \x1b[3").await;
    let first = engine.timeline().await;
    assert_eq!(engine.after(&first).await["entries"], json!([]));

    engine.log(LogStream::Stderr, "1mnew").await;
    engine.say("thought*").await;
    engine
        .step(json!({ "kind": "tool", "id": "a", "status": "failed" }))
        .await;
    let second = engine.after(&first).await;
    assert_eq!(each(&second, "html"), ["<p>Half <em>a thought</em></p>"]);
    assert_eq!(second["entries"][0]["key"], first["entries"][1]["key"]);
    assert_eq!(second["entries"][1]["key"], first["entries"][0]["key"]);
    assert_eq!(each(&second, "status"), ["failed"]);
    assert_eq!(second["stderr"], "new");
    assert!(second["plan"].is_null());

    engine.say("Next").await;
    assert_eq!(each(&engine.after(&second).await, "html"), ["<p>Next</p>"]);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn ten_thousand_steps_are_read_whole_in_pages_in_either_direction(pool: PgPool) {
    let engine = Engine::start(pool).await;
    engine.plan("Count").await;
    let start = engine.timeline().await;
    engine
        .repeat(
            10_000,
            json!({ "kind": "tool", "id": "{n}", "title": "{n}" }),
        )
        .await;
    let all = Vec::from_iter((1..=10_000).map(|number| number.to_string()));

    let mut page = engine.timeline().await;
    let mut titles = each(&page, "title");
    assert_eq!(titles.len(), 300);
    assert_eq!(page["plan"][0]["text"], "Count");
    while !page["earlier"].is_null() {
        page = engine.before(&page).await;
        titles.splice(..0, each(&page, "title"));
    }
    assert_eq!(titles, all);

    let mut page = engine.after(&start).await;
    let mut titles = each(&page, "title");
    assert_eq!(page["hasLater"], true);
    while page["hasLater"] == true {
        page = engine.after(&page).await;
        titles.extend(each(&page, "title"));
    }
    assert_eq!(titles, all);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_message_longer_than_a_page_loses_no_word_and_repeats_none(pool: PgPool) {
    let engine = Engine::start(pool).await;
    let mut page = engine.timeline().await;
    engine
        .repeat(12_000, json!({ "kind": "message", "text": "w " }))
        .await;

    let mut words_by_key = std::collections::HashMap::new();
    loop {
        page = engine.after(&page).await;
        let entry = &page["entries"][0];
        let words = entry["content"]["html"].text().matches('w').count();
        words_by_key.insert(entry["key"].text().to_owned(), words);
        if page["hasLater"] == false {
            break;
        }
    }
    assert!(words_by_key.len() > 1);
    assert_eq!(words_by_key.values().sum::<usize>(), 12_000);
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn escapes_leave_a_process_log_wherever_it_is_cut(pool: PgPool) {
    let engine = Engine::start(pool).await;
    engine
        .log(LogStream::Stdout, "\x1b[1m한\x1b[0m \x1b[3")
        .await;
    let first = engine.get("output").await.is(200);
    engine
        .log(LogStream::Stdout, "1mred \x1b]0;an unclosed title\nafter")
        .await;

    let byte = &first["lastByte"];
    let event = &first["lastEvent"];
    let second = engine
        .get(&format!("output?afterByte={byte}&afterEvent={event}"))
        .await;
    assert_eq!(second.is(200)["entries"].each("text"), ["red \nafter"]);
    assert!(
        engine
            .get("transcript")
            .await
            .text
            .contains("한 red \\nafter")
    );
    assert!(engine.get("log").await.text.contains("[1m"));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn a_removed_log_leaves_its_notice_and_the_answer(pool: PgPool) {
    let engine = Engine::start(pool).await;
    engine.say("One").await;
    engine.plan("Two").await;
    let mut ending = Ending::success();
    ending.result = Some(json!({ "summary": "Three" }));
    engine.running.run.finish(ending, "", "").await.unwrap();
    let app = &engine.acme.app;
    app.sql("UPDATE runs SET finished_at = now() - interval '31 days'")
        .await;
    expire_run_logs(&app.service, 30).await.unwrap();

    let page = engine.timeline().await;
    assert_eq!(each(&page, "kind"), ["note"]);
    assert!(each(&page, "text")[0].starts_with("This log was removed"));
    assert!(page["answerHtml"].text().contains("Three"));
}

#[sqlx::test(migrator = "MIGRATIONS")]
async fn bad_cursors_and_outsiders_are_refused(pool: PgPool) {
    let engine = Engine::start(pool).await;
    engine.say("Secret").await;
    for query in [
        "after=x",
        "after=1.2.3",
        "before=-1.0.0",
        "after=0.0.0&before=0.0.0",
    ] {
        assert_eq!(
            engine.get(&format!("timeline?{query}")).await.status,
            400,
            "{query}"
        );
    }
    let far = engine.get("timeline?after=4294967295.0.4294967295").await;
    assert_eq!(far.is(200)["entries"], json!([]));

    let outsider = engine.acme.member("outsider").await;
    let path = format!("heartbeat-runs/{}/timeline", engine.running.id);
    outsider.get(&path).await.fails(404, "Run");
}
