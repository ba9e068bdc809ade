//! A sample company, made through the same operations that people and agents use.

pub mod agent;

use std::net::Ipv4Addr;

use anyhow::{Context, anyhow};
use foldback_model::{ErrorCode, IssueRef, Role};
use foldback_service::accounts::{self, AddUser};
use foldback_service::{Caller, Service, Visitor, agents, approvals, issues, overview, projects};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use uuid::Uuid;

/// What the scripted agent's `adapterConfig.command` names.
pub const COMMAND: &str = "demo";
const COMPANY: &str = "Acme (sample)";
const PASSWORD: &str = "sample-password";
/// First name, last name, role, and what there is to see as them.
const PEOPLE: [(&str, &str, Role, &str); 4] = [
    ("Olivia", "Owner", Role::Owner, "runs a private acquisition"),
    (
        "Adam",
        "Admin",
        Role::Admin,
        "reads none of it, although an admin",
    ),
    ("Maya", "Member", Role::Member, "was given one branch of it"),
    (
        "Victor",
        "Viewer",
        Role::Viewer,
        "reads open work and changes nothing",
    ),
];

fn email(first_name: &str) -> String {
    format!("{}@example.com", first_name.to_lowercase())
}

fn input<T: DeserializeOwned>(fields: Value) -> anyhow::Result<T> {
    Ok(serde_json::from_value(fields)?)
}

/// Fills an empty database, and says how to sign in. A database in real use never gets the well-known password.
pub async fn prepare(service: &Service) -> anyhow::Result<String> {
    let visitor = Visitor {
        service: service.clone(),
        address: Ipv4Addr::LOCALHOST.into(),
    };
    let agent_key = if accounts::has_users(service).await? {
        let credentials = input(json!({ "email": email(PEOPLE[0].0), "password": PASSWORD }))?;
        match accounts::sign_in(&visitor, credentials).await {
            Err(error)
                if [ErrorCode::WrongPassword, ErrorCode::RateLimited].contains(&error.code) =>
            {
                return Ok("This database is in use, so --demo adds nothing. Give it a --data-dir of its own.\n".into());
            }
            signed_in => signed_in.map(|_| None)?,
        }
    } else {
        Some(
            fill(&visitor)
                .await
                .context("cannot create the sample company")?,
        )
    };
    let people = PEOPLE.map(|(name, _, role, story)| {
        format!("  {:<20} {:<7} {story}\n", email(name), role.to_string())
    });
    let agent = agent_key
        .map(|key| format!("\nThe agent Scout acts for Olivia with the key {key}\n"))
        .unwrap_or_default();
    Ok(format!(
        "Sign in to {COMPANY} with the password {PASSWORD} as:\n\n{}\nAssign a task to the agent Demo script to see a run.\n{agent}",
        people.concat()
    ))
}

struct Sample {
    company_id: Uuid,
    olivia: Caller,
    adam: Caller,
    maya: Caller,
}

/// Returns Scout's key.
async fn fill(visitor: &Visitor) -> anyhow::Result<String> {
    let mut callers = Vec::new();
    let mut company_id = Uuid::nil();
    for (first, last, role, _) in PEOPLE {
        let person = AddUser {
            email: input(email(first).into())?,
            name: input(format!("{first} {last}").into())?,
            company: input(COMPANY.into())?,
            role,
            password: input(PASSWORD.into())?,
            vouched: false,
        };
        let added = accounts::add_user(&visitor.service, person).await?;
        company_id = added.company_id;
        callers.push(visitor.with_key(&added.api_key).await?);
    }
    let [olivia, adam, maya, _] = callers
        .try_into()
        .map_err(|_| anyhow!("the sample has four people"))?;
    let sample = Sample {
        company_id,
        olivia,
        adam,
        maya,
    };

    let atlas = sample
        .hire(json!({ "name": "Atlas", "role": "ceo", "title": "Chief executive" }))
        .await?;
    let scout = sample
        .hire(json!({ "name": "Scout", "role": "researcher", "reportsTo": atlas }))
        .await?;
    let forge = sample
        .hire(json!({ "name": "Forge", "role": "engineer", "reportsTo": atlas }))
        .await?;
    let scripted = json!({
        "name": "Demo script", "role": "general", "title": "A scripted agent with no model", "reportsTo": atlas,
        "capabilities": "Assign it a task: it reads it, comments, hands off a subtask and asks for an approval.",
        "adapterConfig": { "command": COMMAND, "timeoutSec": 60 },
    });
    sample.hire(scripted).await?;
    let key_for = async |user, agent| -> anyhow::Result<String> {
        Ok(
            agents::create_agent_key(user, input(json!({ "id": agent, "name": "Sample key" }))?)
                .await?
                .token,
        )
    };
    let key = key_for(&sample.olivia, scout).await?;
    let atlas_key = key_for(&sample.adam, atlas).await?;

    sample.open_work(forge).await?;
    sample
        .governance(&visitor.with_key(&atlas_key).await?, forge)
        .await?;
    sample.private_work(&visitor.with_key(&key).await?).await?;
    Ok(key)
}

