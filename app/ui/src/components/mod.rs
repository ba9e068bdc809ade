//! The parts that pages share.

mod activity;
mod approval_links;
mod audience;
mod charts;
mod checkboxes;
mod comments;
mod controls;
mod deliveries;
mod filters;
mod form;
mod issue_rows;
mod keys;
mod layout;
mod marks;
mod preview;
mod runs;
mod task_edits;
mod uploads;
mod values;

pub use activity::activity_rows;
pub use approval_links::{approval_badge, approval_title, link_form, link_row};
pub use audience::{Reader, Reason, add_reader, audience_panel, reader_list};
pub use charts::{Bar, bar_chart, day_label, gauge, spending_chart};
pub use checkboxes::{Checkboxes, checkbox};
pub use comments::{CommentCard, comment_box, comment_list};
pub use controls::{Button, Field, Picker};
pub use deliveries::delivery_rows;
pub use filters::Filters;
pub use form::{Fields, Form, Input, Pinned, Select, TextArea, VisibilityChoice};
pub use issue_rows::{edge_rows, issue_rows, task_cells, task_mark};
pub use keys::{KeyRow, Secret, key_rows};
pub use layout::{
    Disclosure, Heading, Section, empty, keyed_rows, page_offset, pager, paging_limit,
};
pub use marks::{Avatar, ago, icon, person, priority_mark, private_badge, status_mark};
pub use preview::{confirm_change, update_if_confirmed};
pub use runs::{duration, run_badge, run_rows, wake_button, wake_label};
pub use task_edits::{Property, save_edits};
pub use uploads::{files_in, upload};
pub use values::{cents, diff_view, dollars, field_name, field_rows, money};
