//! Names, choices and paths that come from the workspace.

use foldback_model::companies::Role;
use foldback_model::overview::Workspace;
use foldback_model::{Choice, ProjectId, Subject};

/// A `<select>`'s options, as value and label.
pub type Options = Vec<(String, String)>;

pub fn options_of<C: Choice>() -> Options {
    C::ALL
        .iter()
        .map(|choice| (choice.as_str().into(), choice.label().into()))
        .collect()
}

/// Puts first an option that stands for no value.
pub fn or_none(label: &str, options: Options) -> Options {
    [(String::new(), label.into())]
        .into_iter()
        .chain(options)
        .collect()
}

pub fn subject_value(subject: &Subject) -> String {
    format!("{}:{}", subject.subject_type(), subject.id())
}

pub fn parse_subject(value: &str) -> Option<Subject> {
    let (subject_type, id) = value.split_once(':')?;
    Subject::parse(subject_type.parse().ok()?, &id.parse().ok()?).ok()
}

pub trait Directory {
    fn path(&self, section: &str) -> String;
    fn me(&self) -> Subject;
    fn may_write(&self) -> bool;
    fn is_admin(&self) -> bool;
    fn name_of(&self, subject: &Subject) -> String;
    fn project_name(&self, id: ProjectId) -> Option<String>;
    /// Active people and agents that pass `wanted`, and `current` even if they have left.
    fn subject_options(
        &self,
        current: Option<&Subject>,
        wanted: impl Fn(&Subject) -> bool,
    ) -> Options;
    /// Projects in use, and `current` even if it is archived or hidden.
    fn project_options(&self, current: Option<ProjectId>) -> Options;
}

impl Directory for Workspace {
    fn path(&self, section: &str) -> String {
        format!("/{}/{section}", self.company.issue_prefix)
    }

    fn me(&self) -> Subject {
        Subject::User(self.user.id.clone())
    }

    fn may_write(&self) -> bool {
        self.role >= Role::Member
    }

    fn is_admin(&self) -> bool {
        self.role >= Role::Admin
    }

    fn name_of(&self, subject: &Subject) -> String {
        self.directory
            .iter()
            .find(|entry| entry.subject == *subject)
            .map_or("Unknown".into(), |entry| entry.name.clone())
    }

    fn project_name(&self, id: ProjectId) -> Option<String> {
        self.projects
            .iter()
            .find(|project| project.id == id)
            .map(|project| project.name.clone())
    }

    fn subject_options(
        &self,
        current: Option<&Subject>,
        wanted: impl Fn(&Subject) -> bool,
    ) -> Options {
        let mut entries: Vec<_> = self.directory.iter().collect();
        entries.retain(|entry| {
            (entry.active && wanted(&entry.subject)) || Some(&entry.subject) == current
        });
        entries.sort_by_key(|entry| entry.subject.subject_type());
        let label = |subject: &Subject, name| {
            if subject.agent_id().is_some() {
                format!("{name} (agent)")
            } else {
                name
            }
        };
        entries
            .iter()
            .map(|entry| {
                (
                    subject_value(&entry.subject),
                    label(&entry.subject, entry.name.clone()),
                )
            })
            .collect()
    }

    fn project_options(&self, current: Option<ProjectId>) -> Options {
        let listed = self
            .projects
            .iter()
            .filter(|project| !project.archived || Some(project.id) == current);
        let hidden = current.filter(|id| self.project_name(*id).is_none());
        let mark = |private| if private { " (private)" } else { "" };
        listed
            .map(|project| {
                (
                    project.id.to_string(),
                    format!("{}{}", project.name, mark(project.visibility.is_private())),
                )
            })
            .chain(hidden.map(|id| (id.to_string(), "A private project".into())))
            .collect()
    }
}
