//! Orders records so that each follows those that it hangs from, cutting the edges that make that impossible.

use std::collections::HashMap;

use serde_json::Value;

use super::tables::{text, uuid};

/// Edges are places in the list of nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Node {
    pub parent: Option<usize>,
    pub handoff: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cut {
    ParentCycle,
    HandoffCycle,
    TooDeep,
}

impl Cut {
    pub fn note(self) -> &'static str {
        match self {
            Self::ParentCycle => "it was in a cycle of parents, and is now at the top",
            Self::HandoffCycle => "its handoff closed a cycle, and was dropped",
            Self::TooDeep => "it was nested too deeply, and is now at the top",
        }
    }
}

/// For rows that name their parent in `column`. Clears it where the parent is missing, in a cycle or too deep, and
/// returns the ids of those rows.
pub(super) fn clear_bad_parents(rows: &mut [Value], column: &str, max_depth: i32) -> Vec<String> {
    let places: HashMap<_, _> = rows
        .iter()
        .enumerate()
        .map(|(place, row)| (uuid(&row["id"]), place))
        .collect();
    let node_of = |row: &Value| Node {
        parent: places.get(&uuid(&row[column])).copied(),
        handoff: None,
    };
    let mut nodes = Vec::from_iter(rows.iter().map(node_of));
    untangle(&mut nodes, max_depth);

    let mut cleared = Vec::new();
    for (row, node) in rows.iter_mut().zip(nodes) {
        if node.parent.is_none() && !row[column].is_null() {
            row[column] = Value::Null;
            cleared.push(text(&row["id"]).to_owned());
        }
    }
    cleared
}

/// A cycle loses a handoff if it has one, and otherwise the parent of its first node.
pub(super) fn untangle(nodes: &mut [Node], max_depth: i32) -> (Vec<usize>, Vec<(usize, Cut)>) {
    let mut order = Vec::with_capacity(nodes.len());
    let mut cuts = Vec::new();
    // A depth of 0 means that the node is yet to be placed.
    let mut depths = vec![0; nodes.len()];
    let mut on_path = vec![None; nodes.len()];
    for start in 0..nodes.len() {
        if depths[start] != 0 {
            continue;
        }
        let mut path = vec![start];
        while let Some(&top) = path.last() {
            on_path[top] = Some(path.len() - 1);
            let unplaced = |edge: Option<usize>| edge.filter(|source| depths[*source] == 0);
            let Some(source) = unplaced(nodes[top].parent).or(unplaced(nodes[top].handoff)) else {
                depths[top] = nodes[top].parent.map_or(0, |parent| depths[parent]) + 1;
                if depths[top] > max_depth {
                    nodes[top].parent = None;
                    depths[top] = 1;
                    cuts.push((top, Cut::TooDeep));
                }
                order.extend(path.pop());
                continue;
            };
            let Some(cycle_start) = on_path[source] else {
                path.push(source);
                continue;
            };
            let by_parent = |node: usize| unplaced(nodes[node].parent).is_some();
            let place = (cycle_start..path.len())
                .min_by_key(|place| (by_parent(path[*place]), path[*place]))
                .unwrap_or(cycle_start);
            let node = path[place];
            if by_parent(node) {
                nodes[node].parent = None;
                cuts.push((node, Cut::ParentCycle));
            } else {
                nodes[node].handoff = None;
                cuts.push((node, Cut::HandoffCycle));
            }
            for later in path.drain(place + 1..) {
                on_path[later] = None;
            }
        }
    }
    (order, cuts)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn node(parent: Option<usize>, handoff: Option<usize>) -> Node {
        Node { parent, handoff }
    }

    #[test]
    fn a_cycle_loses_its_handoff_or_else_its_first_parent() {
        let mut nodes = [
            node(Some(2), None),
            node(Some(2), None),
            node(Some(1), None),
            node(None, Some(4)),
            node(Some(3), None),
        ];
        let (order, cuts) = untangle(&mut nodes, 64);
        assert_eq!(cuts, [(1, Cut::ParentCycle), (3, Cut::HandoffCycle)]);
        assert_eq!(order, [1, 2, 0, 3, 4]);
    }

    #[test]
    fn a_long_line_is_cut_at_the_limit() {
        let mut nodes = Vec::from_iter((0..7_usize).map(|place| node(place.checked_sub(1), None)));
        assert_eq!(
            untangle(&mut nodes, 3).1,
            [(3, Cut::TooDeep), (6, Cut::TooDeep)]
        );
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]
        #[test]
        fn every_node_follows_its_sources_and_only_listed_edges_go(edges in prop::collection::vec((0..16_usize, 0..24_usize), 12)) {
            let edge = |place: usize| (place < 12).then_some(place);
            let before = Vec::from_iter(edges.iter().map(|(parent, handoff)| node(edge(*parent), edge(*handoff))));
            let mut nodes = before.clone();
            let (order, cuts) = untangle(&mut nodes, 4);
            prop_assert_eq!(order.len(), 12);
            for (place, &id) in order.iter().enumerate() {
                prop_assert!(!order[..place].contains(&id));
                prop_assert!([nodes[id].parent, nodes[id].handoff].iter().flatten().all(|source| order[..place].contains(source)));
                prop_assert_eq!(nodes[id] != before[id], cuts.iter().any(|(cut, _)| *cut == id));
            }
        }
    }
}
