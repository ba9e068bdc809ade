use foldback_model::Done;
use foldback_model::companies::GetCompany;
use foldback_model::issues::{Count, IssuePath};
use foldback_model::notifications::{ArchiveMark, Following, MarkNotifications, ReadMark, RemovedReadMark};
use foldback_model::notifications::{ListNotifications, ListNotifiedTasks, Notification, NotificationPath, NotifiedTask};

operations! {
    tag "notifications":

    /// List your notifications, newest first. For people.
    GET "/companies/{companyId}/notifications" 200
        notifications::list_notifications(ListNotifications) -> Vec<Notification>;
    /// Read one of your notifications. For people.
    GET "/companies/{companyId}/notifications/{id}" 200
        notifications::get_notification(NotificationPath) -> Notification;
    /// List the tasks of one of your notifications, lowest number first. For people.
    GET "/companies/{companyId}/notifications/{id}/issues" 200
        notifications::list_notified_tasks(ListNotifiedTasks) -> Vec<NotifiedTask>;
    /// Mark notifications as read or unread, archive them or snooze them, and count those that you have. For people.
    PATCH "/companies/{companyId}/notifications" 200
        notifications::mark_notifications(MarkNotifications) -> Count;
    /// Mark everything in your inbox as read. For people.
    POST "/companies/{companyId}/notifications/mark-all-read" 200
        notifications::mark_all_read(GetCompany) -> Done, heavy_write;

    /// Mark your notifications about a task as read. For people.
    POST "/issues/{id}/read" 200
        notifications::mark_issue_read(IssuePath) -> ReadMark;
    /// Mark your notifications about a task as unread. For people.
    DELETE "/issues/{id}/read" 200
        notifications::mark_issue_unread(IssuePath) -> RemovedReadMark;
    /// Archive your notifications about a task. For people.
    POST "/issues/{id}/inbox-archive" 200
        notifications::archive_issue_notifications(IssuePath) -> ArchiveMark;
    /// Put your archived notifications about a task back in your inbox. For people.
    DELETE "/issues/{id}/inbox-archive" 200
        notifications::unarchive_issue_notifications(IssuePath) -> Done;

    /// Read whether you follow a task. For people.
    GET "/issues/{id}/follow" 200
        notifications::get_following(IssuePath) -> Following;
    /// Follow a task, to be told of its comments and its changes of status. For people.
    POST "/issues/{id}/follow" 200
        notifications::follow_issue(IssuePath) -> Following;
    /// Stop following a task. For people.
    DELETE "/issues/{id}/follow" 200
        notifications::unfollow_issue(IssuePath) -> Following;
}
