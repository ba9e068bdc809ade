use foldback_model::*;

operations! {
    /// Read a task with what an agent needs to take it up.
    GET "/issues/{id}/heartbeat-context" 200 issues::get_heartbeat_context(GetHeartbeatContext) -> HeartbeatContext;

    /// List a task's files, newest first.
    GET "/issues/{id}/attachments" 200 files::list_attachments(ListOnIssue) -> Vec<Attachment>;
    /// Delete a file. An agent deletes only its own.
    DELETE "/attachments/{id}" 200 files::delete_attachment(RecordPath) -> Done;

    /// Record something that a task has produced.
    POST "/issues/{id}/work-products" 201 issues::create_work_product(CreateWorkProduct) -> WorkProduct;
    /// List a task's work products: the primary ones, then the newest.
    GET "/issues/{id}/work-products" 200 issues::list_work_products(IssuePath) -> Vec<WorkProduct>;
    /// Change a work product.
    PATCH "/work-products/{id}" 200 issues::update_work_product(UpdateWorkProduct) -> WorkProduct;
    /// Delete a work product.
    DELETE "/work-products/{id}" 200 issues::delete_work_product(RecordPath) -> WorkProduct;

    /// Ask for a confirmation, or ask questions.
    POST "/issues/{id}/interactions" 201 issues::create_interaction(CreateInteraction) -> Interaction;
    /// List a task's interactions, newest first.
    GET "/issues/{id}/interactions" 200 issues::list_interactions(ListOnIssue) -> Vec<Interaction>;
    /// Confirm.
    POST "/issues/{id}/interactions/{interactionId}/accept" 200 issues::accept_interaction(SettleInteraction) -> Interaction;
    /// Decline to confirm, or to answer.
    POST "/issues/{id}/interactions/{interactionId}/reject" 200 issues::reject_interaction(SettleInteraction) -> Interaction;
    /// Answer questions.
    POST "/issues/{id}/interactions/{interactionId}/respond" 200
        issues::respond_to_interaction(RespondToInteraction) -> Interaction;
    /// Withdraw an interaction. For its author and the board.
    POST "/issues/{id}/interactions/{interactionId}/cancel" 200 issues::cancel_interaction(SettleInteraction) -> Interaction;

    /// Learn which tasks a hold would reach. For the board.
    POST "/issues/{id}/tree-control/preview" 200 tree_control::preview_tree_control(PreviewTreeControl) -> TreePreview;
    /// Learn whether a task is paused.
    GET "/issues/{id}/tree-control/state" 200 tree_control::get_tree_state(IssuePath) -> TreeState;
    /// Pause, resume, cancel or restore a task and the tasks under it that you can read. For the board.
    POST "/issues/{id}/tree-holds" 200 tree_control::create_tree_hold(CreateTreeHold) -> CreatedTreeHold;
    /// List the holds that were placed on this task, newest first.
    GET "/issues/{id}/tree-holds" 200 tree_control::list_tree_holds(ListTreeHolds) -> Vec<TreeHold>;
    /// Read a hold with its tasks.
    GET "/issues/{id}/tree-holds/{holdId}" 200 tree_control::get_tree_hold(TreeHoldPath) -> TreeHold;
    /// End a pause, or make a cancellation final, for the tasks that you can read. For the board.
    POST "/issues/{id}/tree-holds/{holdId}/release" 200 tree_control::release_tree_hold(ReleaseTreeHold) -> TreeHold;
}
