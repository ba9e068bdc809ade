//! The parts that pages share.

mod audience;
mod controls;
mod form;
mod issue_rows;
mod keys;
mod layout;
mod marks;

pub use audience::{Reader, Reason, add_reader, audience_panel, reader_list};
pub use controls::{Button, Picker};
pub use form::{Fields, Form, Input, Select, TextArea, VisibilityChoice};
pub use issue_rows::issue_rows;
pub use keys::{KeyRow, Secret, key_rows};
pub use layout::{Disclosure, Heading, Section, empty, page_offset, pager, paging_limit};
pub use marks::{Avatar, ago, icon, person, priority_mark, private_badge, status_mark};
