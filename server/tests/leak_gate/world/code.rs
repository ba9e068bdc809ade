//! Repositories and branches. They are written as rows, because the gate has no remote and runs no agent.

use foldback_testkit::json;

use super::{Target, World};

/// The newest commit of each branch.
const HEAD: &str = "1111111111111111111111111111111111111111";

/// The private task has a branch, and so has the open task whose run has read private work.
pub async fn add_private(world: &World) {
    add_repository(world, "$project", "HUSHremote").await;
    add_branch(world, "$run").await;
    add_branch(world, "$task_reader_run").await;
}

pub async fn add_open(world: &World) {
    add_repository(world, "$open_project", "website").await;
}

async fn add_repository(world: &World, project: &str, name: &str) {
    let insert = format!(
        "INSERT INTO repositories (id, company_id, project_id, url, base_branch, auto_push)
         SELECT gen_random_uuid(), company_id, id, '/nowhere/{name}.git', 'main', false
         FROM projects WHERE id = '{project}'"
    );
    world
        .app
        .sql(&world.names.fill(&insert, Target::Real))
        .await;
}

/// Its push has failed, which its managers are told.
async fn add_branch(world: &World, run: &str) {
    let commits = json!([{ "sha": HEAD, "subject": "HUSHcommit", "author": "HUSHauthor", "time": "2026-01-01T00:00:00Z" }]);
    let lines = json!([{ "kind": "added", "text": "HUSHline" }]);
    let hunk = json!({ "header": "@@ -0,0 +1 @@", "oldStart": 0, "newStart": 1, "lines": lines });
    let files = json!([{
        "path": "HUSHpath", "change": "added", "isBinary": false, "added": 1, "removed": 0, "hunks": [hunk], "isCut": false,
    }]);
    let insert = format!(
        "WITH branch AS (
             INSERT INTO branches (
                 workspace_id, company_id, repository_id, name, base_branch, head, issue_id, commits, commit_count,
                 file_count, added, notes, push_error, push_failed_at
             )
             SELECT workspace_id, company_id, (SELECT id FROM repositories WHERE project_id = '$project'), 'HUSHbranch',
                 'main', '{HEAD}', issue_id, '{commits}', 1, 1, 1, ARRAY['HUSHuncommitted'], 'HUSHpush', now()
             FROM runs WHERE id = '{run}'
             RETURNING workspace_id, company_id
         )
         INSERT INTO branch_diffs (workspace_id, company_id, files) SELECT workspace_id, company_id, '{files}' FROM branch"
    );
    world
        .app
        .sql(&world.names.fill(&insert, Target::Real))
        .await;
}
