//! A company in the real service, addressed by the model's numbers.

use std::net::Ipv4Addr;

use foldback_model::{AccessChange, ApiResult, Role, Subject};
use foldback_service::accounts::{AddUser, add_user};
use foldback_service::{Caller, Service, Visitor, agents, companies, issues, oversight, projects};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sqlx::PgPool;
use uuid::Uuid;

use crate::dice::actors;
use crate::rules::{AGENTS, Actor, PROJECTS, Scope, Who};
use crate::steps::{Edit, NewTask, ProjectEdit, Step};

pub fn input<T: DeserializeOwned>(fields: Value) -> T {
    serde_json::from_value(fields).unwrap()
}

fn visibility(private: bool) -> &'static str {
    if private { "private" } else { "open" }
}

pub struct Real {
    pool: PgPool,
    pub company: Uuid,
    users: Vec<Caller>,
    agents: Vec<Uuid>,
    agent_callers: Vec<(Actor, Caller)>,
    pub projects: Vec<Uuid>,
    pub tasks: Vec<Uuid>,
}

impl Real {
    pub async fn new(pool: PgPool) -> ApiResult<Self> {
        let visitor = Visitor {
            service: Service::new(pool.clone(), Default::default()),
            address: Ipv4Addr::LOCALHOST.into(),
        };
        let (name, mut company, mut users) =
            (format!("Model {}", Uuid::new_v4()), Uuid::nil(), Vec::new());
        for role in [Role::Owner, Role::Admin, Role::Member, Role::Member] {
            let email = input(format!("{}@example.com", Uuid::new_v4()).into());
            let person = AddUser {
                email,
                name: input("User".into()),
                company: input(name.clone().into()),
                role,
                password: None,
                vouched: false,
            };
            let added = add_user(&visitor.service, person).await?;
            company = added.company_id;
            users.push(visitor.with_key(&added.api_key).await?);
        }
        let no_approval =
            json!({ "companyId": company, "requireBoardApprovalForNewAgents": false });
        companies::update_company(&users[0], input(no_approval)).await?;
        let named = json!({ "companyId": company, "name": "Thing" });
        let (mut agents, mut agent_callers, mut projects) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..AGENTS {
            agents.push(
                agents::hire_agent(&users[0], input(named.clone()))
                    .await?
                    .value
                    .agent
                    .id,
            );
        }
        for (actor, agent) in actors()
            .into_iter()
            .filter_map(|actor| Some((actor, actor.agent?)))
        {
            let key =
                agents::create_agent_key(&users[actor.user], input(json!({ "id": agents[agent] })))
                    .await?;
            agent_callers.push((actor, visitor.with_key(&key.token).await?));
        }
        for creator in &users[2..2 + PROJECTS] {
            projects.push(
                projects::create_project(creator, input(named.clone()))
                    .await?
                    .value
                    .id,
            );
        }
        Ok(Self {
            pool,
            company,
            users,
            agents,
            agent_callers,
            projects,
            tasks: Vec::new(),
        })
    }

    pub fn caller(&self, actor: Actor) -> &Caller {
        self.agent_callers
            .iter()
            .find(|(other, _)| *other == actor)
            .map_or(&self.users[actor.user], |(_, caller)| caller)
    }

    pub fn subject(&self, who: Who) -> Subject {
        match who {
            Who::User(user) => Subject::User(self.users[user].user_id().into()),
            Who::Agent(agent) => Subject::Agent(self.agents[agent]),
        }
    }

    fn assignment(&self, who: Option<Who>) -> Value {
        let subject = who.map(|who| self.subject(who));
        let subject = subject.as_ref();
        json!({ "assigneeUserId": subject.and_then(Subject::user_id), "assigneeAgentId": subject.and_then(Subject::agent_id) })
    }

    fn grant(&self, who: Who) -> Value {
        json!({ "subjectType": self.subject(who).subject_type(), "subjectId": self.subject(who).id() })
    }

    pub fn invitation(&self, id: Uuid, who: Who) -> Value {
        let mut fields = self.grant(who);
        fields["id"] = json!(id);
        fields
    }

    /// The id of a live reason, or else one that nothing has.
    async fn reason_id(&self, scope: Uuid, who: Who, source: &str) -> Uuid {
        let query = sqlx::query_scalar(
            "SELECT id FROM named_reasons WHERE scope_id = $1 AND subject_id = $2 AND source::text = $3",
        );
        query
            .bind(scope)
            .bind(self.subject(who).id())
            .bind(source)
            .fetch_optional(&self.pool)
            .await
            .unwrap()
            .unwrap_or_default()
    }

