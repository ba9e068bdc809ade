use foldback_model::Done;
use foldback_model::branches::Branch;
use foldback_model::projects::ProjectPath;
use foldback_model::repositories::{PushBranch, Repository, SaveRepository};

operations! {
    tag "code":

    /// Read a project's Git repository, or null if it has none. For people.
    GET "/projects/{id}/repository" 200
        repositories::get_repository(ProjectPath) -> Option<Repository>;
    /// Give a project a Git repository, or change it. The remote is checked first. For the project's manager.
    PUT "/projects/{id}/repository" 200
        repositories::save_repository(SaveRepository) -> Repository, heavy_write;
    /// Remove a project's repository and its token. Its checkouts stay, and are no longer pushed. For its manager.
    DELETE "/projects/{id}/repository" 200
        repositories::remove_repository(ProjectPath) -> Done;

    /// Queue a push of a workspace's branch at the commit that you saw. A private one takes a manager of its work.
    POST "/execution-workspaces/{id}/push" 200
        branches::push_branch(PushBranch) -> Branch;
}
