//! Hiding and opening a project, and its members.

use super::{Outcome, Refusal, Terms, World, require};
use crate::steps::{Actor, ProjectEdit, Scope, Source, Who};

impl World {
    pub(super) fn edit_project(
        &mut self,
        actor: Actor,
        index: usize,
        edit: ProjectEdit,
    ) -> Outcome {
        let scope = Scope::Project(index);
        self.require_writable(actor, scope)?;
        let before = self.clone();
        let project = &before.projects[index];
        let owner = Who::User(project.owner);
        match edit {
            ProjectEdit::Hide if project.private => return Ok(()),
            ProjectEdit::Publish if !project.private => return Ok(()),
            ProjectEdit::Remove(who) => {
                let is_member = self.held(scope, who, Source::Project).is_some();
                require(is_member && self.is_active(who), Refusal::Missing)?;
            }
            _ => {}
        }
        self.require_manager(actor, scope)?;

        let mut restored = Vec::new();
        match edit {
            ProjectEdit::Hide => self.projects[index].private = true,
            ProjectEdit::Publish => self.projects[index].private = false,
            ProjectEdit::Restore => {
                restored = self.restorable(actor, scope);
                self.projects[index].private = false;
            }
            ProjectEdit::Add(who) => {
                require(self.is_active(who), Refusal::Invalid)?;
                self.join(actor, index, who);
            }
            ProjectEdit::Remove(who) => {
                require(who != owner, Refusal::Invalid)?;
                self.take(scope, who, Source::Project);
            }
            ProjectEdit::RemoveAccess(who) => {
                require(who != owner, Refusal::Invalid)?;
                self.remove_access(actor, scope, who)?;
            }
        }
        self.spread(&before, actor, scope, &restored)
    }

    pub(super) fn join(&mut self, actor: Actor, project: usize, who: Who) {
        let terms = Terms::given_by(actor);
        self.give(Scope::Project(project), who, Source::Project, terms);
    }
}
