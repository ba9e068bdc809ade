//! Gives every task a number of its own and edges without cycles, and copies each after its sources.

use std::collections::{HashMap, HashSet};

use foldback_model::issues::MAX_DEPTH;
use futures::TryStreamExt;
use serde_json::json;
use uuid::Uuid;

use super::copier::Copier;
use super::forest::{Node, untangle};
use super::source::BATCH_ROWS;
use super::tables::{TASKS, text};

#[derive(sqlx::FromRow)]
struct Outline {
    id: Uuid,
    number: Option<i32>,
    is_chat: bool,
    parent_id: Option<Uuid>,
    handoff_from_id: Option<Uuid>,
}

impl Copier<'_> {
    pub(super) async fn copy_tasks(&mut self) -> anyhow::Result<()> {
        let outlines = sqlx::query_as(concat!(
            "SELECT id, coalesce(issue_number, substring(identifier FROM '-([0-9]{1,9})$')::integer) AS number,
                conversation_agent_id IS NOT NULL AS is_chat, parent_id, (SELECT (",
            run_tasks!(),
            ")[1] FROM heartbeat_runs r WHERE r.id = ",
            as_uuid!("i.origin_run_id"),
            ") AS handoff_from_id FROM issues i WHERE company_id = $1 ORDER BY 2, created_at, id"
        ));
        let tasks: Vec<Outline> = outlines
            .bind(self.company.id)
            .fetch(&mut self.source.db)
            .try_collect()
            .await?;
        let numbers = self.numbers(&tasks);
        let (nodes, order) = self.edges(&tasks);
        let id_of = |place: Option<usize>| json!(place.map(|place| tasks[place].id));
        let mut rest = &order[..];
        while !rest.is_empty() {
            let ids = Vec::from_iter(rest.iter().take(BATCH_ROWS).map(|place| tasks[*place].id));
            let mut rows = self.source.among(&TASKS, self.company.id, &ids).await?;
            for (row, &place) in rows.iter_mut().zip(rest) {
                let identifier = format!("{}-{}", self.company.issue_prefix, numbers[place]);
                if row["identifier"] != identifier {
                    self.tally(&TASKS).mend(
                        "its identifier was missing, taken or of another prefix, so it has a new one",
                        text(&row["id"]),
                    );
                }
                row["identifier"] = identifier.into();
                row["issue_number"] = numbers[place].into();
                row["parent_id"] = id_of(nodes[place].parent);
                row["handoff_from_id"] = id_of(nodes[place].handoff);
            }
            rest = &rest[rows.len()..];
            let rows = self.mended(&TASKS, rows);
            self.store(&TASKS, rows).await?;
        }
        Ok(())
    }

    /// A task keeps its number, unless that is missing or taken.
    fn numbers(&self, tasks: &[Outline]) -> Vec<i32> {
        let mut last = tasks
            .iter()
            .filter_map(|task| task.number)
            .fold(self.company.issue_counter, i32::max);
        let mut taken = HashSet::new();
        let mut numbers = Vec::new();
        for task in tasks {
            match task.number {
                Some(number) if number > 0 && taken.insert(number) => numbers.push(number),
                _ => {
                    last += 1;
                    numbers.push(last);
                }
            }
        }
        numbers
    }

    fn edges(&mut self, tasks: &[Outline]) -> (Vec<Node>, Vec<usize>) {
        let places: HashMap<_, _> = tasks
            .iter()
            .enumerate()
            .map(|(place, task)| (task.id, place))
            .collect();
        let tally = self.tally(&TASKS);
        let mut nodes = Vec::from_iter(tasks.iter().map(|task| {
            let mut edge = |source: Option<Uuid>, note| {
                let place = places.get(&source?).copied();
                let note = match place {
                    None => note,
                    Some(place) if tasks[place].is_chat => {
                        "it came out of a chat, and is detached from it so that it stays open"
                    }
                    Some(_) => return place,
                };
                tally.mend(note, &task.id.to_string());
                None
            };
            Node {
                parent: edge(
                    task.parent_id,
                    "its parent is not in this company, so it is now at the top",
                ),
                handoff: edge(
                    task.handoff_from_id.filter(|id| *id != task.id),
                    "the task whose run created it is gone",
                ),
            }
        }));
        let (order, cuts) = untangle(&mut nodes, MAX_DEPTH);
        for (place, cut) in cuts {
            tally.mend(cut.note(), &tasks[place].id.to_string());
        }
        (nodes, order)
    }
}
