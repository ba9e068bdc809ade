//! The places that the sidebar, the palette and the shortcuts lead to.

use foldback_model::companies::Role;
use foldback_model::overview::Workspace;
use icondata_core::Icon;
use icondata_lu::*;

#[derive(Clone, Copy)]
pub struct Place {
    pub group: &'static str,
    pub section: &'static str,
    pub label: &'static str,
    pub glyph: Icon,
    /// Pressed after `g`.
    pub key: &'static str,
}

/// Those that the user's role opens.
pub fn places(workspace: &Workspace) -> Vec<Place> {
    use Role::{Admin, Member, Viewer};
    let all = [
        ("", "inbox", "Inbox", LuInbox, "i", Viewer),
        ("", "dashboard", "Dashboard", LuLayoutDashboard, "d", Viewer),
        ("", "search", "Search", LuSearch, "s", Viewer),
        ("Work", "issues", "Tasks", LuListTodo, "t", Viewer),
        ("Work", "projects", "Projects", LuFolder, "p", Viewer),
        ("Work", "approvals", "Approvals", LuStamp, "v", Viewer),
        ("Work", "activity", "Activity", LuActivity, "y", Viewer),
        ("Automation", "agents", "Agents", LuBot, "a", Viewer),
        ("Automation", "runs", "Runs", LuTerminal, "r", Viewer),
        ("Automation", "costs", "Costs", LuCoins, "c", Viewer),
        ("Organisation", "members", "Members", LuUsers, "m", Viewer),
        (
            "Organisation",
            "access-review",
            "Access review",
            LuShieldCheck,
            "",
            Member,
        ),
        (
            "Organisation",
            "audit",
            "Audit log",
            LuScrollText,
            "",
            Admin,
        ),
        (
            "Organisation",
            "integrations",
            "Integrations",
            LuPlug,
            "",
            Admin,
        ),
        (
            "Organisation",
            "settings",
            "Settings",
            LuSettings,
            "",
            Admin,
        ),
        (
            "Organisation",
            "account",
            "Account and keys",
            LuKeyRound,
            "",
            Viewer,
        ),
    ];
    let open = all.into_iter().filter(|(.., role)| workspace.role >= *role);
    open.map(|(group, section, label, glyph, key, _)| Place {
        group,
        section,
        label,
        glyph,
        key,
    })
    .collect()
}
