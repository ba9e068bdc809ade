//! The queries that see hidden tasks, because privacy flows through them. But for inspection, they read ids and
//! flags, never text.

mod assignments;
mod cascade;
mod edges;
mod guards;
mod inspection;
mod invariants;
mod relations;
mod shape;
mod totals;

pub(crate) use assignments::{
    blocked_among, concerned_by, is_blocked, ready_assignments, waiting_for,
};
pub(crate) use cascade::{Start, cascade, readable_descendants};
pub(crate) use edges::{Edge, Edges, Sources};
pub(crate) use guards::restorable;
pub use inspection::inspect;
pub(crate) use invariants::{with_wrong_reasons, with_wrong_scopes, with_wrong_totals};
pub(crate) use relations::{Tie, blockers_of, ties, waits_for};
pub(crate) use shape::{
    detach_from_issue, detach_from_project, first_private_of_chain, make_room_under, require_depth,
};
pub(crate) use totals::{badges, dashboard};
