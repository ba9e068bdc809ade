//! Labels and goals. Each table is read whole, because its rows are checked against each other.

use std::collections::HashMap;

use foldback_model::goals::MAX_GOAL_DEPTH;
use foldback_model::labels::Color;
use serde_json::Value;

use super::copier::Copier;
use super::forest::clear_bad_parents;
use super::tables::{GOALS, LABELS, text};
use crate::domains::labels::name_key;

impl Copier<'_> {
    /// Paperclip tells "Bug" from "bug". Here they are one label, the older one.
    pub(super) async fn copy_labels(&mut self) -> anyhow::Result<()> {
        let mut ids_by_key: HashMap<String, Value> = HashMap::new();
        let mut kept = Vec::new();
        for mut label in self.read_whole(&LABELS).await? {
            let key = name_key(text(&label["name"]));
            if let Some(older_id) = ids_by_key.get(&key) {
                self.tally(&LABELS).leave_out(
                    "an older label has the same name but for case or spaces, and its tasks get that one",
                    text(&label["id"]),
                );
                self.merged_labels
                    .insert(label["id"].take(), older_id.clone());
                continue;
            }
            ids_by_key.insert(key.clone(), label["id"].clone());
            label["name_key"] = key.into();
            self.mend_color(&mut label);
            kept.push(label);
        }
        self.store(&LABELS, kept).await
    }

    fn mend_color(&mut self, label: &mut Value) {
        if let Ok(color) = text(&label["color"]).parse::<Color>() {
            label["color"] = color.as_str().into();
            return;
        }
        let (default, _name) = Color::PALETTE[0];
        label["color"] = default.into();
        self.tally(&LABELS).mend(
            "its colour was not in hex digits, and became the default",
            text(&label["id"]),
        );
    }

    /// They are written in one statement, so a goal may come before its parent.
    pub(super) async fn copy_goals(&mut self) -> anyhow::Result<()> {
        let mut goals = self.read_whole(&GOALS).await?;
        for id in clear_bad_parents(&mut goals, "parent_id", MAX_GOAL_DEPTH.try_into()?) {
            self.tally(&GOALS).mend(
                "its parent was gone, in a cycle or too deep, so it is now at the top",
                &id,
            );
        }
        self.store(&GOALS, goals).await
    }
}
