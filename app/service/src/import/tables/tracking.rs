//! Labels and goals.

use foldback_model::goals::{GoalLevel, GoalStatus};

use super::Rule::{Names, OneOf};
use super::{DEFAULTS, Key, Table, is};

pub const LABELS: Table = Table {
    name: "labels",
    target: "labels",
    select: "SELECT id, company_id, coalesce(nullif(left(btrim(name), 48), ''), 'Label') AS name, color, created_at, updated_at,
            ARRAY[CASE WHEN char_length(btrim(name)) > 48 THEN 'its name was cut to 48 characters' END] AS _mended
        FROM labels WHERE company_id = $1",
    key: Key::Age,
    ..DEFAULTS
};

pub const GOALS: Table = Table {
    name: "goals",
    target: "goals",
    select: "SELECT id, company_id, title, description, level, status, parent_id, owner_agent_id, created_at, updated_at
        FROM goals WHERE company_id = $1",
    key: Key::Age,
    rules: &[
        OneOf("level", is::<GoalLevel>, "task"),
        OneOf("status", is::<GoalStatus>, "planned"),
        Names("owner_agent_id", "agents"),
    ],
    ..DEFAULTS
};
