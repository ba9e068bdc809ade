use foldback_model::task_list::{CheckTasks, CheckedTasks, GetTaskList, ListTaskGroup, TaskGroup, TaskList};

operations! {
    tag "issues":

    /// Read a task list: its counts, and the first rows of each group. Stores nothing. For people.
    POST "/companies/{companyId}/task-list" 200
        task_list::get_task_list(GetTaskList) -> TaskList, internal, heavy_read;
    /// Read more rows of one group. A nested list's come with the groups below them. Stores nothing. For people.
    POST "/companies/{companyId}/task-list/group" 200
        task_list::list_task_group(ListTaskGroup) -> Vec<TaskGroup>, internal, heavy_read;
    /// Ask which of some tasks are in a list now. Stores nothing. For people.
    POST "/companies/{companyId}/task-list/check" 200
        task_list::check_tasks(CheckTasks) -> CheckedTasks, internal, heavy_read;
}
