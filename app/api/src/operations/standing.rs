use foldback_model::issues::IssuePath;
use foldback_model::standing::Standing;

operations! {
    tag "issues":

    /// Read where a task stands: its agent's run, what it waits for, or why it has stalled.
    GET "/issues/{id}/standing" 200
        standing::get_standing(IssuePath) -> Standing;
    /// Wake the agent of a stalled task, for you, with what its last run was woken for. For the board.
    POST "/issues/{id}/try-again" 200
        standing::try_again(IssuePath) -> Standing;
}
