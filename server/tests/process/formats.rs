//! Data that a release stored opens, whole, in this build.
//!
//! Each folder in `tests/formats` holds a backup of a sample company that a release made, and
//! `people.json`, which records what that release showed each member.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use foldback_testkit::{Json, Value, json};
use sha2::{Digest, Sha256};

use crate::server::{Server, foldback};
use crate::{printed, serve};

const TASK_FIELDS: [&str; 13] = [
    "id",
    "identifier",
    "title",
    "description",
    "status",
    "priority",
    "visibility",
    "parentId",
    "projectId",
    "assigneeUserId",
    "assigneeAgentId",
    "responsibleUserId",
    "createdAt",
];

#[test]
fn format_1_shows_each_person_what_they_saw() {
    let release = Path::new("tests/formats/1");
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path();
    printed(foldback(data).arg("restore").arg(release.join("backup")));
    printed(foldback(data).arg("migrate"));
    printed(foldback(data).args(["audit", "verify"]));
    let server = serve(data);

    let people = fs::read(release.join("people.json")).unwrap();
    let people: Value = serde_json::from_slice(&people).unwrap();
    let people = people.as_object().unwrap();
    let mut every_task = BTreeSet::new();
    for person in people.values() {
        let parts = person["sees"].as_object().unwrap();
        every_task.extend(parts.keys().filter(|name| name.starts_with("SAM-")));
    }
    assert_eq!(every_task.len(), 10);

    for (name, person) in people {
        let reader = Reader {
            server: &server,
            key: person["token"].text(),
            company: format!("companies/{}", person["company"].text()),
        };
        let mut seen = reader.tasks();
        seen["projects"] = reader.projects();
        if person["kind"] == "user" {
            seen["revisions"] = reader.revisions();
            seen["logs"] = reader.logs();
        }
        assert_eq!(seen, person["sees"], "for {name}");

        for task in every_task.iter().filter(|task| seen.get(task).is_none()) {
            let (status, _) = reader.ask(&format!("issues/{task}"));
            assert_eq!(status, 404, "{task} for {name}");
        }
    }
}

/// For each item, an array of these fields.
fn columns(items: &[Value], fields: &[&str]) -> Value {
    let row = |item: &Value| Value::from_iter(fields.iter().map(|field| item[field].clone()));
    items.iter().map(row).collect()
}

/// Reads through the API, into the shapes that `people.json` has.
struct Reader<'a> {
    server: &'a Server,
    key: &'a str,
    company: String,
}

impl Reader<'_> {
    fn ask(&self, path: &str) -> (u16, Value) {
        self.server
            .call("GET", &format!("/api/{path}"), self.key, "")
    }

    fn get(&self, path: &str) -> Value {
        let (status, reply) = self.ask(path);
        assert_eq!(status, 200, "{path}: {reply}");
        reply
    }

    fn list(&self, path: &str) -> Vec<Value> {
        self.get(path).items().to_vec()
    }

    fn tasks(&self) -> Value {
        let mut tasks = json!({});
        for listed in self.list(&format!("{}/issues", self.company)) {
            let identifier = listed["identifier"].text();
            let task = format!("issues/{identifier}");
            let comments = self.list(&format!("{task}/comments"));
            let approvals = self.list(&format!("{task}/approvals"));
            tasks[identifier] = json!({
                "task": columns(&[self.get(&task)], &TASK_FIELDS),
                "comments": columns(&comments, &["id", "body", "createdAt"]),
                "documents": self.documents(&task),
                "files": self.files(&task),
                "approvals": columns(&approvals, &["id", "status", "relationship"]),
            });
        }
        tasks
    }

    /// The revisions of each, oldest first.
    fn documents(&self, task: &str) -> Vec<Value> {
        let mut documents = Vec::new();
        for document in self.list(&format!("{task}/documents")) {
            let key = document["key"].text();
            let mut revisions = self.list(&format!("{task}/documents/{key}/revisions"));
            revisions.sort_by_key(|revision| revision["revisionNumber"].as_i64());
            documents.push(columns(&revisions, &["id", "body"]));
        }
        documents
    }

    /// The name of each, and the hash of what a download gives.
    fn files(&self, task: &str) -> Vec<Value> {
        let mut files = Vec::new();
        for file in self.list(&format!("{task}/attachments")) {
            let content = self.server.download(&file, self.key);
            let hash = hex::encode(Sha256::digest(content));
            files.push(json!([file["originalFilename"], hash]));
        }
        files
    }

    fn projects(&self) -> Value {
        let projects = self.list(&format!("{}/projects", self.company));
        columns(&projects, &["id", "name", "visibility"])
    }

    fn revisions(&self) -> Value {
        let mut by_agent = json!({});
        for agent in self.list(&format!("{}/agents", self.company)) {
            let id = agent["id"].text();
            let revisions = self.list(&format!("agents/{id}/config-revisions"));
            by_agent[id] = columns(&revisions, &["id", "revisionNumber", "reason"]);
        }
        by_agent
    }

    fn logs(&self) -> Value {
        let mut by_run = json!({});
        for run in self.list(&format!("{}/heartbeat-runs", self.company)) {
            let id = run["id"].text();
            let log = format!("heartbeat-runs/{id}/log");
            if run["redacted"] == true {
                assert_eq!(self.ask(&log).0, 404);
            } else {
                by_run[id] = self.get(&log)["content"].take();
            }
        }
        by_run
    }
}