impl Sample {
    fn here<T: DeserializeOwned>(&self, mut fields: Value) -> anyhow::Result<T> {
        fields["companyId"] = json!(self.company_id);
        input(fields)
    }

    async fn hire(&self, fields: Value) -> anyhow::Result<Uuid> {
        let hire = agents::hire_agent(&self.adam, self.here(fields)?)
            .await?
            .value;
        if let Some(approval) = hire.approval {
            approvals::approve(&self.olivia, input(json!({ "id": approval.id }))?).await?;
        }
        Ok(hire.agent.id)
    }

    async fn task(&self, by: &Caller, fields: Value) -> anyhow::Result<IssueRef> {
        Ok(issues::create_issue(by, self.here(fields)?)
            .await?
            .value
            .issue
            .id
            .into())
    }

    async fn comment(by: &Caller, task: &IssueRef, body: &str) -> anyhow::Result<()> {
        issues::add_comment(by, input(json!({ "id": task, "body": body }))?).await?;
        Ok(())
    }

    async fn open_work(&self, forge: Uuid) -> anyhow::Result<()> {
        let Self { adam, maya, .. } = self;
        let project = json!({ "name": "Website", "status": "in_progress", "description": "The public site and its docs." });
        let project = projects::create_project(adam, self.here(project)?)
            .await?
            .value
            .id;
        let launch = json!({
            "title": "Launch the new pricing page", "projectId": project, "priority": "high", "status": "in_progress",
            "assigneeUserId": maya.user_id(), "description": "Three plans, **monthly and yearly**.\n\n- [x] Agree the plans\n- [ ] Ship",
        });
        let launch = self.task(adam, launch).await?;
        Self::comment(
            maya,
            &launch,
            "The copy is final. Forge has the comparison table.",
        )
        .await?;
        let product = json!({
            "id": launch, "type": "pull_request", "provider": "github", "title": "Add the pricing page",
            "url": "https://example.com/acme/site/pull/42", "reviewState": "needs_board_review",
        });
        issues::create_work_product(maya, input(product)?).await?;
        let cards = [
            ("My work", json!({ "assigneeUserId": ["me"] })),
            ("Urgent", json!({ "priority": ["critical", "high"] })),
        ];
        for (prompt, query) in cards {
            overview::create_status_card(
                adam,
                self.here(json!({ "interestPrompt": prompt, "queries": [query], "shared": true }))?,
            )
            .await?;
        }
        for (title, status) in [
            ("Build the plan comparison table", "in_review"),
            ("Redirect the old pricing URLs", "done"),
        ] {
            self.task(maya, json!({ "title": title, "parentId": launch, "status": status, "assigneeAgentId": forge }))
                .await?;
        }
        self.task(adam, json!({ "title": "Renew the TLS certificates", "priority": "critical", "status": "todo" }))
            .await?;
        self.task(
            maya,
            json!({ "title": "Tidy the changelog", "priority": "low", "projectId": project }),
        )
        .await?;
        Ok(())
    }

