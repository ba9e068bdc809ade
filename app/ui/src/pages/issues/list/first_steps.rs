//! Leads a new company to its first task and its first agent.

use foldback_model::overview::Workspace;
use icondata_lu::{LuBot, LuCircleCheck, LuListTodo, LuUsers};
use leptos::prelude::*;

use crate::components::icon;
use crate::directory::Directory;

/// A company with this many tasks has found its way, with agents or without.
const SETTLED_TASKS: i64 = 10;

pub fn view(workspace: &Workspace, tasks: i64) -> Option<AnyView> {
    let agents = workspace
        .directory
        .iter()
        .filter(|entry| entry.subject.agent_id().is_some())
        .count();
    if !workspace.may_write() || (tasks > 0 && agents > 0) || tasks >= SETTLED_TASKS {
        return None;
    }
    let steps = [
        (
            tasks > 0,
            LuListTodo,
            "issues/new",
            "Write your first task",
            "Open to the company, or private to those you choose.",
        ),
        (
            agents > 0,
            LuBot,
            "agents/new",
            "Hire your first agent",
            "It reads no more than the person it acts for.",
        ),
        (
            workspace.directory.len() > agents + 1,
            LuUsers,
            "members",
            "Invite a colleague",
            "An admin makes a link, and you send it.",
        ),
    ];
    let steps = steps.map(|(done, glyph, section, title, text)| {
        view! {
            <a
                class="card grid content-start gap-1 p-4 hover:bg-shade"
                href=workspace.path(section)
            >
                <span class=if done {
                    "text-lg text-good"
                } else {
                    "text-lg text-accent"
                }>{icon(if done { LuCircleCheck } else { glyph })}</span>
                <span class="mt-1 font-medium">{title} {done.then_some(": done")}</span>
                <span class="hint">{text}</span>
            </a>
        }
    });
    Some(
        view! {
            <section aria-label="First steps" class="grid gap-3 sm:grid-cols-3">
                {steps}
            </section>
        }
        .into_any(),
    )
}
