//! The company that a history plays in, and the record of what happened there.

use std::collections::BTreeMap;

use foldback_testkit::*;

use super::Dice;

pub struct Scene {
    /// Its owner stays to the end, and is given every private task, so that the oracle can read them all.
    pub acme: Company,
    pub dice: Dice,
    /// The present members, the owner first.
    pub people: Vec<Client>,
    pub agents: Vec<String>,
    /// It has no command, and works with a key of the owner's.
    pub remote: String,
    pub tasks: Vec<String>,
    pub approvals: Vec<String>,
    /// The paths of questions.
    pub questions: Vec<String>,
    /// The paths of grants.
    pub grants: Vec<String>,
    pub running: Vec<Running>,
    /// How often the oracle found a task to rest on each thing.
    pub grounds: BTreeMap<&'static str, usize>,
    log: Vec<String>,
}

impl Scene {
    pub async fn new(app: &App, dice: Dice) -> Self {
        let seed = dice.seed;
        let acme = app.company(&format!("Acme{seed}")).await;
        let mut people = vec![acme.owner.clone()];
        for name in ["ada", "ben", "cleo"] {
            people.push(acme.member(&format!("{name}{seed}")).await);
        }
        let remote = acme.agent("Remote", &acme.owner).await.id;
        let mut agents = vec![remote.clone()];
        for name in ["Lead", "Scout", "Clerk", "Scribe"] {
            agents.push(acme.worker(name).await);
        }
        Self {
            acme,
            dice,
            people,
            agents,
            remote,
            tasks: Vec::new(),
            approvals: Vec::new(),
            questions: Vec::new(),
            grants: Vec::new(),
            running: Vec::new(),
            grounds: BTreeMap::new(),
            log: vec![format!("Seed {seed}:")],
        }
    }

    pub fn note(&mut self, line: String) {
        self.log.push(line);
    }

    /// With short names in place of the ids.
    pub fn history(&self) -> String {
        let mut text = self.log.join("\n");
        let people = Vec::from_iter(self.people.iter().map(|person| person.id.clone()));
        for (noun, ids) in [
            ("task", &self.tasks),
            ("agent", &self.agents),
            ("person", &people),
        ] {
            for (index, id) in ids.iter().enumerate() {
                text = text.replace(id, &format!("{noun}{}", index + 1));
            }
        }
        text
    }

    /// None if the request was refused. No request may fail with a 5xx.
    pub async fn send(
        &mut self,
        who: &Client,
        method: &str,
        path: &str,
        body: Value,
    ) -> Option<Value> {
        let reply = who.send(method, path, body.to_string()).await;
        self.note(format!(
            "{} {method} {path} {body}: {}",
            who.id, reply.status
        ));
        assert!(reply.status < 500, "{}\n{}", reply.text, self.history());
        (reply.status < 300).then(|| serde_json::from_str(&reply.text).unwrap())
    }

    pub async fn post(&mut self, who: &Client, path: &str, body: Value) -> Option<Value> {
        self.send(who, "POST", path, body).await
    }

    pub async fn update(&mut self, who: &Client, task: &str, fields: Value) -> Option<Value> {
        self.send(who, "PATCH", &format!("issues/{task}"), fields)
            .await
    }

    /// Returns the task's id.
    pub async fn create(&mut self, who: &Client, mut fields: Value) -> Option<Value> {
        fields["title"] = "A task".into();
        let task = self.post(who, "C/issues", fields).await?;
        let id = task["id"].text().to_owned();
        if task["visibility"] == "private" && !self.acme.owner.reads(&id).await {
            who.share(&id, &self.acme.owner).await;
        }
        self.tasks.push(id);
        Some(task)
    }

    pub async fn start_run(&mut self) -> Option<()> {
        let running = self.acme.next_run().await?;
        self.note(format!("{} starts run {}", running.client.id, running.id));
        self.running.push(running);
        Some(())
    }

    /// Takes a run that is under way, or else starts the next one.
    pub async fn take_run(&mut self) -> Option<Running> {
        loop {
            if self.running.is_empty() {
                self.start_run().await?;
            }
            let index = self.dice.below(self.running.len());
            let running = self.running.swap_remove(index);
            // An earlier step may have stopped it.
            let run = self.acme.owner.run(&running.id).await;
            if run["status"] == "running" {
                self.note(format!("run {} on {}:", running.id, run["issueId"]));
                return Some(running);
            }
        }
    }
}
