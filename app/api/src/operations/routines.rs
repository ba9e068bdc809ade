use foldback_model::issues::IssuePath;
use foldback_model::routines::{
    CreateRoutine, CreateTrigger, Firing, ListFirings, ListRoutines, PreviewSchedule, Routine, RoutineDetail,
    RoutineLink, RoutineSummary, RunRoutine, SchedulePreview, TakeOverRoutine, Trigger, TriggerWithSecret, UpdateRoutine,
    UpdateTrigger,
};
use foldback_model::{Done, RecordPath, RoutineId, TriggerId};

operations! {
    tag "routines":

    /// Create a routine: a task template that a schedule, a webhook or a person fires.
    POST "/companies/{companyId}/routines" 201
        routines::create_routine(CreateRoutine) -> Routine;
    /// List the routines that you can read, newest first.
    GET "/companies/{companyId}/routines" 200
        routines::list_routines(ListRoutines) -> Vec<RoutineSummary>;
    /// Check a schedule, and get it in words with its next times.
    GET "/companies/{companyId}/schedule-preview" 200
        routines::preview_schedule(PreviewSchedule) -> SchedulePreview;
    /// Read a routine with its triggers and its latest firings.
    GET "/routines/{id}" 200
        routines::get_routine(RecordPath<RoutineId>) -> RoutineDetail;
    /// Change a routine. It then acts for you, unless you only pause or archive it.
    PATCH "/routines/{id}" 200
        routines::update_routine(UpdateRoutine) -> Routine;
    /// Have a routine act for you from now on, without changing it.
    POST "/routines/{id}/take-over" 200
        routines::take_over_routine(TakeOverRoutine) -> Routine;
    /// Delete a routine with its triggers and firings. Its tasks stay. For its owner, and admins.
    DELETE "/routines/{id}" 200
        routines::delete_routine(RecordPath<RoutineId>) -> Done;
    /// Fire a routine now, acting for you.
    POST "/routines/{id}/run" 202
        routines::run_routine(RunRoutine) -> Firing;
    /// List a routine's firings, newest first.
    GET "/routines/{id}/runs" 200
        routines::list_routine_runs(ListFirings) -> Vec<Firing>;
    /// Add a trigger. A webhook's secret is shown only in this reply.
    POST "/routines/{id}/triggers" 201
        routines::create_routine_trigger(CreateTrigger) -> TriggerWithSecret;
    /// Change a trigger, or switch it on or off.
    PATCH "/routine-triggers/{id}" 200
        routines::update_routine_trigger(UpdateTrigger) -> Trigger;
    /// Delete a trigger.
    DELETE "/routine-triggers/{id}" 204
        routines::delete_routine_trigger(RecordPath<TriggerId>) -> Done;
    /// Give a webhook a new secret. The old one stops working at once.
    POST "/routine-triggers/{id}/rotate-secret" 200
        routines::rotate_routine_trigger_secret(RecordPath<TriggerId>) -> TriggerWithSecret;
    /// Read which routine made a task. It is null if none did, or if you cannot read the routine.
    GET "/issues/{id}/routine" 200
        routines::get_issue_routine(IssuePath) -> Option<RoutineLink>;
}
