//! Sends requests to both worlds as each outsider, and checks the replies.

use foldback_testkit::*;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use uuid::Uuid;

use crate::disclosures::{self, Disclosure};
use crate::observation::{Observation, markers_in};
use crate::report::Report;
use crate::requests::Request;
use crate::world::{Audience, CHILD_MARKER, Contents, Outsider, Target, World};

pub struct Gate {
    pub full: World,
    /// Holds only what the audience can read.
    pub twin: World,
    audience: Audience,
}

impl Gate {
    pub async fn new(pool: PgPool, audience: Audience) -> Self {
        let twin_contents = match audience {
            Audience::Grantees => Contents::OpenWorkAndChild,
            _ => Contents::OpenWork,
        };
        let options = (*pool.connect_options()).clone();
        let twin_options = options.clone().database(&create_database(&pool).await);
        let full_pool = connect(options).await;
        let twin_pool = connect(twin_options).await;
        let (full, twin) = futures::join!(
            World::build(full_pool, Contents::Everything),
            World::build(twin_pool, twin_contents),
        );
        Self {
            full,
            twin,
            audience,
        }
    }

    /// sqlx drops only the database that it made.
    pub async fn close(self) {
        let options = self.twin.app.pool.connect_options();
        let name = options.get_database().unwrap();
        let drop = format!("DROP DATABASE {name} WITH (FORCE)");
        self.full.app.sql(&drop).await;
    }

    /// Each outsider of the audience, in the full world and in the twin.
    pub fn outsiders(&self) -> impl Iterator<Item = (&Outsider, &Outsider)> {
        let in_full = self.full.cast.outsiders.iter();
        in_full
            .zip(&self.twin.cast.outsiders)
            .filter(|(outsider, _)| outsider.audience == self.audience)
    }

    pub async fn check(&self, requests: &[Request]) -> Report {
        let mut report = Report::default();
        let before = self.full.stored().await;
        for request in requests.iter().filter(|request| !request.probe.writes) {
            self.check_request(request, &mut report).await;
        }
        let after = self.full.stored().await;
        for row in before.symmetric_difference(&after) {
            let problem = format!("this row came or went: {row:.400}");
            report.add("A probe that must write nothing", "an outsider", problem);
        }

        for request in requests.iter().filter(|request| request.probe.writes) {
            self.check_request(request, &mut report).await;
            self.restore().await;
        }
        report
    }

    async fn restore(&self) {
        futures::join!(self.full.restore(), self.twin.restore());
    }

    async fn check_request(&self, request: &Request, report: &mut Report) {
        for (outsider, twin_outsider) in self.outsiders() {
            let may_break_glass =
                outsider.is_admin && request.probe.disclosures.contains(&Disclosure::BreakGlass);
            if may_break_glass || !request.surface.is_among(outsider.calls) {
                continue;
            }
            for problem in self.problems(request, outsider, twin_outsider).await {
                let who = format!("{}, at {}", outsider.name, request.surface);
                report.add(request, who, problem);
            }
        }
    }

    async fn problems(
        &self,
        request: &Request,
        outsider: &Outsider,
        twin_outsider: &Outsider,
    ) -> Vec<String> {
        let client = &outsider.client;
        let mut seen = request.send(&self.full, client, Target::Real).await;
        let mut problems = self.problems_of_reply(request, outsider, &seen);

        if request.names_hidden_work() && !request.probe.writes {
            let missing = request.send(&self.full, client, Target::Unused).await;
            if let Some(difference) = seen.difference(&missing.with_real_keys()) {
                problems.push(format!("hidden differs from missing: {difference}"));
            }
            // Most requests end here. The twin would only be asked for an unused id again.
            if [401, 404].contains(&seen.status) {
                return problems;
            }
        }

        let twin_client = &twin_outsider.client;
        let mut in_twin = request.send(&self.twin, twin_client, Target::Real).await;
        disclosures::remove(&request.probe, outsider, &mut seen);
        disclosures::remove(&request.probe, outsider, &mut in_twin);
        if let Some(difference) = seen.difference(&in_twin) {
            problems.push(format!("the worlds differ: {difference}"));
        }
        problems
    }

    fn problems_of_reply(
        &self,
        request: &Request,
        outsider: &Outsider,
        seen: &Observation,
    ) -> Vec<String> {
        let mut problems = Vec::new();
        if seen.status >= 500 {
            problems.push(format!("it fails: {:.200}", seen.body));
        }
        if !seen.headers.contains("cache-control: no-store") {
            problems.push("it may be cached".into());
        }
        let sent = request.input(&self.full, Target::Real).to_string();
        let sent = markers_in(&sent);
        for marker in seen.markers() {
            let is_shared = outsider.audience == Audience::Grantees
                && marker.eq_ignore_ascii_case(CHILD_MARKER);
            // A reply may repeat what was asked.
            if !is_shared && !sent.contains(&marker) {
                problems.push(format!("it shows {marker}"));
            }
        }
        problems
    }
}

/// Returns its name.
async fn create_database(pool: &PgPool) -> String {
    let name = format!("twin_{}", Uuid::new_v4().simple());
    let create = sqlx::AssertSqlSafe(format!("CREATE DATABASE {name}"));
    sqlx::raw_sql(create).execute(pool).await.unwrap();
    name
}

/// Unlike a test's own pool, this keeps its connections and their prepared statements, which is much faster here.
async fn connect(options: PgConnectOptions) -> PgPool {
    let options = options.statement_cache_capacity(1000);
    let pool = PgPoolOptions::new()
        .max_connections(4)
        .test_before_acquire(false);
    let pool = pool.connect_with(options).await.unwrap();
    MIGRATIONS.run(&pool).await.unwrap();
    pool
}