    pub async fn apply(&mut self, actor: Actor, step: Step) -> ApiResult<()> {
        match step {
            Step::Create(new) => self.create(actor, new).await,
            Step::Task(task, edit) => self.edit(self.caller(actor), self.tasks[task], edit).await,
            Step::Project(project, edit) => {
                self.edit_project(self.caller(actor), self.projects[project], edit)
                    .await
            }
        }
    }

    async fn create(&mut self, actor: Actor, new: NewTask) -> ApiResult<()> {
        let mut caller = self.caller(actor).clone();
        if let Some(source) = new.handoff {
            caller = caller.working_on(&self.tasks[source].into()).await?;
        }
        let mut fields = self.assignment(new.assignee);
        fields["companyId"] = json!(self.company);
        fields["title"] = json!(format!("Needle {}", self.tasks.len()));
        fields["visibility"] = json!(new.private.map(visibility));
        fields["parentId"] = json!(new.parent.map(|parent| self.tasks[parent]));
        if let Some(project) = new.project {
            fields["projectId"] = json!(project.map(|project| self.projects[project]));
        }
        self.tasks.push(
            issues::create_issue(&caller, input(fields))
                .await?
                .value
                .issue
                .id,
        );
        Ok(())
    }

    /// The request's fields.
    async fn fields(&self, id: Uuid, edit: Edit) -> Value {
        let mut fields = match edit {
            Edit::Private(private) => json!({ "visibility": visibility(private) }),
            Edit::Parent(parent) => json!({ "parentId": parent.map(|parent| self.tasks[parent]) }),
            Edit::Project(project) => {
                json!({ "projectId": project.map(|project| self.projects[project]) })
            }
            Edit::Assignee(who) => self.assignment(who),
            Edit::Responsible(user) => json!({ "responsibleUserId": self.users[user].user_id() }),
            Edit::Unseal => json!({ "inheritAccess": true }),
            Edit::CutHandoff => json!({ "handoffFromId": null }),
            Edit::Share(who) => self.grant(who),
            Edit::Revoke(who, source) => {
                json!({ "grantId": self.reason_id(id, who, source).await })
            }
            Edit::Delete => json!({}),
        };
        fields["id"] = json!(id);
        fields
    }

    async fn edit(&self, caller: &Caller, id: Uuid, edit: Edit) -> ApiResult<()> {
        let fields = self.fields(id, edit).await;
        match edit {
            Edit::Share(_) => issues::share_issue(caller, input(fields)).await.map(drop),
            Edit::Revoke(..) => issues::revoke_access_grant(caller, input(fields))
                .await
                .map(drop),
            Edit::Delete => issues::delete_issue(caller, input(fields)).await.map(drop),
            _ => issues::update_issue(caller, input(fields)).await.map(drop),
        }
    }

    /// With what the step acts on. None for a step that has no preview.
    pub async fn preview(
        &self,
        actor: Actor,
        step: Step,
    ) -> Option<(Scope, ApiResult<AccessChange>)> {
        match step {
            Step::Create(_) | Step::Task(_, Edit::Delete) => None,
            Step::Task(task, edit) => {
                let id = self.tasks[task];
                let fields = match (edit, self.fields(id, edit).await) {
                    (Edit::Share(who), _) => json!({ "id": id, "grant": self.grant(who) }),
                    (Edit::Revoke(..), fields) => {
                        json!({ "id": id, "revokeGrantId": fields["grantId"] })
                    }
                    (_, fields) => fields,
                };
                Some((
                    Scope::Task(task),
                    oversight::preview_access(self.caller(actor), input(fields)).await,
                ))
            }
            Step::Project(project, edit) => {
                let id = self.projects[project];
                let fields = match edit {
                    ProjectEdit::Private(private) => {
                        json!({ "id": id, "visibility": visibility(private) })
                    }
                    ProjectEdit::Add(who) => json!({ "id": id, "grant": self.grant(who) }),
                    ProjectEdit::Remove(who) => {
                        json!({ "id": id, "removeMemberId": self.reason_id(id, who, "project").await })
                    }
                };
                Some((
                    Scope::Project(project),
                    oversight::preview_project_access(self.caller(actor), input(fields)).await,
                ))
            }
        }
    }

    async fn edit_project(&self, caller: &Caller, id: Uuid, edit: ProjectEdit) -> ApiResult<()> {
        match edit {
            ProjectEdit::Private(private) => projects::update_project(
                caller,
                input(json!({ "id": id, "visibility": visibility(private) })),
            )
            .await
            .map(drop),
            ProjectEdit::Add(who) => {
                projects::add_project_member(caller, input(self.invitation(id, who)))
                    .await
                    .map(drop)
            }
            ProjectEdit::Remove(who) => {
                let member =
                    json!({ "id": id, "memberId": self.reason_id(id, who, "project").await });
                projects::remove_project_member(caller, input(member))
                    .await
                    .map(drop)
            }
        }
    }
}