    /// A history with a change worth rolling back, and a hire that waits for the board.
    async fn governance(&self, atlas: &Caller, forge: Uuid) -> anyhow::Result<()> {
        let first = json!({
            "id": forge, "title": "Web engineer", "budgetMonthlyCents": 20000, "reason": "Ready for the website",
            "capabilities": "Builds the website, and asks for a review before every release.",
            "adapterConfig": { "command": "forge", "timeoutSec": 600, "env": { "DEPLOY_TOKEN": "sample-token" } },
        });
        agents::update_agent(&self.adam, input(first)?).await?;
        let rash = json!({
            "id": forge, "reason": "Ship faster", "capabilities": "Builds the website, and merges at once before every release.",
            "adapterConfig": { "timeoutSec": 60, "env": { "DEPLOY_TOKEN": "another-sample-token" } },
        });
        agents::update_agent(atlas, input(rash)?).await?;

        let pixel = json!({
            "name": "Pixel", "role": "designer", "reportsTo": atlas.agent_id(), "budgetMonthlyCents": 5000,
            "capabilities": "Draws the pages that Forge builds.", "sourceIssueId": "ACM-1",
        });
        let hire = agents::hire_agent(atlas, self.here(pixel)?).await?.value;
        let approval = hire
            .approval
            .context("the sample company approves its hires")?;
        let report = format!(
            "## Summary\nACM-2 needs a designer.\n\n## Actions\n- Proposed [Pixel](/agents/{}).\n\n\
             ## Next\n- The board decides the [hire](/approvals/{}).",
            hire.agent.id, approval.id,
        );
        Self::comment(atlas, &input("ACM-1".into())?, &report).await
    }

    async fn private_work(&self, scout: &Caller) -> anyhow::Result<()> {
        let Self {
            olivia, adam, maya, ..
        } = self;
        let deal = json!({
            "title": "Acquire Globex", "visibility": "private", "priority": "high", "status": "in_progress",
            "assigneeUserId": olivia.user_id(), "description": "Confidential until the board has voted.",
        });
        let deal = self.task(olivia, deal).await?;
        self.task(
            olivia,
            json!({ "title": "Settle the offer price", "parentId": deal, "priority": "high" }),
        )
        .await?;
        let diligence =
            json!({ "title": "Technical due diligence", "parentId": deal, "status": "todo" });
        let diligence = self.task(olivia, diligence).await?;
        let share = json!({ "id": diligence, "subjectType": "user", "subjectId": maya.user_id() });
        issues::share_issue(olivia, input(share)?).await?;
        let licences = json!({ "title": "Review their open-source licences", "parentId": diligence, "assigneeAgentId": scout.agent_id() });
        let licences = self.task(olivia, licences).await?;
        Self::comment(
            scout,
            &licences,
            "Two of 214 dependencies are AGPL. Both run on the server.",
        )
        .await?;
        let options = json!([{ "id": "replace", "label": "Replace them" }, { "id": "license", "label": "Buy commercial licences" }]);
        let question = json!({ "id": "agpl", "prompt": "Which way should I cost?", "selectionMode": "single", "options": options });
        let questions = json!({ "id": licences, "kind": "ask_user_questions", "payload": { "version": 1, "questions": [question] } });
        issues::create_interaction(scout, input(questions)?).await?;
        let findings = json!({
            "id": licences, "key": "findings", "title": "Licence findings",
            "body": "| Licence | Dependencies |\n|---|--:|\n| MIT or Apache | 212 |\n| AGPL | 2 |\n\nBoth bear on ACM-7.",
        });
        issues::put_document(olivia, input(findings)?).await?;
        issues::update_issue(
            olivia,
            input(json!({ "id": "ACM-7", "blockedByIssueIds": [licences] }))?,
        )
        .await?;
        Self::comment(
            maya,
            &licences,
            "I will ask what replacing them would take.",
        )
        .await?;

        let people = projects::create_project(
            adam,
            self.here(json!({ "name": "People", "visibility": "private" }))?,
        )
        .await?;
        let member =
            json!({ "id": people.value.id, "subjectType": "user", "subjectId": olivia.user_id() });
        projects::add_project_member(adam, input(member)?).await?;
        self.task(
            adam,
            json!({ "title": "Prepare the salary review", "projectId": people.value.id }),
        )
        .await?;
        self.task(
            maya,
            json!({ "title": "Draft my conference talk", "visibility": "private" }),
        )
        .await?;
        Ok(())
    }
}
